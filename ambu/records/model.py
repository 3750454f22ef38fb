"""The stored form of a run. A change to these fields needs a new FORMAT and a tested migration."""

from dataclasses import dataclass, field
from typing import Any

from ambu.result import Denial, Spend

FORMAT = 1


@dataclass(kw_only=True)
class CheckEntry:
    passed: bool
    seconds: float
    failing: int = 0
    headline: str | None = None
    fingerprint: str | None = None
    gap: str | None = None
    digest: str | None = None
    tests: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class Edits:
    """Two snapshots, and the paths between them that the agent changed."""

    before: str
    after: str
    paths: list[str] = field(default_factory=list)


@dataclass(kw_only=True)
class RoundEntry:
    """Round 0 has only a check. A later one has a dispatch, and then a check unless the run ended first."""

    number: int
    check: CheckEntry | None = None
    answer: str = ""
    cut_short: str | None = None
    edits: Edits | None = None
    spend: list[Spend] = field(default_factory=list)
    denied: list[Denial] = field(default_factory=list)
    tampered: dict[str, str] = field(default_factory=dict)


@dataclass(kw_only=True)
class Record:
    format: int = FORMAT
    task_id: str
    workspace: str
    started_at: str
    pid: int | None
    goal: str
    settings: dict[str, Any]
    rounds: list[RoundEntry] = field(default_factory=list)
    # What the run left in the workspace. None until it has ended in an orderly way.
    changes: Edits | None = None
    # True while a tool that can write is running, so the latest snapshot may be behind.
    writing: bool = False
    # The latest undo. Reverting it brings the run's changes back.
    undo: Edits | None = None
    undone: bool = False
