"""A model catalog with one provider in it, which halves OpenCode's start-up."""

import json
import os
import time
from pathlib import Path

from pydantic_core import from_json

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
    try:
        text = _source().read_bytes()
        entry = from_json(text)[name] if json.dumps(name).encode() in text else None
    except KeyError:
        entry = None
    except (OSError, TypeError, ValueError):
        # OpenCode would fall back on the catalog that is compiled into it.
        if name in (templates_dir() / "opencode" / "providers.txt").read_text().split():
            return None
        entry = None
    if entry is None:
        return "{}" if defined else None
    return json.dumps({name: entry}) if defined or model_id in entry.get("models", ()) else None


def needs_refresh() -> bool:
    """OpenCode refreshes its cache in the background; once a day keeps the prices current."""
    return _source().exists() and time.time() - _source().stat().st_mtime > FRESH_SECONDS


def _source() -> Path:
    return Path(os.environ.get("OPENCODE_MODELS_PATH") or xdg("CACHE") / "opencode" / "models.json")
