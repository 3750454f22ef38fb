"""`prune`, and what `cancel` refuses."""

import shutil
import subprocess

import pytest
from filelock import FileLock

from ambu.paths import state_dir
from tests.records.stored import History


def names(folders):
    return [folder.path.name for folder in folders]


def test_by_default_only_runs_both_old_and_beyond_the_latest_go(history, agentctl):
    runs = [history.add(days_old=age) for age in [40, 31, 29, *[50] * 20]]
    assert agentctl("prune", "--json").json["removed"] == names(runs[:2])
    assert [run.path.exists() for run in runs] == [False] * 2 + [True] * 21


def test_keep_and_older_than_each_work_alone(history, agentctl):
    runs = [history.add(days_old=age) for age in (9, 5, 0)]
    for flags, gone in {
        "--keep 1": 2,
        "--keep 0": 3,
        "--older-than 7": 1,
        "--older-than 1 --keep 2": 1,
    }.items():
        assert agentctl("prune", "--dry-run", "--json", *flags.split()).json["removed"] == names(runs[:gone])
    assert all(run.path.exists() for run in runs)


def test_running_interrupted_and_unreadable_runs_stay(history, agentctl):
    killed = history.begin()
    killed.begin_command()
    killed, undone = killed.folder, history.add({"a": "1\n"}, status="running")
    agentctl("undo")
    damaged, running = history.add(), history.add(status="running")
    damaged.result_file.write_text("{")
    with FileLock(running.lock_file):
        pruned = agentctl("prune", "--keep", 0, "--json").json
        assert (pruned["removed"], len(pruned["spared"])) == (names([undone]), 3)
        assert agentctl("prune", "--keep", 0, "--force", "--json").json["removed"] == names([killed, damaged])
    assert running.path.exists()


@pytest.mark.slow
def test_pruning_frees_snapshots_even_of_a_deleted_workspace(history, agentctl):
    other = History(history.root.parent / "other")
    other.add({"a": "1\n"}, task_id="20270202-000000-123456")
    shutil.rmtree(other.root)
    history.add({"a": "1\n"})
    history.add({"a": "2\n"})
    assert agentctl("prune", "--keep", 1, "--all").stdout.startswith("Deleted 1 run, leaving 2")
    assert "-1\n+2\n" in agentctl("diff").stdout
    agentctl("prune", "--keep", 0, "--all")
    assert not list(state_dir().glob("snapshots/*/objects/pack/*"))
    assert history.files() == {"a": b"2\n"}


def test_cancel_signals_no_process_but_the_runs_own(history, agentctl):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stranger:
        folder = history.add(status="running", record={"pid": stranger.pid})
        assert "No run is running" in agentctl("cancel").refusal
        assert "not running" in agentctl("cancel", folder.path.name).refusal
        with FileLock(folder.lock_file):
            assert "Stop it where it started" in agentctl("cancel").refusal
    assert stranger.returncode == 0
