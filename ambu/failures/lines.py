"""Tidy a check's output, and tell its errors from warnings and chatter without knowing the tool."""

from functools import cache

import regex

from ambu.text import well_formed, without_escapes

_LONGEST_LINE = 4000
_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 127, 0xFEFF])

_HEX_DIGITS = str.maketrans("", "", "0123456789abcdef")
_ERROR_WORDS = (
    *("error", "fail", "fatal", "exception", "panic", "critical", "assert", "traceback", "abort", "err!"),
    *("not ok", "not found", "no such", "cannot", "can't", "could not", "couldn't", "unable to", "denied"),
    *("refused", "invalid", "missing", "mismatch", "differ", "expected", "undefined", "segmentation"),
    *("timed out", "violat", "would reformat", "wrong", "✗", "✖", "✘", "✕", "❌"),
)
_PASSING = (
    r"\s*+(?:ok\b|PASS|[✓✔√]|\[ *(?:OK|PASSED|RUN) *\]|=== [A-Z]+ |--- PASS)|.*(?:\bPASSED|\.\.\. ?ok$)"
)
_CHATTER = r"""(?x)\s*+(?:
    \[\.\.\.\ \d+\ bytes\ left\ out
  | (?:nox\ >\ (?:Ran\ \d|\*|Session\ \S+\ was|(?!Command|Session|Program|Fail|Error|.*[Nn]o\ sess)))
  | [\w.-]+:\ (?:\w+(?:\[\d+\])?>|OK\ |recreate|remove\ tox) | >\ \S+@\S+\ \w
  | (?:\[INFO\]|\[notice\]|npm\ (?:warn|notice|WARN)|(?:npm\ \S+\ )?A\ complete\ log)
  | go:\ (?:downloading|finding)
  | g?make(?:\[\d+\])?:\ (?:Entering|Leaving|Nothing|\*\*\*\ Waiting|.*up\ to\ date)
  | (?:\S*/)?(?:cc|gcc|g\+\+|c\+\+|clang\+*|ar|ranlib|javac|mkdir|rm|cp|touch)\ (?!.*error:)
  | \[\ *\d+(?:%|/\d+)\]\ (?:Buil|Link|Gener|Compil) | --\ (?!Could)[A-Z] | (?:Consolidate|Scanning\ dep)
  | (?:Requirement\ already|Successfully\ |Using\ |Looking\ in|Resolved\ |Prepared\ |Installed\ |Audited\ )
  | (?:Collecting|Download(?:ing|ed)|Compiling|Finished|Fresh|Blocking|Locking|Installing)\ (?!.*fail)
  | (?:added|audited)\ \d+\ package | up\ to\ date | \+\ \S+==\S+$ | (?:real|user|sys)\s+\d
  | (?:Your\ code\ has\ been\ rated|created\ virtual|creator\ |seeder\ |added\ seed|activators\ )
  | .*(?:[━█▉▊▋▌▍▎▏░]{3}|\d%\ ?[|\[]|[=\#]{3}[>\ .-]*+\]\ *+\d) | [.sxXFE]++\s*+(?:\[.{3}%\]|\d+/\d+)?$
)"""


@cache
def pattern(source: str) -> regex.Pattern[str]:
    """`^` and `$` match at every line. Compiled on first use, since a run meets few of the tools."""
    return regex.compile(source, regex.MULTILINE)


def tidied(text: str) -> str:
    """Without colour, control characters, trailing blanks or endless lines."""
    if not text.replace("\n", "").isprintable():
        text = without_escapes(well_formed(text))
        text = text.replace("\r\n", "\n").replace("\r", "\n").translate(_CONTROLS)
    lines = [line.rstrip() if len(line) <= _LONGEST_LINE else _wrapped(line) for line in text.split("\n")]
    return "\n".join(lines).strip("\n")


def _wrapped(line: str) -> str:
    return "\n".join(line[start : start + _LONGEST_LINE] for start in range(0, len(line), _LONGEST_LINE))


def joined(*streams: str) -> str:
    return "\n\n".join(filter(None, streams)) + "\n"


def error_word_at(line: str) -> int:
    """Where the line has a word such as "failed" or "missing", or -1."""
    lowered = line.lower()
    for word in _ERROR_WORDS:
        if word in lowered:
            return lowered.find(word)
    return -1


def is_chatter(line: str) -> bool:
    """Set-up, progress or a passing test: lines that come and go while the failure stays the same."""
    return bool(pattern(_CHATTER).match(line) or pattern(_PASSING).match(line))


def is_warning_or_info(line: str) -> bool:
    return bool(
        pattern(r"\b(?:DEBUG|INFO|TRACE|WARN|WARNING)\b|(?i:warning(?:\[\w+\])?:)").search(line, 0, 160)
    )


def suggests_error(line: str) -> bool:
    return error_word_at(line) >= 0 and not is_warning_or_info(line) and not is_chatter(line)


def states_error(line: str) -> bool:
    """True of "ERROR: no disk" and "KeyError: 1", but not of "3 files differ"."""
    source = r"^E |ERROR|FAIL|FATAL|CRITICAL|(?:rror|xception|panic|atal)(?:\[\w+\])?:|Assertion"
    return error_word_at(line) >= 0 and bool(pattern(source).search(line))


def without_warnings(lines: list[str]) -> list[str]:
    """Warnings go with their source excerpts: a cached build does not repeat them."""
    kept = []
    inside = False
    for line in lines:
        inside = is_warning_or_info(line) or (
            inside and bool(pattern(r" *+(?:\d*+ *+\||-->|= )|.*: note: ").match(line))
        )
        if not inside and ": In function " not in line:
            kept.append(line)
    return kept


def without_hex_digits(line: str) -> str:
    """What "row 17 failed" and "row 3f failed" have in common."""
    return line.translate(_HEX_DIGITS)


def distinct_lines(text: str) -> list[str]:
    return [line for line in dict.fromkeys(text.split("\n")) if line]


def clip(line: str, limit: int) -> str:
    """At most `limit` characters: both ends of the line, and its error word if that lies between them."""
    if len(line) <= limit:
        return line
    third = limit // 3 - 1
    error = error_word_at(line)
    if third < error < len(line) - 2 * third:
        start = error - third // 4
        return f"{line[:third]}…{line[start : start + third]}…{line[-third:]}"
    return f"{line[: 2 * third]}…{line[-third:]}"
