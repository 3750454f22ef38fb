"""One run as one HTML page, which needs no other file and runs no script."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC
from functools import cached_property
from pathlib import Path

from ambu import __version__, text
from ambu.errors import AmbuError
from ambu.guard.redaction import Redactor
from ambu.guard.secret_files import is_secret_file
from ambu.judge.verdict import Verdict
from ambu.loop.history import Round
from ambu.opencode.user_config import read_user_config
from ambu.records.changes import Changes
from ambu.records.chart import Chart, Point, bar_chart
from ambu.records.console import result_lists
from ambu.records.patches import FileDiff, file_diffs, visible
from ambu.records.reading import Run
from ambu.records.story import UNFINISHED, outcomes, progress, spent
from ambu.templating import render

MAX_FILES = 50
MAX_LINES = 2000


@dataclass
class Diff:
    files: list[FileDiff] = field(default_factory=list)
    note: str = ""


def render_report(run: Run) -> str:
    diffs, result, rounds = _Diffs(run), run.summary, run.rounds
    page = render(
        "report/page.html",
        run=run,
        result=result,
        started=f"{result.started_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
        verdict=_verdict(run),
        charts=list(_charts(run)),
        left=diffs.of(None),
        rounds=[(each, spent(each), diffs.of(each)) for each in rounds if each.number or each.verdict],
        text=text,
        outcomes=outcomes,
        progress=progress,
        result_lists=result_lists(result),
        version=__version__,
    )
    return visible(page)


def _verdict(run: Run) -> str:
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


def _charts(run: Run) -> Iterator[Chart]:
    rounds = run.rounds
    if checks := [_failing(each.number, each.verdict) for each in rounds if each.verdict]:
        yield bar_chart("Failing tests by round", checks)
    priced, points = run.summary.cost is not None, []
    for each in rounds[1:]:
        spend = spent(each)
        if priced:
            points.append(Point(each.number, spend.cost or 0, text.money(spend.cost or 0), "accent"))
        else:
            points.append(Point(each.number, spend.tokens.total, f"{spend.tokens.total:,}", "accent"))
    if points:
        yield bar_chart("Cost by round" if priced else "Tokens by round", points)


def _failing(number: int, check: Verdict) -> Point:
    if check.accepted:
        return Point(number, 0, "pass", "good")
    # A check that names no test must not look like one with no failures.
    return Point(number, check.failing_count, f"{check.failing_count:,}" if check.failing else "fail", "bad")


class _Diffs:
    """Snapshots hold the files as they were, secrets and all, while the rest of a record is redacted."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._redact = Redactor.for_workspace(run.root, os.environ)
        with suppress(AmbuError):  # A broken OpenCode configuration is no reason to withhold the report.
            self._redact = self._redact.including(read_user_config(run.root).secrets())

    @cached_property
    def _changes(self) -> Changes:
        return Changes(self._run)

    def of(self, entry: Round | None) -> Diff:
        """One round's own edits, or with None what the run left."""
        try:
            patch = self._changes.patch(
                self._changes.of_attempt(entry.number) if entry else self._changes.left()
            )
        except AmbuError as error:
            return Diff(note=str(error))
        diff, lines = Diff(), 0
        for file in file_diffs(patch, redact=self._redact, is_secret=self._is_secret):
            if len(diff.files) >= MAX_FILES or lines >= MAX_LINES:
                diff.note = "More files changed than are shown. `agentctl diff` prints them all."
                break
            diff.files.append(file)
            lines += len(file.lines)
        return diff

    def _is_secret(self, name: str) -> bool:
        return is_secret_file(str(self._run.root / name), root=str(self._run.root), home=str(Path.home()))
