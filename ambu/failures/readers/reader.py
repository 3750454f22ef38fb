"""What a reader is, and the pieces that readers share."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

import regex

from ambu.failures.lines import pattern
from ambu.failures.model import UNEXPLAINED, Counts, Problem, Reading, Site

Match = regex.Match[str]

INDENTED = r"(?:\n++[ \t].*+)*+"
"""The indented lines that follow, across blank ones."""
PATH = r"(?:file://)?[\w./@+~-]++(?<=\.\w{1,8})"

_FRAME = rf"(?<![\w./@+~:-])((?:node:)?{PATH})(?::|,? line )(\d{{1,9}})\b"
_NOT_MESSAGE = (
    r"\s*+(?:at \S|\u276f |>? *+\d*+ *+\||[\^~ ]++$|from \S+:\d|# \S+:\d|\.\.\. \d+ more|\d++: \S+$)"
)
_COUNTED = {
    "passed": ("passed", "passing", "pass", "xpassed"),
    "failed": ("failed", "failing", "fail", "failure", "failures", "cancelled", "unexpected successes"),
    "errors": ("error", "errors"),
    "skipped": ("skipped", "skip", "skips", "xfailed", "todo", "ignored", "pending", "expected failures"),
    "deselected": ("deselected", "filtered"),
    "total": ("total", "run", "runs", "test", "tests", "example", "examples", "spec", "specs"),
}
_FIELDS = {word: name for name, words in _COUNTED.items() for word in words}


def until(end: str) -> str:
    """A pattern for the lines that follow, up to one that starts with `end`."""
    return rf"(?:\n(?!{end}).*+)*+"


def take(reading: Reading, source: str) -> list[Match]:
    """Every match, cut out of what is left for other readers."""
    matches: list[Match] = []

    def cut(match: Match) -> str:
        matches.append(match)
        return ""

    reading.rest = pattern(source).sub(cut, reading.rest)
    return matches


def tally(summary: str) -> Counts:
    """Reads "2 failed, 1 passed" and "Tests run: 3, Failures: 1" alike."""
    word = r"((?:expected |unexpected )?[a-z]++)"
    summary = summary.lower()
    if summary.lstrip()[:1].isdigit():
        pairs = [(name, number) for number, name in pattern(rf"\b(\d{{1,9}}) {word}").findall(summary)]
    else:
        pairs = pattern(rf"\b{word}[:= ][ \]]*+(\d{{1,9}})").findall(summary)
    numbers: Counter[str] = Counter()
    for name, number in pairs:
        if name in _FIELDS:
            numbers[_FIELDS[name]] += int(number)
    total = numbers.pop("total", 0)
    if "passed" not in numbers:
        numbers["passed"] = max(total - numbers.total(), 0)
    return Counts(**numbers)


def frames_in(text: str) -> tuple[Site, ...]:
    found = pattern(_FRAME).findall(text[:50_000])
    return tuple((path, int(line)) for path, line in found if not path[-1].isdigit() and path[:2] != "//")


def message_in(body: str) -> str:
    """The body without its stack and source excerpts."""
    skip = pattern(_NOT_MESSAGE).match
    lines = [line.strip().removeprefix("#  ").lstrip() for line in body.split("\n") if not skip(line)]
    return "\n".join(filter(None, lines))


def problem_in(name: str, body: str) -> Problem:
    """A test's failure as most runners print it: the message, then the stack from the inside out."""
    return Problem(" ".join(name.split()), message_in(body) or UNEXPLAINED, frames_in(body), body.strip("\n"))


def with_titles(lines: Iterable[str]) -> Iterator[tuple[list[str], str]]:
    """Each line of an indented listing, with the titles that it is nested under."""
    above: list[tuple[int, str]] = []
    for line in filter(None, lines):
        title = line.lstrip()
        depth = len(line) - len(title)
        above = [entry for entry in above[:20] if entry[0] < depth]
        yield [entry[1] for entry in above], title
        above.append((depth, title))


class Reader(NamedTuple):
    """A tool's output, described by patterns. `custom` reads what patterns alone cannot."""

    name: str
    signs: tuple[str, ...]
    """The reader runs, and its patterns are compiled, only if the output holds one of these."""
    kind: Literal["test", "diagnostic", "crash"] = "test"
    custom: Callable[[Reading], None] | None = None
    problems: tuple[str, ...] = ()
    """Groups: `body` (repeatable), and `id` for a test or `path` and `line` for a diagnostic."""
    summary: str = ""
    """Group `counts`."""
    passed: str = ""
    """Group `id`, as for `skipped`."""
    skipped: str = ""
    chatter: str = ""
    """Lines that only repeat what the other patterns have read."""
    stopped: str = ""
    """Found in the output when tests were kept from running."""

    def apply(self, reading: Reading) -> None:
        before = reading.rest
        if not any(sign in before for sign in self.signs):
            return
        known = len(reading.problems)
        if self.custom:
            self.custom(reading)
        for source in self.problems:
            reading.problems += map(self._problem, take(reading, source))
        if self.summary:
            reading.summaries += (tally(match["counts"]) for match in take(reading, self.summary))
        if len(reading.rest) == len(before) and len(reading.problems) == known:
            return
        reading.tools.append(self.name)
        reading.problems[known:] = [
            found if found.reader else found._replace(reader=self.name) for found in reading.problems[known:]
        ]
        if self.kind == "test":
            reading.runners.add(self.name)
        for source, names in ((self.passed, reading.passed), (self.skipped, reading.skipped)):
            names.update(match["id"] for match in (take(reading, source) if source else ()))
        if self.chatter:
            take(reading, self.chatter)
        reading.stopped_early |= bool(self.stopped and pattern(self.stopped).search(before))

    def _problem(self, match: Match) -> Problem:
        found = match.capturesdict()
        body = "\n".join(found["body"])
        path = "".join(found.get("path", ())[:1])
        own = tuple((path, int(line)) for line in found.get("line", ())[:1])
        if self.kind == "diagnostic":
            message = " ".join([*found.get("code", ()), message_in(body)])
            return Problem(path, message, own, match[0].strip("\n"), kind="diagnostic", reader=self.name)
        problem = problem_in(" ".join(found.get("id", ())), body)
        return problem._replace(frames=own + problem.frames, detail=match[0].strip("\n"), kind=self.kind)
