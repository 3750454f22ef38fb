"""Talk to a program over its standard streams, one JSON message a line, never past a deadline.

The official MCP client takes longer to import than a whole recall takes, and would bring 27 packages.
"""

import json
import os
import selectors
import signal
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import Any

import ambu
from ambu import process

INTERRUPT_SECONDS = 0.5
MAX_REPLY_BYTES = 32_000_000
PROTOCOL_VERSION = "2025-06-18"


class Unavailable(Exception):
    """The server is of no further use. The message goes on from "Agent Memory Bridge ..."."""


class Refused(Exception):
    """The server turned one call down, and may well take the next."""


class Pipes:
    """A running program, which is killed when the block of `Pipes.open` is left."""

    def __init__(self, stdin: int | None, stdout: int) -> None:
        self._stdin, self._stdout = stdin, stdout
        self.unsent = b""
        self.has_spoken = False

    @classmethod
    @contextmanager
    def open(cls, argv: Sequence[str], cwd: Path, env: Mapping[str, str], *, talk: bool) -> Iterator["Pipes"]:
        with process.spawn(argv, cwd=cwd, env=env, stdin=PIPE if talk else DEVNULL, stderr=DEVNULL) as child:
            assert child.stdout
            if child.stdin:
                os.set_blocking(child.stdin.fileno(), False)
            pipes = cls(child.stdin.fileno() if child.stdin else None, child.stdout.fileno())
            try:
                yield pipes
            finally:
                if child.stdin and not pipes.has_spoken:
                    child.stdin.close()
                    _interrupt(child)
                # A store is committed before it is answered, so a polite shutdown would only cost time.
                child.send_signal(process.KILL_TREE)

    def chunks(self, deadline: float) -> Iterator[bytes]:
        """Output up to the end of the stream, while `unsent` is written as fast as the program reads it."""
        received = 0
        while received <= MAX_REPLY_BYTES:
            with selectors.DefaultSelector() as pipes:
                pipes.register(self._stdout, selectors.EVENT_READ)
                if self.unsent and self._stdin is not None:
                    pipes.register(self._stdin, selectors.EVENT_WRITE)
                remaining = deadline - time.monotonic()
                ready = [key.fd for key, _ in pipes.select(remaining)] if remaining > 0 else []
            if not ready:
                raise Unavailable("did not answer in time")
            if self._stdin is not None and self._stdin in ready:
                self._write(self._stdin)
            if self._stdout in ready:
                if not (chunk := os.read(self._stdout, process.READ_SIZE)):
                    return
                received += len(chunk)
                self.has_spoken = True
                yield chunk
        raise Unavailable(f"sent more than {MAX_REPLY_BYTES:,} bytes in answer to one call")

    def _write(self, stdin: int) -> None:
        try:
            self.unsent = self.unsent[os.write(stdin, self.unsent) :]
        except BrokenPipeError:
            self.unsent = b""  # Its output tells whether it has ended or only stopped listening.


def _interrupt(keeper: "Popen[bytes]") -> None:
    """Stop a server that may still be starting, as Ctrl-C would.

    Its very first start writes a key file, and a kill just then leaves that file empty and the server broken
    for good. An interrupt ends its imports at once, and is held back while it sets up its files.
    """
    import psutil

    with suppress(psutil.Error, OSError, TimeoutExpired):
        for server in psutil.Process(keeper.pid).children():
            os.killpg(server.pid, signal.SIGINT)
            keeper.wait(INTERRUPT_SECONDS)


class Connection:
    """The little of MCP that Ambu needs: the handshake, and calls to tools."""

    def __init__(self, pipes: Pipes) -> None:
        self._pipes = pipes
        self._ids = count(1)
        self._unread = bytearray()

    def shake_hands(self, deadline: float) -> None:
        client = {"name": "ambu", "version": ambu.__version__}
        hello = {"protocolVersion": PROTOCOL_VERSION, "capabilities": {}, "clientInfo": client}
        if not isinstance(self._request("initialize", hello, deadline).get("result"), dict):
            raise Unavailable("refused the handshake")
        self._send(method="notifications/initialized")

    def call(self, tool: str, arguments: Mapping[str, Any], deadline: float) -> dict[str, Any]:
        reply = self._request("tools/call", {"name": tool, "arguments": arguments}, deadline)
        match reply:
            case {"result": {"isError": True, "content": [{"text": str(reason)}, *_]}}:
                raise Refused(f"refused a {tool} ({reason})")
            case {"result": {"structuredContent": dict(answer)}}:
                return answer
        raise Unavailable(f"gave an answer to a {tool} that makes no sense")

    def _send(self, **message: Any) -> None:
        self._pipes.unsent += json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"

    def _answer(self, request: Mapping[str, Any]) -> None:
        """A server may ping, and hang up on a client that stays silent."""
        if "id" not in request or len(self._pipes.unsent) > process.READ_SIZE:
            return
        if request["method"] == "ping":
            self._send(id=request["id"], result={})
        else:
            self._send(id=request["id"], error={"code": -32601, "message": "Method not found"})

    def _request(self, method: str, params: Mapping[str, Any], deadline: float) -> dict[str, Any]:
        number, reply = next(self._ids), None
        self._send(id=number, method=method, params=params)
        for chunk in self._pipes.chunks(deadline):
            self._unread += chunk
            if b"\n" in chunk:
                *lines, self._unread = self._unread.split(b"\n")
                # Whatever else it prints (a wrapper's banner, notifications) is passed over.
                for message in (json_object(line) for line in lines if b'"id"' in line):
                    if "method" in message:
                        self._answer(message)
                    elif message.get("id") == number:
                        reply = message
                if reply is not None:
                    return reply
        raise Unavailable("ended without answering")


def json_object(data: bytes | bytearray) -> dict[str, Any]:
    """Empty when the data is anything else."""
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(data), dict):
            return parsed
    return {}
