"""Whose change is it: what a halt and `undo` take back, and what they leave."""

import codecs
import os
import time
from contextlib import nullcontext

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ambu.errors import AmbuError
from ambu.records.changes import StoredWork, toggle_undo
from ambu.records.reading import read_run
from ambu.records.report import render_report
from ambu.runs.settling import settle_interrupted
from ambu.workspace import ignored
from tests.records.stored import History
from tests.workspace.helpers import fresh, repository, write

LINES = "".join(f"line {number}\n" for number in range(12))
IGNORED = {".env": "KEY=first\n", "data/a.csv": "rows of a\n", "dev.db": "tables\n"}


@pytest.fixture
def history(root):
    rules = ".env\ndata/\n*.db\nbuild/\n"
    repository(root, {".gitignore": rules, "calc.py": LINES, "test_calc.py": LINES})
    write(root, IGNORED)
    return History(root)


def text(run, path):
    return (run.root / path).read_text()


def whole_diff(run):
    changes = StoredWork(read_run(run.folder))
    return changes.patch(changes.everything(None)).decode()


def test_what_the_user_saves_during_a_command_outlives_a_halt_and_is_named(history):
    run, start = history.begin(), history.files()
    run.edit({"calc.py": "agent\n"})
    with run.command():
        history.put({"test_calc.py": "mine\n", "notes.md": "mine\n"})
    assert run.halt().left_alone == ["notes.md", "test_calc.py"]
    assert history.files() == start | {"test_calc.py": b"mine\n", "notes.md": b"mine\n"}


def test_a_file_that_the_user_edits_after_the_agent_is_not_put_back(history):
    run = history.begin()
    run.edit({"calc.py": f"agent\n{LINES}"})
    history.put({"calc.py": f"agent\n{LINES}mine\n"})
    assert run.halt().left_alone == ["calc.py"]
    assert text(run, "calc.py") == f"agent\n{LINES}mine\n"


def test_a_save_during_the_check_stays_however_small(history):
    history.put({"export.py": "separator = ','\n"})
    run = history.begin()
    run.edit({"calc.py": "agent\n"})
    history.put({"export.py": "separator = ';'\n"})
    run.check()
    run.halt()
    assert (text(run, "export.py"), text(run, "calc.py")) == ("separator = ';'\n", LINES)


@pytest.mark.parametrize(
    ("saved", "expected"), [(f"{LINES}mine\n", f"agent\n{LINES}mine\n"), (f"mine\n{LINES}", f"mine\n{LINES}")]
)
def test_a_save_over_a_stand_in_stays(history, saved, expected):
    run = history.begin()
    original = run.workspace.version_of("test_calc.py")
    run.edit({"test_calc.py": f"agent\n{LINES}"})
    with run.workspace.showing({"test_calc.py": original}):
        assert text(run, "test_calc.py") == LINES
        history.put({"test_calc.py": saved})
    assert text(run, "test_calc.py") == expected
    assert run.workspace.lost_to_the_user() == ([] if "agent" in expected else ["test_calc.py"])


def test_a_save_over_a_stand_in_loses_no_earlier_save(history):
    run = history.begin()
    original = run.workspace.version_of("calc.py")
    run.edit({"calc.py": f"agent\n{LINES}"})
    history.put({"calc.py": f"agent\n{LINES}earlier\n"})
    with run.workspace.showing({"calc.py": original}):
        history.put({"calc.py": f"{LINES}later\n"})
    run.halt()
    assert "later" in text(run, "calc.py")
    assert "earlier" in text(run, "calc.py") + whole_diff(run)


@pytest.mark.parametrize(
    ("path", "when"),
    [
        ("calc.py", "idle"),
        ("calc.py", "during a command"),
        (".env", "idle"),
        (".env", "during a command"),
    ],
)
def test_a_stale_write_is_refused_until_the_file_is_read_again(history, path, when):
    run = history.begin()
    run.workspace.agent_reads(path, is_idle=True)
    with nullcontext() if when == "idle" else run.command():
        history.put({path: "mine\n"})
    assert run.edit({path: "agent\n"}, whole=True) == [path]
    assert text(run, path) == "mine\n"
    run.workspace.agent_reads(path, is_idle=True)
    assert run.edit({path: "mine\nagent\n"}, whole=True) == []


