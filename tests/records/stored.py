"""Stored runs: a real workspace, store and record, with the test in the place of the agent and the check."""

import itertools
import json
import shutil
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from ambu.judge.verdict import Verdict
from ambu.loop import history
from ambu.loop.history import Attempt, Round, Rules
from ambu.records.folder import RunFolder, runs_folder
from ambu.records.reading import Record
from ambu.result import Result
from ambu.runs.closing import with_workspace
from ambu.workspace.edits import own, paths_of
from ambu.workspace.files import Files
from ambu.workspace.ledger import Ledger
from ambu.workspace.store import Store
from ambu.workspace.workspace import Workspace
from tests.workspace.helpers import git, write

FORMAT_1 = Path(__file__).parent / "format-1"


class LiveRun:
    """It makes the calls that the loop makes. To kill it, stop using it."""

    def __init__(self, root, task_id, *, days_old=0, rounds=(), **record):
        self.root, self.id, self.folder = root, task_id, RunFolder(runs_folder(root) / task_id)
        self.record = Record(
            task_id=task_id,
            workspace=str(root),
            started_at=(datetime.now(UTC) - timedelta(days=days_old)).isoformat(timespec="seconds"),
            history=history.History(Rules(), tuple(rounds) or (Round(0),)),
            **{"pid": None, "goal": "Fix it", "settings": {}} | record,
        )
        self.ledger = Ledger()
        files = Files(root, Store(root), task_id)
        self.workspace = Workspace(files, self.ledger, partial(self.folder.save_ledger, self.ledger))
        self.folder.save(self.folder.record_file, self.record)
        self.save_result(status="running")

    @property
    def rounds(self):
        return self.record.history.rounds

    def start(self):
        self.workspace.start()
        self.check()

    def dispatch(self):
        self.workspace.begin_dispatch()
        mark, number = self.workspace.mark, len(self.rounds)
        self._store(Round(number, Attempt(model="scripted/model", base=number - 1, start=mark, tree=mark)))

    def edit(self, files, *, whole=False):
        """With a file tool. Returns the files that it was told to read again."""
        replaced = list(files) if whole else ()
        if stale := self.workspace.begin_tool(frozenset(files), replaced, runs_programs=False):
            return stale
        write(self.root, files)
        self.end_tool()
        return []

    def begin_command(self, *named):
        self.workspace.begin_tool(frozenset(named), (), runs_programs=True)

    @contextmanager
    def command(self, *named, background=False):
        self.begin_command(*named)
        yield
        self.end_tool(background=background)

    def end_tool(self, *, background=False):
        try:
            self.workspace.end_tool(background=background)
        finally:
            if made := self.rounds[-1].attempt:
                changed = tuple(paths_of(own(self.ledger.edits[made.start :])))
                self._store(
                    replace(self.rounds[-1], attempt=replace(made, tree=self.workspace.mark, changed=changed))
                )

    def check(self, **verdict):
        """The end of a check that mends no file."""
        self.workspace.after_check(lambda _: False, is_whole=True)
        self._store(replace(self.rounds[-1], verdict=Verdict(tree=self.workspace.mark, **verdict)))

    def halt(self, keep=0, **result):
        shared = self.workspace.go_back(self.rounds[keep].tree)
        self.workspace.note_the_end()
        return self.end(shared, **{"status": "failed", "kept_round": keep} | result)

    def end(self, shared=(), **result):
        ending = with_workspace(self._result(**result), self.workspace, list(shared))
        self.folder.save_result(self.record, ending)
        return ending

    def save_result(self, **result):
        self.folder.save_result(self.record, self._result(**result))

    def _result(self, **fields):
        usual = {"status": "completed", "agent": "fixer", "model": "scripted/model", "exit_code": 0}
        return Result(task_id=self.id, rounds=len(self.rounds) - 1, max_rounds=5, **usual | fields)

    def _store(self, latest):
        self.record.history = self.record.history.including(latest)
        self.folder.save(self.folder.record_file, self.record)


class History:
    def __init__(self, root):
        self.root, self._numbers = root, itertools.count(1)
        root.mkdir(parents=True, exist_ok=True)

    def put(self, files):
        write(self.root, files)

    def files(self):
        found = {str(file.relative_to(self.root)): file for file in self.root.rglob("*") if file.is_file()}
        return {name: file.read_bytes() for name, file in found.items() if not name.startswith(".git/")}

    def apply(self, patch, *flags):
        git(self.root, "apply", *flags, stdin=patch)

    def begin(self):
        """A run whose agent has just been dispatched."""
        run = LiveRun(self.root, self._next_id())
        run.start()
        run.dispatch()
        return run

    def add(self, *rounds, task_id=None, days_old=0, record=(), **result):
        """Each round is the files that the agent writes in it."""
        run = LiveRun(self.root, task_id or self._next_id(), days_old=days_old, **dict(record))
        if rounds:
            run.start()
        for files in rounds:
            run.dispatch()
            with run.command(*files):
                self.put(files)
            run.check()
        if not rounds or result.get("status") == "running":
            run.save_result(**result)
        elif "kept_round" in result:
            run.halt(result["kept_round"], **result)
        else:
            run.end(**result)
        return run.folder

    def add_format_1(self):
        """A real run of the first record format, by a scripted model. Its snapshots are not included."""
        task_id = json.loads((FORMAT_1 / "result.json").read_text())["task_id"]
        return RunFolder(shutil.copytree(FORMAT_1, runs_folder(self.root) / task_id))

    def _next_id(self):
        number = next(self._numbers)
        return f"20270101-{number:06}-{0xABCDEF + number:06x}"
