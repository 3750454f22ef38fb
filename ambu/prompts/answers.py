"""Verbs of work often ask only for an answer: "extract the key points", "draft a reply"."""

from collections.abc import Sequence

from ambu.prompts import grammar, topics
from ambu.prompts.clauses import Clause
from ambu.prompts.framing import REPORTS_BACK
from ambu.prompts.phrases import Phrases
from ambu.prompts.verbs import Act

# Things that are never part of a program.
_NOTIONS = Phrases("""
    judgement|judgment, verdict, primer, recap, briefing, overview, explanation, review, analysis, assessment,
    audit, critique, opinion+, advice, thoughts, idea+, rundown, walkthrough, diagnosis, understanding,
    insight+, guess, pros, eye+, hypothesis, theory, tldr, findings, concern+, risk+, assumptions, gotchas,
    reasons, basics, concepts, takeaways, highlights, gist, mystery, debate, dots, some light, knowledge,
    approach, tradeoffs|trade-offs, cause, suspects, effort, investigation, research, reasoning, weaknesses,
    key|main|weak|talking|first|second|third|last point+, big picture
""")
# Things that are delivered in the answer when someone asks to have them composed.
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
    table|matrix|chart comparing, explained
""")
# Whatever the verb, these leave the workspace as it is.
_LEAVES_NO_TRACE = Phrases("""
    paste|drop|put|post|write|dump|copy ... here $, in|into plain|simple|simpler|laymans words|terms,
    put|turn|convert ... in|into plain|simple english|language, my understanding|confusion|thinking|reasoning,
    my mental|question+, put ... on how|why|whether, youd change|fix|do, sort|group|order the|your findings,
    keep|leave ... as it|they|is, keep|leave ... unchanged|untouched|intact|alone, in principle,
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
_DOCUMENTS = Phrases("readme, changelog, docs, file, wiki, markdown, repo")
_END_OF_A_THING = grammar.SUBORDINATORS | grammar.PREPOSITIONS | grammar.AUXILIARIES


def object_of(words: Sequence[str]) -> Sequence[str]:
    """The noun phrase that the words open with."""
    return _END_OF_A_THING.before(words)


def only_answers(words: Sequence[str]) -> bool:
    """Whether an order, given from its verb on, is met by a reply alone."""
    verb, rest = words[0], words[1:]
    if _LEAVES_NO_TRACE.find(words):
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
    for at, word in enumerate(words):
        place = words[at + 1 : at + 3] if word in ("in", "into", "to", "as", "under", "at") else ()
        if _DOCUMENTS.find(place) or any(w.endswith((".md", ".rst", ".txt", "docs/")) for w in place):
            return True
    return False
