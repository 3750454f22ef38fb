"""Where OpenCode keeps logins: providers' in auth.json, and the console's in its database."""

import json
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ambu.paths import xdg

if TYPE_CHECKING:
    from sqlite3 import Connection


def provider_logins() -> dict[str, Any]:
    with suppress(KeyError, TypeError, ValueError):
        return dict(json.loads(os.environ["OPENCODE_AUTH_CONTENT"]))
    return read_state(xdg("DATA") / "opencode" / "auth.json")


def read_state(path: Path) -> dict[str, Any]:
    """OpenCode's own state, which it also does without when it is missing or damaged."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def has_console_login() -> bool:
    for file in _databases():
        with _opened(file) as database:
            if database.execute("SELECT 1 FROM account_state WHERE active_org_id IS NOT NULL").fetchone():
                return True
    return False


def forget_sessions(title: str) -> None:
    """A console login needs the user's real database, since a copy would lose each renewed token."""
    for file in _databases() if has_console_login() else ():
        with _opened(file) as database:
            database.execute("PRAGMA foreign_keys = ON")
            ours = "SELECT id FROM session WHERE title = ?"
            with database:
                database.execute(f"DELETE FROM event_sequence WHERE aggregate_id IN ({ours})", [title])
                database.execute("DELETE FROM session WHERE title = ?", [title])


def _databases() -> list[Path]:
    """A build from another release channel has a database of its own, such as opencode-dev.db."""
    data = xdg("DATA") / "opencode"
    files = [data / named] if (named := os.environ.get("OPENCODE_DB")) else data.glob("opencode*.db")
    return [file for file in files if file.is_file()]


@contextmanager
def _opened(file: Path) -> Iterator["Connection"]:
    import sqlite3

    # Connecting reads nothing, so a damaged file or an older layout fails inside the block.
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(file if os.access(file, os.R_OK) else "")) as database,
    ):
        yield database
