"""What earlier runs learned: this workspace's own history, and Agent Memory Bridge where there is one."""

import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice, pairwise
from textwrap import shorten
from typing import Any

from ambu.bridges.amb import Lesson, MemoryBridge, find_server
from ambu.failures.model import Failure
from ambu.loop.plan import DEFAULT_GOAL, Plan
from ambu.loop.progress import Round
from ambu.records.folder import RunFolder, runs_folder

RUNS_SEARCHED = 1000
MAX_OWN_NOTES = 3
MAX_NOTE = 500
BRIDGE_CHARACTERS = 2500


@contextmanager
def opened(plan: Plan, redact: Callable[[str], str], task_id: str = "") -> Iterator["Memory"]:
    settings = plan.settings
    server = find_server(settings.memory_command, plan.opencode.table("mcp"), os.environ)
    with ExitStack() as stack:
        bridge = None
        if server and not settings.no_memory:
            bridge = MemoryBridge(server, settings.root, namespace=settings.memory_namespace, redact=redact)
            stack.enter_context(bridge)
        yield Memory(plan, bridge, task_id)


class Memory:
    def __init__(self, plan: Plan, bridge: MemoryBridge | None, task_id: str) -> None:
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

    def remember(self, rounds: Sequence[Round], *, worked: bool) -> None:
        first, attempts = rounds[0].failure, [each for each in rounds[1:] if each.passed or not each.cut]
        if self._bridge and first and any(each.checked for each in attempts):
            lesson = Lesson(
                fingerprint=first.fingerprint,
                check=self._plan.check or ", ".join(self._plan.artifacts),
                symptom=first.headline,
                attempt=" Then: ".join(dict.fromkeys(each.answer for each in attempts if each.answer)),
                files=tuple(sorted({path for each in attempts for path in each.changed})),
                worked=worked,
                station=self._plan.station.name,
            )
            self._bridge.remember(lesson)

    def _own_notes(self, fingerprint: str | None) -> Iterator[str]:
        """Newest first. A preview runs no check, so it goes by the check's text and not by its failure."""
        if not (fingerprint or self._plan.settings.memory_preview):
            return
        folder, told = runs_folder(self._plan.settings.root), set()
        names = sorted(os.listdir(folder), reverse=True) if folder.is_dir() else []  # noqa: PTH208
        for name in names[:RUNS_SEARCHED]:
            with suppress(OSError, ValueError, LookupError, TypeError):  # A damaged record teaches nothing.
                text = RunFolder(folder / name).record_file.read_text()
                if name != self._task_id and (fingerprint or "") in text:
                    for note in self._notes_in(json.loads(text), fingerprint):
                        if note not in told:
                            told.add(note)
                            yield note

    def _notes_in(self, record: dict[str, Any], fingerprint: str | None) -> Iterator[str]:
        same_check = record["settings"]["check"] == list(self._plan.settings.check)
        for earlier, attempt in reversed(list(pairwise(record["rounds"]))):
            faced, outcome = earlier["check"], attempt["check"]
            if not (faced and outcome and faced["fingerprint"] and attempt["edits"]):
                continue
            if attempt["cut_short"] and not outcome["passed"]:  # Unfinished, and so no dead end.
                continue
            if faced["fingerprint"] == fingerprint or (fingerprint is None and same_check):
                yield _note(attempt, outcome, faced["fingerprint"])


def _note(attempt: dict[str, Any], outcome: dict[str, Any], faced: str) -> str:
    paths = attempt["edits"]["paths"]
    if outcome["passed"]:
        verdict = "It worked" if paths else "The check passed by itself"
    else:
        left = "the same failure" if outcome["fingerprint"] == faced else outcome["headline"]
        verdict = f"It did not work, and left {left}"
    changed = ", ".join(paths[:5]) or "nothing"
    undone = " Its changes to the tests or the check were undone." if attempt["tampered"] else ""
    said = shorten(attempt["answer"], MAX_NOTE) or "nothing"
    return f"An earlier attempt on this failure changed {changed}. {verdict}.{undone} The agent said: {said}"
