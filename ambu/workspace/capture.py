"""Copying the workspace into the store, reading only the files that may have changed."""

import errno
import json
import os
import stat
from collections.abc import Collection, Iterable
from pathlib import Path

from ambu.paths import write_atomically
from ambu.workspace.coverage import Coverage
from ambu.workspace.scanner import Scanner, Stamp, is_file, too_big
from ambu.workspace.store import EMPTY, Edits, Entry, Store, Writer, blob_id

MAX_FILE_BYTES = 100 * 10**6
MAX_GROWN_FILE_BYTES = 10**9  # Padding a covered file must not take it out of sight.
MAX_TOTAL_BYTES = 10 * 10**9


class Capture:
    """One workspace's successive snapshots. Each is written as its difference from the one before."""

    def __init__(self, root: Path, store: Store) -> None:
        self.coverage: Coverage | None = None
        self.covered: set[str] = set()  # Every file that has been in a snapshot
        self._root = root
        self._store = store
        self._scanner: Scanner | None = None
        self._latest = EMPTY
        self._saved: dict[str, tuple[Entry, Stamp | None]] = {}
        self._folders: dict[str, int] = {}

    def take(self, label: str, also: Iterable[str] = ()) -> str:
        """`also` names files to include from now on even if they are ignored."""
        also = set(also)
        with self._store.writing() as writer:
            # Put back only on success: after an interruption the next snapshot starts afresh.
            scanner, self._scanner = self._scanner, None
            alive = self._store.keeps(self._latest, label) or self._store.keeps(self._latest)
            afresh = scanner is None or not alive
            if scanner is None or afresh:
                scanner = Scanner(self._root, self.coverage)
                scanner.pinned |= self.covered
                self._load_stamps()
            scanner.pinned |= also
            touched = dict.fromkeys([*also, *(self._saved if afresh else ())], 0) | scanner.scan()
            edits = self._copy(touched, scanner, writer)
            scanner.coverage.tracked |= also
            notes = {"coverage": scanner.coverage.dump()} if afresh or also else {}
            if scanner.folders != self._folders:
                notes["folders"] = json.dumps(scanner.folders, sort_keys=True).encode()
            self._latest = writer.commit(label, self._latest, edits, notes)
            self._folders = dict(scanner.folders)
            self.coverage = scanner.coverage
            if afresh:
                write_atomically(self._store.path / "stamps", json.dumps([self._latest, self._saved]))
            self._scanner = scanner
        return self._latest

    def files(self, snapshot: str) -> Collection[str]:
        """Those of the latest snapshot are known without asking git."""
        is_latest = self._scanner is not None and snapshot == self._latest and self._store.keeps(snapshot)
        return self._saved.keys() if is_latest else self._store.diff(EMPTY, snapshot).keys()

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

    def _copy(self, touched: dict[str, int], scanner: Scanner, writer: Writer) -> Edits:
        if sum(size for path, size in touched.items() if size <= self._limit(path)) > MAX_TOTAL_BYTES:
            raise too_big(self._root, f"{MAX_TOTAL_BYTES // 10**9} GB")
        edits: Edits = {}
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
            elif self.coverage is None and path in scanner.stamps and is_file(self._root / path):
                scanner.leave_out(path)
            elif path in scanner.stamps:
                scanner.stamps[path] = None  # Try again next time.
            if new != old:
                edits[path] = old, new
        self.covered.update(found)
        return edits

    def _copy_file(self, path: str, old: Entry | None, writer: Writer) -> Entry | None:
        read = _read(f"{self._root}/{path}", self._limit(path))
        if read is None:
            return None
        mode, content = read
        blob = blob_id(content)
        if not old or old.blob != blob:
            writer.add(content)
        return Entry(mode, blob)

    def _limit(self, path: str) -> int:
        return MAX_GROWN_FILE_BYTES if path in self.covered else MAX_FILE_BYTES


def _read(path: str, limit: int) -> tuple[int, bytes] | None:
    """Mode and content, or None for what is gone, unreadable, too large or no file."""
    try:
        status = os.lstat(path)
        if stat.S_ISLNK(status.st_mode):
            return stat.S_IFLNK, os.readlink(os.fsencode(path))  # noqa: PTH115  Path would tidy the target
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return None
        # The flags are for a file that has just been swapped for a symlink or a FIFO.
        with os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb", buffering=0) as file:
            return status.st_mode, file.readall() or b""
    except OSError as error:
        if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):  # No fault of the file's
            raise
        return None
