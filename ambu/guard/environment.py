"""The environment of the agent's shell, and the commands that would show it or tamper with it."""

import os
from collections.abc import Mapping
from pathlib import Path

from ambu.errors import AmbuError
from ambu.guard.locations import Locations
from ambu.guard.rule_matching import matches
from ambu.guard.rules.other_tables import ESCAPES_GUARD
from ambu.guard.rules.programs import HTTP_CLIENTS, SEARCHERS
from ambu.guard.secret_values import is_secret_name, is_secret_variable
from ambu.shell.arguments import split_arguments
from ambu.shell.invocation import UNKNOWN_VALUE, Invocation
from ambu.text import compiled
from ambu.workspace.git import ask_line

_GITCONFIG = Path(__file__).with_name("gitconfig")
# No such transport exists, and git names it in its error.
_NOWHERE = "url.ambu-refuses-push-without-approval://.pushInsteadOf"
_GIT_VARIABLE = r"GIT_CONFIG_(?:COUNT|KEY_|VALUE_|PARAMETERS)|GIT_ALLOW_PROTOCOL"
_OWN_VARIABLE = r"_AMBU_|OPENCODE_(?:CONFIG|PERMISSION)"
LOCAL_HOST = r"localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]"
_PRINTERS = {"echo", "printf", "cat", "tee", "base64", "xxd"}
_CONNECTION = r"(?:DATABASE|DB|POSTGRES|MONGO|MONGODB|REDIS)_UR[LI]$"
_SECRET_SEARCH = r"""(?xi)
    key|token|secret|pass|cred|auth|api|aws|azure|gcp|google|openai|anthropic|github|gitlab|stripe|slack|twilio
  | database|db_|^\W*$
"""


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


def escapes_guard(call: Invocation) -> bool:
    """Whether it changes the guard's own variables, starts an agent outside it, or overrules the run."""
    if matches(ESCAPES_GUARD, call.program, call.args):
        return True
    return any(map(compiled(_OWN_VARIABLE).match, call.environment))


def _include(pattern: str, name: str) -> tuple[str, str]:
    return f"includeIf.gitdir:{pattern}.path", str(_GITCONFIG / name)


def _literal(path: str) -> str:
    return compiled(r"[\\*?\[]").sub(r"\\\g<0>", path).replace("\n", "?")


def _git(root: str, *args: str) -> list[str]:
    return (ask_line(Path(root), *args) or "").splitlines()


def shows_secret_variables(call: Invocation) -> bool:
    given = split_arguments(call.args)
    if _lists_variables(call):
        return not _is_narrowed(call.piped_to)
    if call.program == "printenv" or (call.program in {"declare", "typeset"} and given.has("-p")):
        return any(map(_holds_secret, given.operands)) and "/dev/null" not in call.overwrites
    text = " ".join(call.args)
    if call.program in _PRINTERS:
        is_shown = call.piped_to is None or call.piped_to.program != "wc"
        return is_shown and any(map(_holds_secret, UNKNOWN_VALUE.findall(f"{text} {call.stdin}")))
    is_sent = call.program in HTTP_CLIENTS and not compiled(LOCAL_HOST).search(text)
    return is_sent and any(map(is_secret_name, UNKNOWN_VALUE.findall(text)))


def _holds_secret(name: str) -> bool:
    return name.isupper() and (is_secret_name(name) or bool(compiled(_CONNECTION).search(name)))


def _lists_variables(call: Invocation) -> bool:
    if call.program in {"env", "printenv", "export", "declare", "typeset"}:
        given = split_arguments(call.args)
        return not given.operands and not given.has("-f -F -i")
    return call.program == "set" and not call.args


def _is_narrowed(reader: Invocation | None) -> bool:
    """Whether the rest of the pipeline keeps only names, a count, or variables of a harmless kind."""
    while reader is not None:
        given = split_arguments(reader.args, "-f -d -F" if reader.program in {"cut", "awk"} else "")
        if reader.program == "wc" or (reader.program == "cut" and given.values("-f") == ["1"]):
            return True
        if reader.program in SEARCHERS and not given.has("-v"):
            if given.has("-c -q") or not any(map(compiled(_SECRET_SEARCH).search, given.operands)):
                return True
        elif reader.program in {"awk", "sed"} and compiled(r"print \$1\b|s/=\.\*/").search(
            " ".join(reader.args)
        ):
            return True
        reader = reader.piped_to
    return False
