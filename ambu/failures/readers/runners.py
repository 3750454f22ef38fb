"""The test runners that have no module of their own. Patterns alone read all but TAP and go."""

from collections import Counter, defaultdict

from ambu.failures.lines import pattern
from ambu.failures.model import UNEXPLAINED, Counts, Problem, Reading
from ambu.failures.readers.crashes import node_crash
from ambu.failures.readers.reader import INDENTED, Reader, frames_in, message_in, take, tally, until

_TAP_RESULT = (
    r"^(?P<indent> *+)(?P<not>not )?ok \d++(?: -)? ?(?P<title>.*+)"
    r"(?:\n *+---(?P<yaml>(?:\n(?! *+\.\.\.$)(?: .*+)?$)*+)\n *+\.\.\.$"
    r"|(?P<notes>(?:\n *+#(?! Subtest| tests | pass ).*+)*+))"
)
_TAP_DIRECTIVE = r"(?i) ?(?<!\\)# (skip|todo)\b.*"
_TAP_PLACES = ("stack", "at", "location")
_TAP_BOOKKEEPING = (*_TAP_PLACES, "duration_ms", "failureType", "type", "code", "name", "exitCode", "signal")


def _read_tap(reading: Reading) -> None:
    """The Test Anything Protocol: node's runner on a pipe, tape, bats, Perl's Test::More."""
    if not pattern(r"^(?:TAP version \d|1\.\.\d)").search(reading.rest):
        return
    output = reading.rest
    passed = failed = skipped = position = 0
    for match in take(reading, _TAP_RESULT):
        title, directive = [*pattern(_TAP_DIRECTIVE).split(match["title"]), ""][:2]
        title = title.replace("\\#", "#")
        details = match["yaml"] or ""
        if directive:
            skipped += 1
            reading.skipped.add(title)
        elif not match["not"]:
            passed += 1
            reading.passed.add(title)
        elif "subtestsFailed" not in details:
            failed += 1
            printed = pattern(r"^# ?(?:Subtest.*)?").sub("", output[position : match.start()])
            reading.problems.append(
                node_crash(_tap_problem(title, details, match["notes"] or ""), printed, reading)
            )
        position = match.end("title") if match["notes"] else match.end()
    summaries = take(reading, r"^# (tests ++\d++(?:\n# \w++ ++[\d.]++)++)")
    reading.summaries += [tally(match[1]) for match in summaries] or [Counts(passed, failed, 0, skipped)]
    take(reading, r"^ *+(?:# Subtest: .*|1\.\.\d++$)")


def _tap_problem(title: str, details: str, notes: str) -> Problem:
    if not details:
        notes = pattern(r"^ *+# ?").sub("", notes)
        return Problem(title, message_in(notes) or UNEXPLAINED, frames_in(notes), notes.strip("\n"))
    indent = " " * (len(details.lstrip("\n")) - len(details.lstrip()))
    parts = pattern(rf"^{indent}(\w++): *+(?:\|-?$)?").split(details)
    fields = dict(zip(parts[1::2], parts[2::2], strict=True))
    error = message_in(fields.pop("error", ""))
    error = (error[1:-1] if pattern(r"""(['"])(?:(?!\1).)*\1""").fullmatch(error) else error).replace(
        ":\n", ": ", 1
    )
    if name := fields.get("name", "").strip("' \n"):
        error = f"{name}: {error}"
    values = [f"{key}: {message_in(value)}" for key, value in fields.items() if key not in _TAP_BOOKKEEPING]
    places = " ".join(fields.get(key, "") for key in _TAP_PLACES)
    message = f"{error}\n" + "\n".join(values) if error else ", ".join(values)
    return Problem(title, message.strip() or UNEXPLAINED, frames_in(places), details.strip("\n"))


_GO_EVENT = r"^ *+(?:=== (?P<event>[A-Z]++) ++|--- (?P<event>PASS|FAIL|SKIP): )(?P<id>\S++).*+|^    .*+"
_GO_PANIC = r"^(?:panic|fatal error): .*+" + until(r"FAIL\t|exit status|ok  \t")


def _read_go(reading: Reading) -> None:
    if not pattern(r"^(?:ok  |FAIL|\?   )\t|^--- (?:FAIL|PASS): ").search(reading.rest):
        return
    verbose = "=== RUN " in reading.rest
    panics = take(reading, _GO_PANIC)
    said = defaultdict(list)
    failed: dict[str, int] = {}
    events: Counter[str] = Counter()
    current = ""
    for match in take(reading, _GO_EVENT):
        if not match["event"]:
            said[current].append(match[0])
            continue
        current = match["id"]
        events[match["event"]] += 1
        if match["event"] == "FAIL":
            failed[current] = match.start()
        elif match["event"] in ("PASS", "SKIP"):
            (reading.passed if match["event"] == "PASS" else reading.skipped).add(current)
    parents = {name.rpartition("/")[0] for name in failed}
    silent = [name for name in failed if not said[name] and name not in parents]
    reading.problems += (_go_problem(name, "\n".join(said[name])) for name in failed if said[name])
    for panic in panics:
        message = panic[0].partition("\ngoroutine ")[0].partition("\n[signal")[0]
        name = silent.pop() if silent else "panic"
        reading.problems.append(Problem(name, message_in(message), frames_in(panic[0]), panic[0]))
    reading.problems += (Problem(name, UNEXPLAINED) for name in silent)
    # Without -v, go names no passing test: any count of them would be made up.
    if verbose:
        reading.summaries.append(Counts(events["PASS"], events["FAIL"], 0, events["SKIP"]))
    take(reading, r"^(?:(?:ok  |FAIL|\?   )\t.*|FAIL|PASS|-test\.shuffle \d++)$")


