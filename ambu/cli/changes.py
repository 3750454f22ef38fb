"""`diff` and `undo`."""

import sys

from ambu.cli.commands import Call, Exit
from ambu.cli.selection import chosen, count, write_exactly
from ambu.records.changes import Changes, toggle_undo
from ambu.records.patches import visible
from ambu.records.reading import Run, read_run
from ambu.text import listed, one_line, show, show_json


def diff(call: Call) -> Exit:
    number, run = count(call, "round"), read_run(chosen(call))
    changes = Changes(run)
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
    run, paths = toggle_undo(chosen(call), everything=bool(call.arguments.get("all")))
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
