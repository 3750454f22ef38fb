"""From a failed check's output to a Failure."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ambu.failures.capture import bounded
from ambu.failures.digest import LIMIT, digest, excerpt, shares
from ambu.failures.fingerprint import fingerprints, hashed, where_it_stopped
from ambu.failures.gaps import Diagnosis, diagnose, goal_covers
from ambu.failures.lines import clip, joined, tidied
from ambu.failures.model import Counts, FailedTest, Failure, Gap, Problem, Reading
from ambu.failures.project import Project
from ambu.failures.readers import read

_HEADLINE = 160
_MOST_SITES = 20
# If pytest finds a bug while ruff is not installed, the bug is still worth a repair.
_PRECEDENCE: tuple[Gap, ...] = ("execution", "check_rubric", "environment", "transient")


@dataclass(frozen=True)
class Printout:
    """What a failed check printed, and what the readers made of it."""

    command: str
    exit_code: int | None
    streams: tuple[str, str]
    reading: Reading
    project: Project
    timed_out: bool = False
    tests_alone: bool = False
    """Only the failing tests identify the failure, so that a run of just those matches a whole one."""

    @classmethod
    def of(
        cls, command: str, exit_code: int | None, stdout: str | bytes, stderr: str | bytes, project: Project
    ) -> "Printout":
        streams = tidied(bounded(stdout)), tidied(bounded(stderr))
        return cls(command, exit_code, streams, read(joined(*streams)), project)


def analyze(
    *,
    command: str,
    exit_code: int | None,
    stdout: str | bytes,
    stderr: str | bytes,
    files: Iterable[str] = (),
    timed_out: bool = False,
    goal: str = "",
) -> Failure:
    """Read a failed check. `files` are the project's relative paths, to tell its modules from packages."""
    printout = Printout.of(command, exit_code, stdout, stderr, Project(files))
    failure = explain(replace(printout, timed_out=timed_out))
    return replace(failure, gap="execution", next_step="") if goal_covers(goal, failure) else failure


def explain(printout: Printout, leaving_out: Collection[str] = ()) -> Failure:
    """The failure, as if the tests in `leaving_out` had not run."""
    command, project, timed_out = printout.command, printout.project, printout.timed_out
    named = list(failed_tests(printout.reading.problems, project))
    left_out = set(leaving_out)
    reading = _without(printout.reading, named, left_out)
    text = digest(joined(*printout.streams), reading, project, verbatim=reading is printout.reading)
    hangs = [problem for problem in reading.problems if problem.kind == "hang"]
    if hangs:
        ending = [command, "timed out"]
        place = " at ".join(filter(None, [hangs[0].id, project.location(hangs[0])]))
        diagnosis = Diagnosis("execution", f"The check timed out in {place}.")
        callers = "".join(f"\n  called from {path}:{line}" for path, line in _callers(hangs[0], project))
        text = f"{diagnosis.evidence}{callers}\nIts output until then:\n{text or '(none)'}"[:LIMIT]
    elif timed_out:
        ending = [
            command,
            "timed out",
            *(line for stream in printout.streams for line in where_it_stopped(stream)),
        ]
        diagnosis = Diagnosis("execution", "The check timed out.")
        text = f"The check timed out. Its output until then:\n{text or '(none)'}"
    else:
        ending = [command, f"exit {printout.exit_code}"]
        silence = f"The check exited with code {printout.exit_code} and printed nothing."
        diagnosis = diagnose(command, reading, project) if text else Diagnosis("execution", silence)
        text = text or silence
    fingerprint, shape = fingerprints(
        reading, project, ending, timed_out=timed_out, tests_alone=printout.tests_alone
    )
    tests = tuple(
        FailedTest(name, project.location(problem), clip(problem.error, 500))
        for name, problem in named
        if name not in left_out
    )
    return Failure(
        fingerprint=fingerprint,
        shape=shape,
        gap=diagnosis.gap,
        evidence=clip(diagnosis.evidence.strip(), 300),
        next_step=diagnosis.next_step,
        missing=diagnosis.missing,
        digest=text,
        headline=_headline([] if timed_out else reading.problems, project, diagnosis.evidence),
        tests=tests,
        counts=reading.counts,
        tools=tuple(reading.tools),
        runs_tests=reading.runs_tests,
        stopped_early=reading.stopped_early or timed_out or not tests,
        sites=_sites([*hangs, *reading.problems], project),
    )


