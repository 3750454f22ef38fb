"""A private copy of a project as it stands, whose environments lead to the copy and not to the original."""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import regex
from filelock import FileLock, Timeout

from ambu.errors import AmbuError
from ambu.paths import private_state, project_folders_up, state_dir
from ambu.workspace import git
from ambu.workspace.packages import library_folders

LARGE_BYTES = 100 * 10**6
# Past this, large files are linked. The guard refuses to write those, since they lie outside the copy.
MAX_LARGE_TOTAL_BYTES = 5 * 10**9
_THREADS = 4
# These hold absolute paths, and their tools make them again.
_REBUILT = frozenset({".git", ".nox", ".tox", ".mypy_cache", ".ruff_cache", ".hg", ".jj", ".svn"})
_HOLDS_PATHS = regex.compile(
    r"\.(?:pth|egg-link)$|/(?:__editable__[^/]*\.py|_[^/]*editable[^/]*\.py|direct_url\.json|pyvenv\.cfg"
    r"|\.modules\.yaml|\.pnpm-workspace-state[^/]*|\.env[^/]*|\.bin/[^/]+)$"
)
_MAX_POINTER_BYTES = 1 << 20


@dataclass(frozen=True)
class Copy:
    original: Path  # The top of the repository, since a package's tests may need its siblings
    top: Path
    root: Path  # What stands for the workspace

    def translated(self, text: str) -> str:
        return regex.sub(
            rf"{regex.escape(str(self.original))}(?![^/\s:;'\"\\)])", lambda _: str(self.top), text
        )

    @cached_property
    def environment(self) -> dict[str, str]:
        """The variables that differ in the copy."""
        moved = {
            name: self.translated(value) for name, value in os.environ.items() if not name.startswith("XDG_")
        }
        variables = {name: value for name, value in moved.items() if value != os.environ[name]}
        # An environment outside the project has editable installs of the original.
        if sources := [self.translated(folder) for folder in self._editable_sources()]:
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [moved.get("PYTHONPATH"), *sources]))
        if os.path.isabs(moved.get("UV_PROJECT_ENVIRONMENT", "")):  # noqa: PTH117  uv would point it at the copy.
            variables.setdefault("UV_PROJECT_ENVIRONMENT", str(self.top / ".venv"))
        return variables

    def _editable_sources(self) -> list[str]:
        here = self.original / self.root.relative_to(self.top)
        sites = {*library_folders(here), *Path(sys.prefix).glob("lib/*/site-packages")}
        inside = rf"{regex.escape(str(self.original))}(?:/[^'\"\n]*)?"
        folders: list[str] = []
        for site in sorted(sites):
            for file in (*site.glob("*.pth"), *site.glob("*.egg-link")):
                folders += regex.findall(rf"(?m)^{inside}$", file.read_text(errors="replace"))
            for file in site.glob("_*editable*.py"):  # It maps each package to its own folder.
                packages = regex.findall(rf"['\"]({inside})['\"]", file.read_text(errors="replace"))
                folders += (str(Path(package.removesuffix("/__init__.py")).parent) for package in packages)
        return [folder for folder in dict.fromkeys(folders) if Path(folder).is_relative_to(self.original)]


@contextmanager
def private_copy(root: Path) -> Iterator[Copy]:
    original = project_folders_up(root)[-1]
    remove_abandoned()
    home = Path(tempfile.mkdtemp(dir=private_state("copies"))).resolve()
    with FileLock(home / "lock"):
        try:
            top = home / "tree" / (original.name or "project")
            copy = Copy(original, top, top / root.relative_to(original))
            try:
                _fill(copy)
            except OSError as error:
                raise AmbuError(
                    f"Cannot copy the project into {home.parent} ({error}). "
                    "Free some space, or point XDG_STATE_HOME at a writable folder."
                ) from error
            yield copy
        finally:
            _remove(home)


def remove_abandoned() -> None:
    """The copies of runs that were killed."""
    for lock in state_dir().glob("copies/*/lock"):
        with suppress(Timeout, OSError), FileLock(lock, timeout=0):
            if (lock.parent / "tree").exists():  # Otherwise its run is just about to take the lock.
                _remove(lock.parent)


def _remove(home: Path) -> None:
    shutil.rmtree(home, ignore_errors=True)
    if home.exists():  # Go's module cache, for one, makes its folders read-only.
        for folder, _, _ in os.walk(home):
            Path(folder).chmod(0o700)
        shutil.rmtree(home, ignore_errors=True)


