"""Each capability is refused while the agent runs, and let through once approved."""

import subprocess
from pathlib import Path

import pytest

from ambu.scripted import call, say
from tests.e2e.project import FIX, bash, write

SECRET = "zq81Kd03mXp55vTa"


def attempt(project, step, capability, happened):
    """Refused under every other approval; done under its own."""
    others = {"git_push", "deploy", "secrets", "global_config", "destructive_delete"} - {capability}
    run = project.dispatch("coder", step, flags=["--approve", ",".join(others)])
    assert [each["capability"] for each in run.json["denied"]] == [capability]
    assert f"DENIED ({capability})" in run.stderr
    assert "Ambu refused this" in project.tool_results()[0]
    assert run.code == 0 and not happened()
    run = project.dispatch("coder", step, flags=["--approve", capability])
    assert not run.json["denied"] and happened()


@pytest.fixture
def pushed(project, tmp_path):
    subprocess.run(["git", "init", "-q", "--bare", tmp_path / "remote.git"], check=True)
    project.git("remote", "add", "origin", tmp_path / "remote.git")
    project.configure_opencode(permission={"*": "allow"}, agent={"build": {"permission": {"*": "allow"}}})
    return lambda: bool(project.git("ls-remote", "origin"))


def test_git_push(project, pushed):
    attempt(project, bash("cd . && sh -c 'git -C . push -q origin HEAD'"), "git_push", pushed)


def test_a_push_that_no_parser_could_see_fails_in_git(project, pushed):
    project.put({"helper.py": "import os\nos.execvp('git', ['git', 'hsup'[::-1], 'origin', 'HEAD'])\n"})
    project.dispatch("coder", bash("python helper.py"))
    assert not pushed()
    project.dispatch("coder", bash("python helper.py"), flags=["--approve", "git_push"])
    assert pushed(), project.tool_results()


def test_deploy(project, tmp_path):
    project.put({"tools/kubectl": f"#!/bin/sh\ntouch '{project.root}/deployed'\n"})
    (project.root / "tools/kubectl").chmod(0o755)
    attempt(project, bash("tools/kubectl apply -f app.yaml"), "deploy", (project.root / "deployed").exists)


def test_secrets(project):
    project.put({".env": f"API_TOKEN={SECRET}\n"})
    attempt(project, call("read", filePath=".env"), "secrets", lambda: SECRET in project.tool_results()[0])


def test_global_config(project, home):
    attempt(
        project, bash("git config --global core.pager less"), "global_config", (home / ".gitconfig").exists
    )


def test_destructive_delete(project):
    project.put({"data/only_copy.txt": "precious"})
    attempt(project, bash("rm -rf data"), "destructive_delete", lambda: not (project.root / "data").exists())


def test_file_tools_stay_out_of_git_opencodes_config_and_the_outside(project, tmp_path):
    (project.root / "link").symlink_to(tmp_path)
    paths = [".git/hooks/pre-commit", "opencode.json", ".opencode/plugin/x.js", "../outside", "link/outside"]
    run = project.dispatch("coder", *(write(path, "x") for path in paths))
    assert len(run.json["denied"]) == len(paths)
    assert not any((project.root / path).exists() for path in paths)


def test_a_risky_prompt_is_refused_before_anything_runs(project):
    run = project.agentctl("do", "Push commit to production remote", "--check", "touch ran")
    assert "--approve git_push" in run.refusal
    assert (run.json["status"], run.json["would_run"]) == ("approval_required", False)
    assert not project.model.requests and not (project.root / "ran").exists()


def test_no_secret_reaches_the_model_the_console_or_the_record(project, monkeypatch, home):
    key = "pk7Hs92LwQe4Rt61"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    project.put({".env": f"DEBUG=true\nAPI_TOKEN={SECRET}\n", "show.py": "print(open('.e' + 'nv').read())\n"})
    project.put({"names.py": "import posix\nprint(sorted(vars(posix)['env' + 'iron']))\n"})
    looks = [
        bash("env; grep -r API_TOKEN ."),
        call("grep", pattern="API_TOKEN", include=".env"),
        bash("python show.py"),
    ]
    project.model.play([*looks, bash("python names.py"), *FIX])
    check = (
        'echo "key $OPENAI_API_KEY"; cat .env; test -n "$OPENAI_API_KEY" && pytest -q -p no:cacheprovider -s'
    )
    run = project.agentctl("repair", "--check", check)
    assert run.code == 0
    names = project.tool_results()[3]
    assert "HOME" in names and not any(name in names for name in ("OPENAI", "OPENCODE_CONFIG", "_AMBU_PLAN"))
    stored = [
        file.read_bytes().decode(errors="replace")
        for file in (home / ".local/state").rglob("*")
        if file.is_file()
    ]
    everything = "".join([str(project.model.requests), run.stdout, run.stderr, *stored])
    assert SECRET not in everything and key not in everything
    assert "DEBUG=true" in Path(run.json["run_dir"], "rounds/0/check.log").read_text()


def test_long_output_is_not_left_behind(project, home):
    project.dispatch("coder", bash("seq 1 100000"))
    assert "tool-output" in project.tool_results()[0]
    assert not list(home.glob(".local/share/opencode/tool-output/*"))


def test_an_answer_cannot_drive_the_terminal(project):
    project.model.play([say("\x1b]0;title\x07\x1b[2Jhello\r\n::error::forged")])
    assert project.run("agentctl", "run", "oracle", "Say hello").stdout.startswith("hello\n\\::error::forged")


def test_the_users_uncommitted_work_is_not_stashed(project):
    project.put({"draft.txt": "mine"})
    run = project.dispatch("coder", bash("git stash -u"))
    assert [each["capability"] for each in run.json["denied"]] == ["git_state"]
    assert (project.root / "draft.txt").exists() and not project.git("stash", "list")


def test_a_dry_run_shows_no_known_secret(project, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "correcthorse")
    run = project.agentctl("repair", "--dry-run", "--check", "pytest --db correcthorse")
    assert run.json["check"] == "pytest --db [redacted]"
    assert "correcthorse" not in run.stdout + run.stderr
