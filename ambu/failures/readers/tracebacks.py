"""Python tracebacks, as the interpreter prints them."""

from ambu.failures.model import UNEXPLAINED, Problem
from ambu.failures.text import pattern

EXPLICIT_CAUSE = "The above exception was the direct cause of the following exception:"
WHILE_HANDLING = "During handling of the above exception, another exception occurred:"


def chain(text: str) -> list[str]:
    """The last exception's account, then those of its stated causes. A handled one is no cause."""
    return text.rpartition(WHILE_HANDLING)[2].split(EXPLICIT_CAUSE)[::-1]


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
