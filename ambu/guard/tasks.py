"""The scripts and named tasks that a command starts, and what their names give away."""

import posixpath

from ambu.guard.inline_code import as_shell
from ambu.guard.locations import TEST_WORD
from ambu.guard.rules.programs import INTERPRETERS, TASK_RUNNERS
from ambu.guard.secret_values import compiled
from ambu.shell.arguments import split_arguments
from ambu.shell.invocation import Invocation, Script
from ambu.shell.wrappers import SHELL_OPTIONS, SHELLS

PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s", "run-p"}
_SHELL_SCRIPT = r"#!.*\b(?:ba|z|da|k)?sh\b|(?!#!)"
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
    # A test, or a program with arguments, may hold much that this run will not reach.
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
