"""Installed libraries. An installer may change them; a pass that rests on an edit by hand is no pass."""

import base64
import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import regex

from ambu.workspace.packages import library_folders

_INSTALLED = regex.compile(r"(?:^|/)(?:site-packages|node_modules|\.venv|\.nox|\.tox)/")
_RUNS = (".py", ".pth", ".js", ".cjs", ".mjs")


def is_installed(root: Path, path: str) -> bool:
    return bool(_INSTALLED.search(path)) or (root / path.partition("/")[0] / "pyvenv.cfg").is_file()


def edited_by_hand(root: Path, since: int) -> list[Path]:
    """Code that was written after `since`, in nanoseconds, and not by an installer."""
    edited = []
    for folder in library_folders(root):
        recent = list(_written_since(folder, since))
        if folder.name == "node_modules":
            edited += [file for file in recent if not _came_with_its_package(file, since)]
        elif recent:
            records = "".join(file.read_text(errors="replace") for file in folder.glob("*.dist-info/RECORD"))
            hashes = set(regex.findall(r",sha256=([\w-]+)", records))
            edited += [file for file in recent if not _pip_wrote(file, hashes)]
    return edited


def touched_nox(root: Path, since: int | None) -> bool:
    return since is not None and any(_written_since(root / ".nox", since))


def _written_since(folder: Path | str, since: int) -> Iterator[Path]:
    """By mtime: uv and pnpm link files from a shared cache, and each new link moves the ctime."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                if entry.name.endswith(_RUNS) and entry.stat(follow_symlinks=False).st_mtime_ns > since:
                    yield Path(entry)
            elif entry.name == ".pnpm" or not entry.name.startswith(
                (".", "__pycache__")
            ):  # .vite is a cache.
                yield from _written_since(entry.path, since)


def _pip_wrote(file: Path, hashes: set[str]) -> bool:
    content = file.read_bytes()
    if file.suffix == ".pth" and not regex.search(rb"(?m)^import", content):
        return True
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return digest in hashes or file.stem == "_virtualenv"


def _came_with_its_package(file: Path, since: int) -> bool:
    package = regex.match(r".*/node_modules/(?:@[^/]+/)?[^/]+", str(file))
    manifest = Path(package[0] if package else file, "package.json")
    return manifest.is_file() and manifest.stat().st_ctime_ns > since
