"""Refuse a check that would start Ambu again."""

import os
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from ambu.checks.targets import Target
from ambu.errors import AmbuError
from ambu.process import INSIDE_RUN

# What an Ambu started from inside a run prints; it catches the routes that cannot be read off the command.
ALREADY_RUNNING = "Ambu is already running this command; a check must not start Ambu again"

_COMMANDS = frozenset({"do", "iterate", "run", "repair", "demo", "resume", "accept"})
_TASKS = frozenset({"ambu.repair", "ambu.do"})
_SESSIONS = frozenset({"ambu_fix", "-sambu_fix", "--session=ambu_fix", "--sessions=ambu_fix"})
_STARTERS = {"agentctl": _COMMANDS, "ambu": _COMMANDS, "inv": _TASKS, "invoke": _TASKS, "nox": _SESSIONS}
_WRAPPERS = ("python", "uv", "pipx", "poetry", "pdm", "hatch", "pixi", "env", "time", "exec", "nice")


def refuse_nesting() -> None:
    """Neither the check nor the agent may start a run, or accept or undo one."""
    if os.environ.get(INSIDE_RUN):
        raise AmbuError(f"{ALREADY_RUNNING}.")


def refuse_recursion(targets: Iterable[Target]) -> None:
    for target in targets:
        # Most checks name neither, and so need no shell parser.
        if "ambu" not in target.text and "agentctl" not in target.text:
            continue
        from ambu.shell.commands import simple_commands

        if any(map(_starts_ambu, simple_commands(target.command))):
            raise AmbuError(
                f"The check {target.text!r} would start Ambu again. Name the tests themselves, "
                "as in --check nox:tests or --check 'pytest -q'."
            )


def _starts_ambu(words: Sequence[str]) -> bool:
    names = [PurePosixPath(word).name for word in words]
    wrapped = bool(names) and names[0].startswith(_WRAPPERS)
    for index, name in enumerate(names if wrapped else names[:1]):
        if starters := _STARTERS.get(name):
            rest = words[index + 1 :]
            if starters is _COMMANDS:
                rest = rest[:1]
            elif "--" in rest:
                rest = rest[: rest.index("--")]
            if not starters.isdisjoint(rest):
                return True
    return False
