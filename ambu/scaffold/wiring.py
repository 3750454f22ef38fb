"""Add Ambu to tasks.py and noxfile.py, after everything that is already there."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path

import regex

from ambu.checks.host import home_of
from ambu.checks.launcher import is_for_invoke, project_file
from ambu.checks.targets import parse_target
from ambu.scaffold.edits import Plan, read, with_line_ends_of
from ambu.scaffold.requirements import needs_of_tests
from ambu.templating import render

_PLAIN_WORDS = regex.compile(r"[\w./-]+(?: [\w ./:=,+@-]*)?")
_IMPORT = r"^\ufeff?[ \t]*(?:(?:import|from) [^#\n]*\bambu\.MODULE\b|from ambu import [^#\n]*\bMODULE\b)"
_PYTEST = regex.compile(r"(?:[\w./-]*/)?pytest")
_RUNS_PYTHON = regex.compile(r"\b(?:pytest|python[\d.]*|tox)\b")
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "Pipfile", "requirements*.txt")
_OTHER_MANIFESTS = (
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle*",
    "Gemfile",
    "CMakeLists.txt",
)


def is_python_project(root: Path, checks: Sequence[str]) -> bool:
    """A `release.py` beside package.json does not make one."""

    def has(*patterns: str) -> bool:
        return any(any(root.glob(pattern)) for pattern in patterns)

    if has(*_PYTHON_MANIFESTS) or any(map(_RUNS_PYTHON.search, checks)):
        return True
    return has("*.py", "*/__init__.py") and not has(*_OTHER_MANIFESTS)


def wire_tasks(root: Path) -> Plan:
    file = project_file("inv", root)
    if file is None:
        # A new tasks.py would hide a `tasks` folder from the project's own imports.
        return (
            {}
            if any(root.glob("tasks/*.py"))
            else _wired(root / "tasks.py", "tasks", render("init/tasks.py.j2"))
        )
    return _wired(file, "tasks", read(file)) if home_of(file) == root and is_for_invoke(file) else {}


def wire_noxfile(root: Path, checks: Sequence[str]) -> Plan:
    file = project_file("nox", root)
    if file is None:
        return _wired(root / "noxfile.py", "nox", _new_noxfile(root, checks))
    return _wired(file, "nox", read(file)) if file.parent == root else {}


def _wired(file: Path, module: str, text: str) -> Plan:
    if regex.search(_IMPORT.replace("MODULE", module), text, regex.MULTILINE):
        return {}
    line_ends = text[len(text.rstrip()) :].count("\n")
    gap = "\n" * max(3 - line_ends, 0) if text.strip() else ""
    return {file: text + with_line_ends_of(text, gap + render("init/wiring.py.j2", module=module))}


def _new_noxfile(root: Path, checks: Sequence[str]) -> str:
    """With a `tests` session that runs the check, so that plain `nox` and the workflow have work to do."""
    commands = [target.command for target in map(parse_target, checks) if target.kind != "nox"]
    argvs = [shlex.split(text) if _PLAIN_WORDS.fullmatch(text) else ["bash", "-c", text] for text in commands]
    only_pytest = len(commands) == 1 and _PYTEST.fullmatch(commands[0])
    return render(
        "init/noxfile.py.j2",
        commands=[[json.dumps(word, ensure_ascii=False) for word in argv] for argv in argvs],
        needs=needs_of_tests(root) if only_pytest else None,
    )
