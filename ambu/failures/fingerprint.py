"""The identity of a failure: which problems, where, with which errors, in no order."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

from ambu.failures.model import Problem, Reading
from ambu.failures.noise import denoise, without_line_numbers
from ambu.failures.project import Project
from ambu.failures.text import alarm_at, distinct_lines, is_alarm, is_aside, is_chatter, pattern

_SHORT_OUTPUT = 80
_CONTEXT = 8
_MOST_LINES = 1000
_MOST_CHARACTERS = 200_000
_FLOOD = 200
_NO_DIGITS = str.maketrans("", "", "0123456789")


def hashed(facts: Iterable[str]) -> str:
    return sha256("\n".join(sorted(facts)).encode(errors="replace")).hexdigest()[:16]


def fingerprints(
    reading: Reading, project: Project, ending: Iterable[str], *, timed_out: bool
) -> tuple[str, str]:
    """The fingerprint and the shape. `ending` tells failures apart when no reader found a problem."""
    explained = any(problem.kind != "crash" for problem in reading.problems)
    if timed_out or not explained:
        loose = [*ending, *(() if timed_out else _denoised(_telling_lines(reading.rest)))]
    else:
        loose = list(_denoised(_alarms(reading.rest)))
    if counts := reading.counts:
        loose.append(f"{counts.failed + counts.errors} failed")
    exact, blind = set(loose), {without_line_numbers(line) for line in loose}
    shapes = []
    for fact, frames in _problem_facts(reading.problems, project):
        shape = "\0".join([without_line_numbers(fact), *(path for path, _ in frames)])
        exact.add(f"{fact}\0{frames}")
        shapes.append(shape)
    return hashed(exact), hashed([*blind, *shapes])


def last_words(stream: str) -> Iterator[str]:
    """Where a stream stood when time ran out. How much of a flood got through is chance."""
    lines = stream.rsplit("\n", _FLOOD)
    if len(lines) <= _FLOOD and len(stream) < _MOST_CHARACTERS:
        last = lines[-1:]
    else:
        last = [line[:200] for line in lines[1:-1]]
    for line in last:
        yield pattern(r"(.)\1{40,}+").sub(r"\1", denoise(line).translate(_NO_DIGITS))


def cause(problem: Problem) -> str:
    """The problem's message without noise."""
    first, *more = problem.message.split("\n", _MOST_LINES)[:_MOST_LINES]
    if "..." in first:
        first = _without_stumps(first, explained=any(not line.lstrip().startswith("+  ") for line in more))
    lines = sorted(_denoised_value(line) for line in more if not line.lstrip().startswith("? "))
    message = "\n".join([denoise(first), *lines])
    if any(word in problem.detail for word in ("elapsed", "perf_counter", "monotonic", "time.time()")):
        return pattern(r"(?<![\d.])\d++\.\d{5,}+(?:e-\d++)?").sub("<measured>", message)
    return message


def _denoised_value(line: str) -> str:
    line = line.strip()
    if line.startswith("+  ") and line[1:].lstrip().startswith(("where ", "and ")):
        return denoise(_without_stumps(line, explained=True))
    is_stamp = pattern(r"(?i)time:|\[?\d{4}[-/]\d\d[-/]\d\d[ T]\S++ \S").match(line) if ":" in line else None
    return denoise(_without_stumps(line, explained=False), subject=not is_stamp and _is_value(line))


def _is_value(line: str) -> bool:
    """A line of a diff or a bare value, rather than prose."""
    return not line[:1].isalpha() or " " not in line or "diff" in line


def _without_stumps(line: str, *, explained: bool) -> str:
    """Runners cut long values with "...", which leaves stumps of noise that no rule would know."""
    if "..." not in line:
        return line
    if explained:
        line = pattern(r"\{[^{}]*\.\.\.[^{}]*+\}" if line.count("{") < 50 else "(?!)").sub("{...}", line)
    stump = r"[\w:./-]" if explained else r"[\da-fx:-]"
    return pattern(rf"(?:(?<!{stump}){stump}{{1,40}}?)?\.\.\.{stump}*+").sub("...", line)


def _problem_facts(problems: list[Problem], project: Project) -> Iterator[tuple[str, list[tuple[str, int]]]]:
    """Past a generous budget the text is hashed as it is: a repeat may be missed, but nothing is merged."""
    budget = _MOST_CHARACTERS
    for problem in problems:
        frames = list(dict.fromkeys(project.frames(problem)))
        budget -= len(problem.id) + len(problem.message)
        if budget < 0:
            yield f"{problem.id}\0{problem.message}", frames
            continue
        alarms = sorted(set(_denoised(_alarms(problem.logs))))
        fact = "\0".join([denoise(problem.id, subject=True), cause(problem), *alarms])
        yield fact, [(denoise(path, subject=True), line) for path, line in frames]


def _denoised(lines: list[str]) -> Iterator[str]:
    budget = _MOST_CHARACTERS
    for line in reversed(lines):
        budget -= len(line) + 40
        if budget < 0:
            return
        yield denoise(line, subject=line.startswith(("+", "-", "<", ">")) and line[:3] not in ("+++", "---"))


def _alarms(text: str) -> list[str]:
    return [line for line in distinct_lines(text) if is_alarm(line)]


def _telling_lines(text: str) -> list[str]:
    """The generic reading: all that is not chatter; of a long log, the errors, their context and the end."""
    lines = distinct_lines(text)
    if len(lines) > _MOST_LINES:
        alarms = [index for index, line in enumerate(lines) if is_alarm(line)]
        near = {index + step for index in alarms[-_MOST_LINES:] for step in range(-1, _CONTEXT)}
        near.update(range(len(lines) - _CONTEXT, len(lines)))
        lines = [line for index, line in enumerate(lines) if index in near]
    lines = [line for line in lines if not is_chatter(line) and not _is_narration(line)]
    if any(is_alarm(line) and "***" not in line for line in lines):
        lines = list(_without_asides(lines))
    return lines or _alarms(text)


def _is_narration(line: str) -> bool:
    """Such as "building assets..." or "cache hit", which a warm run says differently."""
    source = r"(?i)\W*+(?:[\d:/T.,Z -]++\W*+)?(?:(?:\w+(?<!warn|str|noth|miss)ing) [^:=]*+$|.*\b(?:cached?|up.to.date)\b)"
    return alarm_at(line) < 0 and bool(pattern(source).match(line))


def _without_asides(lines: list[str]) -> Iterator[str]:
    """Warnings go with their source excerpts: a cached build does not repeat them."""
    inside = False
    for line in lines:
        inside = is_aside(line) or (
            inside and bool(pattern(r" *+(?:\d*+ *+\||-->|= )|.*: note: ").match(line))
        )
        if not inside and ": In function " not in line:
            yield line
