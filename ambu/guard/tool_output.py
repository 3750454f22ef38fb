"""What the model may see of a tool's result."""

from collections.abc import Sequence
from functools import cache

from ambu.guard.disk import Disk
from ambu.guard.locations import is_within
from ambu.guard.rules.programs import SEARCHERS, VIEWERS
from ambu.shell.invocation import join_path
from ambu.text import compiled

GREP_TOOL_HITS = r"(?m)^(\S.*):\n(?:  Line \d+:.*\n?)+\n?"
GREP_COMMAND_HIT = r"(?m)^([^\s:]++)(?::|(?<=-\d+-.*)).*\n?"
_SHOWS_SOURCE = {*VIEWERS, "cd", "ls", "wc", "pwd"}
_GIT_SHOWS_SOURCE = {("git", "diff"), ("git", "show"), ("git", "grep"), ("git", "blame")}
_SEARCHES_EVERYTHING = r"-\w*[rR]|--(?:rec|hidden|no-ig)|-u"


def without_secret_hits(hit_pattern: str, output: str, disk: Disk, cwd: str) -> str:
    @cache
    def is_secret(name: str) -> bool:
        path = join_path(cwd, compiled(r"-\d+-.*|\0").sub("", name))
        return disk.is_secret(path) and (disk.exists(path) or "/.env" in path)

    return compiled(hit_pattern).sub(lambda hit: "" if is_secret(hit[1]) else hit[0], output)


def searches(argv: Sequence[str]) -> bool:
    return any(word.rpartition("/")[2] in SEARCHERS for word in argv[:2])


def shows_source(argv: tuple[str, ...], root: str) -> bool:
    """Whether it only shows files of the workspace, as opposed to searching all of them or running any."""
    leaves = any(word.startswith(("/", "..")) and not is_within(word, root) for word in argv[1:])
    sweeps = argv[0] in SEARCHERS and any(map(compiled(_SEARCHES_EVERYTHING).match, argv))
    return (argv[0] in _SHOWS_SOURCE or argv[:2] in _GIT_SHOWS_SOURCE) and not leaves and not sweeps
