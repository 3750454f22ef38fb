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


def provider_logins() -> dict[str, str]:
    """Each provider's kind of login, such as `api` or `oauth`."""
    try:
        logins = dict(json.loads(os.environ["OPENCODE_AUTH_CONTENT"]))
    except (KeyError, TypeError, ValueError):
        logins = read_state(xdg("DATA") / "opencode" / "auth.json")
    return {name: str(login.get("type")) for name, login in logins.items() if isinstance(login, dict)}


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
    """With a console login OpenCode runs on the user's own database: a copy would lose a renewed token."""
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
    return [file for file in files if file.is_file() and os.access(file, os.R_OK)]


@contextmanager
def _opened(file: Path) -> Iterator["Connection"]:
    import sqlite3

    # Connecting reads nothing, so a damaged file or an older layout fails inside the block.
    with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as database:
        yield database
