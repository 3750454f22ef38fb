"""Keep an OpenCode started ahead of each round, so that no round waits for its cold start."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import regex

from ambu import events
from ambu.errors import AmbuError
from ambu.opencode import faults, installation
from ambu.opencode.child import ENDED, Child, Message
from ambu.opencode.dispatch import Dispatch, Outcome, Witness
from ambu.opencode.faults import Cut
from ambu.opencode.launch import Launch
from ambu.opencode.traces import Traces, leaving_no_trace
from ambu.opencode.user_config import read_user_config
from ambu.prompts.stations import Station
from ambu.settings import Settings

if TYPE_CHECKING:
    from ambu.opencode.gate import Gate

START_SECONDS = 120
# How long a provider may keep failing before Ambu moves to the next model, or gives up on the last.
PATIENCE_SECONDS = 5
LAST_PATIENCE_SECONDS = 30
NO_MODEL = (
    "No model is set up. Log in with `opencode auth login`, then pass --model PROVIDER/ID "
    'or set `model = "PROVIDER/ID"` in ambu.toml.'
)


@contextmanager
def started(station: Station, settings: Settings) -> Iterator["Driver"]:
    program = installation.require_opencode()
    if regex.search(r"%[0-9A-Fa-f]{2}", str(settings.root)):
        raise AmbuError(f"OpenCode reads the % in {settings.root} as an escape. Use a folder without one.")
    with leaving_no_trace(settings.root) as traces:
        driver = Driver(program, traces, station, settings)
        try:
            driver.start_ahead()
            yield driver
        finally:
            driver.discard_waiting()


class Driver:
    def __init__(self, program: Path, traces: Traces, station: Station, settings: Settings) -> None:
        self._program, self._traces, self._station, self._settings = program, traces, station, settings
        self._model = station.model
        self._fallbacks = [model for model in station.fallback_models if model != station.model]
        self._waiting: Child | None = None
        self._ready: Message | Cut | None = None

    @property
    def model(self) -> str:
        """The model in use. Where none is named, this waits to hear what OpenCode picks."""
        if self._model is None:
            if isinstance(ready := self.confirm(), Cut):
                raise AmbuError(NO_MODEL)
            self._model = ready["model"]
        return self._model

    def start_ahead(self) -> None:
        if not self._waiting:
            self._waiting, self._ready = Child(self.launch()), None

    def dismiss(self) -> None:
        """No round is left. The waiting OpenCode ends while the run is being closed."""
        if self._waiting:
            self._waiting.kill()

    def discard_waiting(self) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting:
            waiting.close()

    def confirm(self) -> Message | Cut:
        """Wait until an OpenCode with current settings stands at the guard, or has failed to get there."""
        if self._waiting and self._waiting.launch.config != self.launch().config:
            self.discard_waiting()
        self.start_ahead()
        assert self._waiting
        self._ready = self._ready or _await_guard(self._waiting)
        return self._ready

    def dispatch(self, briefing: str, gate: "Gate", run: Witness, *, last: bool) -> Outcome:
        while True:
            outcome = self._converse(briefing, gate, run, last=last)
            if not (outcome.cut and outcome.cut.another_model_may_help and self._fallbacks):
                return outcome
            failed, self._model = self.model, self._fallbacks.pop(0)
            self.discard_waiting()
            run.emit(events.ModelFallback(failed, self._model, outcome.cut.message))

    def _converse(self, briefing: str, gate: "Gate", run: Witness, *, last: bool) -> Outcome:
        model, ready = self.model, self.confirm()
        child, self._waiting = self._waiting, None
        assert child
        with closing(child):
            if isinstance(ready, Cut):
                return Outcome("", ready)
            shell = child.shell_environment() | gate.guard.shell_environment(os.environ)
            if "secrets" not in self._settings.approve:
                keys = set(child.launch.config.secrets())
                shell |= {name: None for name, value in os.environ.items() if value in keys}
            child.reply(ready, briefing=briefing, environment=shell)
            # A waiting OpenCode would have read skills too early, and would start MCP servers twice.
            ahead = not (last or child.launch.uses_skills or child.launch.has_servers)
            patience = PATIENCE_SECONDS if self._fallbacks else LAST_PATIENCE_SECONDS
            is_fallback = self._station.model not in (None, model)
            dispatch = Dispatch(child, self._settings, gate, run, patience=patience, is_fallback=is_fallback)
            # Not sooner: two OpenCodes that start at once slow each other down.
            return dispatch.run(model, while_thinking=self.start_ahead if ahead else lambda: None)

    def launch(self) -> Launch:
        root = self._settings.root
        return Launch(self._program, root, self._station, self._model, read_user_config(root), self._traces)


def _await_guard(child: Child) -> Message | Cut:
    deadline = time.monotonic() + START_SECONDS
    failure = None
    while (remaining := deadline - time.monotonic()) > 0:
        match message := child.receive(remaining) or {}:
            case {"type": "ready", "agent": child.launch.agent}:
                return message
            case {"type": "ready" | "request" | "step_start"}:
                raise faults.unguarded("it did not wait for Ambu's own agent")
            case {"type": "error", "error": error}:
                failure = error
            case {"type": kind} if kind == ENDED:
                if failure:
                    return faults.from_error(failure, child.log())
                if "You must provide a message" in child.log():
                    raise faults.unguarded("it did not load the plugin")
                raise AmbuError(f"{faults.last_words(child.log())} Run `opencode debug config` to see more.")
    return Cut("timeout", f"OpenCode did not start within {START_SECONDS} s.", provider=True)
