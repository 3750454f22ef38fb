"""Which capabilities a shell command needs."""

import posixpath
from collections.abc import Iterator
from pathlib import Path

from ambu.capabilities import CAPABILITIES
from ambu.guard.file_effects import file_effects
from ambu.guard.git_commands import repository_folder, run_by_git, subcommand_of
from ambu.guard.inline_code import as_shell, inline_code
from ambu.guard.locations import TEST_WORD, Disk, Locations, is_within
from ambu.guard.rule_matching import does_nothing, table_capabilities
from ambu.guard.rules import programs
from ambu.guard.scripts import named_capabilities, script_of, scripts_in, scripts_on_disk, tasks_of
from ambu.guard.secret_values import is_secret_name
from ambu.shell.arguments import split_arguments
from ambu.shell.commands import Calls, trace
from ambu.shell.invocation import UNKNOWN_VALUE, Invocation, Script, join_path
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
_LOCAL_HOST = r"localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]"
_NAMES_ONLY = r"print \$1\b|s/=\.\*/"
_PRINTERS = {"echo", "printf", "cat", "tee", "base64", "xxd"}
_CONNECTION = r"(?:DATABASE|DB|POSTGRES|MONGO|MONGODB|REDIS)_UR[LI]$"
# `env | grep` for one of these, or for anything at all, may show a secret.
_SECRET_SEARCH = r"""(?xi)
    key|token|secret|pass|cred|auth|api|aws|azure|gcp|google|openai|anthropic|github|gitlab|stripe|slack|twilio
  | database|db_|^\W*$
"""


def command_capabilities(command: str, *, root: str | Path) -> frozenset[str]:
    """The capabilities that a shell command needs when run in `root`, judged from its text alone."""
    locations = Locations(str(Path(root).absolute()))
    calls = follow_command(command, locations, locations.root).calls
    return frozenset(need for call in calls for need in needs_of(call, locations) if need in CAPABILITIES)


def follow_command(command: str, locations: Locations, cwd: str) -> Calls:
    """All that a command line runs, through scripts, tasks and inline code."""
    written: dict[str, str] = {}  # For `echo "git push" > up.sh && sh up.sh`

    def follow(call: Invocation) -> list[Script]:
        for target in (*call.overwrites, *call.appends):
            path = posixpath.normpath(join_path(call.cwd, target))
            written[path] = f"{written.get(path, '')}\n{output_of(call, locations.root)}".lstrip()
        argv = script_of(call)
        if argv and (text := written.get(posixpath.normpath(join_path(call.cwd, argv[0])))):
            return scripts_in(call, text, name="")
        stored = scripts_on_disk(call, locations) if isinstance(locations, Disk) else ()
        return [*as_shell(inline_code(call)), *run_by_git(call, locations), *stored]

    return trace(command, root=locations.root, cwd=cwd, follow=follow)


def needs_of(call: Invocation, locations: Locations) -> set[str]:
    """The capabilities that one simple command needs, and the reasons to refuse it that are none."""
    needs = set(_file_needs(call, locations))
    if call.argv and (call.program in {"echo", "printf"} or not does_nothing(call.args)):
        needs |= _action_needs(call, locations)
        if _shows_secret_variables(call) and not call.script:
            needs.add("secrets")
    if call.place == "remote" and (call.overwrites or call.appends or not _only_looks(call)):
        needs.add("deploy")
    return needs if call.place == "here" else needs - {"global_config"}


def _action_needs(call: Invocation, locations: Locations) -> set[str]:
    args = subcommand_of(call)
    needs = table_capabilities(call.program, args) | named_capabilities(call)
    if call.program in {"yarn", "pnpm", "bun"} and (task := next(iter(tasks_of(call)), "")) not in _OWN_VERBS:
        # `yarn vercel --prod` runs the installed tool, if no script has that name.
        needs |= table_capabilities(task, args[args.index(task) + 1 :]) & {"deploy", "destructive_delete"}
    if call.elevated and ("install" in args[:2] or (call.program in SHELLS and call.stdin)):
        needs.add("global_config")
    if (call.environment.get("DOCKER_HOST") or "").startswith("ssh:") and not _only_looks(call):
        needs.add("deploy")
    if call.program == "go" and "GOBIN" in call.environment:
        needs.discard("global_config")
    if _destroys_data(call):
        needs.add("destructive_delete")
    if call.program == "git":
        folder = repository_folder(call)
        if locations.is_scratch(locations.resolve(folder)):
            needs.discard("destructive_delete")
        if not (call.script or _GIT_CHANGES_TREE.isdisjoint(args[:1])):
            needs |= locations.to_write(folder)
    elif _is_about_tests(call):
        needs.discard("destructive_delete")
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
        yield from locations.to_delete(path, recursive=effects.recursive, by_script=bool(call.script))


