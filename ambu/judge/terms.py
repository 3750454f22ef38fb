"""What stays the same for every verdict of a run."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ambu import events
from ambu.checks.runner import Checker
from ambu.judge.trials import Trials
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
