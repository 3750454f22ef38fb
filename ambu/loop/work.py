"""Follow what the agent changes, apart from what the check and the user change meanwhile."""

import os
from typing import Literal

from ambu.loop.journal import Journal
from ambu.records.edits import combined
from ambu.records.model import Edits
from ambu.workspace.snapshots import Snapshots

Activity = Literal["idle", "editing", "running programs"]
# What a formatter adds and removes.
LAYOUT = b" \t\r\n\"',;()"


class Work:
    """A file that changes while nothing of the agent's is running is the user's, and is never put back."""

    def __init__(self, snapshots: Snapshots, journal: Journal, artifacts: tuple[str, ...]) -> None:
        self.snapshots, self._journal = snapshots, journal
        self._record, self._label = journal.record, journal.record.task_id
        self._artifacts = {os.path.relpath(snapshots.root / path, snapshots.root) for path in artifacts}
        self._activity: Activity = "idle"
        self._made_by_check: set[str] = set()
        self._written_by_check: set[str] | None = None
        self._edited_by_user: set[str] = set()
        # An artifact is the agent's work even where git ignores it.
        self.start = self._latest = snapshots.take(self._label, including=self._artifacts)

    def files(self) -> list[str]:
        return self.snapshots.files(self._latest)

    def begin_round(self) -> None:
        self._account_for_the_check()
        self._journal.round.edits = Edits(before=self._latest, after=self._latest)
        self._journal.save()

    def agent_is(self, activity: Activity) -> None:
        if activity != self._activity:
            self._attribute()
            self._activity, self._record.writing = activity, activity != "idle"
            self._journal.folder.save_record(self._record)
        if self._record.writing:
            self._journal.folder.beat()

    def end_round(self, activity: Activity | None = None) -> Edits:
        """Once the agent's processes have ended; and as "editing" after changing files on its behalf."""
        self._activity = activity or self._activity
        edits = self._journal.round.edits
        assert edits
        if self._activity != "idle":  # What the user saved meanwhile is seen after the check.
            self._attribute()
        self._activity, self._record.writing = "idle", False
        self._journal.save()
        return edits

    def differs_from_start(self) -> bool:
        rounds = [edits for edits in self._rounds() if edits.paths]
        return len(rounds) == 1 or bool(rounds and combined(self.snapshots, rounds, label=self._label).paths)

    def keep(self, number: int) -> list[str]:
        """Take back the rounds after `number`. Returns the files left alone as the user edited them too."""
        kept, dropped, shared = self._rounds()[:number], self._rounds()[number:], []
        if self._rounds():
            self._account_for_the_check()
        if any(edits.paths for edits in dropped):
            undone = combined(self.snapshots, dropped, label=self._label)
            shared = sorted(self._edited_by_user.intersection(undone.paths))
            self.snapshots.restore(undone.before, set(undone.paths).difference(shared), label=self._label)
            self._advance()
        if kept:
            # A check may have reformatted the agent's files, and undo has to know them as they are left.
            touched = {path for edits in kept for path in edits.paths} - self._edited_by_user
            left = Edits(before=self._latest, after=self._latest, paths=sorted(touched))
            self._record.changes = combined(self.snapshots, [*kept, left], label=self._label)
        else:
            self._record.changes = Edits(before=self.start, after=self.start)
        return shared

    def _rounds(self) -> list[Edits]:
        return [each.edits for each in self._record.rounds if each.edits]

    def _attribute(self) -> None:
        edits = self._journal.round.edits
        assert edits
        changed = set(self._advance())
        if self._activity == "idle":
            self._edited_by_user |= changed
            return
        if self._activity == "running programs":  # Such as the check.
            changed -= self._made_by_check - self._artifacts
        if changed:
            edits.after = self.snapshots.overlay(edits.after, self._latest, changed, label=self._label)
            edits.paths = [change.path for change in self.snapshots.changes(edits.before, edits.after)]

    def _account_for_the_check(self) -> None:
        """The user may save a file while it runs. In doubt, an edit to one of the agent's files is theirs."""
        earlier, changed = self._latest, self._advance()
        self._made_by_check |= {path for path, kind in changed.items() if kind == "added"}
        if self._written_by_check is None:
            self._written_by_check = set(changed)
        agents = {path for edits in self._rounds() for path in edits.paths}
        for path in agents & changed.keys() - self._written_by_check:
            old, new = (self.snapshots.read(snapshot, path) or b"" for snapshot in (earlier, self._latest))
            if old.translate(None, LAYOUT) != new.translate(None, LAYOUT):
                self._edited_by_user.add(path)

    def _advance(self) -> dict[str, str]:
        earlier, self._latest = self._latest, self.snapshots.take(self._label)
        return {change.path: change.kind for change in self.snapshots.changes(earlier, self._latest)}
