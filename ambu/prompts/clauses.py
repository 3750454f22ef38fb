"""Cut a prompt into clauses, and give each the mood that it has in its context."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ambu.prompts import grammar
from ambu.prompts.moods import Mood, Words, mood_and_core, skip_fillers
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import BULLET, NEWLINE, PARAGRAPH, PASTE, PUNCTUATION, Token, is_literal, tokenize
from ambu.prompts.topics import ARTEFACTS
from ambu.prompts.verbs import WORK, Act, act_of

# Joins the pieces of a clause that was too long. The limit keeps the work on a prompt linear.
_OVERFLOW = "..."
_LONGEST_CLAUSE = 80

_CONJUNCTIONS = frozenset(["and", "then", "but"])
_UNFINISHED = Phrases("to, not, dont, never, or, the, a, an, how, we, you, i, should, would, without")
# Where a new clause starts in chat that has no punctuation.
_RUN_ON = Phrases("""
    please, can|could you,
    so|just|now fix|repair|add|make|update|remove|push|deploy|tell|explain|change|delete, so we,
    fix|repair|resolve it|this|that|them, dont, without, do not
""")
_BINDS_NEXT_VERB = grammar.AUXILIARIES | Phrases("""
    to, i, we, you, they, not, never, ill, id, youd, just, please, or, me, us, do, that, which, how, why,
    even, actually, really, the, a, lets, help, if, where, rather, probably, usually, sometimes, always,
    gonna, wanna
""")
_GIVES_A_REASON = Phrases("to, in order to, for, since, because, as, now that")
_WHILE_YOU = Phrases("while|when|as you")
_CONDITIONS = Phrases("if, when, once, after, as soon as")
_CONDITION_MET = Phrases("""
    done, pass, passes, passing, green, finished, works, ready, good, fine, succeeds, is, fixing it|this|that
""")


class _Segment(NamedTuple):
    joiner: str  # the punctuation or conjunction before it
    tokens: list[Token]
    closer: str  # and the one after it

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(token.word for token in self.tokens)


def _segments(prompt: str) -> Iterator[_Segment]:
    joiner = PARAGRAPH
    run: list[Token] = []
    for token in tokenize(prompt):
        if token.word == NEWLINE and run and run[-1].word in _UNFINISHED:
            continue  # A sentence wrapped over two lines.
        if token.word in PUNCTUATION or token.word in _CONJUNCTIONS:
            if run:
                yield from _split_run_on(_Segment(joiner, run, token.word))
            if run or token.word not in ("and", NEWLINE):
                joiner, run = token.word, []
        elif run and (len(run) == _LONGEST_CLAUSE or token.word == PASTE):
            yield from _split_run_on(_Segment(joiner, run, _OVERFLOW))
            joiner, run = _OVERFLOW, [token]
        else:
            run.append(token)
    if run:
        yield from _split_run_on(_Segment(joiner, run, NEWLINE))


def _split_run_on(segment: _Segment) -> Iterator[_Segment]:
    joiner, tokens, closer = segment
    start = 0
    for cut in sorted(set(_clause_starts(segment.words))):
        yield _Segment(joiner, tokens[start:cut], ";")
        joiner, start = ";", cut
    yield _Segment(joiner, tokens[start:], closer)


def _clause_starts(words: Sequence[str]) -> Iterator[int]:
    opening = skip_fillers(words)
    asks = grammar.QUESTION_OPENERS.at(words, opening)
    for at, _ in _RUN_ON.spans(words):
        if at <= opening or words[at - 1] in _BINDS_NEXT_VERB or skip_fillers(words, at) == len(words):
            continue
        if words[at] in ("dont", "do"):
            # In "the buttons don't work" the negation has a subject, and forbids nothing.
            if not asks and (not words[at - 1].endswith("s") or "anything" in words[at:]):
                yield at
        elif words[at] in ("please", "can", "could", "without") or not (
            asks
            or act_of(words, opening) is Act.TELL
            or "whether" in words
            or "if" in words[opening + 1 : at]
        ):
            yield at
    if _GIVES_A_REASON.at(words):  # "To support tabs we need to rewrite the lexer."
        yield from [at for at, _ in grammar.WISHES.spans(words) if at > 2 and words[at] == "we"][:1]
    if grammar.NEGATIONS.at(words, opening):  # "Don't touch the tests while you fix it."
        yield from [end for _, end in _WHILE_YOU.spans(words) if act_of(words, end) in WORK][:1]
    if _CONDITIONS.at(words, opening):
        yield from [end for _, end in _CONDITION_MET.spans(words) if act_of(words, end) in WORK][:1]


class Clause(NamedTuple):
    mood: Mood
    act: Act | None
    words: Words  # from the verb on, without politeness or negation
    text: str  # as typed
    joiner: str  # the punctuation or conjunction before it
    closer: str  # and the one after it
    said: Words  # every word, in the order typed

    @property
    def inquires(self) -> bool:
        """Whether the clause asks for an answer."""
        asks = self.mood in (Mood.REQUEST, Mood.WISH) and self.act in (Act.TELL, Act.INSPECT)
        return asks or self.mood is Mood.QUESTION

    @property
    def asks_about_the_rest(self) -> bool:
        """True of "git push: what does it do?", but not of "git push, *then* show me the log"."""
        return self.inquires and (self.mood is Mood.QUESTION or self.joiner != "then")


_COMMIT_TYPES = {
    **dict.fromkeys(["fix", "bugfix", "hotfix"], Act.FIX),
    **dict.fromkeys(
        ["feat", "feature", "chore", "maint", "refactor", "docs", "test", "tests", "perf"], Act.CHANGE
    ),
}
# After "don't push,", "deploy it" may be banned too, but "please deploy it" is not.
_ADDRESS = Phrases("please, can|could|would|will you, go ahead, just, now, only, simply")
_ASKS_A_PREFERENCE = Phrases("would you ... or|anything|rather|ever|differently")
_BARE_FIX = Phrases("fix $, fix|repair|resolve it|this|that|them")
_INTRODUCES_MATERIAL = Phrases("""
    steps, repro, reproduce, says, said, reads, message, output, log+, comment+, plan, proposal, options,
    question, q, hypothetical, experiment, rfc, wrote, suggested, suggests, suggestion+, idea+, error,
    warning, commit+, title, tried, did, ran, runs
