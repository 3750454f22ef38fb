"""The check itself is wrong: it names something that does not exist, or runs nothing."""

from functools import partial

from ambu.failures.gaps.command import PROGRAMS, argument_in, commands_run, in_command, runs_own_program
from ambu.failures.gaps.names import NO_SUCH_PATH
from ambu.failures.gaps.rule import NO_MATCH, THE_CODE, Rule, Scene, Verdict
from ambu.failures.readers.base import frames_in
from ambu.failures.text import pattern

# These look at what the code should have made, so a missing file is the code's doing.
_INSPECTORS = ("cat", "cmp", "diff", "grep", "head", "jq", "ls", "sha256sum", "stat", "tail", "wc")
_USAGE = (
    r"(?i)(?:^(?:error: )?usage:\s++|\b(?:try|see|run) ['`])"
    r"(?:\S*/)?([\w.+-]++)(?=.*(?:[\[<]|help|-h))"
)


def is_usage(line: str) -> bool:
    """A complaint about a command line, which may say "expected" without comparing anything."""
    source = (
        r"error: argument |[Aa]rgument expected|for option|Wrong expression|yntax error|^\W*+[Uu]sage"
        r"|\[(?:setup|build) failed"
    )
    return bool(pattern(source).search(line))


def without_help(text: str) -> str:
    """A tool's list of its options says all sorts of things, and none about this run."""
    return pattern(r"(?i)^usage:.*+\K(?:\n(?:[ \t].*+|[\w ]++:|)$)++").sub("", text)


def _outside_tests(name: str, scene: Scene) -> Verdict | None:
    return THE_CODE if scene.in_test else None


def _reached_the_code(scene: Scene) -> bool:
    """A tool that points at a line of the project has accepted its arguments."""
    if not scene.problem:
        return any(scene.project.find(path) for path, _ in frames_in(scene.rest[-4000:]))
    if scene.problem.kind == "crash":
        return bool(scene.project.sites(scene.problem))
    return "E902" not in scene.problem.error  # ruff and flake8 report a missing file as a diagnostic.


def _missing_argument(line: str, scene: Scene) -> Verdict | None:
    """A complaint about a missing file is about the check if the file is one of its arguments."""
    if (scene.problem and _reached_the_code(scene)) or line.partition(":")[0] in _INSPECTORS:
        return NO_MATCH
    # A line opens with who says it, unless that is the missing file itself.
    said = pattern(r"^\S+?: ?(?:(?:line )?\d++:)?(?=.*:)").sub("", line)
    name = argument_in(said, [scene.command], scene)
    if not name or name[0] == "-" or "Error 127" in scene.rest or "Cannot find module" in line:
        return NO_MATCH
    return "check_rubric", NO_SUCH_PATH[1].replace("{name}", name)


def _refused_by_a_tool(line: str, scene: Scene) -> Verdict | None:
    """A tool shows its usage, or turns down one of its arguments by name, before it looks at the code.

    The project's own program does not count: the option may be the feature still to be written.
    """
    commands = commands_run(scene)
    if _reached_the_code(scene) or any(runs_own_program(command, scene) for command in commands):
        return NO_MATCH
    teachers = pattern(_USAGE).findall(scene.rest[:20_000])
    taught = any(name in PROGRAMS or in_command(name, scene) for name in teachers)
    name = argument_in(line, commands, scene)
    named = name and (name[0] == "-" or line.partition(":")[0] not in _INSPECTORS)
    return None if taught or named else NO_MATCH


def _shown_usage(line: str, scene: Scene) -> Verdict | None:
    """Without words of refusal, that a line names an argument proves nothing."""
    return _refused_by_a_tool("", scene)


def _unittest_name(name: str, scene: Scene) -> Verdict | None:
    asked = scene.problem and not scene.problem.frames and "_FailedTest" in scene.context
    return None if asked else THE_CODE


def _task_file(name: str, scene: Scene) -> Verdict | None:
    frames = scene.project.frames(scene.problem) if scene.problem and scene.problem.kind == "crash" else []
    runner = pattern(r"\b(?:nox|inv|invoke)\b").search(scene.command)
    if runner and frames and frames[0][0] in ("noxfile.py", "tasks.py"):
        return None
    is_inline = not frames and " -c " in scene.command and 'File "<string>"' in scene.context
    return None if is_inline else THE_CODE


_ARGUMENTS = "Correct the check's arguments ({name})."
_rule = partial(Rule, "check_rubric", review=_outside_tests)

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
            'Unknown command: "<name>"',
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
            "tsc: The TypeScript Compiler",
            "No inputs were found in config file",
            "no configuration file provided",
        ),
    ),
    _rule(
        NO_SUCH_PATH[1],
        (
            "ERROR: file or directory not found: <rest>",
            "<^>ERROR: not found: <rest>",
            "mypy: <>read file <name>",
            "Start directory is not importable: <name>",
            "No files matching the pattern <name>",
            "TS5058: <>exist: <name>",
            "TS6053: File <name>",
            "E902 FileNotFoundError<>directory: <name>",
        ),
    ),
    _rule(
        "Correct the check: there is no test `{name}`.", ("has no attribute <name>",), review=_unittest_name
    ),
    _rule(
        "Correct the check's shell syntax: {name}.",
        ("sh: -c: line <n>: <rest>", "sh: <n>: Syntax error: <rest>", "sh: <n>: [: <rest>"),
    ),
    _rule(
        _ARGUMENTS,
        (
            "Wrong expression passed to '-k'",
            "Wrong expression passed to '-m'",
            "did not receive required positional arguments",
            "Flag <> needed value",
            "Missing target module",
            "Error while collecting sessions",
            "HandledError| <rest>",
            "ERROR: while parsing the following <>:",
            "can't find '__main__' module",
            "Path must be within the project",
        ),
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
            "No examples found",
            "no Go files in",
            "matched no packages",
            "There are no .py[i] files",
            "Result: NOTESTS",
            "find any test files",
            "did not match the filters",
        ),
    ),
    _rule(NO_SUCH_PATH[1], ("<line><absent>",), review=_missing_argument),
    _rule(_ARGUMENTS, ("<line><refused>",), review=_refused_by_a_tool),
    _rule(_ARGUMENTS, ("<line>: error: ", "<line>usage:"), review=_shown_usage),
    BROKEN_TASK_FILE,
)
