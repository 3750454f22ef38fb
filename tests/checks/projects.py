"""Small real projects for the tests of checks and front ends."""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import virtualenv

from ambu.checks.runner import Checker
from ambu.checks.targets import parse_target

# virtualenv ships a setuptools wheel, so real builds need no package index.
OFFLINE = ["--no-index", "--find-links", str(Path(virtualenv.__file__).parent / "seed/wheels/embed")]
PACKAGE = {
    "pyproject.toml": '[project]\nname = "calc"\nversion = "1"\n',
    "src/calc/__init__.py": "VALUE = 1\n",
    "probe.py": "import calc\nassert calc.VALUE == 2, calc.VALUE\n",
}
_LITTER = {".git", ".tox", "target", "node_modules", ".nox", ".venv", "build", "__pycache__", "calc.egg-info"}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(dedent(text))
    return root


def checker(root, *texts, artifacts=(), timeout=120, redact=str):
    def files():
        paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
        return [str(path) for path in paths if _LITTER.isdisjoint(path.parts)]

    targets = [parse_target(text) for text in texts]
    return Checker(root, targets, artifacts, timeout=timeout, redact=redact, files=files)


def tool(module, *arguments, cwd):
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, stdin=subprocess.DEVNULL)
