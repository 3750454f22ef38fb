"""Snapshots of a workspace: taking, comparing and restoring them."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ambu.errors import AmbuError
from ambu.workspace import git, restoring
from ambu.workspace.capture import Capture
from ambu.workspace.coverage import Coverage, parents
from ambu.workspace.store import Edits, Store


@dataclass(frozen=True)
class Change:
    path: str
    kind: Literal["added", "modified", "deleted"]


class Snapshots:
    """Paths are relative to `root`. What is covered is fixed by the first `take`, or by `resume`."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._store = Store(self.root)
        self._capture = Capture(self.root, self._store)
        self._own: set[str] = set()  # Snapshots known to share this object's coverage

    def take(self, label: str, *, including: Collection[str] = ()) -> str:
        """Save the workspace until `label` is forgotten, `including` these files even if ignored."""
        self._capture.covered.update(including)
        return self._take(label, including)

    def resume(self, snapshot: str) -> None:
        """Cover what an earlier process covered. Call it before taking the last snapshot of a killed run."""
        self._capture = Capture(self.root, self._store)
        self._capture.coverage = self._coverage(snapshot)
        self._capture.covered.update(self.files(snapshot))
        self._own = {snapshot}

    def forget(self, labels: Iterable[str]) -> None:
        """Free the space of the snapshots that only these labels keep."""
        self._store.forget(labels)

    def files(self, snapshot: str) -> list[str]:
        return sorted(self._capture.files(snapshot))

    def left_out(self, snapshot: str) -> list[str]:
        """What is not ignored, yet not covered: large or unreadable files, and virtual environments."""
        return sorted(self._coverage(snapshot).left_out)

    def read(self, snapshot: str, path: str) -> bytes | None:
        """A file's content or a symlink's target. None if the snapshot has no such file."""
        return self._store.read(snapshot, f"files/{path}") if _is_plain(path) else None

    def changes(self, before: str, after: str) -> list[Change]:
        return [
            Change(path, "modified" if old and new else "added" if new else "deleted")
            for path, (old, new) in sorted(self._diff(before, after).items())
        ]

    def patch(self, before: str, after: str, paths: Iterable[str] | None = None) -> bytes:
        """For `git apply` in the workspace. Empty when nothing that a patch can express has changed."""
        changed = self._diff(before, after).keys()
        wanted = changed if paths is None else changed & set(paths)
        if not wanted:
            return b""
        # In a subfolder, `git apply` silently skips names that do not start from the top of the repository.
        prefix = git.ask_line(self.root, "rev-parse", "--show-prefix") or ""
        return b"".join(
            part for path, part in self._store.patches(before, after, prefix).items() if path in wanted
        )

    def restore(self, snapshot: str, paths: Iterable[str], *, label: str) -> str:
        """Make these paths as they are in `snapshot`. Returns a snapshot of the moment before."""
        wanted = set(paths)
        if outside := [path for path in wanted if not _is_plain(path)]:
            raise AmbuError(
                f"Cannot restore {restoring.name_some(outside)}. Name files inside the workspace."
            )
        held = wanted.intersection(self._capture.files(snapshot))
        wanted -= self._coverage(snapshot).uncovered(wanted - held)
        self._capture.covered |= held
        current = self._take(label, wanted)
        edits = restoring.choose(self._store.diff(current, snapshot), wanted)
        try:
            restoring.apply(self.root, self._store, edits, self._folders(snapshot))
        except OSError as error:
            raise AmbuError(
                f"Restoring stopped partway ({error}). Nothing is lost: mend that and try again."
            ) from error
        return current

    def differing(self, one: str, other: str) -> set[str]:
        """Unlike `changes`, this counts the files that only one of the two covers."""
        return set(self._store.diff(one, other))

    def displaced(self, current: str, snapshot: str, paths: Collection[str]) -> set[str]:
        """The other files of `current` that restoring these paths would remove to make room."""
        return restoring.choose(self._store.diff(current, snapshot), paths).keys() - set(paths)

    def overlay(self, base: str, source: str, paths: Iterable[str], *, label: str) -> str:
        """A snapshot that is `base` with these paths taken from `source`. The workspace is not touched."""
        edits = restoring.choose(self._store.diff(base, source), set(paths))
        notes = {}
        if around := {folder for path, edit in edits.items() if None in edit for folder in parents(path)}:
            folders = {folder: bits for folder, bits in self._folders(base).items() if folder not in around}
            folders |= {folder: bits for folder, bits in self._folders(source).items() if folder in around}
            notes["folders"] = json.dumps(folders, sort_keys=True).encode()
        with self._store.writing() as writer:
            snapshot = writer.commit(label, base, edits, notes)
        if base in self._own:
            self._own.add(snapshot)
        return snapshot

    def _take(self, label: str, also: Collection[str]) -> str:
        if not self.root.is_dir():
            raise AmbuError(f"The workspace {self.root} is not a folder. Check --workspace.")
        snapshot = self._capture.take(label, also)
        self._own.add(snapshot)
        return snapshot

    def _diff(self, before: str, after: str) -> Edits:
        """A file that one side did not cover was neither added nor deleted."""
        edits = self._store.diff(before, after)
        if {before, after} <= self._own:
            return edits
        for side, snapshot in enumerate((before, after)):
            if absent := [path for path, edit in edits.items() if edit[side] is None]:
                for path in self._coverage(snapshot).uncovered(absent):
                    del edits[path]
        return edits

    def _coverage(self, snapshot: str) -> Coverage:
        return Coverage.load(self._store.read(snapshot, "coverage") or b"")

    def _folders(self, snapshot: str) -> dict[str, int]:
        return dict(json.loads(self._store.read(snapshot, "folders") or b"{}"))


def _is_plain(path: str) -> bool:
    return "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))
