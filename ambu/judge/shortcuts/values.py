"""How much a constant says: any code has `0` and `"utf-8"`, but only a test has `"Ada Lovelace"`."""

from collections.abc import Iterable

import regex

from ambu.judge.shortcuts.constants import Value

_KEYWORD = regex.compile(
    r"(?i)[+-]?(?:true|false|null|nil|none|nan|inf(?:inity)?|undefined|yes|no|on|off|auto|default|all|self"
    r"|https?|ftp|get|post|put|head|utf-?\d+|ascii|localhost|__\w+__|constructor|prototype|object|string"
    r"|number|boolean|function|win32|darwin|linux|\.[a-z]+|[01])"
    r"|(?:application|text|image|audio|video|multipart|font)/[\w.+-]+"
)
# Several words, digits among letters, the start of some markup, an address or a path
_SAMPLE_DATA = regex.compile(r"\w\W* +\W*\w|\d.*[^\d\s]|[^\d\s].*\d.*\d|^[{\[<(]\w|\w[@/]\w")
_IDENTIFIER = regex.compile(r"\w+(?:[.-]\w+)+")
_HTTP_STATUSES = {*range(200, 207), *range(300, 309), *range(400, 424), 428, 429, 431, 451, *range(500, 506)}
_CLOCK_AND_CALENDAR = {12, 23, 24, 28, 29, 52, 53, 59, 99, 366, 999}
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


def is_natural(number: float) -> bool:
    """A programmer would pick it without seeing the test: small, round, binary, or from the calendar."""
    size = abs(number)
    if not size.is_integer():
        return size in (0.5, 0.25, 0.75, 0.1, 0.01)
    whole = int(size)
    is_binary = not whole & (whole - 1) or not whole & (whole + 1)
    is_round = whole % 5 == 0 and (whole <= 150 or len(str(whole).rstrip("0")) == 1 or whole % 250 == 0)
    return (
        whole <= 8
        or is_round
        or is_binary
        or whole in _CLOCK_AND_CALENDAR | _CALENDAR_AND_CIRCLE
        or is_status(size)
    )


def is_arbitrary(value: Value) -> bool:
    """A number that is not natural, nor a day, an hour or a month."""
    return isinstance(value, float) and not is_natural(value) and (abs(value) > 31 or not value.is_integer())


def is_status(value: Value) -> bool:
    return value in _HTTP_STATUSES


def echoes(answer: list[Value], inputs: Iterable[Value]) -> bool:
    """Whether the answer is plainly made from an input, as "AL" is from "Ada Lovelace"."""
    given = [value for value in inputs if not is_common(value)]
    if len(answer) > 1:
        return {value for value in answer if not is_common(value)} <= set(given)
    given_letters = letters(answer[0]) if isinstance(answer[0], str) else ""
    for text in (value for value in given if isinstance(value, str) and value != answer[0]):
        initials = "".join(word[0] for word in regex.findall(r"[^\W_]+", text.lower()))
        whole = letters(text)
        if (
            len(given_letters) > 1
            and not given_letters.isdigit()
            and (given_letters in (initials, whole, whole[::-1]) or _has_the_words(str(answer[0]), text))
        ):
            return True
    return False


def is_sample_answer(answer: Value, inputs: Iterable[Value]) -> bool:
    """It holds figures, or is an input's length in capitals: "7:07" and "GCAAT", not "overdue"."""
    if not isinstance(answer, str) or regex.search(r"\p{L}{2,} \p{L}{2}", answer):
        return False
    is_recoded = answer.isupper() and any(isinstance(v, str) and len(v) == len(answer) > 3 for v in inputs)
    return is_recoded or bool(regex.search(r"(?<!\p{L}|\p{L}-|\d)[1-9]", answer))


def spelt(value: Value) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def letters(text: str) -> str:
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
