"""The one error that users are meant to see."""

from collections.abc import Iterable


class AmbuError(Exception):
    """Ambu cannot start or go on. The message is one line: the cause, then the cure."""


def unknown(kind: str, name: str, known: Iterable[str]) -> AmbuError:
    """The error for a mistyped name, pointing at the nearest right one."""
    from difflib import get_close_matches

    nearest = get_close_matches(name, list(known), n=1, cutoff=0)
    return AmbuError(f"Unknown {kind} {name!r}." + "".join(f" Did you mean {match!r}?" for match in nearest))