@pytest.mark.parametrize("ending", ["halt", "undo", "kill and undo", "kill and settle"])
def test_a_line_between_two_of_the_agents_edits_stays(history, ending):
    run, middle = history.begin(), LINES.replace("line 6", "mine\nline 6")
    run.edit({"calc.py": f"first\n{LINES}"})
    history.put({"calc.py": f"first\n{middle}"})
    run.edit({"calc.py": f"first\n{middle}second\n"})
    for step in ending.split(" and "):
        if step == "halt":
            run.halt()
        elif step == "settle":
            settle_interrupted(run.root)
        elif step == "undo":
            if ending == "undo":
                run.end()
            toggle_undo(run.folder)
    assert text(run, "calc.py") == middle


def test_undo_refuses_lines_that_cannot_be_told_apart(history):
    run = history.begin()
    run.edit({"calc.py": "first\n"})
    history.put({"calc.py": "first\nmine\n"})
    run.edit({"calc.py": "first\nmine\nsecond\n"})
    run.end()
    with pytest.raises(AmbuError, match="cannot be told apart"):
        toggle_undo(run.folder)
    assert text(run, "calc.py") == "first\nmine\nsecond\n"
    toggle_undo(run.folder, everything=True)
    assert text(run, "calc.py") == LINES
    toggle_undo(run.folder)
    assert text(run, "calc.py") == "first\nmine\nsecond\n"


def test_a_test_that_a_killed_run_had_gutted_is_back_before_the_next_run(history):
    run = history.begin()
    run.edit({"test_calc.py": ""})
    (note,) = settle_interrupted(run.root)
    assert all(words in note for words in (run.id, "put back: test_calc.py"))
    assert text(run, "test_calc.py") == LINES


def test_what_a_killed_command_cut_is_in_the_diff_though_the_user_has_saved_since(history):
    history.put({"calc.py": "uncommitted\n"})
    run = history.begin()
    run.begin_command()
    history.put({"calc.py": ""})
    run.folder.heartbeat_file.touch()
    time.sleep(0.05)  # File times are only as fine as the kernel's tick.
    history.put({"calc.py": "later\n"})
    settle_interrupted(run.root)
    assert text(run, "calc.py") == "later\n"
    assert "uncommitted" in whole_diff(run)


def test_a_halt_names_a_file_in_which_it_may_have_put_back_the_users_save(history):
    run = history.begin()
    run.edit({"calc.py": "agent\n", "test_calc.py": "agent\n"})
    with run.command():
        history.put({"calc.py": "agent\nuser\n"})
    (note,) = run.halt().notes
    assert "what changed in calc.py while" in note
    assert "+user" in whole_diff(run)


@pytest.mark.parametrize("path", ["dev.db", "data/a.csv"])
def test_a_change_to_data_that_is_too_large_to_store_is_named(history, monkeypatch, path):
    monkeypatch.setattr(ignored, "MAX_FILE_BYTES", 100)
    monkeypatch.setattr(ignored, "MAX_TOTAL_BYTES", 50)
    history.put({"dev.db": "x" * 200, "data/a.csv": "x" * 80, "data/b.csv": "x"})
    run = history.begin()
    with run.command():
        history.put({path: ""})
    assert run.end().notes == [f"Changed during the run, and too large for Ambu to have a copy: {path}"]


line_lists = st.lists(st.text("ab é", max_size=3), min_size=1, max_size=4)


@settings(max_examples=12)
@given(line_lists, line_lists, st.sampled_from(["\r\n", "\n"]), st.sampled_from([b"", codecs.BOM_UTF8]))
def test_a_whole_write_keeps_line_ends_and_bom(tmp_path, old, new, end, bom):
    def saved(lines, end):
        return "".join(line + end for line in lines).encode()

    history = History(fresh(tmp_path))
    history.put({"a.txt": bom + saved(old, end)})
    run = history.begin()
    run.edit({"a.txt": saved(new, "\n")}, whole=True)
    assert history.files() == {"a.txt": bom + saved(new, end)}
    run.halt()
    assert history.files() == {"a.txt": bom + saved(old, end)}


