"""Pick the station for a prompt from its clauses and their leading verbs."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ambu.prompts import grammar, topics
from ambu.prompts.answers import is_an_answer, object_of, only_answers, read_prompt, serves_the_answer
from ambu.prompts.bans import bans_writing, describes_behaviour
from ambu.prompts.clauses import PROGRAMS_DO_TOO, Clause
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import PASTE, is_a_file, is_literal
from ambu.prompts.verbs import WORK, Act, act_of, base_form, opens_with_an_unknown_verb, takes_an_object

log = logging.getLogger(__name__)

Autonomy = Literal["read_only", "workspace_write"]
Intent = Literal["review", "fix", "implement", "design", "research", "fallback", "explicit_agent"]

AUTONOMY: dict[str, Autonomy] = {
    "oracle": "read_only",
    "fixer": "workspace_write",
    "coder": "workspace_write",
    "designer": "read_only",
    "librarian": "read_only",
    "explorer": "read_only",
}
_OUTCOMES: dict[Intent, tuple[str, str]] = {
    "fix": ("fixer", "asks for a repair"),
    "implement": ("coder", "asks for a change"),
    "design": ("designer", "is about look and layout"),
    "research": ("librarian", "asks for documentation or research"),
    "review": ("oracle", "asks for an answer, not a change"),
    "fallback": ("oracle", "gives no order in English"),
}
_MOST_LOGGED = 20
_NO_PART_OF_THE_PROGRAM = Phrases("i, you, your, someone, something, nothing, no, this|that|it should|must")
_OUGHT = Phrases("should, shouldnt, must, ought to, need|needs to")


@dataclass(frozen=True)
class Route:
    station: str
    autonomy: Autonomy
    intent: Intent
    matched_keywords: tuple[str, ...]
    write_negated: bool
    reason: str


def route(prompt: str) -> Route:
    """Only a clear request for a change gets a station that can write."""
    clauses = read_prompt(prompt)
    work = _work_asked_for(clauses) or _work_implied(clauses)
    negated = bans_writing(clauses, work)
    in_a_file = any(is_a_file(word) for clause in clauses for word in clause.words)
    edits = [] if negated else [c for c in work if not _restyles(c, in_a_file=in_a_file)]
    intent, found = _kind_of_edit(edits, clauses) if edits else _kind_of_answer(clauses)
    intent = "review" if negated and intent == "fallback" else intent
    station, finding = _OUTCOMES[intent]
    keywords = tuple(dict.fromkeys(filter(None, found)))
    finding = "forbids changes" if negated else finding + (f" ({', '.join(keywords)})" if keywords else "")
    reason = f"The prompt {finding}, so it goes to the {station}"
    if not (edits or negated):
        reason += ", which only reads; pass --agent fixer or --agent coder to allow edits"
    for clause in clauses[:_MOST_LOGGED]:
        verdict = "asks for a change" if clause in edits else "changes nothing"
        log.debug("%.80r is read as a %s that %s.", clause.text, clause.mood.name.lower(), verdict)
    return Route(station, AUTONOMY[station], intent, keywords, negated, f"{reason}.")


def _work_asked_for(clauses: Sequence[Clause]) -> list[Clause]:
    inquiries = [at for at, clause in enumerate(clauses) if clause.inquires]
    return [
        clause
        for at, clause in enumerate(clauses)
        if _asks_for_work(clause)
        and not (inquiries and serves_the_answer(clause, clauses[inquiries[0]], leads=at < inquiries[0]))
        and not (clauses[-1].mood is Mood.QUESTION and _sets_a_topic(clause))
    ]


def _work_implied(clauses: Sequence[Clause]) -> list[Clause]:
    """With no request in it, a prompt may still give an order: "quiesce the pool", "it should sort"."""
    if not clauses or any(clause.mood not in (Mood.STATEMENT, Mood.PROHIBITION) for clause in clauses):
        return []
    first = next((c for c in clauses if c.closer != ":" or c.words[1:]), clauses[0])  # after "parser:"
    if first.mood is Mood.PROHIBITION:
        return [first] if describes_behaviour(first) else []
    if opens_with_an_unknown_verb(first.words, first.said):
        return [first]
    is_a_complaint = any(clause.joiner == "but" for clause in clauses)  # "It should sort but it doesn't."
    return [clause for clause in clauses if _is_a_requirement(clause) and not is_a_complaint]


def _is_a_requirement(clause: Clause) -> bool:
    """Whether it says what the program is to do: "the parser should accept tabs", "X would be handy"."""
    words = grammar.SUBORDINATORS.before([word for word in clause.words[1:] if word != "not"])
    if clause.mood is not Mood.STATEMENT or _NO_PART_OF_THE_PROGRAM.at(clause.words):
        return False
    if grammar.WOULD_BE_NICE.find(words) or (clause.words[0] == "ability" and words[:1] == ["to"]):
        return not is_an_answer(clause.words) and bool(topics.ARTEFACTS.find(object_of(clause.words)))
    rest = next((words[end:] for _, end in _OUGHT.spans(words)), ())
    if len(rest) > 1 and rest[0] == "be":  # "It should be cached" is one, and "it must be the proxy" a guess.
        return rest[1].endswith("able") or (act_of([base_form(rest[1]) or ""]) in WORK and rest[1][-1] == "d")
    return (act_of(rest) in WORK and rest[0] not in ("pass", "have")) or bool(PROGRAMS_DO_TOO.at(rest))


def _sets_a_topic(clause: Clause) -> bool:
    """In "*refactor or rewrite*, which is better?" the verbs only say what the question is about."""
    vague = len(clause.words) == 1 or "or" in clause.words or clause.joiner == "("
    return vague and clause.act is not Act.FIX


def _asks_for_work(clause: Clause) -> bool:
    words = clause.words
    if clause.mood is Mood.DESIRE:
        thing = object_of(words)
        is_new = words[0] not in ("the", "my", "our", "it")
        # "I want *the export to skip* blank rows."
        acts = words[len(thing) :][:1] == ("to",) and act_of(words, len(thing) + 1) in WORK
        wanted = topics.ARTEFACTS.find(thing) or topics.SPECIFIED.at(words) if is_new else acts
        is_an_answer_too = is_an_answer(words) or topics.SOURCES.find(words)
        return bool(wanted or topics.A_FIX.find(thing)) and not is_an_answer_too
    if clause.mood is not Mood.REQUEST or clause.act in (Act.TELL, Act.INSPECT, Act.RUN):
        return False
    if clause.act is None and not takes_an_object(words):  # "It would be good to chat about the schema."
        return False
    if words[0] == "use" and "to" in words:  # "Use the profiler to find the hot spot" changes nothing.
        return act_of(words, words.index("to") + 1) not in (Act.TELL, Act.INSPECT)
    return not only_answers(words)


def _speaks_of(things: Phrases, words: Sequence[str]) -> bool:
    """A word that only names a part of the screen does not count: "the *settings* page"."""
    return any(not topics.SCREEN_PARTS.at(words, end) for _, end in things.spans(words))


def _looks(words: Sequence[str]) -> str:
    if _speaks_of(topics.MACHINERY, words):
        return ""
    return topics.LOOKS.find(words) or (topics.SCREEN_PARTS.find(words) and topics.APPEARANCE.find(words))


def _restyles(clause: Clause, *, in_a_file: bool) -> bool:
    """Whether only the look would change. With a file named, the user wants that file edited."""
    words = clause.words
    if in_a_file and not topics.SKETCHING.at(words):
        return False
    if clause.act is Act.STYLE or (topics.RESTYLING.at(words) and _looks(words)):
        return True
    behaves = words[0] in topics.BEHAVIOUR or _speaks_of(topics.BEHAVIOUR, words[1:])
    names_code = any(is_literal(word) and word[0] not in "#0123456789" for word in words)
    builds = words[0] in topics.BUILDING and not topics.STYLING.find(object_of(words[1:])[-2:])
    if clause.act is Act.FIX or behaves or names_code or builds or not _looks(words):
        return False
    return bool(
        topics.STYLING.find(words) or (topics.SCREEN_PARTS.find(words) and topics.PLACEMENT.find(words))
    )


def _kind_of_edit(edits: Sequence[Clause], clauses: Sequence[Clause]) -> tuple[Intent, tuple[str, ...]]:
    """The first edit decides, but "commit what is there and fix the test" is a repair."""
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
    if any(c.act is Act.FIX and (not c.words[1:] or c.words[1] in grammar.PRONOUNS) for c in edits):
        return "fix", ("fix",)
    return "implement", (verb,)


def _kind_of_answer(clauses: Sequence[Clause]) -> tuple[Intent, tuple[str, ...]]:
    said = [clause for clause in clauses if clause.mood is not Mood.PROHIBITION and clause.words != (PASTE,)]
    asked = [clause for clause in said if clause.mood not in (Mood.STATEMENT, Mood.MENTION)]
    refers_back = any(c.words[0] in ("find", "get") and grammar.PRONOUNS.at(c.words[-1:]) for c in asked)
    for clause in said if refers_back or not asked else asked:
        if source := _source_sought(clause):
            return "research", (source,)
    everything = [word for clause in said for word in clause.words]
    # A settings page is the designer's to design, and a schema is not.
    visual = topics.SCREEN_PARTS.find(everything) or not topics.MACHINERY.find(everything)
    styling = next((clause.words[0] for clause in asked if clause.act is Act.STYLE and visual), "")
    looks = next(filter(None, (_looks(clause.words) for clause in said)), "")
    if styling or (looks and not topics.FAULTS.find(everything) and (asked or topics.LOOKS.find(everything))):
        return "design", (styling, looks)
    if any(clause.inquires for clause in asked):
        return "review", tuple(clause.words[0] for clause in asked[:3] if not is_literal(clause.words[0]))
    return "fallback", ()


def _source_sought(clause: Clause) -> str:
    words = clause.words
    if topics.JUDGING.at(words) or topics.OURS.find(words):
        return ""
    reports = base_form(words[0]) or grammar.FINITE_VERBS.find(grammar.PREPOSITIONS.before(words))
    if clause.mood is Mood.STATEMENT and reports:  # "Updated the docs", "the docs are stale"
        return ""
    return " ".join(words[: topics.LOOKING_UP.at(words)]) or topics.SOURCES.find(words)
