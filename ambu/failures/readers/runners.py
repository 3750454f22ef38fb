"""Test runners that patterns alone can read."""

from ambu.failures.readers.base import INDENTED, Reader, until

_CARGO_END = r"---- \S|failures:$|note: run with|stack backtrace:"
_SUREFIRE_END = r"\[(?:INFO|ERROR|WARNING)\]"
_PROVE_END = r"(?!#)|#   Failed test|# Looks like"
_GTEST_END = r"\[ {1,7}[A-Z]"

READERS = (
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
