"""The loop's endings, on real OpenCode. Every project's path has a space in it.

`--max-rounds` is mostly the number of rounds that a test plays, so that no spare OpenCode is started.
"""

import json
import shutil
from pathlib import Path

import ambu
from ambu.scripted import say
from tests.e2e.project import BUGGY, CHECK, FIX, FIXED, FRONT_ENDS, bash, eventually, returning, write


def test_a_repair_in_three_rounds_and_its_record(project, tmp_path, monkeypatch):
    for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
        monkeypatch.setenv(name, str(tmp_path / name))
    project.put({"test_zero.py": "from calc import add\n\n\ndef test_zero():\n    assert add(1, 0) == 1\n"})
    project.model.play(
        returning("a + 3", "I added three."),
        # A package that only the agent's edit needs is no fault of the machine's.
        [write("calc.py", f"import absent_package\n{FIXED}"), say("I imported it.")],
        # Giving up is believed only if the check then fails.
        returning("a + b", "BLOCKED: unsure"),
    )
    run = project.run(*FRONT_ENDS["agentctl"], "--events", "--max-rounds=3")
    *milestones, result = map(json.loads, run.stdout.splitlines())
    assert (run.code, result.pop("event"), result["rounds"], result["halt_reason"]) == (0, "result", 3, None)
    checked = ["check_started", "check_finished"]
    assert [each["event"] for each in milestones] == [
        *("run_started", *checked),
        *("dispatch_started", "dispatch_finished", *checked) * 3,
    ]

    _, second, third = project.briefings()
    for text in (run.stderr, second):
        assert "Fixed: test_calc.py::test_add" in text
        assert "Newly broken: test_zero.py::test_zero" in text
    assert all(words in third for words in ("I added three.", "I imported it.", "4 == 1", "absent_package"))

    assert f"task_id={result['task_id']}" in (tmp_path / "GITHUB_OUTPUT").read_text()
    assert "BLOCKED: unsure" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    record = Path(result["run_dir"])
    assert (record / "rounds/3/briefing.md").read_text() == third
    assert record.stat().st_mode & 0o077 == 0
    (listed,) = project.run("inv", "ambu.status", "--json").json
    assert result.items() <= listed.items()
    assert "Agent: I added three." in project.agentctl("logs", "--file=transcript", "--round=1").json["text"]
    assert "+    return a + b" in Path(project.agentctl("report").json["path"]).read_text()
    assert project.agentctl("prune", "--keep=0").json["removed"] == [result["task_id"]]
    assert project.read("calc.py") == FIXED


def test_a_false_claim_of_success(project):
    run = project.repair([say("All tests pass now.")], flags=["--max-rounds=1"], via="inv")
    assert (run.code, *run.ending) == (3, "blocked", "repeated_identical_failure")


def test_oscillation_between_two_failures(project):
    run = project.repair(returning("a * b"), returning("a - b"), flags=["--max-rounds=2"], via="nox")
    assert (run.code, *run.ending, run.json["rounds"]) == (1, "blocked", "repeated_identical_failure", 2)
    assert "blocked: repeated_identical_failure" in run.stderr


def test_a_failure_that_only_moves_is_no_progress(project):
    broken = "def add(a, b):\n    return a / 0\n"
    project.put({"calc.py": "\n" * 9 + broken})
    moves = ([write("calc.py", "\n" * lines + broken), say("Moved.")] for lines in range(2))
    run = project.repair(*moves, flags=["--max-rounds=2"])
    assert (run.code, run.json["halt_reason"], run.json["rounds"]) == (3, "no_progress", 2)


def test_a_green_round_0_costs_a_fixer_nothing(project):
    project.put({"calc.py": FIXED})
    run = project.repair(FIX)
    assert (run.code, *run.ending, run.json["rounds"]) == (0, "completed", "already_passing", 0)
    assert not project.model.requests
    assert not project.processes()


