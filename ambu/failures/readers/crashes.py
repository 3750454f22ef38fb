"""Stack traces. On their own they are read only when no tool reported a problem."""

from ambu.failures.lines import pattern
from ambu.failures.model import UNEXPLAINED, Problem, Reading
from ambu.failures.readers.reader import Reader, take

_CAUSED = "The above exception was the direct cause of the following exception:"
_WHILE_HANDLING = "During handling of the above exception, another exception occurred:"


def chain(text: str) -> list[str]:
    """The last exception's account, then those of its causes, but not of one that it was handling."""
    return text.rpartition(_WHILE_HANDLING)[2].split(_CAUSED)[::-1]


def traceback_problem(name: str, body: str) -> Problem:
    if "Exception Group Traceback" in body:
        body = pattern(r"^ *+[|+](?: |-.*)").sub("", body)
    frames = pattern(r'^ *+File "([^"\n]++)", line (\d{1,9})').findall(body)
    return Problem(
        name,
        "\n".join(filter(None, map(_exception, chain(body)))) or UNEXPLAINED,
        tuple((path, int(line)) for path, line in reversed(frames)),
        body.strip("\n"),
    )


def _exception(account: str) -> str:
    _, opened, stack = account.partition("Traceback (most recent call last):")
    said = pattern(r'^ ++File ".*+(?:\n {3}.*+)*+|^ *+\[Previous line.*').sub(
        "", stack if opened else account
    )
    return "\n".join(
        line for line in said.split("\n") if line.strip() and "most recent call last" not in line
    )


_ONE = r'(?:Traceback \(most recent call last\):|  File ".*+)(?:\n .*+)*+(?:\n[\w.]++(?:: .*+)?$)?'
_CHAINED = rf"^{_ONE}(?:(?:\n(?!Traceback|  File ).*+){{1,12}}?(?<={_CAUSED}|{_WHILE_HANDLING})\n\n{_ONE})*+"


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
