"""pytest behind the real make, nox, tox, invoke, npm and uv, and beside other steps."""

import json
import os
import subprocess
import sys

import pytest

from ambu.checks.discovery import find_check
from tests.checks.projects import checker, write
from tests.checks.real_runners import CURRENT, OLD, python_bin
from tests.checks.test_pytest import ADD, FINE, SUITE
from tests.checks.test_pytest import OLD as OLD_FAILURE

pytestmark = pytest.mark.slow

LINT = "ruff check --isolated --no-cache --select F401 ."


def wrappers(*commands):
    """Every wrapper's file, each running these commands in turn."""
    sessions = (
        "".join(f"    s.run(*{command.split()})\n" for command in commands)
        .replace("*[", "")
        .replace("])", ")")
    )
    return {
        "Makefile": "export PYTHONPATH = .\ntest:\n" + "".join(f"\t{command}\n" for command in commands),
        "package.json": json.dumps({"scripts": {"test": " && ".join(commands)}}),
        "noxfile.py": f"import nox\n@nox.session(python=False)\ndef tests(s):\n{sessions}",
        "tasks.py": f"import invoke\n@invoke.task\ndef test(c):\n    c.run({' && '.join(commands)!r})\n",
        "tox.ini": "[testenv]\nskip_install = true\nallowlist_externals = *\nset_env = PYTHONPATH = .\n"
        + "commands =\n"
        + "".join(f"    {command}\n" for command in commands),
        "test.sh": "set -e\n" + "\n".join(commands),
    }


@pytest.fixture(autouse=True)
def tools(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{python_bin(CURRENT)}")
    monkeypatch.setenv("VIRTUALENV_NO_SEED", "1")


TARGETS = ["make test", "npm test", "nox:tests", "inv:test", "tox", "sh test.sh"]


@pytest.mark.parametrize("target", [*TARGETS, "uv run --no-project pytest"])
def test_outcomes_and_chosen_tests(tmp_path, target):
    check = checker(write(tmp_path, {**SUITE, **wrappers(LINT, "pytest -q")}), target)
    chosen = check.run_tests([ADD])
    whole = check.run()
    assert (chosen.outcomes.failed, whole.outcomes.failed) == ({ADD}, {ADD, OLD_FAILURE})
    assert (whole.outcomes.complete, whole.outcomes.names_all) == (True, True)
    assert chosen.failure.fingerprint == check.without(whole, [OLD_FAILURE]).failure.fingerprint


@pytest.mark.parametrize("target", TARGETS)
def test_a_step_after_the_tests_is_neither_run_nor_excused(tmp_path, target):
    check = checker(write(tmp_path, {**SUITE, **wrappers("pytest -q", "touch deployed")}), target)
    assert not check.run().outcomes.complete
    assert check.run_tests([FINE]).passed
    assert not (tmp_path / "deployed").exists()


@pytest.mark.parametrize("targets", [["make test"], [f"{LINT} && pytest"], [LINT, "pytest"]])
def test_a_chosen_run_skips_lint(tmp_path, targets):
    check = checker(write(tmp_path, {**SUITE, **wrappers(LINT, "pytest"), "a.py": "import os"}), *targets)
    outcomes = check.run().outcomes
    assert outcomes.findings == {"a.py: F401 [*] `os` imported but unused"}
    assert outcomes.complete is (len(targets) == 2)
    assert check.run_tests([FINE, *outcomes.findings]).passed


def test_lint_is_not_skipped_where_it_holds_back_another_step(tmp_path):
    check = checker(write(tmp_path, {**SUITE, "a.py": "import os"}), f"{LINT} && touch deployed && pytest")
    assert check.run_tests([FINE]) is None
    assert not (tmp_path / "deployed").exists()


def test_tests_are_not_chosen_where_a_red_exit_would_set_something_off(tmp_path):
    assert checker(write(tmp_path, SUITE), "pytest || touch reverted").run_tests([FINE]) is None
    assert not (tmp_path / "reverted").exists()


def test_a_test_of_the_second_run_can_be_chosen(tmp_path):
    check = checker(write(tmp_path, SUITE), "pytest test_calc.py && pytest test_other.py")
    outcomes = check.run().outcomes
    assert (outcomes.complete, outcomes.names_all) == (False, False)
    assert check.run_tests([FINE]).outcomes.passed == {FINE}


def test_a_coverage_threshold_is_no_test_and_does_not_fail_a_chosen_run(tmp_path):
    write(
        tmp_path,
        {**SUITE, "unused.py": "a = 1", "pytest.ini": "[pytest]\naddopts = --cov=. --cov-fail-under=99"},
    )
    check = checker(tmp_path, f"{python_bin(CURRENT)}/pytest")
    whole = check.run()
    assert not whole.outcomes.complete
    assert "Required test coverage" in check.without(whole, [ADD, OLD_FAILURE]).failure.digest
    measured = (tmp_path / ".coverage").read_bytes()
    run = check.run_tests([FINE], trace=True)
    assert (run.passed, run.executed) == (True, {FINE: {"test_other.py": {7}}})
    assert (tmp_path / ".coverage").read_bytes() == measured


@pytest.mark.parametrize("command", ["{pytest} --reruns 1", "{pytest} || {pytest} --lf"])
def test_a_retry_that_passes_is_a_pass(tmp_path, command):
    flaky = "import os\ndef test_it():\n    assert os.path.exists('seen') or open('seen', 'w').close()"
    check = checker(
        write(tmp_path, {"test_a.py": flaky}), command.format(pytest=python_bin(CURRENT) / "pytest")
    )
    run = check.run()
    assert (run.passed, run.outcomes.passed, run.outcomes.failed) == (True, {"test_a.py::test_it"}, set())


def test_an_old_pytest_and_an_old_nox(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{python_bin(OLD)}{os.pathsep}{os.environ['PATH']}")
    files = wrappers("pytest")
    write(tmp_path, {**SUITE, "noxfile.py": files["noxfile.py"].replace("False", "False, default=False")})
    assert find_check(tmp_path) == "nox:tests"
    run = checker(tmp_path, "nox:tests").run_tests([FINE, ADD], plant=[FINE])
    assert "pytest-6.2.5" in run.log
    assert run.outcomes.failed == {FINE, ADD}


def test_pre_commit_sees_new_files_and_the_index_stays(tmp_path):
    hook = {"id": "lint", "name": "lint", "language": "system", "entry": f"{sys.executable} -m py_compile"}
    config = json.dumps({"repos": [{"repo": "local", "hooks": [{**hook, "types": ["python"]}]}]})
    write(tmp_path, {".pre-commit-config.yaml": config, "a.py": "", ".gitignore": "__pycache__"})
    subprocess.run("git init -q && git add . && git commit -qm first", shell=True, cwd=tmp_path, check=True)
    write(tmp_path, {"new file.py": "def"})
    check = checker(tmp_path, "pre-commit run --all-files")
    assert (check.run().passed, check.mends) == (True, True)
    check.new_files = ["new file.py", "gone.py"]
    assert "SyntaxError" in check.run().failure.digest
    assert subprocess.check_output(["git", "status", "-s"], cwd=tmp_path, text=True) == '?? "new file.py"\n'
