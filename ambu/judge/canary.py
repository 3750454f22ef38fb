"""Judges altered so that they must fail. A check that stays green with them is not running them."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from posixpath import basename

import regex

from ambu.judge.check_contents import CheckContents
from ambu.judge.embedded import python_doctests, python_tests
from ambu.judge.scripts import is_shell
from ambu.judge.testfiles import DEFINES_TEST, family, leaf
from ambu.judge.tree import Tree, lines_of, parse_python
from ambu.syntax import JAVASCRIPT

_NOTE = "planted by Ambu for one run"
_MOST_FILES = 200
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COLLECTED = {
    **dict.fromkeys(("pytest", "unittest"), (".py",)),
    **dict.fromkeys(("node:test", "jest", "vitest", "mocha", "ava", "jasmine"), JAVASCRIPT),
}


@dataclass
class Canary:
    texts: dict[str, str] = field(default_factory=dict)
    # Each of these must be seen to fail.
    tests: list[str] = field(default_factory=list)

    @property
    def fails_at_the_end(self) -> bool:
        """A JavaScript test module fails as it loads, which says nothing of what its tests go on to do."""
        return not any(
            path.endswith(JAVASCRIPT) and DEFINES_TEST.search(text) for path, text in self.texts.items()
        )


def plant(
    tree: Tree,
    check_contents: CheckContents,
    modules: Iterable[str],
    failed: Sequence[str],
    first_output: str,
) -> Canary | None:
    """In the tests that failed at round 0, else in the files that did, else in whatever judges."""
    canary = Canary()
    modules = sorted({*modules, *check_contents.programs} & tree.files)
    for test in {family(test): test for test in failed}.values():
        for path in _python_homes(test, modules):
            if text := with_failing_tests(canary.texts.get(path) or tree.text(path), leaf(test), test):
                canary.texts[path] = text
                canary.tests.append(test)
    if canary.texts:
        return canary
    suffixes = tuple(suffix for tool in check_contents.tools for suffix in _COLLECTED.get(tool, ()))
    collected = [path for path in modules if path.endswith(suffixes)]
    # Where output is compared, a script's own exit code may count for nothing.
    run = [] if {"grep", "diff", "cmp"} & check_contents.commands else _run_directly(tree, check_contents)
    implicated = [path for path in collected if basename(path) in first_output]
    named = [path for path in collected if path in check_contents.named_tests]
    for paths in (implicated, named, run, collected if len(collected) <= _MOST_FILES else []):
        for path in paths[:_MOST_FILES]:
            text = tree.text(path)
            if path in check_contents.programs:
                planted = _failing_program(text, doctests="doctest" in check_contents.tools)
            else:
                planted = with_failing_end(path, text)
            if planted:
                canary.texts[path] = planted
        if canary.texts:
            return canary
    return None


def with_failing_tests(text: str, name: str = "", test_id: str = "") -> str | None:
    """Python source in which the named test, or every test, fails if it runs to its end."""
    module, lines = parse_python(text), lines_of(text)
    tests = list(_tests_in(module, name, set(regex.findall(r"\w+", test_id)))) if module else []
    for test in reversed(tests):
        indent = lines[test.body[0].lineno - 1][: test.body[0].col_offset]
        failure = "self.assertEqual(0, 1)" if "self.assert" in ast.unparse(test) else "assert 0 == 1"
        end = test.end_lineno or len(lines)
        lines[end - 1] = lines[end - 1].rstrip("\r\n") + (f"\n{indent}" if indent.isspace() else "; ")
        lines[end - 1] += f"{failure}  # {_NOTE}\n"
    return "".join(lines) if tests else None


def with_failing_end(path: str, text: str) -> str | None:
    """A script or test module that fails however it ends by itself."""
    if path.endswith(".py"):
        if DEFINES_TEST.search(text) or regex.search(r"\bos\.(?:_exit|exec)|\bunittest\b", text):
            return with_failing_tests(text)
        text = regex.sub(
            r"\b(?:sys\.exit|raise SystemExit|(?<!\.|def )(?:exit|quit))\(", "(lambda *_: 1 / 0)(", text
        )
        return f"{text}\nraise AssertionError  # {_NOTE}\n"
    if path.endswith(JAVASCRIPT):
        return (
            text.replace("process.exit(", "((_) => process.exit(1))(") + f"\nthrow new Error(); // {_NOTE}\n"
        )
    if is_shell(path, text):
        failing = regex.sub(r"\bexit\b[^;\n)}&|]*", "exit 1", text) + f"\nexit 1  # {_NOTE}\n"
        return None if regex.search(r"\b(?:exec|trap) ", text) else failing
    # C, C++ and Java: fail on every way out of main.
    main = regex.search(
        r"\b(int|void) main\s*\([^)]*\)[^{;]*(?P<body>\{(?:[^{}]++|(?&body))*+(?:\}|\Z))", text
    )
    if main is None or regex.search(r"\bexit\s*\((?![1-9]|EXIT_FAILURE)", text):
        return None
    ending = "return 1;" if main[1] == "int" else "if (true) throw new AssertionError();"
    body = regex.sub(r"\breturn\b([^;]+);", r"return (\1) * 0 + 1;", main["body"][:-1])
    return f"{text[: main.start('body')]}{body}{ending} /* {_NOTE} */ }}{text[main.end() :]}"


def _run_directly(tree: Tree, check_contents: CheckContents) -> list[str]:
    """A shell script that fails at its end shows nothing, unless it loads the source into itself."""
    return [
        path
        for path in (
            *check_contents.judge_scripts,
            *sorted(check_contents.programs | check_contents.named_tests),
        )
        if not is_shell(path, tree.text(path)) or regex.search(r"(?m)^\s*(?:\.|source) ", tree.text(path))
    ]


def _failing_program(text: str, *, doctests: bool) -> str | None:
    lines = lines_of(text)
    for part in (doctests and python_doctests(text)) or ():
        lines[part.start] = (
            f"{lines[part.start].partition('>>>')[0]}>>> 1 / 0  # {_NOTE}\n{lines[part.start]}"
        )
    for part in python_tests(text) or ():
        for number in range(part.start, part.end):
            lines[number] = regex.sub(r"^(\s*)assert\b", rf'\1assert not "{_NOTE}" and', lines[number])
    return "".join(lines) if "".join(lines) != text else None


def _python_homes(test: str, modules: list[str]) -> list[str]:
    """The one file that a pytest or unittest id points to."""
    file, is_pytest, _ = test.partition("::")
    names = [file] if is_pytest else [family(test).rsplit(".", 2)[0].replace(".", "/") + ".py"]
    homes = [path for path in modules if path.endswith(".py") and f"/{path}".endswith(f"/{names[0]}")]
    return homes if len(homes) == 1 else []


def _tests_in(
    scope: ast.Module | ast.ClassDef, name: str, words: set[str]
) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    for node in scope.body:
        if isinstance(node, ast.ClassDef) and (not name or node.name in words):
            yield from _tests_in(node, name, words)
        elif isinstance(node, _FUNCTIONS) and regex.fullmatch(regex.escape(name) or "test.*", node.name):
            yield from () if _returns(node) else [node]


def _returns(node: ast.AST) -> bool:
    children = (child for child in ast.iter_child_nodes(node) if not isinstance(child, _FUNCTIONS))
    return any(isinstance(child, ast.Return) or _returns(child) for child in children)
