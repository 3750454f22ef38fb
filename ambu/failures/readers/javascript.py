"""jest, vitest, mocha and the spec reporter of node's own runner."""

# ruff: noqa: RUF001 (the marks are the runners' own)

from ambu.failures.lines import pattern
from ambu.failures.model import Reading
from ambu.failures.readers.crashes import node_crash
from ambu.failures.readers.reader import INDENTED, Reader, problem_in, take, until, with_titles

_TO_END_OF_STACK = until(r" ++at |  \d++\) ") + r"(?:\n {4}.*+)*+"


def _untimed(title: str) -> str:
    return pattern(r"(?: \([\d.]++ ?m?s\)| [\d.]++m?s)$").sub("", title)


def _read_jest(reading: Reading) -> None:
    take(reading, rf"^Summary of all failing tests{until('Test Suites:')}")
    for suite in take(reading, r"^ ?(?:PASS|FAIL) ++(?:\S++ )??(\S+\.[cm]?[jt]sx?)\b.*+((?:\n++  .*+)*+)"):
        file = suite[1].removeprefix("./")
        listing, *blocks = pattern(r"^  ● (.*)").split(suite[2])
        for titles, line in with_titles(listing.split("\n")):
            mark, _, title = line.partition(" ")
            if mark in ("✓", "√"):
                reading.passed.add(" › ".join([file, *titles, _untimed(title)]))
            elif mark in ("○", "✎"):
                reading.skipped.add(" › ".join([file, *titles, title.partition(" ")[2]]))
        for title, body in zip(blocks[::2], blocks[1::2], strict=True):
            if title != "Console":
                name = file if title == "Test suite failed to run" else f"{file} › {title}"
                reading.problems.append(problem_in(name, body))


def _read_vitest(reading: Reading) -> None:
    for match in take(reading, rf"(?:^ FAIL  (.++)\n)++(.*+{until('⎯| FAIL  | Test Files ')})"):
        for title in match.captures(1):
            reading.problems.append(problem_in(title.partition(" [ ")[0], match[2]))
    for match in take(
        reading, rf"^⎯++ (Unhandled Rejection|Uncaught Exception) ⎯++({until('⎯| Test Files ')})"
    ):
        reading.problems.append(problem_in(match[1], match[2]))
    file = ""
    for match in take(reading, r"^( ++)([✓×↓❯→□]) (.*)") if " Test Files " in reading.rest else ():
        indent, mark, title = match.groups()
        if len(indent) == 1 and " > " not in title:
            file = title.partition(" (")[0]
        elif mark in "✓↓":
            name = _untimed(title) if len(indent) == 1 else f"{file} > {_untimed(title)}"
            (reading.passed if mark == "✓" else reading.skipped).add(name)


def _read_mocha(reading: Reading) -> None:
    for block in take(
        reading, rf"(?<=\n\n)  \d++\) ((?:.*+(?<!:)\n(?= {{5}})){{0,20}}+.*):$({_TO_END_OF_STACK})"
    ):
        reading.problems.append(problem_in(block[1], block[2]))
    listing = reading.rest.rpartition(" passing (")[0]
    for titles, line in with_titles(line for line in listing.split("\n") if line.startswith("  ")):
        mark, _, title = line.partition(" ")
        if mark in ("✔", "✓", "-"):
            (reading.skipped if mark == "-" else reading.passed).add(" ".join([*titles, _untimed(title)]))


def _read_node_spec(reading: Reading) -> None:
    listing, _, recap = reading.rest.partition("✖ failing tests:\n")
    blocks = pattern(rf"^(?:test at (.*+)\n)?✖ (.*+)({INDENTED})")
    for place, title, body in blocks.findall(recap):
        problem = problem_in(_untimed(title), f"{body}\n    at {place}" if place else body)
        reading.problems.append(node_crash(problem, listing, reading))
    reading.rest = listing + blocks.sub("", recap)
    for match in take(
        reading,
        # A directive follows the time. A `#` before it is part of the name.
        r"^( *+)([✔✖﹣⚠▶]) (.*?)(?| \([\d.]++ms\)( # .*)?|( # (?:SKIP|TODO)))?$"
        r"(?:\n\1  (?! *+[✔✖﹣⚠▶]).*+|\n(?=\n))*+",
    ):
        if match[4] or match[2] == "﹣":
            reading.skipped.add(match[3])
        elif match[2] == "✔":
            reading.passed.add(match[3])


READERS = (
    Reader(
        "jest",
        ("Test Suites: ",),
        custom=_read_jest,
        summary=r"^Tests: ++(?P<counts>\d.*)",
        chatter=r"^(?:Test Suites|Snapshots|Time|Seed): .*",
        stopped=r"● Test suite failed to run|^Test Suites: .* \d++ of \d++ total",
    ),
    Reader(
        "vitest",
        (" Test Files ",),
        custom=_read_vitest,
        summary=r"^ ++Tests  (?P<counts>\d.*|no tests)",
        chatter=r"^(?:⎯| ++(?:Test Files|Start at|Duration|RUN) ).*",
        stopped=r"⎯ Failed Suites",
    ),
    Reader(
        "mocha",
        (" passing (",),
        custom=_read_mocha,
        summary=r"^  (?P<counts>\d++ passing \(.*+(?:\n  \d++ (?:pending|failing))*+)",
        chatter=r"^ ++(?:\d++\)|[✔✓-]) .*",
    ),
    Reader(
        "node",
        ("ℹ tests ",),
        custom=_read_node_spec,
        summary=r"^ℹ (?P<counts>tests \d++(?:\nℹ \w++ [\d.]++)++)",
    ),
)
