"""What it takes to read, write or delete a path. `Locations` judges by name; `disk.py` also looks."""

import os
import posixpath
from fnmatch import fnmatchcase

from ambu.guard.secret_files import is_secret_file
from ambu.shell.invocation import UNKNOWN
from ambu.text import compiled

# These stand where a capability would, but cannot be approved.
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


def is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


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
        """The paths that a pattern may stand for."""
        return (
            [path, path.replace(".*", "").replace("*", ""), path.replace("*", "")] if "*" in path else [path]
        )

    def exists(self, path: str) -> bool:
        return False

    def is_expendable(self, path: str) -> bool:
        """Whether a folder in the workspace holds nothing of the user's."""
        return "." in posixpath.basename(path)[1:] and "*" not in path

    def is_secret(self, path: str) -> bool:
        names = {posixpath.normpath(path), self.resolve(path)}
        return any(is_secret_file(name, root=self.root, home=self.home) for name in names)

    def is_scratch(self, path: str) -> bool:
        """In a temp folder, and not beside a workspace or home that happens to be in one too."""
        for temp in self.temp:
            if path != temp and is_within(path, temp):
                top = path[len(temp) :].split("/")[1]
                kept = [
                    own[len(temp) :].split("/")[1]
                    for own in (self.root, self.home)
                    if own.startswith(f"{temp}/")
                ]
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
        return (
            set() if inside and not any(map(compiled(_OPENCODE_CONFIG).search, names)) else {"global_config"}
        )

    def to_move(self, path: str) -> set[str]:
        return self.to_write(path)

    def to_overwrite(self, path: str) -> set[str]:
        is_precious = self.is_secret(path) or compiled(_DATABASE).search(path)
        is_in_workspace = self.exists(path) and is_within(self.resolve(path), self.root)
        is_lost = is_precious and is_in_workspace and self.to_delete(path, recursive=False)
        return self.to_write(path) | ({"destructive_delete"} if is_lost else set())

    def to_delete(self, path: str, *, recursive: bool, scripted: bool = False) -> set[str]:
        """A project's own script is trusted to know what it made, short of the sources themselves."""
        if UNKNOWN in path and (scripted or not recursive):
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
        if scripted:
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
        return (
            {"destructive_delete", "global_config"}
            if compiled(_SETTINGS).match(short)
            else {"destructive_delete"}
        )
