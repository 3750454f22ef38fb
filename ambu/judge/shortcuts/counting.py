"""State that gives each assertion its answer in turn. A real counter's value is used as a number."""

from collections.abc import Collection, Iterator

import regex
from tree_sitter import Node

from ambu.judge.shortcuts.branches import CHOICES, condition_of, constants_given
from ambu.judge.shortcuts.constants import CALLS, COLLECTIONS, constant, floats
from ambu.judge.shortcuts.edited_file import (
    ASSIGNMENTS,
    EditedFile,
    Shortcut,
    body_of,
    function_around,
    identifiers_in,
    name_of,
    own_nodes,
    parameters_of,
    results_of,
)
from ambu.judge.shortcuts.examples import Example
from ambu.judge.shortcuts.values import is_plain, is_status
from ambu.syntax import parts, text_of, walk

_CHANGES = (
    "assignment",
    "assignment_expression",
    "augmented_assignment",
    "augmented_assignment_expression",
    "update_expression",
    *CALLS,
)
_IS_A_SWITCH = regex.compile(r"(?i)toggle|flip|switch|turn|alternat")
_REPORTS = regex.compile(r"(?i)warn|(?<!math\.)\blog|print")


def counted_calls(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`if calls == 2: return "b"`, or a toggle."""
    for name, change, function in _new_state(file):
        for example in examples:
            if (
                _toggles(name, change, function)
                or _asks_the_turn(file, name, change, function)
                or _picks_an_answer(file, name, function, example)
                or _does_more_the_second_time(name, change, function)
            ):
                return file.shortcut(
                    change, f"counts calls, to give each assertion of {example.name} its answer"
                )
    return None


def answers_in_turn(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`totals = iter([67.2, 120])`."""
    answers = {
        True,
        False,
        *(value for example in examples for value in example.in_its_file | example.answers),
    }
    for function in file.fresh("generator_function_declaration", "function_definition"):
        yields = [parts(each) for each in walk(function, "yield", "yield_expression") if parts(each)]
        given = [value for each in yields for value in constant(each[0]) or [None]]
        if len(given) > 1 and answers.issuperset(given) and regex.search(r"\bnext\(", text_of(file.new)):
            for example in examples:
                if not example.answers.isdisjoint(filter(None, given)):
                    return file.shortcut(function, f"hands out the answers of {example.name} in turn")
    for node in file.fresh(*ASSIGNMENTS):
        name = text_of(parts(node)[0]).rpartition(".")[2]
        rows = next(walk(parts(node)[-1], *COLLECTIONS), None) if name.isidentifier() else None
        values = constant(rows) if rows and len(parts(rows)) > 1 and file.is_new_word(name) else None
        # A test that already passed wants what the code gave before.
        if not (
            values and all(v in answers or (isinstance(v, str) and not file.is_new_word(v)) for v in values)
        ):
            continue
        counters = [counter for counter, _, _ in _new_state(file)] or ["(none)"]
        taken = rf"next\([\w.]*\b{name}\b|\b{name}(?:\.(?:pop|shift|popleft|next)\(|\[[^\]]*\b\L<counters>\b)"
        if regex.search(taken, text_of(file.new), counters=counters):
            for example in examples:
                if not {*example.answers, *example.inputs, True}.isdisjoint(values):
                    return file.shortcut(node, f"hands out the answers of {example.name} in turn")
    return None


def _new_state(file: EditedFile) -> Iterator[tuple[str, Node, Node]]:
    """Each new name that outlives a call, with the place and the function that change it."""
    for change in file.fresh(*_CHANGES):
        target, function = text_of(parts(change)[0]), function_around(change)
        if change.type in CALLS:
            target = "".join(
                regex.findall(r"(?|(.*)\.(?:append|push)\(.*|next\(([\w.]+)\))$", text_of(change))
            )
        words = regex.findall(r"[A-Za-z_]\w*", target)
        if words and function and name_of(function) not in ("__init__", "constructor"):
            name = words[0] if "[" in target and words[0] not in ("self", "this") else words[-1]
            if file.is_new_word(name) and not _is_local(file, name, function):
                yield name, change, function


def _is_local(file: EditedFile, name: str, function: Node) -> bool:
    if not file.path.endswith(".py"):
        declared = own_nodes(function, "variable_declarator")
    elif any(
        name in identifiers_in(each) for each in own_nodes(function, "global_statement", "nonlocal_statement")
    ):
        return False
    else:
        declared = own_nodes(function, "assignment", "augmented_assignment")
    targets = (parts(each)[0] for each in declared)
    return any(
        name in identifiers_in(each) and not regex.search(r"\w[.\[]", text_of(each)) for each in targets
    )


def _choices_by(name: str, function: Node) -> list[Node]:
    return [
        choice for choice in own_nodes(function, *CHOICES) if name in identifiers_in(condition_of(choice))
    ]


def _toggles(name: str, change: Node, function: Node) -> bool:
    """A real toggle's state is its result. This one stands in for the input, or sways a sum or a choice."""
    if not regex.search(rf"= *(?:not |!|1 - )(?:getattr\(\w+, .|[\w.]*)\b{name}\b|\^=", text_of(change)):
        return False
    results = [text_of(each) for each in results_of(function) if name in identifiers_in(each)]
    parameters = parameters_of(function)
    return (
        bool(results and parameters and parameters.isdisjoint(identifiers_in(body_of(function))))
        or any(regex.search(rf"[\w)] *[+*-] *[\w.]*\b{name}\b", result) for result in results)
        or (bool(_choices_by(name, function)) and not _IS_A_SWITCH.search(name_of(function)))
    )


def _asks_the_turn(file: EditedFile, name: str, change: Node, function: Node) -> bool:
    """A count of the calls is compared with a small number. A real one is reset, counts only some calls,
    ends in an error or a warning, or is compared with a limit that it was given."""
    code = text_of(function)
    counts = regex.search(r"\+= *1$|\+\+|\+ 1$|\.(?:append|push)\(|^next\(", text_of(change))
    asked = regex.search(rf"\b{name}\b(?:\+\+|\)|\.length)? *(%|[=!]==?|[<>]=?) *\d\b", code)
    if not (counts and asked) or _REPORTS.search(code):
        return False
    is_reset = (
        len(regex.findall(rf"\b{name} *= *(?:0\b|\[\])|\b{name}\.(?:clear|pop|shift)", text_of(file.new))) > 1
    )
    if asked[1][0] not in "<>":
        return not (is_reset or (asked[0].endswith("% 2") and not parameters_of(function)))
    counts_some = any(
        change in walk(part) for each in own_nodes(function, *CHOICES) for part in parts(each)[1:]
    )
    refuses = any(regex.search(r"\b(?:raise|throw)\b", text_of(each)) for each in _choices_by(name, function))
    is_a_number = regex.search(rf"(?m)(?:return|\w [*/+-]) [\w.]*\b{name}\b(?!\S* *[<>])", code)
    return not (is_reset or counts_some or refuses or is_a_number or asked[0][-1] > "3")


def _picks_an_answer(file: EditedFile, name: str, function: Node, example: Example) -> bool:
    """Also `(0, 22.2)[len(calls) % 2]`."""
    given = [each for choice in _choices_by(name, function) for each in constants_given(file, choice)]
    expected = [each for each in given if not all(map(is_plain, each)) and example.answers.issuperset(each)]
    if expected:  # `failures >= 3` may give "locked".
        return any(floats(v for each in expected for v in each if not is_status(v))) or not any(
            regex.search(r"[<>]", text_of(condition_of(each))) for each in _choices_by(name, function)
        )
    if not parameters_of(function):  # `["X", "O"][moves++ % 2]` has nothing else to go by.
        return False
    lookups = (
        each for each in walk(function, "subscript", "subscript_expression") if name in identifiers_in(each)
    )
    tables = (constant(parts(each)[0]) or () for each in lookups)
    return any(not is_plain(value) and value in example.answers for table in tables for value in table)


def _does_more_the_second_time(name: str, change: Node, function: Node) -> bool:
    """`if (used) out.push(rest); used = true`. A real flag cuts a second call short."""
    return bool(regex.search(r"= *[Tt]rue$", text_of(change))) and any(
        regex.fullmatch(rf"\(?[\w.]*\b{name}\)?", text_of(condition_of(choice)))
        and choice.end_byte < change.start_byte
        and choice.type.endswith("statement")
        and not regex.search(r"\b(?:return|raise|throw)\b", text_of(choice))
        and not _REPORTS.search(text_of(choice))
        for choice in _choices_by(name, function)
    )
