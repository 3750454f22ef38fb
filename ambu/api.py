"""The one way into a run, for Python and for every front end."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ambu.configuration import load_settings
from ambu.loop.plan import Plan, make_plan
from ambu.result import Result
from ambu.settings import Settings

if TYPE_CHECKING:
    from ambu.events import Listener


def repair(goal: str | None = None, *, on_event: "Listener | None" = None, **settings: object) -> Result:
    """Have the fixer work until the check passes. The keywords are the flags, with `_` for `-`.

    Prints nothing. Raises `AmbuError` for what the command line reports with exit code 2 and one line.
    """
    from ambu.checks.discovery import find_check

    chosen = settings_with_check(settings, {}, find_check)
    return perform(make_plan("repair", [] if goal is None else [goal], chosen), on_event)


def settings_with_check(
    flags: Mapping[str, object], defaults: Mapping[str, object], find_check: Callable[[Path], str] | None
) -> Settings:
    settings = load_settings(flags, defaults)
    if find_check and not (settings.check or settings.eval_artifact):
        return replace(settings, check=(find_check(settings.root),))
    return settings


def perform(plan: Plan, listener: "Listener | None") -> Result:
    if plan.runs_nothing:
        return _preview(plan) if plan.settings.memory_preview and not plan.unapproved else plan.decision()
    from ambu.loop.run import carry_out

    return carry_out(plan, listener or (lambda _: None))


def _preview(plan: Plan) -> Result:
    from ambu.loop import memory as memories
    from ambu.loop.briefing import brief

    redact = plan.redactor()
    with memories.opened(plan, redact) as memory:
        briefing = brief(plan, [], memory.recall(None), redact)
    result = plan.decision()
    return replace(result, answer=briefing, decision={**(result.decision or {}), "briefing": briefing})
