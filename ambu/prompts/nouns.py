"""Many verbs are nouns too. In doubt they are taken for nouns, which ask for no change."""

from collections.abc import Sequence

from ambu.prompts import grammar, topics
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import is_literal
from ambu.prompts.verbs import PROGRAMS, Act, act_of

_SYMPTOM_SETTING = Phrases("on, from, in, of, at, everywhere, again, during")
_DESCRIBES_AN_OBJECT = Phrases("failed, failing, broken, stuck, dropped, crashed, hung, wrong, blank, red")
_INFINITIVE = Phrases("to always|never")
_NAMES_A_CONTROL = Phrases("add to, add|remove button|link|endpoint throws|crashes|fails|returns|hangs|broke")
_PREDICATE = Phrases("""
    broke, fails, caused, took, went, looks, looked, sounds, sounded, needs, passed, worked,
    command|step|script|job|task|button fails|hangs|crashes|segfaults|throws|exits
""")
_MISBEHAVES = Phrases("""
    isnt, doesnt, wont, gives, takes, makes, misses, stopped, keeps, fails, throws, stalls, eats, puts, hides,
    mangles, loses, hangs $, crashes on|when|with, greyed|grayed out, is blank|empty|broken|slow|missing
""")
_ADVERBS = Phrases("twice, itself, nothing, too, forever, only, no, every, randomly")
# With a verb before them these name a kind of writing: "upgrade guide", "refactor ideas".
_WRITINGS = Phrases("""
    guide+, notes, instructions, stats, blockers, docs, documentation, reference, tutorial+, idea+,
    suggestion+, option+, strategy+, plan, path, advice, tips, question+, review, proposal, estimate,
    best practice+, pros, risks, thoughts, history, semantics, walkthrough, behaviour|behavior, overview,
    candidates, opportunities
""")
_AUTHORING = Phrases("""
    add, write, create, generate, draft, update, fix, remove, delete, improve, rewrite, edit, implement, make,
    build, move, rename, translate, publish, deploy, document, support, expose, validate, sort, parse, change,
    set
""")
_NO_OBJECT = Phrases("of, no, nothing")  # "change of plan", "create no files"


def opens_with_a_noun(words: Sequence[str]) -> bool:
    """Whether a first word that could be a verb is not one, as in "build fails on main"."""
    first = words[0]
    if grammar.AUXILIARIES.at(words, 2) and words[1] in grammar.NOUN_LIKE:  # "dry run was fine"
        return True
    if _NO_OBJECT.at(words, 1) and first not in ("dispose", "make", "replace"):
        return True
    if len(words) == 1 or words[1] == "please":  # "link please"
        return first in grammar.NOUN_LIKE and act_of(words) is Act.CHANGE and first not in _AUTHORING
    subject = grammar.SUBORDINATORS.before(grammar.DETERMINERS.before(_INFINITIVE.before(words[1:])))
    if _names_a_writing(words, subject) or _reports_a_symptom(words, subject):
        return True
    if first in grammar.SELDOM_VERBS and _SYMPTOM_SETTING.find(subject[1:]):
        return not (words[1] in grammar.PREPOSITIONS or is_literal(words[1]))
    if first in grammar.NOUN_LIKE or first in PROGRAMS:
        if len(subject) > 1 and subject[0] in _DESCRIBES_AN_OBJECT and subject[1] not in grammar.AFTER_A_NOUN:
            subject = subject[1:]  # "retry failed uploads"
        compound = range(2, len(grammar.PREPOSITIONS.before(subject)) + 1)
        return bool(grammar.FINITE_VERBS.find(subject)) or any(_is_finite(words, at) for at in compound)
    if first in ("add", "remove") and (grammar.AUXILIARIES.find(subject) or _NAMES_A_CONTROL.at(words)):
        return True
    return bool(grammar.AUXILIARIES.at(subject) or (first != "fix" and _PREDICATE.at(subject)))


def _reports_a_symptom(words: Sequence[str], subject: Sequence[str]) -> bool:
    """A feature may be named after any verb: "convert to PDF *mangles* accents"."""
    return (
        act_of(words) is not Act.FIX
        and words[0] not in ("make", "ensure")
        and bool(_MISBEHAVES.find(subject))
    )


def _names_a_writing(words: Sequence[str], subject: Sequence[str]) -> bool:
    if act_of(words) in (Act.TELL, Act.INSPECT, Act.RUN) or words[0] in _AUTHORING or not subject:
        return False
    compound = grammar.PREPOSITIONS.before(subject)
    if _WRITINGS.at(compound[-1:]):
        return not any(word in ("to", "into", "with") for word in words[len(compound) + 1 :][:1])
    return words[0] in grammar.NOUN_LIKE and words[-1] == "docs" and "in" not in words


def _is_finite(words: Sequence[str], at: int) -> bool:
    """Whether a word agrees with the noun before it as only a verb does: "save dialog *opens* twice"."""
    word, plural_subject = words[at], words[at - 1].endswith("s")
    following = words[at + 1] if at + 1 < len(words) else ""
    has_object = following in ("a", "an", "the", "my", "our") or following in _ADVERBS
    if plural_subject:
        return has_object and bool(act_of([word]))
    if word.endswith("ed"):
        return following in ("", "on", "after", "again", "since") and word != "needed"
    stem = word.removesuffix("s")
    is_only_a_verb = bool(act_of([stem])) and stem not in grammar.NOUN_LIKE and stem not in topics.ARTEFACTS
    goes_on = bool(following) and following not in grammar.AFTER_A_NOUN
    return stem != word and (has_object or (is_only_a_verb and goes_on))
