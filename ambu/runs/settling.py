"""Close a killed run as Ctrl-C would have, before another run takes its half-done work for the user's."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ambu.loop.decide import Ending, keeping
from ambu.records.catalog import run_paths
from ambu.records.changes import StoredWork
from ambu.records.folder import RunFolder, Unreadable
from ambu.records.format_1 import finish_swap
from ambu.records.reading import Run, read_run
from ambu.text import listed, short_id
from ambu.workspace import git
from ambu.workspace.edits import own, paths_of
from ambu.workspace.files import Files
from ambu.workspace.head import branch_of
from ambu.workspace.store import Store

RUNS_SEARCHED = 50


def settle_interrupted(root: Path) -> list[str]:
    """Call it with the workspace locked. Returns a note on each run that needed it."""
    finish_swap(Files(root, Store(root), "format-1"))
    notes = []
    for path in reversed(run_paths(root)[-RUNS_SEARCHED:]):
        with suppress(OSError, ValueError, LookupError, Unreadable):
            # Plain JSON first: nearly always the last run has ended, and validating it would take 50 ms.
            result = json.loads((folder := RunFolder(Path(path))).result_file.read_bytes())
            if result["autonomy"] == "read_only" or json.loads(folder.record_file.read_bytes())[
                "settings"
            ].get("worktree"):
                continue
            if result["status"] != "running":  # That run dealt with any before it.
                break
            notes.append(_settle(read_run(folder)))
    return notes


def _settle(run: Run) -> str:
    changes, name = StoredWork(run), short_id(run.id)
    ledger, workspace = changes.ledger, changes.workspace()
    workspace.remove_stand_ins()
    history = replace(run.record.history, rules=replace(run.record.history.rules, keep="best"))
    keep = keeping(history, Ending("cancelled")).keep
    judged = history.rounds[0].verdict is not None
    mark, end = (history.rounds[keep].tree if keep is not None else 0), workspace.mark
    stay: list[str] = []
    if judged and ledger.start and not ledger.undo and ledger.branch in (None, branch_of(run.root)):
        workspace.resume()
        stay = workspace.go_back(mark, sparing=_committed(run.root, paths_of(own(ledger.edits))))
    put_back = paths_of(ledger.edits[end:])
    workspace.close()
    changes.save()
    left = paths_of(ledger.left or ())
    dropped = history.rounds[-1].number if put_back else None
    summary = replace(
        run.summary, kept_round=(keep or 0) if put_back else None, dropped_round=dropped, changed_files=left
    )
    run.folder.save_result(run.record, summary)
    parts = [f"Run {run.id} was interrupted."]
    if put_back:
        parts.append(
            f"Its unchecked edits were put back: {listed(put_back)}. `agentctl resume {name}` "
            "goes on from them."
        )
    if left and not ledger.undo:
        parts.append(f"Its edits to {listed(left)} stay{', as you have edited there since' if stay else ''}.")
    if doubtful := workspace.in_doubt():
        parts.append(
            f"These changed while its last command ran, and stay: {listed(doubtful)} "
            f"(`agentctl diff {name} --all`)."
        )
    return " ".join(parts)


def _committed(root: Path, paths: list[str]) -> set[str]:
    """The user has made these their own: they are in HEAD as they stand."""
    tracked = git.ask_repository(root, "ls-tree", "-r", "-z", "--name-only", "HEAD")
    dirty = git.ask_repository(root, "--no-optional-locks", "diff", "--relative", "-z", "--name-only", "HEAD")
    if tracked is None or dirty is None:
        return set()
    return set(git.split_paths(tracked)).intersection(paths).difference(git.split_paths(dirty))
