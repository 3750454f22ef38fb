"""The check itself is wrong: it names something that does not exist, or runs nothing."""

from functools import partial

from ambu.failures.gaps.command_line import PROGRAMS, argument_in, commands_run, in_command, runs_own_program
from ambu.failures.gaps.missing_names import NO_SUCH_PATH
from ambu.failures.gaps.signs import CODE_BUG, NO_MATCH, FailedCheck, Overruling, Sign
from ambu.failures.lines import pattern
from ambu.failures.readers.reader import frames_in

# When `diff out.txt want.txt` finds no out.txt, the code failed to write it.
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
    """Drop a tool's list of options, where "--timeout: fail if not found" would read as an error."""
    return pattern(r"(?i)^usage:.*+\K(?:\n(?:[ \t].*+|[\w ]++:|)$)++").sub("", text)


def _outside_tests(name: str, check: FailedCheck) -> Overruling | None:
    return CODE_BUG if check.in_test else None


def _reached_the_code(check: FailedCheck) -> bool:
    """A tool that points at a line of the project has accepted its arguments."""
    if not check.problem:
        return any(check.project.find(path) for path, _ in frames_in(check.rest[-4000:]))
    if check.problem.kind == "crash":
        return bool(check.project.sites(check.problem))
    return "E902" not in check.problem.error  # ruff and flake8 report a missing file as a diagnostic.


def _missing_argument(line: str, check: FailedCheck) -> Overruling | None:
    """A complaint about a missing file is about the check if the file is one of its arguments."""
    if (check.problem and _reached_the_code(check)) or line.partition(":")[0] in _INSPECTORS:
        return NO_MATCH
    # In "bash: run.sh: No such file" the first name is the speaker, and not what is missing.
    said = pattern(r"^\S+?: ?(?:(?:line )?\d++:)?(?=.*:)").sub("", line)
    name = argument_in(said, [check.command], check)
    if not name or name[0] == "-" or "Error 127" in check.rest or "Cannot find module" in line:
        return NO_MATCH
    return "check_rubric", NO_SUCH_PATH[1].replace("{name}", name)


def _refused_by_a_tool(line: str, check: FailedCheck) -> Overruling | None:
    """A tool shows its usage, or turns down one of its arguments by name, before it looks at the code.

    The project's own program does not count: the option may be the feature still to be written.
    """
    commands = commands_run(check)
    if _reached_the_code(check) or any(runs_own_program(command, check) for command in commands):
        return NO_MATCH
    usages = pattern(_USAGE).findall(check.rest[:20_000])
    shows_usage = any(name in PROGRAMS or in_command(name, check) for name in usages)
    name = argument_in(line, commands, check)
    named = name and (name[0] == "-" or line.partition(":")[0] not in _INSPECTORS)
    return None if shows_usage or named else NO_MATCH


def _shown_usage(line: str, check: FailedCheck) -> Overruling | None:
    """Only the usage text counts here: "tool: error: src is dirty" names an argument without refusing it."""
    return _refused_by_a_tool("", check)


def _unittest_name(name: str, check: FailedCheck) -> Overruling | None:
    asked = check.problem and not check.problem.frames and "_FailedTest" in check.context
    return None if asked else CODE_BUG


def _task_file(name: str, check: FailedCheck) -> Overruling | None:
    frames = check.project.frames(check.problem) if check.problem and check.problem.kind == "crash" else []
    runner = pattern(r"\b(?:nox|inv|invoke)\b").search(check.command)
    if runner and frames and frames[0][0] in ("noxfile.py", "tasks.py"):
        return None
    is_inline = not frames and " -c " in check.command and 'File "<string>"' in check.context
    return None if is_inline else CODE_BUG


_ARGUMENTS = "Correct the check's arguments ({name})."
_sign = partial(Sign, "check_rubric", overrule=_outside_tests)

BROKEN_TASK_FILE = _sign(
    "Repair the file that defines the check ({name}).",
    ("<^>SyntaxError: <rest>", "<^>IndentationError: <rest>", "<^>NameError: <rest>"),
    overrule=_task_file,
)

SIGNS = (
    _sign(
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
    _sign(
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
    _sign(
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
    _sign(
        "Correct the check: there is no test `{name}`.", ("has no attribute <name>",), overrule=_unittest_name
    ),
    _sign(
        "Correct the check's shell syntax: {name}.",
        ("sh: -c: line <n>: <rest>", "sh: <n>: Syntax error: <rest>", "sh: <n>: [: <rest>"),
    ),
    _sign(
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
    _sign(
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
    _sign(NO_SUCH_PATH[1], ("<line><absent>",), overrule=_missing_argument),
    _sign(_ARGUMENTS, ("<line><refused>",), overrule=_refused_by_a_tool),
    _sign(_ARGUMENTS, ("<line>: error: ", "<line>usage:"), overrule=_shown_usage),
    BROKEN_TASK_FILE,
)
