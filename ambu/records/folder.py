"""Where a run's files are, and how they are written."""

import json
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ambu.paths import state_dir, unwritable_state, write_atomically
from ambu.records.model import Record
from ambu.result import Result
from ambu.workspace.ledger import Ledger
from ambu.workspace.store import name_key

MAX_TRANSCRIPT_BYTES = 32 << 20
# Longer than the beats are apart, so that the last one covers the moments before a kill.
HEARTBEAT_LEAD_SECONDS = 0.3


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
        """`format`, `workspace`, `started_at` and the result's JSON: all that a listing needs."""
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
        """Its mtime is the last moment at which the agent could have written anything."""
        return self.path / "heartbeat"

    def round_file(self, number: int, name: str) -> Path:
        """`check.log`, `briefing.md`, `transcript.jsonl` or `tampering.patch`."""
        return self.path / "rounds" / str(number) / name

    def save(self, file: Path, value: object) -> None:
        self.write(file, as_stored(value))

    def save_ledger(self, ledger: Ledger) -> None:
        self.save(self.ledger_file, ledger)

    def save_result(self, record: Record, result: Result) -> None:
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
            with open(file, "ab", buffering=0, opener=_private) as lines:
                if lines.tell() < MAX_TRANSCRIPT_BYTES or file == self.events_file:
                    lines.write(json.dumps(entry).encode() + b"\n")
        except OSError as error:
            raise unwritable_state(error) from error

    def beat(self) -> None:
        self.heartbeat_file.touch(0o600)
        os.utime(self.heartbeat_file, (time.time() + HEARTBEAT_LEAD_SECONDS,) * 2)

    def last_heartbeat(self) -> int:
        return self.heartbeat_file.stat().st_mtime_ns if self.heartbeat_file.exists() else 0


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
