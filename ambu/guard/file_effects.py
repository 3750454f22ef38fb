"""Which files a command reads, writes and deletes."""

import posixpath
from dataclasses import dataclass, field

from ambu.guard.git_commands import subcommand_of
from ambu.guard.rule_matching import is_dry_run
from ambu.guard.rules import programs
from ambu.shell.arguments import split_arguments
from ambu.shell.invocation import Invocation
from ambu.shell.outputs import found_by
from ambu.text import compiled

_REMOTE_PATH = r"[^/\s]+:"
_COPY_OPTIONS = {
    "rsync": "-e --exclude --include --filter --exclude-from --rsh",
    "scp": "-i -P -o -F -J",
    "install": "-m -o -g -t --target-directory",
}
_WRITING_QUERY = r"(?i)\b(?:insert|update|delete|drop|alter|create|vacuum)\b"
_GIT_SHOWS_FILES = {"show", "diff", "blame", "cat-file", "grep"}


@dataclass
class FileEffects:
    """Paths as the command was given them."""

    reads: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    overwrites: list[str] = field(default_factory=list)
    deletes: list[str] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)
    copies: list[str] = field(default_factory=list)
    """What is copied or moved to `copy_target`, which may be a folder."""
    copy_target: str = ""
    keeps_target: bool = False
    recursive: bool = False
    uploads: bool = False


def file_effects(call: Invocation) -> FileEffects:
    effects = FileEffects(list(call.reads), list(call.appends), list(call.overwrites))
    program = call.program
    if is_dry_run(call.args):
        return effects
    if program in programs.READERS:
        _reader(call, effects)
    if program in programs.COPIERS:
        _copier(call, effects)
    if program in programs.MODIFIERS:
        given = split_arguments(call.args, programs.MODIFIERS[program])
        overwrites = program == "tee" and not given.has("-a --append")
        first = 1 if program in {"chmod", "chown", "chgrp"} and not given.options else 0
        files = given.operands[:1] if program == "patch" else given.operands[first:]
        (effects.overwrites if overwrites else effects.changes).extend(files)
        if program == "truncate":
            effects.deletes += (path for path in given.operands if not path.startswith("/"))
    if program in programs.REMOVERS:
        given = split_arguments(call.args, "-n" if program == "shred" else "")
        effects.deletes += given.operands
        effects.recursive = given.has("-r -R --recursive") or program in {"rimraf", "del-cli"}
    if options := programs.OUTPUT_OPTIONS.get(program):
        given = split_arguments(call.args, options)
        if not (program == "ssh-keygen" and given.has("-l -y")):
            effects.changes += given.values(options)
    if program in programs.HTTP_CLIENTS:
        effects.reads += (word.rpartition("@")[2] for word in call.args if "@" in word and "://" not in word)
        uploads = "-T --upload-file --post-file"
        effects.reads += split_arguments(call.args, uploads).values(uploads)
    _other_program(call, effects)
    return effects


def _reader(call: Invocation, effects: FileEffects) -> None:
    valued, gives_pattern = programs.PATTERN_FIRST.get(call.program, ("--exclude -x", ""))
    args = [word for word in call.args if word or call.program != "sed"]  # As in BSD's `sed -i ''`.
    given = split_arguments(args, f"{valued} {gives_pattern}")
    files = given.operands[1:] if gives_pattern and not given.has(gives_pattern) else given.operands
    if call.program in programs.SEARCHERS:
        if given.has("-q -l -L -c --quiet --count --files --files-with-matches"):
            return
        effects.reads += (glob for glob in given.values("--include -g --glob") if not glob.startswith("!"))
    if gives_pattern and call.program not in programs.SEARCHERS and given.has("-i --in-place --inplace"):
        effects.changes += files
    else:
        effects.reads += files


