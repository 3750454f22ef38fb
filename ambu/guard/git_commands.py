"""Git's command line: its own options, and the commands that it runs in turn."""

import shlex
from collections.abc import Iterator, Sequence

from ambu.shell.arguments import Arguments, split_arguments
from ambu.shell.invocation import Invocation, Script


def split_git(call: Invocation) -> Arguments:
    """Git's own options, then its subcommand and the rest as operands."""
    return split_arguments(call.args, "-C -c --git-dir --work-tree --namespace --config-env", leading=True)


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
