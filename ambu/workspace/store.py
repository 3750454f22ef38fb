"""A private git object store. A snapshot is a tree in it:

    files/PATH          every covered file
    modes/BITS/PATH     again, each file whose permission bits git cannot express
    NAME                a note, such as what the snapshot covers

Single versions of files are kept alive by trees of the same form, with the blob's id as the path.

The store borrows no object from the user's repository, so nothing done to that can harm it.
"""

import hashlib
import json
import os
import shutil
import stat
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, cast

from filelock import FileLock

from ambu.errors import AmbuError
from ambu.paths import state_dir, write_atomically
from ambu.workspace import git
from ambu.workspace.edits import Entry

FORMAT = "1"
EMPTY = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"  # The empty tree, which git always knows
_MAX_PACKS = 200
_CONFIG = """\
[core]
bare = true
compression = 1
protectHFS = false
protectNTFS = false
[fastimport]
unpackLimit = 0
[repack]
writeBitmaps = false
"""


Differences = dict[str, tuple[Entry | None, Entry | None]]  # Path -> what it was, what it becomes


def blob_id(content: bytes) -> str:
    digest = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest()


def name_key(name: str | Path) -> str:
    """Any name, made fit for a file or a ref."""
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:24]


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.path = state_dir() / "snapshots" / name_key(root)

    @contextmanager
    def writing(self, *, compression: int = 1) -> Iterator["Writer"]:
        with self._exclusive(), ExitStack() as stack:
            if len(list(self.path.glob("objects/pack/*.pack"))) > _MAX_PACKS:
                self._repack()
            yield Writer(self, stack, compression)

    def keep(self, label: str, contents: Iterable[bytes], *, skip: Collection[str] = ()) -> set[str]:
        """Store those of the contents whose ids are not in `skip`, and return their ids."""
        fresh = ((blob, content) for content in contents if (blob := blob_id(content)) not in skip)
        if (first := next(fresh, None)) is None:
            return set()
        with self.writing() as writer:
            blobs = set()
            for blob, content in chain([first], fresh):
                writer.add(content)
                blobs.add(blob)
            writer.hold(label, blobs)
        return blobs

    def keeps(self, snapshot: str, label: str | None = None) -> bool:
        """Whether this label, or any, keeps the snapshot alive."""
        labels = [name_key(label)] if label is not None else [ref.name for ref in self.path.glob("refs/*")]
        return any((self.path / "refs" / key / snapshot).is_file() for key in labels)

    def forget(self, labels: Iterable[str]) -> None:
        folders = [
            folder for label in set(labels) if (folder := self.path / "refs" / name_key(label)).exists()
        ]
        if not folders:
            return
        with self._exclusive():
            for folder in folders:
                shutil.rmtree(folder)
            if any(self.path.glob("refs/*/*")):
                self._repack()
                return
            for file in [*self.path.glob("objects/pack/*"), *self.path.glob("stamps*")]:
                file.unlink()

    def diff(self, before: str, after: str) -> Differences:
        if before == after:
            return {}
        fields = git.split_paths(self._read("diff-tree", "-r", "-z", snapshots=(before, after)))
        edits: Differences = {}
        for summary, location in zip(fields[::2], fields[1::2], strict=True):
            area, _, path = location.partition("/")
            old_mode, new_mode, old_blob, new_blob, _ = summary[1:].split()
            old = Entry(int(old_mode, 8), old_blob) if old_mode != "000000" else None
            new = Entry(int(new_mode, 8), new_blob) if new_mode != "000000" else None
            if area == "files":
                edits[path] = old, new
            elif area == "modes":  # These sort after the files, and so correct them.
                bits, _, path = path.partition("/")
                mode = stat.S_IFREG | int(bits, 8)
                # Where only the bits changed there was no entry above, and the other side is the same blob.
                same = Entry(_git_mode(mode), old_blob if old else new_blob)
                was, becomes = edits.get(path, (same, same))
                edits[path] = Entry(mode, old_blob) if old else was, Entry(mode, new_blob) if new else becomes
        return edits

    def patch(self, before: str, after: str, prefix: str) -> bytes:
        """Each name in it is led by `prefix`."""
        options = ("--relative=files/", "--patch", "--binary", f"--src-prefix=a/{prefix}")
        return self._read("diff-tree", "-r", *options, f"--dst-prefix=b/{prefix}", snapshots=(before, after))

    def folders(self, snapshot: str | None) -> dict[str, int]:
        """With their permission bits."""
        return dict(json.loads((snapshot and self.read(snapshot, "folders")) or b"{}"))

    def require(self, entry: Entry) -> None:
        self._read("cat-file", "-e", entry.blob)

    def content(self, entry: Entry) -> bytes:
        return self._read("cat-file", "blob", entry.blob)

    def read(self, snapshot: str, location: str) -> bytes | None:
        listed = self._read("--literal-pathspecs", "ls-tree", "-z", snapshots=(snapshot,), paths=(location,))
        summary, _, name = os.fsdecode(listed).partition("\t")
        if name != f"{location}\0" or " blob " not in summary:
            return None
        return self._read("cat-file", "blob", summary.split()[2])

    def blobs(self, ids: Iterable[str]) -> Iterator[bytes]:
        with git.talk(self.path, "cat-file", "--batch") as process:
            requests, answers = _pipes(process)
            for blob in ids:
                requests.write(f"{blob}\n".encode())
                requests.flush()
                heading = answers.readline().split()
                content = answers.read(int(heading[2]) + 1)[:-1] if len(heading) == 3 else None
                if content is None or blob_id(content) != blob:
                    raise OSError(f"object {blob} in {self.path} is damaged")
                yield content

    def _read(self, *args: str, snapshots: tuple[str, ...] = (), paths: tuple[str, ...] = ()) -> bytes:
        try:
            self._check_format()
            tail = ("--end-of-options", *snapshots, *paths) if snapshots else ()
            return git.run(self.path, *args, *tail)
        except OSError as error:
            raise AmbuError(
                f"Cannot read a snapshot in {self.path} ({error}). It was pruned or the store is damaged; "
                "pick a later run."
            ) from error

    def _check_format(self) -> None:
        if (self.path / "format").read_text() != FORMAT:
            raise AmbuError(
                f"Another version of Ambu wrote {self.path}. Upgrade Ambu, or move that folder away."
            )

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.mkdir(mode=0o700, exist_ok=True)
            with FileLock(self.path / "lock"):
                if not (self.path / "format").exists():
                    git.create_git_dir(self.path)
                    (self.path / "config").write_text(_CONFIG)
                    write_atomically(self.path / "format", FORMAT)
                self._check_format()
                self._sweep()
                try:
                    yield
                except BaseException:
                    self._sweep()  # On a full disk, give the space back.
                    raise
        except OSError as error:
            raise AmbuError(
                f"Cannot save a snapshot in {self.path} ({error}). Free some space, or point XDG_STATE_HOME "
                "at a writable folder."
            ) from error

    def _sweep(self) -> None:
        """Remove what an interrupted git leaves behind."""
        for litter in ("objects/pack/*tmp*", "objects/pack/*.keep", "fast_import_crash_*", "refs/incoming*"):
            for file in self.path.glob(litter):
                file.unlink(missing_ok=True)

    def _repack(self) -> None:
        git.run(self.path, "repack", "-a", "-d", "-n", "-q", "--window=0")


