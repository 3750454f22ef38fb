import os
import subprocess
import time

import pytest

from ambu import command_capabilities
from tests.guard.project import guard, refused, write

WORK = {
    "commit": "commit -am x; add -A; rm src/app.py; mv src/app.py b.py; restore --staged .; reset; reset src",
    "branch": "branch a; branch -m b; switch a; checkout main; checkout -b a main; tag v1; bisect start",
    "merge": "merge a; rebase main; cherry-pick a; revert a; pull; reset --soft HEAD~1; checkout --ours src",
    "stash": "stash; stash -u; stash pop; stash push -m list; -C src stash apply",
    "nothing": "restore src/app.py; checkout src/app.py; checkout -- gone.py; checkout HEAD~1 gone.py; "
    "show HEAD:src/app.py > ./src/app.py; diff | patch -Rp1; diff | git apply -R",
}
LOOKING = (
    "status; diff --cached; show HEAD:src/app.py; log -p; branch; branch -avv; branch --contains a; tag; "
    "tag -l 'v*'; stash list; stash show -p; add -n .; commit --dry-run; merge-base a b; fetch origin main; "
    "show HEAD:a.py > /tmp/a.py; "
    "apply fix.diff; symbolic-ref --short HEAD; rebase --help; worktree add --detach /tmp/old"
)


@pytest.mark.parametrize("work", WORK)
def test_only_the_work_that_was_asked_for_is_allowed(root, work):
    asked = {"commit", "branch", "merge", "stash"}
    others = asked - {work} - ({"merge"} if work == "commit" else set())
    for command in (f"git {rest}" for rest in WORK[work].split("; ")):
        assert refused(guard(root, git_work=frozenset(others)), command=command) == "git_state", command
        assert command_capabilities(command, root=root) == frozenset()
        if work in asked:
            assert refused(guard(root, git_work=frozenset({work})), command=command) is None, command


def test_looking_is_allowed_and_so_is_the_advice(root):
    for rest in LOOKING.split("; "):
        assert refused(guard(root), command=f"git {rest}") is None, rest
    advice = guard(root).review("bash", {"command": "git stash"}).reason.split("`")[1::2]
    assert "git show HEAD:path" in advice
    assert {refused(guard(root), command=command) for command in advice} == {None}


def test_approvals(root):
    assert refused(guard(root, "git_push"), command="git add . && git commit -m x && git push") is None
    assert refused(guard(root, "git_push"), command="git stash") == "git_state"
    assert refused(guard(root), command="git reset --hard") == "destructive_delete"
    assert refused(guard(root, "destructive_delete"), command="git reset --hard") is None
    assert refused(guard(root, "destructive_delete"), command="git commit") == "git_state"


def test_scratch_repositories_are_free(root):
    watching = guard(root)
    subprocess.run(["git", "init", "-q", root / "trial"], check=True)
    os.utime(root / "trial/.git/description", (time.time() + 3600,) * 2)
    write(root, {"vendored/.git": "gitdir: ../.git/modules/vendored", "save.sh": "git stash"})
    for command in (
        "cd $(mktemp -d) && git init && git commit -m x",
        "git init -q demo && git -C demo commit -m x",
        "git clone . copy && cd copy/src && git stash",
        "cd trial && git commit -m x",
    ):
        assert refused(watching, command=command) is None, command
        assert not watching.effects("bash", {"command": command}).commits
    for command in (
        "git init && git commit",
        "git -C vendored stash",
        "sh save.sh",
        f"cd /tmp/x && git --git-dir={root}/.git stash",
    ):
        assert refused(watching, command=command) == "git_state", command


def test_a_commit_is_announced(root):
    effects = guard(root, "git_push").effects
    assert effects("bash", {"command": "git add . && git commit -m x"}).commits
    assert not effects("bash", {"command": "git add . && git log"}).commits
