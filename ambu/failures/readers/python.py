"""unittest and doctest."""

from dataclasses import replace

from ambu.failures.lines import pattern
from ambu.failures.model import Counts, Problem, Reading
from ambu.failures.readers.crashes import traceback_problem
from ambu.failures.readers.reader import INDENTED, Reader, take, tally, until

_TEST = r"(?P<method>[\w.]++) \((?P<owner>[\w.]*+)\)"
_BODY = until(r"={70}$|-{70}\nRan ")


def _test_id(method: str, owner: str) -> str:
    """Before Python 3.11 the brackets held only the class."""
    if "_FailedTest" in owner:
        return method
    return owner if owner.endswith(f".{method}") else f"{owner}.{method}"


def _read_unittest(reading: Reading) -> None:
    block = rf"^={{70}}\n(?:FAIL|ERROR): {_TEST}(?P<case>.*+)(?:\n.++)??\n-{{70}}(?P<body>{_BODY})"
    for match in take(reading, block):
        body, *logs = pattern(r"^Std(?:out|err):$").split(match["body"])
        name = _test_id(match["method"], match["owner"]) + match["case"]
        problem = traceback_problem(name, body)
        reading.problems.append(
            problem._replace(detail=match[0][71:].partition("\nStdout:")[0], logs="".join(logs))
        )
    for match in take(reading, r"^Ran (\d{1,9}) tests? in \S++\n\n(?:OK|FAILED|NO TESTS RAN)(.*)"):
        counts = tally(match[2])
        others = counts.failed + counts.errors + counts.skipped
        reading.summaries.append(replace(counts, passed=max(int(match[1]) - others, 0)))
        if match[1] == "0":
            reading.rest += "Ran 0 tests\n"
    for match in take(
        reading,
        rf"^ *+{_TEST}(?:.*+\n(?!\S++ \())??.*? \.\.\. (?P<outcome>ok|skipped|expected|FAIL|ERROR)\b.*",
    ):
        name = _test_id(match["method"], match["owner"])
        if match["outcome"] == "ok":
            reading.passed.add(name)
        elif match["outcome"].islower():
            reading.skipped.add(name)


def _read_doctest(reading: Reading) -> None:
    example = (
        rf'^File "(.+)", line (\d{{1,9}}|\?), in (.+)\nFailed example:({INDENTED})('
        rf"(?:\n(?:Exp|Got|Exc|Diff).*+{INDENTED})++)"
    )
    for match in take(reading, example):
        path, line, name, source, result = match.groups()
        raised = traceback_problem(name, pattern(r"^    ").sub("", result))
        message = raised.message if result.startswith("\nException") else " ".join(result.split())
        frames = (*raised.frames, (path, int(line.replace("?", "0"))))
        reading.problems.append(Problem(name, f"{message}\n{source.strip()}", frames, match[0]))
    for match in take(
        reading, r"^\d++ tests? in \d++ items?\.\n(\d{1,9}) passed(?: and (\d{1,9}) failed)?\."
    ):
        reading.summaries.append(Counts(passed=int(match[1]), failed=int(match[2] or 0)))


READERS = (
    Reader(
        "unittest",
        (" test in ", " tests in "),
        custom=_read_unittest,
        stopped=r"_FailedTest|^ERROR: setUp[CM]",
    ),
    Reader(
        "doctest",
        ("\nFailed example:", "\nTest passed."),
        custom=_read_doctest,
        chatter=rf"^(?:Trying:|Expecting|\d++ items? (?:had|passed)).*+{INDENTED}",
    ),
)
