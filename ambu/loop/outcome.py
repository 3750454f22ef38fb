"""A run's history as the result that users see."""

from dataclasses import replace

from ambu.loop.decide import Ending, sightings
from ambu.loop.history import History, by_model
from ambu.loop.plan import Plan
from ambu.result import EXIT_CODES, Result


def result_so_far(plan: Plan, history: History) -> Result:
    attempts, spent = history.attempts, history.spent
    return Result(
        status="running",
        agent=plan.station.name,
        model=attempts[-1].model if attempts else history.rules.model or None,
        autonomy=plan.station.autonomy,
        rounds=len(attempts),
        max_rounds=plan.max_rounds,
        check=plan.check,
        eval_artifacts=list(plan.artifacts),
        answer=next((each.answer for each in reversed(attempts) if each.answer), ""),
        resumed_from=plan.resumed_from,
        denied=[denial for each in attempts for denial in each.denied],
        total_tokens=spent.tokens,
        cost=spent.cost,
        models=by_model([spend for each in attempts for spend in each.spend]),
    )


def result_of(plan: Plan, history: History, ending: Ending) -> Result:
    """All but what only the workspace knows. The tests are those of the last check that ran."""
    rounds, kept = history.rounds, ending.keep or 0
    verdicts = [each.verdict for each in rounds if each.verdict]
    last, left = (
        verdicts[-1] if verdicts else None,
        history.verdict_on(kept) if ending.keep is not None else None,
    )
    failure = last.failure if last else None
    spent = rounds[-1].number - rounds[-1].provider_failed
    changing = [each.number for each in rounds if each.attempt and each.attempt.changed]
    would_go_on = ending.status == "blocked" and ending.reason != "needs_review"
    return replace(
        result_so_far(plan, history),
        status=ending.status,
        halt_reason=ending.reason,
        detail=ending.detail,
        exit_code=EXIT_CODES[ending.status],
        rounds=spent,
        rounds_prevented=plan.max_rounds - spent if would_go_on else 0,
        final_check_passed=last.passed if last else None,
        gap_classification=failure.gap if failure else "none" if last else None,
        blocker_fingerprint=failure.fingerprint if failure else None,
        rounds_with_same_blocker=sightings(history) if failure else 0,
        kept_round=kept if changing else None,
        dropped_round=changing[-1] if changing and changing[-1] > kept else None,
        failing_tests=list(last.failing) if last else [],
        known_failures=list(last.known) if last else [],
        flaky_tests=sorted({test for verdict in verdicts for test in verdict.flaky}),
        proved_by=list(left.proved_by) if left else [],
        changed_tests=list(left.changed_tests) if left else [],
        undone=sorted({path for each in rounds for path in each.undone}),
    )
