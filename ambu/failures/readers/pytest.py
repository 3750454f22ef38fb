"""pytest, in every traceback style, with or without xdist."""

from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import zip_longest

from ambu.failures.model import Problem, Reading
from ambu.failures.readers.base import Reader, take, tally, until
from ambu.failures.readers.tracebacks import chain, traceback_problem
from ambu.failures.text import pattern

_SUMMARY = r"^(?:=++ )?((?:\d++ [a-z ]++,? ?)++|no tests ran in )(?<= in )[\d.]++s.*"
_SECTION_END = r"=++ (?:[A-Za-z ]++|\d.*|slowest.*)=++$|\d++ (?:failed|passed|error).* in \d|!!!"
_NODE = r"[^\s:]++(?:::[^\s\[]++)?(?:\[.*?\](?= |$))?"
_GOOD, _IDLE = ("PASSED", "XPASS"), ("SKIPPED", "XFAIL")


def _read(reading: Reading) -> None:
    # A run inside a test's captured output has sections of its own; reading them too does no harm.
    sections = (
        take(reading, rf"^=++ (?:FAILURES|ERRORS) =++({until(_SECTION_END)})") if "= " in reading.rest else []
    )
    blocks = [block for section in sections for block in _blocks(section[1])]
    listed = _read_listing(reading)
    for match in take(reading, _SUMMARY):
        reading.summaries.append(tally(match[1]))
        if not pattern("passed|failed|error|skipped").search(match[1]):
            reading.rest += f"{match[1].removesuffix(' in ')}: pytest ran no tests\n"
    if "warnings summary" in reading.rest or " PASSES " in reading.rest or "slowest" in reading.rest:
        take(reading, rf"^=++ (?:warnings summary|PASSES|slowest).*+{until('=|-- Docs|nox >')}")
    if "ImportError while loading conftest" in reading.rest:
        for match in take(
            reading, r"^ImportError while loading conftest '(.*)'\.((?:\n(?!E ).++)*+(?:\nE .*+)*+)"
        ):
            blocks.append(_problem("conftest.py", match[2]))
    reading.problems += _named(blocks, listed)


def _read_listing(reading: Reading) -> list[tuple[str, str]]:
    """Notes the outcomes given test by test, and returns the failures of the short summary."""
    listed = []
    if "::" not in reading.rest and "short test summary" not in reading.rest:
        return []
    outcome = "(?P<outcome>PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)"
    first = rf"(?P<worker>\[gw\d++\] (?:\[.*?\] )?)?{outcome} (?=\S*?(?:::|\.py\b))(?P<id>{_NODE})(?: - (?P<why>.*)| *+$)"
    last = rf"(?=[^\s:]++::)(?P<id>{_NODE})(?: <- \S++)?(?: {outcome}\b.*|$)"
    for match in take(reading, f"^(?:{first}|{last})" if "\n" in reading.rest else first):
        if match["outcome"] in _GOOD:
            reading.passed.add(match["id"])
        elif match["outcome"] in _IDLE:
            reading.skipped.add(match["id"])
        elif match["outcome"] and not match["worker"] and match[0].startswith(match["outcome"]):
            listed.append((match["id"], match["why"] or ""))
    return listed


def _blocks(section: str) -> Iterator[Problem]:
    untitled, *parts = pattern(r"^_++ (?!_ )(.+) _++$").split(section)
    for title, body in zip(parts[::2], parts[1::2], strict=True):
        yield _problem(title, body)
    if untitled.strip():  # --tb=line
        for said, path, line, error in pattern(r"^((?:E .*+\n|E\n){0,200}+)(\S+?):(\d{1,9}): (.*)").findall(
            untitled
        ):
            yield Problem("", _marked(said) or error, ((path, int(line)),), f"{said}{path}:{line}: {error}")


def _problem(title: str, body: str) -> Problem:
    body, *logs = pattern(r"^-++ (?:Captured|generated|coverage).*").split(body)
    message = "\n".join(filter(None, map(_marked, chain(body))))
    if not message:
        body = pattern(r"^\[gw\d.*|^\d{3} .*").sub("", body)
        problem = traceback_problem(title, body)
    else:
        problem = Problem(title, message, (), _without_library_source(body))
    frames = pattern(r'^(?:E +File ")?([^\s:"]++)(?::|", line )(\d{1,9})(?::|$)').findall(body)
    return problem._replace(
        frames=tuple((path, int(line)) for path, line in reversed(frames)) or problem.frames,
        logs="".join(logs).strip("\n"),
    )


def _marked(account: str) -> str:
    """The lines marked E, less the source excerpt that a SyntaxError starts with."""
    lines = [line[1:].strip() for line in account.split("\n") if line.startswith("E ") and line[1:].strip()]
    if lines and lines[0].startswith('File "'):
        return lines[-1]
    # Hypothesis annotates its example with the inputs that it happened to try.
    return "\n".join(lines).partition("\nExplanation:")[0]


def _without_library_source(body: str) -> str:
    """The long style prints every function on the stack from its first line; the last few will do."""
    kept: list[str] = []
    source = 0
    for line in body.split("\n"):
        if line.startswith(">") and source > 6:
            del kept[-source:-6]
        source = source + 1 if line.startswith("    ") or not line else 0
        kept.append(line)
    return "\n".join(kept).strip("\n")


def _named(blocks: list[Problem], listed: list[tuple[str, str]]) -> Iterator[Problem]:
    """Gives each block the node id that the short summary has for its title."""
    if blocks and not any(block.id for block in blocks):
        for block, entry in zip_longest(blocks, listed):
            name, why = entry or ("", "")
            yield block._replace(id=name or block.frames[0][0]) if block else Problem(name, why or "failed")
        return
    waiting: dict[str, deque[tuple[str, str]]] = defaultdict(deque)
    for name, why in listed:
        node, bracket, parameters = name.partition("[")
        waiting[(node.partition("::")[2] or node).replace("::", ".") + bracket + parameters].append(
            (name, why)
        )
    for block in blocks:
        title = pattern(r"^(?:ERROR (?:collecting|at \w+ of)|\[doctest\]) ").sub("", block.id)
        if waiting[title]:
            yield block._replace(id=waiting[title].popleft()[0])
        elif block.frames and not title.endswith(".py"):
            node, bracket, parameters = title.partition("[")
            yield block._replace(id=f"{block.frames[-1][0]}::{node.replace('.', '::')}{bracket}{parameters}")
        else:
            yield block._replace(id=title)
    for entries in waiting.values():
        yield from (Problem(name, why or "failed") for name, why in entries)


PYTEST = Reader(
    "pytest",
    (
        *(
            "test session starts",
            "short test summary",
            " passed in ",
            " failed in ",
            " skipped in ",
            "= FAILURES =",
        ),
        *(
            "= ERRORS =",
            " deselected in ",
            "no tests ran in",
            " xfailed in ",
            " xpassed in ",
            "loading conftest",
        ),
        *(" warning in ", " warnings in ", " error in ", " errors in ", " rerun in "),
    ),
    custom=_read,
    chatter=r"^(?:(?:SKIPPED|XFAIL|FAILED|ERROR) ++\[|\S++ [.sxXFE]++(?: ++\[|$)|collect(?:ed|ing) |rootdir: |plugins: ).*",
    stopped=r"^!!!|^ImportError while loading conftest|^_++ ERROR collecting|^INTERNALERROR",
)
