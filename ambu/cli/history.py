"""`show`, `logs`, `report`, `diff`, `undo`, `cancel` and `prune`."""

import sys
import time
from contextlib import suppress
from pathlib import Path

from ambu.checks.recursion import refuse_nesting
from ambu.cli.commands import Call, Exit
from ambu.cli.selection import chosen_run, chosen_workspace, write_exactly
from ambu.errors import AmbuError
from ambu.records.catalog import list_runs
from ambu.records.changes import StoredWork, refuse_if_others_wait, toggle_undo
from ambu.records.console import visible
from ambu.records.logs import find_log, read_log
from ambu.records.reading import Run, read_run
from ambu.records.show import show_lines
from ambu.text import counted, listed, one_line, show, show_json

CANCEL_WAIT_SECONDS = 20


def show_run(call: Call) -> Exit:
    run, brief = read_run(chosen_run(call)), call.arguments.get("summary")
    if call.flags.get("json"):
        show_json(run.summary.as_json() if brief else run.as_json(), indent=2)
    else:
        show("\n".join(show_lines(run, rounds=not brief)))
    return Exit()


def logs(call: Call) -> Exit:
    number, tail, folder = call.whole_number("round"), call.whole_number("tail"), chosen_run(call)
    log = find_log(folder, call.arguments.get("file"), number)
    exists = log.path.is_file()
    content = read_log(log, tail) if exists else ""
    if call.flags.get("json"):
        about = {"task_id": folder.path.name, "file": log.kind, "round": log.round, "path": str(log.path)}
        show_json({**about, "exists": exists, "text": content}, indent=2)
    elif content:
        show(content.removesuffix("\n"))
    if exists:
        return Exit()
    name, where = folder.path.name, "" if number is None else f" for round {number}"
    reason = f"Run {name} has no {log.kind} log{where}. `agentctl show {name}` lists its rounds."
    show(f"ambu: {reason}", sys.stderr)
    return Exit(1, reason)


def report(call: Call) -> Exit:
    from ambu.records.report import render_report

    run = read_run(chosen_run(call))
    file = Path(call.arguments.get("output") or run.folder.path / "report.html").expanduser().absolute()
    page = render_report(run)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(page, "utf-8", errors="replace")
    except OSError as error:
        raise AmbuError(
            f"Cannot write {file} ({error.strerror}). Name another file with --output."
        ) from error
    if call.flags.get("json"):
        show_json({"task_id": run.id, "path": str(file)}, indent=2)
    else:
        show(str(file))
    return Exit()


def diff(call: Call) -> Exit:
    number, run = call.whole_number("round"), read_run(chosen_run(call))
    if not call.words:
        refuse_if_others_wait(run, "diff")
    changes = StoredWork(run)
    edits = changes.left() if number is None else changes.of_round(number)
    edits = changes.everything(number) if call.arguments.get("all") else edits
    patch = changes.patch(edits, with_ignored=(with_ignored := bool(call.arguments.get("ignored"))))
    if not with_ignored and (ignored := sorted({edit.path for edit in edits if edit.ignored})):
        show(
            f"Not shown without --ignored, since git ignores them: {one_line(listed(ignored), 600)}",
            sys.stderr,
        )
    elif not patch:
        show(_why_empty(run) if number is None else f"Round {number} changed nothing.", sys.stderr)
    if run.summary.left_alone and not call.arguments.get("all"):
        show(
            "Not shown without --all, as they were left alone: "
            f"{one_line(listed(run.summary.left_alone), 600)}",
            sys.stderr,
        )
    if call.flags.get("json"):
        about = {"task_id": run.id, "round": number, "changed_files": sorted({edit.path for edit in edits})}
        show_json({**about, "patch": patch.decode(errors="surrogateescape")}, indent=2)
    elif patch and sys.stdout.isatty():
        show(visible(patch.decode(errors="backslashreplace")).removesuffix("\n"))
    else:
        write_exactly(patch)
    return Exit()


