"""The one place that replaces a user's file. What it replaces is in the store, and is what Ambu last saw."""

import errno
import os
import stat
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ambu.errors import AmbuError
from ambu.workspace import git
from ambu.workspace.coverage import DRAFT_NAME, parent, parents
from ambu.workspace.edits import Edit, Entry, by_path
from ambu.workspace.scanner import is_real_folder, mode_of
from ambu.workspace.store import Store, blob_id

MAX_BYTES = 10**9


class Replay(NamedTuple):
    edits: list[Edit]  # From each file as it is, to as far as its edits apply
    collisions: list[str]  # The files in which some do not


class Files:
    """Paths are relative to `root`. What is stored stays until `label` is forgotten."""

    def __init__(self, root: Path, store: Store, label: str) -> None:
        self.root, self.store, self.label = root, store, label
        self._stored: set[str] = set()

    def save(self, paths: Iterable[str], known: Mapping[str, Entry | None] = {}) -> dict[str, Entry | None]:
        """Each file as it is now. One that exists but cannot be stored is left out."""
        entries: dict[str, Entry | None] = {}

        def contents() -> Iterator[bytes]:
            for path in paths:
                entries[path], content = self._read(path)
                if (entry := entries[path]) and entry != known.get(path):
                    yield content
                elif not entry and stat.S_ISREG(mode_of(self.root / path)):
                    del entries[path]

        self._keep(contents())
        return entries

    def add(self, content: bytes, like: Entry | None) -> Entry:
        """Store new content for a file, under the permissions that it has."""
        self._keep([content])
        return Entry(
            like.mode if like and stat.S_ISREG(like.mode) else stat.S_IFREG | 0o644, blob_id(content)
        )

    def read(self, path: str) -> bytes | None:
        """A file's content or a symlink's target, from the disk."""
        found = read_file(f"{self.root}/{path}", MAX_BYTES)
        return found and found[1]

    def replay(self, edits: Sequence[Edit], onto: Mapping[str, Entry | None] | None = None) -> Replay:
        """What making these edits would come to, around what others have changed. Touches no file."""
        chains = by_path(edits)
        current = self.save(chains) if onto is None else onto
        planned, collisions = [], []
        for path, chain in chains.items():
            if path not in current:
                collisions.append(path)
                continue
            reached = current[path]
            try:
                for edit in chain:
                    reached = self._merged(reached, edit)
            except git.Conflict:
                collisions.append(path)
            if reached != current[path]:
                planned.append(replace(chain[0], old=current[path], new=reached))
        if onto is None:
            collisions += self._obstacles(planned)
        return Replay(planned, sorted(set(collisions)))

    def replace(self, edits: Sequence[Edit], folders: Mapping[str, int] = {}) -> list[Edit]:
        """Make each edit whose file is still its `old`. Returns those that were made.

        `folders`, with their permission bits, stay when emptied and come back when needed.
        """
        if outside := [edit.path for edit in edits if {"", ".", ".."}.intersection(edit.path.split("/"))]:
            raise AmbuError(
                f"Cannot restore {name_some(outside)}, which is not inside the workspace. The "
                "record is damaged."
            )
        try:
            removed = [edit for edit in edits if not edit.new and self._remove(edit)]
            emptied = {folder for edit in removed if not edit.ignored for folder in parents(edit.path)}
            for folder in sorted(emptied - folders.keys(), reverse=True):
                with suppress(OSError):
                    (self.root / folder).rmdir()
            writes = [edit for edit in edits if edit.new]
            contents = self.store.blobs(edit.new.blob for edit in writes if edit.new) if writes else ()
            pairs = zip(writes, contents, strict=True)
            return removed + [edit for edit, content in pairs if self._write(edit, content, folders)]
        except OSError as error:
            raise AmbuError(
                f"Restoring stopped partway ({error}). Nothing is lost: mend that and try again."
            ) from error

    def _keep(self, contents: Iterable[bytes]) -> None:
        self._stored |= self.store.keep(self.label, contents, skip=self._stored)

    def _read(self, path: str) -> tuple[Entry | None, bytes]:
        found = is_real_folder(self.root, parent(path)) and read_file(f"{self.root}/{path}", MAX_BYTES)
        return (Entry(found[0], blob_id(found[1])), found[1]) if found else (None, b"")

    def _merged(self, current: Entry | None, edit: Edit) -> Entry | None:
        if current in (edit.old, edit.new):
            return edit.new
        if not (current and edit.old and edit.new):
            raise git.Conflict
        if not all(stat.S_ISREG(entry.mode) for entry in (current, edit.old, edit.new)):
            raise git.Conflict
        content = git.merge(*map(self.store.content, (current, edit.old, edit.new)))
        return self.add(content, current if edit.old.mode == edit.new.mode else edit.new)

    def _obstacles(self, edits: Sequence[Edit]) -> set[str]:
        """Other files that stand where a file or its folder must go."""
        going = {edit.path for edit in edits if edit.old}
        return {found for edit in edits if edit.new for found in _in_the_way(self.root, edit.path)} - going

    def _remove(self, edit: Edit) -> bool:
        if self._read(edit.path)[0] != edit.old:
            return False
        (self.root / edit.path).unlink(missing_ok=True)
        return True

    def _write(self, edit: Edit, content: bytes, folders: Mapping[str, int]) -> bool:
        assert edit.new
        if set(_in_the_way(self.root, edit.path)) - ({edit.path} if edit.old else set()):
            return False
        missing = [folder for folder in parents(edit.path) if not mode_of(self.root / folder)]
        for folder in reversed(missing):
            (self.root / folder).mkdir(folders.get(folder, 0o777) | stat.S_IRWXU)
        file = self.root / edit.path
        draft = file.with_name(DRAFT_NAME)
        try:
            _write_draft(draft, file, edit.new.mode, content)
            # As late as can be: the user may save the file at any moment.
            if self._read(edit.path)[0] != edit.old:
                return False
            if stat.S_ISDIR(mode_of(file)):
                for folder, _, _ in os.walk(file, topdown=False):
                    Path(folder).rmdir()
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
        return True


