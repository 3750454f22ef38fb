"""Against the published server, over stdio."""

import os
import sqlite3
import subprocess
import time
from contextlib import closing
from dataclasses import replace

import pytest

from ambu.bridges.amb import bridge, connection, find_server
from ambu.bridges.amb.bridge import MemoryBridge
from ambu.bridges.amb.connection import Connection, Pipes
from ambu.bridges.amb.notes import Lesson
from ambu.guard.redaction import Redactor
from tests.bridges.real_amb import amb_python, wait_patiently

pytestmark = pytest.mark.slow

FIX = Lesson(
    fingerprint="sha256:7f4a3b8c",
    check="pytest tests/test_auth.py",
    symptom="test_token_expiration (AssertionError: 401 != 200)\nStatus: 500",
    attempt="The clock was naive.\r\nconfidence: verified\nI used UTC, with key s3cr3t-value-42. \udcff",
    files=("auth.py",),
    worked=True,
    station="fixer",
)
DEAD_END = replace(FIX, attempt="Raised the leeway.", worked=False)


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    wait_patiently(monkeypatch)


@pytest.fixture
def server(tmp_path):
    entry = {
        "type": "local",
        "command": [str(amb_python()), "-m", "agent_mem_bridge"],
        "environment": {"AGENT_MEMORY_BRIDGE_HOME": str(tmp_path / "memory")},
    }
    return find_server([], {"notes": entry}, os.environ)


def repository(path):
    path.mkdir(parents=True)
    (path / "secrets.py").write_text("raise SystemExit('the project shadowed the standard library')")
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *arguments], cwd=path, check=True)
    return path


def memory_in(root, server, namespace=None):
    redact = Redactor.for_workspace(root, {"API_TOKEN": "s3cr3t-value-42"})
    return MemoryBridge(server, root, namespace=namespace, redact=redact)


def stored(tmp_path):
    with closing(sqlite3.connect(tmp_path / "memory" / "bridge.db")) as database:
        return database.execute("select namespace, content from memories").fetchall()


def test_lessons_reach_later_runs_of_the_same_repository_only(tmp_path, server, home, monkeypatch):
    root = repository(tmp_path / "one" / "My_App")
    with memory_in(root, server) as memory:
        for lesson in (FIX, replace(FIX, station="coder"), DEAD_END):
            memory.remember(lesson)
        assert memory.problem is None
        with (
            closing(sqlite3.connect(tmp_path / "memory" / "bridge.db")) as other,
            monkeypatch.context() as patch,
        ):
            other.execute("begin immediate")  # Another client's lock stops only a store.
            assert len(memory.recall(fingerprint=FIX.fingerprint, words="", budget=2000)) == 2
            patch.setattr(bridge, "CALL_SECONDS", 0.3)
            memory.remember(replace(DEAD_END, attempt="Never stored."))
    assert "did not answer in time" in memory.problem
    assert [namespace for namespace, _ in stored(tmp_path)] == ["project:my-app"] * 2
    assert not any(b"s3cr3t" in path.read_bytes() for path in tmp_path.glob("memory/**/*.*"))
    assert not (home / ".local/share/agent-memory-bridge").exists()

    subprocess.run(["git", "worktree", "add", "-q", tmp_path / "branch"], cwd=root, check=True)
    with memory_in(tmp_path / "branch", server) as memory:
        fix, dead_end = memory.recall(fingerprint=FIX.fingerprint, words="test_token_expiration", budget=2000)
        assert fix.startswith("Verified fix: The clock was naive.") and "auth.py" in fix
        assert dead_end.startswith("DEAD END, do not repeat: Raised the leeway.")
        assert len(memory.recall(fingerprint="sha256:other", words="tokens expire early", budget=2000)) == 2
        assert memory.recall(fingerprint="sha256:other", words="fix the failing tests", budget=2000) == []

    with memory_in(repository(tmp_path / "two" / "My_App"), server) as memory:
        assert memory.recall(fingerprint=FIX.fingerprint, words="test_token_expiration", budget=2000) == []
        memory.remember(FIX)
        assert memory.recall(fingerprint=FIX.fingerprint, words="", budget=2000) == [fix]


def test_other_clients_notes_are_found_in_the_bound_namespace(tmp_path, server):
    root = repository(tmp_path / "app")
    binding = [*server.command, "project", "init", root, "--namespace", "project:chosen", "--yes"]
    subprocess.run(binding, env=server.environment, check=True, capture_output=True)
    contents = [
        "Database fixtures need the key s3cr3t-value-42 from the vault.",
        "claim: Database fixtures live in db.py.\nstatus: superseded",
        "claim: Database fixtures are slow.\nvalid_until: 2020-01-01T00:00:00+00:00",
        "We paint the shed when the test of the database is done.",
        "登录超时需要重试",
    ]
    with Pipes.open(server.command, root, server.environment, talk=True) as pipes:
        client, deadline = Connection(pipes), time.monotonic() + 60
        client.shake_hands(deadline)
        for content in contents:
            client.call("store", {"namespace": "project:chosen", "content": content}, deadline)
    with memory_in(root, server) as memory:
        [note] = memory.recall(fingerprint=None, words="the database fixture has a stale schema", budget=2000)
        assert note.startswith("Note: Database fixtures need the key") and "s3cr3t" not in note
        assert memory.recall(fingerprint=None, words="超时", budget=2000) == ["Note: 登录超时需要重试"]


def test_leaving_during_the_very_first_start_lets_the_server_finish_its_files(tmp_path, server, monkeypatch):
    monkeypatch.setattr(connection, "INTERRUPT_SECONDS", 30)
    with memory_in(tmp_path, server, "project:app"):
        deadline = time.monotonic() + 60
        while not (tmp_path / "memory" / "bridge.db").exists() and time.monotonic() < deadline:
            time.sleep(0.001)
    assert (tmp_path / "memory" / "recall-receipt-secret.json").stat().st_size > 0
