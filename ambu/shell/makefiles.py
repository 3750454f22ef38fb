"""The recipes that `make` would run, read from the text: even `make -n` runs parts of a Makefile."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import regex

from ambu.shell.invocation import unknown

_VARIABLE = r"(?m)^(?:export +)?(\w+) *[:?]*= *(.*)"
_RULE = (
    r"(?m)^([^\s:=#][^:=#\n]*+)::?(?![:=])([^;#\n]*+)(?:;(.*)|#.*)?"
    r"((?:\n(?:\t.*|#.*|(?:ifn?(?:eq|def)|else|endif)\b.*|$))*+)"
)
_REFERENCE = r"\$(?:\$|(\((?:[^()]++|(?1))*+\))|\{[^{}]*+\}|.)"
_DEEPEST_REFERENCE = 3
_LONGEST_VALUE = 2000


def recipes(makefile: str, goals: Sequence[str], settings: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each target that the goals lead to, with each line of its recipe as shell code."""
    makefile = makefile.replace("\\\n", " ")
    variables = {"MAKE": "make", "RM": "rm -f", "CURDIR": ".", "HOME": "$$HOME"}
    variables |= {**dict(regex.compile(_VARIABLE).findall(makefile)), **settings}
    needs: dict[str, list[str]] = defaultdict(list)
    lines: dict[str, list[str]] = defaultdict(list)
    for targets, prerequisites, first_line, body in regex.compile(_RULE).findall(makefile):
        for target in _expand(targets, variables).split():
            needs[target] += _expand(prerequisites, variables).split()
            lines[target] += [first_line, *(line for line in body.splitlines() if line.startswith("\t"))]
    pending = list(goals) or [target for target in needs if not target.startswith(".")][:1]
    seen = set()
    while pending:
        target = pending.pop()
        if target not in seen:
            seen.add(target)
            pending += needs[target]
            yield from ((target, _expand(line, variables).lstrip("\t @+-")) for line in lines[target] if line)


def _expand(text: str, variables: Mapping[str, str], depth: int = 0) -> str:
    def value(reference: regex.Match[str]) -> str:
        name = reference[0][1:].strip("(){}")
        if name == "$":
            return "$"
        if name in variables and depth < _DEEPEST_REFERENCE:
            return _expand(variables[name][:_LONGEST_VALUE], variables, depth + 1)[:_LONGEST_VALUE]
        return unknown()

    return regex.compile(_REFERENCE).sub(value, text)
