"""The loop: check, dispatch, check again."""

import os
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from ambu import events
from ambu.checks.runner import Checker, CheckRun
from ambu.guard.guard import Guard
from ambu.judge.referee import Referee, recover
from ambu.loop import stop
from ambu.loop.briefing import brief
from ambu.loop.journal import Journal
from ambu.loop.memory import Memory
from ambu.loop.plan import Plan
from ambu.loop.progress import Round
from ambu.loop.stop import Ending
from ambu.loop.work import Activity, Work
from ambu.opencode import reports
from ambu.opencode.driver import Driver
from ambu.opencode.tool_calls import EDITING, LOOKING
from ambu.text import well_formed
from ambu.workspace.listing import project_files
from ambu.workspace.snapshots import Snapshots

BACKOFF_SECONDS = (1, 2, 4)


class Loop:
    def __init__(self, plan: Plan, driver: Driver, journal: Journal, memory: Memory) -> None:
        self.rounds = [Round(0)]
        self.work: Work | None = None
        self._plan, self._driver, self._journal, self._memory = plan, driver, journal, memory
        self._referee: Referee | None = None
        self._unreviewed = False
        self.emit, self.exhausted_budget = journal.emit, journal.exhausted_budget
        self._model, self._waited = driver.default_model(), 0.0

    def run(self) -> Ending:
        plan, settings = self._plan, self._plan.settings
        rules = stop.Rules(
            plan.max_rounds, settings.max_same_failure, plan.station.name == "fixer", settings.force
        )
        if plan.station.writes:
            recover(settings.root)
            self.work = Work(Snapshots(settings.root), self._journal, plan.artifacts)
        checker = self._checker()
        first = self._check(checker.run) if plan.checked else None
        ending = stop.before_dispatching(self.rounds[0], rules)
        if self.work and not ending:
            self._appoint_referee(self.work, checker, first)
        while not ending:
            latest = self._dispatch()
            untouched = latest.provider_failed and not latest.changed
            if self._referee and plan.checked and not untouched:
                self._check(self._referee.judge)
            ending = stop.after_round(self.rounds, rules, self.exhausted_budget())
        return ending

    def agent_is(self, activity: Activity) -> None:
        if self.work:
            self.work.agent_is(activity)

    def review_edits(self) -> None:
        """Note what the agent changed, and undo its changes to what judges it. Also after a cancellation."""
        if not (self._unreviewed and self.work and self._referee):
            return
        latest, edits = self.rounds[-1], self.work.end_round()
        if tampering := self._referee.undo_tampering(edits.before, edits.after):
            latest.tampered = self._journal.round.tampered = dict(tampering.reasons)
            self._journal.attach(
                "tampering.patch", self._journal.redact(tampering.patch.decode(errors="surrogateescape"))
            )
            edits = self.work.end_round("editing")
            self.emit(events.TamperingUndone(latest.number, latest.tampered))
        latest.changed, latest.differs_from_start = edits.paths, self.work.differs_from_start()
        self._unreviewed = False

    def _checker(self) -> Checker:
        plan, root = self._plan, self._plan.settings.root
        return Checker(
            root,
            plan.targets,
            plan.artifacts,
            timeout=plan.settings.check_timeout,
            redact=self._journal.redact,
            files=self.work.files if self.work else partial(project_files, root),
        )

    def _appoint_referee(self, work: Work, checker: Checker, first: CheckRun | None) -> None:
        self._referee = Referee(
            checker,
            work.snapshots,
            label=self._journal.record.task_id,
            start=work.start,
            first=first,
            allow_edit=self._plan.settings.allow_edit,
            protect=self._plan.settings.protect,
            may_add_tests=self._plan.station.name != "fixer",
        )

    def _dispatch(self) -> Round:
        plan, journal = self._plan, self._journal
        briefing = brief(plan, self.rounds, self._memory.recall(self.rounds[-1].failure), journal.redact)
        latest = Round(journal.begin_round())
        self.rounds.append(latest)
        journal.attach("briefing.md", briefing)
        self.emit(events.DispatchStarted(latest.number, plan.station.name, self._model))
        if self.work and self._referee:
            self.work.begin_round()
            self._referee.watch()
            self._unreviewed = True
        outcome = self._converse(briefing, last=latest.number >= plan.max_rounds)
        self._model, self._waited = outcome.model, outcome.waited
        latest.answer, latest.cut = journal.redact(well_formed(outcome.answer)), outcome.cut
        journal.report_dispatch(latest)
        self.review_edits()
        return latest

    def _converse(self, briefing: str, *, last: bool) -> reports.Finished:
        settings, writes = self._plan.settings, self._plan.station.writes
        guard = Guard(
            settings.root,
            approved=frozenset(settings.approve),
            writable=writes,
            redactor=self._journal.redact,
        )
        shell, spent = guard.shell_environment(os.environ), self._journal.total()
        request = reports.Request(settings.root, self._model, briefing, shell, spent, self._waited, last)
        working: Activity = "idle"
        background = False
        with closing(self._driver.dispatch(request)) as dispatch:
            for report in dispatch:
                match report:
                    case reports.ToolAsked(tool, args):
                        if refusal := guard.review(tool, args):
                            self.emit(events.Denied(refusal.capability, refusal.command))
                            report.refusal = refusal.reason
                            continue
                        keys = ("command", "filePath", "pattern", "url", "name")
                        self.emit(
                            events.ToolStarted(tool, next((str(args[k]) for k in keys if k in args), ""))
                        )
                        if tool not in LOOKING:
                            working = "editing" if tool in EDITING else "running programs"
                    case reports.ToolEnded(tool, args, output, background):
                        report.output, working = guard.filter_output(tool, args, output), "idle"
                    case reports.ToolError(tool, args, output):
                        report.output = guard.filter_output(tool, args, output)
                    case reports.Pulse(background):
                        pass
                    case reports.Transcript(message):
                        self._journal.transcribe(message)
                    case reports.Charged(spend):
                        self._journal.charge(spend)
                    case events.Event():
                        self.emit(report)
                    case reports.Finished():
                        return report
                self.agent_is("running programs" if background else working)
        raise AssertionError("A dispatch ends with Finished.")

    def _check(self, judge: Callable[[], CheckRun]) -> CheckRun:
        latest, plan = self.rounds[-1], self._plan
        self.emit(
            events.CheckStarted(latest.number, plan.check or ", ".join(plan.artifacts), bool(latest.changed))
        )
        run = judge()
        for seconds in BACKOFF_SECONDS:
            if run.failure and run.failure.gap == "transient":
                self.emit(events.CheckRetrying(run.failure.evidence, seconds))
                time.sleep(seconds)
                run = judge()
        latest.checked, latest.failure = True, run.failure
        latest.doubted = bool(self._referee and self._referee.doubted)
        self._journal.report_check(self.rounds, run)
        return run
