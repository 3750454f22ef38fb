"""What a run reports as it goes. The console, `--events` and the record all read these."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from ambu.result import Tokens


@dataclass(frozen=True)
class Event:
    event: ClassVar[str]
    milestone: ClassVar[bool] = True

    def as_json(self) -> dict[str, Any]:
        return {"event": self.event, **asdict(self)}


Listener = Callable[[Event], None]


@dataclass(frozen=True)
class RunStarted(Event):
    event = "run_started"
    task_id: str
    agent: str
    model: str | None
    reason: str


@dataclass(frozen=True)
class Notice(Event):
    event = "notice"
    message: str


@dataclass(frozen=True)
class CheckStarted(Event):
    event = "check_started"
    round: int
    check: str
    modified: bool


@dataclass(frozen=True)
class CheckFinished(Event):
    event = "check_finished"
    round: int
    passed: bool
    headline: str | None = None
    fingerprint: str | None = None
    gap: str | None = None
    sightings: int = 0
    fixed: tuple[str, ...] = ()
    broke: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    known: int = 0
    failing: int = 0
    failing_before: int = 0


@dataclass(frozen=True)
class TestsStarted(Event):
    """A run of the check other than the plain one that `check_started` announces."""

    event = "tests_started"
    milestone = False
    tests: int | None  # How many were chosen. None is the whole check.
    why: str

    @property
    def sentence(self) -> str:
        what = "the whole check" if self.tests is None else f"{self.tests:,} test{'s' * (self.tests != 1)}"
        return f"Running {what} {self.why}"


@dataclass(frozen=True)
class TestsProgressed(Event):
    event = "tests_progressed"
    milestone = False
    done: int
    total: int | None


@dataclass(frozen=True)
class CheckRetrying(Event):
    event = "check_retrying"
    evidence: str
    seconds: float


@dataclass(frozen=True)
class DispatchStarted(Event):
    event = "dispatch_started"
    round: int
    agent: str
    model: str


@dataclass(frozen=True)
class ToolStarted(Event):
    event = "tool_started"
    milestone = False
    tool: str
    subject: str


@dataclass(frozen=True)
class Spent(Event):
    """The run's totals so far."""

    event = "spent"
    milestone = False
    tokens: Tokens
    cost: float | None


@dataclass(frozen=True)
class Denied(Event):
    event = "denied"
    capability: str
    command: str


@dataclass(frozen=True)
class ProviderRetrying(Event):
    event = "provider_retrying"
    model: str
    message: str
    seconds: float


@dataclass(frozen=True)
class ProviderWaiting(Event):
    """The countdown of a long wait."""

    event = "provider_waiting"
    model: str
    seconds: float


@dataclass(frozen=True)
class ModelFallback(Event):
    event = "model_fallback"
    failed: str
    model: str
    message: str


@dataclass(frozen=True)
class DispatchFinished(Event):
    event = "dispatch_finished"
    round: int
    tokens: Tokens
    cost: float | None
    cut_short: str | None


@dataclass(frozen=True)
class TamperingUndone(Event):
    event = "tampering_undone"
    round: int
    files: dict[str, str]
