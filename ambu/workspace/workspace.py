"""The run's work in a shared tree: setting it aside for one check, going back, and what it leaves."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ambu.signals import postponed
from ambu.workspace import packages
from ambu.workspace.authorship import Authorship
from ambu.workspace.edits import Edit, Entry, backwards, by_path, own, paths_of
from ambu.workspace.files import Replay
from ambu.workspace.head import WorkspaceChanged


class Workspace(Authorship):
    _saved_over: tuple[str, ...] = ()
    _put_back: frozenset[str] = frozenset()

    @contextmanager
    def showing(self, versions: Mapping[str, Entry | None]) -> Iterator[None]:
        """Let the check see these versions for one run. What the user saves meanwhile stays."""
        if not versions:
            yield
            return
        self._between_tools(self._watcher.look_at(versions))
        self.ledger.stand_ins = self._towards(versions)
        self._save()
        try:
            self.files.replace(self.ledger.stand_ins, self._folders)
            yield
        finally:
            self.remove_stand_ins()
            self._save()

    def lost_to_the_user(self) -> list[str]:
        """The files whose stand-in the user has saved over since the last call, with lines that collide."""
        lost, self._saved_over = self._saved_over, ()
        return [path for path in lost if path in self._agents_files()]

    def version_of(self, path: str) -> Entry | None:
        return self._watcher.seen(path)

    def before_the_agent(self, paths: Collection[str]) -> list[Edit]:
        """From each file as it is, to how the agent first found it."""
        chains = by_path(own([*self.ledger.inherited, *self.ledger.edits]))
        return [replace(chains[p][0], old=self._watcher.seen(p), new=chains[p][0].old) for p in paths]

    def work(self, *, with_doubt: bool = False) -> Replay:
        """The edits that would take the run's work out of the tree, and that of the runs that it resumes."""
        edits = [*self.ledger.inherited, *(self.ledger.edits if with_doubt else own(self.ledger.edits))]
        return self._taking_back(edits)

    def put(self, versions: Mapping[str, Entry | None]) -> list[Edit]:
        """Ambu's own edit. A file that has changed since it was last seen stays."""
        return self._apply(self._towards(versions))

    def bring(self, edits: Sequence[Edit]) -> list[str]:
        """Make all of an earlier run's edits, or none and return the files in which they collide."""
        self._between_tools(self._watcher.look_at(paths_of(edits)))
        planned, collisions = self.files.replay(edits)
        if not collisions:
            self._apply(planned)
        return collisions

    def put_back_unnamed(self) -> list[str]:
        """The files in which a save of the user's may have been put back along with the agent's work."""
        return sorted(self._put_back & self._presumed)

    def go_back(self, mark: int, *, sparing: Collection[str] = ()) -> list[str]:
        """Take back the run's edits since the mark. Returns the files that stay because the user
        edited them."""
        edits = own(self.ledger.edits[mark:])
        # What a formatter did to the user's other files is no part of a round.
        wanted = {edit.path for edit in edits if edit.by != "check"}.difference(sparing)
        edits = [edit for edit in edits if edit.path in wanted]
        chains = by_path(edits)
        self._between_tools(self._watcher.look_at(chains))
        # The user may have the file open, and have built on what the agent wrote.
        theirs = {
            p for p, chain in chains.items() if self._watcher.seen(p) not in (chain[-1].new, chain[0].old)
        }
        planned, collisions = self._taking_back([edit for edit in edits if edit.path not in theirs])
        skipped = {edit.path for edit in planned} - {edit.path for edit in self._apply(planned)}
        self._put_back |= {edit.path for edit in planned} - skipped
        return sorted({*theirs, *collisions, *skipped})

    def close(self, *, with_inherited: bool = False) -> None:
        """Write down what the run leaves, as `diff` and `undo` will see it."""
        ledger = self.ledger
        edits = own([*ledger.inherited, *ledger.edits] if with_inherited else ledger.edits)
        chains = by_path(edits)
        planned, ledger.entangled = self.files.replay(backwards(edits))
        ledger.left = sorted(
            [edit for edit in backwards(planned) if edit.path not in ledger.entangled]
            + [replace(chains[p][0], new=chains[p][-1].new) for p in ledger.entangled if p in chains],
            key=lambda edit: edit.path,
        )
        if ledger.in_copy:  # The user's tree is as if all had been put back.
            ledger.edits += [replace(edit, by="ambu") for edit in backwards(own(ledger.edits))]
        elif ledger.packages is not None:
            ledger.package_changes = list(packages.changes(ledger.packages, packages.installed(self.root)))
        ledger.packages = None
        self._save()

    def note_the_end(self) -> None:
        """A last snapshot, by which a later run can tell that the tree is as this one left it."""
        self._watcher.look()
        self.ledger.end = self._watcher.snapshot

    @postponed()
    def _taking_back(self, edits: Sequence[Edit]) -> Replay:
        paths = paths_of(edits)
        self._between_tools(self._watcher.look_at(paths))
        return self.files.replay(backwards(edits), {path: self._watcher.seen(path) for path in paths})

    def _towards(self, versions: Mapping[str, Entry | None]) -> list[Edit]:
        seen = self._watcher.seen
        return [Edit(path, seen(path), entry) for path, entry in versions.items() if seen(path) != entry]

    @postponed()
    def remove_stand_ins(self) -> None:
        planned, collisions = self.files.replay(backwards(self.ledger.stand_ins))
        self._saved_over += tuple(collisions)
        # The real version is now in no tree, and may hold lines of the user's too.
        saved = self.files.save(collisions)
        self._log(
            [replace(e, new=saved[e.path]) for e in self.ledger.stand_ins if e.path in saved], "unknown"
        )
        try:
            self._watch_head()
        except WorkspaceChanged:  # Another branch's file is no stand-in to merge into.
            planned = [edit for edit in planned if edit in backwards(self.ledger.stand_ins)]
        self.files.replace(planned, self._folders)
        self.ledger.stand_ins = []
