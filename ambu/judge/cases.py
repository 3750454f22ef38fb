"""The single tests in a test file: finding them, telling which an edit changed, and keeping the new ones."""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache, partial
from posixpath import basename, splitext

import regex
from tree_sitter import Node

from ambu import syntax
from ambu.judge.additions import IMPORT, normal_form, same_tests
from ambu.judge.testfiles import CODE, family, is_module_id, leaf
from ambu.judge.tree import first_line, lines_of, parse_python, tokens

_JAVASCRIPT_TEST = regex.compile(r"(?:it|test|describe|suite)(?:\.\w+)*(?:\((?s:.*)\)|`(?s:.*)`)?")
_BRACED_TEST = regex.compile(
    r"(?m)^[ \t]*(?:(?:#\[.*\]\s*)*#\[(?:\w+::)?test\]\s*(?:#\[.*\]\s*)*(?:async )?fn "
    r"|(?:@\w+(?:\(.*\))?\s+)*@\w*Test\b(?:\(.*\))?\s+(?:@\w+(?:\(.*\))?\s+)*(?:public )?(?:void|fun) "
    r"|func (?=Test(?!Main\b)))(?P<name>\w+)\([^{}]*+"
    r"""(?P<body>\{(?:[^{}"`]++|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|(?&body)|["`])*+\})"""
)


@dataclass(frozen=True)
class Case:
    """Lines `start` to `end`, counted like a slice. Cases with equal keys test alike."""

    names: tuple[str, ...]  # Its classes or suites, then its own
    start: int
    end: int
    read: Callable[[], object]
    is_group: bool = False

    @cached_property
    def key(self) -> object:
        return self.read()


@lru_cache(maxsize=64)
def cases_in(path: str, text: str) -> list[Case]:
    if path.endswith(".py"):
        return list(_python_cases(module, ())) if (module := parse_python(text)) else []
    if root := syntax.parse(path, text):
        return list(_javascript_cases(root))
    code = syntax.without_comments(path, text)
    return [
        Case(
            (test["name"],),
            code.count("\n", 0, test.start()),
            code.count("\n", 0, test.end()) + 1,
            partial(tokens, test[0]),
        )
        for test in _BRACED_TEST.finditer(code)
    ]


def cases_of(tests: Iterable[str], path: str, text: str) -> list[Case]:
    """Those in the file that these ids stand for."""
    cases = [case for case in cases_in(path, text) if not case.is_group]
    ids = {family(test) for test in tests if may_be_in(test, path)}
    if any(map(is_module_id, ids)):
        return cases
    by_leaf: dict[str, list[str]] = {}
    for test in ids:
        by_leaf.setdefault(leaf(test), []).append(test)

    def is_meant(case: Case) -> bool:
        *groups, name = case.names
        if path.endswith(syntax.JAVASCRIPT):  # `test.each` fills in the title.
            title = ".*".join(map(regex.escape, regex.split(r"%\w|\$\{.*?\}|\$\w+", name)))
            return any(regex.search(rf"(?:^|\W){title}$", test) for test in ids)
        return any(all(group in test for group in groups) for test in by_leaf.get(name, ()))

    return list(filter(is_meant, cases))


def changes_any(tests: Iterable[str], path: str, original: str, edited: str) -> bool:
    """Whether the edit changed, removed or redefined one of these tests."""
    now = cases_in(path, edited)
    before = cases_in(path, original)

    def keys(cases: list[Case], names: tuple[str, ...]) -> list[object]:
        return [case.key for case in cases if case.names == names]

    return any(keys(now, case.names) != keys(before, case.names) for case in cases_of(tests, path, original))


def only_gained_tests(path: str, original: str, edited: str) -> bool:
    """True if the original is what remains once the newly named tests and their imports are taken out."""
    lines, new = lines_of(edited), _new_lines(path, original, edited)
    rest = "".join(line for number, line in enumerate(lines) if number not in new)
    return edited.count("autouse") <= original.count("autouse") and same_tests(path, original, rest)


