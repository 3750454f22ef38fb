"""The run-time guard: it reviews each tool call before it runs, and each result before the model sees it."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ambu.capabilities import CAPABILITIES
from ambu.guard import environment
from ambu.guard.commands import follow_command, needs_of
from ambu.guard.disk import Disk, read_text
from ambu.guard.locations import GIT_INTERNALS, is_within
from ambu.guard.redaction import MARK, Redactor
from ambu.guard.rules.programs import SEARCHERS, VIEWERS
from ambu.guard.secret_values import compiled
from ambu.shell.commands import simple_commands
from ambu.shell.invocation import join_path

READ_ONLY = "read_only"
GUARD = "guard"

_PATCH_TOOLS = {"apply_patch", "patch"}
_WRITING_TOOLS = {"edit", "multiedit", "write", *_PATCH_TOOLS}
_PATCH_PATH = r"(?m)^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.*)"
_GREP_TOOL_HITS = r"(?m)^(\S.*):\n(?:  Line \d+:.*\n?)+\n?"
_GREP_COMMAND_HIT = r"(?m)^([^\s:]++)(?::|(?<=-\d+-.*)).*\n?"
_SHOWS_SOURCE = {*VIEWERS, "cd", "ls", "wc", "pwd"}
_GIT_SHOWS_SOURCE = {("git", "diff"), ("git", "show"), ("git", "grep"), ("git", "blame")}

_CARRY_ON = (
    "Do not try another way to the same end. Carry on without it, or, if the task cannot be done without it, "
    "stop and end with the line `BLOCKED: <reason>`."
)
_WHY = {
    READ_ONLY: "this station is read-only",
    GIT_INTERNALS: "it would change files inside .git",
    GUARD: "it would switch off Ambu's guard or start an agent outside it",
    **{name: f"it would {what}, and the user has not approved {name}" for name, what in CAPABILITIES.items()},
    "global_config": "it would change OpenCode's config or something outside the workspace, and the user has "
    "not approved global_config",
}


@dataclass(frozen=True)
class Refusal:
    capability: str
    """One of the five, or `read_only`, `git_internals` or `guard`, which no approval lifts."""
    command: str
    reason: str


class Guard:
    def __init__(
        self, root: Path, *, approved: frozenset[str], writable: bool, redactor: Redactor | None = None
    ) -> None:
        self._disk = Disk(str(root))
        self._approved = approved & CAPABILITIES.keys()
        self._writable = writable
        self._given_redactor = redactor

    @cached_property
    def _redactor(self) -> Redactor:
        return self._given_redactor or Redactor.for_workspace(Path(self._disk.root), os.environ)

    def review(self, tool: str, args: Mapping[str, Any]) -> Refusal | None:
        subject = str(args.get("command", "")) if tool == "bash" else " ".join([tool, *_paths(tool, args)])
        if not self._writable and (tool in _WRITING_TOOLS or tool in {"bash", "task", "batch"}):
            return _refusal(READ_ONLY, subject)
        try:
            if tool == "bash":
                return self._review_command(subject, self._absolute(str(args.get("workdir") or ".")))
            return self._review_file_tool(tool, args, subject)
        except (OSError, ValueError) as error:  # Such as a path that is too long or holds a NUL.
            return _unreadable(subject, f"a path in it is unusable ({type(error).__name__})")

    def filter_output(self, tool: str, args: Mapping[str, Any], output: str) -> str:
        if "secrets" in self._approved:
            return output
        if tool == "bash":
            return self._filter_command_output(args, output)
        if tool == "grep":
            shown = self._without_hits(_GREP_TOOL_HITS, output, self._disk.root)
            output = shown if shown == output else f"{shown}\n(Matches in secret files are left out.)"
        paths = (self._disk.resolve(self._absolute(path)) for path in _paths(tool, args) if "\0" not in path)
        is_file_tool = tool in {"read", "grep", "glob", *_WRITING_TOOLS}
        is_source = is_file_tool and all(is_within(path, self._disk.root) for path in paths)
        return self._redactor.in_source(output) if is_source else self._redactor(output)

    def shell_environment(self, environ: Mapping[str, str]) -> dict[str, str | None]:
        """The overrides for the agent's shell; `None` unsets."""
        overrides: dict[str, str | None] = {}
        if "secrets" not in self._approved:
            overrides |= dict.fromkeys(environment.secret_variables(environ))
        if "git_push" not in self._approved:
            overrides |= environment.push_block(self._disk, environ)
        return overrides

    def _absolute(self, path: str) -> str:
        return join_path(self._disk.root, path)

    def _first_unapproved(self, needs: set[str]) -> str | None:
        return next((need for need in (*CAPABILITIES, *_WHY) if need in needs - self._approved), None)

    def _review_command(self, command: str, cwd: str) -> Refusal | None:
        found = follow_command(command, self._disk, cwd)
        for call in found.calls:
            needs = needs_of(call, self._disk)
            if environment.lifts_push_block(call):
                needs.add("git_push")
            if environment.escapes_guard(call):
                needs.add(GUARD)
            if need := self._first_unapproved(needs):
                return _refusal(need, command, f" (in {call.script})" if call.script else "")
        return _unreadable(command, found.problem) if found.problem else None

    def _review_file_tool(self, tool: str, args: Mapping[str, Any], subject: str) -> Refusal | None:
        paths = [self._absolute(path) for path in _paths(tool, args)]
        needs: set[str] = set()
        for path in paths:
            if tool in _WRITING_TOOLS:
                needs |= self._disk.to_write(path, scratch=False)
            # Changing a secret file shows its lines or loses them; making a new one does neither.
            shows_content = self._disk.exists(path) if tool in _WRITING_TOOLS else tool in {"read", "grep"}
            if shows_content and self._disk.is_secret(path):
                needs.add("secrets")
        if need := self._first_unapproved(needs):
            return _refusal(need, subject)
        if tool == "write" and MARK in str(args.get("content")) and any(map(self._hides_part_of, paths)):
            return _refusal("secrets", subject, f" (the file holds a secret that {MARK} would replace)")
        return None

    def _hides_part_of(self, path: str) -> bool:
        text = read_text(path)
        return "secrets" not in self._approved and self._redactor.in_source(text) != text

    def _filter_command_output(self, args: Mapping[str, Any], output: str) -> str:
        commands = simple_commands(str(args.get("command", "")))
        if any(word.rpartition("/")[2] in SEARCHERS for argv in commands for word in argv[:2]):
            output = self._without_hits(
                _GREP_COMMAND_HIT, output, self._absolute(str(args.get("workdir") or "."))
            )
        is_source = commands and all(_shows_source(argv, self._disk.root) for argv in commands)
        return self._redactor.in_source(output) if is_source else self._redactor(output)

    def _without_hits(self, pattern: str, output: str, cwd: str) -> str:
        verdicts: dict[str, bool] = {}

        def is_secret(name: str) -> bool:
            if name not in verdicts:
                path = join_path(cwd, compiled(r"-\d+-.*|\0").sub("", name))
                verdicts[name] = self._disk.is_secret(path) and (self._disk.exists(path) or "/.env" in path)
            return verdicts[name]

        return compiled(pattern).sub(lambda hit: "" if is_secret(hit[1]) else hit[0], output)


