"""Taking secrets out of text before a model, a terminal or a record sees it."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote

import regex

from ambu.guard.known_secrets import KnownSecrets
from ambu.guard.secret_values import is_placeholder, looks_random, token_patterns
from ambu.text import compiled

MARK = "[redacted]"
_SHORTEST_SECRET = 6
_SHORTEST_UNMISTAKABLE = 12
_DEVELOPMENT_DEFAULT = r"(?i)dev|test|local|change|insecure|example"

# The gaps allow for line numbers, log prefixes and escaped newlines; the end may have been cut off.
_PRIVATE_KEY = r"""(?xs)
    -----BEGIN[ A-Z\d]{0,20}\ PRIVATE\ KEY(?:\ BLOCK)?-----
    .{0,160}? [A-Za-z\d+/]{32,}+ (?: [^-]{1,40}? [A-Za-z\d+/]{40,}+ )*+
    (?: .{0,160}? -----END[ A-Z\d]{1,40}----- )?
"""
# Where pytest, unittest or a log cut the middle or the end out of a value, with the words on either side.
_CUT = r"""(?x)
    (?P<cut>\.(?<!\.\.)\.\.(?!\.)|…|\[\d+\ chars\])
    (?<=(?P<head>[^\s'"]{0,100})(?P=cut)) (?=(?P<tail>[^\s'"]{0,100}))
"""
_SHORTEST_END = 4


class Redactor:
    """Replaces known secret values, and anything shaped like a secret, with `MARK`."""

    def __init__(self, known: KnownSecrets | None = None) -> None:
        self._known = known
        self._values: list[str] = []
        # The values that are surely secret, each between two NULs, so that one search finds any part.
        self._unmistakable = ""
        self.including(known.at_start if known else ())

    @classmethod
    def for_workspace(cls, root: Path, environ: Mapping[str, str]) -> Self:
        return cls(KnownSecrets(root, environ))

    def including(self, values: Iterable[str]) -> Self:
        """From now on, hide these too."""
        spellings = {
            spelling
            for value in values
            for spelling in _spellings(value.strip())
            if len(spelling) >= _SHORTEST_SECRET and not is_placeholder(spelling)
        }
        # Longest first, so that a secret which holds another goes whole.
        self._values = sorted({*self._values, *spellings}, key=lambda value: (-len(value), value))
        self._unmistakable = "".join(f"\0{value}\0" for value in self._values if _is_unmistakable(value))
        return self

    def __call__(self, text: str) -> str:
        self._catch_up()
        text = self._without_ends(_without_values(text, self._values))
        for pattern in token_patterns(text):
            text = pattern.sub(_mark_unless_placeholder, text)
        # Where two long strings differ, pytest skips their common start and shows the rest.
        for word in set(compiled(r"[A-Za-z\d]{12,}").findall(text)) if self._unmistakable else ():
            if word in self._unmistakable and looks_random(word):
                text = text.replace(word, MARK)
        return text

    def in_source(self, text: str) -> str:
        """Hide only what is surely secret. Code must be quoted exactly to be edited, fake tokens and all."""
        self._catch_up()
        text = self._without_ends(_without_values(text, filter(_is_unmistakable, self._values)))
        for value in self._values:
            text = text.replace(f"={value}\n", f"={MARK}\n")  # A copied `.env` line is not code.
        return text

    def _catch_up(self) -> None:
        if self._known and (new := self._known.newly_saved()):
            self.including(new)

    def _without_ends(self, text: str) -> str:
        """Hide the start and the end of a secret that was shortened, as in `'Ua2Vb5...Gm8H'`."""
        if not self._unmistakable or not any(sign in text for sign in ("...", "…", " chars]")):
            return text
        pieces, position = [], 0
        for cut in compiled(_CUT).finditer(text):
            head, tail = cut["head"], cut["tail"]
            head = head if head[-_SHORTEST_END:] in self._unmistakable else ""
            tail = tail if tail[:_SHORTEST_END] in self._unmistakable else ""
            heads = (head[start:] for start in range(len(head) - _SHORTEST_END + 1))
            tails = (tail[:end] for end in range(len(tail), _SHORTEST_END - 1, -1))
            head = next((piece for piece in heads if f"\0{piece}" in self._unmistakable), "")
            tail = next((piece for piece in tails if f"{piece}\0" in self._unmistakable), "")
            if not compiled(r"[A-Z]?[a-z_-]{0,9}").fullmatch(head + tail):  # A word, as in "Testing...".
                pieces += [text[position : cut.start() - len(head)], MARK]
                position = cut.end() + len(tail)
        return "".join(pieces) + text[position:]


def _is_unmistakable(value: str) -> bool:
    is_long = len(value) >= _SHORTEST_UNMISTAKABLE
    return looks_random(value) or (is_long and not compiled(_DEVELOPMENT_DEFAULT).search(value))


def _without_values(text: str, values: Iterable[str]) -> str:
    if "PRIVATE KEY" in text:
        text = compiled(_PRIVATE_KEY).sub(MARK, text)
    for value in values:
        text = text.replace(value, MARK)
    return text


def _mark_unless_placeholder(match: regex.Match[str]) -> str:
    return match[0] if is_placeholder(match[0]) else MARK


def _spellings(value: str) -> set[str]:
    """A value as logs show it: plain, in JSON, in a repr, in a URL, and line by line."""
    lines = [line for line in value.splitlines() if looks_random(line)]
    in_url = quote(value, safe="", errors="replace")
    return {value, json.dumps(value)[1:-1], repr(value)[1:-1], in_url, unquote(value), *lines}
