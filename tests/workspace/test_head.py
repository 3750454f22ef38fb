"""The user goes on using git during a run."""

import os

import pytest

from ambu.records.changes import toggle_undo
from ambu.runs.settling import settle_interrupted
from ambu.workspace.head import WorkspaceChanged, branch_of
from tests.records.stored import History
from tests.workspace.helpers import git, repository, write

MOVES = {"switch": ["switch", "-q", "other"], "pull": ["pull", "-q", "--ff-only", ".", "other"]}


@pytest.fixture(params=["with a reflog", "without"])
def history(root, home, request):
    write(home, {".gitconfig": f"[core]\nlogAllRefUpdates = {request.param != 'without'}\n"})
    repository(root, {"calc.py": "start\n", "theirs.py": "start\n"})
    git(root, "switch", "-qc", "other")
    write(root, {"theirs.py": "other\n"})
    git(root, "commit", "-qam", "Other")
    git(root, "switch", "-q", "main")
    return History(root)


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("when", ["between tools", "during a command", "during the check"])
def test_nothing_is_written_over_a_switch_or_a_pull(history, move, when):
    run = history.begin()
    run.edit({"calc.py": "agent\n"})
    if when == "during a command":
        run.begin_command()
    git(history.root, *MOVES[move])
    notice = {"between tools": run.begin_command, "during a command": run.end_tool}.get(when, run.check)
    for step in (notice, run.halt):
        with pytest.raises(WorkspaceChanged, match="HEAD moved from main"):
            step()
    assert history.files() == {"calc.py": b"agent\n", "theirs.py": b"other\n"}
    assert run.end(status="blocked").changed_files == ["calc.py"]


def test_a_plain_commit_is_named_and_stops_nothing(history):
    run = history.begin()
    run.edit({"calc.py": "agent\n"})
    history.put({"theirs.py": "mine\n"})
    git(history.root, "commit", "-qm", "Mine", "theirs.py")
    run.check()
    assert "HEAD moved from main" in run.halt().notes[0]
    assert history.files() == {"calc.py": b"start\n", "theirs.py": b"mine\n"}


@pytest.mark.parametrize("command", [["switch", "-q", "other"], ["commit", "-qam", "Mine now"]])
def test_a_killed_runs_edit_stays_once_the_user_has_moved_on_with_it(history, command):
    history.begin().edit({"calc.py": "agent\n"})
    git(history.root, *command)
    assert "calc.py stay" in settle_interrupted(history.root)[0]
    assert history.files()["calc.py"] == b"agent\n"


def test_safe_directory_is_honoured_from_the_environment(root, monkeypatch):
    repository(root, {".gitignore": "*.lock\n", "tracked.lock": "start\n"})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", os.devnull)
    assert branch_of(root) is None
    for name, value in {"COUNT": "1", "KEY_0": "safe.directory", "VALUE_0": str(root)}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    run = History(root).begin()
    assert (run.ledger.branch, run.workspace.listing()) == ("main", [".gitignore", "tracked.lock"])
    run.edit({"tracked.lock": "agent\n"})
    run.end()
    assert toggle_undo(run.folder)[1] == ["tracked.lock"]
