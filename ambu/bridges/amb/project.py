"""Name a project for the memory, and tell it from others with the same folder name."""

import hashlib
import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import regex

GIT_SECONDS = 2
MAX_SLUG_CHARACTERS = 63


@dataclass(frozen=True)
class Project:
    namespace: str
    """The one that Agent Memory Bridge itself proposes, so that notes from its other clients are found."""
    identities: tuple[str, ...]
    """Digests of the origin, if any, and of the main checkout. Clones and worktrees share at least one."""


def identify(root: Path) -> Project:
    checkout = root.resolve()
    if len(found := _git(root, "rev-parse", "--show-toplevel", "--git-common-dir").splitlines()) == 2:
        git_folder = (root / found[1]).resolve()
        checkout = git_folder.parent if git_folder.name == ".git" else Path(found[0])
    origin = _git(root, "config", "--get", "remote.origin.url").strip()
    places = [canonical_origin(origin, checkout)] if origin else []
    digests = (hashlib.sha256(os.fsencode(place)).hexdigest()[:12] for place in [*places, str(checkout)])
    return Project(proposed_namespace(checkout.name), tuple(digests))


def proposed_namespace(folder_name: str) -> str:
    slug = regex.sub(r"[^a-z0-9]+", "-", folder_name.casefold()).strip("-") or "project"
    slug = f"repo-{slug}" if slug[0].isdigit() else slug
    return f"project:{slug[:MAX_SLUG_CHARACTERS].rstrip('-')}"


def canonical_origin(url: str, checkout: Path) -> str:
    """One spelling for a repository's HTTPS and SSH addresses, without the login."""
    url = url.removeprefix("file://").rstrip("/")
    remote = regex.fullmatch(r"[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.*)|(?:[^/:]*@)?([^/:]+):/?(.*)", url)
    if not remote:
        return str((checkout / url.removesuffix("/.git")).resolve())
    return "/".join(filter(None, remote.groups())).removesuffix(".git").lower()


def _git(root: Path, *arguments: str) -> str:
    # Inside a git hook, GIT_DIR and its kin would point at another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    with suppress(OSError, subprocess.SubprocessError):
        command = ["git", "-C", str(root), *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, timeout=GIT_SECONDS, check=True)
        return os.fsdecode(done.stdout)
    return ""
