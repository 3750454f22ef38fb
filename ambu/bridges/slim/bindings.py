"""What a station inherits from slim, and slim's `*` / `!name` notation for skills and MCP servers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

BUILT_IN_SERVERS = ("context7", "gh_grep")
"""The remote MCP servers that the plugin adds to OpenCode while it is loaded."""

DEFAULT_SKILLS = {"oracle": ("simplify", "requesting-code-review")}
DEFAULT_SERVERS = {"librarian": BUILT_IN_SERVERS}
DEFAULT_SOURCE = "slim's defaults"


class SlimAgent(NamedTuple):
    model: str | None
    variant: str | None
    fallback_models: tuple[str, ...]
    skills: dict[str, str]
    """OpenCode's `permission.skill` map. Later keys win, so the order matters."""
    mcps: tuple[str, ...]
    prompt: str | None
    """Only a custom agent has one."""
    custom: bool
    source: str
    """The file and preset that chose the model, else the strongest one that set anything."""
    sources: dict[str, str]
    """The same for each field that was configured. A field left at slim's default has no entry."""


class Slim(NamedTuple):
    agents: dict[str, SlimAgent]
    warnings: tuple[str, ...] = ()


def default_agent(name: str) -> SlimAgent:
    """What slim gives an agent that no file configures."""
    return SlimAgent(
        model=None,
        variant=None,
        fallback_models=(),
        skills=skill_permissions(DEFAULT_SKILLS.get(name, ())),
        mcps=DEFAULT_SERVERS.get(name, ()),
        prompt=None,
        custom=False,
        source=DEFAULT_SOURCE,
        sources={},
    )


def skill_permissions(names: Sequence[str]) -> dict[str, str]:
    """Turn an allow-list into OpenCode's `permission.skill` map."""
    permissions = {"*": "deny"}
    for name in names:
        permissions[name.removeprefix("!")] = "deny" if name.startswith("!") else "allow"
    return permissions


def allowed_servers(mcps: Sequence[str], servers: Iterable[str]) -> list[str]:
    """The servers that an allow-list admits. Unlike with skills, a `!name` wins wherever it stands."""
    listed = set(mcps)
    return [name for name in servers if listed & {"*", name} and not listed & {"!*", f"!{name}"}]
