import pytest

from tests.checks.projects import checker, write


def test_every_target_runs_and_all_must_pass(tmp_path):
    run = checker(tmp_path, "echo one; exit 4", "echo two >&2").run()
    assert not run.passed
    assert [(o.exit_code, o.stdout, o.stderr) for o in run.outputs] == [(4, "one\n", ""), (0, "", "two\n")]
    assert run.log == "$ echo one; exit 4\none\n[exit code 4]\n\n$ echo two >&2\ntwo\n[exit code 0]\n"


def test_a_check_keeps_the_environment_and_may_make_the_artifact(tmp_path, monkeypatch):
    monkeypatch.setenv("MINE", "a")
    run = checker(tmp_path, '[[ ! -t 1 ]] && cat && echo "$MINE$MORE" > out', artifacts=["out"]).run(
        extra_env={"MORE": "b"}
    )
    assert (run.passed, run.failure, (tmp_path / "out").read_text()) == (True, None, "ab\n")


def test_nothing_unredacted_comes_out(tmp_path):
    check = checker(
        tmp_path, "echo Error: hunter2; echo hunter2 >&2; false", redact=lambda t: t.replace("hunter2", "*")
    )
    run = check.run()
    assert "Error: *" in run.failure.digest
    assert "hunter2" not in repr(run)


@pytest.mark.parametrize(
    ("command", "passed"),
    [("false | tee log", False), ("false 2>&1 | tail -5", False), ("yes | grep -q y", True)],
)
def test_a_pager_does_not_hide_a_failure(tmp_path, command, passed):
    assert checker(tmp_path, command).run().passed is passed


@pytest.mark.slow
def test_a_timeout_fails_and_keeps_the_output(tmp_path):
    run = checker(tmp_path, "echo begun; sleep 60", timeout=1.5).run()
    assert (run.passed, run.outputs[0].timed_out, run.outputs[0].stdout) == (False, True, "begun\n")


@pytest.mark.slow
def test_starting_ambu_indirectly_is_a_fault_of_the_check(tmp_path):
    write(tmp_path, {"test.sh": "agentctl repair --check true"})
    failure = checker(tmp_path, "sh test.sh").run().failure
    assert (failure.gap, failure.evidence) == ("check_rubric", "The check starts Ambu again.")


def test_a_missing_artifact_is_never_excused(tmp_path):
    check = checker(
        tmp_path,
        "echo 'a.py:1: error: Bad  [misc]' > log; mypy() { cat log; false; }; mypy",
        artifacts=["out"],
    )
    run = check.run()
    assert (len(run.outcomes.findings), run.outcomes.complete) == (1, False)
    assert check.without(run, run.outcomes.failed).failure.tests == ()


@pytest.mark.slow
def test_every_finding_is_named_although_the_output_is_cut(tmp_path):
    write(tmp_path, {"a.py": "".join(f"import module_{number}\n" for number in range(20_000))})
    run = checker(tmp_path, "ruff check --isolated --no-cache --select F401 .").run()
    assert "bytes left out" in run.log
    assert (len(run.outcomes.findings), run.outcomes.complete) == (20_000, True)
