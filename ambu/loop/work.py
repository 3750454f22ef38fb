"""Follow what the agent changes, apart from what the check and the user change meanwhile."""

import os

from ambu.loop.journal import Journal
from ambu.records.edits import combined
from ambu.records.model import Edits
from ambu.workspace.snapshots import Snapshots


class Work:
    """Files that change while no tool of the agent's is running are the user's, and are never put back."""

    def __init__(self, snapshots: Snapshots, journal: Journal, artifacts: tuple[str, ...]) -> None:
        self.snapshots, self._journal = snapshots, journal
        self._record, self._label = journal.record, journal.record.task_id
        self._artifacts = {os.path.relpath(snapshots.root / path, snapshots.root) for path in artifacts}
        self._made_by_check: set[str] = set()
        self._edited_by_user: set[str] = set()
        # An artifact is the agent's work even where git ignores it.
        self.start = self._latest = snapshots.take(self._label, including=self._artifacts)

    def files(self) -> list[str]:
        return self.snapshots.files(self._latest)

    def begin_round(self) -> None:
        self._made_by_check |= {path for path, kind in self._advance().items() if kind == "added"}
        self._journal.round.edits = Edits(before=self._latest, after=self._latest)
        self._journal.save()

    def agent_writing(self, writing: bool) -> None:
        if writing != self._record.writing:
            self._attribute()
            self._record.writing = writing
            self._journal.folder.save_record(self._record)
        if writing:
            self._journal.folder.beat()

    def end_round(self) -> Edits:
        """Call it once the agent's processes have ended, and again after changing files on its behalf."""
        edits = self._attribute()
        self._record.writing = False
        self._journal.save()
        return edits

    def differs_from_start(self) -> bool:
        rounds = [each.edits for each in self._record.rounds if each.edits and each.edits.paths]
        return len(rounds) == 1 or bool(rounds and combined(self.snapshots, rounds, label=self._label).paths)

    def keep(self, number: int) -> list[str]:
        """Take back the rounds after `number`. Returns the files left alone as the user edited them too."""
        rounds = [each.edits for each in self._record.rounds if each.edits]
        kept, dropped, shared = rounds[:number], rounds[number:], []
        if any(edits.paths for edits in dropped):
            undone = combined(self.snapshots, dropped, label=self._label)
            shared = sorted(self._edited_by_user.intersection(undone.paths))
            ours = set(undone.paths).difference(shared)
            # So that `agentctl diff --round` holds whatever is in these files now, whoever wrote it.
            last = dropped[-1]
            last.after = self.snapshots.restore(undone.before, ours, label=self._label)
            since = {change.path for change in self.snapshots.changes(undone.after, last.after)}
            last.paths = sorted({*last.paths, *since.intersection(undone.paths)})
        if kept:
            # A check may have reformatted the agent's files, and undo has to know them as they are left.
            touched = sorted({path for edits in kept for path in edits.paths})
            left = Edits(before=self._latest, after=self.snapshots.take(self._label), paths=touched)
            self._record.changes = combined(self.snapshots, [*kept, left], label=self._label)
        else:
            self._record.changes = Edits(before=self.start, after=self.start)
        return shared

    def _attribute(self) -> Edits:
        edits = self._journal.round.edits
        assert edits
        if changed := self._advance():
            if self._record.writing:
                own = changed.keys() - (self._made_by_check - self._artifacts)
            else:
                own = set()
                self._edited_by_user |= changed.keys()
            differing = {change.path for change in self.snapshots.changes(edits.before, self._latest)}
            edits.after, edits.paths = self._latest, sorted(differing & {*edits.paths, *own})
        return edits

    def _advance(self) -> dict[str, str]:
        earlier, self._latest = self._latest, self.snapshots.take(self._label)
        return {change.path: change.kind for change in self.snapshots.changes(earlier, self._latest)}
