import io
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.cli import execute
from ambu.cli.commands import COMMANDS
from ambu.cli.parser import parse


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command, capsys):
    assert execute([command, "--help"]).code == 0
    assert f"Example:\n  agentctl {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (["itrate", "x"], "Did you mean 'iterate'?"),
        (["do", "Fix it", "--max-round=3"], "Did you mean '--max-rounds'?"),
        (["status", "--zebra"], "Choose from --workspace, --json, --all, --limit."),
        (["do", "Fix it", "--max-rounds", "many"], "--max-rounds"),
        (["do", "Fix it", "--check"], "expected one argument"),
        (["do", "Fix it", "--agent", "fixr"], "Did you mean 'fixer'?"),
        (["run", "orcale", "Review the parser"], "Did you mean 'oracle'?"),
        (["do", "Fix it", "--model", "sonnet"], "PROVIDER/ID"),
        (["do", "Fix it", "--workspace", "absent"], "not a folder"),
        (["do", " "], "empty"),
        (["do"], "empty"),
        (["do", "x" * 1_000_001], "1,000,000"),
        (["iterate", "fixer", "Fix it"], "--check"),
        (["run", "Fix it", "--check", "true"], "iterate"),
        (["version", "extra"], "Unexpected argument"),
    ],
)
def test_bad_usage_is_one_line(argv, words, capsys):
    assert execute([*argv, "--json"]).code == 2
    output = capsys.readouterr()
    assert words in output.err and output.err.count("\n") == 1
    assert json.loads(output.out)["status"] == "error"


def test_a_dry_run_runs_and_records_nothing(tmp_path, home, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\ufeffFix the login\r\n".encode())))
    assert execute(["do", "-", "--check", "touch ran", "--dry-run", "--json"]).code == 0
    decision = json.loads(capsys.readouterr().out)
    assert (decision["would_run"], decision["agent"], decision["routing"]["intent"]) == (True, "fixer", "fix")
    assert not [*tmp_path.iterdir(), *home.iterdir()]


def test_approval_lifts_only_its_own_capability(capsys):
    prompt = ["do", "Push the branch and deploy to production", "--dry-run", "--json"]
    assert execute([*prompt, "--approve", "git_push"]).code == 2
    assert json.loads(capsys.readouterr().out)["unapproved_capabilities"] == ["deploy"]
    assert execute([*prompt, "--approve", "git_push,deploy"]).code == 0


@given(
    st.permutations(
        [["fix"], ["- a list item"], ["--check", "a b"], ["--check=-x"], ["--force"], ["--keep=last"]]
    )
)
def test_flags_and_words_mix_in_any_order(parts):
    _, arguments = parse(["do", *(word for part in parts for word in part), "--", "--json"])
    assert arguments["words"] == [part[0] for part in parts if not part[0].startswith("--")] + ["--json"]
    assert (sorted(arguments["check"]), arguments["force"]) == (["-x", "a b"], True)
    assert "json" not in arguments


def test_importing_ambu_loads_no_library():
    script = "import sys, ambu; print({'pydantic', 'regex', 'pexpect', 'invoke', 'nox'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
