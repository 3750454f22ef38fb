"""What the check knew at the start, and what the judge makes of a round. Both are stored."""

from dataclasses import dataclass, field
from typing import Literal

from ambu.failures.model import Failure
from ambu.failures.outcomes import Outcomes

Scope = Literal["whole", "chosen"]


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """The check on the starting tree."""

    passed: bool = True
    failure: Failure | None = None
    outcomes: Outcomes = field(default_factory=Outcomes)
    output: str = ""
    reporting_targets: int = 0  # How many of the check's targets gave counts
    # Only the tests that were known to fail ran. Any other is tried on the starting tree when it matters.
    is_partial: bool = False
    is_slow: bool = False  # Running the failing tests first saves time.
    seconds: float = 0

    @property
    def failed_tests(self) -> frozenset[str]:
        return self.outcomes.failed - self.outcomes.findings


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Tests are compared with the starting tree, not with the round before."""

    tree: int = 0  # The mark of the tree that was judged, after anything was undone
    scope: Scope = "whole"
    seconds: float = 0
    failure: Failure | None = None  # Known failures are no part of it.
    failing: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    broke: tuple[str, ...] = ()
    old: tuple[str, ...] = ()  # Those of `failing` that failed at the start too
    only_in_the_suite: tuple[str, ...] = ()  # Those of `failing` that pass when run alone
    is_complete: bool = True  # The check ran to its end.
    passing: int = 0
    gain: int = 0  # Failures mended, less tests broken and findings added
    harms: bool = False  # It broke something, or the check can no longer show whether it did.
    is_changed: bool = False  # The tree is not the starting one.
    differs: bool = False  # And by more than comments and layout
    proved_by: tuple[str, ...] = ()
    changed_tests: tuple[str, ...] = ()
    undone: dict[str, str] = field(default_factory=dict)  # Each file, and why
    refusal: str | None = None  # Why what the check said is not believed
    review: str | None = None  # Why only the user can say whether the pass is honest

    @property
    def accepted(self) -> bool:
        """Nothing fails but what may."""
        return self.failure is None

    @property
    def passed(self) -> bool:
        return self.accepted and not self.known

    @property
    def failing_count(self) -> int:
        """A check that names no test still has one failure."""
        if not self.failure:
            return 0
        counts = self.failure.counts
        return max(len(self.failing), counts.failed + counts.errors - len(self.known) if counts else 0, 1)


def fixed_and_broken(
    earlier: Verdict | None, later: Verdict | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What one round mended and broke. A test that did not get to run, or had not run before, is neither."""
    if not (earlier and later):
        return (), ()
    ran_again = not (later.failure and later.failure.stopped_early) and not later.harms
    gone = set(earlier.failing).difference(later.failing, later.known)
    fixed = gone if ran_again else gone.intersection(later.fixed)
    broke = {*later.broke, *set(earlier.fixed).intersection(later.failing)}.difference(earlier.failing)
    return tuple(sorted(fixed)), tuple(sorted(broke))
