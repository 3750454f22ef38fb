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


@pytest.mark.parametrize("via", FRONT_ENDS)
def test_no_opencode(project, monkeypatch, via):
    folders = [folder for folder in os.get_exec_path() if not shutil.which("opencode", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    run = project.repair(FIX, via=via)
    assert run.code == (1 if via == "nox" else 2)
    assert "ambu: OpenCode is not installed. Run `npm install" in run.stderr
    assert project.repair(FIX, flags=["--dry-run"], via=via).json["status"] == "dry_run_ok"


def test_no_model_is_not_the_anonymous_hosted_one(project):
    project.configure_opencode().unlink()
    assert "No model is set up" in project.repair(FIX, via="inv").refusal
    assert project.agentctl("status").json == []


def test_opencode_picks_among_the_users_providers_when_none_is_named(project):
    file = project.configure_opencode()
    file.write_text(json.dumps({"provider": project.model.opencode_config()["provider"]}))
    run = project.repair(FIX)
    assert (run.code, run.json["model"].partition("/")[0]) == (0, "scripted")


@pytest.mark.parametrize("cached_catalog", [False, True])
def test_a_built_in_provider_with_a_login(project, home, cached_catalog):
    model = {"id": "deepseek-chat", "name": "Chat", "cost": {"input": 1, "output": 2}, "tool_call": True}
    model |= {"release_date": "2026-01-01", "limit": {"context": 100_000, "output": 1000}}
    entry = {"id": "deepseek", "name": "DeepSeek", "env": [], "npm": "@ai-sdk/openai-compatible"}
    files = {".local/share/opencode/auth.json": {"deepseek": {"type": "api", "key": "login-key-of-the-user"}}}
    if cached_catalog:
        files[".cache/opencode/models.json"] = {"deepseek": {**entry, "models": {"deepseek-chat": model}}}
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(content))
    config = {"provider": {"deepseek": {"options": {"baseURL": project.model.url}}}}
    project.configure_opencode().write_text(
        json.dumps(config | ({"model": "deepseek/deepseek-chat"} if cached_catalog else {}))
    )
    run = project.repair(FIX)
    assert (run.code, run.json["model"].partition("/")[0]) == (0, "deepseek")
    assert run.json["cost"] == 0.0022 if cached_catalog else run.json["cost"] > 0
    assert project.model.authorization == "Bearer login-key-of-the-user"


def test_a_projects_config_and_instructions_apply_and_are_left_as_they_were(project, monkeypatch):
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
    run = project.repair([bash("touch made"), *FIX], flags=["--variant", "high"])
    request = project.model.requests[0]
    assert (run.code, request["model"], request["reasoning_effort"]) == (0, "spare", "high")
    assert all(words in request["messages"][0]["content"] for words in ("Prefer tabs.", "Avoid globals."))
    assert project.model.authorization == "Bearer key-from-a-file"
    assert project.git("status", "--porcelain", "--ignored", ".opencode", "opencode.json", "made") == ""


def test_a_waiting_opencode_reads_instructions_that_the_last_round_wrote(project):
    project.repair([write("AGENTS.md", "A new rule."), *returning("a * b")], FIX)
    assert "A new rule." in project.model.requests[-1]["messages"][0]["content"]


def test_config_syntax_in_prompts_stays_text(project, monkeypatch):
    monkeypatch.setenv("PLAIN", "expanded-value")
    text = "Say {env:PLAIN} {file:calc.py} $& $(touch made) {{ 7 * 7 }}"
    project.put({"ambu.toml": f"[stations.poet]\nautonomy = 'read_only'\nprompt = '{text}'\n"})
    project.model.play([say("Said.")])
    assert project.agentctl("run", "poet", text).code == 0
    system, user = (message["content"] for message in project.model.requests[0]["messages"])
    assert text in system and text in user


def test_the_workspace_beats_an_inherited_pwd(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PWD", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    project.model.play(FIX)
    assert ambu.repair(check=CHECK, workspace=project.root).changed_files == ["calc.py"]


@pytest.mark.parametrize("guard", ["", "syntax error {"])
def test_nothing_is_sent_when_the_guard_does_not_load(project, tmp_path, monkeypatch, guard):
    templates = shutil.copytree(ambu.paths.templates_dir(), tmp_path / "templates")
    (templates / "opencode/guard.js").write_text(guard)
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


def test_an_mcp_server_starts_only_for_a_station_that_may_use_it(project, tmp_path, monkeypatch):
    (temporary := tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    project.configure_opencode(mcp={"notes": mcp_server(tmp_path / "log")})
    project.dispatch("fixer")
    assert not (tmp_path / "log").exists()
    project.put({"ambu.toml": "[stations.fixer]\nmcps = ['notes']\n[stations.oracle]\nmcps = ['*']\n"})
    run = project.dispatch("oracle", call("notes_search"), call("notes_write_note"))
    assert run.json["denied"] == [{"capability": "read_only", "command": "notes_write_note"}]
    project.dispatch("fixer", FIX[0], call("notes_write_note"))
    assert (tmp_path / "log").read_text().split() == ["started", "search", "started", "write_note"]
    assert project.tool_results()[1:] == [f"ok\n\n{temporary}"]
    assert not list(temporary.iterdir())


def test_only_the_librarian_may_fetch(project):
    project.dispatch("librarian")
    assert project.tools_offered() - {"websearch"} == {"read", "grep", "glob", "webfetch"}


def test_ambu_runs_from_inside_opencodes_own_shell(project):
    project.model.play([bash(f"agentctl repair --check '{CHECK}' --events"), say("Relayed.")], FIX)
    host = project.run("opencode", "run", "--title", "host", "--dir", str(project.root), stdin="Use Ambu")
    assert "Relayed." in host.stdout
    assert '"event": "result", "status": "completed"' in project.tool_results()[0]


def test_doctor(project):
    run = project.agentctl("doctor")
    assert run.code == 0
    assert {"opencode", "ripgrep", "git", "model", "check", "settings"} <= {each["name"] for each in run.json}
    run = project.agentctl("doctor", "--model", "scripted/absent", "--check", "absent-runner -q")
    assert (run.code, [each["name"] for each in run.json if not each["ok"] and each["fix"]]) == (
        1,
        ["model", "check"],
    )
    assert not project.model.requests


def test_doctor_refuses_a_git_that_cannot_block_pushes(project, tmp_path, monkeypatch):
    old = tmp_path / "git"
    real = f'exec {shutil.which("git")} "$@"'
    old.write_text(f'#!/bin/sh\ncase "$*" in *version) echo git version 2.30.2;; *) {real};; esac')
    old.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    [git] = (each for each in project.agentctl("doctor").json if each["name"] == "git")
    assert not git["ok"] and "2.31" in git["detail"]
