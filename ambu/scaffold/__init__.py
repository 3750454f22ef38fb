"""Set a project up for Ambu: `agentctl init`."""

from collections.abc import Sequence
from pathlib import Path

from ambu.checks.launcher import project_file
from ambu.checks.recursion import refuse_recursion
from ambu.checks.targets import parse_target
from ambu.errors import AmbuError, not_a_folder
from ambu.scaffold.edits import Edit, apply
from ambu.scaffold.extras import skill_file, workflow_file
from ambu.scaffold.settings_file import settle_check
from ambu.scaffold.wiring import is_python_project, wire_noxfile, wire_tasks

__all__ = ["Edit", "initialize"]


def initialize(
    root: Path, *, check: Sequence[str] = (), skill: bool = False, github: bool = False
) -> list[Edit]:
    """Write what is missing and return what changed. Every edit is planned before the first is made."""
    root = root.resolve()
    if not root.is_dir():
        raise not_a_folder(root)
    refuse_recursion([parse_target(text) for text in check])
    try:
        checks, planned = settle_check(root, check)
        is_python = is_python_project(root, checks)
        has_sessions = is_python or project_file("nox", root) is not None
        if is_python or project_file("inv", root):
            planned |= wire_tasks(root)
        if has_sessions:
            planned |= wire_noxfile(root, checks)
        if skill:
            planned |= skill_file(root)
        if github:
            planned |= workflow_file(root, has_sessions=has_sessions)
        return apply(root, planned)
    except OSError as error:
        raise AmbuError(
            f"Cannot set up {error.filename}: {error.strerror}. Mend that, and run init again."
        ) from error
