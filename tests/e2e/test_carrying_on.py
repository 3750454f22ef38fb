"""resume, --escalate, accept, --commit and --worktree."""

import shlex
import venv
from pathlib import Path

import pytest
import regex

import ambu
from ambu.loop.decide import decide
from ambu.records.folder import RunFolder
from ambu.records.reading import read_run
from ambu.scripted import Step, say
from tests.e2e.project import (
    BUGGY,
    CHECK,
    FIX,
    FIXED,
    FRONT_ENDS,
    TEST,
    eventually,
    returning,
    waiting_for_the_user,
    write,
)

STEPS = (
    "import pytest, steps\n\n\n@pytest.mark.parametrize('n', range(4))\ndef test_step(n):\n    "
    "assert n < steps.DONE\n"
)
OLD = "test_old.py::test_old"


def doing(count, *more):
    return [write("steps.py", f"DONE = {count}\n"), *more, say(f"Did {count}.")]


def pasted(project, run, command):
    """The command of that kind in the run's next step, as a shell would read it."""
    line = regex.search(rf"`(agentctl {command}\b[^`]*)`", run.json["next_step"])[1]
    return project.run(*shlex.split(line), "--json")


def test_a_migration_goes_on_from_a_round_that_was_put_back(project):
    project.put({"calc.py": FIXED, "steps.py": "DONE = 0\n", "test_steps.py": STEPS})
    first = project.repair(doing(3, returning("7")[0]), flags=["--max-rounds", "1", "--approve", "deploy"])
    assert (first.json["halt_reason"], project.read("steps.py")) == ("max_rounds", "DONE = 0\n")
    second = project.carry_on([write("test_steps.py", ""), *FIX], flags=["--hint", "Mend add first"])
    assert (second.json["resumed_from"], second.json["undone"]) == (first.json["task_id"], ["test_steps.py"])
    assert "Evaluating initial check" not in second.stderr and "2 to 1" in second.json["detail"]
    (briefing,) = project.briefings()
    assert "Mend add first" in briefing and "Did 3." in briefing and "approved" not in briefing
    project.put({"notes.txt": "mine"})
    project.model.play(doing(4))
    third = project.run("inv", "ambu.resume", "--commit", "--json")
    assert (third.code, project.read("steps.py"), project.read("notes.txt")) == (0, "DONE = 4\n", "mine")
    assert (
        "steps.py" in third.json["detail"] and third.json["commit"] is None
    )  # It was the user's, and untracked.
    assert "completed" in project.agentctl("resume").refusal


def test_the_users_edits_that_collide_stop_a_resume(project):
    project.put({"calc.py": FIXED, "steps.py": "DONE = 0\n", "test_steps.py": STEPS})
    project.repair(doing(3, returning("7")[0]), flags=["--max-rounds", "1"])
    project.put({"steps.py": "DONE = 1\n"})
    assert "steps.py" in project.carry_on(doing(4)).refusal
    assert (project.read("steps.py"), project.read("calc.py"), project.model.requests) == (
        "DONE = 1\n",
        FIXED,
        [],
    )


def test_an_oracles_diagnosis_is_handed_to_the_fixer(project):
    oracle = project.repair([say("It subtracts.")], flags=["--agent", "oracle"])
    project.model.play(FIX)
    assert pasted(project, oracle, "resume").ending == ("completed", None)
    assert "It subtracts." in project.briefings()[0]


def test_a_run_that_was_killed_after_its_fix_resumes_without_a_model(project):
    project.model.play([FIX[0], Step(seconds=600)])
    process = project.start(*FRONT_ENDS["agentctl"])
    eventually(lambda: project.model.requests[1:])
    process.kill()
    project.finish(process)
    eventually(lambda: not project.processes())
    project.model.play(FIX)
    result = ambu.resume(workspace=project.root)
    assert (result.status, project.read("calc.py"), project.model.requests) == ("completed", FIXED, [])


def test_a_finished_feature_stays_beside_an_old_failure(project):
    project.put({"calc.py": FIXED, "test_old.py": "def test_old():\n    assert False\n"})
    project.model.play([write("extra.py", "X = 1\n"), say("Added.")])
    run = project.agentctl("do", "Add a constant", "--check", CHECK)
    assert (run.code, run.json["rounds"], run.json["changed_files"], run.json["failing_tests"]) == (
        3,
        1,
        ["extra.py"],
        [OLD],
    )
    project.model.play([say("Unasked.")])
    again = pasted(project, run, "resume")
    assert (again.code, *again.ending, project.model.requests) == (0, "completed", "known_failures", [])
    assert (again.json["known_failures"], again.json["final_check_passed"]) == ([OLD], False)
    assert again.json["changed_files"] == ["extra.py"] and "Fixed:" not in again.stderr


def test_a_stronger_model_is_paid_only_when_the_first_is_stuck(project):
    run = project.repair(returning("a - b + 0"), FIX, flags=["--escalate", "scripted/spare"], via="nox")
    assert (run.code, [each["model"] for each in run.json["models"]]) == (
        0,
        ["scripted/model", "scripted/spare"],
    )
    assert "were taken back" in project.briefings()[1]
    assert "scripted/spare: 2,100 tokens" in run.stderr
    assert decide(read_run(RunFolder(Path(run.json["run_dir"]))).record.history).status == "completed"


