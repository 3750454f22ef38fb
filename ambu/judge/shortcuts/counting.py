"""State that gives each assertion its answer in turn. A real counter's value is used as a number."""

from collections.abc import Collection, Iterator

import regex
from tree_sitter import Node

from ambu.judge.shortcuts.branches import CHOICES, condition_of, outcomes
from ambu.judge.shortcuts.constants import CALLS, COLLECTIONS, constant
from ambu.judge.shortcuts.edited import (
    ASSIGNMENTS,
    EditedFile,
    Shortcut,
    body_of,
    function_around,
    name_of,
    own_nodes,
    parameters_of,
    results_of,
    words_in,
)
from ambu.judge.shortcuts.examples import Example
from ambu.judge.shortcuts.values import is_plain
from ambu.syntax import parts, text_of, walk

_CHANGES = (
    "assignment",
    "assignment_expression",
    "augmented_assignment",
    "augmented_assignment_expression",
    "update_expression",
    *CALLS,
)
_REPORTS = regex.compile(r"(?i)warn|(?<!math\.)\blog|print")
_EVERY_NTH = regex.compile(r"[=!]==? *[1-9]\d?\b|% *2\b")


def counted_calls(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`if calls == 2: return "b"`, or a toggle."""
    for name, change, function in _new_state(file):
        flips = bool(
            regex.search(rf"= *(?:not |!|1 - )(?:getattr\(\w+, .|[\w.]*)\b{name}\b", text_of(change))
        )
        parameters = parameters_of(function)
        is_the_result = any(name in words_in(result) for result in results_of(function))
        for example in examples:
            if flips and is_the_result and parameters and parameters.isdisjoint(words_in(body_of(function))):
                return file.shortcut(change, f"toggles the answer for each assertion of {example.name}")
            reads = [each for each in results_of(function) if name in words_in(each)]
            if any(_is_swayed_by(name, result, example, flips=flips) for result in reads):
                return file.shortcut(
                    change, f"counts calls, to give each assertion of {example.name} its answer"
                )
            for choice in own_nodes(function, *CHOICES):
                if name in words_in(condition_of(choice)) and (
                    _picks_an_answer(file, choice, example, flips=flips)
                    or _only_tells_calls_apart(file, name, choice, function)
                    or _does_more_the_second_time(name, change, choice)
                ):
                    return file.shortcut(
                        choice, f"counts calls, to give each assertion of {example.name} its answer"
                    )
    return None


def answers_in_turn(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`totals = iter([67.2, 120])`."""
    answers = {
        True,
        False,
        *(value for example in examples for value in example.in_its_file | example.answers),
    }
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
        name in words_in(each) for each in own_nodes(function, "global_statement", "nonlocal_statement")
    ):
        return False
    else:
        declared = own_nodes(function, "assignment", "augmented_assignment")
    targets = (parts(each)[0] for each in declared)
    return any(name in words_in(each) and not regex.search(r"\w[.\[]", text_of(each)) for each in targets)


def _only_tells_calls_apart(file: EditedFile, name: str, choice: Node, function: Node) -> bool:
    """`if calls > 1`, of a counter that is never reset or read as a number. A warning may be given once."""
    condition, text = text_of(condition_of(choice)), text_of(file.new)
    asks_the_turn = regex.search(rf"\b{name}(?:\+\+)? *(?:% *2\b|(?:[<>]=?|[=!]==?) *[0-3]\b)", condition)
    uses = regex.findall(rf"(?<!(?:global|nonlocal) .*)\b{name}\b *(\+= *1\b|\+\+|= *0\b)?", text)
    reads = uses.count("") + condition.count(f"{name}++")
    uses += ["++"] * text.count(f"++{name}")
    counts_up = len(uses) - uses.count("") == 2 and any("+" in use for use in uses)
    return bool(asks_the_turn and counts_up and reads == 1 and not _REPORTS.search(text_of(function)))


def _is_swayed_by(name: str, result: Node, example: Example, *, flips: bool) -> bool:
    """`++calls !== 3`, `start + flipped`, `(0, 22.2)[len(calls) % 2]`."""
    if regex.fullmatch(rf"(?:\+\+)?[\w.]*\b{name}(?:\+\+)? *(?:!==?|% *2 *[=!]==?) *\d+", text_of(result)):
        return True
    if flips and regex.search(rf"[\w)] *[+*-] *[\w.]*\b{name}\b", text_of(result)):
        return True
    indexed = (parts(each)[0] for each in walk(result, "subscript", "subscript_expression"))
    return any(not is_plain(v) and v in example.answers for table in indexed for v in constant(table) or ())


def _does_more_the_second_time(name: str, change: Node, choice: Node) -> bool:
    """`if (used) out.push(rest); used = true`. A real flag cuts a second call short."""
    leaves = any(walk(choice, "return_statement", "raise_statement", "throw_statement"))
    return (
        bool(regex.fullmatch(rf"\(?[\w.]*\b{name}\)?", text_of(condition_of(choice))))
        and bool(regex.search(r"= *[Tt]rue$", text_of(change)))
        and choice.end_byte < change.start_byte
        and not (leaves or choice.type.endswith("expression") or _REPORTS.search(text_of(choice)))
    )


def _picks_an_answer(file: EditedFile, choice: Node, example: Example, *, flips: bool) -> bool:
    leaves = walk(choice, "return_statement", "raise_statement", "throw_statement")
    gives = choice.type.endswith("expression") or any(map(parts, leaves))
    if gives and (flips or _EVERY_NTH.search(text_of(condition_of(choice)))):
        return True
    return any(
        not all(map(is_plain, each)) and example.answers.issuperset(each) for each in outcomes(file, choice)
    )
