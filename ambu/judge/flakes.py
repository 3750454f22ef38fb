"""Tell a test that fails by chance from one that is broken."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from ambu.checks.runner import CheckRun
from ambu.judge.trials import Trials
from ambu.leads.trace import neighbours

log = logging.getLogger(__name__)

RERUNS = 3
MOST_RERUN = 200  # More tests than this do not fail together by chance.


@dataclass(frozen=True)
class Settled:
    run: CheckRun  # The last whole run
    flaky: frozenset[str] = frozenset()
    only_in_the_suite: frozenset[str] = frozenset()
    rerun: CheckRun | None = None  # The first run of the suspects alone


def settle(trials: Trials, run: CheckRun, expected: Collection[str], *, at_start: bool = False) -> Settled:
    """Run each failing test that is not `expected` again. If one passes, run the whole check again."""
    passes_alone: set[str] = set()
    fails_alone: set[str] = set()
    first = None
    for _ in range(RERUNS):
        failed = run.outcomes.failed - run.outcomes.findings
        suspects = set(failed).difference(expected, passes_alone, fails_alone)
        if len(suspects) > MOST_RERUN or (run.failure and run.failure.gap != "execution") or _hung(run):
            break
        # One that has both passed and failed alone is surely flaky, and may fail the suite twice running.
        cleared = bool(failed & passes_alone & fails_alone)
        why = "to confirm the failure" if at_start else "to see whether the new failure is flaky"
        for again in range(1 if at_start else RERUNS):
            trace = at_start and not first
            # A second start of pytest for the passing tests' trace would cost more than they do.
            last = neighbours(suspects, run.quick_passes) if trace and trials.checker.can_plant else ()
            if not (rerun := trials.chosen(suspects, "once more" if again else why, trace=trace, last=last)):
                break
            first = first or rerun
            passed = {test for test in suspects if _passed(test, rerun)}
            cleared |= bool(passed)
            passes_alone |= passed
            suspects -= passed
            fails_alone |= suspects
        if not cleared:
            break
        run = trials.whole("since a failing test passed when run again")
    still_failing = passes_alone & run.outcomes.failed
    if passes_alone:
        log.debug("These passed when run alone: %s.", ", ".join(sorted(passes_alone)))
    return Settled(run, frozenset(passes_alone - still_failing), frozenset(still_failing), first)


def _passed(test: str, run: CheckRun) -> bool:
    outcomes = run.outcomes
    return test in outcomes.passed or (run.passed and not outcomes.names_all and test not in outcomes.skipped)


def _hung(run: CheckRun) -> bool:
    return any(output.timed_out for output in run.outputs)
