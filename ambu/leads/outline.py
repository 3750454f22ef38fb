"""A source file cut into pieces: its functions, tests and other statements."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import regex
from tree_sitter import Node

from ambu.syntax import PYTHON, parse

LONG_BLOCK = 80
"""Outside Python, a longer block that is mostly functions is cut into them, as a UMD wrapper must be."""
_DEEPEST = 6
_DOCSTRING_KEPT = 4
_BODIES = {"block", "class_body", "statement_block", "object"}
_IDENTIFIER = regex.compile(r"[^\W\d]\w*+")
_ASIDE = regex.compile(r"\s*(?:$|@|#|//|/?\*)")
_CLOSER = regex.compile(r"[\])}{]|(?:end|else|elsif|rescue|ensure|where)\b")
_MODIFIERS = (
    r"(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|internal|abstract|final|sealed"
    r"|static|async|unsafe|readonly|override|open|data|local)\s+)*+"
)
_GROUP = regex.compile(
    rf"{_MODIFIERS}(?:class|impl|trait|mod|module|namespace|object)\b(?!\.)"
    r"|(?:\w+\.)?(?:describe|context|suite)(?:\.\w+)*[( ]"
)
_FUNCTION = regex.compile(
    r"\b(?:def|function|func|fun|fn)\b|=>|^(?!\s*(?:if|for|while|switch)\b)[^=]*\(.*\{$"
)
_NAME = regex.compile(
    rf"""(?x){_MODIFIERS}(?:
        (?:\w+\.)?(?:it|test|describe|context|suite)(?:\.\w+)*[(\ ]\s*(['"`])(?P<name>.+?)\1
      | impl\b(?:.*\ for)?(?:<.*?>)?\ (?P<name>\w+)
      | (?:def|class|function|func|fun|(?:const\ )?fn|struct|enum|trait|interface|type|const|let|var|val|mod
          |module|namespace|object)\b[\s*]*(?:\([^()]*\)\s*)?(?:self\.)?(?P<name>\w+)
      | (?!(?:if|else|try|del|assert|for|while|with|switch|return|import|from|use|package)\b)
        (?: (?:[\w$]+\.)*(?P<name>\w+)\s*(?:\[[^\]]*\]\s*)?[:+|]?[=:] | [^=(.]*?\b(?P<name>\w+)(?:<.*>)?\s*\(
          | (?P<name>\w+)\. )
    )"""
)


@dataclass(frozen=True, eq=False)
class Piece:
    path: str
    name: str
    """Empty for a statement that defines nothing."""
    first: int
    last: int
    heading: int
    """The line with its name, below any comments and decorators."""
    file_lines: Sequence[str] = field(repr=False)
    owner: "Piece | None" = None
    """The opening of the class or group that it belongs to."""
    is_opening: bool = False
    left_out: range = range(0)
    """The rest of a long docstring."""

    @cached_property
    def title(self) -> str:
        return ".".join(filter(None, [self.owner.title if self.owner else "", self.name]))

    @property
    def is_function(self) -> bool:
        return not self.is_opening and bool(_FUNCTION.search(self.file_lines[self.heading - 1][:200]))

    @cached_property
    def lines(self) -> dict[int, str]:
        numbers = range(self.first, self.last + 1)
        return {number: self.file_lines[number - 1] for number in numbers if number not in self.left_out}

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines.values())

    @cached_property
    def names(self) -> frozenset[str]:
        return names_in(self.text)


class _Block(NamedTuple):
    first: int
    last: int
    node: Node | None = None


def names_in(text: str) -> frozenset[str]:
    return frozenset(_IDENTIFIER.findall(text))


def outline(path: str, text: str) -> list[Piece]:
    """In order, and never overlapping. Lines end at `\\n` alone."""
    lines = text.split("\n")
    root = parse(path, text)
    blocks = _statements(root) if root else _indented(lines, 1, len(lines))
    return list(_pieces(path, lines, blocks, None, 0, 0))


def _pieces(
    path: str, lines: list[str], blocks: list[_Block], owner: Piece | None, done: int, depth: int
) -> Iterator[Piece]:
    for block in blocks:
        first, last = max(block.first, done + 1), min(block.last, len(lines))
        heading = _heading(lines, block, first, last)
        if heading is None:
            continue
        while first > done + 1 and lines[first - 2].strip() and _ASIDE.match(lines[first - 2]):
            first -= 1
        opening = lines[heading - 1].strip()[:200]
        name = found["name"] if (found := _NAME.match(opening)) else ""
        members = _members(path, lines, block, heading, opening) if depth < _DEEPEST else []
        left_out = _long_docstring(block.node)
        if members:
            end = members[0].first - 1
            while end > heading and _ASIDE.match(lines[end - 1]):
                end -= 1
            group = Piece(path, name, first, end, heading, lines, owner, True, left_out)
            yield group
            yield from _pieces(path, lines, members, group, end, depth + 1)
        else:
            yield Piece(path, name, first, last, heading, lines, owner, False, left_out)
        done = last


def _heading(lines: list[str], block: _Block, first: int, last: int) -> int | None:
    if block.node and (defined := block.node.child_by_field_name("definition")):
        first = max(first, defined.start_point[0] + 1)
    return next((number for number in range(first, last + 1) if not _ASIDE.match(lines[number - 1])), None)


def _members(path: str, lines: list[str], block: _Block, heading: int, opening: str) -> list[_Block]:
    is_group = _GROUP.match(opening)
    if path.endswith(PYTHON):
        may_hold_functions = opening.startswith(("if ", "try:"))
    else:
        may_hold_functions = block.last - block.first > LONG_BLOCK
    if not (is_group or may_hold_functions):
        return []
    if block.node:
        inner = [each for body in _bodies(block.node) for each in _statements(body)]
    else:
        inner = _indented(lines, heading + 1, block.last - 1)
    inner = [each for each in inner if each.first > heading]
    if is_group or block.last - block.first > 4 * LONG_BLOCK:
        return inner
    held = sum(each.last - each.first + 1 for each in inner if _FUNCTION.search(lines[each.first - 1][:200]))
    return inner if 2 * held > block.last - block.first else []


def _bodies(node: Node) -> Iterator[Node]:
    """The outermost blocks of statements or members below it."""
    pending = node.named_children[::-1]
    while pending:
        child = pending.pop()
        if child.type in _BODIES:
            yield child
        elif child.end_point[0] > child.start_point[0]:
            pending += child.named_children[::-1]


def _statements(body: Node) -> list[_Block]:
    return [
        _Block(node.start_point[0] + 1, node.end_point[0] + bool(node.end_point[1]), node)
        for node in body.named_children
        if node.type != "comment" and not _is_docstring(node)
    ]


def _indented(lines: list[str], first: int, last: int) -> list[_Block]:
    """For languages without a grammar here: a line, with those below it that are indented further."""
    blocks: list[_Block] = []
    margin = None
    for number in range(first, last + 1):
        line = lines[number - 1]
        if _ASIDE.match(line):
            continue
        indent = len(line) - len(line.lstrip())
        if margin is not None and (indent > margin or _CLOSER.match(line, indent)):
            blocks[-1] = _Block(blocks[-1].first, number)
        else:
            margin = indent
            blocks.append(_Block(number, number))
    return blocks


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and node.named_children[0].type == "string"


def _long_docstring(node: Node | None) -> range:
    body = node and (node.child_by_field_name("definition") or node).child_by_field_name("body")
    if not (body and (opening := body.named_child(0) if body.named_child_count else None)):
        return range(0)
    rest = range(opening.start_point[0] + 1 + _DOCSTRING_KEPT, opening.end_point[0] + 1)
    return rest if _is_docstring(opening) and len(rest) > 2 else range(0)
