"""The published Agent Memory Bridge, in an environment of its own."""

import subprocess
import sys

from ambu.bridges.amb import bridge
from tests.tools import installed

VERSION = "0.36.0"


def amb_python():
    """The interpreter that runs the server as `-m agent_mem_bridge`. Its script lies beside it."""

    def build(folder):
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder / "env"], check=True)
        install = ["pip", "install", "--compile-bytecode", "--python", folder / "env"]
        subprocess.run([*uv, *install, f"agent-memory-bridge=={VERSION}"], check=True)

    return installed(f"agent-memory-bridge-{VERSION}", build) / "env" / "bin" / "python"


def wait_patiently(monkeypatch):
    """On a busy machine a server may need longer than a run would give it."""
    monkeypatch.setattr(bridge, "START_SECONDS", 120)
    monkeypatch.setattr(bridge, "CALL_SECONDS", 120)
