import os
import random
import shutil
import stat
import time

import pytest
from ambu.workspace.undo import revert

from ambu.errors import AmbuError
from ambu.workspace.snapshots import Snapshots
from tests.workspace.helpers import ODD_NAMES, git, state, write


@pytest.fixture
def run(root, snapshots):
    write(root, {"a": "1", "b": "1", "gone": "1", "other": "1"})
    before = snapshots.take("run")
    write(root, {"a": "2", "b": "2", ".gitignore": "new", "new": "2"})
    (root / "gone").unlink()
    return before, snapshots.take("run")


def test_reverts_only_the_runs_changes_and_can_be_undone(root, run):
    write(root, {"other": "mine", "b": "1"})
    expected = state(root)
    undone = revert(Snapshots(root), *run, label="undo")
    assert undone.paths == [".gitignore", "a", "gone", "new"]
    assert {file.name: file.read_text() for file in root.iterdir()} == {
        **dict.fromkeys(["a", "b", "gone"], "1"),
        "other": "mine",
    }
    assert revert(Snapshots(root), *run, label="again").paths == []
    revert(Snapshots(root), undone.before, undone.after, label="redo")
    assert state(root) == expected


@pytest.mark.parametrize("path", ["a", "new", "gone", "gone/inner"])
@pytest.mark.slow
def test_refuses_to_overwrite_a_later_edit(root, run, path):
    write(root, {path: "mine"})
    expected = state(root)
    with pytest.raises(AmbuError, match=f"'{path}' changed after the run"):
        revert(Snapshots(root), *run, label="undo")
    assert state(root) == expected


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def edit_at_random(root, chance, names):
    path = root
    for name in chance.choices(names, k=chance.randrange(3)):
        path /= name
        if path.is_symlink() or not path.is_dir():
            remove(path)
            path.mkdir(chance.choice([0o755, 0o700]))
    path /= chance.choice(names)
    action = chance.choice(["write", "write", "sly write", "chmod", "link", "delete", "move"])
    is_file = path.is_file() and not path.is_symlink()
    if action == "chmod" and is_file:
        path.chmod(chance.choice([0o600, 0o640, 0o644, 0o664, 0o700, 0o755]))
    elif action == "sly write" and is_file:
        status = path.stat()
        path.write_bytes(chance.randbytes(status.st_size))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    elif action == "move" and os.path.lexists(path):
        path.rename(root / f"moved{chance.getrandbits(32)}")
    else:
        remove(path)
        if action == "link":
            path.symlink_to(chance.choice([*names, "..", "./nowhere/"]))
        elif action != "delete":
            path.write_bytes(chance.choice([b"", b"a\r\nb\n", b"*\n", b"no newline", chance.randbytes(40)]))


def files(root):
    return {path: entry for path, entry in state(root).items() if not stat.S_ISDIR(entry[0])}


def as_git_sees(found):
    return {path: (mode & ~0o677, content) for path, (mode, content) in found.items()}


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 20))])
def test_snapshot_random_edits_and_undo_is_the_identity(root, snapshots, seed):
    chance = random.Random(seed)
    names = ["a", "b.py", *chance.sample(ODD_NAMES, 2)]
    for _ in range(25):
        edit_at_random(root, chance, names)
    if seed % 2:
        git(root, "init", "-q", "--template=")
    write(root, {".gitignore": ".env", ".env": "key"})
    original = files(root)
    pause = 0.06 * (seed % 3 == 1)  # Long enough for stamps to be trusted
    time.sleep(pause)
    before = snapshots.take("run")
    for _ in range(3):
        for _ in range(8):
            edit_at_random(root, chance, [*names, ".gitignore"])
        time.sleep(pause)
        after = snapshots.take("run")
        assert snapshots.files(after) == sorted(files(root).keys() - {".env"})
    edited = files(root)

    undone = revert(Snapshots(root), before, after, label="undo")
    assert files(root) == original
    revert(Snapshots(root), undone.before, undone.after, label="redo")
    assert files(root) == edited


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(15))
def test_the_patch_repeats_random_edits(root, snapshots, seed):
    chance = random.Random(seed)
    names = ["a", *chance.sample([name for name in ODD_NAMES if name != "git~1"], 3)]
    write(root, {f"folder/{name}": "1\n" for name in names})
    before = snapshots.take("run")
    for _ in range(20):
        edit_at_random(root / "folder", chance, names)
    edited = files(root)
    after = snapshots.take("run")
    revert(snapshots, before, after, label="undo")
    git(root, "apply", "--whitespace=nowarn", stdin=snapshots.patch(before, after))
    assert as_git_sees(files(root)) == as_git_sees(edited)