def _destroys_data(call: Invocation) -> bool:
    texts = [*call.args, call.stdin]
    if call.program in programs.DATABASE_CLIENTS:
        return ":memory:" not in call.args and any(map(compiled(_DESTRUCTIVE_QUERY).search, texts))
    if call.program in programs.HTTP_CLIENTS:
        line = " ".join(call.args)
        # Port 9200 is Elasticsearch, where DELETE drops an index.
        is_local_app = compiled(rf"(?:{_LOCAL_HOST})(?!:9200)").search(line)
        return bool(compiled(r"(?:^|-X ?|--request[ =])DELETE\b").search(line)) and not is_local_app
    is_console = "shell" in call.args[:2] or "runner" in call.args[:1]
    return is_console and any(map(compiled(_DESTRUCTIVE_ORM_CALL).search, texts))


def _is_about_tests(call: Invocation) -> bool:
    """Test databases and containers are made to be thrown away."""
    words = [call.script, *(value or "" for name, value in call.environment.items() if name.endswith("ENV"))]
    if call.program in {"dropdb", "docker", "docker-compose", "rails", "rake", *programs.DATABASE_CLIENTS}:
        words += (word.rpartition("/")[2] for word in call.args if " " not in word)
    return any(map(compiled(TEST_WORD).search, words))


def _only_looks(call: Invocation) -> bool:
    if not call.argv or (call.program in programs.ONLY_LOOK and not file_effects(call).changes):
        return True
    asks = not programs.LOOKING_SUBCOMMANDS.isdisjoint(call.args[:2]) or does_nothing(call.args)
    return asks and not (script_of(call) and call.program in programs.INTERPRETERS)


def _shows_secret_variables(call: Invocation) -> bool:
    given = split_arguments(call.args)
    if _lists_variables(call):
        return not _is_narrowed(call.piped_to)
    if call.program == "printenv" or (call.program in {"declare", "typeset"} and given.has("-p")):
        return any(map(_holds_secret, given.operands)) and "/dev/null" not in call.overwrites
    text = " ".join(call.args)
    if call.program in _PRINTERS:
        is_shown = call.piped_to is None or call.piped_to.program != "wc"
        return is_shown and any(map(_holds_secret, UNKNOWN_VALUE.findall(f"{text} {call.stdin}")))
    is_sent = call.program in programs.HTTP_CLIENTS and not compiled(_LOCAL_HOST).search(text)
    return is_sent and any(map(is_secret_name, UNKNOWN_VALUE.findall(text)))


def _holds_secret(name: str) -> bool:
    return name.isupper() and (is_secret_name(name) or bool(compiled(_CONNECTION).search(name)))


def _lists_variables(call: Invocation) -> bool:
    if call.program in {"env", "printenv", "export", "declare", "typeset"}:
        given = split_arguments(call.args)
        return not given.operands and not given.has("-f -F -i")
    return call.program == "set" and not call.args


def _is_narrowed(reader: Invocation | None) -> bool:
    """Whether the rest of the pipeline keeps only names, a count, or variables of a harmless kind."""
    while reader is not None:
        given = split_arguments(reader.args, "-f -d -F" if reader.program in {"cut", "awk"} else "")
        if reader.program == "wc" or (reader.program == "cut" and given.values("-f") == ["1"]):
            return True
        if reader.program in programs.SEARCHERS and not given.has("-v"):
            if given.has("-c -q") or not any(map(compiled(_SECRET_SEARCH).search, given.operands)):
                return True
        elif reader.program in {"awk", "sed"} and any(map(compiled(_NAMES_ONLY).search, reader.args)):
            return True
        reader = reader.piped_to
    return False
