"""Find a project's check when the user has named none."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import regex

from ambu.checks.host import host_file
from ambu.checks.launcher import Launcher, is_for_invoke
from ambu.checks.output import Job
from ambu.checks.targets import Tool
from ambu.errors import AmbuError

_NAMES = ("test", "tests")
_LIST_SECONDS = 120
_MOST_NAMES_SHOWN = 12
_LIST_ARGUMENTS: dict[Tool, tuple[str, ...]] = {
    # Completion gives every name that can be typed, aliases and default tasks included.
    "inv": ("--complete", "--", "inv"),
    # Nox lists only selected sessions, so select them all.
    "nox": ("--list", "--json", "--keywords", "not no_session_has_this_name"),
}
_PYTEST_CONFIG = regex.compile(r"^\s*\[(?:tool[.:])?pytest\b", regex.MULTILINE)
_PYTEST_FILES = (
    "pytest.ini",
    "conftest.py",
    "test_*.py",
    "*_test.py",
    "test*/**/test_*.py",
    "test*/**/*_test.py",
)
_MAKE_RULE = regex.compile(r"^(test|tests|check)[ \t]*:(?!:?=)", regex.MULTILINE)
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test"}


class _Listing(NamedTuple):
    names: list[str]
    summary: str
    broken: bool = False


def find_check(root: Path, *, first: Tool = "inv") -> str:
    """The project's task or nox session named `test` or `tests`."""
    summaries = []
    for tool in sorted(_LIST_ARGUMENTS, key=lambda tool: tool != first):
        listing = _listing(tool, root)
        if name := next((name for name in _NAMES if name in listing.names), None):
            return f"{tool}:{name}"
        summaries.append(listing.summary)
        if listing.broken:
            break  # It may well hold the test task, so the other tool's is no safe choice.
    example = _guess_command(root) or "pytest"
    raise AmbuError(
        f"No check is set, and no task or session is named test or tests ({'; '.join(summaries)}). "
        f"Choose one with --check inv:TASK, --check nox:SESSION or --check {example!r}."
    )


def guess_check(root: Path) -> str | None:
    with suppress(AmbuError):
        return find_check(root)
    return _guess_command(root)


def _listing(tool: Tool, root: Path) -> _Listing:
    launcher = Launcher(tool, root)
    if launcher.file is None:
        return _Listing([], "no noxfile.py" if tool == "nox" else "no tasks.py")
    if tool == "inv" and launcher.file != host_file(tool) and not is_for_invoke(launcher.file):
        return _Listing([], "the tasks module is not invoke's")
    env = {name: value for name, value in os.environ.items() if name != "NOXPYTHON"}
    output = launcher.run(_LIST_ARGUMENTS[tool], Job(root, env, _LIST_SECONDS), tool)
    if not output.passed and "No sessions found" not in output.stderr:
        cause = "timed out" if output.timed_out else output.last_error
        return _Listing([], f"{launcher.file.name} does not load: {cause}", broken=True)
    names = _sessions(output.stdout) if tool == "nox" else output.stdout.splitlines()
    names = [name for name in dict.fromkeys(names) if name != "ambu_fix" and not name.startswith("ambu.")]
    shown = ", ".join(names[:_MOST_NAMES_SHOWN]) + (", ..." if len(names) > _MOST_NAMES_SHOWN else "")
    return _Listing(names, f"{'nox sessions' if tool == 'nox' else 'invoke tasks'}: {shown or 'none'}")


def _sessions(stdout: str) -> list[str]:
    # The last line, because a noxfile may print as it loads.
    with suppress(ValueError, TypeError, KeyError):
        return [session["name"] for session in json.loads(stdout.strip().rpartition("\n")[2])]
    return []


def _guess_command(root: Path) -> str | None:
    configured = any(
        _PYTEST_CONFIG.search(_text(root / name)) for name in ("pyproject.toml", "setup.cfg", "tox.ini")
    )
    if configured or any(any(root.glob(pattern)) for pattern in _PYTEST_FILES):
        if (root / "uv.lock").exists():
            return "uv run pytest"
        return "poetry run pytest" if (root / "poetry.lock").exists() else "pytest"
    with suppress(ValueError, TypeError, KeyError):
        # `npm init` writes a test script that only says so.
        if "no test specified" not in json.loads(_text(root / "package.json"))["scripts"]["test"]:
            return next(
                (command for lock, command in _LOCK_FILES.items() if (root / lock).exists()), "npm test"
            )
    if (root / "Cargo.toml").is_file():
        return "cargo test"
    if (root / "go.mod").is_file():
        return "go test ./..."
    rules = [
        rule
        for name in ("GNUmakefile", "Makefile", "makefile")
        for rule in _MAKE_RULE.findall(_text(root / name))
    ]
    return next((f"make {rule}" for rule in (*_NAMES, "check") if rule in rules), None)


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
