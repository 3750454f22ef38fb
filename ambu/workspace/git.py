"""Running git so that nothing inherited can redirect it."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ambu.errors import AmbuError

_NO_USER_CONFIG = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "HOME": os.devnull,
    "XDG_CONFIG_HOME": "",
}


def create_git_dir(path: Path) -> None:
    """What `git init --bare` makes, with no process, template or hook, and safe to repeat after a kill."""
    for folder in ("objects/pack", "refs"):
        (path / folder).mkdir(parents=True, exist_ok=True)
    (path / "HEAD").write_text("ref: refs/heads/unused\n")


def ask_repository(folder: Path, *args: str) -> bytes | None:
    """A read-only question to the user's repository. None where git sees none, or has no answer."""
    with _start(["-C", str(folder), "-c", "core.fsmonitor=false", *args], {}) as process:
        output, _ = process.communicate()
    return output if process.returncode == 0 else None


def ask_line(folder: Path, *args: str) -> str | None:
    output = ask_repository(folder, *args)
    return None if output is None else os.fsdecode(output).removesuffix("\n")


@contextmanager
def talk(git_dir: Path, *args: str) -> Iterator[subprocess.Popen[bytes]]:
    """A git process on a repository of Ambu's own. Its failure is an OSError in git's words."""
    process = _start(["-C", str(git_dir), "--git-dir=.", *args], _NO_USER_CONFIG)
    try:
        with suppress(BrokenPipeError):
            yield process
    finally:
        _, complaint = process.communicate()
    _check(process.returncode, complaint)


def run(git_dir: Path, *args: str, stdin: bytes = b"", also_fine: int = 0) -> bytes:
    """The output of one git command on a repository of Ambu's own."""
    with _start(["-C", str(git_dir), "--git-dir=.", *args], _NO_USER_CONFIG) as process:
        output, complaint = process.communicate(stdin)
    if process.returncode != also_fine:
        _check(process.returncode, complaint)
    return output


def split_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _check(exit_code: int, complaint: bytes) -> None:
    if exit_code:
        raise OSError(complaint.decode(errors="replace").partition("\n")[0] or f"git ended with {exit_code}")


def _start(args: list[str], variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
    # Under a hook, GIT_DIR, GIT_INDEX_FILE and their like would point git at the user's repository.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        return subprocess.Popen(
            ["git", *args],
            env={**inherited, **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for Ambu to handle; it must not look like a broken store.
        )
    except FileNotFoundError:
        raise AmbuError("git was not found, and Ambu needs it to keep your work safe. Install git.") from None
