"""Read a prompt as clauses, each with a mood and, if it asks for something, its verb first."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ambu.intent import grammar
from ambu.intent.phrases import Phrases
from ambu.intent.tokens import BULLET, NEWLINE, PARAGRAPH, PUNCTUATION, Token, is_literal, tokenize
from ambu.intent.verbs import Act, act_of, base_form


class Mood(Enum):
    REQUEST = auto()  # "fix the parser", "could you fix it", "it needs fixing"
    WISH = auto()  # "I want to fix the parser"
    DESIRE = auto()  # "I want a --json flag": no verb, only the thing wanted
    PROHIBITION = auto()  # "don't fix it"
    QUESTION = auto()
    STATEMENT = auto()
    MENTION = auto()  # a verb that is only spoken of: "explain how to build and *deploy it*"


class Clause(NamedTuple):
    mood: Mood
    act: Act | None
    words: tuple[str, ...]  # from the verb on, without politeness or negation
    text: str  # as typed
    joiner: str  # the punctuation or conjunction before it


class _Segment(NamedTuple):
    joiner: str
    tokens: list[Token]
    closer: str


_CONJUNCTIONS = frozenset(["and", "then", "but"])
_COORDINATORS = frozenset(["and", ","])
_LONGEST_CLAUSE = 80
# Where a new request starts in chat that has no punctuation.
_RUN_ON = Phrases("""
    please, can|could you, so|just|now fix|repair|add|make|update|remove|push|deploy|tell|explain|change|delete,
    fix|repair|resolve it|this|that|them, dont|without, do not
""")
_BINDS_NEXT_VERB = grammar.AUXILIARIES | Phrases("""
    to, i, we, you, they, not, never, ill, id, youd, just, please, or, me, us, do, that, which, how, why, even,
    actually, really, the, a, lets, help, if, where
""")
_CONDITIONS = Phrases("if, when, once, after, as soon as")
_CONDITION_MET = Phrases(
    "done, pass, passes, passing, green, finished, works, ready, good, fine, succeeds, is"
)
_HYPOTHETICAL = Phrases("""
    how|whether|where|when|what to, how|whether|where|why|when|if i|we|you|they|users|people|one, would, should,
    could, youd, way+|plan|steps|need+|take+|safe|possible|options|order|worth to, before|after i|we, supposed to
""")
_AUTOMATION = Phrases("""
    script|workflow|job|target|task|command|button|endpoint|hook|action|step|pipeline|function|helper|option|flag
    to|that|which, how to, telling|reminding|letting|lets|allows|allow|let ... users|people|admins|them
""")
_INTRODUCES_MATERIAL = Phrases("""
    steps, repro, reproduce, says, said, reads, message, output, log+, comment+, plan, proposal, options, wrote,
    suggested, suggests, suggestion+, idea+, error, warning, commit+, title, changelog
