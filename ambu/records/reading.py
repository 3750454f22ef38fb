"""Read a stored run, trusting nothing in it."""

import fcntl
import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from pydantic import AwareDatetime, TypeAdapter, ValidationError

from ambu.errors import AmbuError
from ambu.records.folder import RunFolder
from ambu.records.model import FORMAT, Record, RoundEntry
from ambu.result import Result

Stored = TypeVar("Stored")


class Unreadable(AmbuError):
    """A record that is damaged, or newer than this Ambu."""


@dataclass(kw_only=True)
class Summary(Result):
    """What result.json holds."""

    format: Literal[1]
    workspace: str
    started_at: AwareDatetime

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"started_at": self.started_at.isoformat()}


@dataclass(frozen=True)
class Run:
    folder: RunFolder
    summary: Summary
    record: Record

    @property
    def id(self) -> str:
        return self.folder.path.name

    @property
    def root(self) -> Path:
        return Path(self.record.workspace)

    def round(self, number: int) -> RoundEntry:
        if number >= len(self.record.rounds):
            raise AmbuError(
                f"Run {self.id} has no round {number}. Pass --round 0 to {len(self.record.rounds) - 1}."
            )
        return self.record.rounds[number]

    def dropped(self, number: int) -> bool:
        """Whether the run took this round back when it ended."""
        return self.summary.kept_round is not None and number > self.summary.kept_round

    def as_json(self) -> dict[str, Any]:
        rounds = [
            {"round": each.number, "kind": "dispatch" if each.number else "initial_check"}
            | {"check_passed": each.check and each.check.passed, "dropped": self.dropped(each.number)}
            | {key: value for key, value in asdict(each).items() if key not in ("number", "edits")}
            | {"changed_files": each.edits.paths if each.edits else []}
            for each in self.record.rounds
        ]
        own = {"goal": self.record.goal, "undone": self.record.undone, "settings": self.record.settings}
        return self.summary.as_json() | own | {"rounds_used": self.summary.rounds, "rounds": rounds}


def read_run(folder: RunFolder) -> Run:
    return Run(folder, read_summary(folder), _read(folder.record_file, Record))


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
