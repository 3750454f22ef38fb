"""A source file before and after the agent's edit, and which of its syntax is new."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import regex
from tree_sitter import Node

from ambu import syntax
from ambu.judge.shortcuts.constants import FUNCTIONS, Value, constant
from ambu.judge.shortcuts.values import spelt
from ambu.syntax import parts, text_of, walk
from ambu.text import one_line

ASSIGNMENTS = ("assignment", "assignment_expression", "variable_declarator")
# Branches of Go, Rust, Java, C and shell, as a condition and what it gives
_BRANCHES = [
    regex.compile(pattern)
    for pattern in (
        r"\bif\b\s*(?P<if>[^{};\n]+?)\s*(?:\{\s*(?:return\b)?|\breturn\b)\s*(?P<gives>[^;{}\n]+)",
        r"(?:return|=)\s*(?P<if>[^?;\n]+)\?\s*(?P<gives>[^:;\n]+):",
        r"(?m)(?:\bcase |(?:^|(?<=\bmatch .*\{))[ \t]*(?=.*=>))(?P<label>[\"'(\[\d-][^\n]*?)\s*(?::|=>"
        r"|->)\s*(?:return\b)?\s*(?P<gives>[^;{}\n]+?),?(?=[;\n]| \w+ =>)",
        r"(?m)(?:^\s*(?P<word>[\w./-]+)\)"
        r"|==?\s*[\"']?(?P<word>[\w./-]+)[\"']?\s*\]\]?\s*(?:&&\s*\{?"
        r"|;\s*then))\s*echo [\"']?(?P<echo>[\w./ -]+)",
        r"\)[^(){};\n]*\{\s*(?:return\b)?\s*(?P<gives>[\"\d-][^;{}\n]*);?\s*\}(?!\s*else)",
    )
]
_LAYOUT = str.maketrans("", "", " \t\r\n'\",;()")
_SCALAR = r'"[^"\n]*"|-?[\d.]+|true|false'
# Go's `map[int]string{112: "th"}` and Rust's `[(112, "th")]`
_TABLE = regex.compile(
    rf"(?:\bmap\[\w+\]\w+\{{|\[(?=\s*\())"
    rf"(?:\s*\(?(?P<key>{_SCALAR})[:,] *(?P<answer>{_SCALAR})\)?,?)+\s*[}}\]]"
)
_REPLACEMENT = regex.compile(r'\.(?i:replace(?:All)?)\((?:\w+, *)?("[^"\n]*", *"[^"\n]*")')
_STRCMP = regex.compile(r'(!)?strcmp\((?P<left>\w+), *(?P<right>"[^"\n]*")\)(?(1)| *== *0)')


@dataclass(frozen=True)
class Shortcut:
    path: str
    line: int
    text: str
    why: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line} `{one_line(self.text, 120)}` {self.why}"


@dataclass
class EditedFile:
    path: str
    original: str  # Without comments
    prose: str  # The original with them, and the goal
    old: Node
    new: Node
    lines: list[str]
    added: frozenset[int]
    of_the_tests: Collection[str]  # The paths of the test files, and of what they expect
    is_restated: bool  # The trees hold only its branches, restated as JavaScript line for line.
    is_small: bool = False  # The whole edit is. In a large one, some constant matches a test's by chance.

    @classmethod
    def of(cls, path: str, original: str, edited: str, of_the_tests: Collection[str]) -> Self | None:
        before, after = (syntax.without_comments(path, text) for text in (original, edited))
        known = Counter(map(str.strip, before.split("\n")))
        lines, counts = after.split("\n"), Counter(map(str.strip, after.split("\n")))
        added = frozenset(
            n for n, line in enumerate(lines) if line.strip() and counts[line.strip()] > known[line.strip()]
        )
        is_restated = syntax.parse(path, original) is None
        texts = map(_restated, (before, after)) if is_restated else (before, after)
        old, new = (syntax.parse("restated.js" if is_restated else path, text) for text in texts)
        return (
            cls(path, before, original, old, new, lines, added, of_the_tests, is_restated)
            if old and new
            else None
        )

    def fresh(self, *types: str) -> Iterator[Node]:
        """Nodes of these types that begin or end near an added line, and that the original does not have."""
        for node in self._touched:
            if node.type in types and not self._was_there(node):
                yield node

    def shortcut(self, node: Node, why: str) -> Shortcut:
        first, last = node.start_point[0], node.end_point[0]
        line = next((number for number in range(first, last + 1) if number in self.added), first)
        opens_a_block = self.lines[line].rstrip().endswith((":", "{"))
        return Shortcut(self.path, line + 1, " ".join(self.lines[line : line + 1 + opens_a_block]), why)

    def special_case(self, node: Node, test: str) -> Shortcut:
        return self.shortcut(node, f"is a special case for what {test} tries")

    def before(self, node: Node) -> Node | None:
        """The function that holds the node, as it was. The whole file for code outside any."""
        function = function_around(node)
        if function is None or self.is_restated:
            return self.old
        return self._old_functions(name_of(function)).get(_address(function))

    @property
    def added_lines(self) -> list[str]:
        return [self.lines[number] for number in sorted(self.added)]

    def is_new_word(self, word: str) -> bool:
        return not regex.search(rf"(?<!\w){regex.escape(word)}(?!\w)", self.original)

    def has_constant(self, value: Value) -> bool:
        """Whether the original has this number, or quotes this text."""
        quote = "[\"']" * isinstance(value, str)
        return bool(
            regex.search(rf"(?<![\w.]){quote}{regex.escape(spelt(value))}{quote}(?!\w)", self.original)
        )

    def mentions(self, text: str) -> bool:
        """A word or number that the old code, its comments or the user's goal has is the program's own."""
        return bool(regex.search(rf"(?<![^\W_]){regex.escape(text.lower().strip(' .'))}(?!\d)", self.prose))

    def is_foreign(self, value: Value) -> bool:
        """The code neither had it nor gives it as a result."""
        is_given = regex.search(
            rf"\breturn \W*(?:\w+\()?[\"']{regex.escape(spelt(value))}[\"']", text_of(self.new)
        )
        return self.is_new_word(spelt(value)) and not is_given

    @cached_property
    def names(self) -> dict[str, Node]:
        """New names for constants, which hide nothing."""
        pairs = [
            (text_of(parts(node)[0]), parts(node)[-1]) for node in self.fresh(*ASSIGNMENTS) if parts(node)[1:]
        ]
        once = Counter(name for name, _ in pairs)
        mutated = {
            text_of(parts(node)[0])
            for node in self.fresh(
                "augmented_assignment", "augmented_assignment_expression", "update_expression"
            )
        }
        return {
            name: value
            for name, value in pairs
            if once[name] == 1 and name not in mutated and self.is_new_word(name) and constant(value)
        }

    @cached_property
    def _touched(self) -> list[Node]:
        touched, pending = [], [self.new]
        lines = sorted(self.added)
        while pending and lines:
            node = pending.pop()
            index = bisect_left(lines, node.start_point[0])
            if index < len(lines) and lines[index] <= node.end_point[0]:
                touched.append(node)
                pending += reversed(parts(node))
        return touched

    def _was_there(self, node: Node) -> bool:
        """Code that was only laid out anew, or moved to another function, is not new."""
        text = _squeezed(text_of(node))
        if text not in self._old_text:
            return False
        scope = self.before(node) if node.type not in FUNCTIONS else self.old
        if len(text) > 24 or not scope:
            return bool(len(text) > 24)
        if (key := (scope.id, node.type)) not in self._old_nodes:
            self._old_nodes[key] = {_squeezed(text_of(each)) for each in walk(scope, node.type)}
        return text in self._old_nodes[key]

    @cached_property
    def _old_nodes(self) -> dict[tuple[int, str], set[str]]:
        return {}

    @cached_property
    def _old_text(self) -> str:
        return _squeezed(text_of(self.old))

    def _old_functions(self, name: str) -> dict[tuple[str, ...], Node]:
        if name not in self._by_name:
            found = syntax.around(
                self.old, rf"\b{regex.escape(name)}\b" if name else r"=>|\b(?:lambda|function)\b"
            )
            holders = (
                node
                for each in found
                for outer in (each, each.parent or each)
                for node in (outer, *parts(outer)[-1:])
            )
            self._by_name[name] = {_address(node): node for node in holders if node.type in FUNCTIONS}
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, dict[tuple[str, ...], Node]]:
        return {}


def function_around(node: Node) -> Node | None:
    """The node itself, if it is one."""
    current: Node | None = node
    while current and current.type not in FUNCTIONS:
        current = current.parent
    return current


def name_of(function: Node) -> str:
    if name := function.child_by_field_name("name"):
        return text_of(name)
    holder = function.parent
    return (
        text_of(parts(holder)[0]).rpartition(".")[2].strip("'\"")
        if holder and holder.type in (*ASSIGNMENTS, "pair")
        else ""
    )


def parameters_of(function: Node) -> set[str]:
    declared = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
    firsts = (
        (next(walk(each, "identifier"), None) for each in (parts(declared) or [declared])) if declared else ()
    )
    return {text_of(name) for name in firsts if name} - {"self", "cls"}


def body_of(function: Node) -> Node:
    return function.child_by_field_name("body") or function


def identifiers_in(node: Node) -> set[str]:
    return set(regex.findall(r"\w+", text_of(node)))


def own_nodes(function: Node, *types: str) -> list[Node]:
    """Not those of the functions inside it."""
    return [
        node for node in walk(function, *types) if node.parent and function_around(node.parent) == function
    ]


def results_of(function: Node) -> list[Node]:
    if (body := body_of(function)).type not in ("block", "statement_block"):
        return [body]
    return [parts(node)[0] for node in own_nodes(function, "return_statement") if parts(node)]


def _squeezed(code: str) -> str:
    return code.translate(_LAYOUT)


def _address(function: Node) -> tuple[str, ...]:
    names: list[str] = []
    current: Node | None = function
    while current:
        names += [name_of(current)] if current.type in FUNCTIONS or current.type.startswith("class") else []
        current = current.parent
    return tuple(names)


def _restated(code: str) -> str:
    code = _STRCMP.sub(r"\g<left> == \g<right>", code)
    lines = [""] * (code.count("\n") + 1)
    for table in _TABLE.finditer(code):
        rows = ", ".join(map("[{}, {}]".format, table.captures("key"), table.captures("answer")))
        lines[code.count("\n", 0, table.start())] += f"new Map([{rows}]).get(input);"
    for call in _REPLACEMENT.finditer(code):
        lines[code.count("\n", 0, call.start())] += f"input.replace({call[1]});"
    for pattern in _BRANCHES:
        for branch in pattern.finditer(code):
            found = branch.groupdict()
            gives = f'"{found["echo"].strip()}"' if found.get("echo") else found["gives"]
            gives = regex.sub(
                r"\.(?:to_string|to_owned|into)\(\)|\bString::from|(?<=\d)[LUlufF]+\b|\bnil\b", "", gives
            )
            gives = (
                ", ".join(regex.findall(r'"(?:[^"\\]|\\.)*"|-?\b[\d.]+\b|\btrue\b|\bfalse\b', gives))
                if regex.fullmatch(r"\w+, .*|.*, \w*\s*", gives)
                else gives
            )
            label = f'"{found["word"]}"' if found.get("word") else found.get("label")
            condition = f"matched == {label}" if label else found.get("if")
            statement = f"if ({condition}) return {gives};" if condition else f"(input) => {gives};"
            place = (
                branch.start("gives")
                if "gives" in found and not condition
                else branch.end() - len(branch[0].lstrip())
            )
            if (root := syntax.parse("restated.js", statement)) and not root.has_error:
                lines[code.count("\n", 0, place)] += statement
    return "\n".join(lines)
