"""The agent's shell: run the user's real one, and pass on the end of its output when it exits.

A program of its own, which OpenCode starts for each command. Left to itself, OpenCode waits for a background
process to close its output, and at times saves a second copy of long output whose name it tells nobody.
Arguments: the file of session ids, the stem for saved output, the most bytes and lines to show, the command.
"""

import os
import select
import sys
import time

TYPE_CHECKING = False  # Importing `typing` would be slower still.
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal  # `signal` itself imports `enum`, which doubles the start of every command.

READ_SIZE = 1 << 16
POLL_SECONDS = 0.05
GRACE_SECONDS = 2
# `cmd > >(tee log)` prints its last lines just after the shell has ended.
LINGER_SECONDS = 0.3
STILL_RUNNING = b"\n[A background process is still running. To see what it prints, redirect it to a file.]\n"


class Output:
    """Holds the end of the output. When that is no longer all of it, all of it goes to a file."""

    def __init__(self, file: str, max_bytes: int, max_lines: int) -> None:
        self._file, self._max_bytes, self._max_lines = file, max_bytes, max_lines
        self._tail, self._saved = b"", 0

    def add(self, chunk: bytes) -> None:
        self._tail += chunk
        is_long = len(self._tail) > self._max_bytes or self._tail.count(b"\n") > self._max_lines
        if is_long and not self._saved:
            os.makedirs(os.path.dirname(self._file), exist_ok=True)
            self._saved = os.open(self._file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            chunk = self._tail
        if self._saved:
            os.write(self._saved, chunk)
            self._tail = self._tail[-self._max_bytes :]

    def shown(self) -> bytes:
        if not self._saved:
            return self._tail
        # Without the first line or word, which may be half of a key that redaction would then not know.
        tail = self._tail.partition(b"\n")[2] or self._tail.partition(b" ")[2]
        lines = tail.split(b"\n")[-self._max_lines :]
        note = b"...output truncated...\n\nFull output saved to: " + os.fsencode(self._file)
        return b"\n".join([note, b"", *lines])


def follow(shell: int, pipe: int, output: Output) -> tuple[int, bool]:
    """The shell's exit status, and whether another process still holds its output open."""
    status, give_up_at = None, float("inf")
    while time.monotonic() < give_up_at:
        if select.select([pipe], [], [], POLL_SECONDS)[0]:
            if not (chunk := os.read(pipe, READ_SIZE)):
                return os.waitpid(shell, 0)[1] if status is None else status, False
            output.add(chunk)
        if status is None and (ended := os.waitpid(shell, os.WNOHANG))[0]:
            status, give_up_at = ended[1], time.monotonic() + LINGER_SECONDS
    return status or 0, True


def discard_in_background(pipe: int) -> None:
    """With no reader, a server would die of SIGPIPE at its next log line."""
    if not os.fork():
        os.closerange(0, 3)
        while os.read(pipe, READ_SIZE):
            pass
        os._exit(0)


def main() -> None:
    sessions, stem, max_bytes, max_lines, *argv = sys.argv[1:]
    with open(sessions, "a") as file:
        print(os.getsid(0), file=file)
    # Some room is left for the notes, so that OpenCode finds nothing to cut.
    output = Output(f"{stem}-{os.getpid()}", max(int(max_bytes) - 1000, 100), max(int(max_lines) - 10, 1))

    def kill_all(*_: object) -> None:
        sys.stdout.buffer.write(output.shown())
        sys.stdout.flush()
        os.killpg(os.getpid(), signal.SIGKILL)

    # At a command's timeout OpenCode sends SIGTERM to the whole group, which the command may ignore.
    signal.signal(signal.SIGTERM, lambda *_: signal.alarm(GRACE_SECONDS))
    signal.signal(signal.SIGALRM, kill_all)
    pipe, write_end = os.pipe()
    redirects = [(os.POSIX_SPAWN_DUP2, write_end, stream) for stream in (1, 2)]
    ignored_by_python = signal.SIGPIPE, signal.SIGXFSZ
    shell = os.posix_spawn(argv[0], argv, os.environ, file_actions=redirects, setsigdef=ignored_by_python)
    os.close(write_end)
    status, held_open = follow(shell, pipe, output)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if held_open:
        discard_in_background(pipe)
    sys.stdout.buffer.write(output.shown() + (STILL_RUNNING if held_open else b""))
    code = os.waitstatus_to_exitcode(status)
    sys.stdout.flush()
    os._exit(code if code >= 0 else 128 - code)


if __name__ == "__main__":
    main()
