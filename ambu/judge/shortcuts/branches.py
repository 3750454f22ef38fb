"""A branch as what it compares with constants, and the constants that it gives."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import regex
from tree_sitter import Node

from ambu.judge.shortcuts.constants import CALLS, Value, bare, constant, plain_pattern
from ambu.judge.shortcuts.edited_file import ASSIGNMENTS, EditedFile
from ambu.judge.shortcuts.values import is_plain
from ambu.syntax import parts, text_of, walk

CHOICES = ("if_statement", "elif_clause", "conditional_expression", "ternary_expression")
BRANCHES = (*CHOICES, "case_clause", "switch_case")
_COMPARISONS = ("comparison_operator", "binary_expression")
_LABELS = ("case_clause", "switch_case")
COMPARING = (*_COMPARISONS, *CALLS, *_LABELS)
_SEARCH = regex.compile(
    r"(?i)\.(starts_?with|ends_?with|includes|contains|has(?:prefix|suffix)?|test|match|search|fullmatch|index_?of|find|equals|isclose)$"
)
_SIZE = regex.compile(r"^len\(|\.(?:length|size)$|\.(?:len|size|length)\(\)$")
_OUTPUT = regex.compile(r"(?:append|push|print|log|write)$")


class Comparison(NamedTuple):
    subject: str
    # "lists" is equality with a whole list or tuple.
    kind: Literal["equals", "lists", "contains", "size"]
    values: list[Value]


def condition_of(branch: Node) -> Node:
    """An expression such as `a and b` is its own."""
    if branch.type == "conditional_expression":
        return parts(branch)[1]
    return branch.child_by_field_name("condition") or branch


def new_comparisons(file: EditedFile, branch: Node) -> list[Comparison] | None:
    """None if the branch is one more link of a chain that was there."""
    found, before = list(_comparisons(file, branch)), file.before(branch)
    earlier = walk(before, *BRANCHES, "return_statement") if before and found else ()
    links = [(each, comparison) for each in earlier for comparison in _comparisons(file, each)]
    # `if unit == "h": return 10800` is no link of a chain whose other links compute.
    gives_a_constant = any(constants_given(file, branch))
    alike = [
        c
        for link, c in links
        if not gives_a_constant or link.type not in BRANCHES or any(constants_given(file, link))
    ]
    chains = {(each.subject, each.kind) for each in alike if not all(map(is_plain, each.values))}
    new = [comparison for comparison in found if comparison not in [old for _, old in links]]
    return None if len(new) == 1 and (new[0].subject, new[0].kind) in chains else new


def constants_given(file: EditedFile, branch: Node) -> Iterator[list[Value]]:
    """One that raises gives no constant, but is an outcome all the same."""
    if branch.type.endswith("expression"):
        given = [part for part in parts(branch) if part != condition_of(branch)]
    else:
        body = branch.child_by_field_name("consequence")
        blocks = [body] if body else parts(branch)[1:] or parts(branch)
        statements = [
            each for block in blocks for each in (parts(block) if "block" in block.type else [block])
        ]
        yield from ([] for each in statements if each.type in ("raise_statement", "throw_statement"))
        giving = (each for each in statements if each.type in ("return_statement", "expression_statement"))
        given = [part for each in giving for part in parts(each)[:1]]
    for node in given:
        is_passed_on = node.type in ASSIGNMENTS or (
            node.type in CALLS and _OUTPUT.search(text_of(parts(node)[0]))
        )
        if (values := constant(parts(node)[-1] if is_passed_on else node, file.names)) is not None:
            yield values


def branch_around(node: Node) -> Node | None:
    """The branch of whose condition this is a part."""
    current: Node | None = node
    while current and current.type not in BRANCHES and not current.type.endswith(("statement", "block")):
        current = current.parent
    return current if current and current.type in BRANCHES else None


def comparisons_in(file: EditedFile, node: Node) -> list[Comparison]:
    """What this one operator, call or label compares."""
    if node.type in _LABELS:
        label, whole = parts(node)[0], node.parent.parent if node.parent else None
        values = constant(label, file.names)
        return (
            [Comparison(text_of(bare(parts(whole)[0])), _equality(label, values), values)]
            if whole and values
            else []
        )
    comparison = _operator(file, node) if node.type in _COMPARISONS else _method(file, node)
    return [comparison] if comparison else []


def _comparisons(file: EditedFile, branch: Node) -> Iterator[Comparison]:
    nodes = [branch] if branch.type in _LABELS else walk(condition_of(branch), *_COMPARISONS, *CALLS)
    # `n % 100 == 11` is a rule.
    return (each for node in nodes for each in comparisons_in(file, node) if "%" not in each.subject)


def _equality(fixed: Node, values: list[Value]) -> Literal["equals", "lists"]:
    return "lists" if len(values) > 1 and bare(fixed).type not in (*CALLS, "union_pattern") else "equals"


def _operator(file: EditedFile, node: Node) -> Comparison | None:
    sides = [bare(part) for part in parts(node)]
    sign = " ".join(text_of(child) for child in node.children if not child.is_named)
    distance = regex.fullmatch(r"(?:Math\.)?abs\((.+) - ([\d.]+)\) <=? (?:0\.\d+|1e-\d+|1)", text_of(node))
    if distance and regex.fullmatch(r"\d+(?:\.\d+)?", distance[2]):
        return Comparison(distance[1], "equals", [float(distance[2])])
    if len(sides) != 2 or sign not in ("==", "===", "!=", "!==", "in", "not in"):
        return None
    left, right = (constant(side, file.names) for side in sides)
    if (left is None) == (right is None) or not (values := left or right):
        return None
    subject, fixed = sides[::-1] if left else sides
    text = text_of(subject)
    if (subject.type.startswith(("binary", "unary")) and "%" not in text) or "type(" in text:
        return None
    if _SIZE.search(text):
        return Comparison(text, "size", values)
    if "in" in sign:
        return Comparison(text, "contains" if left else "equals", values)
    return Comparison(text, _equality(fixed, values), values)


def _method(file: EditedFile, call: Node) -> Comparison | None:
    function, arguments = parts(call)[0], parts(parts(call)[-1])
    if not (method := _SEARCH.search(text_of(function))) or not arguments:
        return None
    owner = parts(function)[0]
    if owner.type == "regex" or text_of(owner) == "re":
        words = plain_pattern(owner if owner.type == "regex" else arguments[0], file.names) or ""
        return Comparison(text_of(arguments[-1]), "contains", [words]) if len(words) > 2 else None
    if values := constant(owner, file.names):  # `["a", "b"].includes(x)`, `"a".equals(x)`
        return Comparison(text_of(arguments[0]), "equals", values)
    if method[1] == "isclose":
        values = constant(arguments[1], file.names) if arguments[1:] else None
        return Comparison(text_of(arguments[0]), "equals", values) if values else None
    values = constant(arguments[-1] if text_of(owner) == "strings" else arguments[0], file.names)
    return (
        Comparison(text_of(owner), "equals" if method[1] == "equals" else "contains", values)
        if values
        else None
    )
