"""What a station inherits from oh-my-opencode-slim, read by its rules and without starting OpenCode."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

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


def load_slim(root: Path, environ: Mapping[str, str], opencode_agents: Mapping[str, Any] = {}) -> Slim:
    """The specialists and custom agents that slim registers in `root`; none when it has no config file.

    `opencode_agents` is the `agent` table of OpenCode's own config, which outranks slim's files.
    """
    if environ.get("OH_MY_OPENCODE_SLIM_DISABLE", "").strip().lower() in {"1", "true", "yes", "on"}:
        return Slim({})
    user_folders = _user_folders(root, environ)
    project_folder = root / ".opencode"
    paths = [path for path in (_first_config(user_folders), _first_config([project_folder])) if path]
    if not paths:
        return Slim({})

    from ambu.bridges.slim.agents import resolve  # Most runs have no such file, and need no parser.

    return resolve(paths, [project_folder, *user_folders], environ, opencode_agents)


def _user_folders(root: Path, environ: Mapping[str, str]) -> list[Path]:
    config_home = environ.get("XDG_CONFIG_HOME") or Path(environ.get("HOME") or Path.home(), ".config")
    chosen = environ.get("OPENCODE_CONFIG_DIR", "").strip()
    # OpenCode runs in `root`, so that is where a relative value starts.
    return [root / folder for folder in (chosen, Path(config_home, "opencode")) if folder]


def _first_config(folders: list[Path]) -> Path | None:
    paths = (folder / f"oh-my-opencode-slim.{suffix}" for folder in folders for suffix in ("jsonc", "json"))
    # Unlike Path.exists before Python 3.12, this does not raise on a folder that may not be entered.
    return next(filter(os.path.exists, paths), None)
