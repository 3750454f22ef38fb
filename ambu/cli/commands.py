"""Every command of agentctl: its arguments, its help, and the function that runs it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ambu.errors import AmbuError
from ambu.settings import FLAGS, Flag


class Exit(NamedTuple):
    code: int = 0
    reason: str = ""


class Call(NamedTuple):
    """One parsed command line. `arguments` holds only what was typed; `words` are the positional ones."""

    command: str
    arguments: dict[str, Any]
    defaults: Mapping[str, object]
    find_check: Callable[[Path], str] | None

    @property
    def words(self) -> list[str]:
        return list(self.arguments.get("words", ()))

    @property
    def flags(self) -> dict[str, Any]:
        """The arguments that are settings."""
        return {flag.name: self.arguments[flag.name] for flag in FLAGS if flag.name in self.arguments}

    def amount(self, name: str, *, least: int = 0, whole: bool = False) -> float | None:
        if (text := self.arguments.get(name)) is None:
            return None
        with suppress(ValueError):
            if least <= (value := float(text)) < float("inf") and (value.is_integer() or not whole):
                return value
        kind = "whole number" if whole else "number"
        raise AmbuError(f"Bad value {text!r} for --{name.replace('_', '-')}. Give a {kind}, {least} or more.")

    def whole_number(self, name: str, *, least: int = 0) -> int | None:
        value = self.amount(name, least=least, whole=True)
        return None if value is None else int(value)


class Command(NamedTuple):
    handler: str  # module:function under ambu.cli, imported only when the command runs
    summary: str
    example: str
    flags: tuple[Flag, ...] = ()
    words: str = ""  # How the positional arguments read in the usage line


def _shared(*names: str) -> tuple[Flag, ...]:
    return tuple(flag for flag in FLAGS if flag.name in names)


def _own(name: str, metavar: str | None, help: str) -> Flag:
    return Flag(name, metavar, help, repeatable=False)


_WORKSPACE_AND_JSON = _shared("workspace", "json")
_ROUND = _own("round", "N", "This round only")

COMMANDS = {
    "do": Command(
        "running:start",
        "Route a prompt to a station. Loops if there is a check or an artifact.",
        'do "Fix the login test" --check "pytest -q"',
        FLAGS,
        "PROMPT",
    ),
    "iterate": Command(
        "running:start",
        "Alternate dispatch and check until the check passes.",
        'iterate coder "Add a --quiet flag" --check nox:tests',
        FLAGS,
        "[STATION] GOAL",
    ),
    "repair": Command(
        "running:start",
        "Have the fixer make the check pass, as `inv ambu.repair` does.",
        'repair --check "npm test"',
        FLAGS,
        "[GOAL]",
    ),
    "run": Command(
        "running:start",
        "Dispatch once, with no check.",
        'run oracle "Review src/auth.py"',
        FLAGS,
        "[STATION] PROMPT",
    ),
    "resume": Command(
        "running:resume",
        "Go on with a run that did not complete.",
        'resume --hint "The expiry is in seconds" --max-rounds 10',
        (_own("hint", "TEXT", "What the agent should know"), *FLAGS),
        "[ID]",
    ),
    "accept": Command(
        "running:accept",
        "Put a round's whole work in the tree, and run the check. Calls no model.",
        "accept --round 2 --commit",
        (
            _own("round", "N", "This round (default: the last that changed anything)"),
            *_shared("check", "known_failure", "check_timeout", "commit", "dry_run", "verbose", "events"),
            *_WORKSPACE_AND_JSON,
        ),
        "[ID]",
    ),
    "doctor": Command(
        "doctor:examine",
        "Check that Ambu can run here.",
        "doctor",
        _shared("workspace", "json", "model", "check"),
    ),
    "stations": Command(
        "about:stations", "Show each station's settings and their source.", "stations", _WORKSPACE_AND_JSON
    ),
    "version": Command("about:version", "Print Ambu's version.", "version --json", _shared("json")),
    "init": Command(
        "init:init",
        "Record the check; in a Python project, wire Ambu into tasks.py and noxfile.py.",
        "init --skill --github",
        (
            *_shared("workspace", "json", "check"),
            _own("skill", None, "Install the skill for OpenCode and Codex"),
            _own("github", None, "Write a GitHub Actions workflow"),
        ),
    ),
    "demo": Command(
        "demo:play",
        "Watch a repair, a halt and a refused cheat, with a scripted model.",
        "demo",
        _shared("model", "variant"),
    ),
    "status": Command(
        "status:status",
        "List runs, with their totals.",
        "status --all --limit 5",
        (
            *_WORKSPACE_AND_JSON,
            _own("all", None, "Every workspace's runs"),
            _own("limit", "N", "List the latest N (default: 20, or all with --json)"),
        ),
    ),
    "show": Command(
        "history:show_run",
        "Show one run, round by round.",
        "show 20270102-0915",
        (*_WORKSPACE_AND_JSON, _own("summary", None, "The verdict only")),
        "[ID]",
    ),
    "logs": Command(
        "history:logs",
        "Print a round's check output, briefing or transcript.",
        "logs --file transcript --round 1",
        (
            *_WORKSPACE_AND_JSON,
            _ROUND,
            _own("file", "NAME", "check (default), briefing, transcript, tampering or events"),
            _own("tail", "N", "The last N lines only"),
        ),
        "[ID]",
    ),
    "diff": Command(
        "history:diff",
        "Print a run's patch.",
        "diff --round 2 | git apply",
        (
            *_WORKSPACE_AND_JSON,
            _ROUND,
            _own("all", None, "Every step in order, with what was undone or left alone"),
            _own("ignored", None, "Also the files that git ignores, which may hold secrets"),
        ),
        "[ID]",
    ),
    "undo": Command(
        "history:undo",
        "Revert a run's changes; again to redo.",
        "undo",
        (
            *_WORKSPACE_AND_JSON,
            _own("all", None, "Also the files that were left alone, and those edited since"),
        ),
        "[ID]",
    ),
    "report": Command(
        "history:report",
        "Write an HTML report.",
        "report --output run.html",
        (*_WORKSPACE_AND_JSON, _own("output", "FILE", "Where to write it (default: in the run's folder)")),
        "[ID]",
    ),
    "cancel": Command("history:cancel", "Stop a run.", "cancel", _WORKSPACE_AND_JSON, "[ID]"),
    "prune": Command(
        "history:prune",
        "Delete old runs. By default the latest 20 and the last 30 days stay.",
        "prune --keep 5 --dry-run",
        (
            *_WORKSPACE_AND_JSON,
            _own("keep", "N", "Keep each workspace's latest N runs"),
            _own("older_than", "DAYS", "Delete only runs older than this"),
            _own("all", None, "Prune every workspace"),
            _own("dry_run", None, "Say what would go, and delete nothing"),
            _own("force", None, "Interrupted and unreadable runs may go too"),
        ),
    ),
}
