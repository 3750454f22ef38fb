"""A scripted model that speaks Anthropic's, OpenAI's and Google's own protocols."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

MODELS = {"anthropic": "claude-sonnet-4-5", "openai": "gpt-5", "google": "gemini-2.5-pro"}
LOGINS = {
    **{name: {"type": "api", "key": f"{name}-key-0123456789"} for name in MODELS},
    "github-copilot": {"type": "oauth", "refresh": "r-0123456789", "access": "a-0123456789", "expires": 0},
}


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)  # Pairs of a tool's name and its arguments
    finish: str | None = None  # In the provider's own words
    thinking: object = ()  # One keep-alive is sent first for each item of this
    status: int = 200
    error: dict = field(default_factory=dict)


def put_json(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content))


def catalog():
    """As OpenCode caches it."""
    about = {"release_date": "2026-01-01", "tool_call": True, "cost": {"input": 1, "output": 2}}
    about["limit"] = {"context": 200_000, "output": 8000}
    entries = {
        name: {"id": name, "name": name, "env": [], "npm": f"@ai-sdk/{name}"}
        | {"models": {model: {"id": model, "name": model, **about}}}
        for name, model in MODELS.items()
    }
    return entries | {"github-copilot": {"id": "github-copilot", "name": "Copilot", "env": [], "models": {}}}


class Providers(ThreadingHTTPServer):
    """Plays replies in order, whichever provider is asked, and then says that it is done."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.organisation = {}
        self.play()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def play(self, *replies):
        self.replies, self.requests = list(replies), []

    def config(self):
        return {name: {"options": {"baseURL": f"{self.url}/{name}"}} for name in MODELS}

    def handle_error(self, *_):
        """Ambu hangs up when it cuts a dispatch."""


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.begin(200, "application/json")
        self.wfile.write(json.dumps({"config": self.server.organisation}).encode())

    def do_POST(self):
        provider = self.path.split("/")[1]
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append({"provider": provider, "headers": str(self.headers), "body": body})
        reply = self.server.replies.pop(0) if self.server.replies else Reply("Done.")
        if reply.status != 200:
            self.begin(reply.status, "application/json")
            self.wfile.write(json.dumps({"type": "error", "error": reply.error}).encode())
            return
        self.begin(200, "text/event-stream")
        for _ in reply.thinking:
            self.wfile.write(b": keep-alive\n\n")
            time.sleep(0.2)
        for event in {"anthropic": anthropic, "openai": openai, "google": google}[provider](reply):
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def begin(self, status, kind):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()


def anthropic(reply):
    yield {"type": "message_start", "message": {"id": "m", "model": "m", "usage": {"input_tokens": 1000}}}
    blocks = [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text})] * bool(reply.text)
    for name, arguments in reply.calls:
        block = {"type": "tool_use", "id": f"toolu_{uuid4().hex}", "name": name, "input": {}}
        blocks.append((block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
    for index, (block, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    finish = reply.finish or ("tool_use" if reply.calls else "end_turn")
    yield {"type": "message_delta", "delta": {"stop_reason": finish}, "usage": {"output_tokens": 50}}
    yield {"type": "message_stop"}


def openai(reply):
    yield {"type": "response.created", "response": {"id": "r", "created_at": 1, "model": "m"}}
    items = [{"type": "message"}] * bool(reply.text)
    for name, arguments in reply.calls:
        call = {"call_id": uuid4().hex, "name": name, "arguments": json.dumps(arguments)}
        items.append({"type": "function_call", "status": "completed", **call})
    for index, item in enumerate(items):
        item["id"] = uuid4().hex
        yield {"type": "response.output_item.added", "output_index": index, "item": item}
        if item["type"] == "message":
            yield {"type": "response.output_text.delta", "item_id": item["id"], "delta": reply.text}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": {"usage": {"input_tokens": 1000, "output_tokens": 50}}}


def google(reply):
    parts = [{"text": reply.text}] * bool(reply.text)
    parts += [{"functionCall": {"name": name, "args": arguments}} for name, arguments in reply.calls]
    yield {
        "candidates": [
            {"content": {"role": "model", "parts": parts}, "finishReason": reply.finish or "STOP"}
        ],
        "usageMetadata": {"promptTokenCount": 1000, "candidatesTokenCount": 50},
    }
