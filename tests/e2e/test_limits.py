"""Every run is bounded, whatever the agent or the provider does."""

import signal
import socket

from ambu.scripted import Step, say
from tests.e2e.project import BUGGY, FIX, FRONT_ENDS, bash, eventually, returning, write

BUSY = [bash(f"echo {number}") for number in range(50)]
ONCE = ["--max-rounds", "1"]  # No OpenCode is then started ahead for a second round.
SPARE = {"ambu.toml": "[stations.fixer]\nfallback-models = ['scripted/spare']\n"}


def test_a_budget_cuts_in_before_the_next_request(project):
    run = project.repair(BUSY, flags=["--max-cost", "0.01", *ONCE])
    assert (run.code, *run.ending, len(project.model.requests)) == (1, "failed", "budget", 3)
    assert "--max-cost" in run.json["detail"]


def test_a_dispatch_that_was_cut_short_is_still_checked(project):
    run = project.repair([FIX[0], *BUSY], flags=["--max-steps", "2", *ONCE])
    assert (*run.ending, len(project.model.requests)) == ("completed", None, 2)


def test_a_call_repeated_to_no_effect_is_cut(project):
    run = project.repair([bash("cat calc.py")], flags=ONCE)
    assert (*run.ending, len(project.model.requests)) == ("failed", "budget", 5)


def test_a_long_conversation_gets_through_what_only_looks_like_trouble(project):
    steps = [
        Step("This model's maximum context length is 10 tokens", status=400),
        say("A summary."),
        Step("Back soon", status=503),
        *[bash("sleep 0.01; cat done")] * 6,
        bash("while :; do echo tick; sleep 0.1; done &"),
        bash("python -c 'import os, time; os.setsid(); time.sleep(600)' >/dev/null 2>&1 &"),
    ]
    run = project.repair([bash("true"), *steps, *FIX], flags=["--model", "scripted/unpriced", *ONCE])
    assert (run.code, run.json["denied"], run.json["cost"], project.processes()) == (0, [], None, [])
    assert "Back soon" in run.stderr
    assert any("A background process is still running" in result for result in project.tool_results())
    # The briefing outlives the summary.
    assert all(words in str(project.model.requests[-1]) for words in ("assert -1 == 5", "A summary."))


def test_long_output_of_a_cut_command_is_not_left_behind(project, home):
    saved = home / ".local/share/opencode/tool-output"
    project.model.play([bash("seq 100000; sleep 600")])
    process = project.start(*FRONT_ENDS["agentctl"], *ONCE)
    eventually(lambda: list(saved.glob("*")))
    process.send_signal(signal.SIGINT)
    assert (project.finish(process).code, list(saved.iterdir())) == (130, [])


def test_a_cost_limit_needs_a_price(project):
    run = project.repair(FIX, flags=["--model", "scripted/unpriced", "--max-cost", "1"])
    assert "has no price" in run.refusal and not project.model.requests


def test_a_timeout_ends_the_command_that_is_running(project):
    run = project.repair([bash("sleep 600")], flags=["--timeout", "3", *ONCE])
    assert (run.code, run.json["halt_reason"], project.processes()) == (1, "timeout", [])


def test_a_check_that_hangs_is_the_agents_to_mend(project):
    project.put({"calc.py": "import time\ntime.sleep(600)\n"})
    project.model.play(FIX)
    run = project.agentctl("repair", "--check", "python -S test_calc.py", "--check-timeout", "6", *ONCE)
    assert run.ending == ("completed", None)


def test_an_empty_account_stops_the_run_at_once(project):
    project.put(SPARE)
    run = project.repair([Step("You exceeded your current quota", status=429)], flags=ONCE)
    assert (run.code, run.json["halt_reason"], run.json["rounds"]) == (1, "agent_error", 0)
    assert "exceeded your current quota" in run.json["detail"]
    assert (len(project.model.requests), run.json["rounds_with_same_blocker"]) == (1, 1)


def test_an_unknown_model_stops_at_once(project):
    run = project.repair(FIX, flags=["--model", "scripted/absent"])
    assert (run.code, run.json["halt_reason"], run.json["rounds"]) == (1, "agent_error", 0)
    assert "scripted/absent" in run.json["detail"]


def test_a_rate_limit_may_outlast_opencodes_five_retries(project):
    run = project.repair([Step("Slow down", status=429, headers={"retry-after-ms": "10"})], FIX, flags=ONCE)
    assert (run.code, run.json["rounds"]) == (0, 1)
    assert "Slow down" in run.stderr


def test_the_last_fallback_is_waited_for_until_ctrl_c(project):
    project.put(SPARE)
    project.model.play([Step("Rate limit", status=429, headers={"Retry-After": "200"})])
    process = project.start(*FRONT_ENDS["agentctl"], *ONCE)
    assert any("scripted/spare" in line and "Retry in" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    assert (project.finish(process).code, project.processes()) == (130, [])


def test_an_hours_wait_ends_the_run(project):
    run = project.repair([Step("Rate limit", status=429, headers={"Retry-After": "3600"})], flags=ONCE)
    assert (run.code, run.json["halt_reason"], run.json["rounds"]) == (3, "transient", 0)
    assert "resets in 3" in run.json["detail"]


def test_a_dead_connection_moves_the_rest_of_the_run_to_the_fallback(project):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        live = project.model.opencode_config()["provider"]["scripted"]
        dead = live | {"options": {"baseURL": f"http://127.0.0.1:{closed.getsockname()[1]}/v1"}}
        project.configure_opencode(model="dead/model", provider={"scripted": live, "dead": dead})
        project.put(SPARE)
        run = project.repair(returning("a * b"), FIX, flags=["--max-rounds", "2"])
    assert (run.code, run.json["rounds"], run.json["model"]) == (0, 2, "scripted/spare")
    assert run.stderr.count("Falling back from dead/model") == 1


def test_a_refused_key_stops_the_run_and_the_edits_before_it_are_judged(project):
    project.put(SPARE)
    run = project.repair([write("calc.py", "broken("), Step("Incorrect API key", status=401)], flags=ONCE)
    assert (run.json["halt_reason"], run.json["rounds"], project.read("calc.py")) == ("agent_error", 0, BUGGY)
    assert "Incorrect API key" in run.json["detail"] and len(project.model.requests) == 2
