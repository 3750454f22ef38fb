"""What the failing tests ran, against what passing tests like them ran."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from heapq import nlargest

from ambu.checks.runner import CheckRun
from ambu.leads.outline import Piece
from ambu.leads.sources import Sources, is_test
from ambu.leads.words import words_in

log = logging.getLogger(__name__)

Executed = Mapping[str, Mapping[str, frozenset[int]]]
"""For each test, the lines that it ran in each file."""
Line = tuple[str, str, str]
"""Its file, its function and its text. A trace thus outlives edits that move the line."""
RunTraced = Callable[[Collection[str], float], CheckRun | None]
"""Traces these tests, and starts none after so many seconds."""

NEIGHBOURS = 20
FITS_ANYWAY = 6000
SHARE_OF_A_RUN = 0.1
SHORTEST_DISPATCH = 4
MOST_SECONDS = 3
_CASES_OF_ONE_TEST = 5


@dataclass(frozen=True)
class Trace:
    failing: Mapping[str, frozenset[Line]] = field(default_factory=dict)
    passing: Counter[Line] = field(default_factory=Counter)
    """How many of the passing tests ran each line."""

    @classmethod
    def of(cls, sources: Sources, failing: Executed, passing: Executed) -> "Trace":
        """To be called while the files are as they were traced."""
        by_failing = Counter(path for files in failing.values() for path in files)
        by_passing = Counter(path for files in passing.values() for path in files)
        telling = sorted(by_failing, key=lambda path: (-by_failing[path] / (1 + by_passing[path]), path))
        paths = sources.reached_from(telling, steps=-1)
        ran = {test: frozenset(_lines(sources, files, paths)) for test, files in failing.items()}
        counts = Counter(line for files in passing.values() for line in set(_lines(sources, files, paths)))
        return cls(ran, counts)

    def files_run_by(self, tests: Iterable[str]) -> list[str]:
        return sorted({path for test in tests for path, _, _ in self.failing.get(test, ())})

    def suspicion(self, pieces: Iterable[Piece], tests: Collection[str]) -> dict[Piece, dict[int, float]]:
        """Ochiai's measure of the lines that ran: 1 if all these tests ran it, and no passing one did."""
        runs = [lines for test, lines in self.failing.items() if test in tests]
        ran = Counter(line for lines in runs for line in lines)
        functions = {(path, title) for path, title, _ in ran}
        found: dict[Piece, dict[int, float]] = {}
        for piece in pieces:
            for number in piece.lines if (piece.path, piece.title) in functions else ():
                if failed := ran[line := _line(piece, number)]:
                    all_that_ran = failed + self.passing[line]
                    found.setdefault(piece, {})[number] = failed / math.sqrt(len(runs) * all_that_ran)
        return found


def traced(
    sources: Sources, confirming: CheckRun, passing: Collection[str], *, spent: float, run: RunTraced
) -> Trace:
    """Adds the neighbours' trace where it is needed and cheap. `spent` is what round 0's checks took."""
    failing = {
        test: files for test, files in confirming.executed.items() if test in confirming.outcomes.failed
    }
    alone = Trace.of(sources, failing, {})
    ran = {line[:2] for lines in alone.failing.values() for line in lines if not is_test(line[0])}
    pieces = (piece for path in {path for path, _ in ran} for piece in sources.pieces(path))
    if sum(len(piece.text) for piece in pieces if (piece.path, piece.title) in ran) <= FITS_ANYWAY:
        return alone
    # A repair runs round 0's checks about twice over. The second trace starts as slowly as the first did.
    seconds = SHARE_OF_A_RUN * (2 * spent + SHORTEST_DISPATCH) - confirming.seconds
    if seconds <= 0:
        log.debug("No passing test is traced, since that would slow the run by more than a tenth.")
        return alone
    nearby = run(neighbours(failing, passing), min(seconds, MOST_SECONDS))
    if not nearby:
        return alone
    passed = nearby.outcomes.passed
    return Trace.of(sources, failing, {test: ran for test, ran in nearby.executed.items() if test in passed})


def _line(piece: Piece, number: int) -> Line:
    return piece.path, piece.title, piece.file_lines[number - 1].strip()


def neighbours(failing: Collection[str], passing: Collection[str]) -> list[str]:
    """The passing tests of the same files whose names are most like those of the failing ones."""
    files = {test.partition("::")[0] for test in failing}
    functions = {test.partition("[")[0] for test in failing}
    wanted = set[str]().union(*(words_in(test.partition("::")[2]) for test in functions))
    cases: Counter[str] = Counter()
    likeness = {}
    for test in sorted(test for test in passing if test.partition("::")[0] in files):
        function = test.partition("[")[0]
        cases[function] += 1
        if cases[function] <= (_CASES_OF_ONE_TEST if function in functions else 1):
            words = words_in(function.partition("::")[2])
            likeness[test] = len(words & wanted) / (len(words | wanted) or 1)
    return nlargest(NEIGHBOURS, likeness, key=likeness.__getitem__)


def _lines(sources: Sources, files: Mapping[str, frozenset[int]], among: Collection[str]) -> Iterator[Line]:
    for path in files.keys() & among:
        yield from (_line(piece, line) for line in files[path] if (piece := sources.piece_at(path, line)))
