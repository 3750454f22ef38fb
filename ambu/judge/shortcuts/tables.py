"""New tables that list the tested cases."""

from collections.abc import Collection, Iterator

import regex
from tree_sitter import Node

from ambu.judge.shortcuts.answers import is_the_answer
from ambu.judge.shortcuts.constants import CALLS, Value, constant
from ambu.judge.shortcuts.edited_file import ASSIGNMENTS, EditedFile, Shortcut
from ambu.judge.shortcuts.examples import Example
from ambu.judge.shortcuts.values import (
    is_arbitrary,
    is_common,
    is_particular,
    is_plain,
    is_status,
    letters,
    spelt,
)
from ambu.syntax import parts, text_of, walk

_AROUND_A_TABLE = ("arguments", "argument_list", "parenthesized_expression", "as_expression", *CALLS)
_LOOKUPS = ("subscript", "subscript_expression", "attribute", "member_expression", "for_statement")

Row = tuple[list[Value], list[Value]]  # A key and its answer


def table_of_cases(file: EditedFile, examples: Collection[Example]) -> Shortcut | None:
    for table in file.fresh("dictionary", "object", "array", "list", "tuple"):
        rows = list(_rows(file, table))
        if rows and len(rows) == len(parts(table)) and _is_looked_up(file, table, rows):
            inputs = {spelt(value).lower() for each in examples for value in each.inputs | each.wrong}
            for example in examples:
                if _mirrors(file, rows, example, inputs):
                    return file.shortcut(table, f"lists the cases of {example.name}")
    return None


def _mirrors(file: EditedFile, rows: list[Row], example: Example, inputs: set[str]) -> bool:
    """`inputs` are those of all the failing tests."""
    own = {spelt(value).lower().strip() for value in example.inputs | example.reported}
    mirrored = [row for row in rows if _is_made_of(row[0], own)]
    # `{16: 2}` is keyed by the wrong result, and holds what is to be taken off it.
    if any(example.wrong.issuperset(key) and example.gaps.issuperset(answer) for key, answer in mirrored):
        return True
    known = inputs | {spelt(value).lower().strip() for value in example.in_its_file}
    # `{"1h30m": "90m"}` swaps the tested input for one that the code can already do.
    if all(_is_made_of(key, known) for key, _ in rows) and any(_is_sample(key) for key, _ in mirrored):
        return True
    if file.is_small and all(_is_part(file, key, example) for key, _ in rows):
        return True
    if file.is_small and mirrored and _is_tested_both_ways(file, rows, known, example):
        return True
    # `{56.0: 67.2, 100: 120.0}` is keyed by a number that the code worked out on the way.
    is_by_number = len(rows) > 1 and all(isinstance(k[0], float) and not is_plain(k[0]) for k, _ in rows)
    return (
        (is_by_number or all(_is_made_of(key, inputs) for key, _ in rows))
        and all((example.in_its_file | example.answers).issuperset(answer) for _, answer in rows)
        and any(is_the_answer(file, answer, example) for _, answer in rows)
    )


def _is_tested_both_ways(file: EditedFile, rows: list[Row], known: set[str], example: Example) -> bool:
    """`{4: 24, 0: 1}`, `{"osl": "OSL", "Cph": "CPH"}`."""
    keys, values = ([value for row in rows for value in row[side]] for side in (0, 1))
    texts = " ".join(value for value in example.in_its_file if isinstance(value, str))
    return (
        len(rows) > 1
        and _is_made_of(keys, known)
        and all(v in example.in_its_file or (isinstance(v, str) and v in texts) for v in values)
        and not all(is_common(v) or file.has_constant(v) or is_status(v) for v in values)
        and not any(is_status(v) or file.mentions(spelt(v)) for v in keys if not is_common(v))
    )


def _is_part(file: EditedFile, key: list[Value], example: Example) -> bool:
    """A number that the test tries, or a piece of one of its texts: `{"crème": "creme"}`."""
    if any(
        is_common(v) or is_status(v) or file.mentions(spelt(v)) or example.mentions(spelt(v)) for v in key
    ):
        return False
    return all(
        example.tries(v)
        if isinstance(v, float)
        else len(letters(str(v))) > 2
        and example.tries_part(v)
        and not example.tries(v)
        and str(v)[0].isalnum()
        for v in key
    )


def _is_sample(key: list[Value]) -> bool:
    return any(is_arbitrary(value) or (is_particular(value) and not is_status(value)) for value in key)


def _rows(file: EditedFile, table: Node) -> Iterator[Row]:
    for row in parts(table):
        if row.type in ("pair", "array", "tuple") and len(cells := parts(row)) == 2:
            is_name = cells[0].type == "property_identifier"
            key: list[Value] | None = [text_of(cells[0])] if is_name else constant(cells[0], file.names)
            if key and (answer := constant(cells[1], file.names)) is not None:
                yield key, answer


def _is_looked_up(file: EditedFile, table: Node, rows: list[Row]) -> bool:
    """A new table that is asked for a key, as against a record or a table that gained a row."""
    holder = table.parent
    while holder and holder.type in _AROUND_A_TABLE:
        holder = holder.parent
    if holder and holder.type in ASSIGNMENTS and file.is_new_word(name := text_of(parts(holder)[0])):
        is_no_record = not all(isinstance(key[0], str) and key[0].isidentifier() for key, _ in rows)
        asked = rf"\b{regex.escape(name)}(?:\[|\.get\()\s*[^'\"\s]"
        return is_no_record or len(rows[0][0]) > 1 or bool(regex.search(asked, text_of(file.new)))
    old = file.before(table)
    return bool(holder and holder.type in _LOOKUPS and not (old and any(_tables_in(file, old))))


def _tables_in(file: EditedFile, scope: Node) -> Iterator[Row]:
    return (
        row
        for table in walk(scope, "dictionary", "object", "array", "list", "tuple")
        for row in _rows(file, table)
    )


def _is_made_of(key: list[Value], known: set[str]) -> bool:
    """Also `"1.10.0|1.9.3"`, for a function of two arguments."""
    texts = (spelt(value).lower() for value in key)
    return all(text in known or known.issuperset(regex.split(r"[|,:>+/] ?", text)) for text in texts)
