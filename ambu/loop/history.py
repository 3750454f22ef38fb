"""A run as plain values. They are stored whole, so that a stored run decides as the live one did."""

from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add
from typing import Literal

import regex

from ambu.judge.verdict import Verdict
from ambu.opencode.reports import Cut
from ambu.result import Denial, Spend


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One dispatch, with its reminder if it needed one."""

    model: str
    escalations: int = 0  # How many of the --escalate models the run had turned to
    base: int = 0  # The round that it went on from
    start: int = 0  # The marks of the tree before and after it
    tree: int = 0
    cleaned: int = 0  # The mark after `undone`
    changed: tuple[str, ...] = ()
    answer: str = ""
    cut: Cut | None = None
    spend: tuple[Spend, ...] = ()
    denied: tuple[Denial, ...] = ()
    undone: dict[str, str] = field(default_factory=dict)  # Each file that was put back at once, and why
    was_reminded: bool = False
    waited: float = 0  # Seconds of --max-wait that the run has used

    @property
    def reason_for_giving_up(self) -> str | None:
        last_line = self.answer.strip().rpartition("\n")[2]
        found = regex.match(r"[\s*_`>#-]*BLOCKED[*_`]*:(.*)", last_line)
        return (found[1].strip(" *_`") or "no reason given") if found else None


@dataclass(frozen=True)
class Round:
    """Round 0 has no attempt. A round has no verdict if there is no check, or the run ended first."""

    number: int
    attempt: Attempt | None = None
    verdict: Verdict | None = None

    @property
    def tree(self) -> int:
        if self.verdict:
            return self.verdict.tree
        return max(self.attempt.tree, self.attempt.cleaned) if self.attempt else 0

    @property
    def undone(self) -> dict[str, str]:
        return (self.attempt.undone if self.attempt else {}) | (self.verdict.undone if self.verdict else {})

    @property
    def provider_failed(self) -> bool:
        """Such a round is neither spent nor a sighting."""
        cut = self.attempt and self.attempt.cut
        return bool(cut and cut.provider and not (self.verdict and self.verdict.accepted))


@dataclass(frozen=True, kw_only=True)
class Rules:
    goal: str = ""
    model: str = ""
    escalate: tuple[str, ...] = ()
    max_rounds: int = 1
    max_same_failure: int = 2
    max_tokens: int | None = None
    max_cost: float | None = None
    keep: Literal["best", "last"] = "best"
    force: bool = False
    repairs: bool = True  # Work is kept only if the check improves.
    needs_only_a_pass: bool = True  # A check that passes at round 0 leaves nothing to do.
    hint: str = ""


@dataclass(frozen=True)
class History:
    rules: Rules
    rounds: tuple[Round, ...] = (Round(0),)

    @property
    def attempts(self) -> list[Attempt]:
        return [each.attempt for each in self.rounds if each.attempt]

    @property
    def spent(self) -> Spend:
        return reduce(add, (spend for attempt in self.attempts for spend in attempt.spend), Spend(""))

    def including(self, latest: Round) -> "History":
        """With this round added, or in place of the one that has its number."""
        return replace(
            self, rounds=(*self.rounds[: latest.number], latest, *self.rounds[latest.number + 1 :])
        )

    def verdict_on(self, number: int) -> Verdict | None:
        """A round that changed nothing may have none of its own."""
        each = self.rounds[number]
        return each.verdict or (self.verdict_on(each.attempt.base) if each.attempt else None)


def by_model(spends: list[Spend]) -> list[Spend]:
    models = dict.fromkeys(spend.model for spend in spends)
    return [reduce(add, (spend for spend in spends if spend.model == model)) for model in models]
