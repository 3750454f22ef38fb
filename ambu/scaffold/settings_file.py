"""Record the project's check in its settings, where all three front ends read it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import regex
import tomlkit
from tomlkit.exceptions import TOMLKitError

from ambu.checks.discovery import guess_check
from ambu.configuration import load_settings
from ambu.scaffold.edits import Plan, read, with_line_ends_of
from ambu.templating import render

_BOM = "\ufeff"


def settle_check(root: Path, wanted: Sequence[str]) -> tuple[list[str], Plan]:
    """The check (the one asked for, else the one already set, else a guess) and the edit that records it."""
    load_settings({"workspace": root})  # A broken file gets its usual error, and no edit.
    file = _settings_file(root)
    before = read(file)
    document = _parse(before)
    table: Any = document.get("tool", {}).get("ambu", document)
    value = table.get("check", [])
    current = [str(each) for each in ([value] if isinstance(value, str) else value)]
    checks = list(wanted or current or filter(None, [guess_check(root)]))
    if checks == current and file.exists():
        return checks, {}
    if checks:
        table["check"] = checks if len(checks) > 1 else checks[0]
    head = render("init/ambu.toml.j2", has_check=bool(checks)) if not file.exists() else ""
    bom = _BOM if before.startswith(_BOM) else ""
    return checks, {file: bom + with_line_ends_of(before, head + tomlkit.dumps(document))}


def _settings_file(root: Path) -> Path:
    """pyproject.toml if the settings are there, since a new ambu.toml would hide them."""
    own, shared = root / "ambu.toml", root / "pyproject.toml"
    with suppress(TOMLKitError):
        if not own.exists() and "ambu" in _parse(read(shared)).get("tool", {}):
            return shared
    return own


def _parse(text: str) -> tomlkit.TOMLDocument:
    return tomlkit.parse(regex.sub(r"\r(?!\n)", "\n", text.removeprefix(_BOM)))
