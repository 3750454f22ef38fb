"""What a stored run changed, and taking that back."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ambu.checks.recursion import refuse_nesting
from ambu.errors import AmbuError
from ambu.records.catalog import run_paths
from ambu.records.folder import RunFolder, Unreadable
from ambu.records.format_1 import finish_swap
from ambu.records.reading import Run, read_run
from ambu.text import listed, one_line, short_id
from ambu.workspace.edits import Edit, backwards, by_path, joined, own
from ambu.workspace.files import Files, name_some
from ambu.workspace.ledger import Ledger
from ambu.workspace.lock import workspace_lock
from ambu.workspace.patches import patch
from ambu.workspace.store import Store
from ambu.workspace.workspace import Workspace

RUNS_SEARCHED = 20


class StoredWork:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.files = Files(run.root, Store(run.root), run.id)

    @cached_property
    def ledger(self) -> Ledger:
        """Of a killed run, with what its last tool wrote."""
        run, ledger = self._run, self._run.ledger
        if (
            run.summary.status == "interrupted"
            and ledger.running
            and run.root.is_dir()
            and not ledger.in_copy
        ):
            self.workspace().account_for_kill(run.folder.last_heartbeat())
        return ledger

    def workspace(self) -> Workspace:
        """It stores nothing until `save` is called."""
        return Workspace(self.files, self._run.ledger, lambda: None)

    def save(self) -> None:
        self._run.folder.save_ledger(self.ledger)

    def left(self) -> list[Edit]:
        """What the run left in the workspace, or has changed so far."""
        return joined(own(self.ledger.edits)) if self.ledger.left is None else self.ledger.left

    def of_round(self, number: int) -> list[Edit]:
        """A dropped round comes with those dropped before it, so that it applies to what the run left."""
        kept = self._run.summary.kept_round
        if not self._run.dropped(number):
            return self.of_attempt(number)
        start, end, edits = self._run.round(kept).tree if kept else 0, self.end_of(number), self.ledger.edits
        # The kept round's mark is the later one if the run went back to it and checked it again.
        return joined(own(edits[start:end] if start <= end else backwards(edits[end:start])))

    def of_attempt(self, number: int) -> list[Edit]:
        """One round's own edits, less those that were undone."""
        made = self._run.round(number).attempt
        return joined(own(self.ledger.edits[made.start if made else 0 : self.end_of(number)]))

    def everything(self, number: int | None) -> list[Edit]:
        """Every step, in order: with what was undone, and what changed while a command ran."""
        edits = [*self.ledger.edits, *self.ledger.also_shown]
        if number is not None:
            made = self._run.round(number).attempt
            edits = edits[made.start if made else 0 : self.before_undoing(number)]
        return [edit for edit in edits if edit.by != "ambu"]

    def patch(self, edits: list[Edit], *, with_ignored: bool = False) -> bytes:
        return patch(self.files, [replace(edit, ignored=False) for edit in edits] if with_ignored else edits)

    def end_of(self, number: int) -> int:
        each = self._run.round(number)
        return each.tree if each.verdict or each.undone else self.before_undoing(number)

    def before_undoing(self, number: int) -> int:
        """The mark of the tree as the agent left it in this round."""
        each, edits = self._run.round(number), self.ledger.edits
        if not each.attempt:
            return each.tree
        if each.verdict or each is not self._run.rounds[-1]:
            return each.attempt.tree
        # A kill may have come before the record learnt of the last edits.
        later = (mark for mark in range(each.attempt.tree, len(edits)) if edits[mark].by == "ambu")
        return next(later, len(edits))


def refuse_if_others_wait(latest: Run, command: str) -> None:
    """After two `--worktree` runs side by side, the one that started last is no likelier to be meant."""
    waiting, taken_up = [], set()
    for path in reversed(run_paths(latest.root)[-RUNS_SEARCHED:]):
        with suppress(Unreadable):
            run = latest if path == str(latest.folder.path) else read_run(RunFolder(Path(path)))
            result = run.summary
            if not (run.ledger.in_copy or result.resumed_from or result.autonomy == "read_only"):
                break  # The user has gone back to working in the tree, and left older copies' work unused.
            if run.ledger.in_copy and result.changed_files and run.id not in taken_up:
                waiting.append(run)
            taken_up.add(result.resumed_from)
    if any(run is not latest for run in waiting):
        names = listed([f"{short_id(run.id)} ({one_line(run.record.goal, 40)})" for run in waiting], 5)
        raise AmbuError(
            f"Work from --worktree waits to be accepted: {names}. "
            f"Name the run, as in `agentctl {command} {short_id(waiting[0].id)}`."
        )


