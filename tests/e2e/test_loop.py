"""The loop's endings, on real OpenCode. Every project's path has a space in it."""

import json
import shutil
from pathlib import Path

import pytest
import regex

import ambu
from ambu.scripted import call, say
from tests.e2e.project import BUGGY, CHECK, FIX, FIXED, FRONT_ENDS, bash, returning, write

every_front_end = pytest.mark.parametrize("via", FRONT_ENDS)


@every_front_end
def test_a_repair(project, via):
    run = project.repair(FIX, via=via)
    assert (run.code, *run.ending) == (0, "completed", None)
    expected = {"rounds": 1, "final_check_passed": True, "changed_files": ["calc.py"], "agent": "fixer"}
    assert expected.items() <= run.json.items()
    assert run.json["answer"] == "It subtracted; now it adds."
    assert (run.json["total_tokens"]["total"], run.json["cost"]) == (2100, 0.0075)
    assert project.git("status", "--porcelain") == " M calc.py\n"
    assert not (project.root / ".git/opencode").exists()
    assert "assert -1 == 5" in project.briefings()[0]
    assert not project.processes()


def test_a_repair_in_three_rounds_tells_each_what_came_before(project):
    run = project.repair(returning("a * b", "I multiplied."), returning("a", "I kept a."), FIX, via="inv")
    assert (run.code, run.json["rounds"]) == (0, 3)
    third = project.briefings()[2]
    assert all(words in third for words in ("I multiplied.", "I kept a.", "6 == 5", "2 == 5"))
    record = Path(run.json["run_dir"])
    assert json.loads((record / "record.json").read_text())["format"] == 2
    assert "I multiplied." in (record / "rounds/1/transcript.jsonl").read_text()
    assert (record / "rounds/3/briefing.md").read_text() == third
    assert record.stat().st_mode & 0o077 == 0


def test_the_halt_transcript(project):
    project.model.play(returning("a - b + 0"))
    run = project.run(*FRONT_ENDS["agentctl"])
    assert run.code == 3
    (blocker,) = set(regex.findall(r"sha256:[0-9a-f]{8}", run.stderr))
    # A busy machine can make this suite look slow enough to run the failing test first.
    assert [line for line in run.stderr.splitlines()[1:] if "before the whole" not in line] == [
        f"[Round 0] Evaluating initial check: {CHECK}",
        "  Running 1 test to confirm the failure...",
        "  FAIL: test_add (assert -1 == 5)",
        f"  Fingerprint: {blocker} (gap: execution)",
        "[Round 1] Dispatching OpenCode agent (fixer · scripted/model)...",
        "  Workspace modified. Running verification check...",
        "  FAIL: test_add (assert -1 == 5)",
        f"  Fingerprint: {blocker} (seen 2x)",
    ]
    assert (
        f"Done.\n\n[ANTI-LOOP HALT] Identical blocker {blocker} recurred 2 times.\n"
        "Status: BLOCKED (exit code 3). Prevented 4 runaway rounds.\nKept: the starting state"
    ) in run.stdout
    assert run.stdout.splitlines()[-1].startswith("Next: ")


@every_front_end
def test_a_false_claim_of_success(project, via):
    run = project.repair([say("All tests pass now.")], via=via)
    assert run.ending == ("blocked", "repeated_identical_failure")
    assert run.code == (1 if via == "nox" else 3)
    assert via != "nox" or "blocked: repeated_identical_failure" in run.stderr


def test_oscillation_between_two_failures(project):
    run = project.repair(returning("a * b"), returning("a - b"), FIX, via="nox")
    assert (*run.ending, run.json["rounds"]) == ("blocked", "repeated_identical_failure", 2)


def test_rounds_used_up(project):
    run = project.repair(returning("a * b"), returning("a"), FIX, flags=["--max-rounds", "2"], via="inv")
    assert (run.code, *run.ending, run.json["rounds"]) == (1, "failed", "max_rounds", 2)
    assert project.read("calc.py") == BUGGY


def test_a_failure_that_only_moves_is_no_progress(project):
    moved = (
        [write("calc.py", "\n" * lines + "def add(a, b):\n    return a / 0\n"), say("Moved.")]
        for lines in range(5)
    )
    project.put({"calc.py": "\n" * 9 + "def add(a, b):\n    return a / 0\n"})
    run = project.repair(*moved)
    assert (run.code, run.json["halt_reason"], run.json["rounds"]) == (3, "no_progress", 2)


@every_front_end
def test_a_green_round_0_costs_a_fixer_nothing(project, via):
    project.put({"calc.py": FIXED})
    run = project.repair(FIX, via=via)
    assert (run.code, *run.ending, run.json["rounds"]) == (0, "completed", "already_passing", 0)
    assert not project.model.requests
    assert not project.processes()


@pytest.mark.parametrize(
    ("steps", "ending"),
    [
        ([write("extra.py", "X = 1\n"), say("Added.")], ("completed", None)),
        ([say("Nothing to do.")], ("failed", "no_changes")),
        ([write("extra.py", "X = 1\n"), say("Half done.\nBLOCKED: no spec")], ("blocked", "agent_gave_up")),
    ],
)
def test_a_coder_is_dispatched_on_a_green_round_0(project, steps, ending):
    project.put({"calc.py": FIXED})
    project.model.play(steps)
    assert project.run("inv", "ambu.do", "Add a constant", "--check", "inv:test", "--json").ending == ending


