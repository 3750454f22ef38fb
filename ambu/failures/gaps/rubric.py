"""The check itself is wrong: it names something that does not exist, or runs nothing."""

from functools import partial

from ambu.failures.gaps.names import PROGRAMS, in_command
from ambu.failures.gaps.rule import QUOTE, THE_CODE, Rule, Scene, Verdict
from ambu.failures.text import pattern

_NAME = rf"{QUOTE}?(?P<name>[^\s'\"`‘’,]++)(?<!\w\.){QUOTE}?"
_WORD = rf"{QUOTE}?(?P<name>[^\s'\"`‘’,]+?){QUOTE}?[.:!]?(?=[\s,]|$)"


def is_usage(line: str) -> bool:
    """A complaint about a command line, which may say "expected" without comparing anything."""
    return bool(
        pattern(
            r"error: argument |Wrong expression|yntax error|^\W*+[Uu]sage|\[(?:setup|build) failed"
        ).search(line)
    )


def _outside_tests(name: str, scene: Scene) -> Verdict | None:
    return THE_CODE if scene.problem and scene.in_test else None


def _named_by_check(name: str, scene: Scene) -> Verdict | None:
    return None if in_command(name, scene) and not (scene.problem and scene.in_test) else THE_CODE


def _refused_by_a_tool(name: str, scene: Scene) -> Verdict | None:
    """The project's own program may refuse an option because that is the feature still to be written."""
    speakers = pattern(r"^(?:ERROR: )?(?:[Uu]sage: )?([\w.-]++)(?:: error:| \[)").findall(scene.context)
    if any(scene.project.has(word) and not pattern("test|check|__main__").search(word) for word in speakers):
        return THE_CODE
    return _outside_tests(name, scene) if PROGRAMS.intersection(speakers) else _named_by_check(name, scene)


def _unittest_name(name: str, scene: Scene) -> Verdict | None:
    asked = scene.problem and not scene.problem.frames and "_FailedTest" in scene.context
    return None if asked else THE_CODE


def _task_file(name: str, scene: Scene) -> Verdict | None:
    frames = scene.project.frames(scene.problem) if scene.problem and scene.problem.kind == "crash" else []
    runner = pattern(r"\b(?:nox|inv|invoke)\b").search(scene.command)
    return None if runner and frames and frames[0][0] in ("noxfile.py", "tasks.py") else THE_CODE


_rule = partial(Rule, "check_rubric", review=_outside_tests)
_NO_TARGET = "Correct the check: there is no task, target or script `{name}`."
_NO_PATH = "Correct the check: `{name}` does not exist."

