"""Reading what the first record format stored. Its files are never rewritten."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ambu.errors import AmbuError
from ambu.failures.model import Counts, Failure, Gap
from ambu.judge.verdict import Verdict
from ambu.loop.history import Attempt, History, Round, Rules
from ambu.opencode.reports import Cut
from ambu.paths import state_dir
from ambu.records.reading import Record
from ambu.result import Denial, Spend
from ambu.workspace.edits import Edit, Entry, backwards, joined
from ambu.workspace.files import Files
from ambu.workspace.ledger import Ledger, Running
from ambu.workspace.store import Store


@dataclass(kw_only=True)
class _Check:
    passed: bool
    seconds: float
    failing: int = 0
    headline: str | None = None
    fingerprint: str | None = None
    gap: Gap | None = None
    digest: str | None = None
    tests: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class _Snapshots:
    before: str
    after: str
    paths: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class _Round:
    number: int
    check: _Check | None = None
    answer: str = ""
    cut_short: str | None = None
    edits: _Snapshots | None = None
    spend: list[Spend] = field(default_factory=list)
    denied: list[Denial] = field(default_factory=list)
    tampered: dict[str, str] = field(default_factory=dict)


@dataclass(kw_only=True)
class OldRecord:
    task_id: str
    workspace: str
    started_at: str
    pid: int | None
    goal: str
    settings: dict[str, Any]
    rounds: list[_Round]
    changes: _Snapshots | None = None
    writing: bool = False
    undo: _Snapshots | None = None
    undone: bool = False


def record_of(old: OldRecord) -> Record:
    rounds, mark = [], 0
    for each in old.rounds:
        changed = tuple(each.edits.paths) if each.edits else ()
        start, mark = mark, mark + len(changed)
        made = Attempt(
            model=each.spend[-1].model if each.spend else "",
            base=max(each.number - 1, 0),
            start=start,
            tree=mark,
            changed=changed,
            answer=each.answer,
            cut=Cut("agent_error", each.cut_short) if each.cut_short else None,
            spend=tuple(each.spend),
            denied=tuple(each.denied),
            undone=each.tampered,
        )
        verdict = _verdict(each.check, old.rounds[0].check, mark) if each.check else None
        rounds.append(Round(each.number, made if each.number else None, verdict))
    fields = {
        name: getattr(old, name) for name in ("task_id", "workspace", "started_at", "pid", "goal", "settings")
    }
    return Record(format=1, **fields, history=History(Rules(goal=old.goal), tuple(rounds) or (Round(0),)))


def ledger_of(old: OldRecord, kept_round: int | None) -> Ledger:
    store = Store(Path(old.workspace))
    by_round = [list(_edits(store, each.edits)) for each in old.rounds]
    edits = [edit for each in by_round for edit in each]
    dropped = [edit for each in by_round[kept_round + 1 :] for edit in each] if kept_round is not None else []
    first, last = (
        next((r.edits for r in rounds if r.edits), None) for rounds in (old.rounds, old.rounds[::-1])
    )
    return Ledger(
        start=first.before if first else None,
        edits=edits + [replace(edit, by="ambu") for edit in backwards(joined(dropped))],
        # Format 1 took all that changed during a tool for the agent's.
        running=Running([""], {}, last.after) if old.writing and last else None,
        left=list(_edits(store, old.changes)) if old.changes else None,
        undo=list(_edits(store, old.undo)) if old.undone else [],
    )


def finish_swap(files: Files) -> None:
    """A format-1 run that was killed in a confirming run left the real files in a journal."""
    journal = state_dir() / "swaps" / f"{hashlib.sha256(os.fsencode(files.root)).hexdigest()}.json"
    if journal.exists():
        for path, entry in json.loads(journal.read_bytes()).items():
            shown = files.read(path)
            if (shown is not None and hashlib.sha256(shown).hexdigest()) == (entry["shown"] or False):
                real = entry["real"] and files.add(
                    bytes.fromhex(entry["real"][1]), Entry(entry["real"][0], "")
                )
                files.replace([Edit(path, files.save([path])[path], real)])
        journal.unlink()


def _verdict(check: _Check, first: _Check | None, mark: int) -> Verdict:
    failure = Failure(
        fingerprint=check.fingerprint or "",
        shape=check.fingerprint or "",
        gap=check.gap or "execution",
        evidence="",
        next_step="",
        digest=check.digest or "",
        headline=check.headline or "",
        counts=Counts(failed=check.failing),
    )
    return Verdict(
        tree=mark,
        seconds=check.seconds,
        failure=None if check.passed else failure,
        failing=tuple(check.tests),
        gain=first.failing - check.failing if first else 0,
        differs=bool(mark),
    )


def _edits(store: Store, snapshots: _Snapshots | None) -> Iterator[Edit]:
    """One for each path, so that the rounds' marks hold even when the store is gone."""
    if snapshots:
        found = {}
        with suppress(AmbuError):
            found = store.diff(snapshots.before, snapshots.after)
        lost = Entry(0o100644, snapshots.before), Entry(0o100644, snapshots.after)
        yield from (Edit(path, *found.get(path, lost)) for path in snapshots.paths)
