"""How a run of the check stands beside the starting tree's."""

from collections.abc import Collection
from dataclasses import replace

from ambu.checks.runner import CheckRun
from ambu.failures.model import Failure
from ambu.failures.outcomes import Outcomes
from ambu.judge.testfiles import is_module_id
from ambu.judge.verdict import Baseline, Verdict

MOST_MESSAGES = 200


def compare(baseline: Baseline, run: CheckRun, known: Collection[str], previous: Verdict | None) -> Verdict:
    """`run` is without its known failures. With `previous`, it ran only the tests that had been failing."""
    start, now = baseline.outcomes, run.outcomes
    stopped = bool(run.failure and run.failure.stopped_early)
    had_stopped = bool(baseline.failure and baseline.failure.stopped_early)
    failing = now.failed.difference(known)
    seen = now.passed | now.failed | now.skipped | now.unrun
    modules = {test.partition("::")[0] for test in seen}

    def is_mended(test: str) -> bool:
        if test in now.passed or (is_module_id(test) and test in modules):
            return True
        if test in start.findings:
            return not stopped
        return (
            not stopped and not now.names_all and (now.runs_tests or run.passed) and test not in now.skipped
        )

    fixed = set(filter(is_mended, start.failed - now.failed))
    broke = _broken(start, failing - now.findings - start.failed, ran_all=not had_stopped)
    # After `pytest && mypy`, findings are uncovered by mending the tests.
    added = now.findings - start.failed if start.findings or start.complete else frozenset()
    passing = now.counts.passed if now.counts else len(now.passed)
    if previous:
        fixed.update(set(previous.fixed) - now.failed)
        passing = previous.passing + len(now.passed.intersection(previous.failing))
        passing -= len(failing.difference(previous.failing))
    gain = len(fixed) - len(broke) - len(added)
    if not gain and stopped and had_stopped and start.counts and not start.names_all:  # As under `pytest -x`
        gain = int(passing > start.counts.passed)
    # A crash, a hang or a linter that now stops the check hides what else is broken.
    hides = bool(run.failure) and (
        (stopped and not had_stopped and not fixed) or (start.runs_tests > now.runs_tests)
    )
    unexplained = bool(run.failure) and not failing and not start.failed and not _same_failure(baseline, run)
    return Verdict(
        scope="chosen" if previous else "whole",
        failure=shortened(run.failure),
        failing=tuple(sorted(failing)),
        known=previous.known if previous else tuple(sorted(now.failed.intersection(known))),
        fixed=tuple(sorted(fixed)),
        broke=tuple(sorted(broke)),
        old=tuple(sorted(failing & start.failed)),
        is_complete=now.complete and not previous,
        passing=passing,
        gain=gain,
        harms=bool(broke) or gain < 0 or hides or unexplained,
    )


def shortened(failure: Failure | None) -> Failure | None:
    """For the record, which holds every failing id anyway, but need not hold 20,000 messages."""
    return failure and replace(failure, tests=failure.tests[:MOST_MESSAGES])


def with_trial(baseline: Baseline, tests: Collection[str], trial: Outcomes) -> Baseline:
    """The baseline, with what these tests have since been seen to do on the starting tree."""
    start = baseline.outcomes
    unloadable = {test for test in tests if test.partition("::")[0] in trial.failed}
    outcomes = replace(
        start,
        passed=start.passed.difference(tests) | trial.passed.intersection(tests),
        failed=start.failed.difference(tests) | trial.failed.intersection(tests) | unloadable,
        skipped=start.skipped.difference(tests) | trial.skipped.intersection(tests),
        unrun=start.unrun.difference(tests),
    )
    return replace(baseline, outcomes=outcomes)


def _broken(start: Outcomes, newly_failing: frozenset[str], *, ran_all: bool) -> set[str]:
    """A test that had not run before is uncovered, not broken."""
    if not start.names_all:
        return set(newly_failing if ran_all and start.runs_tests else newly_failing & start.passed)
    modules = {test.partition("::")[0] for test in start.passed}
    return {
        test for test in newly_failing if test in start.passed or (is_module_id(test) and test in modules)
    }


def _same_failure(baseline: Baseline, run: CheckRun) -> bool:
    return bool(baseline.failure and run.failure and baseline.failure.fingerprint == run.failure.fingerprint)
