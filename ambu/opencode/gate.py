"""Put OpenCode's tool calls to the policy, and report what it refuses."""

from collections.abc import Mapping
from typing import Any

from ambu import events
from ambu.guard.guard import READ_ONLY, Guard, Refusal
from ambu.opencode.remote_tools import only_reads

SUBJECT_KEYS = ("command", "filePath", "pattern", "url", "name")


class Gate:
    def __init__(self, guard: Guard, emit: events.Listener, *, read_only_servers: tuple[str, ...]) -> None:
        """`read_only_servers` are the prefixes of MCP tools that may be used only to read."""
        self.guard, self._emit, self._read_only_servers = guard, emit, read_only_servers

    def refusal(self, tool: str, args: Any) -> str | None:
        """Why the call may not run, in words for the model."""
        arguments = _as_mapping(args)
        if refusal := self.guard.review(tool, arguments) or self._review_remote(tool):
            self._emit(events.Denied(refusal.capability, refusal.command))
            return refusal.reason
        subject = next((str(arguments[key]) for key in SUBJECT_KEYS if key in arguments), "")
        self._emit(events.ToolStarted(tool, subject))
        return None

    def shown(self, tool: str, args: Any, output: str) -> str:
        return self.guard.filter_output(tool, _as_mapping(args), output)

    def _review_remote(self, tool: str) -> Refusal | None:
        names = [tool.removeprefix(prefix) for prefix in self._read_only_servers if tool.startswith(prefix)]
        if all(map(only_reads, names)):
            return None
        return Refusal(
            READ_ONLY, tool, "Ambu refused this: the station is read-only, and the tool may write."
        )


def _as_mapping(args: Any) -> Mapping[str, Any]:
    return args if isinstance(args, Mapping) else {}
