from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.configuration import load_settings
from ambu.judge.verdict import Verdict
from ambu.loop.briefing import LONGEST, Situation, brief, quoted
from ambu.loop.decide import Next
from ambu.loop.history import Attempt, History, Round, Rules
from ambu.loop.plan import make_plan
from tests.checks.projects import checker, write
from tests.leads.projects import PYTEST
from tests.leads.test_search import PLAIN_TEST, SHOP, pipeline


@given(st.text("`\nx"))
def test_quoted_text_cannot_close_its_fence(text):
    fence, *inside, closing = quoted(text).split("\n")
    assert fence == closing and fence not in "\n".join(inside)


def briefer(root, files):
    checks = checker(write(root, files), PYTEST)
    found = checks.run().failure

    def briefing(answers=(), *, goal="Fix it", notes=(), **changes):
        plan = make_plan("repair", [goal], load_settings({"workspace": root, "check": PYTEST}))
        verdict = Verdict(failure=replace(found, **changes))
        later = (Round(n, Attempt(model="m", answer=text), verdict) for n, text in enumerate(answers, 1))
        history = History(Rules(), (Round(0, None, verdict), *later))
        return brief(plan, Situation(history, Next(0, "")), checker=checks, notes=notes, redact=str)

    return briefing


def test_a_small_case_gets_a_short_briefing_whose_start_every_round_shares(tmp_path):
    briefing = briefer(tmp_path, SHOP | {"test_it.py": PLAIN_TEST})
    first = briefing()
    assert "# Leads" in first
    assert "From shop/money.py:" in first
    assert "5:     return round(amount + 1, PLACES)" in first
    assert len(first) < 1500
    assert briefing(["I tried."]).startswith(first.partition("# The check fails")[0])


@pytest.mark.parametrize("padding", ["", "`" * 250])
def test_the_briefing_keeps_to_its_size_however_much_there_is_to_tell(tmp_path, padding):
    files = pipeline(faulty=1)
    files["steps.py"] = files["steps.py"].replace("- 0\n", f"- 0  # {padding}\n")
    briefing = briefer(tmp_path, files)
    assert LONGEST // 2 < len(briefing()) <= LONGEST
    crowded = briefing(
        [f"Try {n}. " * 1000 for n in range(9)], notes=["note " * 500] * 4, digest="E\n" * 3000
    )
    assert len(crowded) <= LONGEST
    assert "Try 8." in crowded
    assert "From steps.py:" in crowded


def test_a_long_goal_is_kept_whole_and_leaves_room_for_leads(tmp_path):
    goal = "Fix the total." + " It is wrong." * 3000
    text = briefer(tmp_path, SHOP | {"test_it.py": PLAIN_TEST})(goal=goal)
    assert goal in text
    assert "amount + 1" in text
