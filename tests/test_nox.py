import json

import pytest

from ambu.nox import names_session
from tests.checks.projects import tool, write

NOXFILE = """
    import ambu.nox
    import nox

    nox.options.sessions = ["tests", "ambu_fix"]

    @nox.session(python=False)
    def tests(session):
        open("checked", "a").write("x")

    @nox.session(python=False)
    def skips(session):
        session.skip()

    ambu.nox.register(tests, max_rounds=2, model="a/b")
"""


@pytest.mark.parametrize(
    ("line", "variable", "named"),
    [
        ("-s ambu_fix", "", True),
        ("-rs lint ambu_fix -- goal", "", True),
        ("-eambu_fix", "", True),
        ("--session=ambu_fix", "", True),
        ("-r", "lint,ambu_fix", True),
        ("", "", False),
        ("-k ambu_fix", "", False),
        ("-s lint -t ambu_fix", "", False),
        ("-k lint", "ambu_fix", False),
        ("-- -s ambu_fix", "", False),
    ],
)
def test_only_a_name_asks_for_the_session(line, variable, named):
    assert names_session(line.split(), variable) is named


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments", [[], ["-k", "not skips"], ["-k", "not skips", "-j", "2", "--allow-parallel"]]
)
def test_selection_never_starts_a_run(tmp_path, arguments):
    done = tool("nox", *arguments, cwd=write(tmp_path, {"noxfile.py": NOXFILE}))
    assert (done.returncode, (tmp_path / "checked").read_text()) == (0, "x")
    assert "runs only when named" in done.stderr + done.stdout


@pytest.mark.slow
def test_goal_flags_and_the_status_pass_through(tmp_path, opencode, monkeypatch):
    monkeypatch.setenv("PATH", str(opencode.parent), prepend=":")
    write(tmp_path, {"project/sessions.py": NOXFILE})
    start = ["nox", "-f", "project/sessions.py", "-s", "ambu_fix", "--"]
    done = tool(*start, "fix the failing tests", "--json", cwd=tmp_path)
    result = json.loads(done.stdout)
    assert (done.returncode, result["check"], result["max_rounds"]) == (0, "nox:tests", 2)
    assert result["halt_reason"] == "already_passing"
    done = tool(*start, "--check", "nox:skips", "--workspace", "project", cwd=tmp_path)
    assert done.returncode == 1
    assert "ambu_fix aborted: blocked: environment" in done.stderr
    assert "ambu.loop" not in done.stderr  # The debug log is redacted only under --verbose.
