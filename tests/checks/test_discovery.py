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
        ({"tasks.py": "open('ran', 'w')"}, None),
    ],
)
def test_guesses(tmp_path, files, check):
    assert guess_check(write(tmp_path, files)) == check
    assert not (tmp_path / "ran").exists()
