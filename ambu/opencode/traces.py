"""Clear up what OpenCode leaves behind."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ambu.paths import folders_up, private_state


@contextmanager
def leaving_no_trace(root: Path) -> Iterator[Path]:
    """A folder for OpenCode's temporary files. Its note in the project's .git is removed afterwards too."""
    scratch = private_state("scratch")
    for folder in scratch.iterdir():
        if not _alive(folder.name.partition("-")[0]):
            shutil.rmtree(folder, ignore_errors=True)
    note = _common_git_folder(folders_up(root)[-1] / ".git") / "opencode"
    had_note = note.exists()
    try:
        with tempfile.TemporaryDirectory("", f"{os.getpid()}-", scratch, ignore_cleanup_errors=True) as own:
            yield Path(own)
    finally:
        if not had_note:
            with suppress(OSError):
                note.unlink()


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
