"""Locations as they are on disk: links resolved, patterns expanded, scripts read."""

import glob
import os
import shlex
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from ambu.guard.git_commands import alias_script, split_git
from ambu.guard.locations import Locations, is_within
from ambu.guard.rules.programs import TASK_RUNNERS
from ambu.guard.secret_values import compiled
from ambu.guard.tasks import PACKAGE_MANAGERS, script_of, scripts_in, tasks_of
from ambu.paths import xdg
from ambu.shell.arguments import split_arguments
from ambu.shell.commands import LONGEST_COMMAND
from ambu.shell.invocation import Invocation, Script, join_path
from ambu.shell.makefiles import MAKE_OPTIONS, read_make
from ambu.shell.task_files import package_scripts

_MOST_FILES = 2000
_MOST_WALKED = 100_000
_NOT_WALKED = {".git", "node_modules", ".venv", "venv", ".nox", ".tox"}
_INSTALLED = r"/(?:node_modules|\.?venv|\.nox|\.tox)/|/(?:gradlew|mvnw|configure|activate|nvm\.sh)$"


class Disk(Locations):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._started = time.time()

    def resolve(self, path: str) -> str:
        return os.path.realpath(path)

    def expand(self, path: str) -> list[str]:
        if not glob.has_magic(path):
            return [path]
        # A search through a whole tree is judged by the names that it asks for.
        return super().expand(path) if "**" in path else _matches(path) or super().expand(path)

    def glob(self, path: str) -> list[str]:
        """The paths that a word names: itself, unless it is a pattern."""
        if not glob.has_magic(path) or self.exists(path):
            return [path]
        if "**" not in path:
            return _matches(path)
        start, _, name = path.partition("**")
        return [
            found
            for folder in _matches(start)
            if is_within(self.resolve(folder), self.root)
            for found in islice(_walk(folder), _MOST_WALKED)
            if PurePosixPath(found).match(name.lstrip("/") or "*")
        ]

    def is_new_repository(self, folder: str) -> bool:
        """Whether git, run in this folder, would find a repository that was made during the run."""
        for above in (Path(folder), *Path(folder).parents):
            if (above / ".git").exists():
                # `git init` writes this file, and nothing touches it again.
                made = above / ".git/description"
                is_nested = not is_within(self.root, str(above))
                return is_nested and made.is_file() and made.stat().st_mtime > self._started
        return False

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_expendable(self, path: str) -> bool:
        """A lone file is in the snapshot, and a folder of files newer than the guard is the agent's own."""
        if "**" in path:
            return False
        if glob.has_magic(path):
            return all(map(self._is_new, _matches(path)))
        return not Path(path).is_dir() or Path(path).is_symlink() or self._is_new(path)

    def _is_new(self, path: str) -> bool:
        entries = [Path(path), *islice(Path(path).rglob("*"), _MOST_FILES)]
        return len(entries) <= _MOST_FILES and all(
            entry.lstat().st_mtime > self._started for entry in entries
        )

    def scripts(self, call: Invocation) -> Iterable[Script]:
        if call.place != "here":
            return ()
        if call.program == "git":
            return self._git_alias(call)
        if call.program in {"make", "gmake"}:
            return _make_recipes(call)
        if call.program in PACKAGE_MANAGERS:
            return _package_scripts(call)
        return self._script_file(call)

    def _script_file(self, call: Invocation) -> Iterator[Script]:
        argv = script_of(call)
        if not argv:
            return
        path = self.resolve(join_path(call.cwd, argv[0]))
        is_own = any(is_within(path, folder) for folder in (self.root, self.home)) or self.is_scratch(path)
        if not is_own or compiled(_INSTALLED).search(path) or self.is_secret(path):
            return
        yield from scripts_in(call, read_text(path), path.removeprefix(f"{self.root}/"))

    def _git_alias(self, call: Invocation) -> Iterator[Script]:
        operands = split_git(call).operands
        if not operands:
            return
        for path in (
            f"{self.root}/.git/config",
            f"{self.home}/.gitconfig",
            str(xdg("CONFIG") / "git/config"),
        ):
            for section in compiled(r"(?ims)^\s*\[alias\](.*?)(?=^\s*\[|\Z)").findall(read_text(path)):
                for name, value in compiled(r"(?m)^\s*([\w-]+)\s*=\s*(.+)").findall(section):
                    if name == operands[0]:
                        yield alias_script(value.strip().strip('"').replace('\\"', '"'), operands[1:])


def _matches(pattern: str) -> list[str]:
    """Level by level, so that the limit bounds the search as well as its result."""
    found = ["/"]
    for part in filter(None, pattern.split("/")):
        paths = (join_path(folder, name) for folder in found for name in _names(folder, part))
        found = list(islice(paths, _MOST_FILES))
    return found


def _names(folder: str, pattern: str) -> Iterable[str]:
    if os.path.lexists(join_path(folder, pattern)):  # A folder may be called `[id]`.
        return [pattern]
    return glob.iglob(pattern, root_dir=folder)  # noqa: PTH207 (pathlib's `*` matches dotfiles)


def _walk(start: str) -> Iterator[str]:
    for folder, folders, files in os.walk(start):
        yield from (join_path(folder, name) for name in (*files, *folders) if name != ".git")
        folders[:] = [name for name in folders if name not in _NOT_WALKED]


def read_text(path: str) -> str:
    """Nothing for what is no text file."""
    with suppress(OSError):
        if Path(path).is_file():
            with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
                text = file.read(LONGEST_COMMAND)
            return "" if "\0" in text else text
    return ""


def _package_scripts(call: Invocation) -> Iterator[Script]:
    given = split_arguments(call.args, TASK_RUNNERS[call.program])
    start = Path(join_path(call.cwd, (given.values("--prefix -C --dir --cwd") or ["."])[-1]))
    folder = next(
        (folder for folder in (start, *start.parents) if (folder / "package.json").is_file()), start
    )
    extra = shlex.join(call.args[call.args.index("--") + 1 :]) if "--" in call.args else ""
    tasks = tasks_of(call)
    for name, line in package_scripts(read_text(str(folder / "package.json")), tasks).items():
        yield Script(f"{line} {extra * (name in tasks)}", cwd=str(folder), name=f"the package script {name}")


def _make_recipes(call: Invocation) -> Iterator[Script]:
    if split_arguments(call.args, MAKE_OPTIONS).has("-n --just-print --dry-run -q"):
        return

    def found(pattern: str) -> list[str]:
        paths = _matches(join_path(call.cwd, pattern))
        return paths if pattern.startswith("/") else [os.path.relpath(path, call.cwd) for path in paths]

    environment = {**os.environ, **{name: value or "" for name, value in call.environment.items()}}
    run = read_make(call.args, lambda path: read_text(join_path(call.cwd, path)), found, environment)
    for target, line in run.commands:
        yield Script(line, cwd=run.folder, name=f"the make target {target}" if target else "the Makefile")
