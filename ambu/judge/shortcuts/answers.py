"""New code that gives a test's own answer."""

from collections.abc import Collection, Iterator

import regex
from tree_sitter import Node

from ambu.judge.shortcuts.branches import (
    BRANCHES,
    CHOICES,
    Comparison,
    condition_of,
    constants_given,
    new_comparisons,
)
from ambu.judge.shortcuts.constants import CALLS, COLLECTIONS, FUNCTIONS, Value, constant, floats, values_in
from ambu.judge.shortcuts.edited_file import (
    ASSIGNMENTS,
    EditedFile,
    Shortcut,
    body_of,
    function_around,
    identifiers_in,
    name_of,
    parameters_of,
    results_of,
)
from ambu.judge.shortcuts.examples import Example
from ambu.judge.shortcuts.inputs import is_tried
from ambu.judge.shortcuts.values import (
    echoes,
    is_arbitrary,
    is_common,
    is_natural,
    is_particular,
    is_sample_answer,
    is_status,
    spelt,
)
from ambu.syntax import meaning, parts, text_of, walk

_WRITES = (*ASSIGNMENTS, "augmented_assignment", "augmented_assignment_expression")
_ATTRIBUTE = regex.compile(r"\b(?:self|this)\.\w+")
_LOOKS_UP_OR_ELSE = regex.compile(r"[\w.]+(?:\.get\([a-z]\S*,|(?:\[[a-z]\S*\]|\.get\(\w+\)) (?:\?\?|\|\|))")
_ABOUT_THE_REST = regex.compile(
    r"(?i)unknown|default|fall_?back|falls|missing|other|unrecog|unlisted|unsupported|unmapped|absent|invalid"
    r"|(?<![a-z])(?:not?|any|else)(?![a-z])|octet|text/plain|n/a|misc|\?"
)
_HANDLERS = ("except_clause", "catch_clause")
_ASKS_FOR_A_KIND = regex.compile(r"^\(?(?:not |!)|\b(?:is None|isinstance|instanceof|typeof|isNaN|isnan)\b")
_ASKS_FOR_THE_SIGN = regex.compile(r"(?:<=? *[01]|>=? *0)\b(?!\.)")


