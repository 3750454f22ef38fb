"""Read a command line. A mistake is one line."""

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from ambu.cli.commands import COMMANDS
from ambu.errors import AmbuError, unknown

WORDS_TAKEN = {"": 0, "[ID]": 1}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise AmbuError(f"{message[:1].upper()}{message[1:]}. See `{self.prog} --help`.")


def parse(argv: Sequence[str]) -> tuple[str, dict[str, Any]]:
    name, *rest = argv or ["--help"]
    if name in ("-h", "--help", "help"):
        if rest:
            return parse([rest[0], "--help"])
        print(_overview())
        raise SystemExit(0)
    name = "version" if name in ("--version", "-V") else name
    if name.startswith("-"):
        raise AmbuError(f"The command comes before {name}. See `agentctl --help`.")
    if name not in COMMANDS:
        raise unknown("command", name, COMMANDS)
    command = COMMANDS[name]
    split = rest.index("--") if "--" in rest else len(rest)
    known, others = _parser(name).parse_known_args(rest[:split])
    for word in others:
        if word.startswith("-") and word != "-" and not any(map(str.isspace, word.partition("=")[0])):
            raise unknown("flag", word.partition("=")[0], (flag.option for flag in command.flags))
    words = [*others, *rest[split + 1 :]]
    if extra := words[WORDS_TAKEN.get(command.words, len(words)) :]:
        raise AmbuError(f"Unexpected argument {extra[0]!r}. See `agentctl {name} --help`.")
    return name, {**vars(known), "words": words}


def _parser(name: str) -> _Parser:
    command = COMMANDS[name]
    parser = _Parser(
        prog=f"agentctl {name}",
        usage=f"%(prog)s {command.words} [flags]".replace("  ", " "),
        description=command.summary,
        epilog=f"Example:\n  agentctl {command.example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    for flag in command.flags:
        if flag.metavar is None:
            parser.add_argument(flag.option, action="store_true", help=flag.help)
        elif flag.repeatable:
            parser.add_argument(
                flag.option, action="append", metavar=flag.metavar, help=f"{flag.help}. Repeatable"
            )
        else:
            parser.add_argument(flag.option, metavar=flag.metavar, help=flag.help)
    return parser


def _overview() -> str:
    lines = [f"  {name:<10}{command.summary}" for name, command in COMMANDS.items()]
    return "\n".join(
        [
            "usage: agentctl COMMAND [flags]\n",
            "A bounded, check-driven repair loop around OpenCode.\n",
            *lines,
            f"\nExample:\n  agentctl {COMMANDS['do'].example}\n",
            "`agentctl COMMAND --help` lists a command's flags.",
        ]
    )
