"""What it takes to read, write or delete a path. `Locations` judges by name alone; `Disk` also looks."""

import glob
import os
import posixpath
import time
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import chain, islice
from pathlib import Path

from ambu.guard.secret_files import is_secret_file
from ambu.paths import state_dir
from ambu.shell.invocation import UNKNOWN, join_path
from ambu.text import compiled

# Reasons for a refusal that, unlike a capability, cannot be approved.
GIT_INTERNALS = "git_internals"
GUARD = "guard"

_TEMP_FOLDERS = ("/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", "/dev/shm")
_STREAM = r"/dev/(?:null|zero|std\w+|tty|fd/.*|tcp/.*|udp/.*)|/proc/\w+/fd/.*"
_DISK = r"/dev/(?:[shv]d|xvd|nvme|r?disk|mmcblk|mapper/).*"
_GIT_FOLDER = r"(?i)/\.git(?:/|$)"
_OPENCODE_CONFIG = r"(?i)/(?:\.opencode(?:/|$)|opencode\.json[^/]*$)"
_SETTINGS = r"/etc/|~/\.[^/]+$|~/\.config/"
_USER_CACHE = r"~/(?:\.cache|\.npm|Library/Caches|\.gradle/caches|\.m2/repository)(?:/|$)"
# Made by a build, a test or a package manager, and made again at will.
_DISPOSABLE = r"""(?xi)
    (?<![a-z])(?:
        builds?|dist|out|outputs?|target|obj|coverage|htmlcov|cov|te?mp|tmpdir|scratch|logs?|reports?
      | results?|elm-stuff
      | node_modules|bower_components|v?envs?\d*(?=/)|virtualenv|eggs?|wheels|wheelhouse|artifacts
      | generated|gen|snapshots?|screenshots|storybook-static|deriveddata|cmakefiles|pods|repro|sandbox
      | compiled|bundles?|bazel
    )(?![a-z])(?!(?<=/\.env)/$)
  | cache | /(?:bin|vendor|deps|site|_site|pkg|debug|release)/
  | /\.(?:next|nuxt|svelte-kit|turbo|vite|angular|astro|expo|docusaurus|vercel|wrangler|serverless|aws-sam)/
  | /\.(?:tox|nox|yarn/unplugged|nx|pytype|pyre|ropeproject)/
  | /\.(?:gradle|terraform|dart_tool|stack-work|hypothesis|benchmarks|ipynb_checkpoints|pnpm-store|ds_store)/
  | \.(?:py\[?[cod]+\]?|[oad]|so|class|bak|orig|rej|sw[op]|map|pid|prof|snap|tsbuildinfo|gc(?:da|no))/$ | ~/$
"""
# Data that may have no other copy, and that a running program may hold open.
_DATABASE = r"(?i)\.(?:db|sqlite3?|duckdb)$"
_SOURCE_FOLDER = r"/(?:src|tests?|app|\*+)/$"
TEST_WORD = r"(?i)(?<![a-z])(?:tests?|testing|testdb|e2e|ci|te?mp|scratch|fixtures?)(?![a-z])"

_MOST_FILES = 2000
_MOST_WALKED = 100_000
_NOT_WALKED = {".git", "node_modules", ".venv", "venv", ".nox", ".tox"}


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _top_folder(path: str, folder: str) -> str:
    """The entry of `folder` that holds the path; empty if the path is not inside."""
    return path[len(folder) + 1 :].partition("/")[0] if path.startswith(f"{folder}/") else ""


