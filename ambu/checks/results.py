"""Put what a target's runners reported together with what it printed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ambu.checks.extent import Extent
from ambu.checks.output import Obstacle, Output
from ambu.checks.probe import RunnerReport
from ambu.checks.reinstall import without_setup
from ambu.checks.steps import Step, leaves
from ambu.failures.analysis import Printout, explain, failed_tests
from ambu.failures.lines import pattern, tidied
from ambu.failures.model import Counts, Failure, Problem, Reading, Site
from ambu.failures.outcomes import Outcomes, merged
from ambu.failures.project import Project
from ambu.failures.readers import read
from ambu.failures.readers.pytest import block_problem
from ambu.failures.readers.reader import problem_in

Redact = Callable[[str], str]

# The probe hears only that these started and how they exited. Their text names each test.
_READ_AS_TEXT = {"node": {"node", "tap"}, "go": {"go"}, "cargo": {"cargo"}}
_CUT = r"^\[\.\.\. \d+ bytes left out"
_OTHER_CAUSE = (
    r"^(?:FAIL Required test coverage|(?:ERROR: )?Coverage failure|Jest: .*threshold|ERROR: Coverage for "
    r"|.{0,3}Error: [\d.]+% \w+ coverage does not meet|⎯+ Unhandled| › \d+ snapshots? (?:file )?obsolete)"  # noqa: RUF001
)
_NO_TESTS = 5  # pytest's exit code.


@dataclass(frozen=True)
class TargetRun:
    """One target's run, redacted."""

    output: Output
    printout: Printout
    obstacle: Obstacle | None
    executed: Mapping[str, Mapping[str, frozenset[int]]]
    slow: set[str]
    silent_runners: set[str]
    """The test runners that are known only by what they printed."""
    chose: bool = True
    """False for a chosen run that did not get to its tests."""

    def failure(self, leaving_out: Collection[str] = ()) -> Failure | None:
        outcomes = self.output.outcomes
        if self.output.passed or (outcomes.complete and outcomes.failed <= set(leaving_out)):
            return None
        failure = explain(self.printout, leaving_out)
        if self.obstacle is None:
            return failure
        gap, evidence, cure = self.obstacle
        return replace(failure, gap=gap, evidence=evidence, headline=evidence, next_step=cure)


def target_run(
    output: Output,
    obstacle: Obstacle | None,
    *,
    command: str,
    steps: Sequence[Step],
    root: Path,
    project: Project,
    redact: Redact,
    chosen: Collection[str] | None,
) -> TargetRun:
    runs = [_redacted(report, redact) for report in output.test_runs]
    shown = Output(redact(output.command), 1, redact(output.stdout), redact(output.stderr), output.cutoff)
    # Whether nox made, reused or refilled its environment is no part of the failure.
    printout = Printout.of(redact(command), 1, shown.stdout, without_setup(shown.stderr), project)
    reading = printout.reading
    was_cut = _restore_findings(reading, output, redact)
    silent = _silent_runners(reading, runs, steps)
    named = [run for run in runs if run.runner not in _READ_AS_TEXT]
    by_text = bool(silent) or len(named) < len(runs) or not runs
    if output.passed:
        _forgive_retries(named)
    _correct(reading, named, by_text=by_text, steps=steps)
    if output.cutoff == "hung":
        reading.problems += (_hang(run) for run in named if run.running and run.exit_code is None)
    complete = not (output.timed_out or obstacle or (was_cut and by_text)) and _is_explained(runs, reading)
    if chosen is not None:
        _keep_to(set(chosen), reading, runs)
    outcomes = _outcomes(reading, named, project, by_text=by_text)
    complete &= outcomes.complete
    names_all = outcomes.names_all and not (was_cut and by_text)

    if chosen is not None:  # The probe makes a chosen run exit as a red one does.
        passed = bool(runs) and complete and not outcomes.failed
    elif passed := output.passed and not _reports_failure(runs, reading, by_text=by_text):
        outcomes = replace(outcomes, failed=frozenset(), findings=frozenset())
        complete = all(run.exit_code is not None for run in runs if run.collected)
    else:
        extent = Extent(root, shown, reading, output.reports, silent)
        stopped = extent.stopped_at_a_failure(steps)
        complete &= bool(outcomes.failed) and not stopped and (output.passed or extent.reached_the_end(steps))
        names_all &= (output.passed or extent.reached_every_test(steps)) and (
            bool(outcomes.unrun) or not stopped
        )

    names_all |= all(step.kind == "lint" for step in leaves(steps))
    exit_code = 0 if passed else output.exit_code or 1
    return TargetRun(
        replace(
            shown, exit_code=exit_code, outcomes=replace(outcomes, complete=complete, names_all=names_all)
        ),
        replace(printout, exit_code=exit_code, timed_out=output.timed_out, tests_alone=bool(runs)),
        obstacle and Obstacle(obstacle.gap, redact(obstacle.evidence), redact(obstacle.next_step)),
        {redact(test): _by_file(lines, project) for run in runs for test, lines in run.executed.items()},
        {test for run in runs for test in redacted_all(run.slow, redact)},
        silent,
    )


