"""Write a run down as it goes, redacted, and pass its events on."""

import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from ambu import events
from ambu.judge.verdict import Baseline
from ambu.loop.history import History, Round
from ambu.loop.outcome import result_so_far
from ambu.loop.plan import Plan
from ambu.paths import private_state
from ambu.records.folder import RunFolder, runs_folder
from ambu.records.reading import Record
from ambu.result import Result


def new_task_id() -> str:
    """Sorts by starting time, to the millisecond."""
    now = datetime.now(UTC)
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03x}{secrets.token_hex(2)[:3]}"


@contextmanager
def recording(
    plan: Plan, task_id: str, history: History, redact: Callable[[str], str], listener: events.Listener
) -> Iterator["Recorder"]:
    folder = RunFolder(private_state("runs", runs_folder(plan.settings.root).name, task_id))
    with FileLock(folder.lock_file, mode=0o600):
        yield Recorder(plan, folder, history, redact, listener)


class Recorder:
    def __init__(
        self,
        plan: Plan,
        folder: RunFolder,
        history: History,
        redact: Callable[[str], str],
        listener: events.Listener,
    ) -> None:
        self.folder, self._plan, self._redact, self._listener = folder, plan, redact, listener
        self._began = time.monotonic()
        self._record = Record(
            task_id=folder.path.name,
            workspace=str(plan.settings.root),
            started_at=datetime.now(UTC).isoformat(timespec="seconds"),
            # Only the main thread can turn a signal into an orderly end.
            pid=os.getpid() if threading.current_thread() is threading.main_thread() else None,
            goal=redact(plan.goal),
            settings=self._redacted(asdict(plan.settings)),
            history=replace(
                history, rules=replace(history.rules, goal=redact(plan.goal), hint=redact(history.rules.hint))
            ),
        )
        self._save()

    def emit(self, event: events.Event) -> None:
        event = replace(event, **self._redacted(vars(event)))
        if not isinstance(event, events.TestsProgressed):
            self.folder.append(self.folder.events_file, {**event.as_json(), "time": round(time.time(), 3)})
        self._listener(event)

    def store(self, latest: Round) -> None:
        if verdict := latest.verdict:  # These two quote the project's files.
            quoting = self._redacted({"refusal": verdict.refusal, "review": verdict.review})
            latest = replace(latest, verdict=replace(verdict, **quoting))
        spent, self._record.history = self._record.history.spent, self._record.history.including(latest)
        self._save()
        if (total := self._record.history.spent) != spent:
            self.emit(events.Spent(total.tokens, total.cost))

    def store_baseline(self, baseline: Baseline) -> None:
        self.folder.save(self.folder.baseline_file, baseline)

    def attach(self, number: int, name: str, text: str) -> None:
        # The checker has redacted its log already, and a second pass over megabytes is slow.
        self.folder.write(
            self.folder.round_file(number, name), text if name == "check.log" else self._redact(text)
        )

    def transcribe(self, number: int, message: dict[str, Any]) -> None:
        self.folder.append(self.folder.round_file(number, "transcript.jsonl"), self._redacted(message))

    def still_writing(self) -> None:
        self.folder.beat()

    def close(self, result: Result) -> Result:
        """Store the result, and return it as it was stored."""
        words = self._redacted(
            {name: getattr(result, name) for name in ("check", "detail", "next_step", "notes")}
        )
        seconds = round(time.monotonic() - self._began, 2)
        result = replace(
            result,
            **words,
            duration_seconds=seconds,
            task_id=self._record.task_id,
            run_dir=str(self.folder.path),
        )
        self.folder.save_result(self._record, result)
        return result

    def _save(self) -> None:
        self.folder.save(self.folder.record_file, self._record)
        self.close(result_so_far(self._plan, self._record.history))

    def _redacted(self, value: Any) -> Any:
        if isinstance(value, str | Path):
            return self._redact(str(value))
        if isinstance(value, dict):
            return {key: self._redacted(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self._redacted, value))
        return value
