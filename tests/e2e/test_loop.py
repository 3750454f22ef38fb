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


def test_oscillation_between_two_failures(project):
    run = project.repair(returning("a * b"), returning("a - b"), flags=["--max-rounds=2"], via="nox")
    assert (run.code, *run.ending, run.json["rounds"]) == (1, "blocked", "repeated_identical_failure", 2)
    assert "blocked: repeated_identical_failure" in run.stderr


def test_a_failure_that_only_moves_is_put_back_also_from_python_and_outside_git(project, capfd):
    shutil.rmtree(project.root / ".git")
    versions = ["\n" * lines + "def add(a, b):\n    return a / 0\n" for lines in range(3)]
    project.put({"calc.py": versions[0]})
    project.model.play(*([write("calc.py", text), say("Moved.")] for text in versions[1:]))
    seen = []
    result = ambu.repair(check=CHECK, workspace=project.root, max_rounds=2, on_event=seen.append)
    assert (result.exit_code, result.halt_reason, result.rounds) == (3, "no_progress", 2)
    assert (project.read("calc.py"), seen[0].event) == (versions[0], "run_started")
    assert capfd.readouterr() == ("", "")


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
    project.put({".gitignore": "NOTES.md", "NOTES.md": " \n"})
    project.model.play([write("NOTES.md", "Notes\n"), say("Written.")])
    run = project.agentctl(
        "iterate", "coder", "Write the notes", "--eval-artifact=NOTES.md", "--max-rounds=1"
    )
    assert (run.code, run.json["rounds"], run.json["changed_files"]) == (0, 1, ["NOTES.md"])
    assert "FAIL" in run.stderr.partition("[Round 1]")[0]


def test_a_write_without_a_check_is_unverified(project):
    project.model.play(FIX)
    log = "a line of the log\n" * 9000  # More than one argument of a command can hold
    run = project.run("agentctl", "run", "fixer", "-", stdin=f"Mend add.\n\n```\n{log}```")
    assert run.code == 0
    assert "Unverified" in run.stdout
    assert log in project.briefings()[0]


def test_an_outage_is_checked_again_and_a_flaky_pass_claims_no_fix(project, tmp_path):
    outage = "echo 'curl: (22) The requested URL returned error: 503' >&2; exit 22"
    up, seen = tmp_path / "up", tmp_path / "seen"
    check = f"test -e {up} || {{ touch {up}; {outage}; }}; test -e {seen} || ! touch {seen}"
    project.model.play([say("I fixed it.")])
    run = project.agentctl("repair", "--check", check, "--max-rounds=1")
    assert (run.code, run.json["halt_reason"], run.json["changed_files"]) == (0, "passed_without_changes", [])
    assert "Checking again" in run.stderr.partition("[Round 1]")[0]


def test_no_round_is_spent_where_no_edit_can_help_and_a_forced_claim_of_success_is_no_pass(project):
    project.model.play([say("All tests pass now.")])
    repair = [
        "inv",
        "ambu.repair",
        "--check",
        "python -c 'import absent_package'",
        "--max-rounds=1",
        "--json",
    ]
    run = project.run(*repair)
    assert (run.code, run.json["halt_reason"], project.model.requests) == (3, "environment", [])
    assert "absent_package" in run.json["next_step"]
    forced = project.run(*repair, "--force")
    assert (forced.code, *forced.ending, forced.json["rounds"]) == (
        3,
        "blocked",
        "repeated_identical_failure",
        1,
    )


def test_a_check_that_starts_ambu_is_stopped(project):
    project.put({"again.sh": f"agentctl repair --check '{CHECK}'\n"})
    run = project.agentctl("repair", "--check", "sh again.sh")
    assert (*run.ending, project.model.requests) == ("blocked", "inaccessible_check", [])


def test_cancel_ends_the_run_in_order(project):
    project.model.play([bash("echo '# half done' >> calc.py; touch begun; sleep 600")])
    process = project.start(*FRONT_ENDS["agentctl"], "--max-rounds=1")
    eventually((project.root / "begun").exists)
    assert project.agentctl("status").json[0]["status"] == "running"
    project.agentctl("cancel")
    assert (project.finish(process).code, project.read("calc.py")) == (143, BUGGY)
    assert project.agentctl("status").json[0]["status"] == "cancelled"
