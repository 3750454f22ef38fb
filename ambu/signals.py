"""Turn Ctrl-C and SIGTERM into an orderly end."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


class Cancelled(BaseException):
    def __init__(self, number: int) -> None:
        self.exit_code = 128 + number


class _State(threading.local):
    """Handlers run in the main thread, so a run in another thread never sees a signal."""

    received: int | None = None
    raised = False
    armed = False


_state = _State()


@contextmanager
def caught() -> Iterator[None]:
    _state.received, _state.raised = None, False
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            # If a parent left this ignored, no child's exit code could be read.
            if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
                stack.callback(signal.signal, signal.SIGCHLD, signal.signal(signal.SIGCHLD, signal.SIG_DFL))
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                # Under nohup, a hang-up is meant to be ignored.
                if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                    stack.callback(signal.signal, number, signal.signal(number, _receive))
        yield


@contextmanager
def cancellable() -> Iterator[None]:
    """`Cancelled` is raised once, and only in here, so that clearing up is never cut short."""
    _state.armed = True
    try:
        _raise_if_due()
        yield
    finally:
        _state.armed = False


@contextmanager
def postponed() -> Iterator[None]:
    """For changing a file and writing down that it changed: a signal between the two would lose it."""
    was_armed, _state.armed = _state.armed, False
    try:
        yield
    finally:
        _state.armed = was_armed
    _raise_if_due()


def _receive(number: int, _frame: object) -> None:
    _state.received = _state.received or number
    _raise_if_due()


def _raise_if_due() -> None:
    if _state.received and _state.armed and not _state.raised:
        _state.raised = True
        raise Cancelled(_state.received)
