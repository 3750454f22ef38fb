"""Keep track of one conversation's tool calls."""

from collections import Counter
from pathlib import Path
from typing import Any, Literal

import regex

from ambu.opencode import faults
from ambu.opencode.faults import Cut
from ambu.paths import xdg

MAX_REPEATS = 5
LOOKING = frozenset({"read", "grep", "glob", "skill", "webfetch", "websearch"})
EDITING = frozenset({"edit", "write", "apply_patch"})

Activity = Literal["idle", "editing", "running programs"]


class ToolCalls:
    def __init__(self) -> None:
        self.running: list[str] = []
        self._reviewed: set[str] = set()
        self._in_this_step: set[str] = set()
        self._repeats: Counter[int] = Counter()
        self._saved_outputs: list[Path] = []

    @property
    def activity(self) -> Activity:
        if tools := self._in_this_step - LOOKING:
            return "editing" if tools <= EDITING else "running programs"
        return "idle"

    def reviewed(self, call: str, tool: str, *, allowed: bool) -> None:
        self._reviewed.add(call)
        if allowed:
            self.running.append(call)
            self._in_this_step.add(tool)

    def finished(self, part: dict[str, Any]) -> Cut | None:
        tool, call, state = part.get("tool"), part.get("callID", ""), part.get("state", {})
        if state.get("status") == "completed" and call not in self._reviewed:
            raise faults.unguarded(f"it ran `{tool}` without asking")
        if call in self.running:
            self.running.remove(call)
        if saved := state.get("metadata", {}).get("outputPath"):
            self._saved_outputs.append(Path(saved))
        result = regex.sub(r"\d+\.\d+ ?m?s\b|tool_\w{20,}", "", str(state.get("output", state.get("error"))))
        key = hash((tool, str(state.get("input")), result))
        if key not in self._repeats:
            # Anything new is progress, and starts every count again.
            self._repeats = Counter(dict.fromkeys(self._repeats, 0))
        self._repeats[key] += 1
        if self._repeats[key] >= MAX_REPEATS:
            return Cut("budget", f"The agent made one {tool} call {MAX_REPEATS} times, to no effect.")
        return None

    def step_finished(self) -> None:
        self.running.clear()
        self._in_this_step.clear()

    def delete_saved_outputs(self) -> None:
        """OpenCode keeps long output for the model to search, unredacted and readable by all."""
        for file in self._saved_outputs:
            if file.parent == xdg("DATA") / "opencode" / "tool-output":
                file.unlink(missing_ok=True)