class Locations:
    def __init__(self, root: str) -> None:
        self.root = self.resolve(root)
        self.home = self.resolve(os.environ.get("HOME", "/home/user"))
        self.temp = [self.resolve(temp) for temp in (os.environ.get("TMPDIR") or "/tmp", *_TEMP_FOLDERS)]

    def resolve(self, path: str) -> str:
        return posixpath.normpath(path).replace("//", "/")

    def entry(self, path: str) -> str:
        """As `resolve`, but a last link is not followed: deleting a link leaves its target alone."""
        folder, name = posixpath.split(path)
        return self.resolve(path) if name in {"", ".", ".."} else posixpath.join(self.resolve(folder), name)

    def expand(self, path: str) -> list[str]:
        """The paths that a pattern may stand for: `.env*` may be `.env`."""
        return list({path, path.replace("*", ""), path.replace(".*", "").replace("*", "")})

    def exists(self, path: str) -> bool:
        return False

    def is_expendable(self, path: str) -> bool:
        """Whether `rm -r` of it loses no folder of the user's. By name alone, `a.txt` is taken for a file."""
        return "." in posixpath.basename(path)[1:] and "*" not in path

    def is_secret(self, path: str) -> bool:
        names = {posixpath.normpath(path), self.resolve(path)}
        return any(is_secret_file(name, root=self.root, home=self.home) for name in names)

    def is_scratch(self, path: str) -> bool:
        """In a temp folder. With the workspace or the home in /tmp/ci, nothing in /tmp/ci is scratch."""
        for temp in self.temp:
            if top := _top_folder(path, temp):
                kept = filter(None, (_top_folder(own, temp) for own in (self.root, self.home)))
                if top.strip("*") and not any(name == top or fnmatchcase(name, top) for name in kept):
                    return True
        return False

    def to_read(self, path: str) -> set[str]:
        return {"secrets"} if any(map(self.is_secret, self.expand(path))) else set()

    def to_write(self, path: str, *, scratch: bool = True) -> set[str]:
        if path.startswith(UNKNOWN) or (scratch and compiled(_STREAM).fullmatch(posixpath.normpath(path))):
            return set()
        real = self.resolve(path)
        if compiled(_DISK).fullmatch(real):
            return {"destructive_delete"}
        inside = is_within(real, self.root)
        if not inside and scratch and (real in self.temp or self.is_scratch(real)):
            return set()
        names = [name.removeprefix(self.root) for name in (real, posixpath.normpath(path))]
        if any(map(compiled(_GIT_FOLDER).search, names)):
            return {GIT_INTERNALS}
        is_config = any(map(compiled(_OPENCODE_CONFIG).search, names))
        return set() if inside and not is_config else {"global_config"}

    def to_move(self, path: str) -> set[str]:
        return self.to_write(path)

    def to_overwrite(self, path: str) -> set[str]:
        is_precious = self.is_secret(path) or compiled(_DATABASE).search(path)
        is_in_workspace = self.exists(path) and is_within(self.resolve(path), self.root)
        is_lost = is_precious and is_in_workspace and self.to_delete(path, recursive=False)
        return self.to_write(path) | ({"destructive_delete"} if is_lost else set())

    def to_delete(self, path: str, *, recursive: bool, by_script: bool = False) -> set[str]:
        """A project's script may clear any folder but the sources: `clean.sh` knows what the build made."""
        if UNKNOWN in path and (by_script or not recursive):
            return set()
        if path.startswith(UNKNOWN):
            # Were the variable empty, `$BUILD/*` would be the whole disk.
            is_safe = compiled(_DISPOSABLE).search(f"{path}/") and not path.endswith(("/", "/*"))
            return set() if is_safe else {"destructive_delete"}
        real, name = self.entry(path), posixpath.basename(path)
        if not is_within(real, self.root):
            return self._to_delete_outside(real)
        relative = real.removeprefix(self.root)
        if compiled(_GIT_FOLDER).search(relative):
            return set() if name.endswith(".lock") else {"destructive_delete", GIT_INTERNALS}
        if compiled(_OPENCODE_CONFIG).search(relative):
            return {"global_config"}
        if compiled(_DISPOSABLE).search(f"{relative}/"):
            return set()
        if by_script:
            is_lost = recursive and (not relative or bool(compiled(_SOURCE_FOLDER).fullmatch(f"{relative}/")))
        elif self.is_secret(real) or compiled(_DATABASE).search(name):
            is_lost = not compiled(TEST_WORD).search(relative)
        else:
            sweeps = recursive or "**" in relative or name in {"*", "*.*"}
            is_lost = not relative or (sweeps and (UNKNOWN in real or not self.is_expendable(real)))
        return {"destructive_delete"} if is_lost else set()

    def _to_delete_outside(self, path: str) -> set[str]:
        if self.is_scratch(path):
            return set()
        short = f"~{path.removeprefix(self.home)}" if is_within(path, self.home) else path
        if compiled(_USER_CACHE).match(short):
            return {"global_config"}
        return {"destructive_delete"} | ({"global_config"} if compiled(_SETTINGS).match(short) else set())


