"""The skill and the GitHub workflow. Once written they are the project's, and are never overwritten."""

import json
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from urllib.parse import urlsplit

from ambu.errors import AmbuError
from ambu.opencode.installation import TESTED_VERSION
from ambu.paths import project_folders_up
from ambu.scaffold.edits import Plan
from ambu.templating import render


def skill_file(root: Path) -> Plan:
    file = root / ".agents/skills/ambu/SKILL.md"  # The one folder that both OpenCode and Codex read.
    return {} if file.exists() else {file: render("init/SKILL.md")}


def workflow_file(root: Path, *, has_sessions: bool = True) -> Plan:
    """With a job for each nox session, or else one for the check that the settings name."""
    repository = project_folders_up(root)[-1]
    file = repository / ".github/workflows/ambu.yml"
    if file.exists():
        return {}
    folder = root.relative_to(repository).as_posix()
    if "${{" in folder:
        raise AmbuError(f"GitHub would read the folder name {folder!r} as an expression. Rename the folder.")
    source = None
    with suppress(PackageNotFoundError):
        source = install_source(distribution("ambu").read_text("direct_url.json"))
    values = {"folder": folder, "source": source, "has_sessions": has_sessions}
    return {file: render("init/workflow.yml.j2", opencode_version=TESTED_VERSION, **values)}


def install_source(direct_url: str | None) -> str | None:
    """What pip needs to install this same commit on another machine, without anyone's credentials."""
    origin = json.loads(direct_url or "{}")
    url, vcs = urlsplit(origin.get("url", "")), origin.get("vcs_info")
    if not vcs or url.scheme not in ("https", "ssh"):
        return None
    # A runner has no SSH key, and an SSH port is not the web server's.
    host = url.netloc.rpartition("@")[2] if url.scheme == "https" else url.hostname
    subdirectory = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
    source = f"{vcs['vcs']}+https://{host}{url.path}@{vcs['commit_id']}{subdirectory}"
    return None if "${" in source else source
