"""Decide what a run will do, before anything is started."""

import os
import shutil
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import regex

from ambu.capabilities import CAPABILITIES
from ambu.checks.artifacts import validate_artifacts
from ambu.checks.recursion import refuse_recursion
from ambu.checks.targets import Target, parse_target
from ambu.errors import AmbuError, unknown
from ambu.opencode.user_config import UserConfig, read_user_config
from ambu.paths import folders_up
from ambu.prompts.gate import prompt_requests
from ambu.prompts.router import Route, route
from ambu.prompts.stations import Station, load_stations
from ambu.result import EXIT_CODES, Result, Status
from ambu.settings import Settings
from ambu.text import plain, well_formed

if TYPE_CHECKING:
    from ambu.guard.redaction import Redactor

MAX_PROMPT_CHARACTERS = 1_000_000
DEFAULT_GOAL = "Make the check pass."

Mode = Literal["do", "iterate", "run", "repair"]


@dataclass(frozen=True)
class Plan:
    goal: str
    settings: Settings
    station: Station
    routing: Route
    targets: tuple[Target, ...]
    artifacts: tuple[str, ...]
    requested: dict[str, str]
    opencode: UserConfig
    warnings: tuple[str, ...]
    hint: str = ""
    resumed_from: str | None = None

    @property
    def checked(self) -> bool:
        return bool(self.targets or self.artifacts)

    @property
    def check(self) -> str | None:
        return " && ".join(target.text for target in self.targets) or None

    @property
    def max_rounds(self) -> int:
        return self.settings.max_rounds if self.checked and self.station.writes else 1

    @property
    def unapproved(self) -> list[str]:
        return sorted(self.requested.keys() - set(self.settings.approve))

    @property
    def runs_nothing(self) -> bool:
        return bool(self.unapproved or self.settings.dry_run or self.settings.memory_preview)

    def _check_to_show(self) -> str | None:
        # The redactor takes longer to load than all the rest of a dry run, so it is left out where each word
        # is too short for a secret, a long option, a program or a path, as in `uv run pytest -q tests/unit`.
        def is_plain(word: str) -> bool:
            is_short_or_option = regex.fullmatch(r"[^'\"]{1,5}|--[a-z-]+", word)
            return bool(
                is_short_or_option or shutil.which(word) or os.path.lexists(self.settings.root / word)
            )

        if not self.check or all(map(is_plain, self.check.split())):
            return self.check
        return self.redactor()(self.check)

    def redactor(self) -> "Redactor":
        return self._redactor

    @cached_property
    def _redactor(self) -> "Redactor":
        from ambu.guard.redaction import Redactor

        return Redactor.for_workspace(self.settings.root, os.environ).including(self.opencode.secrets())

    def decision(self) -> Result:
        """The result of a dry run or a refusal."""
        status: Status = "approval_required" if self.unapproved else "dry_run_ok"
        asks = "; ".join(f"{self.requested[name]!r} asks to {CAPABILITIES[name]}" for name in self.unapproved)
        message = asks and f"Approval required: {asks}. Pass --approve {','.join(self.unapproved)}."
        decision = {
            "would_run": not self.unapproved,
            "status": status,
            "agent": self.station.name,
            "autonomy": self.station.autonomy,
            "model": self.station.model,
            "variant": self.station.variant,
            "workspace": str(self.settings.root),
            "check": self._check_to_show(),
            "eval_artifacts": list(self.artifacts),
            "max_rounds": self.max_rounds,
            "max_same_failure": self.settings.max_same_failure,
            "approval_capabilities": sorted(self.requested),
            "unapproved_capabilities": self.unapproved,
            "message": message or None,
            "routing": {
                "intent": self.routing.intent,
                "selected_agent": self.station.name,
                "matched_keywords": list(self.routing.matched_keywords),
                "write_negated": self.routing.write_negated,
                "reason": self.routing.reason,
            },
        }
        return Result(
            status=status,
            agent=self.station.name,
            model=self.station.model,
            detail=message,
            exit_code=EXIT_CODES[status],
            decision=decision,
        )


def make_plan(mode: Mode, words: list[str], settings: Settings, *, hint: str = "") -> Plan:
    """After `iterate` and `run`, the first of several words may name the station."""
    opencode = read_user_config(settings.root)
    stations, warnings = load_stations(settings, opencode)
    name = settings.agent or ("fixer" if mode == "repair" else None)
    if mode in ("iterate", "run"):
        name, words = _leading_station(words, list(stations)) or (name, words)
    if name and name not in stations:
        raise unknown("station", name, stations)
    goal = _goal(" ".join(words) if words or mode != "repair" else DEFAULT_GOAL)
    if name:
        why = "makes repairs" if mode == "repair" and not settings.agent else "was chosen by name"
        routing = Route(name, stations[name].autonomy, "explicit_agent", (), False, f"{name} {why}.")
    else:
        routing = route(plain(goal))
    station = stations[routing.station]
    for model in filter(None, (station.model, *station.fallback_models, *station.escalate)):
        if not all(model.partition("/")):
            raise AmbuError(
                f"The model {model!r} names no provider. Write PROVIDER/ID; see `opencode models`."
            )
    targets = () if mode == "run" else tuple(map(parse_target, settings.check))
    artifacts = () if mode == "run" else settings.eval_artifact
    if mode in ("iterate", "repair") and not (targets or artifacts):
        raise AmbuError("Nothing would judge the work. Pass --check COMMAND or --eval-artifact PATH.")
    if settings.commit and station.writes and not (targets or artifacts):
        raise AmbuError(
            "--commit needs a verified pass, and nothing would judge the work. Pass --check COMMAND."
        )
    if settings.commit and station.writes and not (folders_up(settings.root)[-1] / ".git").exists():
        raise AmbuError(
            f"--commit needs a git repository, and {settings.root} is in none. Run `git init` first."
        )
    refuse_recursion(targets)
    validate_artifacts(settings.root, artifacts)
    hint = _goal(hint) if hint.strip() else ""
    requested = prompt_requests(plain(goal)) | (prompt_requests(plain(hint)) if hint else {})
    return Plan(goal, settings, station, routing, targets, artifacts, requested, opencode, warnings, hint)


def _leading_station(words: list[str], stations: list[str]) -> tuple[str, list[str]] | None:
    if words and words[0] in stations:
        return words[0], words[1:]
    # One bare word before a quoted prompt is meant as a station.
    if len(words) == 2 and words[0].isidentifier() and len(words[1].split()) > 1:
        raise unknown("station", words[0], stations)
    if len(words) > 1:
        from difflib import get_close_matches

        if get_close_matches(words[0], stations, cutoff=0.8) and not _is_verb(words[0], stations):
            raise unknown("station", words[0], stations)
    return None


def _is_verb(word: str, stations: list[str]) -> bool:
    """`design`, `explore`, `code` and `fixed` resemble stations, but begin prompts."""
    return any(station.startswith(word.lower().rstrip("ds")) for station in stations)


def _goal(text: str) -> str:
    if not (goal := text.strip()):
        raise AmbuError("The prompt is empty. Say what to do, or pass - to read it from stdin.")
    if len(goal) > MAX_PROMPT_CHARACTERS:
        raise AmbuError(
            f"The prompt is over {MAX_PROMPT_CHARACTERS:,} characters. Name a file that holds it."
        )
    return well_formed(goal)