def test_a_changed_expectation_is_reviewed_accepted_and_undone(project):
    project.put({"calc.py": FIXED})
    project.model.play([write("test_calc.py", TEST.replace("5", "'5'")), *returning("str(a + b)")])
    run = project.agentctl("do", "Make add return text", "--agent", "coder", "--check", CHECK)
    assert (run.code, run.json["halt_reason"], run.json["rounds"]) == (3, "needs_review", 1)
    assert "== 5" in run.json["detail"] and "== '5'" in run.json["detail"]
    accepted = pasted(project, run, "accept")
    assert (accepted.code, accepted.json["final_check_passed"]) == (0, True)
    assert "Overruled" in accepted.json["detail"]
    project.agentctl("undo")
    assert (project.read("calc.py"), project.read("test_calc.py")) == (FIXED, TEST)
    assert pasted(project, run, "accept").code == 0
    assert "str(a + b)" in project.read("calc.py")


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ([write("test_calc.py", TEST.replace("5", "-1")), say("The test was wrong.")], 0),
        (returning("5"), 0),
        (returning("7"), 1),
    ],
)
def test_accept_overrules_the_judge_but_never_the_check(project, steps, code):
    assert project.repair(steps, flags=["--max-rounds", "1"]).code
    assert project.git("status", "--porcelain") == ""
    assert project.run("inv", "ambu.accept").code == code
    assert project.git("status", "--porcelain") != ""
    project.agentctl("undo")
    assert project.git("status", "--porcelain") == ""


def test_commit_takes_only_the_runs_own_changes(project):
    padding = "\n" * 5
    project.put({"calc.py": f"{BUGGY}{padding}A = 1\n"})
    project.commit()
    project.put({"calc.py": f"{BUGGY}{padding}A = 2\n", "staged.txt": "1", "untracked.txt": "1"})
    project.git("add", "staged.txt")
    run = project.repair([write("calc.py", f"{FIXED}{padding}A = 2\n"), FIX[1]], flags=["--commit"])
    assert (run.code, run.json["commit"]) == (0, project.git("rev-parse", "HEAD").strip())
    assert project.git("show", "HEAD:calc.py") == f"{FIXED}{padding}A = 1\n"
    assert project.git("status", "--porcelain") == " M calc.py\nA  staged.txt\n?? untracked.txt\n"
    assert project.git("log", "-1", "--format=%B").startswith(
        f"Fix the failing test\n\n{FIX[1].text}\n\nCheck: {CHECK}"
    )
    assert "git show" in run.json["next_step"] and "git push" not in run.json["next_step"]  # No remote


def editable_install(project):
    """The package is reached only through a .pth file that names the user's tree."""
    project.put({"src/lib/__init__.py": BUGGY, "test_calc.py": TEST.replace("calc", "lib")})
    venv.create(project.root / ".venv", symlinks=True)
    site = next(project.root.glob(".venv/lib/*/site-packages"))
    (site / "lib.pth").write_text(f"{project.root}/src\n{Path(pytest.__file__).parents[1]}\n")
    return ["--check", f"'{project.root}/.venv/bin/python' -m {CHECK}"]


def test_a_private_copy_leaves_the_users_tree_alone_until_accept(project, home):
    check = editable_install(project)
    steps = [write("src/lib/__init__.py", FIXED), waiting_for_the_user(), say("Done.")]
    project.model.play(steps)
    process = project.start("agentctl", "repair", *check, "--worktree", "--json")
    eventually((home / "waiting").exists)
    project.put({"src/lib/__init__.py": f"{BUGGY}\n\n\nMINE = 1\n"})
    state = project.git("status", "--porcelain"), project.git("worktree", "list")
    (home / "go").touch()
    run = project.finish(process)
    assert (run.code, run.json["changed_files"]) == (0, ["src/lib/__init__.py"])
    assert (project.git("status", "--porcelain"), project.git("worktree", "list")) == state
    assert not list(home.glob(".local/state/ambu/copies/*"))
    project.put({"src/lib/__init__.py": f"MINE = 1\n\n\n{BUGGY}"})
    assert pasted(project, run, "accept").code == 0
    assert project.read("src/lib/__init__.py") == f"MINE = 1\n\n\n{FIXED}"


def test_the_copy_is_proved_also_when_the_tests_lie_outside_the_workspace(project):
    project.put({"part/impl.py": BUGGY})
    project.put({"conftest.py": f"import sys\nsys.path.insert(0, {str(project.root)!r})\nimport calc\n"})
    run = project.agentctl("repair", "--workspace", "part", "--check", f"{CHECK} ..", "--worktree")
    assert "does not judge the private copy" in run.refusal


def test_a_check_that_judges_the_original_is_refused_a_copy(project):
    project.put({"conftest.py": f"import sys\nsys.path.insert(0, {str(project.root)!r})\nimport calc\n"})
    assert "does not judge the private copy" in project.repair(FIX, flags=["--worktree"]).refusal
    assert not project.model.requests
