"""The table of runs, and their totals."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ambu.records.catalog import Listed
from ambu.text import counted, money, one_line

GAP = "  "
NUMBERS = ("ROUNDS", "TOKENS", "COST")
# In the order that they give way to a narrow terminal.
OPTIONAL = ("MODEL", "STATION", "REASON", "TOKENS", "ROUNDS", "WORKSPACE", "COST")
WORKSPACE_WIDTH = 28


def table_lines(runs: Sequence[Listed], *, width: int, workspaces: bool) -> Iterator[str]:
    rows = [_cells(run, workspaces) for run in runs]
    rows.insert(0, {title: title for title in rows[0]})
    widths = {title: max(len(row[title]) for row in rows) for title in rows[0]}
    for title in OPTIONAL:
        if sum(widths.values()) + len(GAP) * (len(widths) - 1) > width:
            widths.pop(title, None)
    for row in rows:
        cells = (f"{row[title]:{'>' if title in NUMBERS else '<'}{size}}" for title, size in widths.items())
        yield GAP.join(cells).rstrip()


def total_lines(runs: Sequence[Listed]) -> Iterator[str]:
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
