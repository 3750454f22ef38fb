"""Snapshots of a workspace. Each is written as its difference from the one before."""

import json
from collections.abc import Collection
from pathlib import Path

from ambu.errors import AmbuError
from ambu.paths import write_atomically
from ambu.workspace.coverage import Coverage, parents
from ambu.workspace.edits import Entry
from ambu.workspace.files import read_file
from ambu.workspace.scanner import Scanner, Stamp, is_file, too_big
from ambu.workspace.store import EMPTY, Differences, Store, Writer, blob_id

MAX_FILE_BYTES = 100 * 10**6
MAX_GROWN_FILE_BYTES = 10**9  # Padding a covered file must not take it out of sight.
MAX_TOTAL_BYTES = 10 * 10**9


class Snapshots:
    """Paths are relative to `root`. What is covered is fixed by the first `take`, or by `resume`."""

    def __init__(self, root: Path, store: Store | None = None) -> None:
        self.root = root.resolve()
        self._store = store or Store(self.root)
        self._coverage: Coverage | None = None
        self._covered: set[str] = set()  # Every file that has been in a snapshot
        self._scanner: Scanner | None = None
        self._latest = EMPTY
        self._saved: dict[str, tuple[Entry, Stamp | None]] = {}
        self._folders: dict[str, int] = {}

    def take(self, label: str, *, including: Collection[str] = ()) -> str:
        """Save the workspace until `label` is forgotten, `including` these files even if ignored."""
        if not self.root.is_dir():
            raise AmbuError(f"The workspace {self.root} is not a folder. Check --workspace.")
        self._covered.update(including)
        with self._store.writing() as writer:
            # Put back only on success: after an interruption the next snapshot starts afresh.
            scanner, self._scanner = self._scanner, None
            alive = self._store.keeps(self._latest, label) or self._store.keeps(self._latest)
            afresh = scanner is None or not alive
            if scanner is None or afresh:
                scanner = Scanner(self.root, self._coverage)
                scanner.pinned |= self._covered
                self._load_stamps()
            scanner.pinned.update(including)
            touched = dict.fromkeys([*including, *(self._saved if afresh else ())], 0) | scanner.scan()
            differences = self._copy(touched, scanner, writer)
            scanner.coverage.tracked.update(including)
            notes = {"coverage": scanner.coverage.dump()} if afresh or including else {}
            if scanner.folders != self._folders:
                notes["folders"] = json.dumps(scanner.folders, sort_keys=True).encode()
            self._latest = writer.commit(label, self._latest, differences, notes)
            self._folders = dict(scanner.folders)
            self._coverage = scanner.coverage
            if afresh and self.root == self._store.root:  # A private copy's stamps would fit no later run.
                write_atomically(self._store.path / "stamps", json.dumps([self._latest, self._saved]))
            self._scanner = scanner
        return self._latest

    def resume(self, snapshot: str) -> None:
        """Cover what an earlier process covered. Call it before taking the last snapshot of a killed run."""
        self._coverage = Coverage.load(self._store.read(snapshot, "coverage") or b"")
        self._covered.update(self._store.diff(EMPTY, snapshot))

    def files(self) -> list[str]:
        """Those of the latest snapshot."""
        return sorted(self._saved)

    def entry(self, path: str) -> Entry | None:
        return self._saved[path][0] if path in self._saved else None

    def uncovered(self, files: Collection[str]) -> set[str]:
        """Those of the files that no snapshot would hold: ignored, too large, or part of an environment."""
        assert self._coverage
        unseen = [file for file in files if file not in self._covered]
        return self._coverage.uncovered(unseen) if unseen else set()

    def bars(self, path: str) -> bool:
        """Whether the file is part of an environment or a cache."""
        assert self._coverage
        return path not in self._covered and any(map(self._coverage.bars, (path, *parents(path))))

    @property
    def ignored(self) -> set[str]:
        """The outermost files and folders that an ignore rule leaves out."""
        return self._scanner.ignored if self._scanner else set()

    @property
    def oversized(self) -> list[str]:
        """The files that are not ignored, but too large or unreadable."""
        left_out = self._coverage.left_out if self._coverage else ()
        return sorted(path for path in left_out if is_file(self.root / path) and "/pyvenv.cfg" not in path)

    def _load_stamps(self) -> None:
        """Start from an earlier run's first snapshot, so that a workspace is read in full only once."""
        self._latest, self._saved, self._folders = EMPTY, {}, {}
        try:
            snapshot, saved = json.loads((self._store.path / "stamps").read_text())
        except (FileNotFoundError, ValueError):
            return
        if self._store.keeps(snapshot):
            self._latest = snapshot
            self._saved = {
                path: (Entry(*entry), stamp and tuple(stamp)) for path, (entry, stamp) in saved.items()
            }

    def _copy(self, touched: dict[str, int], scanner: Scanner, writer: Writer) -> Differences:
        if sum(size for path, size in touched.items() if size <= self._limit(path)) > MAX_TOTAL_BYTES:
            raise too_big(self.root, f"{MAX_TOTAL_BYTES // 10**9} GB")
        edits: Differences = {}
        found = []
        for path, size in touched.items():
            old, old_stamp = self._saved.pop(path, (None, None))
            stamp = scanner.stamps.get(path)
            new = None
            if path in scanner.stamps and size <= self._limit(path):
                new = old if stamp and stamp == old_stamp else self._copy_file(path, old, writer)
            if new:
                self._saved[path] = new, stamp
                found.append(path)
            elif self._coverage is None and path in scanner.stamps and is_file(self.root / path):
                scanner.leave_out(path)
            elif path in scanner.stamps:
                scanner.stamps[path] = None  # Try again next time.
            if new != old:
                edits[path] = old, new
        self._covered.update(found)
        return edits

    def _copy_file(self, path: str, old: Entry | None, writer: Writer) -> Entry | None:
        read = read_file(f"{self.root}/{path}", self._limit(path))
        if read is None:
            return None
        mode, content = read
        blob = blob_id(content)
        if not old or old.blob != blob:
            writer.add(content)
        return Entry(mode, blob)

    def _limit(self, path: str) -> int:
        return MAX_GROWN_FILE_BYTES if path in self._covered else MAX_FILE_BYTES


def project_files(root: Path) -> list[str]:
    """Sorted relative paths: those that a snapshot would cover, and files of any size. Stores nothing."""
    scanner = Scanner(root.resolve())
    try:
        return sorted(path for path in scanner.scan() if is_file(scanner.root / path))
    except OSError as error:
        raise AmbuError(f"Cannot list the files in {root}: {error}. Check --workspace.") from error
