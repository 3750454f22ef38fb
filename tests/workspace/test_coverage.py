import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ambu.errors import AmbuError
from ambu.paths import state_dir
from ambu.workspace import scanner
from ambu.workspace import snapshots as limits
from ambu.workspace.snapshots import Snapshots, project_files
from tests.workspace.helpers import fresh, git, kinds, names, put_back, repository, write

FOLDERS = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"]
PATTERNS = ["a", "a/", "/a", "a/*", "a/**", "**/b", "b/**/x", "*", "*/", "x", "*.c", "[[:digit:]].c", "x/"]
RULES = st.lists(
    st.sampled_from([sign + each for sign in ("", "!") for each in PATTERNS]), min_size=1, max_size=4
)


def covered(root):
    return names(root, Snapshots(root).take("run"))


@pytest.fixture
def ten_byte_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)


def test_outside_git(root):
    write(root, {".gitignore": "\ufeff*.log\r\nout/\r\n", "sub/.gitignore": "!kept.log"})
    ignored = ["a.log", "out/a", ".venv/a", "sub/node_modules/a", "__pycache__/a", "e/pyvenv.cfg", "e/bin/a"]
    write(root, dict.fromkeys([*ignored, "sub/kept.log", "sub/out"], ""))
    assert covered(root) == project_files(root) == [".gitignore", "sub/.gitignore", "sub/kept.log", "sub/out"]


def test_a_virtual_environment_hides_only_its_own_parts(root, snapshots):
    parts = ["pyvenv.cfg", "bin/python", "lib/site.py", "app.py"]
    write(root, {f"old/{name}": "" for name in parts})
    snapshots.take("run")
    write(root, {f"new/{name}": "" for name in parts})
    assert names(root, snapshots.take("run")) == ["new/app.py", "old/app.py"]


def test_judging_folders_makes_only_the_ignored_ones(root, monkeypatch):
    write(root, {".gitignore": "out/\n", "out/a": "", **{f"part{number}/a": "" for number in range(50)}})
    made, mkdir = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, *rest: made.append(str(path)) or mkdir(path, *rest))
    assert len(project_files(root)) == 51
    assert any(path.endswith("/out") for path in made)
    assert not any("/part" in path for path in made)


def test_the_latest_files_are_those_in_the_store(root, snapshots):
    write(root, {"a": "", "b/c": ""})
    first = snapshots.take("run")
    (root / "a").rename(root / "d")
    latest = snapshots.take("run")
    assert snapshots.files() == names(root, latest) == ["b/c", "d"]
    assert names(root, first) == ["a", "b/c"]


def test_listing_stores_nothing(root):
    write(root, {"file": ""})
    os.mkfifo(root / "pipe")
    assert project_files(root) == ["file"]
    assert not state_dir().exists()


def test_tracked_files_are_covered_though_ignored(root, snapshots):
    repository(root, {".gitignore": "build/\n*.log", "build/a": "1", "a.log": "1", "node_modules/a": "1"})
    write(root, {"build/b": "", "b.log": "", "node_modules/b": ""})
    before = snapshots.take("run")
    assert names(root, before) == [".gitignore", "a.log", "build/a", "node_modules/a"]
    write(root, {"a.log": "2"})
    (root / "build").rename(root / ".tox")
    (root / "build").symlink_to(".tox")
    expected = {"a.log": "modified", "build": "added", "build/a": "deleted"}
    assert kinds(root, before, snapshots.take("run")) == expected


def test_a_subfolder_obeys_the_rules_above_it(root, home):
    write(home, {".config/git/ignore": "personal"})
    write(root, {".gitignore": "/a/b/top", "a/.gitignore": "middle"})
    write(root / "a/b", dict.fromkeys(["personal", "excluded", "top", "middle", "file"], ""))
    git(root, "init", "-q")
    write(root, {".git/info/exclude": "excluded"})
    assert covered(root / "a/b") == ["file"]


def test_a_workspace_that_an_outer_repository_ignores_is_covered(root):
    repository(root, {".gitignore": "*"})
    write(root, {"mine/file": "", "mine/.gitignore": "*.log", "mine/a.log": ""})
    assert covered(root / "mine") == [".gitignore", "file"]


@pytest.mark.slow
def test_worktrees_submodules_and_nested_repositories(root, tmp_path):
    repository(tmp_path / "library", {"code.log": "", ".gitignore": "own"})
    repository(tmp_path / "main", {".gitignore": "*.log\nvendor/"})
    git(tmp_path / "main", "worktree", "add", "-q", root)
    for place in ("module", "vendor/module"):
        git(
            root,
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "-q",
            "add",
            "-f",
            tmp_path / "library",
            place,
        )
    git(root, "init", "-q", "nested")
    write(root, dict.fromkeys(["a.log", "module/own", "module/new", "nested/a.log"], ""))
    assert covered(root) == [
        *(".gitignore", ".gitmodules", "module/.gitignore", "module/code.log", "module/new", "nested/a.log"),
        *("vendor/module/.gitignore", "vendor/module/code.log"),
    ]