def _fill(copy: Copy) -> None:
    copy.top.mkdir(parents=True)
    with ThreadPoolExecutor(_THREADS) as pool:
        jobs: list[Future[None]] = [pool.submit(_lend_repository, copy)]
        pending = [(str(copy.original), str(copy.top), False)]
        large: list[tuple[int, str, str]] = []
        own_state = str(state_dir().resolve())
        for source, target, in_environment in pending:
            with suppress(PermissionError, FileNotFoundError), os.scandir(source) as scan:
                entries = [entry for entry in scan if entry.name not in _REBUILT and entry.path != own_state]
                in_environment = in_environment or any(entry.name == "pyvenv.cfg" for entry in entries)
                files = [entry for entry in entries if not entry.is_dir(follow_symlinks=False)]
                for entry in set(entries).difference(files):
                    # A project's own bytecode names the original's files. A library's saves seconds.
                    if in_environment or entry.name != "__pycache__":
                        os.mkdir(f"{target}/{entry.name}")  # noqa: PTH102
                        pending.append((entry.path, f"{target}/{entry.name}", in_environment))
                are_scripts = in_environment and source.endswith("/bin")
                jobs.append(pool.submit(_copy_files, copy, files, target, are_scripts, large))
        for job in jobs:
            job.result()
    total = 0
    for size, source, target in sorted(large):
        total += size
        with suppress(FileNotFoundError, PermissionError):
            if total <= MAX_LARGE_TOTAL_BYTES:
                shutil.copy2(source, target)
            else:
                Path(target).symlink_to(source)


def _copy_files(
    copy: Copy,
    entries: list[os.DirEntry[str]],
    folder: str,
    are_scripts: bool,
    large: list[tuple[int, str, str]],
) -> None:
    """Large files are only added to `large`."""
    for entry in entries:
        target = f"{folder}/{entry.name}"
        with suppress(FileNotFoundError, PermissionError):  # The user is still at work in the original.
            status = entry.stat(follow_symlinks=False)
            if stat.S_ISLNK(status.st_mode):
                os.symlink(_link_in_copy(copy, entry.path), target)  # noqa: PTH211
            elif status.st_size > LARGE_BYTES:
                large.append((status.st_size, entry.path, target))
            elif stat.S_ISREG(status.st_mode):
                is_pointer = status.st_size < _MAX_POINTER_BYTES and (
                    are_scripts or _HOLDS_PATHS.search(entry.path)
                )
                _copy_file(entry.path, target, status, copy if is_pointer else None)


def _copy_file(source: str, target: str, status: os.stat_result, translating: Copy | None) -> None:
    """With bare descriptors, since shutil takes three times as long over 50,000 small files."""
    reader = os.open(source, os.O_RDONLY)
    try:
        content = os.read(reader, status.st_size + 1)
    finally:
        os.close(reader)
    if translating and b"\0" not in content:
        content = os.fsencode(translating.translated(os.fsdecode(content)))
    writer = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        while content:
            content = content[os.write(writer, content) :]
        os.fchmod(writer, stat.S_IMODE(status.st_mode))
        # So that make and Python rebuild nothing
        os.utime(writer, ns=(status.st_atime_ns, status.st_mtime_ns))
    finally:
        os.close(writer)


def _link_in_copy(copy: Copy, link: str) -> str:
    target = os.readlink(link)  # noqa: PTH115
    reached = os.path.normpath(os.path.join(os.path.dirname(link), target))  # noqa: PTH118, PTH120
    return copy.translated(target) if Path(reached).is_relative_to(copy.original) else reached


def _lend_repository(copy: Copy) -> None:
    """A repository of the copy's own, which borrows the user's objects and writes none of their files."""
    answer = git.ask_line(
        copy.original, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"
    )
    if not (answer and (copy.original / ".git").exists()):
        return
    (own, common), folder = map(Path, answer.split("\n")), copy.top / ".git"
    git.create_git_dir(folder)
    (folder / "objects/info").mkdir()
    (folder / "objects/info/alternates").write_text(f"{common}/objects\n")
    for name in ("refs", "info", "reftable"):
        if (common / name).is_dir():
            shutil.copytree(common / name, folder / name, dirs_exist_ok=True)
    shared = (common / name for name in ("config", "packed-refs", "shallow"))
    for file in (own / "HEAD", own / "index", *own.glob("sharedindex.*"), *shared):
        if file.is_file():
            shutil.copy(file, folder)
    for setting in (("--unset", "core.worktree"), ("core.bare", "false")):
        git.ask_repository(copy.top.parent, "config", "--file", str(folder / "config"), *setting)
