"""Programs that stand in front of a check's own on its PATH, each as the body of a shell script."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from ambu.checks.steps import Step

_PROGRAMS = {"node": "node", "jest": "node", "vitest": "node", "go": "go", "cargo": "cargo"}
_PYTHONS = ("pytest", "python", "python3", "coverage", "uv", "poetry")
# These build or test as well as lint.
_NOT_ONLY_LINTERS = ("go", "cargo", "tsc", "vue-tsc")
_GIT_SECONDS = 60


def for_runners(runners: Iterable[str], env: Mapping[str, str], *, loses_python_path: bool) -> dict[str, str]:
    programs = {_PROGRAMS[runner] for runner in runners if runner in _PROGRAMS}
    programs.update(_PYTHONS if loses_python_path else ())
    start = f'exec {shlex.quote(sys.executable)} -I -S "${{0%/*}}/../ambu_shim.py"'
    return {name: f'{start} {name} "$@"' for name in programs if shutil.which(name, path=env.get("PATH"))}


def skipping_lint(steps: Iterable[Step]) -> dict[str, str]:
    programs = {step.line.partition(" ")[0] for step in steps if step.kind == "lint"}
    return dict.fromkeys(programs.difference(_NOT_ONLY_LINTERS, [""]), "exit 0")


def listing_new_files(
    root: Path, files: Collection[str], env: Mapping[str, str], scratch: Path
) -> dict[str, str]:
    """A git whose `ls-files`, which pre-commit asks for all files, reads a copy of the index that has them.

    GIT_INDEX_FILE for the whole check would reach the repositories that its tests make.
    """
    git, index = shutil.which("git", path=env.get("PATH")), scratch / "index"
    if git is None:
        return {}

    def ask(*args: str, given: bytes = b"", **more: str) -> str:
        done = subprocess.run(
            [git, *args],
            cwd=root,
            env={**env, **more},
            input=given,
            capture_output=True,
            timeout=_GIT_SECONDS,
        )
        return os.fsdecode(done.stdout).removesuffix("\n")

    top, own_index = ask("rev-parse", "--show-toplevel"), root / ask("rev-parse", "--git-path", "index")
    if not top:
        return {}
    if own_index.is_file():
        shutil.copy(own_index, index)
    names = b"".join(os.fsencode(file) + b"\0" for file in files if (root / file).is_file())
    add = ("-c", "core.splitIndex=false", "update-index", "--add", "--info-only", "-z", "--stdin")
    ask(*add, given=names, GIT_INDEX_FILE=str(index))
    real = shlex.quote(git)
    is_ours = f'[ "$({real} rev-parse --show-toplevel)" = {shlex.quote(top)} ]'
    use_copy = f"export GIT_INDEX_FILE={shlex.quote(str(index))}"
    return {"git": f'case " $* " in *" ls-files "*) {is_ours} && {use_copy};; esac\nexec {real} "$@"'}
