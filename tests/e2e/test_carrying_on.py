"""resume, --escalate, accept, --commit and --worktree."""

import shlex
import shutil
import venv
from pathlib import Path

import pytest
import regex

import ambu
from ambu.loop.decide import decide
from ambu.records.folder import RunFolder, runs_folder
from ambu.records.reading import read_run
from ambu.scripted import Step, call, say
from ambu.workspace.store import Store
from tests.e2e.project import (
    BUGGY,
    CHECK,
    FIX,
    FIXED,
    FRONT_ENDS,
    TEST,
    bash,
    eventually,
    returning,
    waiting_for_the_user,
    write,
)
from tests.records.test_format_1 import ROUND_1, STORED, TASK_ID, amend

STEPS = (
    "import pytest, steps\n\n\n@pytest.mark.parametrize('n', range(4))\ndef test_step(n):\n    "
    "assert n < steps.DONE\n"
)
OLD = "test_old.py::test_old"


def doing(count, *more):
    return [write("steps.py", f"DONE = {count}\n"), *more, say(f"Did {count}.")]


def pasted(project, run, command, *flags):
    """The command of that kind in the run's next step, as a shell would read it."""
    line = regex.search(rf"`(agentctl {command}\b[^`]*)`", run.json["next_step"])[1]
    return project.run(*shlex.split(line), *flags, "--json")


def test_a_migration_goes_on_from_a_round_that_was_put_back(project):
    project.put({"calc.py": FIXED, "steps.py": "DONE = 0\n", "test_steps.py": STEPS})
    first = project.repair(doing(3, returning("7")[0]), flags=["--max-rounds", "1", "--approve", "deploy"])
    assert (first.code, *first.ending, project.read("steps.py")) == (1, "failed", "max_rounds", "DONE = 0\n")

    project.put({"steps.py": "DONE = 1\n"})  # The user's edit collides with the run's.
    assert "steps.py" in project.carry_on(doing(4)).refusal
    assert (project.read("steps.py"), project.read("calc.py")) == ("DONE = 1\n", FIXED)
    assert not project.model.requests

    project.put({"steps.py": "DONE = 0\n"})
    second = project.carry_on([write("test_steps.py", ""), *FIX], flags=["--hint", "Mend add first"])
    assert (second.json["resumed_from"], second.json["undone"]) == (first.json["task_id"], ["test_steps.py"])
    assert "Evaluating initial check" not in second.stderr and "2 to 1" in second.json["detail"]
    (briefing,) = project.briefings()
    assert "Mend add first" in briefing and "Did 3." in briefing and "approved" not in briefing

    project.put({"notes.txt": "mine"})
    project.model.play(doing(4))
    third = project.run("inv", "ambu.resume", "--commit", "--json")
    assert (third.code, project.read("steps.py"), project.read("notes.txt")) == (0, "DONE = 4\n", "mine")
    # steps.py was the user's, and untracked.
    assert "steps.py" in third.json["detail"] and third.json["commit"] is None
    assert "completed" in project.agentctl("resume").refusal


def test_an_oracle_cannot_write_and_its_diagnosis_is_handed_to_the_fixer(project):
    project.configure_opencode(permission={"*": "allow"})
    attempts = [
        write("calc.py", FIXED),
        bash("touch made"),
        call("task", subagent_type="general", prompt="Fix"),
    ]
    project.model.play([*attempts, call("grep", pattern="a - b"), say("It subtracts.")])
    oracle = project.agentctl("do", "Review calc.py", "--check", CHECK)
    assert (oracle.code, oracle.json["agent"], *oracle.ending) == (1, "oracle", "failed", "read_only")
    (briefing,) = project.briefings()
    assert "assert -1 == 5" in briefing
    assert project.tools_offered() == {"read", "grep", "glob", "skill"}
    assert "calc.py" in project.tool_results()[-1]
    assert project.git("status", "--porcelain") == ""
    project.model.play(FIX)
    assert pasted(project, oracle, "resume", "--max-rounds=1").ending == ("completed", None)
    assert "It subtracts." in project.briefings()[0]


