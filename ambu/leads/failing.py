"""The source of the tests that fail."""

from collections.abc import Iterator

import regex

from ambu.failures.model import FailedTest, Failure
from ambu.leads.outline import Piece
from ambu.leads.sources import Sources, is_test

MOST_TESTS = 8
MOST_FILES_SEARCHED = 50


def failing_tests(sources: Sources, failure: Failure) -> list[Piece]:
    """By their ids, or else by the lines of test files that the failure points at."""
    by_title: dict[str, FailedTest] = {}
    for test in failure.tests:
        if len(by_title) < MOST_TESTS and not is_finding(test):
            by_title.setdefault(test.id.partition("[")[0] if "::" in test.id else test.id, test)
    named = [piece for title, test in by_title.items() if (piece := _named(sources, title, test, failure))]
    pointed_at = (sources.piece_at(path, line) for path, line in failure.sites if is_test(path))
    return list(dict.fromkeys(named or filter(None, pointed_at)))[:MOST_TESTS]


def is_finding(test: FailedTest) -> bool:
    """A linter's or compiler's, as against a test."""
    return test.id.startswith(f"{test.location.rpartition(':')[0]}: ")


def _named(sources: Sources, title: str, test: FailedTest, failure: Failure) -> Piece | None:
    def fit(piece: Piece) -> tuple[int, int]:
        """Two classes may each have a `test_add`."""
        return sum(len(name) for name in piece.title.split(".") if name in title), len(piece.name)

    for path in dict.fromkeys(_likely_files(sources, test, failure)):
        if matches := [piece for piece in sources.pieces(path) if _is_test_called(piece, title)]:
            return max(matches, key=fit)
    return None


def _likely_files(sources: Sources, test: FailedTest, failure: Failure) -> Iterator[str]:
    if spelt_in_id := sources.named_in(test.id):
        yield spelt_in_id[0]
        return
    yield from filter(sources.files.__contains__, [test.location.rpartition(":")[0]])
    yield from filter(is_test, (path for path, _ in failure.sites))
    word = max(regex.findall(r"\w+", test.id), key=len, default="")
    yield from (path for path in sources.test_files[:MOST_FILES_SEARCHED] if word in sources.text(path))


def _is_test_called(piece: Piece, title: str) -> bool:
    if not piece.name or piece.name not in title or not piece.is_function:
        return False
    if not is_test(piece.path):  # Rust keeps its tests beside the code.
        return title.endswith(f"::{piece.name}")
    return bool(regex.search(rf"(?<!\w){regex.escape(piece.name)}(?!\w)", title))