def redacted_all(texts: Collection[str], redact: Redact) -> list[str]:
    """In one call where that changes nothing: 20,000 calls would take seconds."""
    whole = "\n".join(texts)
    clean = redact(whole)
    if clean == whole:
        return list(texts)
    lines = clean.split("\n")
    return lines if len(lines) == len(texts) == whole.count("\n") + 1 else list(map(redact, texts))


def _redacted(report: RunnerReport, redact: Redact) -> RunnerReport:
    accounts = redacted_all(report.failed.values(), redact)
    return replace(
        report,
        collected=set(redacted_all(report.collected, redact)),
        passed=set(redacted_all(report.passed, redact)),
        skipped=set(redacted_all(report.skipped, redact)),
        failed=dict(zip(redacted_all(report.failed, redact), accounts, strict=True)),
        running=report.running and redact(report.running),
    )


def _by_file(lines: Sequence[Site], project: Project) -> dict[str, frozenset[int]]:
    numbers = defaultdict(set)
    for file, line in lines:
        numbers[file].add(line)
    return {file: frozenset(found) for file, found in numbers.items() if project.find(file) == file}


def _restore_findings(reading: Reading, output: Output, redact: Redact) -> bool:
    """Long output is cut, and a linter's findings with it. Returns whether anything is still missing."""
    if not (pattern(_CUT).search(output.stdout) or pattern(_CUT).search(output.stderr)):
        return False
    if reading.runners or not reading.problems or output.uncut is None:
        return True
    reading.problems = read(tidied(redact(output.uncut.decode(errors="replace"))) + "\n").problems
    return False


def _silent_runners(reading: Reading, runs: Sequence[RunnerReport], steps: Sequence[Step]) -> set[str]:
    reported = {run.runner for run in runs}
    # With no step left to have run them, they are what some test printed.
    if runs and all(step.kind == "lint" or step.runner in reported for step in leaves(steps)):
        return set()
    heard = reading.runners - reported.union(*(_READ_AS_TEXT.get(runner, ()) for runner in reported))
    return {"node" if runner == "tap" else runner for runner in heard}


def _forgive_retries(runs: Sequence[RunnerReport]) -> None:
    """`pytest || pytest --last-failed` passes if the second try does."""
    for index, run in enumerate(runs):
        passed_later = set[str]().union(*(later.passed for later in runs[index + 1 :]))
        run.failed = {test: account for test, account in run.failed.items() if test not in passed_later}


def _reports_failure(runs: Sequence[RunnerReport], reading: Reading, *, by_text: bool) -> bool:
    """Of a check that exited 0, as `pytest | grep -v Warning` always does."""
    if any(run.failed for run in runs) or (runs and runs[-1].exit_code not in (None, 0, _NO_TESTS)):
        return True
    if not reading.summaries:
        return any(problem.kind == "test" for problem in reading.problems)
    # A suite that prints other suites' reports prints its own last. cargo prints one for each binary.
    last = reading.summaries if reading.runners == {"cargo"} else reading.summaries[-1:]
    return by_text and any(counts.failed + counts.errors for counts in last)