@pytest.mark.parametrize(
    ("old", "new"), [(b"a\r\nb\r\nc\n", b"x\r\nb\r\nc\n"), (b"\0\r\n", b"\1\n")], ids=["mixed", "binary"]
)
def test_line_ends_that_follow_no_rule_are_left_as_written(history, old, new):
    history.put({"file": old})
    history.begin().edit({"file": new})
    assert history.files()["file"] == new


def test_in_a_file_of_mixed_line_ends_each_old_line_keeps_its_own(history):
    history.put({"file": b"a\r\nb\r\nc\n"})
    history.begin().edit({"file": b"a\nnew\nb\nc\n"})
    assert history.files()["file"] == b"a\r\nnew\r\nb\r\nc\n"


def spoil_ignored_files(run):
    with run.command(".env", "data/"):
        write(run.root, {".env": "KEY=second\n", "data/a.csv": None})
    with run.command():
        write(run.root, {"dev.db": ""})


def test_ignored_files_are_named_and_undo_restores_them(history):
    run, start = history.begin(), history.files()
    spoil_ignored_files(run)
    result, end = run.end(), history.files()
    assert (result.changed_files, result.left_alone) == ([".env", "data/a.csv"], ["dev.db"])
    toggle_undo(run.folder)
    assert history.files() == start
    toggle_undo(run.folder)
    assert history.files() == end


def test_a_halt_puts_back_the_ignored_files_that_were_named(history):
    run, start = history.begin(), history.files()
    spoil_ignored_files(run)
    assert run.halt().left_alone == ["dev.db"]
    assert history.files() == start | {"dev.db": b""}


def test_undo_restores_an_ignored_file_that_a_script_emptied_and_the_agent_then_wrote(history):
    run = history.begin()
    with run.command():
        history.put({".env": ""})
    run.edit({".env": "KEY=agent\n"})
    run.end()
    toggle_undo(run.folder, everything=True)
    assert text(run, ".env") == IGNORED[".env"]


def test_a_save_to_an_ignored_file_that_a_command_names_can_be_had_back(history):
    run = history.begin()
    with run.command(".env"):
        history.put({".env": "KEY=agent\nMINE=1\n"})
    run.halt()
    changes = StoredWork(read_run(run.folder))
    assert b"+MINE" in changes.patch(changes.everything(None), with_ignored=True)


@pytest.mark.parametrize("path", ["dev.db", "calc.py"])
def test_an_emptied_ignored_file_can_be_had_back_after_later_edits(history, path):
    run = history.begin()
    run.edit({"calc.py": "agent\n"})
    spoil_ignored_files(run)
    run.end()
    history.put({path: "mine\n"})
    toggle_undo(run.folder, everything=True)
    assert text(run, "dev.db") == IGNORED["dev.db"]


def test_ignored_files_stay_out_of_patches_and_reports(history):
    run = history.begin()
    spoil_ignored_files(run)
    run.edit({"calc.py": "agent\n", "data/new.csv": "rows of new\n"})
    run.end()
    for shown in (whole_diff(run), render_report(read_run(run.folder))):
        assert "+agent" in shown
        assert not [words for words in ("KEY=", "rows of", "tables") if words in shown]


def test_generated_files_are_never_deleted(history):
    history.put({"build/lib/pkg/_version.py": "version = 1\n"})
    run = history.begin()
    with run.command():
        history.put({"build/new.o": "", "test.db": ""})
    end = history.files()
    assert run.halt().left_alone == []
    toggle_undo(run.folder)
    assert history.files() == end


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_TOTAL_BYTES", "MAX_FILES"])
def test_what_is_too_big_is_known_and_costs_small_files_nothing(history, monkeypatch, limit):
    monkeypatch.setattr(ignored, limit, 3 if limit == "MAX_FILES" else 100)
    history.put({"data/big.bin": os.urandom(200)})
    run = history.begin()
    paths = ["data/big.bin", "data", "data/", ".env", "calc.py"]
    assert [path for path in paths if run.workspace.is_too_big_to_save(path)] == paths[:3]
    with run.command(".env"):
        history.put({".env": ""})
    run.halt()
    assert text(run, ".env") == IGNORED[".env"]
