"""Run one command, and leave none of its processes behind.

A program of its own, started by `ambu.process`, so that it still cleans up when Ambu is killed.
Arguments: Ambu's process id, the folder that holds psutil, then the command.
"""

import ctypes
import os
import signal
import sys
import time

GRACE_SECONDS = 2.0
PARENT_POLL_SECONDS = 0.2
PR_SET_CHILD_SUBREAPER = 36
MARK = f"_AMBU_KEEPER_{os.getpid()}"


def adopt_orphans() -> bool:
    """OpenCode's shell commands detach themselves; Linux can hand them to us when their parent ends."""
    return sys.platform == "linux" and not ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def start(argv: list[str]) -> int:
    if child := os.fork():
        return child
    os.setsid()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(argv[0], argv, {**os.environ, MARK: "1"})
    except OSError as error:
        os.write(2, os.fsencode(f"{argv[0]}: {error.strerror}\n"))
        os._exit(127 if isinstance(error, FileNotFoundError) else 126)


def supervise(argv: list[str], parent: int) -> int:
    """Wait for the command. SIGTERM asks it to stop; SIGHUP, or Ambu's death, kills it."""
    child, kill_at = 0, float("inf")

    def react(number: int, _frame: object) -> None:
        nonlocal kill_at
        if number == signal.SIGHUP or os.getppid() != parent:
            kill_at = 0
        elif number != signal.SIGALRM:
            kill_at = min(kill_at, time.monotonic() + GRACE_SECONDS)
        overdue = time.monotonic() >= kill_at
        if child and (overdue or number != signal.SIGALRM):
            try:  # noqa: SIM105  (contextlib would slow the start of every check)
                os.killpg(child, signal.SIGKILL if overdue else signal.SIGTERM)
            except OSError:
                pass

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGALRM):
        signal.signal(number, react)
    child = start(argv)
    signal.setitimer(signal.ITIMER_REAL, PARENT_POLL_SECONDS, PARENT_POLL_SECONDS)
    while (ended := os.wait())[0] != child:
        pass
    child = 0
    signal.setitimer(signal.ITIMER_REAL, 0)
    code = os.waitstatus_to_exitcode(ended[1])
    return code if code >= 0 else 128 - code


def has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def end_survivors(*, adopted: bool) -> None:
    import psutil

    def survivors() -> list[psutil.Process]:
        if adopted:
            return psutil.Process().children(recursive=True)
        return [found for found in psutil.process_iter(["environ"]) if MARK in (found.info["environ"] or ())]

    # Killed several times over, since a survivor may be starting others.
    for number in (signal.SIGTERM, *[signal.SIGKILL] * 5):
        found = survivors()
        for survivor in found:
            try:
                survivor.send_signal(number)
            except psutil.Error:
                continue
        psutil.wait_procs(found, timeout=GRACE_SECONDS / 4)
        if not found:
            return


def main() -> None:
    parent, libraries, *argv = sys.argv[1:]
    sys.path.append(libraries)
    adopted = adopt_orphans()
    code = supervise(argv, int(parent))
    if not adopted or has_children():
        end_survivors(adopted=adopted)
    os._exit(code)


if __name__ == "__main__":
    main()
