"""Which tools a station is offered, as OpenCode permission rules. The last matching rule wins."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

import regex

from ambu.opencode.user_config import UserConfig
from ambu.prompts.stations import Station

# Paths outside the workspace and repeated calls are Ambu's to judge, with a reason for the model.
READING = ("read", "grep", "glob", "external_directory", "doom_loop")
WRITING = ("edit", "bash")
RESEARCH = ("webfetch", "websearch")
LEGACY_TOOL_NAMES = {"write": "edit", "patch": "edit"}
READING_WORDS = """
    browse count describe docs explain fetch find get grep inspect list look lookup ping query read
    recall resolve search show stat stats status view
"""
WRITING_WORDS = """
    add append apply clear close comment commit copy create delete deploy drop edit exec execute fix forget
    format insert install kill merge mkdir modify move patch post publish push put remove rename replace
    reset restart run save send set sql start stop store sync touch update upload upsert write
"""

Permissions = dict[str, str]


def permissions(station: Station, config: UserConfig, servers: Sequence[str]) -> dict[str, Any]:
    """Deny by default, allow the station's tools, then restate what the user's own config denies."""
    tools = [
        *READING,
        *(WRITING if station.writes else ()),
        *(RESEARCH if station.browses else ()),
        *(f"{prefix}*" for prefix in _tool_prefixes(servers)),
    ]
    theirs = list(_user_rules(config))
    granted = {tool: _narrowed(tool, theirs) for tool in tools}
    denied_skills = {name: action for name, action in _narrowed("skill", theirs).items() if action == "deny"}
    granted["skill"] = _then(station.skills, denied_skills)
    for tool, _, action in theirs:
        if action == "deny" and tool.startswith(_tool_prefixes(servers)):
            granted[tool] = _narrowed(tool, theirs)
    return {"*": "deny", **granted}


def may_call(station: Station, servers: Sequence[str], tool: str) -> bool:
    """A read-only station may use an MCP tool only to read. OpenCode does not pass on a server's hints."""
    names = [tool.removeprefix(prefix) for prefix in _tool_prefixes(servers) if tool.startswith(prefix)]
    return station.writes or all(map(only_reads, names))


def only_reads(name: str) -> bool:
    """By the words of its name: `get_issue`, but neither `close_issue` nor `frobnicate`."""
    words = {word.lower() for word in regex.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
    return not words.isdisjoint(READING_WORDS.split()) and words.isdisjoint(WRITING_WORDS.split())


def _tool_prefixes(servers: Sequence[str]) -> tuple[str, ...]:
    """OpenCode names an MCP tool after its server."""
    return tuple("".join(c if c.isalnum() or c == "-" else "_" for c in name) + "_" for name in servers)


def _user_rules(config: UserConfig) -> Iterator[tuple[str, str, str]]:
    for tool, enabled in config.table("tools").items():
        yield LEGACY_TOOL_NAMES.get(tool, tool), "*", "allow" if enabled else "deny"
    permission = config.merged.get("permission")
    by_tool = {"*": permission} if isinstance(permission, str) else config.table("permission")
    for tool, rule in by_tool.items():
        for pattern, action in (rule if isinstance(rule, dict) else {"*": rule}).items():
            # Nobody is there to ask. Starting Ambu says yes to `bash: ask`, but not to `"rm *": ask`.
            yield tool, pattern, ("allow" if pattern == "*" else "deny") if action == "ask" else action


def _narrowed(tool: str, theirs: list[tuple[str, str, str]]) -> Permissions:
    rules = {"*": "allow"}
    for name, pattern, action in theirs:
        if fnmatchcase(tool, name):
            rules = _then({} if pattern == "*" else rules, {pattern: action})
    return rules


def _then(earlier: Permissions, later: Permissions) -> Permissions:
    """A pattern that is in both moves to the end, where it wins."""
    return {pattern: action for pattern, action in earlier.items() if pattern not in later} | later
