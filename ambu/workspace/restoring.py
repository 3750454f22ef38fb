"""Putting saved files back into the workspace."""

import os
import stat
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ambu.errors import AmbuError
from ambu.workspace.coverage import DRAFT_NAME, parent, parents
from ambu.workspace.scanner import is_real_folder, mode_of
from ambu.workspace.store import Edits, Store


def choose(edits: Edits, paths: Collection[str]) -> Edits:
    """The edits to these paths, and the removal of files that stand where one of them must go."""
    wanted = set(paths)
    written = {path for path in wanted & edits.keys() if edits[path][1]}
    needed_folders = {folder for path in written for folder in parents(path)}
    return {
        path: edit
        for path, edit in edits.items()
        if path in wanted or f"{path}/" in needed_folders or any(f[:-1] in written for f in parents(path))
    }


def name_some(paths: Collection[str]) -> str:
    shown = sorted(paths)[:10]
    return ", ".join(map(repr, shown)) + (f" and {len(paths) - 10} more" if len(paths) > 10 else "")


def apply(root: Path, store: Store, edits: Edits, folders: Mapping[str, int]) -> None:
    """`folders` are those of the state being restored. Each file is replaced in one step."""
    saved = {path for path, (old, _) in edits.items() if old}
    writes = {path: new for path, (_, new) in edits.items() if new}
    if unsaved := {found for path in writes for found in _in_the_way(root, path)} - saved:
        raise AmbuError(
            f"Nothing was restored: it would destroy {name_some(unsaved)}, which no snapshot holds. "
            "Move that away and try again."
        )
    removals = edits.keys() - writes.keys()
    for path in removals:
        (root / path).unlink(missing_ok=True)
    emptied = {folder for path in removals for folder in parents(path)} - folders.keys()
    for folder in sorted(emptied, reverse=True):
        with suppress(OSError):
            (root / folder).rmdir()
    needed = {folder for path in writes for folder in parents(path)}
    needed |= {f"{path}/" for path in removals} & folders.keys()
    missing = [folder for folder in sorted(needed) if not mode_of(root / folder)]
    for folder in missing:
        (root / folder).mkdir(folders.get(folder, 0o777) | stat.S_IRWXU, parents=True)
    contents = store.blobs(entry.blob for entry in writes.values())
    for (path, entry), content in zip(writes.items(), contents, strict=True):
        _write(root / path, entry.mode, content)
    for folder in reversed(missing):
        if folder in folders:
            (root / folder).chmod(folders[folder])


def _in_the_way(root: Path, path: str) -> Iterator[str]:
    """Everything but folders that writing this file would replace."""
    if not is_real_folder(root, parent(path)):
        outermost = next(f for f in reversed([*parents(path)]) if not stat.S_ISDIR(mode_of(root / f)))
        if mode_of(root / outermost):
            yield outermost[:-1]
    elif stat.S_ISDIR(mode := mode_of(root / path)):
        for child in (root / path).iterdir():
            yield from _in_the_way(root, f"{path}/{child.name}")
    elif mode:
        yield path


def _write(file: Path, mode: int, content: bytes) -> None:
    draft = file.with_name(DRAFT_NAME)
    draft.unlink(missing_ok=True)  # Left by a restore that was killed
    try:
        if stat.S_ISLNK(mode):
            draft.symlink_to(os.fsdecode(content))
        else:
            draft.touch(0o600, exist_ok=False)
            draft.write_bytes(content)
            _succeed(file, draft)
            draft.chmod(stat.S_IMODE(mode))
        if stat.S_ISDIR(mode_of(file)):
            for folder, _, _ in os.walk(file, topdown=False):
                Path(folder).rmdir()
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _succeed(file: Path, draft: Path) -> None:
    """Give the draft the owner of what it replaces, and a time that tells the two apart."""
    exists = bool(mode_of(file))
    status = (file if exists else file.parent).lstat()
    with suppress(OSError):  # Only root can, and it matters to root: in a container, on the user's files.
        os.chown(draft, status.st_uid, status.st_gid)
    # A .pyc is trusted while its source keeps its size and the whole second of its mtime.
    second = int(status.st_mtime)
    if exists and file.suffix == ".py" and -1.1 < second - time.time() < 60:
        os.utime(draft, (second + 1, max(second + 1, time.time())))
