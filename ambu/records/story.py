"""A stored run, round by round, as lines for a person."""

from collections.abc import Iterator
from dataclasses import replace
from textwrap import indent

from ambu.judge.verdict import Verdict
from ambu.loop.history import Round
from ambu.records.console import some_tests, verdict_lines
from ambu.records.reading import Run
from ambu.result import Spend
from ambu.text import counted, listed, money, one_line, plain, short

UNFINISHED = {
    "running": "It has not ended yet. `agentctl cancel {id}` stops it.",
    "interrupted": "Its process ended without a verdict. `agentctl diff {id}` prints what it changed, "
    "`agentctl undo {id}` takes that back, and `agentctl resume {id}` goes on from it.",
}


def spent(each: Round) -> Spend:
    spends = each.attempt.spend if each.attempt else ()
    return sum(spends, Spend(", ".join(spend.model for spend in spends)))


def story_lines(run: Run, *, rounds: bool) -> Iterator[str]:
    result = run.summary
    yield f"Run {run.id} ({one_line(' · '.join(filter(None, (result.agent, result.model))))})"
    yield f"Started: {result.started_at.astimezone():%Y-%m-%d %H:%M:%S %Z} in {one_line(result.workspace)}"
    yield f"Goal: {one_line(run.record.goal, 600)}"
    if judge := result.check or ", ".join(result.eval_artifacts):
        yield f"Check: {one_line(judge, 600)}"
    if rounds:
        for entry in run.rounds:
            yield from _round_lines(run, entry)
        last = next((each.verdict for each in reversed(run.rounds) if each.verdict), None)
        if last and last.failure:
            yield f"\nThe last failure:\n{_quoted(last.failure.digest)}"
    yield ""
    if result.status in UNFINISHED:
        yield f"Status: {result.status.upper()}. {UNFINISHED[result.status].format(id=run.id)}"
    else:
        yield from verdict_lines(replace(result, next_step=None) if run.ledger.undo else result)
    if run.ledger.undo:
        yield f"Undone since. `agentctl undo {run.id}` brings its changes back."


def _round_lines(run: Run, each: Round) -> Iterator[str]:
    if made := each.attempt:
        spend = spent(each)
        cost = f" {counted(spend.tokens.total, 'token')}, {money(spend.cost)}" if made.spend else ""
        model = f" ({one_line(made.model)})" if made.escalations else ""
        yield f"\n[Round {each.number}]{cost}{model}{' (not kept)' if run.dropped(each.number) else ''}"
        if made.answer:
            yield f"  The agent said:\n{_quoted(made.answer)}"
        if made.cut:
            yield f"  Cut short. {one_line(made.cut.message, 600)}"
        for denial in made.denied:
            yield f"  DENIED ({one_line(denial.capability)}): {one_line(denial.command)}"
    elif each.verdict:
        yield "\n[Round 0] Initial check"
    for path, reason in each.undone.items():
        yield f"  TAMPERING UNDONE: {one_line(path)} ({one_line(reason)})"
    if made and run.summary.autonomy != "read_only":
        yield f"  Changed: {listed([one_line(path) for path in made.changed]) or 'nothing recorded'}"
    if each.verdict:
        yield from _check_lines(each.verdict)


def outcomes(verdict: Verdict) -> dict[str, tuple[str, ...]]:
    """Under the headings that `show` and the report give them."""
    lists = {
        "Fixed": verdict.fixed,
        "Newly broken": verdict.broke,
        "Known failures": verdict.known,
        "Flaky": verdict.flaky,
        "Changed tests": verdict.changed_tests,
    }
    return {title: tests for title, tests in lists.items() if tests}


def _check_lines(verdict: Verdict) -> Iterator[str]:
    for title, tests in outcomes(verdict).items():
        yield f"  {title}: {some_tests(tests)}"
    if not (failure := verdict.failure):
        yield f"  PASS ({verdict.seconds:.1f} s)"
        return
    scope = "only the tests that had failed, " if verdict.scope == "chosen" else ""
    yield f"  FAIL: {one_line(failure.headline)}"
    yield f"  Fingerprint: {short(failure.fingerprint)} (gap: {failure.gap}, {scope}{verdict.seconds:.1f} s)"
    yield from [f"  Failing: {some_tests(verdict.failing)}"] if verdict.failing else []


def _quoted(text: str) -> str:
    """Every line is marked, so that none can pass for one of Ambu's own."""
    return indent(plain(text).strip("\n"), "  | ", lambda _: True)
