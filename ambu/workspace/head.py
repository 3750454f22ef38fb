"""Notice when the user's repository moves under a run."""

import os
from pathlib import Path
from typing import NamedTuple

from ambu.workspace import git

_UNDER_WAY = ("MERGE_HEAD", "rebase-merge", "rebase-apply")


class WorkspaceChanged(Exception):
    """The user switched branch or pulled. What the run knows of the tree no longer holds."""


class Move(NamedTuple):
    text: str
    is_commit: bool  # It left the files as they were.


class _Position(NamedTuple):
    branch: str | None
    commit: str | None

    def __str__(self) -> str:
        return " at ".join(filter(None, (self.branch, self.commit and self.commit[:8]))) or "nowhere"


def branch_of(root: Path) -> str | None:
    return git.ask_line(root, "symbolic-ref", "--quiet", "--short", "HEAD")


def is_merging(git_folder: Path) -> bool:
    return any((git_folder / name).exists() for name in _UNDER_WAY)


class Head:
    def __init__(self, root: Path) -> None:
        self._root = root
        found = git.ask_line(root, "rev-parse", "--absolute-git-dir")
        self._folder = Path(found) if found else None
        self._signature = self._sign()
        self._position = self._locate()
        self._merging = bool(self._folder and is_merging(self._folder))

    @property
    def branch(self) -> str | None:
        return self._position.branch

    def moved(self) -> Move | None:
        """Since the last call."""
        if not self._folder:
            return None
        was_merging, self._merging = self._merging, is_merging(self._folder)
        if self._merging and not was_merging:
            return Move("A merge or rebase began", is_commit=False)
        signature = self._sign()
        # Without a reflog, a pull changes neither file.
        if signature == self._signature and None not in signature:
            return None
        old, self._signature, self._position = self._position, signature, self._locate()
        if old == self._position:
            return None
        is_commit = old.branch == self._position.branch and self._only_commits_since(old.commit)
        return Move(f"HEAD moved from {old} to {self._position}", is_commit)

    def _sign(self) -> tuple[int | None, ...]:
        files = [self._folder / name for name in ("HEAD", "logs/HEAD")] if self._folder else []
        return tuple(
            os.lstat(file).st_ctime_ns + file.stat().st_size if file.exists() else None for file in files
        )

    def _locate(self) -> _Position:
        if not self._folder:
            return _Position(None, None)
        return _Position(
            branch_of(self._root), git.ask_line(self._root, "rev-parse", "-q", "--verify", "HEAD")
        )

    def _only_commits_since(self, commit: str | None) -> bool:
        log = git.ask_line(self._root, "log", "--walk-reflogs", "-n100", "--format=%H %gs", "HEAD") or ""
        entries = [line.split(" ", 1) for line in log.splitlines()]
        for reached, action in entries:
            if reached == commit:
                return True
            if not action.startswith("commit"):
                return False
        if entries:
            return True
        # With no reflog, the best sign is one new commit on top of the old, which no remote has.
        known = git.ask_line(self._root, "for-each-ref", "--points-at=HEAD") or ""
        return (
            git.ask_line(self._root, "rev-parse", "-q", "--verify", "HEAD^") == commit and "\n" not in known
        )
