import os
import sys

import pytest

from ambu.checks.discovery import find_check, guess_check
from ambu.errors import AmbuError
from tests.checks.projects import write


def tasks(name, options=""):
    return f"from invoke import task\nprint('loading')\n@task({options})\ndef {name}(c): pass\n"


def noxfile(name):
    options = "default=False, python=['3.11', '3.12']"
    return f"import nox\nprint('loading')\n@nox.session({options})\ndef {name}(s): pass\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "check"),
    [
        ({"tasks.py": tasks("unit", "aliases=['tests']"), "noxfile.py": noxfile("test")}, "inv:tests"),
        ({"tasks.py": tasks("build"), "noxfile.py": noxfile("tests")}, "nox:tests"),
    ],
)
def test_the_task_comes_before_the_session(tmp_path, files, check):
    assert find_check(write(tmp_path, files)) == check


@pytest.mark.slow
def test_otherwise_it_says_what_it_found(tmp_path):
    write(tmp_path, {"tasks.py": tasks("build"), "noxfile.py": noxfile("lint"), "go.mod": ""})
    with pytest.raises(AmbuError, match=r"build; nox sessions: lint\).*--check 'go test ./...'"):
        find_check(tmp_path)
    write(tmp_path, {"tasks.py": "import invoke, absent"})
    with pytest.raises(AmbuError, match=r"tasks.py does not load: .*'absent'"):
        find_check(tmp_path)


def test_another_repositorys_tasks_are_not_ours(tmp_path):
    write(tmp_path, {"tasks.py": tasks("test"), "inner/.git/HEAD": ""})
    with pytest.raises(AmbuError, match=r"no tasks\.py; no noxfile\.py"):
        find_check(tmp_path / "inner")


@pytest.mark.parametrize(
    ("files", "check"),
    [
        ({"tests/unit/test_a.py": ""}, "pytest"),
        ({"pyproject.toml": "[tool.pytest.ini_options]\r\n", "uv.lock": ""}, "uv run pytest"),
        ({"package.json": '\ufeff{"scripts": {"test": "vitest"}}'}, "npm test"),
        ({"package.json": '{"scripts": {"test": "jest"}}', "pnpm-lock.yaml": ""}, "pnpm test"),
        ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\""}}'}, None),
        ({"package.json": "[", "Cargo.toml": ""}, "cargo test"),
        ({"Makefile": "test := 1\ncheck: all\n"}, "make check"),
        ({"tests/runtests.py": "", "tests/a/test_a.py": ""}, "python tests/runtests.py"),
        ({"manage.py": "", "uv.lock": ""}, "uv run python manage.py test"),
        ({"manage.py": "", "pytest.ini": ""}, "pytest"),
        ({"tasks.py": "open('ran', 'w')"}, None),
    ],
)
def test_guesses(tmp_path, files, check):
    assert guess_check(write(tmp_path, files)) == check
    assert not (tmp_path / "ran").exists()


def test_a_runner_that_is_not_installed_gives_way_to_one_that_is(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    assert guess_check(write(tmp_path, {"test_a.py": "", "Makefile": "test:\n\ttrue\n"})) == "make test"


def test_an_environment_that_is_not_active_is_named(tmp_path, monkeypatch):
    write(tmp_path, {"test_a.py": "", ".venv/bin/pytest": ""})
    (tmp_path / ".venv/bin/pytest").chmod(0o755)
    assert guess_check(tmp_path) == ".venv/bin/pytest"
    monkeypatch.setenv("PATH", f"{tmp_path}/.venv/bin{os.pathsep}{os.environ['PATH']}")
    assert guess_check(tmp_path) == "pytest"


@pytest.mark.slow
def test_of_a_matrix_with_missing_pythons_a_variant_that_runs_is_guessed(tmp_path):
    here = "{}.{}".format(*sys.version_info)
    write(tmp_path, {"noxfile.py": f"import nox\n@nox.session(python=['{here}', '3.99'])\ndef test(s): pass"})
    assert guess_check(tmp_path) == f"nox:test-{here}"


def test_an_environment_above_a_project_outside_git_is_not_its_own(tmp_path):
    write(tmp_path, {"venv/bin/pytest": "#!/bin/sh\n"})
    (tmp_path / "venv/bin/pytest").chmod(0o755)
    assert guess_check(write(tmp_path / "project", {"pytest.ini": ""})) == "pytest"
