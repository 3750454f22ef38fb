"""Pick the station for a prompt from its clauses and their leading verbs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ambu.prompts import grammar, topics
from ambu.prompts.answers import is_an_answer, object_of, only_answers, serves_the_answer
from ambu.prompts.autonomy import AUTONOMY, Autonomy
from ambu.prompts.clauses import Clause, read_clauses
from ambu.prompts.framing import framed
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
from ambu.prompts.restraint import write_ban
from ambu.prompts.tokens import PASTE, is_literal
from ambu.prompts.verbs import WORK, Act, act_of

Intent = Literal["review", "fix", "implement", "design", "research", "fallback", "explicit_agent"]

_OUTCOMES: dict[Intent, tuple[str, str]] = {
    "fix": ("fixer", "asks for a repair"),
    "implement": ("coder", "asks for a change"),
    "design": ("designer", "is about look and layout"),
    "research": ("librarian", "asks for documentation or research"),
    "review": ("oracle", "asks for an answer, not a change"),
    "fallback": ("oracle", "asks for no clear change"),
}
_UNSURE = (
    "The prompt gives no order in English, so it goes to the oracle, which only reads; "
    "pass --agent fixer to have it fixed."
)
_HINT = "; pass --agent fixer or --agent coder to allow edits"


@dataclass(frozen=True)
class Route:
    station: str
    autonomy: Autonomy
    intent: Intent
    matched_keywords: tuple[str, ...]
    write_negated: bool
    reason: str
    unsure: bool = False  # No order was found, as in a bare symptom or a prompt in another language.


def route(prompt: str) -> Route:
    """Only a clear request for a change gets a station that can write."""
    clauses = framed(read_clauses(prompt))
    work = _work_asked_for(clauses)
    negated = write_ban(clauses, work) is not None
    edits = [] if negated else [clause for clause in work if not _restyles(clause)]
    intent, keywords = _kind_of_edit(edits, clauses) if edits else _kind_of_answer(clauses)
    if negated and intent == "fallback":
        intent = "review"
    station, finding = _OUTCOMES[intent]
    autonomy = AUTONOMY[station]
    keywords = tuple(dict.fromkeys(filter(None, keywords)))
    if intent == "fallback":
        return Route(station, autonomy, intent, keywords, negated, _UNSURE, unsure=True)
    reason = f"The prompt {'forbids changes' if negated else finding}"
    if keywords and not negated:
        reason += f" ({', '.join(keywords)})"
    reason += f", so it goes to the {station}"
    if autonomy == "read_only" and not negated:
        reason += ", which only reads" + _HINT
    return Route(station, autonomy, intent, keywords, negated, reason + ".")


def _work_asked_for(clauses: Sequence[Clause]) -> list[Clause]:
    inquiries = [at for at, clause in enumerate(clauses) if clause.inquires]
    return [
        clause
        for at, clause in enumerate(clauses)
        if _asks_for_work(clause)
        and not (inquiries and serves_the_answer(clause, clauses[inquiries[0]], leads=at < inquiries[0]))
        and not (clauses[-1].mood is Mood.QUESTION and _sets_a_topic(clause))
    ]


def _sets_a_topic(clause: Clause) -> bool:
    """Before a closing question, a choice, an aside or a verb with no object only says what it is about."""
    vague = len(clause.words) == 1 or "or" in clause.words or clause.joiner == "("
    return vague and clause.act is not Act.FIX


def _asks_for_work(clause: Clause) -> bool:
    words = clause.words
    if clause.mood is Mood.DESIRE:
        thing = object_of(words)
        is_new = words[0] not in ("the", "my", "our")
        wanted = (
            (is_new and topics.ARTEFACTS.find(thing))
            or topics.A_FIX.find(thing)
            or topics.SPECIFIED.at(words)
        )
        return bool(wanted) and not is_an_answer(words) and not topics.SOURCES.find(words)
    if clause.mood is not Mood.REQUEST or clause.act in (Act.TELL, Act.INSPECT, Act.RUN):
        return False
    if words[0] == "use" and "to" in words:  # "Use the profiler to find the hot spot" changes nothing.
        return act_of(words, words.index("to") + 1) in WORK
    return not only_answers(words)


def _speaks_of(things: Phrases, words: Sequence[str]) -> bool:
    """A word that only names a part of the screen does not count: "the *settings* page"."""
    return any(not topics.SCREEN_PARTS.at(words, end) for _, end in things.spans(words))


def _looks(words: Sequence[str]) -> str:
    if _speaks_of(topics.MACHINERY, words):
        return ""
    return topics.LOOKS.find(words) or (topics.SCREEN_PARTS.find(words) and topics.APPEARANCE.find(words))


def _is_visual(words: Sequence[str]) -> bool:
    """A settings page is the designer's to design, and a schema is not."""
    return bool(topics.SCREEN_PARTS.find(words)) or not topics.MACHINERY.find(words)


