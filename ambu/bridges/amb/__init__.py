"""Agent Memory Bridge, a local MCP server that keeps lessons. A run that finds none loads only this file."""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SCRIPT = "agent-memory-bridge"
MODULE = "agent_mem_bridge"


@dataclass(frozen=True)
class Server:
    command: tuple[str, ...]
    environment: Mapping[str, str] = field(repr=False)
    """The whole environment to start it in. It decides which database the server opens."""
    source: str
    """Where it was found, for `doctor` and for messages."""

    @property
    def takes_subcommands(self) -> bool:
        """False for a wrapper or a container, which might not see the project or pass arguments on."""
        name = Path(self.command[-1]).name.partition("@")[0].partition("=")[0]
        return name in {SCRIPT, MODULE} and Path(self.command[0]).name not in {"docker", "podman", "ssh"}


def find_server(
    command: Sequence[str], mcp_entries: Mapping[str, Any], environ: Mapping[str, str]
) -> Server | None:
    """Ambu's own setting, else an enabled local entry of OpenCode's `mcp` table, else the script on PATH."""
    if command:
        program = os.path.expanduser(command[0])  # noqa: PTH111  (Path would turn ./server into server)
        return _server([program, *command[1:]], environ, "memory_command")
    for name, entry in mcp_entries.items():
        if _starts_the_bridge(entry):
            own = entry.get("environment")
            added = {key: str(value) for key, value in own.items()} if isinstance(own, Mapping) else {}
            return _server(entry["command"], {**environ, **added}, f"OpenCode's config, mcp.{name}")
    script = shutil.which(SCRIPT, path=environ.get("PATH", ""))
    return _server([str(Path(script).absolute())], environ, "PATH") if script else None


def _server(command: Sequence[str], environment: Mapping[str, str], source: str) -> Server:
    # It starts in the project, whose `secrets.py` or `mcp/` would shadow the real one under `python -m`.
    safe_path = {"PYTHONSAFEPATH": "1"} if MODULE in command else {}
    return Server(tuple(command), {**environment, **safe_path}, source)


def _starts_the_bridge(entry: Any) -> bool:
    is_local = isinstance(entry, Mapping) and entry.get("type", "local") == "local"
    if not is_local or entry.get("enabled") is False:
        return False
    words = entry.get("command")
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        return False
    # A folder of that name is only an argument, say of a server that serves files.
    return any((SCRIPT in word or MODULE in word) and not os.path.isdir(word) for word in words)  # noqa: PTH112
