"""A run that the first release stored can be carried on."""

import shutil

from ambu.records.folder import RunFolder, runs_folder
from ambu.workspace.store import Store
from tests.e2e.project import FIX, FIXED
from tests.records.test_format_1 import ROUND_1, STORED, TASK_ID, amend


def test_a_format_1_run_resumes(project):
    stored = RunFolder(shutil.copytree(STORED / "run", runs_folder(project.root) / TASK_ID))
    shutil.copytree(STORED / "store", Store(project.root).path)
    for file in (stored.record_file, stored.result_file):
        amend(file, workspace=str(project.root))
    project.put({path: content.decode() for path, content in ROUND_1.items()})
    run = project.carry_on(FIX)
    assert run.code == 0, run
    assert (run.json["resumed_from"], project.read("calc.py")) == (TASK_ID, FIXED)
