"""Removes from a line what differs between two runs of the same failure."""

import regex

from ambu.failures.text import pattern

_UNIT = r"(?:[nµμum]?s|secs?|seconds?|milliseconds?|mins?|minutes?)\b"
_DURATION = rf"(?:\d++[hm] ?){{0,2}}\d++(?:[.,]\d++)?(?:e-\d+)? ?{_UNIT}"
_CLOCK = r"\d\d?:\d\d:\d\d"
_DAY = (
    r"(?:\d{4}[-/]\d\d[-/]\d\d[T _]|\d\d/\w{3}/\d{4}[ :]|(?:\w{3},? )?(?:\w{3} +\d\d?|\d\d? \w{3} \d{4}),? )"
)
_TEMP_ROOTS = r"(?:/tmp|/var/folders/[^/\s]++/[^/\s]++/T|/dev/shm)/"

# Each rule has substrings of which the lowercased line must hold one, so that few patterns are ever compiled.
Rule = tuple[tuple[str, ...], str, str]

# Never the subject of an assertion, since no test could know the value beforehand.
_RANDOM: tuple[Rule, ...] = (
    (("0x",), r"(?<= at |@ ?|\+)0x[0-9a-fA-F]++|\b0x0*+(?:[5-7c][0-9a-f]{8,11}|ffff[0-9a-f]{8}|1[0-9a-f]{8,10})\b", "<address>"),
    (("@",), r"(?<=[A-Z][\w$]{0,60};?|\$\d+)@[0-9a-f]{5,8}\b", "@<address>"),
    (("#<",), r"(?<=#<[\w:]{1,80}:)0x[0-9a-f]++", "<address>"),
    (("id=",), r"\bid='\d{9,}'", "id=<id>"),
    (("-",), r"(?i)[0-9a-f]{8}-[0-9a-f]{4}-[147][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}", "<uuid>"),
    (("pytest-",), r"pytest-\d++(?:/popen-gw\d++)?", "pytest-<n>"),
    (("tmp",), r"(?<=/|\b)\.?tmp[._-]?(?=[a-zA-Z0-9_]{6,10}\b)[a-zA-Z0-9_]++(?<!tmp_path|tmpdir\w*)", "<temp>"),
    ((":", "port"), r"(?<=(?:localhost|\d\.\d{1,3}|\[::1?\]|::1)(?::|['\"], )|\b[Pp]ort['\"]?[=: ]{1,2})(?:3[2-9]|[4-6]\d)\d{3}\b", "<port>"),
    (("pid", "process", "tid", "worker"), r"(?i)\b(p?pid|process(?: id)?|tid|worker)\b['\"]?[ =:#-]{1,3}\d++", r"\1 <id>"),
    (("thread", "goroutine"), r"(?i)(thread(?:id|poolexecutor)?|goroutine)(?:[ =:(_-]\d++)++|(?<=thread '[^']{1,200}' )\(\d++\)", r"\1 <id>"),
    (("started", "stopped"), r"(?<=(?:started|stopped)(?: daemon)? )\d{6,}", "<id>"),
    (("task-", "process-", "worker-", "gw"), r"(Task-|Process-|Worker-|\bgw)\d++", r"\1<id>"),
    (("==", "]:", "(node:"), r"^==\d++==|(?<=\w)\[\d{3,}\](?=:)|\(node:\d++\)", "<pid>"),
    (("abort", "segmentation", "killed", "terminated"), r"(?<=: ) *+\d++ (?=Abort|Segm|Killed|Termin)", "<pid> "),
    (("seed",), r"(?i)(seed\b[ =:'\"(]{1,3})-?\w*\d\w*+", r"\1<seed>"),
    ((":",), rf"(?<![\d:]){_DAY}?{_CLOCK}[.,](?!0++\b|0++Z|9++(?!\d))\d++", "<time>"),
    (("datetime(",), r"(?<=datetime\()\d{4}(?:, \d\d?){5}, (?!999999)\d++", "<time>"),
    (("1",), r"(?<![\w.])1[6-9]\d{8}(?:\.(?!0\b)\d++|(?!000)\d{3}(?:\d{3}){0,2}\b)", "<time>"),
    (("took", "elapsed", "duration", "after", " in "), rf"(?i)(?<=\b(?:took|elapsed|duration|after|in)[:= ] ?)(?=\d++\.\d|\d++ ?ms){_DURATION}", "<duration>"),
    (("request", "trace", "correlation"), r"(?i)((?:request|trace|correlation)[ _-]?id['\"]?[=: ]{1,2}['\"]?)[\w-]{6,}+", r"\1<id>"),
    (("left out",), r"\d++(?= bytes left out)", "<n>"),
)  # fmt: skip

