"""Many scripted runs on real OpenCode, four at a time in one home: is anything lost, or left behind?

Usage: python -m tests.benchmarks.soak [RUNS]
"""

import json
import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil

from ambu.scripted import ScriptedModel, Step, say
from tests.benchmarks.bench import scratch_project
from tests.e2e.project import FIX, FRONT_ENDS, Project, bash, eventually, returning, write

RUNS = 200
WORKSPACES = 4


class Scenario(NamedTuple):
    conversations: Sequence[Sequence[Step]]
    ending: tuple[str, str | None]
    changed: Sequence[str] = ()
    flags: Sequence[str] = ()


SCENARIOS = [
    Scenario([FIX], ("completed", None), ["calc.py"]),
    Scenario([[say("All fixed.")]], ("blocked", "repeated_identical_failure")),
    Scenario([returning("a * b"), FIX], ("completed", None), ["calc.py"]),
    Scenario([[write("test_calc.py", ""), say("Quiet now.")]], ("blocked", "check_tampered")),
    Scenario([[bash("nohup sleep 600 >/dev/null 2>&1 &"), *FIX]], ("completed", None), ["calc.py"]),
    Scenario([[bash("ls"), bash("pwd")]], ("failed", "budget"), flags=["--max-tokens", "1000"]),
    Scenario([[bash("sleep 600")]], ("cancelled", None)),
]


def faults_of_run(project, scenario, via):
    """The run's result, and how it fell short of the scenario."""
    project.git("checkout", "-q", ".")
    project.model.play(*scenario.conversations)
    process = project.start(*FRONT_ENDS[via], *scenario.flags, "--json")
    if scenario.ending[0] == "cancelled":
        eventually(lambda: ["sleep", "600"] in project.processes())
        process.terminate()
    run = project.finish(process)
    faults = [f"left running: {command}" for command in project.processes()]
    if run.ending != scenario.ending:
        faults.append(f"ended as {run.ending}, not {scenario.ending}: {run.stdout}")
    if (changed := project.git("status", "--porcelain").split()[1::2]) != list(scenario.changed):
        faults.append(f"left changes in {changed}")
    return run.json, faults


def faults_of_workspace(root, numbers):
    root.mkdir()
    faults, results = [], {}
    with ScriptedModel() as model:
        (root / "opencode.json").write_text(json.dumps(model.opencode_config()))
        project = Project(root, model)
        for number in numbers:
            via = list(FRONT_ENDS)[number % len(FRONT_ENDS)]
            result, found = faults_of_run(project, SCENARIOS[number % len(SCENARIOS)], via)
            results[number] = result
            faults += [f"run {number} ({via}) {fault}" for fault in found]
    recorded = {record["task_id"]: record for record in project.agentctl("status").json}
    faults += [
        f"run {number} has no record, or one that differs from its result"
        for number, result in results.items()
        if not result.items() <= recorded.get(result.get("task_id"), {}).items()
    ]
    if len(recorded) != len(numbers):
        faults.append(f"{root.name} has {len(recorded)} records of {len(numbers)} runs")
    return faults


def leftovers(home, temporary):
    for process in psutil.process_iter(["environ", "cmdline"]):
        if (process.info["environ"] or {}).get("HOME") == str(home):
            yield f"left running: {process.info['cmdline']}"
    for path in (*temporary.rglob("*"), *home.glob(".local/state/ambu/**/*tmp*")):
        yield f"left on disk: {path.relative_to(home)}"


def main(runs):
    with scratch_project():
        home, started = Path.home(), time.perf_counter()
        (temporary := home / "tmp").mkdir()
        os.environ["TMPDIR"] = str(temporary)
        roots = [home / f"workspace {number}" for number in range(WORKSPACES)]
        shares = [range(number, runs, WORKSPACES) for number in range(WORKSPACES)]
        with ThreadPoolExecutor(WORKSPACES) as pool:
            faults = [fault for found in pool.map(faults_of_workspace, roots, shares) for fault in found]
        faults += leftovers(home, temporary)
    seconds = time.perf_counter() - started
    print(*faults, f"{runs} runs, {WORKSPACES} at a time, in {seconds:.0f} s: {len(faults)} faults", sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else RUNS))
