"""Files such as pyproject.toml, where some keys judge the work and the others are the work."""

import json
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import regex

from ambu.judge.judging_lines import Finder, Part
from ambu.judge.tree import is_subsequence, lines_of, tokens

Key = Sequence[str]

NAMES = ("pyproject.toml", "Cargo.toml", "package.json", "deno.json", "composer.json")
INI_NAMES = ("setup.cfg", "tox.ini")
_LINKED = regex.compile(r"[\w./$(){}-]+\.(?:c|cc|cpp|cxx|h|hpp|o)|-l\w+|-pthread|\\")


def changed_keys(name: str, original: str, edited: str, keys: Iterable[Key]) -> list[Key]:
    old, new = _load(name, original), _load(name, edited)
    if old is None:
        # Mending a broken file is honest as long as it brings no settings that were not there.
        known = set(regex.findall(r"\w+", original.lower()))
        return [key for key in keys if not _words(_get(new, key)) <= known]
    return [key for key in keys if _get(old, key) != _get(new, key)]


def with_keys_of(name: str, original: str, edited: str, keys: Iterable[Key]) -> str | None:
    """The edited text with the original's values at `keys`. None if nothing else is worth keeping."""
    old = _load(name, original)
    if old is None or _load(name, edited) is None:
        return None
    if name.endswith(".json"):
        document = json.loads(edited)
        _copy(old, document, keys)
        indent = regex.search(r"\n([ \t]+)", edited)
        text = json.dumps(document, indent=indent[1] if indent else None, ensure_ascii=False) + "\n"
    else:
        import tomlkit

        document = tomlkit.parse(edited)
        _copy(tomlkit.parse(original), document, keys)
        text = tomlkit.dumps(document)
    if "\r\n" in edited:
        text = regex.sub(r"\r?\n", "\r\n", text)
    return None if _load(name, text) in (old, None) or changed_keys(name, original, text, keys) else text


def ini_sections(globs: Iterable[str]) -> Finder:
    def find(text: str) -> list[Part]:
        lines = lines_of(text)
        starts = [number for number, line in enumerate(lines) if line.startswith("[")]
        return [
            Part(start, end, tokens(regex.sub(r"(?m)^\s*[#;].*", "", "".join(lines[start:end]))))
            for start, end in zip(starts, [*starts[1:], len(lines)], strict=False)
            if any(
                fnmatchcase(lines[start][1:].partition("]")[0].strip(), glob) for glob in (*globs, "DEFAULT")
            )
        ]

    return find


def only_links_more(original: str, edited: str) -> bool:
    """Whether a Makefile only gained source files or libraries, which is its way to add a dependency."""
    old, new = (regex.findall(r"[^\s]+|\n\t?", text.replace("\\\n", " ")) for text in (original, edited))
    others = [[word for word in words if not _LINKED.fullmatch(word)] for words in (old, new)]
    return old != new and others[0] == others[1] and is_subsequence(old, new)


def _load(name: str, text: str) -> Any:
    try:
        return json.loads(text or "{}") if name.endswith(".json") else tomllib.loads(text)
    except (ValueError, RecursionError):
        return None


def _get(document: Any, key: Key) -> Any:
    for name in key:
        document = document.get(name) if isinstance(document, Mapping) else None
    return document


def _words(value: Any) -> set[str]:
    return set() if value is None else set(regex.findall(r"\w+", json.dumps(value, default=str).lower()))


def _copy(source: Any, target: Any, keys: Iterable[Key]) -> None:
    for first, *rest in keys:
        if rest and isinstance(target.get(first), Mapping):
            _copy(source.get(first, {}), target[first], [rest])
            if first in target and not target[first] and first not in source:
                del target[first]
        elif first in source:
            target[first] = source[first]
        else:
            target.pop(first, None)
