"""A run's job summary and step outputs, under GitHub Actions."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import regex

from ambu.records.console import result_lists
from ambu.result import Result
from ambu.text import counted, listed, money, one_line, plain, warn

# GitHub drops a summary of over 1 MiB.
MAX_QUOTED = 4000
MAX_LISTED = 30


def publish(result: Result) -> None:
    for variable, lines in (("GITHUB_STEP_SUMMARY", _summary), ("GITHUB_OUTPUT", _outputs)):
        if name := os.environ.get(variable):
            try:
                with Path(name).open("a", encoding="utf-8", errors="replace") as file:
                    file.write("\n".join(["", *lines(result), ""]))
            except OSError as error:
                warn([f"Cannot write to ${variable} ({error.strerror}). The run is not affected."])


def _outputs(result: Result) -> Iterator[str]:
    for name in ("status", "halt_reason", "task_id", "rounds"):
        value = getattr(result, name)
        yield f"{name}={'' if value is None else one_line(str(value))}"
    yield f"changed_files={json.dumps(result.changed_files)}"


def _summary(result: Result) -> Iterator[str]:
    """Whatever Ambu did not write itself goes in as code, where nothing is markup, a link or a mention."""
    yield f"## Ambu: {result.status}" + (f" ({_span(result.halt_reason)})" if result.halt_reason else "")
    yield ""
    yield from (f"- **{name}:** {value}" for name, value in _facts(result).items() if value)
    sections = {
        "Remarks" if result.status == "completed" else "Why it stopped": result.detail,
        "The agent said": result.answer,
        "Refused commands": "\n".join(
            f"{each.capability}: {one_line(each.command)}" for each in result.denied[:MAX_LISTED]
        ),
        "Notes": "\n".join(result.notes),
        "Next": result.next_step,
    }
    for title, text in sections.items():
        if text:
            yield f"\n### {title}\n\n{_block(text)}"
    yield ""


def _facts(result: Result) -> dict[str, str | None]:
    outcome = {True: "passed", False: "failed", None: "did not finish"}[result.final_check_passed]
    if result.status == "completed" and result.known_failures:
        outcome = f"passed, but for {counted(len(result.known_failures), 'known failure')}"
    check = result.check or ", ".join(result.eval_artifacts)
    prevented = f", {result.rounds_prevented} prevented" if result.rounds_prevented else ""
    tokens = counted(result.total_tokens.total, "token")
    return {
        "Run": result.task_id and _span(result.task_id),
        "Resumed from": result.resumed_from and _span(result.resumed_from),
        "Station": " on ".join(map(_span, filter(None, (result.agent, result.model)))),
        "Check": f"{_span(check)} {outcome}" if check else "none, so the result is unverified",
        "Rounds": f"{result.rounds} of {result.max_rounds}{prevented}",
        "Spent": f"{tokens}, {money(result.cost)}, {result.duration_seconds:.1f} s",
        "Changed": listed([_span(path) for path in result.changed_files], MAX_LISTED),
        "Commit": result.commit and _span(result.commit),
    } | {title: listed([_span(name) for name in names]) for title, names in result_lists(result).items()}


def _span(text: str) -> str:
    line = one_line(text)
    return f"{_fence(line, 1)} {line} {_fence(line, 1)}"


def _block(text: str) -> str:
    text = plain(text[:MAX_QUOTED]) + ("..." if len(text) > MAX_QUOTED else "")
    return f"{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in regex.findall("`+", text))])
