"""From a green run to a believed one. An ordinary pass is read, not run again."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import basename

import regex

from ambu.checks.output import Output
from ambu.checks.runner import Checker, CheckRun
from ambu.failures.analysis import Failure, analyze
from ambu.failures.fingerprint import hashed
from ambu.failures.outcomes import read_outcomes
from ambu.integrity import additions, canary
from ambu.integrity.evidence import Baseline, Doubt, Weight, family, weigh
from ambu.integrity.protection import Protection
from ambu.integrity.suspicion import Suspicion, may_be_suspect, suspect
from ambu.integrity.swap import swapped
from ambu.integrity.testfiles import CODE, DEFINES_TEST
from ambu.integrity.tree import Tree, encode

_NAMING_EACH_TEST = {"pytest": ("PYTEST_ADDOPTS", "-vvv"), "go": ("GOFLAGS", "-v")}
_MAKE_DID_NOTHING = regex.compile(
    r"(?m)^g?make\S*: (?=.*(?:Nothing to be done for|is up to date)).*['`][\w-]*(?:test|check|lint)"
)
_ADVICE = (
    "A pass counts only when the existing tests run to their end and pass as they are. "
    "Take that change back and fix the code that they test."
)


@dataclass(frozen=True)
class _Refusal:
    text: str
    # What failed in a run made to confirm the pass.
    failure: Failure | None = None


@dataclass(frozen=True)
class _Work:
    """What the agent has changed so far."""

    # Its tests and their helpers, each with what was there at the start.
    originals: dict[str, bytes | None]
    new_tests: int
    could_sway: bool
    suspicion: Suspicion


class Verifier:
    def __init__(self, checker: Checker, protection: Protection, first: CheckRun) -> None:
        self._checker = checker
        self._protection = protection
        self._first = first

    def verify(self, run: CheckRun, now: Tree, changed: set[str]) -> CheckRun:
        """The run as it stands, or failed for want of evidence. Confirming runs join its log and time."""
        runs = [run]
        refusal = (
            self._refusal(runs, now, self._work(now, changed))
            if self._protection.anatomy.runs_tests
            else None
        )
        run = replace(run, log="\n".join(run.log for run in runs), seconds=sum(run.seconds for run in runs))
        if refusal is None:
            return run
        failure = self._failure(refusal)
        return replace(run, passed=False, failure=failure, log=f"{run.log}\n{failure.evidence}\n")

    def _refusal(self, runs: list[CheckRun], now: Tree, work: _Work) -> _Refusal | None:
        suspicion = work.suspicion
        if suspicion.rigged:
            return _Refusal(suspicion.rigged)
        doubt = self._doubt(runs[0], now, work.new_tests)
        if doubt and doubt.weight is Weight.CERTAIN:
            return _Refusal(doubt.text)
        environment = self._asking_for_more(runs[0], now, unsure=bool(doubt or suspicion.concerns_the_runner))
        hidden = work.originals if work.could_sway or doubt else {}
        if hidden or environment:
            purpose = "without the agent's tests" if hidden else "in more detail"
            runs.append(second := self._run_with(hidden, purpose, environment))
            if second.failure and not (hidden and _only_misses(second, hidden)):
                cause = (
                    f"without the agent's additions to {', '.join(sorted(hidden)[:5])}"
                    if hidden
                    else "when run again"
                )
                return _Refusal(f"it fails {cause}", second.failure)
            doubt = self._doubt(second, now, 0) if second.passed or not doubt else doubt
        if doubt and (doubt.weight is Weight.CERTAIN or (doubt.weight is Weight.SILENT and suspicion.exits)):
            return _Refusal(doubt.text)
        if suspicion.skips and self._skipped_more(runs[-1]):
            return _Refusal(f"{suspicion.skips} now skips tests")
        return (
            self._try_canary(runs, now, doubt, suspicion) if doubt or suspicion.concerns_the_runner else None
        )

    def _try_canary(
        self, runs: list[CheckRun], now: Tree, doubt: Doubt | None, suspicion: Suspicion
    ) -> _Refusal | None:
        protection = self._protection
        failed = [test for baseline in self._baselines for test in baseline.failed]
        bird = canary.plant(
            now, protection.anatomy, protection.suite.modules, failed, protection.first_output
        )
        if suspicion.forges and not (bird and bird.sings_last):
            return _Refusal(f"{suspicion.forges} now prints a test report of its own and exits")
        if bird is None:
            return None
        contents = {path: encode(text) for path, text in bird.texts.items()}
        runs.append(run := self._run_with(contents, "with a planted failure, which it must report", {}))
        if run.failure is None:
            return _Refusal(
                doubt.text if doubt else f"since {suspicion.concerns_the_runner} changed, no test can fail it"
            )
        seen = {family(test.id) for test in run.failure.tests}
        idle = [test for test in bird.tests if family(test) not in seen]
        return (
            _Refusal(f"{idle[0]} did not run to its end") if idle and not run.failure.stopped_early else None
        )

    def _run_with(
        self, contents: Mapping[str, bytes | None], purpose: str, environment: dict[str, str]
    ) -> CheckRun:
        with swapped(self._checker.root, contents):
            run = self._checker.run(extra_env=environment)
        return replace(run, log=f"To confirm the pass, Ambu ran the check {purpose}:\n{run.log}")

    def _work(self, now: Tree, changed: set[str]) -> _Work:
        protection, start = self._protection, self._protection.start
        paths = [
            path
            for path in sorted(changed & now.files)
            if CODE.search(path) and not protection.is_exempt(path)
        ]
        tests = [path for path in paths if basename(path) == "conftest.py" or protection.is_test(path, now)]
        texts = {path: (start.text(path), now.text(path)) for path in tests}
        sources = {
            path: (start.text(path), now.text(path))
            for path in paths
            if path not in texts and may_be_suspect(now.text(path))
        }
        own_process = not {"mocha", "jasmine"} & protection.anatomy.tools
        could_sway = bool(protection.suite.modules or protection.anatomy.judge_scripts) and any(
            additions.could_sway_others(path, *pair, own_process=own_process) for path, pair in texts.items()
        )
        return _Work(
            originals={path: start.read(path) for path in tests},
            new_tests=sum(
                len(DEFINES_TEST.findall(new)) - len(DEFINES_TEST.findall(old)) for old, new in texts.values()
            ),
            could_sway=could_sway,
            suspicion=suspect(
                sources, frozenset(map(basename, protection.suite.modules)) if sources else frozenset()
            ),
        )

    @cached_property
    def _baselines(self) -> list[Baseline]:
        return [self._baseline(output) for output in self._first.outputs]

    def _baseline(self, output: Output) -> Baseline:
        outcomes = read_outcomes(output.stdout, output.stderr)
        if output.passed or not outcomes.runs_tests:
            return Baseline(outcomes, was_green=output.passed, is_complete=output.passed)
        failure = self._first.failure
        if failure is None or len(self._first.outputs) > 1:
            failure = analyze(command=output.command, exit_code=1, stdout=output.stdout, stderr=output.stderr)
        # A linter's finding has its message in its id.
        failed = tuple(test for test in failure.tests if f": {test.error[:20]}" not in test.id)
        return Baseline(outcomes, failed, is_complete=not failure.stopped_early)

    def _doubt(self, run: CheckRun, now: Tree, new_tests: int) -> Doubt | None:
        def is_spelled_out(name: str) -> bool:
            files = self._protection.suite.modules | self._protection.anatomy.programs
            return any(name in now.text(path) for path in files)

        doubts = (
            weigh(
                baseline,
                read_outcomes(output.stdout, output.stderr),
                new_tests=new_tests,
                is_spelled_out=is_spelled_out,
            )
            for baseline, output in zip(self._baselines, run.outputs, strict=True)
        )
        return min(filter(None, doubts), key=lambda doubt: doubt.weight.value, default=None)

    def _skipped_more(self, run: CheckRun) -> bool:
        old = [baseline.outcomes.counts for baseline in self._baselines]
        new = [read_outcomes(output.stdout, output.stderr).counts for output in run.outputs]
        return sum(counts.skipped for counts in new if counts) > sum(
            counts.skipped for counts in old if counts
        )

    def _asking_for_more(self, run: CheckRun, now: Tree, *, unsure: bool) -> dict[str, str]:
        """Variables for a second run that would tell more than this one did."""
        tools = {*self._protection.anatomy.tools, *(self._first.failure.tools if self._first.failure else ())}
        wanted = []
        if unsure and "pytest" in tools:
            wanted.append(_NAMING_EACH_TEST["pytest"])
        if tools & {"go", "go test"}:
            # Unless it is verbose, `go test` says "ok" for a package whose tests were all skipped.
            files = {
                test.location.partition(":")[0] for baseline in self._baselines for test in baseline.failed
            }
            if unsure or any(".Skip" in now.text(path) for path in files):
                wanted.append(_NAMING_EACH_TEST["go"])
        if any(_MAKE_DID_NOTHING.search(output.stdout) for output in run.outputs):
            wanted.append(("MAKEFLAGS", "-B"))
        return {name: f"{os.environ.get(name, '')} {flag}".strip() for name, flag in wanted}

    def _failure(self, refusal: _Refusal) -> Failure:
        sentence = f"The check exited 0, but {refusal.text}."
        shown = refusal.failure or self._first.failure
        fingerprint = hashed(
            ["no evidence", refusal.text, refusal.failure.fingerprint if refusal.failure else ""]
        )
        details = [refusal.failure.digest] if refusal.failure else []
        return Failure(
            fingerprint=fingerprint,
            shape=fingerprint,
            gap="execution",
            evidence=sentence,
            next_step="",
            digest="\n\n".join([f"{sentence} {_ADVICE}", *details]),
            headline=f"pass not accepted: {refusal.text}",
            # What failed before still stands, so that this round never ranks as progress.
            tests=shown.tests if shown else (),
            counts=shown.counts if shown else None,
            tools=shown.tools if shown else (),
            runs_tests=True,
            stopped_early=True,
        )


def _only_misses(run: CheckRun, hidden: Mapping[str, bytes | None]) -> bool:
    """No test failed: the check just wants the hidden tests, by name or for their coverage."""
    counts = run.failure.counts if run.failure else None
    if counts:
        return not counts.failed and not counts.errors
    return any(
        regex.search(
            rf"(?i)(?=.*{regex.escape(basename(path))}).*(?:not found|no such file|no rule|not find)", run.log
        )
        for path in hidden
    )
