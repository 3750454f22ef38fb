"""Does a green run account for the tests of round 0?"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import regex

from ambu.failures.model import Counts, FailedTest
from ambu.failures.outcomes import Outcomes
from ambu.judge.testfiles import CODE


class Weight(Enum):
    CERTAIN = auto()
    # The runner said nothing: it was cut short, or is silent when all is well.
    SILENT = auto()
    AMBIGUOUS = auto()


@dataclass(frozen=True)
class Doubt:
    text: str
    weight: Weight = Weight.CERTAIN


@dataclass(frozen=True)
class Baseline:
    """One target at round 0."""

    outcomes: Outcomes
    failed: tuple[FailedTest, ...] = ()
    was_green: bool = False
    # Every test was counted: no -x, no module that could not be imported.
    is_complete: bool = True


def family(test: str) -> str:
    """A test's id without its parameters, or the line number of a Rust doctest."""
    return regex.sub(r"(?<=\w)\[.*|(?<=\.\w+) [(\[].*| \(line \d+\)|(?<=^Test\w*)/.*", "", test)


def leaf(test: str) -> str:
    """The part of an id that the test's source spells out."""
    name = regex.split(r"::| [>\u203a] ", family(test))[-1]
    return name if " " in name else name.rpartition(".")[2]


def is_file(test: str) -> bool:
    """A whole module that failed to load goes by its path."""
    return "::" not in test and " " not in test and CODE.search(test) is not None


def weigh(
    baseline: Baseline,
    now: Outcomes,
    *,
    new_tests: int = 0,
    verbose: bool = False,
    is_spelled_out: Callable[[str], bool],
) -> Doubt | None:
    """`is_spelled_out` tells a test that is written in a test file from one generated from the source."""
    old, new = baseline.outcomes.counts or Counts(), now.counts
    if not baseline.outcomes.runs_tests and not now.runs_tests:
        return None
    if new is None:
        silent = verbose or not now.runs_tests or baseline.outcomes.counts is not None
        return Doubt("the test runner never reported a result", Weight.SILENT) if silent else None
    if new.failed + new.errors > (old.failed + old.errors if baseline.was_green else 0):
        return Doubt("the runner reported failing tests, yet the check exited 0")
    owed = old.passed + (0 if baseline.was_green else old.failed + old.errors)
    if not new.passed and (owed or baseline.failed):
        return Doubt("no test ran and passed")

    failed = [test.id for test in baseline.failed]
    unseen = [test for test in (*failed, *sorted(baseline.outcomes.passed)) if test not in now.passed]
    if skipped := [test for test in unseen if {test, family(test)} & now.skipped]:
        return Doubt(f"{_some(skipped)} is now skipped or expected to fail")
    fewer = new.passed - new_tests < owed
    idler = new.skipped + new.deselected > old.skipped + old.deselected
    if fewer and idler and baseline.is_complete and not new_tests:
        return Doubt("tests that ran at the start are now skipped or deselected")
    # Absence from the list of names means nothing unless that list agrees with the counts.
    if len(now.passed) < new.passed or (now.skipped and not new.skipped):
        return (
            Doubt("fewer tests ran than at the start, or more were skipped", Weight.AMBIGUOUS)
            if fewer or idler
            else None
        )

    families = set(map(family, now.passed))
    gone = [test for test in unseen if family(test) not in families and not _module_ran(test, now)]
    if missing := [test for test in gone if is_file(test) or (leaf(test) and is_spelled_out(leaf(test)))]:
        # The same test under another spelling is no reason to refuse.
        leaves = {leaf(test) for test in now.passed}
        renamed = all({leaf(test), leaf(test).partition(" #")[0]} & leaves for test in missing)
        return Doubt(f"{_some(missing)} did not run", Weight.AMBIGUOUS if renamed else Weight.CERTAIN)
    if fewer and idler and baseline.is_complete:
        return Doubt("more tests were skipped than at the start", Weight.AMBIGUOUS)
    return None


def _module_ran(test: str, now: Outcomes) -> bool:
    if not is_file(test):
        owner = regex.sub(r"\.(?:setUp|tearDown)(?:Class|Module)$", "", test)
        return any(passed.startswith((f"{owner}.", f"{owner}::")) for passed in now.passed)
    # Only pytest names tests by their file, and a conftest.py has none.
    if not test.endswith(".py") or test.endswith("conftest.py"):
        return True
    return any(passed.partition("::")[0].endswith(test) for passed in now.passed)


def _some(tests: list[str]) -> str:
    return tests[0] + (f" (and {len(tests) - 1} more)" if len(tests) > 1 else "")
