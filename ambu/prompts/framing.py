"""An order may only be the topic of what follows it: "Upgrade to Vue 3: what would break?"."""

from collections.abc import Sequence

from ambu.prompts.clauses import ASKS_FOR_A_VIEW, Clause
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
from ambu.prompts.topics import BUILDING
from ambu.prompts.verbs import WORK, Act

_OPINION_SOUGHT = ASKS_FOR_A_VIEW | Phrases("""
    thoughts, any thoughts|objections|downsides|risks|concerns, good|bad idea, what do you think|reckon, wdyt,
    do you agree, would|will|does that|this|it ... help|work|safe|enough|ok|okay|right|break,
    is that|this|it ... idea|wise|safe|worth|needed|sensible|feasible|possible|doable|realistic,
    which should|would|one, worth it, yes $, or not, sound good|right|reasonable, feasible, doable, how $,
    what are the|my|our risks|downsides|tradeoffs|options|steps, any ideas|suggestions|advice|tips,
    ideas|suggestions|advice|options $, what|how|where|who ... would|should, how much|long|hard|big|risky,
    what do you suggest|recommend|advise, whats involved|needed, whats the plan, what am i missing,
    which do you, is this|that ... right|correct, what breaks, should i|we, where do i|we, or is|would that|it
""")
_REAL_QUESTION = Phrases("what|how|where|who|why ... is|are|do|does|did|can|will, whats|wheres|hows the")
_ASKS_FOR_CONSENT = Phrases("""
    ok|okay|please|right|yeah|deal|cool|alright $, make|makes sense, got it, any questions, are you,
    can|could|will|would|wont you, is that ok|okay|clear, do you mind
""")
_ASKS_FOR_WORDS = Phrases("""
    tell|give|walk|talk|show|ask me|us, explain, describe, outline, estimate, suggest, propose, advise,
    recommend, summarise|summarize, discuss, assess, evaluate, compare, weigh, plan, think, make the case,
    list|sketch|map|lay ... what|which|steps|options|risks|blockers|affected|approach|plan,
    show|review|trace it|this|them, show the diff|patch|steps, your opinion|thoughts|advice|take|view,
    a|an|the plan|estimate|explanation|opinion|outline|steps|cause, ideas, advice, suggestions
""")
_STILL_TO_DO = Phrases("""
    youd, would, itd, should, steps, approach, plan, options, involve+, estimate, effort, pros
""")
_LOOKS_INTO = Phrases("""
    find, look up|into, research, analyse|analyze, audit, investigate, review, check|see whether|if,
    list ... that
""")
_NAMES_A_CHANGE = Phrases("review|summarise|summarize|explain|is this|that commit|pr|mr")
# Text that explaining or describing is the change to: "improve the help text: describe each flag".
_HOLDS_WORDS = Phrases("message+, text, docs, readme, comment+, docstring+, section, command, :")
_INSTEAD = Phrases("just, only, first, instead, for now, before you")
_SECOND_THOUGHTS = Phrases("""
    scratch that, actually no|dont|wait, no $, i mean, or rather, never mind, nevermind, on second thought+,
    not now|today|yet $, before you do|change|touch anything
""")
# What is asked for once the work is done: "add it and tell me what you changed".
REPORTS_BACK = Phrases("""
    changed, did, done, found, was, were, went, broke, fixed, added, afterwards, after, when, once, if,
    took, how to use|run|call|test, you change|do, at the end, final, too, in a|the pr|comment|commit
""")


def framed(clauses: Sequence[Clause]) -> Sequence[Clause]:
    """The clauses, with orders made mere mentions when what follows them asks for words instead."""
    orders = [at for at, clause in enumerate(clauses) if clause.mood is Mood.REQUEST and clause.act in WORK]
    if not orders or not _wants_words(clauses[orders[-1]], clauses[orders[-1] + 1 :], alone=len(orders) == 1):
        return clauses
    return [
        clause._replace(mood=Mood.MENTION) if clause.mood is Mood.REQUEST and clause.act in WORK else clause
        for clause in clauses
    ]


def _wants_words(order: Clause, rest: Sequence[Clause], *, alone: bool) -> bool:
    if not rest:
        return False
    if rest[-1].mood is Mood.QUESTION and _weighs_the_order(rest[-1], order):
        return True
    hesitant = (order.closer == "?" and "you" not in order.said) or (
        "or" in order.words and len(rest[0].words) == 1
    )
    in_doubt = hesitant or any(_SECOND_THOUGHTS.at(c.said) for c in rest)
    if in_doubt and any(c.inquires and not REPORTS_BACK.find(c.said) for c in rest):
        return True
    if any(_NAMES_A_CHANGE.at(c.words) and c.joiner not in ("and", "then") for c in rest):
        return True
    if alone and _is_heading(order, rest[0]):
        return True
    return any(
        _INSTEAD.find(clause.said) or (alone and clause.joiner == "." and _STILL_TO_DO.find(clause.words))
        for clause in rest
        if _asks_for_words(clause)
    )


def _weighs_the_order(question: Clause, order: Clause) -> bool:
    asked = question.closer == "?" or question.words[0] not in ("should", "which", "yes")
    about_a_cause = order.act is Act.FIX and "why" in question.words
    return bool(asked and _OPINION_SOUGHT.at(question.words)) and not about_a_cause


def _is_heading(order: Clause, following: Clause) -> bool:
    joiner, words = following.joiner, following.words
    if joiner not in (":", "-", ",", "(") or _ASKS_FOR_CONSENT.at(following.said):
        return False
    if following.mood is Mood.QUESTION:
        return order.act is not Act.FIX and (following.closer == "?" or bool(_REAL_QUESTION.at(words)))
    if _HOLDS_WORDS.find(order.words):
        return False
    if joiner in (":", "-") and order.act is not Act.FIX and _LOOKS_INTO.at(words):
        return order.words[0] not in BUILDING  # "Add tests: check whether it sorts" says what to add.
    plainly = joiner == ":" or (joiner == "-" and order.act is not Act.FIX)
    return _asks_for_words(following) and (plainly or bool(_STILL_TO_DO.find(words)))


def _asks_for_words(clause: Clause) -> bool:
    asks = clause.mood in (Mood.REQUEST, Mood.DESIRE) and clause.joiner not in ("and", "then")
    return asks and bool(_ASKS_FOR_WORDS.at(clause.words)) and not REPORTS_BACK.find(clause.said)