def _why_empty(run: Run) -> str:
    tried = [each.number for each in run.rounds if each.attempt and each.attempt.changed]
    if not (tried and run.dropped(tried[-1])):
        return f"Run {run.id} changed nothing."
    return (
        f"Run {run.id} left no changes. `agentctl diff {run.id} --round {tried[-1]}` prints its last attempt."
    )


def undo(call: Call) -> Exit:
    run, paths = toggle_undo(chosen_run(call), everything=bool(call.arguments.get("all")))
    undone, names = bool(run.ledger.undo), listed([one_line(path) for path in paths])
    if run.ledger.in_copy:
        message = f"Nothing to undo: run {run.id} worked in a private copy."
    elif not paths:
        message = f"Nothing to undo: run {run.id} changed nothing, or its files have been put back already."
    elif undone:
        message = f"Undid run {run.id}: {names}\n`agentctl undo {run.id}` again brings its changes back."
    else:
        message = f"Brought back run {run.id}: {names}\n`agentctl undo {run.id}` again takes it away."
    if (
        undone
        and not call.arguments.get("all")
        and (rest := [p for p in run.summary.left_alone if p not in paths])
    ):
        message += f"\nLeft alone: {listed([one_line(path) for path in rest])}"
    message = "\n".join([message, *run.ledger.package_changes])
    if call.flags.get("json"):
        show_json({"task_id": run.id, "undone": undone, "changed_files": paths, "message": message}, indent=2)
    else:
        show(message)
    return Exit()


def cancel(call: Call) -> Exit:
    run = read_run(chosen_run(call, running=True))
    if not run.folder.is_running():
        raise AmbuError(f"Run {run.id} is not running ({run.summary.status}). There is nothing to cancel.")
    _terminate(run)
    deadline = time.monotonic() + CANCEL_WAIT_SECONDS
    while (alive := run.folder.is_running()) and time.monotonic() < deadline:
        time.sleep(0.05)
    result = run.folder.read_summary()
    if call.flags.get("json"):
        show_json(result.as_json(), indent=2)
    elif alive:
        show(f"Run {run.id} was told to stop, and is still clearing up. `agentctl status` shows when it has.")
    else:
        show(f"Run {run.id} has ended: {result.status}. `agentctl show {run.id}` says what it left.")
    return Exit(int(alive))


def _terminate(run: Run) -> None:
    """The process must have the run's lock open: across containers, one pid can name a stranger."""
    import psutil

    if (pid := run.record.pid or 0) > 0:
        with suppress(psutil.Error):
            process, lock = psutil.Process(pid), run.folder.lock_file.resolve()
            if any(Path(file.path) == lock for file in process.open_files()):
                process.terminate()
                return
    if run.folder.is_running():
        raise AmbuError(
            f"Run {run.id} is in another program's thread or in another container. Stop it where it started."
        )


def prune(call: Call) -> Exit:
    from ambu.records import pruning

    refuse_nesting()
    keep, days, root = call.whole_number("keep"), call.amount("older_than"), chosen_workspace(call)
    listing, dry_run = list_runs(root), bool(call.arguments.get("dry_run"))
    choice = pruning.choose(listing, keep=keep, days=days, force=bool(call.arguments.get("force")))
    if not dry_run:
        pruning.delete(
            choice.doomed, {root} if root else {Path(run.summary.workspace) for run in listing.runs}
        )
    names = sorted(path.name for path in choice.doomed)
    remaining = len(listing.runs) + len(listing.unreadable) - len(names)
    if call.flags.get("json"):
        spared = [{"task_id": path.name, "reason": reason} for path, reason in choice.spared.items()]
        show_json({"dry_run": dry_run, "removed": names, "spared": spared, "remaining": remaining}, indent=2)
        return Exit()
    for path, reason in choice.spared.items():
        show(f"Keeping {path.name}: {reason}.")
    verb, which = "Would delete" if dry_run else "Deleted", f": {listed(names, 20)}" if names else ""
    show(f"{verb} {counted(len(names), 'run')}, leaving {remaining:,}{which}.")
    if keep is None and days is None:
        show(
            f"The latest {pruning.DEFAULT_KEEP} runs and those of the last {pruning.DEFAULT_DAYS} days stay, "
            "unless you pass --keep or --older-than."
        )
    return Exit()