# Noise in a log line, but perhaps the very thing that a comparison is about.
_INCIDENTAL: tuple[Rule, ...] = (
    ((":",), rf"(?<![\d:]){_DAY}?{_CLOCK}(?:[.,]\d++)?", "<time>"),
    (("datetime(",), r"(?<=datetime\()\d{4}(?:, \d++){4,6}", "<time>"),
    (("20",), r"(?<!\d)20\d\d-?[01]\d-?[0-3]\d[T_-]?\d\d[_-]?\d\d[_-]?\d\d(?:_\d++)?", "<time>"),
    (("1",), r"(?<![\w.])(?:1[6-9]\d{8}|\d{12,})\b", "<id>"),
    (("s", "min"), rf"(?<![\w.])(?:{_DURATION}|an? (?:second|minute)\b)", "<duration>"),
    (("time", "elapsed", "duration", "took"), r"(?i)((?:time|elapsed|duration|took)\w{0,8}['\"]?[ =:]++)[\d.:]++", r"\1<duration>"),
    (("b", "/s"), r"(?<![\w.])\d++(?:\.\d++)? ?(?:[kKMG]i?B\b|\w{1,8}/s(?:ec)?\b)", "<size>"),
    (("",), r"(?<![0-9A-Za-z])(?=[0-9a-f-]{0,40}\d)(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{12,}+|(?=\d{0,11}[a-f])[0-9a-f]{7,}+)\b", "<hex>"),
    (("id", "token", "job", "run", "session", "nonce"), r"(?i)(?<=(?:\b|_)(?:id|token|job|run|session|nonce)['\"]?[=:# -]{1,2}['\"]?)(?:\d{4,}+\b|(?=[a-z_-]{0,40}\d)[\w-]{6,}+)", "<id>"),
)  # fmt: skip

_COMPARES = (
    *("assert", "expect", "==", "!=", "want", "got", "actual", "received", "left:", "right:", "but was"),
    *(
        "equal",
        "should",
        "must",
        "invalid",
        "parse",
        "match",
        "keyerror",
        "valueerror",
        "unknown",
        "unsupported",
    ),
)
_STAMP_IN_FRONT = rf"^\W{{0,2}}{_DAY}?{_CLOCK}\S*+ (?=\W*+[A-Za-z])"
_STAMP_IN_RECORD = rf"(?<=(?:\bat|_at|At|created|updated|timestamp|\bts)['\"]?[:= ] ?['\"]?){_DAY}{_CLOCK}(?<![03]0:00|59:59)"


def denoise(line: str, *, subject: bool = False) -> str:
    """The line without noise. With `subject`, or when it compares values, only what must be random goes."""
    line = " ".join(line.split())
    if "/tmp/" in line or "/var/folders/" in line or "/dev/shm/" in line:
        line = pattern(_TEMP_ROOTS + r"([\w.-]++)(/\d{3}\b)?").sub(_temporary, line)
    if "{" in line:
        line = pattern(r"\{([^{}]++)\}").sub(_in_order, line)
    if not any(digit in line for digit in "0123456789") and "tmp" not in line and " a " not in line:
        return line
    line = _apply(_RANDOM, line)
    lowered = line.lower()
    if not subject and not any(word in lowered for word in _COMPARES):
        return _apply(_INCIDENTAL, line)
    if line.count(":") > 1:
        line = pattern(f"{_STAMP_IN_FRONT}|{_STAMP_IN_RECORD}").sub("<time>", line)
    return line


def without_line_numbers(line: str) -> str:
    return pattern(
        r"(?<=\.\w{1,6}|file)(?:(?::\d++)++|\(\d++,\d++\))|(?<=\b[Ll]ine:? )\d++|^\d++(?::\d++| \|)|^@@.*"
    ).sub("", line)


def _apply(rules: tuple[Rule, ...], line: str) -> str:
    lowered = line.lower()
    for signs, source, replacement in rules:
        for sign in signs:
            if sign in lowered:
                line = pattern(source).sub(replacement, line)
                break
    return line


def _temporary(match: regex.Match[str]) -> str:
    """The first name under a temp folder is made up, unless it reads like an ordinary file's."""
    ordinary = pattern(r"(?!tmp|cc\w{6}\.)[a-z_-]++\d?\.[a-z]{1,5}").fullmatch(match[1])
    return f"/tmp/{match[1]}" if ordinary else "/tmp/<temp>"


def _in_order(match: regex.Match[str]) -> str:
    return "{" + ", ".join(sorted(item.strip() for item in match[1].split(", "))) + "}"