def _go_problem(name: str, body: str) -> Problem:
    """t.Log and t.Error print alike, and the error usually comes last."""
    entries = pattern(r"^ ++[\w.-]++:\d++: ?").split(body)
    return Problem(name, message_in("\n".join(reversed(entries))) or UNEXPLAINED, frames_in(body)[::-1], body)


_CARGO_END = r"---- \S|failures:$|note: run with|stack backtrace:"
_SUREFIRE_END = r"\[(?:INFO|ERROR|WARNING)\]"
_PROVE_END = r"(?!#)|#   Failed test|# Looks like"
_GTEST_END = r"\[ {1,7}[A-Z]"

READERS = (
    Reader("tap", ("ok 1",), custom=_read_tap, stopped=r"^Bail out!"),
    Reader(
        "go",
        ("ok  \t", "FAIL\t", "--- FAIL: ", "--- PASS: ", "[no test files]"),
        custom=_read_go,
        stopped=r"\[(?:build|setup) failed\]|^panic: |^fatal error: ",
    ),
    Reader(
        "jasmine",
        (" specs, ", " spec, "),
        problems=(
            r"^\d++\) (?P<id>.++)\n  Message:(?P<body>(?:\n(?!  Stack:) .*+)*+)"
            r"(?:\n  Stack:(?P<body>(?:\n .*+)*+))?",
        ),
        summary=r"^(?P<counts>\d++ specs?, \d++ failures?.*)",
    ),
    Reader(
        "cargo",
        ("test result: ",),
        problems=(
            rf"^---- (?P<id>.+?)(?: \(line \d++\))? stdout ----(?:(?:\n(?!thread '|{_CARGO_END}).*+)*+"
            rf"\nthread '.* panicked at (?P<path>[^:\n]++):(?P<line>\d{{1,9}}).*+)?"
            rf"(?P<body>{until(_CARGO_END)})",
        ),
        summary=r"^test result: \w++\. (?P<counts>.*)",
        passed=r"^test (?P<id>.+?)(?: \(line \d++\))?(?: - should panic)? \.\.\. ok$",
        skipped=r"^test (?P<id>.+?)(?: \(line \d++\))? \.\.\. ignored.*",
        chatter=(
            rf"^(?:.* (?:\.\.\.|---) FAILED$|(?:failures|stack backtrace):{INDENTED}|error: "
            r"(?:doc)?test failed.*)"
        ),
    ),
    Reader(
        "junit",
        ("JUnit version",),
        problems=(r"^\d++\) (?P<id>\S++)(?P<body>(?:\n(?!\d++\) ).++)*+)",),
        summary=r"^(?:OK \(|(?=Tests run: ))(?P<counts>.*)",
    ),
    Reader(
        "surefire",
        ("Tests run: ",),
        problems=(
            r"^(?:\[ERROR\] )?(?!Tests run)(?P<id>\S++)(?: --|) ++Time elapsed.*<<< \w++!"
            rf"(?P<body>{until(_SUREFIRE_END)})",
        ),
        summary=r"^(?:\[\w++\] )?(?P<counts>Tests run: \d++,(?: ++\w++: \d++,?)++)$",
        chatter=r"^\[ERROR\](?: Tests run|   | Please refer| See |$).*",
    ),
    Reader(
        "rspec",
        (" examples, ", " example, "),
        problems=(r"^  \d++\) (?P<id>.++)(?=\n {5}Failure/Error)(?P<body>(?:\n++ {5}.*+)++)",),
        summary=r"^(?P<counts>\d++ examples?, \d++ failures?.*)",
        chatter=r"^rspec \./.*",
    ),
    Reader(
        "minitest",
        (" assertions, ",),
        problems=(
            r"^(?: ++\d++\) )?(?:Failure|Error):\n(?P<id>[^\[\n]+?)"
            r"(?: \[(?P<path>[^:\n]++):(?P<line>\d{1,9})\])?:"
            r"(?P<body>(?:\n.++)++)",
        ),
        summary=r"^(?P<counts>\d++ (?:runs|tests), \d++ assertions, .*)",
    ),
    Reader(
        "prove",
        ("#   Failed test", "Files="),
        problems=(
            rf"^#   Failed test(?: '(?P<id>.*)'\n#  )? at (?P<path>\S++) line (?P<line>\d{{1,9}})\."
            rf"(?P<body>{until(_PROVE_END)})",
        ),
        summary=r"^Files=\d++, (?P<counts>Tests=\d++).*+(?=\nResult: PASS)",
        chatter=r"^Files=\d.*",
    ),
    Reader(
        "phpunit",
        ("PHPUnit ",),
        problems=(
            r"^\d++\) (?P<id>[\w\\]++::.++)(?P<body>(?:\n++(?!\d++\) |--$|[A-Z]++!$|OK|There w).++)*+)",
        ),
        summary=r"^(?:OK \(|(?=Tests: \d++, Assert))(?P<counts>.*)",
    ),
    Reader(
        "googletest",
        ("[ RUN      ]",),
        problems=(
            rf"^\[ RUN      \] (?P<id>\S++)(?:\n(?P<path>\S+):(?P<line>\d{{1,9}}): Failure$)?"
            rf"(?P<body>{until(_GTEST_END)})\n\[  FAILED  \].*",
        ),
        summary=r"^\[  (?P<counts>(?:PASSED|FAILED|SKIPPED) ++\] \d++) tests?\b.*",
        passed=r"^\[       OK \] (?P<id>\S++).*",
        chatter=r"^\[(?: RUN  |[-=]{10}).*",
    ),
)
