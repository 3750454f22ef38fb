"""A model catalog with only the providers that a dispatch can use, which halves OpenCode's start-up."""

import json
import logging
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import regex

from ambu.opencode.user_config import UserConfig
from ambu.paths import templates_dir, xdg

FRESH_SECONDS = 24 * 3600

log = logging.getLogger(__name__)


def small_catalog(model: str | None, config: UserConfig) -> dict[str, Any] | None:
    """None when only the full catalog is sure to give the same models."""
    if model is None or config.is_remote or os.environ.get("OPENCODE_MODELS_URL"):
        return None
    if any(any(folder.glob("agent*/compaction.md")) for folder in config.folders):
        return None
    try:
        cached = _source().read_bytes()
    except OSError:
        cached = b""
    models = [name.partition("/") for name in config.models_in_use(model)]
    wanted = {provider for provider, _, _ in models}
    if config.has_plugins:  # A plugin may turn to any provider that is set up.
        wanted |= config.providers | _keyed_in_environment(cached)
    catalog = {name: entry for name in sorted(wanted) if (entry := _entry(name, cached))}
    # OpenCode has a catalog compiled into it too, and takes prices and defaults from that.
    built_in = (templates_dir() / "opencode" / "providers.txt").read_text().split()
    own = config.table("provider")
    unknown = {name for name in wanted - catalog.keys() if name in built_in or name not in own}
    for provider, _, model_id in models:
        if not any(model_id in each.get(provider, {}).get("models", ()) for each in (catalog, own)):
            unknown.add(f"{provider}/{model_id}")
    if unknown:
        log.debug("OpenCode loads its whole catalog, as its cached one lacks %s.", ", ".join(sorted(unknown)))
    return None if unknown else catalog


def _entry(provider: str, cached: bytes) -> dict[str, Any] | None:
    """Decodes only that entry: the whole file has several megabytes."""
    with suppress(ValueError):
        for key in regex.finditer(regex.escape(json.dumps(provider).encode()) + rb"\s*:\s*(?=\{)", cached):
            entry: dict[str, Any] = json.JSONDecoder().raw_decode(cached[key.end() :].decode())[0]
            if "models" in entry:
                return entry
    return None


def _keyed_in_environment(cached: bytes) -> set[str]:
    try:
        entries = json.loads(cached).items()
        return {name for name, entry in entries if os.environ.keys() & entry.get("env", ())}
    except (AttributeError, TypeError, ValueError):
        return set()


def needs_refresh() -> bool:
    """OpenCode refreshes its cache in the background; once a day keeps the prices current."""
    return _source().exists() and time.time() - _source().stat().st_mtime > FRESH_SECONDS


def _source() -> Path:
    return Path(os.environ.get("OPENCODE_MODELS_PATH") or xdg("CACHE") / "opencode" / "models.json")
