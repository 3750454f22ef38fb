"""When a check has had long enough, and what is said of it then."""

import sys

import pytest

from ambu.checks import limits
from tests.checks.projects import checker, write

pytestmark = pytest.mark.slow

HANG = {
    "calc.py": "import time\n\ndef spin():\n    open('spinning', 'w').close(); time.sleep(600)\n",
    "test_calc.py": "import calc\n\ndef test_fine(): pass\n\ndef test_spin():\n    calc.spin()\n",
}


@pytest.fixture
def seconds(monkeypatch):
    """The clock of the time limits, as a list of one number that stands still until a test moves it."""
    now = [0.0]
    monkeypatch.setattr(limits, "monotonic", lambda: now[0])
    return now


@pytest.mark.parametrize("command", ["pytest", "pytest -n 1"])
def test_a_hang_names_its_test_and_line(tmp_path, monkeypatch, command):
    ticks = iter(range(10**9))
    monkeypatch.setattr(
        limits, "monotonic", lambda: next(ticks) * 100 if (tmp_path / "spinning").exists() else 0
    )
    run = checker(write(tmp_path, HANG), command, timeout=None).run()
    failure = run.failure
    assert (failure.gap, [test.id for test in failure.tests]) == ("execution", ["test_calc.py::test_spin"])
    assert failure.sites == (("calc.py", 4), ("test_calc.py", 6))
    assert "test_calc.py::test_spin at calc.py:4" in failure.digest
    assert (run.outcomes.passed, run.outcomes.complete) == ({"test_calc.py::test_fine"}, False)


def test_by_default_only_a_check_that_makes_no_progress_is_stopped(seconds):
    done, told = [0], []
    clock = limits.Clock(None, lambda: (done[0], 9), lambda *progress: told.append(progress))
    for done[0] in range(1, 4):
        seconds[0] += 299
        assert not clock.has_stalled()
    seconds[0] += 299
    clock.saw(b"compiling\n")
    seconds[0] += 299
    assert not clock.has_stalled()
    seconds[0] += 2
    assert (clock.has_stalled(), clock.cutoff(), told) == (True, "hung", [(1, 9), (2, 9), (3, 9)])


def test_a_timeout_while_tests_still_finish_names_the_flag(tmp_path):
    failure = checker(tmp_path, "while :; do echo ok 1 - fine; sleep 0.02; done", timeout=3).run().failure
    assert failure.gap == "check_rubric"
    assert "--check-timeout" in failure.next_step


@pytest.mark.parametrize(
    ("command", "cure"),
    [("npm test", "--watchAll=false"), ("echo 'Waiting for file changes...'; sleep 600", "runs it once")],
)
def test_watch_mode_is_a_fault_of_the_check(tmp_path, command, cure):
    write(tmp_path, {"package.json": '{"scripts": {"test": "jest --watchAll"}}'})
    failure = checker(tmp_path, command, timeout=None).run().failure
    assert failure.gap == "check_rubric"
    assert cure in failure.next_step


def test_what_macos_drops_from_bash_reaches_the_check(tmp_path, monkeypatch):
    bash = write(tmp_path, {"bash": '#!/bin/sh\nunset DYLD_LIBRARY_PATH\nexec /bin/bash "$@"'}) / "bash"
    bash.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(sys, "platform", "darwin")
    check = checker(tmp_path, 'echo "$DYLD_LIBRARY_PATH"')
    run = check.run(extra_env={"DYLD_LIBRARY_PATH": "/a b/'$c"})
    assert run.outputs[0].stdout == "/a b/'$c\n"
