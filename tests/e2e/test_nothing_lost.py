"""However a run ends, the user's work is there and the record can be read."""

import json
import signal
import subprocess
import sys

import pytest

from ambu.scripted import Step, call, say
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

DRAFT = BUGGY + "# Not committed yet\n"
SECOND_TEST = {"test_zero.py": "from calc import add\n\n\ndef test_zero():\n    assert add(0, 1) == 1\n"}


def test_a_failed_run_leaves_its_best_round_and_the_rest_as_a_patch(project):
    project.put(SECOND_TEST | {"staged.txt": "staged"})
    project.git("add", "staged.txt")
    index = project.git("ls-files", "--stage")
    run = project.repair(
        returning("a + 3"), [write("junk.py", ""), *returning("7")], flags=["--max-rounds", "2"]
    )
    assert (run.json["kept_round"], run.json["changed_files"]) == (1, ["calc.py"])
    assert "return a + 3" in project.read("calc.py") and not (project.root / "junk.py").exists()
    assert project.git("ls-files", "--stage") == index
    patch = project.run("agentctl", "diff", "--round", "2").stdout
    assert project.run("git", "apply", stdin=patch).code == 0
    assert "return 7" in project.read("calc.py")


def test_keep_last(project):
    project.repair(returning("7"), flags=["--max-rounds", "1", "--keep", "last"])
    assert "return 7" in project.read("calc.py")


def test_what_the_check_writes_is_not_the_agents_change(project):
    check = f"echo $$ >> runs.log; {CHECK}"
    project.model.play([bash(check), *FIX])
    assert project.agentctl("repair", "--check", check).json["changed_files"] == ["calc.py"]


def test_what_the_user_edits_during_a_run_is_left_alone(project):
    project.model.play([returning("7")[0], Step("Done.", seconds=2)])
    process = project.start(*FRONT_ENDS["agentctl"], "--json", "--max-rounds", "1")
    eventually(lambda: len(project.model.requests) == 2)
    project.put({"notes.txt": "mine", "test_calc.py": project.read("test_calc.py") + "# Mine too\n"})
    run = project.finish(process)
    assert (run.json["halt_reason"], run.json["changed_files"]) == ("max_rounds", [])
    assert "Mine too" in project.read("test_calc.py")
    assert (project.read("notes.txt"), project.read("calc.py")) == ("mine", BUGGY)


@pytest.mark.parametrize("attempt", ["7", "a + b"])
def test_what_the_user_saves_during_a_check_survives_the_halt_and_undo(project, attempt):
    project.model.play(returning(attempt))
    saving_user = "echo >> ~/checks; [ $(wc -l < ~/checks) = 2 ] && echo 'MINE = 1' >> calc.py"
    project.agentctl("repair", "--check", f"{saving_user}; {CHECK}", "--max-rounds", "1")
    project.agentctl("undo")
    assert "MINE = 1" in project.read("calc.py")


def test_what_the_user_saves_during_the_agents_command_stays_and_is_named(project):
    mine = {"notes.txt": "mine", "test_calc.py": f"{TEST}\n\ndef test_mine(): ...\n"}
    steps = [returning("7")[0], waiting_for_the_user(), say("Done.")]
    run = project.meanwhile(lambda: project.put(mine), steps, flags=["--max-rounds", "1"])
    assert (run.json["halt_reason"], run.json["left_alone"], run.json["undone"]) == (
        "max_rounds",
        sorted(mine),
        [],
    )
    assert {name: project.read(name) for name in (*mine, "calc.py")} == mine | {"calc.py": BUGGY}


def test_a_write_from_an_older_read_is_refused_until_the_agent_reads_again(project):
    read, merged = call("read", filePath="calc.py"), f"{FIXED}MINE = 1\n"
    steps = [read, waiting_for_the_user(), FIX[0], read, write("calc.py", merged), say("Done.")]
    run = project.meanwhile(lambda: project.put({"calc.py": f"{BUGGY}MINE = 1\n"}), steps)
    assert (run.code, project.read("calc.py")) == (0, merged)
    assert "Read it again" in project.tool_results()[2]
    project.agentctl("undo")
    assert project.read("calc.py") == f"{BUGGY}MINE = 1\n"


