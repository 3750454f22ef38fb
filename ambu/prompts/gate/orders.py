"""Put whatever a clause asks for in one form: a verb, its objects, and what the nearby clauses add."""

from collections.abc import Iterator, Sequence
from enum import Flag, auto
from typing import NamedTuple

from ambu.prompts import grammar
from ambu.prompts.clauses import Clause
from ambu.prompts.gate.code_talk import Code, signs_of_code
from ambu.prompts.gate.nouns import is_complete, main_part, with_kinds, with_object
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import PARAGRAPH, PASTE, is_literal
from ambu.prompts.verbs import WORK, Act, act_of, base_form, may_be_a_verb

_REACH = 3  # How many clauses away a pronoun or a remark still bears on a request.
_STANDS_FOR = Phrases("it, them, that, those, these, this, em, both, all, everything, the lot, one, there")
_ACTS_IN_PLACE = Phrases("bring, update, sync, swap, replace, put, delete, remove, drop, get, kill, scrap")
_SPEAKERS = Phrases("i, im, ive, we, were, weve, you, there, theres, they, nobody, someone, got, found")
_GOES_TO = Phrases("""
    ssh, connect, log in|into|on|onto, go to|into|onto, hop, jump, exec, shell, cd, open ... <dotfile>
""")


class Context(NamedTuple):
    """A clause and its neighbours, the nearest first."""

    clause: Clause
    before: Sequence[Clause]
    after: Sequence[Clause]
    lead: Clause | None  # the last clause that is not pasted

    @classmethod
    def each(cls, clauses: Sequence[Clause]) -> Iterator["Context"]:
        lead = None
        for at, clause in enumerate(clauses):
            before = clauses[max(at - _REACH, 0) : at]
            yield cls(clause, before[::-1], clauses[at + 1 : at + 1 + _REACH], lead)
            lead = lead if clause.words == (PASTE,) else clause


def _is_fragment(clause: Clause) -> bool:
    """Whether it has no verb, like "on the prod box"."""
    return clause.mood is Mood.STATEMENT and not grammar.FINITE_VERBS.find(main_part(clause.words))


def _circumstances(context: Context) -> Iterator[str]:
    """Where and how, when they stand apart: "*on the prod box*, restart nginx", "set it, *system-wide*"."""
    for clause in context.after:
        if not _is_fragment(clause) or clause.joiner == PARAGRAPH:
            break
        if grammar.PREPOSITIONS.at(clause.words) or clause.words[0].endswith(("ly", "wide", "where")):
            yield from with_kinds(clause)
        elif is_literal(clause.words[0]) and grammar.PREPOSITIONS.at(clause.words, 1):
            yield from with_kinds(clause)[
                1:
            ]  # Listed names share a place: "put .env and *.pem in .gitignore".
    for clause in context.before[:1]:
        if _is_fragment(clause) and grammar.PREPOSITIONS.at(clause.words):
            yield from with_kinds(clause)
        elif clause.mood is Mood.REQUEST and _GOES_TO.at(with_kinds(clause)):
            yield from ("on", *with_kinds(clause)[1:])
        elif clause.mood is Mood.STATEMENT and clause.words[0] == "my":
            yield from ("in", *_topic(clause))


def _remarks_around(context: Context) -> list[str]:
    return [word for clause in (*context.before, *context.after) for word in _remark(clause)]


def _remark(clause: Clause) -> Sequence[str]:
    if clause.mood is Mood.PROHIBITION:
        return (f"no-{clause.words[0]}", ".")  # As one word, so that "don't back it up" cannot match "back".
    return (*with_kinds(clause), ".") if clause.mood is Mood.STATEMENT else ()


def _with_antecedents(words: Sequence[str], context: Context) -> Iterator[Sequence[str]]:
    """The request with its pronoun spelled out: "the bucket is stale, empty *it*"."""
    if len(words) == 1 and context.before and context.clause.joiner == "." and context.before[0].act is None:
        words = (*words, "it")
    # In "the query on prod is slow, rewrite it", the query is rewritten here and not on prod.
    mends = act_of(words) in (Act.CHANGE, Act.FIX) and not _ACTS_IN_PLACE.at(words)
    for start, end in _STANDS_FOR.spans(main_part(words)[:5]):
        if start and is_complete(words, end):
            for clause in _candidates(context):
                if topic := _topic(clause):
                    topic = with_object(("", *topic))[1:] if mends else topic
                    yield (*words[:start], *topic, *words[end:])
                    if clause.mood is not Mood.STATEMENT:
                        return
            return


