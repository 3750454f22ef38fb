"""What `make` would run, read from the text: even `make -n` runs parts of a Makefile.

Every target counts as out of date. Make's built-in rules are left out, since they only compile.
"""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import regex

from ambu.shell.arguments import split_arguments
from ambu.shell.invocation import UNKNOWN, unknown
from ambu.shell.make_variables import TooLarge, Variables, split_outside_references, stem_of

MAKE_OPTIONS = "-C --directory -f --file --makefile -I -o -W"
_MOST_USES_OF_A_RECIPE = 100  # Compiling 5,000 files shows no more than compiling 100.
_LONGEST_CHAIN = 3
_NAME = r"(?:[^\s:#=$?+!]|\$\([^()]*\))+"
_ASSIGNMENT = rf"(?s)\s*((?:(?:export|override|private)\s+)*)({_NAME})\s*(:{{0,3}}=|[?+!]=)\s*(.*)"
_CONDITIONAL = r"(?s)(else\b)?\s*(?:if(n?)(eq|def)\b\s*(.*))?"


@dataclass
class MakeRun:
    folder: str
    commands: list[tuple[str, str]] = field(default_factory=list)
    """Each target, with one line of its recipe as shell code. `$(shell)` has no target."""
    makefiles: list[str] = field(default_factory=list)
    """All that it reads, and the included ones that it would read if they were there."""


@dataclass
class _Rule:
    prerequisites: list[str]
    recipe: list[str]
    stem: str = ""


def read_make(
    args: Sequence[str],
    read: Callable[[str], str],
    glob: Callable[[str], list[str]],
    environment: Mapping[str, str],
) -> MakeRun:
    """`read` and `glob` take paths as seen from where make starts. What cannot be told is `unknown()`."""
    given = split_arguments(args, MAKE_OPTIONS)
    run = MakeRun(posixpath.normpath(posixpath.join(".", *given.values("-C --directory"))))
    goals = [word for word in given.operands if "=" not in word and not word.isdecimal()]  # As in `-j 4`.

    def wildcard(pattern: str) -> list[str]:
        found = sorted(glob(posixpath.normpath(posixpath.join(run.folder, pattern))))
        return found if pattern.startswith("/") else [posixpath.relpath(path, run.folder) for path in found]

    names = given.values("-f --file --makefile")
    names = names or [name for name in ("GNUmakefile", "makefile", "Makefile") if wildcard(name)][:1]
    # `ifdef CI` may go either way in an environment that is not known in full, so it is read both ways.
    for contrary in (False, True):
        variables = Variables({**environment, "MAKECMDGOALS": " ".join(goals)}, wildcard)
        reader = _Reader(run.folder, read, variables, contrary=contrary)
        try:
            for setting in (word for word in given.operands if "=" in word):
                reader.parse(f"override {setting}")
            reader.include(names)
            reader.build_goals(goals)
        except (TooLarge, RecursionError):
            reader.commands.append(("", unknown()))
        commands = [*(("", line) for line in variables.shell_commands), *reader.commands]
        run.commands = list(dict.fromkeys([*run.commands, *commands]))
        run.makefiles = list(dict.fromkeys([*run.makefiles, *reader.makefiles]))
        if not reader.has_guessed:
            break
    return run


