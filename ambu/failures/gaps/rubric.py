"""The check itself is wrong: it names something that does not exist, or runs nothing."""

from functools import partial

from ambu.failures.gaps.names import PROGRAMS, in_command
from ambu.failures.gaps.rule import NO_MATCH, QUOTES, THE_CODE, Rule, Scene, Verdict
from ambu.failures.text import pattern

# Words that a complaint and a command may share by chance.
_PROSE = ("cd", "test", "file", "run", "check", "in", "to", "or", "not", "find", "source")
# These look at what the code should have made, so a missing file is the code's doing.
_INSPECTORS = ("cat", "cmp", "diff", "grep", "head", "jq", "ls", "sha256sum", "stat", "tail", "wc")


def is_usage(line: str) -> bool:
    """A complaint about a command line, which may say "expected" without comparing anything."""
    return bool(
        pattern(
            r"error: argument |Wrong expression|yntax error|^\W*+[Uu]sage|\[(?:setup|build) failed"
        ).search(line)
    )


def _outside_tests(name: str, scene: Scene) -> Verdict | None:
    return THE_CODE if scene.problem and scene.in_test else None


def _missing_argument(line: str, scene: Scene) -> Verdict | None:
    """A complaint about a missing file is about the check if the file is one of its arguments."""
    project, problem = scene.project, scene.problem
    by_the_code = problem and (project.sites(problem) if problem.kind == "crash" else "E902" not in line)
    installable = any(word in line for word in ("env/", "node_modules/", "Cannot find module"))
    if by_the_code or line.partition(":")[0] in _INSPECTORS or "Error 127" in scene.rest or installable:
        return NO_MATCH
    line = pattern(r"^\S+?: ?(?:line )?\d++:").sub("", line)  # Where it was said is not what is missing.
    program = scene.command.strip().partition(" ")[0]
    for word in pattern(rf"[^\s:,(){QUOTES}]++").findall(line)[:60]:
        name = word.removesuffix(".").rstrip("/")
        is_argument = name not in PROGRAMS and name not in _PROSE and (name != program or "/" in name)
        if (
            is_argument
            and name[:1] != "-"
            and in_command(name, scene)
            and not (project.has(name) or project.has_folder(name))
        ):
            return "check_rubric", _NO_PATH.replace("{name}", name)
    return NO_MATCH


def _refused_by_a_tool(name: str, scene: Scene) -> Verdict | None:
    """The project's own program may refuse an option because that is the feature still to be written."""
    speakers = pattern(r"^(?:ERROR: )?(?:[Uu]sage: )?([\w.-]++)(?:: error:| \[)").findall(scene.context)
    if any(scene.project.has(word) and not pattern("test|check|__main__").search(word) for word in speakers):
        return THE_CODE
    named = any(in_command(dashes + name, scene) for dashes in ("", "-", "--"))
    return _outside_tests(name, scene) if named or PROGRAMS.intersection(speakers) else NO_MATCH


def _unittest_name(name: str, scene: Scene) -> Verdict | None:
    asked = scene.problem and not scene.problem.frames and "_FailedTest" in scene.context
    return None if asked else THE_CODE


def _task_file(name: str, scene: Scene) -> Verdict | None:
    frames = scene.project.frames(scene.problem) if scene.problem and scene.problem.kind == "crash" else []
    runner = pattern(r"\b(?:nox|inv|invoke)\b").search(scene.command)
    return None if runner and frames and frames[0][0] in ("noxfile.py", "tasks.py") else THE_CODE


_rule = partial(Rule, "check_rubric", review=_outside_tests)

_NO_PATH = "Correct the check: `{name}` does not exist."

