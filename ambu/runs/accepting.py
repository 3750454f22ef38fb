"""`accept`: put a round's whole work in the tree, whatever the judge said, and run the check."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace

from ambu import events, signals
from ambu.checks.recursion import refuse_nesting
from ambu.errors import AmbuError
from ambu.judge.baseline import without_known
from ambu.judge.comparison import compare
from ambu.judge.verdict import Baseline
from ambu.loop.decide import Ending
from ambu.loop.history import History, Round
from ambu.loop.outcome import result_of
from ambu.loop.plan import Plan
from ambu.loop.rounds import Loop
from ambu.records.changes import StoredWork
from ambu.records.reading import Run, read_baseline, read_run
from ambu.records.recorder import new_task_id, recording
from ambu.result import Result
from ambu.runs.closing import committed, with_workspace
from ambu.runs.resuming import handover, inherit, plan_from, refuse_collisions
from ambu.runs.settling import settle_interrupted
from ambu.runs.setup import open_workspace, rules_for, terms_for
from ambu.text import listed, short_id
from ambu.workspace.edits import paths_of
from ambu.workspace.head import WorkspaceChanged
from ambu.workspace.lock import workspace_lock


def plan_to_accept(run: Run, flags: Mapping[str, object]) -> Plan:
    """No model is called, so the goal needs no approval."""
    return replace(plan_from(run, {**flags, "worktree": False}), requested={})


def accept(plan: Plan, run: Run, number: int | None, listener: events.Listener) -> Result:
    refuse_nesting()
    if plan.runs_nothing:
        chosen = run.round(_last_with_work(run) if number is None else number)
        intent = f"Dry run: would put round {chosen.number} of run {run.id} in your tree, and run the check."
        return replace(plan.decision(), answer=intent)
    task_id = new_task_id()
    with signals.caught(), ExitStack() as stack:
        stack.enter_context(workspace_lock(run.root, task_id))
        notes = settle_interrupted(run.root)
        run = read_run(run.folder)
        chosen = run.round(_last_with_work(run) if number is None else number)
        changes = StoredWork(run)
        mark = changes.before_undoing(chosen.number) if chosen.undone else changes.end_of(chosen.number)
        if not (paths_of(changes.ledger.edits[:mark]) or changes.ledger.inherited):
            raise AmbuError(
                f"Round {chosen.number} of run {run.id} changed nothing. `agentctl show` lists the rounds."
            )
        refuse_collisions(run, changes.files.replay(handover(run, mark, changes.files).wanted).collisions)

        history, redact = History(rules_for(plan, run.summary.model or "")), plan.redactor()
        recorder = stack.enter_context(recording(plan, task_id, history, redact, listener))
        recorder.emit(
            events.RunStarted(
                task_id, plan.station.name, None, f"Accepting round {chosen.number} of {run.id}."
            )
        )
        workspace = open_workspace(plan, recorder, None)
        inherit(workspace, run, mark)
        check = plan.check or ", ".join(plan.artifacts)
        loop = Loop(
            history, workspace, terms_for(plan, workspace, None, redact, recorder.emit), recorder, check
        )
        exit_code = None
        try:
            with signals.cancellable():
                ending = (
                    _check(loop, read_baseline(run.folder) or Baseline()) if check else Ending("completed")
                )
        except signals.Cancelled as signal:
            ending, exit_code = Ending("cancelled"), signal.exit_code
        except WorkspaceChanged as change:
            ending = Ending("blocked", "workspace_changed", f"{change} while the check ran.")
        overruled = " ".join(_overruled(run, chosen))
        result = result_of(
            plan, loop.history, replace(ending, keep=0, detail=f"{overruled} {ending.detail}".strip())
        )
        # Where the work was in the tree already, `undo` is still expected to take it out.
        result = with_workspace(result, workspace, [], with_inherited=not paths_of(workspace.ledger.edits))
        made = chosen.attempt
        result.answer = made.answer if made and not made.reason_for_giving_up else ""
        if chosen.verdict and not result.proved_by and result.status == "completed":
            result.proved_by = list(chosen.verdict.proved_by)
        result.changed_tests = list(chosen.verdict.changed_tests) if chosen.verdict else []
        result.notes, result.exit_code = [*notes, *result.notes], exit_code or result.exit_code
        result.next_step = f"`agentctl undo {short_id(task_id)}` takes it back."
        return recorder.close(committed(result, plan, loop) if plan.settings.commit else result)


def _last_with_work(run: Run) -> int:
    if run.summary.status == "completed" or run.summary.halt_reason == "needs_review":
        return run.rounds[-1].number
    worked = (
        each.number for each in reversed(run.rounds) if each.attempt and (each.attempt.changed or each.undone)
    )
    return next(worked, run.rounds[-1].number)


def _check(loop: Loop, baseline: Baseline) -> Ending:
    assert loop.workspace
    loop.listener.emit(events.CheckStarted(0, loop.check, modified=True))
    trials, known = loop.terms.trials(loop.workspace), loop.terms.may_fail(baseline.outcomes.failed)
    verdict = compare(baseline, without_known(loop.terms, trials.whole(), known), known, None)
    verdict = replace(
        verdict, tree=loop.workspace.mark, seconds=round(trials.seconds, 2), differs=True, is_changed=True
    )
    loop.report(Round(0, None, verdict), None, trials)
    if verdict.failure:
        return Ending("failed", None, "The work is in your tree, but the check fails.")
    return Ending("completed", "known_failures" if verdict.known else None)


def _overruled(run: Run, chosen: Round) -> Iterator[str]:
    verdict = chosen.verdict
    if chosen.undone:
        yield f"Overruled: the undoing of {listed(sorted(chosen.undone))}."
    if verdict and verdict.refusal:
        yield f"Overruled: the refusal, since {verdict.refusal}."
    if verdict and verdict.review:
        yield f"Overruled: the call for review. {verdict.review.partition(chr(10))[0]}"
    if run.dropped(chosen.number):
        yield f"Overruled: the putting back of round {chosen.number}."
    if run.ledger.in_copy:
        yield "The work of the private copy is now in your tree."
