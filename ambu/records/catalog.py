"""Find runs. The folders are the only truth: there is no index to go stale.

Paths are strings here, because making 10,000 `Path`s takes as long as reading the files.
"""

# ruff: noqa: PTH110, PTH119

import gc
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ambu.errors import AmbuError, not_a_folder, reading_settings
from ambu.paths import folders_up
from ambu.records.folder import RunFolder, Summary, Unreadable, adapter, runs_folder
from ambu.text import listed

MAX_QUICK_BYTES = 1 << 16  # A longer result.json is cut, fails to parse, and is read again in full.
_KEYS_NEW_IN_FORMAT_2 = (
    b'{"failing_tests": [], "known_failures": [], "flaky_tests": [], "proved_by": [], "changed_tests": [], '
    b'"undone": [], "left_alone": [], "commit": null, "resumed_from": null, "notes": [], '
)


class Listed(NamedTuple):
    path: str
    summary: Summary
    stored: bytes | None = None  # result.json, if it says all that `summary` does

    @property
    def id(self) -> str:
        return os.path.basename(self.path)

    def as_json(self) -> bytes:
        """The stored text where possible: encoding 10,000 results anew takes a second."""
        if self.stored is None:
            return json.dumps(self.summary.as_json()).encode()
        if self.summary.format == 1 and b'"resumed_from":' not in self.stored:
            return self.stored.replace(b"{", _KEYS_NEW_IN_FORMAT_2, 1)
        return self.stored


@dataclass
class Listing:
    """Oldest first."""

    runs: list[Listed] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # Path -> why


@reading_settings()
def workspace_with_runs(named: object = None, default: object = None) -> Path:
    """The nearest folder that has runs, from `--workspace` up to the top of its repository.

    No settings file is read, so that a run which broke one can still be seen and undone.
    """
    start = Path(os.path.realpath(str(named or os.environ.get("AMBU_WORKSPACE") or default or ".")))
    root = next((folder for folder in folders_up(start) if any(_children(runs_folder(folder)))), None)
    # A workspace that has been deleted can still be named, for its runs.
    if not start.is_dir() and root != start:
        raise not_a_folder(start)
    return root or start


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
        # Nearly every run has ended and is sound. `open` and `read_summary` would double the time for those.
        with suppress(OSError, ValueError):
            summary = parse(stored := _read_start(f"{path}/result.json"))
            if summary.status != "running":
                listing.runs.append(Listed(path, summary, stored))
                continue
        try:
            if _has_begun(folder := RunFolder(Path(path))):
                listing.runs.append(Listed(path, folder.read_summary()))
        except Unreadable as error:
            listing.unreadable[path] = str(error)
    return listing


def _read_start(file: str) -> bytes:
    descriptor = os.open(file, os.O_RDONLY)
    try:
        return os.read(descriptor, MAX_QUICK_BYTES)
    finally:
        os.close(descriptor)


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
        if _has_begun(folder := RunFolder(Path(path))) and (not running or folder.is_running()):
            return folder
    lack = "No run is running" if running else "There are no runs"
    raise AmbuError(f"{lack} in {root}. `agentctl status --all` lists those of every workspace.")


def _has_begun(folder: RunFolder) -> bool:
    """A run makes its folder, then its record, then its result, and only then does anything."""
    return os.path.exists(folder.result_file) or (
        os.path.exists(folder.record_file) and not folder.is_running()
    )


def _children(folder: str | Path) -> Iterator[str]:
    try:
        with os.scandir(folder) as entries:
            yield from (entry.path for entry in entries if entry.is_dir())
    except (FileNotFoundError, NotADirectoryError):
        return
    except OSError as error:
        raise AmbuError(f"Cannot list the runs in {folder} ({error.strerror}). Check its owner.") from error
