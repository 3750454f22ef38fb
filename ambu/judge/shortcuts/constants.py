"""The constants in an expression, the same for Python and JavaScript."""

import ast
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import regex
from tree_sitter import Node

from ambu.syntax import parts, text_of

Value = str | float | bool | None

COLLECTIONS = {
    "list",
    "tuple",
    "set",
    "dictionary",
    "array",
    "object",
    "expression_list",
    "sequence_expression",
}
CALLS = {"call", "call_expression", "new_expression"}
FUNCTIONS = {"function_definition", "lambda", "function_declaration", "function_expression", "arrow_function"}
FUNCTIONS |= {"method_definition"}
_WRAPPERS = {"parenthesized_expression", "as_expression", "satisfies_expression", "case_pattern", "await"}
_KEYWORDS: dict[str, Value] = {"true": True, "false": False, "none": None, "null": None, "undefined": None}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "**": operator.pow,
}
MAKES_A_VALUE = regex.compile(
    r"(?:\w+\.)*(?:[A-Z]\w*(?<!Error|Exception)|date|datetime|timedelta|frozenset|set|dict|bytes)"
)
_LONGEST = 10_000


class NotConstant(Exception):
    pass


def bare(node: Node) -> Node:
    while node.type in _WRAPPERS and parts(node):
        node = parts(node)[0]
    return node


def scalar(node: Node, names: Mapping[str, Node] = {}) -> Value:
    node = bare(node)
    kind, text = node.type, text_of(node)
    if kind in _KEYWORDS:
        return _KEYWORDS[kind]
    with suppress(ValueError, SyntaxError, TypeError, ArithmeticError):
        if kind in ("integer", "float", "number"):
            return float(ast.literal_eval(text.removesuffix("n")))
        if kind in ("string", "template_string") and not {"interpolation", "template_substitution"} & {
            c.type for c in node.children
        }:
            return _unquoted(text)
        if kind == "concatenated_string":
            return "".join(str(scalar(part)) for part in parts(node))
        if kind in ("unary_operator", "unary_expression") and text.startswith("-"):
            return -float(scalar(parts(node)[0]))  # type: ignore[arg-type]
        if kind == "identifier" and text in names:
            return scalar(names[text])
        if kind in ("binary_operator", "binary_expression"):
            return _folded(node, names)
        if kind in CALLS and (joined := _joined(node)) is not None:
            return joined
    raise NotConstant


def constant(node: Node, names: Mapping[str, Node] = {}) -> list[Value] | None:
    """The values in an expression that depends on nothing. None if it depends on something."""
    node = bare(node)
    with suppress(NotConstant):
        return [scalar(node, names)]
    if node.type == "identifier" and text_of(node) in names:
        return constant(names[text_of(node)])
    if node.type in ("pair", "keyword_argument"):
        key, value = parts(node)[0], constant(parts(node)[-1], names)
        is_name = key.type == "property_identifier" or node.type == "keyword_argument"
        return value if is_name or value is None else _all([constant(key, names), value])
    if node.type in COLLECTIONS or node.type in (
        "argument_list",
        "arguments",
        "union_pattern",
        "tuple_pattern",
    ):
        return _all([constant(part, names) for part in parts(node)])
    if node.type in CALLS and MAKES_A_VALUE.fullmatch(text_of(parts(node)[0])) and parts(node)[1:]:
        return constant(parts(node)[-1], names) or None
    return None


def plain_pattern(node: Node, names: Mapping[str, Node]) -> str | None:
    """The one text that a string or a regular expression such as `/^2 KiB$/` stands for."""
    given = constant(node, names) or [None]
    text = text_of(parts(node)[0]) if node.type == "regex" else given[0]
    if not isinstance(text, str):
        return None
    is_raw = node.type == "regex" or text_of(node).startswith("r")
    if not is_raw:
        return text
    text = regex.sub(r"^\^|\$$|\\b", "", text)
    return None if regex.search(r"\\\w|(?<!\\)[\[(|*+?$]", text) else text.replace("\\", "")


def values_in(node: Node) -> Iterator[Value]:
    """Every constant anywhere below the node."""
    pending = [node]
    while pending:
        current = pending.pop()
        try:
            yield scalar(current)
        except NotConstant:
            pending += parts(current)


def floats(values: Iterable[Value]) -> Iterator[float]:
    return (value for value in values if isinstance(value, float))


def _all(groups: list[list[Value] | None]) -> list[Value] | None:
    return None if None in groups else [value for group in groups for value in group or ()]


def _unquoted(text: str) -> str:
    with suppress(ValueError, SyntaxError):
        if "\\" in text and not text.startswith("`"):
            value = ast.literal_eval(
                regex.sub(r"\\(?![\\'\"nrtxu0])", r"\\\\", text) if text[0] in "'\"bB" else text
            )
            return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return regex.sub(r"""(?s)^\w*("{3}|'{3}|["'`])(.*)\1$""", r"\2", text)


def _folded(node: Node, names: Mapping[str, Node]) -> Value:
    """`"a" * 33`, `3 * 1024 ** 3`."""
    sign = text_of(node.child_by_field_name("operator"))
    if sign not in _ARITHMETIC or node.end_byte - node.start_byte > 200:
        raise NotConstant
    left, right = (scalar(part, names) for part in parts(node))
    if isinstance(left, str) and isinstance(right, float) and sign == "*" and len(left) * right < _LONGEST:
        return left * int(right)
    result: Value = _ARITHMETIC[sign](left, right)
    return result


def _joined(call: Node) -> str | None:
    """`"-".join(["a", "b"])`, `["a", "b"].join("-")`."""
    function, arguments = parts(call)[0], parts(call)[-1]
    if not text_of(function).endswith(".join") or len(parts(arguments)) != 1:
        return None
    one, other = parts(function)[0], parts(arguments)[0]
    pieces, glue = (constant(one), other) if one.type == "array" else (constant(other), one)
    return str(scalar(glue)).join(map(str, pieces)) if pieces else None
