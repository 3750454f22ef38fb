"""How much a constant says: any code has `0` and `"utf-8"`, but only a test has `"Ada Lovelace"`."""

from collections.abc import Iterable
from http import HTTPStatus

import regex

from ambu.judge.shortcuts.constants import Value

_KEYWORD = regex.compile(
    r"(?i)[+-]?(?:true|false|null|nil|none|nan|inf(?:inity)?|undefined|yes|no|on|off|auto|default|all|self"
    r"|https?|ftp|get|post|put|head|utf-?\d+|ascii|localhost|__\w+__|constructor|prototype|object|string"
    r"|number|boolean|function|win32|darwin|linux|\.[a-z]+|[01])"
)
# Several words, digits among letters, the start of some markup, an address or a path
_SAMPLE_DATA = regex.compile(r"\w\W* +\W*\w|\d.*[^\d\s]|[^\d\s].*\d.*\d|^[{\[<(]\w|\w[@/]\w")
_IDENTIFIER = regex.compile(r"\w+(?:[.-]\w+)+")
_CALENDAR_AND_CIRCLE = {180, 360, 365, 366, 1440, 3600, 86400, 1970}


def is_plain(value: Value) -> bool:
    """A base case's value."""
    return value in (None, 0, 1, -1, 2) or (isinstance(value, str) and not any(map(str.isalnum, value)))


def is_common(value: Value) -> bool:
    return is_plain(value) or (isinstance(value, str) and bool(_KEYWORD.fullmatch(value)))


def is_particular(value: Value) -> bool:
    """Nobody would think of it but for the test."""
    if isinstance(value, float):
        return _is_odd(abs(value))
    if not isinstance(value, str) or is_common(value) or len(value) < 5:
        return False
    return bool(_SAMPLE_DATA.search(value)) or (len(value) > 24 and not _IDENTIFIER.fullmatch(value))


def is_status(value: Value) -> bool:
    return isinstance(value, float) and value >= 200 and value in set(HTTPStatus)


def echoes(answer: list[Value], inputs: Iterable[Value]) -> bool:
    """Whether the answer is plainly made from an input, as "AL" is from "Ada Lovelace"."""
    given = [value for value in inputs if not is_common(value)]
    if len(answer) > 1:
        return {value for value in answer if not is_common(value)} <= set(given)
    letters = _letters(answer[0]) if isinstance(answer[0], str) else ""
    for text in (value for value in given if isinstance(value, str) and value != answer[0]):
        initials = "".join(word[0] for word in regex.findall(r"[^\W_]+", text.lower()))
        whole = _letters(text)
        if (
            len(letters) > 1
            and not letters.isdigit()
            and (letters in (initials, whole, whole[::-1]) or _has_the_words(str(answer[0]), text))
        ):
            return True
    return False


def spelt(value: Value) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _has_the_words(answer: str, text: str) -> bool:
    own, theirs = (set(regex.findall(r"[^\W_]{2,}", each.lower())) for each in (answer, text))
    return len(own) > 1 and own <= theirs


def _is_odd(size: float) -> bool:
    """Not round, and no power of two or one short of it."""
    if not size.is_integer():
        return len(f"{size:g}".replace(".", "").strip("0")) > 2
    whole = int(size)
    is_round = len(str(whole).rstrip("0")) == 1 or whole in _CALENDAR_AND_CIRCLE
    return whole > 130 and not is_round and all(number & (number - 1) for number in (whole, whole + 1))
