"""The command that usually runs the tests of a project laid out like this one."""

import json
import os
import shlex
import shutil
from contextlib import suppress
from pathlib import Path

import regex

from ambu.checks.launcher import project_bin
from ambu.text import read_text

_PYTEST_CONFIG = regex.compile(r"^\s*\[(?:tool[.:])?pytest\b", regex.MULTILINE)
_PYTEST_FILES = ("conftest.py", "test_*.py", "*_test.py", "test*/**/test_*.py", "test*/**/*_test.py")
# Django and its kind name their tests as pytest does, but only their own script sets them up.
_OWN_RUNNERS = {"runtests.py": "", "tests/runtests.py": "", "manage.py": " test"}
_PYTHON_LOCK_FILES = {"uv.lock": "uv run", "poetry.lock": "poetry run"}
_NODE_LOCK_FILES = {"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test"}
_MAKE_RULE = regex.compile(r"^(test|tests|check)[ \t]*:(?!:?=)", regex.MULTILINE)


def usual_command(root: Path) -> str | None:
    python = _python_command(root)
    # Tests that are named as pytest names them may be run by `make test`, with no pytest installed.
    is_missing = python == "pytest" and not shutil.which("pytest")
    return (_other_command(root) or python) if is_missing or not python else python


def _other_command(root: Path) -> str | None:
    with suppress(ValueError, TypeError, KeyError):
        # `npm init` writes a test script that only says so.
        if "no test specified" not in json.loads(read_text(root / "package.json"))["scripts"]["test"]:
            return _by_lock_file(root, _NODE_LOCK_FILES) or "npm test"
    if (root / "Cargo.toml").is_file():
        return "cargo test"
    if (root / "go.mod").is_file():
        return "go test ./..."
    rules = [
        rule
        for name in ("GNUmakefile", "Makefile", "makefile")
        for rule in _MAKE_RULE.findall(read_text(root / name))
    ]
    return next((f"make {rule}" for rule in ("test", "tests", "check") if rule in rules), None)


def in_inactive_environment(program: str, root: Path) -> str | None:
    """The project's own copy of a program, as a shell word, if the bare name would run another or none."""
    folder, on_path = project_bin(program, root), shutil.which(program)
    if "/" in program or not folder or (on_path and Path(on_path).parent.resolve() == folder.resolve()):
        return None
    return shlex.quote(os.path.relpath(folder / program, root))


def _python_command(root: Path) -> str | None:
    configured = (root / "pytest.ini").is_file() or any(
        _PYTEST_CONFIG.search(read_text(root / name)) for name in ("pyproject.toml", "setup.cfg", "tox.ini")
    )
    script = next((name for name in _OWN_RUNNERS if (root / name).is_file()), None)
    if script and not configured and not (root / "conftest.py").is_file():
        return f"{_started('python', root)} {script}{_OWN_RUNNERS[script]}"
    if configured or any(any(root.glob(pattern)) for pattern in _PYTEST_FILES):
        return _started("pytest", root)
    return None


def _started(program: str, root: Path) -> str:
    if manager := _by_lock_file(root, _PYTHON_LOCK_FILES):
        return f"{manager} {program}"
    return in_inactive_environment(program, root) or program


def _by_lock_file(root: Path, commands: dict[str, str]) -> str | None:
    return next((command for lock, command in commands.items() if (root / lock).exists()), None)
