"""What a command would print, where that is plain enough to follow into a pipe or a substitution."""

import base64
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

import regex

from ambu.shell.arguments import split_arguments
from ambu.shell.invocation import Invocation, join_path, unknown
from ambu.shell.words import decode_escapes, is_known

SEARCHED_PROCESSES = unknown("processes")
"""Stands for the ids that a search by name or port finds, however they are filtered afterwards."""

_PASS_THROUGH = {"cat", "tee", "sort", "uniq", "head", "tail", "tr"}
_NAME_TESTS = {"-name", "-iname", "-path", "-ipath", "-wholename", "-regex"}


def output_of(call: Invocation, root: str) -> str:
    """Lists of files come back as glob patterns."""
    given = split_arguments(call.args)
    first = given.operands[0] if given.operands else ""
    if SEARCHED_PROCESSES in call.stdin:
        return SEARCHED_PROCESSES
    match call.program:
        case "pgrep" | "ps" if not given.has("-P --ppid -p"):
            return SEARCHED_PROCESSES
        case "pidof" | "lsof" | "fuser" | "ss" | "netstat":
            return SEARCHED_PROCESSES
        case "docker" | "podman" if first == "ps" and not given.has("-f --filter"):
            return SEARCHED_PROCESSES
        case "echo":
            return decode_escapes(" ".join(split_arguments(call.args, leading=True).operands))
        case "printf" if call.args:
            return decode_escapes(_formatted(call.args[0], call.args[1:]))
        case "pwd":
            return posixpath.normpath(call.cwd)
        case "mktemp":
            return "/tmp/tmp.XXXXXXXXXX"
        case "dirname" if is_known(first):
            return posixpath.dirname(first) or "."
        case "realpath" | "readlink" if first:
            return join_path(call.cwd, first)
        case "which" | "command" if first:
            return f"/usr/bin/{first}"
        case "git" if given.has("--show-toplevel"):
            return root
        case "git" if first == "ls-files":
            return "\n".join(given.operands[1:]) or "**/*"
        case "ls":
            return "\n".join(path if "*" in path else f"{path}/*" for path in given.operands or ["."])
        case "find":
            return "\n".join(found_by(call.args))
        case "base64" if given.has("-d -D --decode"):
            with suppress(ValueError):
                return base64.b64decode(call.stdin).decode(errors="replace")
        case program if program in _PASS_THROUGH and call.stdin:
            return call.stdin
    return unknown()


def found_by(args: Sequence[str]) -> list[str]:
    """Glob patterns for what `find` with these arguments selects."""
    args = [word for word in args if word not in {"-H", "-L", "-P"}]
    starts = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), args)) or ["."]
    if "-empty" in args:
        return []
    if "-prune" in args and "-o" in args[args.index("-prune") :]:
        args = args[args.index("-prune") :]
    names = [
        name.removeprefix("./").lstrip("/")
        for before, test, name in zip(["", *args], args, args[1:], strict=False)
        if test in _NAME_TESTS and before not in {"!", "-not"}
    ]
    return [f"{start}/**/{name}" for start in starts[:32] for name in names[:32] or ["*"]]


def _formatted(template: str, values: Sequence[str]) -> str:
    rest = iter(values)
    return "\n".join([regex.sub(r"%[sbd]", lambda _: next(rest, ""), template), *rest])
