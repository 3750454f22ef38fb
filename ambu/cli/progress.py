"""Show a run as it goes: plain lines in a log; colour and a live line on a terminal."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from ambu import events
from ambu.records.console import event_lines
from ambu.text import counted, money, one_line, plain, show, show_json

if TYPE_CHECKING:
    from rich.console import Console

ACTIVITY_COLUMNS = 10
PROGRESS_SECONDS = 10  # Between lines of progress in a log
STYLES = {
    "FAIL": "red",
    "PASS": "green",
    "Fixed": "green",
    "DENIED": "yellow",
    "TAMPERING": "yellow",
    "[Round": "bold",
}


@contextmanager
def progress(*, as_json_lines: bool) -> Iterator[events.Listener]:
    with ExitStack() as stack:
        on_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        # JSON lines on the same terminal would tear the live line.
        live = _LiveLine(stack) if on_terminal and not as_json_lines else None

        told_at = time.monotonic()

        def listen(event: events.Event) -> None:
            nonlocal told_at
            if not isinstance(event, events.TestsProgressed):
                told_at = time.monotonic()
            elif not live and time.monotonic() - told_at >= PROGRESS_SECONDS:
                told_at = time.monotonic()
                show(f"  {_tests_done(event)}", sys.stderr)
            for line in event_lines(event):
                if live:
                    live.print(line)
                else:
                    show(line, sys.stderr)
            if live:
                live.follow(event)
            if as_json_lines and event.milestone:
                show_json(event.as_json())

        yield listen


def _tests_done(event: events.TestsProgressed) -> str:
    return (
        f"{event.done:,} of {counted(event.total, 'test')} done"
        if event.total
        else f"{counted(event.done, 'test')} done"
    )


def status_line(clock: list[str], spent: list[str], activity: str, *, width: int) -> str:
    """On a narrow terminal the totals give way, so that what the agent is doing still shows."""
    while spent and len(" · ".join([*clock, *spent, ""])) + ACTIVITY_COLUMNS > width:
        spent = spent[1:]
    return " · ".join([*clock, *spent, activity])


class _LiveLine:
    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._began = stack, time.monotonic()
        self._console: Console | None = None
        self._round, self._activity = 0, "starting"
        self._spent: list[str] = []

    def print(self, line: str) -> None:
        style = next((style for word, style in STYLES.items() if line.lstrip().startswith(word)), None)
        self._started().print(
            plain(line), style=style, markup=False, emoji=False, highlight=False, soft_wrap=True
        )

    def follow(self, event: events.Event) -> None:
        match event:
            case events.CheckStarted():
                self._activity = "checking"
            case events.TestsProgressed():
                self._activity = f"checking, {_tests_done(event)}"
            case events.DispatchStarted():
                self._round, self._activity = event.round, "thinking"
            case events.ToolStarted():
                self._activity = one_line(f"{event.tool} {event.subject}")
            case events.Spent():
                self._spent = [counted(event.tokens.total, "token"), money(event.cost)]

    def _started(self) -> "Console":
        """On the first line, so that importing rich does not hold up OpenCode's start."""
        if self._console is None:
            from rich.console import Console
            from rich.live import Live
            from rich.text import Text

            def line() -> Text:
                seconds = int(time.monotonic() - self._began)
                clock = [f"round {self._round}", f"{seconds // 60}:{seconds % 60:02}"]
                # The terminal echoes ^C after the line. If that wrapped, the line could not be erased.
                width = console.width - len("^C ")
                text = Text(status_line(clock, self._spent, self._activity, width=width), style="dim")
                text.truncate(width, overflow="ellipsis")
                return text

            self._console = console = Console(stderr=True)
            self._stack.enter_context(
                Live(
                    console=self._console,
                    get_renderable=line,
                    transient=True,
                    redirect_stdout=False,
                    redirect_stderr=False,
                )
            )
        return self._console
