"""What a stored run changed, and taking that back."""

from pathlib import Path

from ambu.errors import AmbuError
from ambu.records.edits import combined
from ambu.records.folder import RunFolder
from ambu.records.model import Edits
from ambu.records.reading import Run, read_run
from ambu.workspace.lock import workspace_lock
from ambu.workspace.snapshots import Snapshots
from ambu.workspace.undo import revert


class Changes:
    """None stands for no change, which needs no snapshot to tell."""

    def __init__(self, run: Run) -> None:
        self.snapshots, self._run = Snapshots(run.root), run
        if run.summary.status == "interrupted" and run.record.writing:
            self._add_unrecorded_edits()

    def left(self) -> Edits | None:
        """What the run left in the workspace, or has changed so far."""
        record = self._run.record
        edits = record.changes or self._of_rounds(1, len(record.rounds))
        return edits if edits and edits.paths else None

    def of_round(self, number: int) -> Edits | None:
        """A dropped round comes with those dropped before it, so that it applies to what the run left."""
        own, kept = self._run.round(number).edits, self._run.summary.kept_round
        edits = self._of_rounds(kept + 1, number) if kept is not None and number > kept else own
        return edits if edits and edits.paths else None

    def patch(self, edits: Edits | None) -> bytes:
        return self.snapshots.patch(edits.before, edits.after, edits.paths) if edits else b""

    def _of_rounds(self, first: int, last: int) -> Edits | None:
        rounds = self._run.record.rounds[first : last + 1]
        edits = [each.edits for each in rounds if each.edits and each.edits.paths]
        return combined(self.snapshots, edits, label=self._run.id) if edits else None

    def _add_unrecorded_edits(self) -> None:
        """A tool was running at the kill. Its edits are those made up to the last heartbeat."""
        run, last = self._run, self._run.record.rounds[-1]
        if last.edits and run.root.is_dir():
            self.snapshots.resume(last.edits.after)
            now, heartbeat = self.snapshots.take(run.id), run.folder.heartbeat_file
            beat = heartbeat.stat().st_mtime_ns if heartbeat.exists() else 0
            paths = [
                change.path
                for change in self.snapshots.changes(last.edits.after, now)
                if change.kind == "deleted" or _last_touched(run.root / change.path) <= beat
            ]
            unrecorded = Edits(before=last.edits.after, after=now, paths=paths)
            last.edits = combined(self.snapshots, [last.edits, unrecorded], label=run.id)
            run.record.writing = False


def _last_touched(file: Path) -> int:
    """A file that the user moves or copies into place keeps its old mtime, but not its ctime."""
    status = file.lstat()
    return max(status.st_mtime_ns, status.st_ctime_ns)


def toggle_undo(folder: RunFolder) -> tuple[Run, list[str]]:
    """Revert the run's changes, or the undo of them. Returns the run as it now is, and the files put back."""
    from ambu.judge.referee import recover

    run = read_run(folder)
    if run.summary.status == "running":
        raise AmbuError(f"Run {run.id} is still running. Stop it first with `agentctl cancel {run.id}`.")
    if not run.root.is_dir():
        raise AmbuError(f"The workspace {run.root} is gone. `agentctl diff {run.id}` still prints the patch.")
    with workspace_lock(run.root, run.id):
        recover(run.root)
        run = read_run(folder)  # Another undo may have ended since the first reading.
        record, changes = run.record, Changes(run)
        edits = record.undo if record.undone else changes.left()
        if not edits:
            return run, []
        # Before any file moves: afterwards, a killed run's last edits could no longer be told.
        folder.save_record(record)
        reverted = revert(changes.snapshots, edits.before, edits.after, label=run.id)
        if reverted.paths:
            record.undo = Edits(before=reverted.before, after=reverted.after, paths=reverted.paths)
        record.undone = bool(reverted.paths) and not record.undone
        folder.save_record(record)
    return run, reverted.paths
