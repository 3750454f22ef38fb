"""Keep an OpenCode started ahead of each round, so that no round waits for its cold start."""

import os
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import regex

from ambu import events
from ambu.errors import AmbuError
from ambu.opencode import faults, installation
from ambu.opencode.child import ENDED, Child
from ambu.opencode.dispatch import POLL_SECONDS, Dispatch
from ambu.opencode.launch import Launch
from ambu.opencode.leftovers import Leftovers, clearing_up
from ambu.opencode.reports import Cut, Finished, Message, Pulse, Report, Request
from ambu.opencode.user_config import read_user_config
from ambu.prompts.stations import Station
from ambu.settings import Settings

START_SECONDS = 120
MAX_RESTARTS = 2
NO_MODEL = (
    "No model is set up. Log in with `opencode auth login`, then pass --model PROVIDER/ID "
    'or set `model = "PROVIDER/ID"` in ambu.toml.'
)


@contextmanager
def started(station: Station, settings: Settings, folder: Path) -> Iterator["Driver"]:
    program = installation.require_opencode()
    with clearing_up() as leftovers, closing(Driver(program, leftovers, station, settings)) as driver:
        driver.prepare(folder, station.model)
        yield driver


class Driver:
    def __init__(self, program: Path, leftovers: Leftovers, station: Station, settings: Settings) -> None:
        self._program, self._leftovers, self._station, self._settings = program, leftovers, station, settings
        self._default_model = station.model
        self._waiting: Child | None = None
        self._ready: Message | Cut | None = None
        self._dismissed = False

    def default_model(self) -> str:
        """The station's model. Where it names none, this waits to hear what OpenCode picks."""
        if self._default_model is None:
            if not self._waiting or self._waiting.launch.model:
                self.prepare(self._settings.root, None)
            if isinstance(ready := self.wait_until_ready(), Cut):
                raise AmbuError(NO_MODEL)
            self._default_model = ready["model"]
        return self._default_model

    def prepare(self, folder: Path, model: str | None) -> None:
        """Start an OpenCode, unless one with this folder, this model and the current config is waiting."""
        if regex.search(r"%[0-9A-Fa-f]{2}", str(folder)):
            raise AmbuError(f"OpenCode reads the % in {folder} as an escape. Use a folder without one.")
        config = read_user_config(self._settings.root)
        launch = Launch(self._program, folder, self._station, model, config, self._leftovers)
        if self._waiting and not self._dismissed:
            waiting = self._waiting.launch
            if replace(waiting, model=waiting.model or self._default_model) == launch:
                return
        self.close()
        self._waiting, self._ready, self._dismissed = Child(launch), None, False

    def dismiss(self) -> None:
        """No round is left. The waiting OpenCode ends while the run is being closed."""
        if self._waiting:
            self._waiting.kill()
            self._dismissed = True

    def close(self) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting:
            waiting.close()

    def wait_until_ready(self) -> Message | Cut:
        """Wait until the prepared OpenCode stands at the guard, or has failed to get there."""
        for _ in self._starting():
            pass
        assert self._ready
        return self._ready

    def dispatch(self, request: Request) -> Generator[Report, None, None]:
        """One conversation, or one more for each fallback. Closing it ends all that the agent started."""
        chain = list(dict.fromkeys([self._default_model or request.model, *self._station.fallback_models]))
        fallbacks = chain[chain.index(request.model) + 1 :] if request.model in chain else []
        restarts = 0
        while True:
            self.prepare(request.folder, request.model)
            yield from self._starting()
            child, ready, self._waiting = self._waiting, self._ready, None
            assert child and ready
            is_fallback = request.model in chain[1:]
            with closing(child):
                dispatch = Dispatch(
                    child, self._settings, request, has_fallback=bool(fallbacks), is_fallback=is_fallback
                )
                if isinstance(ready, Cut):
                    dispatch.cut = ready
                else:
                    yield from self._converse(dispatch, child, ready, request)
            yield from dispatch.tools.abandon()
            cut = dispatch.cut
            request = replace(request, spent=dispatch.spent, waited=dispatch.retries.waited)
            if cut and dispatch.worth_restarting and restarts < MAX_RESTARTS:
                restarts += 1
                yield events.Notice(f"Asking {request.model} again, in a new conversation.")
            elif cut and cut.another_model_may_help and fallbacks:
                yield events.ModelFallback(request.model, fallbacks[0], cut.message)
                request = replace(request, model=fallbacks.pop(0))
            else:
                yield Finished(dispatch.answer, cut, request.model, request.waited)
                return

    def _starting(self) -> Iterator[Pulse]:
        assert self._waiting
        self._ready = self._ready or (yield from _await_guard(self._waiting))

    def _converse(
        self, dispatch: Dispatch, child: Child, ready: Message, request: Request
    ) -> Iterator[Report]:
        shell = child.shell_environment() | dict(request.shell_environment)
        if "secrets" not in self._settings.approve:
            keys = set(child.launch.config.secrets())
            shell |= {name: None for name, value in os.environ.items() if value in keys}
        child.reply(ready, briefing=request.briefing, environment=shell)
        # A waiting OpenCode would have read skills too early, and would start MCP servers twice.
        ahead = not (request.last or child.launch.uses_skills or child.launch.has_servers)

        def while_thinking() -> None:
            request.while_thinking()
            # Not sooner: two OpenCodes that start at once slow each other down.
            if ahead and not self._waiting:
                self.prepare(request.folder, request.model)

        yield from dispatch.reports(while_thinking)


def _await_guard(child: Child) -> Generator[Pulse, None, Message | Cut]:
    deadline = time.monotonic() + START_SECONDS
    failure = None
    while time.monotonic() < deadline:
        yield Pulse(background=False)
        match message := child.receive(POLL_SECONDS) or {}:
            case {"type": "config", "config": config}:
                resolved = child.launch.with_resolved(config)
                child.servers = resolved.servers
                child.reply(message, **resolved.grants())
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
