"""The part of a check's output that the model gets to read."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import regex

from ambu.failures.lines import (
    clip,
    error_word_at,
    is_warning_or_info,
    pattern,
    states_error,
    suggests_error,
    without_hex_digits,
)
from ambu.failures.model import Problem, Reading
from ambu.failures.noise import Role, denoise
from ambu.failures.project import Project, is_library
from ambu.text import counted

LIMIT = 6000
_LONGEST_LINE = 500
_NOTICE = 32
_GROUPS_LISTED = 60
_IDS_LISTED = 10
_WORTH_GROUPING = 20
_WORTH_A_DETAIL = 250
_LONGEST_CYCLE = 40
_STACK = r'(?:^ ++File ".*+\n(?: {4}.*+\n)*+){2,}+|(?:^\s++at .*+\n){3,}+'


def digest(output: str, reading: Reading, project: Project, *, verbatim: bool = True) -> str:
    """Short output whole, if `verbatim`. Else every cause once, then as much detail as fits."""
    whole = _squeezed(output)
    copies = Counter(
        (problem.error, problem.frames[0]) for problem in reading.problems[:50] if problem.frames
    )
    is_repetitive = len(reading.problems) > _WORTH_GROUPING or max(copies.values(), default=0) > 2
    if verbatim and len(whole) <= LIMIT - 200 and not is_repetitive:
        return whole
    if not reading.problems:
        return excerpt(reading.rest if reading.rest.strip() or not verbatim else output, LIMIT - 200)
    groups = _by_cause(reading.problems)
    entries = [_entry(group, project) for group in groups[:_GROUPS_LISTED]]
    elsewhere = excerpt(reading.rest, LIMIT // 6, errors_only=True)
    room = LIMIT - 400 - len(elsewhere)
    while sum(len(entry) + 2 for entry in entries) > room:
        entries.pop()
    room -= sum(len(entry) + 2 for entry in entries)
    detailed = groups[: min(len(entries), room // _WORTH_A_DETAIL)]
    accounts = [_account(group[0]) for group in detailed]
    for index, share in enumerate(shares([len(account) + 1 for account in accounts], room)):
        entries[index] += "\n" + _fitted_account(detailed[index][0], accounts[index], share - 1)
    unlisted = sum(len(group) for group in groups[len(entries) :])
    more = f"{unlisted} more failures and " if unlisted else ""
    lines = output.count("\n")
    parts = [
        _tally(reading, len(groups)),
        *(entry.rstrip() for entry in entries),
        elsewhere and f"Elsewhere in the output:\n{elsewhere}",
        f"[Left out: {more}the rest of {lines} lines of output.]",
    ]
    return "\n\n".join(filter(None, parts))


def shares(sizes: Sequence[int], room: int) -> list[int]:
    """Room shared equally, with what the small do not need passed on to the large."""
    given = [0] * len(sizes)
    for served, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        given[index] = min(sizes[index], room // (len(sizes) - served))
        room -= given[index]
    return given


def excerpt(text: str, limit: int, *, errors_only: bool = False) -> str:
    """The most telling lines within `limit` characters, in order, with a notice for each cut."""
    if len(text) <= limit and not errors_only:
        return text.strip("\n")
    lines = [line for line in text.split("\n") if line]
    chosen: dict[int, str] = {}
    room = limit - _NOTICE
    for index in _by_interest(lines, errors_only=errors_only):
        if 0 <= index < len(lines) and index not in chosen:
            line = clip(lines[index], max(min(_LONGEST_LINE, limit // 2), 30))
            neighbours = (index - 1 in chosen) + (index + 1 in chosen)
            cost = len(line) + 1 + _NOTICE * (1 - neighbours)
            if cost <= room:
                chosen[index] = line
                room -= cost
            elif room < 2 * _NOTICE:
                break
    kept, previous = [], -1
    for index in [*sorted(chosen), len(lines)] if chosen else ():
        if index > previous + 1:
            kept.append(f"[... {index - previous - 1} lines left out]")
        kept.append(chosen.get(index, ""))
        previous = index
    return "\n".join(kept).rstrip("\n")


def _by_interest(lines: list[str], *, errors_only: bool) -> Iterator[int]:
    """Errors, each wording once; their surroundings; then lines unlike the rest, the end and the start."""
    firsts: dict[str, int] = {}
    for index, line in enumerate(lines):
        firsts.setdefault(without_hex_digits(line), index)
    errors = [index for index in firsts.values() if suggests_error(lines[index])]
    errors = sorted(_ends_first(errors)[:400], key=lambda index: not states_error(lines[index]))
    yield from errors[:12]
    if not errors_only:
        yield from range(len(lines) - 1, len(lines) - 4, -1)
    yield from (index + step for index in errors[:12] for step in (1, -1, 2))
    yield from errors
    yield from (index + step for step in (1, -1, 2, 3, -2, 4, -3, 5, 6) for index in errors[:30])
    if not errors_only:
        rare = _ends_first(list(firsts.values()))
        warnings = [
            index
            for index in rare[:2000]
            if is_warning_or_info(lines[index]) or error_word_at(lines[index]) >= 0
        ]
        yield from warnings[:8]
        yield from rare[:200]
        yield from range(len(lines) - 1, len(lines) - 8, -1)


def _ends_first(indexes: list[int]) -> list[int]:
    return list(
        dict.fromkeys(index for pair in zip(indexes, reversed(indexes), strict=True) for index in pair)
    )


def _squeezed(text: str) -> str:
    """Without the rules, padding and blank lines that only lay out a terminal."""
    if len(text) > 40 * LIMIT or len(text := without_repeats(text)) > 4 * LIMIT:
        return text
    text = pattern(r"([=_*⎯!-])\1{7,}+|(_ ){8,}+_?").sub(r"\1\1\1\2", text)
    return pattern(r"\n{3,}+").sub("\n\n", text).strip("\n")


def without_repeats(text: str) -> str:
    """A stack once however often it is logged, and one turn of a recursion or of any other cycle of lines."""
    seen: set[str] = set()

    def once(stack: regex.Match[str]) -> str:
        is_new = stack[0] not in seen
        seen.add(stack[0])
        return stack[0] if is_new else "  [the same stack as above]\n"

    lines = pattern(_STACK).sub(once, text).split("\n")
    kept, start = [], 0
    while start < len(lines):
        period, turns = _cycle_at(lines, start)
        kept += lines[start : start + period]
        if turns > 1:
            kept.append(f"[{counted(period, 'line')} above repeated {turns - 1} more times]")
        start += period * turns
    return "\n".join(kept)


def _cycle_at(lines: list[str], start: int) -> tuple[int, int]:
    """The length of the block that starts here and comes at least three times running, and how often."""
    ahead = lines[start + 1 : start + 1 + _LONGEST_CYCLE]
    if lines[start].strip() and lines[start] in ahead:
        for period in (index + 1 for index, line in enumerate(ahead) if line == lines[start]):
            block, turns = lines[start : start + period], 1
            while lines[start + turns * period : start + (turns + 1) * period] == block:
                turns += 1
            if turns > 2 and (turns - 1) * sum(map(len, block)) > 2 * _NOTICE:
                return period, turns
    return 1, 1


def _by_cause(problems: list[Problem]) -> list[list[Problem]]:
    """Groups with one error. When they are too many to list, numbers stop telling errors apart."""
    for exact in (True, False) if len(problems) < 1000 else (False,):
        groups = defaultdict(list)
        for problem in problems:
            cause = denoise(problem.error, Role.VALUE) if exact else without_hex_digits(problem.error)
            groups[cause].append(problem)
        if len(groups) <= _GROUPS_LISTED // 2:
            return list(groups.values())
    return sorted(groups.values(), key=len)  # Not all will be shown, so the rare errors come first.


def _tally(reading: Reading, causes: int) -> str:
    counts = vars(reading.counts) if reading.counts else {"reported": len(reading.problems)}
    numbers = ", ".join(f"{number} {name}" for name, number in counts.items() if number)
    return f"{', '.join(reading.tools)}: {numbers}; {counted(causes, 'distinct error')}."


def _entry(group: list[Problem], project: Project) -> str:
    lines = [f"* {clip(group[0].error, _LONGEST_LINE)}"]
    for problem in group[:-1][: _IDS_LISTED - 1] + group[-1:]:
        name = problem.id if problem.kind == "test" or not problem.frames else ""
        own_error = f": {clip(problem.error, 120)}" if problem.error != group[0].error else ""
        lines.append(
            f"  {clip(' at '.join(filter(None, (name, project.location(problem)))), 240)}{own_error}"
        )
    if len(group) > _IDS_LISTED:
        lines.append(f"  and {len(group) - _IDS_LISTED} more like it")
    return "\n".join(lines)


def _account(problem: Problem) -> str:
    """The tool's account of the problem, less stack lines inside libraries."""
    lines = [line for line in problem.detail.split("\n") if line.strip(" ^~_")]
    kept = (line for line in lines if not (is_library(line) and line.lstrip().startswith(("at ", "\u276f "))))
    account = "\n".join([*kept, problem.logs]).strip("\n") if len(lines) > 1 or problem.logs else ""
    return without_repeats(account) if len(account) < 40 * LIMIT else account


def _fitted_account(problem: Problem, account: str, limit: int) -> str:
    """When the account is too long, the message and the printed errors come before the rest of it."""
    if len(account) <= limit:
        return account
    parts = [
        problem.message.partition("\n")[2] * (len(problem.detail) > limit // 2),
        _account(problem._replace(logs="")),
        problem.logs,
    ]
    rooms = shares([len(part) + 1 for part in parts], limit)
    return "\n".join(filter(None, (excerpt(part, room - 1) for part, room in zip(parts, rooms, strict=True))))
