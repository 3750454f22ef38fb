"""Run one command, and leave none of its processes behind.

A program of its own, started by `ambu.process`, so that it still cleans up when Ambu is killed.
Arguments: Ambu's process id, the folder that holds psutil, then the command.
"""

import os
import sys
import time

TYPE_CHECKING = False  # Importing `typing` would be slower still.
if TYPE_CHECKING:
    import signal

    import psutil
else:
    import _signal as signal  # `signal` itself imports `enum`, which doubles the start of every check.

GRACE_SECONDS = 2.0
PARENT_POLL_SECONDS = 0.2
PR_SET_CHILD_SUBREAPER = 36
MARK = f"_AMBU_KEEPER_{os.getpid()}"


def adopt_orphans() -> bool:
    """OpenCode's shell commands detach themselves; Linux can hand them to us when their parent ends."""
    if sys.platform != "linux":
        return False
    import ctypes

    return not ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def session_of(pid: int) -> int | None:
    try:
        return os.getsid(pid)
    except OSError:
        return None


class Sessions:
    """The sessions of the command's processes, for a system that hands us no orphans.

    MARK alone is not enough there: macOS hides the environment of its own programs, such as /bin/zsh.
    """

    def __init__(self) -> None:
        self.ids: set[int | None] = set()
        self._empty: set[int | None] = set()
        # A shell that leaves `sleep 600 &` behind may come and go between two looks, so it can list itself.
        listing = os.environ.pop("_AMBU_SESSIONS", os.devnull)
        self._listing = open(listing)  # noqa: PTH123, SIM115

    def look(self, command: int = 0) -> "list[psutil.Process]":
        """The processes in these sessions, after adding the sessions that they have started."""
        import psutil

        ids = self.ids | set(map(int, self._listing.read().split())) | ({command} if command else set())
        processes = psutil.process_iter(["ppid", "status"])
        everyone = [found for found in processes if found.info["status"] != "zombie"]
        session = {found.pid: session_of(found.pid) for found in everyone}
        started_from = [(session[each.pid], session.get(each.info["ppid"])) for each in everyone]
        while new := {own for own, parents in started_from if own and parents in ids} - ids:
            ids |= new
        # An empty session is forgotten, since its id may be given to a stranger. It must be seen empty twice:
        # during one look, a shell may start a child and end.
        empty = ids - set(session.values())
        self.ids, self._empty = ids - (empty & self._empty) - {None, os.getsid(0)}, empty
        return [found for found in everyone if session[found.pid] in self.ids]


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


def supervise(argv: list[str], parent: int, sessions: Sessions | None) -> int:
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
    if sessions:
        signal.signal(signal.SIGCHLD, lambda *_: None)  # It ends the pause below.
    child = start(argv)
    signal.setitimer(signal.ITIMER_REAL, PARENT_POLL_SECONDS, PARENT_POLL_SECONDS)
    while True:
        if sessions:
            sessions.look(child)
        pid, status = os.waitpid(-1, os.WNOHANG if sessions else 0)
        if pid == child:
            break
        if sessions:
            signal.pause()
    if sessions:
        sessions.ids.add(child)
    child = 0
    signal.setitimer(signal.ITIMER_REAL, 0)
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code


def has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def end_survivors(sessions: Sessions | None) -> None:
    import psutil

    def survivors() -> list[psutil.Process]:
        if not sessions:
            return psutil.Process().children(recursive=True)
        marked = [each for each in psutil.process_iter(["environ"]) if MARK in (each.info["environ"] or ())]
        return list({*marked, *sessions.look()})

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
    sessions = None if adopt_orphans() else Sessions()
    code = supervise(argv, int(parent), sessions)
    if sessions or has_children():
        end_survivors(sessions)
    os._exit(code)


if __name__ == "__main__":
    main()
