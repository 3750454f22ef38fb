"""`--verbose`: the `ambu` logger on stderr, redacted."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ambu.loop.plan import Plan
from ambu.text import one_line, show


class _Handler(logging.Handler):
    """Holds its lines back until the settings have said whether they are wanted, and what the secrets are."""

    def __init__(self) -> None:
        super().__init__()
        self.held: list[logging.LogRecord] = []
        self.redact: Callable[[str], str] | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if self.redact:
            part = record.name.removeprefix("ambu.").partition(".")[0]
            show(f"[{part}] {one_line(self.redact(record.getMessage()), 1000)}", sys.stderr)
        else:
            self.held.append(record)


@contextmanager
def verbose_log() -> Iterator[Callable[[Plan], None]]:
    """Call what it yields with the plan, as soon as there is one."""
    logger, handler = logging.getLogger("ambu"), _Handler()
    level, propagate = logger.level, logger.propagate

    def stop() -> None:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagate

    def go_on(plan: Plan) -> None:
        if not plan.settings.verbose:
            return stop()
        handler.redact = plan.redactor()
        for record in handler.held:
            handler.emit(record)
        return None

    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    logger.propagate = False  # nox prints whatever reaches the root logger, unredacted.
    try:
        yield go_on
    finally:
        stop()
