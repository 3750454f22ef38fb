"""What `doctor` and `init` tell a new user about the check and the next command."""

import json
import sys

import pytest

from ambu.cli import execute
from tests.checks.projects import write

HERE = "{}.{}".format(*sys.version_info)
PROJECT = {
    "noxfile.py": f"import nox\n@nox.session(python=['{HERE}', '3.99'])\ndef unit_tests(s): pass",
    "tasks.py": "from invoke import task\n@task\ndef unit_tests(c): pass",
    ".venv/bin/pytest": "",
    ".venv/bin/own-runner": "",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("check", "ok", "fix"),
    [
        ("inv:unit-tests", True, ""),
        (f"nox:unit_tests-{HERE}", True, ""),
        ("inv:tests", False, "--check 'YOUR TEST COMMAND'"),
        ("nox:unit_tests", True, f"--check nox:unit_tests-{HERE}"),
        ("pytest -q", True, "--check '.venv/bin/pytest -q'"),
        ("own-runner", False, "--check .venv/bin/own-runner"),
    ],
)
def test_the_check_is_examined(tmp_path, capsys, check, ok, fix):
    for program in write(tmp_path, PROJECT).glob(".venv/bin/*"):
        program.chmod(0o755)
    execute(["doctor", "--json", "--workspace", str(tmp_path), "--check", check])
    (finding,) = (each for each in json.loads(capsys.readouterr().out) if each["name"] == "check")
    assert (finding["ok"], (finding["fix"] or "").rpartition("agentctl init ")[2]) == (ok, fix)


@pytest.mark.parametrize("apart", [False, True])
def test_init_offers_only_front_ends_that_can_import_ambu(tmp_path, capsys, monkeypatch, apart):
    if apart:
        monkeypatch.setattr(sys, "prefix", str(tmp_path))
    (tmp_path / "pyproject.toml").write_text("")
    execute(["init", "--workspace", str(tmp_path), "--check", "true"])
    advice = capsys.readouterr().out.splitlines()[-1]
    assert ("agentctl repair" in advice, "inv ambu.repair" in advice) == (True, not apart)
