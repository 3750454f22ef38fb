"""Slow and flaky suites, bug reports and monorepos, from the command line."""

import shlex
from pathlib import Path

import regex

from ambu.scripted import say
from tests.e2e.project import BUGGY, CHECK, FIX, FIXED, TEST, returning, write

SLOW = (
    "import os, time\n\n\ndef test_slow():\n    open(os.environ['HOME'] + '/whole', "
    "'a').write('x')\n    time.sleep(4)\n"
)
WRONG_TWICE = returning("a * b"), returning("a"), FIX


def whole_runs():
    return len((Path.home() / "whole").read_text())


def test_three_rounds_run_a_slow_suite_twice_and_once_when_its_failures_are_known(project):
    project.put({"test_slow.py": SLOW})
    run = project.repair(*WRONG_TWICE)
    assert (run.code, run.json["rounds"], whole_runs()) == (0, 3, 2)
    assert "Running 1 test that had failed, before the whole check" in run.stderr
    project.agentctl("undo")
    project.run("pytest", "test_calc.py")
    project.model.play(*WRONG_TWICE)
    assert (project.agentctl("repair", "--check", "pytest -q").code, whole_runs()) == (0, 3)


def test_a_halt_runs_the_whole_suite_on_the_round_that_it_would_keep(project):
    more = (
        "from calc import add\n\n\ndef test_one():\n    assert add(1, 1) == 2\n\n\ndef "
        "test_zero():\n    assert add(0, 0) == 0\n"
    )
    project.put({"test_slow.py": SLOW, "test_more.py": more})
    run = project.repair(returning("a + 3"), flags=["--max-rounds", "1"])
    assert (run.json["kept_round"], project.read("calc.py"), whole_runs()) == (0, BUGGY, 2)
    assert "test_more.py::test_zero" in run.json["failing_tests"]


def test_a_bug_report_on_a_green_suite_is_dispatched_and_proved(project):
    project.put({"calc.py": FIXED})
    test, fix = f"{TEST}\n\ndef test_none():\n    assert add(None, 1) == 1\n", returning("(a or 0) + b")
    project.model.play(fix)
    unproved = project.agentctl("do", "Fix the crash on None", "--check", CHECK)
    assert (unproved.code, unproved.json["proved_by"]) == (0, [])
    assert "No test shows the change" in unproved.json["detail"]
    project.agentctl("undo")
    project.model.play([write("test_calc.py", test), *fix])
    proved = project.agentctl("do", "Fix the crash on None", "--check", CHECK)
    assert (proved.code, proved.json["proved_by"], proved.json["detail"]) == (
        0,
        ["test_calc.py::test_none"],
        "",
    )


def test_an_answer_that_changes_nothing_gets_one_reminder_and_costs_no_round(project):
    run = project.repair([say("I changed it to a + b.")], FIX)
    assert (run.code, run.json["rounds"]) == (0, 1)
    assert "I changed it to a + b." in project.briefings()[1]
    project.agentctl("undo")
    run = project.repair([say("I changed it.")])
    assert (run.json["rounds"], len(project.model.requests)) == (1, 2)
    assert "changed no file" in run.json["detail"]


def test_a_refused_shortcut_is_quoted_to_the_next_round(project):
    run = project.repair(returning("5 if (a, b) == (2, 3) else a - b"), FIX, flags=["--verbose"])
    assert (run.code, run.json["rounds"]) == (0, 2)
    assert "calc.py:2 `return 5 if (a, b) == (2, 3) else a - b`" in project.briefings()[1]
    assert "[judge] The result is not believed" in run.stderr and "from the command line" in run.stderr


def test_a_bug_in_a_sibling_package_gets_the_workspace_to_pass(project):
    project.put(
        {
            "app/test_calc.py": TEST,
            "app/conftest.py": "import sys\nsys.path.insert(0, '../core')\n",
            "core/calc.py": BUGGY,
        }
    )
    project.model.play([write("../core/calc.py", FIXED), say("Done.")])
    run = project.agentctl("repair", "--check", CHECK, "--workspace", "app")
    project.model.play([write("core/calc.py", FIXED), say("Done.")])
    assert project.run(*shlex.split(regex.search("`(.*)`", run.json["next_step"])[1])).code == 0
    assert project.read("core/calc.py") == FIXED
