"""From a failure to the code that the briefing quotes and names."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

from ambu.failures.model import Failure
from ambu.leads import recent
from ambu.leads.failing import failing_tests, is_finding
from ambu.leads.outline import Piece
from ambu.leads.quoting import Page, Quote, is_shown, size_of
from ambu.leads.ranking import Evidence, favouring
from ambu.leads.sources import Sources, is_test
from ambu.leads.trace import Trace

log = logging.getLogger(__name__)

LONGEST_QUOTE = 4000
LONGEST_TEST = 1500
TESTS_QUOTED = 2
FRAMES_QUOTED = 3
ALWAYS_FIRST = 3
"""So many of the likeliest come before shorter pieces that give more for their size."""
FINDINGS_QUOTED = 8
MOST_NAMED = 10
ROOM_FOR_NAMES = 600
ROOM_FOR_GUESSES = 4000
"""When the failure points at no test and no line."""
WORTH_QUOTING = 0.008
"""The chance of holding the fault that makes 1,000 more characters worth sending."""
WORTH_NAMING = 0.002
SURE_ENOUGH = 0.8
_PER_PIECE = 300  # One more function to think about costs more than its characters.


@dataclass(frozen=True)
class Leads:
    quotes: Sequence[Quote] = ()
    named: Sequence[str] = ()
    """The next likeliest, as `path:line name`."""


def find_leads(
    sources: Sources,
    failure: Failure,
    *,
    room: int,
    redact: Callable[[str], str],
    goal: str = "",
    check: str = "",
    trace: Trace | None = None,
    last_passed: float | None = None,
) -> Leads:
    """They take at most `room` characters. `last_passed` is the Unix time when the check was last green."""
    tests = failing_tests(sources, failure)
    if not (tests or failure.sites):
        room = min(room, ROOM_FOR_GUESSES)
    page = Page(sources, room - ROOM_FOR_NAMES, redact)
    if failure.sites and failure.tests and all(map(is_finding, failure.tests)):
        for site in failure.sites[:FINDINGS_QUOTED]:
            page.add_around(*site)
        return Leads(page.quotes())

    mentioned = sources.named_in(goal if tests else f"{goal}\n{check}\n{failure.digest}")
    evidence, chances = _weigh(sources, failure, tests, mentioned, goal, trace or Trace(), last_passed)
    _quote_tests(page, tests, failure)
    quoted = set()
    for path, line in failure.sites[:FRAMES_QUOTED]:
        if (piece := sources.piece_at(path, line)) not in tests:
            if piece and size_of(piece) <= LONGEST_TEST and page.add(piece, {}, LONGEST_TEST):
                quoted.add(piece)
            else:
                page.add_around(path, line)
    worth = {
        piece: chance * 1000 / (min(size_of(piece), LONGEST_QUOTE) + _PER_PIECE)
        for piece, chance in chances.items()
        if chance >= WORTH_NAMING
    }
    likeliest = nlargest(ALWAYS_FIRST, worth, key=chances.__getitem__)
    for piece in dict.fromkeys([*likeliest, *sorted(worth, key=lambda piece: -worth[piece])]):
        most = min(LONGEST_QUOTE, max(page.room, LONGEST_TEST))
        # Among sixty equal suspects none is worth its length, yet one of them is at fault.
        is_wanted = (
            worth[piece] >= WORTH_QUOTING or sum(chances.get(each, 0) for each in quoted) < SURE_ENOUGH
        )
        if is_wanted and page.add(piece, evidence.heat(piece), most):
            quoted.add(piece)
    rest = sorted(worth.keys() - quoted, key=lambda piece: (-chances[piece], piece.path, piece.first))
    log.debug("The briefing quotes %d of the %d pieces of code that it weighed.", len(quoted), len(chances))
    return Leads(page.quotes(), list(_names(rest, min(room, ROOM_FOR_NAMES), redact)))


def _weigh(
    sources: Sources,
    failure: Failure,
    tests: list[Piece],
    mentioned: list[str],
    goal: str,
    trace: Trace,
    last_passed: float | None,
) -> tuple[Evidence, dict[Piece, float]]:
    commits = recent.commits_to_compare(sources.root, last_passed)
    ran = trace.files_run_by(test.id for test in failure.tests)
    starts = [*(test.path for test in tests), *(path for path, _ in failure.sites), *mentioned, *ran]
    paths = sources.reached_from(starts, steps=1 if ran else 4)
    for commit in commits:
        paths += filter(sources.files.__contains__, recent.changed_files(sources.root, commit))
    pieces = [piece for path in dict.fromkeys(paths) for piece in sources.pieces(path) if piece not in tests]
    suites = {test.owner for test in tests if test.owner}
    helpers = {piece for piece in pieces if is_test(piece.path) or piece.owner in suites or piece in suites}
    evidence = Evidence(sources, failure, goal, trace, tests, pieces, helpers)
    chances = evidence.chances()
    for commit, share in commits.items():
        changes = recent.changed_lines(sources.root, commit, {piece.path for piece in chances})
        chances = favouring(chances, {piece for piece in chances if recent.touches(changes, piece)}, share)
    return evidence, chances


def _quote_tests(page: Page, tests: list[Piece], failure: Failure) -> None:
    shown = {line.removeprefix(">").strip() for line in failure.digest.split("\n")}
    for test in tests[:TESTS_QUOTED]:
        if not is_shown(test, shown):
            failed_at = [line for path, line in failure.sites if path == test.path and line in test.lines]
            focus = failed_at[0] if failed_at else test.heading
            page.add(test, {line: -abs(line - focus) for line in test.lines}, LONGEST_TEST)


def _names(pieces: list[Piece], room: int, redact: Callable[[str], str]) -> Iterator[str]:
    for piece in pieces[:MOST_NAMED]:
        name = redact(f"{piece.path}:{piece.heading} {piece.title}".strip())
        if (room := room - len(name) - 2 * name.count("`") - 1) > 0:
            yield name