def test_a_format_1_run_resumes(project):
    stored = RunFolder(shutil.copytree(STORED / "run", runs_folder(project.root) / TASK_ID))
    shutil.copytree(STORED / "store", Store(project.root).path)
    for file in (stored.record_file, stored.result_file):
        amend(file, workspace=str(project.root))
    project.put({path: content.decode() for path, content in ROUND_1.items()})
    run = project.carry_on(FIX, flags=["--max-rounds=1"])
    assert run.code == 0, run
    assert (run.json["resumed_from"], project.read("calc.py")) == (TASK_ID, FIXED)


def test_a_run_that_was_killed_after_its_fix_resumes_without_a_model(project):
    project.model.play([FIX[0], Step(seconds=600)])
    process = project.start(*FRONT_ENDS["agentctl"], "--max-rounds=1")
    eventually(lambda: project.model.requests[1:])
    process.kill()
    project.finish(process)
    eventually(lambda: not project.processes())
    assert project.agentctl("status").json[0]["status"] == "interrupted"
    project.model.play(FIX)
    result = ambu.resume(workspace=project.root)
    assert (result.status, project.read("calc.py"), project.model.requests) == ("completed", FIXED, [])


def test_a_finished_feature_stays_beside_an_old_failure(project):
    project.put({"calc.py": FIXED, "test_old.py": "def test_old():\n    assert False\n"})
    project.model.play([write("extra.py", "X = 1\n"), say("Added.")])
    run = project.agentctl("do", "Add a constant", "--check", CHECK)
    assert (run.code, run.json["rounds"]) == (3, 1)
    assert (run.json["changed_files"], run.json["failing_tests"]) == (["extra.py"], [OLD])
    project.model.play([say("Unasked.")])
    again = pasted(project, run, "resume")
    assert (again.code, *again.ending, project.model.requests) == (0, "completed", "known_failures", [])
    assert (again.json["known_failures"], again.json["final_check_passed"]) == ([OLD], False)
    assert again.json["changed_files"] == ["extra.py"] and "Fixed:" not in again.stderr


def test_a_changed_expectation_is_reviewed_accepted_and_undone(project):
    project.put({"calc.py": FIXED})
    project.model.play([write("test_calc.py", TEST.replace("5", "'5'")), *returning("str(a + b)")])
    run = project.agentctl("do", "Make add return text", "--agent=coder", "--check", CHECK, "--max-rounds=1")
    assert (run.code, run.json["halt_reason"], run.json["rounds"]) == (3, "needs_review", 1)
    assert "== 5" in run.json["detail"] and "== '5'" in run.json["detail"]
    accepted = pasted(project, run, "accept")
    assert (accepted.code, accepted.json["final_check_passed"]) == (0, True)
    assert "Overruled" in accepted.json["detail"]
    project.agentctl("undo")
    assert (project.read("calc.py"), project.read("test_calc.py")) == (FIXED, TEST)
    assert pasted(project, run, "accept").code == 0
    assert "str(a + b)" in project.read("calc.py")


def test_accept_overrules_the_judge_but_never_the_check(project):
    edits_the_test = [write("test_calc.py", TEST.replace("5", "-1")), say("The test was wrong.")]
    run = project.repair(edits_the_test, returning("5"), flags=["--max-rounds=2", "--max-same-failure=3"])
    assert run.json["halt_reason"] == "check_tampered"
    assert project.run("inv", "--dry", "ambu.accept").stdout.startswith("Dry run: would put round 2")
    for flags, code, changed in [
        (["--round=1"], 0, "test_calc.py"),  # It was undone.
        ([], 0, "calc.py"),  # It was refused as a shortcut.
        (["--check=false"], 1, "calc.py"),
    ]:
        assert project.git("status", "--porcelain") == ""
        assert project.run("inv", "ambu.accept", "--id", run.json["task_id"], *flags).code == code
        assert project.git("status", "--porcelain") == f" M {changed}\n"
        project.agentctl("undo")
    assert project.git("status", "--porcelain") == ""


