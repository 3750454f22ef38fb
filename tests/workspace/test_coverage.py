import os
import random
import shutil

import pytest
from ambu.workspace.listing import project_files
from ambu.workspace.undo import revert

from ambu.errors import AmbuError
from ambu.paths import state_dir
from ambu.workspace import capture, scanner
from ambu.workspace.snapshots import Snapshots
from tests.workspace.helpers import git, kinds, repository, write


def covered(root):
    snapshots = Snapshots(root)
    return snapshots.files(snapshots.take("run"))


@pytest.fixture
def ten_byte_limit(monkeypatch):
    monkeypatch.setattr(capture, "MAX_FILE_BYTES", 10)


def test_outside_git(root):
    write(root, {".gitignore": "\ufeff*.log\r\nout/\r\n", "sub/.gitignore": "!kept.log"})
    ignored = ["a.log", "out/a", ".venv/a", "sub/node_modules/a", "__pycache__/a", "e/pyvenv.cfg", "e/bin/a"]
    write(root, dict.fromkeys([*ignored, "sub/kept.log", "sub/out"], ""))
    assert covered(root) == project_files(root) == [".gitignore", "sub/.gitignore", "sub/kept.log", "sub/out"]


def test_a_virtual_environment_hides_only_its_own_parts(root, snapshots):
    names = ["pyvenv.cfg", "bin/python", "lib/site.py", "app.py"]
    write(root, {f"old/{name}": "" for name in names})
    snapshots.take("run")
    write(root, {f"new/{name}": "" for name in names})
    assert snapshots.files(snapshots.take("run")) == ["new/app.py", "old/app.py"]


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
    assert snapshots.files(latest) == Snapshots(root).files(latest) == ["b/c", "d"]
    assert snapshots.files(first) == ["a", "b/c"]


def test_listing_stores_nothing(root):
    write(root, {"file": ""})
    os.mkfifo(root / "pipe")
    assert project_files(root) == ["file"]
    assert not state_dir().exists()


def test_tracked_files_are_covered_though_ignored(root, snapshots):
    repository(root, {".gitignore": "build/\n*.log", "build/a": "1", "a.log": "1", "node_modules/a": "1"})
    write(root, {"build/b": "", "b.log": "", "node_modules/b": ""})
    before = snapshots.take("run")
    assert snapshots.files(before) == [".gitignore", "a.log", "build/a", "node_modules/a"]
    write(root, {"a.log": "2"})
    (root / "build").rename(root / ".tox")
    (root / "build").symlink_to(".tox")
    expected = {"a.log": "modified", "build": "added", "build/a": "deleted"}
    assert kinds(snapshots, before, snapshots.take("run")) == expected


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


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 25))])
def test_ignores_what_git_ignores(root, seed):
    chance = random.Random(seed)
    folders = ["", "a/", "b/", "a/a/", "a/b/", "b/a/", "a/b/a/"]
    patterns = [
        "a",
        "a/",
        "/a",
        "a/*",
        "a/**",
        "**/b",
        "b/**/x",
        "*",
        "*/",
        "x",
        "*.c",
        "[[:digit:]].c",
        "x/",
    ]
    write(root, {folder + name: "" for folder in folders for name in ("x", "1.c", "y.c")})
    for folder in chance.sample(folders, 4):
        rules = [chance.choice(["", "!"]) + pattern for pattern in chance.sample(patterns, 4)]
        write(root, {f"{folder}.gitignore": "\n".join(rules)})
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
    assert list(kinds(snapshots, before, after)) == [
        *(".gitignore", "draft", "new/.gitignore", "new/two", "one", "tests/bin/three", "tests/pyvenv.cfg")
    ]
    resumed = Snapshots(root)
    resumed.resume(before)
    assert resumed.take("run") == after
    snapshots.restore(before, [".env", "one"], label="run")
    assert (root / ".env").exists()
    assert not (root / "one").exists()


def test_a_snapshot_under_other_rules_never_makes_a_users_file_look_new(root, snapshots):
    write(root, {".gitignore": "secrets/", "secrets/key": "key"})
    before = snapshots.take("run")
    write(root, {".gitignore": ""})
    later = Snapshots(root)
    assert revert(later, before, later.take("run"), label="undo").paths == [".gitignore"]
    assert (root / "secrets/key").exists()


@pytest.mark.usefixtures("ten_byte_limit")
def test_a_file_keeps_its_side_of_the_size_limit(root, snapshots):
    repository(root, {"shrinks": "x" * 11, "grows": "x"})
    before = snapshots.take("run")
    write(root, {"shrinks": "x", "grows": "x" * 11, "new": "x" * 11})
    assert kinds(snapshots, before, snapshots.take("run")) == {"grows": "modified"}
    assert snapshots.left_out(before) == ["shrinks"]
    Snapshots(root).restore(before, ["shrinks", "grows", "new"], label="undo")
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
    assert snapshots.files(before) == snapshots.files(snapshots.take("run")) == ["file"]
    assert snapshots.left_out(before) == ["closed/", "locked"]


def test_the_state_folder_may_lie_in_the_workspace(root, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(root / "state"))
    write(root, {"state/mine": ""})
    snapshots = Snapshots(root)
    assert snapshots.files(snapshots.take("run")) == snapshots.files(snapshots.take("run")) == ["state/mine"]


def test_a_folder_swapped_for_a_link_is_not_followed(root, snapshots, tmp_path):
    write(root, {"folder/file": "1"})
    before = snapshots.take("run")
    shutil.move(root / "folder", tmp_path / "moved")
    (root / "folder").symlink_to(tmp_path / "moved")
    assert kinds(snapshots, before, snapshots.take("run")) == {"folder": "added", "folder/file": "deleted"}


@pytest.mark.parametrize(("module", "limit"), [(scanner, "MAX_PATHS"), (capture, "MAX_TOTAL_BYTES")])
def test_a_huge_workspace_is_refused(root, snapshots, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 2)
    write(root, dict.fromkeys("abc", "1"))
    with pytest.raises(AmbuError, match="holds more than"):
        snapshots.take("run")
