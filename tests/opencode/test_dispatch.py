"""The limits of one conversation, on a clock that moves only as the script says."""

import time
from collections import deque
from pathlib import Path
from types import SimpleNamespace

import pytest

from ambu.opencode.dispatch import Dispatch
from ambu.opencode.reports import Request
from ambu.result import Spend
from ambu.settings import Settings

REQUEST = {"type": "request", "model": "a/b", "priced": True}
CALL = {"tool": "bash", "call": "1", "args": {"command": "make"}}
END = [{"type": "step_finish", "part": {"reason": "stop", "tokens": {"input": 1}}}, {"type": "idle"}]


def step(reason):
    return [REQUEST, {"type": "step_finish", "part": {"reason": reason, "tokens": {"input": 1000}}}]


@pytest.fixture
def cut_of(monkeypatch):
    """Plays OpenCode's messages. A number among them is so many seconds in which it sends none."""
    now = [0.0]
    for clock in ("time", "monotonic"):
        monkeypatch.setattr(time, clock, lambda: now[0])

    def play(*script, **settings):
        messages = deque(script)

        def receive(_timeout):
            if isinstance(messages[0], dict):
                return messages.popleft()
            now[0] += messages.popleft()
            return None

        child = SimpleNamespace(receive=receive, reply=lambda *_, **__: None, servers=[])
        child.has_background_commands = bool
        child.launch = SimpleNamespace(station=SimpleNamespace(writes=True))
        request = Request(Path(), "a/b", "", {}, Spend("a/b"), waited=0, last=True)
        limits = Settings(**{"timeout": 100, "inactivity_timeout": 30} | settings)
        dispatch = Dispatch(child, limits, request, has_fallback=False, is_fallback=False)
        list(dispatch.reports(while_thinking=lambda: None))
        return dispatch.cut

    return play


def test_a_silent_model_is_cut(cut_of):
    assert cut_of(REQUEST, 29, {"type": "streaming"}, 29, *END) is None
    assert "--inactivity-timeout" in cut_of(REQUEST, 31, *END).message


def test_a_running_tool_is_bounded_only_by_the_timeout(cut_of):
    started, ended = CALL | {"type": "tool"}, CALL | {"type": "output", "output": ""}
    assert cut_of(REQUEST, started, 99, ended, *END) is None
    assert "(--timeout)" in cut_of(REQUEST, started, 101, ended, *END).message


def test_a_wait_for_the_provider_is_neither_silence_nor_dispatch_time(cut_of):
    limited = {"type": "failed_response", "status": 429, "namesWait": True}
    assert cut_of(REQUEST, limited, {"type": "retry", "message": "Busy", "next": 200_000}, 220, *END) is None


def test_a_token_budget_cuts_in_before_the_next_request(cut_of):
    assert "2,000 tokens of 1,500" in cut_of(*step("tool-calls") * 3, max_tokens=1500).message


def test_only_three_broken_replies_in_a_row_end_it(cut_of):
    assert cut_of(*step("unknown") * 2, *step("tool-calls"), *step("unknown") * 2, REQUEST, *END) is None
    assert cut_of(*step("unknown") * 3).reason == "transient"
