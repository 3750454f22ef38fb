"""Merge slim's files and presets, and work out each agent's model, skills, servers and prompt."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import regex

from ambu.bridges.slim import DEFAULT_SKILLS, Slim, SlimAgent, default_agent, files, skill_permissions
from ambu.errors import AmbuError, unknown

ALIASES = {"explore": "explorer", "frontend-ui-ux-engineer": "designer"}

Configs = Mapping[Path, Mapping[str, Any]]
"""The files that slim accepts, the user's before the project's."""

Layer = tuple[str, Mapping[str, Mapping[str, Any]]]
"""A source, and the agent entries that it holds."""

SPECIALISTS = ("explorer", "librarian", "oracle", "designer", "fixer")
# In this order a preset's agents lend their model to those that have none.
BUILT_IN_AGENTS = ("orchestrator", *SPECIALISTS, "observer", "council", "councillor")
_SKILL_KEYS = ("skills", "skills_add", "skills_remove", "skills_include_local")
_SAFE_NAME = regex.compile(r"[A-Za-z][A-Za-z0-9_-]*")

Choices = dict[str, tuple[Any, str]]
"""Fields of a SlimAgent, each with its value and its source."""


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


def resolve(
    paths: Sequence[Path], folders: Sequence[Path], environ: Mapping[str, str], opencode: Mapping[str, Any]
) -> Slim:
    """`paths` are the config files, weakest first; `folders` the config folders, the project's first."""
    configs, warnings = {}, []
    for path in dict.fromkeys(paths):
        try:
            configs[path] = files.read_config(path, environ)
        except AmbuError as error:
            warnings.append(str(error))
    settings = Entry()
    for path, config in configs.items():
        settings.overlay(config, str(path))

    active = environ.get("OH_MY_OPENCODE_SLIM_PRESET") or settings.values.get("preset")
    try:
        preset = preset_layers(configs, active)
    except AmbuError as error:
        preset = []
        # If a file was ignored, the preset was likely in it, and one warning is enough.
        warnings = warnings or [f"slim applies no preset, and neither does Ambu. {error}"]

    top_level = [(str(path), config.get("agents", {})) for path, config in configs.items()]
    team = _Team(merge([*preset, *top_level]), merge(preset), settings, opencode, folders, active)
    if mistake := team.naming_mistake():
        return Slim({}, (*warnings, f"slim cannot load, so Ambu takes nothing from it: {mistake}"))
    names = [name for name in team.registered() if name in SPECIALISTS or name not in BUILT_IN_AGENTS]
    agents = {name: team.agent(name) for name in names if not team.in_opencode(name, "disable", bool)}
    return Slim(agents, tuple(warnings))


