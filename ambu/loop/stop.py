"""When a run ends, and why. Pure decisions over the rounds so far."""

from collections.abc import Sequence
from dataclasses import dataclass

from ambu.failures.model import Failure
from ambu.loop.progress import Round, sightings
from ambu.result import Status
from ambu.text import listed, short

GAP_REASONS = {"environment": "environment", "check_rubric": "inaccessible_check", "transient": "transient"}
BLOCKING = {
    *GAP_REASONS.values(),
    "repeated_identical_failure",
    "no_progress",
    "check_tampered",
    "agent_gave_up",
}
# Halts that only say the agent got nowhere. When it also cheated, that is the news.
FRUITLESS = {"repeated_identical_failure", "no_progress", "no_changes", "max_rounds", "agent_gave_up"}


@dataclass(frozen=True)
class Rules:
    max_rounds: int
    max_same_failure: int
    repairs: bool  # A fixer has nothing to do when the check passes.
    force: bool


@dataclass(frozen=True)
class Ending:
    status: Status
    reason: str | None = None
    detail: str = ""


def _halt(reason: str, detail: str) -> Ending:
    return Ending("blocked" if reason in BLOCKING else "failed", reason, detail)


def before_dispatching(first: Round, rules: Rules) -> Ending | None:
    if first.passed and rules.repairs and not rules.force:
        return Ending("completed", "already_passing", "The check already passes, so nothing was dispatched.")
    if first.failure and first.failure.gap != "execution" and not rules.force:
        return _beyond_the_code(first.failure)
    return None


def after_round(rounds: Sequence[Round], rules: Rules, exhausted_budget: str | None) -> Ending | None:
    if not rounds[-1].checked:
        return _without_a_check(rounds)
    ending = _after_pass(rounds) if rounds[-1].passed else _after_failure(rounds, rules, exhausted_budget)
    if ending and ending.reason in FRUITLESS and any(each.tampered or each.doubted for each in rounds):
        files = sorted({path for each in rounds for path in each.tampered})
        cheat = (
            f"changed what judges it ({listed(files)})" if files else "made the check exit 0 without evidence"
        )
        return _halt("check_tampered", f"The agent {cheat}. {ending.detail}")
    return ending


def _interruption(latest: Round) -> Ending | None:
    if latest.cut:
        return _halt(latest.cut.reason, latest.cut.message)
    if reason := latest.reason_for_giving_up:
        return _halt("agent_gave_up", f"The agent gave up: {reason}")
    return None


def _without_a_check(rounds: Sequence[Round]) -> Ending:
    """No check was set, the station cannot write, or the provider failed before anything changed."""
    latest = rounds[-1]
    if latest.cut is None and rounds[0].failure:
        return _halt("read_only", "The check fails, and this station can only diagnose it.")
    if ending := _interruption(latest):
        return ending
    if not (latest.answer or latest.changed):
        return _halt("agent_error", "The agent ended without an answer.")
    return Ending("completed")


def _after_pass(rounds: Sequence[Round]) -> Ending:
    changed = rounds[-1].differs_from_start
    if not rounds[0].passed:
        unexplained = (
            "The check now passes, though no project file changed: it is flaky, or the cause lay outside."
        )
        return Ending("completed") if changed else Ending("completed", "passed_without_changes", unexplained)
    # Green from the start says nothing of whether the work was finished.
    unchanged = _halt("no_changes", "The agent changed nothing.")
    return _interruption(rounds[-1]) or (Ending("completed") if changed else unchanged)


def _after_failure(rounds: Sequence[Round], rules: Rules, exhausted_budget: str | None) -> Ending | None:
    latest, seen = rounds[-1], sightings(rounds)
    assert latest.failure
    cut = latest.cut
    if (
        cut and (latest.provider_failed or seen > 1 or latest.number >= rules.max_rounds)
    ) or latest.reason_for_giving_up:
        return _interruption(latest)
    if latest.failure.gap != "execution" and not rules.force and not _brought_about(rounds):
        return _beyond_the_code(latest.failure)
    if seen >= (limit := max(rules.max_same_failure, 2)):
        blocker = short(latest.failure.fingerprint)
        return _halt("repeated_identical_failure", f"Identical blocker {blocker} recurred {seen} times.")
    if (alike := sightings(rounds, "shape")) > limit:
        return _halt("no_progress", f"The same failure came {alike} times; only its line numbers moved.")
    if exhausted_budget:
        return _halt("budget", exhausted_budget)
    if latest.number >= rules.max_rounds:
        return _halt("max_rounds", f"The check still fails after round {latest.number}, the last allowed.")
    return None


def _brought_about(rounds: Sequence[Round]) -> bool:
    """Whether the agent's edits may be the cause, rather than having only uncovered what was there."""
    first, latest = rounds[0].failure, rounds[-1].failure
    assert latest
    if latest.gap == "transient" or not rounds[-1].differs_from_start:
        return False
    there_before = {(test.id, test.error) for test in first.tests} if first else set()
    return not (latest.tests and there_before.issuperset((test.id, test.error) for test in latest.tests))


def _beyond_the_code(failure: Failure) -> Ending:
    return _halt(GAP_REASONS[failure.gap], f"No edit can mend this: {failure.evidence or failure.headline}")
