"""The run-time guard: it reviews each tool call before it runs, and each result before the model sees it."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ambu.capabilities import CAPABILITIES
from ambu.guard import environment
from ambu.guard.commands import follow_command, needs_of
from ambu.guard.disk import Disk, read_text
from ambu.guard.git_commands import git_work, makes_commit, repository_folder, repository_made_by
from ambu.guard.locations import GIT_INTERNALS, is_within
from ambu.guard.redaction import MARK, Redactor
from ambu.guard.rules.programs import SEARCHERS, VIEWERS
from ambu.guard.secret_values import compiled
from ambu.guard.targets import Targets
from ambu.shell.commands import Trace, simple_commands
from ambu.shell.invocation import UNKNOWN, Invocation, join_path

READ_ONLY = "read_only"
GUARD = "guard"
GIT_STATE = "git_state"

_PATCH_TOOLS = {"apply_patch", "patch"}
_WRITING_TOOLS = {"edit", "multiedit", "write", *_PATCH_TOOLS}
_LOOKING_TOOLS = {"read", "grep", "glob", "list", "webfetch", "websearch", "todowrite", "todoread", "skill"}
_PATCH_PATH = r"(?m)^\s*\*\*\* ((?:Add|Update|Delete) File|Move to):(.*)"
_GREP_TOOL_HITS = r"(?m)^(\S.*):\n(?:  Line \d+:.*\n?)+\n?"
_GREP_COMMAND_HIT = r"(?m)^([^\s:]++)(?::|(?<=-\d+-.*)).*\n?"
_SHOWS_SOURCE = {*VIEWERS, "cd", "ls", "wc", "pwd"}
_GIT_SHOWS_SOURCE = {("git", "diff"), ("git", "show"), ("git", "grep"), ("git", "blame")}

_CARRY_ON = (
    "Do not try another way to the same end. Carry on without it, or, if the task cannot be done without it, "
    "stop and end with the line `BLOCKED: <reason>`."
)
_GIT_IS_THE_USERS = (
    "Ambu refused this{where}: the commits, branches, index, stash and uncommitted work are the user's, and "
    "the task does not ask you to change them. Leave your changes uncommitted, and take back an edit of "
    "yours by editing. To look, use `git status`, `git diff`, `git log -p` or `git show HEAD:path`. To try "
    "the committed code, unpack it in a temp folder: `d=$(mktemp -d) && git archive HEAD | tar -x -C $d`."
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
    """One of the five, or `read_only`, `git_internals`, `git_state` or `guard`, which no approval lifts."""
    command: str
    reason: str


@dataclass(frozen=True)
class Effects:
    """What a call says that it will do. Paths are relative to the workspace; a folder's ends with a slash."""

    named: frozenset[str] = frozenset()
    """The targets of its writes, moves and deletes."""
    replaced: frozenset[str] = frozenset()
    """Those of them whose whole content it overwrites."""
    runs_programs: bool = False
    commits: bool = False


