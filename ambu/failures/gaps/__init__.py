"""Diagnosis: whether the fault lies with the code, the machine, the check or a passing outage."""

import logging

from ambu.failures.gaps import check_rubric, environment, transient
from ambu.failures.gaps.missing_names import goal_covers
from ambu.failures.gaps.signs import Diagnosis, FailedCheck, Sign
from ambu.failures.lines import (
    distinct_lines,
    is_chatter,
    pattern,
    states_error,
    suggests_error,
    without_warnings,
)
from ambu.failures.model import Problem, Reading
from ambu.failures.project import Project, is_library

__all__ = ["Diagnosis", "diagnose", "goal_covers"]

log = logging.getLogger(__name__)

_MOST_LINES = 400
_MOST_CAUSES = 500
# What a compiler says of every use of a package that it could not find.
_FOLLOW_UP_ERRORS = ("cannot find symbol", "static import only", "TS7006", "TS7031")
_DATA_ERRORS = ("KeyError", "ValueError", "TypeError", "IndexError", "LookupError", "NameError", "Failed: ")
_ASSERTS = (
    r"(?i)assert(?:ion\w*+)?\b|\bexpect(?:ed|ing)?\b|\bwant(?:ed)?\b|did not raise|mismatch|\bbut "
    r"(?:got|was)\b(?! not)"
    r"| !==? |\bgot:|\bshould be\b|\w\) = "
)
_FAILED_TEST = r"^\W*+(?:not ok|FAIL(?:ED)?\b[: ]++\w)|^@@ -\d|[✗✘✕❌] \w"
# In this order because an outage also makes pip say "No matching distribution", and a missing package also
# makes pytest say "no tests ran".
_SIGNS = (*transient.SIGNS, *environment.SIGNS, *check_rubric.SIGNS, transient.LAST_RESORT)


def diagnose(command: str, reading: Reading, project: Project) -> Diagnosis:
    """`execution`, unless something that no edit can mend explains every problem."""
    found = _of_reading(command, reading, project)
    log.debug("The failure is put down to %s by the line %.200r.", found.gap, found.evidence)
    return found


def _of_reading(command: str, reading: Reading, project: Project) -> Diagnosis:
    whole = FailedCheck(command, project, reading.rest, None, reading.rest)
    if not reading.problems:
        return _of_loose_output(whole)
    problems = {problem.message: problem for problem in reversed(reading.problems)}
    causes = [p for p in reversed(problems.values()) if not p.message.lstrip().startswith(_FOLLOW_UP_ERRORS)]
    found = []
    for problem in causes[:_MOST_CAUSES] or reading.problems[:1]:
        check = whole._replace(context=problem.detail[-20_000:], problem=problem)
        found.append(_of_problem(problem, check))
        if found[-1].gap == "execution":
            return found[-1]
    if len(causes) > _MOST_CAUSES:
        return Diagnosis("execution", causes[-1].error)
    if reading.problems[0].kind == "crash" and (wrong := _wrong_result(_last_lines(reading.rest), whole)):
        return Diagnosis("execution", wrong)
    missing = tuple(dict.fromkeys(name for diagnosis in found for name in diagnosis.missing))
    return min(found, key=lambda diagnosis: diagnosis.gap == "transient")._replace(missing=missing)


def _of_problem(problem: Problem, check: FailedCheck) -> Diagnosis:
    execution = Diagnosis("execution", problem.error)
    by_a_tool = problem.kind == "crash" and bool(problem.frames) and not check.project.frames(problem)
    if problem.kind != "diagnostic" and not by_a_tool and _is_assertion(problem):
        return environment.unmet_precondition(problem) or execution
    lines = problem.message.split("\n")[:40]
    if problem.kind == "diagnostic":
        lines[0] = f"{problem.id}: {lines[0]}"
    if "non-zero exit status" in problem.error:
        lines += distinct_lines((problem.logs or check.rest)[-4000:])
    # `ValueError: bad row 'connection refused'` only quotes its data.
    is_about_data = problem.error.startswith(_DATA_ERRORS) and "fetch failed" not in problem.error
    signs = (
        (*environment.VARIABLES, check_rubric.BROKEN_TASK_FILE) if is_about_data and not by_a_tool else _SIGNS
    )
    return _first_match(lines, check, signs) or execution


def _is_assertion(problem: Problem) -> bool:
    """A comparison that went wrong, whatever its values mention, or an error raised by a mock."""
    raised_in = problem.frames[0][0] if problem.frames else ""
    if problem.error.startswith(("assert", "Assertion", "expect(", "Error: expect(")) or raised_in.endswith(
        "/mock.py"
    ):
        return True
    return not is_library(raised_in) and bool(pattern(_ASSERTS).search(problem.error))


def _of_loose_output(check: FailedCheck) -> Diagnosis:
    lines = _last_lines(check.rest)
    wrong = _wrong_result(lines, check)
    if not wrong and (diagnosis := _first_match(lines, check)):
        return diagnosis
    errors = [line for line in lines if suggests_error(line)] or list(
        filter(suggests_error, distinct_lines(check.rest))
    )
    said = [*filter(states_error, errors), *errors, *reversed(lines), "The check failed."]
    return Diagnosis("execution", wrong or said[0])


def _last_lines(text: str) -> list[str]:
    """What was said near the end, less warnings and chatter. pip gives its reason only in a warning."""
    lines = [line[:1000] for line in distinct_lines(check_rubric.without_help(text))[-_MOST_LINES:]]
    retries = [line for line in lines if "Retrying (" in line]
    return retries + [line for line in without_warnings(lines) if not is_chatter(line)]


def _wrong_result(lines: list[str], check: FailedCheck) -> str:
    """A line in which an unknown runner reports a failed test that nothing else explains."""
    for line in lines:
        if check_rubric.is_usage(line):
            continue
        if pattern(_ASSERTS).search(line):
            return line
        if pattern(_FAILED_TEST).search(line) and not _first_match([line], check):
            return line
    return ""


def _first_match(lines: list[str], check: FailedCheck, signs: tuple[Sign, ...] = _SIGNS) -> Diagnosis | None:
    text = "\n".join(line[:1000] for line in lines)
    lowered = text.lower()
    return next(filter(None, (sign.apply(text, lowered, check) for sign in signs)), None)
