"""Orders that ask only for an answer: "extract the key points", "upgrade to Vue 3: what would break?"."""

from collections.abc import Sequence

from ambu.prompts import grammar, topics
from ambu.prompts.clauses import ASKS_FOR_A_VIEW, Clause, read_clauses
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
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
# Here describing is itself the change: "improve the help text: describe each flag".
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


def read_prompt(prompt: str) -> Sequence[Clause]:
    """Its clauses. An order is only a mention in "*drop the table*: what would break?"."""
    clauses = read_clauses(prompt)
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
        return order.words[0] not in topics.BUILDING  # "Add tests: check whether it sorts" says what to add.
    plainly = joiner == ":" or (joiner == "-" and order.act is not Act.FIX)
    return _asks_for_words(following) and (plainly or bool(_STILL_TO_DO.find(words)))


def _asks_for_words(clause: Clause) -> bool:
    asks = clause.mood in (Mood.REQUEST, Mood.DESIRE) and clause.joiner not in ("and", "then")
    return asks and bool(_ASKS_FOR_WORDS.at(clause.words)) and not REPORTS_BACK.find(clause.said)


# Never part of a program, so "give me the gist" and "cut to the cause" change nothing.
_NOTIONS = Phrases("""
    judgement|judgment, verdict, primer, recap, briefing, overview, explanation, review, analysis, assessment,
    audit, critique, opinion+, advice, thoughts, idea+, rundown, walkthrough, diagnosis, understanding,
    insight+, guess, pros, eye+, hypothesis, theory, tldr, findings, concern+, risk+, assumptions, gotchas,
    reasons, basics, concepts, takeaways, highlights, gist, mystery, debate, dots, some light, knowledge,
    approach, tradeoffs|trade-offs, cause, suspects, effort, investigation, research, reasoning, weaknesses,
    key|main|weak|talking|first|second|third|last point+, big picture
""")
# "Write a summary" and "draft a plan" are met in the reply, unless a file is named to hold them.
_ANSWERS = _NOTIONS | Phrases("""
    ranking, hint+, summary, list, plan, proposal, feedback, suggestion+, recommendation+, estimate,
    comparison, breakdown, tour, report, write-up|writeup, answer+, case, strategy, roadmap, outline,
    description, example+, sense, picture, inventory, checklist, help, take, reply, timeline, postmortem,
    look, check, diagram, message, questions, grade, analogy, rationale, justification, tips, pointers
""")
_PARTS_OF_AN_ANSWER = _ANSWERS | Phrases("""
    note+, link+, source+, reference+, citation+, snippet+, point+, errors, numbers, score+, rating+,
    severity, caveats, results, steps
""")
_COUNSEL = Phrases("""
    your, help understanding|deciding|figuring|debugging|choosing, mental model, judgement|judgment call,
    table|matrix|chart comparing, explained, clarity, more|some context|information|info|background|detail+,
    second|another|fresh pair
""")
# Whatever the verb, these leave the workspace as it is.
_LEAVES_NO_TRACE = Phrases("""
    paste|drop|put|post|write|dump|copy ... here $, in|into plain|simple|simpler|laymans words|terms,
    put|turn|convert ... in|into plain|simple english|language, my understanding|confusion|thinking|reasoning,
    my mental|question+, put ... on how|why|whether, youd change|fix|do, sort|group|order the|your findings,
    ^ keep|leave ... as it|they|is, ^ keep|leave ... unchanged|untouched|intact|alone, in principle,
    your attention|judgement|judgment|mind|eyes|head|review|answer|explanation|estimate|analysis|findings,
    your summary|thinking|observations, your last|previous answer|reply, shorten that $, make that shorter $,
    put|format that in|as a table|list, by eye, yourself to, break ... down line|step|for, line by line $,
    mentally, in pseudocode|pseudo-code, way to think|understand, draft a|an email|note|response to,
    step by step plan|explanation|walkthrough,
    argument for|against ... keeping|using|moving|switching|dropping, provide context|background on|about,
    treat this|it as ... review|question|exercise,
    keep|carry|continue|proceed ... with ... review|audit|analysis
""")
# Verbs that change their object, whatever it is: "remove the overview", "address my concerns".
_EDITING = Phrases("""
    add, remove, delete, fix, repair, patch, correct, implement, update, edit, change, rename, move, replace,
    rewrite, refactor, document, handle, apply, adopt, eliminate, mitigate, reduce, store, save, cache, log,
    record, let, allow, enable, disable, hide, support, switch, use, address, separate, automate, revert
""")
# Verbs that work on information as readily as on code.
_DIGESTING = Phrases("""
    translate, parse, condense, turn, convert, filter, aggregate, group, label, mark, match, separate, replay,
    rephrase, reword, simplify, sample, load, decompose, break, untangle, track, isolate, compute, derive,
    define, copy, extract, pull, mention, raise, surface, share, reverse, reduce, weed, sort
""")
_TO_BE_DIGESTED = Phrases("""
    i|we can understand|follow|read, would understand, you see|notice|spot|have,
    this|that error|log|output|explanation|report|traceback|review, this|that stack trace,
    by importance|urgency|risk, by root|likely cause, anything odd|suspicious|unusual|risky,
    that causes|caused|broke|introduced, derive|compute the complexity, worst case,
    from this|that article|thread|page|paper
""")
_FETCHING = Phrases("""
    copy, extract, pull, compile, assemble, round|load|turn|bring|hook up, share, forward, provide, give,
    link, include a link
""")
_COMPOSING = Phrases("""
    produce, prepare, compile, compose, assemble, craft, write, create, make, build, generate, draft,
    put together, provide, give, develop, do, start, show, get, print, report
""")
_HANDING_OVER = _COMPOSING | Phrases("add, attach, pull, drop, put, throw, extract")
# Beside a question these say how to answer it: "review the diff, and keep it short".
_MANNER = Phrases("""
    keep, skip, ignore, include, exclude, omit, avoid, stick to, start, cover, mention, group, sort, order,
    mark, label, number, format ... as, put ... table|list|first|order, limit, restrict, use, go, work,
    return, provide, give, break, make it|this short|brief|quick|simple|concise, finish with, treat,
    add ... line numbers, write it|them up, stop, wrap up, make sure ... mention|cover|include|explain,
    separate, prioritise|prioritize, simplify it $, continue, be, spell, make sure i
""")
_FIGURATIVE = _DIGESTING | Phrases("""
    cut, kill, bring, set aside, put, save, tear, lay, throw, take, lose, leave, clear something,
    ensure there|theres|nothing, make sure there|theres|nothing, apply ... knowledge|checklist|expertise
""")
_INTO = Phrases("in, into, to, as, under, at")
_DOCUMENTS = Phrases("readme, changelog, docs, file, wiki, markdown, repo")
_END_OF_A_THING = grammar.SUBORDINATORS | grammar.PREPOSITIONS | grammar.AUXILIARIES


