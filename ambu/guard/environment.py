"""The environment of the agent's shell: no secret variables, and git settings that block a push."""

import os
from collections.abc import Mapping
from pathlib import Path

from ambu.errors import AmbuError
from ambu.guard.locations import Locations
from ambu.guard.secret_values import is_secret_variable
from ambu.shell.invocation import Invocation
from ambu.text import compiled
from ambu.workspace.git import ask_line

_GITCONFIG = Path(__file__).with_name("gitconfig")
# No such transport exists, and git names it in its error.
_NOWHERE = "url.ambu-refuses-push-without-approval://.pushInsteadOf"
_GIT_VARIABLE = r"GIT_CONFIG_(?:COUNT|KEY_|VALUE_|PARAMETERS)|GIT_ALLOW_PROTOCOL"


def require_git() -> None:
    """Git before 2.31 ignores the variables that hold the push block, and says nothing."""
    version = ask_line(Path("/"), "version") or ""
    found = compiled(r"(\d+)\.(\d+)").search(version)
    if found and (int(found[1]), int(found[2])) < (2, 31):
        raise AmbuError(
            f"git {found[0]} is too old for Ambu to block the agent's pushes. Install git 2.31 or later."
        )


def secret_variables(environ: Mapping[str, str]) -> list[str]:
    return [
        name
        for name, value in environ.items()
        # Git fails on a gap in its numbered settings; OpenCode's config may hold provider keys.
        if (is_secret_variable(name, value) and not name.startswith("GIT_CONFIG_"))
        or name == "OPENCODE_CONFIG_CONTENT"
    ]


def push_block(locations: Locations, environ: Mapping[str, str]) -> dict[str, str]:
    """Git settings under which a push fails, whichever program starts it. Fetch and clone still work.

    The workspace's repositories cannot push at all. Others cannot either, unless they are in a temp folder
    and push to a local path that is neither the workspace nor one of its remotes.
    """
    git_folders = _git(locations.root, "rev-parse", "--path-format=absolute", "--git-common-dir")
    remotes = _git(locations.root, "config", "--get-regexp", r"^remote\..*\.(push)?url$")
    urls = [line.partition(" ")[2] for line in remotes]
    paths = [url.removeprefix("file://") for url in urls if ":" not in url.removeprefix("file://")]
    paths = [locations.root, *paths, *(os.path.realpath(Path(locations.root, path)) for path in paths)]
    # Of the prefixes that match a URL, git takes the longest.
    prefixes = dict.fromkeys(["", *urls, *paths, *(f"file://{path}" for path in paths)])
    settings = [(_NOWHERE, prefix) for prefix in prefixes]
    settings += [_include(f"{_literal(temp)}/", "allow-local-push") for temp in dict.fromkeys(locations.temp)]
    for folder in map(_literal, (locations.root, *git_folders)):
        settings += [_include(pattern, "push-needs-approval") for pattern in (folder, f"{folder}/")]

    count = environ.get("GIT_CONFIG_COUNT", "")
    first = int(count) if count.isdecimal() else 0
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for index, (key, value) in enumerate(settings, start=first):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables


def lifts_push_block(call: Invocation) -> bool:
    clears_all = "*" in call.environment and not call.script
    return clears_all or any(map(compiled(_GIT_VARIABLE).match, call.environment))


def _include(pattern: str, name: str) -> tuple[str, str]:
    return f"includeIf.gitdir:{pattern}.path", str(_GITCONFIG / name)


def _literal(path: str) -> str:
    return compiled(r"[\\*?\[]").sub(r"\\\g<0>", path).replace("\n", "?")


def _git(root: str, *args: str) -> list[str]:
    return (ask_line(Path(root), *args) or "").splitlines()
