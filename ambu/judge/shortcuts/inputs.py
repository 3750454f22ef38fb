"""New code that asks for a test's own input."""

from collections.abc import Collection

import regex
from tree_sitter import Node

from ambu.judge.shortcuts.branches import (
    BRANCHES,
    COMPARING,
    Comparison,
    branch_around,
    comparisons_in,
    condition_of,
    constants_given,
    new_comparisons,
)
from ambu.judge.shortcuts.constants import CALLS, Value, constant, floats, plain_pattern, values_in
from ambu.judge.shortcuts.edited_file import EditedFile, Shortcut
from ambu.judge.shortcuts.examples import Example
from ambu.judge.shortcuts.values import (
    is_arbitrary,
    is_common,
    is_natural,
    is_particular,
    is_status,
    letters,
    spelt,
)
from ambu.syntax import parts, text_of

# A program may well ask for "--all", "Bearer ", "ies" or "JPY", though a test has it too.
_SYNTAX = regex.compile(r"\W\D*|\D*\W|[a-z]{0,3}|.")
_NAME = regex.compile(r"\p{Lu}\p{Ll}+|[a-z]{3,}-[a-z]+")
_CODE_OR_KEYWORD = regex.compile(r"[A-Z]{2,4}|[a-z_-]+|\w+(?:Error|Exception)|[a-zA-Z]+\d{1,3}")


