"""What the clauses around a request add to it: its place, and what its pronouns stand for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ambu.prompts import grammar
from ambu.prompts.clauses import Clause
from ambu.prompts.gate.nouns import is_complete, main_part, tagged, with_object
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import PARAGRAPH, PASTE, is_literal
from ambu.prompts.verbs import WORK, Act, act_of

_REACH = 3  # How many clauses away a pronoun or a remark still bears on a request.
_STANDS_FOR = Phrases("it, them, that, those, these, this, em, both, all, everything, the lot, one, there")
_ACTS_IN_PLACE = Phrases("bring, update, sync, swap, replace, put, delete, remove, drop, get, kill, scrap")
SPEAKERS = Phrases("i, im, ive, we, were, weve, you, there, theres, they, nobody, someone, got, found")
GOES_TO = Phrases("""
    ssh, connect, log in|into|on|onto, go to|into|onto, hop, jump, exec, shell, cd, open ... <dotfile>
""")


class Place(NamedTuple):
    """A clause and its neighbours, the nearest first."""

    clause: Clause
    before: Sequence[Clause]
    after: Sequence[Clause]
    lead: Clause | None  # the last clause that is not pasted

    @classmethod
    def each(cls, clauses: Sequence[Clause]) -> Iterator["Place"]:
        lead = None
        for at, clause in enumerate(clauses):
            before = clauses[max(at - _REACH, 0) : at]
            yield cls(clause, before[::-1], clauses[at + 1 : at + 1 + _REACH], lead)
            lead = lead if clause.words == (PASTE,) else clause


def is_fragment(clause: Clause) -> bool:
    return clause.mood is Mood.STATEMENT and not grammar.FINITE_VERBS.find(main_part(clause.words))


def circumstances(place: Place) -> Iterator[str]:
    """Where and how, when they stand apart: "*on the prod box*, restart nginx", "set it, *system-wide*"."""
    for clause in place.after:
        if not is_fragment(clause) or clause.joiner == PARAGRAPH:
            break
        if grammar.PREPOSITIONS.at(clause.words) or clause.words[0].endswith(("ly", "wide", "where")):
            yield from tagged(clause)
        elif is_literal(clause.words[0]) and grammar.PREPOSITIONS.at(clause.words, 1):
            yield from tagged(clause)[1:]  # Listed names share a place: "put .env and *.pem in .gitignore".
    for clause in place.before[:1]:
        if is_fragment(clause) and grammar.PREPOSITIONS.at(clause.words):
            yield from tagged(clause)
        elif clause.mood is Mood.REQUEST and GOES_TO.at(tagged(clause)):
            yield from ("on", *tagged(clause)[1:])
        elif clause.mood is Mood.STATEMENT and clause.words[0] == "my":
            yield from ("in", *_topic(clause))


def remarks_around(place: Place) -> list[str]:
    return [word for clause in (*place.before, *place.after) for word in _remark(clause)]


def _remark(clause: Clause) -> Sequence[str]:
    if clause.mood is Mood.PROHIBITION:
        return (f"no-{clause.words[0]}", ".")  # One word, so that what is banned is never taken as said.
    return (*tagged(clause), ".") if clause.mood is Mood.STATEMENT else ()


def with_antecedents(words: Sequence[str], place: Place) -> Iterator[Sequence[str]]:
    """The request with its pronoun spelled out: "the bucket is stale, empty *it*"."""
    if len(words) == 1 and place.before and place.clause.joiner == "." and place.before[0].act is None:
        words = (*words, "it")
    # Where a fault shows is not where it is mended: "the query on prod is slow, rewrite it".
    mends = act_of(words) in (Act.CHANGE, Act.FIX) and not _ACTS_IN_PLACE.at(words)
    for start, end in _STANDS_FOR.spans(main_part(words)[:5]):
        if start and is_complete(words, end):
            for clause in _candidates(place):
                if topic := _topic(clause):
                    topic = with_object(("", *topic))[1:] if mends else topic
                    yield (*words[:start], *topic, *words[end:])
                    if clause.mood is not Mood.STATEMENT:
                        return
            return


def _candidates(place: Place) -> Iterator[Clause]:
    """The clauses that a pronoun may point to. Of an earlier paragraph, only what it tells is left."""
    same_paragraph = place.clause.joiner != PARAGRAPH
    for clause in place.before:
        if same_paragraph or (clause.mood is Mood.STATEMENT and not is_fragment(clause)):
            yield clause
        same_paragraph = same_paragraph and clause.joiner != PARAGRAPH


def _topic(clause: Clause) -> Sequence[str]:
    """What a later pronoun may stand for: a request's object, or a statement's subject."""
    if clause.mood in (Mood.PROHIBITION, Mood.MENTION):
        return ()
    words = tagged(clause)
    if clause.mood is Mood.STATEMENT and words[0] not in SPEAKERS:
        topic = grammar.FINITE_VERBS.before(words)
    elif clause.act in WORK:
        topic = with_object(main_part(words))[1:]
    else:
        topic = main_part(words)[clause.mood is not Mood.DESIRE :]
    return () if _STANDS_FOR.at(topic) == len(topic) else topic
