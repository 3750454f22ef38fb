"""What the agent is told. What every round shares comes first, so that providers can cache it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import regex

from ambu.checks.runner import Checker
from ambu.judge.verdict import fixed_and_broken
from ambu.leads.search import Leads, find_leads
from ambu.leads.sources import Sources
from ambu.leads.trace import Trace
from ambu.loop.decide import Next
from ambu.loop.history import History, Round
from ambu.loop.plan import DEFAULT_GOAL, Plan
from ambu.templating import render
from ambu.text import listed, well_formed

TEMPLATE = "prompts/briefing.md"
LONGEST = 16_000
ROOM_FOR_THE_USER = 4000  # A goal, hint and check that are longer are never cut, and come on top.
LEAST_ROOM_FOR_LEADS = 4000  # The oldest attempts, and then the notes, make way for it.
_ABOUT_LEADS = 300
MAX_ANSWER = 800
MAX_REMINDED_ANSWER = 6000
MOST_ATTEMPTS = 5


@dataclass(frozen=True)
class Situation:
    history: History
    step: Next
    trace: Trace = field(default_factory=Trace)  # As of round 0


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
    last_passed: float | None = None,
    redact: Callable[[str], str],
) -> str:
    """`earlier` are the attempts of the run that this one resumes. `last_passed` is a Unix time."""
    history, step = situation.history, situation.step
    verdict = history.verdict_on(step.base)
    commands = [target.command for target in (checker or plan).targets]
    attempts, notes = [*earlier, *tried(history, step.base, "Round")][-MOST_ATTEMPTS:], list(notes)

    def text(leads: Leads) -> str:
        values = {"plan": plan, "commands": commands, "hint": step.hint, "verdict": verdict, "leads": leads}
        helpers = {"quoted": quoted, "listed": listed, "max_answer": MAX_ANSWER}
        whole = render(TEMPLATE, **values, **helpers, attempts=attempts, notes=notes)
        return redact(well_formed(whole))

    users_words = len(plan.goal) + len(step.hint) + sum(map(len, commands))
    longest = LONGEST + max(0, users_words - ROOM_FOR_THE_USER)
    while (room := longest - len(text(Leads()))) < LEAST_ROOM_FOR_LEADS and (notes or attempts[1:]):
        attempts, notes = (attempts[1:], notes) if attempts[1:] else (attempts, notes[:-1])
    if not (checker and verdict and verdict.failure):
        return text(Leads())
    leads = find_leads(
        Sources(checker.root, checker.files()),
        verdict.failure,
        room=room - _ABOUT_LEADS,
        redact=redact,
        goal=f"{plan.goal.removeprefix(DEFAULT_GOAL)}\n{step.hint}",
        check="\n".join(commands),
        trace=situation.trace,
        last_passed=last_passed,
    )
    return text(leads)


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


def quoted(text: str) -> str:
    """In a fence that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in regex.findall("`+", text))])
    return f"{fence}\n{text.strip(chr(10))}\n{fence}"
