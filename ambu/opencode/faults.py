"""Why a dispatch ended before the agent had finished, and how long to bear with a provider that fails."""

import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from textwrap import shorten
from typing import Any

import regex

from ambu import events
from ambu.errors import AmbuError
from ambu.opencode.installation import INSTALL_COMMAND
from ambu.opencode.reports import Cut, Message
from ambu.text import plain

MAX_MESSAGE = 400
NO_CREDIT = r"(?i)\b(?:insufficient_)?(?:quota|credits?|balance|funds)\b"
WORTH_WAITING = r"(?i)try again|retry|rate.?limit|per.?(?:min|sec)|resource.{0,12}exhausted"

# How long a provider may keep failing before Ambu moves to the next model, or gives up on the last.
PATIENCE_SECONDS = 5
LAST_PATIENCE_SECONDS = 30
COUNTDOWN_SECONDS = 10


def from_provider(words: str, *, retryable: bool, names_a_wait: bool = False) -> Cut:
    # An empty account answers 429 too, and waiting does not fill it.
    empty = regex.search(NO_CREDIT, words) and not (names_a_wait or regex.search(WORTH_WAITING, words))
    will_pass = retryable and not empty
    said = f"The provider said: {_line(words)}"
    return Cut(
        "transient" if will_pass else "agent_error", said, provider=True, another_model_may_help=will_pass
    )


def from_error(error: dict[str, Any], log: str) -> Cut:
    data = error.get("data", {})
    words = str(data.get("message", error.get("name")))
    if error.get("name") in ("APIError", "ProviderAuthError"):
        names_a_wait = any(name.startswith("retry-after") for name in data.get("responseHeaders", ()))
        return from_provider(words, retryable=bool(data.get("isRetryable")), names_a_wait=names_a_wait)
    if error.get("name") == "ContentFilterError":
        return Cut("agent_error", f"{_line(words)}.", next_step="Reword the goal, or try another --model.")
    if error.get("name") == "ContextOverflowError":
        overflow = f"The conversation does not fit the model's context: {_line(words)}"
        cure = "Narrow the goal, or use a --model with a longer context."
        return Cut("agent_error", overflow, next_step=cure)
    if "timed out" in words:
        return from_provider(words, retryable=True)
    if "ref" in data or "Model not found" in words:
        return Cut("agent_error", last_words(log), provider=True)
    return Cut("agent_error", f"OpenCode failed: {_line(words)}")


def from_output_limit(request: dict[str, Any]) -> Cut:
    """OpenCode asks for the model's `limit.output`, up to a ceiling of its own."""
    model, asked, most = request["model"], request.get("outputTokens"), request.get("outputLimit")
    provider, _, name = model.partition("/")
    where = f'`provider.{provider}.models."{name}".limit.output` in opencode.json'
    if asked and asked != most:
        where = "OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX"
    size = f" of {asked:,} tokens" if asked else ""
    return Cut(
        "agent_error",
        f"The reply of {model} was cut off at its output limit{size}, which is set by {where}.",
        next_step=f"Raise {where}, or use a --variant that thinks less.",
    )


def last_words(log: str) -> str:
    """The cause, from OpenCode's stderr. Only its first line: a config error goes on to quote the config."""
    log = plain(log)
    causes = regex.findall(r'\b\w*Error: ((?:[^"\\\n]|\\")+)', log) or log.strip().splitlines()[-1:]
    return f"OpenCode failed: {_line(causes[0])}" if causes else "OpenCode ended without an answer."


def unguarded(symptom: str) -> AmbuError:
    return AmbuError(f"Ambu cannot confirm its guard on this OpenCode: {symptom}. Run `{INSTALL_COMMAND}`.")


def _line(text: str) -> str:
    """Cut between words, since half of a key would escape redaction."""
    line = shorten(text[: 10 * MAX_MESSAGE], MAX_MESSAGE, break_on_hyphens=False, break_long_words=False)
    return line.replace("OPENCODE_CONFIG_CONTENT", "the project's opencode.json or OPENCODE_CONFIG_CONTENT")


class Retries:
    """OpenCode does the retrying. This decides whether to let it."""

    def __init__(self, model: str, *, max_wait: float, waited: float, has_fallback: bool) -> None:
        self.waited = waited
        self.response: Message = {}  # What the plugin saw of the last failed response
        self._model, self._max_wait, self._has_fallback = model, max_wait, has_fallback
        self._failing_since: float | None = None
        self._countdown: list[tuple[float, int]] = []

    def recovered(self) -> None:
        self._failing_since, self.response = None, {}

    def may_wait_more(self) -> bool:
        has_time = not self._has_fallback and self.waited < self._max_wait
        return has_time and bool(self.response.get("namesWait"))

    def announced(self, retry: Message) -> Generator[events.Event, None, Cut | float]:
        """The seconds until OpenCode tries again, or the reason not to wait for that."""
        now, response, self.response = time.time(), self.response, {}
        words, wait = str(retry.get("message")), max(0.0, retry.get("next", 0) / 1000 - now)
        cut = from_provider(words, retryable=True, names_a_wait=response.get("namesWait", False))
        if cut.reason != "transient":
            return cut
        rate_limited = response.get("status") == 429 or response.get("namesWait")
        if rate_limited and self.waited + wait > self._max_wait:
            return self._too_long(cut, wait) if response.get("namesWait") else self._used_up(cut)
        if self._has_fallback or not rate_limited:
            self._failing_since = self._failing_since or now
            patience = PATIENCE_SECONDS if self._has_fallback else LAST_PATIENCE_SECONDS
            if now + wait - self._failing_since > patience:
                return cut
        self.waited += wait if rate_limited else 0
        marks = range(COUNTDOWN_SECONDS, int(wait) - 1, COUNTDOWN_SECONDS)
        self._countdown = [(now + wait - seconds, seconds) for seconds in marks]
        yield events.ProviderRetrying(self._model, words, round(wait, 1))
        return wait

    def countdown(self) -> Iterator[events.Event]:
        if self._countdown and time.time() >= self._countdown[-1][0]:
            yield events.ProviderWaiting(self._model, self._countdown.pop()[1])

    def _too_long(self, cut: Cut, wait: float) -> Cut:
        layout = "%H:%M:%S" if wait < 12 * 3600 else "%Y-%m-%d %H:%M"
        reset = time.strftime(layout, time.localtime(time.time() + wait))
        resets, left = f"The limit resets in {wait:.0f} s, at {reset}", max(0, self._max_wait - self.waited)
        return replace(
            cut,
            message=f"{resets}, and --max-wait has {left:.0f} s left. {cut.message}",
            next_step=f"Run again after {reset}, raise --max-wait, or set `fallback-models`.",
        )

    def _used_up(self, cut: Cut) -> Cut:
        return replace(
            cut,
            message=f"The rate limit outlasts --max-wait ({self._max_wait:g} s). {cut.message}",
            next_step="Run again later, raise --max-wait, or set `fallback-models`.",
        )
