"""What the history commands share: which run is meant, their numbers, and exact output."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

from ambu.cli.commands import Call
from ambu.errors import AmbuError, not_a_folder, reading_settings
from ambu.records import catalog
from ambu.records.folder import RunFolder


@reading_settings()
def workspace(call: Call) -> Path:
    """No settings file is read, so that a run which broke one can still be seen and undone."""
    named = call.flags.get("workspace") or os.environ.get("AMBU_WORKSPACE") or call.defaults.get("workspace")
    start = Path(os.path.realpath(str(named or ".")))
    root = catalog.workspace_around(start)
    # A workspace that has been deleted can still be named, for its runs.
    if not start.is_dir() and not (root == start and catalog.run_paths(root)):
        raise not_a_folder(start)
    return root


def scope(call: Call) -> Path | None:
    """None for every workspace."""
    return None if call.arguments.get("all") else workspace(call)


def chosen(call: Call, *, running: bool = False) -> RunFolder:
    if call.words:
        return catalog.by_id(call.words[0].strip())
    return catalog.latest(workspace(call), running=running)


def amount(call: Call, name: str, *, least: int = 0, whole: bool = False) -> float | None:
    if (text := call.arguments.get(name)) is None:
        return None
    with suppress(ValueError):
        if least <= (value := float(text)) < math.inf and (value.is_integer() or not whole):
            return value
    kind = "whole number" if whole else "number"
    raise AmbuError(f"Bad value {text!r} for --{name.replace('_', '-')}. Give a {kind}, {least} or more.")


def count(call: Call, name: str, *, least: int = 0) -> int | None:
    value = amount(call, name, least=least, whole=True)
    return None if value is None else int(value)


def write_exactly(data: bytes) -> None:
    """A reader may stop early, but a full disk must not pass half a patch off as a whole one."""
    # Past the buffer, where what could not be written would fail a second time at exit.
    stream, rest = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer), memoryview(data)
    try:
        while rest:
            rest = rest[stream.write(rest) :]
    except BrokenPipeError:
        pass
    except OSError as error:
        raise AmbuError(f"Cannot write the output ({error.strerror}). Send it somewhere else.") from error
