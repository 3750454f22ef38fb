"""What earlier runs learned: this workspace's own history, and Agent Memory Bridge where there is one."""

import json
import math
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import islice
from textwrap import shorten
from typing import TYPE_CHECKING, Any, NamedTuple

from ambu.bridges.amb import find_server
from ambu.failures.model import Failure
from ambu.loop.history import History, Round
from ambu.loop.plan import DEFAULT_GOAL, Plan
from ambu.records.folder import FORMAT, RunFolder, Unreadable, as_stored, runs_folder
from ambu.records.reading import read_run

if TYPE_CHECKING:
    from ambu.bridges.amb.bridge import MemoryBridge

RUNS_SEARCHED = 1000
MAX_OWN_NOTES = 3
MAX_NOTE = 500
BRIDGE_CHARACTERS = 2500
RECENT_RUNS = 10


class LastCheck(NamedTuple):
    seconds: float
    failing: list[str]


@contextmanager
def opened(plan: Plan, redact: Callable[[str], str], task_id: str = "") -> Iterator["Memory"]:
    settings = plan.settings
    server = find_server(settings.memory_command, plan.opencode.table("mcp"), os.environ)
    with ExitStack() as stack:
        bridge = None
        if server and not settings.no_memory:
            from ambu.bridges.amb.bridge import MemoryBridge

            bridge = MemoryBridge(server, settings.root, namespace=settings.memory_namespace, redact=redact)
            stack.enter_context(bridge)
        yield Memory(plan, bridge, task_id)


class Memory:
    def __init__(self, plan: Plan, bridge: "MemoryBridge | None", task_id: str) -> None:
        self._plan, self._bridge, self._task_id = plan, bridge, task_id

    @property
    def problem(self) -> str | None:
        return self._bridge.problem if self._bridge else None

    def recall(self, failure: Failure | None) -> list[str]:
        settings = self._plan.settings
        if settings.no_memory:
            return []
        fingerprint = failure.fingerprint if failure else None
        notes = list(islice(self._own_notes(fingerprint), MAX_OWN_NOTES))
        if self._bridge:
            goal = self._plan.goal.removeprefix(DEFAULT_GOAL)
            words = settings.memory_query or f"{goal} {failure.headline if failure else ''}"
            notes += self._bridge.recall(fingerprint=fingerprint, words=words, budget=BRIDGE_CHARACTERS)
        return notes

    def remember(self, history: History, *, worked: bool) -> None:
        first = history.rounds[0].verdict
        rounds = [each for each in history.rounds if _was_tried(each)]
        attempts = [each.attempt for each in rounds if each.attempt]
        if self._bridge and first and first.failure and rounds:
            from ambu.bridges.amb.notes import Lesson

            lesson = Lesson(
                fingerprint=first.failure.fingerprint,
                check=self._plan.check or ", ".join(self._plan.artifacts),
                symptom=first.failure.headline,
                attempt=" Then: ".join(dict.fromkeys(each.answer for each in attempts if each.answer)),
                files=tuple(sorted({path for each in attempts for path in each.changed})),
                worked=worked,
                station=self._plan.station.name,
            )
            self._bridge.remember(lesson)

    def last_check(self) -> LastCheck | None:
        """How long this check took in the latest run that ran all of it, and what that run left failing."""
        for folder in islice(self._earlier_runs(), RECENT_RUNS):
            # Plain JSON, since round 0 waits for it
            with suppress(OSError, ValueError, LookupError, TypeError):
                record, result = (
                    json.loads(file.read_bytes()) for file in (folder.record_file, folder.result_file)
                )
                verdicts = [each["verdict"] for each in record["history"]["rounds"]]
                if record["settings"]["check"] == list(self._plan.settings.check):
                    baseline = json.loads(folder.baseline_file.read_bytes())
                    seconds = math.inf if baseline["is_partial"] else baseline["seconds"]
                    left = verdicts[0 if record["settings"]["worktree"] else result["kept_round"] or 0]
                    return LastCheck(seconds, left["failing"])
        return None

    def last_passed(self) -> float | None:
        """When the latest run began that left this check green in the user's tree."""
        for folder in islice(self._earlier_runs(), 0 if self._plan.settings.no_memory else RECENT_RUNS):
            with suppress(OSError, ValueError, LookupError, TypeError):
                result = json.loads(folder.result_file.read_bytes())
                if result["final_check_passed"]:
                    settings = json.loads(folder.record_file.read_bytes())["settings"]
                    if settings["check"] == list(self._plan.settings.check) and not settings["worktree"]:
                        return datetime.fromisoformat(result["started_at"]).timestamp()
        return None

    def _earlier_runs(self) -> Iterator[RunFolder]:
        """Newest first."""
        folder = runs_folder(self._plan.settings.root)
        names = sorted(os.listdir(folder), reverse=True) if folder.is_dir() else []  # noqa: PTH208
        return (RunFolder(folder / name) for name in names[:RUNS_SEARCHED] if name != self._task_id)

    def _own_notes(self, fingerprint: str | None) -> Iterator[str]:
        """A preview runs no check, so it goes by the check's text and not by its failure."""
        if not (fingerprint or self._plan.settings.memory_preview):
            return
        told = set()
        for folder in self._earlier_runs():
            with suppress(OSError, ValueError, LookupError, TypeError, Unreadable):  # Damaged
                # The briefing tells of a resumed run's attempts in full.
                text = folder.record_file.read_text()
                if folder.path.name != self._plan.resumed_from and (fingerprint or "") in text:
                    record = json.loads(text)
                    record = (
                        record
                        if record["format"] == FORMAT
                        else json.loads(as_stored(read_run(folder).record))
                    )
                    for note in self._notes_in(record, fingerprint):
                        if note not in told:
                            told.add(note)
                            yield note

    def _notes_in(self, record: dict[str, Any], fingerprint: str | None) -> Iterator[str]:
        """From plain JSON, since the dispatch waits for it and validating would take 100 ms."""
        same_check = record["settings"].get("check") == list(self._plan.settings.check)
        rounds = record["history"]["rounds"]
        for each in reversed(rounds):
            made, verdict = each["attempt"], each["verdict"]
            if not (made and verdict) or (verdict["failure"] and made["cut"]):
                continue
            before = next((r["verdict"] for r in reversed(rounds[: made["base"] + 1]) if r["verdict"]), None)
            faced = before and before["failure"] and before["failure"]["fingerprint"]
            if faced and (faced == fingerprint or (fingerprint is None and same_check)):
                yield _note(made, verdict, faced)


def _was_tried(each: Round) -> bool:
    """An attempt that was cut short is no dead end."""
    return bool(each.attempt and each.verdict and (each.verdict.accepted or not each.attempt.cut))


def _note(made: dict[str, Any], verdict: dict[str, Any], faced: str) -> str:
    paths, failure = made["changed"], verdict["failure"]
    if failure:
        left = "the same failure" if failure["fingerprint"] == faced else failure["headline"]
        outcome = f"It did not work, and left {left}"
    else:
        outcome = "It worked" if paths else "The check passed by itself"
    changed = ", ".join(paths[:5]) or "nothing"
    undone = (
        " Its changes to the tests or the check were undone." if made["undone"] or verdict["undone"] else ""
    )
    said = shorten(made["answer"], MAX_NOTE) or "nothing"
    return f"An earlier attempt on this failure changed {changed}. {outcome}.{undone} The agent said: {said}"
