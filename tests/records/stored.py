"""Stored runs to read back: real files, snapshots and locks, with the agent's edits made by the test."""

import itertools
import json
import shutil
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ambu.records.edits import combined

from ambu.records.folder import RunFolder, runs_folder
from ambu.records.model import Edits, Record, RoundEntry
from ambu.result import Result
from ambu.workspace.snapshots import Snapshots

FORMAT_1 = Path(__file__).parent / "format-1"


class History:
    def __init__(self, root):
        self.root, self._numbers = root, itertools.count(1)
        root.mkdir(parents=True, exist_ok=True)

    def put(self, files):
        """None deletes a file."""
        for name, content in files.items():
            file = self.root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def files(self):
        found = (file for file in self.root.rglob("*") if file.is_file())
        return {str(file.relative_to(self.root)): file.read_bytes() for file in found}

    def apply(self, patch, *flags):
        subprocess.run(["git", "apply", *flags], cwd=self.root, input=patch, check=True)

    def add(self, *rounds, task_id=None, days_old=0, record=(), **result):
        """Each round is the files that the agent writes in it."""
        task_id = task_id or f"20270101-{next(self._numbers):06}-abcdef"
        folder = RunFolder(runs_folder(self.root) / task_id)
        started = (datetime.now(UTC) - timedelta(days=days_old)).isoformat(timespec="seconds")
        fields = {"pid": None, "goal": "Fix it", "settings": {}, "rounds": [RoundEntry(number=0)]}
        stored = Record(
            task_id=task_id, workspace=str(self.root), started_at=started, **fields | dict(record)
        )
        ending = {"status": "completed", "agent": "fixer", "model": "scripted/model", "exit_code": 0}
        verdict = Result(task_id=task_id, rounds=len(rounds), max_rounds=5, **ending | result)
        if rounds:
            self._play(stored, verdict, rounds)
        folder.save_record(stored)
        folder.save_result(stored, verdict)
        return folder

    def _play(self, record, result, rounds):
        snapshots, label = Snapshots(self.root), record.task_id
        taken, edits = [snapshots.take(label)], []
        for number, files in enumerate(rounds, 1):
            self.put(files)
            taken.append(snapshots.take(label))
            edits.append(Edits(before=taken[-2], after=taken[-1], paths=sorted(files)))
            record.rounds.append(RoundEntry(number=number, edits=edits[-1]))
        if result.status != "running":
            kept = len(rounds) if result.kept_round is None else result.kept_round
            if kept < len(rounds):
                snapshots.restore(taken[kept], {path for each in rounds[kept:] for path in each}, label=label)
            nothing = Edits(before=taken[0], after=taken[0])
            record.changes = combined(snapshots, edits[:kept], label=label) if kept else nothing

    def add_format_1(self):
        """A real run of the first record format, by a scripted model. Its snapshots are not included."""
        task_id = json.loads((FORMAT_1 / "result.json").read_text())["task_id"]
        return RunFolder(shutil.copytree(FORMAT_1, runs_folder(self.root) / task_id))
