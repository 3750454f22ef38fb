"""A model catalog with one provider in it, which halves OpenCode's start-up."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import regex

from ambu.opencode.user_config import UserConfig
from ambu.paths import templates_dir, xdg

FRESH_SECONDS = 24 * 3600


def small_catalog(model: str | None, config: UserConfig) -> str | None:
    """The catalog's text, or None when only the full one is sure to give the same model."""
    if model is None or os.environ.get("OPENCODE_MODELS_URL"):
        return None
    name, _, model_id = model.partition("/")
    own = config.table("provider").get(name, {})
    defined = model_id in own.get("models", {})
    if entry := _cached_entry(name):
        return json.dumps({name: entry}) if defined or model_id in entry["models"] else None
    # OpenCode has a catalog compiled into it too, and takes prices and defaults from that.
    built_in = name in (templates_dir() / "opencode" / "providers.txt").read_text().split()
    return "{}" if defined and not built_in else None


def _cached_entry(provider: str) -> dict[str, Any] | None:
    """Decodes only that entry: the whole file has several megabytes."""
    with suppress(OSError, ValueError):
        data = _source().read_bytes()
        for key in regex.finditer(regex.escape(json.dumps(provider).encode()) + rb"\s*:\s*(?=\{)", data):
            entry: dict[str, Any] = json.JSONDecoder().raw_decode(data[key.end() :].decode())[0]
            if "models" in entry:
                return entry
    return None


def needs_refresh() -> bool:
    """OpenCode refreshes its cache in the background; once a day keeps the prices current."""
    return _source().exists() and time.time() - _source().stat().st_mtime > FRESH_SECONDS


def _source() -> Path:
    return Path(os.environ.get("OPENCODE_MODELS_PATH") or xdg("CACHE") / "opencode" / "models.json")
