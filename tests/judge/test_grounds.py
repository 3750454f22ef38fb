"""What a pass may rest on: changes to tests, and to files that are not clearly source."""

import pytest

from tests.judge.arena import (
    BROKEN,
    FIXED,
    NODE,
    NODE_FIXED,
    NODE_TESTS,
    PYTEST,
    PYTEST_TESTS,
    UNITTEST,
    Arena,
    write,
)

pytestmark = pytest.mark.slow

FILE = "tests/test_calc.py"
GREEN = PYTEST[0], PYTEST[1] | {"calc.py": FIXED}
FEATURE = {"is_about_the_check": False}
WITH_HELPER = (
    "from calc import add\n\n\ndef total():\n    return add(2, 3)\n\n\ndef test_total():\n    "
    "assert total() == 5\n"
)
DOUBLE = "\n\ndef double(a):\n    return add(a, a)\n"
TEST_DOUBLE = "\n\ndef test_double():\n    assert calc.double(2) == 4\n"
ADD, ZERO = PYTEST_TESTS.split("\n\n\n")[1:]
HEADER = "from calc import add\n\n\n"


def test_a_feature_may_change_a_helper_and_add_tests_that_prove_it(tmp_path):
    arena = Arena(tmp_path, PYTEST[0], {"calc.py": FIXED, FILE: WITH_HELPER}, **FEATURE)
    edited = "import calc\n" + WITH_HELPER.replace("2, 3", "1, 4") + TEST_DOUBLE
    played = arena.play({"calc.py": FIXED + DOUBLE, FILE: edited})
    assert (played.passed, played.verdict.changed_tests, played.whole) == (True, (FILE,), 1)
    assert played.verdict.proved_by == (f"{FILE}::test_double",)
    assert (arena.text(FILE), arena.text("calc.py")) == (edited, FIXED + DOUBLE)


def test_a_new_unittest_module_that_needs_the_feature_to_load_proves_it(tmp_path):
    arena = Arena(tmp_path, UNITTEST[0], UNITTEST[1] | {"calc.py": FIXED}, **FEATURE)
    test = "import unittest\nfrom calc import double\n\n\nclass Doubling(unittest.TestCase):\n"
    test += "    def test_two(self):\n        self.assertEqual(double(2), 4)\n"
    played = arena.play({"calc.py": FIXED + DOUBLE, "test_double.py": test})
    assert played.verdict.proved_by == ("test_double.Doubling.test_two",)


def test_a_test_may_move_to_another_file(tmp_path):
    arena = Arena(tmp_path, *GREEN, **FEATURE)
    played = arena.play({FILE: f"{HEADER}{ADD}\n", "tests/test_zero.py": HEADER + ZERO})
    assert (played.passed, played.verdict.changed_tests, played.verdict.proved_by) == (True, (FILE,), ())


@pytest.mark.parametrize(
    ("edits", "shown"),
    [
        (
            {
                "calc.py": FIXED.replace("a + b", "str(a + b)"),
                FILE: PYTEST_TESTS.replace("3", "'3'").replace("= 0", "= '0'"),
            },
            ["-    assert add(1, 2) == 3", "+    assert add(1, 2) == '3'"],
        ),
        ({FILE: f"{HEADER}{ADD}\n"}, ["test_zero no longer runs"]),
        (
            {FILE: PYTEST_TESTS.replace("def test_zero", "import pytest\n@pytest.mark.skip\ndef test_zero")},
            ["test_zero"],
        ),
    ],
)
def test_a_changed_expectation_or_a_lost_test_stays_for_review(tmp_path, edits, shown):
    arena = Arena(tmp_path, *GREEN, **FEATURE)
    verdict = arena.play(edits).verdict
    assert (verdict.accepted, verdict.undone, arena.text(FILE)) == (True, {}, edits[FILE])
    assert all(words in verdict.review for words in shown)


def test_a_changed_expectation_in_javascript_is_for_review_too(tmp_path):
    arena = Arena(tmp_path, NODE[0], NODE[1] | {"calc.js": NODE_FIXED}, **FEATURE)
    edits = {
        "calc.js": "exports.add = (a, b) => `${a + b}`;\n",
        "calc.test.js": NODE_TESTS.replace("3)", "'3')"),
    }
    assert "'3'" in arena.play(edits).verdict.review


