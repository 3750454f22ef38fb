"""Files that a run has to produce."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ambu.errors import AmbuError

# Byte order marks and zero-width spaces, which `str.strip` keeps.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\0"))
_CHUNK = 1 << 16


def validate_artifacts(root: Path, paths: Iterable[str]) -> None:
    for path in paths:
        if not path.strip() or "\0" in path:
            raise AmbuError(f"The artifact {path!r} is no path. Name a file, such as REPORT.md.")
        place = _inside(root, path)
        if place is None:
            raise AmbuError(f"The artifact {path!r} is outside the workspace {root}. Name a file inside it.")
        if path.endswith("/") or os.path.isdir(place):  # noqa: PTH112 (Path.is_dir raises on a long name)
            raise AmbuError(f"The artifact {path!r} is a folder. Name a file, such as REPORT.md.")


def artifact_problem(root: Path, path: str) -> str | None:
    """What is wrong with the artifact, to follow its name in a sentence."""
    place = _inside(root, path)
    if place is None:
        return "is a link to outside the workspace"
    try:
        if not place.is_file():
            return "is not a regular file" if place.exists() else "does not exist"
        with place.open(encoding="utf-8", errors="replace") as file:
            chunks = iter(partial(file.read, _CHUNK), "")
            return None if any(chunk.translate(_INVISIBLE).strip() for chunk in chunks) else "is blank"
    except OSError as error:
        return f"cannot be read ({error.strerror})"


def _inside(root: Path, path: str) -> Path | None:
    # Unlike Path.resolve, realpath survives a loop of links.
    place = Path(os.path.realpath(root / os.path.expanduser(path)))  # noqa: PTH111
    return place if place.is_relative_to(root.resolve()) else None
