"""The loop: decide, attempt, judge."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from ambu import events
from ambu.judge.baseline import first_check
from ambu.judge.terms import Terms
from ambu.judge.trials import Trials
from ambu.judge.verdict import Baseline, Verdict, fixed_and_broken
from ambu.leads.sources import Sources
from ambu.leads.trace import Trace
from ambu.loop.attempt import Agent, attempt
from ambu.loop.briefing import Situation
from ambu.loop.decide import Ending, Next, decide, sightings
from ambu.loop.history import Attempt, History, Round
from ambu.loop.listener import RoundListener
from ambu.result import Spend
from ambu.workspace.edits import Entry, backwards, own, paths_of
from ambu.workspace.patches import patch
from ambu.workspace.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass
class Loop:
    history: History
    workspace: Workspace | None  # A read-only station has none.
    terms: Terms
    listener: RoundListener
    check: str  # As the user is shown it. Empty when nothing judges the work.
    baseline: Baseline = field(default_factory=Baseline)
    trace: Trace = field(default_factory=Trace)

    def run(self, agent: Agent, station: str, brief: Callable[[Situation], str]) -> Ending:
        while True:
            step = decide(self.history)
            if isinstance(step, Next):
                log.debug("Going on from round %d, with %s.", step.base, step.model)
                self._play(step, agent, station, brief)
            elif step.keep is not None and self._was_judged_in_part(step.keep):
                self._go_to(step.keep)
                self._judge(
                    self.history.rounds[step.keep], why="to see whether the round to keep broke anything"
                )
            else:
                log.debug(
                    "The run ends as %s, with round %d kept.", step.reason or step.status, step.keep or 0
                )
                return step

    def check_the_start(
        self, expected_failures: Collection[str] = (), originals: Mapping[str, Entry | None] = {}
    ) -> None:
        """`originals` stand in for work that is in the tree already."""
        self.listener.emit(events.CheckStarted(0, self.check, modified=False))
        trials = self.terms.trials(self.workspace)
        trials.versions = originals
        baseline, verdict = first_check(trials, self.workspace, self.terms, expected_failures)
        self.adopt(baseline)
        self.report(Round(0, None, verdict), None, trials)
        if trials.traced and not originals and isinstance(decide(self.history), Next):
            self.trace = Trace.of(Sources(trials.checker.root, trials.checker.files()), trials.traced)

    def adopt(self, baseline: Baseline) -> None:
        self.baseline = baseline
        self.listener.store_baseline(baseline)

    def check_resumed(self, earlier: Verdict) -> None:
        """Round 0 of a resumed run judges the work that it inherits, against the first run's baseline."""
        assert self.workspace
        self.workspace.changed_since_check = True
        self.store(Round(0, None, replace(earlier, tree=self.workspace.mark)))
        self._judge(self.history.rounds[0])

    def undo_tampering(self) -> None:
        """Also after a cancellation, and with no check."""
        latest = self.history.rounds[-1]
        if not (self.workspace and latest.attempt) or latest.verdict:
            return
        from ambu.judge.judging import undo_tampering

        base = self.history.verdict_on(latest.attempt.base) or Verdict()
        if undone := undo_tampering(self.workspace, self.baseline, self.terms, base):
            self._report_undone(latest, undone)
            self.store(replace(latest, attempt=self._after_undoing(latest.attempt, undone)))

    def store(self, latest: Round) -> None:
        self.history = self.history.including(latest)
        self.listener.store(latest)

    def _play(self, step: Next, agent: Agent, station: str, brief: Callable[[Situation], str]) -> None:
        history, workspace, number = self.history, self.workspace, len(self.history.rounds)
        self._go_to(step.base)
        if history.attempts and step.escalations > history.attempts[-1].escalations:
            self.listener.emit(events.Notice(f"Escalating to {step.model}, from round {step.base}."))
        if workspace:
            workspace.begin_dispatch()
        briefing = brief(Situation(history, step, self.trace))
        self.listener.attach(number, "briefing.md", briefing)
        self.listener.emit(events.DispatchStarted(number, station, step.model))
        mark, waited = workspace.mark if workspace else 0, max([0, *(a.waited for a in history.attempts)])
        blank = Attempt(
            model=step.model,
            escalations=step.escalations,
            base=step.base,
            start=mark,
            tree=mark,
            waited=waited,
        )
        last = number >= history.rules.max_rounds
        made = attempt(agent, workspace, Round(number, blank), briefing, spent=history.spent, last=last)
        spent = sum(made.spend[1:], made.spend[0]) if made.spend else Spend("")
        self.listener.emit(
            events.DispatchFinished(number, spent.tokens, spent.cost, made.cut.message if made.cut else None)
        )
        self.undo_tampering()
        latest = self.history.rounds[number]
        if workspace and self.check and not (latest.provider_failed and not made.changed):
            self._judge(latest)

    def _judge(self, latest: Round, why: str = "") -> None:
        """With `why`, a round that only its failing tests had judged gets the whole check."""
        from ambu.judge.judging import judge

        workspace, made = self.workspace, latest.attempt
        previous = latest.verdict or (made and self.history.verdict_on(made.base))
        assert workspace and previous
        if why:
            self.listener.emit(events.TestsStarted(None, why))
        else:
            self.listener.emit(events.CheckStarted(latest.number, self.check, bool(made and made.changed)))
        trials = self.terms.trials(workspace)
        verdict = judge(workspace, self.baseline, self.terms, previous, trials, whole=bool(why))
        if verdict.undone:
            self._report_undone(latest, verdict.undone)
        if why:
            verdict = replace(verdict, undone=previous.undone | verdict.undone)
        self.report(replace(latest, verdict=verdict), previous, trials)

    def report(self, latest: Round, previous: Verdict | None, trials: Trials) -> None:
        verdict = latest.verdict
        assert verdict
        self.store(latest)
        self.listener.attach(latest.number, "check.log", "\n".join(trials.logs) or "Nothing had changed.\n")
        failure = verdict.failure
        fixed, broke = fixed_and_broken(previous, verdict)
        self.listener.emit(
            events.CheckFinished(
                latest.number,
                verdict.passed,
                headline=failure.headline if failure else None,
                fingerprint=failure.fingerprint if failure else None,
                gap=failure.gap if failure else None,
                sightings=sightings(self.history) if failure else 0,
                fixed=fixed,
                broke=broke,
                flaky=verdict.flaky,
                known=len(verdict.known),
                failing=verdict.failing_count,
                failing_before=previous.failing_count if previous else 0,
            )
        )

    def _report_undone(self, latest: Round, undone: dict[str, str]) -> None:
        assert self.workspace
        edits = [
            e
            for e in self.workspace.ledger.edits[latest.attempt.tree if latest.attempt else 0 :]
            if e.by == "ambu"
        ]
        text = patch(self.workspace.files, backwards(edits)).decode(errors="surrogateescape")
        self.listener.attach(latest.number, "tampering.patch", text)
        self.listener.emit(events.TamperingUndone(latest.number, undone))

    def _after_undoing(self, made: Attempt, undone: dict[str, str]) -> Attempt:
        assert self.workspace
        return replace(
            made,
            undone=undone,
            cleaned=self.workspace.mark,
            changed=tuple(paths_of(own(self.workspace.ledger.edits[made.start :]))),
        )

    def _was_judged_in_part(self, number: int) -> bool:
        """Only a round that is kept on its merits needs more."""
        verdict = self.history.rounds[number].verdict
        return bool(
            verdict and verdict.scope == "chosen" and verdict.is_changed and self.history.rules.keep == "best"
        )

    def _go_to(self, number: int) -> None:
        if self.workspace and self.history.rounds[number].verdict:
            self.workspace.go_back(self.history.rounds[number].tree)
