"""What the agent is told. What every round shares comes first, so that providers can cache it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

import regex

from ambu.failures.model import Failure
from ambu.guard.secret_files import is_secret_file
from ambu.loop.plan import Plan
from ambu.loop.progress import Round, fixed_and_broken
from ambu.templating import render
from ambu.text import listed, well_formed

MAX_EXCERPTS = 3
LINES_AROUND = 6
MAX_LINE = 200
MAX_SOURCE_BYTES = 5_000_000
MAX_ANSWER = 800


def brief(plan: Plan, rounds: Sequence[Round], notes: Sequence[str], redact: Callable[[str], str]) -> str:
    latest = rounds[-1] if rounds else Round(0)
    text = render(
        "prompts/briefing.md",
        plan=plan,
        latest=latest,
        attempts=[
            (each, *fixed_and_broken(earlier.failure, each.failure)) for earlier, each in pairwise(rounds)
        ],
        excerpts=list(islice(_excerpts(plan.settings.root, latest.failure, redact), MAX_EXCERPTS)),
        notes=notes,
        quoted=quoted,
        listed=listed,
        max_answer=MAX_ANSWER,
    )
    return redact(well_formed(text))


def quoted(text: str) -> str:
    """In a fence that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in regex.findall("`+", text))])
    return f"{fence}\n{text.strip(chr(10))}\n{fence}"


def _excerpts(root: Path, failure: Failure | None, redact: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """The lines that the failure points at, which saves the model a read."""
    shown: set[tuple[str, int]] = set()
    for path, line in failure.sites if failure else ():
        file = (root / path).resolve()
        if (path, line) in shown or not (file.is_relative_to(root) and file.is_file()):
            continue
        if is_secret_file(str(file), root=str(root), home=str(Path.home())):
            continue
        if file.stat().st_size <= MAX_SOURCE_BYTES:
            lines = enumerate(file.read_text(encoding="utf-8-sig", errors="replace").splitlines(), 1)
            near = list(islice(lines, max(0, line - 1 - LINES_AROUND), line + LINES_AROUND))
            shown.update((path, number) for number, _ in near)
            yield path, "\n".join(f"{number}: {redact(text)[:MAX_LINE]}" for number, text in near)
