"""One target of a check, and what its runs so far have shown about it."""

import tempfile
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import regex

from ambu.checks import shims
from ambu.checks.kinds import ShellCheck, check_for
from ambu.checks.limits import LONGEST_SECONDS
from ambu.checks.output import Job, Obstacle, Output
from ambu.checks.probe import ProbeRequest
from ambu.checks.recursion import ALREADY_RUNNING
from ambu.checks.results import Redact, TargetRun, redacted_all, target_run
from ambu.checks.steps import (
    Step,
    StepReader,
    handles_failure,
    leaves,
    may_skip_lint,
    mends,
    runs_in_a_row,
    way_to_run_once,
)
from ambu.checks.targets import Target
from ambu.failures.project import Project

_RECURSION = Obstacle("check_rubric", "The check starts Ambu again.", "Give the tests themselves as --check.")
# These choose among the tests that they collect. Others are given names, which may lie outside the check.
_COLLECTING = {"pytest", "unittest"}


class Suite:
    def __init__(self, target: Target, root: Path, redact: Redact) -> None:
        self.target = target
        self.tests: set[str] = set()
        self.findings: set[str] = set()
        self.mends = False
        self._root = root
        self._redact = redact
        self._check = check_for(target, root)
        self._reader = StepReader(root)
        self._test_files: set[str] = set()
        self._reporting: set[str] = set()
        self._silent: set[str] = set()
        self._most_runs = 0
        self._lint_environments: set[str] = set()
        self._unredacted: dict[str, set[str]] = {}

    @cached_property
    def steps(self) -> list[Step]:
        return self._reader.steps(self.target.command)

    @cached_property
    def _text(self) -> str:
        """The check's command, with the task files that it leads to."""
        return "\n".join(self._reader.texts) if self.steps else ""

    @property
    def _runners(self) -> set[str]:
        return self._reporting | self._silent | {step.runner for step in leaves(self.steps) if step.runner}

    @property
    def _is_probed(self) -> bool:
        isolated = regex.search(r"\bpython\S* -[a-zA-Z]*[IE]|\benv -i\b", self._text) and not self._reporting
        return bool(self._runners) and not (self._silent or isolated or "text" in self._runners)

    @property
    def may_have_tests(self) -> bool:
        return any(step.kind != "lint" for step in leaves(self.steps))

    @property
    def can_plant(self) -> bool:
        is_heard = "pytest" in self._reporting or ("pytest" in self._runners and self._is_probed)
        return is_heard and not handles_failure(self.steps, self._reader.code)

    def can_choose(self, *, unseen_tests: bool) -> bool:
        """`unseen_tests` are those that no run has named yet."""
        if handles_failure(self.steps, self._reader.code):
            return False
        if self._runners <= _COLLECTING:
            return self._is_probed
        return self._is_probed and not unseen_tests and len(self._runners) == len(self._reporting) == 1

    def knows(self, test: str) -> bool:
        """Whether a run has named this test, or for jest and vitest a test of this file."""
        return test in self.tests or test in self._test_files

    def run(self, job: Job, project: Project, new_files: Collection[str], *, fresh: bool) -> TargetRun:
        obstacle: Obstacle | None
        if cure := way_to_run_once(self.steps, self._reader.code):
            output, obstacle = Output(self.target.text, 1, "", ""), _watching(cure)
        else:
            check = self._check
            if job.is_partial and self.target.kind == "shell" and may_skip_lint(self.steps):
                check = ShellCheck(
                    replace(self.target, text=StepReader(self._root).without_lint(self.target.text))
                )
            with tempfile.TemporaryDirectory(prefix="ambu-") as scratch:
                prepared = self._prepared(job, new_files, Path(scratch))
                output, obstacle = check.run(prepared, project.files, fresh=fresh)
            obstacle = _obstacle(output, job) or obstacle
        request = job.request or ProbeRequest()
        result = target_run(
            output,
            obstacle,
            command=self.target.command,
            steps=self.steps,
            root=self._root,
            project=project,
            redact=self._redact,
            chosen=request.chosen,
        )
        self._learn(output, result, partial=job.is_partial)
        return self._as_chosen(output, result, request) if job.is_partial else result

    def _prepared(self, job: Job, new_files: Collection[str], scratch: Path) -> Job:
        request, env, runners = job.request or ProbeRequest(), dict(job.env), self._runners
        in_python = not runners.isdisjoint(_COLLECTING)
        programs = shims.for_runners(runners, env, loses_python_path=in_python and "PYTHONPATH" in self._text)
        if job.is_partial and may_skip_lint(self.steps):
            programs |= shims.skipping_lint(leaves(self.steps))
        if new_files and regex.search(r"pre.commit|\bprek\b|ls-files", self._text):
            programs |= shims.listing_new_files(self._root, new_files, env, scratch)
        if job.is_partial:
            env["COVERAGE_FILE"] = str(scratch / "coverage")  # `coverage run` would replace the user's data.
            if self._lint_environments:
                env.setdefault("TOX_SKIP_ENV", f"(?:{'|'.join(map(regex.escape, self._lint_environments))})$")
        settings = f"{self._text} {env.get('PYTEST_ADDOPTS')} {' '.join(env)}"
        chosen = request.chosen
        if chosen is not None and not runners <= _COLLECTING:
            chosen = list(filter(self.knows, chosen))
        request = replace(
            request,
            chosen=None if chosen is None else self._as_run(chosen),
            plant=self._as_run(request.plant),
            last=self._as_run(request.last),
            runs_in_a_row=runs_in_a_row(self.steps),
            by_name=bool(regex.search(r"(?i)disable.plugin.autoload", settings)) and not self._silent,
            for_unittest="unittest" in runners,
            shims=programs,
        )
        only_lint = not (self.may_have_tests or programs)
        in_background = bool(
            regex.search(r"(?<![&>|])&(?![&>])|\bconcurrently\b", "\n".join(self._reader.code))
        )
        return replace(job, env=env, request=None if only_lint else request, may_watch=in_background)

    def _as_run(self, ids: Collection[str]) -> list[str]:
        return [spelling for test in ids for spelling in self._unredacted.get(test, [test])]

    def _learn(self, output: Output, result: TargetRun, *, partial: bool) -> None:
        outcomes, runs = result.output.outcomes, output.test_runs
        self._reporting |= {run.runner for run in runs}
        self._silent |= result.silent_runners
        if not partial:
            self._silent -= {run.runner for run in runs} - result.silent_runners
        self._most_runs = max(self._most_runs, len(runs))
        self.findings |= outcomes.findings
        self.tests |= (
            outcomes.passed | outcomes.skipped | outcomes.unrun | (outcomes.failed - outcomes.findings)
        )
        if not self._reporting.isdisjoint(("jest", "vitest")):
            self._test_files = {regex.split(" [>\u203a] ", test)[0] for test in self.tests}
        self.mends = self.mends or mends(self.steps, f"{output.stdout}\n{output.stderr}")
        for report in output.reports:
            if report.commands and not any(step.kind != "lint" for step in self._tox_steps(report.commands)):
                self._lint_environments.add(report.environment)
        for run in runs:
            raw = run.collected | run.passed | run.failed.keys()
            for test, shown in zip(raw, redacted_all(raw, self._redact), strict=True):
                if test != shown:
                    self._unredacted.setdefault(shown, set()).add(test)

    def _tox_steps(self, commands: list[str]) -> list[Step]:
        return [step for command in commands for step in StepReader(self._root).steps(command)]

    def _as_chosen(self, output: Output, result: TargetRun, request: ProbeRequest) -> TargetRun:
        """A test that a green run does not name is gone, unless the run stopped short of it."""
        outcomes, runs = result.output.outcomes, len(output.test_runs)
        expected = max(self._most_runs, sum(step.kind == "test" for step in self.steps))
        unnamed = self.tests.intersection(request.chosen or ()) - outcomes.passed - outcomes.skipped
        unseen = not self._most_runs or not self.tests.issuperset(request.chosen or ())
        # node runs a subtest only if its parent is chosen too.
        in_doubt = (runs < expected and (unnamed or unseen)) or (unnamed and "node" in self._reporting)
        if runs < expected or (self.steps and self.steps[-1].kind == "other" and len(self.steps) > runs):
            result = replace(
                result, output=replace(result.output, outcomes=replace(outcomes, names_all=False))
            )
        return replace(result, chose=bool(runs) and not (in_doubt and result.output.passed))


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
