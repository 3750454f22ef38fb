"""Run every target of a check and say whether all of them passed."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ambu.checks import staleness
from ambu.checks.artifacts import artifact_problem
from ambu.checks.installs import copied_sources
from ambu.checks.kinds import Outcome, check_for
from ambu.checks.launcher import with_first
from ambu.checks.output import Job, Obstacle, Output
from ambu.checks.recursion import ALREADY_RUNNING
from ambu.checks.reinstall import without_setup
from ambu.checks.targets import Target
from ambu.failures.analysis import Failure, analyze, combine

_RECURSION = Obstacle("check_rubric", "The check starts Ambu again.", "Give the tests themselves as --check.")


@dataclass(frozen=True)
class CheckRun:
    passed: bool
    failure: Failure | None
    outputs: tuple[Output, ...]  # One per target, redacted.
    log: str
    seconds: float

    @property
    def next_step(self) -> str | None:
        """The cure, when the check cannot pass as it is written or set up."""
        return (self.failure and self.failure.next_step) or None


class Checker:
    def __init__(
        self,
        root: Path,
        targets: Sequence[Target],
        artifacts: Sequence[str],
        *,
        timeout: float,
        redact: Callable[[str], str],
        files: Callable[[], Sequence[str]],
    ) -> None:
        self.root = root
        self.targets = tuple(targets)
        self.artifacts = tuple(artifacts)
        self._timeout = timeout
        self._redact = redact
        self._files = files
        self._checks = [check_for(target, root.resolve()) for target in self.targets]
        self._sources: list[Path] = []

    @property
    def reuses_environments(self) -> bool:
        """Whether a pass could owe to a package installed by hand, so that `fresh=True` should confirm it."""
        return any(target.kind == "nox" for target in self.targets)

    def run(self, *, fresh: bool = False, extra_env: Mapping[str, str] | None = None) -> CheckRun:
        started = time.monotonic()
        files = self._files()
        outcomes = self._run_targets(files, {**os.environ, **(extra_env or {})}, fresh)
        missing = [
            Output(f"artifact {path}", 1, "", self._redact(_write_request(path, problem)))
            for path in self.artifacts
            if (problem := artifact_problem(self.root, path))
        ]
        failures = [
            self._diagnose(target, output, obstacle, files)
            for target, (output, obstacle) in zip(self.targets, outcomes, strict=True)
            if not output.passed
        ]
        failures += [_artifact_failure(output) for output in missing]
        outputs = tuple(output for output, _ in outcomes)
        notes = [f"PYTHONPATH gained {folder}, in place of its installed copy.\n" for folder in self._sources]
        return CheckRun(
            passed=not failures,
            failure=combine(failures) if failures else None,
            outputs=outputs,
            log="\n".join([*notes, *map(_transcript, (*outputs, *missing))]),
            seconds=time.monotonic() - started,
        )

    def _run_targets(self, files: Sequence[str], env: dict[str, str], fresh: bool) -> list[Outcome]:
        if not self._checks:
            return []
        root = self.root.resolve()
        # Kept once found: deleting a module must not send later checks back to the copy that still has it.
        if not self._sources and any(target.kind != "nox" for target in self.targets):
            self._sources = copied_sources(root, files, env)
        in_place = env
        for folder in self._sources:
            in_place = with_first(in_place, "PYTHONPATH", folder)
        staleness.drop_stale_bytecode(root, files, env, everything=fresh and self.reuses_environments)
        for project in staleness.project_folders(root, files):
            staleness.prune_setuptools_build(project)
        outcomes: list[Outcome] = []
        for check in self._checks:
            job = Job(root, env if check.target.kind == "nox" else in_place, self._timeout)
            output, obstacle = check.run(job, files, fresh=fresh)
            if not output.passed and ALREADY_RUNNING in output.stderr + output.stdout:
                obstacle = _RECURSION
            command, stdout, stderr = map(self._redact, (output.command, output.stdout, output.stderr))
            outcomes.append((replace(output, command=command, stdout=stdout, stderr=stderr), obstacle))
        return outcomes

    def _diagnose(
        self, target: Target, output: Output, obstacle: Obstacle | None, files: Sequence[str]
    ) -> Failure:
        failure = analyze(
            command=self._redact(target.command),
            exit_code=output.exit_code,
            stdout=output.stdout,
            # Whether nox made, reused or refilled its environment is no part of the failure.
            stderr=without_setup(output.stderr),
            files=files,
            timed_out=output.timed_out,
        )
        if obstacle is None:
            return failure
        evidence, cure = self._redact(obstacle.evidence), self._redact(obstacle.next_step)
        return replace(failure, gap=obstacle.gap, evidence=evidence, headline=evidence, next_step=cure)


def _write_request(path: str, problem: str) -> str:
    return (
        f"The required file {path} {problem}.\n"
        f"Write what the goal asks for to {path}, as a regular file inside the workspace.\n"
    )


def _artifact_failure(output: Output) -> Failure:
    failure = analyze(command=output.command, exit_code=1, stdout="", stderr=output.stderr, files=())
    problem = output.stderr.partition("\n")[0]
    return replace(failure, gap="execution", digest=output.stderr.strip(), evidence=problem, headline=problem)


def _transcript(output: Output) -> str:
    ending = "timed out" if output.timed_out else f"exit code {output.exit_code}"
    streams = (text.rstrip("\n") for text in (output.stdout, output.stderr) if text.strip())
    return "\n".join([f"$ {output.command}", *streams, f"[{ending}]\n"])
