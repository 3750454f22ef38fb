"""What the loop tells of itself. Nothing comes back: no decision rests on the record."""

from typing import Any, Protocol

from ambu import events
from ambu.judge.verdict import Baseline
from ambu.loop.history import Round


class RoundListener(Protocol):
    def emit(self, event: events.Event) -> None: ...

    def store(self, latest: Round) -> None:
        """A round as it now stands. It may come again, further along."""

    def store_baseline(self, baseline: Baseline) -> None: ...

    def attach(self, number: int, name: str, text: str) -> None:
        """A round's briefing, check log or undone patch."""

    def transcribe(self, number: int, message: dict[str, Any]) -> None: ...

    def still_writing(self) -> None:
        """The agent can write at this moment. After a kill, later changes are known to be the user's."""
