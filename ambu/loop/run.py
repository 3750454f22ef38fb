"""Open what a run needs, run the loop, and close it all again however it ends."""

import os
from contextlib import ExitStack, suppress

from ambu import events
from ambu.checks.recursion import ALREADY_RUNNING
from ambu.errors import AmbuError
from ambu.loop.plan import Plan
from ambu.loop.signals import Cancelled, Signals
from ambu.opencode import driver as opencode
from ambu.paths import unwritable_state
from ambu.process import INSIDE_RUN
from ambu.result import Result


def carry_out(plan: Plan, listener: events.Listener) -> Result:
    if os.environ.get(INSIDE_RUN):
        raise AmbuError(f"{ALREADY_RUNNING}.")
    signals = Signals()
    with signals.caught(), ExitStack() as resources:
        try:
            driver = resources.enter_context(
                opencode.started(plan.station, plan.settings, plan.settings.root)
            )
        except OSError as error:
            raise unwritable_state(error) from error
        return _run(plan, driver, listener, signals, resources)


def _run(
    plan: Plan, driver: opencode.Driver, listener: events.Listener, signals: Signals, stack: ExitStack
) -> Result:
    # Imported only now, while OpenCode is starting on another core.
    from ambu.loop import journal as journals
    from ambu.loop import memory as memories
    from ambu.loop.rounds import Loop
    from ambu.loop.stop import Ending
    from ambu.loop.verdict import conclude
    from ambu.workspace.lock import workspace_lock

    task_id = journals.new_task_id()
    if plan.station.writes:
        stack.enter_context(workspace_lock(plan.settings.root, task_id))
    try:
        with signals.cancellable():
            model = driver.default_model()
    except Cancelled as signal:
        return Result(status="cancelled", agent=plan.station.name, model=None, exit_code=signal.exit_code)
    journal = stack.enter_context(journals.opened(plan, task_id, listener))
    memory = stack.enter_context(memories.opened(plan, journal.redact, task_id))
    loop = Loop(plan, driver, journal, memory)
    try:
        with signals.cancellable():
            journal.emit(events.RunStarted(task_id, plan.station.name, model, plan.routing.reason))
            ending = loop.run()
    except Cancelled as signal:
        return conclude(plan, loop, journal, Ending("cancelled"), exit_code=signal.exit_code)
    except Exception as error:
        with suppress(AmbuError):  # The first error is the one to report.
            conclude(plan, loop, journal, Ending("failed", "agent_error", str(error)), exit_code=2)
        if isinstance(error, AmbuError):
            raise AmbuError(journal.redact(str(error))) from None
        raise
    driver.dismiss()
    if ending.reason != "passed_without_changes":
        memory.remember(loop.rounds, worked=ending.status == "completed")
    if memory.problem:
        journal.emit(events.Notice(memory.problem))
    return conclude(plan, loop, journal, ending)
