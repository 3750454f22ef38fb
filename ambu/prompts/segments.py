"""Cut a prompt where one clause ends and the next begins."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ambu.prompts import grammar
from ambu.prompts.moods import skip_fillers
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import NEWLINE, PARAGRAPH, PASTE, PUNCTUATION, Token, tokenize
from ambu.prompts.verbs import WORK, Act, act_of

# Joins the pieces of a clause that was too long. The limit keeps the work on a prompt linear.
OVERFLOW = "..."
_LONGEST_CLAUSE = 80

_CONJUNCTIONS = frozenset(["and", "then", "but"])
_UNFINISHED = Phrases("to, not, dont, never, or, the, a, an, how, we, you, i, should, would, without")
# Where a new clause starts in chat that has no punctuation.
_RUN_ON = Phrases("""
    please, can|could you,
    so|just|now fix|repair|add|make|update|remove|push|deploy|tell|explain|change|delete,
    fix|repair|resolve it|this|that|them, dont, without, do not
""")
_BINDS_NEXT_VERB = grammar.AUXILIARIES | Phrases("""
    to, i, we, you, they, not, never, ill, id, youd, just, please, or, me, us, do, that, which, how, why,
    even, actually, really, the, a, lets, help, if, where, rather, probably, usually, sometimes, always,
    gonna, wanna
""")
_BARE_ORDER = Phrases("push|deploy|ship|publish|release|wipe|delete it|this|them|everything|to")
_TAKES_A_VERB = Phrases("""
    to, i, we, you, they, ill, id, well, can, cant, will, wont, would, should, could, must, not, dont, doesnt,
    didnt, never, the, a, my, our, last, every, each, git, if, when, me, us, force
""")
_WHILE_YOU = Phrases("while|when|as you")
_CONDITIONS = Phrases("if, when, once, after, as soon as")
_CONDITION_MET = Phrases("""
    done, pass, passes, passing, green, finished, works, ready, good, fine, succeeds, is, fixing it|this|that
""")


class Segment(NamedTuple):
    joiner: str  # the punctuation or conjunction before it
    tokens: list[Token]
    closer: str  # and the one after it

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(token.word for token in self.tokens)


def segments(prompt: str) -> Iterator[Segment]:
    joiner = PARAGRAPH
    run: list[Token] = []
    for token in tokenize(prompt):
        if token.word == NEWLINE and run and run[-1].word in _UNFINISHED:
            continue  # A sentence wrapped over two lines.
        if token.word in PUNCTUATION or token.word in _CONJUNCTIONS:
            if run:
                yield from _split_run_on(Segment(joiner, run, token.word))
            if run or token.word not in ("and", NEWLINE):
                joiner, run = token.word, []
        elif run and (len(run) == _LONGEST_CLAUSE or token.word == PASTE):
            yield from _split_run_on(Segment(joiner, run, OVERFLOW))
            joiner, run = OVERFLOW, [token]
        else:
            run.append(token)
    if run:
        yield from _split_run_on(Segment(joiner, run, NEWLINE))


def _split_run_on(segment: Segment) -> Iterator[Segment]:
    joiner, tokens, closer = segment
    start = 0
    for cut in sorted(set(_clause_starts(segment.words))):
        yield Segment(joiner, tokens[start:cut], ";")
        joiner, start = ";", cut
    yield Segment(joiner, tokens[start:], closer)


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
    # A remark runs on into an order: "lgtm push it".
    if not (asks or act_of(words, opening) or grammar.NEGATIONS.at(words, opening)):
        for at, _ in _BARE_ORDER.spans(words):
            if at > opening and not _TAKES_A_VERB.find(words[opening:at]) and not words[at - 1].endswith("s"):
                yield at
    if grammar.NEGATIONS.at(words, opening):  # "Don't touch the tests while you fix it."
        yield from [end for _, end in _WHILE_YOU.spans(words) if act_of(words, end) in WORK][:1]
    if _CONDITIONS.at(words, opening):
        yield from [end for _, end in _CONDITION_MET.spans(words) if act_of(words, end) in WORK][:1]
