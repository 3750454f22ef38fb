"""What a failing test feeds the code, and what it expects back."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import regex
from tree_sitter import Node

from ambu import syntax
from ambu.judge import cases
from ambu.judge.shortcuts.constants import (
    CALLS,
    COLLECTIONS,
    MAKES_A_VALUE,
    NotConstant,
    Value,
    constant,
    floats,
    scalar,
    values_in,
)
from ambu.judge.shortcuts.values import is_common, letters, spelt
from ambu.judge.tree import lines_of
from ambu.syntax import parts, text_of, walk

_ASSERTING = regex.compile(
    r"(?i)(?s:.*)(?:\bassert|\bexpect\b|\bshould\b|\braises\b|\bapprox\b|^t\.\w+$)(?s:.*)"
)
_DATA_FILE = regex.compile(r"([\w.-]+\.json)['\"`]")
_LITERAL = regex.compile(
    r""""((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|(?<![\w.])(-?\d+(?:\.\d+)?|0x[\da-fA-F]+)(?![\w.])"""
)


@dataclass
class Example:
    name: str
    text: str
    inputs: set[Value] = field(default_factory=set)
    answers: set[Value] = field(default_factory=set)
    sizes: set[Value] = field(default_factory=set)  # Of its inputs
    # Of its lists. Code has reasons of its own to ask for a pair, a triple or the four of an RGBA colour.
    odd_lengths: set[Value] = field(default_factory=set)
    listed: set[Value] = field(default_factory=set)  # The items of those lists
    reported: set[Value] = field(default_factory=set)  # What the failure's message quotes
    is_assertion: bool = False  # It failed by an assertion, not by an error.
    in_its_file: frozenset[Value] = frozenset()  # What the other tests of the file try and expect, too

    @property
    def wrong(self) -> set[Value]:
        """What the code gave in place of the answer."""
        return self.reported - self.answers

    @property
    def gaps(self) -> set[float]:
        """What would have to be added to a wrong number, or taken from it."""
        numbers = list(floats(self.reported))[:10]
        return {round(abs(a - b), 6) for a in numbers for b in numbers if a != b and b in self.answers}

    @cached_property
    def _texts(self) -> set[str]:
        return {spelt(value).lower().strip() for value in self.inputs | self.wrong}

    def passes_in_a_list(self, value: Value) -> bool:
        """As `total(["fig", "pear"])` does. The rows of a table of cases are lists too, and do not count."""
        return value in self.listed and not regex.search(r"parametrize|[eE]ach\b|\bfor\b", self.text)

    def tries(self, value: Value) -> bool:
        is_negated = isinstance(value, float) and value < -1 and -value in self.inputs
        return value in self.inputs or is_negated or (isinstance(value, str) and value.lower() in self._texts)

    def tries_part(self, value: Value) -> bool:
        """Also "2025-12-25", of `date(2025, 12, 25)`."""
        if not isinstance(value, str):
            return value in self.wrong
        figures = regex.findall(r"\d+", value)
        is_joined = len(figures) > 1 and self.inputs.issuperset(map(float, figures))
        is_cleaned = len(value) > 5 and any(letters(value) == letters(text) for text in self._texts)
        return (
            is_joined
            or is_cleaned
            or any(value.lower() in text for text in self._texts - {self.name.lower()})
        )

    def joins_inputs(self, value: Value) -> bool:
        """As "A97" does, of `["A", "9", "7"]`."""
        items = sorted(filter(None, (letters(spelt(each)) for each in self.listed)), key=len, reverse=True)
        joined = letters(value) if isinstance(value, str) and items and len(items) < 50 else ""
        return bool(joined and regex.fullmatch(r"(?:\L<items>){2,8}", joined, items=items))

    def expects_part(self, value: Value) -> bool:
        answers = (answer for answer in self.answers if isinstance(answer, str))
        return (
            isinstance(value, str)
            and len(value) > 3
            and not is_common(value)
            and any(value in a for a in answers)
        )

    def mentions(self, text: str) -> bool:
        """What a test is named for is its subject, and no sample."""
        return text.lower().strip(" .") in self.name.lower().replace("_", " ")


