"""Edits as a patch for `git apply`."""

import hashlib
from collections.abc import Iterable, Sequence

import regex

from ambu.workspace import git
from ambu.workspace.edits import Edit, Entry
from ambu.workspace.files import Files
from ambu.workspace.store import EMPTY


def patch(files: Files, edits: Sequence[Edit]) -> bytes:
    """In order, so a file may come more than once. Ignored files are left out."""
    batches: list[dict[str, Edit]] = []
    for edit in edits:
        if not edit.ignored:
            if not batches or edit.path in batches[-1]:
                batches.append({})
            batches[-1][edit.path] = edit
    if not batches:
        return b""
    if entry := next((edit.old or edit.new for edit in batches[0].values()), None):
        files.store.require(entry)  # Or a pruned run would be reported as a full disk.
    answer = git.ask_line(files.root, "rev-parse", "--show-object-format", "--show-prefix") or ""
    # In a subfolder, `git apply` silently skips names that do not start from the top of the repository.
    hash_name, _, prefix = answer.partition("\n")
    parts = []
    for batch in batches:
        with files.store.writing() as writer:
            old = writer.commit(files.label, EMPTY, {path: (None, edit.old) for path, edit in batch.items()})
        with files.store.writing() as writer:
            new = writer.commit(files.label, EMPTY, {path: (None, edit.new) for path, edit in batch.items()})
        text = files.store.patch(old, new, prefix)
        parts.append(_with_sha256_ids(text, files, batch.values()) if hash_name == "sha256" else text)
    return b"".join(parts)


def _with_sha256_ids(text: bytes, files: Files, edits: Iterable[Edit]) -> bytes:
    """`git apply` takes a binary patch only if its ids are of the repository's own hash."""
    entries: dict[bytes, Entry] = {
        entry.blob.encode(): entry for edit in edits for entry in (edit.old, edit.new) if entry
    }

    def rehashed(blob: bytes) -> bytes:
        if blob not in entries:
            return b"0" * 64
        content = files.store.content(entries[blob])
        return hashlib.sha256(b"blob %d\0%b" % (len(content), content)).hexdigest().encode()

    return regex.sub(
        rb"(?m)^index (\w{40})\.\.(\w{40})",
        lambda ids: b"index %b..%b" % tuple(map(rehashed, ids.groups())),
        text,
    )