@dataclass
class _Team:
    entries: Mapping[str, Entry]
    preset_entries: Mapping[str, Entry]
    settings: Entry
    opencode: Mapping[str, Any]
    folders: Sequence[Path]
    preset: str | None

    def entry(self, name: str) -> Entry:
        return self.entries.get(name) or Entry()

    def in_opencode(self, name: str, key: str, kind: type) -> Any:
        """A value of `agent.<name>` in OpenCode's config, which nobody has validated yet."""
        agent = self.opencode.get(name)
        value = agent.get(key) if isinstance(agent, Mapping) else None
        return value if isinstance(value, kind) else None

    def registered(self) -> list[str]:
        off = set(self.settings.values.get("disabled_agents", ["observer"])) - {"orchestrator", "councillor"}
        if "council" not in self.settings.values:
            off |= {"council", "councillor"}
        custom = [
            name
            for name, entry in self.entries.items()
            if _SAFE_NAME.fullmatch(name)
            and (entry.values.get("model") or "inheritModelFrom" in entry.values)
        ]
        return [name for name in dict.fromkeys([*BUILT_IN_AGENTS, *custom]) if name not in off]

    def naming_mistake(self) -> str | None:
        """A name that stops the whole plugin from loading."""
        rule = "Give it a name of its own: a letter, then letters, digits, `_` or `-`."
        for name in self.entries:
            if name.strip() and not _SAFE_NAME.fullmatch(name.strip()):
                return f"the agent {name!r} is not allowed. {rule}"
        taken = {*BUILT_IN_AGENTS, *self.entries}
        for entry in map(self.entry, self.registered()):
            if "displayName" in entry.values:
                shown = entry.values["displayName"].strip().removeprefix("@")
                if shown in taken or not _SAFE_NAME.fullmatch(shown):
                    source = entry.sources["displayName"]
                    return f"the displayName {shown!r} in {source} is not allowed. {rule}"
                taken.add(shown)
        return None

    def agent(self, name: str) -> SlimAgent:
        entry, custom = self.entry(name), name not in BUILT_IN_AGENTS
        choices = self._model(name) | self._skills(name) | (self._prompt(name) if custom else {})
        if "mcps" in entry.values:
            choices["mcps"] = tuple(entry.values["mcps"]), entry.sources["mcps"]
        sources = {field: source for field, (_, source) in choices.items() if source}
        values = {field: value for field, (value, _) in choices.items()}
        default = default_agent(name)
        source = next(iter(sources.values()), default.source)
        return default._replace(**values, custom=custom, source=source, sources=sources)

    def _model(self, name: str) -> Choices:
        entry = self.entry(name)
        first, *others = entry.chain or [{}]
        model, source = self._primary_model(name)
        choices: Choices = {"model": (model, source)} if model else {}
        if variant := self.in_opencode(name, "variant", str):
            choices["variant"] = variant, _opencode_source(name)
        elif variant := entry.values.get("variant"):
            choices["variant"] = variant, entry.sources["variant"]
        elif variant is None and first.get("variant"):
            choices["variant"] = first["variant"], entry.sources["model"]
        fallbacks = tuple(item["id"] for item in others if item["id"])
        is_enabled = self.settings.values.get("fallback", {}).get("enabled", True)
        # Slim gives up the chain when OpenCode's config puts another model at its head.
        if fallbacks and is_enabled and model == entry.model:
            choices["fallback_models"] = fallbacks, entry.sources["model"]
        return choices

    def _own_model(self, name: str) -> tuple[str | None, str]:
        entry = self.entry(name)
        inherits = entry.model is None and "inheritModelFrom" in entry.values
        if not inherits and (model := self.in_opencode(name, "model", str)):
            return model, _opencode_source(name)
        return entry.model, entry.source_of("model")

    def _primary_model(self, name: str) -> tuple[str | None, str]:
        model, source = self._own_model(name)
        entry = self.entry(name)
        # An empty model, as an unset `{env:NAME}` leaves, borrows from the preset and from nowhere else.
        if model or (model == "" and (name not in BUILT_IN_AGENTS or entry.values["model"] != "")):
            return model, source
        if model is None and "inheritModelFrom" in entry.values:
            if entry.values["inheritModelFrom"] == "session":
                return None, ""
            model, source = self._own_model("orchestrator")
            return model, f"{source} (orchestrator's)"
        librarian = self.entry("librarian")
        if name == "fixer" and model is None and librarian.model is not None:
            return librarian.model, f"{librarian.sources['model']} (librarian's)"
        for other in BUILT_IN_AGENTS:
            if (lender := self.preset_entries.get(other)) and lender.model:
                return lender.model, f"{lender.sources['model']} ({other}'s)"
        return None, ""

    def _skills(self, name: str) -> Choices:
        if stated := _skill_rules(self.in_opencode(name, "permission", dict)):
            return {"skills": (stated, _opencode_source(name))}
        entry = self.entry(name)
        added = entry.values.get("skills_add", [])
        if entry.values.get("skills_include_local"):
            added = added + files.local_skills(self.folders[0])
        base = entry.values.get("skills", DEFAULT_SKILLS.get(name, ()))
        disabled = dict.fromkeys(self.settings.values.get("disabled_skills", ()), "deny")
        names = _edit_skills(base, added, entry.values.get("skills_remove", []))
        stated = _skill_rules(entry.values.get("permission"))
        skills = stated | skill_permissions([skill for skill in names if skill not in disabled]) | disabled
        source = entry.source_of(*_SKILL_KEYS, "permission" if stated else "")
        return {"skills": (skills, source or self.settings.source_of("disabled_skills"))}

    def _prompt(self, name: str) -> Choices:
        if prompt := self.in_opencode(name, "prompt", str):
            return {"prompt": (prompt, _opencode_source(name))}
        entry = self.entry(name)
        inline = (entry.values["prompt"], entry.sources["prompt"]) if "prompt" in entry.values else None
        base = inline or files.read_prompt(name, self.folders, self.preset)
        appended = files.read_prompt(f"{name}_append", self.folders, self.preset)
        parts = [part for part in (base, appended) if part]
        text = "\n\n".join(text for text, _ in parts)
        return {"prompt": (text, "; ".join(str(source) for _, source in parts))} if text else {}


def _edit_skills(base: Sequence[str], added: Sequence[str], removed: Sequence[str]) -> list[str]:
    """Apply `skills_add` and `skills_remove`. Removing beats adding, and so does a `!name` in the base."""
    if not added and not removed:
        return list(base)
    gone = set(removed)
    names = dict.fromkeys(name for name in base if name not in gone)
    names |= dict.fromkeys(name for name in added if name not in gone and f"!{name}" not in names)
    if "*" in names:
        names |= dict.fromkeys(f"!{name}" for name in removed if not name.startswith("!"))
    return list(names)


def _skill_rules(permission: Any) -> dict[str, str]:
    rules = permission.get("skill") if isinstance(permission, dict) else None
    rules = rules if isinstance(rules, dict) else {"*": rules}
    return {name: action for name, action in rules.items() if action in ("allow", "ask", "deny")}


def _opencode_source(name: str) -> str:
    return f"OpenCode's config, agent.{name}"
