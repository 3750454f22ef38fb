"""Which packages the agent installed or removed. No snapshot covers an environment."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ambu.paths import project_folders_up

Installed = dict[str, dict[str, str]]  # A site-packages or node_modules folder -> name -> version


def library_folders(root: Path) -> list[Path]:
    """Those of the project's own environments, and of the active one."""
    homes = project_folders_up(root)
    prefixes = {marker.parent for home in homes for marker in home.glob("*/pyvenv.cfg")}
    if python := shutil.which("python") or shutil.which("python3"):
        prefixes.add(Path(python).parents[1])
    if active := os.environ.get("VIRTUAL_ENV"):
        prefixes.add(Path(active))
    sites = {site for prefix in prefixes for site in prefix.glob("lib/*/site-packages")}
    return sorted(sites | {home / "node_modules" for home in homes if (home / "node_modules").is_dir()})


def installed(root: Path) -> Installed:
    return {str(folder): dict(_versions(folder)) for folder in library_folders(root)}


def changes(before: Installed, after: Installed) -> Iterator[str]:
    """For each environment that changed, a sentence with the command that reverses it."""
    for folder, old in before.items():
        new = after.get(folder, {})
        if names := sorted({name for name, _ in old.items() ^ new.items()}):
            told = ", ".join(_told(name, old.get(name), new.get(name)) for name in names)
            wanted = {name: old[name] for name in names if name in old}
            command = _reversal(Path(folder), wanted, [name for name in names if name not in old], new)
            yield f"Installed packages changed, and stay so: {told}. To reverse that: `{command}`"


def _told(name: str, old: str | None, new: str | None) -> str:
    return f"{name} {old} to {new}" if old and new else f"{name} {old or new} {'removed' if old else 'added'}"


def _versions(folder: Path) -> Iterator[tuple[str, str]]:
    if folder.name != "node_modules":
        for info in folder.glob("*.dist-info"):
            name, _, version = info.stem.partition("-")
            yield name.lower().replace("_", "-"), version
        return
    for manifest in (*folder.glob("[!.@]*/package.json"), *folder.glob("@*/*/package.json")):
        with suppress(OSError, ValueError, LookupError, TypeError):
            yield str(manifest.parent.relative_to(folder)), str(json.loads(manifest.read_bytes())["version"])


def _reversal(folder: Path, wanted: Mapping[str, str], added: list[str], present: Mapping[str, str]) -> str:
    if folder.name == "node_modules" and (folder / ".pnpm").is_dir():
        return shlex.join(["pnpm", "install", "--dir", str(folder.parent), "--no-frozen-lockfile"])
    if folder.name == "node_modules":
        options, pin = ["--no-save", "--prefix", str(folder.parent)], "@"
        install, uninstall = ["npm", "install", *options], ["npm", "uninstall", *options]
    elif "pip" in present:
        pip, pin = [str(folder.parents[2] / "bin/python"), "-m", "pip"], "=="
        install, uninstall = [*pip, "install"], [*pip, "uninstall", "-y"]
    else:
        options, pin = ["--python", str(folder.parents[2] / "bin/python")], "=="
        install, uninstall = ["uv", "pip", "install", *options], ["uv", "pip", "uninstall", *options]
    pinned = [f"{name}{pin}{version}" for name, version in wanted.items()]
    steps = [
        shlex.join([*start, *names]) for start, names in ((uninstall, added), (install, pinned)) if names
    ]
    return " && ".join(steps)
