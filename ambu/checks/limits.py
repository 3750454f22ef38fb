"""Watch a running check, and say when it has had long enough."""

from collections.abc import Callable
from time import monotonic
from typing import Literal

import regex

STALL_SECONDS = 300.0
LONGEST_SECONDS = 3600.0
_LOOK_SECONDS = 0.25
_WATCH_SECONDS = 2.0

Cutoff = Literal["hung", "slow", "watching"]
OnProgress = Callable[[int, int | None], None]

_TEST_ENDED = regex.compile(
    r"(?m)^ *+(?:(?:not )?ok\s|--- (?:PASS|FAIL|SKIP)|test .* \.\.\. |(?:PASS|FAIL)\s|✓|✔|✖|✕)"
    r"|(?: PASSED| \.\.\. ok$|%\]$)".encode()
)
# A development server's "Watching for file changes with StatReloader" is not among them.
_WATCHING = regex.compile(
    rb"(?i)(?:wait|watch)ing for (?:file )?changes(?:\.| before)|watch usage|\[finished running"
)


class Clock:
    """With a `timeout`, a check has that long. Without, up to an hour while it makes progress."""

    def __init__(
        self, timeout: float | None, reported: Callable[[], tuple[int, int | None]], on_progress: OnProgress
    ) -> None:
        self.timeout = timeout or LONGEST_SECONDS
        self._stall = timeout or STALL_SECONDS
        self._reported = reported
        self._on_progress = on_progress
        self._looked = self._printed = self._test_ended = monotonic()
        self._longest_test = 0.0
        self._counted = 0
        self._progress: tuple[int, int | None] = (0, None)
        self._watching = False

    def saw(self, output: bytes, *, may_watch: bool = False) -> None:
        self._printed = monotonic()
        self._counted += len(_TEST_ENDED.findall(output[-8192:]))
        if not may_watch:
            self._watching = bool(_WATCHING.search(output[-400:])) or (self._watching and len(output) < 200)

    def has_stalled(self) -> bool:
        now = monotonic()
        if now - self._looked < _LOOK_SECONDS:
            return False
        self._looked = now
        done, total = self._reported()
        if (progress := (done if total else done or self._counted, total)) != self._progress:
            if self._progress != (0, None):
                self._longest_test = max(self._longest_test, now - self._test_ended)
            self._progress, self._test_ended = progress, now
            self._on_progress(*progress)
        return now - max(self._printed, self._test_ended) > (
            _WATCH_SECONDS if self._is_watching else self._stall
        )

    @property
    def _is_watching(self) -> bool:
        # A test of a file watcher may print the same words.
        done, total = self._progress
        return self._watching and done >= (total or 0)

    def cutoff(self) -> Cutoff:
        """Why the check did not end by itself."""
        if self._is_watching:
            return "watching"
        usual_wait = min(max(2 * self._longest_test, self._stall / 4), self._stall * 0.6)
        return "slow" if self._progress[0] and self._looked - self._test_ended < usual_wait else "hung"
