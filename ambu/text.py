"""Reading text from users, checks and models, and making it safe to show."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TextIO

import regex

_ESCAPES = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[()][0-9A-B]|[=>78M])"
_LONGEST_FILE = 1_000_000


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """Compiled on first use, since most runs need few of the patterns."""
    return regex.compile(pattern)


def read_text(path: str | Path, most: int = _LONGEST_FILE) -> str:
    """The start of a text file, as people save it. Nothing for what is missing, unreadable or binary."""
    with suppress(OSError):
        if Path(path).is_file():
            with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
                text = file.read(most)
            return "" if "\0" in text else text
    return ""


def without_escapes(text: str) -> str:
    """Without a terminal's colours, titles and cursor moves."""
    return compiled(_ESCAPES).sub("", text) if "\x1b" in text else text


def plain(text: str) -> str:
    """Without escape sequences and control characters, and without lines that GitHub Actions would obey."""
    text = without_escapes(text)
    if not text.isprintable():
        text = compiled(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]").sub("", text)
    if "::" in text:
        text = compiled(r"(?m)^([^\S\n]*):(?=:)").sub(r"\1\\:", text)
    return text.replace("##[", "##\\[")


def well_formed(text: str) -> str:
    """Bytes that are not UTF-8 reach Python as lone surrogates, which providers refuse."""
    return text.encode(errors="replace").decode()


def one_line(text: str, width: int = 200) -> str:
    line = " ".join(plain(text[: width * 10]).split())
    return line if len(line) <= width else line[: width - 3] + "..."


def show(text: str, stream: TextIO | None = None) -> None:
    """A closed pipe or an ASCII terminal must not stop a run from clearing up."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    with suppress(OSError):
        print(plain(text).encode(encoding, "replace").decode(encoding), file=stream, flush=True)


def show_json(value: object, *, indent: int | None = None) -> None:
    with suppress(OSError):
        print(json.dumps(value, indent=indent).replace("##[", "##\\u005b"), flush=True)


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        show(f"Warning: {one_line(warning, 1000)}", sys.stderr)


def money(cost: float | None) -> str:
    return "no price" if cost is None else f"${cost:.4f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def short_id(task_id: str) -> str:
    """The six characters that end it, which every command takes."""
    return task_id.rpartition("-")[2]


def short(fingerprint: str) -> str:
    return f"sha256:{fingerprint[:8]}"
