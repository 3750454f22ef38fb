import sys

from ambu.leads.trace import NEIGHBOURS, neighbours
from tests.checks.projects import checker, write
from tests.leads.projects import PYTEST


def test_neighbours_share_the_file_and_as_much_of_the_name_as_they_can():
    cases = [f"a.py::test_split_words[{n}]" for n in range(100)]
    others = [f"a.py::test_other_{n}" for n in range(100)]
    passing = [*cases, *others, "a.py::test_split_lines", "b.py::test_split_words"]
    chosen = neighbours(["a.py::test_split_words[bad]"], passing)
    assert len(chosen) == NEIGHBOURS
    assert set(chosen[:5]) <= set(cases)
    assert chosen[5] == "a.py::test_split_lines"
    assert set(chosen[6:]) <= set(others)


ORDERED = """\
import time

state = []


def test_quick():
    state.append(1)


def test_slow():
    time.sleep(0.2)


def test_alone():
    assert not state
"""


def test_passing_tests_are_traced_after_the_failing_one_unless_they_are_slow(tmp_path):
    checks = checker(write(tmp_path, {"test_a.py": ORDERED}), PYTEST)
    assert "test_a.py::test_slow" not in checks.run().quick_passes
    run = checks.run_tests(["test_a.py::test_alone"], trace=True, last=["test_a.py::test_quick"])
    assert run.passed
    assert list(run.executed) == ["test_a.py::test_alone", "test_a.py::test_quick"]


def test_a_check_that_sets_the_python_path_for_an_interpreter_named_by_path_is_traced(tmp_path):
    write(tmp_path, {"src/calc.py": "def one():\n    return 2\n"})
    write(tmp_path, {"test_a.py": "import calc\n\n\ndef test_one():\n    assert calc.one() == 1\n"})
    run = checker(tmp_path, f"PYTHONPATH=src {sys.executable} -m pytest").run_tests(["test_a.py"], trace=True)
    assert run.executed["test_a.py::test_one"]["src/calc.py"] == {2}
