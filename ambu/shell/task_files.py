"""The command lines behind a nox session, an invoke task or a package script."""

import ast
import json
import shlex
import warnings
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

import regex

from ambu.shell.invocation import unknown

_RUN_METHODS = {"run", "run_always", "sudo", "call", "check_call", "check_output", "system"}


def python_commands(source: str, names: Iterable[str]) -> list[str]:
    """What the named sessions or tasks run, through the functions and constants that they refer to."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source.removeprefix("\ufeff")).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        statements = []
    definitions = {name: node for node in statements for name in _names_of(node)}
    pending = [name for name in map(_function_name, names) if name in definitions] or list(definitions)
    reached: dict[str, ast.stmt] = {}
    for name in pending:
        if name in definitions and name not in reached:
            reached[name] = definitions[name]
            pending.extend(_references(definitions[name]))
    return [
        _command_line(call)
        for definition in reached.values()
        for call in ast.walk(definition)
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") in _RUN_METHODS and call.args
    ] or [unknown()]


def _function_name(name: str) -> str:
    """`type-check-3.12(django='5')` is the function `type_check`."""
    return regex.sub(r"(-(?:pypy)?\d[\d.]*t?)?(\(.*)?$", "", name).rpartition(".")[2].replace("-", "_")


def _names_of(node: ast.stmt) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef):
        yield node.name
        for part in (part for decorator in node.decorator_list for part in ast.walk(decorator)):
            if isinstance(part, ast.keyword) and part.arg == "name":
                yield _function_name(_spelled(part.value))
    elif isinstance(node, ast.Assign):
        yield from (target.id for target in node.targets if isinstance(target, ast.Name))


def _references(definition: ast.stmt) -> Iterator[str]:
    for node in ast.walk(definition):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.keyword) and node.arg == "requires":
            yield from (_function_name(_spelled(item)) for item in getattr(node.value, "elts", ()))
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "notify" and node.args:
            yield _function_name(_spelled(node.args[0]))


def _command_line(call: ast.Call) -> str:
    words = getattr(call.args[0], "elts", call.args)
    return _spelled(words[0]) if len(words) == 1 else shlex.join(map(_spelled, words))


def _spelled(node: ast.expr) -> str:
    if isinstance(node, ast.Constant):
        return str(node.value)
    if isinstance(node, ast.JoinedStr):
        return "".join(map(_spelled, node.values))
    if isinstance(node, ast.FormattedValue):
        return _spelled(node.value)
    if isinstance(node, ast.BinOp):
        return _spelled(node.left) + _spelled(node.right)
    return "python" if getattr(node, "attr", "") == "executable" else unknown()


def package_scripts(manifest: str, names: Iterable[str]) -> dict[str, str]:
    """The named scripts with their `pre` and `post` hooks. A name may be a glob, as npm-run-all takes."""
    try:
        scripts = dict(json.loads(manifest.removeprefix("\ufeff"))["scripts"])
    except (ValueError, LookupError, TypeError):
        return {}
    globs = [prefix + name for name in names for prefix in ("pre", "", "post")]
    return {name: str(line) for glob in globs for name, line in scripts.items() if fnmatchcase(name, glob)}
