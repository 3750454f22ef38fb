"""Tell a request from a question, a ban or a symptom, looking at one clause alone."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise

from ambu.prompts import grammar
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import is_literal
from ambu.prompts.topics import ARTEFACTS
from ambu.prompts.verbs import PROGRAMS, WORK, Act, act_of, base_form, opens_with_a_noun

Words = tuple[str, ...]


class Mood(Enum):
    REQUEST = auto()  # "fix the parser", "could you fix it", "it needs fixing"
    WISH = auto()  # "I want to fix the parser": a request, unless the prompt goes on to ask about it
    DESIRE = auto()  # "I want a --json flag": no verb, only the thing wanted
    PROHIBITION = auto()  # "don't fix it"
    QUESTION = auto()
    STATEMENT = auto()
    MENTION = auto()  # a verb that is only spoken of: "explain how to build and *deploy it*"


_HELPERS = Phrases("help, help me|us, go, do")
_GOES_ON = Phrases("keep, continue, start, finish")  # "Keep digging" asks for what "dig" does.
_SUGGESTS = Phrases("consider, any chance of, is there any chance of, be open to")
_WONDERS = Phrases("could we be|have")  # "Could we have a race here?"
_THEN_A_VERB = Phrases("to, for you to")
_PEOPLE = Phrases("i, we, you, someone, somebody, anyone, me, us")
_IF_WE_HAD = Phrases("i|we had, there was|were|is")
_PEOPLE_COULD = Phrases("i|we|you|someone|somebody could|can|would|might")
_TO_KNOW = Phrases("see if|whether|what|why|how|where|which, have a|another ... look|think|read|chat")
_AVOIDS_A_FAULT = Phrases("avoid a|an|the")
_ONLY_A_FIX = Phrases("""
    just|only a|the ... fix, quick|minimal|small|urgent fix, a quick|minimal|small fix, bug fix needed
""")
_NAMES_OF_WORK = Phrases(
    "fix, patch, hotfix, rewrite, refactor, update, bump, cleanup, redeploy, push, deploy"
)
_DESTINATION = Phrases("live, on|onto|to|in|out ... origin|github|gitlab|remote|prod|production|staging")
_DOUBTS = Phrases("""
    no, nothing, none, not, dont, doesnt, never, if, whether, what, which, why, how, think+, say+, said, may,
    might, maybe, probably, wonder, guess, unsure
""")


def mood_and_core(words: Words) -> tuple[Mood, Words]:
    """The mood, and the words without politeness or negation. A request's verb is put first."""
    start = skip_fillers(words)
    core = words[start:]
    if not core:
        return Mood.STATEMENT, words
    if (length := grammar.NEGATIONS.at(core)) and not _AVOIDS_A_FAULT.at(core):
        return Mood.PROHIBITION, _verb_first(core[skip_fillers(core, length) :] or core)
    if wish := _wish(core):
        return wish
    if grammar.QUESTION_OPENERS.at(core):
        return Mood.QUESTION, core
    if request := _request(words, start):
        # A bare command line is as often pasted to be asked about.
        return Mood.WISH if request[0] in PROGRAMS else Mood.REQUEST, request
    return Mood.STATEMENT, core


def _wish(words: Words) -> tuple[Mood, Words] | None:
    """Read "we need to X", "it would be nice if X", "I want X" and "any chance of X"."""
    if (length := grammar.WISHES.at(words)) and not _WONDERS.at(words):
        return _wished_action(words[length:] or words)
    if (length := _SUGGESTS.at(words)) and words[length:] and words[length].endswith("ing"):
        return _wished_action(words[length:]) if base_form(words[length]) else None
    length = grammar.WOULD_BE_NICE.at(words)
    rest = words[length:]
    if length and (lead := _THEN_A_VERB.at(rest)) and rest[lead:]:
        return _wished_action(rest[lead:])
    if length and len(rest) > 1 and (rest[0] in ("if", "for") or words[length - 1] == "wish"):
        return _wished_state(rest[rest[0] in ("if", "for") :])
    if length := grammar.DESIRES.at(words):
        thing = words[length:] or words
        return (Mood.WISH, caused) if (caused := _caused(thing)) else (Mood.DESIRE, thing)
    return None


