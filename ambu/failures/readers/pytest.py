"""pytest, in every traceback style, with or without xdist."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from itertools import zip_longest

from ambu.failures.lines import pattern
from ambu.failures.model import UNEXPLAINED, Counts, Problem, Reading
from ambu.failures.project import is_library
from ambu.failures.readers.crashes import chain, traceback_problem
from ambu.failures.readers.reader import Reader, take, tally, until

_SUMMARY = r"^(?:=++ )?((?:\d++ [a-z ]++,? ?)++|no tests ran in )(?<= in )[\d.]++s.*"
_SECTION_END = r"=++ (?:[A-Za-z ]++|\d.*|slowest.*)=++$|\d++ (?:failed|passed|error).* in \d|!!!"
_NODE = r"[^\s:]++(?:::[^\s\[]++)?(?:\[.*?\](?= |$))?"
_FRAME = r'\n(?:E +File ")?([^\s:"]++)(?::|", line )(\d{1,9})(?::|$)'
_SOURCE_LINES = 12  # Kept above a failing line.
_PASSED, _SKIPPED = ("PASSED", "XPASS"), ("SKIPPED", "XFAIL")


def _read(reading: Reading) -> None:
    # A run inside a test's captured output has sections of its own; reading them too does no harm.
    sections = (
        take(reading, rf"^=++ (?:FAILURES|ERRORS) =++({until(_SECTION_END)})") if "= " in reading.rest else []
    )
    blocks = [block for section in sections for block in _blocks(section[1])]
    headless = [] if sections else _block_without_heading(reading)
    listed = _read_listing(reading)
    blocks += (block._replace(id=block.id or _title(listed[-1][0])) for block in headless if listed)
    progress = take(reading, r"^(?:\S++ )?([.sxXFE]++) ++\[ *+\d++%\]$")
    summaries = take(reading, _SUMMARY)
    if progress and not summaries:  # -qq
        marks = Counter("".join(match[1] for match in progress))
        reading.summaries.append(
            Counts(marks["."] + marks["X"], marks["F"], marks["E"], marks["s"] + marks["x"])
        )
    for match in summaries:
        reading.summaries.append(tally(match[1]))
        if not pattern("passed|failed|error|skipped").search(match[1]):
            reading.rest += f"{match[1].removesuffix(' in ')}: pytest ran no tests\n"
    if "warnings summary" in reading.rest or " PASSES " in reading.rest or "slowest" in reading.rest:
        take(reading, rf"^=++ (?:warnings summary|PASSES|slowest).*+{until('=|-- Docs|nox >')}")
    if "ImportError while loading conftest" in reading.rest:
        for match in take(
            reading, r"^ImportError while loading conftest '(.*)'\.((?:\n(?!E ).++)*+(?:\nE .*+)*+)"
        ):
            blocks.append(block_problem("conftest.py", match[2]))
    reading.problems += _named(blocks, listed)


def _block_without_heading(reading: Reading) -> list[Problem]:
    """invoke shows only the last ten lines of a hidden command: the end of the last failure."""
    before, summary, after = reading.rest.partition(" short test summary info ")
    earlier, cut, body = before.rpartition("\nStdout:\n")
    if not (summary and cut and "\nE " in body):
        return []
    reading.rest = earlier + summary + after
    return [block_problem("", body.rstrip("="))]


def _title(name: str) -> str:
    """The heading of a node id's block."""
    node, bracket, parameters = name.partition("[")
    return (node.partition("::")[2] or node).replace("::", ".") + bracket + parameters


def _read_listing(reading: Reading) -> list[tuple[str, str]]:
    """Notes the outcomes given test by test, and returns the failures of the short summary."""
    listed = []
    if "::" not in reading.rest and "short test summary" not in reading.rest:
        return []
    outcome = "(?P<outcome>PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)"
    first = (
        rf"(?P<worker>\[gw\d++\] (?:\[.*?\] )?)?{outcome} (?=\S*?(?:::|\.py\b))(?P<id>{_NODE})"
        r"(?: - (?P<why>.*)| *+$)"
    )
    last = rf"(?=[^\s:]++::)(?P<id>{_NODE})(?: <- \S++)?(?: {outcome}\b.*|$)"
    for match in take(reading, f"^(?:{first}|{last})"):
        if match["outcome"] in _PASSED:
            reading.passed.add(match["id"])
        elif match["outcome"] in _SKIPPED:
            reading.skipped.add(match["id"])
        elif match["outcome"] and not match["worker"] and match[0].startswith(match["outcome"]):
            listed.append((match["id"], match["why"] or ""))
    return listed