RULES = (
    _rule(
        (
            "no idea what",
            "no rule to make",
            "missing script",
            "sessions not found",
            "not found in",
            "recipe",
            "unknown",
            "build task",
        ),
        rf"No idea what {_WORD} is|No rule to make target {_WORD} ++Stop|[Mm]issing script: {_WORD}|Sessions not found: (?P<name>.++)"
        rf"|environments not found in configuration file:\s(?P<name>.++)|Task {_WORD} not found in|does not contain recipe {_WORD}"
        rf"|unknown target {_WORD}|Unknown lifecycle phase {_WORD}|know how to build task {_WORD}",
        _NO_TARGET,
    ),
    _rule(
        ("target", "package id", 'command "'),
        rf"no (?:test|bin|example|bench) target named {_WORD}|package ID specification {_WORD} did not|Command {_WORD} not found",
        _NO_TARGET,
    ),
    _rule(
        (
            "noxfile",
            "any collection",
            "no makefile",
            "could not find",
            "package.json",
            "go.mod",
            "main module",
            "no pom",
            "config",
        ),
        r"Failed to load Noxfile \S*?(?P<name>[\w.]++), no such|Can't find any collection named '(?P<name>\w++)'"
        r"|no (?P<name>makefile) found|could not find `(?P<name>Cargo\.toml)`|(?:Could not read|ENOENT.*/)(?: )?(?P<name>package\.json)"
        r"|(?P<name>go\.mod) file not found|does not contain (?P<name>main module)|there is no (?P<name>POM) in"
        r"|couldn't find an? (?P<name>eslint\.config|configuration file)|Could not find a (?P<name>config file)",
        "Correct the check, or run it in the folder that has its `{name}`.",
    ),
    _rule(
        (
            "not found: ",
            "can't read file",
            "cannot read file",
            "not importable",
            "no files matching",
            "ts5058",
            "ts5057",
            "ts6053",
        ),
        rf"^ERROR: (?:file or directory )?not found: (?P<name>.++)|mypy: (?:error: )?[Cc]an(?:'t|not) read file {_WORD}"
        rf"|Start directory is not importable: {_WORD}|No files matching the pattern {_WORD}"
        rf"|error TS(?:505[78]|6053): [^']*+{_WORD}",
        _NO_PATH,
    ),
    _rule(
        ("has no attribute",),
        r"has no attribute '(?P<name>\w++)'",
        "Correct the check: there is no test `{name}`.",
        review=_unittest_name,
    ),
    _rule(
        ("syntax error", "unexpected eof"),
        r"^\S*sh: (?:-c: line \d++|\d++|-c): (?P<name>(?:[Ss]yntax error|unexpected EOF).*)",
        "Correct the check's shell syntax ({name}).",
    ),
    _rule(
        (
            "wrong expression",
            "did not receive required",
            "needed value",
            "error: argument",
            "arguments are required",
            "missing target",
        ),
        r"(?P<name>Wrong expression passed to '-\w')|(?P<name>did not receive required.*|Flag .* needed value)"
        r"|^(?:pytest|nox|tox|mypy|__main__\.py).*: error: (?P<name>argument .*|the following arguments.*|Missing target.*)",
        "Correct the check's arguments ({name}).",
    ),
    _rule(
        (
            "unrecognized",
            "unknown",
            "no such",
            "unexpected argument",
            "invalid",
            "not defined",
            "bad option",
            "illegal option",
        ),
        r"(?i)(?:unrecognized|unknown|no such|unexpected|invalid|bad|illegal) (?:compiler |command[- ]line )?"
        rf"(?:arguments?|options?|(?:sub)?command|flag|switch|choice|value):? (?:-- )?{_WORD}|flag provided but not defined: {_WORD}"
        r"|^go (?P<name>\S++): unknown command",
        "Correct the check: its tool does not know `{name}`.",
        review=lambda name, scene: (
            _refused_by_a_tool(name, scene)
            and _refused_by_a_tool(f"--{name}", scene)
            and _refused_by_a_tool(f"-{name}", scene)
        ),
    ),
    _rule(
        (
            "no such file",
            "can't open",
            "cannot open",
            "could not find",
            "not exist",
            "can't cd",
            "not found",
            "main class",
        ),
        rf"(?i:can't open (?:file|perl script)|cannot open|could not find(?: or load main class)?|can't cd to|l?stat|file not found:|path) {_WORD}"
        rf"|No such file or directory -- {_WORD}|(?<!\S){_WORD} (?:No such file or directory|does not exist)",
        _NO_PATH,
        review=_named_by_check,
    ),
    _rule(
        (
            "no test",
            "ran 0 tests",
            "no sessions",
            "no specs",
            "no go files",
            "matched no packages",
            "no .py",
            "notests",
            "any test",
        ),
        r"(?i)pytest ran no tests|no tests? (?:files? |suites? )?(?:were )?(?:found|executed|matching)|^Ran 0 tests|No sessions selected"
        r"|No specs found|no Go files in|matched no packages|There are no \.py\[i\] files|Result: NOTESTS|find any test files",
        "Correct the check's paths or filters: it selects no tests.",
    ),
    _rule(
        ("syntaxerror", "indentationerror", "nameerror"),
        r"^(?P<name>(?:Syntax|Indentation|Name)Error: .*)",
        "Repair the file that defines the check ({name}).",
        review=_task_file,
    ),
)
