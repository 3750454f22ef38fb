"""Supervise one conversation: answer the guard's questions, count the spend, and cut in at a limit."""

import time
from collections.abc import Callable, Generator, Iterator
from typing import Any

from ambu.errors import AmbuError
from ambu.opencode import faults
from ambu.opencode.child import ENDED, Child
from ambu.opencode.reports import Charged, Cut, Message, Pulse, Report, Request, Transcript, exhausted_budget
from ambu.opencode.tool_calls import ToolCalls
from ambu.result import Spend, Tokens
from ambu.settings import Settings

POLL_SECONDS = 0.04
STEP_REPORT_SECONDS = 5  # The longest wait for a step's token counts, which a busy machine delays.
MAX_BROKEN_STEPS = 3


class Dispatch:
    def __init__(
        self, child: Child, settings: Settings, request: Request, *, has_fallback: bool, is_fallback: bool
    ) -> None:
        self.cut: Cut | None = None
        self.worth_restarting = False  # Whether a new conversation with the same model may get past `cut`
        self.spent = request.spent
        self.retries = faults.Retries(
            request.model, max_wait=settings.max_wait, waited=request.waited, has_fallback=has_fallback
        )
        self.tools = ToolCalls(child)
        self._child, self._settings, self._model = child, settings, request.model
        self._is_fallback = is_fallback
        self._unmetered = self._composing = False
        self._words: list[str] = []
        self._earlier_words: list[str] = []
        self._steps = self._broken_steps = 0
        self._step_open = self._stopped = self._idle = False
        self._held_request: Message | None = None
        self._last_request: Message = {"model": request.model, "priced": False}
        self._error: Cut | None = None
        self._error_may_pass = False
        self._heard_at = self._retry_at = time.monotonic()
        self._deadline = self._heard_at + settings.timeout

    @property
    def answer(self) -> str:
        return "\n\n".join(self._words or (self._earlier_words if self.cut else ()))

    def reports(self, while_thinking: Callable[[], None]) -> Iterator[Report]:
        for report in self._follow(while_thinking):
            handed_over = time.monotonic()
            yield report
            self._heard_at += time.monotonic() - handed_over  # A slow snapshot is not model silence.

    def _follow(self, while_thinking: Callable[[], None]) -> Iterator[Report]:
        pulsed_at = 0.0
        while not self.cut and not (self._idle and self._stopped):
            if message := self._child.receive(POLL_SECONDS):
                if message.get("type") == ENDED:
                    self.cut = self._error or self._unexpected_end()
                    self.worth_restarting = self._error_may_pass
                    return
                self._heard_at = time.monotonic()
                self.cut = yield from self._handle(message)
            elif self._step_open and not self.tools.running:
                while_thinking()
            if time.monotonic() - pulsed_at >= POLL_SECONDS:
                pulsed_at = time.monotonic()
                yield Pulse(self.tools.has_background())
                yield from self.retries.countdown()
            if not self.cut:
                yield from self.tools.admit()
            self.cut = self.cut or self._grant_request() or self._overdue()

    def _handle(self, message: Message) -> Generator[Report, None, Cut | None]:
        """Messages of a type that is not listed are ignored, since newer releases add some."""
        if "sessionID" in message and message.get("type") != "tool_use":
            yield Transcript(message)
        match message:
            case {"type": "request"}:
                self._held_request = message
            case {"type": "tool"}:
                self._composing = False
                self.tools.queue(message)
            case {"type": "output"}:
                yield from self.tools.succeeded(message)
            case {"type": "failure"}:
                yield from self.tools.failed(message)
            case {"type": "step_start"}:
                self._earlier_words, self._words = self._words or self._earlier_words, []
            case {"type": "composing"}:  # OpenCode reports nothing more until the call's last argument.
                self._composing = True
            case {"type": "text", "part": {"text": text} as part} if not part.get("synthetic"):
                self._words += [text.strip()] if text.strip() else []
            case {"type": "tool_use", "part": _}:
                return (yield from self.tools.recorded(message))
            case {"type": "step_finish", "part": part}:
                return (yield from self._step_finished(part))
            case {"type": "failed_response"}:
                self.retries.response = message
            case {"type": "retry"}:
                return (yield from self._retrying(message))
            case {"type": "error", "error": error}:
                self._step_open, self._error = False, faults.from_error(error, self._child.log())
                # OpenCode gives up after five retries, however short the waits that were asked for.
                self._error_may_pass = self._error.reason == "transient" and self.retries.may_wait_more()
            case {"type": "idle"}:
                self._idle = True
        return None

    def _grant_request(self) -> Cut | None:
        """A request waits for the last step's report, so that a limit stops it before it is paid for."""
        request = self._held_request
        if not request or (self._step_open and time.monotonic() - self._heard_at < STEP_REPORT_SECONDS):
            return None
        if self._settings.max_cost is not None and not request["priced"]:
            problem = f"--max-cost cannot be kept, because {request['model']} has no price."
            if self._is_fallback:
                return Cut("budget", problem, provider=True)
            raise AmbuError(f"{problem} Give the model a `cost` in opencode.json, or use --max-tokens.")
        if self._unmetered and (self._settings.max_cost or self._settings.max_tokens):
            problem = f"{self._model} reports no token use, so no budget can be kept."
            return Cut("budget", problem, provider=True)
        if budget := exhausted_budget(self.spent, self._settings):
            return Cut("budget", budget)
        if self._steps >= self._settings.max_steps:
            return Cut("budget", f"The dispatch used all {self._steps} model steps (--max-steps).")
        self._last_request, self._held_request = request, None
        self._step_open, self._stopped, self._heard_at = True, False, time.monotonic()
        self._child.reply(request)
        return None

    def _step_finished(self, part: dict[str, Any]) -> Generator[Report, None, Cut | None]:
        request, reason = self._last_request, part.get("reason")
        cost = part.get("cost") if request["priced"] else None
        tokens = _tokens(part.get("tokens", {}))
        spend = Spend(request["model"], tokens, cost)
        self.spent += spend
        yield Charged(spend)
        yield from self.tools.abandon()
        self.retries.recovered()
        broken = reason in ("unknown", "error")
        self._composing, self._unmetered = False, not (tokens.total or broken)
        self._steps += 1
        self._step_open, self._stopped, self._error = False, reason == "stop", None
        self._broken_steps = self._broken_steps + 1 if broken else 0
        # OpenCode asks again after "unknown", without limit, and ends after "error".
        self._error_may_pass = broken
        if broken:
            message = f"{request['model']} keeps breaking off its replies, or making malformed tool calls."
            self._error = Cut("transient", message, provider=True, another_model_may_help=True)
        elif reason == "length":
            self._error = faults.from_output_limit(request)
        return self._error if self._broken_steps >= MAX_BROKEN_STEPS else None

    def _retrying(self, retry: Message) -> Generator[Report, None, Cut | None]:
        self._composing = self._step_open = False
        if isinstance(wait := (yield from self.retries.announced(retry)), Cut):
            return wait
        self._deadline, self._retry_at = self._deadline + wait, time.monotonic() + wait
        return None

    def _overdue(self) -> Cut | None:
        now, limits = time.monotonic(), self._settings
        if now > self._deadline:
            return Cut("timeout", f"The dispatch took over {limits.timeout:g} s (--timeout).")
        silent_for = now - max(self._heard_at, self._retry_at)
        if not (self.tools.running or self._composing) and silent_for > limits.inactivity_timeout:
            silence = f"{self._model} was silent for {limits.inactivity_timeout:g} s (--inactivity-timeout)."
            return Cut("timeout", silence, another_model_may_help=not self._steps)
        return None

    def _unexpected_end(self) -> Cut | None:
        return None if self._stopped else Cut("agent_error", faults.last_words(self._child.log()))


def _tokens(counts: dict[str, Any]) -> Tokens:
    used = {kind: counts.get(kind, 0) for kind in ("input", "output", "reasoning")}
    used |= {f"cache_{kind}": counts.get("cache", {}).get(kind, 0) for kind in ("read", "write")}
    return Tokens(**used, total=sum(used.values()))
