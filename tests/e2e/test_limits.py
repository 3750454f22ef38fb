"""Every run is bounded, whatever the agent or the provider does."""

import signal
import socket
from dataclasses import replace

import pytest

from ambu.scripted import Step, call, say
from tests.e2e.project import BUGGY, FIX, FRONT_ENDS, bash, eventually, returning, write

BUSY = [bash(f"echo {number}") for number in range(50)]
SPARE = {"ambu.toml": "[stations.fixer]\nfallback-models = ['scripted/spare']\n"}


@pytest.mark.parametrize(
    ("flag", "value"), [("--max-steps", "3"), ("--max-tokens", "3000"), ("--max-cost", "0.01")]
)
def test_a_budget_cuts_in_before_the_next_request(project, flag, value):
    run = project.repair(BUSY, flags=[flag, value])
    assert (run.code, *run.ending, len(project.model.requests)) == (1, "failed", "budget", 3)
    assert flag in run.json["detail"]


def test_a_dispatch_that_was_cut_short_is_still_checked(project):
    assert project.repair([FIX[0], *BUSY], flags=["--max-steps", "2"]).ending == ("completed", None)


def test_a_call_repeated_to_no_effect_is_cut(project):
    run = project.repair([bash("cat calc.py")])
    assert (*run.ending, len(project.model.requests)) == ("failed", "budget", 5)


def test_waiting_for_a_build_is_no_loop(project):
    assert project.repair([*[bash("sleep 0.1; cat done")] * 6, *FIX], flags=["--max-rounds", "1"]).code == 0


def test_a_background_command_that_keeps_printing_holds_nothing_up(project):
    run = project.repair([bash("while :; do echo tick; sleep 0.1; done &"), *FIX], flags=["--timeout", "60"])
    assert (run.code, project.processes()) == (0, [])


def test_a_command_that_times_out_shows_its_output_so_far(project):
    project.dispatch("coder", call("bash", command="echo so far; sleep 600", timeout=2000))
    assert "so far" in project.tool_results()[0]


def test_long_output_of_a_cut_command_is_not_left_behind(project, home):
    saved = home / ".local/share/opencode/tool-output"
    project.model.play([bash("seq 100000; sleep 600")])
    process = project.start(*FRONT_ENDS["agentctl"])
    eventually(lambda: list(saved.glob("*")))
    process.send_signal(signal.SIGINT)
    assert (project.finish(process).code, list(saved.iterdir())) == (130, [])


def test_a_cost_limit_needs_a_price(project):
    assert (
        "has no price"
        in project.repair(FIX, flags=["--model", "scripted/unpriced", "--max-cost", "1"]).refusal
    )
    assert not project.model.requests
    assert project.repair(FIX, flags=["--model", "scripted/unpriced"]).json["cost"] is None


def test_a_timeout_ends_the_command_that_is_running(project):
    run = project.repair([bash("sleep 600")], flags=["--timeout", "4"])
    assert (run.code, run.json["halt_reason"], project.processes()) == (1, "timeout", [])


def test_a_silent_model_times_out(project):
    assert project.repair([Step(seconds=600)], flags=["--inactivity-timeout", "1"]).ending == (
        "failed",
        "timeout",
    )


def test_a_running_tool_is_not_silence(project):
    assert project.repair([bash("sleep 6"), *FIX], flags=["--inactivity-timeout", "5"]).code == 0


def test_a_check_that_hangs_is_the_agents_to_mend(project):
    project.put({"calc.py": "import time\ntime.sleep(600)\n"})
    assert project.repair(FIX, flags=["--check-timeout", "6"]).ending == ("completed", None)


def test_a_normal_end_leaves_no_detached_process(project):
    daemon = "python -c 'import os, time; os.setsid(); time.sleep(600)' >/dev/null 2>&1 &"
    run = project.repair([bash(daemon), *FIX])
    assert (run.code, run.json["denied"], project.processes()) == (0, [], [])


