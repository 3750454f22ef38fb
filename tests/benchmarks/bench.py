"""What the whole-run benchmarks share: a scratch home, a project, and timing."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from ambu.opencode import installation
from ambu.scripted import ScriptedModel
from tests.e2e.project import Project
from tests.tools import installed


@contextmanager
def scratch_project(thinking=0):
    path = os.pathsep.join(
        [str(Path(sys.executable).parent), str(installation.install()), os.environ["PATH"]]
    )
    with tempfile.TemporaryDirectory() as folder, ScriptedModel(thinking=thinking) as model:
        home = Path(folder).resolve()
        (home / "project").mkdir()
        (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        offline = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        with patch.dict(os.environ, offline, clear=True, HOME=str(home), TMPDIR=str(home), PATH=path):
            project = Project(home / "project", model)
            project.configure_opencode()
            yield project


def use_release(project, release):
    """Puts a release's sdist from PyPI, with its tests, in the project's place."""

    def build(folder):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary"]
        subprocess.run([*pip, release.partition("==")[0], "--dest", folder, release], check=True)
        shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "sdist", filter="data")

    shutil.rmtree(project.root)
    shutil.copytree(next((installed(f"sdist-{release}", build) / "sdist").iterdir()), project.root)
    project.git("init", "-q")


def commit_afresh(project, files):
    """In the only commit, so that what changed lately gives nothing away."""
    project.put(files)
    shutil.rmtree(project.root / ".git")
    project.git("init", "-q")
    project.commit()


def seconds(argv, cwd):
    started = time.perf_counter()
    subprocess.run(argv, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return time.perf_counter() - started


def alternating(first, second, pairs):
    """The results of two measurements, taking turns at going first, after one warm-up of each."""
    first(), second()
    results = {first: [], second: []}
    for pair in range(pairs):
        for measure in (first, second) if pair % 2 else (second, first):
            results[measure].append(measure())
    return results[first], results[second]


def medians(first, second, pairs):
    return map(statistics.median, alternating(first, second, pairs))
