"""Several rounds' edits as one change."""

from collections.abc import Sequence

from ambu.records.model import Edits
from ambu.workspace.snapshots import Snapshots


def combined(snapshots: Snapshots, rounds: Sequence[Edits], *, label: str) -> Edits:
    """Each path goes from how the agent first found it to how it last left it. No other path differs."""
    before, touched = rounds[0].before, set(rounds[0].paths)
    for edits in rounds[1:]:
        if first_touched := set(edits.paths) - touched:
            before = snapshots.overlay(before, edits.before, first_touched, label=label)
            touched |= first_touched
    after = before
    for edits in rounds:
        if edits.paths:
            after = snapshots.overlay(after, edits.after, edits.paths, label=label)
    return Edits(
        before=before, after=after, paths=[change.path for change in snapshots.changes(before, after)]
    )
