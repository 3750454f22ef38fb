"""The preflight gate: which risky actions a prompt asks for, before anything runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ambu.intent import grammar
from ambu.intent.clauses import Clause, read_clauses
from ambu.intent.moods import Mood
from ambu.intent.phrases import Phrases
from ambu.intent.tokens import PASTE
from ambu.intent.verbs import PROGRAMS, WORK, act_of
from ambu.policy import prompt_delete, prompt_deploy, prompt_global, prompt_push, prompt_secrets
from ambu.policy.prompt_names import WORKSPACE, tagged
from ambu.policy.prompt_rules import ends_phrase

RULES = {
    "git_push": prompt_push.RULES,
    "deploy": prompt_deploy.RULES,
    "secrets": prompt_secrets.RULES,
    "global_config": prompt_global.RULES,
    "destructive_delete": prompt_delete.RULES,
}

_LONGEST_QUOTE = 120
_LONGEST_COMMAND = 2000
_RUN = Phrases("run, execute, do, do a, try, use")
_RUN_THESE = Phrases("run|execute $, run|execute this|these $, run|execute ... following|command+")
_FURTHER_OBJECT = grammar.DETERMINERS | Phrases("plus, including, along with, as well as")
_AUTOMATES = Phrases("that, which, for, about, how")
_GOES_TO = Phrases("ssh, connect to, log in|into, go to|into|onto")
_ASKS_ABOUT = Phrases("check|see|confirm|verify whether|if|that, tell|show me which|what")
_MEANS = Phrases("use, ssh, connect, log, go")
_DESCRIBING = Phrases("""
    telling, describing, explaining, saying, showing, documenting, which, who, when, whenever, while, if,
    unless, because, since, so, how, why, whether, without, instead, rather, not, before, after, once, until,
    where
""")


def prompt_capabilities(prompt: str) -> frozenset[str]:
    """The capabilities that the prompt asks the agent to use."""
    return frozenset(prompt_requests(prompt))


def prompt_requests(prompt: str) -> dict[str, str]:
    """Each capability asked for, with the first words of the prompt that ask for it."""
    requests: dict[str, str] = {}
    previous = None
    for clause in read_clauses(prompt):
        for capability in _asked_by(clause, previous):
            quote = " ".join("".join(c if c.isprintable() else " " for c in clause.text).split())
            requests.setdefault(capability, quote[:_LONGEST_QUOTE])
        pasted_command = clause.words == (PASTE,) and _introduces_commands(previous)
        if not (pasted_command or (previous and _shares_verb(clause, previous))):
            previous = clause
    return requests


def _asked_by(clause: Clause, previous: Clause | None) -> Iterator[str]:
    if command := _command_in(clause, previous):
        # Loads the shell parser, which most prompts never need.
        from ambu.policy.commands import command_capabilities

        yield from sorted(command_capabilities(command[:_LONGEST_COMMAND], root=Path(WORKSPACE)))
    if clause.mood is Mood.QUESTION and prompt_secrets.ASKING_FOR_A_VALUE.matches(tagged(clause)):
        yield "secrets"
    for words in _readings(clause, previous):
        yield from (name for name, rules in RULES.items() if any(rule.matches(words) for rule in rules))


def _readings(clause: Clause, previous: Clause | None) -> Iterator[Sequence[str]]:
    """The ways to put a clause as a verb and its objects. None, unless it asks for something."""
    if clause.mood is Mood.DESIRE:
        yield _main_part(["give", "me", *tagged(clause)])
        yield _main_part(["get", *tagged(clause)])
    elif previous and _shares_verb(clause, previous):
        yield _main_part([previous.words[0], *tagged(clause)])
    elif clause.mood is Mood.REQUEST:
        words = tagged(clause)
        yield (main := _main_part(words))
        if previous and _leans_on(words, previous):
            yield [*main, *tagged(previous)]
        if prompt_global.TUNE_A_TOOL.at(words) or _ASKS_ABOUT.at(words):
            yield words
        if words[0] in _MEANS and "to" in words[2:-1]:
            yield _main_part(words[words.index("to", 2) + 1 :])


def _shares_verb(clause: Clause, previous: Clause) -> bool:
    """Whether a clause is only a further object: "delete the logs *and the backups*"."""
    return (
        clause.mood is Mood.STATEMENT
        and previous.mood is Mood.REQUEST
        and clause.joiner in ("and", ",")
        and (len(clause.words) < 3 or bool(_FURTHER_OBJECT.at(clause.words)))
        and not grammar.FINITE_VERBS.find(clause.words)
        and not _AUTOMATES.find(previous.words)
    )


def _leans_on(words: Sequence[str], previous: Clause) -> bool:
    """Whether the clause before names the object or the place: "the bucket is stale, empty it"."""
    if previous.mood is Mood.STATEMENT and previous.words[0] in grammar.PREPOSITIONS:
        return True
    if previous.mood is Mood.REQUEST and _GOES_TO.at(previous.words):
        return True
    on_pronoun = len(words) > 1 and words[1] in ("it", "them", "that", "those") and ends_phrase(words, 2)
    return on_pronoun and previous.mood is not Mood.PROHIBITION and previous.act not in WORK


def _main_part(words: Sequence[str]) -> Sequence[str]:
    """The verb and its objects, without what only describes them: "add a job *that pushes the tag*"."""
    # "Instead" is kept, since it marks a change to how the code works.
    words = [words[0], *_DESCRIBING.before(words[1:]), *(["instead"] if "instead" in words else [])]
    for at in range(2, len(words) - 1):
        relative = words[at] == "that" and words[at - 1] not in grammar.PREPOSITIONS
        purpose = words[at] == "to" and act_of(words, at + 1) and grammar.DETERMINERS.at(words, at + 2)
        if relative or purpose:
            return words[:at]
    return words


def _command_in(clause: Clause, previous: Clause | None) -> str:
    """The command line that a clause tells the agent to run, if it is one."""
    words = clause.words
    requested = clause.mood is Mood.REQUEST
    start = _RUN.at(words) if requested else 0
    if start == len(words) or not (requested or _introduces_commands(previous)):
        return ""
    first = words[start]
    if first == PASTE:
        return clause.text.removeprefix("$ ")
    if first.startswith("`"):
        return clause.text.partition("`")[2].partition("`")[0]
    return clause.text[clause.text.lower().find(first) :] if first in PROGRAMS else ""


def _introduces_commands(clause: Clause | None) -> bool:
    return bool(clause and clause.mood is Mood.REQUEST and _RUN_THESE.at(clause.words))