def _restyles(clause: Clause) -> bool:
    """A few verbs restyle whatever has a look. Any other needs a word that is about nothing but looks."""
    words = clause.words
    if any(word.startswith("~/") for word in words):  # A terminal's font is a setting.
        return False
    if clause.act is Act.STYLE or (topics.RESTYLING.at(words) and _looks(words)):
        return True
    if (
        clause.act is Act.FIX
        or not _looks(words)
        or _speaks_of(topics.BEHAVIOUR, words[1:])
        or words[0] in topics.BEHAVIOUR
    ):
        return False
    builds = words[0] in topics.BUILDING and not topics.STYLING.find(object_of(words[1:])[-2:])
    placed = topics.SCREEN_PARTS.find(words) and topics.PLACEMENT.find(words)
    return bool(placed or topics.STYLING.find(words)) and not builds and not any(map(_is_a_name, words))


def _is_a_name(word: str) -> bool:
    return is_literal(word) and not word[0].isdigit() and word[0] != "#"


def _kind_of_edit(edits: Sequence[Clause], clauses: Sequence[Clause]) -> tuple[Intent, tuple[str, ...]]:
    """The first edit asked for decides; committing, pushing and the like only go along with it."""
    first = next((clause for clause in edits if clause.act is not Act.OPERATE), edits[0])
    words = first.words
    verb = words[0] if first.act else topics.ARTEFACTS.find(words)
    if first.act is Act.FIX:
        return "fix", (verb,)
    if repair := topics.A_FIX.find([*words[:2], *grammar.PREPOSITIONS.before(words[2:])]):
        return "fix", (verb, repair.split()[-1])
    if verb in topics.REMEDIES:
        told = [c.words for c in clauses if c.mood is Mood.STATEMENT] if grammar.PRONOUNS.find(words) else []
        if fault := next(filter(None, map(topics.FAULTS.find, [words, *told])), ""):
            return "fix", (verb, fault)
    if any(
        c.act is Act.FIX and (verb == "touch" or not c.words[1:] or c.words[1] in grammar.PRONOUNS)
        for c in edits
    ):
        return "fix", ("fix",)
    return "implement", (verb,)


def _kind_of_answer(clauses: Sequence[Clause]) -> tuple[Intent, tuple[str, ...]]:
    said = [clause for clause in clauses if clause.mood is not Mood.PROHIBITION and clause.words != (PASTE,)]
    asked = [clause for clause in said if clause.mood not in (Mood.STATEMENT, Mood.MENTION)]
    refers_back = any(c.words[0] in ("find", "get") and grammar.PRONOUNS.at(c.words[-1:]) for c in asked)
    for clause in said if refers_back or not asked else asked:
        if source := _source_sought(clause):
            return "research", (source,)
    complaints = [
        word for clause in said if not topics.ASKS_FOR_TASTE.at(clause.words) for word in clause.words
    ]
    styling = next((c.words[0] for c in asked if c.act is Act.STYLE and _is_visual(c.words)), "")
    looks = next(filter(None, (_looks(clause.words) for clause in said)), "")
    if styling or (looks and not topics.FAULTS.find(complaints) and (asked or topics.LOOKS.find(complaints))):
        return "design", (styling, looks)
    if any(clause.inquires for clause in asked):
        return "review", tuple(clause.words[0] for clause in asked[:3] if not is_literal(clause.words[0]))
    return "fallback", ()


def _source_sought(clause: Clause) -> str:
    words = clause.words
    if topics.JUDGING.at(words) or topics.OURS.find(words):
        return ""
    if clause.mood is Mood.STATEMENT and grammar.FINITE_VERBS.find(grammar.PREPOSITIONS.before(words)):
        return ""
    return " ".join(words[: topics.LOOKING_UP.at(words)]) or topics.SOURCES.find(words)
