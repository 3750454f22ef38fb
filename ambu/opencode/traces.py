"""Clear up what OpenCode leaves behind."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ambu.paths import folders_up, private_state


class Traces(NamedTuple):
    scratch: Path  # For OpenCode's temporary files
    unwanted: list[Path]  # What it will write in the project


@contextmanager
def leaving_no_trace(root: Path) -> Iterator[Traces]:
    scratch = private_state("scratch")
    for folder in scratch.iterdir():
        if not _alive(folder.name.partition("-")[0]):
            shutil.rmtree(folder, ignore_errors=True)
    note = _common_git_folder(folders_up(root)[-1] / ".git") / "opencode"
    unwanted = [] if os.path.lexists(note) else [note]
    try:
        with tempfile.TemporaryDirectory("", f"{os.getpid()}-", scratch, ignore_cleanup_errors=True) as own:
            yield Traces(Path(own), unwanted)
    finally:
        for file in unwanted:
            with suppress(OSError):
                file.unlink()


def _alive(pid: str) -> bool:
    try:
        os.kill(int(pid), 0)
    except (OSError, ValueError):
        return False
    return True


def _common_git_folder(dot_git: Path) -> Path:
    """In a worktree or submodule, `.git` is a file that points at the folder."""
    with suppress(OSError, ValueError):
        dot_git = dot_git.parent / dot_git.read_text().removeprefix("gitdir:").strip()
        dot_git = dot_git / (dot_git / "commondir").read_text().strip()
    return dot_git
