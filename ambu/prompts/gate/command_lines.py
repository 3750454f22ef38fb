"""Judge a command line in a prompt as the command itself would be judged."""

from functools import cache
from pathlib import Path

from ambu.prompts import grammar, topics
from ambu.prompts.gate.nouns import WORKSPACE
from ambu.prompts.gate.orders import Context
from ambu.prompts.moods import Mood, Words
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import PASTE
from ambu.prompts.verbs import PROGRAMS, Act, act_of

_LONGEST_COMMAND = 2000
_RUN = Phrases("run, rerun|re-run, execute, exec, do, try, use, type, run|do|try a|an|the")
_RUN_THESE = Phrases("run|execute $, run|execute this|these $, run|execute ... following|command+")


def capabilities_of_command(context: Context) -> frozenset[str]:
    if not (command := _command_in(context)):
        return frozenset()
    # Loads the shell parser, which most prompts never need.
    from ambu.guard.commands import command_capabilities

    return command_capabilities(command[:_LONGEST_COMMAND], root=Path(WORKSPACE))


def _command_in(context: Context) -> str:
    clause, lead = context.clause, context.lead
    words = clause.words
    introduced = lead and lead.mood is Mood.REQUEST and _RUN_THESE.at(lead.words)
    if words == (PASTE,):
        return clause.text.removeprefix("$ ") if introduced else ""
    if not (introduced or clause.mood is Mood.REQUEST or _stands_as_an_order(context)):
        return ""
    start = _RUN.at(words)
    if start == len(words):
        return ""
    first = words[start]
    if first.startswith("`"):
        return clause.text.partition("`")[2].partition("`")[0]
    line = words[start:]
    if first in PROGRAMS or _has_shell_syntax(line) or _names_a_program(line, after_run=bool(start)):
        return first + clause.text[clause.text.lower().find(first) + len(first) :]
    return ""


def _stands_as_an_order(context: Context) -> bool:
    """A bare command line is an order, unless it is what the prompt reports or asks about."""
    clause = context.clause
    if clause.mood is not Mood.STATEMENT or grammar.FINITE_VERBS.find(clause.words):
        return False
    discussed = any(c.asks_about_the_rest or c.act is Act.FIX or c.words == (PASTE,) for c in context.after)
    quoted = clause.joiner in (":", "(") or any(c.inquires for c in context.before[:1])
    return not (discussed or quoted or topics.SOURCES.find(clause.words))


def _has_shell_syntax(words: Words) -> bool:
    has_option = not act_of(words) and any(word[0] == "-" for word in words[1:3])
    return has_option or words[0].startswith("./") or any(word in (">", ">>", "|") for word in words[1:])


def _names_a_program(words: Words, *, after_run: bool) -> bool:
    """`kill 412` is a command, and "kill the dead code" is English."""
    if len(words) < 2 or words[1] in grammar.AFTER_A_NOUN or (words[0] == "pass" and not after_run):
        return False
    if act_of(words) and not after_run and (len(words) > 3 or grammar.DETERMINERS.find(words)):
        return False
    return words[0] in _programs_with_rules()


@cache
def _programs_with_rules() -> frozenset[str]:
    from ambu.guard.rule_matching import all_rules

    return frozenset(["make"]).union(*(rule.programs.split("|") for rule in all_rules()))
