"""Make's variables and functions."""

import posixpath
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager

import regex

from ambu.shell.invocation import unknown

_MOST_CHARACTERS = 20_000_000
_REFERENCE = r"(?s)\$(?:(\((?:[^()]++|(?1))*+\))|(\{(?:[^{}]++|(?2))*+\})|.)"
_BUILT_IN = {"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "g++", "AR": "ar", "CURDIR": "."}


class TooLarge(Exception):
    """A few variables that each name the last one twice can double a value without end."""


def stem_of(pattern: str, word: str) -> str | None:
    """What `%` stands for, or None if the word does not fit."""
    start, percent, end = pattern.partition("%")
    if not percent:
        return "" if word == pattern else None
    fits = word.startswith(start) and word[len(start) :].endswith(end)
    return word[len(start) : len(word) - len(end)] if fits else None


def split_outside_references(text: str, sign: str, most: int = 0) -> list[str]:
    return regex.split(rf"{_REFERENCE}(*SKIP)(*FAIL)|{sign}", text, maxsplit=most)[::3]


def _substituted(pattern: str, new: str, words: str) -> Iterator[str]:
    for word in words.split():
        stem = stem_of(pattern.strip(), word)
        yield word if stem is None else new.replace("%", stem, 1)


def _fits_any(patterns: str, word: str) -> bool:
    return any(stem_of(pattern, word) is not None for pattern in patterns.split())


# Each takes its expanded arguments and gives words.
_FUNCTIONS: dict[str, Callable[..., Iterable[str]]] = {
    "subst": lambda old, new, text: [text.replace(old, new) if old else text + new],
    "patsubst": _substituted,
    "strip": lambda text: text.split(),
    "findstring": lambda part, text: [part] * (part in text),
    "filter": lambda patterns, text: [word for word in text.split() if _fits_any(patterns, word)],
    "filter-out": lambda patterns, text: [word for word in text.split() if not _fits_any(patterns, word)],
    "sort": lambda text: sorted(set(text.split())),
    "firstword": lambda text: text.split()[:1],
    "lastword": lambda text: text.split()[-1:],
    "dir": lambda text: [word[: word.rfind("/") + 1] or "./" for word in text.split()],
    "notdir": lambda text: map(posixpath.basename, text.split()),
    "basename": lambda text: [posixpath.splitext(word)[0] for word in text.split()],
    "addprefix": lambda prefix, text: [prefix + word for word in text.split()],
    "addsuffix": lambda suffix, text: [word + suffix for word in text.split()],
    "abspath": lambda text: map(posixpath.normpath, text.split()),
    "realpath": lambda text: map(posixpath.normpath, text.split()),
    **dict.fromkeys(("info", "warning", "error"), lambda *_: ()),
}


class Variables:
    def __init__(self, environment: Mapping[str, str], wildcard: Callable[[str], list[str]]) -> None:
        self.wildcard = wildcard
        self.evaluate: Callable[[str], None] = lambda _text: None
        self.shell_commands: list[str] = []
        self.met_undefined = False
        # All values are kept unexpanded. One that was expanded when it was set has its `$` doubled.
        self._values = ChainMap({**_BUILT_IN, **environment})
        self._expanded_when_set: set[str] = set()
        self._overridden: set[str] = set()
        self._open: set[str] = set()
        self._arguments: dict[str, str] = {}
        self._spent = 0

    def spend(self, characters: int) -> None:
        self._spent += characters
        if self._spent > _MOST_CHARACTERS:
            raise TooLarge

    @contextmanager
    def scope(self) -> Iterator[None]:
        self._values = self._values.new_child()
        yield
        self._values = self._values.parents

    def assign(self, name: str, operator: str, value: str, *, overrides: bool = False) -> None:
        if (name in self._overridden and not overrides) or (operator == "?=" and name in self._values):
            return
        if overrides:
            self._overridden.add(name)
        if operator.startswith(":"):
            self._expanded_when_set.add(name)
        elif operator != "+=":
            self._expanded_when_set.discard(name)
        if operator == "!=":
            value = self._function("shell", value)
        elif name in self._expanded_when_set:
            value = self.expand(value).replace("$", "$$")
        before = self._values.get(name, "") if operator == "+=" else ""
        self._values[name] = f"{before} {value}" if before and value else before or value

    def set_automatic(self, target: str, inputs: list[str], stem: str) -> None:
        distinct = " ".join(dict.fromkeys(inputs))
        values = {"@": target, "<": "".join(inputs[:1]), "^": distinct, "?": distinct, "*": stem}
        for name, value in values.items():
            self._values |= {name: value, f"{name}F": f"$(notdir ${name})"}
            self._values[f"{name}D"] = f"$(patsubst %/,%,$(dir ${name}))"

    def expand(self, text: str) -> str:
        return regex.sub(_REFERENCE, self._reference, text) if "$" in text else text

    def _reference(self, match: regex.Match[str]) -> str:
        inside = match[0][2:-1] if match[1] or match[2] else match[0][1]
        if inside == "$":
            return "$"
        if call := regex.fullmatch(r"(?s)([a-z-]+)\s+(.*)", inside):
            value = self._function(call[1], call[2])
        elif change := regex.fullmatch(r"([^:]+):([^=]*)=(.*)", name := self.expand(inside)):
            prefix = "" if "%" in change[2] else "%"
            value = " ".join(_substituted(prefix + change[2], prefix + change[3], self._value(change[1])))
        else:
            value = self._value(name)
        self.spend(len(value) + 50)
        return value

    def _value(self, name: str) -> str:
        if name in self._arguments:
            return self._arguments[name]
        if name in self._open:
            return unknown()
        self.met_undefined |= name not in self._values
        self._open.add(name)
        value = self.expand(self._values.get(name, ""))
        self._open.remove(name)
        return value

    def _function(self, name: str, text: str) -> str:
        parts = split_outside_references(text, ",")
        match name, parts:
            case "shell", _:
                self.shell_commands.append(self.expand(text))
                return "." if text.strip() == "pwd" else unknown()
            case "eval", _:
                self.evaluate(self.expand(text))
                return ""
            case "value", _:
                self.met_undefined |= (variable := self.expand(text)) not in self._values
                return self._values.get(variable, "")
            case "wildcard", _:
                return " ".join(path for word in self.expand(text).split() for path in self.wildcard(word))
            case "if", [condition, then, *otherwise]:
                return self.expand(then if self.expand(condition).strip() else ",".join(otherwise))
            case "or", _:
                return next(filter(None, (self.expand(part).strip() for part in parts)), "")
            case "foreach", [variable, words, *body]:
                return " ".join(
                    self._expand_with({variable.strip(): word}, ",".join(body))
                    for word in self.expand(words).split()
                )
            case "call", [variable, *values]:
                numbered = {str(number): self.expand(value) for number, value in enumerate(values, start=1)}
                return self._expand_with(numbered, f"$({variable.strip()})")
        try:
            return " ".join(_FUNCTIONS[name](*map(self.expand, parts)))
        except (KeyError, TypeError):  # A rare function, or a comma in the last argument.
            return unknown()

    def _expand_with(self, arguments: Mapping[str, str], text: str) -> str:
        """Arguments lie above the variables, so that an `$(eval X = 1)` among them outlasts the call."""
        self.spend(50)
        outer, self._arguments = self._arguments, {**self._arguments, **arguments}
        value = self.expand(text)
        self._arguments = outer
        return value
