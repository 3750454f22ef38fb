"""Removes from a line what differs between two runs of the same failure.

How much goes depends on where the line stood: little from a compared value, more from an error's
message, most from a log.
"""

from collections.abc import Collection, Iterable
from enum import IntEnum
from typing import NamedTuple

import regex

from ambu.failures.lines import pattern


class Role(IntEnum):
    VALUE = 0
    """Part of a comparison: a date or `30s` may be the very thing that is wrong."""
    MESSAGE = 1
    LOG = 2


class Noise(NamedTuple):
    name: str
    signs: str
    """The pattern is compiled only if the lowercased line holds one of these, split at `|`."""
    source: str
    role: Role = Role.VALUE
    """It is noise in lines of this role and the later ones."""


_UNIT = r"(?:[nµμum]?s|secs?|(?:milli)?seconds?|mins?|minutes?)\b"
_DURATION = rf"(?:\d++[hm] ?){{0,2}}\d++(?:[.,]\d++)?(?:e-\d+)? ?{_UNIT}"
_MEASURED = rf"(?=(?:\d++[hm])*+\d++(?:\.\d| ?(?:[nµμum]s|milli))){_DURATION}"
_CLOCK = r"\d\d?:\d\d:\d\d"
_DAY = r"(?:\d{4}[-/]\d\d[-/]\d\d[T _]|\d\d/\w{3}/\d{4}[ :]|(?:\w{3},? )?(?:\w{3} \d\d?|\d\d? \w{3} \d{4}) )"
_STAMP = rf"(?<![\d:]){_DAY}?{_CLOCK}"
_MINUTES = ":0|:1|:2|:3|:4|:5"
_NOT_ROUND = r"(?<![03]0:00|59:59)"
_IS = r"""['"]?[=:# -]{1,3}['"]?"""
_HOST = r"(?:localhost|\d\.\d{1,3}|::1?\]?)"
_TEMP = r"(?:/tmp|/var/folders/[^/\s]++/[^/\s]++/T|/dev/shm)/"
_ORDINARY_FILE = r"(?!tmp|cc\w{6}\.)[a-z_-]++\d?\.[a-z]{1,5}(?![\w./-])"

# `\K` marks where the noise starts, after the words that give it away.
_NOISES = (
    Noise("temp", "/tmp/|/var/folders/|/dev/shm/", rf"{_TEMP}\K(?!{_ORDINARY_FILE})[\w.-]++"),
    Noise("run", "pytest-", r"pytest-\K\d++(?:/popen-gw\d++)?"),
    Noise("temp", "tmp", r"\btmp(?!_path|dir|file)[._-]?\w{6,10}\b"),
    Noise("temp", "/", r"(?<=[a-z][-_.])(?=\w{0,7}\d)(?!\d{8})[a-z\d_]{8}(?=/)", Role.MESSAGE),
    Noise("address", " at 0x|@0x|#<", r"(?: at |@|#<[\w:]++(?<=:))\K0x[\da-fA-F]++"),
    Noise("address", "0x", r"\b0x0*+(?:[1-7c][\da-f]{8,11}|ffff[\da-f]{8})\b"),
    Noise("address", "@", r"(?<=[A-Z][\w$]{0,60};?)@[\da-f]{5,8}\b"),
    Noise("id", "id='", r"\bid='\K\d{9,}+"),
    Noise("uuid", "-", r"(?i)[\da-f]{8}-[\da-f]{4}-[147][\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}"),
    Noise("uuid", "4", r"\b[\da-f]{12}4[\da-f]{3}[89ab][\da-f]{15}\b"),
    Noise(
        "port",
        "localhost|.0.|::|port",
        rf"(?:{_HOST}(?::|['\"], )|(?:\bp|P)ort{_IS})\K(?:3[2-9]|[4-6]\d)\d{{3}}\b",
    ),
    Noise("pid", "pid|process|tid|worker", rf"(?i)\b(?:p?pid|process(?: id)?|tid|worker){_IS}\K\d++"),
    Noise("pid", "]:|(node:", r"\w\[\K\d{3,}+(?=\]:)|\(node:\K\d++"),
    Noise("pid", "==", r"^==\K\d++(?===)"),
    Noise("pid", "abort|segmentation|killed|terminated", r": \K\d++(?= (?:Abort|Segm|Killed|Termin))"),
    Noise("thread", "thread|goroutine", r"(?i)(?:thread(?:id|poolexecutor)?|goroutine)\K(?:[ =:(_-]\d++)++"),
    Noise("thread", "thread '", r"thread '[^']{1,200}+' \(\K\d++"),
    Noise("thread", "started|stopped", r"(?:started|stopped)(?: daemon)? \K\d{6,}+"),
    Noise("task", "task-|process-|worker-|gw", r"(?:Task-|Process-|Worker-|\bgw)\K\d++"),
    Noise("seed", "seed", rf"(?i)seed{_IS}\K[a-z]{{0,8}}\d\w*+"),
    Noise(
        "id", "request|trace|correlation", rf"(?i)(?:request|trace|correlation)[ _-]?id{_IS}\K[\w-]{{6,}}+"
    ),
    Noise("time", _MINUTES, rf"{_STAMP}[.,](?!0++(?!\d)|9++(?!\d))\d++"),
    Noise("time", _MINUTES, rf"^\W{{0,2}}\K{_STAMP}(?:[.,]\d++)?(?=\S*+ \W*+[A-Za-z])"),
    Noise("time", _MINUTES, rf"(?:[ _'\"]at|At|[ea]ted|stamp|\bts){_IS}\K{_DAY}{_CLOCK}{_NOT_ROUND}"),
    Noise("time", _MINUTES, rf"{_STAMP}{_NOT_ROUND}(?:[.,]\d++)?", Role.MESSAGE),
    Noise("time", _MINUTES, rf"{_STAMP}(?:[.,]\d++)?", Role.LOG),
    Noise("time", "m=+", r"\bm=\+\K[\d.]++"),
    Noise("time", "[", r"^\[ ?\K\d++\.\d++(?=\])", Role.LOG),
    Noise("time", "datetime(", r"datetime\(\K\d{4}(?:, \d\d?){5}, (?!999999)\d++"),
    Noise("time", "17|18|19", r"(?<![\w.])1[7-9]\d{8}(?:\.(?!0\b)\d++|(?!000)\d{3}(?:\d{3}){0,2}\b)"),
    Noise("time", "20", r"(?<!\d)20\d\d-?[01]\d-?[0-3]\d[T_-]?\d\d(?:[_-]?\d\d){2}(?:_\d++)?", Role.MESSAGE),
    Noise(
        "duration",
        "took|elapsed|duration|after| in ",
        rf"(?i)\b(?:took|elapsed|duration|after|in){_IS}\K{_MEASURED}",
    ),
    Noise("duration", "=setup[", r"\([\d.]++=setup\[.*"),
    Noise("duration", "s", rf"(?<![\w.]){_MEASURED}", Role.MESSAGE),
    Noise("duration", "ms", r"(?<![\w.])\d++(?<![05]0)ms\b", Role.MESSAGE),
    Noise("duration", "s|min", rf"(?<![\w.]){_DURATION}", Role.LOG),
    Noise(
        "duration",
        "time|elapsed|duration|took",
        r"(?i)(?:time|elapsed|duration|took)\w{0,8}\W{1,4}\K\d[\d.:]*+",
        Role.LOG,
    ),
    Noise("size", "kb|mb|gb|ib|/s", r"(?<![\w.])[\d.]++ ?(?:[kKMG]i?B|\w{1,8}/s(?:ec)?)\b", Role.LOG),
    Noise("id", "", r"(?<![\w.])(?:1[7-9]\d{8}|\d{12,}+)\b", Role.MESSAGE),
    Noise("hex", "", r"(?<![^\W_])(?=[a-f]{0,40}\d)(?=\d{0,40}[a-f])[\da-f]{7,}+\b", Role.MESSAGE),
    Noise(
        "id",
        "id|token|job|run|session|nonce",
        rf"(?i)(?<![a-z])(?:id|token|job|run|session|nonce){_IS}\K"
        rf"(?:\d{{4,}}+\b|(?=[a-z_-]{{0,40}}\d)[\w-]{{6,}}+)",
        Role.LOG,
    ),
)
_SIGNS = [(sign, noise) for noise in _NOISES for sign in noise.signs.split("|")]

