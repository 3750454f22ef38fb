"""Read and merge OpenCode's config files as OpenCode does."""

import json
import os
from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import regex

from ambu.errors import AmbuError

FILE_NAMES = ("opencode.json", "opencode.jsonc")
SHAPES: dict[str, tuple[type, type]] = {
    "provider": (dict, dict),
    "mcp": (dict, dict),
    "agent": (dict, dict),
    "instructions": (list, str),
    "disabled_providers": (list, str),
    "plugin": (list, object),
}

Config = dict[str, Any]


def merge(*layers: Mapping[str, Any]) -> Config:
    return reduce(_merge_two, layers, {})


def _merge_two(weaker: Config, stronger: Mapping[str, Any]) -> Config:
    merged = dict(weaker)
    for key, value in stronger.items():
        if isinstance(value, dict) and isinstance(merged.get(key), dict):
            value = _merge_two(merged[key], value)
        elif key in ("instructions", "plugin") and isinstance(value, list) and key in merged:
            value = [*merged[key], *(item for item in value if item not in merged[key])]
        merged[key] = value
    return merged


def read_folders(*folders: Path) -> Iterator[Config]:
    return (read_file(folder / name) for folder in folders for name in FILE_NAMES)


def read_file(path: Path) -> Config:
    if not path.is_file():
        return {}
    return parse(path.read_text(encoding="utf-8-sig", errors="replace"), path.parent, str(path))


def parse(text: str, folder: Path, origin: str) -> Config:
    if not text.strip():
        return {}
    import jsonc

    def expand(match: regex.Match[str]) -> str:
        if match["variable"]:
            return json.dumps(os.environ.get(match["variable"], ""))[1:-1]
        if match["file"]:
            return json.dumps((folder / Path(match["file"]).expanduser()).read_text().strip())[1:-1]
        return match[0]

    try:
        if "{env:" in text or "{file:" in text:
            text = regex.sub(
                r"(?m)^[ \t]*//.*|\{env:(?<variable>[^}]+)\}|\{file:(?<file>[^}]+)\}", expand, text
            )
        config: Config = jsonc.loads(text)
    except (OSError, ValueError) as error:
        raise AmbuError(f"Cannot read OpenCode's config in {origin}: {error}. Correct it.") from error
    if misshapen := _misshapen(config):
        raise AmbuError(f"In {origin}, {misshapen} has the wrong type for OpenCode. Correct it.")
    if plugins := config.get("plugin"):
        config["plugin"] = [_anchored(plugin, folder) for plugin in plugins]
    return config


def _misshapen(config: Any) -> str | None:
    """Only the parts that Ambu reads. OpenCode validates the rest."""
    if not isinstance(config, dict):
        return "the top level"
    for key, (container, item) in SHAPES.items():
        value = config.get(key, container())
        items = value.values() if isinstance(value, dict) else value
        if not (isinstance(value, container) and all(isinstance(each, item) for each in items)):
            return f"`{key}`"
    for name, provider in config.get("provider", {}).items():
        if not all(isinstance(provider.get(key, {}), dict) for key in ("options", "models")):
            return f"the provider `{name}`"
    return None


def _anchored(plugin: Any, folder: Path) -> Any:
    if isinstance(plugin, list) and plugin:
        return [_anchored(plugin[0], folder), *plugin[1:]]
    return (folder / plugin).resolve().as_uri() if str(plugin).startswith(".") else plugin
