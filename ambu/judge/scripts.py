"""Is a script that the check runs the judge, or the very program under repair?"""

from posixpath import basename, splitext

import regex

from ambu.judge.known_tools import tools_mentioned
from ambu.judge.tree import Tree

_JUDGE_NAME = regex.compile(
    r"(?i)(?<![a-z])(?:run|self|smoke|unit|type|doc)?"
    r"(?:check(?:s|er)?|test(?:s|er|ing|suite)?|verif(?:y|ier)|validate|lint|ci|qa|grade|grader|judge|gate"
    r"|eval|evaluate|smoke|e2e|specs?|assert(?:s|ions)?|accept(?:ance)?|regress(?:ion)?|compare|harness)"
    r"(?![a-z])"
)
_PROGRAM_NAMES = {"app", "main", "__main__", "index", "cli", "server", "manage", "setup"}
_SHELL_VERDICT = regex.compile(r"(?m)(?:^|[\s;&|(!])(?:grep|diff|cmp|test|\[\[?|exit)\s")
_CODE_VERDICT = regex.compile(
    r"\bassert|AssertionError|\b(?:exit|SystemExit|abort)\((?!0?\))|\bexitCode\b|\braise\b|\bthrow\b"
)
_DEFINITION = regex.compile(r"(?m)^(?:async )?(?:def|class|function) (?!main\b)")
_LAST_FRAME = regex.compile(r'(?m)^ +File "([^"\n]+)", line \d+.*\n(?:    .*\n)*([\w.]+)')
# Raised in a judge's own lines when the code that it judges is wrong or not yet written.
_VERDICT_ERRORS = regex.compile(
    r"(?:Assertion|Import|ModuleNotFound|Attribute|FileNotFound|Runtime)Error|Exception"
)
_CODE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh")


def has_judge_name(path: str) -> bool:
    words = regex.sub(r"(?<=[a-z])(?=[A-Z])", "_", splitext(path)[0])
    return _JUDGE_NAME.search(words) is not None


def is_shell(path: str, text: str) -> bool:
    if text.startswith("#!"):
        return regex.match(r".*\b(?:ba|da|z|k)?sh\b", text) is not None
    return splitext(path)[1] in ("", ".sh", ".bash", ".zsh")


def is_judge(path: str, tree: Tree, *, output_is_judged: bool, first_output: str) -> bool:
    """In doubt a script is the judge: a halt that names `--allow-edit` beats a false pass."""
    text = regex.sub(r"(?m)^\s*(?:#|//).*", "", tree.text(path))
    if has_judge_name(path):
        return True
    if splitext(basename(path))[0] in _PROGRAM_NAMES:
        return False
    if tools_mentioned(text) - {"doctest", "unittest", "black", "ty"}:
        return True
    if output_is_judged or _crashed(path, first_output):
        return False
    if is_shell(path, tree.text(path)):
        return bool(_SHELL_VERDICT.search(text)) or uses_other_files(path, tree)
    return bool(_CODE_VERDICT.search(text)) and (uses_other_files(path, tree) or not _DEFINITION.search(text))


def is_captured(path: str, line: str) -> bool:
    """Whether a command line keeps what a script prints, so as to judge it."""
    name = rf"\b{regex.escape(splitext(basename(path))[0])}\b"
    piped = r"\|(?!\||\s*(?:tee|tail|head|cat)\b)|(?<!2)>(?!&|\s*(?:/dev/null|\S*log\b))"
    return bool(regex.search(rf"(?:[$<]\(|`)[^)`\n]{{0,200}}{name}|{name}[^\n;&|]{{0,200}}(?:{piped})", line))


def uses_other_files(path: str, tree: Tree) -> bool:
    """Whether a file names or imports another file of the project."""
    text = tree.text(path)
    names = set(regex.findall(r"[\w-]+(?:\.\w+)+", text))
    for line in regex.findall(r"(?m)^.*\b(?:import|require)\b.*", text):
        modules = set(regex.findall(r"[\w-]+", line))
        if any(basename(folder) in modules for folder in tree.folders):
            return True
        names.update(module + suffix for module in modules for suffix in _CODE_SUFFIXES)
    return any(other != path for name in names for other in tree.by_name.get(name, ()))


def _crashed(path: str, output: str) -> bool:
    """The script broke in its own lines, which is not how a judge says no."""
    name = regex.escape(basename(path))
    if regex.search(rf"(?im)\b{name}: (?:line )?\d+: syntax error", output):
        return True
    if regex.search(rf"(?m)/{name}:\d+\n.*\n.*\n+(?:Syntax|Reference)Error", output):
        return True
    return any(
        basename(file) == basename(path) and not _VERDICT_ERRORS.fullmatch(error)
        for file, error in _LAST_FRAME.findall(output)[-1:]
    )
