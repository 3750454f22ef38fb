"""Turn Ctrl-C and SIGTERM into an orderly end."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


class Cancelled(BaseException):
    def __init__(self, number: int) -> None:
        self.exit_code = 128 + number


class Signals:
    """Raises `Cancelled` once, and only inside `cancellable()`, so that clearing up is never cut short."""

    def __init__(self) -> None:
        self._received: int | None = None
        self._armed = False

    @contextmanager
    def caught(self) -> Iterator[None]:
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                # If a parent left this ignored, no child's exit code could be read.
                if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
                    stack.callback(
                        signal.signal, signal.SIGCHLD, signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    )
                for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                    # Under nohup, a hang-up is meant to be ignored.
                    if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                        stack.callback(signal.signal, number, signal.signal(number, self._receive))
            yield

    @contextmanager
    def cancellable(self) -> Iterator[None]:
        self._armed = True
        try:
            if self._received:
                self._receive(self._received, None)
            yield
        finally:
            self._armed = False

    def _receive(self, number: int, _frame: object) -> None:
        self._received = self._received or number
        if self._armed:
            self._armed = False
            raise Cancelled(number)
