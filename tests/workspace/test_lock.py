import os
import signal

import pytest

from ambu.errors import AmbuError
from ambu.workspace.lock import workspace_lock
from tests.workspace.helpers import python


def lock_holder(root):
    try:
        with workspace_lock(root, "asking"):
            return None
    except AmbuError as error:
        return str(error).partition("by run ")[2].split()[0]


@pytest.mark.parametrize("second", ["project", "project/inner", ".", "link"])
def test_names_the_holder_of_an_overlapping_workspace(root, tmp_path, second):
    (root / "inner").mkdir()
    (tmp_path / "link").symlink_to(root)
    with workspace_lock(root, "first"):
        with (
            pytest.raises(AmbuError, match="in use by run first"),
            workspace_lock(tmp_path / second, "second"),
        ):
            pass
        assert lock_holder(root) == "first"
    with workspace_lock(tmp_path / second, "second"):
        assert lock_holder(tmp_path / second) == "second"


def test_sibling_folders_do_not_collide(root):
    for name in ("a", "ab"):
        (root / name).mkdir()
    with workspace_lock(root / "a", "one"), workspace_lock(root / "ab", "two"):
        assert [lock_holder(root / name) for name in ("a", "ab")] == ["one", "two"]
        assert [path for path in root.rglob("*") if path.is_file()] == []


def test_the_runs_own_error_passes_through_and_frees_the_lock(root):
    with pytest.raises(FileNotFoundError), workspace_lock(root, "run"):
        raise FileNotFoundError
    assert lock_holder(root) is None


@pytest.mark.slow
def test_a_killed_holder_leaves_no_lock_even_if_its_child_lives(root):
    code = """
import pathlib, subprocess, sys
from ambu.workspace.lock import workspace_lock
with workspace_lock(pathlib.Path(sys.argv[1]), "killed"):
    child = subprocess.Popen(["sleep", "30"], close_fds=False)
    print(child.pid, flush=True)
    child.wait()
"""
    with python(code, root) as process:
        child = int(process.stdout.readline())
        assert lock_holder(root) == "killed"
    try:
        with workspace_lock(root, "next"):
            assert lock_holder(root) == "next"
    finally:
        os.kill(child, signal.SIGKILL)