def _shows_source(argv: tuple[str, ...], root: str) -> bool:
    """Whether it only shows files of the workspace, as opposed to searching all of them or running any."""
    leaves = any(word.startswith(("/", "..")) and not is_within(word, root) for word in argv[1:])
    sweeps = argv[0] in SEARCHERS and any(
        compiled(r"-\w*[rR]|--(?:rec|hidden|no-ig)|-u").match(w) for w in argv
    )
    return (argv[0] in _SHOWS_SOURCE or argv[:2] in _GIT_SHOWS_SOURCE) and not leaves and not sweeps


def _paths(tool: str, args: Mapping[str, Any]) -> Iterator[str]:
    if tool in _PATCH_TOOLS:
        yield from map(str.strip, compiled(_PATCH_PATH).findall(str(args.get("patchText", ""))))
    yield from (str(args[key]) for key in ("filePath", "path") if args.get(key))


def _refusal(capability: str, subject: str, where: str = "") -> Refusal:
    return Refusal(capability, subject, f"Ambu refused this: {_WHY[capability]}{where}. {_CARRY_ON}")


def _unreadable(subject: str, problem: str) -> Refusal:
    advice = "Write it as shorter, plainer commands, and use the file tools for long text."
    return Refusal(
        GUARD, subject, f"Ambu refused this because it cannot tell what it does: {problem}. {advice}"
    )
