"""A user who keeps typing, an agent, the check, halts, kills and `undo`, in any order, on real git.

Each line that the user writes is a token that occurs nowhere else.
"""

import itertools
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest
from filelock import FileLock
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from ambu.errors import AmbuError
from ambu.records.changes import StoredWork, toggle_undo
from ambu.records.reading import read_run
from ambu.runs.settling import settle_interrupted
from ambu.workspace.edits import own, paths_of
from tests.records.stored import History
from tests.workspace.helpers import fresh, git, repository, write

LINES = "".join(f"line {number}\n" for number in range(12))
IGNORED = [".env", "data/dev.db"]
paths = st.sampled_from(["a.py", "a.py", "a.py", "src/b.py", "new/c.py", *IGNORED])
places = st.sampled_from([0, 6, 99])
saves = st.tuples(paths | st.just("notes.md"), places)
writes = st.tuples(paths, places, st.sampled_from(["insert", "insert", "cut", "empty", "delete"]))


class Interleaving(RuleBasedStateMachine):
    def __init__(self, folder):
        super().__init__()
        self.history, self.numbers = History(folder), itertools.count()
        self.root, self.runs, self.run = folder, [], None
        repository(folder, {".gitignore": ".env\ndata/\n", "a.py": LINES, "src/b.py": LINES})
        self.lock, self.abandoned = ExitStack(), ExitStack()
        self.tokens = {}  # Each with its file
        # Those that may be out of the tree: the agent or `undo --all` took them out, or they were
        # saved in a file of the agent's while its command ran.
        self.exposed = set()
        self.ignored_in_doubt = set()  # Saved during a command. Even a plain `undo` takes these back.
        self.touched = set()  # By the agent
        self.in_background, self.has_stand_ins = False, False
        for path in ("a.py", *IGNORED):
            self.save(path, 3)

    # The user

    @rule(save=saves)
    def user_saves(self, save):
        self.save(*save, during_command=self.in_background)

    @precondition(lambda self: not self.has_stand_ins)
    @rule()
    def user_commits(self):
        git(self.root, "add", "--all")
        git(self.root, "commit", "-qm", "Mine", "--allow-empty")

    @precondition(lambda self: self.runs and not self.run)
    @rule(everything=st.booleans())
    def user_undoes_or_redoes(self, everything):
        before = self.in_tree()
        with suppress(AmbuError):
            toggle_undo(self.runs[-1].folder, everything=everything)
        self.has_stand_ins = False
        gone = before - self.in_tree()
        self.exposed |= gone if everything else gone & self.ignored_in_doubt

    # The agent

    @rule(change=writes)
    def agent_edits(self, change):
        run = self.live()
        run.workspace.begin_tool(frozenset([change[0]]), (), runs_programs=False)
        self.change(*change)
        run.end_tool(background=self.in_background)

    @rule(path=paths, place=places)
    def user_saves_between_the_agents_read_and_its_whole_write(self, path, place):
        run, path = self.live(), path
        run.workspace.agent_reads(path, is_idle=True)
        read = self.lines(path)
        self.user_saves((path, place))
        if not run.workspace.begin_tool(frozenset([path]), [path], runs_programs=False):
            write(self.root, {path: "".join([*read, f"agent {next(self.numbers)}\n"])})
            self.touched.add(path)
            run.end_tool(background=self.in_background)

    @rule(
        named=st.lists(writes, max_size=2),
        unnamed=st.lists(writes, max_size=1),
        saves=st.lists(saves, max_size=2),
        ending=st.sampled_from(["ends", "ends", "lives on", "is killed"]),
    )
    def agent_runs_a_command(self, named, unnamed, saves, ending):
        """The user saves last: what one program writes and another overwrites at once, nobody can see."""
        run = self.live()
        run.begin_command(*(path for path, *_ in named))
        for path, place, how in (*named, *unnamed):
            self.change(path, place, how)
        for save in saves:
            self.save(*save, during_command=True)
        if ending == "is killed":
            self.kill()
        else:
            self.in_background |= ending == "lives on"
            run.end_tool(background=self.in_background)

    @precondition(lambda self: self.in_background)
    @rule(path=paths, place=places)
    def background_process_writes_and_ends(self, path, place):
        self.change(path, place, "insert")
        self.end_background()

    # The loop

    @rule(
        change=writes,
        with_originals=st.sampled_from([True, True, False]),
        saves=st.lists(saves, min_size=1, max_size=2),
        then=st.sampled_from(["improves", "goes on", "goes back", "is killed"]),
    )
    def agent_edits_and_check_runs(self, change, with_originals, saves, then):
        self.agent_edits(change)
        self.end_background()
        run, workspace = self.run, self.run.workspace
        workspace.look()
        agents = paths_of(own(run.ledger.edits)) if with_originals else []
        shown = {edit.path: edit.new for edit in workspace.before_the_agent(agents)}
        with ExitStack() as showing:
            showing.enter_context(workspace.showing(shown))
            # A save that collides with a stand-in stays, and the lines that it hid are in the diff.
            saved_over = shown.keys() & {path for path, _ in saves}
            self.exposed |= {
                token for token, path in self.tokens.items() if path in saved_over
            } - self.in_tree()
            for save in saves:
                self.save(*save)
            if then == "is killed":
                self.abandoned.enter_context(showing.pop_all())
                self.has_stand_ins = bool(shown)
                self.kill()
                return
        run.check(gain=len(run.rounds) if then == "improves" else 0)
        if then == "goes back":
            with self.sparing_the_users_files():
                workspace.go_back(run.rounds[-2].tree)
        run.dispatch()

    @precondition(lambda self: self.run)
    @rule(keep=st.sampled_from([0, 0, -2, None]))
    def run_ends(self, keep):
        self.end_background()
        with self.sparing_the_users_files():
            self.run.end() if keep is None else self.run.halt(keep % len(self.run.rounds))
        self.let_go()

    @precondition(lambda self: self.run)
    @rule()
    def kill(self):
        self.run.folder.heartbeat_file.touch()
        time.sleep(0.02)  # File times are only as fine as the kernel's tick.
        self.let_go()

    @precondition(lambda self: self.runs and not self.run)
    @rule()
    def settle(self):
        with self.sparing_the_users_files():
            settle_interrupted(self.root)
        self.has_stand_ins = False

    # What must hold

    @invariant()
    def ambu_takes_no_line_of_the_users_out_of_the_tree(self):
        if not self.has_stand_ins:
            assert self.tokens.keys() - self.exposed - self.in_tree() == set()

    @invariant()
    def every_line_of_the_users_can_be_had_back(self):
        missing = self.tokens.keys() - self.in_tree()
        for run in reversed(self.runs):
            if missing:
                changes = StoredWork(read_run(run.folder))
                patch = changes.patch(changes.everything(None)).decode()
                missing = {token for token in missing if token not in patch}
        if missing and not self.run:
            assert missing - self.found_by_undoing() == set()
            for token in missing:  # The user has seen them again.
                del self.tokens[token]

    def teardown(self):
        self.lock.close()
        self.abandoned.close()

    def found_by_undoing(self):
        found, toggled = set(), []
        for run in reversed(self.runs):
            with suppress(AmbuError):
                toggle_undo(run.folder, everything=True)
                toggled.append(run)
            found |= self.in_tree()
        for run in reversed(toggled):
            with suppress(AmbuError):
                toggle_undo(run.folder)
            found |= self.in_tree()
        self.has_stand_ins = False
        self.exposed |= self.tokens.keys() - self.in_tree()
        return found

    @contextmanager
    def sparing_the_users_files(self):
        def theirs():
            return {path: text for path, text in self.history.files().items() if path not in self.touched}

        before = theirs()
        yield
        assert theirs() == before

    def live(self):
        if not self.run:
            self.settle()
            self.run, self.touched = self.history.begin(), set()
            self.runs.append(self.run)
            self.lock.enter_context(FileLock(self.run.folder.lock_file))
        return self.run

    def let_go(self):
        self.run, self.in_background = None, False
        self.lock.close()

    def end_background(self):
        if self.in_background:
            self.run.end_tool()
        self.in_background = False

    def save(self, path, place, *, during_command=False):
        token, lines = f"user {next(self.numbers)}\n", self.lines(path)
        lines.insert(place, token)
        write(self.root, {path: "".join(lines)})
        self.tokens[token] = path
        if during_command and path in self.touched:
            self.exposed.add(token)
        if during_command and path in IGNORED:
            self.ignored_in_doubt.add(token)

    def change(self, path, place, how):
        old = self.lines(path)
        added = [f"agent {next(self.numbers)}\n"]
        new = {"insert": old[:place] + added + old[place:], "cut": old[:place] + old[place + 4 :]}.get(
            how, []
        )
        write(self.root, {path: None if how == "delete" and old else "".join(new)})
        self.exposed |= set(old) - set(new)
        self.touched.add(path)

    def lines(self, path):
        return (self.root / path).read_text().splitlines(keepends=True) if (self.root / path).exists() else []

    def in_tree(self):
        return {line for path in set(self.tokens.values()) for line in self.lines(path)}


@pytest.mark.slow
def test_nothing_that_the_user_wrote_is_lost(tmp_path):
    budget = settings(
        max_examples=12, stateful_step_count=20, phases=[Phase.generate]
    )  # Shrinking takes minutes.
    run_state_machine_as_test(lambda: Interleaving(fresh(tmp_path)), settings=budget)
