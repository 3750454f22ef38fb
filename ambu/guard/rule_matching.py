"""Matching commands against tables of rules, one rule a line.

    npm|pnpm publish        the program, then its leading subcommands; `|` separates alternatives
    aws * delete-*          `*` is a wildcard within one word
    az ... delete           `...` stands for any number of words
    docker build --push     an option that must be there, anywhere (`-f` is also found in `-rf`)
    gh api +DELETE          a word that must be there, anywhere
    git clean !-n           an option or a word that must not be there
    heroku config $         no further operand may follow

An indented line goes on from the one before. Options before a subcommand are passed over, with their values.
Case matters only in options.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from itertools import pairwise

import regex

from ambu.guard.rules import deploy, destructive_delete, git_push, global_config, secrets
from ambu.guard.rules.programs import PLAIN_WORDS

TABLES = {
    "git_push": git_push.RULES,
    "deploy": deploy.RULES,
    "secrets": secrets.RULES,
    "global_config": global_config.RULES,
    "destructive_delete": destructive_delete.RULES,
}
_DRY_RUN_OPTIONS = {"--help", "--dry-run", "--dryrun", "--dry", "--what-if", "--preview-only"}
_DRY_RUN_OPTIONS |= {"--dry-run=client", "--dry-run=server", "--dry-run=true"}
_ALIASES = {"aws-cdk": "cdk", "firebase-tools": "firebase", "netlify-cli": "netlify", "awscli": "aws"}


@dataclass(frozen=True)
class Rule:
    programs: str
    subcommands: tuple[str, ...]
    required: tuple[str, ...]
    forbidden: tuple[str, ...]

    def matches(self, args: Sequence[str]) -> bool:
        if not self._has_subcommands(args):
            return False
        words = {spelling for word in args for spelling in _spellings(word)}
        return all(any(_fits(word, pattern) for word in words) for pattern in self.required) and not any(
            _fits(word, pattern) for pattern in self.forbidden for word in words
        )

    def _has_subcommands(self, args: Sequence[str]) -> bool:
        """In `kubectl -n web apply`, `web` may be a value or a subcommand, so both readings are tried."""
        steps = (*self.subcommands, "...")
        reached, may_be_value = {0}, False
        for word in args:
            if word.startswith(("-", "+")):
                may_be_value = "=" not in word and word != "--"
                continue
            advanced = set(reached) if may_be_value else set()
            for index in reached:
                if steps[index] == "...":
                    advanced.add(index)
                    index += 1
                if index < len(self.subcommands) and steps[index] != "$" and _fits(word, steps[index]):
                    advanced.add(index + 1)
            if not advanced:
                return False
            reached, may_be_value = advanced, False
        return any(steps[index:] in {("...",), ("$", "...")} for index in reached)


def is_dry_run(args: Sequence[str]) -> bool:
    """Whether an option such as `--dry-run` or `--help` keeps the command from doing anything."""
    messages = {value for option, value in pairwise(args) if option in {"-m", "--notes"}}
    return not (_DRY_RUN_OPTIONS - messages).isdisjoint(args)


def does_nothing(args: Sequence[str]) -> bool:
    """As `is_dry_run`, for a program with subcommands. To `rm` or `mv`, `help` is a file like any other."""
    return tuple(args) in {("--version",), ("-h",), ("version",)} or "help" in args[:1] or is_dry_run(args)


def table_capabilities(program: str, args: Sequence[str]) -> set[str]:
    return {capability for capability, table in TABLES.items() if matches(table, program, args)}


def matches(table: str, program: str, args: Sequence[str]) -> bool:
    return any(rule.matches(args) for rule in _rules_for(table, _ALIASES.get(program, program)))


def all_rules() -> list[Rule]:
    return [rule for table in TABLES.values() for rule in rules_of(table)]


@cache
def rules_of(table: str) -> tuple[Rule, ...]:
    joined = regex.sub(r"\n +(\|)?", lambda match: match[1] or " ", table)
    return tuple(_rule(line) for line in joined.splitlines() if line and not line.startswith("#"))


@lru_cache(maxsize=4096)
def _rules_for(table: str, program: str) -> list[Rule]:
    return [
        rule
        for rule in rules_of(table)
        if (program not in PLAIN_WORDS if rule.programs == "*" else _fits(program, rule.programs))
    ]


def _rule(line: str) -> Rule:
    programs, *words = line.split()
    return Rule(
        programs,
        subcommands=tuple(word for word in words if not word.startswith(("!", "-", "+"))),
        required=tuple(word.removeprefix("+") for word in words if word.startswith(("-", "+"))),
        forbidden=tuple(word[1:] for word in words if word.startswith("!")),
    )


def _spellings(word: str) -> list[str]:
    """`--method=GET` also counts as its two halves, and `-rf` as `-r` and `-f`."""
    if word.startswith("--"):
        return [word, *word.split("=", 1)]
    if word.startswith("-"):
        return [word, *(f"-{letter}" for letter in word[1:6].partition("=")[0])]
    return [word]


def _fits(word: str, pattern: str) -> bool:
    exact, wild = _alternatives(pattern)
    word = word if word.startswith("-") else word.lower()
    return word in exact or any(fnmatchcase(word, choice) for choice in wild)


@cache
def _alternatives(pattern: str) -> tuple[frozenset[str], tuple[str, ...]]:
    choices = [choice if choice.startswith("-") else choice.lower() for choice in pattern.split("|")]
    return frozenset(choices), tuple(choice for choice in choices if "*" in choice)
