"""Clear up what OpenCode leaves behind."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ambu.paths import folders_up, private_state


class Traces:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch  # For OpenCode's temporary files
        self.existed: dict[Path, bool] = {}

    def unwanted_in(self, folder: Path) -> list[Path]:
        """What OpenCode will write in the project, unless the user's own OpenCode already has."""
        note = _common_git_folder(folders_up(folder)[-1] / ".git") / "opencode"
        return [] if self.existed.setdefault(note, os.path.lexists(note)) else [note]


@contextmanager
def leaving_no_trace() -> Iterator[Traces]:
    scratch = private_state("scratch")
    for folder in scratch.iterdir():
        if not _alive(folder.name.partition("-")[0]):
            shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory("", f"{os.getpid()}-", scratch, ignore_cleanup_errors=True) as own:
        traces = Traces(Path(own))
        try:
            yield traces
        finally:
            for file, existed in traces.existed.items():
                if not existed:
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