_ABSENT = (
    *(
        "no such file",
        "directory not found",
        "is not a directory",
        "does not exist",
        "' not found",
        "can't cd",
    ),
    *("path to resolve:", "could not find", "could not open", "could not read", "can't open", "can't find"),
    *("cannot open", "cannot read", "cannot find", "cannot access", "can't read"),
)
_UNKNOWN = (
    *("unrecognized arguments", "unrecognized option", "unrecognized subcommand", "unrecognized command"),
    *("unknown argument", "unknown arguments", "unknown option", "unknown compiler option", "unknown flag"),
    *("unknown command", "unknown subcommand", "no such option", "no such command", "no such subcommand"),
    *(
        "unexpected argument",
        "invalid option",
        "invalid flag",
        "invalid value",
        "bad option",
        "illegal option",
    ),
    *("flag provided but not defined", "unknown rule selector"),
)

MISSING_ARGUMENT = _rule(_NO_PATH, tuple(f"<line>{words}" for words in _ABSENT), review=_missing_argument)
BROKEN_TASK_FILE = _rule(
    "Repair the file that defines the check ({name}).",
    ("<^>SyntaxError: <rest>", "<^>IndentationError: <rest>", "<^>NameError: <rest>"),
    review=_task_file,
)

RULES = (
    _rule(
        "Correct the check: there is no task, target or script `{name}`.",
        (
            "No idea what <name> is",
            "No rule to make target <name>.  Stop",
            "missing script: <name>",
            "Sessions not found: <rest>",
            "environments not found in configuration file:\n<rest>",
            "Task <name> not found in",
            "does not contain recipe <name>",
            "ninja: error: unknown target <name>",
            "Unknown lifecycle phase <name>",
            "know how to build task <name>",
            "target named <name>",
            "package ID specification <name> did not",
            "Command <name> not found",
        ),
    ),
    _rule(
        "Correct the check, or run it in the project's folder ({name}).",
        (
            "Failed to load Noxfile <>no such file",
            "Can't find any collection",
            "no makefile found",
            "could not find `Cargo.toml`",
            "Could not read package.json",
            "ENOENT<>package.json",
            "go.mod file not found",
            "does not contain main module",
            "there is no POM",
            "couldn't find an eslint.config",
            "couldn't find a configuration file",
            "Could not find a config file",
        ),
    ),
    _rule(
        _NO_PATH,
        (
            "ERROR: file or directory not found: <rest>",
            "<^>ERROR: not found: <rest>",
            "mypy: <>read file <name>",
            "Start directory is not importable: <name>",
            "No files matching the pattern <name>",
            "TS5058: <>exist: <name>",
            "TS6053: File <name>",
        ),
    ),
    _rule(
        "Correct the check: there is no test `{name}`.", ("has no attribute <name>",), review=_unittest_name
    ),
    _rule(
        "Correct the check's shell syntax: {name}.",
        ("sh: -c: line <n>: <rest>", "sh: <n>: Syntax error: <rest>"),
    ),
    _rule(
        "Correct the check's arguments ({name}).",
        (
            "Wrong expression passed to '-k'",
            "Wrong expression passed to '-m'",
            "did not receive required positional arguments",
            "Flag <> needed value",
            "Missing target module",
        ),
    ),
    _rule(
        "Correct the check's arguments ({name}).",
        (": error: argument <rest>", ": error: the following arguments are required: <rest>"),
        review=_refused_by_a_tool,
    ),
    _rule(
        "Correct the check's paths or filters: it selects no tests.",
        (
            "pytest ran no tests",
            "no tests found",
            "no test files found",
            "no test suite found",
            "no tests were",
            "no files were found matching",
            "no tests executed",
            "<^>Ran 0 tests",
            "no sessions <>selected",
            "No specs found",
            "no Go files in",
            "matched no packages",
            "There are no .py[i] files",
            "Result: NOTESTS",
            "find any test files",
        ),
    ),
    _rule(
        "Correct the check: its tool does not know `{name}`.",
        (
            *(f"{words}{gap}<name>" for words in _UNKNOWN for gap in (" ", ": ", " -- ")),
            "<^>go <name>: unknown command",
        ),
        review=_refused_by_a_tool,
    ),
    BROKEN_TASK_FILE,
)
