"""The one way to run git, so that nothing inherited can redirect it."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ambu.errors import AmbuError

_NO_USER_CONFIG = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "HOME": os.devnull,
    "XDG_CONFIG_HOME": "",
}
# Under a hook these name one repository, whichever folder git is run in.
_REDIRECTING = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "WORK_TREE", "COMMON_DIR", "INDEX_FILE", "PREFIX", "NAMESPACE", "IMPLICIT_WORK_TREE"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "QUARANTINE_PATH", "SHALLOW_FILE", "CONFIG"),
    )
)


class Conflict(Exception):
    """Two changes to one file touch the same lines."""


def create_git_dir(path: Path) -> None:
    """What `git init --bare` makes, with no process, template or hook, and safe to repeat after a kill."""
    for folder in ("objects/pack", "refs"):
        (path / folder).mkdir(parents=True, exist_ok=True)
    (path / "HEAD").write_text("ref: refs/heads/unused\n")


def in_repository(folder: Path, *args: str, stdin: bytes = b"", variables: Mapping[str, str] = {}) -> bytes:
    """One command on the user's repository, with their settings. Failure is an OSError in git's words."""
    inherited = {name: value for name, value in os.environ.items() if name not in _REDIRECTING}
    with _start(
        ["-C", str(folder), "-c", "core.fsmonitor=false", *args], inherited | dict(variables)
    ) as process:
        output, complaint = process.communicate(stdin)
    if process.returncode:
        raise OSError((output + complaint).decode(errors="replace").strip())
    return output


def ask_repository(folder: Path, *args: str) -> bytes | None:
    """A read-only question to the user's repository. None where git sees none, or has no answer."""
    try:
        return in_repository(folder, *args)
    except OSError:
        return None


def ask_line(folder: Path, *args: str) -> str | None:
    output = ask_repository(folder, *args)
    return None if output is None else os.fsdecode(output).removesuffix("\n")


@contextmanager
def talk(git_dir: Path, *args: str) -> Iterator[subprocess.Popen[bytes]]:
    """A git process on a repository of Ambu's own. Its failure is an OSError in git's words."""
    process = _start_own(git_dir, args)
    try:
        with suppress(BrokenPipeError):
            yield process
    finally:
        _, complaint = process.communicate()
    _check(process.returncode, complaint)


def run(git_dir: Path, *args: str, stdin: bytes = b"", also_fine: int = 0) -> bytes:
    """The output of one git command on a repository of Ambu's own."""
    with _start_own(git_dir, args) as process:
        output, complaint = process.communicate(stdin)
    if process.returncode != also_fine:
        _check(process.returncode, complaint)
    return output


def merge(current: bytes, old: bytes, new: bytes) -> bytes:
    """`current`, with the change from `old` to `new` made in it."""
    with TemporaryDirectory(prefix="ambu-") as scratch:
        create_git_dir(Path(scratch))
        for name, content in (("current", current), ("old", old), ("new", new)):
            Path(scratch, name).write_bytes(content)
        try:
            return run(Path(scratch), "merge-file", "--stdout", "--quiet", "current", "old", "new")
        except OSError:
            raise Conflict from None


def split_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _check(exit_code: int, complaint: bytes) -> None:
    if exit_code:
        raise OSError(complaint.decode(errors="replace").partition("\n")[0] or f"git ended with {exit_code}")


def _start_own(git_dir: Path, args: tuple[str, ...]) -> subprocess.Popen[bytes]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return _start(["-C", str(git_dir), "--git-dir=.", *args], inherited | _NO_USER_CONFIG)


def _start(args: list[str], environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            ["git", *args],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for Ambu to handle; it must not look like a broken store.
        )
    except FileNotFoundError:
        raise AmbuError("git was not found, and Ambu needs it to keep your work safe. Install git.") from None
