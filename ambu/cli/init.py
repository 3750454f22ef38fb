"""`init`."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ambu.checks.launcher import project_file
from ambu.checks.targets import TaskRunner
from ambu.cli.commands import Call, Exit
from ambu.scaffold import initialize
from ambu.text import show, show_json

_FRONT_ENDS: dict[TaskRunner, str] = {"inv": "ambu.repair", "nox": "-s ambu_fix"}


def init(call: Call) -> Exit:
    given = call.arguments
    root = Path(given.get("workspace", "."))
    diffs = initialize(root, check=given.get("check", ()), skill="skill" in given, github="github" in given)
    if "json" in given:
        show_json({"changes": [{"path": path, "diff": diff} for path, diff in diffs.items()]}, indent=2)
    elif diffs:
        show("\n".join(diffs.values()))
        show(f"Next: `agentctl doctor`, then {' or '.join(_ways_to_repair(root.resolve()))}.")
    else:
        show("Ambu is already set up here. Nothing changed.")
    return Exit()


def _ways_to_repair(root: Path) -> Iterator[str]:
    """An `inv` or `nox` from another environment cannot import Ambu, so it has no such command."""
    yield "`agentctl repair`"
    for program, arguments in _FRONT_ENDS.items():
        found = project_file(program, root) and shutil.which(program)
        if found and Path(found).resolve().is_relative_to(Path(sys.prefix).resolve()):
            yield f"`{program} {arguments}`"
