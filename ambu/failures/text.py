"""Output as plain lines, and the kinds of line that every tool has."""

from functools import cache

import regex

from ambu.failures.capture import bounded
from ambu.text import well_formed, without_escapes

_LONGEST_LINE = 4000
_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 127, 0xFEFF])

_HEX_DIGITS = str.maketrans("", "", "0123456789abcdef")
_ALARMS = (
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
    """Compiled on first use: a run meets few of the tools, and compiling is most of its cost."""
    return regex.compile(source, regex.MULTILINE)


def plain(stream: str | bytes) -> str:
    """A stream within the cap, without colour, control characters, trailing blanks or endless lines."""
    return uncapped(bounded(stream))


def uncapped(stream: str) -> str:
    text = without_escapes(well_formed(stream))
    text = text.replace("\r\n", "\n").replace("\r", "\n").translate(_CONTROLS)
    lines = [line.rstrip() if len(line) <= _LONGEST_LINE else _wrapped(line) for line in text.split("\n")]
    return "\n".join(lines).strip("\n")


def _wrapped(line: str) -> str:
    return "\n".join(line[start : start + _LONGEST_LINE] for start in range(0, len(line), _LONGEST_LINE))


def joined(*streams: str) -> str:
    return "\n\n".join(filter(None, streams)) + "\n"


def alarm_at(line: str) -> int:
    """Where the line first speaks of something going wrong, or -1."""
    lowered = line.lower()
    for word in _ALARMS:
        if word in lowered:
            return lowered.find(word)
    return -1


def is_chatter(line: str) -> bool:
    """Set-up, progress or a passing test: lines that come and go while the failure stays the same."""
    return bool(pattern(_CHATTER).match(line) or pattern(_PASSING).match(line))


def is_aside(line: str) -> bool:
    """A warning, or a log line below the level of an error."""
    return bool(
        pattern(r"\b(?:DEBUG|INFO|TRACE|WARN|WARNING)\b|(?i:warning(?:\[\w+\])?:)").search(line, 0, 160)
    )


def is_alarm(line: str) -> bool:
    return alarm_at(line) >= 0 and not is_aside(line) and not is_chatter(line)


def is_grave(line: str) -> bool:
    """An error in so many words, not merely a word that errors use."""
    source = r"^E |ERROR|FAIL|FATAL|CRITICAL|(?:rror|xception|panic|atal)(?:\[\w+\])?:|Assertion"
    return alarm_at(line) >= 0 and bool(pattern(source).search(line))


def without_asides(lines: list[str]) -> list[str]:
    """Warnings go with their source excerpts: a cached build does not repeat them."""
    kept = []
    inside = False
    for line in lines:
        inside = is_aside(line) or (
            inside and bool(pattern(r" *+(?:\d*+ *+\||-->|= )|.*: note: ").match(line))
        )
        if not inside and ": In function " not in line:
            kept.append(line)
    return kept


def wording(line: str) -> str:
    """The line without what could be a number, in decimal or hex."""
    return line.translate(_HEX_DIGITS)


def distinct_lines(text: str) -> list[str]:
    return [line for line in dict.fromkeys(text.split("\n")) if line]


def clip(line: str, limit: int) -> str:
    """At most `limit` characters: both ends of the line, and its alarm if that lies between them."""
    if len(line) <= limit:
        return line
    third = limit // 3 - 1
    alarm = alarm_at(line)
    if third < alarm < len(line) - 2 * third:
        start = alarm - third // 4
        return f"{line[:third]}…{line[start : start + third]}…{line[-third:]}"
    return f"{line[: 2 * third]}…{line[-third:]}"
