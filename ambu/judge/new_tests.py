"""Whether a test file only gained whole new tests, or was only formatted: what a fixer may do to it."""

import ast

import regex

from ambu.judge.additions import IMPORT, bare, imports_of, names_in
from ambu.judge.tree import parse_python, tokens

_HAS_BRACES = regex.compile(r"\.(?:[cm]?[jt]sx?|rs|go|java|kt)$")
_LINE_COMMENT = regex.compile(r"(?<!\S)//.*")
_CALL_HEAD = r"\b(?:it|test|describe)(?=\(\s*['\"`](?P<name>NAME)['\"`]\s*,)"
_FUNCTION_HEAD = (
    r"(?:#\[(?:\w+::)?test\]\s*(?:#\[should_panic.*\s*)?(?:async )?fn |@Test\s+(?:public )?(?:void|fun) "
    r"|\bfunc (?=Test(?!Main\b)))(?P<name>NAME)\("
)
_TEST_NAME = regex.compile(
    _CALL_HEAD.replace("NAME", r"[^\n]{1,300}?") + "|" + _FUNCTION_HEAD.replace("NAME", r"\w+")
)
_WHOLE_TEST = (
    rf"{_CALL_HEAD}(?P<call>\((?:[^()]++|(?&call))*+\))"
    rf"|{_FUNCTION_HEAD}[^{{}}]*+(?P<body>\{{(?:[^{{}}]++|(?&body))*+\}})"
).replace("NAME", r"\L<names>")


def only_gained_tests(path: str, original: str, edited: str) -> bool:
    """True if the original is what remains once the newly named tests and their imports are taken out."""
    if path.endswith(".py"):
        return _python_only_gained(original, edited)
    if not _HAS_BRACES.search(path):
        return False
    old_names, new_names = (
        {found["name"] for found in _TEST_NAME.finditer(text)} for text in (original, edited)
    )
    if names := new_names - old_names:
        edited = regex.sub(_WHOLE_TEST, "", edited, names=names)
    # A statement that shares a line with an import is not part of it.
    old, new = (_LINE_COMMENT.sub("", text).replace(";", "\n") for text in (original, edited))
    old_imports, new_imports = (set(tokens(" ".join(IMPORT.findall(text)))) for text in (old, new))
    return old_imports <= new_imports and tokens(IMPORT.sub("", old)) == tokens(IMPORT.sub("", new))


def _python_only_gained(original: str, edited: str) -> bool:
    old, new = parse_python(original), parse_python(edited)
    if old is None or new is None or edited.count("autouse") > original.count("autouse"):
        return False
    _drop_new_tests(old, new)
    rebound = {name for name, _ in imports_of(new) - imports_of(old)} & (names_in(old) | {"*"})
    return not rebound and imports_of(old) <= imports_of(new) and bare(old) == bare(new)


def _drop_new_tests(old: ast.Module | ast.ClassDef, new: ast.Module | ast.ClassDef) -> None:
    known = {getattr(node, "name", None): node for node in old.body}
    taken = names_in(old)
    kept = []
    for node in new.body:
        name = getattr(node, "name", "")
        if isinstance(node, ast.ClassDef) and isinstance(before := known.get(name), ast.ClassDef):
            _drop_new_tests(before, node)
        is_test = "Test" in name if isinstance(node, ast.ClassDef) else name.startswith("test")
        # A method of another class may share the name; anything else of that name would be replaced.
        is_new = name not in known and (isinstance(new, ast.ClassDef) or name not in taken)
        if not (is_test and is_new):
            kept.append(node)
    new.body = kept
