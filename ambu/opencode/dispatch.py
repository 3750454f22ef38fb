"""Supervise one conversation: answer the guard's questions, count the spend, and cut in at a limit."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import regex

from ambu import events
from ambu.errors import AmbuError
from ambu.opencode import faults
from ambu.opencode.child import ENDED, Child, Message
from ambu.opencode.faults import Cut
from ambu.result import Spend, Tokens
from ambu.settings import Settings

if TYPE_CHECKING:
    from ambu.opencode.gate import Gate

POLL_SECONDS = 0.05
STEP_REPORT_SECONDS = 1.0
MAX_REPEATS = 5
MAX_UNFINISHED_STEPS = 3
LOOKING_TOOLS = frozenset({"read", "grep", "glob", "skill", "webfetch", "websearch"})


class Witness(Protocol):
    """The run, as one dispatch sees it."""

    def emit(self, event: events.Event) -> None: ...
    def transcribe(self, message: Message) -> None: ...
    def charge(self, spend: Spend) -> None: ...
    def exhausted_budget(self) -> str | None: ...
    def agent_writing(self, writing: bool) -> None: ...


@dataclass(frozen=True)
class Outcome:
    answer: str
    cut: Cut | None


class Dispatch:
    def __init__(
        self, child: Child, settings: Settings, gate: "Gate", run: Witness, *, patience: float
    ) -> None:
        self._child, self._settings, self._gate, self._run = child, settings, gate, run
        self._patience = patience
        self._model = ""
        self._priced = False
        self._words: list[str] = []
        self._answer = ""
        self._steps = self._unfinished_steps = 0
        self._step_open = self._stopped = self._idle = False
        self._held_request: Message | None = None
        self._reviewed: set[str] = set()
        self._running: dict[str, str] = {}
        self._repeats: Counter[int] = Counter()
        self._failing_since: float | None = None
        self._error: Cut | None = None
        self._heard_at = time.monotonic()

    def run(self, model: str, while_thinking: Callable[[], None]) -> Outcome:
        self._model = model
        deadline = time.monotonic() + self._settings.timeout
        cut = None
        while not cut and not (self._idle and self._stopped):
            if message := self._child.receive(POLL_SECONDS):
                if message.get("type") == ENDED:
                    cut = self._error or self._unexpected_end()
                    break
                self._heard_at = time.monotonic()
                cut = self._handle(message)
            elif self._step_open and not self._running:
                while_thinking()
            self._report_writing()
            cut = cut or self._grant_request() or self._overdue(deadline)
        return Outcome("\n\n".join(self._words) or self._answer, cut)

    def _handle(self, message: Message) -> Cut | None:
        """Messages of a type that is not listed are ignored, since newer releases add some."""
        if "sessionID" in message:
            self._run.transcribe(message)
        match message:
            case {"type": "request"}:
                self._held_request = message
            case {"type": "tool", "tool": tool, "call": call, "args": args}:
                self._reviewed.add(call)
                if not (refusal := self._gate.refusal(tool, args)):
                    self._running[call] = tool
                    self._report_writing()
                self._child.reply(message, refusal=refusal)
            case {"type": "output", "tool": tool, "args": args, "output": output}:
                self._child.reply(message, output=self._gate.shown(tool, args, output))
            case {"type": "step_start"}:
                self._answer, self._words = "\n\n".join(self._words) or self._answer, []
            case {"type": "text", "part": {"text": text}} if text.strip():
                self._words.append(text.strip())
            case {"type": "tool_use", "part": part}:
                return self._tool_finished(part)
            case {"type": "step_finish", "part": part}:
                return self._step_finished(part)
            case {"type": "retry"}:
                return self._retrying(message)
            case {"type": "error", "error": error}:
                self._step_open, self._error = False, faults.from_error(error, self._child.log())
            case {"type": "idle"}:
                self._idle = True
        return None

    def _report_writing(self) -> None:
        self._run.agent_writing(not LOOKING_TOOLS.issuperset(self._running.values()))

    def _grant_request(self) -> Cut | None:
        """A request waits for the last step's report, so that a limit stops it before it is paid for."""
        request = self._held_request
        if not request or (self._step_open and time.monotonic() - self._heard_at < STEP_REPORT_SECONDS):
            return None
        self._priced = request["priced"]
        if self._settings.max_cost is not None and not self._priced:
            raise AmbuError(
                f"--max-cost cannot be kept, because {self._model} has no price. "
                "Give the model a `cost` in opencode.json, or use --max-tokens."
            )
        if budget := self._run.exhausted_budget():
            return Cut("budget", budget)
        if self._steps >= self._settings.max_steps:
            return Cut("budget", f"The dispatch used all {self._steps} model steps (--max-steps).")
        self._held_request, self._step_open, self._stopped = None, True, False
        self._child.reply(request)
        return None

    def _tool_finished(self, part: dict[str, Any]) -> Cut | None:
        call, state = part.get("callID", ""), part.get("state", {})
        if state.get("status") == "completed" and call not in self._reviewed:
            raise faults.unguarded(f"it ran `{part.get('tool')}` without asking")
        self._running.pop(call, None)
        result = regex.sub(r"\d+\.\d+ ?m?s\b", "", str(state.get("output", state.get("error"))))
        key = hash((part.get("tool"), str(state.get("input")), result))
        if key not in self._repeats:
            # Anything new is progress, and starts every count again.
            self._repeats = Counter(dict.fromkeys(self._repeats, 0))
        self._repeats[key] += 1
        if self._repeats[key] >= MAX_REPEATS:
            return Cut(
                "budget", f"The agent made one {part.get('tool')} call {MAX_REPEATS} times, to no effect."
            )
        return None

    def _step_finished(self, part: dict[str, Any]) -> Cut | None:
        cost = part.get("cost") if self._priced else None
        self._run.charge(Spend(self._model, _tokens(part.get("tokens", {})), cost))
        self._steps += 1
        self._step_open, self._failing_since, self._error = False, None, None
        self._stopped = part.get("reason") == "stop"
        self._unfinished_steps = self._unfinished_steps + 1 if part.get("reason") == "unknown" else 0
        if self._unfinished_steps >= MAX_UNFINISHED_STEPS:
            return faults.from_provider("nothing; it keeps breaking off its replies.", retryable=True)
        if part.get("reason") == "length":
            self._error = Cut("agent_error", "The reply was cut off at the model's output limit.")
        return None

    def _retrying(self, retry: Message) -> Cut | None:
        now = time.time()
        self._step_open, self._failing_since = False, self._failing_since or now
        words, wait = str(retry.get("message")), max(0.0, retry.get("next", 0) / 1000 - now)
        cut = faults.from_provider(words, retryable=True)
        if cut.reason != "transient" or now + wait - self._failing_since > self._patience:
            return cut
        self._heard_at += wait
        self._run.emit(events.ProviderRetrying(self._model, words, round(wait, 1)))
        return None

    def _overdue(self, deadline: float) -> Cut | None:
        now, limits = time.monotonic(), self._settings
        if now > deadline:
            return Cut("timeout", f"The dispatch took over {limits.timeout:g} s (--timeout).")
        if not self._running and now - self._heard_at > limits.inactivity_timeout:
            silence = f"{self._model} was silent for {limits.inactivity_timeout:g} s (--inactivity-timeout)."
            return Cut("timeout", silence, another_model_may_help=not self._steps)
        return None

    def _unexpected_end(self) -> Cut | None:
        return None if self._stopped else Cut("agent_error", faults.last_words(self._child.log()))


def _tokens(counts: dict[str, Any]) -> Tokens:
    used = {kind: counts.get(kind, 0) for kind in ("input", "output", "reasoning")}
    used |= {f"cache_{kind}": counts.get("cache", {}).get(kind, 0) for kind in ("read", "write")}
    return Tokens(**used, total=sum(used.values()))