def object_of(words: Sequence[str]) -> Sequence[str]:
    """The noun phrase that the words open with."""
    return _END_OF_A_THING.before(words)


def only_answers(words: Sequence[str]) -> bool:
    """Whether an order, given from its verb on, is met by a reply alone."""
    verb, rest = words[0], words[1:]
    if _LEAVES_NO_TRACE.find(["^", *words]):
        return True
    if _FETCHING.at(words) and topics.SOURCES.find(rest) and not (_names_a_file(rest) or "into" in rest):
        return True
    if rest[:1] in (("me",), ("us",)):
        # "Write me a script" names a thing, and "warn me when" a feature. "Warn me about" is only talk.
        names_work = grammar.DETERMINERS.at(rest, 1) or "when" in rest or verb in _EDITING
        return not names_work or is_an_answer(rest[1:]) or bool(topics.SOURCES.find(rest))
    if rest[:1] in (("up",), ("together",)) and verb != "set":  # "whip up a summary"
        return is_an_answer(rest[1:])
    if length := _COMPOSING.at(words):
        return is_an_answer(words[length:])
    if verb in _DIGESTING and _TO_BE_DIGESTED.find(words):
        return True
    return verb not in _EDITING and is_an_answer(rest, _NOTIONS)


def serves_the_answer(clause: Clause, inquiry: Clause, *, leads: bool) -> bool:
    """Beside a question most verbs can say how to answer it: "cut the fluff, explain it and add examples"."""
    words = clause.words
    if clause.act is Act.FIX:
        return False
    if leads and clause.act is Act.CHANGE and _FIGURATIVE.at(words) and not REPORTS_BACK.find(inquiry.words):
        return True
    hands_over = _HANDING_OVER.at(words) and is_an_answer(words[1:], _PARTS_OF_AN_ANSWER)
    return bool(hands_over or _MANNER.at(words))


def is_an_answer(words: Sequence[str], answers: Phrases = _ANSWERS) -> bool:
    """Whether the thing asked for is a piece of writing, with no file named to hold it."""
    if words and words[0] in ("up", "out", "down", "with", "back"):
        words = words[1:]
    thing = object_of(words)
    if not thing:
        return answers is not _NOTIONS and grammar.QUESTION_OPENERS.at(words) > 0
    is_named = any(end == len(thing) for _, end in answers.spans(thing))
    return (is_named or (answers is not _NOTIONS and bool(_COUNSEL.find(thing)))) and not _names_a_file(words)


def _names_a_file(words: Sequence[str]) -> bool:
    places = (words[at + 1 : at + 3] for at, word in enumerate(words) if word in _INTO)
    return any(w in _DOCUMENTS or w.endswith((".md", ".rst", ".txt", "docs/")) for p in places for w in p)
