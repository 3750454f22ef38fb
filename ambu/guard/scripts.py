"""The scripts and named tasks that a command starts, and what their names give away."""

import os
import posixpath
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from ambu.guard.inline_code import as_shell
from ambu.guard.locations import TEST_WORD, Disk, is_within, paths_matching
from ambu.guard.rules.programs import INTERPRETERS, PACKAGE_MANAGERS, TASK_RUNNERS
from ambu.shell.arguments import split_arguments
from ambu.shell.commands import LONGEST_COMMAND
from ambu.shell.invocation import Invocation, Script, join_path
from ambu.shell.makefiles import MAKE_OPTIONS, read_make
from ambu.shell.task_files import package_scripts
from ambu.shell.wrappers import SHELL_OPTIONS, SHELLS
from ambu.text import compiled, read_text

_SHELL_SCRIPT = r"#!.*\b(?:ba|z|da|k)?sh\b|(?!#!)"
_INSTALLED = r"/(?:node_modules|\.?venv|\.nox|\.tox)/|/(?:gradlew|mvnw|configure|activate|nvm\.sh)$"
_RUN_WORDS = {"run", "run-script", "run-many", "affected", "task"}
_TELLING_NAMES = {
    "deploy": r"(?:re)?deploy|publish|ship|rollout|promote|release(?:[:_-](?:prod\w*|major|minor|patch))?$"
    r"|(?!(?:build|pre|post)\b)[\w/-]*:(?:deploy|publish)|(?:docker|image)[:_-]push"
    r"|(?:run|do|auto|prod|production|staging|npm|pypi|docs)[_-](?:deploy|publish)"
    r"|push[:_-](?:docker|image)s?",
    "git_push": r"git[:_-]push|push$",
    "destructive_delete": r"(?:db|database)[:_-](?:drop|reset|wipe|nuke)"
    r"|(?:drop|reset|wipe|nuke)[:_-](?:db|database)",
}
_HARMLESS_NAME = r"(?<![a-z])(?:tests?|spec|check|lint|dry|plan|diff|verify|validate|local|status|notes|help)"


def script_of(call: Invocation) -> tuple[str, ...]:
    """The script file that the command runs, then its arguments; empty when it runs none."""
    if call.program in SHELLS or call.program in {"source", "."}:
        given = split_arguments(call.args, SHELL_OPTIONS, leading=True)
        return () if given.has("-n -c") else given.operands or call.reads
    if options := INTERPRETERS.get(call.program):
        given = split_arguments(call.args, options, leading=True)
        return () if given.has(f"{options} --check -c") else given.operands
    return call.argv if call.argv and ("/" in call.argv[0] or call.argv[0].endswith((".sh", ".py"))) else ()


def scripts_in(call: Invocation, text: str, name: str) -> list[Script]:
    """The shell code in the text of the script file that the command runs."""
    argv = script_of(call)
    is_program = call.program in INTERPRETERS or call.program.endswith(".py")
    if not is_program and compiled(_SHELL_SCRIPT).match(text):
        return [Script(text, argv, name=name, shares_shell=call.program in {"source", "."}, is_guess=True)]
    # `python manage.py test` does not reach the `rmtree` of another subcommand. Tests are not read.
    return [] if argv[1:] or compiled(TEST_WORD).search(name) else as_shell(text, name)


def tasks_of(call: Invocation) -> list[str]:
    valued = TASK_RUNNERS.get(call.program)
    if valued is None:
        return []
    own = call.args[: call.args.index("--")] if "--" in call.args else call.args
    given = split_arguments(own, valued)
    words = [word for word in given.operands if "=" not in word]
    if given.has("-n --just-print -q --list --show --summary") and call.program not in PACKAGE_MANAGERS:
        return []
    if call.program in {"make", "gmake", "rake", "npm-run-all", "run-s", "run-p"}:
        return words
    words = words[2:] if words[:1] == ["workspace"] else words
    return (words[1:] if words and words[0] in _RUN_WORDS else words)[:1]


def named_capabilities(call: Invocation) -> set[str]:
    """What running `deploy.sh` or `make db-reset` is taken to need, whatever it holds."""
    names = tasks_of(call)
    if script := script_of(call):
        names.append(posixpath.splitext(posixpath.basename(script[0]))[0])
        names += (word for word in script[1:2] if word in {"deploy", "publish"} and call.program != "dotnet")
    return {
        capability
        for name in map(str.lower, names)
        for capability, pattern in _TELLING_NAMES.items()
        if compiled(rf"(?:{pattern})(?![a-z])").match(name) and not compiled(_HARMLESS_NAME).search(name)
    }


def scripts_on_disk(call: Invocation, disk: Disk) -> Iterable[Script]:
    if call.place != "here":
        return ()
    if call.program in {"make", "gmake"}:
        return _make_recipes(call)
    if call.program in PACKAGE_MANAGERS:
        return _package_scripts(call)
    return _script_file(call, disk)


def _script_file(call: Invocation, disk: Disk) -> Iterator[Script]:
    for path in (path for word in script_of(call)[:1] for path in disk.glob(join_path(call.cwd, word))):
        path = disk.resolve(path)
        is_own = is_within(path, disk.root) or is_within(path, disk.home) or disk.is_scratch(path)
        if is_own and not compiled(_INSTALLED).search(path) and not disk.is_secret(path):
            yield from scripts_in(call, read_text(path, LONGEST_COMMAND), path.removeprefix(f"{disk.root}/"))


def _package_scripts(call: Invocation) -> Iterator[Script]:
    given = split_arguments(call.args, TASK_RUNNERS[call.program])
    start = Path(join_path(call.cwd, (given.values("--prefix -C --dir --cwd") or ["."])[-1]))
    folder = next((each for each in (start, *start.parents) if (each / "package.json").is_file()), start)
    extra = shlex.join(call.args[call.args.index("--") + 1 :]) if "--" in call.args else ""
    tasks = tasks_of(call)
    for name, line in package_scripts(read_text(folder / "package.json"), tasks).items():
        yield Script(f"{line} {extra * (name in tasks)}", cwd=str(folder), name=f"the package script {name}")


def _make_recipes(call: Invocation) -> Iterator[Script]:
    if split_arguments(call.args, MAKE_OPTIONS).has("-n --just-print --dry-run -q"):
        return

    def found(pattern: str) -> list[str]:
        paths = paths_matching(join_path(call.cwd, pattern))
        return paths if pattern.startswith("/") else [os.path.relpath(path, call.cwd) for path in paths]

    environment = {**os.environ, **{name: value or "" for name, value in call.environment.items()}}
    run = read_make(call.args, lambda path: read_text(join_path(call.cwd, path)), found, environment)
    for target, line in run.commands:
        yield Script(line, cwd=run.folder, name=f"the make target {target}" if target else "the Makefile")
