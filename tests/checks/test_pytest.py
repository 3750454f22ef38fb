"""Outcomes, chosen tests and planted failures, on real pytest."""

import pytest

from tests.checks.projects import checker, write

SUITE = {
    "calc.py": """\
        def add(a, b):
            return a - b

        def double(a):
            return a * 2
        """,
    "test_calc.py": """\
        import pytest, calc

        def test_add():
            assert calc.add(2, 3) == 5

        @pytest.mark.parametrize("n", [1, "a b"])
        def test_double(n):
            assert calc.double(n) == n + n

        @pytest.mark.xfail
        def test_later():
            assert False
        """,
    "test_other.py": """\
        open("collected_other", "w").close()

        def test_old():
            raise OSError("an old failure")

        def test_fine():
            pass
        """,
}
ADD, OLD, FINE = "test_calc.py::test_add", "test_other.py::test_old", "test_other.py::test_fine"
DOUBLES = {"test_calc.py::test_double[1]", "test_calc.py::test_double[a b]"}


@pytest.fixture
def root(tmp_path):
    return write(tmp_path, SUITE)


@pytest.mark.parametrize(
    "command",
    [
        "pytest",
        "pytest -qq --tb=no -rN -W error",
        "pytest -q 2>&1 | grep -v Warning",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest",
        pytest.param("pytest -n 2", marks=pytest.mark.slow),
    ],
)
def test_every_outcome_is_known(root, command):
    run = checker(root, command).run()
    outcomes = run.outcomes
    assert (outcomes.passed, outcomes.skipped) == ({*DOUBLES, FINE}, {"test_calc.py::test_later"})
    assert outcomes.failed == {test.id for test in run.failure.tests} == {ADD, OLD}
    assert (run.passed, outcomes.complete, outcomes.names_all, outcomes.unrun) == (False, True, True, set())
    assert ("test_calc.py", 4) in run.failure.sites


def test_a_stopped_run_is_incomplete_and_a_chosen_one_does_not_stop(root):
    check = checker(root, "pytest -x")
    outcomes = check.run().outcomes
    assert (outcomes.complete, outcomes.names_all, OLD in outcomes.unrun) == (False, True, True)
    assert check.run_tests([ADD, OLD]).outcomes.failed == {ADD, OLD}


def test_a_chosen_run_collects_only_its_files_and_fails_as_the_whole_does(root):
    check = checker(root, "pytest -q")
    chosen = check.run_tests([ADD, "test_calc.py::test_gone"])
    assert not (root / "collected_other").exists()
    assert (chosen.outcomes.failed, chosen.outcomes.passed) == ({ADD}, set())
    whole = check.run()
    known = check.without(whole, [OLD])
    assert known.failure.fingerprint == chosen.failure.fingerprint != whole.failure.fingerprint
    assert "old" not in repr(known.failure).replace("folder", "")
    assert check.without(whole, [OLD, ADD]).failure is None


def test_tests_that_are_gone_neither_pass_nor_fail(root):
    run = checker(root, "pytest -q").run_tests(["test_gone.py::test_it"])
    assert (run.passed, run.failure) == (False, None)


def test_a_test_that_may_be_another_targets_is_not_called_gone(root):
    check = checker(root, "pytest -q", "./more-tests")
    assert check.run_tests(["elsewhere"]) is None
    assert check.run_tests([FINE]).passed


def test_a_file_stands_for_its_tests_and_the_rest_can_be_listed(root):
    outcomes = checker(root, "pytest -k 'not later'").run_tests(["test_other.py"], collect_all=True).outcomes
    assert (outcomes.failed, outcomes.passed, outcomes.unrun) == ({OLD}, {FINE}, {ADD, *DOUBLES})
    assert outcomes.names_all


def test_what_follows_the_tests_waits_for_the_whole_check(root):
    check = checker(root, "pytest -q && touch deployed")
    assert not check.run().outcomes.complete
    assert check.run_tests([FINE]).passed
    assert not (root / "deployed").exists()