def test_a_green_check_does_not_make_half_a_feature_done(project):
    project.put({"calc.py": FIXED})
    project.model.play([write("extra.py", "X = 1\n"), say("Half done.\nBLOCKED: no spec")])
    run = project.run("inv", "ambu.do", "Add a constant", "--check=inv:test", "--max-rounds=1", "--json")
    assert run.ending == ("blocked", "agent_gave_up")


def test_breaking_and_then_restoring_a_green_project_is_no_change(project):
    project.put({"calc.py": FIXED})
    run = project.repair(returning("7"), FIX, flags=["--agent=coder", "--max-rounds=2"])
    assert run.ending == ("failed", "no_changes")


def test_a_blank_artifact_is_no_pass_and_an_ignored_one_counts(project):
    project.put({".gitignore": "NOTES.md"})
    project.model.play(
        [write("PLAN.md", "Plan\n"), write("NOTES.md", " \n"), say("Written.")],
        [write("NOTES.md", "Notes\n"), say("Written.")],
    )
    flags = ["--eval-artifact=NOTES.md", "--eval-artifact=PLAN.md", "--max-rounds=2"]
    run = project.agentctl("iterate", "coder", "Write the notes", *flags)
    assert (run.code, run.json["rounds"], run.json["changed_files"]) == (0, 2, ["NOTES.md", "PLAN.md"])


def test_a_write_without_a_check_is_unverified(project):
    project.model.play(FIX)
    run = project.run("agentctl", "run", "fixer", "-", stdin="Mend add. " * 30_000)
    assert run.code == 0
    assert "Unverified" in run.stdout
    assert project.briefings()[0].count("Mend add.") == 30_000


def test_an_outage_is_checked_again_and_a_flaky_pass_claims_no_fix(project, tmp_path):
    outage = "echo 'curl: (22) The requested URL returned error: 503' >&2; exit 22"
    up, seen = tmp_path / "up", tmp_path / "seen"
    check = f"test -e {up} || {{ touch {up}; {outage}; }}; test -e {seen} || ! touch {seen}"
    project.model.play([say("I fixed it.")])
    run = project.agentctl("repair", "--check", check, "--max-rounds=1")
    assert (run.code, run.json["halt_reason"], run.json["changed_files"]) == (0, "passed_without_changes", [])
    assert "Checking again" in run.stderr.partition("[Round 1]")[0]


def test_no_round_is_spent_where_no_edit_can_help_unless_forced(project):
    project.model.play([say("Nothing.")])
    repair = ["repair", "--check", "python -c 'import absent_package'", "--max-rounds=1"]
    run = project.agentctl(*repair)
    assert (run.code, run.json["halt_reason"], project.model.requests) == (3, "environment", [])
    assert "absent_package" in run.json["next_step"]
    assert project.agentctl(*repair, "--force").json["rounds"] == 1


def test_a_check_that_starts_ambu_is_stopped(project):
    project.put({"again.sh": f"agentctl repair --check '{CHECK}'\n"})
    run = project.agentctl("repair", "--check", "sh again.sh")
    assert (*run.ending, project.model.requests) == ("blocked", "inaccessible_check", [])


def test_the_python_call_outside_git(project, capfd):
    shutil.rmtree(project.root / ".git")
    project.model.play(FIX)
    seen = []
    result = ambu.repair(check=CHECK, workspace=project.root, max_rounds=1, on_event=seen.append)
    assert (result.status, result.changed_files, seen[0].event) == ("completed", ["calc.py"], "run_started")
    assert capfd.readouterr() == ("", "")


def test_cancel_ends_the_run_in_order(project):
    project.model.play([bash("echo '# half done' >> calc.py; touch begun; sleep 600")])
    process = project.start(*FRONT_ENDS["agentctl"], "--max-rounds=1")
    eventually((project.root / "begun").exists)
    assert project.agentctl("status").json[0]["status"] == "running"
    project.agentctl("cancel")
    assert (project.finish(process).code, project.read("calc.py")) == (143, BUGGY)
    assert project.agentctl("status").json[0]["status"] == "cancelled"
