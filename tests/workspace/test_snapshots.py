import os
import shutil
import time

import pytest

from ambu.errors import AmbuError
from ambu.workspace import scanner
from ambu.workspace.patches import patch
from ambu.workspace.snapshots import Snapshots
from tests.workspace.helpers import (
    ODD_NAMES,
    content,
    edits,
    files_of,
    git,
    kinds,
    names,
    put_back,
    repository,
    state,
    write,
)


def test_changes_files_and_read(root, snapshots):
    write(root, {"kept": "1", "edited": "1", "old/gone": "1", "private": "1"})
    before = snapshots.take("run")
    write(root, {"edited": "2", "new/file": "2"})
    shutil.rmtree(root / "old")
    (root / "private").chmod(0o600)
    after = snapshots.take("run")

    expected = {"edited": "modified", "new/file": "added", "old/gone": "deleted", "private": "modified"}
    assert kinds(root, before, after) == expected
    assert names(root, after) == ["edited", "kept", "new/file", "private"]
    assert [content(root, side, "edited") for side in (before, after)] == [b"1", b"2"]
    assert {content(root, after, path) for path in ("old/gone", "new", "new/", "../coverage", "")} == {None}


def test_the_same_content_has_the_same_id(root, snapshots):
    empty = snapshots.take("run")
    write(root, {"file": "1"})
    assert snapshots.take("run") != empty
    (root / "file").unlink()
    assert snapshots.take("run") == Snapshots(root).take("other") == empty
    assert names(root, empty) == []


@pytest.mark.slow
def test_odd_names(root, snapshots):
    files = {f"{name}/{name}": os.fsencode(name) for name in ODD_NAMES}
    write(root, {".gitignore": "*.log", **files})
    snapshot = snapshots.take("run")
    assert {path: content(root, snapshot, path) for path in files} == files


@pytest.mark.parametrize("pause", [0, 0.06], ids=["same tick", "stamp trusted"])
@pytest.mark.parametrize("same_object", [True, False])
def test_sees_an_edit_that_keeps_size_and_mtime(root, snapshots, pause, same_object):
    write(root, {"file": "1"})
    os.utime(root / "file", (1, 1))
    time.sleep(pause)
    snapshots.take("run")
    write(root, {"file": "2"})
    os.utime(root / "file", (1, 1))
    assert content(root, (snapshots if same_object else Snapshots(root)).take("run"), "file") == b"2"


def test_bytes_are_kept_whatever_git_is_told(root, snapshots, home, tmp_path, monkeypatch):
    repository(root, {"dirty": "1", "staged": "1", "assumed": "1", "skipped": "1"})
    git(root, "update-index", "--assume-unchanged", "assumed")
    git(root, "update-index", "--skip-worktree", "skipped")
    files = dict.fromkeys(["dirty", "staged", "assumed", "skipped", "untracked"], b"a\r\n$Id: x $\n")
    write(root, files)
    git(root, "add", "staged")
    hook = f"#!/bin/sh\ntouch {tmp_path}/ran\nexit 1\n"
    write(home, {"hooks/reference-transaction": hook})
    (script := home / "hooks/reference-transaction").chmod(0o755)
    config = f"[core]\nautocrlf=true\nfsmonitor={script}\nhooksPath={script.parent}\n"
    config += f'[filter "x"]\nclean={script}\n'
    write(home, {".gitconfig": config})
    write(root, {".gitattributes": "* text eol=lf ident filter=x"})
    for name, value in {"DIR": "", "INDEX_FILE": "index", "OBJECT_DIRECTORY": "objects"}.items():
        monkeypatch.setenv(f"GIT_{name}", str(root / ".git" / value))
    git_state = state(root / ".git")

    before = snapshots.take("run")
    write(root, dict.fromkeys(files, "2"))
    put_back(root, before, snapshots.take("run"))

    assert {path: (root / path).read_bytes() for path in files} == files
    assert state(root / ".git") == git_state
    assert not (tmp_path / "ran").exists()


def test_outlives_the_users_repository(root, snapshots):
    repository(root, {"file": "committed"})
    before = snapshots.take("run")
    shutil.rmtree(root / ".git")
    (root / "file").unlink()
    put_back(root, before, snapshots.take("run"))
    assert (root / "file").read_text() == "committed"


def test_skips_a_fifo_and_a_file_that_vanishes(root, snapshots, monkeypatch):
    write(root, {"file": "1", "fleeting": "1"})
    os.mkfifo(root / "pipe")
    scan = scanner.Scanner.scan
    monkeypatch.setattr(scanner.Scanner, "scan", lambda self: (scan(self), (root / "fleeting").unlink())[0])
    assert names(root, snapshots.take("run")) == ["file"]


def test_an_interrupted_take_spoils_no_later_one(root, snapshots, monkeypatch):
    write(root, {"file": "1", ".gitignore": ".env", ".env": "key"})
    before = snapshots.take("run")
    write(root, {"file": "2", "new": "2", ".gitignore": "new"})

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr("ambu.workspace.store.Writer.commit", interrupt)
        snapshots.take("run")
    expected = {".gitignore": "modified", "file": "modified", "new": "added"}
    assert kinds(root, before, snapshots.take("run")) == expected


@pytest.mark.parametrize("apply_from", ["sub dir", "."])
@pytest.mark.slow
def test_a_subfolders_patch_applies_there_and_at_the_top(root, apply_from):
    repository(root, {"sub dir/text": "1\n", "sub dir/binary": b"\0\1", "outside": "1"})
    workspace = root / "sub dir"
    snapshots = Snapshots(workspace)
    before = snapshots.take("run")
    write(workspace, {"text": "2\r\n", "binary": b"\0\2", "new": "diff --git a/x b/x\n"})
    expected = state(root)
    after = snapshots.take("run")
    put_back(workspace, before, after)
    git(root / apply_from, "apply", stdin=patch(files_of(workspace), edits(workspace, before, after)))
    assert state(root) == expected


def test_a_patch_of_some_paths(root, snapshots):
    write(root, {"a": "1\n", "b": "1\n", "c": "1\n"})
    before = snapshots.take("run")
    (root / "a").unlink()
    (root / "a").symlink_to("b")
    write(root, {"b": "2\n", "c": "3\n"})
    after = snapshots.take("run")
    files, (_, of_b, _) = files_of(root), edits(root, before, after)
    assert git(root, "apply", "--numstat", stdin=patch(files, [of_b])) == b"1\t1\tb\n"
    assert patch(files, []) == b""


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_a_binary_patch_applies_whatever_hash_the_repository_uses(root, snapshots, hash_name):
    repository(root, {"edited": b"\0\1", "gone": b"\0\2", "text": "1\n"}, f"--object-format={hash_name}")
    start, before = state(root), snapshots.take("run")
    write(root, {"edited": b"\0\3", "gone": None, "new": b"\0\4", "text": "2\n"})
    end, text = state(root), patch(files_of(root), edits(root, before, snapshots.take("run")))
    git(root, "apply", "--reverse", stdin=text)
    assert state(root) == start
    git(root, "apply", stdin=text)
    assert state(root) == end


def test_a_missing_workspace_or_git_is_one_clear_line(root, snapshots, monkeypatch):
    with pytest.raises(AmbuError, match="not a folder"):
        Snapshots(root / "nowhere").take("run")
    monkeypatch.setenv("PATH", str(root))
    with pytest.raises(AmbuError, match="Install git"):
        snapshots.take("run")