def test_a_switch_of_branch_stops_the_run_and_nothing_is_written_over_it(project):
    project.git("switch", "-qc", "other")
    project.put({"calc.py": f"{FIXED}# Theirs\n"})
    project.commit()
    project.git("switch", "-q", "-")
    run = project.meanwhile(
        lambda: project.git("switch", "-q", "other"), [waiting_for_the_user(), *returning("7")]
    )
    assert (run.code, *run.ending, run.json["changed_files"]) == (3, "blocked", "workspace_changed", [])
    assert project.git("status", "--porcelain") == ""


def test_a_plain_commit_is_no_reason_to_stop_and_is_named(project):
    run = project.meanwhile(
        lambda: project.git("commit", "-qm", "Mine", "--allow-empty"), [waiting_for_the_user(), *FIX]
    )
    assert (run.code, run.json["changed_files"]) == (0, ["calc.py"])
    assert "HEAD moved" in run.stderr


def test_ignored_files_that_the_agent_changes_are_named_and_undo_restores_them(project):
    data = {"data/a.csv": "x,y\n", "dev.db": "rows"}
    project.put(
        data
        | {
            ".gitignore": "data/\n*.db\n__pycache__/\n",
            "reset.py": "import glob\nfor f in glob.glob('*.db'): open(f, 'w')\n",
        }
    )
    run = project.repair([bash("rm data/*.csv; python reset.py"), *FIX])
    assert (run.code, run.json["changed_files"], run.json["left_alone"]) == (
        0,
        ["calc.py", "data/a.csv"],
        ["dev.db"],
    )
    assert "x,y" not in project.run("agentctl", "diff").stdout
    project.agentctl("undo")
    assert {name: project.read(name) for name in data} == data


def test_a_killed_run_is_settled_before_the_next_and_named(project):
    project.model.play([write("test_calc.py", "def test_add(): ...\n"), Step(seconds=600)])
    process = project.start(*FRONT_ENDS["agentctl"])
    eventually(lambda: project.model.requests[1:])
    process.kill()
    project.finish(process)
    eventually(lambda: not project.processes())
    run = project.repair(FIX)
    assert (*run.ending, project.read("test_calc.py")) == ("completed", None, TEST)
    assert f"Run {project.agentctl('status').json[0]['task_id']} was interrupted" in run.json["notes"][0]


def test_a_commit_that_holds_an_edited_test_is_refused(project):
    commit = bash("git commit -qam Fix")
    steps = [
        write("test_calc.py", "def test_add(): ...\n"),
        commit,
        write("test_calc.py", TEST),
        FIX[0],
        commit,
        FIX[1],
    ]
    project.model.play(steps)
    run = project.agentctl("repair", "Fix the failing test and commit it", "--check", CHECK)
    assert (run.code, [each["capability"] for each in run.json["denied"]]) == (0, ["git_state"])
    assert project.git("show", "--name-only", "--format=%s") == "Fix\n\ncalc.py\n"
    assert "HEAD moved" in run.json["notes"][0]


def test_a_check_that_formats_does_not_stand_in_the_way_of_undo(project):
    project.model.play(returning("a+b"))
    assert project.agentctl("repair", "--check", f"ruff format --no-cache calc.py; {CHECK}").code == 0
    assert (project.read("calc.py"), project.agentctl("undo").code, project.read("calc.py")) == (
        FIXED,
        0,
        BUGGY,
    )


