"""Runs of the check: whole or of chosen tests, on the tree as it is or with other versions of some files."""

import time
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TypeVar

import regex

from ambu import events, syntax
from ambu.checks.runner import Checker, CheckRun
from ambu.judge.tree import decode
from ambu.workspace.copies import Copy, private_copy
from ambu.workspace.edits import Edit, Entry
from ambu.workspace.workspace import Workspace

BACKOFF_SECONDS = (1, 2, 4)
_ADMITS_MENDING = regex.compile(
    r"(?i)\b[1-9]\d* (?:fixed|files? reformatted)|\bfix(?:ed|ing) \S|\bmodified by this hook|\breformatted \S"
    r"|\brewr(?:ote|iting) \S"
)

MaybeRun = TypeVar("MaybeRun", CheckRun, CheckRun | None)
Versions = Mapping[str, Entry | None]


class Trials:
    """One round's runs. Each says why it is made, and all of them go into the round's log."""

    def __init__(
        self,
        checker: Checker,
        checker_in: Callable[[Copy], Checker],
        workspace: Workspace | None,
        emit: events.Listener,
    ) -> None:
        self.checker, self._checker_in, self._workspace, self._emit = checker, checker_in, workspace, emit
        self.logs: list[str] = []
        self.versions: Mapping[str, Entry | None] = {}  # Shown to every run
        self.seconds = 0.0
        self.traced: CheckRun | None = None  # The latest run that says which lines its tests ran
        self.ran_chosen = False  # Whether the last run was one of chosen tests on the tree as it is

    def whole(
        self,
        why: str = "",
        versions: Mapping[str, Entry | None] = {},
        *,
        fresh: bool = False,
        env: Mapping[str, str] = {},
    ) -> CheckRun:
        """An outage is waited out, for a few seconds."""
        start = partial(self.checker.run, fresh=fresh, extra_env=env)
        run = self._run(start, events.TestsStarted(None, why), versions)
        for seconds in BACKOFF_SECONDS:
            if run.failure and run.failure.gap == "transient":
                self._emit(events.CheckRetrying(run.failure.evidence, seconds))
                time.sleep(seconds)
                run = self._run(start, events.TestsStarted(None, ""), versions)
        return run

    def chosen(
        self,
        ids: Collection[str],
        why: str,
        versions: Mapping[str, Entry | None] = {},
        *,
        plant: Collection[str] = (),
        collect_all: bool = False,
        trace: bool = False,
        last: Collection[str] = (),
    ) -> CheckRun | None:
        """None where the check cannot run only these."""
        if not (ids and self.checker.can_choose(ids)):
            return None
        start = partial(
            self.checker.run_tests, sorted(ids), plant=plant, collect_all=collect_all, trace=trace, last=last
        )
        return self._run(start, events.TestsStarted(len(ids), why), versions)

    def chosen_or_whole(self, ids: Collection[str], why: str, versions: Versions) -> CheckRun:
        return self.chosen(ids, why, versions) or self.whole(why, versions)

    def in_a_copy(self, why: str, texts: Mapping[str, bytes]) -> CheckRun:
        """For planted text, which the user must never find in the tree or commit by accident."""
        with private_copy(self.checker.root) as copy:
            for path, content in texts.items():
                (copy.root / path).write_bytes(content)
            return self._run(self._checker_in(copy).run, events.TestsStarted(None, why), {})

    def _run(self, start: Callable[[], MaybeRun], news: events.TestsStarted, versions: Versions) -> MaybeRun:
        if news.why:
            self._emit(news)
        if self._workspace:
            with self._workspace.showing({**self.versions, **versions}):
                run = start()
            self._workspace.after_check(
                partial(self._was_mended, run), is_whole=news.tests is None and not versions
            )
        else:
            run = start()
        if run:
            self.logs.append(f"{news.sentence}:\n{run.log}" if news.why else run.log)
            self.seconds += run.seconds
            self.traced = run if run.executed else self.traced
            self.ran_chosen = news.tests is not None and not versions
        return run

    def _was_mended(self, run: CheckRun | None, edit: Edit) -> bool:
        """The user may have saved the file meanwhile, so the check must be seen to have done it."""
        assert self._workspace and edit.old and edit.new
        admissions = [line for line in run.log.splitlines() if _ADMITS_MENDING.search(line)] if run else []
        if any(edit.path in line for line in admissions):
            return True
        if not self.checker.mends:
            return False
        old, new = (decode(self._workspace.files.store.content(entry)) for entry in (edit.old, edit.new))
        comments = (
            {*text.split()} - {*syntax.without_comments(edit.path, text).split()} for text in (old, new)
        )
        return bool(admissions) or (
            syntax.means_the_same(edit.path, old, new) and next(comments) == next(comments)
        )
