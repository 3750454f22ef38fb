"""Which lines changed lately."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

import regex

from ambu.leads.outline import Piece
from ambu.leads.sources import LARGEST_FILE, MOST_FILES, language_of
from ambu.workspace.git import ask_line, ask_repository, split_paths

LAST_FEW = 3
_MOST_COMMITS = 200
# `git diff` would rewrite the user's index, and obey settings that change its output.
_DIFF = ("--literal-pathspecs", "-c", "core.quotePath=false", "diff-index", "--relative", "--no-renames")
_HUNK = regex.compile(r"(?m)^(?:diff --git a/(?P<path>.+) b/(?P=path)$|diff .*|@@ \S+ \+(\d+)(?:,(\d+))? @@)")

ChangedLines = dict[str, list[range]]


def commits_to_compare(root: Path, last_passed: float | None) -> dict[str, float]:
    """Each with the chance that the fault lies in what has changed since. Empty outside git."""
    listed = ask_line(root, "rev-list", "--first-parent", "--timestamp", f"-n{_MOST_COMMITS}", "HEAD", "--")
    times = {commit: int(time) for time, commit in map(str.split, (listed or "").splitlines())}
    if not (commits := list(times)):
        return {}
    green = next((commit for commit in commits if times[commit] <= (last_passed or -1)), None)
    earlier = {green: 0.6} if green else {commits[: LAST_FEW + 1][-1]: 0.15}
    return earlier | {commits[0]: 0.5}


def touches(changes: ChangedLines, piece: Piece) -> bool:
    return any(
        lines.start <= piece.last and piece.first < lines.stop for lines in changes.get(piece.path, ())
    )


def changed_files(root: Path, commit: str) -> list[str]:
    """The source files that may differ from the commit, unless they are too many to be a hint."""
    listed = split_paths(ask_repository(root, *_DIFF, "--name-only", "-z", commit, "--") or b"")
    sources = list(filter(language_of, listed))
    return sources if len(sources) <= MOST_FILES // 5 else []


def changed_lines(root: Path, commit: str, paths: Collection[str]) -> ChangedLines:
    """Of these files as they are now, the lines that the commit lacks, and those beside a deletion."""
    patch = ask_repository(root, *_DIFF, "-U0", commit, "--", *paths) if paths else None
    if patch is None:
        return {}
    changes: ChangedLines = {}
    for path, lines in _hunks(os.fsdecode(patch)):
        changes.setdefault(path, []).append(lines)
    new = ask_repository(root, "--literal-pathspecs", "ls-files", "--others", "-z", "--", *paths)
    return changes | {path: [range(1, LARGEST_FILE)] for path in split_paths(new or b"")}


def _hunks(patch: str) -> Iterator[tuple[str, range]]:
    path = None
    for found in _HUNK.finditer(patch):
        if found[0].startswith("diff"):
            path = found["path"]
        elif path:
            first = int(found[2])
            yield path, range(first, first + (int(found[3] or 1) or 2))
