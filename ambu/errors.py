"""The one error that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class AmbuError(Exception):
    """Ambu cannot start or go on. The message is one line: the cause, then the cure."""


@contextmanager
def reading_settings() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = error.filename or "the current folder"
        raise AmbuError(f"Cannot read {place}: {error.strerror}. Check its name and permissions.") from error


def not_a_folder(workspace: object) -> AmbuError:
    return AmbuError(f"The workspace {str(workspace)!r} is not a folder. Pass one with --workspace.")


def unknown(kind: str, name: str, known: Iterable[str], *, where: str = "") -> AmbuError:
    """The error for a wrong name. It gives the right one that is close, or else all of them."""
    from difflib import get_close_matches

    choices = list(dict.fromkeys(known))
    close = get_close_matches(name, choices, 1)
    hint = (
        f" Did you mean {close[0]!r}?" if close else f" Choose from {', '.join(choices)}." if choices else ""
    )
    return AmbuError(f"Unknown {kind} {name!r}{where and f' in {where}'}.{hint}")
