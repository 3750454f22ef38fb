"""Ask a project's tasks and sessions which check it has, and whether a named one can run."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from ambu.checks.conventions import usual_command
from ambu.checks.host import host_file
from ambu.checks.launcher import Launcher, is_for_invoke
from ambu.checks.output import Job
from ambu.checks.targets import Target, TaskRunner, parse_target
from ambu.errors import AmbuError

_NAMES = ("test", "tests")
_NOX_SESSION = regex.compile(
    r"^[*-] ([^(\n]+?)(?:-((?:python|pypy-?)?\d[\d.]*t?))?(?:\(.*| -> .*)?$", regex.MULTILINE
)
_LIST_SECONDS = 120
_MOST_NAMES_SHOWN = 12
_LIST_ARGUMENTS: dict[TaskRunner, tuple[str, ...]] = {
    # Completion gives every name that can be typed, aliases and default tasks included.
    "inv": ("--complete", "--", "inv"),
    # The JSON listing of nox before 2026.4.10 leaves out the sessions that do not run by default.
    "nox": ("--list", "--no-color"),
}


class _Listing(NamedTuple):
    names: list[str]
    summary: str
    broken: bool = False
    variants: Sequence[tuple[str, str]] = ()
    """Each nox session's name and its Python, or an empty one."""


def find_check(root: Path, *, first: TaskRunner = "inv") -> str:
    """The project's task or nox session named `test` or `tests`."""
    summaries = []
    for tool in sorted(_LIST_ARGUMENTS, key=lambda tool: tool != first):
        listing = _listing(tool, root)
        if name := next((name for name in _NAMES if name in listing.names), None):
            return f"{tool}:{name}"
        summaries.append(listing.summary)
        if listing.broken:
            break  # It may well hold the test task, so the other tool's is no safe choice.
    example = usual_command(root) or "pytest"
    raise AmbuError(
        f"No check is set, and no task or session is named test or tests ({'; '.join(summaries)}). "
        f"Choose one with --check inv:TASK, --check nox:SESSION or --check {example!r}."
    )


def guess_check(root: Path) -> str | None:
    """A check that can run on this machine, for `init` to record."""
    try:
        check = find_check(root)
    except AmbuError:
        return usual_command(root)
    return runnable_variant(parse_target(check), root) or check


def unknown_name(target: Target, root: Path) -> str | None:
    """Why a task or session cannot be run, if the project has none of that name."""
    if target.kind == "shell" or target.options:
        return None
    listing = _listing(target.kind, root)
    variants = (f"{name}-{python}" for name, python in listing.variants)
    known = {name.replace("_", "-") for name in (*listing.names, *variants)}
    if target.name.partition("(")[0].replace("_", "-") in known:
        return None
    return f"{target.text} is not found ({listing.summary})"


def runnable_variant(target: Target, root: Path) -> str | None:
    """The check to use in place of a nox session that needs a Python which is not on PATH."""
    if target.kind != "nox" or target.options:
        return None
    variants = _listing("nox", root).variants
    pythons = [python for name, python in variants if python and name == target.name]
    found = [python for python in pythons if _starts(python, root)]
    return f"nox:{target.name}-{found[-1]}" if found and found != pythons else None


def _starts(python: str, root: Path) -> bool:
    """Being on PATH is not enough: a version manager has a shim for every Python, selected or not."""
    program = shutil.which(f"python{python}" if python[:1].isdigit() else python)
    return bool(program and Job(root, os.environ, _LIST_SECONDS).run([program, "-V"], python).passed)


def _listing(tool: TaskRunner, root: Path) -> _Listing:
    launcher = Launcher(tool, root)
    if launcher.file is None:
        return _Listing([], "no noxfile.py" if tool == "nox" else "no tasks.py")
    if tool == "inv" and launcher.file != host_file(tool) and not is_for_invoke(launcher.file):
        return _Listing([], "the tasks module is not invoke's")
    env = {name: value for name, value in os.environ.items() if name not in ("NOXPYTHON", "NOXSESSION")}
    output = launcher.run(_LIST_ARGUMENTS[tool], Job(root, env, _LIST_SECONDS), tool)
    if not output.passed and "No sessions found" not in output.stderr:
        cause = "timed out" if output.timed_out else output.last_error
        return _Listing([], f"{launcher.file.name} does not load: {cause}", broken=True)
    # What comes before the list is the noxfile's own: its docstring, or what it prints as it loads.
    listed = output.stdout.rpartition("Sessions defined in ")[2]
    variants = list(dict.fromkeys(_NOX_SESSION.findall(listed))) if tool == "nox" else []
    names = [name for name, _ in variants] if tool == "nox" else output.stdout.splitlines()
    names = [name for name in dict.fromkeys(names) if name != "ambu_fix" and not name.startswith("ambu.")]
    shown = ", ".join(names[:_MOST_NAMES_SHOWN]) + (", ..." if len(names) > _MOST_NAMES_SHOWN else "")
    kind = "nox sessions" if tool == "nox" else "invoke tasks"
    return _Listing(names, f"{kind}: {shown or 'none'}", variants=variants)