def toggle_undo(folder: RunFolder, *, everything: bool = False) -> tuple[Run, list[str]]:
    """Revert the run's changes, or the undo of them. Returns the run as it now is, and the files put back."""
    refuse_nesting()
    run = read_run(folder)
    if run.summary.status == "running":
        raise AmbuError(
            f"Run {run.id} is still running. Stop it first with `agentctl cancel {short_id(run.id)}`."
        )
    if not run.root.is_dir():
        raise AmbuError(
            f"The workspace {run.root} is gone. `agentctl diff {short_id(run.id)}` still prints the patch."
        )
    with workspace_lock(run.root, run.id):
        run = read_run(folder)  # Another undo may have ended since the first reading.
        changes = StoredWork(run)
        files, ledger = changes.files, changes.ledger
        finish_swap(files)
        if ledger.in_copy:
            return run, []
        changes.workspace().remove_stand_ins()
        # A killed run's last edits are found by their mtimes, which undoing would overwrite.
        changes.save()
        planned = (
            backwards(ledger.undo) if ledger.undo else _edits_that_undo(changes, run, everything=everything)
        )
        planned = _over_later_edits(changes, planned) if everything else _unless_edited(files, planned, run)
        made = files.replace(planned, files.store.folders(ledger.start))
        ledger.undo = [] if ledger.undo else [replace(edit, by="ambu") for edit in made]
        changes.save()
    return run, sorted(edit.path for edit in made)


def _edits_that_undo(changes: StoredWork, run: Run, *, everything: bool) -> list[Edit]:
    ledger, files = changes.ledger, changes.files
    # A script that empties dev.db names no target, and git has no copy to fall back on.
    doubtful = [e for e in ledger.edits if e.by == "unknown" and (everything or (e.ignored and e.old))]
    left = by_path(changes.left())
    tangled = [path for path, chain in left.items() if path in ledger.entangled or len(chain) > 1]
    if ledger.left is None:  # A killed run never worked out its edits around the user's.
        planned, tangled = files.replay(backwards([edit for path in tangled for edit in left[path]]))
        left |= {edit.path: backwards([edit]) for edit in planned}
    if tangled and not everything:
        raise AmbuError(
            f"Nothing was undone: in {name_some(tangled)}, your lines and the agent's cannot be told apart. "
            f"Take them back by hand from `agentctl diff {short_id(run.id)}`, or pass --all to "
            "put the whole file back."
        )
    chains = by_path(doubtful) | left
    # If a command emptied a file and the agent then wrote it, go back to before the command.
    firsts = {edit.path: edit for edit in reversed(ledger.edits)}
    oldest = {edit.path: edit.old for edit in doubtful if edit is firsts[edit.path]}
    return [replace(c[0], old=c[-1].new, new=oldest.get(path, c[0].old)) for path, c in chains.items()]


def _over_later_edits(changes: StoredWork, edits: list[Edit]) -> list[Edit]:
    """Whatever the files hold now. What that takes out of the tree goes into `diff --all`."""
    now = changes.files.save(edit.path for edit in edits)
    edited = [edit for edit in edits if now.get(edit.path, edit.old) not in (edit.old, edit.new)]
    changes.ledger.also_shown += [replace(edit, new=now[edit.path], by="unknown") for edit in edited]
    changes.save()
    return [replace(edit, old=now[edit.path]) for edit in edits if now.get(edit.path, edit.new) != edit.new]


def _unless_edited(files: Files, edits: list[Edit], run: Run) -> list[Edit]:
    current = files.save(edit.path for edit in edits)
    edited = {edit.path for edit in edits if current.get(edit.path, "") not in (edit.old, edit.new)}
    planned, collisions = files.replay([edit for edit in edits if edit.path not in edited])
    if edited or collisions:
        raise AmbuError(
            f"Nothing was undone: {name_some({*edited, *collisions})} changed after the run. "
            f"Set those edits aside, or pass --all: `agentctl diff {short_id(run.id)} --all "
            "--ignored` will still show them."
        )
    return planned