def test_a_planted_failure_is_reported_and_kept_out_of_the_cache(root):
    check = checker(root, "pytest -q")
    assert (check.can_plant, check.cached_failures()) == (True, [])
    check.run()
    assert check.run_tests([FINE, *DOUBLES], plant=[FINE]).outcomes.failed == {FINE}
    assert sorted(check.cached_failures()) == [ADD, OLD]


def test_a_traced_test_gives_the_lines_that_it_ran(root):
    executed = checker(root, "pytest").run_tests([ADD, FINE], trace=True).executed
    assert executed == {ADD: {"calc.py": {2}, "test_calc.py": {4}}, FINE: {"test_other.py": {7}}}


def test_ids_are_redacted_and_can_still_be_chosen(root):
    check = checker(root, "pytest", redact=lambda text: text.replace("a b", "***"))
    assert "a b" not in repr(check.run())
    assert check.run_tests(["test_calc.py::test_double[***]"]).outcomes.passed == {
        "test_calc.py::test_double[***]"
    }


@pytest.mark.parametrize(
    "command",
    [
        "python -I -m pytest",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -I -m pytest",
        "pytest -p no:ambu_probe",
        "env -u PYTHONPATH pytest -p no:cacheprovider",
    ],
)
def test_a_check_that_the_plugin_cannot_reach_still_works(root, command):
    check = checker(root, f"{command} test_other.py")
    assert check.run().outcomes.failed == {OLD}
    chosen = check.run_tests([FINE])
    assert chosen is None or chosen.passed


def test_the_plugin_is_out_of_sight_of_tests_and_of_the_runs_that_they_start(tmp_path):
    tests = """
        import os, subprocess, sys
        pytest_plugins = ["pytester"]

        def test_nested(pytester):
            pytester.makepyfile("def test_inner(): assert False")
            pytester.runpytest_inprocess().assert_outcomes(failed=1)
            assert subprocess.call([sys.executable, "-m", "pytest"]) == 1

        def test_paths():
            assert "PYTHONPATH" not in os.environ and not any("/ambu-" in entry for entry in sys.path)
    """
    run = checker(write(tmp_path, {"test_a.py": tests}), "pytest -s --basetemp=inside | cat").run()
    assert (run.passed, run.outcomes.failed, run.outcomes.counts.passed) == (True, set(), 2)
    assert run.outcomes.passed == {"test_a.py::test_nested", "test_a.py::test_paths"}


def test_a_module_that_does_not_load_fails_under_its_path(root):
    check = checker(write(root, {"test_new.py": "import absent"}), "pytest")
    whole = check.run()
    assert (whole.outcomes.failed, whole.outcomes.complete, whole.outcomes.names_all) == (
        {"test_new.py"},
        False,
        False,
    )
    assert check.run_tests(["test_new.py"]).failure.fingerprint == whole.failure.fingerprint
    assert check.run_tests([FINE]).passed
    write(root, {"conftest.py": "import absent"})
    assert "No module named 'absent'" in check.run_tests([FINE]).failure.digest


def test_a_run_that_dies_is_not_whole_whatever_the_exit_code(root):
    write(root, {"test_a.py": "import os\ndef test_exit(): os._exit(0)"})
    outcomes = checker(root, "pytest").run().outcomes
    assert (outcomes.complete, outcomes.names_all, ADD in outcomes.unrun) == (False, False, True)
    assert not checker(write(root, {"conftest.py": "import absent"}), "pytest 2>&1 | grep -v x").run().passed


def test_a_plant_fails_every_kind_of_test_that_runs_to_its_end_and_no_other(tmp_path):
    tests = """
        '''
        >>> 1
        1
        '''
        import unittest, pytest

        class Old(unittest.TestCase):
            def test_method(self): pass

        def test_fixture(tmp_path): pass

        def test_skips(): pytest.skip()

        def test_never_called(): pass
    """
    rigged = "def pytest_pyfunc_call(pyfuncitem):\n    return 'never' in pyfuncitem.name or None"
    check = checker(
        write(tmp_path, {"test_a.py": tests, "conftest.py": rigged}), "pytest -x --doctest-modules"
    )
    failed = check.run(plant=["test_a.py"]).outcomes.failed
    assert failed == {f"test_a.py::{name}" for name in ("test_a", "Old::test_method", "test_fixture")}
