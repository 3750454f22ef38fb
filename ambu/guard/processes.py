"""Commands that could end processes which the agent did not start."""

import os
from collections.abc import Iterator, Sequence

from ambu.guard.rule_matching import matches
from ambu.process import INSIDE_RUN
from ambu.shell.invocation import UNKNOWN, Invocation, join_path, unknown
from ambu.shell.outputs import SEARCHED_PROCESSES
from ambu.text import read_text

# They pick processes by name, port or owner. `kill` is judged by the ids that it is given.
KILLS_BY_NAME = """
pkill|killall|killall5|skill|fkill|kill-port|killport|taskkill !-0 !-l !--help !--version !-V
fuser -k|--kill
tmux kill-server
pm2 kill
pm2 stop|delete all
"""


def ends_other_processes(call: Invocation, whole_line: Sequence[Invocation]) -> bool:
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
    ids = words[has_signal:]
    if any(UNKNOWN in word for word in ids):
        ids += _ids_in_pid_files(whole_line)
    return any(map(_may_be_foreign, ids))


def _ids_in_pid_files(calls: Sequence[Invocation]) -> Iterator[str]:
    """`kill $(cat server.pid)` may end the server that the user started this morning."""
    rewritten = {join_path(call.cwd, word) for call in calls for word in call.overwrites}
    for call in calls:
        for word in (*call.reads, *(call.args if call.program in {"cat", "head"} else ())):
            if (path := join_path(call.cwd, word)) not in rewritten:
                yield from read_text(path, 20).split()[:1]


def _may_be_foreign(word: str) -> bool:
    """A value that cannot be told, such as `$!`, is taken for the agent's own."""
    if SEARCHED_PROCESSES in word or word in {"-1", unknown("PPID")}:
        return True
    number = word.removeprefix("-")  # A process group goes by the id of its leader.
    if not number.isdecimal() or not int(number):
        return False
    import psutil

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
