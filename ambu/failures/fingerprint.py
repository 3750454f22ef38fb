"""Hash which tests failed, where and with which errors, so that the same failure is known again."""

from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import sha256

from ambu.failures.lines import (
    distinct_lines,
    error_word_at,
    is_chatter,
    pattern,
    states_error,
    suggests_error,
    without_hex_digits,
    without_warnings,
)
from ambu.failures.model import UNEXPLAINED, Problem, Reading, Site
from ambu.failures.noise import Noise, Role, denoise, spelled_out, without_digits, without_line_numbers
from ambu.failures.project import Project

_CONTEXT = 8
_MOST_LINES = 1000
_BUDGET = 200_000
"""Characters that are worth denoising. It bounds the time spent on a flood."""
_MOST_PROBLEMS = 4000  # So many never fit the budget, so little of it is spent on them.
_FLOOD = 200
_CLOCKS = ("elapsed", "perf_counter", "monotonic", "time.time()", "duration")


def hashed(facts: Iterable[str]) -> str:
    return sha256("\n".join(sorted(facts)).encode(errors="replace")).hexdigest()[:16]


def fingerprints(
    reading: Reading, project: Project, ending: list[str], *, timed_out: bool, tests_alone: bool
) -> tuple[str, str]:
    """The fingerprint and the shape. `ending` tells failures apart when no reader found a problem."""
    tests_alone &= any(problem.kind == "test" for problem in reading.problems)
    if timed_out or tests_alone:
        loose = set(ending if timed_out else ())
    elif reading.problems and all(problem.message != UNEXPLAINED for problem in reading.problems):
        loose = _logged_errors([line for line in distinct_lines(reading.rest) if suggests_error(line)])
    else:
        loose = {*ending, *_denoised(_telling_lines(reading.rest))}
    if (counts := reading.counts) and not tests_alone:
        loose.add(f"{counts.failed + counts.errors} failed")
    exact, shapes = set(loose), list({without_line_numbers(line) for line in loose})
    for fact, frames in _problem_facts(reading.problems, project):
        if (placed := f"{fact}\0{frames}") not in exact:
            exact.add(placed)
            shapes.append("\0".join([without_line_numbers(fact), *(path for path, _ in frames)]))
    return hashed(exact), hashed(shapes)


def where_it_stopped(stream: str) -> Iterator[str]:
    """Where a stream stood when time ran out. A flood is cut off anywhere, so only its wordings count."""
    lines = stream.rsplit("\n", _FLOOD)
    flooded = len(lines) > _FLOOD or len(stream) > _BUDGET
    for line in [line[:200] for line in lines[1:-1]] if flooded else lines[-1:]:
        yield pattern(r"(.)\1{40,}+").sub(r"\1", without_digits(denoise(line, Role.LOG)))


