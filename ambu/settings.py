"""Every setting, declared once: its type, its default and, where it has one, its flag.

Plain dataclasses, validated in `ambu.configuration`, so that `inv --list` and `nox --list` read the flags
without loading a validator.
"""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_origin

MAX_SECONDS = 7 * 24 * 3600


def _flag(metavar: str | None, help: str, **limits: float) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, "limits": limits}


def _seconds(help: str) -> dict[str, Any]:
    return _flag("S", help, gt=0, le=MAX_SECONDS)


@dataclass(frozen=True, kw_only=True)
class StationSettings:
    """A `[stations.NAME]` table. None leaves the value to slim or to the default."""

    model: str | None = None
    variant: str | None = None
    fallback_models: tuple[str, ...] | None = None
    escalate: tuple[str, ...] | None = None
    skills: tuple[str, ...] | None = None
    mcps: tuple[str, ...] | None = None
    autonomy: Literal["read_only", "workspace_write"] | None = None
    prompt: str | None = None


@dataclass(frozen=True, kw_only=True)
class Settings:
    check: tuple[str, ...] = field(
        default=(), metadata=_flag("TARGET", "A shell command, nox:SESSION or inv:TASK. All must pass")
    )
    eval_artifact: tuple[str, ...] = field(
        default=(), metadata=_flag("PATH", "A file in the workspace that must exist and not be blank")
    )
    known_failure: tuple[str, ...] = field(
        default=(), metadata=_flag("GLOB", "Tests that may stay red, if they fail at round 0")
    )
    max_rounds: int = field(default=5, metadata=_flag("N", "Dispatches allowed", ge=1))
    max_same_failure: int = field(
        default=2, metadata=_flag("N", "Sightings of one failure that halt the run, round 0 included", ge=1)
    )
    check_timeout: float | None = field(
        default=None, metadata=_seconds("Seconds for one check (default: 300 without progress, or an hour)")
    )
    timeout: float = field(default=1800, metadata=_seconds("Seconds for one dispatch"))
    inactivity_timeout: float = field(default=300, metadata=_seconds("Seconds of silence in a dispatch"))
    max_wait: float = field(
        default=300, metadata=_flag("S", "Seconds to wait in all for a rate limit", ge=0, le=MAX_SECONDS)
    )
    max_steps: int = field(default=100, metadata=_flag("N", "Model steps in one dispatch", ge=1))
    max_tokens: int | None = field(default=None, metadata=_flag("N", "Tokens for the whole run", ge=1))
    max_cost: float | None = field(default=None, metadata=_flag("USD", "Cost of the whole run", gt=0))
    agent: str | None = field(default=None, metadata=_flag("STATION", "Use this station; do not route"))
    model: str | None = field(default=None, metadata=_flag("PROVIDER/ID", "Use this model"))
    variant: str | None = field(default=None, metadata=_flag("NAME", "The model's reasoning variant"))
    escalate: tuple[str, ...] = field(
        default=(), metadata=_flag("PROVIDER/ID", "Go on with this model when the one before it is stuck")
    )
    approve: tuple[str, ...] = field(
        default=(),
        metadata=_flag("CAP", "Allow git_push, deploy, secrets, global_config or destructive_delete"),
    )
    allow_edit: tuple[str, ...] = field(
        default=(), metadata=_flag("GLOB", "Take files out of the protected set")
    )
    protect: tuple[str, ...] = field(default=(), metadata=_flag("GLOB", "Put files into the protected set"))
    keep: Literal["best", "last"] = field(
        default="best", metadata=_flag("best|last", "The round that a run leaves when it does not complete")
    )
    commit: bool = field(default=False, metadata=_flag(None, "Commit a completed run's own changes"))
    worktree: bool = field(default=False, metadata=_flag(None, "Work in a private copy of the tree"))
    force: bool = field(default=False, metadata=_flag(None, "Dispatch even if round 0 says it is no use"))
    no_memory: bool = field(default=False, metadata=_flag(None, "Neither recall nor store notes"))
    memory_query: str | None = field(default=None, metadata=_flag("TEXT", "The words to recall notes by"))
    memory_preview: bool = field(
        default=False, metadata=_flag(None, "Print the briefing with its recalled notes, and run nothing")
    )
    workspace: Path | None = field(default=None, metadata=_flag("DIR", "Where to work (default: here)"))
    dry_run: bool = field(default=False, metadata=_flag(None, "Print the decision, and run nothing"))
    verbose: bool = field(default=False, metadata=_flag(None, "Log each decision to stderr"))
    json: bool = field(default=False, metadata=_flag(None, "Print the result as one JSON object"))
    events: bool = field(default=False, metadata=_flag(None, "Print milestones as JSON lines, result last"))

    fallback_models: tuple[str, ...] | None = None
    memory_command: tuple[str, ...] = ()
    memory_namespace: str | None = None
    stations: dict[str, StationSettings] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        # Unlike Path.resolve, this survives a loop of links.
        return Path(os.path.realpath(self.workspace or "."))


class Flag(NamedTuple):
    name: str
    metavar: str | None  # None for a switch
    help: str
    repeatable: bool

    @property
    def option(self) -> str:
        return "--" + self.name.replace("_", "-")


FLAGS = tuple(
    Flag(
        setting.name,
        setting.metadata["metavar"],
        setting.metadata["help"] + (f" (default: {setting.default})" if setting.default else ""),
        get_origin(setting.type) is tuple,
    )
    for setting in fields(Settings)
    if "help" in setting.metadata
)
