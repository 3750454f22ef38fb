"""Commit a run's own changes, and leave the user's staged, dirty and untracked work as it is."""

import os
import stat
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ambu.workspace import git
from ambu.workspace.edits import Edit, Entry
from ambu.workspace.files import Files, name_some
from ambu.workspace.head import is_merging

Staged = dict[str, tuple[str, str] | None]  # Path -> its mode and object in the user's repository


class NotCommitted(Exception):
    """The message completes "Nothing was committed: "."""


def commit(files: Files, edits: Sequence[Edit], message: str) -> str:
    """Returns the new commit's hash. Hooks run, and see an index that holds only these edits."""
    try:
        return _Committer(files).commit([edit for edit in edits if not edit.ignored], message)
    except OSError as error:
        raise NotCommitted(f"git said: {str(error)[-2000:]}") from error


class _Committer:
    def __init__(self, files: Files) -> None:
        self._files, self._root = files, files.root

    def commit(self, edits: Sequence[Edit], message: str) -> str:
        if not edits:
            raise NotCommitted("the run changed no file that git would track.")
        if is_merging(Path(self._line("rev-parse", "--absolute-git-dir"))):
            raise NotCommitted("a merge or rebase is under way.")
        parent = git.ask_line(self._root, "rev-parse", "-q", "--verify", "HEAD")
        for_the_index = self._applied(edits, {})
        with TemporaryDirectory(prefix="ambu-") as scratch:
            private = {"GIT_INDEX_FILE": f"{scratch}/index"}
            self._line("read-tree", parent or "--empty", variables=private)
            prepared = self._applied(edits, private)
            if not prepared:
                raise NotCommitted("the run's changes are in HEAD already.")
            self._stage(prepared, private)
            tree = self._line("write-tree", variables=private)
            options = ("--quiet", "--cleanup=whitespace", "--file=-")
            git.in_repository(self._root, "commit", *options, stdin=os.fsencode(message), variables=private)
            hooked = self._staged(list(prepared), private)
        made = self._line("rev-parse", "HEAD")
        # A hook may reformat the run's files. With `git add -u`, it would sweep in the user's work.
        touched = git.split_paths(
            git.in_repository(self._root, "diff-tree", "-r", "-z", "--name-only", tree, made)
        )
        prefix = self._line("rev-parse", "--show-prefix")
        whole = {edit.path for edit in edits if prepared.get(edit.path) == self._object(edit.path, edit.new)}
        if swept := set(touched) - {prefix + path for path in whole}:
            self._line("update-ref", *(("HEAD", parent, made) if parent else ("-d", "HEAD")))
            raise NotCommitted(f"a hook added changes to {name_some(swept)} that are not the run's.")
        self._stage(for_the_index | {p: hooked[p] for p in whole if prefix + p in touched}, {})
        return made

    def _applied(self, edits: Sequence[Edit], index: Mapping[str, str]) -> Staged:
        """The entries of this index that change when the edits are made in it."""
        staged = self._staged([edit.path for edit in edits], index)
        onto = {edit.path: self._as_checked_out(edit, staged[edit.path]) for edit in edits}
        planned, collisions = self._files.replay(edits, onto)
        if collisions:
            raise NotCommitted(
                f"in {name_some(collisions)}, the run's lines cannot be told from your uncommitted ones."
            )
        return {edit.path: self._object(edit.path, edit.new) for edit in planned}

    def _staged(self, paths: Sequence[str], index: Mapping[str, str]) -> Staged:
        listing = git.split_paths(git.in_repository(self._root, "ls-files", "-z", "--stage", variables=index))
        entries = {path: summary.split() for summary, _, path in (line.partition("\t") for line in listing)}
        return {path: (entries[path][0], entries[path][1]) if path in entries else None for path in paths}

    def _as_checked_out(self, edit: Edit, staged: tuple[str, str] | None) -> Entry | None:
        """Line ends and filters make the repository's bytes differ from the work tree's."""
        for version in (edit.old, edit.new):
            if self._object(edit.path, version) == staged:
                return version
        if staged is None:
            return None
        path = self._line("rev-parse", "--show-prefix") + edit.path
        content = git.in_repository(self._root, "cat-file", "--filters", f"--path={path}", staged[1])
        return self._files.add(content, None)._replace(mode=int(staged[0], 8))

    def _object(self, path: str, entry: Entry | None) -> tuple[str, str] | None:
        if entry is None:
            return None
        is_link = stat.S_ISLNK(entry.mode)
        options = ("hash-object", "-w", "--stdin", "--no-filters" if is_link else f"--path={path}")
        name = (
            git.in_repository(self._root, *options, stdin=self._files.store.content(entry)).decode().strip()
        )
        return "120000" if is_link else "100755" if entry.mode & stat.S_IXUSR else "100644", name

    def _stage(self, entries: Staged, index: Mapping[str, str]) -> None:
        prefix, nothing = self._line("rev-parse", "--show-prefix"), self._line("hash-object", "--stdin")
        lines = (f"{' '.join(entry or ('0', nothing))}\t{prefix}{path}\0" for path, entry in entries.items())
        git.in_repository(
            self._root,
            "update-index",
            "-z",
            "--index-info",
            stdin=os.fsencode("".join(lines)),
            variables=index,
        )

    def _line(self, *args: str, variables: Mapping[str, str] = {}) -> str:
        return os.fsdecode(git.in_repository(self._root, *args, variables=variables)).removesuffix("\n")
