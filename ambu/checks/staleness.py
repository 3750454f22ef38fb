"""Clear the caches through which a check would still see the code as it was before an edit."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePath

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


def prune_setuptools_builds(root: Path, seen: Collection[str]) -> None:
    """Remove the copies in build/lib that setuptools would ship again although their source has moved on.

    `seen` is every file that the run has seen in the workspace. The rest of build/lib, such as a generated
    `_version.py`, is no copy and may not come back.
    """
    for project in {PurePath(file).parent for file in seen if file.endswith(PROJECT_FILES)}:
        build = root / project / "build"
        # Only setuptools leaves build/bdist.*; elsewhere build/lib may be somebody's own code.
        if build.is_symlink() or not any(build.glob("bdist.*")):
            continue
        for library in (*build.glob("lib"), *build.glob("lib.*")):
            for copy in [] if library.is_symlink() else list(library.rglob("*")):
                names = (str(project / base / copy.relative_to(library)) for base in ("", "src"))
                sources = [root / name for name in names if name in seen]
                with suppress(OSError):
                    if sources and not any(_is_same(source, copy) for source in sources):
                        copy.unlink()
                        # Left empty, a folder could still be imported as a namespace package.
                        os.removedirs(copy.parent)


def outdate_uv_builds(root: Path, files: Iterable[str]) -> None:
    """Make uv build again: it reuses its cached wheel until the change time of a project file moves."""
    for file in (root / file for file in files if file.endswith(PROJECT_FILES)):
        with suppress(OSError):
            status = file.stat()
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def _is_same(source: Path, copy: Path) -> bool:
    return source.is_file() and filecmp.cmp(source, copy, shallow=False)
