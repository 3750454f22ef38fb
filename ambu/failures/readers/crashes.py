"""Uncaught exceptions, read when no tool reported a problem of its own."""

from ambu.failures.model import UNEXPLAINED, Problem, Reading
from ambu.failures.readers.base import Reader, take
from ambu.failures.readers.tracebacks import EXPLICIT_CAUSE, WHILE_HANDLING, traceback_problem

_ONE = r'(?:Traceback \(most recent call last\):|  File ".*+)(?:\n .*+)*+(?:\n[\w.]++(?:: .*+)?$)?'
_CHAINED = (
    rf"^{_ONE}(?:(?:\n(?!Traceback|  File ).*+){{1,12}}?(?<={EXPLICIT_CAUSE}|{WHILE_HANDLING})\n\n{_ONE})*+"
)


def _read_python(reading: Reading) -> None:
    for match in take(reading, _CHAINED):
        problem = traceback_problem("", match[0])._replace(kind="crash")
        # A dump of the stack after a fatal signal names no exception; the signal is on a line before it.
        fatal = reading.rest.partition("Fatal Python error: ")[2].partition("\n")[0]
        if problem.message == UNEXPLAINED and fatal:
            problem = problem._replace(message=fatal, frames=problem.frames[::-1])
        reading.problems.append(problem)


_STACK = Reader(
    "stack trace",
    ("\n    at ", "\n\tat "),
    "crash",
    problems=(
        r"^(?:(?P<path>\S+?):(?P<line>\d{1,9})\n.*+\n *+\^++\n++)?"
        r'(?:Exception in thread "[^"\n]*+" | ?Exception during run: )?'
        r"(?P<body>[\w.$]*?(?:Error|Exception)\b.*+(?:\n(?!\s++at ).*+){0,30}+\n\s++at .*+"
        r"(?:\n(?:[ \t}]|Caused by).*+)*+)",
    ),
)


def node_crash(problem: Problem, printed: str, reading: Reading) -> Problem:
    """Of a test file that dies, node says only "test failed"; the reason is in what it printed before."""
    if problem.error.strip("'") != "test failed":
        return problem
    reading.stopped_early = True
    crashes = Reading(printed)
    _STACK.apply(crashes)
    return crashes.problems[-1]._replace(id=problem.id, kind="test") if crashes.problems else problem


READERS = (Reader("traceback", ('  File "',), "crash", custom=_read_python), _STACK)
