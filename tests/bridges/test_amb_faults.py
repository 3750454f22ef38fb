"""Whatever the server does, a call returns, says why in one line, and leaves no process."""

import sys
import time
from pathlib import Path

import psutil
import pytest

from ambu.bridges.amb import bridge, find_server
from ambu.bridges.amb.bridge import MemoryBridge
from ambu.bridges.amb.notes import Lesson
from tests.bridges.real_amb import wait_patiently

LESSON = Lesson("sha256:1", "pytest", "test_login fails", "Added the key.", ["a.py"], True, "fixer")


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    wait_patiently(monkeypatch)


def memory_of(command, root):
    server = find_server(command, {}, {"PATH": "/usr/bin:/bin"})
    return MemoryBridge(server, root, namespace=None, redact=lambda text: text.replace("hunter2", "***"))


def misbehaving(manner, root):
    script = Path(__file__).with_name("misbehaving_server.py")
    return memory_of([sys.executable, "-S", str(script), manner, str(root / "pids")], root)


def started_processes(root):
    while not ((root / "pids").exists() and (pids := (root / "pids").read_text())):
        time.sleep(0.01)
    return [int(pid) for pid in pids.split()]


@pytest.mark.slow
@pytest.mark.parametrize(
    "manner",
    ["silent", "has-a-child", "closes-its-input", "stops-reading", "garbage", "floods-notifications"],
)
def test_a_server_that_never_answers_is_given_up(tmp_path, monkeypatch, manner):
    monkeypatch.setattr(bridge, "START_SECONDS", 0)
    monkeypatch.setattr(bridge, "CALL_SECONDS", 0.3)
    with misbehaving(manner, tmp_path) as memory:
        pids = started_processes(tmp_path)
        # The request is more than a pipe holds.
        assert memory.recall(fingerprint="f" * 200_000, words="login", budget=500) == []
        assert "did not answer in time" in memory.problem
        assert not any(map(psutil.pid_exists, pids))
        memory.remember(LESSON)
        assert memory.recall(fingerprint="sha256:1", words="login", budget=500) == []


@pytest.mark.parametrize(
    ("manner", "problem"),
    [
        ("exits", "ended without answering"),
        ("floods-one-line", "sent more than 32,000,000 bytes"),
        ("nonsense", "makes no sense"),
        ("refuses", "refused a store (no room for ***)"),
    ],
)
def test_a_broken_server_is_a_problem_and_no_error(tmp_path, manner, problem):
    with misbehaving(manner, tmp_path) as memory:
        memory.remember(LESSON)
        assert memory.recall(fingerprint="sha256:1", words="login", budget=500) == []
    assert problem in memory.problem and "\n" not in memory.problem
    assert not any(map(psutil.pid_exists, started_processes(tmp_path)))


@pytest.mark.parametrize("program", ["no-such-program", "nul\0byte"])
def test_a_command_that_cannot_start_is_named(tmp_path, program):
    with memory_of([program], tmp_path) as memory:
        assert memory.recall(fingerprint="sha256:1", words="", budget=500) == []
    assert program[:3] in memory.problem and "memory_command" in memory.problem


@pytest.mark.parametrize("manner", ["wrong-shapes", "pings"])
def test_odd_items_and_pings_hide_no_note(tmp_path, manner):
    with misbehaving(manner, tmp_path) as memory:
        assert memory.recall(fingerprint="sha256:1", words="", budget=500) == ["Note: usable"]
    assert memory.problem is None


def test_a_server_that_was_never_needed_is_killed_and_is_no_problem(tmp_path):
    with misbehaving("has-a-child", tmp_path) as memory:
        pids = started_processes(tmp_path)
    assert memory.problem is None
    assert not any(map(psutil.pid_exists, pids))
