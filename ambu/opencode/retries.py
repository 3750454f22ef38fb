"""How long to bear with a provider that fails, or that asks the run to wait."""

import time
from collections.abc import Generator, Iterator
from dataclasses import replace

from ambu import events
from ambu.opencode import faults
from ambu.opencode.child import Message
from ambu.opencode.reports import Cut

# How long a provider may keep failing before Ambu moves to the next model, or gives up on the last.
PATIENCE_SECONDS = 5
LAST_PATIENCE_SECONDS = 30
COUNTDOWN_SECONDS = 10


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
        return (
            bool(self.response.get("namesWait")) and not self._has_fallback and self.waited < self._max_wait
        )

    def announced(self, retry: Message) -> Generator[events.Event, None, Cut | float]:
        """The seconds until OpenCode tries again, or the reason not to wait for that."""
        now, response, self.response = time.time(), self.response, {}
        words, wait = str(retry.get("message")), max(0.0, retry.get("next", 0) / 1000 - now)
        cut = faults.from_provider(words, retryable=True, names_a_wait=response.get("namesWait", False))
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
        reset = time.strftime(
            "%H:%M:%S" if wait < 12 * 3600 else "%Y-%m-%d %H:%M", time.localtime(time.time() + wait)
        )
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
