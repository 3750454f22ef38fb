"""Everything that a run reports passes through here: it is redacted, counted, recorded and passed on."""

import os
import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

from filelock import FileLock

from ambu import events
from ambu.checks.runner import CheckRun
from ambu.loop.plan import Plan
from ambu.loop.progress import Round, fixed_and_broken, sightings
from ambu.paths import private_state
from ambu.records.folder import RunFolder, runs_folder
from ambu.records.model import CheckEntry, Record, RoundEntry
from ambu.result import Denial, Result, Spend

MAX_RECORDED_TESTS = 200


def new_task_id() -> str:
    """Sorts by starting time, to the millisecond."""
    now = datetime.now(UTC)
    return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03x}{secrets.token_hex(2)[:3]}"


@contextmanager
def opened(plan: Plan, task_id: str, listener: events.Listener) -> Iterator["Journal"]:
    folder = RunFolder(private_state("runs", runs_folder(plan.settings.root).name, task_id))
    with FileLock(folder.lock_file, mode=0o600):
        yield Journal(plan, task_id, folder, listener)


class Journal:
    def __init__(self, plan: Plan, task_id: str, folder: RunFolder, listener: events.Listener) -> None:
        self._plan, self._listener, self._began = plan, listener, time.monotonic()
        self.folder = folder
        self.redact = plan.redactor()
        self.model = plan.station.model
        self.record = Record(
            task_id=task_id,
            workspace=str(plan.settings.root),
            started_at=datetime.now(UTC).isoformat(timespec="seconds"),
            # Only the main thread can turn a signal into an orderly end.
            pid=os.getpid() if threading.current_thread() is threading.main_thread() else None,
            goal=self.redact(plan.goal),
            settings=self._scrubbed(asdict(plan.settings)),
            rounds=[RoundEntry(number=0)],
        )
        self.save()

    @property
    def round(self) -> RoundEntry:
        return self.record.rounds[-1]

    def begin_round(self) -> int:
        self.record.rounds.append(RoundEntry(number=len(self.record.rounds)))
        self.save()
        return self.round.number

    def emit(self, event: events.Event) -> None:
        event = replace(event, **self._scrubbed(vars(event)))
        if isinstance(event, events.Denied):
            self.round.denied.append(Denial(event.capability, event.command))
        elif isinstance(event, events.RunStarted | events.ModelFallback):
            self.model = event.model
        self.folder.append(self.folder.events_file, {**event.as_json(), "time": round(time.time(), 3)})
        self._listener(event)

    def report_dispatch(self, latest: Round) -> None:
        self.round.answer = latest.answer
        self.round.cut_short = self.redact(latest.cut.message) if latest.cut else None
        spent = self.total(self.round)
        self.emit(events.DispatchFinished(latest.number, spent.tokens, spent.cost, self.round.cut_short))

    def report_check(self, rounds: Sequence[Round], run: CheckRun) -> None:
        latest, failure = rounds[-1], run.failure
        entry = CheckEntry(passed=run.passed, seconds=round(run.seconds, 2), failing=latest.failing)
        if failure:
            entry.headline, entry.fingerprint, entry.gap = failure.headline, failure.fingerprint, failure.gap
            entry.digest = failure.digest
            entry.tests = [test.id for test in failure.tests[:MAX_RECORDED_TESTS]]
        self.round.check = entry
        self.attach("check.log", run.log)
        self.save()
        fixed, broke = fixed_and_broken(rounds[-2].failure, failure) if latest.number else ((), ())
        found = entry.headline, entry.fingerprint, entry.gap, sightings(rounds) if failure else 0
        self.emit(events.CheckFinished(latest.number, run.passed, *found, fixed, broke))

    def attach(self, name: str, text: str) -> None:
        """Store text, already redacted, with the current round."""
        self.folder.write(self.folder.round_file(self.round.number, name), text)

    def transcribe(self, message: dict[str, Any]) -> None:
        file = self.folder.round_file(self.round.number, "transcript.jsonl")
        self.folder.append(file, self._scrubbed(message))

    def charge(self, spend: Spend) -> None:
        self.round.spend = _by_model([*self.round.spend, spend])
        self.save()
        total = self.total()
        self.emit(events.Spent(total.tokens, total.cost))

    def total(self, *rounds: RoundEntry) -> Spend:
        return reduce(
            add, (spend for each in rounds or self.record.rounds for spend in each.spend), Spend("")
        )

    def exhausted_budget(self) -> str | None:
        spent, limits = self.total(), self._plan.settings
        if limits.max_tokens is not None and spent.tokens.total >= limits.max_tokens:
            return f"The run has used {spent.tokens.total:,} tokens of {limits.max_tokens:,} (--max-tokens)."
        if limits.max_cost is not None and (spent.cost or 0) >= limits.max_cost:
            return f"The run has spent ${spent.cost:.4f} of ${limits.max_cost:g} (--max-cost)."
        return None

    def save(self) -> None:
        self.folder.save_record(self.record)
        self.folder.save_result(self.record, self.result_so_far())

    def result_so_far(self) -> Result:
        rounds, total = self.record.rounds, self.total()
        return Result(
            status="running",
            task_id=self.record.task_id,
            agent=self._plan.station.name,
            model=self.model,
            autonomy=self._plan.station.autonomy,
            rounds=self.round.number,
            max_rounds=self._plan.max_rounds,
            check=self._scrubbed(self._plan.check),
            eval_artifacts=list(self._plan.artifacts),
            answer=next((each.answer for each in reversed(rounds) if each.answer), ""),
            denied=[denial for each in rounds for denial in each.denied],
            total_tokens=total.tokens,
            cost=total.cost,
            models=_by_model([spend for each in rounds for spend in each.spend]),
            duration_seconds=round(time.monotonic() - self._began, 2),
            run_dir=str(self.folder.path),
        )

    def _scrubbed(self, value: Any) -> Any:
        if isinstance(value, str | Path):
            return self.redact(str(value))
        if isinstance(value, dict):
            return {key: self._scrubbed(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self._scrubbed, value))
        return value


def _by_model(spends: list[Spend]) -> list[Spend]:
    models = dict.fromkeys(spend.model for spend in spends)
    return [reduce(add, (spend for spend in spends if spend.model == model)) for model in models]
