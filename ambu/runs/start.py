"""Start OpenCode before anything else: it takes a second, during which the rest of Ambu loads."""

from contextlib import ExitStack
from typing import TYPE_CHECKING

from ambu import events, signals
from ambu.checks.recursion import refuse_nesting
from ambu.loop.plan import Plan
from ambu.opencode import driver as opencode
from ambu.paths import unwritable_state
from ambu.result import Result

if TYPE_CHECKING:
    from ambu.records.reading import Run


def carry_out(plan: Plan, listener: events.Listener, resumed: "Run | None" = None) -> Result:
    refuse_nesting()
    with signals.caught(), ExitStack() as resources:
        try:
            copy = None
            if plan.settings.worktree:
                from ambu.workspace.copies import private_copy

                with signals.cancellable():
                    copy = resources.enter_context(private_copy(plan.settings.root))
            folder = copy.root if copy else plan.settings.root
            try:
                driver = resources.enter_context(opencode.started(plan.station, plan.settings, folder))
            except OSError as error:
                raise unwritable_state(error) from error
            from ambu.runs.session import run_to_its_end

            return run_to_its_end(plan, driver, listener, resources, copy, resumed)
        except signals.Cancelled as signal:  # Before there was a record
            return Result(status="cancelled", agent=plan.station.name, model=None, exit_code=signal.exit_code)
