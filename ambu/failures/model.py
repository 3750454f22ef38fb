"""What is known about a failed check. Readers find `Problem`s; users and the loop see a `Failure`."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Gap = Literal["execution", "environment", "check_rubric", "transient"]
Site = tuple[str, int]

UNEXPLAINED = "failed"
"""The message of a test whose runner gave no reason."""

_VALUE_LABELS = ("expected:", "received:", "actual:", "left:", "right:", "got:", "symbol:")


@dataclass(frozen=True)
class Counts:
    passed: int = 0
    failed: int = 0
    errors: int = 0
    skipped: int = 0
    """Also xfail, todo, ignored and pending."""
    deselected: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(**{name: number + getattr(other, name) for name, number in vars(self).items()})


@dataclass(frozen=True)
class FailedTest:
    """A failing test, or one diagnostic of a linter or compiler. The id survives a shift of lines."""

    id: str
    location: str
    error: str


@dataclass(frozen=True)
class Failure:
    fingerprint: str
    shape: str
    """The fingerprint, blind to line numbers."""
    gap: Gap
    evidence: str
    """The line that decided the gap."""
    next_step: str
    """Names the missing thing. Empty for `execution`."""
    digest: str
    headline: str
    tests: tuple[FailedTest, ...] = ()
    counts: Counts | None = None
    tools: tuple[str, ...] = ()
    runs_tests: bool = False
    """A test runner reported, as against only linters or compilers."""
    stopped_early: bool = False
    """Something kept tests from running, so few failures are no sign of progress."""
    sites: tuple[Site, ...] = ()
    """Project lines that the failure points at, most useful first."""
    missing: tuple[str, ...] = ()
    """The packages, programs and variables that the machine lacks."""


class Problem(NamedTuple):
    """One failing test, linter's finding, crash or hang, as a reader found it."""

    id: str
    message: str
    """What went wrong, the error itself first, without source lines or stack."""
    frames: tuple[Site, ...] = ()
    """Innermost first, paths as printed."""
    detail: str = ""
    """The tool's own account of it."""
    logs: str = ""
    """What the test printed."""
    kind: Literal["test", "diagnostic", "crash", "hang"] = "test"
    reader: str = ""

    @property
    def error(self) -> str:
        """The error in one line. Some runners open with a bare verdict and give the values below it."""
        opening, _, below = self.message.partition("\n")
        if ":" not in below and not opening.rstrip().endswith(":"):
            return " ".join(opening.split())
        first, *more = (" ".join(line.split()) for line in self.message.split("\n", 12)[:12])
        values = [line for line in more if line.lower().startswith(_VALUE_LABELS) and line not in first][:2]
        return " ".join([first, *(values or more[: first.endswith(":")])])


@dataclass
class Reading:
    """What the readers have made of a check's output. Each takes its part out of `rest`."""

    rest: str
    problems: list[Problem] = field(default_factory=list)
    summaries: list[Counts] = field(default_factory=list)
    passed: set[str] = field(default_factory=set)
    skipped: set[str] = field(default_factory=set)
    tools: list[str] = field(default_factory=list)
    runners: set[str] = field(default_factory=set)
    """Those of `tools` that run tests."""
    stopped_early: bool = False

    @property
    def runs_tests(self) -> bool:
        return bool(self.runners)

    @property
    def has_report(self) -> bool:
        """Whether a passing run would print a report too. Quiet doctest prints one only when it fails."""
        return self.runs_tests and (self.counts is not None or "doctest" not in self.tools)

    @property
    def counts(self) -> Counts | None:
        return sum(self.summaries, Counts()) if self.summaries else None
