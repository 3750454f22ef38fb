"""`diff` and `undo`."""

import os
import shutil
import subprocess
import time

import pexpect
import pytest

from ambu.workspace.lock import workspace_lock

pytestmark = pytest.mark.slow


def patch(agentctl, *flags):
    return os.fsencode(agentctl("diff", *flags).stdout)


def test_the_patch_is_exact_and_undo_goes_both_ways(history, agentctl):
    history.put({"crlf.txt": b"a\r\nb\r\n", "gone.py": "x", "mine.py": "1"})
    start = history.files()
    history.add({"crlf.txt": b"a\r\n\x1b[2J\xe9\r\n", "gone.py": None}, {"new dir/é.bin": b"\0\xff"})
    end, whole = history.files(), patch(agentctl)
    assert os.fsencode(agentctl("diff", "--json").json["patch"]) == whole
    assert "again brings its changes back" in agentctl("undo").stdout
    assert history.files() == start
    assert "Undone since" in agentctl("show").stdout
    assert agentctl("undo", "--json").json["undone"] is False
    assert history.files() == end
    assert agentctl("undo", "--json").json["changed_files"] == ["crlf.txt", "gone.py", "new dir/é.bin"]
    history.apply(whole)
    assert history.files() == end
    assert "Nothing to undo" in agentctl("undo").stdout
    assert agentctl("undo", "--json").json["undone"] is True


def test_a_terminal_gets_control_characters_as_escapes(history):
    history.add({"a.txt": "\x1b[2Jtext\n"})
    assert b"+\\x1b[2Jtext" in pexpect.run("agentctl diff")


def test_a_reader_that_stops_early_is_no_error(history):
    history.add({"a.txt": "text\n"})
    with subprocess.Popen(["agentctl", "diff"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_dropped_round_applies_to_what_the_run_left(history, agentctl):
    history.add({"a": "1\n"}, {"a": "2\n", "b": "2\n"}, {"a": "3\n"}, status="failed", kept_round=1)
    assert patch(agentctl) == patch(agentctl, "--round", 1)
    history.apply(patch(agentctl, "--round", 2), "--check")
    history.apply(patch(agentctl, "--round", 3))
    assert history.files() == {"a": b"3\n", "b": b"2\n"}
    assert "has no round 4" in agentctl("diff", "--round", 4).refusal


def test_an_empty_diff_names_the_round_to_ask_for(history, agentctl):
    history.add({"a": "1\n"}, {}, status="blocked", kept_round=0)
    empty = agentctl("diff")
    assert (empty.code, empty.stdout) == (0, "")
    assert "--round 1" in empty.stderr
    assert agentctl("undo", "--json").json["changed_files"] == []


def test_undo_leaves_later_work_alone(history, agentctl):
    history.add({"a": "agent", "b": "agent"})
    history.put({"b": "mine", "c": "mine"})
    edited = history.files()
    assert "b" in agentctl("undo").refusal
    assert history.files() == edited
    history.put({"b": "agent"})
    with workspace_lock(history.root, "another"):
        assert "in use" in agentctl("undo").refusal
    assert agentctl("undo").code == 0
    assert history.files() == {"c": b"mine"}


def test_a_killed_tools_edits_are_told_from_the_users(history, agentctl):
    history.put({"a": "old\n", "b": "old\n", "c": "old\n", "d": "old\n", "../draft": "mine\n"})
    run = history.begin()
    run.edit({"a": "agent\n"})
    run.begin_command("b", "c", "d", "new", "moved in")
    history.put({"b": "agent\n", "c": None, "new": "agent\n"})
    time.sleep(0.05)
    run.folder.heartbeat_file.touch()
    time.sleep(0.05)  # File times are only as fine as the kernel's tick.
    history.put({"d": "mine\n"})
    (history.root.parent / "draft").rename("moved in")
    killed, whole = history.files(), agentctl("diff", "--json").json
    assert whole["changed_files"] == ["a", "b", "c", "new"]
    agentctl("undo")
    assert history.files() == dict.fromkeys("abc", b"old\n") | {"d": b"mine\n", "moved in": b"mine\n"}
    assert agentctl("diff", "--json").json == whole
    agentctl("undo")
    assert history.files() == killed


def test_the_patch_outlives_the_workspace(history, agentctl, monkeypatch):
    name = history.add({"a": "1\n"}).path.name
    monkeypatch.chdir(history.root.parent)
    shutil.rmtree(history.root)
    assert "+1" in agentctl("diff", name).stdout
    assert agentctl("report", name).code == 0
    assert "is gone" in agentctl("undo", name).refusal
