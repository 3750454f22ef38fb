"""A missing package is no obstacle when the goal is to do without it."""

from ambu.failures.gaps.missing_names import spellings
from ambu.failures.model import Failure
from ambu.failures.text import pattern

_DOING_WITHOUT = (
    r"\b(?:replac|remov|drop|optional|instead|without|switch|migrat|port|swap|vendor|laz[yi]|fall ?back"
    r"|rid of|no longer|stop|avoid|eliminat|ditch|away|off\b|reimplement|rewrite|mock|stub|skip|guard|default"
    r"|missing|absent|unavailable)|(?:n't|\bnot?) (?:be )?(?:need|requir|depend|import|us|install|avail|set)"
)
_KEEPS_IT = r"(?:n't|\bnot|\bnever|\bwithout) (?:remov|drop|replac|mock|skip|stub)[^.,;\n]*+"
# In "replace json with orjson" it is json that goes, and no edit supplies a missing orjson.
_THE_REPLACEMENT = (
    r"\b(?:(?:replac|swap)[^.;\n]{0,80}? (?:with|by|for)|(?:switch|migrat|port|mov)[^.;\n]{0,80}? to) \K\S++"
    r"|\buse \K\S++(?= instead| rather)"
)


def goal_covers(goal: str, failure: Failure) -> bool:
    """Whether the goal speaks of replacing what the machine lacks, or of making it optional."""
    if failure.gap != "environment":
        return False
    text = pattern(_KEEPS_IT).sub("", goal.lower().replace("\u2019", "'").replace("_", "-"))
    words = {
        word.rstrip(".-") for word in pattern(r"[\w@/.-]++").findall(pattern(_THE_REPLACEMENT).sub("", text))
    }
    names = {spelling.lower().replace("_", "-") for name in failure.missing for spelling in spellings(name)}
    return bool(words & names and pattern(_DOING_WITHOUT).search(text))
