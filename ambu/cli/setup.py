"""`init`."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ambu.cli.commands import Call, Exit
from ambu.scaffold import initialize
from ambu.text import show, show_json


def init(call: Call) -> Exit:
    given = call.arguments
    edits = initialize(
        Path(given.get("workspace", ".")),
        check=given.get("check", ()),
        skill="skill" in given,
        github="github" in given,
    )
    if "json" in given:
        show_json({"changes": [{"path": str(edit.path), "diff": edit.diff} for edit in edits]}, indent=2)
    elif edits:
        show("\n".join(edit.diff for edit in edits))
        show(f"Next: `agentctl doctor`, then {' or '.join(_ways_to_repair())}.")
    else:
        show("Ambu is already set up here. Nothing changed.")
    return Exit()


def _ways_to_repair() -> Iterator[str]:
    """An `inv` or `nox` from another environment cannot import Ambu, so it has no such command."""
    yield "`agentctl repair`"
    for program, arguments in (("inv", "ambu.repair"), ("nox", "-s ambu_fix")):
        if (found := shutil.which(program)) and Path(found).resolve().is_relative_to(
            Path(sys.prefix).resolve()
        ):
            yield f"`{program} {arguments}`"
