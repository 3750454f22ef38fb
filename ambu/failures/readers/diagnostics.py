"""Compilers, type checkers, linters and formatters: one problem for each diagnostic."""

from ambu.failures.lines import pattern
from ambu.failures.model import Problem, Reading
from ambu.failures.readers.reader import PATH, Reader, take

_LINE = r"(?P<line>\d{1,9})"
_AT = rf"^(?P<path>{PATH}):{_LINE}(?::\d++)?"
_EXCERPT = r"(?:\n(?: *+\d*+ *+\||\.\.\.$| ++= |help: |note: | *+(?:-->|:::) |\S++ note: ).*+)*+"
_ARROW = rf"\n *+--> (?P<path>[^:\n]++):{_LINE}.*+"
_MORE = r"(?:\n  .*+)*+"


def _read_stylish(reading: Reading) -> None:
    """A file's name, then its diagnostics. Warnings count only where they are all there is."""
    rows = [
        (block[1], row)
        for block in take(reading, rf"^({PATH})((?:\n ++\d++:\d++ ++(?:error|warning|✖|⚠) .*+)++)")
        for row in block[2].strip("\n").split("\n")
    ]
    errors = [(path, row) for path, row in rows if row.split()[1] in ("error", "✖")]
    for path, row in errors or (rows if "too many warnings" in reading.rest else ()):
        place, _, *words = row.split()
        frames = ((path, int(place.partition(":")[0][:9])),)
        reading.problems.append(Problem(path, " ".join(words), frames, f"{path}\n{row}", kind="diagnostic"))


def _read_shellcheck(reading: Reading) -> None:
    for block in take(reading, rf"^In (\S++) line {_LINE}:\n.*+((?:\n *+\^.*+)++)"):
        for message in pattern(r"SC\d++.*").findall(block[3]):
            frames = ((block[1], int(block["line"])),)
            reading.problems.append(Problem(block[1], message, frames, block[0], kind="diagnostic"))


def _tool(name: str, signs: tuple[str, ...], *problems: str, stopped: str = "", chatter: str = "") -> Reader:
    return Reader(name, signs, "diagnostic", problems=problems, stopped=stopped, chatter=chatter)


_ALWAYS = r"\A"

READERS = (
    _tool(
        "mypy",
        (".py:", ".pyi:"),
        rf"{_AT}(?::\d++:\d++)?(?<=\.pyi?[:\d]++): error: (?P<body>.*+)(?:\n(?:\S++ note: |    ).*+)*+",
        stopped="errors prevented further checking",
    ),
    _tool(
        "pyright",
        (" - error: ",),
        rf"^ ++(?P<path>{PATH}):{_LINE}:\d++ - error: (?P<body>.*+(?:\n[ \xa0]{{3}}.*+)*+)",
    ),
    _tool(
        "rustc",
        (".rs:", "error: linking with"),
        rf"^error(?:\[(?P<code>E\d++)\])?: (?P<body>.*+){_ARROW}(?<=\.rs[:\d]++)"
        r"(?:\n *+\|[ |_-]*+\^++ (?P<body>.++)|\n"
        r"(?: *+\d*+ *+[|+~-]|\.\.\.$| ++= |help: |note: | *+(?:-->|:::) ).*+)*+",
        r"^error: (?P<body>linking with .*+)"
        r'(?:\n *+(?:\|$|= note: ++(?:"|LC_ALL|some arg).*+)|\n ++(?P<body>.++))*+',
        stopped="could not compile",
        chatter=r"^error: could not compile.*",
    ),
    _tool(
        "ruff",
        ("--> ",),
        r"^(?P<body>(?:[A-Z]++\d++|invalid-syntax:|unformatted:|error(?:\[[\w-]++\])?:|[a-z]++"
        rf"(?:-[a-z]++)++:) .*+){_ARROW}{_EXCERPT}",
        stopped="^invalid-syntax",
    ),
    _tool(
        "tsc",
        ("error TS",),
        rf"^(?P<path>[^\s(:][^(:\n]*+)(?:\({_LINE},\d++\):|:{_LINE}:\d++ -) error "
        rf"(?P<body>TS\d++: .*+{_MORE})",
        stopped=r"error TS1\d{3}:",
    ),
    Reader("eslint", ("  error  ", "  warning  ", "  ✖  "), "diagnostic", custom=_read_stylish),
    Reader("shellcheck", ("^-- SC", "^ SC"), "diagnostic", custom=_read_shellcheck),
    _tool(
        "javac",
        (".java:",),
        rf"{_AT}(?<=\.java:\d++): error: (?P<body>.*+)(?:\n.*+\n *+\^$)?(?:\n(?P<body>  \w.*+))*+",
        rf"^\[ERROR\] (?P<path>{PATH}):\[{_LINE},\d++\] (?P<body>.*+)",
        stopped=_ALWAYS,
    ),
    _tool(
        "gcc",
        (" error: ", "undefined reference"),
        rf"{_AT}: (?P<body>(?:fatal )?error: .*+){_EXCERPT}",
        rf"^(?:\S*ld: )?(?P<path>{PATH}):(?:{_LINE}|\(\S+\)):(?:\(\S+\):)? (?P<body>undefined reference .*+)",
        stopped=_ALWAYS,
    ),
    _tool(
        "go build",
        (".go:",),
        rf"^(?:vet: )?(?P<path>{PATH})(?<=\.go):{_LINE}:\d++: (?P<body>.*+(?:\n\t.*+)*+)",
        stopped=_ALWAYS,
    ),
    _tool(
        "lint",
        tuple(f": {letter}" for letter in "ABCDEFGINPQRSTUWinsu"),
        rf"{_AT}: (?P<body>(?:[A-Z]{{1,5}}\d{{3,4}}:?|invalid-syntax:|SyntaxError:) .*+){_EXCERPT}",
    ),
    _tool(
        "formatter",
        ("ould reformat", "incorrectly sorted", "Code style issues"),
        r"^(?P<body>[Ww]ould reformat):? (?P<path>.++)",
        r"^ERROR: (?P<path>\S++) (?P<body>Imports are incorrectly sorted).*",
        rf"^\[(?P<body>warn)\] (?P<path>{PATH})$",
    ),
)