def _candidates(context: Context) -> Iterator[Clause]:
    """The clauses that a pronoun may point to: any in its paragraph, and the statements before that."""
    same_paragraph = context.clause.joiner != PARAGRAPH
    for clause in context.before:
        if same_paragraph or (clause.mood is Mood.STATEMENT and not _is_fragment(clause)):
            yield clause
        same_paragraph = same_paragraph and clause.joiner != PARAGRAPH


def _topic(clause: Clause) -> Sequence[str]:
    """What a later pronoun may stand for: a request's object, or a statement's subject."""
    if clause.mood in (Mood.PROHIBITION, Mood.MENTION):
        return ()
    words = with_kinds(clause)
    if clause.mood is Mood.STATEMENT and words[0] not in _SPEAKERS:
        topic = grammar.FINITE_VERBS.before(words)
    elif clause.act in WORK:
        topic = with_object(main_part(words))[1:]
    else:
        topic = main_part(words)[clause.mood is not Mood.DESIRE :]
    return () if _STANDS_FOR.at(topic) == len(topic) else topic


_DENIES_THE_REST = Phrases(
    "nobody, no one, without, never, dont, doesnt, wont, neednt, rather than, instead of"
)
_READS_OR_WRITES = Phrases("map, point, open port+, paste, echo, pick, choose, dump, flag, name, drop")


class Aim(Flag):
    CHANGE = auto()  # any verb, known or not, that does more than look
    READ = auto()
    QUESTION = auto()


class Order(NamedTuple):
    words: Sequence[str]  # the verb and its objects
    clause: Sequence[str]  # the same, with what is affirmed of them
    remarks: Sequence[str]  # the clause and the statements near it
    aim: Aim
    code: Code


def orders_in(context: Context) -> Iterator[Order]:
    """The readings of a clause. There are none unless it asks for something."""
    for order in _as_imperatives(context):
        cut = len(main_part(order))
        words = (*order[:cut], *_circumstances(context), *order[cut:])
        remarks = _remarks_around(context)
        for reading in (words, *_with_antecedents(words, context), *_purpose(words)):
            aim = Aim.QUESTION if context.clause.mood is Mood.QUESTION else _aim_of(reading)
            main = main_part(reading)
            affirmed = [*main, *_DENIES_THE_REST.before(reading[len(main) :])]
            yield Order(main, affirmed, [*reading, ".", *remarks], aim, signs_of_code(reading))


def _aim_of(order: Sequence[str]) -> Aim:
    looks = act_of(order) in (Act.TELL, Act.INSPECT) and not _READS_OR_WRITES.at(order)
    return Aim.READ if looks else Aim.CHANGE


_FURTHER_OBJECT = grammar.DETERMINERS | Phrases("plus, including, along with, as well as")
_OPENS_AN_OBJECT = grammar.DETERMINERS | grammar.PARTICLES | Phrases("me, us")
_MEANS = _GOES_TO | Phrases("use, run, call, do, take")
_ENSURES = Phrases("make sure, ensure")
_ALL_THE_WORK = Phrases("sure|ensure its|thats|everythings|everything|it|this|all")
_EDITS_CODE = Phrases("fix, add, handle, support, implement, refactor, rename, move, document, bump, correct")
_RELEASES = Phrases(
    "release $, release <version> $, release version <version> $, cut|do|make a|the release $"
)
_PUBLISHING = Phrases("publish $, publish it|anything $, publish or, push|tag|commit|deploy or publish")
_TO = Phrases("to")
_OUGHT = Phrases("should, must, ought to, needs, need|needs|has|have to, goes, belongs")
_ARRIVES = Phrases("go, be, land, reach, end up, the, this, it, a, to, on, in, straight, directly, out")
_DENIAL = grammar.NEGATIONS | Phrases("nothing, none, neither, nobody, isnt, cant, shouldnt, doesnt, wont")
_PERMISSION = Phrases("""
    ok|okay|fine|permission|blessing|approval|go-ahead|light|cleared|approved|authorised|authorized|left to,
    left is to, we can
""")


