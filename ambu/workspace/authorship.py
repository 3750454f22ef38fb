"""A tree that the agent, the check and the user all write in: whose change is whose."""

import codecs
import logging
import os
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from ambu.signals import postponed
from ambu.workspace import packages
from ambu.workspace.coverage import parents
from ambu.workspace.edits import Author, Edit, by_path, own, paths_of
from ambu.workspace.files import Files
from ambu.workspace.head import Head, WorkspaceChanged
from ambu.workspace.ledger import Ledger, Reach, Running
from ambu.workspace.scanner import CLOCK_TICK
from ambu.workspace.watcher import Watcher, size_and_time

log = logging.getLogger(__name__)


class Authorship:
    """A change is the agent's if its tool named the file, or had changed it before and is not just
    running tests. It is the user's if nothing of the agent's was running. Any other change is in
    doubt, and is never put back."""

    def __init__(self, files: Files, ledger: Ledger, save: Callable[[], None]) -> None:
        self.files, self.root, self.ledger, self._save = files, files.root, ledger, save
        self.head_moves: list[str] = []
        self.has_other_changes = False  # Somebody else has edited the tree since round 0.
        self.check_outputs: set[str] = set()
        self.first_command_at: int | None = None  # In nanoseconds, as file times are
        self.command_since_check_at: int | None = None
        self.ran_command_since_check = self.changed_since_check = False
        self.agent_may_move_head = False
        self._watcher = Watcher(files)
        self._head = Head(self.root)
        self._moved: WorkspaceChanged | None = None
        self._unread: set[str] = set()  # Changed by others since the agent last read them
        self._background: frozenset[str] | None = None  # What the commands that are still running named
        self._checks = 0
        self._made_by_the_check: set[str] = set()
        self._presumed: set[str] = set()  # Counted as the agent's, though the command did not name them
        self._bulk: dict[str, tuple[int, int] | None] = {}

    def start(self, artifacts: Collection[str] = ()) -> None:
        """An artifact is the agent's work even where git ignores it."""
        self.ledger.start, self.ledger.branch = self._watcher.start(artifacts), self._head.branch
        self._save()

    def resume(self) -> None:
        """Take up a ledger that another process left."""
        assert self.ledger.start
        self._watcher.snapshots.resume(self.ledger.start)
        self._watcher.start(())

    @property
    def mark(self) -> int:
        return len(self.ledger.edits)

    def listing(self) -> list[str]:
        return self._watcher.listing()

    def is_too_big_to_save(self, path: str) -> bool:
        folder = path.removesuffix("/") + "/"
        oversized = any(each == path or each.startswith(folder) for each in self._watcher.snapshots.oversized)
        return oversized or self._watcher.ignored.holds_too_much(path)

    @postponed()
    def look(self) -> bool:
        """Catch up with the user while nothing of the agent's runs. Says whether they changed anything."""
        found = self._watcher.look()
        self._between_tools(found)
        return bool(found)

    # The agent's tools

    def begin_dispatch(self) -> None:
        self.look()
        self._unread.clear()

    @postponed()
    def agent_reads(self, path: str, *, is_idle: bool) -> None:
        """A read may overlap a writing tool, whose changes are not to be looked at before it ends."""
        if is_idle and not (self._watcher.snapshots.bars(path) or self.is_too_big_to_save(path)):
            self._between_tools(self._watcher.look_at([path]))
        self._unread.discard(path)

    def begin_tool(
        self, named: frozenset[str], replaced: Collection[str], *, runs_programs: bool, reach: Reach = "any"
    ) -> list[str]:
        """Returns the files that the tool would overwrite unread. If there are any, it must not run."""
        found = self._watcher.look(with_ignored=True) if runs_programs else []
        self._between_tools(found + self._watcher.look_at(named))
        if stale := sorted(path for path in self._unread.intersection(replaced) if self._watcher.seen(path)):
            return stale
        if runs_programs:
            self.ran_command_since_check = True
            # File times lag the clock by up to a tick, so a quick write would seem to predate its command.
            now = time.time_ns() - CLOCK_TICK
            self.command_since_check_at = self.command_since_check_at or now
            if self.first_command_at is None:
                self.first_command_at, self.ledger.packages = now, packages.installed(self.root)
                self._bulk = self._watcher.bulk()
        self._now_running(named, runs_programs=runs_programs, reach=reach)
        return []

    @postponed()
    def end_tool(self, *, background: bool) -> None:
        """`background` says that processes of the agent's live on."""
        running = self.ledger.running
        if not running:
            return
        named = frozenset(running.named)
        if running.snapshot:
            self._during_command(self._watcher.look(with_ignored=True), running)
        else:
            edits = self._watcher.look_at(named)
            self._log(edits, "agent")
            self._keep_line_ends(edits)
        self._background = named if background else None
        self._now_running(None, runs_programs=background)

    def background_ended(self) -> None:
        if self._background is not None:
            self.end_tool(background=False)

    def account_for_kill(self, last_alive: int) -> None:
        """Note what a killed run's last tool wrote. Files written after `last_alive` are the user's."""
        if (running := self.ledger.running) and self.ledger.start:
            found = self._watcher.since(running, self.ledger.start)
            # A file that is moved into place keeps its old mtime, but not its ctime. A deletion has no date.
            late = [e for e in found if e.new and (self.root / e.path).lstat().st_ctime_ns > last_alive]
            self._attribute([edit for edit in found if edit not in late], running)
            # The command may have cut such a file before the user saved it.
            self.ledger.also_shown += [replace(edit, by="unknown") for edit in late if edit.old]
            self.ledger.running = None

    # The check

    @postponed()
    def after_check(self, was_mended: Callable[[Edit], bool], *, is_whole: bool) -> None:
        """What changed while it ran is the user's, unless the check is known to have mended that file."""
        found = self._watcher.look()
        self._watch_head()
        mended = [edit for edit in found if edit.old and edit.new and was_mended(edit)]
        self._log(mended, "check")
        others = {edit.path for edit in found} - {edit.path for edit in mended}
        if is_whole:  # A report or a log is written by every whole run, and a user's file is not.
            self.check_outputs = self.check_outputs & others if self._checks else others
            self._made_by_the_check.update(edit.path for edit in found if not edit.old)
            self._checks += 1
        self.changed_since_check = bool(others - self.check_outputs)
        self.has_other_changes |= bool(others)
        self.command_since_check_at = None if is_whole else self.command_since_check_at
        self.ran_command_since_check = False
        if mended:
            self._save()

    def in_doubt(self) -> list[str]:
        """New ignored files are not named: test runs make them by the dozen, and nothing is lost."""
        unknown = by_path(edit for edit in self.ledger.edits if edit.by == "unknown")
        paths = [path for path, (first, *_) in unknown.items() if first.old or not first.ignored]
        return [path for path in paths if path not in self.check_outputs or self._checks < 2]

    def changed_without_a_copy(self) -> list[str]:
        """The files past the limits of a snapshot that have changed since the agent's first command."""
        return [p for p, seen in sorted(self._bulk.items()) if size_and_time(self.root, p) != seen]

    def _between_tools(self, found: list[Edit]) -> None:
        if self._background is not None:
            self._attribute(found, Running(sorted(self._background), {}, reach="reads"))
            self._now_running(None, runs_programs=True)
        else:
            self.has_other_changes |= bool(found)
            self._unread.update(edit.path for edit in found)
            self.changed_since_check |= bool(found)
        self._watch_head()

    def _during_command(self, found: list[Edit], running: Running) -> None:
        try:
            self._watch_head(by_agent=self.agent_may_move_head)
        except WorkspaceChanged:
            self.ledger.running = self._background = None
            self._log([edit for edit in found if edit.path in running.named], "agent")
            raise
        self._attribute(found, running)

    def _attribute(self, found: list[Edit], running: Running) -> None:
        named = frozenset(running.named)
        agents = self._agents_files() if running.reach != "reads" else set()
        # Nobody else writes in a private copy, or on a CI runner.
        is_alone = self.ledger.in_copy or os.environ.get("GITHUB_ACTIONS") == "true"
        outputs = self.check_outputs & self._made_by_the_check
        for edit in found:
            is_named = edit.path in named or not named.isdisjoint(("", *parents(edit.path)))
            # The agent has run the check itself, `>> runs.log` and all.
            is_named &= edit.path not in outputs
            is_mended = running.reach == "mends" and bool(edit.old and edit.new)
            is_inferred = (is_alone or is_mended) and not edit.ignored and edit.path not in self.check_outputs
            self._log([edit], "agent" if is_named or is_inferred or edit.path in agents else "unknown")
            if not is_named:
                self._unread.add(edit.path)
                if not is_alone and self.ledger.edits[-1].by == "agent":
                    self._presumed.add(edit.path)

    def _agents_files(self) -> set[str]:
        return set(paths_of(own(self.ledger.edits)))

    def _now_running(
        self, named: frozenset[str] | None, *, runs_programs: bool, reach: Reach = "reads"
    ) -> None:
        if named is None and self._background is None:
            self.ledger.running = None
        else:
            targets = (named or frozenset()) | (self._background or frozenset())
            self.ledger.running = replace(
                self._watcher.running(targets, runs_programs=runs_programs), reach=reach
            )
        self._save()

    def _watch_head(self, *, by_agent: bool = False) -> None:
        if not self._moved and (move := self._head.moved()):
            self.head_moves.append(f"{move.text}.")
            if not (move.is_commit or by_agent):
                self._moved = WorkspaceChanged(move.text)
        if self._moved:
            raise self._moved

    def _keep_line_ends(self, edits: Iterable[Edit]) -> None:
        """A model writes LF and no BOM, whatever the file had."""
        for edit in edits:
            if edit.old and edit.new and (written := self.files.read(edit.path)):
                kept = _saved_like(self.files.store.content(edit.old), written)
                if kept != written:
                    self._apply([replace(edit, old=edit.new, new=self.files.add(kept, edit.new))], "agent")

    @postponed()
    def _apply(self, edits: Sequence[Edit], by: Author = "ambu") -> list[Edit]:
        self._watch_head()
        made = self._watcher.note(self.files.replace(edits, self._folders)) if edits else []
        self._log(made, by)
        self._save()
        return made

    @cached_property
    def _folders(self) -> dict[str, int]:
        return self.files.store.folders(self.ledger.start)

    def _log(self, edits: Iterable[Edit], by: Author) -> None:
        for edit in edits:
            log.debug("%s changed, by: %s.", edit.path, by)
            self.ledger.edits.append(replace(edit, by=by))


def _saved_like(original: bytes, written: bytes) -> bytes:
    if b"\0" in original:
        return written
    pairs, lines = original.count(b"\r\n"), original.count(b"\n")
    # In a file of mixed line ends, an edit that kept them needs no help, and each old line keeps its own.
    if pairs and (pairs == lines or b"\r\n" not in written):
        ends = {line.rstrip(b"\r"): line.endswith(b"\r") for line in original.split(b"\n")[:-1]}
        *whole, rest = written.replace(b"\r\n", b"\n").split(b"\n")
        usual = pairs * 2 > lines
        written = b"".join(line + (b"\r\n" if ends.get(line, usual) else b"\n") for line in whole) + rest
    has_bom = original.startswith(codecs.BOM_UTF8)
    return codecs.BOM_UTF8 + written.removeprefix(codecs.BOM_UTF8) if has_bom else written
