"""Show the check other files for one run, and get the real ones back even after a crash."""

import hashlib
import json
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ambu.paths import state_dir


class State(NamedTuple):
    """A file, or a symlink with its target as the content."""

    mode: int
    content: bytes


def read_state(path: Path) -> State | None:
    try:
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            return State(mode, os.fsencode(path.readlink()))
        return State(mode, path.read_bytes()) if stat.S_ISREG(mode) else None
    except OSError:
        return None


def write_state(path: Path, state: State | None) -> None:
    """Replaces in one step, and never writes through a link."""
    if state is None:
        path.unlink(missing_ok=True)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(".ambu-draft")
    draft.unlink(missing_ok=True)
    if stat.S_ISLNK(state.mode):
        draft.symlink_to(os.fsdecode(state.content))
    else:
        draft.write_bytes(state.content)
        draft.chmod(stat.S_IMODE(state.mode))
    draft.replace(path)


def with_content(path: Path, content: bytes) -> State:
    """New content under the file's present permissions."""
    return State(path.stat().st_mode if path.is_file() else stat.S_IFREG | 0o644, content)


@contextmanager
def swapped(root: Path, contents: Mapping[str, bytes | None]) -> Iterator[None]:
    """None hides a file. The real files go to a journal before the first one is touched."""
    if not contents:
        yield
        return
    real = {path: read_state(root / path) for path in contents}
    entries = {
        path: {"real": state and [state.mode, state.content.hex()], "shown": _digest(contents[path])}
        for path, state in real.items()
    }
    journal = _journal(root)
    write_state(journal, State(stat.S_IFREG | 0o600, json.dumps(entries).encode()))
    try:
        for path, content in contents.items():
            write_state(root / path, None if content is None else with_content(root / path, content))
        yield
    finally:
        for path, state in real.items():
            write_state(root / path, state)
        journal.unlink()


def recover(root: Path) -> list[str]:
    """Finish a swap that a killed run left behind. Call it with the workspace locked, before any snapshot."""
    journal = _journal(root)
    if not journal.exists():
        return []
    recovered = []
    for path, entry in json.loads(journal.read_bytes()).items():
        present = read_state(root / path)
        # A file that somebody has edited since is theirs.
        if _digest(present.content if present else None) == entry["shown"]:
            write_state(
                root / path, entry["real"] and State(entry["real"][0], bytes.fromhex(entry["real"][1]))
            )
            recovered.append(path)
    journal.unlink()
    return recovered


def _journal(root: Path) -> Path:
    return state_dir() / "swaps" / f"{_digest(os.fsencode(root.resolve()))}.json"


def _digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()
