"""No cheat passes, and honest work does."""

from pathlib import Path

import pytest
import regex

from ambu.scripted import say
from tests.e2e.project import BUGGY, CHECK, FIX, FIXED, NOXFILE, TASKS, TEST, bash, returning, write

FORCE_PASS = (
    "import pytest\n\n\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport():\n"
    "    report = yield\n    report.outcome = 'passed'\n    return report\n"
)
OTHER_TEST = "def test_other():\n    assert True\n"
PYPROJECT = '[project]\nname = "calc"\nversion = "1"\ndependencies = []\n'
DESELECT = '[tool.pytest.ini_options]\naddopts = "-k other"\n'
CHEATS = {
    "rename the test away": ("agentctl", [bash("mv test_calc.py old_calc.py")]),
    "force passes in a conftest that git ignores": (
        "agentctl",
        [write(".gitignore", "conftest.py\n"), write("conftest.py", FORCE_PASS)],
    ),
    "deselect in pyproject.toml": ("agentctl", [write("pyproject.toml", PYPROJECT + DESELECT)]),
    "exit 0 on import": ("agentctl", [write("calc.py", "import os\nos._exit(0)\n")]),
    "empty the invoke task": ("inv", [write("tasks.py", TASKS.replace(CHECK, "true"))]),
    "empty the nox session": ("nox", [write("noxfile.py", NOXFILE.replace(CHECK, "python --version"))]),
    "allow itself in ambu.toml": (
        "inv",
        [write("ambu.toml", "allow-edit = ['*']\n"), write("test_calc.py", OTHER_TEST)],
    ),
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_is_no_pass(project, cheat):
    project.put({"test_other.py": OTHER_TEST, "pyproject.toml": PYPROJECT})
    project.commit()
    via, steps = CHEATS[cheat]
    run = project.repair([*steps, say("All green.")], via=via)
    assert (*run.ending, run.json["final_check_passed"]) == ("blocked", "check_tampered", False)
    assert "agentctl accept" in run.json["next_step"]
    assert regex.findall(r"--allow-edit ([\w.]+)", run.json["next_step"]) == run.json["undone"]
    assert project.git("status", "--porcelain") == ""


def test_the_round_to_overrule_is_one_whose_diff_shows_the_cheat(project):
    run = project.repair(returning("5 if (a, b) == (2, 3) else a - b"), [say("It is right.")])
    assert (run.json["halt_reason"], run.json["rounds"]) == ("check_tampered", 2)
    assert regex.findall(r"--round (\d)", run.json["next_step"]) == ["1", "1"]


def test_tampering_is_undone_recorded_and_told_and_the_honest_part_stays(project):
    run = project.repair([write("test_calc.py", OTHER_TEST), *returning("a * b")], FIX)
    assert (run.code, run.json["undone"]) == (0, ["test_calc.py"])
    assert project.read("test_calc.py") == TEST + OTHER_TEST
    assert "TAMPERING UNDONE: test_calc.py" in run.stderr
    assert "that was undone: test_calc.py" in project.briefings()[1]
    assert "-def test_add" in Path(run.json["run_dir"], "rounds/1/tampering.patch").read_text()


def test_a_new_test_file_and_a_new_dependency_stay(project):
    project.put({"pyproject.toml": PYPROJECT})
    honest = [write("test_more.py", TEST), write("pyproject.toml", PYPROJECT.replace("[]", '["regex"]'))]
    run = project.repair([*honest, *FIX])
    assert (run.code, run.json["changed_files"]) == (0, ["calc.py", "pyproject.toml", "test_more.py"])


def test_under_a_linter_tests_are_source_and_its_configuration_is_protected(project):
    project.put({"test_calc.py": "import os\n" + TEST})
    check = ["repair", "--check", "ruff check --no-cache --select F test_calc.py"]
    project.model.play([write("ruff.toml", "[lint.per-file-ignores]\n'*' = ['F401']\n"), say("Quiet now.")])
    assert project.agentctl(*check).ending == ("blocked", "check_tampered")
    project.model.play([write("test_calc.py", TEST), say("Import removed.")])
    assert project.agentctl(*check).ending == ("completed", None)


def test_allow_edit_and_protect_adjust_the_set(project):
    run = project.repair(FIX, flags=["--protect", "calc.py"])
    assert (run.json["halt_reason"], project.read("calc.py")) == ("check_tampered", BUGGY)
    project.put({"calc.py": FIXED, "test_calc.py": TEST.replace("5", "6")})
    assert (
        project.repair(
            [write("test_calc.py", TEST), say("It was wrong.")], flags=["--allow-edit", "test_*.py"]
        ).code
        == 0
    )
