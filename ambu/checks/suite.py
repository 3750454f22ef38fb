"""One target of a check, and what its runs so far have shown about it."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ambu.checks.kinds import check_for
from ambu.checks.limits import LONGEST_SECONDS
from ambu.checks.output import Job, Obstacle, Output
from ambu.checks.probe import Request
from ambu.checks.recursion import ALREADY_RUNNING
from ambu.checks.results import Redact, Result, redacted_all, result_of
from ambu.checks.steps import Step, mends, read_steps, way_to_run_once
from ambu.checks.targets import Target
from ambu.failures.project import Project

_RECURSION = Obstacle("check_rubric", "The check starts Ambu again.", "Give the tests themselves as --check.")
_NO_AUTOLOAD = ("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "disable-plugin-autoload")


class Suite:
    def __init__(self, target: Target, root: Path, redact: Redact) -> None:
        self.target = target
        self.tests: set[str] = set()
        self.findings: set[str] = set()
        self.mends = False
        self._root = root
        self._redact = redact
        self._check = check_for(target, root)
        self._reporting: set[str] = set()
        self._silent: set[str] = set()
        self._go_on_after: list[int] = []
        self._unredacted: dict[str, set[str]] = {}

    @cached_property
    def steps(self) -> list[Step]:
        return read_steps(self.target, self._root)

    @property
    def may_have_tests(self) -> bool:
        return any(step.kind != "lint" for step in self.steps)

    @property
    def can_choose(self) -> bool:
        return self._runners == {"pytest"} and not self._silent

    @property
    def can_plant(self) -> bool:
        return "pytest" in self._runners - self._silent

    @property
    def _runners(self) -> set[str]:
        return self._reporting | {step.tool for step in self.steps if step.kind == "test"}

    def run(self, job: Job, project: Project, *, fresh: bool) -> Result:
        obstacle: Obstacle | None
        if cure := way_to_run_once(self.steps):
            output, obstacle = Output(self.target.text, 1, "", ""), _watching(cure)
        else:
            output, obstacle = self._check.run(self._prepared(job), project.files, fresh=fresh)
            obstacle = _obstacle(output, job) or obstacle
        result = result_of(
            output,
            obstacle,
            command=self.target.command,
            steps=self.steps,
            project=project,
            redact=self._redact,
            partial=job.is_partial,
        )
        self._learn(output, result, partial=job.is_partial)
        return replace(result, chose=any(report.runner != "tox" for report in output.reports))

    def _prepared(self, job: Job) -> Job:
        request = job.request or Request()
        settings = f"{self.target.text} {job.env.get('PYTEST_ADDOPTS')} {' '.join(job.env)}"
        request = replace(
            request,
            chosen=None if request.chosen is None else self._as_run(request.chosen),
            plant=self._as_run(request.plant),
            go_on_after=self._go_on_after,
            by_name=any(sign in settings for sign in _NO_AUTOLOAD) and not self._silent,
        )
        return replace(job, request=request)

    def _as_run(self, ids: Collection[str]) -> list[str]:
        return [spelling for test in ids for spelling in self._unredacted.get(test, [test])]

    def _learn(self, output: Output, result: Result, *, partial: bool) -> None:
        outcomes = result.output.outcomes
        runs = [report for report in output.reports if report.runner != "tox"]
        self._reporting |= {run.runner for run in runs}
        self._silent |= result.printout.reading.runners - self._reporting
        self.findings |= outcomes.findings
        self.tests |= (
            outcomes.passed | outcomes.skipped | outcomes.unrun | (outcomes.failed - outcomes.findings)
        )
        self.mends = self.mends or mends(self.steps, f"{output.stdout}\n{output.stderr}")
        if not partial:
            self._go_on_after = [index for index, run in enumerate(runs[:-1]) if run.exit_code == 0]
        for run in runs:
            for test, shown in zip(run.collected, redacted_all(run.collected, self._redact), strict=True):
                if test != shown:
                    self._unredacted.setdefault(shown, set()).add(test)


def _obstacle(output: Output, job: Job) -> Obstacle | None:
    if not output.passed and ALREADY_RUNNING in output.stderr + output.stdout:
        return _RECURSION
    if output.cutoff == "watching":
        return _watching("Pass the flag that runs it once, such as jest's --watchAll=false or vitest's --run")
    if output.cutoff == "slow":
        seconds = job.timeout or LONGEST_SECONDS
        cure = f"Pass a longer --check-timeout, such as {seconds * 4:.0f}"
        return Obstacle(
            "check_rubric",
            f"Tests were still finishing when the check's {seconds:g} s were up.",
            f"{cure}, or leave the flag out." if job.timeout else f"{cure}.",
        )
    return None


def _watching(cure: str) -> Obstacle:
    return Obstacle("check_rubric", "The check is in watch mode, and would never end.", f"{cure}.")
