"""Tables of words and phrases, matched against a clause that is already split into words.

A regular expression over the same vocabulary would take longer to compile than a whole dry run.
"""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

_GAP = "..."
_END = "$"
_LONGEST_GAP = 5


class Phrases:
    """Comma-separated phrases, in lower case and without apostrophes.

    `a|b` is either word, `key+` is also its plural, `...` is up to five words and `$` is the clause's end.
    """

    def __init__(self, table: str) -> None:
        self._table = table

    def __or__(self, other: "Phrases") -> "Phrases":
        return Phrases(f"{self._table}, {other._table}")

    def __contains__(self, word: str) -> bool:
        return word in self._tails and () in self._tails[word]

    def at(self, words: Sequence[str], start: int = 0) -> int:
        """The length of the longest phrase that begins at `start`, or 0."""
        if start >= len(words) or words[start] not in self._tails:
            return 0
        return max(start, *(_end_of(tail, words, start + 1) for tail in self._tails[words[start]])) - start

    def spans(self, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        tails = self._tails
        for start, word in enumerate(words):
            if word in tails and (length := self.at(words, start)):
                yield start, start + length

    def find(self, words: Sequence[str]) -> str:
        """The first phrase that occurs, or an empty string."""
        return next((" ".join(words[start:end]) for start, end in self.spans(words)), "")

    def before(self, words: Sequence[str]) -> Sequence[str]:
        """The words up to the first phrase that occurs."""
        return next((words[:start] for start, _ in self.spans(words)), words)

    @cached_property
    def _tails(self) -> dict[str, list[tuple[str, ...]]]:
        tails: dict[str, list[tuple[str, ...]]] = {}
        for phrase in self._table.split(","):
            first, *rest = phrase.split()
            tail = tuple(rest)
            for word in _choices(first):
                tails.setdefault(word, []).append(tail)
        return tails


def either(words: str) -> str:
    """Words separated by white space, as one slot of a phrase."""
    return "|".join(words.split())


def _choices(slot: str) -> list[str]:
    words = slot.replace("+", "").split("|")
    if "+" in slot:
        words += [_plural(word[:-1]) for word in slot.split("|") if word[-1] == "+"]
    return words


@cache
def _slot(slot: str) -> frozenset[str]:
    return frozenset(_choices(slot))


def _plural(noun: str) -> str:
    if noun[-1] == "y" and noun[-2] not in "aeou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def _end_of(slots: tuple[str, ...], words: Sequence[str], position: int) -> int:
    """Where the slots end when they match from `position`, or 0."""
    for index, slot in enumerate(slots):
        if slot == _GAP:
            ends = (_end_of(slots[index + 1 :], words, position + gap) for gap in range(_LONGEST_GAP + 1))
            return next(filter(None, ends), 0)
        if slot == _END:
            return position if position == len(words) else 0
        if position >= len(words) or words[position] not in _slot(slot):
            return 0
        position += 1
    return position
