"""`status`, `show`, `logs` and `report`."""

import json
import shutil
import sys
from pathlib import Path
from textwrap import fill

from ambu import text
from ambu.cli.commands import Call, Exit
from ambu.cli.selection import chosen, count, scope, write_exactly
from ambu.errors import AmbuError
from ambu.records.catalog import Listed, list_runs
from ambu.records.reading import read_run
from ambu.records.table import table_lines, total_lines

DEFAULT_ROWS = 20
MAX_WARNINGS = 5
WIDTH_OF_A_PIPE = 1000


def status(call: Call) -> Exit:
    limit, root = count(call, "limit", least=1), scope(call)
    listing = list_runs(root)
    runs, problems = listing.runs, list(listing.unreadable.values())
    if len(problems) > MAX_WARNINGS:
        problems[:-1] = [f"{len(problems):,} records cannot be read. The latest follows."]
    text.warn(problems)
    if call.flags.get("json"):
        write_exactly(_json_array(runs[-limit:] if limit else runs))
    elif runs:
        _show_table(runs, limit or DEFAULT_ROWS, workspaces=root is None)
    else:
        text.show(f"No runs in {root}. --all lists every workspace's." if root else "No runs yet.")
    return Exit()


def _json_array(runs: list[Listed]) -> bytes:
    """Joins the stored results as they are: encoding them anew would double the time."""
    results = b",\n".join(run.stored or json.dumps(run.summary.as_json()).encode() for run in runs)
    return b"[%b]\n" % results.replace(b"##[", b"##\\u005b")  # As `show_json` does, for GitHub Actions


def _show_table(runs: list[Listed], rows: int, *, workspaces: bool) -> None:
    width = shutil.get_terminal_size((WIDTH_OF_A_PIPE, 0)).columns
    notes = list(total_lines(runs))
    if len(runs) > rows:
        notes.append(f"Showing the latest {rows:,}; --limit N shows more.")
    table = table_lines(runs[-rows:], width=width, workspaces=workspaces)
    text.show("\n".join([*table, "", *(fill(note, width) for note in notes)]))


def show(call: Call) -> Exit:
    from ambu.records.story import story_lines

    run, brief = read_run(chosen(call)), call.arguments.get("summary")
    if call.flags.get("json"):
        text.show_json(run.summary.as_json() if brief else run.as_json(), indent=2)
    else:
        text.show("\n".join(story_lines(run, rounds=not brief)))
    return Exit()


def logs(call: Call) -> Exit:
    from ambu.records.logs import find_log, read_log

    number, tail, folder = count(call, "round"), count(call, "tail"), chosen(call)
    log = find_log(folder, call.arguments.get("file"), number)
    exists = log.path.is_file()
    content = read_log(log, tail) if exists else ""
    if call.flags.get("json"):
        about = {"task_id": folder.path.name, "file": log.kind, "round": log.round, "path": str(log.path)}
        text.show_json({**about, "exists": exists, "text": content}, indent=2)
    elif content:
        text.show(content.removesuffix("\n"))
    if exists:
        return Exit()
    name, where = folder.path.name, "" if number is None else f" for round {number}"
    reason = f"Run {name} has no {log.kind} log{where}. `agentctl show {name}` lists its rounds."
    text.show(f"ambu: {reason}", sys.stderr)
    return Exit(1, reason)


def report(call: Call) -> Exit:
    from ambu.records.report import render_report

    run = read_run(chosen(call))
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
        text.show_json({"task_id": run.id, "path": str(file)}, indent=2)
    else:
        text.show(str(file))
    return Exit()
