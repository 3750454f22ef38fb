"""Which tests ran, according to a check's output."""

from dataclasses import dataclass

from ambu.failures.model import Counts
from ambu.failures.readers import read
from ambu.failures.text import joined, plain


@dataclass(frozen=True)
class Outcomes:
    counts: Counts | None = None
    """Summed over every runner's summary. None when no runner gave numbers."""
    passed: frozenset[str] = frozenset()
    """The tests that the output names, in the form of `FailedTest.id`."""
    skipped: frozenset[str] = frozenset()
    runs_tests: bool = False
    """A test runner reported, with or without numbers: `go test` gives none unless it is verbose."""


def read_outcomes(stdout: str | bytes, stderr: str | bytes) -> Outcomes:
    reading = read(joined(plain(stdout), plain(stderr)))
    # Quiet doctest says nothing when it passes, so its report of a failure promises no later one.
    reports = reading.runs_tests and (reading.counts is not None or "doctest" not in reading.tools)
    return Outcomes(reading.counts, frozenset(reading.passed), frozenset(reading.skipped), reports)