@pytest.mark.parametrize(
    ("status", "words"),
    [(401, "Incorrect API key"), (402, "Payment required"), (429, "You exceeded your current quota")],
)
def test_a_hopeless_provider_error_stops_at_once(project, status, words):
    project.put(SPARE)
    run = project.repair([Step(words, status=status)])
    assert (run.code, run.json["halt_reason"], run.json["rounds"]) == (1, "agent_error", 0)
    assert words in run.json["detail"]
    assert (len(project.model.requests), run.json["rounds_with_same_blocker"]) == (1, 1)


def test_an_unknown_model_stops_at_once(project):
    run = project.repair(FIX, flags=["--model", "scripted/absent"])
    assert (run.code, run.json["halt_reason"], run.json["rounds"]) == (1, "agent_error", 0)
    assert "scripted/absent" in run.json["detail"]


def test_a_short_rate_limit_is_shown_and_waited_out(project):
    run = project.repair([Step("Slow down", status=429, headers={"retry-after-ms": "50"}), *FIX])
    assert (run.code, run.json["rounds"]) == (0, 1)
    assert "Slow down" in run.stderr


def test_a_rate_limit_may_outlast_opencodes_five_retries(project):
    run = project.repair([Step("Slow down", status=429, headers={"retry-after-ms": "10"})], FIX)
    assert (run.code, run.json["rounds"]) == (0, 1)


def test_the_last_fallback_is_waited_for_until_ctrl_c(project):
    project.put(SPARE)
    project.model.play([Step("Rate limit", status=429, headers={"Retry-After": "200"})])
    process = project.start(*FRONT_ENDS["agentctl"])
    assert any("scripted/spare" in line and "Retry in" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert (project.finish(process).code, project.processes()) == (130, [])


def test_a_wait_counts_as_neither_silence_nor_dispatch_time(project):
    limited = Step("Rate limit", status=429, headers={"Retry-After": "9"})
    assert project.repair([limited, *FIX], flags=["--timeout", "8", "--inactivity-timeout", "8"]).code == 0


def test_an_hours_wait_moves_to_the_fallback_or_ends_the_run(project):
    limited = [Step("Rate limit", status=429, headers={"Retry-After": "3600"})]
    run = project.repair(limited)
    assert (run.code, run.json["halt_reason"], run.json["rounds"]) == (3, "transient", 0)
    assert "resets in 3" in run.json["detail"]
    project.put(SPARE)
    run = project.repair(limited, returning("a * b"), FIX)
    assert (run.code, run.json["rounds"], run.json["model"]) == (0, 2, "scripted/spare")
    assert [request["model"] for request in project.model.requests] == ["model", *["spare"] * 4]


def test_server_errors_move_to_the_fallback(project):
    project.put(SPARE)
    run = project.repair([Step("Overloaded", status=503)], FIX)
    assert (run.code, run.json["rounds"], run.json["model"]) == (0, 1, "scripted/spare")


def test_a_dead_connection_moves_to_the_fallback(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        live = project.model.opencode_config()["provider"]["scripted"]
        dead = live | {"options": {"baseURL": f"http://127.0.0.1:{closed.getsockname()[1]}/v1"}}
        project.configure_opencode(model="dead/model", provider={"scripted": live, "dead": dead})
        project.put(SPARE)
        run = project.repair(FIX)
    assert (run.code, run.json["model"]) == (0, "scripted/spare")
    assert "Falling back from dead/model" in run.stderr


def test_replies_that_never_finish_do_not_loop(project):
    run = project.repair([replace(say("Half a"), finishes=False)])
    # Older releases of OpenCode stop by themselves.
    assert (run.json["halt_reason"], len(project.model.requests)) in [("transient", 3), ("agent_error", 1)]


def test_the_briefing_outlives_a_summary_of_the_conversation(project):
    overflow = Step("This model's maximum context length is 10 tokens", status=400)
    run = project.repair([bash("true"), overflow, say("A summary."), *FIX])
    assert run.code == 0
    assert "assert -1 == 5" in str(project.model.requests[-1]) and "A summary." in str(
        project.model.requests[-1]
    )


def test_edits_before_a_provider_failure_are_checked_and_not_left_unjudged(project):
    run = project.repair([write("calc.py", "broken("), Step("Incorrect API key", status=401)])
    assert (run.json["halt_reason"], run.json["rounds"], project.read("calc.py")) == ("agent_error", 0, BUGGY)
