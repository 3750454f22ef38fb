"""An MCP server with one tool that reads and one that writes. It logs what happens to the file in argv."""

import json
import os
import sys
from pathlib import Path


def log(word):
    with Path(sys.argv[1]).open("a") as file:
        print(word, file=file)


def answer(method, params):
    if method == "initialize":
        server = {"name": "notes", "version": "1"}
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": server,
        }
    if method == "tools/list":
        return {
            "tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("search", "write_note")]
        }
    if method == "tools/call":
        log(params["name"])
    return {
        "content": [{"type": "text", "text": "ok"}, {"type": "text", "text": os.environ.get("TMPDIR", "")}]
    }


log("started")
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
