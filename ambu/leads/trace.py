"""What the failing tests ran, against what passing tests like them ran."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from heapq import nlargest

from ambu.checks.runner import CheckRun
from ambu.leads.outline import Piece
from ambu.leads.sources import Sources
from ambu.leads.words import words_in

Line = tuple[str, str, str]
"""Its file, its function and its text. A trace thus outlives edits that move the line."""

NEIGHBOURS = 20
_CASES_OF_ONE_TEST = 5


@dataclass(frozen=True)
class Trace:
    failing: Mapping[str, frozenset[Line]] = field(default_factory=dict)
    passing: Counter[Line] = field(default_factory=Counter)
    """How many of the passing tests ran each line."""

    @classmethod
    def of(cls, sources: Sources, run: CheckRun) -> "Trace":
        """To be called while the files are as they were traced."""
        failing, passing = (
            {test: files for test, files in run.executed.items() if test in tests}
            for tests in (run.outcomes.failed, run.outcomes.passed)
        )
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
