"""Snapshots of the files that git ignores, such as `.env` and `dev.db`, taken around the agent's commands."""

import json
import os
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ambu.paths import state_dir, write_atomically
from ambu.workspace.coverage import CACHES, parents
from ambu.workspace.edits import Entry
from ambu.workspace.files import MAX_BYTES, read_file
from ambu.workspace.scanner import Stamp, trusted_stamp
from ambu.workspace.store import EMPTY, Differences, Store, blob_id

MAX_FILE_BYTES = 500 * 10**6
MAX_TOTAL_BYTES = 2 * 10**9
MAX_FILES = 50_000
_MOST_COMPRESSED_BYTES = 20 * 10**6

BUILD_OUTPUT = frozenset(
    {".cache", ".next", ".nuxt", ".parcel-cache", ".svelte-kit", ".turbo", "_build", "build", "dist"}
    | {"htmlcov", "target"}
)
_BUILT = (".a", ".class", ".gcda", ".gcno", ".o", ".pyc", ".so")
_MARKS_OF_A_CACHE = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}

_Found = tuple[int, Stamp | None]  # Its size and its stamp


class IgnoredFiles:
    """`tops` gives the outermost ignored files and folders. Environments and build output are passed over."""

    def __init__(self, root: Path, store: Store, tops: Callable[[], Collection[str]]) -> None:
        self._root, self._store, self._tops = root, store, tops
        self._state = f"{state_dir().resolve()}/".removeprefix(f"{root}/")
        self._too_big: set[str] = set()
        self._left_out: list[str] = []
        self._surveyed = False
        self._latest = EMPTY
        self._saved: dict[str, tuple[Entry, Stamp | None]] | None = None

    def holds_too_much(self, path: str) -> bool:
        """Whether this file or folder is, holds or lies in something that is past the limits."""
        if not self._surveyed and _overlaps(path, self._tops()):
            self._survey()
        return _overlaps(path, self._too_big)

    def past_the_limits(self) -> list[str]:
        """Of a larger folder, the first `MAX_FILES` files."""
        return list(self._left_out)

    def take(self, label: str) -> str:
        found = self._survey()
        # Data is often compressed already, and trying again takes half a minute for a gigabyte.
        is_bulky = sum(size for size, _ in found.values()) > _MOST_COMPRESSED_BYTES
        with self._store.writing(compression=0 if is_bulky else 1) as writer:
            # Put back only on success: after an interruption the next snapshot starts afresh.
            saved, self._saved = self._saved, None
            saved = self._load_stamps() if saved is None else saved
            edits: Differences = {path: (saved.pop(path)[0], None) for path in saved.keys() - found.keys()}
            reread = False
            for path, (_, stamp) in found.items():
                old, old_stamp = saved.get(path, (None, None))
                if (not stamp or stamp != old_stamp) and (
                    read := read_file(f"{self._root}/{path}", MAX_BYTES)
                ):
                    new, reread = Entry(read[0], blob_id(read[1])), True
                    saved[path] = new, stamp
                    if new != old:
                        writer.add(read[1])
                        edits[path] = old, new
            self._latest = writer.commit(label, self._latest, edits)
            if edits or reread:
                write_atomically(self._store.path / "stamps-of-ignored", json.dumps([self._latest, saved]))
            self._saved = saved
        return self._latest

    def changes(self, before: str, after: str) -> Differences:
        """A file that has grown past the limits was not deleted."""
        differences = self._store.diff(before, after)
        return {path: pair for path, pair in differences.items() if not _overlaps(path, self._too_big)}

    def _load_stamps(self) -> dict[str, tuple[Entry, Stamp | None]]:
        """An earlier run's, so that a gigabyte of data is read only once."""
        self._latest = EMPTY
        with suppress(FileNotFoundError, ValueError):
            snapshot, saved = json.loads((self._store.path / "stamps-of-ignored").read_text())
            if self._store.keeps(snapshot):
                self._latest = snapshot
                return {
                    path: (Entry(*entry), stamp and tuple(stamp)) for path, (entry, stamp) in saved.items()
                }
        return {}

    def _survey(self) -> dict[str, _Found]:
        """The smallest first, so that one bulky folder does not cost `.env` its cover."""
        self._surveyed = True
        groups = {
            top: dict(islice(self._walk(top), MAX_FILES + 1)) for top in {*self._tops()} - self._too_big
        }
        sizes = {top: sum(size for size, _ in group.values()) for top, group in groups.items()}
        found: dict[str, _Found] = {}
        total = 0
        for top in sorted(groups, key=lambda top: (sizes[top], top)):
            if total + sizes[top] > MAX_TOTAL_BYTES or len(found) + len(groups[top]) > MAX_FILES:
                self._too_big.add(top)
                self._left_out += groups[top]
            else:
                found |= groups[top]
                total += sizes[top]
        return found

    def _walk(self, path: str) -> Iterator[tuple[str, _Found]]:
        name = path.removesuffix("/").rpartition("/")[2]
        if name in CACHES or name == ".git" or path == self._state or path in self._too_big:
            return
        with suppress(OSError):
            if not path.endswith("/"):
                status = os.lstat(f"{self._root}/{path}")
                if status.st_size > MAX_FILE_BYTES:
                    self._too_big.add(path)
                    self._left_out.append(path)
                elif stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFLNK) and not name.endswith(
                    _BUILT
                ):
                    yield path, (status.st_size, trusted_stamp(status))
            elif name not in BUILD_OUTPUT and not (self._root / path[:-1]).is_symlink():
                with os.scandir(f"{self._root}/{path}") as entries:
                    children = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
                if _MARKS_OF_A_CACHE.isdisjoint(children):
                    for child, is_folder in children.items():
                        yield from self._walk(path + child + "/" * is_folder)


def _overlaps(path: str, others: Collection[str]) -> bool:
    folder = path.removesuffix("/") + "/"
    return (
        path in others
        or any(outer in others for outer in parents(path))
        or any(other.startswith(folder) for other in others)
    )
