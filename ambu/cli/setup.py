"""`init`."""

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
        show("Next: `agentctl doctor`, then `inv ambu.repair` or `nox -s ambu_fix`.")
    else:
        show("Ambu is already set up here. Nothing changed.")
    return Exit()
