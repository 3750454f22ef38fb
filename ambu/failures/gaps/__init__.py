"""Diagnosis: is it the code that is wrong, or the machine, the check or a passing outage?"""

from collections.abc import Iterable

from ambu.failures.gaps import environment, rubric, transient
from ambu.failures.gaps.rule import Diagnosis, Rule, Scene
from ambu.failures.model import Problem, Reading
from ambu.failures.project import Project
from ambu.failures.text import distinct_lines, is_alarm, is_aside, is_chatter, pattern

__all__ = ["Diagnosis", "diagnose"]

_MOST_LINES = 400
_ASSERTS = (
    r"(?i)assert(?:ion\w*+)?\b|\bexpect(?:ed|ing)?\b|\bwant(?:ed)?\b|did not raise|mismatch|\bbut (?:got|was)\b"
    r"| !==? |\bgot:"
)
_VERDICT = r"^\W*+(?:not ok|FAIL(?:ED)?\b[: ]++\w|@@ -\d)|[✗✘✕❌] \w"
# What an outage leaves behind looks like a missing package, and what is missing leaves no tests to run.
_RULES = (*transient.RULES, *environment.RULES, *rubric.RULES)


def diagnose(command: str, reading: Reading, project: Project) -> Diagnosis:
    """`execution`, unless something else explains every problem."""
    if not reading.problems:
        return _of_loose_output(Scene(command, project, reading.rest, None, reading.runs_tests))
    found: dict[str, Diagnosis] = {}
    for problem in reading.problems:
        if problem.message not in found and len(found) < _MOST_LINES:
            scene = Scene(
                command, project, problem.detail, problem, reading.runs_tests and problem.kind == "test"
            )
            found[problem.message] = diagnosis = _of_problem(problem, scene, reading.rest)
            if diagnosis.gap == "execution":
                return diagnosis
    if any(problem.kind == "crash" for problem in reading.problems) and (
        verdict := _failed_comparison(distinct_lines(reading.rest)[-_MOST_LINES:])
    ):
        return Diagnosis("execution", verdict)
    return min(found.values(), key=lambda diagnosis: diagnosis.gap == "transient")


def _of_problem(problem: Problem, scene: Scene, rest: str) -> Diagnosis:
    execution = Diagnosis("execution", problem.error)
    if problem.kind != "diagnostic" and _is_assertion(problem):
        return execution
    lines = problem.message.split("\n")[:40]
    if "non-zero exit status" in problem.error:
        lines += distinct_lines(problem.logs or rest)[-20:]
    return _first_match(_RULES, lines, scene) or execution


def _is_assertion(problem: Problem) -> bool:
    """A comparison that went wrong, whatever its values mention; or an error that a mock was told to raise."""
    if problem.error.startswith(("assert ", "AssertionError")) or pattern(_ASSERTS).search(problem.error):
        return True
    return any(path.endswith("/mock.py") for path, _ in problem.frames[:1])


def _of_loose_output(scene: Scene) -> Diagnosis:
    everything = distinct_lines(scene.context)
    lines = [line for line in everything[-_MOST_LINES:] if not is_aside(line) or "Retrying (" in line]
    lines = [line for line in lines if not is_chatter(line) or line.startswith("nox >")]
    verdict = _failed_comparison(lines)
    if not verdict and (diagnosis := _first_match(_RULES, lines, scene)):
        return diagnosis
    alarms = (line for line in everything if is_alarm(line))
    return Diagnosis("execution", verdict or next(alarms, (lines or everything or ["The check failed."])[-1]))


def _failed_comparison(lines: list[str]) -> str:
    """A line in which an unknown runner reports a wrong result."""
    for line in lines:
        if pattern(f"{_VERDICT}|(?i:{_ASSERTS[4:]})").search(line) and not rubric.is_usage(line):
            return line
    return ""


def _first_match(rules: Iterable[Rule], lines: list[str], scene: Scene) -> Diagnosis | None:
    text = "\n".join(line[:1000] for line in lines)
    lowered = text.lower()
    return next(filter(None, (rule.apply(text, lowered, scene) for rule in rules)), None)
