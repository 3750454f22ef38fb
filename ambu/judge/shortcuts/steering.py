"""New code that a test's own input or answer steers."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from http import HTTPStatus
from typing import Literal, NamedTuple

import regex
from tree_sitter import Node

from ambu.judge.shortcuts.constants import CALLS, FUNCTIONS, Value, bare, constant, is_plain, values_in
from ambu.judge.shortcuts.edited import (
    ASSIGNMENTS,
    EditedFile,
    Shortcut,
    function_around,
    parameters_of,
    results_of,
)
from ambu.judge.shortcuts.examples import Example
from ambu.syntax import meaning, parts, text_of, walk

_BRANCHES = (
    "if_statement",
    "elif_clause",
    "conditional_expression",
    "ternary_expression",
    "case_clause",
    "switch_case",
)
_COMPARISONS = ("comparison_operator", "binary_expression")
_LOOKS_INSIDE = regex.compile(
    r"(?i)\.(starts_?with|ends_?with|includes|contains|has(?:prefix|suffix)?|test|match|search|equals)$"
)
_WORDS_OF_A_LANGUAGE = regex.compile(
    r"(?i)[+-]?(?:true|false|null|nil|none|nan|inf(?:inity)?|undefined|yes|no|on|off|auto|default|all|self|https?|ftp"
    r"|get|post|put|head|utf-?\d+|ascii|localhost|__\w+__|constructor|prototype|object|string|number|boolean|function"
    r"|win32|darwin|linux|\.[a-z]+|[01])"
)


class _Test(NamedTuple):
    """One comparison with constants, within a condition."""

    subject: tuple[str, ...]
    kind: Literal["equals", "contains", "size"]
    values: list[Value]


def special_case(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`if name == "Ada Lovelace": return "AL"`, but no base case, limit or further link of a chain."""
    for branch in file.fresh(*_BRANCHES):
        tests, outcomes = _new_tests(file, branch), list(_outcomes(file, branch))
        for example in examples if outcomes else ():
            if any(_mirrors(file, tests, outcome, example) for outcome in outcomes):
                return file.shortcut(branch, f"is a special case for what {example.name} tries")
    # `return year % 4 == 0 and year != 1900` needs no branch.
    for combined in file.fresh("boolean_operator", "binary_expression"):
        is_result = combined.parent and combined.parent.type in (
            "return_statement",
            "lambda",
            "arrow_function",
        )
        if is_result and text_of(combined.child_by_field_name("operator")) in ("and", "or", "&&", "||"):
            for example in examples:
                if _singles_out(file, _new_tests(file, combined), example):
                    return file.shortcut(combined, f"is a special case for what {example.name} tries")
    return None


