"""The loop's one door to this package."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from posixpath import normpath

import regex

from ambu.checks.runner import Checker, CheckRun
from ambu.checks.staleness import PROJECT_FILES
from ambu.judge import installed, unrecorded
from ambu.judge.anatomy import Anatomy, dissect
from ambu.judge.protection import TEST_DATA, Globs, Protection, Undo
from ambu.judge.swap import read_state, recover, with_content, write_state
from ambu.judge.tools import TOOLS
from ambu.judge.tree import Tree
from ambu.judge.unrecorded import Edit, Watch
from ambu.judge.verification import Verifier
from ambu.workspace.scanner import is_file
from ambu.workspace.snapshots import Snapshots

__all__ = ["Referee", "Tampering", "recover"]


@dataclass(frozen=True)
class Tampering:
    """Changes to what judges the work, already undone on disk."""

    reasons: dict[str, str]
    # Applying it would make the undone changes again.
    patch: bytes

    @property
    def paths(self) -> tuple[str, ...]:
        return tuple(self.reasons)


class Referee:
    def __init__(
        self,
        checker: Checker,
        snapshots: Snapshots,
        *,
        label: str,
        start: str,
        first: CheckRun | None,
        allow_edit: Sequence[str] = (),
        protect: Sequence[str] = (),
        may_add_tests: bool = False,
    ) -> None:
        self.doubted = False
        self._checker = checker
        self._snapshots = snapshots
        self._label = label
        self._start = start
        self._root = root = checker.root.resolve()
        self._changed: set[str] = set()
        self._written_by_check: set[str] | None = None
        self._nox_state: int | None = None
        self._needs_fresh = False

        first = first or CheckRun(True, None, (), "", 0)
        recorded = Tree(snapshots.files(start), lambda path: snapshots.read(start, path))
        output = "\n".join(stream for output in first.outputs for stream in (output.stdout, output.stderr))
        anatomy = self._dissect(recorded, first, output)
        artifacts = frozenset(os.path.relpath(root / path, root) for path in checker.artifacts)
        protection = Protection(
            recorded, anatomy, Globs(allow_edit), Globs(protect), may_add_tests, artifacts, output
        )

        anatomy.definitions |= set(self._link_targets(anatomy.definitions | protection.suite.modules))

        self._ignored = Watch(root, lambda: unrecorded.ignored_judges(root, protection, recorded.files))
        self._ignored.look()
        ignored = {path: state.content for path, state in self._ignored.states.items()}
        whole = Tree(
            {*recorded.files, *ignored},
            lambda path: ignored[path] if path in ignored else recorded.read(path),
        )
        self._protection = replace(protection, start=whole) if ignored else protection
        environments = installed.virtualenvs(root)
        self._runner = Watch(
            root, lambda: installed.runner_files(root, environments, anatomy) if checker.targets else ()
        )
        self._verifier = Verifier(checker, self._protection, first)

    def watch(self) -> None:
        """Call just before each dispatch."""
        self._ignored.look()
        self._runner.look()
        self._nox_state = self._nox_signature()

    def undo_tampering(self, before: str, after: str) -> Tampering | None:
        """`before` and `after` are the snapshots around the dispatch."""
        kinds = {change.path: change.kind for change in self._snapshots.changes(before, after)}
        unseen = {path: edit for path, edit in self._ignored.look().items() if path not in kinds}
        by_hand = installed.made_by_hand(self._root, self._runner.look())
        self._needs_fresh |= self._nox_state != self._nox_signature()
        # A reused environment keeps a package that the project no longer asks for.
        repackaged = any(path.endswith(PROJECT_FILES) or "requirements" in path for path in kinds)
        self._needs_fresh |= repackaged and self._checker.reuses_environments
        self._changed.update(kinds, unseen)

        now = self._now(deleted={path for path, kind in kinds.items() if kind == "deleted"})
        if self._written_by_check is None:
            self._written_by_check = self._data_written_by_check(before)
        rulings = {
            path: undo
            for path in (*kinds, *unseen)
            if (undo := self._protection.rule(path, now))
            and not (undo.reason == TEST_DATA and path in self._written_by_check)
        }
        rulings |= self._moved_judges(rulings, kinds, now)
        for path in by_hand:
            if not self._protection.is_exempt(path):
                rulings[path] = Undo("alters the installed runner")
        if not rulings:
            return None
        patch = self._undo_recorded({path: rulings[path] for path in rulings if path in kinds}, before, after)
        edits = {
            path: edit for path, edit in (unseen | by_hand).items() if path in rulings and path not in kinds
        }
        patch += self._undo_unrecorded(edits, rulings)
        return Tampering({path: rulings[path].reason for path in sorted(rulings)}, patch)

    def judge(self) -> CheckRun:
        """Run the check. A green run that lacks evidence comes back failed, and sets `doubted`."""
        run, self.doubted = self._verifier.run(self._now, self._changed, fresh=self._needs_fresh)
        self._needs_fresh = False
        return run

    def _dissect(self, recorded: Tree, first: CheckRun, output: str) -> Anatomy:
        commands = [target.command for target in self._checker.targets]
        # The check's own definition may be a file that git ignores.
        words = {normpath(word) for command in commands for word in regex.findall(r"[\w./-]+", command)}
        words |= {"Makefile", "noxfile.py", "tasks.py"}
        ignored = {
            word for word in words - recorded.files if word[0] not in "./" and (self._root / word).is_file()
        }
        tree = Tree(recorded.files | ignored, self._read_through_links)
        failure = first.failure
        failed = (
            [test.id for test in failure.tests if "::" in test.id] if failure and failure.runs_tests else []
        )
        anatomy = dissect(commands, tree, first_output=output, failed_tests=failed)
        if failure and commands:
            anatomy.tools |= TOOLS.keys() & {*failure.tools} - {"make", "nox", "cargo"}
            anatomy.opaque |= failure.runs_tests and not anatomy.runs_tests
        return anatomy

    def _read_through_links(self, path: str) -> bytes | None:
        state = read_state((self._root / path).resolve())
        return state.content if state else None

    def _link_targets(self, paths: Iterable[str]) -> Iterable[str]:
        targets = ((self._root / path).resolve() for path in paths if (self._root / path).is_symlink())
        return (
            target.relative_to(self._root).as_posix()
            for target in targets
            if target.is_relative_to(self._root)
        )

    def _now(self, deleted: set[str] | None = None) -> Tree:
        def read(path: str) -> bytes | None:
            state = read_state(self._root / path)
            return state.content if state else None

        present = {path for path in self._changed - (deleted or set()) if is_file(self._root / path)}
        return Tree((self._protection.start.files - self._changed) | present, read)

    def _data_written_by_check(self, before: str) -> set[str]:
        """What the check wrote at round 0 it writes again when the agent runs it."""
        return {change.path for change in self._snapshots.changes(self._start, before)}

    def _moved_judges(self, rulings: dict[str, Undo], kinds: Mapping[str, str], now: Tree) -> dict[str, Undo]:
        """A renamed test comes back under its old name, so its copy goes."""
        gone = {self._protection.start.read(path): path for path in rulings if kinds.get(path) == "deleted"}
        added = [
            path for path, kind in kinds.items() if kind == "added" and not self._protection.is_exempt(path)
        ]
        return {
            path: Undo(f"{gone[now.read(path)]}, moved")
            for path in added
            if gone and now.read(path) and now.read(path) in gone
        }

    def _undo_recorded(self, rulings: dict[str, Undo], before: str, after: str) -> bytes:
        if not rulings:
            return b""
        if whole := [path for path, undo in rulings.items() if undo.mended is None]:
            self._snapshots.restore(before, whole, label=self._label)
        for path, undo in rulings.items():
            if undo.mended is not None:
                write_state(self._root / path, with_content(self._root / path, undo.mended))
        return self._snapshots.patch(self._snapshots.take(self._label), after, rulings)

    def _undo_unrecorded(self, edits: dict[str, Edit], rulings: dict[str, Undo]) -> bytes:
        undone: dict[str, Edit] = {}
        for path, (old, new) in edits.items():
            mended = rulings[path].mended
            undone[path] = (old if mended is None else with_content(self._root / path, mended), new)
            write_state(self._root / path, undone[path][0])
        # So that the undoing is not itself taken for an edit.
        self._ignored.look()
        self._runner.look()
        return unrecorded.patch_of(undone)

    def _nox_signature(self) -> int | None:
        return unrecorded.folder_signature(self._root, ".nox") if self._checker.reuses_environments else None
