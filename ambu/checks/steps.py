"""The commands that a check is made of, as far as its text and its task files show them."""

import ast
import glob
import os
import shlex
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import regex

from ambu.checks.launcher import project_file
from ambu.checks.targets import TASK_RUNNERS
from ambu.failures.lines import pattern
from ambu.shell.arguments import split_arguments
from ambu.shell.commands import trace
from ambu.shell.invocation import Invocation
from ambu.shell.makefiles import read_make
from ambu.shell.syntax import parse, text_of
from ambu.shell.task_files import package_scripts, python_commands
from ambu.shell.wrappers import SHELL_OPTIONS, SHELLS
from ambu.text import read_text

_RUNNERS = {
    "pytest": r"(?:coverage run .*-m )?py\.?test\b(?![.-])",
    "unittest": r"(?:coverage run .*-m )?unittest\b|(?:(?:python|coverage run) \S*)?manage\.py test\b"
    r"|django(?:-admin)? test\b",
    "node": r"(?:node|tsx) (?:\S+ )*--test(?: |$)",
    "jest": r"jest\b|node (?:-\S+ )*\S*/jest(?:\.js)?(?: |$)",
    "vitest": r"vitest\b",
    "go": r"go test\b",
    "cargo": r"cargo (?:\+\S+ )?t(?:est)?\b",
    "text": r"(?:mocha|jasmine|rspec|phpunit|prove|bats|tape|doctest|(?:react-scripts|craco) test)\b"
    r"|python \S*test_\w+\.py\b",
}
# Each with the readers that its findings may come from.
_LINTERS = {
    r"ruff\b": ("ruff", "lint", "formatter"),
    r"(?:flake8|pylint|pycodestyle|pydocstyle|pyflakes)\b": ("lint",),
    r"(?:black|isort|prettier)\b": ("formatter",),
    r"mypy\b": ("mypy",),
    r"(?:based)?pyright\b": ("pyright",),
    r"(?:eslint|stylelint)\b": ("eslint",),
    r"(?:vue-)?tsc .*--noEmit": ("tsc",),
    r"shellcheck\b": ("shellcheck",),
    r"cargo (?:clippy|check)\b": ("rustc",),
    r"(?:go vet|staticcheck|golangci-lint)\b": ("go build",),
    r"(?:(?:pre.commit|prek) run|(?:cargo|go) fmt|gofmt|biome|codespell|bandit|yamllint)\b": (),
}
_IDLE = {"", ":", "true", "echo", "printf", "cd", "set", "export", "unset", "exit", "pushd", "popd"}
_FILTERS = {"tee", "tail", "head", "cat", "grep", "egrep", "sed", "awk", "cut", "tr", "sort", "uniq"}
_MENDS = (
    r"(?:pre.commit|prek) run\b|\S+ .*(?:--fix|--write|--apply)(?: |$)|(?:gofmt|prettier) .*-w\b"
    r"|(?:ruff format|black|isort|cargo fmt|go fmt)\b(?!.*(?:--check|--diff| -c\b))"
)
_SAYS_IT_MENDED = (
    r"files were modified by this hook|\(\d+ fixed, |^(?:Fixed \d+ error|\d+ files? reformatted)"
)
# Each with the way to run it once.
_WATCHERS = {
    r"vitest (?:watch|dev)\b|vitest .*(?:--watch|-w)(?: |$)": "Use `vitest run`, without --watch",
    r"(?:jest|react-scripts) .*--watchAll(?!.*--watchAll=false)(?: |$)": "Pass --watchAll=false",
    r"(?:jest|mocha|tsc|node|ava|tsx|deno|bun|ruff) .*--watch(?!.*--watch=false)(?: |$)": "Leave out --watch",
    r"(?:mocha|tsc) (?:.* )?-w(?: |$)": "Leave out -w",
    r"py\.?test .*--looponfail": "Leave out --looponfail",
    r"(?:ptw|pytest.watch(?:er)?)\b": "Use `pytest` itself",
    r"cargo.watch\b": "Use `cargo test` itself",
}
_NOX_OPTIONS = "-f --noxfile -p --python -k -t -db -fb --reuse-venv --download-python --envdir"
_DEEPEST = 6


@dataclass(frozen=True)
class Step:
    line: str
    """The program, without its folder or wrappers such as `uv run`, and its arguments."""
    kind: Literal["test", "lint", "other", "sessions"] = "other"
    """`sessions` is nox or tox, which go on after a failure and log what they ran."""
    runner: str = ""
    """`text` for one that the probe cannot reach."""
    readers: tuple[str, ...] = ()
    inner: tuple["Step", ...] = ()
    noxfile: str = ""