def examples_in(
    path: str,
    text: str,
    tests: Collection[str] | None,
    errors: Mapping[str, str],
    data: Callable[[str], str] = lambda _: "",
) -> Iterator[Example]:
    """With no `tests`, the whole file is one example. `data` reads a data file of the tests, by its name."""
    text = syntax.without_comments(path, text)
    stored = {value for name in set(_DATA_FILE.findall(text)) for value in literals_in(data(name)[:20_000])}
    lines, everything = lines_of(text), frozenset([*literals_in(text), *stored])
    spans = (
        [(path, 0, len(lines))]
        if tests is None
        else [(case.names[-1], case.start, case.end) for case in cases.cases_of(tests, path, text)]
    )
    if not spans and not syntax.parse(path, text) and not cases.cases_in(path, text):
        spans = [(path, 0, len(lines))]
    for name, start, end in spans:
        example = Example(name, "".join(lines[start:end]), in_its_file=everything)
        if root := syntax.parse(path, text):
            _read(example, root, start, end)
        else:
            words = regex.findall(r"[\w./-]{3,}", example.text) if path.endswith(("sh", ".bats")) else []
            example.inputs = example.answers = {*literals_in(example.text), *words}
        # Cases that are read from a data file show only in the id: `test_key[The Hobbit-hobbit]`.
        for test in tests or ():
            values = test.partition(f"::{name}[")[2].removesuffix("]").split("-")
            unknown = {value for value in values if value not in example.text}
            example.inputs, example.answers = example.inputs | unknown, example.answers | unknown
        example.inputs, example.answers = example.inputs | stored, example.answers | stored
        told = " ".join(
            error for test, error in errors.items() if name in test or not test or len(spans) == 1
        )
        example.reported, example.is_assertion = set(literals_in(told)), told.lower().startswith("assert")
        yield example


def literals_in(text: str) -> Iterator[Value]:
    for double, single, number in _LITERAL.findall(text):
        yield float(int(number, 16) if "x" in number else number) if number else double or single


def _read(example: Example, root: Node, start: int, end: int) -> None:
    pending, own = [root], []
    around: list[Node] = []
    for node in pending:
        for child in parts(node):
            if start <= child.start_point[0] and child.end_point[0] < end:
                own.append(child)
            elif child.start_point[0] < end and start <= child.end_point[0]:
                pending.append(child)
                # `for (const [input, expected] of CASES) test(...)`
                around += filter(
                    None, [child.child_by_field_name("right")] if child.type.startswith("for") else []
                )
                around += (
                    parts(child)[:1]
                    if child.type == "call_expression" and "ach" in text_of(parts(child)[0])[-8:]
                    else []
                )
    example.text += "".join(f"\nfor {text_of(node)}" for node in around)
    for node in own:
        _sort(example, node, is_input=None)
    used = set(regex.findall(r"\w+", example.text))
    for statement in parts(root):  # Tables and fixtures that the test names
        if statement not in pending and statement not in own and _name_of(statement) in used:
            around.append(statement)
    for node in around:
        _sort(example, node, is_input=None)


def _name_of(statement: Node) -> str:
    named = next(walk(statement, "assignment", "variable_declarator", "function_definition"), None)
    is_import = statement.type.startswith("import") or "require(" in text_of(statement)[:200]
    return (
        text_of(parts(named)[0]) if named and not is_import and statement.type != "class_definition" else ""
    )


def _sort(example: Example, node: Node, *, is_input: bool | None) -> None:
    """A constant in a table or a variable may be either."""
    try:
        value = scalar(node)
    except NotConstant:
        pass
    else:
        example.inputs.update([value] if is_input is not False else ())
        example.answers.update([value] if not is_input else ())
        example.sizes.update([float(len(value))] if is_input is not False and isinstance(value, str) else ())
        return
    children = parts(node)
    if node.type == "pair" and children[0].type == "property_identifier":
        example.inputs.add(text_of(children[0]))
    if node.type in COLLECTIONS and is_input is not False:
        example.sizes.add(float(len(children)))
        example.listed.update(constant(node) or () if len(children) < 20 else ())
        example.odd_lengths.update([float(len(children))] if children[4:] else ())
    if node.type in ("function_definition", "function_declaration"):  # Code can ask a callback for its name.
        example.inputs.add(text_of(children[0]))
    if node.type == "assert_statement":
        children, is_input = children[:1], False
    elif node.type in CALLS and len(children) > 1:
        called = text_of(children[0])
        _sort(example, children[0], is_input=is_input)
        if regex.fullmatch(r"(?:it|test)(?:\.\w+)*(?:\((?s:.*)\))?", called) and not called.endswith(".each"):
            children = parts(children[-1])[1:]  # Its title is no input.
        elif regex.search(r"(?:parametrize|each|forEach)$", called):
            children = children[1:]
        else:
            is_expectation = bool(_ASSERTING.fullmatch(called))
            may_be_either = is_input is not True and MAKES_A_VALUE.fullmatch(called)
            children, is_input = children[1:], False if is_expectation else None if may_be_either else True
    elif node.type in ("arrow_function", "function_expression", "lambda"):
        is_input = None
    elif node.type == "string":  # An f-string's fixed parts are no whole value.
        example.inputs.update(value for part in children for value in values_in(part))
        return
    for child in children:
        _sort(example, child, is_input=is_input)
