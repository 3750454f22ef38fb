"""The one way to start a process: bounded, and ended together with everything it started."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from ambu.keeper import session_of

INSIDE_RUN = "_AMBU_INSIDE_RUN"
SESSIONS_FILE = "_AMBU_SESSIONS"  # Names a file where a kept command may list its sessions, one id a line.
KILL_TREE = signal.SIGHUP
READ_SIZE = 1 << 16
POLL_SECONDS = 0.5

Sink = Callable[[bytes], object]
Stream = int | IO[Any] | None


def kept(argv: Sequence[str]) -> list[str]:
    """`argv` under a keeper, which ends the whole tree on SIGTERM (with a grace period) or KILL_TREE."""
    psutil = find_spec("psutil")
    assert psutil and psutil.origin
    keeper, libraries = Path(__file__).with_name("keeper.py"), Path(psutil.origin).parents[1]
    return [sys.executable, "-I", "-S", str(keeper), str(os.getpid()), str(libraries), *argv]


def has_orphans(keeper: int, *, mark: str, sessions: Path) -> bool:
    """Whether the kept command has left processes behind. Off Linux: in `sessions`, or with `mark` set."""
    with suppress(OSError):  # Most Linux kernels list them here. psutil would read every process's entry.
        return len(Path(f"/proc/{keeper}/task/{keeper}/children").read_text().split()) > 1
    import psutil

    if sys.platform != "linux":
        listed = set(map(int, sessions.read_text().split()))
        return any(
            mark in (found.info["environ"] or ()) or session_of(found.pid) in listed
            for found in psutil.process_iter(["environ"])
        )
    try:
        return len(psutil.Process(keeper).children()) > 1
    except psutil.Error:
        return False


@contextmanager
def spawn(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    stdin: Stream = subprocess.DEVNULL,
    stdout: Stream = subprocess.PIPE,
    stderr: Stream = subprocess.PIPE,
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a command; when the block is left, none of its processes is running."""
    with subprocess.Popen(
        kept(argv),
        cwd=cwd,
        env={**env, "PWD": str(cwd), INSIDE_RUN: "1"},
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        start_new_session=True,
    ) as keeper:
        try:
            yield keeper
        finally:
            keeper.terminate()
            keeper.wait()


def run(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    stdout: Sink,
    stderr: Sink,
    give_up: Callable[[], bool] = lambda: False,
) -> int | None:
    """Run a command on pipes, passing its output on as it comes. None means that it was cut off."""
    deadline, timed_out, reads = time.monotonic() + timeout, False, 0
    with spawn(argv, cwd=cwd, env=env) as keeper, selectors.DefaultSelector() as pipes:
        assert keeper.stdout and keeper.stderr
        pipes.register(keeper.stdout, selectors.EVENT_READ, stdout)
        pipes.register(keeper.stderr, selectors.EVENT_READ, stderr)
        while pipes.get_map():
            if not timed_out and (give_up() or time.monotonic() >= deadline):
                timed_out = True
                keeper.terminate()
            patience = POLL_SECONDS if timed_out else min(POLL_SECONDS, deadline - time.monotonic())
            ready = pipes.select(patience)
            for pipe, _ in ready:
                if chunk := os.read(pipe.fd, READ_SIZE):
                    pipe.data(chunk)
                else:
                    pipes.unregister(pipe.fd)
            # pytest prints a dot for each test. Waking for each of 20,000 would cost half a second.
            if ready and (reads := reads + 1) > 200 and 0 < len(chunk) < 100:
                time.sleep(0.01)
            # A daemon outside the tree may hold the pipes open for ever.
            if not ready and keeper.poll() is not None:
                break
        code = keeper.wait()
    return None if timed_out else code