""")
_BANS_A_LIST = Phrases("dont $, do not $, never $, do ... following|these, out of scope, off limits")
_HYPOTHETICAL = Phrases("""
    how|whether|where|when|what to, how|whether|where|why|when|if i|we|you|they|users|people|one, would,
    should, could, youd, effort|cost|work|time|risk|idea|approach|proposal to, before|after i|we, supposed to,
    way+|plan|steps|need+|take+|safe|possible|options|order|worth to
""")
_HOW_TO = Phrases("how, should|can|could|do|would i|we, is it")
_AUTOMATION = Phrases("""
    script|workflow|job|target|task|command|hook|action|step|pipeline to|that|which,
    button|endpoint|function|helper|flag to|that|which, how to,
    telling|reminding|letting|lets|allows|allow|let ... users|people|admins|them
""")
ASKS_FOR_A_VIEW = Phrases(
    "pros $, cons $, your thoughts|opinion|take|view, opinions $, trade-offs|tradeoffs $"
)
_GOES_AHEAD = Phrases("you can|may|should go ahead $")
_WE_WANT = Phrases("we need|should|must|have|also, it|would|itd ... be ... to|if")
PROGRAMS_DO_TOO = Phrases(
    "show, display, print, send, report, flag, export, call, verify|check ... when|before"
)
_TO_US = Phrases("me, us, what, why, how, where, which, whether, out")
_NEWS = Phrases("update|edit $")
_NARRATIVE = Phrases(
    "i, ill, im, we, were, they, user+, people, customer+, to, will, can, cant, should, must"
)


@lru_cache(maxsize=1)  # The router and the gate read the same prompt in turn.
def read_clauses(prompt: str) -> tuple[Clause, ...]:
    clauses: list[Clause] = []
    listed_as = None
    for segment in _segments(prompt):
        clause = _read(segment, prompt)
        if clauses:
            listed_as = _mood_of_list(clauses[-1], clause, listed_as)
            if clause.mood in (Mood.REQUEST, Mood.WISH) and not _ADDRESS.at(segment.words):
                clause = clause._replace(mood=listed_as or _mood_after(clauses[-1], clause) or clause.mood)
        clauses.append(clause)
    wish = Mood.MENTION if any(clause.asks_about_the_rest for clause in clauses) else Mood.REQUEST
    return tuple(
        clause._replace(mood=wish if clause.act in WORK else Mood.REQUEST)
        if clause.mood is Mood.WISH
        else clause
        for clause in clauses
    )


def _read(segment: _Segment, prompt: str) -> Clause:
    words = segment.words
    text = prompt[segment.tokens[0].start : segment.tokens[-1].end].strip()
    label = words[0].partition("(")[0]
    if words[1:] in ((), ("request",)) and label in _COMMIT_TYPES and segment.closer in (":", "!"):
        return Clause(Mood.REQUEST, _COMMIT_TYPES[label], (label, ":"), text, segment.joiner, ":", words)
    mood, core = mood_and_core(words)
    is_a_label = segment.joiner == ":" and len(words) == 1  # "listen tcp: *bind*: address in use"
    if segment.closer == ":" and (is_a_label or _NEWS.at(words)):
        mood = Mood.STATEMENT
    if _ASKS_A_PREFERENCE.at(words):
        mood = Mood.QUESTION
    elif segment.closer == "?" and not _ADDRESS.at(words):
        # "Fix the typo?" is a request, and "fix or rewrite?" is not.
        doubtful = "or" in words or (words[0] in grammar.NOUN_LIKE and not grammar.DETERMINERS.at(words, 1))
        if mood in (Mood.STATEMENT, Mood.DESIRE) or (mood is not Mood.PROHIBITION and doubtful):
            mood = Mood.QUESTION
    elif mood is Mood.STATEMENT and ASKS_FOR_A_VIEW.at(core):
        mood = Mood.QUESTION
    elif mood is Mood.STATEMENT and segment.closer == ":" and core[0] == "new" and len(core) < 4:
        mood = Mood.DESIRE if core[-1] in ARTEFACTS else mood
    elif core[0] == "which" and segment.joiner == ",":
        mood = Mood.STATEMENT
    elif mood is Mood.REQUEST and core[-1] in ("myself", "ourselves"):
        mood = Mood.MENTION
    act = None if mood in (Mood.STATEMENT, Mood.QUESTION, Mood.DESIRE) else act_of(core)
    if mood is Mood.WISH and _WE_WANT.at(words) and PROGRAMS_DO_TOO.at(core) and not _TO_US.at(core, 1):
        act = Act.CHANGE  # "We need to show the price" is a feature, and "show the price" is a question.
    return Clause(mood, act, core, text, segment.joiner, segment.closer, words)


def _mood_of_list(previous: Clause, clause: Clause, so_far: Mood | None) -> Mood | None:
    """What a heading makes of the items after its colon: "review this plan: drop the table"."""
    if clause.joiner not in (BULLET, ":", ",", "and", "then") or _BARE_FIX.at(clause.words):
        return None
    opens = clause.joiner == ":" or (clause.joiner == BULLET and previous.joiner != BULLET)
    if so_far or not opens:
        return so_far
    if previous.mood in (Mood.PROHIBITION, Mood.STATEMENT) and _BANS_A_LIST.at(previous.words):
        return Mood.PROHIBITION
    if previous.act in WORK or previous.mood is Mood.PROHIBITION:
        # "feat: purge old records" describes what the code should do.
        return Mood.MENTION if previous.words == ("feat", ":") else None
    return Mood.MENTION if previous.inquires or _INTRODUCES_MATERIAL.find(previous.words[-3:]) else None


def _mood_after(previous: Clause, clause: Clause) -> Mood | None:
    """A verb joined to the clause before it may share that clause's negation, doubt or subject."""
    if clause.joiner == _OVERFLOW:
        return Mood.MENTION
    if clause.joiner not in ("and", ",") or clause.act not in WORK or _GOES_AHEAD.find(previous.words):
        return None
    words = clause.words
    bare = len(words) == 1 or words[1] in ("or", "nor")
    on_pronoun = not bare and words[1] in grammar.PRONOUNS and len(words) < 4
    if previous.mood is Mood.PROHIBITION:
        shares_object = clause.joiner == "and" and len(previous.words) == 1
        return Mood.PROHIBITION if bare or shares_object or ("or" in words and not on_pronoun) else None
    if previous.mood is Mood.WISH and not previous.inquires:
        return Mood.WISH
    if previous.mood is Mood.REQUEST and previous.act in WORK:
        return Mood.MENTION if _AUTOMATION.find(previous.words) and not on_pronoun else None
    return Mood.MENTION if _is_talked_about(previous, clause, bare=bare, on_pronoun=on_pronoun) else None