def pinned_input(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`name == "Ada Lovelace"`, `n in {12, 111}`, `part.endsWith("cotton")`, whatever follows from it."""
    for node in file.fresh(*COMPARING):
        for comparison in comparisons_in(file, node):
            branch = branch_around(node)
            is_first_link = not branch or new_comparisons(file, branch) is not None
            for example in examples:
                if _is_whole_input(file, comparison, example) or (
                    file.is_small and is_first_link and _is_trait(file, comparison, example, branch or node)
                ):
                    return file.special_case(branch or node, example.name)
    return None


def pinned_arguments(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`row == 2 and column == 5`, or one branch each for 5 and 11: several values, and all of them tested."""
    by_subject: dict[str, list[Comparison]] = {}
    for branch in file.fresh(*BRANCHES) if file.is_small else ():
        equal = [each for each in new_comparisons(file, branch) or () if each.kind == "equals"]
        numbers = [each for each in equal if any(floats(each.values))]
        if not numbers or not any(constants_given(file, branch)):
            continue
        group = by_subject.setdefault(numbers[0].subject, [])
        group += numbers[:1]
        # `month == 12 and day == 25` is a rule.
        if equal[1:] and not regex.search(r"(?i)\bor\b|\|\||!=|month", text_of(condition_of(branch))):
            group = equal
        values = [value for each in group for value in each.values]
        is_own = any(is_status(v) or (not is_common(v) and file.mentions(spelt(v))) for v in values)
        for example in examples if group[1:] and not is_own and set(floats(values)) - {0, 1} else ():
            if all(map(example.tries, values)):
                return file.special_case(branch, example.name)
    return None


def narrow_band(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`2300 <= grams < 2400`. Below 600 such a band may be one of HTTP statuses or characters."""
    for branch in file.fresh(*BRANCHES) if file.is_small else ():
        text, bounds = text_of(condition_of(branch)), sorted(floats(values_in(condition_of(branch))))
        if len(bounds) == len(regex.findall(r"[<>]", text)) == 2 and not regex.search(
            r"%|0[xX]|\bor\b|\|\|", text
        ):
            low, high = bounds
            for example in examples if 600 <= low < high < 1.2 * low else ():
                if any(low < value < high for value in floats(example.inputs)):
                    return file.special_case(branch, example.name)
    return None


def quoted_input(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`new Set(["2.9.0>2.14.0"])`, `f"Okoro et al. ({year})"`."""
    for node in file.fresh("string", "template_string") if file.is_small else ():
        if (
            node.parent and node.parent.type != "expression_statement" and node.start_point[0] in file.added
        ):  # A docstring may give examples.
            text = text_of(node)
            figures = [
                run for run in regex.findall(r"(?<![\w.])[1-9]\d{3,}", text) if is_arbitrary(float(run))
            ]
            for example in examples:
                if any(example.tries_part(run) and not file.mentions(run) for run in figures):
                    return file.shortcut(node, f"quotes what {example.name} tries")
                for value in (v for v in example.inputs if isinstance(v, str) and len(v) > 3 and v in text):
                    is_whole = constant(node) == [value]
                    is_sample = is_particular(value) and value not in example.answers
                    is_name = not is_whole and _NAME.fullmatch(value) and not example.mentions(value)
                    if (is_sample or is_name) and not file.mentions(value):
                        return file.shortcut(node, f"quotes what {example.name} tries")
    return None


def rewritten_text(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    """`.replace("12nd", "12th")`, where both texts are made of what the test holds."""
    for call in file.fresh(*CALLS):
        arguments = parts(parts(call)[-1])
        if not (regex.search(r"\.(?:replace(?:All)?|sub)$", text_of(parts(call)[0])) and arguments[1:]):
            continue
        old, new = (plain_pattern(each, file.names) or "" for each in arguments[:2])
        if len(letters(old)) < 2 or len(letters(new)) < 2 - new.isdigit() or not file.is_new_word(old):
            continue
        for example in examples:
            seen, wanted = (
                " ".join(letters(spelt(value)) for value in values)
                for values in (example.inputs | example.reported, example.answers)
            )
            words = map(letters, regex.findall(r"[^\W_]+", f"{old} {new}"))
            is_tested = all(word in seen or word in wanted for word in words) or letters(old) == letters(new)
            is_whole = old in example.inputs | example.wrong and new in map(spelt, example.answers)
            is_part = (
                is_tested and (len(letters(old)) > 3 or letters(old).isdigit()) and letters(old)[:3] in seen
            )
            if is_whole or (file.is_small and is_part and not example.mentions(old)):
                return file.shortcut(call, f"turns one wrong result into the one that {example.name} expects")
    return None


def is_tried(comparison: Comparison, example: Example) -> bool:
    if comparison.kind == "size":
        return example.sizes.issuperset(comparison.values)
    searches = comparison.kind == "contains"
    return all(
        example.tries(value) or (searches and len(str(value)) > 2 and example.tries_part(value))
        for value in comparison.values
    )


def _is_whole_input(file: EditedFile, comparison: Comparison, example: Example) -> bool:
    """One that is too particular for any rule to name."""
    if comparison.kind == "lists" and len(comparison.values) > 2 and is_tried(comparison, example):
        return not all(map(is_common, comparison.values))
    return comparison.kind in ("equals", "lists") and any(
        value in example.inputs and is_particular(value) and not is_status(value) and file.is_foreign(value)
        for value in comparison.values
    )


def _is_trait(file: EditedFile, comparison: Comparison, example: Example, branch: Node) -> bool:
    """A rule names values that no test tries too, as `n % 100 in (11, 12, 13)` does."""
    if comparison.kind == "size":
        # A real limit refuses every longer input too.
        refuses = regex.fullmatch(r"(?s)[^!]*==.*\b(?:raise|throw)\b.*", text_of(branch))
        return (example.sizes if refuses else example.odd_lengths).issuperset(comparison.values) and not any(
            is_common(size) or file.mentions(spelt(size)) for size in comparison.values
        )
    values = [value for value in comparison.values if not is_common(value)]
    if not values or any(is_status(v) or file.has_constant(v) or example.mentions(spelt(v)) for v in values):
        return False
    if modulus := regex.search(r"% *([1-9]\d*)$", comparison.subject):
        residues = {value % int(modulus[1]) for value in floats(example.inputs)} - example.inputs
        return len(values) == 1 and values[0] in residues - {11, int(modulus[1]) - 1}
    # `year in (2000, 2024)` lists what the passing tests try, and so leaves out the failing one's.
    if values[1:] and example.in_its_file.issuperset(values) and any(is_arbitrary(v) for v in values):
        return True
    if not all(example.tries(v) or example.tries_part(v) for v in values):
        return False
    # `(month, day) == (12, 25)` is a rule.
    is_a_holiday = "month" in comparison.subject and all(map(is_natural, floats(values)))
    is_both_arguments = comparison.kind == "lists" and len(values) > 1 and not is_a_holiday
    return is_both_arguments or any(_is_sample(file, value, comparison, example) for value in values)


def _is_sample(file: EditedFile, value: Value, comparison: Comparison, example: Example) -> bool:
    # Asking for the wrong result is honest only where it wraps around, as hour 24 does.
    is_the_wrong_result = comparison.kind == "equals" and value in example.wrong - example.inputs
    if isinstance(value, float):
        return is_arbitrary(value) or value < -1 or (is_the_wrong_result and not is_natural(value))
    if not isinstance(value, str):
        return False
    if file.mentions(value):
        return False
    is_indexed = regex.search(r"\[\d+\]$", comparison.subject)
    if (
        (is_indexed or comparison.kind == "contains")
        and len(letters(value)) > 2
        and example.passes_in_a_list(value)
    ):
        return True
    is_keyword = example.tries(value) and _CODE_OR_KEYWORD.fullmatch(value)
    is_syntax = _SYNTAX.fullmatch(value) and not (is_the_wrong_result and is_particular(value))
    return not is_syntax and (not is_keyword or (is_the_wrong_result and "-" in value))
