"""A run's folder: where its files are, and how each is written and read."""

import fcntl
import json
import os
import time
from dataclasses import dataclass
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from pydantic_core import ValidationError

from ambu.errors import AmbuError
from ambu.paths import state_dir, unwritable_state, write_atomically
from ambu.result import Result
from ambu.workspace.store import name_key

# Imported for real, they would bring the whole loop into `agentctl status`.
if TYPE_CHECKING:
    from pydantic import TypeAdapter

    from ambu.records.reading import Record
    from ambu.workspace.ledger import Ledger

FORMAT = 2  # A change to a stored type needs a new one, and a reader for the old.
MAX_TRANSCRIPT_BYTES = 32 << 20
# Longer than the beats are apart, so that the last one covers the moments before a kill.
HEARTBEAT_LEAD_SECONDS = 0.3

Stored = TypeVar("Stored")


class Unreadable(AmbuError):
    """A record that is damaged, or newer than this Ambu."""


@dataclass(kw_only=True)
class Summary(Result):
    """What result.json holds, which is all that a listing needs."""

    format: Literal[1, 2]
    workspace: str
    started_at: datetime

    def __post_init__(self) -> None:
        if not self.started_at.tzinfo:
            raise ValueError("started_at has no time zone")

    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"started_at": self.started_at.isoformat()}


def runs_folder(root: Path | None = None) -> Path:
    """One workspace's runs, or the parent of all such folders."""
    return state_dir() / "runs" / (name_key(root) if root else "")


def as_stored(value: object) -> str:
    """Dataclasses, whatever they hold, as JSON."""
    return json.dumps(value, default=lambda it: sorted(it) if isinstance(it, frozenset) else vars(it))


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def record_file(self) -> Path:
        return self.path / "record.json"

    @property
    def result_file(self) -> Path:
        return self.path / "result.json"

    @property
    def ledger_file(self) -> Path:
        return self.path / "edits.json"

    @property
    def baseline_file(self) -> Path:
        return self.path / "baseline.json"

    @property
    def events_file(self) -> Path:
        return self.path / "events.jsonl"

    @property
    def lock_file(self) -> Path:
        """Locked for as long as the run's process lives."""
        return self.path / "running.lock"

    @property
    def heartbeat_file(self) -> Path:
        """Its mtime is the last moment at which the agent could write. Later edits are the user's."""
        return self.path / "heartbeat"

    def round_file(self, number: int, name: str) -> Path:
        """`check.log`, `briefing.md`, `transcript.jsonl` or `tampering.patch`."""
        return self.path / "rounds" / str(number) / name

    def save(self, file: Path, value: object) -> None:
        self.write(file, as_stored(value))

    def save_ledger(self, ledger: "Ledger") -> None:
        self.save(self.ledger_file, ledger)

    def save_result(self, record: "Record", result: Result) -> None:
        header = {"format": record.format, "workspace": record.workspace, "started_at": record.started_at}
        self.write(self.result_file, json.dumps(header | result.as_json()))

    def write(self, file: Path, text: str) -> None:
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(file, text)
        except OSError as error:
            raise unwritable_state(error) from error

    def append(self, file: Path, entry: dict[str, Any]) -> None:
        """One write for each line, so that a kill leaves no half of one."""
        try:
            with open(file, "ab", buffering=0, opener=partial(os.open, mode=0o600)) as lines:
                if lines.tell() < MAX_TRANSCRIPT_BYTES or file == self.events_file:
                    lines.write(json.dumps(entry).encode() + b"\n")
        except OSError as error:
            raise unwritable_state(error) from error

    def beat(self) -> None:
        self.heartbeat_file.touch(0o600)
        os.utime(self.heartbeat_file, (time.time() + HEARTBEAT_LEAD_SECONDS,) * 2)

    def last_heartbeat(self) -> int:
        return self.heartbeat_file.stat().st_mtime_ns if self.heartbeat_file.exists() else 0

    def is_running(self) -> bool:
        """Asks for a shared lock, so that two who ask at once do not take each other for the run."""
        try:
            with self.lock_file.open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def read_summary(self) -> Summary:
        # The lock comes first: a run writes its last result before it lets go.
        alive = self.is_running()
        summary = self.read(self.result_file, Summary)
        if summary.status == "running" and not alive:
            summary.status = "interrupted"
        return summary

    def read(self, file: Path, model: type[Stored]) -> Stored:
        name = self.path.name
        try:
            # Not pydantic's parser, which refuses the surrogates that stand for a file name's odd bytes.
            data = json.loads(file.read_bytes())
            if isinstance(data, dict) and isinstance(found := data.get("format"), int) and found > FORMAT:
                raise Unreadable(
                    f"Run {name} has record format {found}; this Ambu reads {FORMAT}. Upgrade Ambu."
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
            f"The record of run {name} is damaged ({file.name}: {cause}). Restore or delete {self.path}."
        )


@cache
def adapter(model: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # It takes 70 ms, and a new run only writes.

    return TypeAdapter(model)
