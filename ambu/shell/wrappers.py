"""Commands that only run another command, and how to find the one inside."""

import shlex
from dataclasses import dataclass, replace

import regex

from ambu.shell.arguments import split_arguments
from ambu.shell.invocation import Invocation, Place, Script, join_path, unknown
from ambu.shell.outputs import found_by

SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"}
SHELL_OPTIONS = "-o -O --rcfile --init-file"
_ASSIGNMENT = regex.compile(r"(?s)(\w+)=(.*)")
_FIND_ACTIONS = {"-exec", "-execdir", "-ok", "-okdir"}


@dataclass(frozen=True)
class Wrapper:
    valued: str = ""
    """Its options that take a value."""
    skip: int = 0
    """How many operands come before the command."""
    chdir: str = ""
    code: str = ""
    """Options whose value is shell code."""
    unless: str = ""
    """Options with which it runs nothing."""
    joins: bool = False
    """Whether it hands its operands to a shell as one line."""
    place: Place | None = None


_UV = (
    "--with --with-requirements --with-editable --python -p --from --extra --group --only-group --package "
    "--project --env-file --index --index-url --spec"
)
_CONTAINER = (
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --entrypoint "
    "--platform --mount -f --file --profile --project-name -n --namespace -c --container --context"
)
_SSH = "-b -c -D -E -F -i -J -L -l -m -O -o -p -R -S -W"

# Each key lists the names, separated by commas, that share one description.
_TABLE = {
    "builtin, busybox, caffeinate, chronic, coproc, corepack, nohup, setsid, unbuffer": Wrapper(),
    "cross-env, bundle exec, pipenv run, poetry run, pdm run, hatch run, rye run, pixi run": Wrapper(),
    "pyenv exec, rbenv exec, asdf exec, composer exec, dotnet tool run, xcrun, winpty": Wrapper(),
    "command": Wrapper(unless="-v -V"),
    "exec": Wrapper("-a"),
    "env": Wrapper("-u --unset", chdir="-C --chdir", code="-S --split-string"),
    "sudo, doas, pkexec": Wrapper("-u -g -p -U --user --group", chdir="-D --chdir", unless="-l"),
    "su, runuser, script, nix-shell": Wrapper("-u -p -s", skip=1, code="-c --command --run"),
    "time": Wrapper("-f -o"),
    "nice, ionice, stdbuf": Wrapper("-n -c -i -o -e"),
    "timeout, gtimeout": Wrapper("-s -k --signal --kill-after", skip=1),
    "flock": Wrapper("-w -E", skip=1, code="-c --command"),
    "taskset, chroot, direnv exec, rustup run, aws-vault exec, faketime": Wrapper(skip=1),
    "strace, ltrace, xvfb-run, sshpass": Wrapper("-e -o -p -s -n"),
    "watch": Wrapper("-n --interval", joins=True),
    "eval": Wrapper(joins=True),
    "xargs, parallel": Wrapper("-a -d -E -I -j -L -n -P -s --max-args --max-procs"),
    "npx, pnpx, bunx, bun x, npm exec, npm x, pnpm exec, pnpm dlx, yarn exec, yarn dlx": Wrapper(
        "-p --package -w --workspace --filter", code="-c --call"
    ),
    "uv run, uvx, uv tool run, pipx run": Wrapper(_UV, chdir="--directory"),
    "conda run, mamba run, micromamba run": Wrapper("-n --name -p --prefix", chdir="--cwd"),
    "dotenv run, dotenvx run, op run, doppler run, infisical run, railway run": Wrapper("-f --env-file"),
    "docker exec, docker run, podman exec, podman run, kubectl exec, oc exec, docker compose exec, "
    "docker compose run, docker-compose exec, docker-compose run": Wrapper(_CONTAINER, 1, place="container"),
    "heroku run": Wrapper("-a --app", joins=True, place="container"),
    "ssh": Wrapper(_SSH, skip=1, joins=True, place="remote"),
}
_WRAPPERS = {tuple(name.split()): wrapper for names, wrapper in _TABLE.items() for name in names.split(", ")}
_BY_PROGRAM = {key[0]: [name for name in _WRAPPERS if name[0] == key[0]] for key in _WRAPPERS}


