"""A stored run as a whole, in either format."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ambu.errors import AmbuError
from ambu.judge.verdict import Baseline
from ambu.loop.history import Attempt, History, Round
from ambu.records.folder import FORMAT, RunFolder, Summary
from ambu.workspace.ledger import Ledger


@dataclass(kw_only=True)
class Record:
    """What record.json holds."""

    format: int = FORMAT
    task_id: str
    workspace: str
    started_at: str
    pid: int | None
    goal: str
    settings: dict[str, Any]
    history: History


@dataclass(frozen=True)
class Run:
    folder: RunFolder
    summary: Summary
    record: Record
    ledger: Ledger

    @property
    def id(self) -> str:
        return self.folder.path.name

    @property
    def root(self) -> Path:
        return Path(self.record.workspace)

    @property
    def rounds(self) -> tuple[Round, ...]:
        return self.record.history.rounds

    def round(self, number: int) -> Round:
        if not 0 <= number < len(self.rounds):
            raise AmbuError(f"Run {self.id} has no round {number}. Pass --round 0 to {len(self.rounds) - 1}.")
        return self.rounds[number]

    def dropped(self, number: int) -> bool:
        """Whether the run took this round back when it ended."""
        return self.summary.kept_round is not None and number > self.summary.kept_round

    def as_json(self) -> dict[str, Any]:
        rounds = [_round_as_json(each) | {"dropped": self.dropped(each.number)} for each in self.rounds]
        # Since 0.1.0, `undone` here says whether `agentctl undo` holds, so the result's list is renamed.
        own: dict[str, Any] = {
            "goal": self.record.goal,
            "settings": self.record.settings,
            "undone_files": self.summary.undone,
        }
        own |= {"undone": bool(self.ledger.undo), "rounds_used": self.summary.rounds, "rounds": rounds}
        return self.summary.as_json() | own


def _round_as_json(each: Round) -> dict[str, Any]:
    made, verdict = each.attempt or Attempt(model=""), each.verdict
    failure = verdict.failure if verdict else None
    check = verdict and {
        **{
            name: getattr(verdict, name)
            for name in ("passed", "seconds", "scope", "known", "flaky", "fixed", "broke")
        },
        **{name: failure and getattr(failure, name) for name in ("headline", "fingerprint", "gap", "digest")},
        "failing": verdict.failing_count,
        "tests": verdict.failing,
    }
    return {
        "round": each.number,
        "kind": "dispatch" if each.number else "initial_check",
        "check_passed": verdict and verdict.passed,
        "check": check,
        "model": made.model or None,
        "answer": made.answer,
        "cut_short": made.cut and made.cut.message,
        "spend": list(map(asdict, made.spend)),
        "denied": list(map(asdict, made.denied)),
        "tampered": each.undone,
        "changed_files": made.changed,
    }


def read_run(folder: RunFolder) -> Run:
    summary = folder.read_summary()
    ledger = folder.read(folder.ledger_file, Ledger) if folder.ledger_file.exists() else None
    if summary.format == FORMAT:
        return Run(folder, summary, folder.read(folder.record_file, Record), ledger or Ledger())
    from ambu.records import format_1

    old = folder.read(folder.record_file, format_1.OldRecord)
    return Run(
        folder, summary, format_1.record_of(old), ledger or format_1.ledger_of(old, summary.kept_round)
    )


def read_baseline(folder: RunFolder) -> Baseline | None:
    return folder.read(folder.baseline_file, Baseline) if folder.baseline_file.exists() else None
