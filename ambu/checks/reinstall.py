"""Decide when a nox session's installs can be skipped, because repeating them would change nothing."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import regex

from ambu.checks.installs import SITE_PACKAGES, local_copies
from ambu.checks.staleness import PROJECT_FILES

_ENVIRONMENT_LINE = regex.compile(
    r"^nox > (?:Creating virtual environment \(\w+\) using \S+ in (?P<path>.+)"
    r"|Re-?using existing virtual environment at (?P<path>.+)\.)\n",
    regex.MULTILINE,
)
_INSTALL_LINE = regex.compile(r"^nox > (?:python -m|\S*uv) pip install .*\n", regex.MULTILINE)
_STEP = regex.compile(r"^nox > (?!Session |Command |Ran \d+ sessions|\* )(.+)", regex.MULTILINE)
_IMPORT = regex.compile(r"^[ \t]*(?:from|import)[ \t]+(.+)", regex.MULTILINE)
# Modules that a build may read, such as `_version.py`, so that an edit to one needs a new install.
_BUILD_SCRIPT = regex.compile(r"setup|build|version|about|requirements|nox")

Stamps = dict[str, tuple[int, int, int]]


def stamp(root: Path, files: Iterable[str]) -> Stamps:
    stamps = {}
    for file in files:
        with suppress(OSError):
            status = os.stat(f"{root}/{file}")  # noqa: PTH116 (once per file)
            # Another session's reinstall moves the change time of these, so go by their content.
            changed = hash((root / file).read_bytes()) if file.endswith(PROJECT_FILES) else status.st_ctime_ns
            stamps[file] = (changed, status.st_size, status.st_ino)
    return stamps


def without_setup(log: str) -> str:
    """Nox's log less the lines that only say how the environment was made."""
    return _INSTALL_LINE.sub("", _ENVIRONMENT_LINE.sub("", log))


def commands_in(log: str) -> list[str]:
    """The commands that nox ran, other than plain installs."""
    return _STEP.findall(without_setup(log))


@dataclass(frozen=True)
class Installation:
    """The workspace and the environments just after nox ran a target with its installs."""

    files: Stamps
    sites: Stamps
    commands: list[str]

    @classmethod
    def observe(cls, root: Path, files: Sequence[str], noxfile: Path, log: str) -> "Installation | None":
        """None unless every session has an environment of its own that holds no copy of a local package."""
        environments = [noxfile.parent / found["path"] for found in _ENVIRONMENT_LINE.finditer(log)]
        sites = [site for environment in environments for site in environment.glob(SITE_PACKAGES)]
        if not sites or len(environments) != log.count("nox > Running session "):
            return None
        if any(any(local_copies(site)) for site in sites):
            return None
        return cls(stamp(root, files), stamp(Path("/"), map(str, sites)), commands_in(log))

    def holds(self, root: Path, files: Sequence[str], noxfile: Path) -> bool:
        """Whether nothing has changed since but the text of modules that are imported in place."""
        now = stamp(root, files)
        if now.keys() != self.files.keys() or stamp(Path("/"), self.sites) != self.sites:
            return False
        imports = " ".join(_IMPORT.findall(noxfile.read_text(encoding="utf-8", errors="replace")))
        loaded_by_nox = {noxfile.stem, *regex.findall(r"\w+", imports)}
        changed = (PurePosixPath(file) for file in now if now[file] != self.files[file])
        return all(self._read_in_place(root, file, loaded_by_nox) for file in changed)

    def ran_as_before(self, log: str, *, in_part: bool) -> bool:
        """If not, a command that builds was skipped, or an install was never reached."""
        now, before = (
            "\n".join(lines).split("Running session ") for lines in (commands_in(log), self.commands)
        )
        # A chosen run ends each session at its tests.
        return now == before or (
            in_part and len(now) == len(before) and all(map(str.startswith, before, now))
        )

    def _read_in_place(self, root: Path, file: PurePosixPath, loaded_by_nox: set[str]) -> bool:
        tails = ["/".join(file.parts[start:]) for start in range(len(file.parts))]
        return (
            file.suffix == ".py"
            and not _BUILD_SCRIPT.search(file.stem)
            and loaded_by_nox.isdisjoint(file.with_suffix("").parts)
            and not any(Path(site, tail).exists() for site in self.sites for tail in tails)
            and not any((root / file.parent).glob(f"{file.stem}.*so"))
        )
