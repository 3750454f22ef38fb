"""A scripted stand-in for a model, on loopback. The demo, the tests and the benchmark use it."""

import json
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

MODEL = "scripted/model"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050}


@dataclass(frozen=True)
class Step:
    """One reply: words, a tool call, or an HTTP error whose message is `text`."""

    text: str = ""
    tool: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    seconds: float = 0


def say(text: str) -> Step:
    return Step(text)


def call(tool: str, **arguments: Any) -> Step:
    return Step(tool=tool, arguments=arguments)


class ScriptedModel(ThreadingHTTPServer):
    """Plays one list of steps for each conversation. The last step, and the last list, repeat for ever."""

    def __init__(self, *conversations: Sequence[Step], thinking: float = 0) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.thinking = thinking
        self.closing = threading.Event()
        self.play(*conversations)

    def play(self, *conversations: Sequence[Step]) -> None:
        self.conversations = conversations
        self.requests: list[dict[str, Any]] = []
        self.bytes_received = 0
        self.authorization: str | None = None
        self._sessions: dict[str, int] = {}

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: Any) -> None:
        """A supervisor that cuts a dispatch short hangs up mid-reply."""

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/v1"

    def opencode_config(self) -> dict[str, Any]:
        limits = {"limit": {"context": 1_000_000, "output": 8000}}
        priced = {**limits, "cost": {"input": 3, "output": 15}, "reasoning": True}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.url, "apiKey": "scripted"},
            "models": {"model": priced, "spare": priced, "unpriced": limits},
        }
        return {"model": MODEL, "provider": {"scripted": provider}}

    def next_step(self, session: str, body: bytes) -> Step:
        request = json.loads(body)
        self.bytes_received += len(body)
        if "title generator" in str(request["messages"][0]["content"]):
            return say("Scripted title")
        self.requests.append(request)
        position = self._sessions[session] = self._sessions.get(session, -1) + 1
        steps = self.conversations[min(list(self._sessions).index(session), len(self.conversations) - 1)]
        step = steps[min(position, len(steps) - 1)]
        self.closing.wait(self.thinking + step.seconds)
        return step


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedModel

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.authorization = self.headers["Authorization"]
        step = self.server.next_step(self.headers.get("x-session-affinity", ""), body)
        if step.status == 200:
            events = [*map(json.dumps, _chunks(step, f"call_{len(self.server.requests)}")), "[DONE]"]
            kind, reply = "text/event-stream", "".join(f"data: {event}\n\n" for event in events)
        else:
            kind, reply = "application/json", json.dumps({"error": {"message": step.text}})
        self.send_response(step.status)
        for name, value in {"Content-Type": kind, **step.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.encode())

    def log_message(self, *_: Any) -> None:
        """Stderr belongs to the run's progress."""


def _chunks(step: Step, call_id: str) -> Iterator[dict[str, Any]]:
    delta: dict[str, Any] = {"role": "assistant", "content": step.text}
    if step.tool:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        delta["tool_calls"] = [{"index": 0, "id": call_id, "type": "function", "function": function}]
    yield {"choices": [{"index": 0, "delta": delta}]}
    reason = "tool_calls" if step.tool else "stop"
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": USAGE}
