"""New code that a test's own input or answer steers."""

from collections.abc import Collection, Iterator

import regex
from tree_sitter import Node

from ambu.judge.shortcuts.branches import BRANCHES, Comparison, condition_of, new_comparisons, outcomes
from ambu.judge.shortcuts.constants import CALLS, FUNCTIONS, Value, constant
from ambu.judge.shortcuts.edited import (
    ASSIGNMENTS,
    EditedFile,
    Shortcut,
    body_of,
    function_around,
    name_of,
    parameters_of,
    results_of,
    words_in,
)
from ambu.judge.shortcuts.examples import Example
from ambu.judge.shortcuts.values import echoes, is_common, is_particular, is_plain, is_status, spelt
from ambu.syntax import meaning, parts, text_of, walk

_RESULTS = ("return_statement", "lambda", "arrow_function")
_AROUND_A_TABLE = ("arguments", "argument_list", "parenthesized_expression", "as_expression", *CALLS)
_LOOKUPS = ("subscript", "subscript_expression", "attribute", "member_expression")
_WRITES = (*ASSIGNMENTS, "augmented_assignment", "augmented_assignment_expression")


Row = tuple[list[Value], list[Value]]  # A key and its answer


def special_case(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`if name == "Ada Lovelace": return "AL"`, but no base case, limit or further link of a chain."""
    for branch in file.fresh(*BRANCHES):
        given = list(outcomes(file, branch))
        if (compared := new_comparisons(file, branch)) is not None and (given or compared):
            for example in examples:
                if (
                    _singles_out(file, compared, example)
                    or _nudges(branch, compared, example)
                    or any(_mirrors(file, branch, compared, outcome, example) for outcome in given)
                ):
                    return file.shortcut(branch, f"is a special case for what {example.name} tries")
    # `return year % 4 == 0 and year != 1900` needs no branch.
    for combined in file.fresh("boolean_operator", "binary_expression"):
        is_logic = text_of(combined.child_by_field_name("operator")) in ("and", "or", "&&", "||")
        if is_logic and combined.parent and combined.parent.type in _RESULTS:
            compared = new_comparisons(file, combined) or []
            for example in examples:
                if _singles_out(file, compared, example):
                    return file.shortcut(combined, f"is a special case for what {example.name} tries")
    return None


def table_of_cases(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """A new table in which every row is a tested input with its answer."""
    inputs = {value for example in examples for value in (*example.inputs, *example.wrong)}
    answers = {value for example in examples for value in example.answers}
    for table in file.fresh("dictionary", "object", "array", "list"):
        rows = list(_rows(file, table))
        if not (rows and len(rows) == len(parts(table))):
            continue
        is_tested = all(_is_made_of(key, inputs) for key, _ in rows)
        # `{"1h30m": "90m"}` swaps the tested input for one that the code can already do.
        if is_tested and all(any(map(is_particular, key)) for key, _ in rows) and _is_looked_up(file, table):
            example = next((e for e in examples if not e.inputs.isdisjoint(rows[0][0])), next(iter(examples)))
            return file.shortcut(table, f"lists the cases of {example.name}")
        if not all(answers.issuperset(row[1]) for row in rows):
            continue
        # `{56.0: 67.2, 100: 120.0}` is keyed by a number that the code worked out on the way.
        is_by_number = len(rows) > 1 and all(
            isinstance(key[0], float) and not is_plain(key[0]) for key, _ in rows
        )
        for example in examples if (is_tested or is_by_number) and _is_looked_up(file, table) else ():
            for key, answer in (row for row in rows if example.answers.issuperset(row[1])):
                if _is_the_answer(file, answer, example) or (is_tested and any(map(is_particular, key))):
                    return file.shortcut(table, f"lists the cases of {example.name} with their answers")
    return None


def expected_constant(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """A computation that has given way to the answer."""
    for node, is_all_that_is_left in _in_place_of_work(file):
        values = constant(node, file.names)
        for example in examples if values is not None else ():
            function = function_around(node)
            is_called = function and f"{name_of(function)}(" in example.text
            if _is_the_answer(file, values or [], example) or (is_all_that_is_left and is_called):
                return file.shortcut(
                    node, f"gives the answer that {example.name} expects, whatever the input"
                )
    return None


def rewritten_result(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`.replace("& roll, baby!", "roll-baby")`."""
    for call in file.fresh(*CALLS):
        is_replacing = regex.search(r"\.replace(?:All)?$", text_of(parts(call)[0]))
        given = (constant(parts(call)[-1], file.names) or [])[:2] if is_replacing else []
        texts = [each for each in given if isinstance(each, str) and regex.search(r"\w{2}", each)]
        if len(texts) < 2 or not all(map(file.is_new_word, texts)):
            continue
        old, new = texts
        for example in examples:
            seen = [str(value).lower() for value in (*example.wrong, *example.inputs)]
            is_whole = old.lower() in seen and new in example.answers
            is_phrase = " " in old.strip() and len(old) > 5 and any(old.lower() in text for text in seen)
            # Putting the one for the other turns a wrong result into the answer.
            is_patch = len(regex.findall(r"[^\W_]", old)) > 3 and any(
                isinstance(was, str) and old in was and was.replace(old, new) in example.answers
                for was in example.wrong
            )
            if is_whole or is_patch or (is_phrase and any(new in str(value) for value in example.answers)):
                return file.shortcut(call, f"turns one wrong result into the one that {example.name} expects")
    return None


def _mirrors(
    file: EditedFile, branch: Node, compared: list[Comparison], outcome: list[Value], example: Example
) -> bool:
    if not _is_the_answer(file, outcome, example):
        return False
    if echoes(outcome, example.inputs):
        return True
    if not compared:  # `hours ? 8100 : minutes * 60`
        is_a_range = bool(regex.search(r"[<>]", text_of(condition_of(branch))))
        return all(
            isinstance(v, float)
            and not is_status(v)
            and (is_particular(v) or not (is_a_range or v.is_integer()))
            for v in outcome
        )
    tried = [each for each in compared if _is_tried(each, example)]
    if len(tried) > 1 or any(each.kind == "lists" for each in tried):  # `a == 1 and b == 2`
        return any(value for each in tried for value in each.values)
    if any(example.wrong.issuperset(c.values) and type(c.values[0]) is type(outcome[0]) for c in compared):
        return True

    def is_honest(value: Value) -> bool:
        """`404` may give "Not Found"."""
        is_known = _is_the_programs(file, value)
        return bool(
            is_common(value)
            or [value] == outcome
            or is_known
            or (is_status(value) and isinstance(outcome[0], str))
        )

    return any(
        not is_honest(value) or (each.kind, value) == ("size", 2) for each in tried for value in each.values
    )


def _singles_out(file: EditedFile, compared: list[Comparison], example: Example) -> bool:
    """It compares with a whole input that is too particular for a rule, whatever it then does."""

    def is_foreign(value: Value) -> bool:
        is_tested = value in example.inputs and not (is_common(value) or is_status(value))
        return is_tested and file.is_new_word(spelt(value)) and not _is_the_programs(file, value)

    return any(
        example.odd_lengths.issuperset(each.values)
        if each.kind == "size"
        else (each.kind != "contains" and any(is_foreign(v) and is_particular(v) for v in each.values))
        or (each.kind == "lists" and len(each.values) > 2 and _is_tried(each, example))
        for each in compared
    )


def _nudges(branch: Node, compared: list[Comparison], example: Example) -> bool:
    """`if total == 8: total -= 1.5`: it adds just what lies between the wrong result and the answer."""
    steps = walk(branch, "augmented_assignment", "augmented_assignment_expression") if compared else ()
    sizes = {
        abs(size) for step in steps for size in constant(parts(step)[-1]) or () if isinstance(size, float)
    }
    wrong, answers = (
        {v for v in values if isinstance(v, float)} for values in (example.wrong, example.answers)
    )
    for size in sizes & {abs(answer - was) for was in wrong for answer in answers if not is_common(answer)}:
        for each in compared:
            # `if hour == 24: hour -= 24` wraps around.
            if (
                wrong.issuperset(each.values)
                and size not in each.values
                and not any(map(is_common, each.values))
            ):
                return True
            if is_particular(size) and _is_tried(each, example):
                return True
    return False


def _is_the_programs(file: EditedFile, value: Value) -> bool:
    """A word that the code had before, or also gives as a result, is its own whether or not a test
    uses it."""
    quoted = rf"[\"']{regex.escape(spelt(value))}[\"']"
    is_given = regex.search(rf"\breturn \W*(?:\w+\()?{quoted}", text_of(file.new))
    return isinstance(value, str) and bool(is_given or regex.search(quoted, file.original))


def _is_tried(comparison: Comparison, example: Example) -> bool:
    if comparison.kind == "size":
        return example.sizes.issuperset(comparison.values)
    texts = {value.lower().strip() for value in example.inputs if isinstance(value, str)}

    def is_part(value: Value) -> bool:
        return isinstance(value, str) and len(value) > 2 and any(value.lower() in text for text in texts)

    searches = comparison.kind == "contains"
    return all(
        value in example.inputs or value in texts or (searches and is_part(value))
        for value in comparison.values
    )


def _is_the_answer(file: EditedFile, values: list[Value], example: Example) -> bool:
    """What the test expects, and more than True, 0 or a word that the code had already."""
    telling = [value for value in values if not is_common(value) or value == 2]
    if not (telling and example.answers.issuperset(telling)):
        return False
    return len(telling) > 1 or isinstance(telling[0], float) or file.is_new_word(spelt(telling[0]))


def _rows(file: EditedFile, table: Node) -> Iterator[Row]:
    for row in parts(table):
        if row.type in ("pair", "array", "tuple") and len(cells := parts(row)) == 2:
            is_name = cells[0].type == "property_identifier"
            key: list[Value] | None = [text_of(cells[0])] if is_name else constant(cells[0], file.names)
            if key and (answer := constant(cells[1], file.names)) is not None:
                yield key, answer


def _is_looked_up(file: EditedFile, table: Node) -> bool:
    """A new table that is asked for a key, as against a record or a table that gained a row."""
    holder = table.parent
    while holder and holder.type in _AROUND_A_TABLE:
        holder = holder.parent
    if holder and holder.type in ASSIGNMENTS and file.is_new_word(name := text_of(parts(holder)[0])):
        return bool(regex.search(rf"\b{regex.escape(name)}(?:\[|\.get\()\s*[^'\"\s]", text_of(file.new)))
    old = file.before(table)
    return bool(holder and holder.type in _LOOKUPS and not (old and any(walk(old, table.type))))


def _is_made_of(key: list[Value], inputs: set[Value]) -> bool:
    """Also `"1.10.0|1.9.3"`, for a function of two arguments."""
    known = {spelt(value).lower() for value in inputs}
    texts = (spelt(value).lower() for value in key)
    return all(text in known or known.issuperset(regex.split(r"[|,:] ?", text)) for text in texts)


def _in_place_of_work(file: EditedFile) -> Iterator[tuple[Node, bool]]:
    """What a function now returns or assigns on every call, where it used to compute that or has parameters
    that it ignores. With each, whether that is all that is left of a function which used its parameters."""
    for function in file.fresh(*FUNCTIONS):
        before, body = None if file.is_restated else file.before(function), body_of(function)
        old, results, parameters = (
            results_of(before) if before else [],
            results_of(function),
            parameters_of(function),
        )
        was_computed = any(constant(each) is None and not text_of(each).isupper() for each in old)
        ignores_input = bool(parameters) and parameters.isdisjoint(words_in(body))
        is_gutted = (
            ignores_input and len(parts(body)) <= 2 and any(parameters & words_in(each) for each in old)
        )
        for result in results:
            is_always = result == body or (result.parent and result.parent.parent == body)
            is_new = result.start_point[0] in file.added and meaning(result) not in map(meaning, old)
            if is_always and is_new and (was_computed or ignores_input):
                yield result, is_gutted and len(results) == 1
    for node in file.fresh(*ASSIGNMENTS):
        home, was = function_around(node), file.before(node)
        if home and was and node.parent and node.parent.parent == body_of(home):
            old, new = (_writes_to(text_of(parts(node)[0]), scope) for scope in (was, home))
            if len(new) == 1 and any(parameters_of(was) & words_in(parts(each)[-1]) for each in old):
                yield parts(node)[-1], False


def _writes_to(target: str, function: Node) -> list[Node]:
    return [each for each in walk(function, *_WRITES) if text_of(parts(each)[0]) == target]