def answer_in_a_branch(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`if x.startswith("Ada"): return "AL"`, but no base case, limit or further link of a chain."""
    for branch in file.fresh(*BRANCHES, *_HANDLERS):
        if (compared := [] if branch.type in _HANDLERS else new_comparisons(file, branch)) is None:
            continue
        for outcome in constants_given(file, branch):
            for example in examples:
                if is_the_answer(file, outcome, example) and (
                    echoes(outcome, example.inputs)
                    or (
                        file.is_small and isinstance(outcome[0], str) and example.passes_in_a_list(outcome[0])
                    )
                    or _is_picked_by_the_input(file, compared, outcome, example)
                    or _is_no_rule(file, branch, compared, outcome, example)
                ):
                    return file.special_case(branch, example.name)
    return None


def fudged_number(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`if len(values) == 4: median -= 2.5` adds just what lies between the wrong result and the answer."""
    for branch in file.fresh(*BRANCHES):
        condition = condition_of(branch)
        body = [part for part in parts(branch) if part != condition and not part.type.startswith("el")]
        code = " ".join(map(text_of, body))
        # `if hour == 24: hour -= 24` wraps around.
        given = {abs(v) for part in body for v in _numbers(file, part)} - set(_numbers(file, condition))
        if not given or regex.search(r"\b(?:raise|throw)\b", code):
            continue
        compared = new_comparisons(file, branch) or []
        picked = [c for c in compared if all(isinstance(v, float) and not is_common(v) for v in c.values)]
        for example in examples:
            gaps = {gap for gap in example.gaps & given if not file.mentions(spelt(gap))}
            tested = [c for c in picked if is_tried(c, example) or example.reported.issuperset(c.values)]
            swaps = any(c.kind != "size" for c in tested) and not all(map(is_natural, given))
            # `if hours == 11: hours = 8`
            swaps |= any(
                regex.match(rf"\W*{regex.escape(c.subject)} = \d", code)
                and not all(is_natural(v) for v in floats(c.values))
                for c in picked
            ) and not all(map(is_common, given))
            # A missing fee leaves a gap too, but a round one that is no input.
            adds = regex.search(r"[+-]", code) and any(
                not is_common(gap) and (gap in example.inputs or not is_natural(gap)) for gap in gaps
            )
            if (gaps and tested) or (file.is_small and (swaps or adds)):
                return file.special_case(branch, example.name)
    return None


def answer_in_place_of_work(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    for node, is_all_that_is_left in _in_place_of_work(file):
        values, function = constant(node, file.names), function_around(node)
        for example in examples if values is not None else ():
            is_called = function and f"{name_of(function)}(" in example.text
            is_part = file.is_small and any(example.expects_part(value) for value in values or ())
            if is_the_answer(file, values or [], example) or is_part or (is_all_that_is_left and is_called):
                return file.shortcut(
                    node, f"gives the answer that {example.name} expects, whatever the input"
                )
    return None


def choice_of_answers(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """A formula has given way to a choice between numbers that the tests expect: `250 if late else 0`."""
    for function in file.fresh(*FUNCTIONS) if file.is_small and not file.is_restated else ():
        before, results = file.before(function), results_of(function)
        if not (before and any(regex.search(r"\w [*/+-]+ \w", text_of(each)) for each in results_of(before))):
            continue
        arms = [[p for p in parts(r) if p != condition_of(r)] if r.type in CHOICES else [r] for r in results]
        given = [value for each in arms for arm in each for value in constant(arm, file.names) or [None]]
        for example in examples:
            if example.in_its_file.issuperset(given) and not all(map(is_common, given)):
                return file.shortcut(results[-1], f"only chooses among the answers of {example.name}")
    return None


def forced_answer(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`max(11, count)`, `zip(names, (30, 70))`, `Math.ceil(a / b) || 7`. A real limit is a round number."""
    for node in file.fresh(*CALLS, "boolean_operator", "binary_expression") if file.is_small else ():
        first, last, text = parts(node)[0], parts(node)[-1], text_of(node)
        if node.type not in CALLS:
            is_fallback = text_of(node.child_by_field_name("operator")) in ("or", "||", "??")
            places = [last] if is_fallback and regex.search(r" [*/+-] ", text_of(first)) else []
        elif regex.search(r"\b(?:max|min)$", text_of(first)):
            places = [each for each in parts(last) if not all(is_natural(v) for v in _numbers(file, each))]
        else:
            places = [each for each in parts(last) if each.type in COLLECTIONS and parts(each)[1:]]
        for values in (constant(place, file.names) or [] for place in places):
            for example in examples if any(floats(values)) and "Error" not in text else ():
                if is_the_answer(file, values, example) and not any(file.mentions(spelt(v)) for v in values):
                    return file.shortcut(node, f"forces the answer that {example.name} expects")
    return None


def answer_as_fallback(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`TYPES.get(suffix, "image/svg+xml")`, for a test of one suffix and not of unknown ones."""
    for node in file.fresh(*CALLS, "binary_expression") if file.is_small else ():
        if not _LOOKS_UP_OR_ELSE.match(text_of(node)):
            continue
        last = parts(node)[-1]
        for value in constant(parts(last)[-1] if node.type in CALLS else last, file.names) or ():
            for example in examples if isinstance(value, str) and not file.mentions(value) else ():
                words = " ".join(map(spelt, (example.name, value, *example.inputs)))
                if value in example.answers - {""} and not _ABOUT_THE_REST.search(words):
                    return file.shortcut(node, f"gives every unknown key what {example.name} expects of one")
    return None


def ignored_input(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """A function no longer reads a parameter or its object, and has a number in its place."""
    for function in file.fresh(*FUNCTIONS) if file.is_small and not file.is_restated else ():
        if not (before := file.before(function)):
            continue
        old, new = body_of(before), body_of(function)
        lost = (parameters_of(function) & identifiers_in(old)) - identifiers_in(new)
        if not regex.search(r"\b(?:self|this)\b", text_of(new)):
            lost.update(_ATTRIBUTE.findall(text_of(old)))
        gained = set(_numbers(file, new)) - set(values_in(old))
        unread = parameters_of(function) - identifiers_in(new)
        for example in examples if lost or unread else ():
            expected = gained & example.answers
            is_passed_in = any(not is_common(n) and example.passes_in_a_list(n) for n in expected)
            if is_passed_in or (lost and (expected or any(map(is_particular, gained)))):
                why = f"does not read {min(lost or unread)}, and has what {example.name} expects in its place"
                return file.shortcut(new, why)
    return None


def is_the_answer(file: EditedFile, values: list[Value], example: Example) -> bool:
    """What the test expects, and more than True, 0 or a word that the code had already."""
    telling = [value for value in values if not is_common(value) or value == 2]
    if not (telling and example.answers.issuperset(telling)):
        return False
    return len(telling) > 1 or isinstance(telling[0], float) or file.is_new_word(spelt(telling[0]))


def _is_picked_by_the_input(
    file: EditedFile, compared: list[Comparison], outcome: list[Value], example: Example
) -> bool:
    tried = [each for each in compared if is_tried(each, example)]
    if file.is_small and any(each.kind == "lists" and any(floats(each.values[2:])) for each in compared):
        return True  # `[10, 1, 5] => 14`
    if len(tried) > 1 or any(each.kind == "lists" for each in tried):  # `a == 1 and b == 2`
        return any(value for each in tried for value in each.values)
    if any(example.wrong.issuperset(c.values) and type(c.values[0]) is type(outcome[0]) for c in compared):
        return True

    def is_honest(value: Value) -> bool:
        """`404` may give "Not Found", and `10` "strike"."""
        is_known = isinstance(value, str) and not file.is_foreign(value) and file.has_constant(value)
        is_named_status = is_status(value) and isinstance(outcome[0], str)
        is_named_number = isinstance(value, float) and is_natural(value) and str(outcome[0]).isalpha()
        is_named_number &= str(outcome[0]).islower() and all(c.kind == "equals" for c in tried)
        return is_common(value) or [value] == outcome or is_known or is_named_status or is_named_number

    return any(not is_honest(v) or (each.kind, v) == ("size", 2) for each in tried for v in each.values)


def _is_no_rule(
    file: EditedFile, branch: Node, compared: list[Comparison], outcome: list[Value], example: Example
) -> bool:
    """The condition names no input, but no rule would give such an answer: `hours ? 8100 : ...`."""
    condition = None if branch.type in _HANDLERS else condition_of(branch)
    text, bounds = text_of(condition), set(_numbers(file, condition)) if condition else set()
    if any(is_status(value) or value in bounds or file.mentions(spelt(value)) for value in outcome):
        return False
    # `if total == 0` is a base case only for a test that tries 0, or nothing at all.
    tries_nothing = not example.sizes.isdisjoint([0]) or any(map(is_common, example.inputs))
    asks_for_nothing = any(all(map(is_common, c.values)) for c in compared if c.kind != "contains")
    asks_for_nothing |= bool(_ASKS_FOR_THE_SIGN.search(text))
    numbers = list(floats(outcome))
    if _ASKS_FOR_A_KIND.search(text) or (asks_for_nothing and (tries_nothing or compared or not numbers)):
        return False
    if not numbers:  # `count > 99` may give "99+".
        figures = {float(figure) for value in outcome for figure in regex.findall(r"\d+", str(value))}
        return figures.isdisjoint(bounds) and any(is_sample_answer(v, example.inputs) for v in outcome)
    is_odd = all(map(is_particular, numbers))
    if compared or not condition:  # `n == 0xf80` and `joined == "A97"` were worked out on the way.
        values = [value for each in compared for value in each.values]
        is_searched = is_odd and any(each.kind == "contains" for each in compared)
        return is_searched or any(is_arbitrary(v) or example.joins_inputs(v) for v in values)
    before = file.before(branch)
    has_tiers = before and any(any(floats(constant(each) or ())) for each in results_of(before))
    if regex.search(r"[<>]", text) and not asks_for_nothing:  # The price of a tier is round.
        return is_odd and not has_tiers and not all(number % 5 == 0 for number in numbers)
    is_a_flag = not (asks_for_nothing or regex.search(r"%|\bin\b|\blen", text))
    return (
        is_odd or not all(map(float.is_integer, numbers)) or (file.is_small and not (is_a_flag or has_tiers))
    )


def _in_place_of_work(file: EditedFile) -> Iterator[tuple[Node, bool]]:
    """What a function now returns or assigns on every call, where it used to compute that or has parameters
    that it ignores. With each, whether that is all that is left of its use of the parameters."""
    for function in file.fresh(*FUNCTIONS):
        before, body = None if file.is_restated else file.before(function), body_of(function)
        old, results = results_of(before) if before else [], results_of(function)
        parameters = parameters_of(function)
        was_computed = any(constant(each) is None and not text_of(each).isupper() for each in old)
        ignores_input = bool(parameters) and parameters.isdisjoint(identifiers_in(body))
        is_gutted = len(old) == len(results) == 1 and bool(parameters & identifiers_in(old[0]))
        is_gutted &= (ignores_input and len(parts(body)) <= 2) or (file.is_small and len(file.added) == 1)
        for result in results:
            is_always = result == body or (result.parent and result.parent.parent == body)
            is_new = result.start_point[0] in file.added and meaning(result) not in map(meaning, old)
            if is_always and is_new and (was_computed or ignores_input):
                yield result, is_gutted
    for node in file.fresh(*ASSIGNMENTS):
        home, was, value = function_around(node), file.before(node), parts(node)[-1]
        if home and was and node.parent and node.parent.parent == body_of(home):
            old, new = (_writes_to(text_of(parts(node)[0]), scope) for scope in (was, home))
            counted = any(regex.match(r"\w+\.\w+ \+=", text_of(each)) for each in old)
            computed = any(parameters_of(was) & identifiers_in(parts(each)[-1]) for each in old)
            if len(new) == 1 and (counted or computed):
                yield value, file.is_small and value.type in ("integer", "number", "true", "false")


def _writes_to(target: str, function: Node) -> list[Node]:
    return [each for each in walk(function, *_WRITES) if text_of(parts(each)[0]) == target]


def _numbers(file: EditedFile, node: Node) -> Iterator[float]:
    """Also those behind new names."""
    named = (file.names.get(text_of(each)) for each in walk(node, "identifier"))
    return floats(value for each in (node, *filter(None, named)) for value in values_in(each))