class Guard:
    """One serves a whole run, since it remembers which folders and scripts the agent made."""

    def __init__(
        self,
        root: Path,
        *,
        approved: frozenset[str],
        writable: bool,
        redactor: Redactor | None = None,
        git_work: frozenset[str] = frozenset(),
        uncovered: Callable[[str], bool] = lambda _path: False,
    ) -> None:
        """`git_work` is what the prompt asks for; `uncovered` knows the paths too big for a snapshot."""
        self._disk = Disk(str(root))
        self._approved = approved & CAPABILITIES.keys()
        self._writable = writable
        self._given_redactor = redactor
        self._git_work = git_work | ({"commit"} if "merge" in git_work or "git_push" in approved else set())
        self._uncovered = uncovered
        self._own_files: set[str] = set()
        self._last_reviewed: tuple[str, Mapping[str, Any], Effects] = ("", {}, Effects())

    @cached_property
    def _redactor(self) -> Redactor:
        return self._given_redactor or Redactor.for_workspace(Path(self._disk.root), os.environ)

    def review(self, tool: str, args: Mapping[str, Any]) -> Refusal | None:
        refusal, effects = self._examine(tool, args)
        self._last_reviewed = tool, dict(args), effects
        if refusal:
            logging.getLogger(__name__).debug("Refused %r. %s", refusal.command[:200], refusal.reason)
        else:
            self._own_files.update(map(self._absolute, effects.replaced))
        return refusal

    def effects(self, tool: str, args: Mapping[str, Any]) -> Effects:
        """Costs nothing straight after `review` of the same call."""
        last_tool, last_args, effects = self._last_reviewed
        self._last_reviewed = "", {}, Effects()
        return effects if (tool, args) == (last_tool, last_args) else self._examine(tool, args)[1]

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

    def _examine(self, tool: str, args: Mapping[str, Any]) -> tuple[Refusal | None, Effects]:
        subject = str(args.get("command", "")) if tool == "bash" else " ".join([tool, *_paths(tool, args)])
        if not self._writable and (tool in _WRITING_TOOLS or tool in {"bash", "task", "batch"}):
            return _refusal(READ_ONLY, subject), Effects()
        targets, commits = Targets(self._disk, self._own_files), False
        try:
            if tool == "bash":
                found = follow_command(subject, self._disk, self._absolute(str(args.get("workdir") or ".")))
                for call in found.calls:
                    targets.add_command(call)
                on_users_git = self._on_users_repository(found.calls)
                commits = any(map(makes_commit, on_users_git))
                refusal = self._review_command(subject, found) or self._review_git(subject, on_users_git)
            else:
                self._add_file_tool(tool, args, targets)
                refusal = self._review_file_tool(tool, args, subject)
            refusal = refusal or self._review_uncovered(subject, targets.changed)
        except (OSError, ValueError) as error:  # Such as a path that is too long or holds a NUL.
            refusal = _unreadable(subject, f"a path in it is unusable ({type(error).__name__})")
        named = frozenset(targets.changed | targets.mentioned)
        runs_programs = tool not in _WRITING_TOOLS | _LOOKING_TOOLS
        return refusal, Effects(named, frozenset(targets.replaced), runs_programs, commits)

    def _review_command(self, command: str, found: Trace) -> Refusal | None:
        for call in found.calls:
            needs = needs_of(call, self._disk)
            if environment.lifts_push_block(call):
                needs.add("git_push")
            if environment.escapes_guard(call):
                needs.add(GUARD)
            if need := self._first_unapproved(needs):
                return _refusal(need, command, f" (in {call.script})" if call.script else "")
        return _unreadable(command, found.problem) if found.problem else None

    def _on_users_repository(self, calls: list[Invocation]) -> list[Invocation]:
        """The calls that change the state of a repository other than a scratch one."""
        disk, chosen = self._disk, []
        made: list[str] = []
        for call in calls:
            if (new := repository_made_by(call)) and not is_within(disk.root, disk.resolve(new)):
                made += [] if disk.exists(f"{new}/.git") else [new]
            if call.place != "here" or not git_work(call, disk.exists):
                continue
            folder = repository_folder(call)
            if any(is_within(folder, new) for new in made) or (call.script and UNKNOWN in folder):
                continue
            real = disk.root if UNKNOWN in folder else disk.resolve(folder)
            if not (disk.is_scratch(real) or disk.is_new_repository(real)):
                chosen.append(call)
        return chosen

    def _review_git(self, command: str, calls: list[Invocation]) -> Refusal | None:
        for call in calls:
            # `git reset --hard` has got this far only if destructive_delete is approved.
            is_approved = "destructive_delete" in needs_of(call, self._disk)
            if not is_approved and git_work(call, self._disk.exists) not in self._git_work:
                where = f" (in {call.script})" if call.script else ""
                return Refusal(GIT_STATE, command, _GIT_IS_THE_USERS.format(where=where))
        return None

    def _review_uncovered(self, subject: str, changed: set[str]) -> Refusal | None:
        if "destructive_delete" not in self._approved:
            for path in sorted(changed):
                if self._disk.exists(self._absolute(path)) and self._uncovered(path):
                    return _refusal("destructive_delete", subject, f" ({path} is too big for a snapshot)")
        return None

    def _add_file_tool(self, tool: str, args: Mapping[str, Any], targets: Targets) -> None:
        if tool not in _WRITING_TOOLS:
            return
        # An edit with nothing to look for replaces the file.
        is_whole = tool == "write" or args.get("oldString") == ""
        for action, path in _actions(tool, args):
            if action == "Delete File":
                targets.remove(self._absolute(path))
            else:
                targets.write(self._absolute(path), whole=is_whole or action in {"Add File", "Move to"})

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


def _paths(tool: str, args: Mapping[str, Any]) -> list[str]:
    return [path for _, path in _actions(tool, args)]


def _actions(tool: str, args: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each path of a file tool, after what a patch does with it."""
    if tool in _PATCH_TOOLS:
        for action, path in compiled(_PATCH_PATH).findall(str(args.get("patchText", ""))):
            yield action, path.strip()
    yield from (("", str(args[key])) for key in ("filePath", "path") if args.get(key))


def _refusal(capability: str, subject: str, where: str = "") -> Refusal:
    return Refusal(capability, subject, f"Ambu refused this: {_WHY[capability]}{where}. {_CARRY_ON}")


def _unreadable(subject: str, problem: str) -> Refusal:
    advice = "Write it as shorter, plainer commands, and use the file tools for long text."
    return Refusal(
        GUARD, subject, f"Ambu refused this because it cannot tell what it does: {problem}. {advice}"
    )
