"""A sign of a gap: the phrases that tools print, and what to do about them."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

import regex

from ambu.failures.lines import clip, pattern
from ambu.failures.model import Gap, Problem
from ambu.failures.project import Project

QUOTES = "'\"`\u2018\u2019"
_QUOTE = f"[{QUOTES}]"
_CANNOT = r"(?:can(?:not|'t)|could(?: not|n't)|unable to|failed to)"
_MOST_MATCHES = 20
_SLOTS = {
    "<name>": rf"{_QUOTE}?(?P<name>[^\s{QUOTES},]+?){_QUOTE}?",
    "<VARIABLE>": rf"{_QUOTE}?\$?(?P<name>(?-i:[A-Z][A-Z0-9_]{{2,}}+)){_QUOTE}?",
    "<rest>": r"(?P<name>.++)",
    "<line>": r"^(?=(?P<name>.++)).*?",
    "<outage>": r"(?:429|50[234]|529)\b",
    "<n>": r"\d++",
    "<>": r".{0,200}?",
    "<^>": "^",
    # The rest stand for the many ways of saying one thing.
    "<absent>": (
        rf"(?:{_CANNOT} (?:find|open|read|access|load|resolve|locate|stat|cd)\b|no (?:such )?(?:file|dir)"
        r"|not found|(?:does not|doesn't) exist|nonexistent|not a directory|path to resolve)"
    ),
    "<refused>": (
        r"\b(?:unknown|unrecogni[sz]ed|invalid|illegal|malformed|(?:bad|unexpected) (?:option|arg\w++)"
        r"|not (?:an?|defined|enough|in std|recogni[sz]ed|valid)|no such|must be|does not (?:contain|have)"
        r"|no (?:\w++ ){1,2}(?:found|match\w*+)"
        r"|(?:requires|expect\w++|missing) (?:an? |one )?(?:arg\w++|value)"
        r"|arguments? (?:expected|are required)|value is missing)\b"
    ),
    "<unset>": (
        r"(?:(?:is )?(?:not (?:set|defined|found)|unset|undefined|missing|required|empty)"
        r"|(?:must|needs to|has to) be (?:set|defined|exported|provided))"
    ),
    "<env>": r"env(?:ironment)?[ -]var(?:iable)?(?:s|\(s\))?",
    "<version>": r"(?:version )?[ >=~^v]{0,4}\d[\d.]*+\+?",
    "<toolchain>": r"(?:python|node(?:\.?js)?|go|rustc?|java|jdk|ruby|php|perl|cmake|gcc)",
}


class Diagnosis(NamedTuple):
    gap: Gap
    evidence: str
    next_step: str = ""
    missing: tuple[str, ...] = ()


class FailedCheck(NamedTuple):
    command: str
    project: Project
    context: str
    """The problem's whole account or, without a problem, `rest`."""
    problem: Problem | None
    rest: str
    """The output that no reader took."""

    @property
    def in_test(self) -> bool:
        return self.problem is not None and self.problem.kind == "test"


Overruling = tuple[Gap, str]
"""Another gap and next step than the sign's own. None, in its place, lets the sign stand."""
CODE_BUG: Overruling = ("execution", "")
NO_MATCH: Overruling = ("execution", "no match")
"""The phrase matched by chance, so later signs decide."""


class Sign(NamedTuple):
    gap: Gap
    next_step: str
    """May hold `{name}` and `{address}`."""
    phrases: tuple[str, ...]
    """Plain text with the slots of _SLOTS. A phrase without capitals matches in any case."""
    overrule: Callable[[str, FailedCheck], Overruling | None] | None = None
    """Is given the matched name: "No module named x" is a bug when x is the project's own."""

    def apply(self, text: str, lowered: str, check: FailedCheck) -> Diagnosis | None:
        found = None
        for match in islice(self._matches(text, lowered), _MOST_MATCHES):
            name = match.groupdict().get("name") or match[0]
            overruling = self.overrule(name, check) if self.overrule else None
            if overruling is NO_MATCH:
                continue
            gap, next_step = overruling or (self.gap, self.next_step)
            line = text[text.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
            if gap == "execution":
                return Diagnosis(gap, line)
            if "{address}" in next_step:
                next_step = next_step.replace("{address}", _address(text))
            found = found or Diagnosis(gap, line, next_step.replace("{name}", clip(name, 120)))
            if gap == "environment" and "name" in match.groupdict():
                found = found._replace(missing=(*found.missing, name))
        return found

    def _matches(self, text: str, lowered: str) -> Iterator[regex.Match[str]]:
        for phrase in self.phrases:
            if _longest_words(phrase) in lowered:
                yield from _compiled(phrase).finditer(text)


@cache
def _longest_words(phrase: str) -> str:
    """A phrase is compiled only if the output holds this part of it."""
    return max(phrase.replace(">", "<").split("<")[::2], key=len).lower()


@cache
def _compiled(phrase: str) -> regex.Pattern[str]:
    parts = pattern("(<[^<>]*>)").split(phrase)
    source = "".join(_SLOTS.get(part) or regex.escape(part) for part in parts)
    if phrase.startswith(("<name>", "<VARIABLE>")):
        source = rf"(?<![^\s(]){source}"
    if phrase.startswith("<outage>"):
        source = rf"\b{source}"
    if phrase.endswith("<name>"):
        source += rf"(?=[.:;!)]?(?:[\s,{QUOTES}]|$))"
    return pattern(source if any(part != part.lower() for part in parts[::2]) else f"(?i){source}")


def _address(text: str) -> str:
    """The host that an error speaks of, ready to follow a noun."""
    source = (
        r"""host='([\w.-]++)', port=(\d++)|(?:at "|to )([\w.-]++)"?(?: \(\S++)?,? port (\d++)"""
        r"|://(?:[^\s/@]*+@)?([\w.-]++)(?::(\d++))?|\b(localhost|\d++(?:\.\d++){3}):(\d++)"
        r"|(?:ENOTFOUND|host:|lookup) ([\w.-]++)"
    )
    match = pattern(source).search(text, 0, 4000)
    return f" at {':'.join(filter(None, match.groups()))}" if match else ""
