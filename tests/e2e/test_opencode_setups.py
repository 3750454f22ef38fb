"""The user's own OpenCode set-up keeps working, and OpenCode's traps do not spring."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

import ambu
from ambu.scripted import call, say
from tests.e2e.project import CHECK, FIX, FRONT_ENDS, bash, returning, write
from tests.e2e.providers import LOGINS, put_json


@pytest.mark.parametrize("via", FRONT_ENDS)
def test_no_opencode(project, monkeypatch, via):
    folders = [folder for folder in os.get_exec_path() if not shutil.which("opencode", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    run = project.repair(FIX, via=via)
    assert run.code == (1 if via == "nox" else 2)
    assert "ambu: OpenCode is not installed. Run `npm install" in run.stderr
    if via == "agentctl":
        assert project.repair(FIX, flags=["--dry-run"]).json["status"] == "dry_run_ok"


def test_no_model_is_not_the_anonymous_hosted_one(project):
    project.configure_opencode().unlink()
    assert "No model is set up" in project.repair(FIX, via="inv").refusal
    assert project.agentctl("status").json == []


def test_opencode_picks_a_model_of_a_provider_with_a_login(project, home):
    put_json(
        home / ".local/share/opencode/auth.json", {"deepseek": {"type": "api", "key": "the-users-login"}}
    )
    config = {"provider": {"deepseek": {"options": {"baseURL": project.model.url}}}}
    project.configure_opencode().write_text(json.dumps(config))
    run = project.repair(FIX, flags=["--max-rounds", "1"])
    assert (run.code, run.json["model"].partition("/")[0]) == (0, "deepseek")
    assert run.json["cost"] > 0 and project.model.authorization == "Bearer the-users-login"


def test_a_projects_config_and_instructions_apply_and_are_left_as_they_were(project, monkeypatch, home):
    # The logins of providers that are not in use once crashed OpenCode.
    put_json(home / ".local/share/opencode/auth.json", LOGINS | {"acme": LOGINS["openai"]})
    project.configure_opencode().unlink()
    monkeypatch.setenv("MODEL_NAME", "spare")
    config = project.model.opencode_config() | {
        "model": "scripted/{env:MODEL_NAME}",
        "instructions": ["docs/*.md"],
    }
    config["provider"]["scripted"]["options"]["apiKey"] = "{file:key.txt}"
    project.put(
        {
            "opencode.json": "\ufeff// Ours\r\n" + json.dumps(config),
            ".opencode/opencode.json": json.dumps({"permission": {"bash": {"touch *": "deny"}}}),
            "AGENTS.md": "Prefer tabs.",
            "docs/style.md": "Avoid globals.",
            "key.txt": "key-from-a-file\n",
        }
    )
    project.commit()
    first = [bash("touch made"), write("AGENTS.md", "A new rule."), *returning("a * b")]
    run = project.repair(first, FIX, flags=["--variant", "high", "--max-rounds", "2"])
    # The second round's OpenCode was started before the rule was written.
    assert "A new rule." in project.model.requests[-1]["messages"][0]["content"]
    request = project.model.requests[0]
    assert (run.code, request["model"], request["reasoning_effort"]) == (0, "spare", "high")
    assert all(words in request["messages"][0]["content"] for words in ("Prefer tabs.", "Avoid globals."))
    assert project.model.authorization == "Bearer key-from-a-file"
    assert project.git("status", "--porcelain", "--ignored", ".opencode", "opencode.json", "made") == ""


def test_nothing_is_sent_when_the_guard_does_not_load(project, tmp_path, monkeypatch):
    templates = shutil.copytree(ambu.paths.templates_dir(), tmp_path / "templates")
    (templates / "opencode/guard.js").write_text("syntax error {")
    monkeypatch.setattr("ambu.opencode.launch.templates_dir", lambda: templates)
    project.model.play(FIX)
    with pytest.raises(ambu.AmbuError, match="cannot confirm its guard"):
        ambu.repair(check=CHECK, workspace=project.root)
    assert not project.model.requests


def test_an_invalid_opencode_config_is_one_line(project):
    project.configure_opencode(username=7)
    assert "OpenCode failed" in project.repair(FIX).refusal


def mcp_server(marker):
    return {
        "type": "local",
        "command": [sys.executable, str(Path(__file__).with_name("mcp_server.py")), str(marker)],
    }


def test_prompts_and_answers_stay_text_and_an_unlisted_server_stays_off(project, tmp_path, monkeypatch):
    project.configure_opencode(mcp={"notes": mcp_server(tmp_path / "log")})
    monkeypatch.setenv("PLAIN", "expanded-value")
    text = "Say {env:PLAIN} {file:calc.py} $& $(touch made) {{ 7 * 7 }}"
    project.put({"ambu.toml": f"[stations.poet]\nautonomy = 'read_only'\nprompt = '{text}'\n"})
    project.model.play([say("\x1b]0;title\x07\x1b[2Jhello\r\n::error::forged")])
    run = project.run("agentctl", "run", "poet", text)
    assert run.code == 0 and run.stdout.startswith("hello\n\\::error::forged")
    system, user = (message["content"] for message in project.model.requests[0]["messages"])
    assert text in system and text in user
    assert "webfetch" not in project.tools_offered() and not (tmp_path / "log").exists()


def test_a_read_only_station_may_only_read_through_an_mcp_server(project, tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    project.configure_opencode(mcp={"notes": mcp_server(tmp_path / "log")})
    project.put({"ambu.toml": "[stations.fixer]\nmcps = ['notes']\n[stations.librarian]\nmcps = ['*']\n"})
    run = project.dispatch("librarian", call("notes_search"), call("notes_write_note"))
    assert run.json["denied"] == [{"capability": "read_only", "command": "notes_write_note"}]
    built_in = {name for name in project.tools_offered() if not name.startswith("notes_")}
    assert built_in - {"websearch"} == {"read", "grep", "glob", "webfetch"}
    project.dispatch("fixer", FIX[0], call("notes_write_note"))
    assert (tmp_path / "log").read_text().split() == ["started", "search", "started", "write_note"]
    assert project.tool_results()[1:] == [f"ok\n\n{temporary}"]
    assert not list(temporary.iterdir())


def test_ambu_runs_from_inside_opencodes_own_shell(project):
    project.model.play(
        [bash(f"agentctl repair --check '{CHECK}' --max-rounds 1 --events"), say("Relayed.")], FIX
    )
    host = project.run("opencode", "run", "--title", "host", "--dir", str(project.root), stdin="Use Ambu")
    assert "Relayed." in host.stdout
    assert '"event": "result", "status": "completed"' in project.tool_results()[0]


def test_doctor(project, tmp_path, monkeypatch):
    run = project.agentctl("doctor")
    assert run.code == 0
    assert {"opencode", "ripgrep", "git", "model", "check", "settings"} <= {each["name"] for each in run.json}

    old, real = tmp_path / "git", f'exec {shutil.which("git")} "$@"'
    old.write_text(f'#!/bin/sh\ncase "$*" in *version) echo git version 2.30.2;; *) {real};; esac')
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    run = project.agentctl("doctor", "--model", "scripted/absent", "--check", "absent-runner -q")
    failed = {each["name"]: each for each in run.json if not each["ok"]}
    assert run.code == 1 and failed["model"]["fix"] and failed["check"]["fix"]
    assert "2.31" in failed["git"]["detail"] and not project.model.requests