""")
_COMMIT_TYPES = {
    **dict.fromkeys(["fix", "bugfix", "hotfix"], Act.FIX),
    **dict.fromkeys(["feat", "feature", "chore", "refactor", "docs", "test", "tests", "perf"], Act.CHANGE),
}
_NAMES_OF_WORK = Phrases(
    "fix, patch, hotfix, rewrite, refactor, update, bump, cleanup, redeploy, push, deploy"
)
_WORK = (Act.FIX, Act.CHANGE, Act.STYLE, Act.OPERATE)


@lru_cache(maxsize=1)  # The router and the gate read the same prompt in turn.
def read_clauses(prompt: str) -> tuple[Clause, ...]:
    clauses: list[Clause] = []
    quoting = False
    for segment in _segments(prompt):
        clause = _read(segment, prompt)
        if clauses and not _is_direct(segment):
            listed = segment.joiner in (BULLET, ":", ",", "and", "then")
            quoting = listed and (quoting or _introduces_material(clauses[-1], segment, prompt))
            if clause.mood is Mood.REQUEST:
                clause = clause._replace(mood=Mood.MENTION if quoting else _mood_after(clauses[-1], clause))
        clauses.append(clause)
    if any(clause.mood is Mood.QUESTION or clause.act in (Act.TELL, Act.INSPECT) for clause in clauses):
        return tuple(c._replace(mood=Mood.MENTION) if _is_background(c) else c for c in clauses)
    return tuple(c._replace(mood=Mood.REQUEST) if c.mood is Mood.WISH else c for c in clauses)


def is_statement(words: Sequence[str]) -> bool:
    """Whether the first word belongs to the subject of a later verb, as in "build fails on main"."""
    subject = grammar.SUBORDINATORS.before(grammar.DETERMINERS.before(words[1:]))
    if words[0] in grammar.NOUN_LIKE or not act_of(words):
        return bool(grammar.FINITE_VERBS.find(subject))
    if words[0] in ("add", "remove"):
        return bool(grammar.AUXILIARIES.find(subject))
    return bool(grammar.AUXILIARIES.at(subject))


def _is_background(clause: Clause) -> bool:
    return clause.mood is Mood.WISH and clause.act in _WORK


def _segments(prompt: str) -> Iterator[_Segment]:
    joiner = PARAGRAPH
    run: list[Token] = []
    for token in tokenize(prompt):
        if token.word in PUNCTUATION or token.word in _CONJUNCTIONS:
            if run:
                yield from _split_run_on(_Segment(joiner, run, token.word))
            if run or token.word not in ("and", NEWLINE):
                joiner, run = token.word, []
        elif len(run) < _LONGEST_CLAUSE:
            run.append(token)
        else:
            yield from _split_run_on(_Segment(joiner, run, ","))
            joiner, run = ",", [token]
    if run:
        yield from _split_run_on(_Segment(joiner, run, NEWLINE))


def _split_run_on(segment: _Segment) -> Iterator[_Segment]:
    joiner, tokens, closer = segment
    words = [token.word for token in tokens]
    opening = _skip_fillers(words, 0)
    cuts = [at for at, _ in _RUN_ON.spans(words) if at > opening and words[at - 1] not in _BINDS_NEXT_VERB]
    if grammar.QUESTION_OPENERS.at(words, opening):
        cuts = [at for at in cuts if words[at] in ("please", "can", "could", "without")]
    elif _CONDITIONS.at(words, opening):
        cuts += [end for _, end in _CONDITION_MET.spans(words) if act_of(words, end) in _WORK][:1]
    start = 0
    for cut in sorted(set(cuts)):
        if _skip_fillers(words, cut) < len(words) and not _negates_a_symptom(words, cut):
            yield _Segment(joiner, tokens[start:cut], ";")
            joiner, start = ";", cut
    yield _Segment(joiner, tokens[start:], closer)


def _negates_a_symptom(words: Sequence[str], at: int) -> bool:
    """In "the buttons don't change" the negation has a subject, and forbids nothing."""
    return words[at] in ("dont", "do") and words[at - 1].endswith("s")


def _skip_fillers(words: Sequence[str], at: int) -> int:
    while True:
        if length := grammar.FILLERS.at(words, at):
            at += length
        elif len(words) > at + 2 and words[at] in ("in", "for", "under") and is_literal(words[at + 1]):
            at += 2
        elif (helper := _HELP.at(words, at)) and act_of(words, at + helper):
            at += helper
        else:
            return at


_HELP = Phrases("help, help me|us, go, do")


def _read(segment: _Segment, prompt: str) -> Clause:
    words = tuple(token.word for token in segment.tokens)
    text = prompt[segment.tokens[0].start : segment.tokens[-1].end].strip()
    label = words[0].partition("(")[0]
    if len(words) == 1 and label in _COMMIT_TYPES and segment.closer in (":", "!"):
        return Clause(Mood.REQUEST, _COMMIT_TYPES[label], (label, ":"), text, segment.joiner)
    mood, core = _mood_and_core(words)
    if mood is not Mood.PROHIBITION and segment.closer == "?" and not _is_direct(segment):
        choice = "or" in words or mood is not Mood.REQUEST
        mood = Mood.QUESTION if choice and mood is not Mood.WISH else mood
    act = None if mood in (Mood.STATEMENT, Mood.QUESTION, Mood.DESIRE) else act_of(core)
    return Clause(mood, act, core, text, segment.joiner)


def _mood_and_core(words: tuple[str, ...]) -> tuple[Mood, tuple[str, ...]]:
    start = _skip_fillers(words, 0)
    core = words[start:]
    if not core:
        return Mood.STATEMENT, words
    for openers, mood in ((grammar.NEGATIONS, Mood.PROHIBITION), (grammar.WISHES, Mood.WISH)):
        if length := openers.at(core):
            rest = core[_skip_fillers(core, length) :] or core
            return mood, (base_form(rest[0]) or rest[0], *rest[1:])
    if length := grammar.DESIRES.at(core):
        wanted = _with_verb_first(core[length:])
        return (Mood.WISH, wanted) if wanted else (Mood.DESIRE, core[length:] or core)
    if grammar.QUESTION_OPENERS.at(core):
        return Mood.QUESTION, core
    if core[0] in ("have", "get") and (caused := _with_verb_first(core[1:])):
        return Mood.REQUEST, caused
    if "mind" in words[:start] or words[start - 1 : start] == ("try",):
        core = (base_form(core[0]) or core[0], *core[1:])
    if act_of(core) and not is_statement(core):
        return Mood.REQUEST, core
    passive = _passive_request(core)
    return (Mood.REQUEST, passive) if passive else (Mood.STATEMENT, core)


def _with_verb_first(words: tuple[str, ...]) -> tuple[str, ...]:
    """Turn "the tag pushed to origin" into "push the tag to origin"."""
    for at, word in enumerate(grammar.SUBORDINATORS.before(words[1:]), start=1):
        ends_phrase = at + 1 == len(words) or words[at + 1] in grammar.AFTER_A_NOUN
        verb = ends_phrase and not word.endswith("ing") and words[0] not in ("a", "an") and base_form(word)
        if verb and act_of([verb]) in _WORK:
            return (verb, *words[:at], *words[at + 1 :])
    return ()


def _passive_request(words: tuple[str, ...]) -> tuple[str, ...]:
    """Turn "the job needs fixing" into "fix the job"."""
    for start, end in grammar.PASSIVE_LINKS.spans(words):
        subject = words[:start]
        if end == len(words) or _DOUBTS.find(subject):
            continue
        verb = words[end] if words[end] in _NAMES_OF_WORK else base_form(words[end])
        if verb and act_of([verb]) in _WORK:
            return (verb, *subject, *words[end + 1 :])
    return ()


_DOUBTS = Phrases("""
    no, nothing, none, not, dont, doesnt, never, if, whether, what, which, why, how, think+, say+, said, may, might
