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
from ambu.guard.git_commands import git_work, makes_commit, on_users_repository
from ambu.guard.locations import GIT_INTERNALS, GUARD, Disk, is_within
from ambu.guard.processes import ends_other_processes
from ambu.guard.redaction import MARK, Redactor
from ambu.guard.rule_matching import matches
from ambu.guard.targets import Targets
from ambu.guard.tool_output import command_output, grep_output
from ambu.shell.commands import Calls
from ambu.shell.invocation import Invocation, join_path
from ambu.text import compiled, read_text

READ_ONLY = "read_only"
OTHER_PROCESSES = "other_processes"
GIT_STATE = "git_state"

_PATCH_TOOLS = {"apply_patch", "patch"}
_WRITING_TOOLS = {"edit", "multiedit", "write", *_PATCH_TOOLS}
_FILE_TOOLS = {"read", "grep", "glob", *_WRITING_TOOLS}
_RUN_NO_PROGRAM = {*_FILE_TOOLS, "list", "webfetch", "websearch", "todowrite", "todoread", "skill"}
_PATCH_PATH = r"(?m)^\s*\*\*\* ((?:Add|Update|Delete) File|Move to):(.*)"
_OWN_VARIABLE = r"_AMBU_|OPENCODE_(?:CONFIG|PERMISSION)"
_USERS_COMMANDS = "accept|undo|resume|prune|cancel"
_USERS_TASKS = "|".join(f"*ambu.{verb}" for verb in _USERS_COMMANDS.split("|"))
# They start an agent that this guard would not see, or overrule the run from inside it.
_ESCAPES_GUARD = f"""
opencode run|serve
agentctl|ambu|ambu.* {_USERS_COMMANDS} !--help
python */agentctl|*ambu/__main__.py {_USERS_COMMANDS}
inv|invoke ... {_USERS_TASKS} !--help
agentctl|ambu|ambu.*|inv|invoke|nox --approve
"""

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
_END_ONLY_YOUR_OWN = (
    "Ambu refused this{where}: it could end processes that you did not start, such as the user's editor or "
    "server. End your own by their ids: `server & echo $!`, then `kill ID`. If a port is taken, use another."
)
_MARK_IS_NO_VALUE = (
    f"Ambu refused this: {MARK} stands for a secret that you were not shown, and would take its place in "
    "{path}. Edit only the lines around it, and copy or move such a file with `cp` or `mv`."
)
_WHY = {
    READ_ONLY: "this station is read-only",
    GIT_INTERNALS: "it would change files inside .git",
    GUARD: "it would switch off Ambu's guard, change Ambu's own records, or do what only the user may do",
    **{name: f"it would {what}, and the user has not approved {name}" for name, what in CAPABILITIES.items()},
    "global_config": "it would change OpenCode's config or something outside the workspace, and the user has "
    "not approved global_config",
}


