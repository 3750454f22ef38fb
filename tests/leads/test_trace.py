import sys
from dataclasses import replace

from ambu.leads.trace import NEIGHBOURS, neighbours, traced
from tests.checks.projects import checker, write
from tests.leads.projects import PYTEST, sources_of
from tests.leads.test_search import pipeline


def test_neighbours_share_the_file_and_as_much_of_the_name_as_they_can():
    cases = [f"a.py::test_split_words[{n}]" for n in range(100)]
    others = [f"a.py::test_other_{n}" for n in range(100)]
    passing = [*cases, *others, "a.py::test_split_lines", "b.py::test_split_words"]
    chosen = neighbours(["a.py::test_split_words[bad]"], passing)
    assert len(chosen) == NEIGHBOURS
    assert set(chosen[:5]) <= set(cases)
    assert chosen[5] == "a.py::test_split_lines"
    assert set(chosen[6:]) <= set(others)


def test_a_suite_that_is_slow_to_start_gets_no_second_trace(tmp_path):
    run = checker(write(tmp_path, pipeline(faulty=1)), PYTEST).run_tests(["test_steps.py"], trace=True)
    asked = []
    for seconds in (20, 1):
        confirming = replace(run, seconds=seconds)
        passing = [f"test_steps.py::test_{seconds}"]
        traced(sources_of(tmp_path), confirming, passing, spent=45, run=lambda ids, _: asked.extend(ids))
    assert asked == ["test_steps.py::test_1"]


def test_tracing_stops_when_its_time_is_up(tmp_path):
    write(tmp_path, {"test_a.py": "def test_one():\n    pass\n\n\ndef test_two():\n    pass\n"})
    run = checker(tmp_path, PYTEST).run_tests(["test_a.py"], trace=True, seconds=0)
    assert list(run.executed) == ["test_a.py::test_one"]


def test_a_check_that_sets_the_python_path_for_an_interpreter_named_by_path_is_traced(tmp_path):
    write(tmp_path, {"src/calc.py": "def one():\n    return 2\n"})
    write(tmp_path, {"test_a.py": "import calc\n\n\ndef test_one():\n    assert calc.one() == 1\n"})
    run = checker(tmp_path, f"PYTHONPATH=src {sys.executable} -m pytest").run_tests(["test_a.py"], trace=True)
    assert run.executed["test_a.py::test_one"]["src/calc.py"] == {2}
