"""What stays the same for every verdict of a run, and the survey of the run's changes under it."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from posixpath import normpath

import regex

from ambu import events
from ambu.checks.runner import Checker
from ambu.judge.changes import Changes, trees
from ambu.judge.check_contents import CheckContents, contents_of
from ambu.judge.known_tools import TOOLS
from ambu.judge.protection import Globs, Protection
from ambu.judge.tree import Tree
from ambu.judge.trials import Trials
from ambu.judge.verdict import Baseline
from ambu.workspace.copies import Copy
from ambu.workspace.workspace import Workspace


@dataclass(frozen=True)
class Terms:
    checker: Checker
    checker_in: Callable[[Copy], Checker]
    emit: events.Listener
    goal: str = ""
    is_about_the_check: bool = True  # The goal asks for nothing but a green check.
    allow_edit: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    known_failure: tuple[str, ...] = ()

    def trials(self, workspace: Workspace | None) -> Trials:
        return Trials(self.checker, self.checker_in, workspace, self.emit)

    def may_fail(self, failed_at_start: Iterable[str]) -> frozenset[str]:
        """An id such as `test_sum[1-2]` is no pattern for itself, so it also matches as it stands."""
        globs = self.known_failure
        return frozenset(
            test
            for test in failed_at_start
            if test in globs or any(fnmatchcase(test, glob) for glob in globs)
        )

    def survey(self, workspace: Workspace, baseline: Baseline) -> Changes:
        agents, entangled = workspace.work()
        everyones = workspace.work(with_doubt=True).edits
        own = {edit.path: edit for edit in agents if edit.path not in entangled}
        # Where the user saved over the agent's edit, its original is needed but cannot be put back.
        in_doubt = {edit.path: edit for edit in workspace.before_the_agent(entangled)} | {
            edit.path: edit for edit in everyones if edit.path not in own and edit.path not in entangled
        }
        start, now = trees(workspace, {path: edit.new for path, edit in (own | in_doubt).items()})
        root = workspace.root
        protection = Protection(
            start,
            self._check_contents(root, start, baseline),
            Globs(self.allow_edit),
            Globs(self.protect),
            failed_tests=baseline.failed_tests,
            artifacts=frozenset(os.path.relpath(root / path, root) for path in self.checker.artifacts),
            first_output=baseline.output,
            names_failures=baseline.passed or bool(baseline.failed_tests and baseline.outcomes.complete),
        )
        judges = protection.check_contents.definitions
        judges |= {
            target for path in judges | protection.suite.modules if (target := _link_target(root, path))
        }
        return Changes(workspace, protection, now, self.goal, own, in_doubt)

    def _check_contents(self, root: Path, start: Tree, baseline: Baseline) -> CheckContents:
        commands = [target.command for target in self.checker.targets]
        # The check's own definition may be a file that git ignores.
        words = {normpath(word) for command in commands for word in regex.findall(r"[\w./-]+", command)}
        words |= {"Makefile", "noxfile.py", "tasks.py"}
        ignored = {word for word in words - start.files if word[0] not in "./" and (root / word).is_file()}

        def read(path: str) -> bytes | None:
            target = _link_target(root, path) or path
            if target in start.files and not (root / target).is_symlink():
                return start.read(target)
            return (root / path).read_bytes() if (root / path).is_file() else start.read(path)

        failure = baseline.failure
        failed = {test.partition("::")[0] for test in baseline.failed_tests if "::" in test}
        check_contents = contents_of(
            commands,
            Tree(start.files | ignored, read),
            first_output=baseline.output,
            failed_tests=sorted(failed),
        )
        if failure and commands:
            check_contents.tools |= TOOLS.keys() & {*failure.tools} - {"make", "nox", "cargo"}
        check_contents.opaque |= baseline.outcomes.runs_tests and not check_contents.runs_tests
        return check_contents


def _link_target(root: Path, path: str) -> str | None:
    if not (root / path).is_symlink():
        return None
    target = Path(os.path.realpath(root / path))
    return target.relative_to(root).as_posix() if target.is_relative_to(root) else None