def combine(failures: Sequence[Failure]) -> Failure:
    """Several failing checks as one failure."""
    if len(failures) == 1:
        return failures[0]
    lead = min(failures, key=lambda failure: _PRECEDENCE.index(failure.gap))
    titles = [f"Failing check {number} of {len(failures)}:\n" for number in range(1, len(failures) + 1)]
    rooms = shares([len(f.digest) for f in failures], LIMIT - sum(len(title) + 2 for title in titles))
    parts = (title + excerpt(f.digest, room) for title, f, room in zip(titles, failures, rooms, strict=True))
    counts = [failure.counts for failure in failures if failure.counts]
    return Failure(
        fingerprint=hashed(failure.fingerprint for failure in failures),
        shape=hashed(failure.shape for failure in failures),
        gap=lead.gap,
        evidence=lead.evidence,
        next_step=lead.next_step,
        missing=tuple(name for failure in failures for name in failure.missing),
        digest="\n\n".join(parts)[:LIMIT],
        headline=f"{lead.headline}; {len(failures)} checks fail",
        tests=tuple(test for failure in failures for test in failure.tests),
        counts=sum(counts, Counts()) if counts else None,
        tools=tuple(dict.fromkeys(tool for failure in failures for tool in failure.tools)),
        runs_tests=any(failure.runs_tests for failure in failures),
        stopped_early=any(failure.stopped_early for failure in failures),
        sites=tuple(dict.fromkeys(site for failure in (lead, *failures) for site in failure.sites)),
    )


def failed_tests(problems: list[Problem], project: Project) -> Iterator[tuple[str, Problem]]:
    """With their ids. A test that fails in two sessions is one; the same diagnostic on two lines is two."""
    seen: Counter[str] = Counter()
    for problem in problems:
        if problem.kind == "crash":
            continue
        name = problem.id
        if problem.kind == "diagnostic":
            name = f"{project.find(name) or name}: {problem.error}" if name else problem.error
        seen[name] += 1
        if seen[name] == 1 or problem.kind == "diagnostic":
            yield name + (f" #{seen[name]}" if seen[name] > 1 else ""), problem


def _without(reading: Reading, named: list[tuple[str, Problem]], ids: set[str]) -> Reading:
    dropped = {problem for name, problem in named if name in ids}
    if not dropped:
        return reading
    problems = [
        problem
        for problem in reading.problems
        if problem not in dropped and (problem.kind == "diagnostic" or problem.id not in ids)
    ]
    summaries = []
    if counts := reading.counts:
        left = sum(problem.kind == "test" for problem in problems)
        summaries = [replace(counts, failed=left, errors=0)]
    return replace(reading, problems=problems, summaries=summaries)


def _callers(problem: Problem, project: Project) -> list[tuple[str, int]]:
    return list(dict.fromkeys(project.frames(problem)))[1:10]


def _headline(problems: list[Problem], project: Project, evidence: str) -> str:
    if not problems:
        return clip(evidence.strip(), _HEADLINE)
    first = problems[0]
    name = first.id.rpartition("::")[2] if first.kind == "test" else project.location(first) or first.id
    others = len({problem.id if problem.kind == "test" else problem for problem in problems}) - 1
    error = clip(first.error, _HEADLINE - 60)
    return (f"{clip(name, 80)} ({error})" if name else error) + (f" and {others} more" if others else "")


def _sites(problems: list[Problem], project: Project) -> tuple[tuple[str, int], ...]:
    """The innermost line of every problem, then their callers."""
    ranked = [
        (depth, site) for problem in problems[:200] for depth, site in enumerate(project.sites(problem))
    ]
    ranked.sort(key=lambda pair: pair[0])
    return tuple(dict.fromkeys(site for _, site in ranked if site[1] > 0))[:_MOST_SITES]
