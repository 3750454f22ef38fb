"""The commands that a check is made of, as far as its text shows them, and what each is for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import regex

from ambu.checks.targets import Target
from ambu.shell.commands import trace
from ambu.shell.invocation import Invocation

_RUNNERS = {
    "pytest": r"py\.?test\b|coverage run .*-m py\.?test\b",
    "unittest": r"(?:coverage run .*-m )?unittest\b|(?:(?:python|coverage run) \S*)?manage\.py test\b"
    r"|django(?:-admin)? test\b|python \S*test_\w+\.py\b",
    "node": r"(?:node|tsx) (?:\S+ )*--test(?: |$)",
    "jest": r"jest\b|node (?:-\S+ )*\S*/jest(?:\.js)?(?: |$)|(?:react-scripts|craco) test\b",
    "vitest": r"vitest\b",
    "go": r"go test\b",
    "cargo": r"cargo (?:\+\S+ )?t(?:est)?\b",
    "other": r"(?:mocha|jasmine|rspec|phpunit|prove|bats|tape|doctest)\b",
}
# Each with the readers that its findings may come from.
_LINTERS = {
    r"ruff\b": "ruff lint formatter",
    r"(?:flake8|pylint|pycodestyle|pydocstyle|pyflakes)\b": "lint",
    r"(?:black|isort|prettier)\b": "formatter",
    r"mypy\b": "mypy",
    r"(?:based)?pyright\b": "pyright",
    r"(?:eslint|stylelint)\b": "eslint",
    r"(?:vue-)?tsc .*--noEmit": "tsc",
    r"shellcheck\b": "shellcheck",
    r"cargo (?:clippy|check)\b": "rustc",
    r"go vet\b|staticcheck\b|golangci-lint\b": "go build",
    r"(?:pre.commit|prek) run\b|cargo fmt\b|(?:gofmt|biome|codespell|bandit|yamllint)\b": "",
}
_IDLE = {
    "",
    ":",
    "true",
    "echo",
    "printf",
    "cd",
    "set",
    "export",
    "unset",
    "exit",
    "source",
    ".",
    "pushd",
    "popd",
}
_FILTERS = {"tee", "tail", "head", "cat", "grep", "egrep", "sed", "awk", "cut", "tr", "sort", "uniq"}
_MENDS = (
    r"(?:pre.commit|prek) run\b|\S+ .*(?:--fix|--write|--apply|--in-place)(?: |$)|(?:gofmt|prettier) .*-w\b"
    r"|(?:ruff format|black|isort|cargo fmt|go fmt)\b(?!.*(?:--check|--diff| -c\b))"
)
_SAYS_IT_MENDED = r"files were modified by this hook|\(\d+ fixed, |\d+ files? reformatted|^Fixing \S+$"
# Each with the way to run it once.
_WATCHERS = {
    r"vitest (?:watch|dev)\b|vitest .*(?:--watch|-w)(?: |$)": "Use `vitest run`, without --watch",
    r"(?:jest|react-scripts) .*--watchAll(?: |$)": "Pass --watchAll=false in place of --watchAll",
    r"(?:jest|mocha|tsc|node|ava|tsx|deno|bun|ruff|karma) .*--watch(?: |$)": "Leave out --watch",
    r"(?:mocha|tsc) (?:.* )?-w(?: |$)": "Leave out -w",
    r"py\.?test .*--looponfail": "Leave out --looponfail",
    r"(?:ptw|pytest.watch(?:er)?)\b": "Use `pytest` itself",
    r"cargo.watch\b": "Use `cargo test` itself",
}


@dataclass(frozen=True)
class Step:
    line: str
    """The program, without its folder or wrappers such as `uv run`, and its arguments."""
    kind: Literal["test", "lint", "other"]
    tool: str = ""
    """A test step's runner, or the readers of a lint step."""
    call: Invocation | None = None


def step_for(call: Invocation) -> Step:
    line = " ".join([call.program, *call.args])
    if runner := next((name for name, source in _RUNNERS.items() if regex.match(source, line)), None):
        return Step(line, "test", runner, call)
    readers = next((names for source, names in _LINTERS.items() if regex.match(source, line)), None)
    return Step(line, "other", "", call) if readers is None else Step(line, "lint", readers, call)


def read_steps(target: Target, root: Path) -> list[Step]:
    """In the order in which they run, without those that only print, filter or set variables."""
    found = trace(target.command, root=str(root), cwd=str(root))
    filters = {
        id(call.piped_to) for call in found.calls if call.piped_to and call.piped_to.program in _FILTERS
    }
    steps = [step_for(call) for call in found.calls if call.program not in _IDLE and id(call) not in filters]
    return [*steps, Step(found.problem, "other")] if found.problem else steps


def reached_the_last(steps: Sequence[Step], test_runs: int, readers: Sequence[str]) -> bool:
    """Whether a red check got to its last step, given how many runners and which linters were heard."""
    if not steps or steps[-1].kind == "other":
        return False
    if steps[-1].kind == "test":
        return test_runs >= sum(step.kind == "test" for step in steps)
    heard = [step for step in steps if step.kind == "lint" and any(name in step.tool for name in readers)]
    return heard == [steps[-1]]


def mends(steps: Sequence[Step], output: str) -> bool:
    by_text = any(regex.match(_MENDS, step.line) for step in steps if step.kind != "test")
    return by_text or bool(regex.search(_SAYS_IT_MENDED, output[-100_000:], regex.MULTILINE))


def way_to_run_once(steps: Sequence[Step]) -> str | None:
    """For a check whose last step waits for changes. An earlier one may be meant to, in the background."""
    last = steps[-1].line if steps else ""
    return next((cure for source, cure in _WATCHERS.items() if regex.match(source, last)), None)
