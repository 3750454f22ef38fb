"""Name a project for the memory, and tell it from others with the same folder name."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import regex

from ambu.workspace.git import ask_line

MAX_SLUG_CHARACTERS = 63


@dataclass(frozen=True)
class Project:
    namespace: str
    """The one that Agent Memory Bridge itself proposes, so that notes from its other clients are found."""
    identities: tuple[str, ...]
    """Digests of the origin, if any, and of the main checkout. Clones and worktrees share at least one."""


def identify(root: Path) -> Project:
    checkout = root.resolve()
    if (
        len(found := (ask_line(root, "rev-parse", "--show-toplevel", "--git-common-dir") or "").splitlines())
        == 2
    ):
        git_folder = (root / found[1]).resolve()
        checkout = git_folder.parent if git_folder.name == ".git" else Path(found[0])
    origin = ask_line(root, "config", "--get", "remote.origin.url")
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
