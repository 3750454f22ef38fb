"""Choose the lines to quote, within the room that there is."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import regex

from ambu.guard.redaction import MARK
from ambu.leads.outline import Piece
from ambu.leads.sources import Sources

LINES_AROUND = 6
LONGEST_LINE = 300
_PER_FILE = 30  # Its heading and fence
_PER_GAP = 4


@dataclass(frozen=True)
class Quote:
    path: str
    text: str
    """Each line as `N: text`, and `...` for those left out."""


class Page:
    """The lines chosen so far. Files keep the order in which they were first chosen."""

    def __init__(self, sources: Sources, room: int, redact: Callable[[str], str]) -> None:
        self.room = room
        self._sources = sources
        self._redact = redact
        self._chosen: dict[str, dict[int, str]] = {}
        self._redacted: dict[str, list[str]] = {}

    def add(self, piece: Piece, heat: Mapping[int, float], most: int) -> bool:
        """Whole if it takes at most `most` characters, else its heading and its hottest lines."""
        owners, owner = [], piece.owner
        while owner:
            owners.append(owner.heading)
            owner = owner.owner
        if size_of(piece) <= most:
            return self.add_lines(piece.path, [*owners, *piece.lines])
        if not self.add_lines(piece.path, [*owners, piece.heading]):
            return False
        floor = max(0, self.room - most)
        for number in sorted(heat, key=lambda number: -heat[number]):
            near = [line for line in range(number - 3, number + 4) if line in piece.lines]
            if not self.add_lines(piece.path, near) or self.room < floor:
                break
        return True

    def add_around(self, path: str, line: int) -> None:
        self.add_lines(path, range(max(1, line - LINES_AROUND), line + LINES_AROUND + 1))

    def add_lines(self, path: str, numbers: Iterable[int]) -> bool:
        """All of them, or none."""
        lines, chosen = self._lines_of(path), self._chosen.get(path, {})
        new = {n: f"{n}: {_cut(lines[n - 1])}" for n in numbers if n <= len(lines) and n not in chosen}
        gaps = sum(number - 1 not in new and number - 1 not in chosen for number in new)
        cost = sum(map(len, new.values())) + len(new) + _PER_GAP * gaps
        if not chosen:  # Its fences must be longer than any run of backticks in it.
            fence = max(map(len, regex.findall("`+", self._sources.text(path))), default=0)
            cost += len(path) + _PER_FILE + 2 * min(fence, LONGEST_LINE)
        if new and cost <= self.room:
            self.room -= cost
            self._chosen[path] = chosen | new
        return not new or new.keys() <= self._chosen.get(path, {}).keys()

    def quotes(self) -> list[Quote]:
        return [Quote(path, self._text_of(path, lines)) for path, lines in self._chosen.items()]

    def _text_of(self, path: str, chosen: Mapping[int, str]) -> str:
        numbers, lines = sorted(chosen), self._lines_of(path)
        parts = [chosen[numbers[0]]]
        for previous, number in pairwise(numbers):
            if number > previous + 1:
                parts.append("..." if any(map(str.strip, lines[previous : number - 1])) else "")
            parts.append(chosen[number])
        return "\n".join(parts)

    def _lines_of(self, path: str) -> list[str]:
        if path not in self._redacted:
            self._redacted[path] = _redacted_lines(self._sources.text(path), self._redact)
        return self._redacted[path]


def size_of(piece: Piece) -> int:
    return len(piece.text) + len(piece.lines) * (len(str(piece.last)) + 2)


def is_shown(piece: Piece, lines: Collection[str]) -> bool:
    return all(line.strip() in lines for line in piece.lines.values() if line.strip())


def _redacted_lines(text: str, redact: Callable[[str], str]) -> list[str]:
    """The file is redacted whole, since no one line of a private key looks like a secret."""
    text = text.removesuffix("\n")
    lines, clean = text.split("\n") if text else [], redact(text).split("\n")
    if len(clean) == len(lines):
        return clean
    kept = set(clean)
    return [line if line in kept else MARK for line in lines]


def _cut(line: str) -> str:
    return line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]} [cut]"
