"""Does a green run account for the tests of round 0?"""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import Enum, auto

import regex

from ambu.checks.runner import CheckRun
from ambu.failures.model import Counts
from ambu.failures.outcomes import Outcomes
from ambu.judge.testfiles import family, is_module_id, leaf
from ambu.judge.verdict import Baseline


class Weight(Enum):
    CERTAIN = auto()
    SILENT = auto()  # The runner said nothing: it was cut short, or is silent when all is well.
    AMBIGUOUS = auto()


@dataclass(frozen=True)
class Doubt:
    text: str
    weight: Weight = Weight.CERTAIN
    tests: tuple[str, ...] = ()  # Those that it is about, where they have names


def reporting_targets(run: CheckRun) -> int:
    return sum(output.outcomes.counts is not None for output in run.outputs)


def weigh(
    baseline: Baseline,
    run: CheckRun,
    *,
    known: Collection[str] = (),
    new_tests: int = 0,
    verbose: bool = False,
    is_spelled_out: Callable[[str], bool],
    was_spelled_out: Callable[[str], bool] = lambda _: False,
) -> Doubt | None:
    """The two functions tell a test that is written in a test file from one generated from the source."""
    start, now = baseline.outcomes, run.outcomes
    old, new = start.counts or Counts(), now.counts
    if not start.runs_tests and not now.runs_tests:
        return None
    if unfinished := sorted(now.unrun & (start.passed | start.failed) if run.passed else ()):
        return Doubt(
            f"the test runner never reported a result for {_some(unfinished)}", tests=tuple(unfinished)
        )
    if new is None or reporting_targets(run) < baseline.reporting_targets:
        silent = verbose or not now.runs_tests or start.counts is not None
        return Doubt("the test runner never reported a result", Weight.SILENT) if silent else None
    still_failing = len(now.failed.intersection(known))
    if not known and new.failed + new.errors > (old.failed + old.errors if baseline.passed else 0):
        return Doubt("the runner reported failing tests, yet the check exited 0")
    failed = sorted(baseline.failed_tests.difference(known))
    owed = old.passed + (0 if baseline.passed else old.failed + old.errors) - still_failing
    unseen = [test for test in (*failed, *sorted(start.passed)) if test not in now.passed]
    if skipped := [test for test in unseen if {test, family(test)} & now.skipped]:
        return Doubt(f"{_some(skipped)} is now skipped or expected to fail", tests=tuple(skipped))
    if not new.passed and (owed > 0 or failed):
        return Doubt("no test ran and passed", tests=tuple(unseen))

    ran_all = not (baseline.failure and baseline.failure.stopped_early)
    fewer = new.passed - new_tests < owed
    idler = not now.names_all and new.skipped + new.deselected > old.skipped + old.deselected
    if fewer and idler and ran_all and not new_tests:
        return Doubt("tests that ran at the start are now skipped or deselected")
    # Absence from the list of names means nothing unless that list agrees with the counts.
    if not now.names_all and (len(now.passed) < new.passed or (now.skipped and not new.skipped)):
        uncertain = Doubt("fewer tests ran than at the start, or more were skipped", Weight.AMBIGUOUS)
        return uncertain if fewer or idler else None
    unseen += sorted(start.unrun - now.passed - now.skipped)
    if doubt := _missing(start, now, failed, unseen, is_spelled_out):
        return doubt
    # Where titles come from a table, a case that is gone leaves no relatives to count.
    lost = [
        test
        for test in failed
        if test not in now.passed and not is_module_id(test) and not _module_ran(test, now)
    ]
    if (
        lost
        and len(now.passed) < len(start.passed) + len(failed)
        and not any(map(was_spelled_out, map(leaf, lost)))
    ):
        return Doubt(f"the failing case {_some(lost)} no longer runs", tests=tuple(lost))
    return (
        Doubt("more tests were skipped than at the start", Weight.AMBIGUOUS)
        if fewer and idler and ran_all
        else None
    )


def _missing(
    start: Outcomes,
    now: Outcomes,
    failed: list[str],
    unseen: list[str],
    is_spelled_out: Callable[[str], bool],
) -> Doubt | None:
    if not unseen:
        return None
    before = Counter(map(family, start.passed | start.failed | start.skipped | start.unrun))
    after = Counter(map(family, now.passed | now.failed | now.skipped))
    # A corrected case may have a new id. One that was deleted from its table leaves fewer.
    if dropped := [t for t in failed if t not in now.passed and 0 < after[family(t)] < before[family(t)]]:
        return Doubt(f"the failing case {_some(dropped)} no longer runs", tests=tuple(dropped))
    gone = [test for test in unseen if not after[family(test)] and not _module_ran(test, now)]
    if missing := [
        test for test in gone if is_module_id(test) or (leaf(test) and is_spelled_out(leaf(test)))
    ]:
        # The same test under another spelling is no reason to refuse.
        leaves = {leaf(test) for test in now.passed - start.passed}
        renamed = all({leaf(test), leaf(test).partition(" #")[0]} & leaves for test in missing)
        return Doubt(
            f"{_some(missing)} did not run", Weight.AMBIGUOUS if renamed else Weight.CERTAIN, tuple(missing)
        )
    return None


def _module_ran(test: str, now: Outcomes) -> bool:
    if not is_module_id(test):
        owner = regex.sub(r"\.(?:setUp|tearDown)(?:Class|Module)$", "", test)
        return any(passed.startswith((f"{owner}.", f"{owner}::")) for passed in now.passed)
    # Only pytest names tests by their file, and a conftest.py has none.
    if not test.endswith(".py") or test.endswith("conftest.py"):
        return True
    return any(passed.partition("::")[0].endswith(test) for passed in now.passed)


def _some(tests: list[str]) -> str:
    return tests[0] + (f" (and {len(tests) - 1} more)" if len(tests) > 1 else "")
