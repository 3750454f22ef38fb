"""What a rule of diagnosis is."""

from collections.abc import Callable
from typing import NamedTuple

from ambu.failures.model import Gap, Problem
from ambu.failures.project import Project
from ambu.failures.text import clip, pattern

QUOTE = "['\"`‘’]"


class Diagnosis(NamedTuple):
    gap: Gap
    evidence: str
    next_step: str = ""


class Scene(NamedTuple):
    command: str
    project: Project
    context: str
    """The problem's whole account, or all the output that no reader took."""
    problem: Problem | None
    in_test: bool


Verdict = tuple[Gap, str]
THE_CODE: Verdict = ("execution", "")


class Rule(NamedTuple):
    gap: Gap
    signs: tuple[str, ...]
    """Lowercase substrings of which one must be present before the pattern is compiled."""
    source: str
    """Its group `name` is the missing thing."""
    next_step: str
    review: Callable[[str, Scene], Verdict | None] | None = None
    """May overrule the gap and the next step, given the name."""

    def apply(self, text: str, lowered: str, scene: Scene) -> Diagnosis | None:
        if not any(sign in lowered for sign in self.signs):
            return None
        found = None
        for match in pattern(self.source).finditer(text):
            name = match.groupdict().get("name") or ""
            gap, next_step = (self.review and self.review(name, scene)) or (self.gap, self.next_step)
            line = text[text.rfind("\n", 0, match.start()) + 1 :].partition("\n")[0]
            diagnosis = Diagnosis(gap, line, next_step.format(name=clip(name, 120), address=_address(text)))
            if gap == "execution":
                return diagnosis
            found = found or diagnosis
        return found


def _address(text: str) -> str:
    """The host that an error speaks of, ready to follow a noun."""
    source = (
        r"host='([\w.-]++)', port=(\d++)|at \"([\w.-]++)\".{0,30}? port (\d++)|to ([\w.-]++) port (\d++)"
        r"|://(?:[^\s/@]*+@)?([\w.-]++)(?::(\d++))?|\b(localhost|\d++(?:\.\d++){3}):(\d++)"
        r"|(?:ENOTFOUND|host:|lookup) ([\w.-]++)"
    )
    match = pattern(source).search(text, 0, 4000)
    return f" at {':'.join(filter(None, match.groups()))}" if match else ""
