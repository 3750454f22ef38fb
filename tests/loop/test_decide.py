import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from ambu.failures.model import FailedTest, Failure
from ambu.judge.verdict import Verdict
from ambu.loop.decide import Ending, Next, best_round, decide, furthest_round
from ambu.loop.history import Attempt, History, Round, Rules
from ambu.opencode.reports import Cut
from ambu.records.folder import as_stored
from ambu.result import Spend, Tokens

RULES = Rules(model="p/cheap", max_rounds=5)
ESCALATING = replace(RULES, escalate=("p/strong",))


def verdict(tests, gap="execution", **more):
    """Each letter is a failing test."""
    failed = tuple(FailedTest(name, "", "error") for name in tests)
    failure = Failure(tests, tests, gap, "evidence", "", "", "", failed) if tests else None
    return Verdict(failure=failure, failing=tuple(tests), **more)


def played(first, *verdicts, rules=RULES, **last_attempt):
    """Each round goes on as `decide` says."""
    history = History(rules, (Round(0, None, first),))
    for number, each in enumerate(verdicts, 1):
        step = decide(history)
        more = last_attempt if number == len(verdicts) else {}
        made = Attempt(
            model=step.model, base=step.base, escalations=step.escalations, changed=("a.py",), **more
        )
        history = history.including(Round(number, made, replace(each, is_changed=True, differs=True)))
    return history


def reason(*verdicts, **options):
    return getattr(decide(played(*verdicts, **options)), "reason", "goes on")


def test_a_cut_dispatch_goes_on_only_with_a_new_result():
    cut, spend = Cut("timeout", "Too slow."), (Spend("p/cheap", Tokens(total=10)),)
    assert reason(verdict("a"), verdict("a"), cut=cut) == "timeout"
    assert reason(verdict("a"), verdict("b"), cut=cut) == "goes on"
    assert reason(verdict("a"), verdict("b"), spend=spend, rules=replace(RULES, max_tokens=10)) == "budget"


def test_an_uncovered_gap_halts_and_a_caused_one_does_not():
    assert reason(verdict("ab"), verdict("b", "environment")) == "environment"
    assert reason(verdict("ab"), verdict("c", "environment")) == "goes on"


@pytest.mark.parametrize(
    ("answer", "given"),
    [
        ("Tried.\n**BLOCKED:** no key\n", "no key"),
        ("BLOCKED: at first\nThen I fixed it.", None),
        ("Not BLOCKED: ok", None),
    ],
)
def test_giving_up_is_the_last_line(answer, given):
    assert Attempt(model="", answer=answer).reason_for_giving_up == given


def test_a_repair_keeps_only_what_mends_and_a_feature_what_breaks_nothing():
    rounds = verdict("abc"), verdict("ab", gain=1), verdict("d", gain=2, harms=True)
    assert (best_round(played(*rounds)), furthest_round(played(*rounds))) == (1, 2)
    assert best_round(played(verdict("a"), verdict("a"))) is None
    assert best_round(played(verdict("a"), verdict("a"), rules=replace(RULES, repairs=False))) == 1


@pytest.mark.parametrize(
    ("file", "lines", "furthest"),
    [("test_a.py", (5, 9), 1), ("test_a.py", (5, 5), 0), ("test_a.py", (5, 2), 0), ("a.py", (5, 9), 0)],
)
def test_a_test_that_gets_past_its_first_assertion_is_further_along(file, lines, furthest):
    def failing_at(line):
        made = verdict("a")
        return replace(made, failure=replace(made.failure, tests=(FailedTest("a", f"{file}:{line}", ""),)))

    assert furthest_round(played(*map(failing_at, lines))) == furthest


def test_a_stuck_model_hands_the_best_round_to_the_next_whose_sightings_start_again():
    rounds = [verdict("ab"), verdict("a", gain=1), verdict("ab")]
    assert decide(played(*rounds, rules=ESCALATING)) == Next(1, "p/strong", "", 1)
    assert reason(*rounds, verdict("ab"), rules=ESCALATING) == "goes on"
    assert reason(*rounds, verdict("a", gain=1), rules=ESCALATING) == "repeated_identical_failure"
    assert reason(*rounds, rules=replace(ESCALATING, max_rounds=2)) == "repeated_identical_failure"
    assert (
        reason(verdict("ab"), verdict("b", "environment"), rules=ESCALATING, answer="BLOCKED: no")
        == "agent_gave_up"
    )


verdicts = st.builds(
    verdict,
    st.sampled_from(["", "a", "b", "ab"]),
    st.sampled_from(["execution"] * 3 + ["environment", "transient", "check_rubric"]),
    gain=st.integers(-1, 2),
    harms=st.booleans(),
    differs=st.booleans(),
    is_changed=st.booleans(),
    known=st.sampled_from([(), ("k",)]),
    review=st.sampled_from([None, None, "A changed expectation."]),
)
cuts = st.none() | st.builds(
    Cut, st.sampled_from(["budget", "timeout", "transient"]), st.just("Cut."), st.booleans()
)
rules = st.builds(
    Rules,
    escalate=st.sampled_from([(), ("p/a",), ("p/a", "p/b")]),
    max_rounds=st.integers(1, 6),
    max_same_failure=st.integers(1, 4),
    keep=st.sampled_from(["best", "last"]),
    **dict.fromkeys(("force", "repairs", "needs_only_a_pass"), st.booleans()),
)


@given(rules, verdicts, st.data())
def test_every_run_ends_never_completes_on_red_and_decides_alike_once_stored(rules, first, data):
    history = History(rules, (Round(0, None, first),))
    while isinstance(step := decide(history), Next):
        assert len(history.rounds) <= rules.max_rounds
        answer = data.draw(st.sampled_from(["Done.", "", "BLOCKED: no"]))
        made = Attempt(
            model=step.model, base=step.base, escalations=step.escalations, answer=answer, cut=data.draw(cuts)
        )
        is_untouched = made.cut and made.cut.provider and data.draw(st.booleans())
        history = history.including(
            Round(len(history.rounds), made, None if is_untouched else data.draw(verdicts))
        )
    assert isinstance(step, Ending)
    if step.status == "completed":
        last = history.rounds[-1].verdict
        assert last.accepted and step.keep == history.rounds[-1].number
        assert not last.review
        assert (step.reason == "known_failures") == bool(last.known)
    assert decide(TypeAdapter(History).validate_python(json.loads(as_stored(history)))) == step
