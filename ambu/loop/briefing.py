"""What the agent is told. What every round shares comes first, so that providers can cache it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import regex

from ambu.checks.runner import Checker
from ambu.failures.model import Failure
from ambu.guard.secret_files import is_secret_file
from ambu.judge.verdict import Verdict
from ambu.loop.decide import Next
from ambu.loop.history import History, Round
from ambu.loop.plan import Plan
from ambu.templating import render
from ambu.text import listed, well_formed

MAX_EXCERPTS = 3
LINES_AROUND = 6
MAX_LINE = 200
MAX_SOURCE_BYTES = 5_000_000
MAX_ANSWER = 800
MAX_REMINDED_ANSWER = 6000
MOST_ATTEMPTS = 5


@dataclass(frozen=True)
class Situation:
    history: History
    step: Next
    executed: Mapping[str, Mapping[str, frozenset[int]]] = field(default_factory=dict)  # As of round 0
    passing: Collection[str] = ()  # At the start


@dataclass(frozen=True)
class Tried:
    title: str
    round: Round
    fixed: tuple[str, ...]
    broke: tuple[str, ...]
    is_in_place: bool


def brief(
    plan: Plan,
    situation: Situation,
    *,
    checker: Checker | None = None,
    earlier: Sequence[Tried] = (),
    notes: Sequence[str] = (),
    redact: Callable[[str], str],
) -> str:
    """`earlier` are the attempts of the run that this one resumes."""
    history, step = situation.history, situation.step
    verdict = history.verdict_on(step.base)
    root = checker.root if checker else plan.settings.root
    text = render(
        "prompts/briefing.md",
        plan=plan,
        commands=[target.command for target in (checker or plan).targets],
        hint=step.hint,
        verdict=verdict,
        attempts=[*earlier, *tried(history, step.base, "Round")][-MOST_ATTEMPTS:],
        excerpts=list(islice(_excerpts(root, verdict.failure if verdict else None, redact), MAX_EXCERPTS)),
        notes=notes,
        quoted=quoted,
        listed=listed,
        max_answer=MAX_ANSWER,
    )
    return redact(well_formed(text))


def reminder(briefing: str, answer: str) -> str:
    return briefing + render(
        "prompts/reminder.md", answer=quoted(answer[-MAX_REMINDED_ANSWER:] or "(nothing)")
    )


def tried(history: History, base: int, title: str) -> list[Tried]:
    """Each attempt, and whether the tree of round `base` holds it."""
    in_place = set()
    while made := history.rounds[base].attempt:
        in_place.add(base)
        base = made.base
    return [
        Tried(
            f"{title} {each.number}",
            each,
            *fixed_and_broken(history.verdict_on(each.attempt.base), each.verdict),
            is_in_place=each.number in in_place,
        )
        for each in history.rounds
        if each.attempt and (each.attempt.changed or not each.provider_failed)
    ]


def fixed_and_broken(
    earlier: Verdict | None, later: Verdict | None
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What one round mended and broke. A test that did not get to run, or had not run before, is neither."""
    if not (earlier and later):
        return (), ()
    ran_again = not (later.failure and later.failure.stopped_early) and not later.harms
    gone = set(earlier.failing).difference(later.failing)
    fixed = gone if ran_again else gone.intersection(later.fixed)
    broke = {*later.broke, *set(earlier.fixed).intersection(later.failing)}.difference(earlier.failing)
    return tuple(sorted(fixed)), tuple(sorted(broke))


def quoted(text: str) -> str:
    """In a fence that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in regex.findall("`+", text))])
    return f"{fence}\n{text.strip(chr(10))}\n{fence}"


def _excerpts(root: Path, failure: Failure | None, redact: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """The lines that the failure points at, which saves the model a read."""
    shown: set[tuple[str, int]] = set()
    for path, line in failure.sites if failure else ():
        file = (root / path).resolve()
        if (path, line) in shown or not (file.is_relative_to(root) and file.is_file()):
            continue
        if is_secret_file(str(file), root=str(root), home=str(Path.home())):
            continue
        if file.stat().st_size <= MAX_SOURCE_BYTES:
            lines = enumerate(file.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1)
            near = list(islice(lines, max(0, line - 1 - LINES_AROUND), line + LINES_AROUND))
            shown.update((path, number) for number, _ in near)
            yield path, "\n".join(f"{number}: {redact(text)[:MAX_LINE]}" for number, text in near)
