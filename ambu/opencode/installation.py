"""Find OpenCode and ripgrep, or install them into Ambu's cache."""

import os
import shutil
import subprocess
from pathlib import Path

from ambu.errors import AmbuError
from ambu.paths import cache_dir

TESTED_VERSION = "1.19.5"
OLDEST_TESTED_VERSION = "1.18.3"
RIPGREP_PACKAGE = "@vscode/ripgrep@1.18.0"
INSTALL_COMMAND = f"npm install -g opencode-ai@{TESTED_VERSION}"
INSTALL_SECONDS = 900


def _cached_programs(version: str = TESTED_VERSION) -> Path:
    return cache_dir() / f"opencode-{version}" / "bin"


def search_path() -> str:
    """PATH, then Ambu's cache."""
    return os.pathsep.join([*os.get_exec_path(), str(_cached_programs())])


def find(program: str) -> Path | None:
    found = shutil.which(program, path=search_path())
    return Path(found).absolute() if found else None


def require_opencode() -> Path:
    if program := find("opencode"):
        return program
    raise AmbuError(
        f"OpenCode is not installed. Run `{INSTALL_COMMAND}`, or `agentctl demo` to fetch a copy."
    )


def install(version: str = TESTED_VERSION) -> Path:
    """Install OpenCode and ripgrep unless they are in the cache, and return the folder with both."""
    from filelock import FileLock

    programs = _cached_programs(version)
    programs.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(programs.parent / "install.lock"):
        if not all((programs / name).exists() for name in ("opencode", "rg")):
            _npm_install(programs.parent, f"opencode-ai@{version}", RIPGREP_PACKAGE)
            _link_programs(programs)
    return programs


def _npm_install(prefix: Path, *packages: str) -> None:
    if not shutil.which("npm"):
        raise AmbuError("Installing OpenCode needs npm. Install Node.js, or put `opencode` on PATH.")
    command = ["npm", "install", "--no-audit", "--no-fund", "--prefix", str(prefix), *packages]
    try:
        subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, check=True, timeout=INSTALL_SECONDS
        )
    except subprocess.SubprocessError as error:
        raise AmbuError(f"npm could not install OpenCode. Run `{INSTALL_COMMAND}` to see why.") from error


def _link_programs(programs: Path) -> None:
    modules = programs.parent / "node_modules"
    ripgrep = next(modules.glob("@vscode/ripgrep-*/bin/rg"), None)
    if ripgrep is None:
        raise AmbuError("npm has no ripgrep for this platform. Install `rg` and `opencode` yourself.")
    programs.mkdir(exist_ok=True)
    for name, target in (("opencode", modules / ".bin" / "opencode"), ("rg", ripgrep)):
        (programs / name).unlink(missing_ok=True)
        (programs / name).symlink_to(os.path.relpath(target, programs))
