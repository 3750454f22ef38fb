"""What came of each round, and how rounds compare."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import regex

from ambu.failures.model import Failure
from ambu.opencode.reports import Cut


@dataclass
class Round:
    number: int
    checked: bool = False
    failure: Failure | None = None
    doubted: bool = False  # The check exited 0, but without evidence.
    answer: str = ""
    cut: Cut | None = None
    changed: list[str] = field(default_factory=list)
    differs_from_start: bool = False  # A round may take back what an earlier one did.
    tampered: dict[str, str] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return self.checked and self.failure is None

    @property
    def provider_failed(self) -> bool:
        """Such a round is neither spent nor a sighting."""
        return bool(self.cut and self.cut.provider and not self.passed)

    @property
    def failing(self) -> int:
        if not self.failure:
            return 0
        counts = self.failure.counts
        return max(counts.failed + counts.errors if counts else 0, len(self.failure.tests), 1)

    @property
    def reason_for_giving_up(self) -> str | None:
        last_line = self.answer.strip().rpartition("\n")[2]
        found = regex.match(r"[\s*_`>#-]*BLOCKED[*_`]*:(.*)", last_line)
        return (found[1].strip(" *_`") or "no reason given") if found else None


def sightings(rounds: Sequence[Round], key: str = "fingerprint") -> int:
    """How often the latest failure has been seen."""
    seen = [getattr(each.failure, key) for each in rounds if each.failure and not each.provider_failed]
    return seen.count(seen[-1]) if seen else 0


def fixed_and_broken(
    earlier: Failure | None, later: Failure | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The tests that were fixed, and those that newly broke. One that did not get to run is neither."""
    before, after = ([test.id for test in failure.tests] if failure else [] for failure in (earlier, later))
    all_ran_after = not later or (bool(later.tests) and not later.stopped_early)
    fixed = sorted(set(before) - set(after)) if all_ran_after else []
    broke = [] if earlier and earlier.stopped_early else sorted(set(after) - set(before))
    return tuple(fixed), tuple(broke)


def best_round(rounds: Sequence[Round]) -> int:
    """Fewest failures, and the earliest of equals. A run that stopped early hides how many it has."""

    def badness(each: Round) -> tuple[bool, int, int]:
        if each.failure and each.failure.stopped_early:
            return True, -(each.failure.counts.passed if each.failure.counts else 0), each.failing
        return False, 0, each.failing

    def hides_failures(each: Round) -> bool:
        """The tests no longer report at all, as after a crash or a hang."""
        return bool(each.failure and first and first.counts and not each.failure.counts)

    first = rounds[0].failure
    judged = [each for each in rounds if each.checked and not each.doubted and not hides_failures(each)]
    return min(judged, key=badness).number if judged else 0
