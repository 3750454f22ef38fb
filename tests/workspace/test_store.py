import random
import stat

import pytest

from ambu.errors import AmbuError
from ambu.paths import state_dir
from ambu.workspace import store
from ambu.workspace.snapshots import Snapshots
from tests.workspace.helpers import content, files_of, git, names, python, size_of, write

NOISE = random.Random(0).randbytes(200_000)
PRELUDE = """
import os, pathlib, resource, sys
from ambu.workspace import snapshots, store
take = snapshots.Snapshots(pathlib.Path(sys.argv[1])).take
"""


def test_is_private_versioned_and_a_sound_repository(root, snapshots):
    write(root, {"file": "1"})
    snapshot = snapshots.take("run")
    path = store.Store(root).path
    assert stat.S_IMODE(path.stat().st_mode) == 0o700
    git(path, "fsck", "--no-progress")
    (path / "format").write_text("99")
    for action in (lambda: snapshots.take("run"), lambda: names(root, snapshot)):
        with pytest.raises(AmbuError, match="Another version"):
            action()


def test_forget_frees_space_and_spares_other_labels(root, snapshots):
    write(root, {"shared": "1", "bulky": NOISE})
    old = snapshots.take("old")
    (root / "bulky").unlink()
    new = snapshots.take("new")
    store.Store(root).forget(["old", "unknown"])
    assert size_of(state_dir()) < 10_000
    assert content(root, new, "shared") == b"1"
    with pytest.raises(AmbuError, match="pruned"):
        content(root, old, "shared")

    store.Store(root).forget(["new"])
    assert not list(state_dir().rglob("*.pack"))
    assert content(root, snapshots.take("later"), "shared") == b"1"


def test_an_unchanged_workspace_is_kept_under_each_label(root, snapshots):
    write(root, {"file": "1"})
    snapshots.take("one")
    snapshot = snapshots.take("two")
    store.Store(root).forget(["one"])
    assert content(root, snapshot, "file") == b"1"


def test_single_versions_stay_as_long_as_their_label(root, snapshots):
    kept = files_of(root).add(b"kept", None)
    snapshots.take("other")
    store.Store(root).forget(["other"])
    assert store.Store(root).content(kept) == b"kept"
    store.Store(root).forget(["run"])
    assert not list(state_dir().rglob("*.pack"))


def test_packs_do_not_pile_up(root, snapshots, monkeypatch):
    monkeypatch.setattr(store, "_MAX_PACKS", 2)
    taken = {}
    for text in (b"1", b"2", b"3", b"4"):
        write(root, {"file": text})
        taken[text] = snapshots.take("run")
    assert len(list(state_dir().rglob("*.pack"))) <= 3
    assert all(content(root, snapshot, "file") == text for text, snapshot in taken.items())


def test_an_unusable_state_folder(root, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    with pytest.raises(AmbuError, match="XDG_STATE_HOME"):
        Snapshots(root).take("run")


@pytest.mark.slow
def test_running_out_of_space(root, snapshots):
    write(root, {f"bulky{n}": NOISE + bytes(n) for n in range(5)})
    code = """
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
try:
    take("run")
except store.AmbuError as error:
    print(error)
"""
    with python(PRELUDE + code, root) as process:
        assert "Cannot save a snapshot" in process.stdout.read()
    assert size_of(state_dir()) < 10_000
    assert content(root, snapshots.take("run"), "bulky0") == NOISE


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["store.git.create_git_dir", "store.Writer.commit", "pathlib.Path.replace"])
def test_a_killed_take_blocks_nothing(root, snapshots, stage):
    write(root, {"bulky": NOISE})
    with python(f"{PRELUDE}{stage} = lambda *_: os.kill(os.getpid(), 9)\ntake('run')", root) as process:
        assert process.wait() == -9
    assert content(root, snapshots.take("run"), "bulky") == NOISE
