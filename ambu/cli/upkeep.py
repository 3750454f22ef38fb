"""`cancel` and `prune`."""

import time
from contextlib import suppress
from pathlib import Path

import psutil

from ambu.checks.recursion import refuse_nesting
from ambu.cli.commands import Call, Exit
from ambu.cli.selection import amount, chosen, count, scope
from ambu.errors import AmbuError
from ambu.records import pruning
from ambu.records.catalog import list_runs
from ambu.records.reading import Run, is_running, read_run, read_summary
from ambu.text import counted, listed, show, show_json

CANCEL_WAIT_SECONDS = 20


def cancel(call: Call) -> Exit:
    run = read_run(chosen(call, running=True))
    if not is_running(run.folder):
        raise AmbuError(f"Run {run.id} is not running ({run.summary.status}). There is nothing to cancel.")
    _terminate(run)
    deadline = time.monotonic() + CANCEL_WAIT_SECONDS
    while (alive := is_running(run.folder)) and time.monotonic() < deadline:
        time.sleep(0.05)
    result = read_summary(run.folder)
    if call.flags.get("json"):
        show_json(result.as_json(), indent=2)
    elif alive:
        show(f"Run {run.id} was told to stop, and is still clearing up. `agentctl status` shows when it has.")
    else:
        show(f"Run {run.id} has ended: {result.status}. `agentctl show {run.id}` says what it left.")
    return Exit(int(alive))


def _terminate(run: Run) -> None:
    """The process must have the run's lock open: across containers, one pid can name a stranger."""
    if (pid := run.record.pid or 0) > 0:
        with suppress(psutil.Error):
            process, lock = psutil.Process(pid), run.folder.lock_file.resolve()
            if any(Path(file.path) == lock for file in process.open_files()):
                process.terminate()
                return
    if is_running(run.folder):
        raise AmbuError(
            f"Run {run.id} is in another program's thread or in another container. Stop it where it started."
        )


def prune(call: Call) -> Exit:
    refuse_nesting()
    keep, days, root = count(call, "keep"), amount(call, "older_than"), scope(call)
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
