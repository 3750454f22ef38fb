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
    """The error for a mistyped name, pointing at the nearest right one."""
    from difflib import get_close_matches

    hint = "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, list(known), 1, 0))
    return AmbuError(f"Unknown {kind} {name!r}{where and f' in {where}'}.{hint}")
