"""`agentctl init`: record the check, add Ambu to tasks.py and noxfile.py, write the skill and workflow."""

import json
import os
import shlex
from collections.abc import Container, Sequence
from contextlib import suppress
from difflib import unified_diff
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import regex
import tomlkit
from tomlkit.exceptions import TOMLKitError

from ambu.checks.discovery import guess_check
from ambu.checks.host import home_of
from ambu.checks.launcher import is_for_invoke, project_file
from ambu.checks.recursion import refuse_recursion
from ambu.checks.targets import parse_target
from ambu.configuration import load_settings
from ambu.errors import AmbuError, not_a_folder
from ambu.opencode.installation import TESTED_VERSION
from ambu.paths import project_folders_up
from ambu.templating import render

Contents = dict[Path, str]  # What each file is to hold

_BOM = "\ufeff"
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


_REQUIREMENT_FILES = (
    "requirements.txt",
    *("requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt"),
    *("requirements-test.txt", "test-requirements.txt", "tests/requirements.txt"),
)


def initialize(
    root: Path, *, check: Sequence[str] = (), skill: bool = False, github: bool = False
) -> dict[str, str]:
    """Write what is missing, and return each file's diff. All are planned before the first is written."""
    root = root.resolve()
    if not root.is_dir():
        raise not_a_folder(root)
    refuse_recursion([parse_target(text) for text in check])
    try:
        checks, planned = _record_check(root, check)
        is_python = _is_python_project(root, checks)
        has_sessions = is_python or project_file("nox", root) is not None
        if is_python or project_file("inv", root):
            planned |= _add_to_tasks(root)
        if has_sessions:
            planned |= _add_to_noxfile(root, checks)
        if skill:
            planned |= skill_file(root)
        if github:
            planned |= workflow_file(root, has_sessions=has_sessions)
        return _write(root, planned)
    except OSError as error:
        raise AmbuError(
            f"Cannot set up {error.filename}: {error.strerror}. Mend that, and run init again."
        ) from error


def _record_check(root: Path, wanted: Sequence[str]) -> tuple[list[str], Contents]:
    """The check (the one asked for, else the one already set, else a guess) and the edit that records it."""
    load_settings({"workspace": root})  # A broken file gets its usual error, and no edit.
    file = _settings_file(root)
    before = _read(file)
    document = _parse(before)
    table: Any = document.get("tool", {}).get("ambu", document)
    value = table.get("check", [])
    current = [str(each) for each in ([value] if isinstance(value, str) else value)]
    checks = list(wanted or current or filter(None, [guess_check(root)]))
    if checks == current and file.exists():
        return checks, {}
    if checks:
        table["check"] = checks if len(checks) > 1 else checks[0]
    head = render("init/ambu.toml.j2", has_check=bool(checks)) if not file.exists() else ""
    bom = _BOM if before.startswith(_BOM) else ""
    return checks, {file: bom + _with_line_ends_of(before, head + tomlkit.dumps(document))}


def _settings_file(root: Path) -> Path:
    """pyproject.toml if the settings are there, since a new ambu.toml would hide them."""
    own, shared = root / "ambu.toml", root / "pyproject.toml"
    with suppress(TOMLKitError):
        if not own.exists() and "ambu" in _parse(_read(shared)).get("tool", {}):
            return shared
    return own


def _parse(text: str) -> tomlkit.TOMLDocument:
    return tomlkit.parse(regex.sub(r"\r(?!\n)", "\n", text.removeprefix(_BOM)))


def _is_python_project(root: Path, checks: Sequence[str]) -> bool:
    """A `release.py` beside package.json does not make one."""

    def has(*patterns: str) -> bool:
        return any(any(root.glob(pattern)) for pattern in patterns)

    if has(*_PYTHON_MANIFESTS) or any(map(_RUNS_PYTHON.search, checks)):
        return True
    return has("*.py", "*/__init__.py") and not has(*_OTHER_MANIFESTS)


def _add_to_tasks(root: Path) -> Contents:
    file = project_file("inv", root)
    if file is None:
        # A new tasks.py would hide a `tasks` folder from the project's own imports.
        if any(root.glob("tasks/*.py")):
            return {}
        return _with_ambu(root / "tasks.py", "tasks", render("init/tasks.py.j2"))
    return _with_ambu(file, "tasks", _read(file)) if home_of(file) == root and is_for_invoke(file) else {}


def _add_to_noxfile(root: Path, checks: Sequence[str]) -> Contents:
    file = project_file("nox", root)
    if file is None:
        return _with_ambu(root / "noxfile.py", "nox", _new_noxfile(root, checks))
    return _with_ambu(file, "nox", _read(file)) if file.parent == root else {}


