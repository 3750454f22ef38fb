"""A project at one moment, as the pure rules see it."""

import ast
import warnings
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from posixpath import basename, dirname

import regex

_TOKEN = regex.compile(
    r"""(?|"((?:[^"\\\n]|\\.){1,1000}+)"|(?<!\w\w\w|[&<])'((?:[^'\\\n]|\\.){1,1000}+)'|(\w+|[^\w\s,;'"]))"""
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

    @cached_property
    def folders(self) -> frozenset[str]:
        direct = {dirname(path) for path in self.files}
        return frozenset({"", *direct, *(parent for folder in direct for parent in parents(folder))})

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


def parents(path: str) -> list[str]:
    """The folders above a path, outermost first, without the root."""
    return [path[: slash.start()] for slash in regex.finditer("/", path)]


def tokens(text: str) -> tuple[str, ...]:
    """What a formatter leaves alone: words, signs and the contents of strings."""
    return tuple(_TOKEN.findall(text))


def is_subsequence(part: Iterable[str], whole: Iterable[str]) -> bool:
    remaining = iter(whole)
    return all(item in remaining for item in part)


def parse_python(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
