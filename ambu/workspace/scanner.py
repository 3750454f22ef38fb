"""Finding the covered files, and on later passes those that may have changed."""

import os
import stat
import time
from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path

from ambu.errors import AmbuError
from ambu.paths import state_dir
from ambu.workspace.coverage import Coverage, parent, parents

MAX_PATHS = 250_000

# The kernel sets ctime on every write and no program can put it back. Git's index rounds it to seconds.
Stamp = tuple[int, int, int, int]
_stamp = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")
_SECOND = 10**9
CLOCK_TICK = _SECOND // 20
_ENVIRONMENT_PARTS = (
    *("bin/", "conda-meta/", "etc/", "include/", "lib/", "lib64/", "share/"),
    *(".gitignore", "CACHEDIR.TAG", "lib64", "pyvenv.cfg"),
)


def too_big(root: Path, limit: str) -> AmbuError:
    return AmbuError(
        f"{root} holds more than {limit}. "
        "Run Ambu in a project's folder, or list bulky folders in .gitignore."
    )


def trusted_stamp(status: os.stat_result) -> Stamp | None:
    """None when the last write is so recent that another in the same clock tick would go unseen."""
    tick = CLOCK_TICK if status.st_ctime_ns % _SECOND else 2 * _SECOND
    return _stamp(status) if time.time_ns() - status.st_ctime_ns > tick else None


def is_real_folder(root: Path, folder: str) -> bool:
    """Whether it is reached without following a symlink."""
    return all(stat.S_ISDIR(mode_of(root / outer)) for outer in (folder, *parents(folder)))


def is_file(path: Path) -> bool:
    """A regular file or a symlink: the two kinds that a snapshot holds."""
    return stat.S_IFMT(mode_of(path)) in (stat.S_IFREG, stat.S_IFLNK)


def mode_of(path: Path) -> int:
    """Of the path itself, not of what it links to. 0 when nothing can be seen there."""
    try:
        return path.lstat().st_mode
    except OSError:
        return 0


class Scanner:
    """Walks the workspace once, then lists again only the folders whose stamp has changed."""

    def __init__(self, root: Path, coverage: Coverage | None = None) -> None:
        self.root = root
        self.learning = coverage is None
        self.coverage = coverage or Coverage()
        self.pinned = set(self.coverage.tracked)  # Files to look at even though the walk may not reach them
        self.stamps: dict[str, Stamp | None] = {"": None}
        self.ignored: set[str] = set()  # The outermost files and folders that an ignore rule leaves out
        self.folders: dict[str, int] = {}  # Their permission bits
        self._children: dict[str, set[str]] = {}
        self._prefix = f"{root}/"
        self._state = f"{state_dir().resolve()}/".removeprefix(self._prefix)

    def scan(self) -> dict[str, int]:
        """The files that appeared, went or may have changed since the last scan, with their sizes."""
        touched: dict[str, int] = {}
        self._walk(sorted(self._stale()), touched)
        if self.learning:
            self._settle_tracked()
        self._visit_pinned(touched)
        self.learning = False
        return touched

    def leave_out(self, path: str) -> None:
        """For good, so that it never turns up later as if it were new."""
        self.coverage.left_out.add(path)
        self.coverage.tracked.discard(path)
        self.pinned.discard(path)
        self._drop(path, {})

    def _stale(self) -> list[str]:
        # The hot loop of a round: one system call a path, relative to the workspace to keep it short.
        stale = []
        lstat, root = os.lstat, os.open(self.root, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for path, known in self.stamps.items():
                try:
                    if _stamp(lstat(path or ".", dir_fd=root)) != known:
                        stale.append(path)
                except OSError:
                    stale.append(path)
        finally:
            os.close(root)
        return stale

    def _walk(self, paths: Iterable[str], touched: dict[str, int]) -> None:
        """A level at a time, so that git is asked about all the new names of a level at once."""
        while paths:
            found: list[str] = []
            for path in paths:
                if path not in self.stamps:
                    continue
                if path and not path.endswith("/"):
                    self._visit_file(path, touched)
                    continue
                found += self._visit_folder(path, touched)
                if len(self.stamps) + len(found) > MAX_PATHS:
                    raise too_big(self.root, f"{MAX_PATHS:,} files and folders")
            paths = [path for path in self.coverage.select(found) if path != self._state]
            self.ignored.update(path for path in set(found).difference(paths) if not self.coverage.bars(path))
            self.stamps.update(dict.fromkeys(paths))

    def _visit_file(self, path: str, touched: dict[str, int]) -> None:
        try:
            touched[path] = self._restamp(path).st_size
        except OSError:
            touched[path] = 0

    def _visit_folder(self, folder: str, touched: dict[str, int]) -> set[str]:
        """Returns the children that are new."""
        try:
            self.folders[folder] = stat.S_IMODE(self._restamp(folder).st_mode)
            with os.scandir(self._prefix + folder) as entries:
                children = {folder + e.name + "/" * e.is_dir(follow_symlinks=False) for e in entries}
        except OSError:
            if not folder:
                raise
            children = set()
            if self.learning:
                self.leave_out(folder)
                return children
        if self.learning:
            self.coverage.learn(self.root, folder, children)
        known = self._children[folder] if folder in self._children else self._environment(folder, children)
        for path in known - children:
            self._drop(path, touched)
        self._children[folder] = children
        return children - known

    def _environment(self, folder: str, children: set[str]) -> set[str]:
        """If a new folder is a Python environment, its parts. Anything else in there is somebody's work."""
        marked = f"{folder}pyvenv.cfg" in children or f"{folder}conda-meta/" in children
        if not folder or not marked or any(path.startswith(folder) for path in self.pinned):
            return set()
        parts = children & {folder + part for part in _ENVIRONMENT_PARTS}
        if self.learning:
            self.coverage.left_out |= parts
        return parts

    def _restamp(self, path: str) -> os.stat_result:
        self.stamps[path] = None
        status = os.lstat(self._prefix + path)
        self.stamps[path] = trusted_stamp(status)
        return status

    def _drop(self, path: str, touched: dict[str, int]) -> None:
        gone = [path]
        for path in gone:
            gone += self._children.pop(path, ())
            self.folders.pop(path, None)
            self.ignored.discard(path)
            if path in self.stamps and not path.endswith("/"):
                touched[path] = 0
            self.stamps.pop(path, None)

    def _settle_tracked(self) -> None:
        """Keep only the tracked paths that the walk missed. A folder among them is an ignored submodule."""
        seen: set[str] = set()
        while missed := self.coverage.tracked.difference(self.stamps, seen):
            seen |= missed
            for path in missed:
                folder = f"{path}/"
                if mode_of(self.root / path / ".git") and folder not in self.stamps:
                    self.coverage.learn(self.root, folder, [f"{folder}.git"])
        self.coverage.tracked = {path for path in seen if is_file(self.root / path)}
        self.pinned |= self.coverage.tracked

    def _visit_pinned(self, touched: dict[str, int]) -> None:
        real = {folder for folder in set(map(parent, self.pinned)) if is_real_folder(self.root, folder)}
        for path in self.pinned:
            if parent(path) not in real:
                self._drop(path, touched)
            elif path not in self.stamps:
                self._visit_file(path, touched)
