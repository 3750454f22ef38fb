"""A stored run, round by round, as lines for a person."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from operator import add
from textwrap import indent

from ambu.records.console import verdict_lines
from ambu.records.model import CheckEntry, RoundEntry
from ambu.records.reading import Run
from ambu.result import Spend
from ambu.text import counted, listed, money, one_line, plain, short

UNFINISHED = {
    "running": "It has not ended yet. `agentctl cancel {id}` stops it.",
    "interrupted": "Its process ended without a verdict. `agentctl diff {id}` prints what it changed, "
    "and `agentctl undo {id}` takes that back.",
}


def spent(entry: RoundEntry) -> Spend:
    return reduce(add, entry.spend, Spend(", ".join(spend.model for spend in entry.spend)))


def story_lines(run: Run, *, rounds: bool) -> Iterator[str]:
    result = run.summary
    yield f"Run {run.id} ({one_line(' · '.join(filter(None, (result.agent, result.model))))})"
    yield f"Started: {result.started_at.astimezone():%Y-%m-%d %H:%M:%S %Z} in {one_line(result.workspace)}"
    yield f"Goal: {one_line(run.record.goal, 600)}"
    if judge := result.check or ", ".join(result.eval_artifacts):
        yield f"Check: {one_line(judge, 600)}"
    if rounds:
        for entry in run.record.rounds:
            yield from _round_lines(run, entry)
        last = next((each.check for each in reversed(run.record.rounds) if each.check), None)
        if last and last.digest:
            yield f"\nThe last failure:\n{_quoted(last.digest)}"
    yield ""
    if result.status in UNFINISHED:
        yield f"Status: {result.status.upper()}. {UNFINISHED[result.status].format(id=run.id)}"
    else:
        yield from verdict_lines(replace(result, next_step=None) if run.record.undone else result)
    if run.record.undone:
        yield f"Undone since. `agentctl undo {run.id}` brings its changes back."


def _round_lines(run: Run, entry: RoundEntry) -> Iterator[str]:
    if entry.number:
        spend = spent(entry)
        cost = f" {counted(spend.tokens.total, 'token')}, {money(spend.cost)}" if entry.spend else ""
        yield f"\n[Round {entry.number}]{cost}{' (not kept)' if run.dropped(entry.number) else ''}"
    elif entry.check:
        yield "\n[Round 0] Initial check"
    if entry.answer:
        yield f"  The agent said:\n{_quoted(entry.answer)}"
    if entry.cut_short:
        yield f"  Cut short. {one_line(entry.cut_short, 600)}"
    for denial in entry.denied:
        yield f"  DENIED ({one_line(denial.capability)}): {one_line(denial.command)}"
    for path, reason in entry.tampered.items():
        yield f"  TAMPERING UNDONE: {one_line(path)} ({one_line(reason)})"
    if entry.edits:
        yield f"  Changed: {listed([one_line(path) for path in entry.edits.paths]) or 'nothing recorded'}"
    if entry.check:
        yield from _check_lines(entry.check)


def _check_lines(check: CheckEntry) -> Iterator[str]:
    if check.passed:
        yield f"  PASS ({check.seconds:.1f} s)"
        return
    yield f"  FAIL: {one_line(check.headline or '')}"
    yield f"  Fingerprint: {short(check.fingerprint or '')} (gap: {check.gap}, {check.seconds:.1f} s)"


def _quoted(text: str) -> str:
    """Every line is marked, so that none can pass for one of Ambu's own."""
    return indent(plain(text).strip("\n"), "  | ", lambda _: True)
