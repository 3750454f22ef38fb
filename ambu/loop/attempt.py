"""One dispatch: the agent's tool calls go past the guard, and the workspace learns what each one changed."""

import logging
import os
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any

from ambu import events
from ambu.guard.guard import Guard
from ambu.loop.history import Attempt, Round, by_model
from ambu.loop.listener import RoundListener
from ambu.loop.reach import reach_of
from ambu.opencode import reports
from ambu.opencode.driver import Driver
from ambu.opencode.tool_calls import LOOKING
from ambu.result import Denial, Spend
from ambu.text import listed, well_formed
from ambu.workspace import packages
from ambu.workspace.edits import own, paths_of
from ambu.workspace.workspace import Workspace

_SUBJECT_KEYS = ("command", "filePath", "pattern", "url", "name")
_STALE = (
    "Ambu refused this: {paths} changed since you last read it, and writing all of it would lose that "
    "change. Read it again with the read tool, then make your edit."
)
_TAINTED = (
    "Ambu refused this: the commit would hold your change to {paths}, which judges the work and will be "
    "undone. Put that back as it was first."
)


@dataclass(frozen=True)
class Agent:
    """What every attempt of a run is made with."""

    driver: Driver
    guard: Guard
    folder: Path
    environment: Mapping[str, str]
    listener: RoundListener
    # Hears of the attempt as it grows, and so has it even if the run is cancelled
    store: Callable[[Round], None]
    redact: Callable[[str], str]
    # Of these files and those that it has changed, the ones in which its change would be undone
    would_undo: Callable[[frozenset[str]], list[str]]
    reminder: Callable[[str, str], str]  # The briefing again, with an answer that changed nothing


def attempt(
    agent: Agent, workspace: Workspace | None, blank: Round, briefing: str, *, spent: Spend, last: bool
) -> Attempt:
    """`blank` says which round this is, from which base and with which model."""
    assert blank.attempt
    conversation = _Conversation(agent, workspace, blank.number, blank.attempt)
    try:
        conversation.hold(briefing, spent, last=last)
        if conversation.did_nothing():
            agent.listener.emit(
                events.Notice("The agent changed no file. Reminding it that only tool calls do.")
            )
            first = conversation.attempt = replace(conversation.attempt, was_reminded=True)
            conversation.hold(agent.reminder(briefing, first.answer), spent, last=last)
            conversation.update(answer=conversation.attempt.answer or first.answer)
    finally:
        conversation.finish()
    return conversation.attempt


def _load_the_judge() -> None:
    """That takes 70 ms, which at the start of a run would slow the start of OpenCode."""
    import_module("ambu.judge.judging")


class _Conversation:
    def __init__(self, agent: Agent, workspace: Workspace | None, number: int, blank: Attempt) -> None:
        self._agent, self._workspace, self._number = agent, workspace, number
        self._emit = agent.listener.emit
        self._is_writing = False
        self._head_moves = len(workspace.head_moves) if workspace else 0
        self.attempt = blank
        self.update()

    def hold(self, briefing: str, spent: Spend, *, last: bool) -> None:
        agent, so_far = self._agent, self.attempt
        shell = {**agent.environment, **agent.guard.shell_environment(os.environ)}
        spent = sum(so_far.spend, spent)
        request = reports.Request(
            agent.folder, so_far.model, briefing, shell, spent, so_far.waited, last, _load_the_judge
        )
        with closing(agent.driver.dispatch(request)) as dispatch:
            for report in dispatch:
                self._take(report)
                if self._workspace and self._workspace.ledger.running:
                    agent.listener.still_writing()

    def did_nothing(self) -> bool:
        workspace, so_far = self._workspace, self.attempt
        if not workspace or so_far.cut or so_far.reason_for_giving_up or workspace.mark > so_far.start:
            return False
        # A refused action, a commit or an install was an action all the same.
        before = workspace.ledger.packages
        has_installed = before is not None and before != packages.installed(workspace.root)
        return not (so_far.denied or len(workspace.head_moves) > self._head_moves or has_installed)

    def finish(self) -> None:
        """The agent's processes have ended."""
        if self._workspace:
            self._end_tool(self._workspace, background=False)

    def update(self, **changes: Any) -> None:
        self.attempt = replace(self.attempt, **changes)
        self._agent.store(Round(self._number, self.attempt))

    def _end_tool(self, workspace: Workspace, *, background: bool) -> None:
        try:
            workspace.end_tool(background=background)
        finally:
            if workspace.mark != self.attempt.tree:
                edits = own(workspace.ledger.edits[self.attempt.start :])
                self.update(tree=workspace.mark, changed=tuple(paths_of(edits)))

    def _take(self, report: reports.Report) -> None:
        guard, workspace = self._agent.guard, self._workspace
        match report:
            case reports.ToolAsked(tool, args):
                report.refusal = self._review(tool, args)
            case reports.ToolEnded(tool, args, output, background):
                if workspace and self._is_writing and tool not in LOOKING:
                    self._is_writing = False
                    self._end_tool(workspace, background=background)
                report.output = guard.filter_output(tool, args, output)
            case reports.ToolError(tool, args, output):
                report.output = guard.filter_output(tool, args, output)
            case reports.Pulse(background=False) if workspace and not self._is_writing:
                workspace.background_ended()
            case reports.Transcript(message):
                self._agent.listener.transcribe(self._number, message)
            case reports.Charged(spend):
                self.update(spend=tuple(by_model([*self.attempt.spend, spend])))
            case events.Denied(capability, command):
                self._deny(capability, command)
            case events.Event():
                self._emit(report)
            case reports.Finished(answer, cut, model, waited):
                redact = self._agent.redact
                cut = cut and replace(cut, message=redact(cut.message))
                self.update(answer=redact(well_formed(answer)), cut=cut, model=model, waited=waited)

    def _review(self, tool: str, args: Mapping[str, Any]) -> str | None:
        """Why the call may not run, in words for the model."""
        guard, workspace = self._agent.guard, self._workspace
        subject = next((str(args[key]) for key in _SUBJECT_KEYS if key in args), "")
        if refusal := guard.review(tool, args):
            self._deny(refusal.capability, refusal.command)
            return refusal.reason
        effects = guard.effects(tool, args)
        if workspace and tool not in LOOKING:
            if effects.commits and (tainted := self._agent.would_undo(effects.named)):
                self._deny("git_state", subject)
                return _TAINTED.format(paths=listed(tainted))
            if stale := workspace.begin_tool(
                effects.named,
                effects.replaced,
                runs_programs=effects.runs_programs,
                reach=reach_of(subject) if tool == "bash" else "any",
            ):
                self._emit(
                    events.Notice(f"{listed(stale)} changed meanwhile, so the agent must read it again.")
                )
                return _STALE.format(paths=listed(stale))
            self._is_writing = True
        elif workspace and tool == "read" and "\0" not in subject:
            file = Path(os.path.realpath(workspace.root / subject))
            if file.is_relative_to(workspace.root) and file.is_file():
                workspace.agent_reads(
                    file.relative_to(workspace.root).as_posix(), is_idle=not self._is_writing
                )
        logging.getLogger(__name__).debug("Allowed %s: %s", tool, subject)
        self._emit(events.ToolStarted(tool, subject))
        return None

    def _deny(self, capability: str, command: str) -> None:
        self.update(denied=(*self.attempt.denied, Denial(capability, self._agent.redact(command))))
        self._emit(events.Denied(capability, command))
