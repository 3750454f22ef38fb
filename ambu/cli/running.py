"""`do`, `iterate`, `repair`, `run`, `resume` and `accept`."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ambu.api import perform, settings_with_check
from ambu.cli.commands import Call, Exit
from ambu.errors import AmbuError
from ambu.loop.plan import MAX_PROMPT_CHARACTERS, Mode, Plan, make_plan
from ambu.result import Result
from ambu.text import one_line, show, show_json, warn

if TYPE_CHECKING:
    from ambu.events import Listener
    from ambu.records.reading import Run


def start(call: Call) -> Exit:
    if call.command == "run" and {"check", "eval_artifact"} & call.flags.keys():
        raise AmbuError("`run` dispatches once and runs no check. Use `agentctl iterate` for a check.")
    find_check = call.find_check or (_find_check if call.command == "repair" else None)
    with _verbose_log() as log_for:
        settings = settings_with_check(call.flags, call.defaults, find_check)
        plan = make_plan(cast(Mode, call.command), _with_stdin(call.words, call.command), settings)
        log_for(plan)
        return _run_and_print(plan, partial(perform, plan))


def resume(call: Call) -> Exit:
    from ambu.runs.resuming import plan_to_resume

    with _verbose_log() as log_for:
        run = _stored_run(call)
        plan = plan_to_resume(run, call.flags, call.arguments.get("hint", ""))
        log_for(plan)
        return _run_and_print(plan, partial(perform, plan, resumed=run))


def accept(call: Call) -> Exit:
    from ambu.records.changes import refuse_if_others_wait
    from ambu.runs import accepting

    with _verbose_log() as log_for:
        number, run = call.whole_number("round"), _stored_run(call)
        if not call.words:
            refuse_if_others_wait(run, "accept")
        plan = accepting.plan_to_accept(run, call.flags)
        log_for(plan)
        return _run_and_print(plan, partial(accepting.accept, plan, run, number))


def _stored_run(call: Call) -> "Run":
    from ambu.cli.selection import chosen_run
    from ambu.records.reading import read_run

    return read_run(chosen_run(call))


def _run_and_print(plan: Plan, act: "Callable[[Listener], Result]") -> Exit:
    settings = plan.settings
    warn(plan.warnings)
    result = act(lambda _: None) if plan.runs_nothing else _watch(plan, act)
    if result.status == "approval_required":
        show(f"ambu: {result.detail}", sys.stderr)
    if settings.events:
        show_json({"event": "result", **result.as_json()})
    elif settings.json:
        show_json(result.as_json(), indent=2)
    elif text := "\n".join(_for_a_person(result)):
        show(text)
    return Exit(result.exit_code or 0, ": ".join(filter(None, (result.status, result.halt_reason))))


def _find_check(root: Path) -> str:
    from ambu.checks.discovery import find_check

    return find_check(root)


def _with_stdin(words: list[str], command: str) -> list[str]:
    """Stdin is read only for `-`: a supervisor may leave it open for ever."""
    if words[-1:] != ["-"] or len(words) > (2 if command in ("iterate", "run") else 1):
        return words
    data = sys.stdin.buffer.read(4 * MAX_PROMPT_CHARACTERS + 4)
    return [*words[:-1], data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")]


def _watch(plan: Plan, act: "Callable[[Listener], Result]") -> Result:
    from ambu.cli.progress import progress

    with progress(as_json_lines=plan.settings.events) as listener:
        result = act(listener)
    if plan.settings.json or plan.settings.events:
        from ambu.records.console import result_lines

        show("\n".join(result_lines(result)), sys.stderr)
    if os.environ.get("GITHUB_STEP_SUMMARY") or os.environ.get("GITHUB_OUTPUT"):
        from ambu.records.github import publish

        publish(result)
    return result


def _for_a_person(result: Result) -> Iterator[str]:
    if result.answer:
        yield f"{result.answer}\n"
    if result.decision is None:
        from ambu.records.console import result_lines

        yield from result_lines(result)
    elif result.status == "dry_run_ok" and not result.answer:
        yield from _decision_lines(result.decision)


def _decision_lines(decision: dict[str, Any]) -> Iterator[str]:
    model = decision["model"] or "the model that OpenCode picks"
    yield f"Dry run: would dispatch {decision['agent']} ({decision['autonomy']}) on {model}."
    yield f"Why: {decision['routing']['reason']}"
    checks = ", ".join(filter(None, [decision["check"], *decision["eval_artifacts"]]))
    yield (
        f"Check: {checks}. Rounds allowed: {decision['max_rounds']}." if checks else "No check: one dispatch."
    )
    if decision["approval_capabilities"]:
        yield f"Approved: {', '.join(decision['approval_capabilities'])}"


class _VerboseHandler(logging.Handler):
    """Holds its lines back until the settings have said whether they are wanted, and what the secrets are."""

    def __init__(self) -> None:
        super().__init__()
        self.held: list[logging.LogRecord] = []
        self.redact: Callable[[str], str] | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if self.redact:
            part = record.name.removeprefix("ambu.").partition(".")[0]
            show(f"[{part}] {one_line(self.redact(record.getMessage()), 1000)}", sys.stderr)
        else:
            self.held.append(record)


@contextmanager
def _verbose_log() -> Iterator[Callable[[Plan], None]]:
    """`--verbose`: the `ambu` logger on stderr. Call what it yields with the plan, once there is one."""
    logger, handler = logging.getLogger("ambu"), _VerboseHandler()
    level, propagate = logger.level, logger.propagate

    def stop() -> None:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate

    def go_on(plan: Plan) -> None:
        if not plan.settings.verbose:
            return stop()
        handler.redact = plan.redactor()
        for record in handler.held:
            handler.emit(record)
        return None

    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    logger.propagate = False  # nox prints whatever reaches the root logger, unredacted.
    try:
        yield go_on
    finally:
        stop()
