"""Tests that the agent wrote: which edits only tidy, and which additions could sway the existing tests."""

import ast
from posixpath import basename

import regex

from ambu.judge.testfiles import CODE
from ambu.judge.tree import is_subsequence, parse_python, tokens
from ambu.syntax import without_comments

IMPORT = regex.compile(
    r"(?m)^(?:from \S+ import \([^)]*\)|import (?:type )?[({][^)}]*[)}].*|(?:import|from|use|#include) .*"
    r"|(?:const|let|var) .* = require\(.*)"
)
_REACHING_NAMES = {
    *("setattr", "delattr", "exec", "eval", "compile", "globals", "vars", "open", "__import__", "__dict__"),
    *("os", "sys", "subprocess", "shutil", "atexit", "importlib", "builtins", "ctypes", "_pytest"),
    *("start", "write_text", "write_bytes", "unlink", "exit", "load_tests", "pytest_plugins", "request"),
}
_PATH_CALL = regex.compile(
    r"(?:sys|os)\.path\.\w+|(?:pathlib\.)?Path|str|os\.fspath|.+\.(?:resolve|absolute)"
)
_OWN_PROCESS = regex.compile(r"\.(?:test|spec)\.[cm]?[jt]sx?$|(?:^|/)tests/\w+\.rs$")


def same_tests(path: str, original: str, edited: str) -> bool:
    """Whether an edit changed only layout, comments, annotations and imports that no old name depends on."""
    if not path.endswith(".py"):
        # A statement that shares a line with an import is not part of it.
        before, after = (without_comments(path, text).replace(";", "\n;") for text in (original, edited))
        old_words, new_words = (set(tokens(" ".join(IMPORT.findall(text)))) for text in (before, after))
        is_same = tokens(IMPORT.sub("", before)) == tokens(IMPORT.sub("", after))
        is_script = path.endswith((".sh", ".bash", ".bats"))  # There a `;` or a line break is no layout.
        if is_script:
            return before.split() == after.split()
        return is_same and (new_words <= old_words or old_words <= new_words)
    old, new = parse_python(original), parse_python(edited)
    if old is None or new is None:
        return False
    rebound = {name for name, _ in imports_of(new) - imports_of(old)} & (names_in(old) | {"*"})
    return not rebound and normal_form(old) == normal_form(new)


def normal_form(module: ast.Module) -> str:
    """A form in which two modules that run alike are equal. It strips the module in place."""
    return ast.dump(_Stripper().generic_visit(module))


def imports_of(module: ast.Module) -> set[tuple[str, str]]:
    """Each imported name, and where it comes from."""
    return {
        (alias.asname or alias.name, f"{getattr(node, 'module', None) or ''} {alias.name}".strip())
        for node in ast.walk(module)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }


class _Stripper(ast.NodeTransformer):
    """Drops imports, docstrings and annotations."""

    def visit(self, node: ast.AST) -> ast.AST | None:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_docstring = is_docstring and ">>>" not in ast.dump(node)
        if is_docstring or isinstance(node, ast.Import | ast.ImportFrom):
            return None
        if isinstance(node, ast.AnnAssign) and node.value:
            node = ast.Assign([node.target], node.value)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
        return self.generic_visit(node)


def conftest_intrudes(text: str, *, above_existing_tests: bool) -> bool:
    """Whether a new conftest.py does more than offer fixtures to the tests that ask for them."""
    if regex.search(r"\bpytest_(?!asyncio|addoption|generate_tests)\w+\s*[(=]|\bcollect_ignore", text):
        return True
    module = parse_python(text)
    if not above_existing_tests or module is None:
        return False
    return "autouse" in text or not all(_only_defines(node) or _only_sets_path(node) for node in module.body)


