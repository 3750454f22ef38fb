"""Choose old runs, and delete them with their snapshots."""

import shutil
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from ambu.errors import AmbuError
from ambu.records.catalog import Listing
from ambu.records.folder import RunFolder, Summary, Unreadable, runs_folder
from ambu.records.format_1 import OldRecord
from ambu.records.reading import read_run
from ambu.workspace.copies import remove_abandoned
from ambu.workspace.store import Store

DEFAULT_KEEP = 20
DEFAULT_DAYS = 30


@dataclass
class Pruning:
    doomed: list[Path] = field(default_factory=list)
    spared: dict[Path, str] = field(default_factory=dict)  # Old enough to go, and why they stay


def choose(listing: Listing, *, keep: int | None, days: float | None, force: bool) -> Pruning:
    """A run goes when it is neither among its workspace's latest `keep` nor younger than `days`."""
    if keep is None and days is None:
        keep, days = DEFAULT_KEEP, DEFAULT_DAYS
    now, pruning = datetime.now(UTC), Pruning()
    summaries = {run.path: run.summary for run in listing.runs}
    seen: Counter[Path] = Counter()
    for name in sorted([*summaries, *listing.unreadable], reverse=True):
        folder, summary = RunFolder(path := Path(name)), summaries.get(name)
        seen[path.parent] += 1
        is_young = days and summary and (now - summary.started_at).total_seconds() < days * 86400
        if seen[path.parent] <= (keep or 0) or is_young:
            continue
        if folder.is_running():
            pruning.spared[path] = "it is running"
        elif not force and (reason := _worth_keeping(folder, summary)):
            pruning.spared[path] = f"{reason} (--force deletes it)"
        else:
            pruning.doomed.append(path)
    return pruning


def _worth_keeping(folder: RunFolder, summary: Summary | None) -> str | None:
    try:
        if summary and summary.format == 1 and summary.status != "interrupted":
            folder.read(folder.record_file, OldRecord)  # `read_run` would start git for each of its rounds.
            return None
        run = read_run(folder)
    except Unreadable:
        return "its record cannot be read"
    ledger = run.ledger
    has_edits = (ledger.running or ledger.edits or ledger.stand_ins) and not (ledger.undo or ledger.in_copy)
    if run.summary.status == "interrupted" and has_edits:
        return "it was interrupted, and may hold the only copy of your files as they were"
    return None


def delete(doomed: list[Path], workspaces: set[Path]) -> None:
    """Snapshots go first: if this stops halfway, the runs are still there to be pruned again."""
    remove_abandoned()
    roots = {runs_folder(root): root for root in workspaces}
    by_parent = defaultdict(list)
    for path in doomed:
        by_parent[path.parent].append(path)
    for parent, paths in by_parent.items():
        if parent in roots:
            Store(roots[parent]).forget(path.name for path in paths)
        for path in paths:
            try:
                with suppress(FileNotFoundError):
                    shutil.rmtree(path)
            except OSError as error:
                raise AmbuError(f"Cannot delete {path} ({error.strerror}). Check its owner.") from error
