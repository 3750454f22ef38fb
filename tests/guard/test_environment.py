import os
import subprocess
from contextlib import nullcontext

import pytest

from ambu.errors import AmbuError
from ambu.guard.environment import require_git
from ambu.guard.guard import Guard


def overrides(root, environ, *approved):
    return Guard(root, approved=frozenset(approved), writable=True).shell_environment(environ)


def git(folder, *args, env=None):
    return subprocess.run(
        ["git", "-C", folder, *args], env=env, capture_output=True, text=True, check=bool(not env)
    )


def repository(folder, remote):
    git(folder.parent, "init", "-q", "--bare", remote)
    git(folder.parent, "init", "-q", folder)
    git(folder, "commit", "--allow-empty", "-m", "First")
    git(folder, "remote", "add", "origin", remote)


def shell_of(root, *approved):
    merged = {**os.environ, **overrides(root, os.environ, *approved)}
    return {name: value for name, value in merged.items() if value is not None}


def test_secret_variables_are_unset(tmp_path):
    secret = dict.fromkeys(["OPENAI_API_KEY", "GH_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY"], "abc")
    secret |= {"DATABASE_URL": "postgres://app:s3cr3t@db/x", "ODD": "ghp_" + "a1" * 18}
    ordinary = dict.fromkeys(
        ["PATH", "PWD", "SSH_AUTH_SOCK", "MAX_TOKENS", "GIT_AUTHOR_NAME", "TOKEN_FILE"], "x"
    )
    ordinary |= {"TOKENIZERS_PARALLELISM": "x", "GIT_CONFIG_KEY_0": "a.b", "DB": "postgres://a:postgres@db/x"}
    assert overrides(tmp_path, secret | ordinary, "git_push") == dict.fromkeys(secret)
    assert overrides(tmp_path, secret | ordinary, "git_push", "secrets") == {}


@pytest.mark.slow
def test_no_push_leaves_the_workspace(tmp_path):
    root, remote, other = tmp_path / "my [project]", tmp_path / "remote.git", tmp_path / "other.git"
    repository(root, remote)
    git(tmp_path, "init", "--bare", other)
    git(root, "remote", "add", "mirror", other)
    git(root, "config", "remote.mirror.pushurl", other)
    git(root, "worktree", "add", tmp_path / "tree")
    env = shell_of(root, "deploy", "secrets")

    assert "--approve git_push" in git(root, "push", "origin", "HEAD", env=env).stderr
    for args in (["--no-verify", "origin"], ["mirror"], [other], ["../other.git"], [f"file://{other}"]):
        assert git(root, "push", *args, "HEAD:refs/heads/x", env=env).returncode
    assert git(root, "send-pack", remote, "HEAD:refs/heads/x", env=env).returncode
    assert git(tmp_path / "tree", "push", "origin", "HEAD", env=env).returncode
    assert git(tmp_path, "clone", root, "copy", env=env).returncode == 0
    for target in (remote, f"file://{remote}", root):
        assert "ambu-refuses" in git(tmp_path / "copy", "push", target, "HEAD:refs/heads/x", env=env).stderr
    assert git(remote, "for-each-ref").stdout + git(other, "for-each-ref").stdout == ""

    assert git(root, "push", "origin", "HEAD:refs/heads/x", env=shell_of(root, "git_push")).returncode == 0
    for args in (["fetch", "--all"], ["pull", "origin", "x"], ["status"], ["commit", "--allow-empty", "-mx"]):
        assert git(root, *args, env=env).returncode == 0


@pytest.mark.slow
def test_a_projects_tests_can_push_between_temp_repositories(tmp_path, monkeypatch):
    for name, value in {"COUNT": "1", "KEY_0": "user.own", "VALUE_0": "kept"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    repository(tmp_path / "project", tmp_path / "remote.git")
    repository(tmp_path / "fixture", tmp_path / "fixture.git")
    env = shell_of(tmp_path / "project")

    for target in ("origin", "../fixture.git", f"file://{tmp_path}/fixture.git"):
        assert git(tmp_path / "fixture", "push", target, "HEAD", env=env).returncode == 0
    git(tmp_path / "fixture", "remote", "add", "web", "https://example.invalid/x.git")
    assert git(tmp_path / "fixture", "remote", "get-url", "--push", "web", env=env).stdout.startswith(
        "ambu-refuses"
    )
    assert git(tmp_path / "fixture", "config", "user.own", env=env).stdout == "kept\n"


@pytest.mark.parametrize(("version", "works"), [("2.30.9", False), ("2.31.0", True), ("3.0 (Apple)", True)])
def test_a_git_that_would_ignore_the_push_block_is_refused(tmp_path, monkeypatch, version, works):
    (tmp_path / "git").write_text(f"#!/bin/sh\necho 'git version {version}'")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with nullcontext() if works else pytest.raises(AmbuError, match=r"Install git 2\.31"):
        require_git()
