"""Commands that could end processes which the agent did not start."""

import os

import psutil

from ambu.guard.rule_matching import matches
from ambu.guard.rules.other_tables import KILLS_BY_NAME
from ambu.process import INSIDE_RUN
from ambu.shell.invocation import Invocation, unknown
from ambu.shell.outputs import SEARCHED_PROCESSES


def ends_other_processes(call: Invocation) -> bool:
    if call.place != "here":
        return False
    if call.program in {"docker", "podman"}:
        return call.args[:1] in {("kill",), ("stop",), ("rm",)} and SEARCHED_PROCESSES in call.args
    if call.program == "pkill" and {"-P", "--parent"} & set(call.args):
        return any(map(_may_be_foreign, call.args[1:]))
    if call.program != "kill":
        return matches(KILLS_BY_NAME, call.program, call.args)
    words = " ".join(call.args).removeprefix("-s ").removeprefix("-n ").split()
    has_signal = bool(words) and call.args[0].startswith("-")
    if has_signal and words[0] in {"-0", "0", "-l", "-L"}:
        return False
    return any(map(_may_be_foreign, words[has_signal:]))


def _may_be_foreign(word: str) -> bool:
    """A value that cannot be told, such as `$!` or a pid file's, is taken for the agent's own."""
    if SEARCHED_PROCESSES in word or word in {"-1", unknown("PPID")}:
        return True
    number = word.removeprefix("-")  # A process group goes by the id of its leader.
    if not number.isdecimal() or not int(number):
        return False
    try:
        process = psutil.Process(int(number))
        # On macOS an orphan is adopted by launchd, and only its environment shows where it came from.
        return os.getpid() not in {parent.pid for parent in process.parents()} and (
            INSIDE_RUN not in process.environ()
        )
    except (psutil.NoSuchProcess, OverflowError):
        return False
    except psutil.Error:
        return True
