import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from ambu.errors import AmbuError
from ambu.scaffold import initialize
from tests.checks.projects import tool, write

OWN_TASKS = "from invoke import Collection, task\n\n@task\ndef test(c):\n\tpass"


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_new_project_is_set_up_once(tmp_path):
    write(tmp_path, {"test_a.py": "", "setup.py": ""})
    edits = initialize(tmp_path, skill=True, github=True)
    assert list(edits) == [
        "ambu.toml",
        "tasks.py",
        "noxfile.py",
        ".agents/skills/ambu/SKILL.md",
        ".github/workflows/ambu.yml",
    ]
    assert '+check = "pytest"\n' in edits["ambu.toml"]
    assert 'session.install("pytest", "-e", ".")' in edits["noxfile.py"]
    before = contents(tmp_path)
    assert initialize(tmp_path, skill=True, github=True) == {}
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("files", "written"),
    [
        ({"package.json": "{}", "release.py": ""}, []),
        ({"go.mod": ""}, []),
        ({"main.c": "", "scripts/generate.py": ""}, []),
        ({"Cargo.toml": "", "noxfile.py": "import nox\n"}, ["noxfile.py"]),
        ({"Cargo.toml": "", "pyproject.toml": ""}, ["tasks.py", "noxfile.py"]),
        ({"shop/__init__.py": ""}, ["tasks.py", "noxfile.py"]),
    ],
)
def test_only_a_python_project_gains_python_files(tmp_path, files, written):
    edits = initialize(write(tmp_path, files), check=["make test"], github=True)
    workflow = edits.pop(".github/workflows/ambu.yml")
    assert list(edits) == ["ambu.toml", *written]
    assert ("nox" in workflow) == bool(written)


def test_the_new_session_installs_what_the_tests_need(tmp_path):
    pyproject = "[project.optional-dependencies]\ntesting = []\n[dependency-groups]\ndev = []\ntest = []\n"
    write(tmp_path, {"pyproject.toml": pyproject, "dev-requirements.txt": ""})
    noxfile = initialize(tmp_path, check=[".venv/bin/pytest"])["noxfile.py"]
    assert 'session.install("pytest", "-e", ".[testing]", "-r", "dev-requirements.txt")' in noxfile
    assert 'dependency_groups(pyproject, "test")' in noxfile


def test_with_no_check_to_find_the_settings_say_so(tmp_path):
    assert "No check was found" in initialize(tmp_path)["ambu.toml"]
    assert list(initialize(tmp_path, check=["make", "true"])) == ["ambu.toml"]
    assert tomllib.loads((tmp_path / "ambu.toml").read_text()) == {"check": ["make", "true"]}


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["", "\nnamespace = Collection(test)\n"])
def test_existing_files_keep_their_bytes_and_their_tasks(tmp_path, ending):
    tasks = b"\xef\xbb\xbf" + (OWN_TASKS + ending).replace("\n", "\r\n").encode()
    noxfile = b"# coding: latin-1\n# caf\xe9\nimport nox\n@nox.session\ndef lint(s): pass\n"
    (tmp_path / "tasks.py").write_bytes(tasks)
    (tmp_path / "noxfile.py").write_bytes(noxfile)
    assert '+check = "inv:test"' in initialize(tmp_path)["ambu.toml"]
    wired = (tmp_path / "tasks.py").read_bytes()
    assert wired.startswith(tasks)
    assert wired.count(b"\n") == wired.count(b"\r\n")
    assert (tmp_path / "noxfile.py").read_bytes().startswith(noxfile)
    assert {"test", "ambu.repair"} <= set(tool("invoke", "--list", cwd=tmp_path).stdout.split())
    assert {"lint", "ambu_fix"} <= set(tool("nox", "--list", cwd=tmp_path).stdout.split())
    assert initialize(tmp_path) == {}


def test_the_wiring_does_not_break_a_machine_without_ambu(tmp_path):
    initialize(tmp_path, check=["pytest"])
    assert subprocess.run([sys.executable, "-I", "-S", "tasks.py"], cwd=tmp_path).returncode == 0


@pytest.mark.slow
def test_the_new_session_runs_the_check_as_written(tmp_path):
    write(tmp_path, {"app.py": ""})
    initialize(tmp_path, check=["touch a", """printf '%s' "é \\"🙂\\" {{ x }}" > b"""])
    assert tool("nox", cwd=tmp_path).returncode == 0
    assert ((tmp_path / "a").exists(), (tmp_path / "b").read_text()) == (True, 'é "🙂" {{ x }}')


def test_settings_in_pyproject_stay_there(tmp_path):
    before = b"\xef\xbb\xbf[tool.ambu]\r\nmax-rounds = 2  # mine\r\n\r\n[tool.other]\r\na = 1\r\n"
    (tmp_path / "pyproject.toml").write_bytes(before)
    assert initialize(tmp_path, check=["make"]).keys() & {"pyproject.toml", "ambu.toml"} == {"pyproject.toml"}
    assert (tmp_path / "pyproject.toml").read_bytes().replace(b'check = "make"\r\n', b"") == before
    assert initialize(tmp_path) == {}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_check_lands_outside_a_station_table(tmp_path, line_end):
    write(tmp_path, {"ambu.toml": f'[stations.fixer]{line_end}model = "a/b"'})
    initialize(tmp_path, check=["make"])
    assert tomllib.loads((tmp_path / "ambu.toml").read_text())["check"] == "make"


@pytest.mark.parametrize(
    "files",
    [
        {"app/tasks.py": "from celery import shared_task\n"},
        {"app/tasks/__init__.py": "", "app/tasks/mail.py": "import smtplib\n"},
        {"app/tasks/mail.py": ""},
        {"app/tasks.py": "from ambu.tasks import collection\nns = collection(__name__)\n"},
        {"tasks.py": OWN_TASKS, "app/main.py": ""},
    ],
)
def test_a_tasks_module_that_is_not_for_init_is_neither_edited_nor_hidden(tmp_path, files):
    assert list(initialize(write(tmp_path, files) / "app", check=["pytest"])) == ["ambu.toml", "noxfile.py"]


@pytest.mark.parametrize(
    ("files", "check"),
    [({}, ["nox:ambu_fix"]), ({}, [" "]), ({"ambu.toml": "check = "}, []), ({"ambu.toml/a": ""}, [])],
)
def test_nothing_is_written_when_something_is_wrong(tmp_path, files, check):
    before = contents(write(tmp_path, files))
    with pytest.raises(AmbuError):
        initialize(tmp_path, check=check)
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_opencode_lists_the_skill(tmp_path, opencode):
    initialize(tmp_path, skill=True)
    with (tmp_path / "skills.json").open("w") as listing:
        command = [opencode, "debug", "skill", "--pure"]
        subprocess.run(
            command, cwd=tmp_path, stdin=subprocess.DEVNULL, stdout=listing, check=True, timeout=120
        )
    skills = {skill["name"]: skill for skill in json.loads((tmp_path / "skills.json").read_text())}
    assert Path(skills["ambu"]["location"]) == tmp_path / ".agents/skills/ambu/SKILL.md"
    assert "agentctl repair --events" in skills["ambu"]["content"]
