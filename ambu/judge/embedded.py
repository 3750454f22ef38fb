"""Finders for what judges from inside a source or build file: inline tests, doctests, suppressions."""

import ast
from collections.abc import Iterator
from dataclasses import replace

import regex

from ambu.judge.judging_lines import Part, part_of
from ambu.judge.tree import first_line, lines_of, parse_python, tokens
from ambu.syntax import without_comments

_RUST_NOISE = regex.compile(
    r'(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|\bb?r(#*)".*?(?:"\1|\Z)|"(?:[^"\\]++|\\.)*+"?'
    r"|'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"
)
_RUST_TEST = regex.compile(
    r"#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?(?:test|rstest|test_case)\b)|\bmod tests?\b"
)
_RUST_DOCTEST = regex.compile(r"(?m)^[ \t]*//[/!] *```.*\n(?:[ \t]*//[/!].*\n)*?[ \t]*//[/!] *```.*$")
_PYTHON_DOCTEST = regex.compile(r"(?m)^[ \t]*>>>.*(?:\n(?![ \t]*(?:>>>|\"\"\"|'''))[ \t]*\S.*)*")
_BLANKET = regex.compile(
    r"(?im)^[ \t]*(?:# *(?:(?:ruff|flake8): *noqa|mypy: *(?:ignore|disable|allow|no-)|pylint: *skip-file"
    r"|pyright: *(?!ignore|strict)\S|isort: *skip_file|fmt: *off|rubocop:disable all)"
    r"|// *(?:@ts-nocheck|biome-ignore-all|lint:file-ignore|clang-format off|go:build ignore)"
    r"|/\* *(?:@ts-nocheck|(?:es|ox|style)lint(?:-disable)?[\s*])|#!\[allow\().*"
    r"|^# *(?:type: *ignore|pylint: *disable(?!-next)).*"
)
_GRADLE_TESTING = regex.compile(
    r"(?m)^[ \t]*(?:(?:tasks\.)?(?:test|check)\b|tasks\b.*(?:\bTest\b|[\"']test[\"'])|sourceSets\b|gradle\.)"
    r"[^{\n]*(?P<block>\{(?:[^{}]++|(?&block))*+\}?)?"
)
_MAVEN_TESTING = regex.compile(
    r"(?s)<plugin>(?:(?!</?plugin>).)*?<artifactId>(?:maven-(?:surefire|failsafe|checkstyle)|jacoco-maven)"
    r"-plugin.*?(?:</plugin>|\Z)|<(skip\w*Tests?|test|maven\.test\.[\w.]+|testSourceDirectory"
    r"|testFailureIgnore|(?:surefire|failsafe)\.[\w.]+|(?:excludedG|g)roups)>.*?(?:</\1>|\Z)"
)
_CMAKE_TESTING = regex.compile(
    r"(?im)^[ \t]*(?:add_test|set_tests_properties|enable_testing|\w+_discover_tests|set_property(?=\(TEST))"
    r"\s*(?P<arguments>\((?:[^()]++|(?&arguments))*+\)?)"
)


def python_tests(text: str) -> list[Part] | None:
    """Test functions, and the assertions that a script makes about itself."""
    module = parse_python(text)
    if module is None:
        return None
    return [
        Part(first_line(node), node.end_lineno or node.lineno, (ast.dump(node),), may_be_added=True)
        for node in _python_judges(module.body)
    ]


