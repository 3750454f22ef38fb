"""Read oh-my-opencode-slim's configuration the way the plugin does, without starting OpenCode."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ambu.bridges.slim.bindings import (
    BUILT_IN_SERVERS,
    Slim,
    SlimAgent,
    allowed_servers,
    default_agent,
    skill_permissions,
)

__all__ = [
    "BUILT_IN_SERVERS",
    "Slim",
    "SlimAgent",
    "allowed_servers",
    "default_agent",
    "load_slim",
    "skill_permissions",
]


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

    from ambu.bridges.slim.agents import resolve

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
