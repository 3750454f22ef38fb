"""Let one conversation's tool calls run in the model's order, and report how each begins and ends."""

from collections import Counter, deque
from collections.abc import Generator, Iterator, Mapping
from pathlib import Path
from typing import Any

import regex

from ambu import events
from ambu.opencode import faults
from ambu.opencode.child import Child
from ambu.opencode.permissions import may_call
from ambu.opencode.reports import Cut, Message, Report, ToolAsked, ToolEnded, ToolError, Transcript

MAX_REPEATS = 5
LOOKING = frozenset({"read", "grep", "glob", "skill", "webfetch", "websearch"})
EDITING = frozenset({"edit", "write", "apply_patch"})
DURATION_OR_SAVED_FILE = r"\d+\.\d+ ?m?s\b|tool_[\w-]{20,}"  # They differ between equal results.
READ_ONLY_REFUSAL = "Ambu refused this: the station is read-only, and the tool may write."


class ToolCalls:
    def __init__(self, child: Child) -> None:
        self._child = child
        self._queued: deque[Message] = deque()
        self._running: list[Message] = []
        self._reviewed: set[str] = set()
        self._shown_errors: dict[tuple[str, str], str] = {}
        self._repeats: Counter[int] = Counter()
        self._background = False

    @property
    def running(self) -> bool:
        return bool(self._running)

    def has_background(self) -> bool:
        """Only a call that runs programs can turn a no into a yes, so until then nothing is looked up."""
        self._background = self._background and self._child.has_background_commands()
        return self._background

    def queue(self, question: Message) -> None:
        self._queued.append(question)

    def admit(self) -> Iterator[Report]:
        """OpenCode starts a step's calls all at once: `sh x.sh` would be reviewed before x.sh is written."""
        while self._queued:
            if self._running and not all(q["tool"] in LOOKING for q in (*self._running, self._queued[0])):
                return
            question = self._queued.popleft()
            asked = ToolAsked(question["tool"], _arguments(question.get("args")))
            if may_call(self._child.launch.station, self._child.servers, asked.tool):
                yield asked
            else:
                asked.refusal = READ_ONLY_REFUSAL
                yield events.Denied("read_only", asked.tool)
            self._reviewed.add(question["call"])
            if not asked.refusal:
                self._running.append(question)
            self._child.reply(question, refusal=asked.refusal)

    def succeeded(self, question: Message) -> Iterator[Report]:
        if saved := question.get("saved"):
            self._child.saved_output.append(Path(saved))
        shown = yield from self._show(question, question["output"])
        self._child.reply(question, output=shown)

    def failed(self, question: Message) -> Iterator[Report]:
        shown = yield from self._show_error(question, question["output"])
        self._child.reply(question, output=shown)

    def recorded(self, event: Message) -> Generator[Report, None, Cut | None]:
        """OpenCode's own account of a finished call, which for a failed one is the first sign of its end."""
        part = event["part"]
        tool, call, state = part.get("tool"), part.get("callID", ""), part.get("state", {})
        if state.get("status") == "completed" and call not in self._reviewed:
            raise faults.unguarded(f"it ran `{tool}` without asking")
        if isinstance(state.get("error"), str):
            failed = {"tool": tool, "call": call, "args": state.get("input")}
            state["error"] = yield from self._show_error(failed, state["error"])
        metadata = state.get("metadata") or {}
        if saved := metadata.get("outputPath"):
            self._child.saved_output.append(Path(saved))
        # The rest holds unfiltered copies: a command's output, a file's first lines, an edit's context.
        state["metadata"] = {key: metadata[key] for key in ("exit", "truncated") if key in metadata}
        yield Transcript(event)
        return self._count_repeat(tool, state)

    def abandon(self) -> Iterator[Report]:
        """End the calls that OpenCode will say no more about."""
        self._queued.clear()
        while self._running:
            yield from self._show(self._running[0], "")

    def _show(self, call: Message, output: str) -> Generator[Report, None, str]:
        tool, args = call["tool"], _arguments(call.get("args"))
        report: ToolEnded | ToolError = ToolError(tool, args, output)
        if running := next((each for each in self._running if each["call"] == call["call"]), None):
            self._running.remove(running)
            self._background |= tool not in LOOKING | EDITING
            report = ToolEnded(tool, args, output, self.has_background())
        yield report
        return report.output

    def _show_error(self, call: Message, error: str) -> Generator[Report, None, str]:
        """The plugin and the event stream both bring an error, in either order."""
        key = call["call"], error
        # Some providers use the same id in every step.
        if key not in self._shown_errors or any(each["call"] == call["call"] for each in self._running):
            self._shown_errors[key] = yield from self._show(call, error)
        return self._shown_errors[key]

    def _count_repeat(self, tool: str, state: Message) -> Cut | None:
        result = regex.sub(DURATION_OR_SAVED_FILE, "", str(state.get("output", state.get("error"))))
        key = hash((tool, str(state.get("input")), result))
        command = str(_arguments(state.get("input")).get("command", ""))
        waiting = tool == "bash" and (self._background or regex.search(r"\b(?:sleep|wait)\b", command))
        if waiting or key not in self._repeats:
            # Anything new starts every count again. So does `sleep 2; cat done`, which --timeout bounds.
            self._repeats = Counter(dict.fromkeys(self._repeats, 0))
        self._repeats[key] += 1
        if self._repeats[key] >= MAX_REPEATS:
            loop = f"The agent made one {tool} call {MAX_REPEATS} times, to no effect."
            return Cut("budget", loop, next_step="Say more about the goal, or try a stronger --model.")
        return None


def _arguments(args: Any) -> Mapping[str, Any]:
    return args if isinstance(args, Mapping) else {}
