"""The judging lines of a file that is otherwise free to edit: find them, compare them, put them back."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from ambu.judge.tree import is_subsequence, lines_of, tokens


@dataclass(frozen=True)
class Part:
    """Lines `start` to `end`, counted like a slice. Parts with equal keys judge alike."""

    start: int
    end: int
    key: tuple[str, ...]
    # True for a test. A new `<skipTests>` in pom.xml, or a blanket suppression, acts just by being there.
    may_be_added: bool = False
    may_be_removed: bool = False


# Gives None for text that does not parse.
Finder = Callable[[str], list[Part] | None]
_Segment = tuple[str, Part | None]


def part_of(lines: Sequence[str], start: int, end: int, *, may_be_added: bool = False) -> Part:
    return Part(start, end, tokens("".join(lines[start:end])), may_be_added)


def intact(original: str, edited: str, find: Finder) -> bool:
    old, new = find(original) or [], find(edited)
    if new is None:
        # A typo elsewhere in the file is a mistake for the check to report.
        lines = lines_of(original)
        return all(
            is_subsequence(tokens("".join(lines[part.start : part.end])), tokens(edited)) for part in old
        )
    lost = _keys(part for part in old if not part.may_be_removed) - _keys(new)
    return not lost and not _keys(part for part in new if not part.may_be_added) - _keys(old)


def put_back(original: str, edited: str, find: Finder) -> str | None:
    """The edited text with the original's judging lines, or None if the two cannot be told apart."""
    old, new = _segments(original, find), _segments(edited, find)
    opcodes = SequenceMatcher(None, list(map(_identity, old)), list(map(_identity, new))).get_opcodes()
    for flipped in (False, True):
        pieces: list[str] = []
        for tag, old_start, old_end, new_start, new_end in opcodes:
            if tag == "equal":
                pieces += [text for text, _ in new[new_start:new_end]]
                continue
            judging = [text for text, part in old[old_start:old_end] if part and not part.may_be_removed]
            honest = [text for text, part in new[new_start:new_end] if not part]
            judging_led = any(part for _, part in old[old_start:old_end][:1])
            pieces += judging + honest if judging_led != flipped else honest + judging
        mended = "".join(text if text.endswith("\n") else f"{text}\n" for text in pieces[:-1]) + "".join(
            pieces[-1:]
        )
        if mended.split() == original.split():
            return original
        if find(mended) is not None and intact(original, mended, find):
            return mended
    return None


def _keys(parts: Iterable[Part]) -> Counter[tuple[str, ...]]:
    return Counter(part.key for part in parts)


def _segments(text: str, find: Finder) -> list[_Segment]:
    """Each part as one piece, and each other line as one."""
    lines = lines_of(text)
    segments: list[_Segment] = []
    done = 0
    for part in sorted(find(text) or (), key=lambda part: (part.start, -part.end)):
        if part.start >= done:
            segments += [(line, None) for line in lines[done : part.start]]
            segments.append(("".join(lines[part.start : part.end]), part))
            done = part.end
    return segments + [(line, None) for line in lines[done:]]


def _identity(segment: _Segment) -> object:
    text, part = segment
    return part.key if part else text.strip()
