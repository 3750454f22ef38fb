"""A run that the first release stored, with its snapshots. The model was scripted.

Round 1, which was kept, removed old.txt and made `add` return 5. Round 2 added junk.py and returned 7.
"""

import hashlib
import json
import os
import shutil
import time
from pathlib import Path

import pytest

from ambu.paths import state_dir
from ambu.records.folder import RunFolder, runs_folder
from ambu.runs.settling import settle_interrupted
from ambu.workspace.store import Store
from tests.e2e.project import BUGGY, TEST
from tests.workspace.helpers import state, write

pytestmark = pytest.mark.slow

STORED = Path(__file__).parent / "format-1-halted"
TASK_ID = "20270102-130040-1817fb"
TESTS = {
    ".gitignore": b"__pycache__/\n.env\n",
    "test_calc.py": TEST.encode(),
    "test_zero.py": b"from calc import add\n\n\ndef test_zero():\n    assert add(0, 1) == 1\n",
}
START = TESTS | {"calc.py": BUGGY.encode(), "old.txt": b"old\n"}
ROUND_1 = TESTS | {"calc.py": b"def add(a, b):\n    return 5\n"}
ROUND_2 = TESTS | {"calc.py": b"def add(a, b):\n    return 7\n", "junk.py": b"x = 1\n"}


def amend(file, **fields):
    file.write_text(json.dumps(json.loads(file.read_text()) | fields))


@pytest.fixture
def folder(history):
    installed = RunFolder(shutil.copytree(STORED / "run", runs_folder(history.root) / TASK_ID))
    shutil.copytree(STORED / "store", Store(history.root).path)
    for file in (installed.record_file, installed.result_file):
        amend(file, workspace=str(history.root))
    history.put(ROUND_1)
    return installed


@pytest.fixture
def killed(history, folder):
    """As if killed in round 2, in a command that had written its files."""
    *rounds, last = json.loads(folder.record_file.read_text())["rounds"]
    start = last["edits"]["before"]
    begun = {"number": 2, "edits": {"before": start, "after": start, "paths": []}}
    amend(folder.record_file, rounds=[*rounds, begun], changes=None, writing=True)
    amend(folder.result_file, status="running", halt_reason=None, kept_round=None, dropped_round=None)
    history.put(ROUND_2)
    folder.heartbeat_file.touch()
    time.sleep(0.05)  # File times are only as fine as the kernel's tick.
    history.put({"mine.py": "mine\n"})
    return folder


def test_it_lists_shows_and_reports(folder, agentctl):
    (listed,) = agentctl("status", "--json").json
    assert (listed["task_id"], listed["status"], listed["kept_round"]) == (TASK_ID, "blocked", 1)
    assert listed == folder.read_summary().as_json()
    assert f"{TASK_ID}  blocked" in agentctl("status").stdout
    shown = agentctl("show").stdout
    for words in ("| It returns 5.", "(not kept)", "TAMPERING UNDONE: test_calc.py", "Kept: round 1"):
        assert words in shown
    assert [each["dropped"] for each in agentctl("show", "--json").json["rounds"]] == [False, False, True]
    page = Path(agentctl("report", "--json").json["path"]).read_text()
    for words in ("-old", "+    return 5", "+    return 7", "+x = 1", "Round 0: 2. Round 1: 1. Round 2: 2."):
        assert words in page


def test_it_is_pruned_unless_it_is_damaged(folder, agentctl):
    assert agentctl("prune", "--keep=0", "--dry-run", "--json").json["removed"] == [TASK_ID]
    folder.record_file.write_text("{}")
    assert agentctl("prune", "--keep=0", "--json").json["removed"] == []


def test_its_patches_apply(history, folder, agentctl):
    whole, first, second = (agentctl("diff", *flags).stdout for flags in ([], ["--round", 1], ["--round", 2]))
    assert whole == first
    history.apply(whole.encode(), "--reverse")
    assert history.files() == START
    history.apply((whole + second).encode())
    assert history.files() == ROUND_2


def test_undo_goes_both_ways_and_rewrites_nothing_that_was_stored(history, folder, agentctl):
    stored = state(state_dir())
    for command in ("status", "show", "diff", "report", "undo"):
        assert agentctl(command).code == 0
    assert history.files() == START
    assert "Undone since" in agentctl("show").stdout
    agentctl("undo")
    assert history.files() == ROUND_1
    assert {path for path, entry in state(state_dir()).items() if stored.get(path) == entry} == set(stored)


def test_what_the_release_undid_comes_back(history, folder, agentctl):
    left = json.loads(folder.record_file.read_text())["changes"]
    amend(folder.record_file, undone=True, undo=left | {"before": left["after"], "after": left["before"]})
    history.put(START)
    assert agentctl("undo", "--json").json["undone"] is False
    assert history.files() == ROUND_1


def test_a_killed_run_is_undone_with_what_its_last_command_wrote(history, killed, agentctl):
    assert agentctl("status", "--json").json[0]["status"] == "interrupted"
    assert agentctl("diff", "--json").json["changed_files"] == ["calc.py", "junk.py", "old.txt"]
    agentctl("undo")
    assert history.files() == START | {"mine.py": b"mine\n"}
    agentctl("undo")
    assert history.files() == ROUND_2 | {"mine.py": b"mine\n"}


def test_a_killed_run_is_settled_at_its_best_round(history, killed, agentctl):
    (note,) = settle_interrupted(history.root)
    assert "put back: calc.py, junk.py" in note
    assert history.files() == ROUND_1 | {"mine.py": b"mine\n"}
    assert settle_interrupted(history.root) == []
    agentctl("undo")
    assert history.files() == START | {"mine.py": b"mine\n"}


@pytest.mark.parametrize("by", ["the next run", "undo"])
def test_files_that_a_killed_run_had_swapped_come_back(history, folder, agentctl, by):
    def entry(real, shown):
        return {"real": real and [0o100755, real.hex()], "shown": shown and hashlib.sha256(shown).hexdigest()}

    swaps = {
        "swapped": entry(b"real", b"shown"),
        "hidden": entry(b"real", None),
        "planted": entry(None, b"shown"),
        "edited": entry(b"real", b"shown"),
    }
    history.put({"swapped": "shown", "planted": "shown", "edited": "mine"})
    journal = f"swaps/{hashlib.sha256(os.fsencode(history.root)).hexdigest()}.json"
    write(state_dir(), {journal: json.dumps(swaps)})
    agentctl("undo") if by == "undo" else settle_interrupted(history.root)
    rest = START if by == "undo" else ROUND_1
    assert history.files() == rest | {"swapped": b"real", "hidden": b"real", "edited": b"mine"}
    assert os.access(history.root / "hidden", os.X_OK)
    assert not (state_dir() / journal).exists()
