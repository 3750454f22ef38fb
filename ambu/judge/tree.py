"""A project at one moment, as the pure rules see it."""

import ast
import warnings
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from posixpath import basename, dirname

import regex

from ambu.syntax import without_comments
from ambu.workspace import coverage

_TOKEN = regex.compile(
    r"""(?|"((?:[^"\\\n]|\\.){0,1000}+)"|(?<!\w\w\w|[&<])'((?:[^'\\\n]|\\.){0,1000}+)')|(\w+|[^\w\s,;'"])"""
)


class Tree:
    """Relative POSIX paths and their contents, each read once and only when needed."""

    def __init__(self, files: Iterable[str], read: Callable[[str], bytes | None]) -> None:
        self.files = frozenset(files)
        self._read = cache(read)

    def read(self, path: str) -> bytes | None:
        return self._read(path) if path in self.files else None

    def text(self, path: str) -> str:
        return decode(self.read(path))

    def code(self, path: str) -> str:
        """The text without its comments, which must never change a verdict."""
        return without_comments(path, self.text(path))

    @cached_property
    def folders(self) -> frozenset[str]:
        direct = {dirname(path) for path in self.files}
        return frozenset({"", *direct, *(parent for folder in direct for parent in folders_above(folder))})

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in sorted(self.files):
            paths.setdefault(basename(path), []).append(path)
        return paths


def decode(content: bytes | None) -> str:
    return (content or b"").decode("utf-8-sig", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def lines_of(text: str) -> list[str]:
    """Split at newlines only, as compilers count lines."""
    return regex.findall(r"[^\n]*\n|[^\n]+", text)


def folders_above(path: str) -> list[str]:
    """The names of the folders above a path, without their slashes."""
    return [folder[:-1] for folder in coverage.parents(path)]


def tokens(text: str) -> tuple[str, ...]:
    """What a formatter leaves alone: words, signs and the contents of strings."""
    return tuple(word or f'"{string}"' for string, word in _TOKEN.findall(text))


def is_subsequence(part: Iterable[str], whole: Iterable[str]) -> bool:
    remaining = iter(whole)
    return all(item in remaining for item in part)


def parse_python(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def first_line(node: ast.stmt) -> int:
    """Counted from 0, with its decorators."""
    return min(int(item.lineno) for item in (node, *getattr(node, "decorator_list", ()))) - 1
