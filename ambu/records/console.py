"""A run's events and result as lines for a person."""

from collections.abc import Iterator, Sequence

import regex

from ambu import events
from ambu.result import Result
from ambu.text import counted, listed, money, one_line, short, short_id

MOST_NAMED = 5


def event_lines(event: events.Event) -> Iterator[str]:
    match event:
        case events.RunStarted():
            yield f"Run {event.task_id}: {event.reason}"
        case events.Notice():
            yield f"Note: {event.message}"
        case events.CheckStarted(round=0):
            yield f"[Round 0] Evaluating initial check: {one_line(event.check)}"
        case events.CheckStarted():
            state = "Workspace modified" if event.modified else "No changes"
            yield f"  {state}. Running verification check..."
        case events.TestsStarted():
            yield f"  {one_line(event.sentence, 300)}..."
        case events.CheckFinished():
            yield from _check_lines(event)
        case events.CheckRetrying():
            yield f"  Transient: {one_line(event.evidence)}. Checking again in {event.seconds:g} s..."
        case events.DispatchStarted():
            yield f"[Round {event.round}] Dispatching OpenCode agent ({event.agent} · {event.model})..."
        case events.Denied():
            yield f"  DENIED ({event.capability}): {one_line(event.command)}"
        case events.ProviderRetrying():
            yield f"  {event.model} failed: {one_line(event.message)}. Retry in {event.seconds:g} s."
        case events.ProviderWaiting():
            yield f"  Waiting for {event.model}: {event.seconds:g} s left."
        case events.ModelFallback():
            yield f"  Falling back from {event.failed} to {event.model}. {one_line(event.message)}"
        case events.DispatchFinished(cut_short=str(reason)):
            yield f"  Cut short. {reason}"
        case events.TamperingUndone():
            files = [f"{path} ({reason})" for path, reason in event.files.items()]
            yield f"  TAMPERING UNDONE: {one_line(listed(files), 600)}"


def some_tests(tests: Sequence[str]) -> str:
    """Many are counted, with one for an example: a linter's ids are whole messages."""
    if len(tests) <= MOST_NAMED and sum(map(len, tests)) <= 200:
        return one_line(", ".join(tests), 300)
    return f"{len(tests):,}, such as {one_line(tests[0], 100)}"


def result_lists(result: Result) -> dict[str, list[str]]:
    lists = {
        "Failed the last check": result.failing_tests,
        "Known failures": result.known_failures,
        "Flaky": result.flaky_tests,
        "Proved by": result.proved_by,
        "Changed tests": result.changed_tests,
        "Undone": result.undone,
        "Left alone": result.left_alone,
    }
    return {title: names for title, names in lists.items() if names}


def _check_lines(check: events.CheckFinished) -> Iterator[str]:
    for title, tests in (("Fixed", check.fixed), ("Newly broken", check.broke), ("Flaky", check.flaky)):
        if tests:
            yield f"  {title}: {some_tests(tests)}"
    if check.fingerprint is None:
        yield f"  PASS, but for {counted(check.known, 'known failure')}" if check.known else "  PASS"
        return
    if check.failing_before not in (0, check.failing):
        yield f"  Failures: {check.failing_before:,} to {check.failing:,}"
    yield f"  FAIL: {one_line(check.headline or '', 400)}"
    about = f"seen {check.sightings}x" if check.sightings > 1 else f"gap: {check.gap}"
    yield f"  Fingerprint: {short(check.fingerprint)} ({about})"


def result_lines(result: Result) -> Iterator[str]:
    if result.detail:
        looping = result.halt_reason in ("repeated_identical_failure", "no_progress")
        label = "[ANTI-LOOP HALT]" if looping else f"[{result.halt_reason or result.status}]"
        yield f"{label} {result.detail}"
    yield f"Status: {result.status.upper()} (exit code {result.exit_code}).{_remark(result)}"
    if result.status != "completed" and result.kept_round is not None:
        yield _what_was_kept(result)
    if result.changed_files:
        yield f"Changed: {listed([one_line(path) for path in result.changed_files])}"
    for title, names in result_lists(result).items():
        if title != "Left alone":  # `notes` names these, with the commands that show them.
            yield f"{title}: {some_tests(names)}"
    yield from (one_line(note, 4000) for note in result.notes)
    if result.total_tokens.total:
        used = f"{counted(result.rounds, 'round')}, {counted(result.total_tokens.total, 'token')}"
        yield f"Spent: {used}, {money(result.cost)}, {result.duration_seconds:.1f} s"
        for each in result.models if result.models[1:] else ():
            yield f"  {one_line(each.model)}: {counted(each.tokens.total, 'token')}, {money(each.cost)}"
    if result.next_step:
        yield f"Next: {result.next_step}"


def _remark(result: Result) -> str:
    if result.rounds_prevented:
        return f" Prevented {counted(result.rounds_prevented, 'runaway round')}."
    if result.status == "completed" and result.final_check_passed is None and result.autonomy != "read_only":
        return " Unverified: no check was run."
    if result.status == "completed" and result.final_check_passed and result.changed_files:
        return " The check passed."
    return ""


def _what_was_kept(result: Result) -> str:
    start = "state that it resumed" if result.resumed_from else "starting state"
    kept = f"round {result.kept_round}" if result.kept_round else f"the {start}, as no round improved on it"
    if not result.kept_round and result.changed_files and result.left_alone:
        kept += ", but for the files below"
    dropped = (
        f" `agentctl diff {short_id(result.task_id or '')} --round {result.dropped_round}` prints "
        "the last attempt."
    )
    return f"Kept: {kept}.{dropped if result.dropped_round else ''}"


def visible(text: str) -> str:
    """Control characters as escapes. `plain` drops them, which in a diff would hide a bidi override."""
    hidden = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
    return regex.sub(hidden, lambda match: match[0].encode("unicode_escape").decode(), text)
