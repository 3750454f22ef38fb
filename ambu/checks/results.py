"""Put what a target's runners reported together with what it printed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from ambu.checks.output import Obstacle, Output
from ambu.checks.probe import Report
from ambu.checks.reinstall import without_setup
from ambu.checks.steps import Step, reached_the_last
from ambu.failures.analysis import Printout, explain, failed_tests
from ambu.failures.model import Counts, Failure, Problem, Reading, Site
from ambu.failures.outcomes import Outcomes, merged
from ambu.failures.project import Project
from ambu.failures.readers.pytest import block_problem
from ambu.failures.text import pattern

Redact = Callable[[str], str]

_OTHER_CAUSE = (
    r"^(?:FAIL Required test coverage|ERROR: Coverage failure|Coverage failure: |Jest: .*threshold"
    r"|ERROR: Coverage for .*threshold|\[\.\.\. \d+ bytes left out)"
)


@dataclass(frozen=True)
class Result:
    """One target's run, redacted."""

    output: Output
    printout: Printout
    obstacle: Obstacle | None
    executed: Mapping[str, Mapping[str, frozenset[int]]]
    chose: bool = True
    """False for a chosen run whose runner never started, or did not take the choice."""

    def failure(self, leaving_out: Collection[str] = ()) -> Failure | None:
        outcomes = self.output.outcomes
        if self.output.passed or (outcomes.complete and outcomes.failed <= set(leaving_out)):
            return None
        failure = explain(self.printout, leaving_out)
        if self.obstacle is None:
            return failure
        gap, evidence, cure = self.obstacle
        return replace(failure, gap=gap, evidence=evidence, headline=evidence, next_step=cure)


def result_of(
    output: Output,
    obstacle: Obstacle | None,
    *,
    command: str,
    steps: Sequence[Step],
    project: Project,
    redact: Redact,
    partial: bool,
) -> Result:
    runs = [_redacted(report, redact) for report in output.reports if report.runner != "tox"]
    stdout, stderr = redact(output.stdout), redact(output.stderr)
    # Whether nox made, reused or refilled its environment is no part of the failure.
    printout = Printout.of(redact(command), output.exit_code, stdout, without_setup(stderr), project)
    reading = printout.reading
    others = _other_runners(reading, runs)
    if output.passed:
        _forgive_retries(runs)
    _correct(reading, runs, others=others, hung=output.cutoff == "hung")
    exit_code = output.exit_code
    if partial:
        reading.problems = [
            problem for problem in reading.problems if problem.kind != "diagnostic" or not runs
        ]
        # The probe makes a chosen run exit as a red one does.
        if runs and not output.timed_out and all(run.whole and not run.failed for run in runs):
            exit_code, reading.problems = 0, []
    elif output.passed and (any(run.failed for run in runs) or ((others or not runs) and _ends_red(reading))):
        exit_code = 1
    elif output.passed:
        reading.problems = []

    outcomes = _outcomes(reading, runs, project, others=others)
    test_runs = len(runs) + len(others) if runs else max(len(reading.summaries), reading.runs_tests)
    environments = [report for report in output.reports if report.runner == "tox"]
    to_the_end = output.passed or _ran_every_step(steps, environments, test_runs, reading)
    if partial:
        complete = outcomes.complete
    elif exit_code == 0:
        complete = True
    else:
        complete = outcomes.complete and to_the_end and bool(outcomes.failed)
    tests_reached = to_the_end or _only_lint_is_left(steps, test_runs)
    outcomes = replace(
        outcomes,
        complete=complete and not (output.timed_out or obstacle),
        names_all=(outcomes.names_all or all(step.kind == "lint" for step in steps)) and tests_reached,
    )
    return Result(
        Output(redact(output.command), exit_code, stdout, stderr, output.cutoff, outcomes),
        replace(printout, exit_code=exit_code, timed_out=output.timed_out, tests_alone=bool(runs)),
        obstacle and Obstacle(obstacle.gap, redact(obstacle.evidence), redact(obstacle.next_step)),
        {redact(test): _by_file(lines, project) for run in runs for test, lines in run.executed.items()},
    )


def _by_file(lines: Sequence[Site], project: Project) -> dict[str, frozenset[int]]:
    numbers = defaultdict(set)
    for file, line in lines:
        numbers[file].add(line)
    return {file: frozenset(found) for file, found in numbers.items() if project.find(file) == file}


def redacted_all(texts: Collection[str], redact: Redact) -> list[str]:
    """In one call where that changes nothing: 20,000 calls would take seconds."""
    whole = "\n".join(texts)
    clean = redact(whole)
    if clean == whole:
        return list(texts)
    lines = clean.split("\n")
    return lines if len(lines) == len(texts) == whole.count("\n") + 1 else list(map(redact, texts))


