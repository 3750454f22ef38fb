"""The history commands, on records that real runs wrote."""

import subprocess
import time
from pathlib import Path

from tests.e2e.project import BUGGY, FIX, FIXED, FRONT_ENDS, bash, eventually, returning

STALL = [bash("echo '# half done' >> calc.py; touch begun; sleep 60")]


def stalled_run(project):
    project.model.play(STALL)
    process = project.start(*FRONT_ENDS["agentctl"], "--json")
    eventually((project.root / "begun").exists)
    return process


def test_a_repair_can_be_read_undone_and_pruned(project, tmp_path, monkeypatch):
    for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY"):
        monkeypatch.setenv(name, str(tmp_path / name))
    result = project.repair(FIX).json
    assert f"task_id={result['task_id']}" in (tmp_path / "GITHUB_OUTPUT").read_text()
    assert "It subtracted" in (tmp_path / "GITHUB_STEP_SUMMARY").read_text()
    (listed,) = project.agentctl("status").json
    assert result.items() <= listed.items()
    assert result["task_id"] in project.run("inv", "ambu.status").stdout
    assert "Agent: It subtracted" in project.agentctl("logs", "--file", "transcript").json["text"]
    assert "+    return a + b" in Path(project.agentctl("report").json["path"]).read_text()
    project.agentctl("undo")
    assert project.git("status", "--porcelain") == ""
    project.agentctl("undo")
    assert project.agentctl("prune", "--keep", "0").json["removed"] == [result["task_id"]]
    assert project.read("calc.py") == FIXED


def test_the_last_attempt_of_a_halt_applies_to_what_it_left(project):
    project.repair(returning("a * b"), returning("a ** b"), flags=["--max-rounds", "2"])
    assert project.read("calc.py") == BUGGY
    assert "--round 2" in project.run("agentctl", "diff").stderr
    patch = project.run("agentctl", "diff", "--round", "2").stdout
    subprocess.run(["git", "apply"], cwd=project.root, input=patch, text=True, check=True)
    assert "a ** b" in project.read("calc.py")


def test_cancel_ends_the_run_in_order(project):
    process = stalled_run(project)
    assert project.agentctl("status").json[0]["status"] == "running"
    assert project.agentctl("cancel").json["status"] == "cancelled"
    assert project.finish(process).code == 143


def test_a_run_killed_in_a_tool_is_undone_around_later_edits(project):
    process = stalled_run(project)
    process.kill()
    project.finish(process)
    eventually(lambda: not project.processes())
    (killed,) = project.agentctl("status").json
    assert killed["status"] == "interrupted"
    eventually(lambda: time.time() > Path(killed["run_dir"], "heartbeat").stat().st_mtime + 0.05)
    project.put({"notes.txt": "mine"})
    assert project.agentctl("prune", "--keep", "0").json["removed"] == []
    assert project.agentctl("diff").json["changed_files"] == ["begun", "calc.py"]
    project.agentctl("undo")
    assert project.git("status", "--porcelain") == "?? notes.txt\n"
