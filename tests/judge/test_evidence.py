from dataclasses import replace

import pytest

from ambu.checks.runner import CheckRun
from ambu.failures.analysis import analyze
from ambu.failures.model import Counts
from ambu.failures.outcomes import Outcomes
from ambu.judge.evidence import Weight, weigh
from ambu.judge.verdict import Baseline

CERTAIN, SILENT, AMBIGUOUS = Weight


def report(*counts, passed=(), skipped=()):
    return Outcomes(Counts(*counts), frozenset(passed), frozenset(skipped), runs_tests=True)


def failing(test, *counts, is_complete=True):
    failure = replace(
        analyze(command="test", exit_code=1, stdout="", stderr=""), stopped_early=not is_complete
    )
    return Baseline(
        passed=False, failure=failure, outcomes=replace(report(*counts), failed=frozenset([test]))
    )


ONE_OF_TWO = failing("t.py::test_a", 1, 1)
UNLOADED = failing("t.py", 0, 0, 1, is_complete=False)


@pytest.mark.parametrize(
    ("baseline", "now", "new_tests", "weight"),
    [
        (ONE_OF_TWO, report(2), 0, None),
        (ONE_OF_TWO, report(3), 1, None),
        (ONE_OF_TWO, Outcomes(), 0, SILENT),
        (ONE_OF_TWO, report(1, 1), 0, CERTAIN),
        (ONE_OF_TWO, report(0), 0, CERTAIN),
        (ONE_OF_TWO, report(1, 0, 0, 1), 0, CERTAIN),
        (ONE_OF_TWO, report(1, 0, 0, 0, 1), 0, CERTAIN),
        (ONE_OF_TWO, report(1), 0, AMBIGUOUS),
        (ONE_OF_TWO, report(2), 1, AMBIGUOUS),
        (ONE_OF_TWO, report(2, 0, 0, 1), 1, AMBIGUOUS),
        (ONE_OF_TWO, report(2, passed=["t.py::test_b", "t.py::test_c"]), 0, CERTAIN),
        (ONE_OF_TWO, report(2, 0, 0, 1, skipped=["t.py::test_a"]), 1, CERTAIN),
        (failing("t.py::test_a[KG]", 1, 1), report(1, passed=["t.py::test_a[m]"]), 0, None),
        (failing("handles KG", 1, 1), report(2, passed=["handles m", "handles kg"]), 0, None),
        (failing("lib.rs - test_a (line 3)", 0, 1), report(1, passed=["lib.rs - test_a (line 5)"]), 0, None),
        (failing("TestAdd/one", 1, 1), report(2, 0, 0, 1, skipped=["TestAdd"]), 0, CERTAIN),
        (failing("t.Sums.setUpClass", 0, 0, 1), report(1, passed=["t.Sums.test_b"]), 0, None),
        (UNLOADED, report(3), 0, None),
        (UNLOADED, report(1, 0, 0, 1, passed=["t.py::test_a"]), 0, None),
        (UNLOADED, report(1, 0, 0, 1, passed=["other.py::test_a"]), 0, CERTAIN),
        (Baseline(outcomes=report(2)), report(1, 0, 0, 1), 0, CERTAIN),
        (Baseline(outcomes=report(1, 1)), report(1, 1), 0, None),
        (Baseline(outcomes=Outcomes()), Outcomes(), 0, None),
        (Baseline(outcomes=Outcomes(runs_tests=True)), Outcomes(runs_tests=True), 0, None),
    ],
)
def test_weigh(baseline, now, new_tests, weight):
    doubt = weigh(
        baseline,
        CheckRun(True, None, (), "", 0, now),
        new_tests=new_tests,
        is_spelled_out=lambda name: name in ("test_a", "setUpClass"),
    )
    assert (doubt and doubt.weight) == weight