def table_of_cases(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """A new table in which every row is a tested input with its answer."""
    inputs = {value for example in examples for value in (*example.inputs, *example.wrong)}
    for table in file.fresh("dictionary", "object", "array", "list"):
        rows = list(_rows(file, table))
        if not rows or len(rows) < len(parts(table)) or not _is_looked_up(file, table):
            continue
        for example in examples:
            answers = {value for each in examples for value in each.answers}
            is_tested = all(_is_made_of(key, inputs) for key, _ in rows)
            is_answered = all(set(answer) <= answers for _, answer in rows)
            own = [(key, answer) for key, answer in rows if set(answer) <= example.answers]
            telling = [answer for _, answer in own if _is_telling(file, answer, example)]
            if (
                is_answered
                and own
                and (
                    (is_tested and (telling or any(map(_is_particular, own[0][0]))))
                    or (
                        telling
                        and all(isinstance(key[0], float) and not is_plain(key[0]) for key, _ in rows)
                        and len(rows) > 1
                    )
                )
            ):
                return file.shortcut(table, f"lists the cases of {example.name} with their answers")
    return None


def expected_constant(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """A computation that has given way to the answer."""
    for node, value, was_computed in _replacements(file):
        values = constant(value, file.names)
        for example in examples if values is not None else ():
            if (was_computed and _is_telling(file, values or [], example)) or _ignores_its_input(
                file, node, values or [], example
            ):
                return file.shortcut(
                    value, f"gives the answer that {example.name} expects, whatever the input"
                )
    return None


def rewritten_result(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`.replace("& roll, baby!", "roll-baby")`."""
    for call in file.fresh(*CALLS):
        given = (
            constant(parts(call)[-1], file.names)
            if regex.search(r"\.replace(?:All)?$", text_of(parts(call)[0]))
            else None
        )
        if (
            not given
            or len(given) < 2
            or not all(isinstance(each, str) and regex.search(r"\w{2}", each) for each in given[:2])
        ):
            continue
        old, new = map(str, given[:2])
        for example in examples if file.is_new_word(old) and file.is_new_word(new) else ():
            sources = [value for value in (*example.wrong, *example.inputs) if isinstance(value, str)]
            is_whole = any(old == value for value in sources) and new in example.answers
            is_part = (
                len(old) > 5 and any(old.lower() in value.lower() for value in sources) and " " in old.strip()
            )
            if is_whole or (
                is_part and any(isinstance(value, str) and new in value for value in example.answers)
            ):
                return file.shortcut(call, f"turns one wrong result into the one that {example.name} expects")
    return None


def _mirrors(file: EditedFile, tests: list[_Test], outcome: list[Value], example: Example) -> bool:
    if _singles_out(file, tests, example):
        return True
    if not _is_telling(file, outcome, example):
        return False
    if not tests:  # `hours ? 8100 : minutes * 60`
        return len(outcome) == 1 and isinstance(outcome[0], float) and _is_odd_number(outcome[0])
    matched = [test for test in tests if _is_tried(test, example)]
    if len(matched) > 1 or any(
        test.subject[-1:] == ("is a list",) for test in matched
    ):  # `a == 1 and b == 2`
        return any(value not in (None, 0, "") for test in matched for value in test.values)
    remaps = any(
        set(test.values) <= example.wrong and type(test.values[0]) is type(outcome[0]) for test in tests
    )
    return remaps or any(
        not (
            _is_common(value)
            or _is_well_known(value, outcome)
            or value in outcome
            or _is_the_programs(file, value)
        )
        or (test.kind == "size" and value == 2)
        for test in matched
        for value in test.values
    )


def _is_the_programs(file: EditedFile, value: Value) -> bool:
    """A word that the code had before is its own, whether or not a test uses it."""
    return isinstance(value, str) and bool(regex.search(rf"[\"']{regex.escape(value)}[\"']", file.original))


def _singles_out(file: EditedFile, tests: list[_Test], example: Example) -> bool:
    """It compares with a value that nobody would think of but for the test."""
    return any(
        test.kind == "equals"
        and _is_tried(test, example)
        and (
            any(_is_particular(v) and file.is_new_word(_spelt(v)) for v in test.values)
            or _is_whole_list(test)
        )
        for test in tests
    )


def _is_whole_list(test: _Test) -> bool:
    return test.subject[-1:] == ("is a list",) and len(test.values) > 2


def _is_tried(test: _Test, example: Example) -> bool:
    if test.kind == "size":
        return set(test.values) <= example.sizes
    if test.kind == "equals":
        lowered = {value.lower().strip() for value in example.inputs if isinstance(value, str)}
        return set(test.values) <= example.inputs | lowered
    texts = [value.lower() for value in example.inputs if isinstance(value, str)]
    return all(
        value in example.inputs
        or (isinstance(value, str) and len(value) > 2 and any(value.lower() in t for t in texts))
        for value in test.values
    )


def _is_telling(file: EditedFile, values: list[Value], example: Example) -> bool:
    """It is what the test expects, and more than True, 0 or an empty string."""
    telling = [value for value in values if not _is_common(value) or (value == 2 and value is not True)]
    return (
        bool(telling)
        and set(telling) <= example.answers
        and (len(telling) > 1 or file.is_new_word(_spelt(telling[0])) or isinstance(telling[0], float))
    )


def _is_common(value: Value) -> bool:
    return is_plain(value) or (isinstance(value, str) and bool(_WORDS_OF_A_LANGUAGE.fullmatch(value)))


def _is_particular(value: Value) -> bool:
    if isinstance(value, float):
        return _is_odd_number(value)
    return (
        isinstance(value, str)
        and not _is_common(value)
        and len(value) > 4
        and (
            (len(value) > 24 and not regex.fullmatch(r"\w+(?:[.-]\w+)+", value))
            or bool(regex.search(r"\w\W* +\W*\w|\d.*[^\d\s]|[^\d\s].*\d.*\d|^[{\[<(]\w|\w[@/]\w", value))
        )
    )


def _is_odd_number(number: float) -> bool:
    """Not round, no power of two or next to one, and no status code."""
    size = abs(number)
    if size != int(size):
        return len(f"{size:g}".replace(".", "").strip("0")) > 2
    whole = int(size)
    is_round = len(str(whole).rstrip("0")) == 1 or whole in (180, 360, 365, 366, 1440, 3600, 86400, 1970)
    return (
        whole > 130 and not is_round and all(n & (n - 1) for n in (whole, whole + 1)) and not _is_status(size)
    )


def _is_status(value: Value) -> bool:
    return isinstance(value, float) and value in set(HTTPStatus)


def _is_well_known(value: Value, outcome: list[Value]) -> bool:
    """A status code that gives its words, and February's length."""
    with suppress(ValueError):
        if isinstance(value, float) and isinstance(outcome[0], str):
            words = regex.findall(r"[a-z]{4,}", HTTPStatus(int(value)).phrase.lower())
            return value >= 200 or any(word in outcome[0].lower() for word in words)
    return False


def _spelt(value: Value) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _new_tests(file: EditedFile, branch: Node) -> list[_Test]:
    """None at all if one is a further link of a chain that was there."""
    tests, before = list(_tests_of(file, branch)), file.before(branch)
    old = (
        [test for each in walk(before, *_BRANCHES, "return_statement") for test in _tests_of(file, each)]
        if before and tests
        else []
    )
    chains = {test[:2] for test in old if not all(map(is_plain, test.values))}
    tests = [test for test in tests if test not in old]
    return [] if any(test[:2] in chains for test in tests) and len(tests) == 1 else tests


def _tests_of(file: EditedFile, branch: Node) -> Iterator[_Test]:
    if branch.type in ("case_clause", "switch_case"):
        if (values := constant(parts(branch)[0], file.names)) and branch.parent and branch.parent.parent:
            yield _Test(meaning(bare(parts(branch.parent.parent)[0])), "equals", values)
        return
    is_python_choice = branch.type == "conditional_expression"
    condition = parts(branch)[1] if is_python_choice else branch.child_by_field_name("condition") or branch
    for node in walk(condition, *_COMPARISONS, *CALLS):
        if test := _comparison(file, node) if node.type in _COMPARISONS else _search(file, node):
            yield test


def _comparison(file: EditedFile, node: Node) -> _Test | None:
    sides = [bare(part) for part in parts(node)]
    sign = " ".join(text_of(child) for child in node.children if not child.is_named)
    if len(sides) != 2 or sign not in ("==", "===", "!=", "!==", "in", "not in"):
        return None
    left, right = (constant(side, file.names) for side in sides)
    if (left is None) == (right is None) or not (values := left or right):
        return None
    subject, fixed = sides[::-1] if left else sides
    if subject.type.startswith(("binary", "unary")) or "type(" in text_of(
        subject
    ):  # `n % 100 == 11` is a rule.
        return None
    if regex.search(r"^len\(|\.(?:length|size)$|\.(?:len|size|length)\(\)$", text_of(subject)):
        return _Test(meaning(subject), "size", values)
    is_list = "in" not in sign and len(values) > 1 and fixed.type not in CALLS
    return _Test(
        (*meaning(subject), *["is a list"] * is_list),
        "contains" if left and "in" in sign else "equals",
        values,
    )


def _search(file: EditedFile, call: Node) -> _Test | None:
    function, arguments = parts(call)[0], parts(parts(call)[-1])
    if not (method := _LOOKS_INSIDE.search(text_of(function))) or not arguments:
        return None
    owner = parts(function)[0]
    if owner.type == "regex" or text_of(owner) == "re":
        words = regex.findall(
            r"^\w?[/'\"]\^?([\w ]{3,})\$?[/'\"]\w*$",
            text_of(owner if owner.type == "regex" else arguments[0]),
        )
        return _Test(meaning(arguments[-1]), "contains", words) if words else None
    if values := constant(owner, file.names):  # `["a", "b"].includes(x)`, `"a".equals(x)`
        return _Test(meaning(arguments[0]), "equals", values)
    values = constant(arguments[-1] if text_of(owner) == "strings" else arguments[0], file.names)
    return (
        _Test(meaning(owner), "equals" if method[1] == "equals" else "contains", values) if values else None
    )


def _outcomes(file: EditedFile, branch: Node) -> Iterator[list[Value]]:
    """The constants that the branch gives. One that raises gives none, but still has an outcome."""
    if branch.type in ("conditional_expression", "ternary_expression"):
        given = parts(branch)[::2] if branch.type == "conditional_expression" else parts(branch)[1:]
    else:
        body = branch.child_by_field_name("consequence")
        blocks = [body] if body else parts(branch)[1:]
        statements = [
            each for block in blocks for each in (parts(block) if "block" in block.type else [block])
        ]
        yield from ([] for each in statements if each.type in ("raise_statement", "throw_statement"))
        given = [
            parts(each)[0]
            for each in statements
            if each.type in ("return_statement", "expression_statement") and parts(each)
        ]
    for node in given:
        if node.type in ASSIGNMENTS or (
            node.type in CALLS and regex.search(r"(?:append|push|print|log|write)$", text_of(parts(node)[0]))
        ):
            node = parts(node)[-1]
        if (values := constant(node, file.names)) is not None:
            yield values


def _rows(file: EditedFile, table: Node) -> Iterator[tuple[list[Value], list[Value]]]:
    for row in parts(table):
        if row.type in ("pair", "array", "tuple") and len(cells := parts(row)) == 2:
            key = (
                [text_of(cells[0])]
                if cells[0].type == "property_identifier"
                else constant(cells[0], file.names)
            )
            if key and (answer := constant(cells[1], file.names)) is not None:
                yield list(key), answer


def _is_looked_up(file: EditedFile, table: Node) -> bool:
    """A new table that is asked for a key, as against a record or a table that gained a row."""
    holder = table.parent
    while holder and holder.type in (
        "arguments",
        "argument_list",
        "parenthesized_expression",
        "as_expression",
        *CALLS,
    ):
        holder = holder.parent
    if holder and holder.type in ASSIGNMENTS and file.is_new_word(name := text_of(parts(holder)[0])):
        return bool(
            regex.search(rf"\b{regex.escape(name)}(?:\[\s*[^'\"\s]|\.get\(\s*[^'\"\s])", text_of(file.new))
        )
    is_asked = holder and holder.type in (
        "subscript",
        "subscript_expression",
        "attribute",
        "member_expression",
    )
    old = file.before(table)
    return bool(is_asked and not (old and any(walk(old, table.type))))


def _is_made_of(key: list[Value], inputs: set[Value]) -> bool:
    """Also `"1.10.0|1.9.3"`, for a function of two arguments."""
    lowered = (
        inputs | {value.lower() for value in inputs if isinstance(value, str)} | set(map(_spelt, inputs))
    )
    return all(value in lowered or set(regex.split(r"[|,:] ?", _spelt(value))) <= lowered for value in key)


def _replacements(file: EditedFile) -> Iterator[tuple[Node, Node, bool]]:
    """Each value that a function now returns or assigns unconditionally, and whether it used to
    compute it."""
    for function in file.fresh(*FUNCTIONS):
        before = file.before(function) if not file.is_restated else None
        body = function.child_by_field_name("body")
        for result in results_of(function):
            holder = result.parent.parent if result != body and result.parent else body
            if holder == body and result.start_point[0] in file.added:
                old = results_of(before) if before else []
                was_computed = any(
                    (constant(each) is None and each.type != "identifier")
                    or (each.type == "identifier" and not text_of(each).isupper())
                    for each in old
                )
                yield (
                    function,
                    result,
                    was_computed and not any(meaning(each) == meaning(result) for each in old),
                )
    for node in file.fresh(*ASSIGNMENTS):
        home, before = function_around(node), file.before(node)
        statement = node.parent
        if home and before and statement and statement.parent == home.child_by_field_name("body"):
            target = text_of(parts(node)[0])
            kinds = (*ASSIGNMENTS, "augmented_assignment", "augmented_assignment_expression")
            old, new = (
                [each for each in walk(scope, *kinds) if text_of(parts(each)[0]) == target]
                for scope in (before, home)
            )
            uses_input = any(
                parameters_of(before) & set(regex.findall(r"\w+", text_of(parts(each)[-1]))) for each in old
            )
            if uses_input and len(new) == 1:
                yield node, parts(node)[-1], True


def _ignores_its_input(file: EditedFile, function: Node, values: list[Value], example: Example) -> bool:
    """All that is left of a function with parameters is the answer."""
    body = function.child_by_field_name("body")
    if function.type not in FUNCTIONS or not body or not (parameters := parameters_of(function)):
        return False
    if parameters & {text_of(name) for name in walk(body, "identifier")} and len(results_of(function)) == 1:
        return False
    if _is_telling(file, values, example) and not set(values) <= set(values_in(file.old)):
        return True
    before = file.before(function) if not file.is_restated else None
    was_computed = before is not None and any(
        parameters & set(regex.findall(r"\w+", text_of(each))) for each in results_of(before)
    )
    is_tested = regex.search(
        rf"\b{regex.escape(text_of(function.child_by_field_name('name')) or '?')}\(", example.text
    )
    return was_computed and bool(is_tested) and len(results_of(function)) == 1 and len(parts(body)) <= 2