def _problem_facts(problems: list[Problem], project: Project) -> Iterator[tuple[str, list[Site]]]:
    """Past the budget the noise stays in. A repeat may then be missed, but two failures never look alike."""
    budget = _BUDGET if len(problems) <= _MOST_PROBLEMS else _BUDGET // 20
    for problem in sorted(problems, key=lambda problem: problem.id):
        # An endless loop is stopped at another line each time.
        frames = [] if problem.kind == "hang" else list(dict.fromkeys(project.frames(problem)))
        budget -= len(problem.id) + min(len(problem.message), _BUDGET // 4)
        if budget < 0:
            yield f"{problem.id}\0{problem.message}", frames
            continue
        logged = _logged_errors(
            [line for line in distinct_lines(problem.logs) if states_error(line) and suggests_error(line)]
        )
        budget -= sum(map(len, logged))
        fact = "\0".join([denoise(problem.id, Role.VALUE), _cause(problem), *sorted(logged)])
        yield fact, [(denoise(path, Role.VALUE), line) for path, line in frames[:50]]


def _cause(problem: Problem) -> str:
    """The problem's message without noise."""
    first, *more = (line.strip() for line in _without_samples(problem.message[: _BUDGET // 4]).split("\n"))
    statement = _statement(problem)
    spare = spelled_out(statement) if statement else _expected_kinds(first)
    # `assert a == b, "why"` puts the comment first and the comparison second.
    commented = bool(more) and more[0].startswith("assert ")
    if commented:
        first = first.removeprefix("AssertionError: ")
    explained = any(not _is_derivation(line) for line in more)
    # `got 30s, want 5s` is no exception: its values are what the test compared, so they are not noise.
    role = Role.MESSAGE if states_error(first) or problem.kind == "crash" or commented else Role.VALUE
    lines = [denoise(_without_cut_ends(first, explained=explained), role, spare)]
    for line in more:
        if _is_derivation(line):
            lines.append(denoise(_without_cut_ends(line, explained=True), Role.LOG, spare))
        elif not line.startswith("? "):
            role = Role.MESSAGE if line[:1].isalpha() and " " in line and "diff" not in line else Role.VALUE
            lines.append(denoise(_without_cut_ends(line, explained=False), role, spare))
    message = "\n".join(sorted(lines))
    if any(word in statement for word in _CLOCKS) and any(
        word in first for word in (" <", " >", "less", "Less")
    ):
        return _without_measured_times(message)
    return message


def _expected_kinds(comparison: str) -> set[Noise]:
    """With no source to read, an expected `30s` or `seed=1` shows that the test is about such values."""
    expected = "".join(pattern(r" [=!]==? |, want ").split(comparison, maxsplit=1)[1:])
    return {noise for noise in spelled_out(expected) if noise.name in ("duration", "pid", "task", "seed")}


def _without_samples(message: str) -> str:
    """Of two long sets that differ, pytest lists a few items, and other ones in each run."""
    if "Full output truncated" not in message:
        return message
    before, opened, _ = message.rpartition("\nExtra items in the ")
    return before if opened else message


def _statement(problem: Problem) -> str:
    """The source around the failure, where the tool quotes it: up to a `>`, under a frame, or in a gutter."""
    quoted = r"(?:^    .*+\n){0,12}+^> .*|(?<=[:,] in \S{1,99}\n)    .*|^[ >]*+\d++ ?\|.*"
    return "\n".join(pattern(quoted).findall(problem.detail[:5000]))


def _is_derivation(line: str) -> bool:
    """pytest's `+  where 401 = login(<User at 0x7f3c>)`."""
    return line.startswith("+  ") and line[1:].lstrip().startswith(("where ", "and "))


def _without_cut_ends(line: str, *, explained: bool) -> str:
    """Runners cut long values with "...", which leaves half an address or UUID that no rule would know."""
    if "..." not in line:
        return line
    if explained:
        line = pattern(r"\{[^{}]*+\}").sub(lambda items: "{...}" if "..." in items[0] else items[0], line)
    cut_end = r"[\w:./-]" if explained else r"[\da-fx:-]"
    return pattern(rf"(?:(?<!{cut_end}){cut_end}{{1,40}}?)?\.\.\.{cut_end}*+").sub("...", line)


def _without_measured_times(text: str) -> str:
    return pattern(r"(?<![\d.])\d++\.\d{5,}+(?:e-\d++)?").sub("<measured>", text)


def _logged_errors(lines: list[str]) -> set[str]:
    """Errors printed beside the problems. They tell failures apart, but their long numbers and ids vary."""
    fine = r"(?<![\w.])(?:\d++\.\d{3,}+|\d{5,}+)|(?<=id=)\S++"
    return {pattern(fine).sub("<n>", line) for line in _denoised(lines)}


def _denoised(lines: list[str]) -> Iterator[str]:
    budget = _BUDGET
    for line in reversed(lines):
        budget -= len(line) + 40
        if budget < 0:
            return
        in_diff = line.lstrip().startswith(("+", "-", "<", ">")) and line.lstrip()[:3] not in ("+++", "---")
        yield denoise(line, Role.VALUE if in_diff else Role.LOG)


def _telling_lines(text: str) -> list[str]:
    """For an unknown tool: all but chatter. Of a long log, only its errors, its rare lines and its end."""
    lines = distinct_lines(text)
    if len(lines) > _MOST_LINES:
        errors = [index for index, line in enumerate(lines) if suggests_error(line)]
        near = {index + step for index in errors[-_MOST_LINES:] for step in range(_CONTEXT)}
        wordings = Counter(map(without_hex_digits, lines))
        rare = [index for index, line in enumerate(lines) if wordings[without_hex_digits(line)] == 1]
        near.update(rare if len(rare) <= _FLOOD else ())
        lines = [lines[index] for index in sorted(near) if index < len(lines)] + lines[-_CONTEXT:]
    lines = [line for line in lines if not is_chatter(line) and not _is_narration(line)]
    # Under -Werror the warnings are the failure, and make's `*** Error 1` is the only other line.
    rest = without_warnings(lines)
    return rest if any(suggests_error(line) and "***" not in line for line in rest) else lines


def _is_narration(line: str) -> bool:
    """A first run prints "building assets...", and a second "cache hit"."""
    doing = r"[\W\d]*+(?:T[\d:.]++Z?\W*+)?[a-z]++(?<=(?<!warn|str|noth|miss)ing) [^:=]*+$"
    return error_word_at(line) < 0 and bool(
        pattern(rf"(?i){doing}|.*\b(?:cached?|up.to.date)\b(?!.*\d$)").match(line)
    )
