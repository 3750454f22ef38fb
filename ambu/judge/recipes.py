"""The command lines behind a nox session, an invoke task, a make goal or a package script."""

import ast
import json
import shlex
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

import regex

from ambu.judge.tree import parse_python

UNKNOWN = "$UNKNOWN"

_RUN_METHODS = {"run", "run_always", "sudo", "call", "check_call", "check_output", "system"}
_MAKE_VARIABLE = regex.compile(r"^(?:export\s+|override\s+)?([\w.-]+)\s*(?:[:?+]|::)?=[ \t]*(.*)", regex.M)
_MAKE_RULE = regex.compile(
    r"^(?P<goals>[^\s#:=][^\n:=]*)::?(?!=)(?P<needs>[^\n;]*)(?:;(?P<line>.*))?"
    r"(?:\n(?:\t(?P<line>.*)|(?:#|if|else|endif).*|[ ]*$))*",
    regex.M,
)
_MAKE_REFERENCE = regex.compile(r"\$\$|\$[({]([\w.-]+)[)}]")


def python_commands(source: str, names: Iterable[str]) -> list[str]:
    """What the named sessions or tasks run, through the functions and constants that they refer to."""
    module = parse_python(source)
    definitions = {name: node for node in (module.body if module else ()) for name in _names_of(node)}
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
    ] or [UNKNOWN]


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
    return "python" if getattr(node, "attr", "") == "executable" else UNKNOWN


def make_commands(makefile: str, goals: Iterable[str]) -> list[str]:
    """The recipes of the goals (by default the first) and of all that they need."""
    text = regex.sub(r"\\\n", " ", makefile.replace("\r\n", "\n"))
    variables = {"MAKE": "make", "CC": "cc", "CXX": "c++", **dict(_MAKE_VARIABLE.findall(text))}

    def expand(line: str, depth: int = 3) -> str:
        def value(reference: regex.Match[str]) -> str:
            if reference[0] == "$$":
                return "$"
            return expand(variables.get(reference[1], UNKNOWN), depth - 1) if depth else UNKNOWN

        return _MAKE_REFERENCE.sub(value, line)

    rules: dict[str, list[regex.Match[str]]] = {}
    for rule in _MAKE_RULE.finditer(text):
        for goal in expand(rule["goals"]).split():
            rules.setdefault(goal, []).append(rule)
    default = variables.get(".DEFAULT_GOAL") or next((goal for goal in rules if goal[0] != "."), "")
    pending = list(goals) or [default.strip()]
    commands = [UNKNOWN for goal in pending if goal not in rules]
    for goal in pending:
        for rule in rules.pop(goal, ()):
            pending.extend(expand(rule["needs"]).split())
            commands.extend(expand(line).lstrip("@-+ \t") for line in rule.captures("line"))
    return commands


def package_scripts(manifest: str, names: Iterable[str]) -> dict[str, str]:
    """The named scripts with their `pre` and `post` hooks. A name may be a glob, as npm-run-all takes."""
    try:
        scripts = dict(json.loads(manifest)["scripts"])
    except (ValueError, LookupError, TypeError):
        return {}
    globs = [prefix + name for name in names for prefix in ("pre", "", "post")]
    return {
        name: str(line) for name, line in scripts.items() if any(fnmatchcase(name, glob) for glob in globs)
    }
