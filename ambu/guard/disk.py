"""Locations as they are on disk: links resolved and patterns expanded."""

import glob
import os
import time
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import chain, islice
from pathlib import Path

from ambu.guard.locations import GUARD, Locations, is_within
from ambu.paths import state_dir
from ambu.shell.invocation import UNKNOWN, join_path

_MOST_FILES = 2000
_MOST_WALKED = 100_000
_NOT_WALKED = {".git", "node_modules", ".venv", "venv", ".nox", ".tox"}


class Disk(Locations):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._started = time.time()
        self._state = self.resolve(str(state_dir()))

    def resolve(self, path: str) -> str:
        return os.path.realpath(path)

    def expand(self, path: str) -> list[str]:
        if not glob.has_magic(path):
            return [path]
        # A search through a whole tree is judged by the names that it asks for.
        return super().expand(path) if "**" in path else paths_matching(path) or super().expand(path)

    def glob(self, path: str) -> list[str]:
        """The paths that a word names: itself, unless it is a pattern."""
        if not glob.has_magic(path) or self.exists(path):
            return [path]
        if "**" not in path:
            return paths_matching(path)
        start, _, name = path.partition("**")
        return [
            found
            for folder in paths_matching(start)
            if is_within(self.resolve(folder), self.root)
            for found in islice(_walk(folder), _MOST_WALKED)
            if _is_named(found, name)
        ]

    def is_new_repository(self, folder: str) -> bool:
        """Whether git, run in this folder, would find a repository that was made during the run."""
        for above in (Path(folder), *Path(folder).parents):
            if (above / ".git").exists():
                # `git init` writes this file, and nothing touches it again.
                made = above / ".git/description"
                is_nested = not is_within(self.root, str(above))
                return is_nested and made.is_file() and made.stat().st_mtime > self._started
        return False

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_expendable(self, path: str) -> bool:
        """A lone file is in the snapshot, and a folder of files newer than the guard is the agent's own."""
        if "**" in path:
            return False
        if glob.has_magic(path):
            return all(map(self._is_new, paths_matching(path)))
        return not Path(path).is_dir() or Path(path).is_symlink() or self._is_new(path)

    def _is_new(self, path: str) -> bool:
        entries = [Path(path), *islice(Path(path).rglob("*"), _MOST_FILES)]
        return len(entries) <= _MOST_FILES and all(
            entry.lstat().st_mtime > self._started for entry in entries
        )

    def to_write(self, path: str, *, scratch: bool = True) -> set[str]:
        real = self.resolve(path)
        is_state = is_within(real, self._state) and not self._is_in_private_copy(real)
        return super().to_write(path, scratch=scratch) | ({GUARD} if is_state else set())

    def to_move(self, path: str) -> set[str]:
        return super().to_move(path) | self._to_take_state(path)

    def to_delete(self, path: str, *, recursive: bool, scripted: bool = False) -> set[str]:
        return super().to_delete(path, recursive=recursive, scripted=scripted) | self._to_take_state(path)

    def _to_take_state(self, path: str) -> set[str]:
        """In CI the state folder is often in a temp folder, where all else may be deleted."""
        real = self.entry(path)
        if UNKNOWN in path or self._is_in_private_copy(real):
            return set()
        start, is_search, name = real.partition("/**")
        pairs = zip(Path(self._state).parts, Path(start or "/").parts, strict=False)
        reaches = all(part == pattern or fnmatchcase(part, pattern) for part, pattern in pairs)
        if reaches and is_search:
            entries = chain([self._state], map(str, Path(self._state).parents), _walk(self._state))
            reaches = any(_is_named(entry, name) for entry in entries)
        return {GUARD} if reaches else set()

    def _is_in_private_copy(self, path: str) -> bool:
        return is_within(path, self.root) and is_within(self.root, self._state)


def _is_named(path: str, pattern: str) -> bool:
    """Whether the path ends as the pattern after a `**` says."""
    pattern = pattern.lstrip("/") or "*"
    return (
        fnmatchcase(path, f"*/{pattern}") if "/" in pattern else fnmatchcase(path.rpartition("/")[2], pattern)
    )


def paths_matching(pattern: str) -> list[str]:
    """Level by level, so that the limit bounds the search as well as its result."""
    found = ["/"]
    for part in filter(None, pattern.split("/")):
        paths = (join_path(folder, name) for folder in found for name in _names(folder, part))
        found = list(islice(paths, _MOST_FILES))
    return found


def _names(folder: str, pattern: str) -> Iterable[str]:
    if os.path.lexists(join_path(folder, pattern)):  # A folder may be called `[id]`.
        return [pattern]
    return glob.iglob(pattern, root_dir=folder)  # noqa: PTH207 (pathlib's `*` matches dotfiles)


def _walk(start: str) -> Iterator[str]:
    for folder, folders, files in os.walk(start):
        yield from (join_path(folder, name) for name in (*files, *folders) if name != ".git")
        folders[:] = [name for name in folders if name not in _NOT_WALKED]
