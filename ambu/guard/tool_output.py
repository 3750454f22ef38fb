"""What the model may see of a tool's result."""

from functools import cache

from ambu.guard.locations import Disk, is_within
from ambu.guard.rules.programs import SEARCHERS, VIEWERS
from ambu.shell.commands import simple_commands
from ambu.shell.invocation import join_path
from ambu.text import compiled

_GREP_TOOL_HITS = r"(?m)^(\S.*):\n(?:  Line \d+:.*\n?)+\n?"
_GREP_COMMAND_HIT = r"(?m)^([^\s:]++)(?::|(?<=-\d+-.*)).*\n?"
_SHOWS_SOURCE = {*VIEWERS, "cd", "ls", "wc", "pwd"}
_GIT_SHOWS_SOURCE = {("git", "diff"), ("git", "show"), ("git", "grep"), ("git", "blame")}
_SEARCHES_EVERYTHING = r"-\w*[rR]|--(?:rec|hidden|no-ig)|-u"


def command_output(command: str, output: str, disk: Disk, cwd: str) -> tuple[str, bool]:
    """The output without search hits in secret files, and whether all of it is the workspace's source."""
    commands = simple_commands(command)
    if any(word.rpartition("/")[2] in SEARCHERS for argv in commands for word in argv[:2]):
        output = _without_secret_hits(_GREP_COMMAND_HIT, output, disk, cwd)
    return output, bool(commands) and all(_shows_source(argv, disk.root) for argv in commands)


def grep_output(output: str, disk: Disk) -> str:
    shown = _without_secret_hits(_GREP_TOOL_HITS, output, disk, disk.root)
    return shown if shown == output else f"{shown}\n(Matches in secret files are left out.)"


def _without_secret_hits(hit_pattern: str, output: str, disk: Disk, cwd: str) -> str:
    @cache
    def is_secret(name: str) -> bool:
        path = join_path(cwd, compiled(r"-\d+-.*|\0").sub("", name))
        return disk.is_secret(path) and (disk.exists(path) or "/.env" in path)

    return compiled(hit_pattern).sub(lambda hit: "" if is_secret(hit[1]) else hit[0], output)


def _shows_source(argv: tuple[str, ...], root: str) -> bool:
    """Whether it only shows files of the workspace, as opposed to searching all of them or running any."""
    leaves = any(word.startswith(("/", "..")) and not is_within(word, root) for word in argv[1:])
    sweeps = argv[0] in SEARCHERS and any(map(compiled(_SEARCHES_EVERYTHING).match, argv))
    return (argv[0] in _SHOWS_SOURCE or argv[:2] in _GIT_SHOWS_SOURCE) and not leaves and not sweeps
