"""The one way into a run, for Python and for every front end."""

import logging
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
    from ambu.records.reading import Run

# nox prints every level that reaches the root logger, and only `--verbose` redacts Ambu's debug lines.
_logger = logging.getLogger("ambu")
_logger.setLevel(_logger.level or logging.INFO)


def repair(goal: str | None = None, *, on_event: "Listener | None" = None, **settings: object) -> Result:
    """Have the fixer work until the check passes. The keywords are the flags, with `_` for `-`.

    Prints nothing. Raises `AmbuError` for what the command line reports with exit code 2 and one line.
    """
    from ambu.checks.discovery import find_check

    chosen = settings_with_check(settings, {}, find_check)
    return perform(make_plan("repair", [] if goal is None else [goal], chosen), on_event)


def resume(
    task_id: str | None = None, *, hint: str = "", on_event: "Listener | None" = None, **settings: object
) -> Result:
    """Go on with a run that did not complete: by default, the workspace's latest."""
    from ambu.runs.resuming import plan_to_resume

    run = _stored_run(task_id, settings)
    return perform(plan_to_resume(run, settings, hint), on_event, run)


def accept(
    task_id: str | None = None,
    *,
    round: int | None = None,
    on_event: "Listener | None" = None,
    **settings: object,
) -> Result:
    """Put a round's whole work in the tree, whatever the judge said, and run the check. Calls no model."""
    from ambu.records.changes import refuse_if_others_wait
    from ambu.runs import accepting

    run = _stored_run(task_id, settings)
    if not task_id:
        refuse_if_others_wait(run, "accept")
    return accepting.accept(accepting.plan_to_accept(run, settings), run, round, on_event or (lambda _: None))


def _stored_run(task_id: str | None, settings: Mapping[str, object]) -> "Run":
    from ambu.records import catalog
    from ambu.records.reading import read_run

    if task_id:
        return read_run(catalog.by_id(task_id))
    return read_run(catalog.latest(catalog.workspace_with_runs(settings.get("workspace"))))


def settings_with_check(
    flags: Mapping[str, object], defaults: Mapping[str, object], find_check: Callable[[Path], str] | None
) -> Settings:
    settings = load_settings(flags, defaults)
    if find_check and not (settings.check or settings.eval_artifact):
        return replace(settings, check=(find_check(settings.root),))
    return settings


def perform(plan: Plan, listener: "Listener | None", resumed: "Run | None" = None) -> Result:
    if plan.runs_nothing:
        return _preview(plan) if plan.settings.memory_preview and not plan.unapproved else plan.decision()
    from ambu.runs.start import carry_out

    return carry_out(plan, listener or (lambda _: None), resumed)


def _preview(plan: Plan) -> Result:
    from ambu.loop.briefing import Situation, brief
    from ambu.loop.decide import Next
    from ambu.loop.history import History, Rules
    from ambu.runs import memory as memories

    redact = plan.redactor()
    with memories.opened(plan, redact) as memory:
        briefing = brief(
            plan,
            Situation(History(Rules()), Next(0, "", plan.hint)),
            notes=memory.recall(None),
            redact=redact,
        )
    result = plan.decision()
    return replace(result, answer=briefing, decision={**(result.decision or {}), "briefing": briefing})