def step_for(call: Invocation) -> Step:
    line = " ".join([call.program, *call.args])
    if runner := next((name for name, source in _RUNNERS.items() if pattern(source).match(line)), None):
        return Step(line, "test", runner if call.place == "here" else "text")
    readers = next((names for source, names in _LINTERS.items() if pattern(source).match(line)), None)
    return Step(line) if readers is None else Step(line, "lint", readers=readers)


class StepReader:
    """Follows make goals, package scripts, shell scripts, invoke tasks and nox sessions."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.texts: list[str] = []
        """Every command and file that it has read."""
        self.code: list[str] = []
        """The shell code among them, and the words with which a task in Python catches a failure."""

    def steps(self, command: str, cwd: Path | None = None, depth: int = 0) -> list[Step]:
        """In the order in which they run, without those that only print, filter or set variables."""
        self.texts.append(command)
        self.code.append(command)
        found = trace(command, root=str(self._root), cwd=str(cwd or self._root))
        filters = {id(call.piped_to) for call in found.calls if call.piped_to}
        steps: list[Step] = []
        for call in found.calls:
            activates = call.program in ("source", ".") and "".join(call.args).endswith("/activate")
            if not (call.program in _IDLE or activates or (call.program in _FILTERS and id(call) in filters)):
                can_follow = depth < _DEEPEST and call.place == "here"
                steps += (can_follow and self._inside(call, depth + 1)) or [step_for(call)]
        return [*steps, Step(found.problem)] if found.problem else steps

    def _inside(self, call: Invocation, depth: int) -> list[Step]:
        cwd = Path(os.path.normpath(call.cwd))
        if call.program in ("make", "gmake"):
            run = read_make(
                call.args,
                lambda path: self._text(cwd / path),
                lambda wanted: glob.glob(wanted, root_dir=cwd),  # noqa: PTH207 (the pattern may be absolute)
                {},
            )
            # `$(shell ...)` has no target, and cannot fail the check.
            lines, cwd = [line for target, line in run.commands if target], cwd / run.folder
        elif call.program in ("npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s"):
            lines = self._package_lines(call, cwd)
        elif call.program in TASK_RUNNERS:
            return self._tasks(call, cwd, depth)
        elif call.program == "tox":
            settings = "".join(self._text(cwd / name) for name in ("tox.ini", "tox.toml", "pyproject.toml"))
            runner = next((name for name in ("pytest", "unittest") if name in settings), None)
            inner = (Step(runner, "test", runner), Step("")) if runner else (Step(""),)
            return [Step("tox", "sessions", inner=inner)]
        else:
            lines = self._script_lines(call, cwd)
        return [step for line in lines for step in self.steps(line, cwd, depth)]

    def _package_lines(self, call: Invocation, cwd: Path) -> list[str]:
        given = split_arguments(call.args, "--prefix -C --dir", leading=True)
        words = [word for word in given.operands if word not in ("-s", "--silent")]
        if given.has("--prefix -C --dir -w --workspace --workspaces -r --filter"):
            return []
        manifest = self._text(cwd / "package.json")
        if call.program in ("npm-run-all", "run-s"):
            return [line for name in words for line in package_scripts(manifest, [name]).values()]
        name, *extra = (words[1:] if words[:1] in (["run"], ["run-script"]) else words) or [""]
        name = "test" if name == "t" else name
        if any(word.startswith(("--workspace", "-ws")) for word in extra):
            return []
        arguments = shlex.join(word for word in extra if word != "--")
        scripts = package_scripts(manifest, [name])
        return [f"{line} {arguments}" if key == name else line for key, line in scripts.items()]

    def _tasks(self, call: Invocation, cwd: Path, depth: int) -> list[Step]:
        tool = TASK_RUNNERS[call.program]
        file = project_file(tool, cwd)
        own = call.args[: call.args.index("--")] if "--" in call.args else call.args
        names = split_arguments(own, _NOX_OPTIONS if tool == "nox" else "").operands
        source = self._text(file) if file else ""
        self.code += regex.findall(r"\bexcept\b|\bwarn=True", source)
        lines = python_commands(source, names)
        own_lines = _straight_commands(source, names) if tool == "inv" else 0
        lines = [*lines[own_lines:], *lines[:own_lines]]  # The rest are its pre-tasks'.
        steps = [step for line in lines for step in self.steps(line, cwd, depth)]
        if len(lines) > 1 and not own_lines and any(step.kind != "test" for step in steps):
            # The order of a task's commands is not known, so any of them may come before the tests or after.
            steps = [*sorted(steps, key=lambda step: ("lint", "other", "sessions", "test").index(step.kind))]
            steps.append(replace(steps[0], line="") if steps[-1].kind == "lint" else Step(""))
        return [Step("nox", "sessions", inner=tuple(steps), noxfile=source)] if tool == "nox" else steps

    def _script_lines(self, call: Invocation, cwd: Path) -> list[str]:
        in_shell = call.program in SHELLS
        argv = split_arguments(call.args, SHELL_OPTIONS, leading=True).operands if in_shell else call.argv
        if not argv or not (in_shell or "/" in argv[0]) or step_for(call).kind != "other":
            return []
        text = self._text(cwd / argv[0])
        return [text] if in_shell or regex.match(r"#!.*\b(?:ba|z|da)?sh\b", text) else []

    def _text(self, file: Path) -> str:
        self.texts.append(read_text(file))
        return self.texts[-1]

    def without_lint(self, command: str) -> str:
        """The command line with `true` in place of each of its commands that only lints."""
        tree = parse(command)
        if tree.has_error or text_of(tree) != command:
            return command
        source, pending, spans = command.encode(), [tree], []
        while pending:
            node = pending.pop()
            if node.type in ("program", "list"):
                pending += node.named_children
            elif {step.kind for step in leaves(self.steps(text_of(node)))} == {"lint"}:
                spans.append((node.start_byte, node.end_byte))
        for start, end in sorted(spans, reverse=True):
            source = source[:start] + b"true" + source[end:]
        return source.decode()


def _straight_commands(source: str, names: Sequence[str]) -> int:
    """How many commands an invoke task runs, if it does nothing but run them one after another."""
    try:
        with warnings.catch_warnings(action="ignore"):
            (task,) = (node for node in ast.parse(source).body if [getattr(node, "name", "")] == list(names))
    except (SyntaxError, ValueError):
        return 0
    if not isinstance(task, ast.FunctionDef) or any("post=" in ast.unparse(d) for d in task.decorator_list):
        return 0
    body = task.body[bool(ast.get_docstring(task)) :]
    return len(body) if all(regex.match(r"\w+\.run\([^)]", ast.unparse(line)) for line in body) else 0


def leaves(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield from leaves(step.inner) if step.kind == "sessions" else [step]


def may_skip_lint(steps: Sequence[Step]) -> bool:
    """Not in `mypy && ./deploy`, where a red lint step holds back something other than tests."""
    kinds = " ".join(step.kind for step in leaves(steps) if step.line)
    return "lint" in kinds and not regex.search("lint.*other", kinds)


def runs_in_a_row(steps: Sequence[Step]) -> int:
    """How many test runs follow each other with nothing after them but tests and lint."""
    kinds = " ".join(step.kind for step in leaves(steps))
    return 1 if regex.search("test.*other", kinds) else max(kinds.count("test"), 1)


def handles_failure(steps: Sequence[Step], code: Sequence[str]) -> bool:
    """As `pytest || git reset --hard` does. A chosen run exits as a red one, and so would set it off."""
    kinds = " ".join(step.kind for step in leaves(steps))
    has_more = any(step.kind == "other" and step.line for step in leaves(steps))
    branches = pattern(r"\|\||\$\?|\b(?:if|trap|until|except|warn=True)\b").search("\n".join(code))
    return has_more and bool(branches and regex.search("test.*other", kinds))


def mends(steps: Sequence[Step], output: str) -> bool:
    by_text = any(pattern(_MENDS).match(step.line) for step in leaves(steps) if step.kind == "lint")
    return by_text or bool(pattern(_SAYS_IT_MENDED).search(output[-100_000:]))


def way_to_run_once(steps: Sequence[Step], code: Sequence[str]) -> str | None:
    """For a check that surely ends in a watcher. Among other steps, one may be meant for the background."""
    tests = [step for step in steps if step.kind != "lint"] or steps[-1:]
    if len(tests) != 1 or regex.search(r"\btimeout \d", "\n".join(code)):
        return None
    return next((cure for source, cure in _WATCHERS.items() if pattern(source).match(tests[0].line)), None)