_COMPARES = (
    *("assert", "expect", " == ", " != ", " === ", " !== ", "want", "got", "actual", "received", "but was"),
    *("left:", "right:"),
    *("equal", "should", "must", "invalid", "parse", "match", "keyerror", "unknown", "unsupported"),
)
_AFTER_A_PATH = r"(?<=(?:\.\w{1,6}|file).)"  # Twice as fast after the `:` or `(` as before it.
_LINE_NUMBER = (
    rf":{_AFTER_A_PATH}\d++(?::\d++)*+|\({_AFTER_A_PATH}\d++,\d++\)"
    r"|\b[Ll]ine:? \K\d++|^>? ?\d++(?::\d++| ?\||: )|^@@.*"
)
_NO_DIGITS = str.maketrans("", "", "0123456789")


def denoise(line: str, role: Role = Role.MESSAGE, spare: Collection[Noise] = ()) -> str:
    """The line with each piece of noise replaced by its name, except for the kinds in `spare`."""
    line = " ".join(line.split())
    if "{" in line:
        line = pattern(r"\{([^{}]++)\}").sub(_in_order, line)
    lowered = line.lower()
    if "tmp" not in lowered and "/T/" not in line and without_digits(line) == line:
        return line
    if any(word in lowered for word in _COMPARES):
        role = Role.VALUE
    for noise in _signalled_in(lowered):
        if noise.role <= role and noise not in spare:
            line = pattern(noise.source).sub(f"<{noise.name}>", line)
    return line


def spelled_out(source: str) -> set[Noise]:
    """The kinds of noise in a test's own source. If it spells out a date, dates are what it compares."""
    noises = _signalled_in(source.lower())
    return {noise for noise in noises if noise.role == Role.VALUE and pattern(noise.source).search(source)}


def without_digits(line: str) -> str:
    return line.translate(_NO_DIGITS)


def without_line_numbers(text: str) -> str:
    return pattern(_LINE_NUMBER).sub("", text)


def _signalled_in(lowered: str) -> Iterable[Noise]:
    return dict.fromkeys([noise for sign, noise in _SIGNS if sign in lowered])


def _in_order(match: regex.Match[str]) -> str:
    """A set's order changes with every run."""
    return "{" + ", ".join(sorted(item.strip() for item in match[1].split(", "))) + "}"
