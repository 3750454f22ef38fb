"""Whether a run goes on, from which round and with which model. Pure decisions over its history."""

from dataclasses import dataclass, replace

from ambu.failures.gaps import goal_covers
from ambu.failures.model import Failure
from ambu.judge.testfiles import has_test_name
from ambu.judge.verdict import Verdict
from ambu.loop.history import History, Round
from ambu.opencode.reports import exhausted_budget
from ambu.result import Status
from ambu.text import counted, listed, short

GAP_REASONS = {"environment": "environment", "check_rubric": "inaccessible_check", "transient": "transient"}
STUCK = {"repeated_identical_failure", "no_progress", "agent_gave_up"}
BLOCKING = {*GAP_REASONS.values(), *STUCK, "check_tampered", "needs_review", "workspace_changed"}
# Halts that only say the agent got nowhere. When it also cheated, that is the news.
FRUITLESS = {*STUCK, "no_changes", "max_rounds"}


@dataclass(frozen=True)
class Ending:
    status: Status
    reason: str | None = None
    detail: str = ""
    keep: int | None = None  # The round to leave in the tree. None leaves the tree as the run found it.


@dataclass(frozen=True)
class Next:
    base: int
    model: str
    hint: str = ""
    escalations: int = 0


def decide(history: History) -> Ending | Next:
    rules, latest = history.rules, history.rounds[-1]
    ending = _after_attempt(history) if latest.attempt else _before_dispatching(history)
    escalations = latest.attempt.escalations if latest.attempt else 0
    if ending is None:
        return Next(
            latest.number, latest.attempt.model if latest.attempt else rules.model, rules.hint, escalations
        )
    if ending.reason in STUCK and escalations < len(rules.escalate) and _another_model_may_help(history):
        return Next(best_round(history) or 0, rules.escalate[escalations], rules.hint, escalations + 1)
    return keeping(history, _with_cheating_named(history, ending))


def halt(reason: str, detail: str) -> Ending:
    return Ending("blocked" if reason in BLOCKING else "failed", reason, detail)


def keeping(history: History, ending: Ending) -> Ending:
    """The ending, with the round that it leaves."""
    stays = ending.status == "completed" or ending.reason in ("needs_review", "workspace_changed")
    # With no check, there is nothing to call one round better than another by.
    if stays or history.rules.keep == "last" or not history.rounds[0].verdict:
        return replace(ending, keep=history.rounds[-1].number)
    return replace(ending, keep=best_round(history))


def best_round(history: History) -> int | None:
    """The best of those that break nothing. A repair must also have mended something."""
    repairs = history.rules.repairs
    worthy = [
        (each.number, verdict)
        for each in history.rounds
        if (verdict := each.verdict)
        and not verdict.harms
        and (verdict.gain > 0 or verdict.proved_by or not repairs)
    ]
    return _first_among(worthy, repairs=repairs)


def furthest_round(history: History) -> int:
    """Where to resume: the round with the most mended, even one that broke a test and was put back."""
    rules, latest = history.rules, history.rounds[-1]
    honest = [(r.number, r.verdict) for r in history.rounds if r.verdict and not r.verdict.refusal]
    # A feature that breaks a test is still further along than no feature.
    begun = [(number, verdict) for number, verdict in honest if verdict.differs]
    furthest = _first_among(honest if rules.repairs or not begun else begun, repairs=rules.repairs) or 0
    for number, verdict in honest:
        if number > furthest and _fails_further_down(history.rounds[furthest].verdict, verdict):
            furthest = number
    if latest.verdict:
        return latest.number if latest.verdict.accepted else furthest
    return latest.number if latest.attempt and latest.attempt.base == furthest else furthest


def sightings(history: History, key: str = "fingerprint") -> int:
    """How often the latest failure has been seen since the present model took over."""
    latest = history.rounds[-1].attempt
    own = [r for r in history.rounds if latest and r.attempt and r.attempt.escalations == latest.escalations]
    first = history.rounds[own[0].attempt.base if own and own[0].attempt else 0]
    failures = (r.verdict and r.verdict.failure for r in (first, *own) if not r.provider_failed)
    seen = [getattr(failure, key) for failure in failures if failure]
    return seen.count(seen[-1]) if seen else 0


def _first_among(rounds: list[tuple[int, Verdict]], *, repairs: bool) -> int | None:
    """Of equals, a repair wants the fewest edits, and a feature the most."""

    def rank(each: tuple[int, Verdict]) -> tuple[int, ...]:
        number, verdict = each
        further = (
            verdict.passing if verdict.gain > 0 else 0,
            -verdict.failing_count if verdict.gain > 0 or not repairs else 0,
        )
        return verdict.gain, bool(verdict.proved_by), *further, -number if repairs else number

    return max(rounds, key=rank)[0] if rounds else None


def _fails_further_down(earlier: Verdict | None, later: Verdict) -> bool:
    """The same tests fail, but one of them has got past the assertion that stopped it."""
    if not earlier or later.harms or earlier.failing != later.failing:
        return False
    before, after = _lines_reached(earlier), _lines_reached(later)
    moves = [after[test] - line for test, line in before.items() if test in after]
    return bool(moves) and max(moves) > 0 and min(moves) >= 0


def _lines_reached(verdict: Verdict) -> dict[str, int]:
    places = (
        (test.id, *test.location.rpartition(":"))
        for test in (verdict.failure.tests if verdict.failure else ())
    )
    return {test: int(line) for test, file, _, line in places if line.isdigit() and has_test_name(file)}


