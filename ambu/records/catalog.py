"""Find runs. The folders are the only truth: there is no index to go stale.

Paths are strings here, because making 10,000 `Path`s takes as long as reading the files.
"""

# ruff: noqa: PTH110, PTH119, PTH123

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ambu.errors import AmbuError
from ambu.records.folder import RunFolder, runs_folder
from ambu.records.model import FORMAT
from ambu.records.reading import Summary, Unreadable, adapter, is_running, read_summary
from ambu.text import listed


class Listed(NamedTuple):
    path: str
    summary: Summary
    stored: bytes | None  # The summary as JSON, where the file can stand for it

    @property
    def id(self) -> str:
        return os.path.basename(self.path)


@dataclass
class Listing:
    """Oldest first."""

    runs: list[Listed] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # Path -> why


def workspace_around(start: Path) -> Path:
    """The nearest folder that has runs. A repository's top is the limit: runs above it are not its own."""
    for folder in (start, *start.parents):
        if next(_children(runs_folder(folder)), None):
            return folder
        if os.path.exists(folder / ".git"):
            break
    return start


def run_paths(root: Path | None) -> list[str]:
    """One workspace's run folders, or with None every workspace's. Oldest first."""
    parents: Iterable[str | Path] = [runs_folder(root)] if root else _children(runs_folder())
    paths = [path for parent in parents for path in _children(parent)]
    return sorted(paths, key=lambda path: path.rpartition("/")[2])


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Searching thousands of new, acyclic objects for cycles would take a third of a listing's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def list_runs(root: Path | None) -> Listing:
    listing, parse = Listing(), adapter(Summary).validator.validate_json
    for path in run_paths(root):
        # Nearly every run has ended and is sound, and takes this quick way.
        with suppress(OSError, ValueError), open(f"{path}/result.json", "rb", buffering=0) as file:
            summary = parse(stored := file.read())
            if summary.status != "running":
                listing.runs.append(Listed(path, summary, stored if summary.format == FORMAT else None))
                continue
        try:
            if _has_begun(folder := RunFolder(Path(path))):
                listing.runs.append(Listed(path, read_summary(folder), None))
        except Unreadable as error:
            listing.unreadable[path] = str(error)
    return listing


def by_id(text: str) -> RunFolder:
    """Any workspace's run, by its whole ID, a unique prefix, or the six characters that end it."""
    runs = [(path.rpartition("/")[2], path) for path in run_paths(None)]
    matches = [run for run in runs if run[0] == text] or [
        (name, path) for name, path in runs if text and (name.startswith(text) or name.endswith(f"-{text}"))
    ]
    if not matches:
        raise AmbuError(f"No run has the ID {text!r}. `agentctl status --all` lists them.")
    if len(matches) > 1:
        names = listed([name for name, _ in reversed(matches)], 3)
        raise AmbuError(f"The ID {text!r} is ambiguous: it fits {names}. Type more of it.")
    return RunFolder(Path(matches[0][1]))


def latest(root: Path, *, running: bool = False) -> RunFolder:
    """A damaged run is not passed over: `undo` would then act on one that the user did not mean."""
    for path in reversed(run_paths(root)):
        if _has_begun(folder := RunFolder(Path(path))) and (not running or is_running(folder)):
            return folder
    lack = "No run is running" if running else "There are no runs"
    raise AmbuError(f"{lack} in {root}. `agentctl status --all` lists those of every workspace.")


def _has_begun(folder: RunFolder) -> bool:
    """A run makes its folder, then its record, then its result, and only then does anything."""
    return os.path.exists(folder.result_file) or (
        os.path.exists(folder.record_file) and not is_running(folder)
    )


def _children(folder: str | Path) -> Iterator[str]:
    try:
        with os.scandir(folder) as entries:
            yield from (entry.path for entry in entries if entry.is_dir())
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        raise AmbuError(f"Cannot list the runs in {folder} ({error.strerror}). Check its owner.") from error
