"""A private copy is the project as it stands, and nothing done in it reaches the original."""

import os
import subprocess
import venv

import pytest

from ambu.paths import state_dir
from ambu.workspace import copies
from ambu.workspace.copies import private_copy, remove_abandoned
from tests.workspace.helpers import git, python, repository, state, write

pytestmark = pytest.mark.slow

# How pip, uv and setuptools lead an import to the project
EDITABLE = {
    "path file": {"_app.pth": "{root}/src\n"},
    "finder": {
        "__editable__.app.pth": "import __editable___app_finder\n",
        "__editable___app_finder.py": "import os, sys\nMAPPING = {{'app': '{root}/src/app'}}\n"
        "sys.path.append(os.path.dirname(MAPPING['app']))\n",
    },
}


@pytest.fixture
def root(root):
    repository(root, {".gitignore": ".env\n.venv/\n", "src/app/__init__.py": "", "staged": "1", "gone": "1"})
    return root.resolve()


def test_it_holds_uncommitted_and_ignored_files_and_then_goes(root):
    write(root, {"staged": "2", "gone": None, "untracked": "2", ".env": "KEY=1", "src/app/__init__.py": "2"})
    git(root, "add", "staged")
    (root / "untracked").chmod(0o750)
    with private_copy(root / "src") as copy:
        assert (copy.root, state(copy.top)) == (copy.top / "src", state(root))
        for question in (["status", "--porcelain", "--branch"], ["log"], ["diff", "HEAD"]):
            assert git(copy.top, *question) == git(root, *question)
    assert not list((state_dir() / "copies").iterdir())


@pytest.mark.parametrize("layout", ["repository", "git worktree", "submodule"])
def test_nothing_in_the_users_repository_changes(root, tmp_path, layout):
    place = root if layout == "repository" else root / "inner"
    if layout == "git worktree":
        git(root, "worktree", "add", "-q", place)
    elif layout == "submodule":
        repository(tmp_path / "library", {"staged": "1"})
        git(root, "-c", "protocol.file.allow=always", "submodule", "-q", "add", tmp_path / "library", "inner")
    write(place, {"staged": "mine"})
    before, head = state(root, skip=None), git(place, "log", "-1", "--format=%H %D")
    with private_copy(place) as copy:
        assert git(copy.root, "log", "-1", "--format=%H %D") == head
        write(copy.root, {"staged": "agent", "new": "agent"})
        for command in ("add .", "commit -qm Mine", "branch new", "tag v1", "config a.b c", "gc -q"):
            git(copy.root, *command.split())
        assert git(copy.root, "show", "HEAD:new") == b"agent"
    assert state(root, skip=None) == before


@pytest.mark.parametrize("kind", EDITABLE)
@pytest.mark.parametrize("place", [".venv", "../outside"])
def test_an_editable_install_leads_to_the_copy(root, monkeypatch, kind, place):
    home = (root / place).resolve()
    venv.create(home, symlinks=True)
    (site,) = home.glob("lib/*/site-packages")
    write(site, {name: text.format(root=root) for name, text in EDITABLE[kind].items()})
    write(home, {"bin/where": f"#!{home}/bin/python\nimport app\nprint(app.__file__)\n"})
    (home / "bin/where").chmod(0o755)
    monkeypatch.setenv("VIRTUAL_ENV", str(home))
    monkeypatch.setenv("PATH", f"{home}/bin:{os.environ['PATH']}")

    def imported(folder, variables):
        return subprocess.check_output(["where"], cwd=folder, env=os.environ | variables, text=True).strip()

    assert imported(root, {}) == f"{root}/src/app/__init__.py"
    with private_copy(root) as copy:
        assert imported(copy.root, copy.environment) == f"{copy.root}/src/app/__init__.py"


def test_links_lead_to_the_copy_unless_they_led_outside(root, tmp_path):
    write(tmp_path, {"shared": "", "project-two": ""})
    (root / "node_modules").mkdir()
    inside = {"node_modules/app": "../src/app", "absolute": root / "src/app"}
    outside = {"up": "../shared", "namesake": f"{root}-two"}
    for name, target in (inside | outside).items():
        (root / name).symlink_to(target)
    with private_copy(root) as copy:
        assert {(copy.root / name).resolve() for name in inside} == {copy.root / "src/app"}
        assert all((copy.root / name).resolve() == (root / name).resolve() for name in outside)


def test_large_files_are_copied_up_to_a_total_and_a_fifo_left_out(root, monkeypatch):
    monkeypatch.setattr(copies, "LARGE_BYTES", 100)
    monkeypatch.setattr(copies, "MAX_LARGE_TOTAL_BYTES", 300)
    write(root, {"dev.db": "x" * 101, "huge": "x" * 200})
    os.mkfifo(root / "pipe")
    with private_copy(root) as copy:
        assert ((copy.root / "huge").resolve(), (copy.root / "pipe").exists()) == (root / "huge", False)
        (copy.root / "dev.db").write_text("")
    assert (root / "huge").exists()
    assert (root / "dev.db").read_text() == "x" * 101


def test_only_the_copy_of_a_killed_run_is_removed(root):
    code = """
import pathlib, sys, time
from ambu.workspace.copies import private_copy
with private_copy(pathlib.Path(sys.argv[1])) as copy:
    print(copy.root, flush=True)
    time.sleep(600)
"""
    with python(code, root) as process, private_copy(root) as mine:
        theirs = root / process.stdout.readline().strip()
        remove_abandoned()
        assert theirs != mine.root
        assert (theirs / "staged").exists()
        process.kill()
        process.wait()
        remove_abandoned()
        assert (theirs.exists(), mine.root.exists()) == (False, True)