def unwrap(call: Invocation) -> list[Invocation | Script] | None:
    """What the command runs in its stead, or `None` when it is no wrapper."""
    if call.program in SHELLS:
        return _shell(call)
    if call.program in {"python", "pypy", "py"}:
        return _python_module(call)
    if call.program == "trap" and call.args:
        return [Script(call.args[0])]
    for name in _BY_PROGRAM.get(call.program, ()):
        if inner := _inside(call, name):
            return inner
    return None


def run_by_find(call: Invocation) -> list[Invocation]:
    """What `find` runs through `-exec`."""
    if call.program != "find":
        return []
    actions: list[list[str]] = []
    current: list[str] = []
    for word in call.args:
        if word in _FIND_ACTIONS:
            actions.append(current := [])
        elif word in {";", "+"}:
            current = []
        else:
            current.append(word)
    found = found_by(call.args)
    return [replace(call, argv=_filled(action, "{}", found)) for action in actions if action]


def _inside(call: Invocation, name: tuple[str, ...]) -> list[Invocation | Script]:
    wrapper = _WRAPPERS[name]
    valued = f"{wrapper.valued} {wrapper.chdir} {wrapper.code}"
    rest = call.args
    options: list[tuple[str, str]] = []
    for expected in (*name[1:], *[None] * wrapper.skip):
        given = split_arguments(rest, valued, leading=True)
        if expected and given.operands[:1] != (expected,):
            return []
        rest = given.operands[1:]
        options += given.options
    given = split_arguments(rest, valued, leading=True)
    given, rest = replace(given, options=(*options, *given.options)), given.operands
    if given.has(wrapper.unless):
        return []
    if code := given.values(wrapper.code):
        return [Script(f"{code[0]} {shlex.join(rest)}")]
    if wrapper.joins:
        line = " ".join(rest) or call.stdin
        return [Script(line, place=wrapper.place, shares_shell=call.program == "eval")] if line else []

    environment = dict(call.environment)
    if call.program == "env":
        cleared = given.has("-i --ignore-environment") or rest[:1] == ("-",)
        environment |= dict.fromkeys([*given.values("-u --unset"), *["*"] * cleared])
        rest = rest[rest[:1] == ("-",) :]
    while rest and (assignment := _ASSIGNMENT.fullmatch(rest[0])):
        environment[assignment[1]], rest = assignment[2], rest[1:]
    if not rest:
        return []
    if call.program in {"xargs", "parallel"}:
        items = call.stdin.split() or [unknown()]
        slot = (given.values("-I") or ["{}"])[0]
        rest = _filled(list(rest), slot, items) if slot in " ".join(rest) else (*rest, *items)
    cwd = join_path(call.cwd, (given.values(wrapper.chdir) or ["."])[-1])
    place, elevated = wrapper.place or call.place, call.elevated or call.program in {"sudo", "doas"}
    return [replace(call, argv=rest, cwd=cwd, environment=environment, place=place, elevated=elevated)]


def _filled(words: list[str], slot: str, items: list[str]) -> tuple[str, ...]:
    first = items[0] if items else unknown()
    return tuple(new for word in words for new in (items if word == slot else [word.replace(slot, first)]))


def _shell(call: Invocation) -> list[Invocation | Script] | None:
    given = split_arguments(call.args, SHELL_OPTIONS, leading=True)
    if given.has("-n"):
        return None
    if given.has("-c") and given.operands:
        return [Script(given.operands[0], given.operands[1:])]
    if call.stdin not in {"", unknown()} and (
        given.has("-s") or given.operands in {(), ("-",), ("/dev/stdin",)}
    ):
        return [Script(call.stdin)]
    return None


def _python_module(call: Invocation) -> list[Invocation | Script] | None:
    for index, word in enumerate(call.args):
        if word.startswith("-m"):
            argv = (word[2:], *call.args[index + 1 :]) if word[2:] else call.args[index + 1 :]
            return [replace(call, argv=argv)]
        if word == "-c" or not (word.startswith("-") or call.argv[index] in {"-W", "-X"}):
            break
    return None
