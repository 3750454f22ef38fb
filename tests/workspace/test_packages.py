"""What the agent installs stays installed, and is told with the command that reverses it."""

import shlex
import shutil

import pytest

from tests.records.stored import History
from tests.workspace.helpers import write

SITE = ".venv/lib/python3.12/site-packages"


def told(root, change):
    run = History(root).begin()
    with run.command():
        change()
    (note,) = run.halt().notes
    sentence, command, _ = note.split("`")
    return sentence, [shlex.split(step) for step in command.split(" && ")]


@pytest.fixture
def root(tmp_path):
    return tmp_path / "it's my project"


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_python_packages(root, installer):
    def install(*names):
        shutil.rmtree(root / SITE, ignore_errors=True)
        names = [*names, "same-1.0", *["pip-25.0"] * (installer == "pip")]
        write(root, {f"{SITE}/{name}.dist-info/METADATA": "" for name in names})

    write(root, {".venv/pyvenv.cfg": ""})
    install("pydantic-1.10", "Old_Name-3.0")
    sentence, (uninstall, reinstall) = told(root, lambda: install("pydantic-2.9", "pydantic_core-2.2"))
    assert "old-name 3.0 removed, pydantic 1.10 to 2.9, pydantic-core 2.2 added" in sentence
    python = str(root / ".venv/bin/python")
    if installer == "pip":
        assert uninstall == [python, "-m", "pip", "uninstall", "-y", "pydantic-core"]
        assert reinstall == [python, "-m", "pip", "install", "old-name==3.0", "pydantic==1.10"]
    else:
        assert uninstall == ["uv", "pip", "uninstall", "--python", python, "pydantic-core"]
        assert reinstall == ["uv", "pip", "install", "--python", python, "old-name==3.0", "pydantic==1.10"]


@pytest.mark.parametrize("installer", ["npm", "pnpm"])
def test_node_packages(root, installer):
    manifest = "node_modules/@scope/ui/package.json"
    write(root, {manifest: '{"version": "1.0.0"}', "node_modules/torn/package.json": "{"})
    write(root, {"node_modules/.pnpm/lock.yaml": ""} if installer == "pnpm" else {})
    sentence, (command,) = told(root, lambda: write(root, {manifest: '{"version": "2.0.0"}'}))
    assert "@scope/ui 1.0.0 to 2.0.0" in sentence
    assert (command[:2], str(root) in command) == ([installer, "install"], True)
    assert installer == "pnpm" or command[-1] == "@scope/ui@1.0.0"


def test_what_the_user_installed_before_the_first_command_is_not_told(root):
    write(root, {".venv/pyvenv.cfg": "", f"{SITE}/same-1.0.dist-info/METADATA": ""})
    run = History(root).begin()
    write(root, {f"{SITE}/mine-1.0.dist-info/METADATA": ""})
    with run.command():
        pass
    assert run.halt().notes == []
