"""Ambu beside the plain loop on a real suite of half a minute. The scripted agent mends one fault a round.

Arguments replace the tests that the check runs.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from ambu.paths import state_dir
from ambu.scripted import call, say
from tests.benchmarks.bench import commit_afresh, scratch_project, use_release
from tests.benchmarks.loop import GOAL, ONE_ROUND, THINKING, plain_loop, repair
from tests.e2e.project import CHECK

RELEASE = "networkx==3.4.2"
# With these two, the suite takes minutes.
LEFT_OUT = ("approximation", "connectivity")
TESTS = ["networkx/algorithms", *(f"--ignore=networkx/algorithms/{name}" for name in LEFT_OUT)]
LONGEST_REPAIR = 900

# The project's own conftest.py, so that the count owes nothing to Ambu.
COUNTER = """import json
import os
import time

STARTED = time.monotonic()


def pytest_terminal_summary(terminalreporter):
    passed, failed = (terminalreporter.stats.get(kind, []) for kind in ("passed", "failed"))
    with open(os.path.expanduser("~/pytest-runs"), "a") as log:
        run = [len(passed + failed), [test.nodeid for test in failed], time.monotonic() - STARTED]
        print(json.dumps(run), file=log)
"""


class Fault(NamedTuple):
    module: str
    right: str
    wrong: str

    @property
    def path(self):
        return f"networkx/algorithms/{self.module}.py"

    @property
    def mending(self):
        edit = call("edit", filePath=self.path, oldString=self.wrong, newString=self.right)
        return [call("read", filePath=self.path), edit, say("Done.")]


class PytestRun(NamedTuple):
    ran: int
    failed: list[str]
    seconds: float


FAULTS = [
    Fault("wiener", "total if G.is_directed() else total / 2", "total if G.is_directed() else total"),
    Fault("hierarchy", "return 1 - sum(G.subgraph(c)", "return sum(G.subgraph(c)"),
    Fault("smetric", "G.degree(u) * G.degree(v)", "G.degree(u) + G.degree(v)"),
]


def take_pytest_runs():
    log = Path.home() / "pytest-runs"
    runs = [PytestRun(*json.loads(line)) for line in log.read_text().splitlines()]
    log.unlink()
    return runs


def compare(project, check, faults):
    right = {fault.path: project.read(fault.path) for fault in faults}
    faulty = {fault.path: right[fault.path].replace(fault.right, fault.wrong) for fault in faults}

    def sample(loop, cached=False):
        commit_afresh(project, faulty)
        for earlier in (project.root / ".pytest_cache", state_dir()):
            shutil.rmtree(earlier, ignore_errors=True)
        if cached:
            project.run("pytest", *first.failed)
            assert take_pytest_runs()[0].failed == first.failed, "the cache lacks a failure"
        seconds = repair(project, faulty, [fault.mending for fault in faults], loop).overhead
        assert {path: project.read(path) for path in right} == right, "a fault was not mended"
        return seconds, take_pytest_runs()

    def with_ambu():
        finished = project.run("agentctl", "do", GOAL, "--check", check)
        assert finished.code == 0, finished

    def report(name, seconds, runs):
        # A run that leaves out only the failing tests is whole too.
        parts = [run.ran for run in runs if run.ran < first.ran / 2]
        # The suite's own time varies by more than the two loops differ in one round.
        rest = seconds - sum(run.seconds for run in runs if run.ran >= first.ran / 2)
        print(
            f"  {name:<13} {seconds:6.1f} s = {plain / seconds:.2f}x   whole runs: {len(runs) - len(parts)}"
            f"   outside them: {rest:.1f} s   tests in other runs: {parts}"
        )

    plain, runs = sample(lambda: plain_loop(project, check))
    first = runs[0]
    print(f"{len(faults)} round(s): {len(first.failed)} of {first.ran:,} tests fail")
    report("Plain", plain, runs)
    report("Ambu, cold", *sample(with_ambu))
    report("Ambu, cached", *sample(with_ambu, cached=True))


def main(*tests):
    check = " ".join(["pytest -q", *(tests or TESTS)])
    print(f"`{check}` in {RELEASE}, on top of the scripted model's {THINKING} s a step. One sample each.")
    with scratch_project(THINKING) as project, patch("tests.e2e.project.WAIT_SECONDS", LONGEST_REPAIR):
        # Neither loop is to pay for OpenCode's first start in this home, or for compiling the project.
        repair(project, {}, ONE_ROUND, lambda: plain_loop(project, CHECK))
        use_release(project, RELEASE)
        assert project.run(*check.split(), "--collect-only").code == 0
        project.put({"conftest.py": COUNTER})
        compare(project, check, FAULTS)
        compare(project, check, FAULTS[:1])


if __name__ == "__main__":
    main(*sys.argv[1:])
