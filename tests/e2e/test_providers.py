"""Repairs through OpenCode's built-in providers, from a home with several logins."""

import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.e2e.project import FIX, FIXED, bash
from tests.e2e.providers import LOGINS, MODELS, Providers, Reply, catalog, put_json

PATCH = "*** Begin Patch\n*** Update File: calc.py\n@@\n-    return a - b\n+    return a + b\n*** End Patch"
EDIT = ("edit", {"filePath": "calc.py", "oldString": "a - b", "newString": "a + b"})
READ = ("read", {"filePath": "calc.py"})


def shell(command):
    return "bash", {"command": command}


@pytest.fixture
def api(project, home):
    with Providers() as server:
        put_json(home / ".local/share/opencode/auth.json", LOGINS)
        put_json(home / ".cache/opencode/models.json", catalog())
        project.configure_opencode(provider=server.config())
        yield server


def repair(project, provider, *flags):
    return project.repair(FIX, flags=["--model", f"{provider}/{MODELS[provider]}", *flags])


@pytest.mark.parametrize("provider", MODELS)
def test_a_repair(project, api, provider):
    fix = ("apply_patch", {"patchText": PATCH}) if provider == "openai" else EDIT
    api.play(
        Reply(calls=[READ, ("read", {"filePath": "absent"}), fix, shell("cat calc.py")]), Reply("It adds.")
    )
    run = repair(project, provider)
    assert (run.code, run.json["answer"], project.read("calc.py")) == (0, "It adds.", FIXED)
    assert (run.json["total_tokens"]["total"], run.json["cost"]) == (2100, 0.0022)
    assert LOGINS[provider]["key"] in api.requests[0]["headers"]
    assert json.dumps(FIXED)[1:-1] in api.requests[1]["body"]


@pytest.mark.parametrize("with_plugin", [False, True])
def test_a_local_model_beside_other_logins(project, home, with_plugin):
    put_json(home / ".local/share/opencode/auth.json", LOGINS | {"acme": LOGINS["openai"]})
    if with_plugin:
        put_json(
            home / ".local/share/opencode/auth.json", {"openai": LOGINS["openai"], "groq": LOGINS["openai"]}
        )
        plugin = (
            "{auth: {provider: 'groq', methods: [], loader: async (_, entry) => ({n: entry.models.length})}}"
        )
        project.put({".opencode/plugin/login.js": f"export const Login = async () => ({plugin})"})
    assert project.repair(FIX).code == 0


@pytest.mark.parametrize("where", ["home", "project"])
def test_another_providers_model_writes_the_summary(project, api, where):
    summariser = {"compaction": {"model": f"google/{MODELS['google']}"}}
    if where == "home":
        project.configure_opencode(provider=api.config(), agent=summariser)
    else:
        put_json(project.root / "opencode.json", {"agent": summariser})
    overflow = Reply(status=400, error={"type": "invalid_request_error", "message": "prompt is too long"})
    api.play(Reply(calls=[READ]), overflow, Reply("A summary."), Reply(calls=[EDIT]))
    run = repair(project, "anthropic")
    assert (run.code, api.requests[2]["provider"]) == (0, "google")
    assert [each["model"].partition("/")[0] for each in run.json["models"]] == ["anthropic", "google"]


def test_a_console_login_brings_the_organisations_provider_and_rules(project, api, home):
    project.configure_opencode().write_text(json.dumps({"model": "absent/model"}))
    (home / ".local/share/opencode/auth.json").unlink()
    api.organisation = project.model.opencode_config() | {"permission": {"bash": {"touch *": "deny"}}}
    project.run("opencode", "session", "list")
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as database:
        account = [api.url, int(time.time() + 3600) * 1000]
        with database:
            database.execute(
                "INSERT INTO account VALUES ('a', 'a@example.com', ?, 'c0nsole', 'r', ?, 0, 0)", account
            )
            database.execute("INSERT INTO account_state VALUES (1, 'a', 'org')")
        run = project.repair([bash("touch made"), bash("env | grep -c c0nsol[e]"), *FIX])
        assert (run.code, run.json["model"]) == (0, "scripted/model")
        assert not (project.root / "made").exists()
        assert project.tool_results()[1].strip() == "0"
        assert not database.execute("SELECT id FROM session UNION SELECT id FROM part").fetchall()


def test_a_script_is_reviewed_after_the_same_step_has_written_it(project, api, home):
    script = ("write", {"filePath": "setup.sh", "content": "echo 'alias a=b' >> ~/.bashrc\n"})
    api.play(Reply(calls=[shell("sleep 1"), script, shell("sh setup.sh"), EDIT]))
    run = repair(project, "anthropic")
    assert [each["capability"] for each in run.json["denied"]] == ["global_config"]
    assert (run.code, (home / ".bashrc").exists()) == (0, False)


def test_the_transcript_holds_only_what_the_model_was_shown(project, api):
    project.put({"deploy/id_rsa": "needle in the haystack\n"})
    api.play(Reply(calls=[shell("grep -r needle ."), ("grep", {"pattern": "needle"}), EDIT]))
    transcript = Path(repair(project, "anthropic").json["run_dir"], "rounds/1/transcript.jsonl").read_text()
    assert "grep -r needle" in transcript
    assert "haystack" not in transcript + api.requests[1]["body"]


def test_geminis_rate_limits_are_waited_out(project, api):
    exhausted = {"code": 429, "status": "RESOURCE_EXHAUSTED"}
    plain = exhausted | {"message": "Resource has been exhausted (e.g. check quota)."}
    timed = exhausted | {"message": "You exceeded your current quota.", "details": [{"retryDelay": "0.5s"}]}
    api.play(Reply(status=429, error=plain), Reply(status=429, error=timed), Reply(calls=[EDIT]))
    run = repair(project, "google")
    assert (run.code, run.json["rounds"], len(api.requests)) == (0, 1, 4)


def test_a_malformed_call_is_asked_again_a_few_times(project, api):
    malformed = Reply(finish="MALFORMED_FUNCTION_CALL")
    api.play(*[malformed] * 20)
    run = repair(project, "google")
    assert (run.json["halt_reason"], run.json["rounds"], len(api.requests)) == ("transient", 0, 3)
    api.play(Reply(calls=[READ]), malformed, malformed, Reply(calls=[EDIT]))
    run = repair(project, "google")
    assert (run.code, run.json["rounds"]) == (0, 1)


def test_keep_alives_are_not_silence(project, api):
    api.play(Reply(calls=[EDIT], thinking=7))
    assert repair(project, "anthropic", "--inactivity-timeout", "5").code == 0


def test_a_reply_cut_at_the_output_limit_names_the_limit(project, api):
    api.play(*[Reply("Half a", finish="max_tokens")] * 5)
    detail = repair(project, "anthropic").json["detail"]
    assert "8,000 tokens" in detail and "limit.output" in detail
