"""A run's events and result as lines for a person."""

from collections.abc import Iterator

from ambu import events
from ambu.result import Result
from ambu.text import counted, listed, money, one_line, short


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


def _check_lines(check: events.CheckFinished) -> Iterator[str]:
    if check.fixed:
        yield f"  Fixed: {one_line(listed(check.fixed, 5), 400)}"
    if check.broke:
        yield f"  Newly broken: {one_line(listed(check.broke, 5), 400)}"
    if check.fingerprint is None:
        yield "  PASS"
        return
    yield f"  FAIL: {one_line(check.headline or '')}"
    about = f"seen {check.sightings}x" if check.sightings > 1 else f"gap: {check.gap}"
    yield f"  Fingerprint: {short(check.fingerprint)} ({about})"


def verdict_lines(result: Result) -> Iterator[str]:
    if result.detail:
        looping = result.halt_reason in ("repeated_identical_failure", "no_progress")
        label = "[ANTI-LOOP HALT]" if looping else f"[{result.halt_reason}]"
        yield f"{label} {result.detail}"
    yield f"Status: {result.status.upper()} (exit code {result.exit_code}).{_remark(result)}"
    if result.status != "completed" and result.kept_round is not None:
        yield _what_was_kept(result)
    if result.changed_files:
        yield f"Changed: {listed([one_line(path) for path in result.changed_files])}"
    if result.total_tokens.total:
        used = f"{counted(result.rounds, 'round')}, {counted(result.total_tokens.total, 'token')}"
        yield f"Spent: {used}, {money(result.cost)}, {result.duration_seconds:.1f} s"
    if result.next_step:
        yield f"Next: {result.next_step}"


def _remark(result: Result) -> str:
    if result.rounds_prevented:
        return f" Prevented {counted(result.rounds_prevented, 'runaway round')}."
    if result.status == "completed" and result.final_check_passed is None and result.autonomy != "read_only":
        return " Unverified: no check was run."
    return " The check passed." if result.status == "completed" and result.changed_files else ""


def _what_was_kept(result: Result) -> str:
    kept = (
        f"round {result.kept_round}"
        if result.kept_round
        else "the starting state, as no round improved on it"
    )
    dropped = f" `agentctl diff {result.task_id} --round {result.dropped_round}` prints the last attempt."
    return f"Kept: {kept}.{dropped if result.dropped_round else ''}"
