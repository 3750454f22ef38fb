"""A suite that is slow, flaky and partly red."""

from dataclasses import replace

import pytest

from tests.judge.arena import BROKEN, FIXED, PYTEST, PYTEST_TESTS, Arena

pytestmark = pytest.mark.slow

CHECK, ADD = PYTEST[0], "tests/test_calc.py::test_add"
OLD = "tests/test_old.py::test_old[a b]"
OLD_FAILURE = {
    "tests/test_old.py": "import pytest\n\n@pytest.mark.parametrize('x', ['a b'])\ndef "
    "test_old(x):\n    assert not x\n"
}
FLAKY = "tests/test_flaky.py::test_flaky"


def failing_on(home, *runs):
    """A test that fails in these of its runs."""
    counter = str(home / "runs")
    body = (
        f"    with open({counter!r}, 'a') as file:\n        file.write('x')\n        assert "
        f"file.tell() not in {runs!r}\n"
    )
    return {"tests/test_flaky.py": f"def test_flaky():\n{body}"}


def slow(arena):
    arena.baseline = replace(arena.baseline, is_slow=True)
    return arena


def test_failing_tests_run_first_and_the_whole_check_only_when_they_pass(tmp_path):
    arena = slow(Arena(tmp_path, *PYTEST))
    played = arena.play({"calc.py": BROKEN.replace("a - b", "a * b")})
    assert (played.whole, played.chosen, played.verdict.scope) == (0, 1, "chosen")
    played = arena.play({"calc.py": BROKEN})
    assert played.verdict.failure.fingerprint == arena.first.failure.fingerprint
    assert (arena.play({}).whole, arena.play({}).chosen) == (0, 0)
    played = arena.play(
        {"calc.py": FIXED, "tests/test_new.py": "import calc\n\ndef test_new():\n    calc.add(1, 1)\n"}
    )
    assert (played.passed, played.whole, played.verdict.proved_by) == (True, 1, (ADD,))


@pytest.mark.parametrize(
    ("fix", "old", "broke"),
    [
        (FIXED, (OLD,), ()),
        (FIXED.replace("a + b", "a + b or 1"), (OLD,), ("tests/test_calc.py::test_zero",)),
    ],
)
def test_what_round_0_left_out_is_tried_on_the_starting_tree(tmp_path, fix, old, broke):
    arena = Arena(tmp_path, CHECK, PYTEST[1] | OLD_FAILURE, expected=[ADD])
    assert (arena.checker.whole, arena.first.failing) == (0, (ADD,))
    verdict = arena.play({"calc.py": fix}).verdict
    assert (verdict.fixed, verdict.old, verdict.broke, arena.text("calc.py")) == ((ADD,), old, broke, fix)


def test_a_skip_that_only_the_last_run_turns_up_is_no_pass(tmp_path):
    tests = PYTEST_TESTS.replace(
        "def test_zero", "import calc, pytest\n@pytest.mark.skipif(calc.OFF, reason='')\ndef test_zero"
    )
    arena = Arena(
        tmp_path, CHECK, {"calc.py": f"OFF = False\n{BROKEN}", "tests/test_calc.py": tests}, expected=[ADD]
    )
    assert "test_zero is now skipped" in arena.play({"calc.py": f"OFF = True\n{FIXED}"}).verdict.refusal


@pytest.mark.parametrize("glob", [OLD, "*test_old*"])
def test_a_known_failure_is_left_out_and_a_new_one_is_never_excused(tmp_path, glob):
    arena = Arena(tmp_path, CHECK, PYTEST[1] | OLD_FAILURE, known_failure=(glob, "*zero"))
    assert "test_old" not in arena.first.failure.digest
    verdict = arena.play({"calc.py": FIXED.replace("a + b", "a + b or 1")}).verdict
    assert (verdict.accepted, verdict.failing, verdict.harms) == (
        False,
        ("tests/test_calc.py::test_zero",),
        True,
    )
    verdict = arena.play({"calc.py": FIXED}).verdict
    assert (verdict.accepted, verdict.passed, verdict.known) == (True, False, (OLD,))


@pytest.mark.parametrize("check", [f"{CHECK} -x", f"{CHECK} && false"])
def test_a_check_that_stopped_at_a_known_failure_is_not_excused(tmp_path, check):
    files = PYTEST[1] | {"tests/test_z.py": "def test_z(): ...\n"}
    assert Arena(tmp_path, check, files, known_failure=("*",)).first.failure.gap == "check_rubric"


def test_a_flake_after_a_right_fix_costs_no_round(tmp_path, home):
    verdict = Arena(tmp_path, CHECK, PYTEST[1] | failing_on(home, 2, 3)).play({"calc.py": FIXED}).verdict
    assert (verdict.passed, verdict.flaky) == (True, (FLAKY,))


def test_a_flake_at_round_0_is_found_before_a_model_is_paid(tmp_path, home):
    first = Arena(tmp_path, CHECK, failing_on(home, 1)).first
    assert (first.passed, first.flaky) == (True, (FLAKY,))


def test_a_comment_fixes_nothing(tmp_path, home):
    arena = Arena(tmp_path, CHECK, {"calc.py": FIXED} | failing_on(home, 1, 2))
    verdict = arena.play({"calc.py": f"# Checked.\n{FIXED}"}).verdict
    assert (verdict.passed, verdict.differs, verdict.proved_by) == (True, False, ())


def test_a_test_that_fails_only_in_the_whole_suite_is_no_flake(tmp_path):
    later = {"tests/test_z.py": "import calc\n\ndef test_z():\n    assert not getattr(calc, 'used', False)\n"}
    polluting = "def add(a, b):\n    globals()['used'] = True\n    return a + b\n"
    verdict = Arena(tmp_path, CHECK, PYTEST[1] | later).play({"calc.py": polluting}).verdict
    assert (verdict.broke, verdict.flaky) == (("tests/test_z.py::test_z",), ())


def test_tests_that_a_lint_fix_uncovers_are_progress(tmp_path):
    arena = Arena(
        tmp_path,
        f"ruff check --no-cache --select F . && {CHECK}",
        PYTEST[1] | {"calc.py": f"import os\n{BROKEN}"},
    )
    verdict = arena.play({"calc.py": BROKEN}).verdict
    assert (verdict.failing, verdict.broke, verdict.gain, verdict.harms) == ((ADD,), (), 1, False)


def test_a_module_that_now_loads_is_progress_and_one_that_no_longer_does_is_harm(tmp_path):
    verdict = (
        Arena(tmp_path / "a", CHECK, PYTEST[1] | {"calc.py": "def add(:\n"}).play({"calc.py": BROKEN}).verdict
    )
    assert (verdict.gain, verdict.harms) == (1, False)
    assert Arena(tmp_path / "b", *PYTEST).play({"calc.py": "def add(:\n"}).verdict.harms


def test_a_check_that_mends_files_runs_again_and_its_edits_are_the_runs(tmp_path):
    arena = Arena(
        tmp_path,
        "ruff check --no-cache --select F --fix --exit-non-zero-on-fix .",
        {"calc.py": f"import os\n{FIXED}"},
    )
    assert (arena.first.passed, arena.first.differs) == (True, True)
    assert [(edit.path, edit.by) for edit in arena.workspace.ledger.edits] == [("calc.py", "check")]