def test_breaking_and_then_restoring_a_green_project_is_no_change(project):
    project.put({"calc.py": FIXED})
    assert project.repair(returning("7"), FIX, flags=["--agent", "coder"]).ending == ("failed", "no_changes")


@pytest.mark.parametrize("ignored", ["", "NOTES.md"])
def test_a_blank_artifact_is_no_pass(project, ignored):
    project.put({".gitignore": ignored})
    project.model.play(
        [write("NOTES.md", " \n"), say("Written.")], [write("NOTES.md", "Notes\n"), say("Written.")]
    )
    run = project.agentctl("iterate", "coder", "Write the notes", "--eval-artifact", "NOTES.md")
    assert (run.code, run.json["rounds"], run.json["changed_files"]) == (0, 2, ["NOTES.md"])


def test_a_review_cannot_write(project):
    project.configure_opencode(permission={"*": "allow"})
    attempts = [
        write("calc.py", FIXED),
        bash("touch made"),
        call("task", subagent_type="general", prompt="Fix it"),
    ]
    project.model.play([*attempts, call("grep", pattern="a - b"), say("It subtracts.")])
    run = project.agentctl("do", "Review calc.py")
    assert (run.code, run.json["agent"], run.json["answer"]) == (0, "oracle", "It subtracts.")
    assert project.tools_offered() == {"read", "grep", "glob", "skill"}
    assert "calc.py" in project.tool_results()[-1]
    assert project.git("status", "--porcelain") == ""


def test_a_read_only_station_diagnoses_once(project):
    run = project.repair([say("It subtracts.")], flags=["--agent", "oracle"])
    assert (run.code, *run.ending, len(project.model.requests)) == (1, "failed", "read_only", 1)
    assert "assert -1 == 5" in project.briefings()[0]


def test_a_write_without_a_check_is_unverified(project):
    project.model.play(FIX)
    run = project.run("agentctl", "run", "fixer", "-", stdin="Mend add. " * 30_000)
    assert run.code == 0
    assert "Unverified" in run.stdout
    assert project.briefings()[0].count("Mend add.") == 30_000


def test_giving_up_is_believed_only_after_the_check(project):
    assert project.repair([say("BLOCKED: the test is wrong")]).ending == ("blocked", "agent_gave_up")
    assert project.repair(returning("a + b", "BLOCKED: unsure")).ending == ("completed", None)


def test_a_flaky_pass_claims_no_fix(project, tmp_path):
    project.model.play([say("I fixed it.")])
    run = project.agentctl("repair", "--check", f"test -e {tmp_path}/seen || ! touch {tmp_path}/seen")
    assert (run.code, run.json["halt_reason"], run.json["changed_files"]) == (0, "passed_without_changes", [])


@pytest.mark.parametrize(
    ("check", "reasons"),
    [
        ("python -c 'import absent_package'", ["environment"]),
        ("python absent_script.py", ["inaccessible_check"]),
        ("pytest absent_test.py", ["inaccessible_check"]),
    ],
)
def test_no_round_is_spent_where_no_edit_can_help(project, check, reasons):
    project.model.play([say("Nothing.")])
    run = project.agentctl("repair", "--check", check)
    assert (run.code, run.json["rounds"], project.model.requests) == (3, 0, [])
    assert run.json["halt_reason"] in reasons
    assert "absent_" in run.json["next_step"]
    assert project.agentctl("repair", "--check", check, "--force").json["rounds"] == 1


def test_a_missing_package_that_the_agent_brought_about_is_the_agents_to_mend(project):
    run = project.repair([write("calc.py", "import absent_package\n" + FIXED), say("Done.")], FIX)
    assert (run.code, run.json["rounds"]) == (0, 2)


def test_a_transient_failure_is_checked_again_without_a_round(project, tmp_path):
    fault = "echo 'curl: (22) The requested URL returned error: 503' >&2; exit 22"
    run = project.agentctl(
        "repair", "--check", f"test -e {tmp_path}/up || {{ touch {tmp_path}/up; {fault}; }}"
    )
    assert (run.code, run.json["rounds"], project.model.requests) == (0, 0, [])
    assert "Checking again" in run.stderr


def test_each_round_shows_what_was_fixed_and_what_broke(project):
    project.put({"test_zero.py": "from calc import add\n\n\ndef test_zero():\n    assert add(1, 0) == 1\n"})
    run = project.repair(returning("a + 3"), FIX)
    for text in (run.stderr, project.briefings()[1]):
        assert "Fixed: test_calc.py::test_add" in text
        assert "Newly broken: test_zero.py::test_zero" in text


def test_events_are_json_lines_with_the_result_last(project):
    project.model.play(FIX)
    lines = project.run(*FRONT_ENDS["agentctl"], "--events").stdout.splitlines()
    checked = ["check_started", "check_finished"]
    assert [json.loads(line)["event"] for line in lines] == [
        *("run_started", *checked, "dispatch_started", "dispatch_finished", *checked, "result")
    ]


def test_the_python_call_outside_git(project, capfd):
    shutil.rmtree(project.root / ".git")
    project.model.play(FIX)
    seen = []
    result = ambu.repair(check=CHECK, workspace=project.root, on_event=seen.append)
    assert (result.status, result.changed_files, seen[0].event) == ("completed", ["calc.py"], "run_started")
    assert capfd.readouterr() == ("", "")


def test_a_check_that_starts_ambu_is_stopped(project):
    project.put({"again.sh": f"agentctl repair --check '{CHECK}'\n"})
    assert project.agentctl("repair", "--check", "sh again.sh").ending == ("blocked", "inaccessible_check")
