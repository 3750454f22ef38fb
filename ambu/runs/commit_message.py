"""The message of a run's commit: a subject in the project's style, the cause and the check."""

from textwrap import fill, shorten

import regex

from ambu.loop.plan import DEFAULT_GOAL, Plan
from ambu.result import Result
from ambu.text import listed, one_line, plain
from ambu.workspace import git

SUBJECT_WIDTH = 72
_CONVENTIONAL = regex.compile(r"(?:feat|fix|chore|docs|refactor|test|build|ci|perf|style)(?:\(.+\))?!?: ")


def commit_message(result: Result, plan: Plan, paths: list[str], cause: str) -> str:
    if plan.goal != DEFAULT_GOAL:
        subject = plain(plan.goal).strip().partition("\n")[0].removesuffix(".")
    elif result.proved_by:
        others = f" and {len(result.proved_by) - 1} more" if result.proved_by[1:] else ""
        subject = f"Fix {result.proved_by[0].rpartition('::')[2]}{others}"
    else:
        subject = f"Fix {listed(paths, 2)}"
    recent = (git.ask_line(plan.settings.root, "log", "-20", "--no-merges", "--format=%s") or "").splitlines()
    subject = in_the_style_of(recent, subject, is_repair=plan.station.name == "fixer")
    subject = one_line(subject, SUBJECT_WIDTH) if " " not in subject[:SUBJECT_WIDTH] else subject
    # The check comes last, so that a "Signed-off-by:" in the model's answer is no trailer.
    cause = fill(shorten(plain(cause), 1500), SUBJECT_WIDTH, break_long_words=False, break_on_hyphens=False)
    check = f"Check: {one_line(result.check or ', '.join(result.eval_artifacts), 1000)}"
    return (
        "\n\n".join(filter(None, (shorten(subject, SUBJECT_WIDTH, placeholder="..."), cause, check))) + "\n"
    )


def in_the_style_of(recent: list[str], subject: str, *, is_repair: bool) -> str:
    """A commitlint hook refuses any subject but `fix: ...` and its like."""
    is_conventional = sum(bool(_CONVENTIONAL.match(each)) for each in recent) * 2 > len(recent)
    if not is_conventional or _CONVENTIONAL.match(subject):
        return subject
    rest = subject.removeprefix("Fix ") if is_repair else subject
    return f"{'fix' if is_repair else 'feat'}: {rest[:1].lower()}{rest[1:]}"