def _with_ambu(file: Path, module: str, text: str) -> Contents:
    if regex.search(_IMPORT.replace("MODULE", module), text, regex.MULTILINE):
        return {}
    line_ends = text[len(text.rstrip()) :].count("\n")
    gap = "\n" * max(3 - line_ends, 0) if text.strip() else ""
    return {file: text + _with_line_ends_of(text, gap + render("init/wiring.py.j2", module=module))}


def _new_noxfile(root: Path, checks: Sequence[str]) -> str:
    """With a `tests` session that runs the check, so that plain `nox` and the workflow have work to do."""
    commands = [target.command for target in map(parse_target, checks) if target.kind != "nox"]
    argvs = [shlex.split(text) if _PLAIN_WORDS.fullmatch(text) else ["bash", "-c", text] for text in commands]
    only_pytest = len(commands) == 1 and _PYTEST.fullmatch(commands[0])
    install, group = _test_dependencies(root) if only_pytest else ([], None)
    return render(
        "init/noxfile.py.j2",
        commands=[[json.dumps(word, ensure_ascii=False) for word in argv] for argv in argvs],
        install=install,
        group=group,
    )


def _test_dependencies(root: Path) -> tuple[list[str], str | None]:
    """The arguments of `pip install` for a new nox session, and the dependency group that it also needs."""
    try:
        pyproject = _parse(_read(root / "pyproject.toml"))
    except TOMLKitError:
        pyproject = tomlkit.document()

    def for_tests(names: Container[str]) -> str | None:
        return next((name for name in ("test", "tests", "testing", "dev") if name in names), None)

    arguments = ["pytest"]
    if (root / "setup.py").is_file() or pyproject.keys() & {"project", "build-system"}:
        extra = for_tests(pyproject.get("project", {}).get("optional-dependencies", ()))
        arguments += ["-e", f".[{extra}]" if extra else "."]
    arguments += [word for name in _REQUIREMENT_FILES if (root / name).is_file() for word in ("-r", name)]
    return arguments, for_tests(pyproject.get("dependency-groups", ()))


def skill_file(root: Path) -> Contents:
    """Like the workflow, it is the project's once written, and is never overwritten."""
    file = root / ".agents/skills/ambu/SKILL.md"  # The one folder that both OpenCode and Codex read.
    return {} if file.exists() else {file: render("init/SKILL.md")}


def workflow_file(root: Path, *, has_sessions: bool = True) -> Contents:
    """With a job for each nox session, or else one for the check that the settings name."""
    repository = project_folders_up(root)[-1]
    file = repository / ".github/workflows/ambu.yml"
    if file.exists():
        return {}
    folder = root.relative_to(repository).as_posix()
    if "${{" in folder:
        raise AmbuError(f"GitHub would read the folder name {folder!r} as an expression. Rename the folder.")
    source = None
    with suppress(PackageNotFoundError):
        source = install_source(distribution("ambu").read_text("direct_url.json"))
    values = {"folder": folder, "source": source, "has_sessions": has_sessions}
    return {file: render("init/workflow.yml.j2", opencode_version=TESTED_VERSION, **values)}


def install_source(direct_url: str | None) -> str | None:
    """What pip needs to install this same commit on another machine, without anyone's credentials."""
    origin = json.loads(direct_url or "{}")
    url, vcs = urlsplit(origin.get("url", "")), origin.get("vcs_info")
    if not vcs or url.scheme not in ("https", "ssh"):
        return None
    # A runner has no SSH key, and an SSH port is not the web server's.
    host = url.netloc.rpartition("@")[2] if url.scheme == "https" else url.hostname
    subdirectory = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
    source = f"{vcs['vcs']}+https://{host}{url.path}@{vcs['commit_id']}{subdirectory}"
    return None if "${" in source else source


def _read(file: Path) -> str:
    """Text that `_write` writes back byte for byte: the BOM, line ends and any other encoding survive."""
    return file.read_bytes().decode(errors="surrogateescape") if file.exists() else ""


def _with_line_ends_of(original: str, text: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in original else text


def _write(root: Path, planned: Contents) -> dict[str, str]:
    diffs = {}
    for file, text in planned.items():
        before, name = _read(file), os.path.relpath(file, root)
        source = f"a/{name}" if file.exists() else "/dev/null"
        lines = unified_diff(_shown(before), _shown(text), source, f"b/{name}", lineterm="")
        diffs[name] = "\n".join(lines) + "\n"
        file.parent.mkdir(parents=True, exist_ok=True)
        # In place and without emptying it first, so that a full disk cannot cost the user a file.
        with file.open("r+b" if file.exists() else "wb") as stream:
            stream.write(text.encode(errors="surrogateescape"))
            stream.truncate()
    return diffs


def _shown(text: str) -> list[str]:
    return text.encode(errors="surrogateescape").decode("utf-8-sig", errors="replace").splitlines()
