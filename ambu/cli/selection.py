"""What the history commands share: which workspace or run is meant, and output that is exact to the byte."""

import sys
from pathlib import Path

from ambu.cli.commands import Call
from ambu.errors import AmbuError
from ambu.records import catalog
from ambu.records.folder import RunFolder


def chosen_workspace(call: Call) -> Path | None:
    """None for every workspace."""
    return None if call.arguments.get("all") else _workspace(call)


def chosen_run(call: Call, *, running: bool = False) -> RunFolder:
    if call.words:
        return catalog.by_id(call.words[0].strip())
    return catalog.latest(_workspace(call), running=running)


def _workspace(call: Call) -> Path:
    return catalog.workspace_with_runs(call.flags.get("workspace"), call.defaults.get("workspace"))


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
