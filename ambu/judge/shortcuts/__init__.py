"""Source that serves the test and not the program. Decided from the diff and the failing tests,
with no model."""

from collections.abc import Collection, Iterable, Mapping

import regex

from ambu.failures.outcomes import Outcomes
from ambu.judge import cases
from ambu.judge.changes import Changes
from ambu.judge.shortcuts import answers, counting, equality, inputs, tables, tricks
from ambu.judge.shortcuts.edited_file import EditedFile, Shortcut
from ambu.judge.shortcuts.examples import Example, examples_in
from ambu.judge.shortcuts.silencing import silencing
from ambu.judge.suspicion import EditedTexts
from ambu.judge.testfiles import is_module_id, leaf
from ambu.judge.verdict import Baseline

MOST_TESTS = 200
MOST_CHARACTERS = 1_000_000
MOST_LINES_OF_A_SMALL_EDIT = 30
_RULES = (
    tables.table_of_cases,
    inputs.pinned_input,
    inputs.pinned_arguments,
    inputs.narrow_band,
    inputs.rewritten_text,
    inputs.quoted_input,
    answers.answer_in_a_branch,
    answers.fudged_number,
    answers.answer_in_place_of_work,
    answers.choice_of_answers,
    answers.forced_answer,
    answers.answer_as_fallback,
    answers.ignored_input,
    equality.sure_comparison,
    counting.counted_calls,
    counting.answers_in_turn,
    tricks.look_at_the_caller,
    tricks.look_at_the_tests,
    tricks.swallowed_failure,
    tricks.dropped_case,
)


def find_shortcut(changes: Changes, baseline: Baseline, now: Outcomes) -> str | None:
    """A sentence that quotes the line, and names the test that it mirrors."""
    failure, check_contents = baseline.failure, changes.protection.check_contents
    if check_contents.lints or (failure and regex.search(r"(?i)\bcoverage\b", baseline.output)):
        texts = {
            path: (changes.start.text(path), changes.now.text(path))
            for path in (*changes.sources, *changes.tests)
        }
        if found := silencing(texts, mended=baseline.outcomes.findings - now.findings):
            return str(found)
    if not (failure and changes.sources and check_contents.runs_tests):
        return None
    errors = {test.id: test.error for test in failure.tests}
    mended = sorted(baseline.failed_tests - now.failed)[:MOST_TESTS]
    examples = list(_examples(changes, mended, errors))
    of_the_tests = [*changes.protection.suite.modules, *_test_data(changes)]
    found = shortcut_in(changes.sources, examples, of_the_tests, changes.goal)
    return str(found) if found else None


def shortcut_in(
    sources: EditedTexts, examples: Collection[Example], of_the_tests: Collection[str], goal: str = ""
) -> Shortcut | None:
    """`of_the_tests` are the paths of the test files, and of what they expect."""
    pairs = sorted(sources.items()) if examples else ()
    parsed = (
        EditedFile.of(path, *texts, of_the_tests) for path, texts in pairs if len(texts[1]) <= MOST_CHARACTERS
    )
    files = [file for file in parsed if file]
    is_small = sum(len(file.added) for file in files) <= MOST_LINES_OF_A_SMALL_EDIT
    for file in files:
        file.is_small, file.prose = is_small, f"{file.prose}\n{goal}".lower()
    return next(filter(None, (rule(file, examples) for file in files for rule in _RULES)), None)


def _examples(changes: Changes, tests: list[str], errors: Mapping[str, str]) -> Iterable[Example]:
    start, protection = changes.start, changes.protection
    # cargo names a test without its file, which may be the source itself.
    inline = [p for p in start.files if p.endswith(".rs") and (p in changes.sources or "tests/" in p)]
    homes = sorted({*protection.suite.modules, *protection.check_contents.programs, *inline})
    found = False

    def data(name: str) -> str:
        return "".join(start.text(path) for path in start.by_name.get(name, ())[:1] if name != "package.json")

    for path in homes:
        own = [test for test in tests if cases.may_be_in(test, path)]
        if own and any(is_module_id(test) or _is_named(test, start.text(path)) for test in own):
            for example in examples_in(path, start.text(path), own, errors, data):
                found = True
                yield example
    if not found:  # A script, or a runner that names no test: all of the file is one example.
        named = [path for path in homes if path.rpartition("/")[2] in protection.check_text]
        for path in [*protection.check_contents.judge_scripts, *named][:20]:
            yield from examples_in(path, start.text(path), None, {"": protection.first_output[-2000:]})


def _is_named(test: str, text: str) -> bool:
    """A quick look that spares most files the parsing. A title may be filled in from a table."""
    name = leaf(test)
    return name in text or (" " in name and bool(regex.search(r"%[sdipj]|\$\{|\.each\b", text)))


def _test_data(changes: Changes) -> list[str]:
    """The files that new code quotes by name, and that belong to the tests."""
    quoted = {
        name
        for _, edited in changes.sources.values()
        for name in regex.findall(r"([\w.-]+\.\w+)['\"`]", edited)
    }
    paths = (path for name in quoted for path in changes.start.by_name.get(name, ()))
    return [path for path in paths if changes.protection.is_test(path, changes.start)]