def _redacted(report: Report, redact: Redact) -> Report:
    accounts = redacted_all(report.failed.values(), redact)
    return replace(
        report,
        collected=set(redacted_all(report.collected, redact)),
        passed=set(redacted_all(report.passed, redact)),
        skipped=set(redacted_all(report.skipped, redact)),
        failed=dict(zip(redacted_all(report.failed, redact), accounts, strict=True)),
        running=report.running and redact(report.running),
    )


def _other_runners(reading: Reading, runs: Sequence[Report]) -> set[str]:
    """The test runners that are known only by what they printed."""
    return reading.runners - {run.runner for run in runs}


def _forgive_retries(runs: Sequence[Report]) -> None:
    """`pytest || pytest --last-failed` passes if the second try does."""
    for index, run in enumerate(runs):
        passed_later = set[str]().union(*(later.passed for later in runs[index + 1 :]))
        run.failed = {test: account for test, account in run.failed.items() if test not in passed_later}


def _ends_red(reading: Reading) -> bool:
    """A suite that prints other suites' reports prints its own last."""
    if reading.summaries:
        return bool(reading.summaries[-1].failed + reading.summaries[-1].errors)
    return any(problem.kind == "test" for problem in reading.problems)


def _correct(reading: Reading, runs: Sequence[Report], *, others: set[str], hung: bool) -> None:
    """The runner's report stands over its text, which may be cut, quiet or a nested run's."""
    for run in runs:
        if hung and run.running and run.exit_code is None:
            stack = "".join(f"\n  {path}:{line}" for path, line in run.stack)
            reading.problems.append(
                Problem(run.running, "It hangs.", run.stack, f"It was at:{stack}", kind="hang")
            )
    runs = [run for run in runs if run.exit_code is not None or run.done]
    if not runs:
        return
    failed = {test: (run.runner, account) for run in runs for test, account in run.failed.items()}
    reported = {run.runner for run in runs}
    reading.problems = [
        problem
        for problem in reading.problems
        if (problem.id in failed and problem.frames)
        or (problem.reader not in reported and not (failed and problem.kind == "crash"))
    ]
    printed = {problem.id for problem in reading.problems}
    reading.problems += (
        block_problem(test, account) for test, (_, account) in failed.items() if test not in printed
    )
    if not others and len(reading.summaries) != len(runs):
        reading.summaries = [Counts(len(run.passed), len(run.failed), 0, len(run.skipped)) for run in runs]
    reading.tools += sorted(reported - set(reading.tools))
    reading.runners |= reported


def _outcomes(reading: Reading, runs: Sequence[Report], project: Project, *, others: set[str]) -> Outcomes:
    tests = list(failed_tests(reading.problems, project))
    failed = frozenset(name for name, _ in tests)
    parts = [
        Outcomes(
            passed=frozenset(run.passed),
            skipped=frozenset(run.skipped),
            unrun=frozenset(run.collected),
            # The tests of a module that does not load have no names.
            names_all=run.names_all and run.failed.keys() <= run.collected,
            complete=run.whole,
        )
        for run in runs
    ]
    by_text = bool(others) or not runs
    counts = reading.counts
    named = len(reading.passed) + len(reading.skipped)
    parts.append(
        Outcomes(
            counts=counts,
            passed=frozenset(reading.passed if by_text else ()) - failed,
            skipped=frozenset(reading.skipped if by_text else ()) - failed,
            runs_tests=reading.has_report or bool(runs),
            failed=failed,
            findings=frozenset(name for name, problem in tests if problem.kind == "diagnostic"),
            names_all=not by_text
            or bool(counts and not reading.stopped_early and named >= counts.passed + counts.skipped),
            complete=not by_text or _text_is_whole(reading, len(failed)),
        )
    )
    return merged(parts)


def _text_is_whole(reading: Reading, failures: int) -> bool:
    counts = reading.counts or Counts()
    return not (
        reading.stopped_early
        or failures < max(counts.failed, counts.errors)
        or (reading.runners - {"go"} and not reading.summaries)
        or any(problem.kind == "crash" for problem in reading.problems)
        or pattern(_OTHER_CAUSE).search(reading.rest)
    )


def _ran_every_step(
    steps: Sequence[Step], environments: Sequence[Report], test_runs: int, reading: Reading
) -> bool:
    return reached_the_last(steps, test_runs, reading.tools)


def _only_lint_is_left(steps: Sequence[Step], test_runs: int) -> bool:
    while steps and steps[-1].kind == "lint":
        steps = steps[:-1]
    return not steps or reached_the_last(steps, test_runs, ())
