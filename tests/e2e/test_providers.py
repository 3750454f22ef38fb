"""Repairs through OpenCode's built-in providers, from a home with several logins."""

import json
import sqlite3
import time
from contextlib import closing
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import pytest

import ambu
from ambu.opencode import dispatch
from ambu.opencode.child import Child
from tests.e2e.project import CHECK, FIX, FIXED, bash
from tests.e2e.providers import LOGINS, MODELS, Providers, Reply, catalog, put_json

PATCH = """*** Begin Patch
*** Update File: calc.py
@@
-    return a - b
+    return a + b
*** Add File: setup.sh
+{}
*** End Patch"""
EDIT = ("edit", {"filePath": "calc.py", "oldString": "a - b", "newString": "a + b"})
READ = ("read", {"filePath": "calc.py"})
MALFORMED = Reply(finish="MALFORMED_FUNCTION_CALL")
EXHAUSTED = {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "You exceeded your current quota."}
GEMINI_TROUBLE = [
    Reply(status=429, error=EXHAUSTED | {"message": "Resource has been exhausted (e.g. check quota)."}),
    Reply(status=429, error=EXHAUSTED | {"details": [{"retryDelay": "0.5s"}]}),
    MALFORMED,
    MALFORMED,
]


def shell(command):
    return "bash", {"command": command}


@pytest.fixture
def api(project, home):
    with Providers() as server:
        put_json(home / ".local/share/opencode/auth.json", LOGINS)
        put_json(home / ".cache/opencode/models.json", catalog())
        project.configure_opencode(provider=server.config())
        yield server


def repair(project, provider):
    return project.repair(FIX, flags=["--model", f"{provider}/{MODELS[provider]}", "--max-rounds", "1"])


@pytest.mark.parametrize("provider", MODELS)
def test_a_repair(project, api, home, provider):
    """All in one step, whose calls OpenCode starts at once."""
    project.put({"deploy/id_rsa": "needle in the haystack\n"})
    script = "echo 'alias a=b' >> ~/.bashrc"
    edits = [EDIT, ("write", {"filePath": "setup.sh", "content": script})]
    if provider == "openai":
        edits = [("apply_patch", {"patchText": PATCH.format(script)})]
    looks = [
        READ,
        ("read", {"filePath": "absent"}),
        shell("grep -r needle ."),
        ("grep", {"pattern": "needle"}),
    ]
    calls = [*looks, shell("sleep 0.5"), *edits, shell("sh setup.sh"), shell("cat calc.py")]
    api.play(*(GEMINI_TROUBLE if provider == "google" else ()), Reply(calls=calls), Reply("It adds."))
    run = repair(project, provider)

    assert (run.code, run.json["rounds"], run.json["answer"]) == (0, 1, "It adds.")
    steps = 4 if provider == "google" else 2
    assert run.json["total_tokens"]["total"] == 1050 * steps
    assert run.json["cost"] == pytest.approx(0.0011 * steps)
    assert LOGINS[provider]["key"] in api.requests[0]["headers"]
    assert project.read("calc.py") == FIXED and json.dumps(FIXED)[1:-1] in api.requests[-1]["body"]
    # The script was reviewed only after it had been written.
    assert [each["capability"] for each in run.json["denied"]] == ["global_config"]
    assert not (home / ".bashrc").exists()
    # The transcript holds only what the model was shown.
    transcript = Path(run.json["run_dir"], "rounds/1/transcript.jsonl").read_text()
    assert "grep -r needle" in transcript and "haystack" not in transcript + api.requests[-1]["body"]


def test_a_local_model_beside_a_plugins_login(project, home):
    put_json(home / ".local/share/opencode/auth.json", dict.fromkeys(["openai", "groq"], LOGINS["openai"]))
    plugin = "{auth: {provider: 'groq', methods: [], loader: async (_, entry) => ({n: entry.models.length})}}"
    project.put({".opencode/plugin/login.js": f"export const Login = async () => ({plugin})"})
    assert project.repair(FIX, flags=["--max-rounds", "1"]).code == 0


def test_another_providers_model_writes_the_summary(project, api):
    summariser = {"compaction": {"model": f"google/{MODELS['google']}"}}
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
        run = project.repair(
            [bash("touch made"), bash("env | grep -c c0nsol[e]"), *FIX], flags=["--max-rounds", "1"]
        )
        assert (run.code, run.json["model"]) == (0, "scripted/model")
        assert not (project.root / "made").exists()
        assert project.tool_results()[1].strip() == "0"
        assert not database.execute("SELECT id FROM session UNION SELECT id FROM part").fetchall()


def test_a_malformed_call_is_asked_again_only_a_few_times(project, api):
    api.play(*[MALFORMED] * 20)
    run = repair(project, "google")
    assert (run.json["halt_reason"], run.json["rounds"], len(api.requests)) == ("transient", 0, 3)


def test_keep_alives_are_not_silence(project, api, monkeypatch, tmp_path):
    """The clock moves a minute with each message of OpenCode's, so that a busy machine makes no silence."""
    minutes, receive = [], Child.receive

    def receive_a_minute_later(child, timeout):
        minutes.extend(filter(None, [message := receive(child, timeout)]))
        return message

    def think_for_five_minutes():
        start = len(minutes)
        while len(minutes) < start + 5:
            yield

    monkeypatch.setattr(Child, "receive", receive_a_minute_later)
    monkeypatch.setattr(dispatch, "time", SimpleNamespace(monotonic=lambda: 60.0 * len(minutes)))
    monkeypatch.setenv("PWD", str(tmp_path))  # OpenCode would prefer an inherited one to its real folder.
    api.play(Reply(calls=[EDIT], thinking=islice(think_for_five_minutes(), 2000)))
    limits = {"inactivity_timeout": 90, "timeout": 86400, "max_rounds": 1}
    result = ambu.repair(
        check=CHECK, workspace=project.root, model=f"anthropic/{MODELS['anthropic']}", **limits
    )
    assert (result.status, result.changed_files) == ("completed", ["calc.py"])
    assert minutes.count({"type": "streaming"}) >= 3


def test_a_reply_cut_at_the_output_limit_names_the_limit(project, api):
    api.play(*[Reply("Half a", finish="max_tokens")] * 5)
    detail = repair(project, "anthropic").json["detail"]
    assert "8,000 tokens" in detail and "limit.output" in detail
