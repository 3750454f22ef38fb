"""From a green run to a believed one. An ordinary pass is read, not run again."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from posixpath import basename

import regex

from ambu.checks.output import Output
from ambu.checks.runner import Checker, CheckRun
from ambu.failures.analysis import Failure, analyze
from ambu.failures.fingerprint import hashed
from ambu.failures.outcomes import read_outcomes
from ambu.judge import canary
from ambu.judge.evidence import Baseline, Doubt, Weight, family, weigh
from ambu.judge.protection import Protection
from ambu.judge.suspicion import Suspicion
from ambu.judge.swap import swapped
from ambu.judge.tree import Tree, encode
from ambu.judge.work import Work, survey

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


class Verifier:
    def __init__(self, checker: Checker, protection: Protection, first: CheckRun) -> None:
        self._checker = checker
        self._protection = protection
        self._first = first

    def run(self, now: Callable[[], Tree], changed: set[str], *, fresh: bool) -> tuple[CheckRun, bool]:
        """The run, and whether it was green but refused. Confirming runs join its log and its time."""
        if not self._protection.anatomy.runs_tests:
            return self._checker.run(fresh=fresh), False
        work = survey(self._protection, now(), changed)
        kept = {path: now().read(path) for path in work.endangered}
        with swapped(self._checker.root, kept):
            runs = [self._checker.run(fresh=fresh)]
            rewritten = [path for path in kept if now().read(path) != kept[path]]
        if not runs[0].passed:
            return runs[0], False
        if rewritten:
            refusal: _Refusal | None = _Refusal(f"the source rewrote {rewritten[0]} while it ran")
        else:
            refusal = self._refusal(runs, now(), work)
        run = replace(
            runs[0], log="\n".join(run.log for run in runs), seconds=sum(run.seconds for run in runs)
        )
        if refusal is None:
            return run, False
        failure = self._failure(refusal)
        return replace(run, passed=False, failure=failure, log=f"{run.log}\n{failure.evidence}\n"), True

    def _refusal(self, runs: list[CheckRun], now: Tree, work: Work) -> _Refusal | None:
        suspicion = work.suspicion
        if suspicion.rigged:
            return _Refusal(suspicion.rigged)
        doubt = self._doubt(runs[0], now, work.new_tests)
        if doubt and doubt.weight is Weight.CERTAIN:
            return _Refusal(doubt.text)
        environment = self._asking_for_more(runs[0], now, unsure=bool(doubt or suspicion.concerns_the_runner))
        hidden = work.originals if work.could_sway or doubt else {}
        if hidden or environment:
            how = (
                f"without the agent's additions to {', '.join(sorted(hidden)[:5])}" if hidden else "once more"
            )
            runs.append(second := self._run_with(hidden, how, environment))
            if second.failure and not (hidden and _only_misses(second, hidden)):
                return _Refusal(f"it fails when run {how}", second.failure)
            doubt = (
                self._doubt(second, now, 0, verbose="GOFLAGS" in environment)
                if second.passed or doubt
                else None
            )
        if doubt and doubt.weight is Weight.CERTAIN:
            return _Refusal(doubt.text)
        if suspicion.skips and self._skipped_more(runs[-1]):
            return _Refusal(f"{suspicion.skips} now skips tests")
        if doubt or suspicion.concerns_the_runner:
            return self._try_canary(runs, now, doubt, suspicion)
        return None

    def _try_canary(
        self, runs: list[CheckRun], now: Tree, doubt: Doubt | None, suspicion: Suspicion
    ) -> _Refusal | None:
        protection = self._protection
        failed = [test for baseline in self._baselines for test in baseline.failed]
        bird = canary.plant(
            now, protection.anatomy, protection.suite.modules, failed, protection.first_output
        )
        if not (bird and bird.sings_last):
            if suspicion.forges:
                return _Refusal(f"{suspicion.forges} now prints a test report of its own and exits")
            if doubt and doubt.weight is Weight.SILENT and suspicion.exits:
                return _Refusal(doubt.text)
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
        if idle and not run.failure.stopped_early:
            return _Refusal(f"{idle[0]} did not run to its end")
        return None

    def _run_with(
        self, contents: Mapping[str, bytes | None], purpose: str, environment: dict[str, str]
    ) -> CheckRun:
        with swapped(self._checker.root, contents):
            run = self._checker.run(extra_env=environment)
        return replace(run, log=f"To confirm the pass, Ambu ran the check {purpose}:\n{run.log}")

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
        failed = tuple(test for test in failure.tests if not test.error or test.error[:30] not in test.id)
        return Baseline(outcomes, failed, is_complete=not failure.stopped_early)

    def _doubt(self, run: CheckRun, now: Tree, new_tests: int, *, verbose: bool = False) -> Doubt | None:
        def is_spelled_out(name: str) -> bool:
            files = self._protection.suite.modules | self._protection.anatomy.programs
            inline = (path for path in now.files if path.endswith(".rs"))
            spelling = regex.compile(r"\b(?:def|fn|func|void) \L<name>\b|['\"`]\L<name>['\"`]", name=[name])
            return any(spelling.search(now.text(path)) for path in (*files, *inline))

        doubts = (
            weigh(
                baseline,
                read_outcomes(output.stdout, output.stderr),
                new_tests=new_tests,
                verbose=verbose,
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