def _wished_action(words: Words) -> tuple[Mood, Words]:
    core = _verb_first(words[skip_fillers(words) :] or words)
    if core[0] in ("have", "see", "get") and core[1:] and act_of(core) not in WORK and not _TO_KNOW.at(core):
        return (Mood.WISH, ("provide", *core[1:])) if core[0] == "have" else (Mood.DESIRE, core[1:])
    return Mood.WISH, core


def _wished_state(words: Words) -> tuple[Mood, Words] | None:
    """A wish about the program asks for a change. One about people ("I wish I knew") does not."""
    passive = [base_form(word) or "" for before, word in pairwise(words) if before in ("be", "was", "were")]
    told = any(act_of([verb]) in (Act.TELL, Act.INSPECT) for verb in passive)  # "if this could be explained"
    if length := _PEOPLE_COULD.at(words):
        return _wished_action(words[length:] or words)
    if _IF_WE_HAD.at(words):
        return _wished_action(("have", *words[2:]))
    if _PEOPLE.at(words):
        return None
    return None if told else (Mood.WISH, ("make", *words))


def _verb_first(words: Words) -> Words:
    return (words[0] in ("have", "get") and _caused(words[1:])) or _uninflected(words)


def skip_fillers(words: Sequence[str], at: int = 0) -> int:
    """Where the clause proper starts, after "ok, could you please" and the like."""
    while True:
        if length := grammar.FILLERS.at(words, at):
            at += length
        elif len(words) > at + 2 and words[at] in ("in", "for", "under") and is_literal(words[at + 1]):
            at += 2
        elif (helper := _HELPERS.at(words, at)) and act_of(words, at + helper):
            at += helper
        elif act_of(words, at + 1) and words[at].endswith("ly") and not act_of(words, at):
            at += 1
        else:
            return at


def _request(words: Words, start: int) -> Words:
    core = words[start:]
    if core[0] in ("have", "get") and (caused := _caused(core[1:])):
        return caused
    if core[0] == "try" and len(core) > 1 and core[1].endswith("ing"):
        core = _uninflected(core[1:])
    elif _GOES_ON.at(core) and act_of(resumed := _uninflected(core[1:] or core)) in (Act.TELL, Act.INSPECT):
        core = resumed
    elif start and words[start - 1] in ("mind", "by", "at"):
        core = _uninflected(core)
    if act_of(core) and ("you" in words[:start] or not opens_with_a_noun(core)):
        return (*core, *_circumstances(words[:start]))
    if _ONLY_A_FIX.at(words) and not grammar.FINITE_VERBS.find(core):
        return words[words.index("fix") :]
    return _passive(core)


def _uninflected(words: Words) -> Words:
    return (base_form(words[0]) or words[0], *words[1:])


def _circumstances(fillers: Words) -> Iterator[str]:
    """The words before a verb that still matter: "permanently delete", "in ~/.zshrc add"."""
    for word in fillers:
        if word in ("permanently", "globally"):
            yield word
        elif is_literal(word):
            yield from ("in", word)


def _caused(words: Words) -> Words:
    """Turn "(I want) the tag pushed to origin" into "push the tag to origin"."""
    for at, word in enumerate(grammar.SUBORDINATORS.before(words[1:]), start=1):
        ends_phrase = at + 1 == len(words) or words[at + 1] in grammar.AFTER_A_NOUN
        verb = ends_phrase and not word.endswith("ing") and words[0] not in ("a", "an") and base_form(word)
        if verb and act_of([verb]) in WORK:
            return (verb, *words[:at], *words[at + 1 :])
    return ()


def _passive(words: Words) -> Words:
    """Turn "the job needs fixing" into "fix the job"."""
    for start, end in grammar.PASSIVE_LINKS.spans(words):
        subject, needed = words[:start], words[skip_fillers(words, end) :]
        if _DOUBTS.find(subject) or (words[end - 1] == "be" and "".join(needed[:1]).endswith("ing")):
            continue
        if not needed:
            return ("remove", *subject) if subject and words[-1] == "go" else ()
        if _DESTINATION.at(needed):
            return ("get", *subject, *needed)
        verb = needed[0] if needed[0] in _NAMES_OF_WORK else base_form(needed[0])
        if verb and act_of([verb]) in WORK:
            return (verb, *subject, *needed[1:])
        if words[start] == "needs" and len(needed) < 4 and needed[-1] in ARTEFACTS:
            return ("add", *needed, "to", *subject)
    return ()
