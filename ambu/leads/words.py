"""The words inside names, so that `test_trailing_comments` meets `stripComment`."""

import regex

_WORD = regex.compile(r"\p{Lu}?\p{Ll}{2,}+|\p{Lu}{2,}(?!\p{Ll})")
_ENDING = regex.compile(r"(?<=\w{3})(?:ing|ed|ers?|e?s|e)\b")
_EVERYWHERE = frozenset(
    {"test", "self", "assert", "def", "the", "is", "in", "to", "of", "and", "if", "return"}
)


def words_in(text: str) -> frozenset[str]:
    return frozenset(_ENDING.sub("", " ".join(set(_WORD.findall(text))).lower()).split()) - _EVERYWHERE
