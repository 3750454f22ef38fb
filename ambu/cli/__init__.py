"""The agentctl command line. The invoke and nox front ends come through `execute` too."""

import gc
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path

from ambu.cli.commands import COMMANDS, Call, Exit
from ambu.errors import AmbuError

__all__ = ["Exit", "execute", "main"]


def main() -> int:
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # Closed by the caller.
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: PTH123, SIM115
    code = execute(sys.argv[1:]).code
    try:
        sys.stdout.flush()
    except OSError:  # The reader has gone, as with `| head`. Python would complain of it at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return code


def execute(
    argv: Sequence[str],
    *,
    defaults: Mapping[str, object] = {},
    find_check: Callable[[Path], str] | None = None,
) -> Exit:
    """Parse, run and print. Nothing is raised: every error becomes one line and an exit code."""
    # Nearly all that a run allocates is modules. Searching those for garbage slows its start.
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        if sys.platform == "win32":
            raise AmbuError("Ambu runs on Linux and macOS. On Windows, use it inside WSL.")
        from ambu.cli.parser import parse

        name, arguments = parse(argv)
        module, _, function = COMMANDS[name].handler.partition(":")
        handler: Callable[[Call], Exit] = getattr(import_module(f"ambu.cli.{module}"), function)
        return handler(Call(name, arguments, defaults, find_check))
    except SystemExit as printed_help:
        return Exit(int(printed_help.code or 0))
    except KeyboardInterrupt:
        return _report(Exit(130, "cancelled"), argv, defaults)
    except AmbuError as error:
        return _report(Exit(2, str(error)), argv, defaults)
    except Exception as error:
        return _report(Exit(1, _log_crash(error)), argv, defaults)
    finally:
        gc.freeze()  # Or the next collection, or the exit, would search all of them at once.
        gc.set_threshold(*thresholds)


def _report(ending: Exit, argv: Sequence[str], defaults: Mapping[str, object]) -> Exit:
    from ambu.text import one_line, show, show_json

    show(f"ambu: {one_line(ending.reason, 1000)}", sys.stderr)

    def asked_for(name: str) -> bool:
        """Not from `load_settings`: the error may be that ambu.toml cannot be read."""
        variable = os.environ.get(f"AMBU_{name.upper()}", "").lower()
        return f"--{name}" in argv or variable in ("1", "true", "yes", "on") or defaults.get(name) is True

    if asked_for("json") or asked_for("events"):
        event = {"event": "result"} if asked_for("events") else {}
        status = "cancelled" if ending.code == 130 else "error"
        show_json({**event, "status": status, "exit_code": ending.code, "message": ending.reason})
    return ending


def _log_crash(error: Exception) -> str:
    """A fault of Ambu's own: the user gets a line, and the traceback goes to a file."""
    import traceback

    from ambu import __version__
    from ambu.guard.redaction import Redactor
    from ambu.paths import private_state

    redact = Redactor.for_workspace(Path(os.devnull), os.environ)
    summary = redact(f"Unexpected {type(error).__name__}: {error}.")
    try:
        log = private_state() / "crash.log"
        log.write_text(
            f"ambu {__version__}, Python {sys.version}\n{redact(traceback.format_exc())}", errors="replace"
        )
    except (AmbuError, OSError):
        return summary
    return f"{summary} Please report it with {log}."
