"""Merge slim's files and presets, field by field, remembering where each value came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ambu.errors import AmbuError, unknown

ALIASES = {"explore": "explorer", "frontend-ui-ux-engineer": "designer"}

Configs = Mapping[Path, Mapping[str, Any]]
"""The files that slim accepts, the user's before the project's."""

Layer = tuple[str, Mapping[str, Mapping[str, Any]]]
"""A source, and the agent entries that it holds."""


@dataclass
class Entry:
    """One agent's merged settings. `sources` runs from the weakest to the strongest."""

    values: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)

    def overlay(self, values: Mapping[str, Any], source: str) -> None:
        if "inheritModelFrom" in values:
            self.values.pop("model", None)
            self.sources.pop("model", None)
        for key, value in values.items():
            self.values[key] = _deeply(self.values.get(key), value) if key == "permission" else value
            self.sources.pop(key, None)
            self.sources[key] = source

    @property
    def chain(self) -> list[dict[str, str]]:
        """The model and its fallbacks, each as `{"id", "variant"}`."""
        model = self.values.get("model", [])
        items = [model] if isinstance(model, str) else model
        return [{"id": item} if isinstance(item, str) else item for item in items]

    @property
    def model(self) -> str | None:
        return next((item["id"] for item in self.chain), None)

    def source_of(self, *keys: str) -> str:
        """Every source that set one of the keys, strongest first; empty when none did."""
        return "; ".join(dict.fromkeys(self.sources[key] for key in reversed(self.sources) if key in keys))


def merge(layers: Iterable[Layer]) -> dict[str, Entry]:
    """Layers come weakest first. Within one, an agent's real name beats its alias."""
    entries: dict[str, Entry] = {}
    for source, agents in layers:
        for name in sorted(agents, key=lambda name: name not in ALIASES):
            entries.setdefault(ALIASES.get(name, name), Entry()).overlay(agents[name], source)
    return entries


def root_layers(configs: Configs) -> list[Layer]:
    return [(str(path), config.get("agents", {})) for path, config in configs.items()]


def preset_layers(configs: Configs, active: str | None) -> list[Layer]:
    """The active preset after those that it extends. Raises AmbuError when slim would apply none."""
    presets = {path: config.get("presets", {}) for path, config in configs.items()}
    layers: list[Layer] = []
    visited = set()
    name = active
    while name:
        if name in visited:
            raise AmbuError(f"Preset {name!r} extends itself. Break the loop of `extends`.")
        visited.add(name)
        parts = [(path, known[name]) for path, known in reversed(presets.items()) if name in known]
        if not parts:
            raise unknown("preset", name, (other for known in presets.values() for other in known))
        layers += [(f"{path}, preset {name}", part["agents"]) for path, part in parts]
        name = next((part["extends"] for _, part in parts if "extends" in part), None)
    return layers[::-1]


def _deeply(weak: Any, strong: Any) -> Any:
    if isinstance(weak, dict) and isinstance(strong, dict):
        return weak | {key: _deeply(weak.get(key), value) for key, value in strong.items()}
    return strong
