"""A stored run, round by round, as `agentctl show` prints it. The report shares its wording."""

from collections.abc import Iterator
from dataclasses import replace
from textwrap import indent

from ambu.judge.verdict import Verdict
from ambu.loop.history import Round
from ambu.records.console import result_lines, some_tests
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


def show_lines(run: Run, *, rounds: bool) -> Iterator[str]:
    result = run.summary
    yield f"Run {run.id} ({one_line(' · '.join(filter(None, (result.agent, result.model))))})"
    yield f"Started: {result.started_at.astimezone():%Y-%m-%d %H:%M:%S %Z} in {one_line(result.workspace)}"
    yield f"Goal: {one_line(run.record.goal, 600)}"
    if check := result.check or ", ".join(result.eval_artifacts):
        yield f"Check: {one_line(check, 600)}"
    if result.resumed_from:
        yield f"Resumed from: {one_line(result.resumed_from)}"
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
        notes = [one_line(note, 4000) for note in result.notes]  # A file's name may hold a line break.
        next_step = None if run.ledger.undo else result.next_step
        yield from result_lines(replace(result, notes=notes, next_step=next_step))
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
        yield from _check_lines(run, each, each.verdict)


def outcomes(run: Run, each: Round) -> dict[str, tuple[str, ...]]:
    """What this round did to the tests, under the headings that `show` and the report give them."""
    if not (verdict := each.verdict):
        return {}
    # A verdict compares with the starting tree, so it repeats what the rounds before it did.
    before = _verdict_before(run, each) or Verdict()
    failing_again = set(before.fixed).intersection(verdict.failing)
    lists = {
        "Fixed": tuple(sorted(set(verdict.fixed).difference(before.fixed))),
        "Newly broken": tuple(sorted(failing_again.union(verdict.broke).difference(before.broke))),
        "Known failures": verdict.known,
        "Flaky": verdict.flaky,
        "Changed tests": verdict.changed_tests,
    }
    return {title: tests for title, tests in lists.items() if tests}


def progress(run: Run, each: Round) -> str:
    """Such as "177 to 133". Empty unless the number of failures changed, and some are left."""
    before, after = (
        verdict.failing_count if verdict else 0 for verdict in (_verdict_before(run, each), each.verdict)
    )
    return f"{before:,} to {after:,}" if before and after and before != after else ""


def _verdict_before(run: Run, each: Round) -> Verdict | None:
    return run.record.history.verdict_on(each.attempt.base) if each.attempt else None


def _check_lines(run: Run, each: Round, verdict: Verdict) -> Iterator[str]:
    for title, tests in outcomes(run, each).items():
        yield f"  {title}: {some_tests(tests)}"
    if verdict.review:
        yield f"  Needs review: {one_line(verdict.review, 600)}"
    if counts := progress(run, each):
        yield f"  Failures: {counts}"
    if not (failure := verdict.failure):
        known = f", but for {counted(len(verdict.known), 'known failure')}" if verdict.known else ""
        yield f"  PASS{known} ({verdict.seconds:.1f} s)"
        return
    scope = "only the tests that had failed, " if verdict.scope == "chosen" else ""
    yield f"  FAIL: {one_line(failure.headline, 400)}"
    yield f"  Fingerprint: {short(failure.fingerprint)} (gap: {failure.gap}, {scope}{verdict.seconds:.1f} s)"
    if verdict.failing:
        yield f"  Failing: {some_tests(verdict.failing)}"


def _quoted(text: str) -> str:
    """Every line is marked, so that an agent's `Status: COMPLETED` cannot pass for Ambu's."""
    return indent(plain(text).strip("\n"), "  | ", lambda _: True)
