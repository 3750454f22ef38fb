"""Split a prompt into the user's own words, setting aside code, quotations and pasted output."""

from collections.abc import Iterator
from typing import NamedTuple

from ambu.prompts.phrases import Phrases
from ambu.text import compiled

NEWLINE = "\n"
PARAGRAPH = "\n\n"
BULLET = "•"
PASTE = "<paste>"
PUNCTUATION = frozenset([NEWLINE, PARAGRAPH, BULLET, *".,;:!?()-"])

_TOKEN = (
    r"""`[^`]{1,500}`|(?<!\S)(?:"[^"]{1,500}"|'[^']{1,200}'(?!\w))"""
    r"""|(?:[^\s,;:!?().—]|[.:]{1,3}(?=[\w/\\~])|(?<=\w)\([^\s()]{0,80}\))+|\S"""
)
_LIST_MARK = r"\s*(?:[-*•]|\d\d?[.)]|#+) +(?:\[.\] )?"
# What stands before a commit's subject or an issue's title: "[Fix]", "fix(api)", "@bot", "PROJ-12", an emoji.
_TAG = (
    r"\s*(?:\[(?P<label>[\w ./-]{1,30})\]:?|(?P<label>fix|feat|docs?|chore)\([^()]{1,40}\) "
    r"|(?:@[\w-]+|[A-Z]{2,9}-\d+|#\d+|\p{So}\W{0,4}):? (?=[\w#\[]))"
)
_FILE = r"readme|changelog|stylesheet|~/.*|\S{2,200}\.(?!(?:com|org|io)$)[a-z]{1,6}"
_OUTPUT = (
    r"[>$\[{}<]|E  |//|@@|[-+=_]{3}|[-+]\S|\d+[-:/]\d|\d* *\||\S+:\d+|[\w.]*(?:Error|Exception|Warning)\b"
)
_TAGS_TO_KEEP = Phrases("fix, bugfix, feat, feature, refactor, question, rfc, proposal, idea, error, warning")
_LOG_WORDS = Phrases("""
    traceback, file, error:, warning:, fatal:, panic:, hint:, help:, note:, remote:, caused by:, failed,
    npm err!|warn|error, error, warn, warning, info, debug, fail, fatal
""")
# Same length in and out, so that offsets still point into the prompt.
_TO_ASCII = str.maketrans("\u2019\u2018\u02bc\u201c\u201d\u2013\u2011\u2026\ufeff\u200b", "'''\"\"--.  ")
_CHAT = {
    **dict.fromkeys(["pls", "plz", "kindly"], "please"),
    **dict.fromkeys(["&", "&&", "+", "n"], "and"),
    **dict.fromkeys(["—", "--", "->", "=>", "→"], "-"),
    "u": "you",
    "ur": "your",
    "y": "why",
    "w/": "with",
    "w/o": "without",
}


class Token(NamedTuple):
    word: str
    start: int
    end: int


def tokenize(prompt: str) -> Iterator[Token]:
    """Words in lower case without apostrophes, and punctuation. Code and quotations stay whole."""
    text = prompt.translate(_TO_ASCII)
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
        bullet = compiled(_LIST_MARK).match(line)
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
            start += bullet.end() if bullet else 0
            while tag := compiled(_TAG).match(text, start, end):
                if (label := (tag["label"] or "").lower()) in _TAGS_TO_KEEP:
                    yield from (Token(label, *tag.span()), Token(":", tag.end(), tag.end()))
                start = tag.end()
            for match in compiled(_TOKEN).finditer(text, start, end):
                yield Token(_normalize(match[0]), *match.span())
            yield Token(NEWLINE, end, end)


def is_literal(word: str) -> bool:
    """Whether a word is code, a path, a number or a quotation rather than English."""
    return not word.replace("-", "").isalpha() or word[0] == "-"


def is_a_file(word: str) -> bool:
    return bool(compiled(_FILE).fullmatch(word.strip("`'\"")))


def _indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip())


def _is_output(line: str) -> bool:
    """Whether it was pasted. "KeyError: 'k', fix it" starts that way, but ends as an order."""
    if line.lower().rstrip(".!? ").removesuffix(" please").endswith(("fix it", "fix this", "fix that")):
        return False
    words = line.lower().split(maxsplit=2)
    shouted = line.split(maxsplit=1)[0].isupper() and not line.isupper()
    logged = _LOG_WORDS.at(words) and (shouted or ":" in line or '"' in line or words[0] == "npm")
    return bool(logged or compiled(_OUTPUT).match(line) or line.endswith(("{", ");")))


def _normalize(raw: str) -> str:
    word = raw.lower()
    if word[0] in "`\"'":
        return word
    word = word.replace("'", "").strip("*") or word
    return _CHAT.get(word, word)
