"""Sees what has changed in the tree since it last looked, and stores every version that it sees."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from ambu.workspace.edits import Edit, Entry
from ambu.workspace.files import Files
from ambu.workspace.ignored import IgnoredFiles
from ambu.workspace.ledger import Running
from ambu.workspace.snapshots import Snapshots


class Watcher:
    """Its edits have no author yet."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self.snapshots = Snapshots(files.root, files.store)
        self.ignored = IgnoredFiles(files.root, files.store, lambda: self.snapshots.ignored)
        self.snapshot: str | None = None
        self._ignored_snapshot: str | None = None
        self._ahead: dict[str, Entry | None] = {}  # Covered files that were seen after the last snapshot
        self._pinned: dict[str, Entry | None] = {}  # Files outside the snapshots that the run has touched

    def start(self, including: Collection[str]) -> str:
        self.snapshot = self.snapshots.take(self._files.label, including=including)
        return self.snapshot

    def running(self, named: Collection[str], *, runs_programs: bool) -> Running:
        snapshots = (self.snapshot, self._ignored_snapshot) if runs_programs else (None, None)
        saved = {path: self.seen(path) for path in (*named, *self._ahead) if path[-1] != "/"}
        return Running(sorted(named), saved | self._pinned, *snapshots)

    def since(self, running: Running, start: str) -> list[Edit]:
        """What has changed since an earlier process let a tool begin."""
        self.snapshots.resume(start)
        outside = self.snapshots.uncovered(running.saved)
        for path, entry in running.saved.items():
            (self._pinned if path in outside else self._ahead)[path] = entry
        self.snapshot, self._ignored_snapshot = running.snapshot, running.ignored_snapshot
        return (
            self.look(with_ignored=bool(running.ignored_snapshot))
            if running.snapshot
            else self.look_at(running.saved)
        )

    def seen(self, path: str) -> Entry | None:
        return self._pinned.get(path, self._ahead.get(path, self.snapshots.entry(path)))

    def listing(self) -> list[str]:
        """The covered files."""
        files = self.snapshots.files()
        return [path for path in sorted({*files, *self._ahead}) if self.seen(path)] if self._ahead else files

    def bulk(self) -> dict[str, tuple[int, int] | None]:
        """The files that are too much to store."""
        paths = (*self.snapshots.oversized, *self.ignored.past_the_limits())
        return {path: size_and_time(self._files.root, path) for path in paths}

    def look_at(self, paths: Iterable[str]) -> list[Edit]:
        """At single files, covered or not. This costs nothing for the size of the tree."""
        known = {path: self.seen(path) for path in paths if not path.endswith("/")}
        now = self._files.save(known, known)
        strangers = self.snapshots.uncovered(
            [p for p in now if p not in self._pinned and p not in self._ahead]
        )
        self._pinned |= {path: now[path] for path in strangers}
        edits = [
            Edit(path, known[path], now[path]) for path in now.keys() - strangers if now[path] != known[path]
        ]
        return self.note(edits)

    def look(self, *, with_ignored: bool = False) -> list[Edit]:
        assert self.snapshot
        earlier, self.snapshot = self.snapshot, self.snapshots.take(self._files.label)
        before = {path: old for path, (old, _) in self._files.store.diff(earlier, self.snapshot).items()}
        before, self._ahead = before | self._ahead, {}
        edits = [Edit(path, old, new) for path, old in before.items() if (new := self.seen(path)) != old]
        edits += self.look_at(list(self._pinned))
        return edits + (self._look_at_ignored() if with_ignored else [])

    def note(self, edits: Iterable[Edit]) -> list[Edit]:
        """Take these as seen. Returns them, each marked as ignored or not."""
        marked = [replace(edit, ignored=edit.ignored or edit.path in self._pinned) for edit in edits]
        for edit in marked:
            (self._pinned if edit.ignored else self._ahead)[edit.path] = edit.new
        return sorted(marked, key=lambda edit: edit.path)

    def _look_at_ignored(self) -> list[Edit]:
        earlier, self._ignored_snapshot = self._ignored_snapshot, self.ignored.take(self._files.label)
        changes = self.ignored.changes(earlier or self._ignored_snapshot, self._ignored_snapshot)
        # A tracked file may lie in an ignored folder.
        outside = self.snapshots.uncovered(changes.keys() - self._pinned.keys())
        return [Edit(path, *changes[path], ignored=True) for path in sorted(outside)]


def size_and_time(root: Path, path: str) -> tuple[int, int] | None:
    try:
        status = (root / path).lstat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