class Writer:
    """Builds one snapshot as one pack, with one git process, started only if there is something to write."""

    def __init__(self, store: Store, stack: ExitStack, compression: int) -> None:
        self._store = store
        self._compression = compression
        self._stack = stack

    @cached_property
    def _process(self) -> subprocess.Popen[bytes]:
        command = (
            "-c",
            f"pack.compression={self._compression}",
            "fast-import",
            "--quiet",
            "--done",
            "--depth=0",
        )
        return self._stack.enter_context(git.talk(self._store.path, *command))

    def add(self, content: bytes) -> None:
        self._send(b"blob\n", *_data(content))

    def hold(self, label: str, blobs: Iterable[str]) -> None:
        """Keep blobs that are in the store alive under this label too."""
        self.commit(label, EMPTY, {blob: (None, Entry(0o100644, blob)) for blob in blobs})

    def commit(self, label: str, base: str, edits: Differences, notes: Mapping[str, bytes] = {}) -> str:
        """The id of `base` with these edits and notes. It depends on nothing but the content."""
        empty = base == EMPTY and not any(new for _, new in edits.values())
        if not notes and (empty or (not edits and self._store.keeps(base, label))):
            return base
        self._send(b"commit refs/incoming\ncommitter Ambu <> 0 +0000\ndata 0\n")
        if base != EMPTY:
            self._send(f'M 040000 {base} ""\n'.encode())
        for path, (old, _) in edits.items():
            if old:
                self._send(*(b"D %b\n" % location for location in _locations(path, old)))
        for path, (_, new) in edits.items():
            if new:
                command = b"M %o %b" % (_git_mode(new.mode), new.blob.encode())
                self._send(*(b"%b %b\n" % (command, location) for location in _locations(path, new)))
        for name, content in notes.items():
            self._send(f"M 100644 inline {name}\n".encode(), *_data(content))
        self._send(b'ls ""\n\ndone\n')
        requests, answers = _pipes(self._process)
        requests.flush()
        answer = answers.readline()
        self._stack.close()
        snapshot = answer.split()[2].decode()
        refs = self._store.path / "refs"
        (refs / name_key(label)).mkdir(exist_ok=True)
        (refs / "incoming").replace(refs / name_key(label) / snapshot)
        return snapshot

    def _send(self, *chunks: bytes) -> None:
        _pipes(self._process)[0].writelines(chunks)


def _pipes(process: subprocess.Popen[bytes]) -> tuple[IO[bytes], IO[bytes]]:
    return cast("tuple[IO[bytes], IO[bytes]]", (process.stdin, process.stdout))


def _data(content: bytes) -> tuple[bytes, ...]:
    return b"data %d\n" % len(content), content, b"\n"


def _git_mode(mode: int) -> int:
    if stat.S_ISLNK(mode):
        return stat.S_IFLNK
    return stat.S_IFREG | (0o755 if mode & stat.S_IXUSR else 0o644)


def _locations(path: str, entry: Entry) -> Iterator[bytes]:
    escaped = os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
    yield b'"files/%b"' % escaped
    if entry.mode != _git_mode(entry.mode):
        yield b'"modes/%o/%b"' % (stat.S_IMODE(entry.mode), escaped)
