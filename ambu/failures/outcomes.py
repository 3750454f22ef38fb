"""What became of each test of a check."""

from collections.abc import Sequence
from dataclasses import dataclass

from ambu.failures.model import Counts


@dataclass(frozen=True)
class Outcomes:
    """Ids are spelt as the runner spells them, as `FailedTest.id` is."""

    counts: Counts | None = None
    """Summed over every runner's summary. None when no runner gave numbers."""
    passed: frozenset[str] = frozenset()
    skipped: frozenset[str] = frozenset()
    runs_tests: bool = False
    """A test runner reported, with or without numbers: `go test` gives none unless it is verbose."""
    failed: frozenset[str] = frozenset()
    """Every failing or erroring test, module that does not load, and finding."""
    findings: frozenset[str] = frozenset()
    """Those of `failed` that are a linter's or a compiler's."""
    unrun: frozenset[str] = frozenset()
    """Collected but not run: not chosen, or after `-x`."""
    names_all: bool = False
    """`passed`, `failed`, `skipped` and `unrun` name every test that the check has."""
    complete: bool = False
    """It ran to its end, and `failed` is the whole reason for a red result."""


def merged(parts: Sequence[Outcomes]) -> Outcomes:
    """A test that fails in one part has failed, and one that passes in one part has not been skipped."""
    if len(parts) == 1:
        return parts[0]
    nothing: frozenset[str] = frozenset()
    failed = nothing.union(*(part.failed for part in parts))
    passed = nothing.union(*(part.passed for part in parts)) - failed
    skipped = nothing.union(*(part.skipped for part in parts)) - failed - passed
    counts = [part.counts for part in parts if part.counts]
    return Outcomes(
        counts=sum(counts, Counts()) if counts else None,
        passed=passed,
        skipped=skipped,
        runs_tests=any(part.runs_tests for part in parts),
        failed=failed,
        findings=nothing.union(*(part.findings for part in parts)),
        unrun=nothing.union(*(part.unrun for part in parts)) - failed - passed - skipped,
        names_all=all(part.names_all for part in parts),
        complete=all(part.complete for part in parts),
    )
