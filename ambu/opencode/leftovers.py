"""Clear up what OpenCode leaves behind."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ambu.opencode.logins import forget_sessions
from ambu.paths import folders_up, private_state, xdg

_UNWANTED = "unwanted"


class Leftovers:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch  # For OpenCode's temporary files
        self.session_title = f"ambu {scratch.name}"
        self.existed: dict[Path, bool] = {}

    def unwanted_in(self, folder: Path) -> list[Path]:
        """OpenCode writes `.git/opencode`. It is unwanted unless the user's own OpenCode already has."""
        note = _common_git_folder(folders_up(folder)[-1] / ".git") / "opencode"
        if self.existed.setdefault(note, os.path.lexists(note)):
            return []
        (self.scratch / _UNWANTED).write_bytes(bytes(note))  # For the next run, if this one is killed
        return [note]


@contextmanager
def clearing_up() -> Iterator[Leftovers]:
    """After this run, and first after any run that was killed."""
    scratch = private_state("scratch")
    for folder in scratch.iterdir():
        if not _alive(folder.name.partition("-")[0]):
            forget_sessions(Leftovers(folder).session_title)
            for child in folder.glob("*"):
                delete_saved_output(child)
            with suppress(OSError):
                Path(os.fsdecode((folder / _UNWANTED).read_bytes())).unlink()
            shutil.rmtree(folder, ignore_errors=True)
    with tempfile.TemporaryDirectory("", f"{os.getpid()}-", scratch, ignore_cleanup_errors=True) as own:
        leftovers = Leftovers(Path(own))
        try:
            yield leftovers
        finally:
            forget_sessions(leftovers.session_title)
            for file, existed in leftovers.existed.items():
                if not existed:
                    with suppress(OSError):
                        file.unlink()


def saved_output_stem(child_scratch: Path) -> Path:
    """OpenCode keeps long output here for the model to search. It is not redacted."""
    return xdg("DATA") / "opencode" / "tool-output" / f"tool_ambu_{child_scratch.name}"


def delete_saved_output(child_scratch: Path, reported: Iterable[Path] = ()) -> None:
    stem = saved_output_stem(child_scratch)
    for file in [*stem.parent.glob(f"{stem.name}-*"), *reported]:
        if file.parent == stem.parent:
            file.unlink(missing_ok=True)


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
