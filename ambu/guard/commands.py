"""Which capabilities a shell command needs."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from ambu.capabilities import CAPABILITIES
from ambu.guard.disk import Disk
from ambu.guard.environment import LOCAL_HOST, shows_secret_variables
from ambu.guard.file_effects import file_effects
from ambu.guard.git_commands import repository_folder, run_by_git, split_git
from ambu.guard.inline_code import as_shell, inline_code
from ambu.guard.locations import TEST_WORD, Locations, is_within
from ambu.guard.rule_matching import is_rehearsal, table_capabilities
from ambu.guard.rules import programs
from ambu.guard.scripts import named_capabilities, script_of, scripts_in, scripts_on_disk, tasks_of
from ambu.shell.commands import Trace, trace
from ambu.shell.invocation import Invocation, Script, join_path
from ambu.shell.outputs import output_of
from ambu.shell.wrappers import SHELLS
from ambu.text import compiled

_DESTRUCTIVE_QUERY = r"""(?xim)
    '[^'\n]*+'(*SKIP)(*FAIL)
  | (?<!explain\s+)\b(?:
        drop\s+(?:table|database|schema|keyspace|owned|column|user|role)\b | truncate\s+[\w"`]
      | delete\s+from\s+[\w."`]+\s*(?:;|$|where\s+(?:1\s*=\s*1|true)\b) | flush(?:all|db)\b | detach\s+delete
    )
  | \.drop(?:Database|_database|_all)?\(\s*\) | \.(?:deleteMany|remove)\(\s*(?:\{\s*\})?\s*\)
"""
_DESTRUCTIVE_ORM_CALL = r"\.objects\.all\(\)\.delete\(|\.drop_all\(|\b[A-Z]\w+\.(?:delete|destroy)_all\b"
_OWN_VERBS = {"", "add", "install", "remove", "update", "why", "info", "view", "build", "lint", "dev"}
_GIT_CHANGES_TREE = {"commit", "checkout", "switch", "merge", "rebase", "pull", "apply", "add", "init"}


def command_capabilities(command: str, *, root: str | Path) -> frozenset[str]:
    """The capabilities that a shell command needs when run in `root`, judged from its text alone."""
    locations = Locations(str(Path(root).absolute()))
    calls = follow_command(command, locations, locations.root).calls
    return frozenset(need for call in calls for need in needs_of(call, locations) if need in CAPABILITIES)


def follow_command(command: str, locations: Locations, cwd: str) -> Trace:
    written: dict[str, str] = {}  # One line may write a script and then run it.

    def follow(call: Invocation) -> list[Script]:
        for target in (*call.overwrites, *call.appends):
            path = posixpath.normpath(join_path(call.cwd, target))
            written[path] = f"{written.get(path, '')}\n{output_of(call, locations.root)}".lstrip()
        argv = script_of(call)
        if argv and (text := written.get(posixpath.normpath(join_path(call.cwd, argv[0])))):
            return scripts_in(call, text, name="")
        stored = scripts_on_disk(call, locations) if isinstance(locations, Disk) else ()
        return [*as_shell(inline_code(call)), *run_by_git(call), *stored]

    return trace(command, root=locations.root, cwd=cwd, follow=follow)


def needs_of(call: Invocation, locations: Locations) -> set[str]:
    rehearses = is_rehearsal(call.args) and call.program not in {"echo", "printf"}
    needs = set(_file_needs(call, locations))
    if call.argv and not rehearses:
        needs |= _action_needs(call, locations)
        if shows_secret_variables(call) and not call.script:
            needs.add("secrets")
    if call.place == "remote" and (call.overwrites or call.appends or not _only_looks(call)):
        needs.add("deploy")
    return needs if call.place == "here" else needs - {"global_config"}


def _action_needs(call: Invocation, locations: Locations) -> set[str]:
    args, cwd = call.args, call.cwd
    if call.program == "git":
        args, cwd = split_git(call).operands, repository_folder(call)
    needs = table_capabilities(call.program, args) | named_capabilities(call)
    if call.program in {"yarn", "pnpm", "bun"} and (task := next(iter(tasks_of(call)), "")) not in _OWN_VERBS:
        # Given no script of that name, they run the installed tool.
        needs |= table_capabilities(task, args[args.index(task) + 1 :]) & {"deploy", "destructive_delete"}
    if call.elevated and ("install" in args[:2] or (call.program in SHELLS and call.stdin)):
        needs.add("global_config")
    if (call.environment.get("DOCKER_HOST") or "").startswith("ssh:") and not _only_looks(call):
        needs.add("deploy")
    if call.program == "go" and "GOBIN" in call.environment:
        needs.discard("global_config")
    if _destroys_data(call):
        needs.add("destructive_delete")
    if _is_about_tests(call) or (call.program == "git" and locations.is_scratch(locations.resolve(cwd))):
        needs.discard("destructive_delete")
    if call.program == "git" and args[:1] and args[0] in _GIT_CHANGES_TREE and not call.script:
        needs |= locations.to_write(cwd)
    return needs


def _file_needs(call: Invocation, locations: Locations) -> Iterator[str]:
    effects = file_effects(call)
    (effects.changes if effects.keeps_target else effects.overwrites).append(effects.copy_target)

    def paths(words: list[str]) -> list[str]:
        return [join_path(call.cwd, word) for word in dict.fromkeys(words) if word]

    for path in paths(effects.reads):
        # A project's script may load the project's `.env`; what it prints of it is redacted.
        if not (call.script and is_within(locations.resolve(path), locations.root)):
            yield from locations.to_read(path)
    if effects.uploads:
        yield "deploy"
    if call.place == "container":
        return
    for path in paths(effects.changes):
        yield from locations.to_write(path)
    for path in paths(effects.moves):
        yield from locations.to_move(path)
    for path in paths(effects.overwrites):
        yield from locations.to_write(path) if call.script else locations.to_overwrite(path)
    for path in paths(effects.deletes):
        yield from locations.to_delete(path, recursive=effects.recursive, scripted=bool(call.script))


def _destroys_data(call: Invocation) -> bool:
    texts = [*call.args, call.stdin]
    if call.program in programs.DATABASE_CLIENTS:
        return ":memory:" not in call.args and any(map(compiled(_DESTRUCTIVE_QUERY).search, texts))
    if call.program in programs.HTTP_CLIENTS:
        line = " ".join(call.args)
        is_local_app = compiled(rf"(?:{LOCAL_HOST})(?!:9200)").search(line)
        return bool(compiled(r"(?:^|-X ?|--request[ =])DELETE\b").search(line)) and not is_local_app
    is_console = "shell" in call.args[:2] or "runner" in call.args[:1]
    return is_console and any(map(compiled(_DESTRUCTIVE_ORM_CALL).search, texts))


def _is_about_tests(call: Invocation) -> bool:
    """Test databases and containers are made to be thrown away."""
    if call.program == "git":
        return False
    words = [call.script, *(value or "" for name, value in call.environment.items() if name.endswith("ENV"))]
    if call.program in {"dropdb", "docker", "docker-compose", "rails", "rake", *programs.DATABASE_CLIENTS}:
        words += (word.rpartition("/")[2] for word in call.args if " " not in word)
    return any(map(compiled(TEST_WORD).search, words))


def _only_looks(call: Invocation) -> bool:
    if not call.argv or (call.program in programs.ONLY_LOOK and not file_effects(call).changes):
        return True
    asks = not programs.LOOKING_SUBCOMMANDS.isdisjoint(call.args[:2]) or is_rehearsal(call.args)
    return asks and not (script_of(call) and call.program in programs.INTERPRETERS)