def _python_judges(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            if node.name.lstrip("_").startswith(("test", "self_test", "selftest")):
                yield node
            elif node.name == "main":
                yield from _python_judges(node.body)
        elif isinstance(node, ast.If) and "__main__" in ast.unparse(node.test):
            runs_tests = regex.search(
                r"\b(?:unittest|doctest|pytest)\.|\b_?(?:self_?)?test\w*\(", ast.unparse(node)
            )
            yield from [node] if runs_tests else _python_judges(node.body)
        elif isinstance(node, ast.Assert):
            yield node
        else:
            yield from _python_judges(getattr(node, "body", []))


def python_doctests(text: str) -> list[Part] | None:
    """Only those in docstrings: after another statement, the same string is never run."""
    module = parse_python(text)
    if module is None:
        return None
    kinds = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    docstrings = [
        node.body[0] for node in ast.walk(module) if isinstance(node, kinds) and ast.get_docstring(node)
    ]
    numbers = {number for node in docstrings for number in range(node.lineno - 1, node.end_lineno or 0)}
    return [part for part in text_doctests(text) if part.start in numbers]


def text_doctests(text: str) -> list[Part]:
    # Expected output is compared to the letter.
    lines = lines_of(text)
    parts = _matches(_PYTHON_DOCTEST, text, may_be_added=True)
    return [replace(part, key=tuple(map(str.strip, lines[part.start : part.end]))) for part in parts]


def script_assertions(text: str) -> list[Part] | None:
    """Top-level assertions of a JavaScript file that tests itself."""
    return _matches(
        regex.compile(r"(?m)^assert(?:\.\w+)*(?P<call>\((?:[^()]++|(?&call))*+\)?)"), text, may_be_added=True
    )


def rust_tests(text: str) -> list[Part] | None:
    lines = lines_of(without_comments("tests.rs", text))
    code = lines_of(_RUST_NOISE.sub(lambda noise: regex.sub(r"[^\n]", " ", noise[0]), text))
    parts = _matches(_RUST_DOCTEST, text, may_be_added=True)
    shadowable = set(regex.findall(r"(?m)^(?:pub\S* )?(?:const |async )*fn (\w+)", "".join(code)))

    def scan(start: int, end: int, in_tests: bool) -> None:
        for first, header, last in _rust_items(code, start, end):
            head = "".join(code[first : header + 1])
            is_test = in_tests or bool(_RUST_TEST.search(head))
            if regex.search(r"\bmod \w+\s*\{\s*$", head):
                if is_test:
                    parts.append(part_of(lines, first, header + 1, may_be_added=True))
                    parts.append(part_of(lines, last, last + 1, may_be_added=True))
                scan(header + 1, last, is_test)
            elif is_test and regex.search(r"(?m)^\s*use ", head):
                parts.append(Part(first, last + 1, ("use",), may_be_added=True))
            elif is_test:
                defined = set(regex.findall(r"\bfn (\w+)", head))
                shadows = "macro_rules! assert" in head or (
                    defined & shadowable and not _RUST_TEST.search(head)
                )
                parts.append(part_of(lines, first, last + 1, may_be_added=not shadows))

    scan(0, len(code), in_tests=False)
    # With a brace missing, where the tests end is anyone's guess.
    return parts if sum(line.count("{") - line.count("}") for line in code) == 0 else None


def _rust_items(code: list[str], start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Each item's first attribute, own first line and last line."""
    first = header = None
    depth = 0
    for number in range(start, end):
        line = code[number].strip()
        if first is None and line:
            first = number
        if header is None and depth == 0 and regex.sub(r"^(?:#!?\[[^\]]*\]?\s*)+", "", line):
            header = number
        depth += sum(map(line.count, "{[(")) - sum(map(line.count, "}])"))
        if first is not None and header is not None and depth <= 0 and line.endswith(("}", ";")):
            yield first, header, number
            first, header, depth = None, None, 0


def blanket_suppressions(text: str) -> list[Part] | None:
    return [replace(part, may_be_removed=True) for part in _matches(_BLANKET, text)]


def gradle_testing(text: str) -> list[Part] | None:
    return _matches(_GRADLE_TESTING, text)


def maven_testing(text: str) -> list[Part] | None:
    return _matches(_MAVEN_TESTING, text)


def cmake_testing(text: str) -> list[Part] | None:
    parts = _matches(_CMAKE_TESTING, text)
    return [replace(part, may_be_added=not part.key[0].lower().startswith("set_")) for part in parts]


def _matches(pattern: regex.Pattern[str], text: str, *, may_be_added: bool = False) -> list[Part]:
    parts = []
    line = position = 0
    for match in pattern.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        parts.append(Part(line, line + match[0].count("\n") + 1, tokens(match[0]), may_be_added))
    return parts