def _blocks(section: str) -> Iterator[Problem]:
    untitled, *parts = pattern(r"^_++ (?!_ )(.+) _++$").split(section)
    for title, body in zip(parts[::2], parts[1::2], strict=True):
        yield block_problem(title, body)
    if untitled.strip():  # --tb=line
        for said, path, line, error in pattern(
            r"^((?:E .*+\n|E\n){0,200}+)(<frozen \S+>|\S+?):(\d{1,9}): (.*)"
        ).findall(untitled):
            yield Problem(
                "", _error_lines(said) or error, ((path, int(line)),), f"{said}{path}:{line}: {error}"
            )


def block_problem(title: str, body: str) -> Problem:
    """One failure, as printed under its title or as the probe reports it."""
    body, *captured = (
        pattern(r"^-++ (?:Captured|generated|coverage).*").split(body) if "- " in body else [body]
    )
    logs = "".join(captured).strip("\n")
    frames = tuple([(path, int(line)) for path, line in reversed(pattern(_FRAME).findall(f"\n{body}"))])
    if message := "\n".join(filter(None, map(_error_lines, chain(body)))):
        has_library = "<frozen" in body or any(is_library(path) for path, _ in frames)
        detail = _without_library_source(body) if has_library or body.count("\n") > _SOURCE_LINES else body
        return Problem(title, message, frames, detail.strip("\n"), logs)
    native = traceback_problem(title, pattern(r"^\[gw\d.*|^\d{3}(?: .*)?$").sub("", body))  # --tb=native
    return native._replace(frames=frames or native.frames, logs=logs)


def _error_lines(account: str) -> str:
    """The lines marked E, less the source excerpt that a SyntaxError starts with."""
    marked = f"\n{account}".split("\nE ")[1:]
    lines = [line for part in marked if (line := part.partition("\n")[0].strip())]
    if lines and lines[0].startswith('File "'):
        return lines[-1]
    # Hypothesis annotates its example with the inputs that it happened to try.
    return "\n".join(lines).partition("\nExplanation:")[0]


def _without_library_source(body: str) -> str:
    """The long style prints every function on the stack from its first line. Only the project's matter."""
    kept: list[str] = []
    pending: list[str] = []
    in_library = False
    for line in body.split("\n"):
        if ":" in line and (place := pattern(r"(<frozen \S+>|[^\s:]++):\d++:( in |)").match(line)):
            foreign = is_library(place[1])
            kept += (entry for entry in pending if place[2] or not foreign or entry.startswith("E "))
            kept += [] if foreign and place[2] else [line]
            pending, in_library = [], foreign and bool(place[2])
        elif line.startswith(">"):
            pending = [*pending[-_SOURCE_LINES:], line]
        elif not (in_library and line.startswith(" ")):
            pending.append(line)
            in_library = False
    return "\n".join(kept + pending)


def _named(blocks: list[Problem], listed: list[tuple[str, str]]) -> Iterator[Problem]:
    """Gives each block the node id that the short summary has for its title."""
    if blocks and not any(block.id for block in blocks):
        for block, entry in zip_longest(blocks, listed):
            name, why = entry or ("", "")
            yield (
                block._replace(id=name or block.frames[0][0]) if block else Problem(name, why or UNEXPLAINED)
            )
        return
    waiting: dict[str, deque[tuple[str, str]]] = defaultdict(deque)
    for name, why in listed:
        waiting[_title(name)].append((name, why))
    for block in blocks:
        title = pattern(r"^(?:ERROR (?:collecting|at \w+ of)|\[doctest\]) ").sub("", block.id)
        if "crashed while running" in block.message:  # xdist titles this block with the file alone.
            continue
        if waiting[title]:
            yield block._replace(id=waiting[title].popleft()[0])
        elif block.frames and not title.endswith(".py"):
            node, bracket, parameters = title.partition("[")
            yield block._replace(id=f"{block.frames[-1][0]}::{node.replace('.', '::')}{bracket}{parameters}")
        else:
            yield block._replace(id=title)
    for entries in waiting.values():
        yield from (Problem(name, why or UNEXPLAINED) for name, why in entries)


PYTEST = Reader(
    "pytest",
    (
        *("test session starts", "short test summary", "= FAILURES =", "= ERRORS =", "loading conftest"),
        *(" passed in ", " failed in ", " skipped in ", " deselected in ", " xfailed in ", " xpassed in "),
        "no tests ran in",
        *(" warning in ", " warnings in ", " error in ", " errors in ", " rerun in ", "[100%]"),
    ),
    custom=_read,
    chatter=(
        r"^(?:(?:SKIPPED|XFAIL|FAILED|ERROR) ++\[|\S++ [.sxXFE]++(?: ++\[|$)|collect(?:ed|ing) "
        r"|rootdir: |plugins: ).*"
    ),
    stopped=r"^!!!!|^ImportError while loading conftest|^_++ ERROR collecting|^INTERNALERROR",
)