def _copier(call: Invocation, effects: FileEffects) -> None:
    given = split_arguments(call.args, _COPY_OPTIONS.get(call.program, "-t --target-directory"))
    paths = [*given.operands, *given.values("--target-directory" + " -t" * (call.program != "rsync"))]
    if not paths:
        return
    *sources, target = paths
    # `cp .env .env.bak` shows nothing, and the guard knows the copy by its name too.
    effects.reads += (source for source in sources if not _stays_an_env_file(source, target))
    if call.program in {"rsync", "scp"} and compiled(_REMOTE_PATH).match(target):
        effects.uploads = not given.has("-n")
        return
    effects.copies, effects.copy_target = sources, target
    effects.keeps_target = given.has("-n --no-clobber -i") or call.program == "ln"
    if call.program == "mv":
        (effects.deletes if target == "/dev/null" else effects.moves).extend(sources)
        effects.recursive = True
    if any(name.startswith("--delete") for name, _ in given.options) and not given.has("-n"):
        effects.deletes.append(target)
        effects.recursive = True


def _stays_an_env_file(source: str, target: str) -> bool:
    is_nearby = not target.startswith(("/", "..")) and ":" not in target and not source.startswith("/")
    return is_nearby and posixpath.basename(target).startswith(".env")


def _other_program(call: Invocation, effects: FileEffects) -> None:
    match call.program:
        case "find" if "-delete" in call.args:
            effects.deletes += found_by(call.args)
        case "dd":
            effects.reads += (word[3:] for word in call.args if word.startswith("if="))
            effects.overwrites += (word[3:] for word in call.args if word.startswith("of="))
        case "tar" if call.args:
            options = "-" + call.args[0].removeprefix("-")  # As in `tar xf`
            given = split_arguments((options, *call.args[1:]), "-C --directory -f")
            if given.has("-x --extract"):
                effects.changes += given.values("-C --directory") or ["."]
            elif given.has("-c --create"):
                effects.changes += given.values("-f --file")
        case "openssl" if call.args[:1] in {("rsa",), ("pkey",), ("ec",), ("pkcs12",), ("base64",)}:
            given = split_arguments(call.args, "-in")
            effects.reads += [] if "-pubout" in call.args or "-check" in call.args else given.values("-in")
        case "gh" if call.args[:2] == ("gist", "create"):
            effects.reads += call.args[2:]
        case "sqlite3" | "duckdb" if compiled(_WRITING_QUERY).search(" ".join([*call.args[1:], call.stdin])):
            effects.changes += split_arguments(call.args).operands[:1]
        case "git":
            _git(subcommand_of(call), effects)


def _git(args: tuple[str, ...], effects: FileEffects) -> None:
    subcommand = args[0] if args else ""
    given = split_arguments(args[1:], "-f --file -e -S -G -b --branch --depth")
    if subcommand in _GIT_SHOWS_FILES or (subcommand == "log" and given.has("-p --patch")):
        paths = given.operands[subcommand == "grep" and not given.has("-e") :]
        if not given.has("--stat --name-only --name-status -l"):
            effects.reads += (path.rpartition(":")[2] for path in paths if not path.startswith(":"))
    elif subcommand in {"rm", "mv"} and not given.has("--cached -n"):
        effects.moves += given.operands[: -1 if subcommand == "mv" else None]
        effects.recursive = True
        if subcommand == "mv" and given.operands:
            effects.copies, effects.copy_target = list(effects.moves), given.operands[-1]
    elif subcommand == "clone":
        effects.changes += given.operands[1:2]
    elif subcommand == "config":
        verb = given.operands[0] if given.operands else ""
        only_reads = verb in {"get", "list"} or any(name.startswith("--get") for name, _ in given.options)
        edits = given.has("--unset --unset-all --remove-section -e --edit") or verb == "edit"
        if edits or (len(given.operands) > 1 and not only_reads):
            is_global = given.has("--global --system")
            effects.changes += ["/etc/gitconfig"] if is_global else given.values("-f --file")