class Disk(Locations):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self._started = time.time()
        self._state = self.resolve(str(state_dir()))

    def resolve(self, path: str) -> str:
        return os.path.realpath(path)

    def expand(self, path: str) -> list[str]:
        if not glob.has_magic(path):
            return [path]
        # `find . -name "*.py"` is judged by that name, without a walk through the tree.
        return super().expand(path) if "**" in path else paths_matching(path) or super().expand(path)

    def glob(self, path: str) -> list[str]:
        """The paths that a word names: itself, unless it is a pattern."""
        if not glob.has_magic(path) or self.exists(path):
            return [path]
        if "**" not in path:
            return paths_matching(path)
        start, _, name = path.partition("**")
        return [
            found
            for folder in paths_matching(start)
            if is_within(self.resolve(folder), self.root)
            for found in islice(_walk(folder), _MOST_WALKED)
            if _is_named(found, name)
        ]

    def is_new_repository(self, folder: str) -> bool:
        """Whether git, run in this folder, would find a repository that was made during the run."""
        for above in (Path(folder), *Path(folder).parents):
            if (above / ".git").exists():
                # `git init` writes this file, and nothing touches it again.
                made = above / ".git/description"
                is_nested = not is_within(self.root, str(above))
                return is_nested and made.is_file() and made.stat().st_mtime > self._started
        return False

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def is_expendable(self, path: str) -> bool:
        """A single file, or a folder in which all is newer than the run and so likely the agent's."""
        if "**" in path:
            return False
        if glob.has_magic(path):
            return all(map(self._is_new, paths_matching(path)))
        return not Path(path).is_dir() or Path(path).is_symlink() or self._is_new(path)

    def _is_new(self, path: str) -> bool:
        entries = [Path(path), *islice(Path(path).rglob("*"), _MOST_FILES)]
        return len(entries) <= _MOST_FILES and all(
            entry.lstat().st_mtime > self._started for entry in entries
        )

    def to_write(self, path: str, *, scratch: bool = True) -> set[str]:
        real = self.resolve(path)
        is_state = is_within(real, self._state) and not self._is_in_private_copy(real)
        return super().to_write(path, scratch=scratch) | ({GUARD} if is_state else set())

    def to_move(self, path: str) -> set[str]:
        return super().to_move(path) | self._to_take_state(path)

    def to_delete(self, path: str, *, recursive: bool, by_script: bool = False) -> set[str]:
        return super().to_delete(path, recursive=recursive, by_script=by_script) | self._to_take_state(path)

    def _to_take_state(self, path: str) -> set[str]:
        """In CI the state folder is often in a temp folder, where all else may be deleted."""
        real = self.entry(path)
        if UNKNOWN in path or self._is_in_private_copy(real):
            return set()
        start, is_search, name = real.partition("/**")
        pairs = zip(Path(self._state).parts, Path(start or "/").parts, strict=False)
        reaches = all(part == pattern or fnmatchcase(part, pattern) for part, pattern in pairs)
        if reaches and is_search:
            entries = chain([self._state], map(str, Path(self._state).parents), _walk(self._state))
            reaches = any(_is_named(entry, name) for entry in entries)
        return {GUARD} if reaches else set()

    def _is_in_private_copy(self, path: str) -> bool:
        """With --worktree, the workspace itself lies in the state folder."""
        return is_within(path, self.root) and is_within(self.root, self._state)


def _is_named(path: str, pattern: str) -> bool:
    """Whether the path ends as the pattern after a `**` says."""
    pattern = pattern.lstrip("/") or "*"
    if "/" in pattern:
        return fnmatchcase(path, f"*/{pattern}")
    return fnmatchcase(posixpath.basename(path), pattern)


def paths_matching(pattern: str) -> list[str]:
    """Level by level, so that the limit bounds the search as well as its result."""
    found = ["/"]
    for part in filter(None, pattern.split("/")):
        paths = (join_path(folder, name) for folder in found for name in _names(folder, part))
        found = list(islice(paths, _MOST_FILES))
    return found


def _names(folder: str, pattern: str) -> Iterable[str]:
    if os.path.lexists(join_path(folder, pattern)):  # A folder may be called `[id]`.
        return [pattern]
    return glob.iglob(pattern, root_dir=folder)  # noqa: PTH207 (pathlib's `*` matches dotfiles)


def _walk(start: str) -> Iterator[str]:
    for folder, folders, files in os.walk(start):
        yield from (join_path(folder, name) for name in (*files, *folders) if name != ".git")
        folders[:] = [name for name in folders if name not in _NOT_WALKED]