def _is_talked_about(previous: Clause, clause: Clause, *, bare: bool, on_pronoun: bool) -> bool:
    """Whether a verb belongs to the topic of the clause before: "explain how to build and *deploy it*"."""
    by_and = clause.joiner == "and"
    supposed = bool(_HYPOTHETICAL.find(previous.words))
    investigates = previous.act is Act.INSPECT
    if clause.act is Act.FIX:
        return supposed and by_and and not investigates
    if previous.mood is Mood.MENTION:
        return True
    if previous.mood is Mood.QUESTION:
        return by_and or bare or bool(_HOW_TO.at(previous.words))
    if (
        supposed
        and (by_and or bare or (previous.act is Act.TELL and "how" in previous.words))
        and not (investigates and on_pronoun)
    ):
        return True
    if previous.mood is Mood.STATEMENT:
        return by_and and bool(_NARRATIVE.find(previous.words))
    # A list of things to look at: "review the create and update handlers".
    verb, *rest = clause.words
    has_object = not bare and (rest[0] in grammar.AFTER_A_NOUN or is_literal(rest[0]))
    could_be_noun = verb in grammar.NOUN_LIKE and not (bare and clause.act is Act.OPERATE)
    return previous.inquires and len(previous.words) > 1 and could_be_noun and not has_object
