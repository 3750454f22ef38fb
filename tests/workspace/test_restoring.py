import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from ambu.errors import AmbuError
from ambu.workspace.edits import Edit, backwards
from tests.workspace.helpers import edits, files_of, put_back, state, write


def test_restores_only_the_named_paths_and_saves_first(root, snapshots):
    write(root, {"a": "1", "b": "1"})
    os.utime(root / "a", (1, 1))
    before = snapshots.take("run")
    write(root, {"a": "2", "b": "2"})
    files = files_of(root)
    made = files.replace(edits(root, snapshots.take("run"), before)[:1])
    assert [(root / name).read_text() for name in "ab"] == ["1", "2"]
    assert [files.store.content(edit.old) for edit in made] == [b"2"]
    assert (root / "a").stat().st_mtime > time.time() - 60


@pytest.mark.parametrize("path", ["edited", "made", "removed"])
def test_a_file_saved_after_the_plan_is_not_replaced(root, snapshots, path):
    write(root, {"edited": "1", "removed": "1"})
    before = snapshots.take("run")
    write(root, {"edited": "2", "made": "2", "removed": None})
    files = files_of(root)
    planned, _ = files.replay(backwards(edits(root, before, snapshots.take("run"))))
    write(root, {path: "mine"})
    assert {edit.path for edit in files.replace(planned)} == {"edited", "made", "removed"} - {path}
    assert (root / path).read_text() == "mine"


def test_replaying_takes_only_the_edits_lines_and_touches_no_file(root, snapshots):
    write(root, {"apart": "1\n2\n3\n4\n", "close": "1\n", "done": "1\n"})
    before = snapshots.take("run")
    write(root, {"apart": "agent\n2\n3\n4\n", "close": "agent\n", "done": "agent\n"})
    after = snapshots.take("run")
    write(root, {"apart": "agent\n2\n3\nmine\n", "close": "mine\n", "done": "1\n"})
    expected, files = state(root), files_of(root)
    planned, collisions = files.replay(edits(root, after, before))
    assert {edit.path: files.store.content(edit.new) for edit in planned} == {"apart": b"1\n2\n3\nmine\n"}
    assert (collisions, state(root)) == (["close"], expected)


def test_folders_come_back_as_they_were(root, snapshots):
    write(root, {"private/key": "1"})
    (root / "private").chmod(0o700)
    (root / "empty").mkdir()
    expected = state(root)
    before = snapshots.take("run")
    shutil.rmtree(root / "private")
    write(root, {"empty/new": "", "new/deep/file": ""})
    put_back(root, before, snapshots.take("run"))
    assert state(root) == expected


def test_never_writes_through_a_link(root, snapshots, tmp_path):
    write(root, {"folder/file": "1", "soft": "1", "hard": "1"})
    write(tmp_path, {"outside/file": "outside"})
    expected = state(root)
    before = snapshots.take("run")
    shutil.rmtree(root)
    root.mkdir()
    (root / "folder").symlink_to(tmp_path / "outside")
    (root / "soft").symlink_to(tmp_path / "outside/file")
    (root / "hard").hardlink_to(tmp_path / "outside/file")
    put_back(root, before, snapshots.take("run"))
    assert state(root) == expected
    assert (tmp_path / "outside/file").read_text() == "outside"


def test_refuses_to_destroy_what_no_snapshot_holds(root, snapshots):
    write(root, {".gitignore": ".env", "a": "1", "tool": "1"})
    before = snapshots.take("run")
    (root / "tool").unlink()
    write(root, {"a": "2", "tool/.env": "key"})
    expected = state(root)
    files, back = files_of(root), edits(root, snapshots.take("run"), before)
    assert files.replay(back).collisions == ["tool/.env"]
    assert files.replace(back[1:]) == []
    assert state(root) == expected


@pytest.mark.parametrize("path", ["../outside", "{}/outside"])
def test_writes_nothing_outside_the_workspace(root, tmp_path, path):
    files = files_of(root)
    with suppress(AmbuError):
        files.replace([Edit(path.format(tmp_path), None, files.add(b"1", None))])
    assert not (tmp_path / "outside").exists()


@pytest.mark.slow
def test_python_drops_the_bytecode_of_an_edit_undone_within_a_second(root, snapshots):
    def value():
        return subprocess.check_output([sys.executable, "-Sc", "import a; print(a.value)"], cwd=root)

    write(root, {"a.py": "value = 1"})
    before = snapshots.take("run")
    write(root, {"a.py": "value = 2"})
    assert value() == b"2\n"
    put_back(root, before, snapshots.take("run"))
    assert value() == b"1\n"
