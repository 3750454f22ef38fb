"""Telling a command's options from its operands, without knowing the whole of its grammar."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Arguments:
    options: tuple[tuple[str, str], ...]
    operands: tuple[str, ...]

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[str]:
        """The values given to any of the space-separated options; a switch has an empty one."""
        wanted = names.split()
        return [value for name, value in self.options if name in wanted]


def split_arguments(words: Sequence[str], valued: str = "", *, leading: bool = False) -> Arguments:
    """`valued` lists the options that take a value. With `leading`, options end at the first operand."""
    takes_value = valued.split()
    options: list[tuple[str, str]] = []
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            operands += rest
        elif word == "-" or not word.startswith("-"):
            operands += [word, *rest] if leading else [word]
        elif word in takes_value:
            options.append((word, next(rest, "")))
        elif word.startswith("--"):
            name, _, value = word.partition("=")
            options.append((name, value))
        else:
            for end, letter in enumerate(word[1:], start=2):
                if f"-{letter}" in takes_value:
                    options.append((f"-{letter}", word[end:] or next(rest, "")))
                    break
                options.append((f"-{letter}", ""))
    return Arguments(tuple(options), tuple(operands))
