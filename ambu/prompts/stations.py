"""The stations: who may write, with which model, and where each value came from."""

import os
from dataclasses import dataclass
from typing import Any, Protocol

from ambu.bridges.slim import SlimAgent, default_agent, load_slim, skill_permissions
from ambu.errors import AmbuError, unknown
from ambu.prompts.router import AUTONOMY, Autonomy
from ambu.settings import Settings, StationSettings

UNSET: dict[str, Any] = {
    "model": None,
    "variant": None,
    "fallback_models": (),
    "escalate": (),
    "skills": {"*": "deny"},
    "mcps": (),
    "prompt": None,
}


class OpenCodeSetup(Protocol):
    @property
    def default_model(self) -> str | None: ...

    def table(self, key: str) -> dict[str, Any]: ...


@dataclass(frozen=True)
class Station:
    name: str
    autonomy: Autonomy
    model: str | None
    variant: str | None
    fallback_models: tuple[str, ...]
    escalate: tuple[str, ...]
    skills: dict[str, str]
    mcps: tuple[str, ...]
    prompt: str | None
    sources: dict[str, str]

    @property
    def writes(self) -> bool:
        return self.autonomy == "workspace_write"

    @property
    def repairs(self) -> bool:
        """Whether its work is kept only if the check improves."""
        return self.name == "fixer"

    @property
    def browses(self) -> bool:
        """Whether it may search and fetch from the web."""
        return self.name == "librarian"


def load_stations(settings: Settings, opencode: OpenCodeSetup) -> tuple[dict[str, Station], tuple[str, ...]]:
    """Every station, and a warning for each slim file that had to be dropped."""
    slim = load_slim(settings.root, os.environ, opencode.table("agent"))
    known = [*AUTONOMY, *(name for name, agent in slim.agents.items() if agent.custom)]
    for name, own in settings.stations.items():
        if name not in known and not (own.autonomy or own.prompt):
            raise AmbuError(f"{unknown('station', name, known)} A new one needs `autonomy` and `prompt`.")
    inherited = {**slim.agents, "coder": slim.agents.get("coder") or slim.agents.get("fixer")}
    default_model = opencode.default_model
    names = dict.fromkeys([*known, *settings.stations])
    return {
        name: _station(name, settings, inherited.get(name), default_model) for name in names
    }, slim.warnings


def _station(name: str, settings: Settings, slim: SlimAgent | None, default_model: str | None) -> Station:
    own = settings.stations.get(name, StationSettings())
    if name in AUTONOMY and own.autonomy not in (None, AUTONOMY[name]):
        raise AmbuError(f"The autonomy of {name} is fixed. Give [stations.{name}] a new name to change it.")
    values, sources = {**UNSET, "skills": default_agent(name).skills}, dict.fromkeys(UNSET, "default")
    if default_model:
        values["model"], sources["model"] = default_model, "opencode"
    shared = {**vars(settings), "escalate": settings.escalate or None}
    for key in UNSET:
        if slim and (value := getattr(slim, key, None)):
            values[key], sources[key] = value, f"slim: {slim.sources.get(key, slim.source)}"
        for value in (shared.get(key), getattr(own, key)):
            if value is not None:
                values[key], sources[key] = skill_permissions(value) if key == "skills" else value, "ambu"
    if name in AUTONOMY and not own.prompt:
        values["prompt"], sources["prompt"] = None, "default"
    return Station(name, own.autonomy or AUTONOMY.get(name, "read_only"), **values, sources=sources)