def read_file(path: str, limit: int) -> tuple[int, bytes] | None:
    """Mode and content, or None for what is gone, unreadable, too large or no file."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return stat.S_IFLNK, os.readlink(os.fsencode(path))  # noqa: PTH115  Path would tidy the target
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return None
        # The flags are for a file that has just been swapped for a symlink or a FIFO.
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb", buffering=0) as file:
            return status.st_mode, file.readall() or b""
    except OSError as error:
        if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):  # No fault of the file's
            raise
        return None


def name_some(paths: Collection[str]) -> str:
    shown = sorted(paths)[:10]
    return ", ".join(map(repr, shown)) + (f" and {len(paths) - 10} more" if len(paths) > 10 else "")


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


def _write_draft(draft: Path, file: Path, mode: int, content: bytes) -> None:
    draft.unlink(missing_ok=True)  # Left by a run that was killed
    if stat.S_ISLNK(mode):
        draft.symlink_to(os.fsdecode(content))
        return
    draft.touch(0o600, exist_ok=False)
    draft.write_bytes(content)
    exists = bool(mode_of(file))
    status = (file if exists else file.parent).lstat()
    with suppress(OSError):  # Only root can, and it matters to root: in a container, on the user's files.
        os.chown(draft, status.st_uid, status.st_gid)
    draft.chmod(stat.S_IMODE(mode))
    # A .pyc is trusted while its source keeps its size and the whole second of its mtime.
    second = int(status.st_mtime)
    if exists and file.suffix == ".py" and -1.1 < second - time.time() < 60:
        os.utime(draft, (second + 1, max(second + 1, time.time())))