@dataclass(frozen=True)
class Refusal:
    capability: str
    """One of the five, or the name of a refusal that cannot be approved."""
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
        self._has_hidden_source = False
        self._own_files: set[str] = set()
        self._last_reviewed: tuple[str, Mapping[str, Any], Effects] = ("", {}, Effects())

    @cached_property
    def _redactor(self) -> Redactor:
        return self._given_redactor or Redactor.for_workspace(Path(self._disk.root), os.environ)

    def review(self, tool: str, args: Mapping[str, Any]) -> Refusal | None:
        refusal, effects = self._examine(tool, args)
        self._last_reviewed = tool, dict(args), effects
        if refusal:
            logging.getLogger(__name__).debug("Refused %r. %s", refusal.command, refusal.reason)
        else:
            self._own_files.update(map(self._absolute, effects.replaced))
        return refusal

    def effects(self, tool: str, args: Mapping[str, Any]) -> Effects:
        """Straight after `review` of the same call, this does not read the command again."""
        last_tool, last_args, effects = self._last_reviewed
        self._last_reviewed = "", {}, Effects()
        return effects if (tool, args) == (last_tool, last_args) else self._examine(tool, args)[1]

    def filter_output(self, tool: str, args: Mapping[str, Any], output: str) -> str:
        if "secrets" in self._approved:
            return output
        disk = self._disk
        if tool == "bash":
            command = str(args.get("command", ""))
            output, is_source = command_output(command, output, disk, self._workdir(args))
        else:
            output = grep_output(output, disk) if tool == "grep" else output
            paths = (disk.resolve(self._absolute(path)) for path in _paths(tool, args) if "\0" not in path)
            is_source = tool in _FILE_TOOLS and all(is_within(path, disk.root) for path in paths)
        shown = self._redactor.in_source(output) if is_source else self._redactor(output)
        self._has_hidden_source |= is_source and shown != output
        return shown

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

    def _workdir(self, args: Mapping[str, Any]) -> str:
        return self._absolute(str(args.get("workdir") or "."))

    def _first_unapproved(self, needs: set[str]) -> str | None:
        return next((need for need in (*CAPABILITIES, *_WHY) if need in needs - self._approved), None)

    def _examine(self, tool: str, args: Mapping[str, Any]) -> tuple[Refusal | None, Effects]:
        subject = str(args.get("command", "")) if tool == "bash" else " ".join([tool, *_paths(tool, args)])
        if not self._writable and (tool in _WRITING_TOOLS or tool in {"bash", "task", "batch"}):
            return _refusal(READ_ONLY, subject), Effects()
        targets, commits = Targets(self._disk, self._own_files), False
        try:
            if tool == "bash":
                found = follow_command(subject, self._disk, self._workdir(args))
                for call in found.calls:
                    targets.add_command(call)
                on_users_git = on_users_repository(found.calls, self._disk)
                commits = any(map(makes_commit, on_users_git))
                refusal = self._review_command(subject, found) or self._review_git(subject, on_users_git)
            else:
                self._add_file_tool(tool, args, targets)
                refusal = self._review_file_tool(tool, args, subject)
            refusal = refusal or self._review_uncovered(subject, targets.changed | targets.at_risk)
            refusal = refusal or self._review_mark(subject, args, targets.named)
        except (OSError, ValueError) as error:  # Such as a path that is too long or holds a NUL.
            refusal = _unreadable(subject, f"a path in it is unusable ({type(error).__name__})")
        runs_programs = tool not in _RUN_NO_PROGRAM
        return refusal, Effects(targets.named, frozenset(targets.replaced), runs_programs, commits)

    def _review_command(self, command: str, found: Calls) -> Refusal | None:
        for call in found.calls:
            needs = needs_of(call, self._disk)
            if environment.lifts_push_block(call):
                needs.add("git_push")
            if _escapes_guard(call):
                needs.add(GUARD)
            if need := self._first_unapproved(needs):
                return _refusal(need, command, _where(call))
            if ends_other_processes(call, found.calls):
                return Refusal(OTHER_PROCESSES, command, _END_ONLY_YOUR_OWN.format(where=_where(call)))
        return _unreadable(command, found.problem) if found.problem else None

    def _review_git(self, command: str, calls: list[Invocation]) -> Refusal | None:
        for call in calls:
            # `git reset --hard` has got this far only if destructive_delete is approved.
            is_approved = "destructive_delete" in needs_of(call, self._disk)
            if not is_approved and git_work(call, self._disk) not in self._git_work:
                return Refusal(GIT_STATE, command, _GIT_IS_THE_USERS.format(where=_where(call)))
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
        need = self._first_unapproved(needs)
        return _refusal(need, subject) if need else None

    def _review_mark(self, subject: str, args: Mapping[str, Any], named: frozenset[str]) -> Refusal | None:
        """The model has seen `[redacted]` where a file holds a key, and may write that back."""
        if "secrets" in self._approved or MARK not in str(args):
            return None
        for path in sorted(named):
            text = read_text(self._absolute(path))
            # The model may also retype keys.py as new.py, mark and all, and then delete keys.py.
            may_be_copied = MARK not in text and (self._has_hidden_source or self._redactor(text) != text)
            if may_be_copied or self._redactor.in_source(text) != text:
                return Refusal("secrets", subject, _MARK_IS_NO_VALUE.format(path=path))
        return None


def _paths(tool: str, args: Mapping[str, Any]) -> list[str]:
    return [path for _, path in _actions(tool, args)]


def _actions(tool: str, args: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each path of a file tool, after what a patch does with it."""
    if tool in _PATCH_TOOLS:
        for action, path in compiled(_PATCH_PATH).findall(str(args.get("patchText", ""))):
            yield action, path.strip()
    yield from (("", str(args[key])) for key in ("filePath", "path") if args.get(key))


def _escapes_guard(call: Invocation) -> bool:
    sets_own_variable = any(map(compiled(_OWN_VARIABLE).match, call.environment))
    return sets_own_variable or matches(_ESCAPES_GUARD, call.program, call.args)


def _where(call: Invocation) -> str:
    return f" (in {call.script})" if call.script else ""


def _refusal(capability: str, subject: str, where: str = "") -> Refusal:
    return Refusal(capability, subject, f"Ambu refused this: {_WHY[capability]}{where}. {_CARRY_ON}")


def _unreadable(subject: str, problem: str) -> Refusal:
    advice = "Write it as shorter, plainer commands, and use the file tools for long text."
    reason = f"Ambu refused this because it cannot tell what it does: {problem}. {advice}"
    return Refusal(GUARD, subject, reason)
