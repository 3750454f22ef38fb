"""Find non-editable installs of the project: copies that an edit does not reach."""

import json
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

SITE_PACKAGES = "lib/*/site-packages"


def local_copies(site: Path) -> Iterator[tuple[Path, Path]]:
    """Where each package came from that was copied in from this machine, and its dist-info folder."""
    for file in site.glob("*.dist-info/direct_url.json"):
        with suppress(OSError, ValueError, KeyError):
            origin = json.loads(file.read_bytes())
            url = urlsplit(origin["url"])
            if url.scheme == "file" and not origin.get("dir_info", {}).get("editable"):
                yield Path(unquote(url.path)).resolve(), file.parent


def copied_sources(root: Path, files: Collection[str], env: Mapping[str, str]) -> list[Path]:
    """The source folders that, put on PYTHONPATH, stand in for copies in the environments a check may use."""
    programs = (shutil.which(name, path=env.get("PATH")) for name in ("python", "python3", "pytest"))
    prefixes = {Path(program).parents[1] for program in programs if program and Path(program).is_absolute()}
    sources = {
        _source_folder(root, files, copy)
        for prefix in prefixes | {root / ".venv", root / "venv"}
        for site in prefix.glob(SITE_PACKAGES)
        for origin, copy in local_copies(site)
        if origin.is_relative_to(root)
    }
    return sorted(filter(None, sources))


def _source_folder(root: Path, files: Collection[str], copy: Path) -> Path | None:
    from importlib.metadata import Distribution

    installed = [str(file) for file in Distribution.at(copy).files or () if file.parts[0] != ".."]
    modules = [file for file in installed if file.endswith(".py")]
    if not modules or any(file.endswith(".so") for file in installed):
        return None
    known = set(files)
    bases = (file.removesuffix(modules[0]) for file in files if f"/{file}".endswith(f"/{modules[0]}"))
    for base in sorted(bases, key=len):
        # A module that only the build makes would be missing from the sources.
        if "build" not in base.split("/") and all(base + module in known for module in modules):
            return root / base
    return None
