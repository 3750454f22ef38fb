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
