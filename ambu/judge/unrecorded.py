"""Judges that snapshots do not cover: ignored files, and the runner inside an environment."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import diff_bytes, unified_diff
from pathlib import Path
from posixpath import basename

import regex

from ambu.judge import manifests
from ambu.judge.protection import GIT_EXCLUDE, Protection
from ambu.judge.swap import State, read_state
from ambu.judge.testfiles import CODE

LARGEST_FILE = 32 * 2**20

Signature = tuple[int, int, int]
Edit = tuple[State | None, State | None]

_NEVER_ENTERED = {".git", ".nox", ".tox", "node_modules", "__pycache__"}
_MAY_HOLD_HOOKS = regex.compile(
    r"tests?|src|\.cargo|\.mvn|__mocks__|(?:site|user)customize|.*\.(?:egg|dist)-info"
)
_MAY_BE_A_HOOK = regex.compile(r"\.(?:pyi?|pth)$|^(?:entry_points\.txt|\.ignore)$")


class Watch:
    """Remembers some files. Only one whose inode changed is read again."""

    def __init__(self, root: Path, find: Callable[[], Iterable[str]]) -> None:
        self._root = root
        self._find = find
        self._signatures: dict[str, Signature] = {}
        self.states: dict[str, State] = {}

    def look(self) -> dict[str, Edit]:
        """What changed since the last look."""
        signatures = {path: found for path in self._find() if (found := _signature(f"{self._root}/{path}"))}
        edits = {}
        for path in sorted({path for path, _ in signatures.items() ^ self._signatures.items()}):
            is_readable = path in signatures and signatures[path][1] <= LARGEST_FILE
            old, new = self.states.pop(path, None), read_state(self._root / path) if is_readable else None
            # What was there but could not be kept must never pass for a new file, which may be deleted.
            if old != new and (old or path not in self._signatures):
                edits[path] = (old, new)
            if new:
                self.states[path] = new
        self._signatures = signatures
        return edits


def ignored_judges(root: Path, protection: Protection, recorded: frozenset[str]) -> Iterator[str]:
    """Files outside `recorded` that could have a say, looked for only where the check would find them."""
    anatomy = protection.anatomy
    packages = anatomy.listed("packages")
    folders = sorted({"", *protection.suite.folders})
    known = {*folders, *recorded}
    yield from {*anatomy.definitions, *anatomy.named_tests, *anatomy.built, GIT_EXCLUDE} - recorded
    for folder in folders:
        for entry in _entries(root / folder):
            path = f"{folder}/{entry.name}" if folder else entry.name
            if path in known or entry.name in _NEVER_ENTERED:
                continue
            if not entry.is_dir(follow_symlinks=False):
                yield from [path] if _may_judge(path, protection) else ()
                continue
            is_suite = basename(folder) in ("tests", "test") and path not in protection.start.folders
            if is_suite or entry.name in packages or _MAY_HOLD_HOOKS.fullmatch(entry.name):
                folders.append(path)
            elif protection.protect and not (root / path / "pyvenv.cfg").exists():
                others = (file for file in files_under(root, path) if file not in recorded)
                yield from (file for file in others if file in protection.protect)


def _may_judge(path: str, protection: Protection) -> bool:
    name = basename(path)
    return bool(
        _MAY_BE_A_HOOK.search(name)
        or name in manifests.NAMES + manifests.INI_NAMES
        or (CODE.search(name) and "test" in path)
        or protection.configures(path)
        or path in protection.protect
    )


def files_under(root: Path, folder: str) -> Iterator[str]:
    for entry in _entries(root / folder):
        if not entry.is_dir(follow_symlinks=False):
            yield f"{folder}/{entry.name}"
        elif entry.name not in _NEVER_ENTERED:
            yield from files_under(root, f"{folder}/{entry.name}")


def folder_signature(root: Path, folder: str) -> int:
    return hash(frozenset((path, _signature(f"{root}/{path}")) for path in files_under(root, folder)))


def patch_of(edits: Mapping[str, Edit]) -> bytes:
    patch = []
    for path, states in edits.items():
        old, new = (state.content.splitlines(keepends=True) if state else [] for state in states)
        old_name, new_name = (
            os.fsencode(f"{side}/{path}" if state else "/dev/null")
            for side, state in zip("ab", states, strict=True)
        )
        for line in diff_bytes(unified_diff, old, new, old_name, new_name):
            patch.append(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
    return b"".join(patch)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def _signature(path: str) -> Signature | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    # Unlike the modification time, the change time cannot be set back.
    return status.st_ctime_ns, status.st_size, status.st_ino
