"""Where Ambu keeps its files. XDG on macOS too, as OpenCode does."""

import os
from pathlib import Path

_XDG_DEFAULTS = {"CACHE": ".cache", "CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state"}


def xdg(kind: str) -> Path:
    return Path(os.environ.get(f"XDG_{kind}_HOME") or Path.home() / _XDG_DEFAULTS[kind]).absolute()


def state_dir() -> Path:
    return xdg("STATE") / "ambu"


def cache_dir() -> Path:
    return xdg("CACHE") / "ambu"


def user_settings_file() -> Path:
    return xdg("CONFIG") / "ambu" / "config.toml"


def templates_dir() -> Path:
    """Beside the package in a checkout, inside it in a wheel."""
    package = Path(__file__).parent
    return package / "templates" if (package / "templates").is_dir() else package.parent / "templates"