def with_new_tests(path: str, original: str, edited: str) -> str:
    """The original, with the tests that the edit added and what they import or define for themselves."""
    new = _new_lines(path, original, edited)
    if not new:
        return original
    old, lines = lines_of(original), lines_of(edited)
    new |= _new_support(path, original, edited)
    rest = [number for number in range(len(lines)) if number not in new]
    # For each line that is not new, the place in the original that comes after it
    places = {}
    matcher = SequenceMatcher(None, [lines[number] for number in rest], old, autojunk=False)
    for tag, start, end, old_start, old_end in matcher.get_opcodes():
        for offset, number in enumerate(rest[start:end], 1):
            places[number] = old_start + offset if tag == "equal" else old_end
    spans = [case for case in cases_in(path, original) if not case.is_group]
    additions: dict[int, list[str]] = {}
    place = 0
    for number, line in enumerate(lines):
        if number in new:
            after = max((case.end for case in spans if case.start < place < case.end), default=place)
            additions.setdefault(after if rest else len(old), []).append(line)
        else:
            place = places[number]
    merged = [
        line for place in range(len(old) + 1) for line in (*additions.get(place, ()), *old[place : place + 1])
    ]
    text = "".join(line if line.endswith("\n") else f"{line}\n" for line in merged)
    kept = {(case.names, case.key) for case in cases_in(path, text)}
    return text if all((case.names, case.key) in kept for case in spans) and kept else original


def may_be_in(test: str, path: str) -> bool:
    file = regex.split(r"::| [>\u203a] ", test)[0]
    if CODE.search(file) and " " not in file:
        return f"/{path}".endswith(f"/{file}") or file.endswith(f"/{path}")
    return not path.endswith(".py") or splitext(basename(path))[0] in test.split(".") or "." not in test


def _new_lines(path: str, original: str, edited: str) -> set[int]:
    """The lines of the newly named tests, with the blank lines and comments above each."""
    known = {case.names for case in cases_in(path, original)}
    code = lines_of(syntax.without_comments(path, edited))
    numbers: set[int] = set()
    for case in cases_in(path, edited):
        if case.names not in known and not regex.match(r"\W*\w+\.only\b", code[case.start]):
            start = case.start
            while start and not code[start - 1].strip():
                start -= 1
            numbers.update(range(start, case.end))
    return numbers


def _new_support(path: str, original: str, edited: str) -> set[int]:
    """The lines of imports, and of Python helpers, that bind only names which the original does not use."""
    used = set(regex.findall(r"\w+", original))
    if not (module := parse_python(edited) if path.endswith(".py") else None):
        old = set(lines_of(original))
        fresh = (
            (n, line) for n, line in enumerate(lines_of(edited)) if line not in old and IMPORT.match(line)
        )
        keywords = {"import", "from", "const", "require", "use"}
        return {
            n for n, line in fresh if set(regex.findall(r"\w+", line.partition("=")[0])) & used <= keywords
        }
    imports = {ast.dump(node) for node in getattr(parse_python(original), "body", ())}
    numbers: set[int] = set()
    for node in module.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            bound = {alias.asname or alias.name for alias in node.names}
            # `from calc import add, subtract` binds `add` again, but to the same thing.
            is_wanted = ast.dump(node) not in imports and (
                bound.isdisjoint(used | {"*"}) or f"from {getattr(node, 'module', '')} import" in original
            )
        else:
            is_wanted = isinstance(node, ast.FunctionDef) and node.name not in used
            is_wanted &= "autouse" not in ast.dump(node)
        if is_wanted:
            numbers.update(range(first_line(node), node.end_lineno or 0))
    return numbers


def _python_cases(scope: ast.Module | ast.ClassDef, groups: tuple[str, ...]) -> Iterator[Case]:
    for node in scope.body:
        start, end = first_line(node), node.end_lineno or node.lineno
        if isinstance(node, ast.ClassDef):
            inner = list(_python_cases(node, (*groups, node.name)))
            yield from [Case((*groups, node.name), start, end, tuple, is_group=True), *inner] if inner else ()
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name.startswith("test"):
            yield Case((*groups, node.name), start, end, partial(normal_form, ast.Module([node], [])))


def _javascript_cases(root: Node) -> Iterator[Case]:
    around: list[tuple[int, str]] = []  # The end and the title of each suite that is still open
    for call in syntax.walk(root, "call_expression"):
        function, arguments = map(call.child_by_field_name, ("function", "arguments"))
        given = syntax.parts(arguments) if arguments else []
        if len(given) < 2 or given[0].type not in ("string", "template_string"):
            continue
        if _JAVASCRIPT_TEST.fullmatch(head := syntax.text_of(function)):
            around = [suite for suite in around if suite[0] > call.start_byte]
            names = (*(title for _, title in around), syntax.text_of(given[0])[1:-1])
            is_group = head.startswith(("describe", "suite"))
            key = tuple if is_group else partial(syntax.meaning, call)
            yield Case(names, call.start_point[0], call.end_point[0] + 1, key, is_group)
            around.append((call.end_byte, names[-1]))
