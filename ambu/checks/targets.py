"""Read what the user wrote after `--check`."""

import shlex
from dataclasses import dataclass
from typing import Literal

from ambu.errors import AmbuError

TaskRunner = Literal["nox", "inv"]
TASK_RUNNERS: dict[str, TaskRunner] = {"nox": "nox", "inv": "inv", "invoke": "inv"}
# Well under what Linux takes as one argument.
MAX_BYTES = 100_000


@dataclass(frozen=True)
class Target:
    text: str
    kind: Literal["shell", "nox", "inv"]
    name: str = ""  # The session or task.
    arguments: tuple[str, ...] = ()  # For the session or task.
    options: tuple[str, ...] = ()  # For nox itself.

    @property
    def command(self) -> str:
        """What a person would type to run this check."""
        if self.kind == "shell":
            return self.text
        if self.kind == "inv":
            return shlex.join(["inv", self.name, *self.arguments])
        separator = ["--"] if self.arguments else []
        return shlex.join(["nox", "-s", self.name, *self.options, *separator, *self.arguments])


def parse_target(text: str) -> Target:
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise AmbuError("The check is blank. Give a shell command, nox:SESSION or inv:TASK.")
    if "\0" in text or len(text.encode(errors="replace")) > MAX_BYTES:
        raise AmbuError(f"The check is not text of at most {MAX_BYTES:,} bytes. Put it in a script.")
    prefix, colon, rest = text.partition(":")
    tool = TASK_RUNNERS.get(prefix.strip().lower()) if colon else None
    if tool is None:
        return Target(text, "shell")
    try:
        name, *words = _words(rest.strip()) or [""]
    except ValueError as error:
        raise AmbuError(f"Cannot read the check {text!r}: {str(error).lower()}. Mend its quoting.") from None
    if not name or name.startswith("-"):
        what, example = ("session", "nox:tests") if tool == "nox" else ("task", "inv:test")
        raise AmbuError(f"The check {text!r} names no {what}. Write it like {example}.")
    if operator := next((word for word in words if word in ("&&", "||", "|")), None):
        raise AmbuError(
            f"The check {text!r} is not run by a shell, so {operator} would be an argument. "
            "Give several checks, or one shell command."
        )
    if tool == "nox" and "--" in words:
        split = words.index("--")
        return Target(text, tool, name, tuple(words[split + 1 :]), tuple(words[:split]))
    return Target(text, tool, name, tuple(words))


def _words(text: str) -> list[str]:
    """Shell words, but a leading `tests(dj='4.2', db='pg')` stays whole, as `nox --list` prints it."""
    start = text.find("(")
    if start < 0 or text[0] in "'\"" or any(map(str.isspace, text[:start])):
        return shlex.split(text)
    depth, quote = 0, ""
    for index, character in enumerate(text):
        if quote:
            quote = "" if character == quote else quote
        elif character in "'\"":
            quote = character
        elif character in "()":
            depth += 1 if character == "(" else -1
            if depth == 0:
                return [text[: index + 1], *shlex.split(text[index + 1 :])]
    raise ValueError("No closing parenthesis")
