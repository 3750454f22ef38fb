import os
import shutil
import subprocess
import sys
import time

import pytest

from ambu.errors import AmbuError
from tests.workspace.helpers import state, write


def test_restores_only_the_named_paths_and_saves_first(root, snapshots):
    write(root, {"a": "1", "b": "1"})
    os.utime(root / "a", (1, 1))
    before = snapshots.take("run")
    write(root, {"a": "2", "b": "2"})
    saved = snapshots.restore(before, ["a"], label="run")
    assert [(root / "a").read_text(), (root / "b").read_text(), snapshots.read(saved, "a")] == [
        "1",
        "2",
        b"2",
    ]
    assert (root / "a").stat().st_mtime > time.time() - 60


def test_folders_come_back_as_they_were(root, snapshots):
    write(root, {"private/key": "1"})
    (root / "private").chmod(0o700)
    (root / "empty").mkdir()
    expected = state(root)
    before = snapshots.take("run")
    shutil.rmtree(root / "private")
    write(root, {"empty/new": "", "new/deep/file": ""})
    snapshots.restore(before, ["private/key", "empty/new", "new/deep/file"], label="run")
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
    snapshots.restore(before, ["folder/file", "soft", "hard"], label="run")
    assert state(root) == expected
    assert (tmp_path / "outside/file").read_text() == "outside"


def test_refuses_to_destroy_what_no_snapshot_holds(root, snapshots):
    write(root, {".gitignore": ".env", "a": "1", "tool": "1"})
    before = snapshots.take("run")
    (root / "tool").unlink()
    write(root, {"a": "2", "tool/.env": "key"})
    expected = state(root)
    with pytest.raises(AmbuError, match=r"tool/\.env"):
        snapshots.restore(before, ["a", "tool"], label="run")
    assert state(root) == expected


@pytest.mark.parametrize("path", ["../outside", "/absolute", ""])
def test_refuses_paths_outside_the_workspace(snapshots, path):
    with pytest.raises(AmbuError, match="inside the workspace"):
        snapshots.restore(snapshots.take("run"), [path], label="run")


@pytest.mark.slow
def test_python_drops_the_bytecode_of_an_edit_undone_within_a_second(root, snapshots):
    def value():
        return subprocess.check_output([sys.executable, "-Sc", "import a; print(a.value)"], cwd=root)

    write(root, {"a.py": "value = 1"})
    before = snapshots.take("run")
    write(root, {"a.py": "value = 2"})
    assert value() == b"2\n"
    snapshots.restore(before, ["a.py"], label="run")
    assert value() == b"1\n"
