"""`--commit` takes the run's changes, and nothing of the user's."""

import pytest

from ambu.workspace.committing import NotCommitted, commit
from ambu.workspace.edits import Edit
from tests.workspace.helpers import files_of, git, repository, state, write

pytestmark = pytest.mark.slow

LINES = "".join(f"line {number}\n" for number in range(12))


@pytest.fixture
def root(root):
    repository(root, dict.fromkeys(["calc.py", "staged.py", "dirty.py", "sub/calc.py"], LINES))
    return root


def made(root, contents):
    """The edits of an agent that writes these files."""
    files = files_of(root)
    before = files.save(contents)
    write(root, contents)
    return [Edit(path, before[path], entry) for path, entry in files.save(contents).items()]


def commit_run(root, contents):
    return commit(files_of(root), made(root, contents), "Fix it\n\n# Not a comment\n")


def ask(root, *args):
    return git(root, *args).decode()


def status(root):
    return ask(root, "status", "--porcelain").splitlines()


def committed(root):
    return ask(root, "show", "--format=", "--name-status", "--no-renames").split()


def hook(root, script):
    write(root, {".git/hooks/pre-commit": f"#!/bin/sh\n{script}\n"})
    (root / ".git/hooks/pre-commit").chmod(0o755)


def leave_work(root):
    write(root, dict.fromkeys(["staged.py", "dirty.py", "untracked.py"], "mine\n"))
    git(root, "add", "staged.py")
    return status(root)


def refused(root, contents, why):
    edits = made(root, contents)
    before = state(root), ask(root, "log"), ask(root, "ls-files", "--stage")
    with pytest.raises(NotCommitted, match=why):
        commit(files_of(root), edits, "Fix it\n")
    assert (state(root), ask(root, "log"), ask(root, "ls-files", "--stage")) == before


def test_staged_dirty_and_untracked_work_stays(root):
    before = leave_work(root)
    name = commit_run(root, {"calc.py": "agent\n", "new dir/é.py": "agent\n", "sub/calc.py": None})
    assert ask(root, "log", "-1", "--format=%H %B").strip() == f"{name} Fix it\n\n# Not a comment"
    assert (
        ask(root, "ls-tree", "-rz", "--name-only", "HEAD") == "calc.py\0dirty.py\0new dir/é.py\0staged.py\0"
    )
    assert [ask(root, "show", f"HEAD:{path}") for path in ("calc.py", "staged.py")] == ["agent\n", LINES]
    assert status(root) == before


def test_the_users_work_in_the_same_file_stays_staged_or_dirty(root):
    staged = LINES.replace("line 6", "staged")
    write(root, {"calc.py": staged})
    git(root, "add", "calc.py")
    write(root, {"calc.py": f"{staged}dirty\n"})
    commit_run(root, {"calc.py": f"agent\n{staged}dirty\n"})
    assert ask(root, "show", "HEAD:calc.py") == f"agent\n{LINES}"
    assert ask(root, "show", ":calc.py") == f"agent\n{staged}"
    assert (root / "calc.py").read_text() == f"agent\n{staged}dirty\n"


@pytest.mark.parametrize("path", ["calc.py", "untracked.py"])
def test_an_edit_to_the_users_uncommitted_lines_is_not_committed(root, path):
    write(root, {path: f"mine\n{LINES}"})
    refused(root, {path: f"mine, mended\n{LINES}", "dirty.py": "agent\n"}, f"in '{path}'")


def test_a_failing_hook_leaves_the_work_uncommitted(root):
    leave_work(root)
    hook(root, "echo lint says no; exit 1")
    refused(root, {"calc.py": "agent\n"}, "lint says no")


def test_a_hook_may_reformat_the_runs_files(root):
    before = leave_work(root)
    hook(root, "for name in $(git diff --cached --name-only); do echo tidy > $name; git add $name; done")
    commit_run(root, {"calc.py": "agent\n"})
    assert (committed(root), ask(root, "show", "HEAD:calc.py")) == (["M", "calc.py"], "tidy\n")
    assert status(root) == before


@pytest.mark.parametrize("dirty", ["dirty.py", "calc.py"])
def test_a_hook_may_not_sweep_in_the_users_work(root, dirty):
    write(root, {dirty: f"{LINES}mine\n"})
    hook(root, "git add -u")
    refused(
        root, {"calc.py": f"agent\n{(root / 'calc.py').read_text()}"}, f"a hook added changes to '{dirty}'"
    )


def test_from_a_subfolder(root):
    write(root, {"sub/calc.py": f"{LINES}mine\n"})
    before = leave_work(root)
    commit_run(root / "sub", {"calc.py": f"agent\n{LINES}mine\n", "new.py": "agent\n"})
    assert committed(root) == ["M", "sub/calc.py", "A", "sub/new.py"]
    assert ask(root, "show", "HEAD:sub/calc.py") == f"agent\n{LINES}"
    assert status(root) == before


@pytest.mark.parametrize("mine", ["", "mine\n"])
def test_with_autocrlf_the_repository_gets_lf(root, mine):
    git(root, "config", "core.autocrlf", "true")
    write(root, {"calc.py": f"{LINES}{mine}".replace("\n", "\r\n")})
    commit_run(root, {"calc.py": f"agent\n{LINES}{mine}".replace("\n", "\r\n")})
    assert ask(root, "show", "HEAD:calc.py") == f"agent\n{LINES}"
    assert ask(root, "diff", "--numstat", "HEAD") == ("1\t0\tcalc.py\n" if mine else "")


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_the_first_commit(tmp_path, hash_name):
    write(root := tmp_path / "new", {"staged.py": "mine\n"})
    git(root, "init", "-q", f"--object-format={hash_name}")
    git(root, "add", "staged.py")
    commit_run(root, {"calc.py": "agent\n"})
    assert (committed(root), status(root)) == (["A", "calc.py"], ["A  staged.py"])


def test_ignored_files_are_never_committed(root):
    secret = Edit(".env", None, files_of(root).add(b"KEY=1\n", None), ignored=True)
    with pytest.raises(NotCommitted, match="no file that git would track"):
        commit(files_of(root), [secret], "Fix it\n")
    commit(files_of(root), [secret, *made(root, {"calc.py": "agent\n"})], "Fix it\n")
    assert committed(root) == ["M", "calc.py"]


def test_a_merge_is_not_concluded(root):
    git(root, "switch", "-qc", "other")
    git(root, "commit", "-qm", "Other", "--allow-empty")
    git(root, "switch", "-q", "main")
    git(root, "merge", "-q", "--no-ff", "--no-commit", "other")
    refused(root, {"calc.py": "agent\n"}, "a merge or rebase is under way")


def test_with_file_modes_turned_off_a_script_stays_executable(root):
    git(root, "config", "core.fileMode", "false")
    git(root, "update-index", "--chmod=+x", "calc.py")
    git(root, "commit", "-qm", "A script")
    commit_run(root, {"calc.py": "agent\n"})
    assert ask(root, "ls-tree", "HEAD", "calc.py").startswith("100755")