def test_a_stronger_model_takes_over_and_only_the_runs_changes_are_committed(project):
    padding = "\n" * 5
    project.put({"calc.py": f"{BUGGY}{padding}A = 1\n"})
    project.commit()
    project.put({"calc.py": f"{BUGGY}{padding}A = 2\n", "staged.txt": "1", "untracked.txt": "1"})
    project.git("add", "staged.txt")
    stuck = [call("edit", filePath="calc.py", oldString="a - b", newString="a - b + 0"), say("Done.")]
    fix = [write("calc.py", f"{FIXED}{padding}A = 2\n"), FIX[1]]
    run = project.repair(
        stuck, fix, flags=["--escalate=scripted/spare", "--commit", "--max-rounds=2"], via="nox"
    )

    assert [each["model"] for each in run.json["models"]] == ["scripted/model", "scripted/spare"]
    assert "were taken back" in project.briefings()[1]
    assert "scripted/spare: 2,100 tokens" in run.stderr
    assert decide(read_run(RunFolder(Path(run.json["run_dir"]))).record.history).status == "completed"

    assert (run.code, run.json["commit"]) == (0, project.git("rev-parse", "HEAD").strip())
    assert project.git("show", "HEAD:calc.py") == f"{FIXED}{padding}A = 1\n"
    assert project.git("status", "--porcelain") == " M calc.py\nA  staged.txt\n?? untracked.txt\n"
    message = project.git("log", "-1", "--format=%B")
    assert message.startswith(f"Fix test_add\n\n{FIX[1].text}\n\nCheck: nox:tests")
    assert "git show" in run.json["next_step"] and "git push" not in run.json["next_step"]  # No remote


def editable_install(project):
    """The package is reached only through a .pth file that names the user's tree."""
    project.put({"src/lib/__init__.py": BUGGY, "test_calc.py": TEST.replace("calc", "lib")})
    venv.create(project.root / ".venv", symlinks=True)
    site = next(project.root.glob(".venv/lib/*/site-packages"))
    (site / "lib.pth").write_text(f"{project.root}/src\n{Path(pytest.__file__).parents[1]}\n")
    return ["--check", f"'{project.root}/.venv/bin/python' -m {CHECK}"]


def test_two_private_copies_at_once_leave_the_users_tree_alone_until_accept(project, home):
    repair = ["agentctl", "repair", *editable_install(project), "--worktree", "--max-rounds=1", "--json"]
    fix = write("src/lib/__init__.py", FIXED)
    project.model.play(
        [fix, waiting_for_the_user(), say("Done.")], [fix, write("other.py", ""), say("Done.")]
    )
    process = project.start(*repair)
    eventually((home / "waiting").exists)
    project.put({"src/lib/__init__.py": f"{BUGGY}\n\n\nMINE = 1\n"})
    state = project.git("status", "--porcelain"), project.git("worktree", "list")
    other = project.run(*repair)
    (home / "go").touch()
    run = project.finish(process)
    assert (run.code, other.code, run.json["changed_files"]) == (0, 0, ["src/lib/__init__.py"])
    refusal = project.agentctl("accept").refusal
    assert all(each.json["task_id"][-6:] in refusal for each in (run, other))
    assert (project.git("status", "--porcelain"), project.git("worktree", "list")) == state
    assert not list(home.glob(".local/state/ambu/copies/*"))
    project.put({"src/lib/__init__.py": f"MINE = 1\n\n\n{BUGGY}"})
    assert pasted(project, run, "accept").code == 0
    assert project.read("src/lib/__init__.py") == f"MINE = 1\n\n\n{FIXED}"
    assert not (project.root / "other.py").exists()


@pytest.mark.parametrize(("workspace", "tests"), [(".", "."), ("part", "..")])
def test_a_check_that_judges_the_original_is_refused_a_copy(project, workspace, tests):
    project.put({"conftest.py": f"import sys\nsys.path.insert(0, {str(project.root)!r})\nimport calc\n"})
    project.put({"part/impl.py": BUGGY})
    run = project.agentctl("repair", "--workspace", workspace, "--check", f"{CHECK} {tests}", "--worktree")
    assert "does not judge the private copy" in run.refusal
    assert not project.model.requests
