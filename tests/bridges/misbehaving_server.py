"""A stand-in for a broken memory server. Arguments: the way to misbehave, and a file for its process ids."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

manner, pid_file = sys.argv[1:]
pids = [os.getpid()]
if manner == "has-a-child":
    pids.append(subprocess.Popen(["sleep", "60"], start_new_session=True).pid)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
if manner == "silent":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
Path(pid_file).write_text(" ".join(map(str, pids)))


def reply(request, result):
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


def repeat(data, pause=0.0):
    while True:
        os.write(1, data)
        time.sleep(pause)


match manner:
    case "exits":
        sys.exit(1)
    case "closes-its-input":
        os.close(0)
        time.sleep(60)
    case "silent" | "has-a-child":
        time.sleep(60)
    case "garbage":
        repeat(b'\xff\xfe"id"\n[{"id": 1}]\n{"id": ' + b"[" * 5000 + b"\n", 0.01)
    case "floods-one-line":
        repeat(b"x" * 65536)
    case "floods-notifications":
        repeat(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n' * 1000)

print("A wrapper's banner", flush=True)
for request in map(json.loads, sys.stdin):
    if request["method"] == "initialize":
        reply(request, {})
        if manner == "stops-reading":
            time.sleep(60)
    elif "id" in request and manner == "wrong-shapes":
        items = [1, {}, {"content": 2}, {"content": "usable", "tags": [3], "title": [], "status": {}}]
        reply(request, {"structuredContent": {"items": items}})
    elif "id" in request and manner == "pings":
        print(json.dumps({"jsonrpc": "2.0", "id": "p", "method": "ping"}), flush=True)
        assert json.loads(sys.stdin.readline()) == {"jsonrpc": "2.0", "id": "p", "result": {}}
        reply(request, {"structuredContent": {"items": [{"content": "usable"}]}})
    elif "id" in request and manner == "refuses":
        reply(request, {"isError": True, "content": [{"text": "no\nroom for hunter2"}]})
    elif "id" in request:
        reply(request, "nonsense")
