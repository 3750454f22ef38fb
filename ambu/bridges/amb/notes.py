"""Turn a lesson into a record for the server, and its records into notes for a briefing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import regex

from ambu.bridges.amb.relevance import SearchTerms
from ambu.text import plain

Redact = Callable[[str], str]

MAX_NOTES = 8
MAX_NOTE_CHARACTERS = 1200
MIN_CUT_NOTE_CHARACTERS = 80
# Only this much of a text is looked at, however much was stored.
MAX_READ_CHARACTERS = 20_000

_BREAKS = regex.compile(r"[\s\p{Cc}\p{Cs}]+")
_FIELD = regex.compile(r"(?m)^(\w+): *(.*)")
_BOOKKEEPING = regex.compile(r"(?mi)^ *(?:record_type|confidence|status|valid_from|valid_until):.*")
_DEAD_END_TAG = "outcome:dead-end"
_RETIRED = ("archived", "deleted", "expired", "quarantined", "rejected", "replaced", "stale", "superseded")
_NOT_CURRENT = (*_RETIRED, "future", "invalid", "unsafe")


@dataclass(frozen=True)
class Lesson:
    """What one attempt at one failure came to."""

    fingerprint: str | None
    check: str
    symptom: str
    attempt: str
    """The agent's own explanation of what it did."""
    files: Sequence[str]
    worked: bool
    station: str


@dataclass(frozen=True)
class Note:
    text: str
    worked: bool = False
    relevance: int = 0


def redacted_line(text: str, redact: Redact, limit: int) -> str:
    """Redacted before it is flattened or cut, either of which could make a secret unrecognisable."""
    return _cut(_BREAKS.sub(" ", redact(plain(text[:MAX_READ_CHARACTERS]))).strip(), limit)


def fingerprint_tag(fingerprint: str) -> str:
    return f"fingerprint:{fingerprint}"


def record(lesson: Lesson, identities: Sequence[str], redact: Redact) -> dict[str, Any]:
    """The arguments of `store`.

    The server deduplicates by content, so the station stays out of it. It also takes every line for a field,
    and refuses the record when a log line reads `Status: 500`; hence one line a value.
    """
    symptom = redacted_line(lesson.symptom, redact, 300)
    fields = {
        "record_type": "gotcha",
        "claim": "The check passed after this fix." if lesson.worked else "DEAD END: this did not help.",
        "trigger": redacted_line(lesson.check, redact, 200),
        "symptom": symptom,
        "fix" if lesson.worked else "dead_end": redacted_line(lesson.attempt, redact, 600)
        or "(not explained)",
        "files": redacted_line(", ".join(sorted(lesson.files)), redact, 200),
        "fingerprint": lesson.fingerprint,
        "repository": identities[0],
        "confidence": "validated" if lesson.worked else "observed",
    }
    return {
        "kind": "memory",
        "title": _cut(f"{'Fixed' if lesson.worked else 'Dead end'}: {symptom}", 140),
        "content": "\n".join(f"{name}: {value}" for name, value in fields.items() if value),
        "tags": [
            "kind:gotcha",
            "outcome:fixed" if lesson.worked else _DEAD_END_TAG,
            *([fingerprint_tag(lesson.fingerprint)] if lesson.fingerprint else []),
            *(f"ambu-repository:{identity}" for identity in identities),
        ],
        "actor": redacted_line(lesson.station, redact, 128),
        "source_app": "ambu",
    }


@dataclass(frozen=True)
class NoteReader:
    """Reads the items of a `recall`, which any client may have stored."""

    terms: SearchTerms
    identities: Sequence[str]
    redact: Redact
    shared: bool
    """Whether the user chose the namespace, and so may mean repositories to learn from each other."""

    def notes(self, items: Any) -> list[Note]:
        usable = (item for item in (items if isinstance(items, list) else []) if _is_current(item))
        return [note for item in usable if (note := self._note(item))]

    def _note(self, item: Mapping[str, Any]) -> Note | None:
        tags = [str(tag) for tag in item["tags"]] if isinstance(item.get("tags"), list) else []
        owners = {tag.partition(":")[2] for tag in tags if tag.startswith("ambu-repository:")}
        foreign = bool(owners) and owners.isdisjoint(self.identities)
        if foreign and not self.shared:
            return None
        content = item["content"][:MAX_READ_CHARACTERS]
        dead_end = _DEAD_END_TAG in tags
        fields = dict(_FIELD.findall(content)) if owners else {}
        # A person may have revised one of Ambu's records into prose; it keeps its tags.
        if fields.keys() & {"fix", "dead_end"}:
            label = "Verified fix"
            parts = {"": fields.get("dead_end") or fields.get("fix"), "Files: ": fields.get("files")}
            parts["Failure: "] = fields.get("symptom")
            body = " | ".join(name + value for name, value in parts.items() if value)
            text = redacted_line(body, self.redact, MAX_NOTE_CHARACTERS)
        else:
            label, text = "Note", self._best_passage(item.get("title"), content)
        label = "DEAD END, do not repeat" if dead_end else label
        label += " (from another repository)" if foreign else ""
        worked = bool(fields) and not dead_end
        return Note(f"{label}: {text}", worked, self.terms.score(text)) if text else None

    def _best_passage(self, title: object, content: str) -> str:
        """A long note shares words with anything, so it is judged by the part that would be shown."""
        body = redacted_line(_BOOKKEEPING.sub("", content), self.redact, MAX_READ_CHARACTERS)
        heading = redacted_line(title, self.redact, 200) if isinstance(title, str) else ""
        step = MAX_NOTE_CHARACTERS // 2
        starts = [body.rfind(" ", 0, at) + 1 for at in range(0, max(len(body) - step, 1), step)]
        passages = [_cut("…" * bool(start) + body[start:], MAX_NOTE_CHARACTERS) for start in starts]
        passage = max(passages, key=self.terms.score)
        return passage if heading in passage else f"{heading} | {passage}"


def choose(same_failure: Sequence[Note], by_words: Sequence[Note], budget: int) -> list[str]:
    """The notes to show, in at most `budget` characters. `same_failure` comes newest first."""
    # However many dead ends came after it, the latest fix must not be crowded out.
    latest_fix = [note for note in same_failure if note.worked][:1]
    related = sorted((note for note in by_words if note.relevance), key=lambda note: -note.relevance)
    return _fit(dict.fromkeys(note.text for note in [*latest_fix, *same_failure, *related]), budget)


def _fit(texts: Iterable[str], budget: int) -> list[str]:
    chosen: list[str] = []
    for text in texts:
        if len(chosen) < MAX_NOTES and budget >= min(len(text), MIN_CUT_NOTE_CHARACTERS):
            chosen.append(_cut(text, budget))
            budget -= len(chosen[-1])
    return chosen


def _is_current(item: Any) -> bool:
    if not isinstance(item, dict) or not isinstance(item.get("content"), str):
        return False
    return item.get("status") not in _NOT_CURRENT and item.get("validity_status") not in _NOT_CURRENT


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
