"""Start invoke or nox the way the user would, wherever Ambu itself is installed."""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import ambu
from ambu.checks.host import home_of, host_file
from ambu.checks.output import Job, Output
from ambu.checks.targets import TaskRunner
from ambu.paths import folders_up, project_folders_up

_FILES = {"nox": ("noxfile.py",), "inv": ("tasks.py", "tasks/__init__.py")}
_INVOKE_SIGNS = (b"from invo", b"import invoke", b"from fabric", b"import *", b"ambu.tasks", b"from ambu")
_MODULES = {"nox": "nox", "inv": "invoke"}
# A version manager's shim with nothing behind it, and a nox too old for the options that Ambu passes.
_UNUSABLE = (
    "pyenv: inv: command not found",
    "pyenv: nox: command not found",
    "error: unrecognized arguments: --re",
)


def project_file(tool: TaskRunner, root: Path) -> Path | None:
    """The noxfile or tasks module that governs the workspace."""
    hosting = host_file(tool)
    for folder in folders_up(root):
        if hosting and home_of(hosting).resolve() == folder:
            return hosting
        for name in _FILES[tool]:
            if (folder / name).is_file():
                return folder / name
    # Sessions run in their noxfile's folder, so one from elsewhere would not test this workspace.
    return hosting if hosting and (tool == "inv" or hosting.is_relative_to(root)) else None


def is_for_invoke(file: Path) -> bool:
    """Celery and many applications have a `tasks` module too, which is not Ambu's to run or edit."""
    modules = file.parent.glob("*.py") if file.name == "__init__.py" else [file]
    code = b"".join(module.read_bytes() for module in modules)
    return not code.strip() or any(sign in code for sign in _INVOKE_SIGNS)


def with_first(env: Mapping[str, str], name: str, folder: Path) -> dict[str, str]:
    """`env` with a folder put at the front of a search path."""
    return {**env, name: os.pathsep.join(filter(None, [str(folder), env.get(name)]))}


class Launcher:
    """Chosen once, so that nothing an agent adds to the workspace becomes the tool that judges it."""

    def __init__(self, tool: TaskRunner, root: Path) -> None:
        self.file = project_file(tool, root)
        self._tool = tool
        self._own = [sys.executable, "-P", "-m", _MODULES[tool]]
        self._lend_ambu = False
        # The interpreter that has already loaded the project's file is known to have all that it imports.
        hosted = self.file is not None and self.file == host_file(tool)
        self._venv_bin = None if hosted else project_bin(tool, root)
        script = None if hosted else shutil.which(tool, path=self._venv_bin)
        self._argv = [str(Path(script).absolute())] if script else self._own

    def run(self, arguments: Sequence[str], job: Job, label: str) -> Output:
        output = self._attempt(arguments, job, label)
        if output.passed or self._argv == self._own:
            return output
        if any(sign in output.stderr for sign in _UNUSABLE):
            self._argv = self._own
        elif output.stderr.rstrip().endswith("No module named 'ambu'") and not self._lend_ambu:
            self._lend_ambu = True
        else:
            return output
        return self.run(arguments, job, label)

    def _attempt(self, arguments: Sequence[str], job: Job, label: str) -> Output:
        argv = [*self._argv, *self._file_options(), *arguments]
        if self._venv_bin:
            job = replace(job, env=with_first(job.env, "PATH", self._venv_bin))
        if not self._lend_ambu:
            return job.run(argv, label)
        # The project's file imports Ambu, which its environment lacks. Lend it, without its libraries.
        with tempfile.TemporaryDirectory(prefix="ambu-") as folder:
            Path(folder, "ambu").symlink_to(Path(ambu.__file__).parent)
            return replace(job, env=with_first(job.env, "PYTHONPATH", Path(folder))).run(argv, label)

    def _file_options(self) -> list[str]:
        if self.file is None:
            return []
        if self._tool == "nox":
            return ["--noxfile", str(self.file)]
        name = self.file.parent.name if self.file.name == "__init__.py" else self.file.stem
        return ["--search-root", str(home_of(self.file)), "--collection", name]


def project_bin(tool: str, root: Path) -> Path | None:
    """The `bin` of the active or else the project's virtual environment, if it has the tool."""
    active = [Path(os.environ["VIRTUAL_ENV"])] if os.environ.get("VIRTUAL_ENV") else []
    local = [folder / name for folder in project_folders_up(root) for name in (".venv", "venv")]
    return next((venv / "bin" for venv in (*active, *local) if shutil.which(tool, path=venv / "bin")), None)