class _Reader:
    def __init__(
        self, folder: str, read: Callable[[str], str], variables: Variables, *, contrary: bool
    ) -> None:
        self.commands: list[tuple[str, str]] = []
        self.makefiles: list[str] = []
        self.has_guessed = False
        self._folder, self._read, self._variables, self._contrary = folder, read, variables, contrary
        self._rules: dict[str, list[_Rule]] = defaultdict(list)
        self._pattern_rules: list[tuple[str, _Rule]] = []
        self._target_settings: dict[str, list[str]] = defaultdict(list)
        self._built: set[str] = set()
        self._uses: Counter[int] = Counter()
        variables.evaluate = self.parse

    def include(self, patterns: Sequence[str]) -> None:
        for name in (name for pattern in patterns for name in self._files(pattern)):
            path = posixpath.normpath(posixpath.join(self._folder, name))
            if path not in self.makefiles and UNKNOWN not in path:
                self.makefiles.append(path)
                self._variables.assign("MAKEFILE_LIST", "+=", name)
                self.parse(self._read(path))

    def parse(self, text: str) -> None:
        lines = iter(regex.split(r"(?<!\\)\n", text.removeprefix("\ufeff").replace("\r\n", "\n")))
        recipe: list[str] | None = None
        branches: list[bool | None] = []  # For each open `ifeq`: in a true branch, before it, or past it
        for raw in lines:
            if raw.startswith("\t") and recipe is not None:
                recipe += [raw[1:].replace("\\\n\t", "\\\n")] if all(branches) else []
                continue
            line = regex.sub(r"\s*\\\n\s*", " ", raw).lstrip()
            line = regex.sub(r"(?<!\\)#.*", "", line).replace("\\#", "#")
            if not line.strip() or self._conditional(line.strip(), branches):
                continue
            if start := regex.fullmatch(r"((?:(?:export|override)\s+)*)define\s+([^\s=]+).*", line):
                body = "\n".join(takewhile(lambda inner: inner.strip() != "endef", lines))
                line = f"{start[1]}{start[2]} = {body}"
            if all(branches):
                recipe = self._statement(line)

    def _conditional(self, line: str, branches: list[bool | None]) -> bool:
        if line == "endif":
            del branches[-1:]
        elif not (match := regex.fullmatch(_CONDITIONAL, line)):
            return False
        else:
            is_open = branches.pop() is False if match[1] and branches else True
            if is_open and all(branches):
                branches.append(not match[3] or self._holds(match[3], match[4]) != bool(match[2]))
            else:
                branches.append(None)
        return True

    def _holds(self, test: str, operand: str) -> bool:
        variables = self._variables
        variables.met_undefined = False
        if test == "def":
            sides = [variables.expand(f"$(value {operand})")]
        elif operand.startswith("("):
            left, *right = split_outside_references(operand[1:-1], ",", 1)
            sides = [variables.expand(left.rstrip()), variables.expand("".join(right).lstrip())]
        else:
            sides = [variables.expand(side) for _, side in regex.findall(r"""(["'])(.*?)\1""", operand)]
        is_guess = variables.met_undefined or UNKNOWN in "".join(sides)
        self.has_guessed |= is_guess
        return (bool(sides[0]) if test == "def" else len(set(sides)) == 1) != (is_guess and self._contrary)

    def _statement(self, line: str) -> list[str] | None:
        """Returns the recipe that the following lines belong to, if it is a rule."""
        expand = self._variables.expand
        if match := regex.fullmatch(_ASSIGNMENT, line):
            self._variables.assign(expand(match[2]), match[3], match[4], overrides="override" in match[1])
            return None
        if match := regex.fullmatch(r"(?:-|s)?include\s+(.*)", line):
            self.include(expand(match[1]).split())
            return None
        head, *recipe = split_outside_references(line, ";", 1)
        left, *rest = split_outside_references(head, ":", 1)
        targets = expand(left).split()  # A line that is no rule may be `$(eval ...)`.
        if not rest:
            return None
        if regex.fullmatch(_ASSIGNMENT, rest[0]):
            for target in targets:
                self._target_settings[target].append(";".join([*rest, *recipe]))
            return None
        *static, needs = expand(rest[0].removeprefix(":")).split(":")
        prerequisites = [name for word in needs.replace("|", " | ").split() for name in self._files(word)]
        for target in targets:
            if "%" in target:
                self._pattern_rules.append((target, _Rule(prerequisites, recipe)))
            else:
                stem = stem_of(static[0].strip(), target) if static else None
                self._rules[target].append(_with_stem(_Rule(prerequisites, recipe), stem))
        return recipe

    def _files(self, word: str) -> list[str]:
        return (self._variables.wildcard(word) if regex.search(r"[*?\[]", word) else []) or [word]

    def build_goals(self, goals: Sequence[str]) -> None:
        first = [target for target in self._rules if not target.startswith(".") or "/" in target][:1]
        for goal in goals or self._variables.expand("$(.DEFAULT_GOAL)").split() or first or [""]:
            if goal not in self._rules and not self._pattern_rule(goal):
                self.commands.append((goal, unknown()))
            self._build(goal)

    def _build(self, target: str) -> None:
        if target in self._built:
            return
        self._built.add(target)
        rules = sorted(self._rules.get(target, []), key=lambda rule: not rule.recipe)
        is_phony = any(target in rule.prerequisites for rule in self._rules.get(".PHONY", ()))
        if not (is_phony or any(rule.recipe for rule in rules)):
            rules = [*self._pattern_rule(target), *rules]
        with self._variables.scope():
            for setting in self._target_settings.get(target, ()):
                self._statement(setting)
            for name in (name for rule in rules for name in rule.prerequisites if name != "|"):
                self._build(name)
            inputs = [name for rule in rules for name in " ".join(rule.prerequisites).split("|")[0].split()]
            for rule in rules:
                self._uses[id(rule.recipe)] += 1
                if rule.recipe and self._uses[id(rule.recipe)] <= _MOST_USES_OF_A_RECIPE:
                    self._variables.set_automatic(target, inputs, rule.stem)
                    self.commands += ((target, line) for line in self._shell_lines(rule.recipe))

    def _pattern_rule(self, target: str, depth: int = 0) -> list[_Rule]:
        """Of the rules whose prerequisites exist or can be made, the one with the shortest stem."""
        fitting = []
        for pattern, rule in self._pattern_rules:
            if rule.recipe and (stem := stem_of(pattern, target)) and not (depth and pattern == "%"):
                self._variables.spend(1000)
                made = _with_stem(rule, stem)
                if all(self._can_make(name, depth) for name in made.prerequisites):
                    fitting.append(made)
        return sorted(fitting, key=lambda rule: len(rule.stem))[:1]

    def _can_make(self, name: str, depth: int) -> bool:
        if name == "|" or name in self._rules or self._variables.wildcard(name):
            return True
        return depth < _LONGEST_CHAIN and bool(self._pattern_rule(name, depth + 1))

    def _shell_lines(self, recipe: list[str]) -> list[str]:
        text = "\n".join(map(self._variables.expand, recipe))
        lines = [line for part in regex.split(r"(?<!\\)\n", text) if (line := part.lstrip("\t @+-"))]
        return ["\n".join(lines)] if ".ONESHELL" in self._rules else lines


def _with_stem(rule: _Rule, stem: str | None) -> _Rule:
    if stem is None:
        return rule
    return _Rule([name.replace("%", stem, 1) for name in rule.prerequisites], rule.recipe, stem)
