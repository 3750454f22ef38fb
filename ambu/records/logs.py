"""Choose one of a run's files, and read it for a person."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

from ambu.errors import AmbuError, unknown
from ambu.records.folder import RunFolder
from ambu.text import one_line

ROUND_FILES = {
    "check": "check.log",
    "briefing": "briefing.md",
    "transcript": "transcript.jsonl",
    "tampering": "tampering.patch",
}
# The original agentctl's names. A check's two streams share one file here, and so do an agent's.
ALIASES = {"stdout": "transcript", "stderr": "transcript", "check-stdout": "check", "check-stderr": "check"}
MAX_OUTPUT_LINES = 12


class Log(NamedTuple):
    kind: str
    round: int | None
    path: Path


def find_log(folder: RunFolder, kind: str | None, number: int | None) -> Log:
    """The latest such file; with no kind, check output or else a transcript. Needs no readable record."""
    whole = {"events": folder.events_file, "result": folder.result_file, "metadata": folder.record_file}
    if kind in whole:
        if number is not None:
            raise AmbuError(f"--file {kind} covers the whole run. Leave out --round.")
        return Log(kind, None, whole[kind])
    kinds = ["check", "transcript"] if kind is None else [ALIASES.get(kind, kind)]
    if kinds[0] not in ROUND_FILES:
        raise unknown("log", kinds[0], [*ROUND_FILES, *whole])
    stored = [int(each.name) for each in folder.path.glob("rounds/*") if each.name.isdecimal()]
    numbers = (sorted(stored, reverse=True) or [0]) if number is None else [number]
    logs = [Log(each, n, folder.round_file(n, ROUND_FILES[each])) for each in kinds for n in numbers]
    return next((log for log in logs if log.path.is_file()), logs[0])


def read_log(log: Log, tail: int | None) -> str:
    try:
        text = log.path.read_text("utf-8", errors="replace")
    except OSError as error:
        raise AmbuError(f"Cannot read {log.path} ({error.strerror}). Check its owner.") from error
    if log.kind == "transcript":
        text = "".join(f"{line}\n" for line in transcript_lines(text))
    lines = text.splitlines(keepends=True)
    return text if tail is None else "".join(lines[max(0, len(lines) - tail) :])


def transcript_lines(stored: str) -> Iterator[str]:
    for line in stored.split("\n"):
        # A torn line, or a shape that a newer OpenCode brought, must not hide the rest.
        with suppress(ValueError, TypeError, AttributeError):
            yield from _message_lines(json.loads(line))


def _message_lines(message: object) -> Iterator[str]:
    match message:
        case {"type": "text", "part": {"text": str(text)}} if text.strip():
            yield f"Agent: {indent(text.strip(), '  ').lstrip()}"
        case {"type": "reasoning", "part": {"text": str(text)}} if text.strip():
            yield f"Thinking: {one_line(text, 400)}"
        case {"type": "tool_use", "part": {"tool": str(tool), "state": dict(state)}}:
            yield f"> {one_line(tool)} {one_line(_subject(state.get('input', {})), 400)}"
            yield from _abridged(str(state.get("output") or state.get("error") or ""))
        case {"type": "error", "error": {"data": {"message": words}} | words}:
            yield f"Error: {one_line(str(words), 600)}"


def _subject(arguments: dict[str, Any]) -> str:
    telling = (arguments[key] for key in ("command", "filePath", "pattern", "url") if key in arguments)
    return str(next(telling, None) or json.dumps(arguments, ensure_ascii=False))


def _abridged(output: str) -> list[str]:
    lines, half = output.strip("\n").splitlines(), MAX_OUTPUT_LINES // 2
    if len(lines) > MAX_OUTPUT_LINES + 1:
        lines[half:-half] = [f"[{len(lines) - MAX_OUTPUT_LINES:,} more lines]"]
    return [f"    {line[:400]}" for line in lines]
