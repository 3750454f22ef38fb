"""One run as one HTML page, which needs no other file and runs no script."""

import ast
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import regex

from ambu import __version__, text
from ambu.errors import AmbuError
from ambu.guard.redaction import Redactor
from ambu.guard.secret_files import is_secret_file
from ambu.judge.verdict import Verdict
from ambu.opencode.user_config import read_user_config
from ambu.records.changes import StoredWork
from ambu.records.console import result_lists, visible
from ambu.records.reading import Run
from ambu.records.show import UNFINISHED, outcomes, progress, spent
from ambu.templating import render

MAX_FILES = 50
MAX_DIFF_LINES = 2000
MAX_FILE_BYTES = 100_000
MAX_FILE_LINES = 400
MAX_LINE_LENGTH = 500


class Bar(NamedTuple):
    round: int
    value: float
    label: str
    tone: str  # A class of style.css


@dataclass(frozen=True)
class FileDiff:
    name: str
    added: int
    removed: int
    lines: list[str]
    note: str  # What is not shown, and why


@dataclass
class Diff:
    files: list[FileDiff] = field(default_factory=list)
    note: str = ""


def render_report(run: Run) -> str:
    diff_of, result = partial(_diff, StoredWork(run), _redactor(run.root)), run.summary
    page = render(
        "report/page.html",
        run=run,
        result=result,
        started=f"{result.started_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
        headline=_headline(run),
        charts=_charts(run),
        left=diff_of(None),
        rounds=[
            (each, spent(each), diff_of(each.number)) for each in run.rounds if each.number or each.verdict
        ],
        text=text,
        outcomes=outcomes,
        progress=progress,
        result_lists=result_lists(result),
        version=__version__,
    )
    return visible(page)


def _headline(run: Run) -> str:
    result = run.summary
    if result.status in UNFINISHED:
        return UNFINISHED[result.status].format(id=run.id)
    if result.detail or result.status != "completed":
        return result.detail
    if result.final_check_passed:
        return f"The check passed after {text.counted(result.rounds, 'round')}."
    if result.known_failures:
        return f"The check passed, but for {text.counted(len(result.known_failures), 'known failure')}."
    return "The agent answered." if result.autonomy == "read_only" else "Unverified: no check was run."


def _charts(run: Run) -> dict[str, list[Bar]]:
    spends = [(each.number, spent(each)) for each in run.rounds[1:]]
    charts = {"Failing tests by round": [_failing(r.number, r.verdict) for r in run.rounds if r.verdict]}
    if run.summary.cost is None:
        charts["Tokens by round"] = [
            Bar(n, s.tokens.total, f"{s.tokens.total:,}", "accent") for n, s in spends
        ]
    else:
        charts["Cost by round"] = [Bar(n, s.cost or 0, text.money(s.cost or 0), "accent") for n, s in spends]
    return charts


def _failing(number: int, check: Verdict) -> Bar:
    if check.accepted:
        return Bar(number, 0, "pass", "good")
    # A check that names no test must not look like one with no failures.
    return Bar(number, check.failing_count, f"{check.failing_count:,}" if check.failing else "fail", "bad")


def _redactor(root: Path) -> Redactor:
    """Snapshots hold the files as they were, secrets and all, while the rest of a record is redacted."""
    redact = Redactor.for_workspace(root, os.environ)
    with suppress(AmbuError):  # A broken OpenCode configuration is no reason to withhold the report.
        redact = redact.including(read_user_config(root).secrets())
    return redact


def _diff(changes: StoredWork, redact: Redactor, number: int | None) -> Diff:
    """One round's own edits, or with None what the run left."""
    root = changes.files.root

    def is_secret(name: str) -> bool:
        return is_secret_file(str(root / name), root=str(root), home=str(Path.home()))

    try:
        edits = changes.left() if number is None else changes.of_attempt(number)
        # A formatter may touch 10,000 files. One more than is shown is enough to know that there are more.
        patch = changes.patch([edit for edit in edits if not edit.ignored][: MAX_FILES + 1])
    except AmbuError as error:
        return Diff(note=str(error))
    diff, lines = Diff(), 0
    for file in file_diffs(patch, redact=redact, is_secret=is_secret):
        if len(diff.files) >= MAX_FILES or lines >= MAX_DIFF_LINES:
            diff.note = "More files changed than are shown. `agentctl diff` prints them all."
            break
        diff.files.append(file)
        lines += len(file.lines)
    return diff


def file_diffs(
    patch: bytes, *, redact: Callable[[str], str], is_secret: Callable[[str], bool]
) -> Iterator[FileDiff]:
    for section in regex.split(rb"(?m)^diff --git ", patch)[1:]:
        head, mark, rest = section.partition(b"\n@@")
        hunks, name = mark + rest, _name(head.partition(b"\n")[0])
        lines: list[str] = []
        if is_secret(name):
            note = "This file holds secrets, so its lines are not shown."
        elif b"\nGIT binary patch" in head:
            note = "A binary file."
        elif hunks:
            lines, note = _excerpt(hunks[1:], redact)
        else:
            modes = takewhile(lambda line: b" mode " in line, head.split(b"\n")[1:])
            note = b", ".join(modes).decode(errors="replace")
        yield FileDiff(visible(redact(name)), hunks.count(b"\n+"), hunks.count(b"\n-"), lines, note)


def _excerpt(hunks: bytes, redact: Callable[[str], str]) -> tuple[list[str], str]:
    # Only whole lines are redacted, and only redacted ones shortened, so no cut leaves half of a secret.
    text = hunks[:MAX_FILE_BYTES].rpartition(b"\n")[0].decode(errors="replace")
    lines = visible(redact(text.replace("\r\n", "\n").removesuffix("\r"))).split("\n")
    shown = [
        line[:MAX_LINE_LENGTH] + ("..." if len(line) > MAX_LINE_LENGTH else "")
        for line in lines[:MAX_FILE_LINES]
    ]
    cut = len(hunks) > MAX_FILE_BYTES or len(lines) > MAX_FILE_LINES
    return shown, "Too long to show in full. `agentctl diff` prints it all." if cut else ""


def _name(heading: bytes) -> str:
    """From `a/NAME b/NAME`. Git quotes an odd name the way that Python writes bytes."""
    half = heading[: len(heading) // 2]
    name: bytes = ast.literal_eval(f"b{half.decode()}") if half.startswith(b'"') else half
    return name.removeprefix(b"a/").decode(errors="replace")
