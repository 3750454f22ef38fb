"""`status`: the table of runs, and their totals. It reads only each run's result."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import fill

from ambu.cli.commands import Call, Exit
from ambu.cli.selection import chosen_workspace, write_exactly
from ambu.records.catalog import Listed, list_runs
from ambu.text import counted, money, one_line, show, warn

DEFAULT_ROWS = 20
MAX_WARNINGS = 5
WIDTH_OF_A_PIPE = 1000
WORKSPACE_WIDTH = 28
SPACING = "  "
NUMBERS = ("ROUNDS", "TOKENS", "COST")
# In the order that they give way to a narrow terminal.
OPTIONAL = ("MODEL", "STATION", "REASON", "TOKENS", "ROUNDS", "WORKSPACE", "COST")


def status(call: Call) -> Exit:
    limit, root = call.whole_number("limit", least=1), chosen_workspace(call)
    listing = list_runs(root)
    runs, problems = listing.runs, list(listing.unreadable.values())
    if len(problems) > MAX_WARNINGS:
        problems[:-1] = [f"{len(problems):,} records cannot be read. The latest follows."]
    warn(problems)
    if call.flags.get("json"):
        results = b",\n".join(run.as_json() for run in (runs[-limit:] if limit else runs))
        # GitHub Actions obeys `##[command]` anywhere in a line of output.
        write_exactly(b"[%b]\n" % results.replace(b"##[", b"##\\u005b"))
    elif runs:
        rows, width = limit or DEFAULT_ROWS, shutil.get_terminal_size((WIDTH_OF_A_PIPE, 0)).columns
        notes = list(_total_lines(runs))
        if len(runs) > rows:
            notes.append(f"Showing the latest {rows:,}; --limit N shows more.")
        table = _table_lines(runs[-rows:], width=width, workspaces=root is None)
        show("\n".join([*table, "", *(fill(note, width) for note in notes)]))
    else:
        show(f"No runs in {root}. --all lists every workspace's." if root else "No runs yet.")
    return Exit()


def _table_lines(runs: Sequence[Listed], *, width: int, workspaces: bool) -> Iterator[str]:
    rows = [_cells(run, workspaces) for run in runs]
    rows.insert(0, {title: title for title in rows[0]})
    widths = {title: max(len(row[title]) for row in rows) for title in rows[0]}
    for title in OPTIONAL:
        if sum(widths.values()) + len(SPACING) * (len(widths) - 1) > width:
            widths.pop(title, None)
    for row in rows:
        cells = (f"{row[title]:{'>' if title in NUMBERS else '<'}{size}}" for title, size in widths.items())
        yield SPACING.join(cells).rstrip()


def _total_lines(runs: Sequence[Listed]) -> Iterator[str]:
    results = [run.summary for run in runs]
    statuses = Counter(result.status for result in results).most_common()
    yield f"{counted(len(results), 'run')}: {', '.join(f'{count:,} {name}' for name, count in statuses)}"
    tokens = counted(sum(result.total_tokens.total for result in results), "token")
    costs = [result.cost for result in results if result.cost is not None]
    unpriced = sum(result.cost is None and result.total_tokens.total > 0 for result in results)
    cost = money(None if unpriced and not costs else sum(costs))
    if unpriced and costs:
        cost += f" (and {counted(unpriced, 'run')} with no price)"
    prevented = counted(sum(result.rounds_prevented for result in results), "round")
    yield f"Total: {tokens}, {cost}, {prevented} prevented"


def _cells(run: Listed, workspaces: bool) -> dict[str, str]:
    result, tokens = run.summary, run.summary.total_tokens.total
    cells = {
        "RUN": run.id,
        "STATUS": result.status,
        "REASON": result.halt_reason or "-",
        "STATION": result.agent,
        "ROUNDS": f"{result.rounds}/{result.max_rounds}",
        "TOKENS": f"{tokens:,}",
        "COST": money(result.cost) if tokens else "-",
        "MODEL": result.model or "-",
    }
    if workspaces:
        path = result.workspace
        cells["WORKSPACE"] = path if len(path) <= WORKSPACE_WIDTH else f"...{path[3 - WORKSPACE_WIDTH :]}"
    return {title: one_line(text, 60) for title, text in cells.items()}
