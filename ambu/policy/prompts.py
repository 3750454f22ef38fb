"""The preflight gate: which risky actions a prompt asks for, before anything runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import regex

from ambu.intent import grammar
from ambu.intent.clauses import Clause, Mood, is_statement, read_clauses
from ambu.intent.phrases import Phrases
from ambu.intent.tokens import PASTE, is_literal
from ambu.intent.verbs import Act, act_of
from ambu.policy.prompt_rules import ASKING_FOR_A_VALUE, PROGRAMS, RULES, Rule

_LONGEST_QUOTE = 120
_ANY_WORKSPACE = Path("/workspace")
_RUN = Phrases("run, execute, do, do a, try, use")
_DESCRIBING = Phrases("""
    telling, describing, explaining, saying, showing, documenting, which, who, when, whenever, while, if, unless,
    because, since, so, how, why, whether, without, instead, rather, not, before, after, once, until, where
""")
_KINDS = {
    "<secret-file>": r"(.*/)?(\.env(\.(?!example|sample|template|dist)[\w.]+)?|\.netrc|\.pgpass|id_[a-z\d]+sa"
    r"|id_ed25519|credentials(\.json)?|secrets?(\.enc)?\.(ya?ml|json|env|toml)|shadow|.*\.(pem|key|p12))",
    "<git-url>": r"git@.*|.*\w\.git|(origin|upstream)/.*",
    "<dotfile>": r"(~|\$home)/\..*|/(etc|usr|library)/.*|\.?(bashrc|zshrc|zprofile|zshenv|bash_profile|gitconfig|vimrc)"
    r"|\.profile",
    "<outside>": r"(~|\$home|\.\.|/(var|srv|home|users|mnt|opt|data|media|volumes))(/.*)?|s3://.*",
    "<data>": r"(\./)?(data|uploads|backups?|storage)/|\.git/?|.*\.(db|sqlite3?)",
    "<deploy-script>": r"(.*/)?(deploy|release|publish)[\w-]*\.sh",
    "<version>": r"v?\d+(\.\d+)+\S*|v\d+",
}
_SECRET_ENDINGS = ("_secret", "_key", "_token", "_password", "_pass", "database_url")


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
        if clause.words != (PASTE,) or not (previous and previous.act is Act.RUN):
            previous = clause
    return requests


def _asked_by(clause: Clause, previous: Clause | None) -> Iterator[str]:
    if command := _command_in(clause, previous):
        # Loads the shell parser, which most prompts never need.
        from ambu.policy.commands import command_capabilities

        yield from sorted(command_capabilities(command, root=_ANY_WORKSPACE))
    if clause.mood is Mood.QUESTION and _matches(ASKING_FOR_A_VALUE, _tagged(clause)):
        yield "secrets"
    if clause.mood is Mood.DESIRE:
        words = ["give", "me", *_tagged(clause)]
    elif clause.mood in (Mood.REQUEST, Mood.WISH):
        words = _tagged(clause)
    else:
        return
    readings = [_main_part(words)]
    if previous and previous.mood is not Mood.PROHIBITION and _refers_back(words):
        readings.append([*readings[0], *_tagged(previous)])
    if "to" in words[2:] and words[0] in ("use", "ssh", "connect", "log", "go"):
        readings.append(_main_part(words[words.index("to", 2) + 1 :] or words))
    for capability, rules in RULES.items():
        if any(_matches(rule, reading) for rule in rules for reading in readings):
            yield capability


def _matches(rule: Rule, words: Sequence[str]) -> bool:
    if not rule.verbs.at(words) or (rule.unless and rule.unless.find(words)):
        return False
    if rule.cue and not rule.cue.find(words):
        return False
    return not rule.thing or any(
        end == len(words)
        or words[end] in grammar.AFTER_A_NOUN
        or is_literal(words[end])
        or words[end - 1][0] == "<"
        for start, end in rule.thing.spans(words)
        if start
    )


def _refers_back(words: Sequence[str]) -> bool:
    """Whether the object is a pronoun, as in "the bucket is stale, empty it"."""
    return (
        len(words) > 1
        and words[1] in ("it", "them", "that", "those")
        and (len(words) == 2 or words[2] in grammar.AFTER_A_NOUN)
    )


def _main_part(words: Sequence[str]) -> Sequence[str]:
    """The verb and its objects, without what only describes them: "add a job *that pushes the tag*"."""
    words = [words[0], *_DESCRIBING.before(words[1:])]
    for at in range(2, len(words) - 1):
        relative = words[at] == "that" and words[at - 1] not in grammar.PREPOSITIONS
        purpose = words[at] == "to" and act_of(words, at + 1) and grammar.DETERMINERS.at(words, at + 2)
        if relative or purpose:
            return words[:at]
    return words


def _tagged(clause: Clause) -> list[str]:
    return [_tag(word.strip("`\"'"), clause.text) or word for word in clause.words]


def _tag(word: str, typed: str) -> str:
    if not word or len(word) > _LONGEST_QUOTE or not (is_literal(word) or word.endswith("rc")):
        return ""
    if word.endswith(_SECRET_ENDINGS) and word.upper() in typed:
        return "<secret-name>"
    return next((kind for kind, pattern in _KINDS.items() if regex.fullmatch(pattern, word)), "")


def _command_in(clause: Clause, previous: Clause | None) -> str:
    """The command line that a clause tells the agent to run, if it is one."""
    words = clause.words
    told_to_run = bool(previous and previous.mood is Mood.REQUEST and previous.act is Act.RUN)
    if words == (PASTE,):
        return clause.text.removeprefix("$ ") if told_to_run else ""
    start = _RUN.at(words) if clause.mood is Mood.REQUEST else 0
    if clause.mood not in (Mood.REQUEST, Mood.STATEMENT) or start == len(words):
        return ""
    first = words[start]
    quoted = first[0] == "`"
    if not (quoted or first in PROGRAMS) or (not start and is_statement(words)):
        return ""
    typed = clause.text[clause.text.lower().find(first) :]
    return typed.split("`")[1] if quoted and "`" in typed else typed
