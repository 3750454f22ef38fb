"""Slim's settings and earlier runs' lessons reach the model."""

import json
import shutil
from functools import partial

import ambu
from ambu.scripted import Step, call, say
from tests.bridges import real_slim
from tests.bridges.real_amb import amb_python, wait_patiently
from tests.e2e.project import BUGGY, CHECK, FIX, FIXED, bash, returning, write

ONCE = ["--max-rounds", "1"]


def configure_slim(home, **agents):
    settings = {**real_slim.OFFLINE_SETTINGS, "preset": "work", "presets": {"work": agents}}
    (home / ".config/opencode/oh-my-opencode-slim.json").write_text(json.dumps(settings))


def test_slims_model_variant_chain_and_skills_reach_the_request(project, home):
    for name in ("tidy", "shout"):
        project.put(
            {f".opencode/skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: Skill {name}\n---\nGo.\n"}
        )
    configure_slim(
        home, fixer={"model": ["scripted/spare", "scripted/model"], "variant": "low", "skills": ["tidy"]}
    )
    run = project.repair(
        [Step("Busy", status=429, headers={"Retry-After": "600"})], FIX, flags=["--agent", "coder"]
    )
    first = project.model.requests[0]
    assert (first["model"], first["reasoning_effort"], run.json["model"]) == (
        "spare",
        "low",
        "scripted/model",
    )
    assert "Skill tidy" in str(first) and "Skill shout" not in str(first)


def test_read_only_holds_with_the_real_plugin_loaded(project, home):
    project.configure_opencode(**real_slim.opencode_config())
    configure_slim(home, oracle={"model": "scripted/spare"})
    rewrite = call("ast_grep_replace", pattern="a - b", rewrite="a + b", lang="python", dryRun=False)
    run = project.dispatch("oracle", rewrite, write("calc.py", FIXED), bash("touch made"))
    assert (run.code, project.model.requests[0]["model"]) == (0, "spare")
    assert project.tools_offered() <= {"read", "grep", "glob", "skill"}
    assert project.git("status", "--porcelain") == ""
    assert list(home.rglob("oh-my-opencode-slim*.log")), "the plugin did not load"


def test_run_history_is_the_memory_and_a_server_that_hangs_does_not_stop_a_run(project):
    project.repair(returning("a - b + 0", "I added a zero."), flags=ONCE)
    project.put({"ambu.toml": "memory-command = ['sh', '-c', 'sleep 600']\n"})
    assert (project.repair(FIX, flags=ONCE).code, project.processes()) == (0, [])
    assert "It did not work" in project.briefings()[0] and "I added a zero." in project.briefings()[0]
    project.put({"calc.py": BUGGY, "ambu.toml": ""})
    preview = project.repair(FIX, flags=["--memory-preview"]).json["briefing"]
    assert "It worked. The agent said: It subtracted" in preview and not project.model.requests
    assert "It subtracted" not in project.repair(FIX, flags=["--memory-preview", "--no-memory"]).stdout


def test_agent_memory_bridge_is_found_through_opencode_and_shared_across_stations(project, home, monkeypatch):
    wait_patiently(monkeypatch)
    server = {"type": "local", "command": [str(amb_python()), "-m", "agent_mem_bridge"]}
    environment = {"AGENT_MEMORY_BRIDGE_HOME": str(home / "bridge")}
    project.configure_opencode(mcp={"memory": server | {"environment": environment}})
    repair = partial(ambu.repair, check=CHECK, workspace=project.root, max_rounds=1)
    project.model.play(returning("a + b", "The operator was inverted."))
    assert repair().status == "completed" and (home / "bridge/bridge.db").exists()
    shutil.rmtree(home / ".local/state/ambu/runs")
    project.put({"calc.py": BUGGY})
    project.model.play([say("It subtracts.")])
    repair(agent="oracle")
    assert "The operator was inverted." in project.briefings()[0]
    assert "was inverted." in repair(memory_preview=True, memory_query="inverted operator").answer
    assert not project.processes()
