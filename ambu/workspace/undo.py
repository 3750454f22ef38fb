"""Taking back one run's changes, and nobody else's."""

from dataclasses import dataclass

from ambu.errors import AmbuError
from ambu.workspace.restoring import name_some
from ambu.workspace.snapshots import Snapshots


@dataclass(frozen=True)
class Reverted:
    """Reverting `before` and `after` in turn undoes the undo."""

    paths: list[str]
    before: str
    after: str


def revert(snapshots: Snapshots, before: str, after: str, *, label: str) -> Reverted:
    """Put back the paths that differ between two snapshots, unless one was edited since `after`."""
    changed = {change.path for change in snapshots.changes(before, after)}
    current = snapshots.take(label, including=changed)
    pending = changed & snapshots.differing(current, before)
    edited = (pending & snapshots.differing(current, after)) | snapshots.displaced(current, before, pending)
    if edited:
        raise AmbuError(
            f"Nothing was undone: {name_some(edited)} changed after the run. "
            "Set those edits aside first, or take back parts by hand from `agentctl diff`."
        )
    if not pending:
        return Reverted([], current, current)
    current = snapshots.restore(before, pending, label=label)
    # Not a fresh snapshot: what someone else saves meanwhile is no part of this undo.
    return Reverted(sorted(pending), current, snapshots.overlay(current, before, pending, label=label))
