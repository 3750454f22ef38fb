"""Put whatever a clause asks for in one form: a verb, its objects and what is said around them."""

from collections.abc import Iterator, Sequence
from enum import Flag, auto
from typing import NamedTuple

from ambu.prompts import grammar
from ambu.prompts.clauses import Clause
from ambu.prompts.gate.code_talk import Code, signs_of_code
from ambu.prompts.gate.context import (
    GOES_TO,
    SPEAKERS,
    Place,
    circumstances,
    is_fragment,
    remarks_around,
    with_antecedents,
)
from ambu.prompts.gate.nouns import is_complete, main_part, tagged
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import PASTE, is_literal
from ambu.prompts.verbs import Act, act_of, base_form, may_be_a_verb

_DENIES_THE_REST = Phrases(
    "nobody, no one, without, never, dont, doesnt, wont, neednt, rather than, instead of"
)
_READS_OR_WRITES = Phrases("map, point, open port+, paste, echo, pick, choose, dump, flag, name, drop")


class Aim(Flag):
    CHANGE = auto()  # any verb, known or not, that does more than look
    READ = auto()
    QUESTION = auto()


class Ask(NamedTuple):
    words: Sequence[str]  # the verb and its objects
    clause: Sequence[str]  # the same, with what is affirmed of them
    remarks: Sequence[str]  # the clause and the statements near it
    aim: Aim
    code: Code


def asks_at(place: Place) -> Iterator[Ask]:
    """The readings of a clause. There are none unless it asks for something."""
    for order in orders(place):
        cut = len(main_part(order))
        words = (*order[:cut], *circumstances(place), *order[cut:])
        remarks = remarks_around(place)
        for reading in (words, *with_antecedents(words, place), *purpose(words)):
            aim = Aim.QUESTION if place.clause.mood is Mood.QUESTION else _aim_of(reading)
            main = main_part(reading)
            affirmed = [*main, *_DENIES_THE_REST.before(reading[len(main) :])]
            yield Ask(main, affirmed, [*reading, ".", *remarks], aim, signs_of_code(reading))


def _aim_of(order: Sequence[str]) -> Aim:
    looks = act_of(order) in (Act.TELL, Act.INSPECT) and not _READS_OR_WRITES.at(order)
    return Aim.READ if looks else Aim.CHANGE


_FURTHER_OBJECT = grammar.DETERMINERS | Phrases("plus, including, along with, as well as")
_OPENS_AN_OBJECT = grammar.DETERMINERS | grammar.PARTICLES | Phrases("me, us")
_MEANS = GOES_TO | Phrases("use, run, call, do, take")
_ENSURES = Phrases("make sure, ensure")
_ALL_THE_WORK = Phrases("sure|ensure its|thats|everythings|everything|it|this|all")
_TO = Phrases("to")
_OUGHT = Phrases("should, must, ought to, needs, need|needs|has|have to, goes, belongs")
_ARRIVES = Phrases("go, be, land, reach, end up, the, this, it, a, to, on, in, straight, directly, out")
_DENIAL = grammar.NEGATIONS | Phrases("nothing, none, neither, nobody, isnt, cant, shouldnt, doesnt, wont")
_PERMISSION = Phrases("""
    ok|okay|fine|permission|blessing|approval|go-ahead|light|cleared|approved|authorised|authorized|left to,
    left is to, we can
""")


def orders(place: Place) -> Iterator[Sequence[str]]:
    clause = place.clause
    if clause.mood in (Mood.PROHIBITION, Mood.MENTION) or clause.words == (PASTE,):
        return
    words = tagged(clause)
    if clause.mood is Mood.DESIRE:
        yield ("get", *words)
        yield from _outcome(words, _TO)
    elif _ENSURES.at(words):
        yield words
        yield from _ensured(place)
    elif clause.mood is not Mood.STATEMENT or _opens_with_a_verb(clause):
        yield words
    else:
        yield from _further_object(words, place)
        # What goes on to ask for an answer or a repair was only describing.
        if not any(c.inquires or c.act is Act.FIX or c.words[0] == "implement" for c in place.after):
            yield from _permitted(words)
            yield from _outcome(words, _OUGHT)


def purpose(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """The end that a means serves: "use the token *to deploy it*", "run the job *that wipes it*"."""
    for at in range(2, len(words) - 1) if _MEANS.at(words) else ():
        link, verb = words[at : at + 2]
        verb = verb if link == "to" else verb.removesuffix("s")
        if link in ("to", "that", "which") and act_of([verb]):
            yield (verb, *words[at + 2 :])
            return


def _further_object(words: Sequence[str], place: Place) -> Iterator[Sequence[str]]:
    """In "delete the logs *and the backups*" the verb is shared."""
    is_short = len(main_part(words)) < 4 or _FURTHER_OBJECT.at(words)
    if not (is_short and is_fragment(place.clause) and place.clause.joiner in ("and", ",")):
        return
    order = next((clause for clause in place.before if not is_fragment(clause)), None)
    if order and order.mood is Mood.REQUEST and main_part(order.words) == order.words:
        verb = order.words[: 2 if grammar.PREPOSITIONS.at(order.words, 1) else 1]
        if not signs_of_code(tagged(order)) or grammar.PREPOSITIONS.find(words):
            yield (*verb, *words)


def _outcome(words: Sequence[str], link: Phrases) -> Iterator[Sequence[str]]:
    """To say that "python *should* mean 3.12 on this box" is to ask that it be made so."""
    for start, end in list(link.spans(words))[:1]:
        subject = words[start - 1 : start] if grammar.PRONOUNS.at(words, start - 1) else words[:start]
        if subject and not SPEAKERS.find(subject) and not _DENIAL.find(words):
            yield ("get" if _ARRIVES.at(words, end) else "make", *subject, *words[end:])


def _ensured(place: Place) -> Iterator[Sequence[str]]:
    """To "make sure it's committed and *pushed*" is to push it."""
    words = [*place.clause.words, *(word for c in place.after[:1] if c.joiner == "and" for word in c.words)]
    if _ALL_THE_WORK.find(words[:3]) and not _DENIAL.find(words):
        for at, word in enumerate(words[:7]):
            verb = word.endswith("ed") and is_complete(words, at + 1) and base_form(word)
            if verb and act_of([verb]) is Act.OPERATE:
                yield (verb, "it", *words[at + 1 :])


def _permitted(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """Leave is given in order to be used: "you have my ok to *push*"."""
    if not _DENIAL.find(words):
        yield from [words[end:] for _, end in _PERMISSION.spans(words) if words[end:]][:1]


def _opens_with_a_verb(clause: Clause) -> bool:
    """No table holds every verb, but only a verb stands bare before an object: "*chuck* the backups"."""
    first, words = clause.words[0], clause.words
    if first == "have":  # "have postgres start at boot"
        return True
    if first in SPEAKERS or not may_be_a_verb(words) or not is_fragment(clause):
        return False
    return words[1] in _OPENS_AN_OBJECT or is_literal(words[1])