def test_what_a_background_process_of_the_agents_does_is_the_agents(project):
    project.put({"notes.txt": "mine"})
    later = "(sleep 1; rm notes.txt; echo > test_calc.py) >/dev/null 2>&1 &"
    run = project.repair([bash(later), Step("Done.", seconds=3)])
    assert (run.json["halt_reason"], project.read("notes.txt")) == ("check_tampered", "mine")


@pytest.mark.parametrize(("via", "number"), [("agentctl", signal.SIGINT), ("inv", signal.SIGTERM)])
def test_a_signal_ends_the_run_in_order_and_harms_no_other_process(project, via, number):
    project.model.play([write("test_calc.py", ""), returning("7")[0], bash("touch busy; sleep 600")])
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        process = project.start(*FRONT_ENDS[via], "--json")
        eventually((project.root / "busy").exists)
        assert "in use by run" in project.agentctl("repair", "--check", CHECK).refusal
        process.send_signal(number)
        run = project.finish(process)
        assert bystander.poll() is None
        bystander.kill()
    assert (run.code, run.json["status"], project.processes()) == (128 + number, "cancelled", [])
    assert project.git("status", "--porcelain") == ""
    assert project.agentctl("status").json[0]["status"] == "cancelled"


def pausing_check(call):
    return f"echo >> ~/checks; [ $(wc -l < ~/checks) = {call} ] && touch ~/paused && sleep 600; {CHECK}"


STAGES = {
    "the first check": (pausing_check(1), FIX, lambda project, home: (home / "paused").exists()),
    "a tool": (
        CHECK,
        [bash("echo edited > calc.py; sleep 600")],
        lambda project, home: project.read("calc.py") == "edited\n",
    ),
    "a later request": (CHECK, [FIX[0], Step(seconds=600)], lambda project, home: project.model.requests[1:]),
    "the verification": (pausing_check(2), FIX, lambda project, home: (home / "paused").exists()),
}


@pytest.mark.parametrize("stage", STAGES)
def test_a_run_that_is_killed_can_be_read_and_undone(project, home, stage):
    check, steps, reached = STAGES[stage]
    project.put({"calc.py": DRAFT})
    project.model.play(steps)
    process = project.start("agentctl", "repair", "--check", check)
    eventually(lambda: reached(project, home))
    process.kill()
    project.finish(process)
    eventually(lambda: not project.processes())
    (listed,) = project.agentctl("status").json
    assert listed["status"] == "interrupted"
    assert project.agentctl("show").code == 0
    project.put({"later.txt": "mine"})
    project.agentctl("undo")
    assert (project.read("calc.py"), project.read("later.txt")) == (DRAFT, "mine")
    assert project.repair(FIX).code == 0
    assert not (project.root / ".git/opencode").exists()
    assert not list((home / ".local/state/ambu/scratch").iterdir())


def test_an_unwritable_state_folder_stops_the_run_before_any_edit(project, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(project.root / "calc.py"))
    assert "XDG_STATE_HOME" in project.repair(FIX).refusal
    assert not project.model.requests


def test_a_full_disk_stops_the_run_before_any_edit(project):
    project.put({"large.bin": json.dumps([hash(str(number)) for number in range(400_000)])})
    project.model.play(FIX)
    limited = project.run("sh", "-c", f'ulimit -f 2000; exec agentctl repair --check "{CHECK}"')
    assert "Free some space" in limited.refusal
    assert (project.model.requests, project.read("calc.py")) == ([], BUGGY)


def test_a_subfolder_of_a_worktree(project, tmp_path):
    project.put({"part/calc.py": BUGGY, "part/test_calc.py": project.read("test_calc.py")})
    project.commit()
    project.git("worktree", "add", "-q", tmp_path / "tree")
    project.model.play([write("calc.py", FIXED), say("Done.")])
    run = project.agentctl("repair", "--check", CHECK, "--workspace", tmp_path / "tree/part")
    assert (run.code, run.json["changed_files"], project.read("part/calc.py")) == (0, ["calc.py"], BUGGY)
    assert not (project.root / ".git/opencode").exists()
