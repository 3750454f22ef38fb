import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests import tools

INHERITED = ("LANG", "LC_ALL", "LD_LIBRARY_PATH", "PYENV_ROOT", "PYTEST_XDIST_WORKER", "TMPDIR")

# The same examples on every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "ambu", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("ambu")
# Hypothesis also draws from the literals of whatever modules are loaded, which differ from worker to worker.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch home, and none of the developer's keys or settings."""
    scratch = tmp_path_factory.mktemp("home")
    for name in set(os.environ) - {*INHERITED, "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(scratch))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{tools.REAL_ENVIRONMENT['PATH']}")
    monkeypatch.setenv("OPENCODE_DISABLE_MODELS_FETCH", "1")
    monkeypatch.setenv("npm_config_offline", "true")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    return scratch


@pytest.fixture(scope="session")
def opencode():
    """The path of the tested OpenCode release, or of the one that OPENCODE_UNDER_TEST names."""
    from ambu.opencode import installation

    with tools.real_environment():
        version = os.environ.get("OPENCODE_UNDER_TEST", installation.TESTED_VERSION)
        return installation.install(version) / "opencode"