""")


def _is_direct(segment: _Segment) -> bool:
    """Whether the words address the agent, whatever came before them."""
    return bool(_ADDRESS.at([token.word for token in segment.tokens[:3]]))


_ADDRESS = Phrases("please, can|could|would|will you, go ahead")


def _introduces_material(previous: Clause, segment: _Segment, prompt: str) -> bool:
    """Whether a colon leads to something shown for comment: "review this plan: drop the table"."""
    if segment.joiner not in (":", BULLET) or previous.act in _WORK or previous.mood is Mood.PROHIBITION:
        return False
    if segment.joiner == BULLET and previous.joiner == BULLET:
        return False
    asks = previous.mood is Mood.QUESTION or previous.act in (Act.TELL, Act.INSPECT)
    return asks or bool(_INTRODUCES_MATERIAL.find(previous.words[-3:]))


def _mood_after(previous: Clause, clause: Clause) -> Mood:
    """A verb joined to the clause before it shares that clause's negation, doubt or subject."""
    if clause.joiner not in _COORDINATORS:
        return Mood.REQUEST
    words, by_and = clause.words, clause.joiner == "and"
    bare = len(words) == 1 or words[1] in ("or", "nor")
    on_pronoun = not bare and words[1] in grammar.PRONOUNS and len(words) < 4
    shares_object = by_and and act_of(previous.words[-1:]) is not None
    if previous.mood is Mood.PROHIBITION:
        listed = bare or (len(previous.words) == 1 and shares_object) or ("or" in words and not on_pronoun)
        return Mood.PROHIBITION if listed and clause.act in _WORK else Mood.REQUEST
    if clause.act not in _WORK:
        return Mood.REQUEST
    if previous.mood is Mood.WISH:
        return Mood.WISH
    if previous.mood is Mood.REQUEST and previous.act in _WORK:
        return Mood.MENTION if _AUTOMATION.find(previous.words) and not on_pronoun else Mood.REQUEST
    supposed = bool(_HYPOTHETICAL.find(previous.words))
    if clause.act is Act.FIX and not (supposed and by_and and previous.act is not Act.INSPECT):
        return Mood.REQUEST
    if previous.mood in (Mood.QUESTION, Mood.MENTION):
        return Mood.MENTION if by_and or bare or previous.mood is Mood.MENTION else Mood.REQUEST
    if supposed and by_and and not (previous.act is Act.INSPECT and on_pronoun):
        return Mood.MENTION
    if previous.mood is Mood.STATEMENT and by_and and _NARRATIVE.find(previous.words):
        return Mood.MENTION
    has_object = not bare and (words[1] in grammar.DETERMINERS or words[1] in grammar.PREPOSITIONS)
    if words[0] in grammar.NOUN_LIKE and not has_object and shares_object and len(previous.words) > 1:
        return Mood.MENTION
    return Mood.REQUEST


_NARRATIVE = Phrases("i, ill, im, we, were, they, user+, people, customer+, to, will, can, cant")
