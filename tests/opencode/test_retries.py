import time

import pytest

from ambu import events
from ambu.opencode.faults import Retries


def announce(retries, seconds, status=429, names_wait=True):
    """The seconds to wait, or the cut."""
    retries.response = {"status": status, "namesWait": names_wait}
    reports = retries.announced({"message": "Busy", "next": (time.time() + seconds) * 1000})
    while True:
        try:
            next(reports)
        except StopIteration as end:
            return end.value


@pytest.fixture
def clock(monkeypatch):
    now = [1_000_000.0]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now


def test_waits_add_up_across_a_run(clock):
    retries = Retries("a/b", max_wait=300, waited=200, has_fallback=False)
    assert [announce(retries, 40), announce(retries, 40, names_wait=False)] == [40, 40]
    cut = announce(retries, 40)
    assert (cut.reason, retries.waited) == ("transient", 280)
    assert "resets in 40 s" in cut.message and "--max-wait" in cut.next_step


def test_a_fallback_is_tried_rather_than_a_long_wait(clock):
    retries = Retries("a/b", max_wait=300, waited=0, has_fallback=True)
    assert announce(retries, 2) == 2
    assert announce(retries, 40).another_model_may_help


def test_a_broken_server_gets_half_a_minute_and_none_of_the_wait(clock):
    retries = Retries("a/b", max_wait=300, waited=0, has_fallback=False)
    assert announce(retries, 16, 500, names_wait=False) == 16
    clock[0] += 16
    assert (announce(retries, 32, 500, names_wait=False).reason, retries.waited) == ("transient", 0)


def test_a_long_wait_is_counted_down(clock):
    retries = Retries("a/b", max_wait=300, waited=0, has_fallback=False)
    announce(retries, 40)
    shown = []
    for _ in range(45):
        clock[0] += 1
        shown += retries.countdown()
    assert shown == [events.ProviderWaiting("a/b", seconds) for seconds in (30, 20, 10)]
