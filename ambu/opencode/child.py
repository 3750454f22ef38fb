"""One running OpenCode: its events on a terminal, and its guard plugin on a socket."""

import json
import os
import selectors
import socket
import tempfile
from collections import defaultdict, deque
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import pexpect

from ambu import process
from ambu.opencode.launch import Launch
from ambu.opencode.leftovers import delete_saved_output
from ambu.opencode.reports import Message

# OpenCode drops events when a pipe is full, so they go to a terminal. It reads no prompt from a terminal,
# so that comes from a file.
REDIRECT = 'prompt=$1 log=$2; shift 2; exec "$@" <"$prompt" 2>"$log"'
ENDED = "ended"


def _spawn(argv: list[str], cwd: Path, environment: dict[str, str]) -> Any:
    ambu = os.getpid()
    try:
        return pexpect.spawn(argv[0], argv[1:], cwd=str(cwd), env=environment, use_poll=True)
    finally:
        # pexpect forks in Python. If the copy fails before it execs, it must not go on as a second Ambu.
        if os.getpid() != ambu:
            os._exit(1)


class Child:
    """Starts at once, then waits inside the plugin until it is given a briefing."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.servers = launch.servers
        self.saved_output: list[Path] = []
        self._inbox: deque[Message] = deque()
        self._unfinished: defaultdict[object, bytearray] = defaultdict(bytearray)
        self._link: socket.socket | None = None
        self._token = os.urandom(16).hex()
        self._shell_mark = f"_AMBU_SHELL_{os.urandom(4).hex()}"
        with ExitStack() as self._resources:
            keep = self._resources.enter_context
            folder = tempfile.TemporaryDirectory(dir=launch.leftovers.scratch, ignore_cleanup_errors=True)
            scratch = Path(keep(folder))
            self._resources.callback(delete_saved_output, scratch, self.saved_output)
            self._log, prompt = scratch / "stderr.log", scratch / "prompt"
            # The plugin fills it. So if the plugin does not load, OpenCode has no prompt and exits.
            prompt.touch()
            self._sessions = scratch / "sessions"
            self._sessions.touch()
            self._listener = keep(socket.create_server(("127.0.0.1", 0)))
            link = {"port": self._listener.getsockname()[1], "token": self._token, "stdin": str(prompt)}
            self._overrides = launch.environment(scratch, link)
            argv = ["/bin/sh", "-c", REDIRECT, "sh", str(prompt), str(self._log), *launch.argv()]
            environment = launch.base_environment() | self._overrides
            self._terminal = _spawn(process.kept(argv), launch.folder, environment)
            self._resources.callback(self._end)
            self._selector = keep(selectors.DefaultSelector())
            self._selector.register(self._listener, selectors.EVENT_READ)
            self._selector.register(self._terminal, selectors.EVENT_READ)
            self._resources = self._resources.pop_all()

    def close(self) -> None:
        self._resources.close()

    def has_background_commands(self) -> bool:
        return process.has_orphans(self._terminal.pid, mark=self._shell_mark, sessions=self._sessions)

    def shell_environment(self) -> dict[str, str | None]:
        """The agent's shell gets the user's own values back."""
        names = [*self._overrides, "OPENCODE_CONSOLE_TOKEN"]  # OpenCode sets that one itself.
        return {**{name: os.environ.get(name) for name in names}, self._shell_mark: "1"}

    def kill(self) -> None:
        """Begin to end it and all it started, without waiting."""
        if self._terminal.isalive():
            self._terminal.kill(process.KILL_TREE)

    def _end(self) -> None:
        self.kill()
        self._terminal.expect(pexpect.EOF, timeout=None)
        self._terminal.wait()
        self._terminal.ptyproc.delayafterclose = 0
        self._terminal.close()

    def receive(self, timeout: float) -> Message | None:
        """The next event or guard message; one of type ENDED when OpenCode has exited."""
        if not self._inbox:
            for source, _ in self._selector.select(timeout):
                self._read(source.fileobj)
        return self._inbox.popleft() if self._inbox else None

    def reply(self, question: Message, **answer: object) -> None:
        assert self._link
        with suppress(OSError):  # If OpenCode has died, ENDED follows.
            self._link.sendall(json.dumps({"id": question["id"], **answer}).encode() + b"\n")

    def log(self) -> str:
        return self._log.read_text(errors="replace") if self._log.exists() else ""

    def _read(self, source: Any) -> None:
        if source is self._listener:
            caller = self._resources.enter_context(self._listener.accept()[0])
            caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._selector.register(caller, selectors.EVENT_READ)
            return
        try:
            if isinstance(source, socket.socket):
                chunk = source.recv(process.READ_SIZE)
            else:
                chunk = self._terminal.read_nonblocking(process.READ_SIZE)
        except (pexpect.EOF, ConnectionError):
            chunk = b""
        if not chunk:
            self._selector.unregister(source)
            self._inbox.extend([{"type": ENDED}] if source is self._terminal else [])
        self._unfinished[source] += chunk
        if b"\n" in chunk:
            *lines, self._unfinished[source] = self._unfinished[source].split(b"\n")
            for line in lines:
                self._accept(source, line)

    def _accept(self, source: object, line: bytearray) -> None:
        if source is self._terminal or source is self._link:
            # Plugins may print anything.
            with suppress(ValueError):
                if isinstance(message := json.loads(line), dict):
                    self._inbox.append(message)
        elif self._link is None and isinstance(source, socket.socket) and line == self._token.encode():
            self._link = source
