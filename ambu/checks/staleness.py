"""Clear the caches through which a check would still see the code as it was before an edit."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
# Some file systems round times to two seconds.
_CLOCK_SLACK_NS = 2_000_000_000


def drop_stale_bytecode(
    root: Path, files: Iterable[str], env: Mapping[str, str], *, everything: bool
) -> None:
    """Remove each .pyc that is not clearly younger than the last change to its source.

    Python trusts a .pyc when the source's size and whole second match, so it misses a quick edit of the
    same length. The change time also shows an edit that put the modification time back.
    """
    modules: dict[str, set[str]] = defaultdict(set)
    for file in files:
        if file.endswith(".py"):
            folder, _, name = file.rpartition("/")
            modules[folder].add(name)
    prefix = env.get("PYTHONPYCACHEPREFIX")
    for folder, names in modules.items():
        sources = f"{root}/{folder}"
        with suppress(OSError), os.scandir(prefix + sources if prefix else f"{sources}/__pycache__") as cache:
            for compiled in cache:
                name = compiled.name.partition(".")[0] + ".py"
                if name in names and compiled.name.endswith(".pyc"):
                    with suppress(OSError):
                        changed = os.stat(f"{sources}/{name}").st_ctime_ns  # noqa: PTH116 (once per module)
                        if everything or compiled.stat().st_mtime_ns < changed + _CLOCK_SLACK_NS:
                            Path(compiled).unlink()


def project_folders(root: Path, files: Iterable[str]) -> set[Path]:
    """Each folder that can be installed as a Python project."""
    return {(root / file).parent for file in files if file.endswith(PROJECT_FILES)}


def prune_setuptools_build(project: Path) -> None:
    """Remove what setuptools once copied into build/lib and would ship again although the source moved on."""
    # Only setuptools leaves build/bdist.*; elsewhere build/lib may be somebody's own code.
    if not any(project.glob("build/bdist.*")):
        return
    for library in project.glob("build/lib*"):
        if library.name.partition(".")[0] != "lib" or library.is_symlink() or library.parent.is_symlink():
            continue
        for copy in _deepest_first(library):
            with suppress(OSError):
                if copy.is_dir():
                    copy.rmdir()  # Left empty, it could still be imported as a namespace package.
                elif copy.suffix != ".so" and not _is_current(project, copy.relative_to(library), copy):
                    copy.unlink()


def outdate_uv_builds(root: Path, files: Iterable[str]) -> None:
    """Make uv build again: it reuses its cached wheel until the change time of a project file moves."""
    for file in (root / file for file in files if file.endswith(PROJECT_FILES)):
        with suppress(OSError):
            status = file.stat()
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def _deepest_first(top: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(top, topdown=False):
        yield from (Path(folder, name) for name in (*names, *folders))


def _is_current(project: Path, relative: Path, copy: Path) -> bool:
    sources = (project / relative, project / "src" / relative)
    return any(source.is_file() and filecmp.cmp(source, copy, shallow=False) for source in sources)
