"""Close a run: leave the right files in the workspace, and say what happened and what to do next."""

from dataclasses import replace

from ambu import events
from ambu.errors import AmbuError
from ambu.loop import stop
from ambu.loop.journal import Journal
from ambu.loop.plan import Plan
from ambu.loop.progress import best_round, sightings
from ambu.loop.rounds import Loop
from ambu.loop.stop import Ending
from ambu.result import EXIT_CODES, Result

NEXT_STEPS = {
    "max_rounds": "Run it again with a higher --max-rounds, or read `agentctl show {id}`.",
    "budget": "Raise that limit, or see where it went with `agentctl logs {id} --file transcript`.",
    "timeout": "Raise that limit, or see where it stalled with `agentctl logs {id} --file transcript`.",
    "agent_error": "Check the model and its login with `agentctl doctor`, or choose another with --model.",
    "no_changes": "Read the agent's answer, then say more exactly what should change.",
    "read_only": "To have it repaired, run it again with --agent fixer.",
    "repeated_identical_failure": "Add a hint or try another --model, after `agentctl show {id}`.",
    "no_progress": "Add a hint or try another --model, after `agentctl show {id}`.",
    "transient": "Run it again later, or set `fallback_models` if it was the provider that failed.",
    "check_tampered": "If a test or the check is wrong, run it again with --allow-edit GLOB. "
    "`agentctl show {id}` has the details.",
    "agent_gave_up": "Remove the obstacle that the agent names; `agentctl show {id}` has its words.",
    "passed_without_changes": "Run the check a few more times to see whether it is flaky.",
}
FORCE_HINT = "Pass --force to dispatch anyway; `agentctl logs {id}` has the output."
CHANGES_HINT = "Review it with `agentctl diff {id}`; `agentctl undo {id}` takes it back."


def conclude(
    plan: Plan, loop: Loop, journal: Journal, ending: Ending, *, exit_code: int | None = None
) -> Result:
    loop.review_edits()
    kept = _leave_workspace(plan, loop, journal, ending)
    latest = loop.rounds[-1]
    judged = next((each for each in reversed(loop.rounds) if each.checked), None)
    failure = judged.failure if judged else None
    spent = latest.number - latest.provider_failed
    dropped = [each.number for each in loop.rounds if each.changed and each.number > (kept or 0)]
    changed = journal.record.changes.paths if journal.record.changes else []
    result = replace(
        journal.result_so_far(),
        status=ending.status,
        halt_reason=ending.reason,
        detail=journal.redact(ending.detail),
        rounds=spent,
        rounds_prevented=plan.max_rounds - spent if ending.status == "blocked" else 0,
        final_check_passed=judged.passed if judged else None,
        gap_classification=failure.gap if failure else "none" if judged else None,
        blocker_fingerprint=failure.fingerprint if failure else None,
        rounds_with_same_blocker=sightings(loop.rounds) if failure else 0,
        changed_files=changed,
        kept_round=kept,
        dropped_round=dropped[-1] if dropped else None,
        next_step=_next_step(ending, loop, bool(changed), journal.record.task_id),
        exit_code=EXIT_CODES[ending.status] if exit_code is None else exit_code,
    )
    journal.folder.save_record(journal.record)
    journal.folder.save_result(journal.record, result)
    return result


def _leave_workspace(plan: Plan, loop: Loop, journal: Journal, ending: Ending) -> int | None:
    """The round that was kept, or None if the agent changed nothing."""
    if not loop.work:
        return None
    # With no check, there is nothing to call one round better than another by.
    choose = ending.status != "completed" and plan.settings.keep == "best" and plan.checked
    kept = best_round(loop.rounds) if choose else loop.rounds[-1].number
    try:
        shared = loop.work.keep(kept)
    except AmbuError as error:
        journal.emit(events.Notice(f"The last round's edits stay. {error}"))
        kept = loop.rounds[-1].number
        shared = loop.work.keep(kept)
    if shared:
        journal.emit(
            events.Notice(f"Not put back, because you edited them during the run: {', '.join(shared)}")
        )
    return kept if any(each.changed for each in loop.rounds) else None


def _next_step(ending: Ending, loop: Loop, changed: bool, task_id: str) -> str | None:
    latest = loop.rounds[-1]
    if ending.reason in stop.GAP_REASONS.values() and latest.failure and not latest.cut:
        return f"{latest.failure.next_step} {FORCE_HINT.format(id=task_id)}".strip()
    fallback = "See what it did with `agentctl show {id}`." if ending.status != "completed" else None
    step = NEXT_STEPS.get(ending.reason or "") or (CHANGES_HINT if changed else fallback)
    return step and step.format(id=task_id)
