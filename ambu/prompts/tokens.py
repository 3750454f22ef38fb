"""Split a prompt into the user's own words, setting aside code, quotations and pasted output."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from ambu.prompts.phrases import Phrases

NEWLINE = "\n"
PARAGRAPH = "\n\n"
BULLET = "•"
PASTE = "<paste>"
PUNCTUATION = frozenset([NEWLINE, PARAGRAPH, BULLET, *".,;:!?()-"])

_TOKEN = regex.compile(
    r"""`[^`]{1,500}`|(?<!\S)(?:"[^"]{1,500}"|'[^']{1,200}'(?!\w))"""
    r"""|(?:[^\s,;:!?().—]|[.:]{1,3}(?=[\w/\\~])|(?<=\w)\([^\s()]{0,80}\))+|\S"""
)
_LIST_MARK = regex.compile(r"\s*(?:[-*•]|\d\d?[.)]|#+) +(?:\[.\] )?")
_OUTPUT = regex.compile(
    r"[>$\[{}<]|E  |//|@@|[-+=_]{3}|[-+]\S|\d+[-:/]\d|\d* *\||\S+:\d+|[\w.]*(?:Error|Exception|Warning)\b"
)
_LOG_WORDS = Phrases("""
    traceback, file, error:, warning:, fatal:, panic:, hint:, help:, note:, remote:, caused by:, failed,
    npm err!|warn|error, error, warn, warning, info, debug, fail, fatal
""")
# Same length in and out, so that offsets still point into the prompt.
_PLAIN = str.maketrans("\u2019\u2018\u02bc\u201c\u201d\u2013\u2011\u2026\ufeff\u200b", "'''\"\"--.  ")
_CHAT = {
    **dict.fromkeys(["pls", "plz", "plse", "pl", "kindly"], "please"),
    **dict.fromkeys(["&", "&&", "+", "n", "adn", "nd"], "and"),
    **dict.fromkeys(["—", "--", "->", "=>", "→"], "-"),
    **dict.fromkeys(["teh", "hte", "da"], "the"),
    **dict.fromkeys(["u", "ya"], "you"),
    "ur": "your",
    "w/o": "without",
    "w/": "with",
    "wat": "what",
    "y": "why",
    "cud": "could",
    "psh": "push",
}
_OFTEN_MISTYPED = """
    fix push make write build wipe drop move show please implement refactor rename remove delete update
    upgrade create change replace repair resolve correct convert migrate extract install append deploy
    publish release review explain describe summarize investigate redesign documentation production origin
    password credentials database globally responsive
"""
_NOT_TYPOS = frozenset(["crate", "covert", "resole"])


class Token(NamedTuple):
    word: str
    start: int
    end: int


def tokenize(prompt: str) -> Iterator[Token]:
    """Words in lower case without apostrophes, and punctuation. Code and quotations stay whole."""
    text = prompt.translate(_PLAIN)
    bare = text.strip()
    if bare[:1] == bare[-1:] == '"' and bare.count('"') == 2:
        text = text.replace('"', " ")
    margin = _indent(text.lstrip("\r\n"))
    alone = "\n" not in bare
    fenced = block_may_follow = False
    end = 0
    for line in text.splitlines(keepends=True):
        start, end = end, end + len(line)
        content = line.strip()
        bullet = _LIST_MARK.match(line)
        if content.startswith(("```", "~~~")) and content.count("```") < 2:
            fenced = not fenced
        elif not content:
            block_may_follow = True
            yield Token(PARAGRAPH, start, end)
        elif (
            fenced
            or (block_may_follow and not bullet and _indent(line) > margin)
            or (not alone and not bullet and _is_output(content))
        ):
            block_may_follow = True
            yield from (Token(PASTE, start, end), Token(NEWLINE, end, end))
        else:
            block_may_follow = content.endswith((":", "{"))
            if bullet:
                yield Token(BULLET, start, start)
            for match in _TOKEN.finditer(text, start + (bullet.end() if bullet else 0), end):
                yield Token(_normalize(match[0]), *match.span())
            yield Token(NEWLINE, end, end)


def is_literal(word: str) -> bool:
    """Whether a word is code, a path, a number or a quotation rather than English."""
    return not word.replace("-", "").isalpha() or word[0] == "-"


def _indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip())


def _is_output(line: str) -> bool:
    if line.lower().rstrip(".!? ").removesuffix(" please").endswith(("fix it", "fix this", "fix that")):
        return False
    words = line.lower().split(maxsplit=2)
    shouted = line.split(maxsplit=1)[0].isupper() and not line.isupper()
    logged = _LOG_WORDS.at(words) and (shouted or ":" in line or '"' in line or words[0] == "npm")
    return bool(logged or _OUTPUT.match(line) or line.endswith(("{", ");")))


def _normalize(raw: str) -> str:
    word = raw.lower()
    if word[0] in "`\"'":
        return word
    word = word.replace("'", "").strip("*") or word
    return _CHAT.get(word) or _typos().get(word, word)


@cache
def _typos() -> dict[str, str]:
    """Swapped and doubled letters, and in longer words dropped ones. The first letter is trusted."""
    typos = {}
    for word in _OFTEN_MISTYPED.split():
        for at in range(1, len(word)):
            head, letter, tail = word[:at], word[at], word[at + 1 :]
            typos[head + tail[:1] + letter + tail[1:]] = word
            typos[head + letter * 2 + tail] = word
            if len(word) > 5 and tail:
                typos[head + tail] = word
    return {typo: word for typo, word in typos.items() if typo not in _NOT_TYPOS}
