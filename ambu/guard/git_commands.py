"""Git's command line: which repository it changes and how, and the commands that it runs in turn."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from ambu.guard.locations import Disk, Locations, is_within
from ambu.guard.rule_matching import does_nothing, matches
from ambu.shell.arguments import Arguments, split_arguments
from ambu.shell.invocation import UNKNOWN, Invocation, Script, join_path
from ambu.workspace.git import ask_line

# Commands that move HEAD or a branch, or touch the stash or the index, by what a prompt must ask for.
GIT_WORK = {
    "commit": """
git commit
git add|stage|rm|mv|update-index|read-tree !-n !--refresh
git apply --index|--cached|-3|--3way !--check
git restore --staged|-S
git reset
npm|pnpm version * !--no-git-tag-version !--git-tag-version=false
""",
    "branch": """
git switch|checkout
git branch * !-l !--list !--*contains !--*merged !--points-at !--format !--sort
git tag * !-l !--list !--*contains !--*merged !--points-at !--format !--sort !-n !-v
git bisect !log !view !visualize !terms
git worktree add !-d !--detach
git update-ref
git symbolic-ref * * !--short
git fetch * *:* !*:refs/remotes/*
gh|glab pr|mr checkout
""",
    "merge": """
git merge|rebase|cherry-pick|revert|pull|am|mergetool !--show-current-patch
git checkout|restore --ours|--theirs
""",
    "stash": """
git stash !list !show !create
git stash push|save
""",
}
DISCARDS_WORK = """
git restore !--staged !-S
git restore --worktree|-W
git apply -R|--reverse !--check
git checkout-index -f|--force
git sparse-checkout set|init|add|reapply
"""
# An alias cannot hide a command of git's own, so for these none is looked up.
_EVERYDAY = {"status", "diff", "log", "show", "grep", "blame", "ls-files", "rev-parse", "add", "commit"}
_COMMITTING = {"commit", "merge", "rebase", "cherry-pick", "revert", "pull", "am"}


def _split_git(call: Invocation) -> Arguments:
    """Git's own options, then its subcommand and the rest as operands."""
    return split_arguments(call.args, "-C -c --git-dir --work-tree --namespace --config-env", leading=True)


def subcommand_of(call: Invocation) -> tuple[str, ...]:
    """A command's arguments. For git, without its own options: `git -C src add .` gives `add .`."""
    return _split_git(call).operands if call.program == "git" else call.args


def repository_folder(call: Invocation) -> str:
    """The folder in which git looks for its repository."""
    git = _split_git(call)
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
    operands = subcommand_of(call)
    if call.program != "git" or operands[:1] not in {("init",), ("clone",)}:
        return None
    given = split_arguments(operands[1:], "-b --branch --initial-branch --depth -c -o --template").operands
    if operands[0] == "clone" and len(given) == 1:
        given = (posixpath.basename(given[0].rstrip("/")).removesuffix(".git"),)
    return posixpath.normpath(join_path(repository_folder(call), given[-1] if given else "."))


def git_work(call: Invocation, disk: Disk) -> str | None:
    """The key of `GIT_WORK` that the command falls under, "discard", or None if it leaves git as it is."""
    args = subcommand_of(call)
    if not args or does_nothing(args):
        return None
    work = next((name for name in reversed(GIT_WORK) if matches(GIT_WORK[name], call.program, args)), None)
    if work != "merge" and (matches(DISCARDS_WORK, call.program, args) or _restores_by_hand(call, args)):
        return "discard"
    if call.program != "git" or work == "merge" or args[0] not in {"checkout", "reset"}:
        return work
    # `git checkout main` switches branch, but `git checkout a.py` discards work.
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
    args = subcommand_of(call)
    commits = call.program == "git" and not _COMMITTING.isdisjoint(args[:1])
    return commits and not does_nothing(args) and {"--abort", "--no-commit"}.isdisjoint(args)


def _alias_script(value: str, args: Sequence[str]) -> Script:
    command = value[1:] if value.startswith("!") else f"git {value}"
    return Script(f"{command} {shlex.join(args)}", is_guess=True)


def run_by_git(call: Invocation, locations: Locations) -> Iterator[Script]:
    """Aliases, and the commands of `rebase --exec`, `bisect run` and `submodule foreach`."""
    if call.program != "git" or not (git := _split_git(call)).operands:
        return
    subcommand, *rest = git.operands
    may_be_alias = isinstance(locations, Disk) and call.place == "here" and subcommand not in _EVERYDAY
    if may_be_alias and (alias := ask_line(Path(locations.root), "config", "--get", f"alias.{subcommand}")):
        yield _alias_script(alias, rest)
    for name, _, value in (setting.partition("=") for setting in git.values("-c")):
        if name == f"alias.{subcommand}":
            yield _alias_script(value, rest)
    if subcommand == "rebase":
        yield from map(Script, split_arguments(rest, "-x --exec").values("-x --exec"))
    if git.operands[:2] in {("submodule", "foreach"), ("bisect", "run")}:
        yield Script(" ".join(split_arguments(rest[1:], leading=True).operands), is_guess=True)
    if subcommand == "config":
        # An alias is judged when it is defined, since the same command line may go on to use it.
        operands = [word for word in split_arguments(rest).operands if word != "set"]
        if len(operands) == 2 and operands[0].startswith("alias."):
            yield _alias_script(operands[1], ())
