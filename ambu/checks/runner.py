"""Run a check, whole or only some of its tests, and say what became of them."""

import json
import logging
import os
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ambu.checks import staleness
from ambu.checks.artifacts import artifact_problem
from ambu.checks.installs import copied_sources
from ambu.checks.launcher import with_first
from ambu.checks.limits import OnProgress
from ambu.checks.output import Job, Output, no_progress
from ambu.checks.probe import ProbeRequest
from ambu.checks.results import TargetRun
from ambu.checks.suite import Suite
from ambu.checks.targets import Target
from ambu.failures.analysis import analyze, combine
from ambu.failures.model import Failure
from ambu.failures.outcomes import Outcomes, merged
from ambu.failures.project import Project

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CheckRun:
    passed: bool
    failure: Failure | None
    outputs: tuple[Output, ...]
    """One for each target that ran, redacted."""
    log: str
    seconds: float
    outcomes: Outcomes = field(default_factory=Outcomes)
    executed: Mapping[str, Mapping[str, frozenset[int]]] = field(default_factory=dict)
    """Of a traced run: for each test, the lines that it ran in each of the project's files."""
    results: tuple[TargetRun, ...] = field(default=(), repr=False, compare=False)
    missing_artifacts: tuple[Output, ...] = field(default=(), repr=False, compare=False)

    @property
    def quick_passes(self) -> frozenset[str]:
        return self.outcomes.passed.difference(*(result.slow for result in self.results))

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
        timeout: float | None,
        redact: Callable[[str], str],
        files: Callable[[], Sequence[str]],
        on_progress: OnProgress = no_progress,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self.root = root
        self.targets = tuple(targets)
        self.artifacts = tuple(artifacts)
        self.new_files: list[str] = []
        """Untracked files that tools which ask git for the project's files must see too."""
        self._timeout = timeout
        self._redact = redact
        self.files = files
        self._on_progress = on_progress
        self._environment = dict(environment or {})
        self._suites = [Suite(target, root.resolve(), redact) for target in self.targets]
        self._sources: list[Path] = []
        self._seen_files: set[str] = set()

    @property
    def reuses_environments(self) -> bool:
        """Whether a pass could owe to a package installed by hand, so that `fresh=True` should confirm it."""
        return any(target.kind == "nox" for target in self.targets)

    @property
    def can_plant(self) -> bool:
        return any(suite.can_plant for suite in self._suites)

    @property
    def mends(self) -> bool:
        """Whether the check rewrites files itself, as far as its text and its runs so far show."""
        return any(suite.mends for suite in self._suites)

    def run(
        self, *, fresh: bool = False, extra_env: Mapping[str, str] | None = None, plant: Collection[str] = ()
    ) -> CheckRun:
        """The whole check. The tests in `plant` fail if they run to their end."""
        started = time.monotonic()
        results = self._run(self._suites, ProbeRequest(plant=plant), extra_env or {}, fresh=fresh)
        missing = [
            Output(f"artifact {path}", 1, "", self._redact(_write_request(path, problem)))
            for path in self.artifacts
            if (problem := artifact_problem(self.root, path))
        ]
        return self._summed_up(results, missing, started)

    def run_tests(
        self,
        ids: Collection[str],
        *,
        plant: Collection[str] = (),
        collect_all: bool = False,
        trace: bool = False,
        last: Collection[str] = (),
    ) -> CheckRun | None:
        """Only these tests, or all those of these files. None when the check cannot choose them.
        Those in `last` run after the others."""
        started = time.monotonic()
        wanted = {*ids, *last}.difference(*(suite.findings for suite in self._suites))
        if not (able := self._able_to_run(wanted, collect_all=collect_all)):
            log.debug("The check cannot run these tests alone.")
            return None
        results = self._run(able, ProbeRequest(wanted, plant, collect_all, trace, last), {}, fresh=False)
        if not all(result.chose for result in results):
            log.debug("The run of chosen tests did not get to its test runner.")
            return None
        run = self._summed_up(results, [], started)
        left_out = any(suite.may_have_tests for suite in self._suites if suite not in able)
        ran = run.outcomes.passed | run.outcomes.skipped | run.outcomes.failed
        unknown = any(not any(suite.knows(test) for suite in able) for test in wanted)
        if left_out and unknown and run.passed and not ran:
            return None  # They may be another target's.
        outcomes = replace(run.outcomes, names_all=run.outcomes.names_all and collect_all and not left_out)
        if not collect_all:
            outcomes = replace(outcomes, unrun=frozenset())
        return replace(run, passed=run.passed and bool(ran), outcomes=outcomes)

    def can_choose(self, ids: Collection[str]) -> bool:
        wanted = set(ids).difference(*(suite.findings for suite in self._suites))
        return bool(self._able_to_run(wanted, collect_all=False))

    def without(self, run: CheckRun, ids: Collection[str]) -> CheckRun:
        """The run with these failing tests left out of its failure."""
        if run.outcomes.failed.isdisjoint(ids):
            return run
        return replace(run, failure=_failure(run.results, run.missing_artifacts, ids))

    def cached_failures(self) -> list[str]:
        """What pytest's own cache says failed last."""
        with suppress(OSError, ValueError, TypeError):
            if self.can_plant:
                cached = json.loads((self.root / ".pytest_cache/v/cache/lastfailed").read_bytes())
                return [
                    self._redact(test) for test in cached if (self.root / test.partition("::")[0]).exists()
                ]
        return []

    def _able_to_run(self, wanted: set[str], *, collect_all: bool) -> list[Suite]:
        unseen = collect_all or not all(any(suite.knows(test) for suite in self._suites) for test in wanted)
        concerned = [suite for suite in self._suites if any(map(suite.knows, wanted))]
        able = [
            suite
            for suite in (self._suites if unseen else concerned)
            if suite.can_choose(unseen_tests=unseen)
        ]
        return able if all(suite in able for suite in concerned) else []

    def _run(
        self, suites: Sequence[Suite], request: ProbeRequest, extra_env: Mapping[str, str], *, fresh: bool
    ) -> list[TargetRun]:
        if not suites:
            return []
        root, files = self.root.resolve(), self.files()
        env = {**os.environ, **self._environment, **extra_env}
        # Kept once found: deleting a module must not send later checks back to the copy that still has it.
        if not self._sources and any(target.kind != "nox" for target in self.targets):
            self._sources = copied_sources(root, files, env)
        in_place = env
        for folder in self._sources:
            in_place = with_first(in_place, "PYTHONPATH", folder)
        staleness.drop_stale_bytecode(root, files, env, everything=fresh and self.reuses_environments)
        self._seen_files.update(files)
        staleness.prune_setuptools_builds(root, self._seen_files)
        project = Project(files)
        job = Job(root, env, self._timeout, request, self._on_progress)
        in_sources = replace(job, env=in_place)
        return [
            suite.run(job if suite.target.kind == "nox" else in_sources, project, self.new_files, fresh=fresh)
            for suite in suites
        ]

    def _summed_up(self, results: Sequence[TargetRun], missing: Sequence[Output], started: float) -> CheckRun:
        outputs = tuple(result.output for result in results)
        failure = _failure(results, missing, ())
        outcomes = merged([output.outcomes for output in outputs])
        notes = [f"PYTHONPATH gained {folder}, in place of its installed copy.\n" for folder in self._sources]
        return CheckRun(
            passed=failure is None,
            failure=failure,
            outputs=outputs,
            log="\n".join([*notes, *map(_transcript, (*outputs, *missing))]),
            seconds=time.monotonic() - started,
            outcomes=replace(outcomes, complete=outcomes.complete and not missing),
            executed={test: lines for result in results for test, lines in result.executed.items()},
            results=tuple(results),
            missing_artifacts=tuple(missing),
        )


def _failure(
    results: Sequence[TargetRun], missing: Sequence[Output], leaving_out: Collection[str]
) -> Failure | None:
    failures = [failure for result in results if (failure := result.failure(leaving_out))]
    failures += map(_artifact_failure, missing)
    return combine(failures) if failures else None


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