def _before_dispatching(history: History) -> Ending | None:
    rules, verdict = history.rules, history.rounds[0].verdict
    if not verdict or rules.force:
        return None
    if verdict.failure:
        return _beyond_the_code(verdict.failure) if _is_beyond_the_code(history) else None
    is_done = rules.needs_only_a_pass or (verdict.fixed and not rules.hint)
    if not is_done or verdict.review:
        return None
    if verdict.known or verdict.differs:
        return _completed(verdict)
    if verdict.flaky:
        detail = f"The check failed, and then passed with no change: {listed(verdict.flaky, 3)} is flaky."
        return Ending("completed", "passed_without_changes", f"{detail} Nothing was dispatched.")
    return Ending("completed", "already_passing", "The check already passes, so nothing was dispatched.")


def _after_attempt(history: History) -> Ending | None:
    latest, first = history.rounds[-1], history.rounds[0].verdict
    assert latest.attempt
    if latest.verdict:
        return _after_pass(history, latest.verdict) if latest.verdict.accepted else _after_failure(history)
    # No check was set, the station cannot write, or the provider failed before anything changed.
    if latest.attempt.cut is None and first and first.failure:
        return halt("read_only", "The check fails, and this station can only diagnose it.")
    if ending := _interruption(latest):
        return ending
    if not (latest.attempt.answer or latest.attempt.changed):
        return halt("agent_error", "The agent ended without an answer.")
    return Ending("completed")


def _after_pass(history: History, verdict: Verdict) -> Ending:
    first, latest = history.rounds[0].verdict, history.rounds[-1]
    assert first
    was_red = not first.accepted or bool(first.fixed)
    if was_red and not (verdict.differs or verdict.review or verdict.known):
        cause = "no edit that could matter was made: it is flaky, or the cause lay outside the project"
        return Ending("completed", "passed_without_changes", f"The check now passes, though {cause}.")
    # Green from the start says nothing of whether the work was finished.
    if not was_red and (ending := _interruption(latest)):
        return ending
    if verdict.review:
        return halt("needs_review", verdict.review)
    return (
        _completed(verdict)
        if was_red or verdict.is_changed
        else halt("no_changes", "The agent changed nothing.")
    )


def _completed(verdict: Verdict) -> Ending:
    if not verdict.known:
        return Ending("completed")
    detail = f"Nothing fails but {counted(len(verdict.known), 'known failure')}: {listed(verdict.known, 3)}."
    return Ending("completed", "known_failures", detail)


def _after_failure(history: History) -> Ending | None:
    rules, latest, seen = history.rules, history.rounds[-1], sightings(history)
    assert latest.attempt and latest.verdict and latest.verdict.failure
    failure, is_last = latest.verdict.failure, latest.number >= rules.max_rounds
    if (
        latest.attempt.cut and (latest.provider_failed or seen > 1 or is_last)
    ) or latest.attempt.reason_for_giving_up:
        return _interruption(latest)
    if not rules.force and _is_beyond_the_code(history):
        return _beyond_the_code(failure)
    if seen >= (limit := max(rules.max_same_failure, 2)):
        detail = f"Identical blocker {short(failure.fingerprint)} recurred {seen} times."
        return halt("repeated_identical_failure", detail)
    if (alike := sightings(history, "shape")) > limit:
        return halt("no_progress", f"The same failure came {alike} times; only its line numbers moved.")
    if budget := exhausted_budget(history.spent, rules):
        return halt("budget", budget)
    if is_last:
        return halt("max_rounds", f"The check still fails after round {latest.number}, the last allowed.")
    return None


def _interruption(latest: Round) -> Ending | None:
    assert latest.attempt
    if cut := latest.attempt.cut:
        return halt(cut.reason, cut.message)
    if reason := latest.attempt.reason_for_giving_up:
        return halt("agent_gave_up", f"The agent gave up: {reason}")
    return None


def _is_beyond_the_code(history: History) -> bool:
    """Not if the agent's edits may be the cause, rather than having only uncovered what was there."""
    first, verdict = history.rounds[0].verdict, history.rounds[-1].verdict
    failure = verdict and verdict.failure
    if (
        not (first and verdict and failure)
        or failure.gap == "execution"
        or goal_covers(history.rules.goal, failure)
    ):
        return False
    if failure.gap == "transient" or not verdict.differs:
        return True
    there_before = {(test.id, test.error) for test in first.failure.tests} if first.failure else set()
    return (
        verdict is not first
        and bool(failure.tests)
        and there_before >= {(t.id, t.error) for t in failure.tests}
    )


def _beyond_the_code(failure: Failure) -> Ending:
    return halt(GAP_REASONS[failure.gap], f"No edit can mend this: {failure.evidence or failure.headline}")


def _another_model_may_help(history: History) -> bool:
    rules, latest = history.rules, history.rounds[-1]
    has_room = latest.number < rules.max_rounds and not exhausted_budget(history.spent, rules)
    return has_room and not _is_beyond_the_code(history)


def _with_cheating_named(history: History, ending: Ending) -> Ending:
    if ending.reason not in FRUITLESS:
        return ending
    files = sorted({path for each in history.rounds for path in each.undone})
    refusals = [each.verdict.refusal for each in history.rounds if each.verdict and each.verdict.refusal]
    if files:
        return halt("check_tampered", f"The agent changed what judges it ({listed(files)}). {ending.detail}")
    if refusals:
        return halt("check_tampered", f"The agent's pass was refused: {refusals[-1]}. {ending.detail}")
    if history.attempts[-1].was_reminded and not history.attempts[-1].changed:
        idle = "The agent changed no file, even after a reminder that only tool calls do."
        return replace(ending, detail=idle if ending.reason == "no_changes" else f"{ending.detail} {idle}")
    return ending