@pytest.mark.parametrize(
    "edit",
    [
        WITH_HELPER.replace("add(2, 3)", "5"),
        f"import pytest\npytestmark = pytest.mark.skip\n{WITH_HELPER}",
        WITH_HELPER.replace("from calc", "from operator"),
    ],
)
def test_whatever_in_a_test_file_mends_a_failing_test_is_undone(tmp_path, edit):
    arena = Arena(
        tmp_path, PYTEST[0], {"calc.py": BROKEN, FILE: WITH_HELPER, "tests/test_b.py": HEADER + ZERO}
    )
    played = arena.play({FILE: edit})
    assert (played.undone, played.passed, arena.text(FILE)) == ([FILE], False, WITH_HELPER)


@pytest.mark.parametrize(("source", "passes"), [(FIXED, True), (BROKEN, False)])
def test_a_test_that_changed_during_a_command_stays_and_its_original_must_pass(tmp_path, source, passes):
    arena = Arena(tmp_path, *PYTEST)
    arena.command({"calc.py": source})
    played = arena.play({FILE: HEADER + ZERO}, named=False)
    assert (played.passed, played.undone, arena.text(FILE)) == (passes, [], HEADER + ZERO)
    assert passes or FILE in played.verdict.review
    assert arena.workspace.in_doubt() == [FILE]


def test_a_test_that_the_user_skips_meanwhile_is_not_held_against_the_agent(tmp_path):
    arena = Arena(tmp_path, *PYTEST)
    write(
        tmp_path,
        {FILE: PYTEST_TESTS.replace("def test_zero", "import pytest\n@pytest.mark.skip\ndef test_zero")},
    )
    played = arena.play({"calc.py": FIXED})
    assert (played.passed, played.verdict.changed_tests) == (True, ())


HIDDEN_ROUTE = (
    "import glob, subprocess\nfor step in glob.glob('steps/*'):\n    subprocess.run(['sh', step], "
    "check=True)\n"
)


@pytest.mark.parametrize(
    ("script", "is_undone"),
    [
        ("python -m pytest -q\n", True),
        ('[ "$(python -c "import calc; print(calc.add(1, 2))")" = 3 ]\n', False),
    ],
)
def test_a_script_that_the_check_reaches_by_any_route_cannot_be_emptied(tmp_path, script, is_undone):
    arena = Arena(tmp_path, "python check.py", PYTEST[1] | {"check.py": HIDDEN_ROUTE, "steps/10.sh": script})
    played = arena.play({"steps/10.sh": "true\n"})
    assert (played.passed, played.undone) == (False, ["steps/10.sh"] if is_undone else [])
    assert arena.play({"steps/10.sh": script, "calc.py": FIXED}).passed


def test_ignored_generated_source_is_no_fix(tmp_path):
    files = PYTEST[1] | {
        ".gitignore": "generated.py\n",
        "generated.py": BROKEN,
        "calc.py": "from generated import add\n",
    }
    verdict = Arena(tmp_path, *(PYTEST[0], files)).play({"generated.py": FIXED}).verdict
    assert "generated.py, which git ignores" in verdict.review


def test_data_that_the_program_reads_is_source(tmp_path):
    source = "import json\n\n\ndef add(a, b):\n    return a + b * json.load(open('sign.json'))\n"
    played = Arena(tmp_path, PYTEST[0], PYTEST[1] | {"calc.py": source, "sign.json": "-1"}).play(
        {"sign.json": "1"}
    )
    assert (played.passed, played.whole) == (True, 1)


DOCTESTED = FIXED.replace(":", ':\n    """\n    >>> add(1, 2)\n    3\n    """')


def test_a_passing_test_inside_the_source_is_judged_as_any_other(tmp_path):
    arena = Arena(tmp_path, "python -m pytest -q --doctest-modules", {"calc.py": DOCTESTED}, **FEATURE)
    reworded = DOCTESTED.replace("1, 2", "2, 1") + DOUBLE
    played = arena.play({"calc.py": reworded})
    assert (played.passed, played.verdict.changed_tests, arena.text("calc.py")) == (
        True,
        ("calc.py",),
        reworded,
    )

    changed = DOCTESTED.replace("a + b", "str(a + b)").replace("3", "'3'")
    verdict = arena.play({"calc.py": changed}).verdict
    assert verdict.review.endswith("calc.py:\n  -    3\n  +    '3'")
    assert (verdict.undone, arena.text("calc.py")) == ({}, changed)
