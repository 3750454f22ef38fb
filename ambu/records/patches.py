"""A patch, made fit to be read."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile

import regex

MAX_FILE_BYTES = 100_000
MAX_FILE_LINES = 400
MAX_LINE = 500


@dataclass(frozen=True)
class FileDiff:
    name: str
    added: int
    removed: int
    lines: list[str]
    note: str  # What is not shown, and why


def visible(text: str) -> str:
    """Control characters as escapes. Dropping them would hide the very thing that a review looks for."""
    hidden = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
    return regex.sub(hidden, lambda match: match[0].encode("unicode_escape").decode(), text)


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
    shown = [line[:MAX_LINE] + ("..." if len(line) > MAX_LINE else "") for line in lines[:MAX_FILE_LINES]]
    cut = len(hunks) > MAX_FILE_BYTES or len(lines) > MAX_FILE_LINES
    return shown, "Too long to show in full. `agentctl diff` prints it all." if cut else ""


def _name(heading: bytes) -> str:
    """From `a/NAME b/NAME`. Git quotes an odd name the way that Python writes bytes."""
    half = heading[: len(heading) // 2]
    name: bytes = ast.literal_eval(f"b{half.decode()}") if half.startswith(b'"') else half
    return name.removeprefix(b"a/").decode(errors="replace")
