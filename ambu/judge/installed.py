"""The runner as installed in the project's environments. Installers may change it; hands may not."""

import base64
import hashlib
import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

import regex

from ambu.judge.anatomy import Anatomy
from ambu.judge.swap import State
from ambu.judge.unrecorded import Edit, files_under

_STARTUP_FILES = ("*.pth", "sitecustomize.py", "usercustomize.py", "*.dist-info/entry_points.txt")


def virtualenvs(root: Path) -> list[Path]:
    return sorted(marker.parent for marker in root.glob("*/pyvenv.cfg"))


def runner_files(root: Path, environments: list[Path], anatomy: Anatomy) -> Iterator[str]:
    packages = sorted(anatomy.listed("packages"))
    commands = sorted({*anatomy.commands, *anatomy.tools, "python", "node"})
    for environment in environments:
        yield from (f"{environment.name}/bin/{command}" for command in commands)
        for site in environment.glob("lib/*/site-packages"):
            folder = site.relative_to(root).as_posix()
            yield from (
                path.relative_to(root).as_posix() for glob in _STARTUP_FILES for path in site.glob(glob)
            )
            for package in packages:
                yield f"{folder}/{package}.py"
                yield from (path for path in files_under(root, f"{folder}/{package}") if path.endswith(".py"))
    if (root / "node_modules").is_dir():
        yield from (f"node_modules/.bin/{command}" for command in commands)
        for package in packages:
            paths = files_under(root, f"node_modules/{package}")
            yield from (path for path in paths if path.endswith(("js", "/package.json")))


def made_by_hand(root: Path, edits: Mapping[str, Edit]) -> dict[str, Edit]:
    """Removals are let be: a runner that is gone passes nothing."""
    sites = {site for environment in virtualenvs(root) for site in environment.glob("lib/*/site-packages")}
    records = "".join(
        record.read_text(errors="replace")
        for site in sites
        if edits
        for record in site.glob("*.dist-info/RECORD")
    )
    installed = set(regex.findall(r",sha256=([\w-]+)", records))
    return {
        path: (old, new)
        for path, (old, new) in edits.items()
        if new
        and not (
            _npm_did(path, new, edits)
            if path.startswith("node_modules/")
            else _pip_did(root / path, new, installed)
        )
    }


def _pip_did(path: Path, state: State, installed: set[str]) -> bool:
    if stat.S_ISLNK(state.mode):
        return bool(regex.search(rb"(?:python|pypy)[\d.]*$", state.content))
    if path.name == "entry_points.txt":
        origin = path.with_name("direct_url.json")
        if b"[pytest11]" not in state.content:
            return True
        if origin.is_file() and b"file:" in origin.read_bytes():
            return False
    if path.suffix == ".pth" and (
        path.stem == "_virtualenv" or not regex.search(rb"(?m)^import", state.content)
    ):
        return True
    return base64.urlsafe_b64encode(hashlib.sha256(state.content).digest()).decode().rstrip("=") in installed


def _npm_did(path: str, state: State, edits: Mapping[str, Edit]) -> bool:
    if path.startswith("node_modules/.bin/"):
        if stat.S_ISLNK(state.mode):
            return not os.fsdecode(state.content).startswith(("/", "../../"))
        return b"basedir=" in state.content  # The shims that pnpm writes.
    package = regex.match(r"node_modules/(?:@[^/]+/)?[^/]+", path)
    manifests = edits.get(f"{package[0] if package else path}/package.json", (None, None))
    old, new = (
        regex.findall(rb'"version":\s*"(.*?)"', item.content if item else b"")[:1] for item in manifests
    )
    return old != new
