"""How a run ended: the one object behind the console verdict, the JSON output and the record."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

Status = Literal[
    "completed", "failed", "blocked", "cancelled", "approval_required", "dry_run_ok", "running", "interrupted"
]

EXIT_CODES: dict[Status, int] = {
    "completed": 0,
    "dry_run_ok": 0,
    "failed": 1,
    "approval_required": 2,
    "blocked": 3,
    "cancelled": 130,
}


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    output: int = 0
    reasoning: int = 0
    cache_read: int = 0
    cache_write: int = 0
    total: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*(getattr(self, kind.name) + getattr(other, kind.name) for kind in fields(self)))


@dataclass(frozen=True)
class Spend:
    """What one model used. `cost` is None when it has no price."""

    model: str
    tokens: Tokens = Tokens()
    cost: float | None = None

    def __add__(self, other: "Spend") -> "Spend":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Spend(self.model, self.tokens + other.tokens, round(sum(costs), 8) if costs else None)


@dataclass(frozen=True)
class Denial:
    capability: str
    command: str


@dataclass(kw_only=True)
class Result:
    status: Status
    agent: str
    model: str | None
    autonomy: str | None = None
    task_id: str | None = None
    halt_reason: str | None = None
    detail: str = ""
    rounds: int = 0
    max_rounds: int = 0
    rounds_prevented: int = 0
    check: str | None = None
    eval_artifacts: list[str] = field(default_factory=list)
    final_check_passed: bool | None = None
    gap_classification: str | None = None
    blocker_fingerprint: str | None = None
    rounds_with_same_blocker: int = 0
    answer: str = ""
    changed_files: list[str] = field(default_factory=list)
    kept_round: int | None = None
    dropped_round: int | None = None
    failing_tests: list[str] = field(default_factory=list)
    known_failures: list[str] = field(default_factory=list)
    flaky_tests: list[str] = field(default_factory=list)
    proved_by: list[str] = field(default_factory=list)
    changed_tests: list[str] = field(default_factory=list)
    undone: list[str] = field(default_factory=list)
    left_alone: list[str] = field(default_factory=list)
    commit: str | None = None
    resumed_from: str | None = None
    notes: list[str] = field(default_factory=list)
    denied: list[Denial] = field(default_factory=list)
    total_tokens: Tokens = Tokens()
    cost: float | None = None
    models: list[Spend] = field(default_factory=list)
    duration_seconds: float = 0
    run_dir: str | None = None
    next_step: str | None = None
    exit_code: int | None = None
    # Set by a dry run or a refusal, which say what would have been done.
    decision: dict[str, Any] | None = None

    def as_json(self) -> dict[str, Any]:
        data = asdict(self)
        return data.pop("decision") or data
