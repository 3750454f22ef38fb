"""Whatever the agent does to the tree, `undo` and the patch are exact."""

import os
import shutil
import stat
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ambu.errors import AmbuError
from ambu.records.changes import StoredWork, toggle_undo
from ambu.records.reading import read_run
from tests.records.stored import History
from tests.workspace.helpers import ODD_NAMES, fresh, git, state, write


@pytest.fixture
def folder(root):
    write(root, {"a": "1", "b": "1", "gone": "1", "other": "1"})
    return History(root).add({"a": "2", "b": "2", ".gitignore": "new", "new": "2", "gone": None})


def test_reverts_only_the_runs_changes_and_can_be_undone(root, folder):
    write(root, {"other": "mine", "b": "1"})
    expected = state(root)
    assert toggle_undo(folder)[1] == [".gitignore", "a", "gone", "new"]
    assert {file.name: file.read_text() for file in root.iterdir()} == {
        **dict.fromkeys(["a", "b", "gone"], "1"),
        "other": "mine",
    }
    toggle_undo(folder)
    assert state(root) == expected


@pytest.mark.parametrize("path", ["a", "new", "gone", "gone/inner"])
@pytest.mark.slow
def test_refuses_to_overwrite_a_later_edit(root, folder, path):
    write(root, {path: "mine"})
    expected = state(root)
    with pytest.raises(AmbuError, match=f"'{path}' changed after the run"):
        toggle_undo(folder)
    assert state(root) == expected


def steps(names, least):
    """Each is a path, an action and its argument."""
    contents = st.sampled_from([b"", b"a\r\nb\n", b"*\n", b"no newline"]) | st.binary(max_size=40)
    actions = st.one_of(
        st.tuples(st.just("write"), contents),
        st.tuples(st.sampled_from(["sly write", "delete", "move"]), st.none()),
        st.tuples(st.just("chmod"), st.sampled_from([0o600, 0o640, 0o644, 0o664, 0o700, 0o755])),
        st.tuples(st.just("link"), st.sampled_from([*names, "..", "./nowhere/"])),
    )
    paths = st.lists(st.sampled_from(names), min_size=1, max_size=3)
    return st.lists(st.tuples(paths, actions), min_size=least, max_size=2 * least)


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def take(root, drawn):
    for (*folders, name), (action, argument) in drawn:
        path = root
        for folder in folders:
            path /= folder
            if path.is_symlink() or not path.is_dir():
                remove(path)
                path.mkdir(0o700 if folder == "a" else 0o755)
        path /= name
        is_file = path.is_file() and not path.is_symlink()
        if action == "chmod" and is_file:
            path.chmod(argument)
        elif action == "sly write" and is_file:
            status = path.stat()
            path.write_bytes(bytes(byte ^ 1 for byte in path.read_bytes()))
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        elif action == "move" and os.path.lexists(path):
            path.rename(root / f"moved{sum(1 for _ in root.glob('moved*'))}")
        else:
            remove(path)
            if action == "link":
                path.symlink_to(argument)
            elif action != "delete":
                path.write_bytes(argument if action == "write" else b"1\n")


def files(root):
    return {path: entry for path, entry in state(root).items() if not stat.S_ISDIR(entry[0])}


def as_git_sees(found):
    return {path: (mode & ~0o677, content) for path, (mode, content) in found.items()}


def some_of(names):
    return st.lists(st.sampled_from(names), min_size=2, max_size=2, unique=True)


@pytest.mark.slow
@settings(max_examples=15)
@given(st.data(), some_of(ODD_NAMES), st.booleans(), st.sampled_from([0, 0.06]))
def test_any_edits_and_undo_are_the_identity(tmp_path, data, odd, in_git, pause):
    """The pause is long enough for stamps to be trusted."""
    root, names = fresh(tmp_path), ["a", "b.py", *odd]
    take(root, data.draw(steps(names, 12)))
    if in_git:
        git(root, "init", "-q", "--template=")
    write(root, {".gitignore": ".env", ".env": "key"})
    original = files(root)
    time.sleep(pause)
    run = History(root).begin()
    for _ in range(3):
        with run.command():
            take(root, data.draw(steps([*names, ".gitignore"], 4)))
            time.sleep(pause)
        assert run.workspace.listing() == sorted(files(root).keys() - {".env"})
    run.end()
    edited = files(root)

    toggle_undo(run.folder, everything=True)
    assert files(root) == original
    toggle_undo(run.folder)
    assert files(root) == edited


@pytest.mark.slow
@settings(max_examples=12)
@given(st.data(), some_of([name for name in ODD_NAMES if name != "git~1"]))
def test_the_patch_repeats_any_edits(tmp_path, data, odd):
    root, names = fresh(tmp_path), ["a", *odd]
    write(root, {f"folder/{name}": "1\n" for name in names})
    run = History(root).begin()
    with run.command("folder/"):
        take(root / "folder", data.draw(steps(names, 10)))
    run.end()
    edited, changes = files(root), StoredWork(read_run(run.folder))
    toggle_undo(run.folder)
    git(root, "apply", "--whitespace=nowarn", stdin=changes.patch(changes.left()))
    assert as_git_sees(files(root)) == as_git_sees(edited)
