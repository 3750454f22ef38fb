import pytest
from ambu.loop.progress import Round, best_round
from ambu.loop.stop import Rules, after_round

from ambu.failures.model import Counts, FailedTest, Failure
from ambu.opencode.reports import Cut

RULES = Rules(max_rounds=5, max_same_failure=2, repairs=True, force=False)


def failure(tests, gap="execution", **more):
    failed = tuple(FailedTest(name, "", "error") for name in tests)
    return Failure(
        tests, tests, gap, "evidence", "", "", "", failed, **{"counts": Counts(failed=len(tests)), **more}
    )


def history(*failures, **latest):
    rounds = [
        Round(number, True, each, differs_from_start=number > 0) for number, each in enumerate(failures)
    ]
    vars(rounds[-1]).update(latest)
    return rounds


def reason(rounds, exhausted=None):
    ending = after_round(rounds, RULES, exhausted)
    return ending and ending.reason


def test_a_cut_dispatch_goes_on_only_with_a_new_result():
    cut = Cut("timeout", "Too slow.")
    assert reason(history(failure("a"), failure("a"), cut=cut)) == "timeout"
    assert reason(history(failure("a"), failure("b"), cut=cut)) is None
    assert reason(history(failure("a"), failure("b")), "No tokens left.") == "budget"


def test_an_uncovered_gap_halts_and_a_caused_one_does_not():
    assert reason(history(failure("ab"), failure("b", "environment"))) == "environment"
    assert reason(history(failure("ab"), failure("c", "environment"))) is None


@pytest.mark.parametrize(
    ("answer", "given"),
    [
        ("Tried.\n**BLOCKED:** no key\n", "no key"),
        ("BLOCKED: at first\nThen I fixed it.", None),
        ("Not BLOCKED: ok", None),
    ],
)
def test_giving_up_is_the_last_line(answer, given):
    assert Round(1, answer=answer).reason_for_giving_up == given


def test_the_best_round():
    crash = failure("x", stopped_early=True)
    assert best_round(history(failure("abc"), failure("ab"), failure("bc"))) == 1
    assert best_round(history(failure("abc"), crash, failure("x", counts=None))) == 0
    assert best_round(history(crash, failure("abc"))) == 1
    assert best_round(history(failure("abc"), failure("a"), doubted=True)) == 0
