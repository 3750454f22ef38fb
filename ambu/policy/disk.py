"""Locations as they are on disk: links resolved, patterns expanded, scripts read."""

import glob
import json
import os
import shlex
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ambu.paths import xdg
from ambu.policy import makefiles
from ambu.policy.arguments import split_arguments
from ambu.policy.git_commands import alias_script, split_git
from ambu.policy.inline_code import as_shell
from ambu.policy.invocation import Invocation, Script, join_path
from ambu.policy.locations import TEST_WORD, Locations, is_within
from ambu.policy.rules.programs import INTERPRETERS, TASK_RUNNERS
from ambu.policy.secret_values import compiled
from ambu.policy.shell import LONGEST_COMMAND
from ambu.policy.tasks import PACKAGE_MANAGERS, script_of, tasks_of
from ambu.policy.wrappers import SHELLS

_MOST_FILES = 2000
_SHELL_SCRIPT = r"#!.*\b(?:ba|z|da|k)?sh\b|(?!#!)"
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
        # `**` is matched one level deep, as bash does by default; its deeper names are judged as written.
        return [*super().expand(path), *islice(glob.iglob(path), _MOST_FILES)]  # noqa: PTH207

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_expendable(self, path: str) -> bool:
        """A lone file is in the snapshot, and a folder of files newer than the guard is the agent's own."""
        if "**" in path:
            return False
        if glob.has_magic(path):
            return all(map(self._is_new, islice(glob.iglob(path), _MOST_FILES)))  # noqa: PTH207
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
        argv = script_of(call) or (call.reads if call.program in SHELLS else ())
        if not argv:
            return
        path = self.resolve(join_path(call.cwd, argv[0]))
        is_own = any(is_within(path, folder) for folder in (self.root, self.home)) or self.is_scratch(path)
        if not is_own or compiled(_INSTALLED).search(path) or self.is_secret(path):
            return
        text, name = read_text(path), path.removeprefix(f"{self.root}/")
        if (
            call.program not in INTERPRETERS
            and not path.endswith(".py")
            and compiled(_SHELL_SCRIPT).match(text)
        ):
            yield Script(text, argv, name=name, shares_shell=call.program in {"source", "."})
        elif len(argv) == 1 and not compiled(TEST_WORD).search(Path(path).name):
            # With arguments, a program may hold much that this run will not reach.
            yield from as_shell(text, name)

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
    with suppress(ValueError, LookupError, TypeError):  # The package manager will report such a file.
        scripts = json.loads(read_text(str(folder / "package.json")))["scripts"]
        for task in tasks_of(call):
            for name, args in ((f"pre{task}", ""), (task, extra), (f"post{task}", "")):
                if name in scripts:
                    yield Script(
                        f"{scripts[name]} {args}", cwd=str(folder), name=f"the package script {name}"
                    )


def _make_recipes(call: Invocation) -> Iterator[Script]:
    given = split_arguments(call.args, TASK_RUNNERS["make"])
    if given.has("-n --just-print --dry-run -q"):
        return
    folder = join_path(call.cwd, (given.values("-C --directory") or ["."])[-1])
    names = given.values("-f --file") or ["GNUmakefile", "makefile", "Makefile"]
    text = next(filter(None, (read_text(join_path(folder, name)) for name in names)), "")
    goals = [goal for goal in tasks_of(call) if not goal.isdecimal()]  # A number belongs to `-j`.
    settings = dict(word.split("=", 1) for word in given.operands if "=" in word)
    for target, recipe in makefiles.recipes(text, goals, settings):
        yield Script(recipe, cwd=folder, name=f"the make target {target}")