def _correct(reading: Reading, runs: Sequence[RunnerReport], *, by_text: bool, steps: Sequence[Step]) -> None:
    """The runner's report stands over its text, which may be cut, quiet or a nested run's."""
    runs = [run for run in runs if run.done or run.whole]
    if not runs:
        return
    failed = {test: (run.runner, account) for run in runs for test, account in run.failed.items()}
    reported = {run.runner for run in runs}
    only_tests = all(step.kind == "test" for step in leaves(steps))

    def stands(problem: Problem) -> bool:
        if problem.kind == "test":
            return (
                bool(problem.frames) if problem.id in failed else by_text and problem.reader not in reported
            )
        return not (failed and (problem.kind == "crash" or (only_tests and not by_text)))

    reading.problems = list(filter(stands, reading.problems))
    printed = {problem.id for problem in reading.problems}
    for test, (runner, account) in failed.items():
        if test not in printed:
            parse = problem_in if runner in ("jest", "vitest") else block_problem
            reading.problems.append(parse(test, tidied(account))._replace(id=test))
    if not by_text and (len(reading.summaries) != len(runs) or reading.runners != reported):
        reading.summaries = [Counts(len(run.passed), len(run.failed), 0, len(run.skipped)) for run in runs]
    reading.tools += sorted(reported - set(reading.tools))
    reading.runners |= reported


def _hang(run: RunnerReport) -> Problem:
    return Problem(run.running or "", "It did not end.", run.stack, kind="hang")


def _is_explained(runs: Sequence[RunnerReport], reading: Reading) -> bool:
    """Whether each runner ran to its end, and failing tests or a compiler's errors explain its exit."""

    def has_cause(run: RunnerReport) -> bool:
        causes = reading.problems if run.runner in _READ_AS_TEXT else run.failed
        return bool(causes) or run.exit_code in (0, _NO_TESTS)

    return all(run.whole and has_cause(run) for run in runs) and not pattern(_OTHER_CAUSE).search(
        reading.rest
    )


def _keep_to(chosen: set[str], reading: Reading, runs: Sequence[RunnerReport]) -> None:
    """A name can choose more tests than were meant, node skips the rest, and a lint step may have run."""

    def is_chosen(test: str) -> bool:
        return test in chosen or any(
            test[: cut.start()] in chosen for cut in pattern("/| [>\u203a] ").finditer(test)
        )

    if not any(run.exit_code for run in runs if run.runner in _READ_AS_TEXT):
        reading.problems = [problem for problem in reading.problems if problem.kind != "diagnostic"]
    if all(run.runner in ("pytest", "unittest") for run in runs):
        return
    if not reading.stopped_early:
        reading.problems = [p for p in reading.problems if p.kind != "test" or is_chosen(p.id)]
    reading.passed = set(filter(is_chosen, reading.passed))
    reading.skipped = set(filter(is_chosen, reading.skipped))
    for run in runs:
        run.passed = set(filter(is_chosen, run.passed))
    passed = len(reading.passed.union(*(run.passed for run in runs)))
    failed = sum(problem.kind == "test" for problem in reading.problems)
    reading.summaries = [Counts(passed, failed, 0, len(reading.skipped))]


def _outcomes(reading: Reading, runs: Sequence[RunnerReport], project: Project, *, by_text: bool) -> Outcomes:
    tests = list(failed_tests(reading.problems, project))
    failed = frozenset(name for name, _ in tests)
    counts = reading.counts
    printed = Outcomes(
        counts=counts,
        runs_tests=reading.has_report or bool(runs),
        failed=failed,
        findings=frozenset(name for name, problem in tests if problem.kind == "diagnostic"),
        names_all=True,
        complete=True,
    )
    if by_text:
        names = len(reading.passed) + len(reading.skipped)
        printed = replace(
            printed,
            passed=frozenset(reading.passed) - failed,
            skipped=frozenset(reading.skipped) - failed - reading.passed,
            names_all=bool(counts and not reading.stopped_early and names >= counts.passed + counts.skipped),
            complete=_text_is_whole(reading),
        )
    reported = (
        Outcomes(
            passed=frozenset(run.passed),
            skipped=frozenset(run.skipped),
            unrun=frozenset(run.collected),
            # The tests of a module that does not load have no names.
            names_all=run.names_all and (not run.collected or run.failed.keys() <= run.collected),
            complete=True,
        )
        for run in runs
    )
    return merged([printed, *reported])


def _text_is_whole(reading: Reading) -> bool:
    counts = reading.counts or Counts()
    # go counts a test as failed along with each of its failing subtests.
    unnamed = len(reading.problems) < max(counts.failed, counts.errors) and "go" not in reading.runners
    return not (
        reading.stopped_early
        or unnamed
        or (reading.runners - {"go"} and not reading.summaries)
        or any(problem.kind == "crash" for problem in reading.problems)
    )
