"""One run from its first check to its result, closed in order however it ends."""

from contextlib import ExitStack, suppress
from functools import partial

from ambu import events, signals, templating
from ambu.errors import AmbuError
from ambu.guard.guard import Guard
from ambu.judge.baseline import SLOW_SECONDS
from ambu.loop.attempt import Agent
from ambu.loop.briefing import TEMPLATE, Situation, brief, reminder
from ambu.loop.decide import Ending, Next, decide, halt, keeping
from ambu.loop.history import History
from ambu.loop.plan import Plan
from ambu.loop.rounds import Loop
from ambu.opencode.driver import Driver
from ambu.prompts.goals import git_work
from ambu.records.reading import Run
from ambu.records.recorder import new_task_id, recording
from ambu.result import Result
from ambu.runs import memory as memories
from ambu.runs import resuming
from ambu.runs.closing import conclude
from ambu.runs.settling import settle_interrupted
from ambu.runs.setup import open_workspace, rules_for, terms_for
from ambu.workspace.copies import Copy
from ambu.workspace.head import WorkspaceChanged
from ambu.workspace.lock import workspace_lock


def run_to_its_end(
    plan: Plan,
    driver: Driver,
    listener: events.Listener,
    stack: ExitStack,
    copy: Copy | None,
    resumed: Run | None,
) -> Result:
    task_id, root, redact = new_task_id(), plan.settings.root, plan.redactor()
    notes = []
    if plan.station.writes and not copy:
        stack.enter_context(workspace_lock(root, task_id))
        notes = settle_interrupted(root)
    resumption = resumed and resuming.prepare(resumed, copy)
    with signals.cancellable():
        history = History(
            rules_for(plan, driver.default_model(), is_finished=bool(resumption and resumption.is_finished))
        )
    recorder = stack.enter_context(recording(plan, task_id, history, redact, listener))
    memory = stack.enter_context(memories.opened(plan, redact, task_id))
    check = plan.check or ", ".join(plan.artifacts)
    loop = Loop(history, None, terms_for(plan, None, copy, redact, recorder.emit), recorder, check)
    close = partial(conclude, plan, loop, recorder, notes)
    try:
        with signals.cancellable():
            recorder.emit(
                events.RunStarted(task_id, plan.station.name, history.rules.model, plan.routing.reason)
            )
            for note in notes:
                recorder.emit(events.Notice(note))
            if plan.station.writes:
                loop.workspace = open_workspace(plan, recorder, copy)
                loop.terms = terms_for(plan, loop.workspace, copy, redact, recorder.emit)
            if resumption:
                resumption.begin(loop, plan)
            elif check:
                expected = _expected_failures(plan, loop, memory)
                stack.callback(templating.prepare(TEMPLATE).join)
                loop.check_the_start(expected)
            if copy and loop.workspace and isinstance(decide(loop.history), Next):
                from ambu.judge.isolation import prove_copy_is_judged

                prove_copy_is_judged(loop.workspace, loop.baseline, loop.terms)

            def briefing(situation: Situation) -> str:
                verdict = situation.history.verdict_on(situation.step.base)
                recalled = memory.recall(verdict.failure if verdict else None)
                earlier = resumption.tried if resumption else ()
                return brief(
                    plan,
                    situation,
                    checker=loop.terms.checker,
                    earlier=earlier,
                    notes=recalled,
                    last_passed=memory.last_passed(),
                    redact=redact,
                )

            ending = loop.run(_agent(plan, loop, driver, copy), plan.station.name, briefing)
    except signals.Cancelled as signal:
        return close(keeping(loop.history, Ending("cancelled")), exit_code=signal.exit_code)
    except WorkspaceChanged as change:
        detail = f"{change} during the run. Nothing was written over that, and nothing is claimed."
        return close(keeping(loop.history, halt("workspace_changed", detail)))
    except Exception as error:
        with suppress(AmbuError):  # The first error is the one to report.
            close(keeping(loop.history, Ending("failed", "agent_error", str(error))), exit_code=2)
        if isinstance(error, AmbuError):
            raise AmbuError(redact(str(error))) from None
        raise
    driver.dismiss()
    if ending.reason != "passed_without_changes":
        memory.remember(loop.history, worked=ending.status == "completed")
    if memory.problem:
        recorder.emit(events.Notice(memory.problem))
    return close(ending)


def _expected_failures(plan: Plan, loop: Loop, memory: memories.Memory) -> list[str]:
    """What failed last time. Only a plain repair can do without the rest of the suite at round 0."""
    settings = plan.settings
    if (
        not (loop.workspace and loop.history.rules.needs_only_a_pass)
        or settings.known_failure
        or plan.artifacts
    ):
        return []
    last = memory.last_check()
    if last and last.seconds < SLOW_SECONDS:
        return []
    return loop.terms.checker.cached_failures() or list(last.failing if last else ())


def _agent(plan: Plan, loop: Loop, driver: Driver, copy: Copy | None) -> Agent:
    workspace, settings, lifted = loop.workspace, plan.settings, git_work(f"{plan.goal}\n\n{plan.hint}")
    folder = copy.root if copy else settings.root
    guard = Guard(
        folder,
        approved=frozenset(settings.approve),
        writable=plan.station.writes,
        redactor=plan.redactor(),
        git_work=lifted,
        uncovered=workspace.is_too_big_to_save if workspace else lambda _: False,
    )
    if workspace:
        workspace.agent_may_move_head = bool(
            lifted or {"git_push", "destructive_delete"}.intersection(settings.approve)
        )

    def tainted(named: frozenset[str]) -> list[str]:
        from ambu.judge.judging import would_undo

        return would_undo(workspace, loop.baseline, loop.terms, named) if workspace else []

    return Agent(
        driver,
        guard,
        folder,
        copy.environment if copy else {},
        loop.listener,
        loop.store,
        plan.redactor(),
        tainted,
        reminder,
    )
