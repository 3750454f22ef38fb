"""Read a stored run, trusting nothing in it."""

import fcntl
import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from ambu.errors import AmbuError
from ambu.judge.verdict import Baseline
from ambu.loop.history import Attempt, Round
from ambu.records.folder import RunFolder
from ambu.records.model import FORMAT, Record
from ambu.result import Result
from ambu.workspace.ledger import Ledger

Stored = TypeVar("Stored")


class Unreadable(AmbuError):
    """A record that is damaged, or newer than this Ambu."""


@dataclass(kw_only=True)
class Summary(Result):
    """What result.json holds."""

    format: Literal[1, 2]
    workspace: str
    started_at: AwareDatetime

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"started_at": self.started_at.isoformat()}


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
        if number >= len(self.rounds):
            raise AmbuError(f"Run {self.id} has no round {number}. Pass --round 0 to {len(self.rounds) - 1}.")
        return self.rounds[number]

    def dropped(self, number: int) -> bool:
        """Whether the run took this round back when it ended."""
        return self.summary.kept_round is not None and number > self.summary.kept_round

    def as_json(self) -> dict[str, Any]:
        rounds = [_round_as_json(each) | {"dropped": self.dropped(each.number)} for each in self.rounds]
        # In a result, `undone` lists the files that the judge put back.
        # Here it has always said whether `undo` has.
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
    summary = read_summary(folder)
    ledger = _read(folder.ledger_file, Ledger) if folder.ledger_file.exists() else None
    if summary.format == FORMAT:
        return Run(folder, summary, _read(folder.record_file, Record), ledger or Ledger())
    from ambu.records import format_1

    old = _read(folder.record_file, format_1.Stored)
    return Run(
        folder, summary, format_1.record_of(old), ledger or format_1.ledger_of(old, summary.kept_round)
    )


def read_baseline(folder: RunFolder) -> Baseline | None:
    return _read(folder.baseline_file, Baseline) if folder.baseline_file.exists() else None


def read_summary(folder: RunFolder) -> Summary:
    # The lock comes first: a run writes its last result before it lets go.
    alive = is_running(folder)
    summary = _read(folder.result_file, Summary)
    if summary.status == "running" and not alive:
        summary.status = "interrupted"
    return summary


def is_running(folder: RunFolder) -> bool:
    """Asks for a shared lock, so that two who ask at once do not take each other for the run."""
    try:
        with folder.lock_file.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


@cache
def adapter(model: type) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def _read(file: Path, model: type[Stored]) -> Stored:
    try:
        # Not pydantic's parser, which refuses the surrogates that stand for a file name's odd bytes.
        data = json.loads(file.read_bytes())
        if isinstance(data, dict) and isinstance(found := data.get("format"), int) and found > FORMAT:
            raise Unreadable(
                f"Run {file.parent.name} has record format {found}; this Ambu reads {FORMAT}. Upgrade Ambu."
            )
        return cast("Stored", adapter(cast("type", model)).validate_python(data))
    except ValidationError as error:
        problem = error.errors()[0]
        cause = f"{'.'.join(map(str, problem['loc'])) or 'top level'}: {problem['msg']}"
    except OSError as error:
        cause = str(error.strerror)
    except (ValueError, RecursionError):
        cause = "not JSON"
    raise Unreadable(
        f"The record of run {file.parent.name} is damaged ({file.name}: {cause}). "
        f"Restore or delete {file.parent}."
    )
