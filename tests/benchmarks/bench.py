"""What the whole-run benchmarks share: a scratch home, a project, and timing."""

import os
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