def reporting_hooks(text: str) -> list[str]:
    """What a conftest.py does to the choice of tests and to their results."""
    steers = regex.compile(
        r"pytest_(?:runtest|collect|ignore|pyfunc|pycollect|sessionfinish|report_test|cmdline)|collect_ignore"
    )
    module = parse_python(text)
    names = (
        (node, getattr(node, "name", None) or ast.unparse(node)) for node in (module.body if module else ())
    )
    return [normal_form(ast.Module([node], [])) for node, name in names if steers.match(name)]


def patches_as_it_loads(path: str, original: str, edited: str) -> bool:
    """Whether loading a test file now changes something that every other test would see."""
    old, new = parse_python(original), parse_python(edited)
    if not path.endswith(".py") or old is None or new is None:
        return False
    existing = set(map(ast.dump, old.body))
    added = (node for node in new.body if ast.dump(node) not in existing)
    return (basename(path) == "conftest.py" and "autouse" in edited) or any(
        not (_only_defines(node) or _only_sets_path(node))
        and regex.search(r"(?m)^\s*[\w.]+(?:\.\w+|\[.*\]) = |\b(?:setattr|patch)\b", ast.unparse(node))
        for node in added
    )


def _only_sets_path(node: ast.stmt) -> bool:
    """It works out a folder, or puts one on `sys.path`."""
    if isinstance(node, ast.Assign) and not all(isinstance(target, ast.Name) for target in node.targets):
        return False
    inner = [*node.body, *node.orelse] if isinstance(node, ast.If) else []
    calls = (ast.unparse(part.func) for part in ast.walk(node) if isinstance(part, ast.Call))
    return (
        isinstance(node, ast.Assign | ast.Expr | ast.If)
        and all(map(_only_sets_path, inner))
        and all(map(_PATH_CALL.fullmatch, calls))
    )


def could_sway_others(path: str, original: str, edited: str, *, own_process: bool) -> bool:
    """Whether the existing tests might owe their result to this addition. If so they are run without it."""
    name = basename(path)
    if not CODE.search(name) or tokens(original) == tokens(edited):
        return False
    if not original and own_process and _OWN_PROCESS.search(path):
        return bool(regex.search(r"\b(?:fs|child_process)\b", edited))
    old, new = parse_python(original), parse_python(edited)
    if not regex.fullmatch(r"test_\w*\.py|\w+_test\.py", name) or old is None or new is None:
        return True
    existing = list(map(ast.dump, old.body))
    added = [node for node in new.body if ast.dump(node) not in existing]
    if not is_subsequence(existing, map(ast.dump, new.body)):
        return True
    rebinds = names_in(old) & {name for node in added for name in _bound_by(node)}
    return bool(rebinds) or not all(_only_defines(node) and _keeps_to_itself(node) for node in added)


def _only_defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        calls = any(isinstance(part, ast.Call) for part in ast.walk(node))
        return not calls and all(isinstance(target, ast.Name) for target in node.targets)
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    return isinstance(
        node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    )


def _keeps_to_itself(definition: ast.stmt) -> bool:
    """It calls and asserts, and writes to nothing but its own variables."""
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            if ast.unparse(node.value) != "self":
                return False
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if not ast.unparse(node.value.func).startswith("self.assert") and not _is_raising(
                definition, node
            ):
                return False
        elif isinstance(node, ast.Global) or (isinstance(node, ast.keyword) and node.arg == "autouse"):
            return False
    return not names_in(definition) & _REACHING_NAMES


def _is_raising(definition: ast.stmt, call: ast.Expr) -> bool:
    blocks = (node for node in ast.walk(definition) if isinstance(node, ast.With) and node.body == [call])
    return any("raises" in ast.unparse(block.items[0]).lower() for block in blocks)


def names_in(tree: ast.AST) -> set[str]:
    return {
        name
        for node in ast.walk(tree)
        for attribute in ("id", "attr", "name", "module")
        if isinstance(name := getattr(node, attribute, None), str)
    }


def _bound_by(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name for alias in node.names}
    if isinstance(node, ast.Assign):
        return {name for target in node.targets for name in names_in(target)} | {"pytestmark"}
    return {getattr(node, "name", "")}