@settings(max_examples=25)
@given(st.dictionaries(st.sampled_from(FOLDERS), RULES, min_size=2, max_size=4))
def test_ignores_what_git_ignores(tmp_path, rules):
    root = fresh(tmp_path)
    write(root, {folder + name: "" for folder in FOLDERS for name in ("x", "1.c", "y.c")})
    write(root, {f"{folder}.gitignore": "\n".join(lines) for folder, lines in rules.items()})
    git(root, "init", "-q")
    assert project_files(root) == sorted(git(root, "ls-files", "-o", "--exclude-standard").decode().split())


@pytest.mark.slow
def test_edited_rules_neither_hide_nor_expose(root, snapshots):
    repository(root, {".gitignore": ".env", "tests/a": ""})
    write(root, {".env": "key", "draft": "1"})
    before = snapshots.take("run")
    write(root, {".gitignore": "draft", ".git/info/exclude": "one", "new/.gitignore": "*"})
    write(root, dict.fromkeys(["draft", "one", "new/two", "tests/pyvenv.cfg", "tests/bin/three"], "2"))
    after = snapshots.take("run")
    assert list(kinds(root, before, after)) == [
        *(".gitignore", "draft", "new/.gitignore", "new/two", "one", "tests/bin/three", "tests/pyvenv.cfg")
    ]
    resumed = Snapshots(root)
    resumed.resume(before)
    assert resumed.take("run") == after
    put_back(root, before, after)
    assert (root / ".env").exists()
    assert not (root / "one").exists()


def test_a_later_process_never_takes_a_users_ignored_file_for_new(root, snapshots):
    write(root, {".gitignore": "secrets/", "secrets/key": "key"})
    before = snapshots.take("run")
    write(root, {".gitignore": ""})
    later = Snapshots(root)
    later.resume(before)
    assert put_back(root, before, later.take("run")) == [".gitignore"]
    assert (root / "secrets/key").exists()


@pytest.mark.usefixtures("ten_byte_limit")
def test_a_file_keeps_its_side_of_the_size_limit(root, snapshots):
    repository(root, {"shrinks": "x" * 11, "grows": "x"})
    before = snapshots.take("run")
    write(root, {"shrinks": "x", "grows": "x" * 11, "new": "x" * 11})
    assert kinds(root, before, snapshots.take("run")) == {"grows": "modified"}
    assert snapshots.oversized == ["shrinks"]
    put_back(root, before, snapshots.take("run"))
    assert [(root / name).read_text() for name in ("shrinks", "grows", "new")] == ["x", "x", "x" * 11]


def test_an_unreadable_file_is_left_alone(root, snapshots, monkeypatch):
    write(root, {"file": "1", "locked": "1", "closed/file": "1"})

    def refusing(real):  # Permission bits do not stop root, which CI often is.
        def call(path, *args, **options):
            if str(path).endswith(("locked", "closed/")):
                raise PermissionError
            return real(path, *args, **options)

        return call

    with monkeypatch.context() as patched:
        patched.setattr(os, "open", refusing(os.open))
        patched.setattr(os, "scandir", refusing(os.scandir))
        before = snapshots.take("run")
    write(root, {"locked": "2", "closed/file": "2"})
    assert names(root, before) == names(root, snapshots.take("run")) == ["file"]
    assert snapshots.oversized == ["locked"]
    assert snapshots.uncovered(["file", "locked", "closed/new"]) == {"locked", "closed/new"}


def test_the_state_folder_may_lie_in_the_workspace(root, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(root / "state"))
    write(root, {"state/mine": ""})
    snapshots = Snapshots(root)
    assert names(root, snapshots.take("run")) == names(root, snapshots.take("run")) == ["state/mine"]


def test_a_folder_swapped_for_a_link_is_not_followed(root, snapshots, tmp_path):
    write(root, {"folder/file": "1"})
    before = snapshots.take("run")
    shutil.move(root / "folder", tmp_path / "moved")
    (root / "folder").symlink_to(tmp_path / "moved")
    assert kinds(root, before, snapshots.take("run")) == {"folder": "added", "folder/file": "deleted"}


@pytest.mark.parametrize(("module", "limit"), [(scanner, "MAX_PATHS"), (limits, "MAX_TOTAL_BYTES")])
def test_a_huge_workspace_is_refused(root, snapshots, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    write(root, dict.fromkeys("abc", "1"))
    with pytest.raises(AmbuError, match="holds more than"):
        snapshots.take("run")
