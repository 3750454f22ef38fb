"""What a command can do to files that it does not name. The user may be saving those while it runs."""

from posixpath import basename

import regex

from ambu.judge.known_tools import TOOLS, tool_of
from ambu.shell.commands import simple_commands
from ambu.workspace.ledger import Reach

_ONLY_LOOK = {"cat", "cd", "echo", "grep", "head", "ls", "pwd", "rg", "sleep", "tail", "tee", "true", "wc"}
_FORMATTERS = {"black", "isort", "gofmt", "rustfmt", "pyupgrade", "cargo fmt"}
_MENDS = regex.compile(r"--(?:fix|write|add-noqa)\b.*|format")


def reach_of(command: str) -> Reach:
    reaches = {_reach(words) for words in simple_commands(command) if words and words[0] not in _ONLY_LOOK}
    # After `black . && pytest`, a changed file may be the formatter's or the user's.
    return "any" if len(reaches) > 1 else next(iter(reaches), "reads")


def _reach(words: tuple[str, ...]) -> Reach:
    words = words[2:] if words[1:2] == ("-m",) and words[2:] else words
    program, arguments = basename(words[0]), words[1:]
    tool = tool_of(program, arguments)
    kind = TOOLS[tool].kind if tool else None
    if tool in _FORMATTERS or (kind == "lint" and any(map(_MENDS.fullmatch, arguments))):
        return "mends"
    runs_a_test_task = kind == "tasks" and any(word in ("test", "tests") for word in arguments)
    return "reads" if kind in ("tests", "lint") or runs_a_test_task else "any"
