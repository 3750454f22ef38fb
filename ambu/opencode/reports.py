"""What a dispatch is given, and what it reports as it goes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from ambu.events import Event
from ambu.result import Spend

Message = dict[str, Any]  # An event of OpenCode's, or a question from its plugin


@dataclass(frozen=True)
class Request:
    folder: Path
    model: str
    briefing: str
    shell_environment: Mapping[str, str | None]  # None unsets a variable.
    spent: Spend  # The run's total before this dispatch
    waited: float  # Seconds of --max-wait already used
    last: bool  # Start no OpenCode ahead for another round.
    while_thinking: Callable[[], object] = tuple  # For work that would otherwise keep the user waiting


@dataclass(frozen=True)
class Cut:
    """Why a dispatch ended before the agent had finished."""

    reason: Literal["budget", "timeout", "agent_error", "transient"]
    message: str
    provider: bool = False  # The failure is not the agent's, and so spends no round.
    another_model_may_help: bool = False
    next_step: str = ""  # The cure, where the usual one for `reason` would be wrong


@dataclass
class ToolAsked:
    """To refuse the call, set `refusal`, in words for the model, before taking the next report."""

    tool: str
    args: Mapping[str, Any]
    refusal: str | None = None


@dataclass
class ToolEnded:
    """Comes once for each allowed call, also a failed one. The model is shown what is left in `output`."""

    tool: str
    args: Mapping[str, Any]
    output: str
    background: bool  # Processes that the agent started are still running.


@dataclass
class ToolError:
    """The message of a call that never ran. The model is shown what is left in `output`."""

    tool: str
    args: Mapping[str, Any]
    output: str


@dataclass(frozen=True)
class Pulse:
    """Comes ten times a second or more, so that the workspace learns when background processes end."""

    background: bool


@dataclass(frozen=True)
class Transcript:
    """One of OpenCode's events, with no more of a tool's result than the model was shown."""

    message: Message


@dataclass(frozen=True)
class Charged:
    spend: Spend


@dataclass(frozen=True)
class Finished:
    """The last report. None of the agent's processes is left."""

    answer: str
    cut: Cut | None
    model: str  # The one in use after any fallback
    waited: float  # Seconds of --max-wait used by the run, the request's included


Report = ToolAsked | ToolEnded | ToolError | Pulse | Transcript | Charged | Event | Finished


class Budget(Protocol):
    @property
    def max_tokens(self) -> int | None: ...
    @property
    def max_cost(self) -> float | None: ...


def exhausted_budget(spent: Spend, settings: Budget) -> str | None:
    if settings.max_tokens is not None and spent.tokens.total >= settings.max_tokens:
        return f"The run has used {spent.tokens.total:,} tokens of {settings.max_tokens:,} (--max-tokens)."
    if settings.max_cost is not None and (spent.cost or 0) >= settings.max_cost:
        return f"The run has spent ${spent.cost:.4f} of ${settings.max_cost:g} (--max-cost)."
    return None
