"""What the check's command line names, to be held against what a tool complains of."""

# ruff: noqa: SIM905 (a list would take a line for each name)

from collections.abc import Iterator
from itertools import pairwise

from ambu.failures.gaps.signs import FailedCheck
from ambu.failures.lines import pattern

PROGRAMS = frozenset(
    """agentctl ava bandit bash bats bazel biome black bmake bun bundle cargo clang cmake composer
    coverage cpython ctest curl cython dash deno docker dotnet echo egrep eslint flake8 g++ gawk gcc git
    gmake go gofmt gradle grep hatch inv invoke ipython isort jasmine java javac jekyll jest just jython
    make mawk meson mix mocha mvn mypy ncurl ninja nmake node nose nose2 nox npm npx pdm perl pgrep php
    phpunit pip pip3 pipenv pipx playwright pnpm pnpx poetry pre-commit prettier prove ptest py.test
    pylint pypy pyright pytest python python2 python3 pytype qmake rake rspec rtest rubocop ruby ruff
    rust rustc rustup shellcheck swift tox tsc tsx unittest uv uvx vite vitest yarn yarnpkg
    zest""".split()
)
_TASK_RUNNERS = frozenset("gradle inv invoke just make nox npm pnpm rake tox yarn".split())
_STARTED = r"(?:(?<=(?:^|\s)(bash|java|node|perl|php|python3?|ruby|sh|tsx|-m) )|(?:^|[;&|(]) *+)([\w./-]++)"
# Words that a complaint and a command may share by chance, unless they are an option's value.
_PROSE = frozenset("build cd check file find in install lint not or run source test to".split())
_ECHO = (
    r"^(?:nox > Command |> |\S++ commands\[\d++\]> |Command: '|\+ |(?!npm ))"
    r"(?=([\w.-]++) )(.*?)'?(?: failed.*)?$"
)


def in_command(name: str, check: FailedCheck) -> bool:
    """Whether the check names it. A tool may print it as an absolute path."""
    return any(_means(name, word) for word in _words(check.command))


def argument_in(line: str, commands: list[str], check: FailedCheck) -> str | None:
    """The option or argument that a line speaks of, unless it is one of the project's files or tasks."""
    given = [word for command in commands for word in _arguments(command)]
    for said in pattern(r"[^\s:,()=\[\]'\"`\u2018\u2019]++").findall(line)[:60]:
        name: str = said.removesuffix(".").rstrip("/")
        is_prose = name in _PROSE and not pattern(rf" -[\w-]++ {name}\b").search(check.command)
        if name and not (is_prose or check.project.has(name) or check.project.has_folder(name)):
            flags = (f"--{name}", f"-{name}") if pattern(r"(?i)option|arg|flag|switch").search(line) else ()
            if any(_means(name, word) or word in flags for word in given):
                return name
    return None


def commands_run(check: FailedCheck) -> list[str]:
    """The check, and the commands of well-known tools that its task runner says it ran."""
    if not _TASK_RUNNERS.intersection(_words(check.command)):
        return [check.command]
    echoes = pattern(_ECHO).findall(check.rest[:20_000])
    return [check.command, *[command for program, command in echoes if program in PROGRAMS][-5:]]


def runs_own_program(command: str, check: FailedCheck) -> bool:
    """Whether it starts the project's own program, as against a tool or a script of checks."""
    if pattern(r"\b(?:(?:cargo|go) run|npm start)\b").search(command):
        return True
    packages = check.project.names(".py") - PROGRAMS
    for before, word in pattern(_STARTED).findall(command[:2000]):
        is_built = not before and "/" in word and not pattern("^/|env/|node_modules/|vendor/").search(word)
        is_own = is_built or check.project.has(word) or word.partition(".")[0] in packages
        if is_own and not pattern("test|check").search(word):
            return True
    return False


def _words(command: str) -> list[str]:
    words = (word.strip("'\"") for word in pattern(r"[\s;&|()=]++").split(command[:2000]))
    return [bare for word in words if (bare := word.removeprefix("./").removesuffix("...").rstrip("/"))]


def _means(name: str, word: str) -> bool:
    return f"/{name.rstrip('/')}".endswith(f"/{word}")


def _arguments(command: str) -> Iterator[str]:
    """Quoted code and addresses are left out: a complaint about those is about what they reach."""
    words = _words(pattern(r"""(?<!\S)(?:"[^"\s]*+\s[^"]*+"|'[^'\s]*+\s[^']*+')""").sub("", command[:2000]))
    has_tasks = False
    for before, word in pairwise(["", *words]):
        has_tasks |= before in _TASK_RUNNERS or before.endswith(".sh")
        is_plain = word[0] != "-" and "/" not in word and "." not in word
        is_task = has_tasks and (before[:1] != "-" or before in ("-s", "-e", "--session"))
        if not (word in PROGRAMS or "://" in word or (is_plain and (is_task or not before))):
            yield word