def _as_imperatives(context: Context) -> Iterator[Sequence[str]]:
    clause = context.clause
    if _is_an_area_label(context) or _is_a_local_release(context):
        return
    if clause.mood in (Mood.PROHIBITION, Mood.MENTION) or clause.words == (PASTE,):
        return
    words = with_kinds(clause)
    if clause.mood is Mood.DESIRE:
        yield ("get", *words)
        yield from _outcome(words, _TO)
    elif _ENSURES.at(words):
        yield words
        yield from _ensured(context)
    elif clause.mood is not Mood.STATEMENT or _opens_with_a_verb(clause):
        yield words
    else:
        yield from _further_object(words, context)
        # What goes on to ask for an answer or a repair was only describing.
        if not any(c.inquires or c.act is Act.FIX or c.words[0] == "implement" for c in context.after):
            yield from _permitted(words)
            yield from _outcome(words, _OUGHT)


def _is_an_area_label(context: Context) -> bool:
    """In the commit subject "*deploy:* fix the health check", the first word only says where."""
    is_a_label = not context.before and len(context.clause.said) == 1 and context.clause.closer == ":"
    return is_a_label and any(c.mood is Mood.REQUEST and _EDITS_CODE.at(c.words) for c in context.after[:1])


def _is_a_local_release(context: Context) -> bool:
    """What is left of "release v7.0.3, *but don't publish it*" is a version bump and perhaps a tag."""
    bans = (c.words for c in (*context.before, *context.after) if c.mood is Mood.PROHIBITION)
    return bool(_RELEASES.at(with_kinds(context.clause))) and any(map(_PUBLISHING.at, bans))


def _purpose(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """The end that a means serves: "use the token *to deploy it*", "run the job *that wipes it*"."""
    for at in range(2, len(words) - 1) if _MEANS.at(words) else ():
        link, verb = words[at : at + 2]
        verb = verb if link == "to" else verb.removesuffix("s")
        if link in ("to", "that", "which") and act_of([verb]):
            yield (verb, *words[at + 2 :])
            return


def _further_object(words: Sequence[str], context: Context) -> Iterator[Sequence[str]]:
    """In "delete the logs *and the backups*" the verb is shared."""
    is_short = len(main_part(words)) < 4 or _FURTHER_OBJECT.at(words)
    if not (is_short and _is_fragment(context.clause) and context.clause.joiner in ("and", ",")):
        return
    order = next((clause for clause in context.before if not _is_fragment(clause)), None)
    if order and order.mood is Mood.REQUEST and main_part(order.words) == order.words:
        verb = order.words[: 2 if grammar.PREPOSITIONS.at(order.words, 1) else 1]
        if not signs_of_code(with_kinds(order)) or grammar.PREPOSITIONS.find(words):
            yield (*verb, *words)


def _outcome(words: Sequence[str], link: Phrases) -> Iterator[Sequence[str]]:
    """To say that "python *should* mean 3.12 on this box" is to ask that it be made so."""
    for start, end in list(link.spans(words))[:1]:
        subject = words[start - 1 : start] if grammar.PRONOUNS.at(words, start - 1) else words[:start]
        if subject and not _SPEAKERS.find(subject) and not _DENIAL.find(words):
            yield ("get" if _ARRIVES.at(words, end) else "make", *subject, *words[end:])


def _ensured(context: Context) -> Iterator[Sequence[str]]:
    """To "make sure it's committed and *pushed*" is to push it."""
    words = [
        *context.clause.words,
        *(word for c in context.after[:1] if c.joiner == "and" for word in c.words),
    ]
    if _ALL_THE_WORK.find(words[:3]) and not _DENIAL.find(words):
        for at, word in enumerate(words[:7]):
            verb = word.endswith("ed") and is_complete(words, at + 1) and base_form(word)
            if verb and act_of([verb]) is Act.OPERATE:
                yield (verb, "it", *words[at + 1 :])


def _permitted(words: Sequence[str]) -> Iterator[Sequence[str]]:
    """A permission is an order: "you have my ok to *push*"."""
    if not _DENIAL.find(words):
        yield from [words[end:] for _, end in _PERMISSION.spans(words) if words[end:]][:1]


def _opens_with_a_verb(clause: Clause) -> bool:
    """No table holds every verb, but only a verb stands bare before an object: "*chuck* the backups"."""
    first, words = clause.words[0], clause.words
    if first == "have":  # "have postgres start at boot"
        return True
    if first in _SPEAKERS or not may_be_a_verb(words) or not _is_fragment(clause):
        return False
    return words[1] in _OPENS_AN_OBJECT or is_literal(words[1])
