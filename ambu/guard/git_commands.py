"""Git's command line: which repository it changes and how, and the commands that it runs in turn."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence

from ambu.guard.disk import Disk
from ambu.guard.locations import is_within
from ambu.guard.rule_matching import is_rehearsal, matches
from ambu.guard.rules.other_tables import DISCARDS_WORK, GIT_WORK
from ambu.shell.arguments import Arguments, split_arguments
from ambu.shell.invocation import UNKNOWN, Invocation, Script, join_path


def split_git(call: Invocation) -> Arguments:
    """Git's own options, then its subcommand and the rest as operands."""
    return split_arguments(call.args, "-C -c --git-dir --work-tree --namespace --config-env", leading=True)


def repository_folder(call: Invocation) -> str:
    """The folder in which git looks for its repository."""
    git = split_git(call)
    stores = [*git.values("--git-dir"), *filter(None, [call.environment.get("GIT_DIR")])]
    folder = call.cwd
    for step in (*git.values("-C"), *(store.removesuffix(".git") for store in stores[:1])):
        folder = join_path(folder, step)
    return posixpath.normpath(folder)


def on_users_repository(calls: Sequence[Invocation], disk: Disk) -> list[Invocation]:
    """The calls that change the state of a repository, unless that is a scratch one."""
    chosen: list[Invocation] = []
    made: list[str] = []
    for call in calls:
        new = _repository_made_by(call)
        if new and not is_within(disk.root, disk.resolve(new)) and not disk.exists(f"{new}/.git"):
            made.append(new)
        if call.place != "here" or not git_work(call, disk):
            continue
        folder = repository_folder(call)
        # A test script that says `cd "$WORK"` is in a repository of its own.
        if any(is_within(folder, new) for new in made) or (call.script and UNKNOWN in folder):
            continue
        real = disk.root if UNKNOWN in folder else disk.resolve(folder)
        if not (disk.is_scratch(real) or disk.is_new_repository(real)):
            chosen.append(call)
    return chosen


def _repository_made_by(call: Invocation) -> str | None:
    operands = split_git(call).operands if call.program == "git" else ()
    if operands[:1] not in {("init",), ("clone",)}:
        return None
    given = split_arguments(operands[1:], "-b --branch --initial-branch --depth -c -o --template").operands
    if operands[0] == "clone" and len(given) == 1:
        given = (posixpath.basename(given[0].rstrip("/")).removesuffix(".git"),)
    return posixpath.normpath(join_path(repository_folder(call), given[-1] if given else "."))


def git_work(call: Invocation, disk: Disk) -> str | None:
    """The key of `GIT_WORK` that the command falls under, "discard", or None if it leaves git as it is."""
    args = split_git(call).operands if call.program == "git" else call.args
    if not args or is_rehearsal(args):
        return None
    work = next((name for name in reversed(GIT_WORK) if matches(GIT_WORK[name], call.program, args)), None)
    if work != "merge" and (matches(DISCARDS_WORK, call.program, args) or _restores_by_hand(call, args)):
        return "discard"
    if call.program != "git" or work == "merge" or args[0] not in {"checkout", "reset"}:
        return work
    # These two take branches and files alike.
    given = split_arguments(args[1:], "-b -B --orphan")
    first = given.operands[0] if given.operands else "HEAD"
    has_files = "--" in args[:-1] or len(given.operands) > 1 or "*" in first or given.has("-p --patch")
    has_files |= disk.exists(join_path(repository_folder(call), first))
    if args[0] == "checkout":
        return "discard" if has_files else work
    return work if has_files or first == "HEAD" else "merge"


def _restores_by_hand(call: Invocation, args: Sequence[str]) -> bool:
    """As in `git show HEAD:a.py > a.py` and `git diff | patch -R`, which a model tries after a refusal."""
    if call.program == "git" and args[0] in {"show", "cat-file"}:
        shown = {posixpath.normpath(word.partition(":")[2]) for word in args if ":" in word}
        return not shown.isdisjoint(map(posixpath.normpath, call.overwrites))
    reader = call.piped_to if call.program == "git" and args[0] == "diff" else None
    return reader is not None and matches("patch -R|--reverse", reader.program, reader.args)


def makes_commit(call: Invocation) -> bool:
    args = split_git(call).operands if call.program == "git" else ()
    commits = args[:1] and args[0] in {"commit", "merge", "rebase", "cherry-pick", "revert", "pull", "am"}
    return bool(commits) and not is_rehearsal(args) and {"--abort", "--no-commit"}.isdisjoint(args)


def alias_script(value: str, args: Sequence[str]) -> Script:
    command = value[1:] if value.startswith("!") else f"git {value}"
    return Script(f"{command} {shlex.join(args)}", is_guess=True)


def run_by_git(call: Invocation) -> Iterator[Script]:
    """Aliases given with `-c`, and the commands of `rebase --exec`, `bisect run` and `submodule foreach`."""
    if call.program != "git" or not (git := split_git(call)).operands:
        return
    subcommand, *rest = git.operands
    for name, _, value in (setting.partition("=") for setting in git.values("-c")):
        if name == f"alias.{subcommand}":
            yield alias_script(value, rest)
    if subcommand == "rebase":
        yield from map(Script, split_arguments(rest, "-x --exec").values("-x --exec"))
    if git.operands[:2] in {("submodule", "foreach"), ("bisect", "run")}:
        yield Script(" ".join(split_arguments(rest[1:], leading=True).operands), is_guess=True)
    if subcommand == "config":
        # An alias is judged when it is defined, since the same command line may go on to use it.
        operands = [word for word in split_arguments(rest).operands if word != "set"]
        if len(operands) == 2 and operands[0].startswith("alias."):
            yield alias_script(operands[1], ())
