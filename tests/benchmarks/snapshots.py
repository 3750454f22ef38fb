"""What snapshots cost against `git status`, a private copy against `git worktree add`, and ignored files.

Usage: python tests/benchmarks/snapshots.py [FILES [FILES_PER_FOLDER]]
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ambu.workspace.copies import private_copy
from ambu.workspace.files import Files
from ambu.workspace.ledger import Ledger
from ambu.workspace.snapshots import Snapshots
from ambu.workspace.store import Store
from ambu.workspace.workspace import Workspace

ROUNDS = 15


def git(root, *args):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", *identity, *args], cwd=root, check=True, stdout=subprocess.DEVNULL)


def build(root, count, per_folder):
    chance = random.Random(0)
    files = [root / f"src/p{n // per_folder // 20}/m{n // per_folder}/file_{n}.py" for n in range(count)]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"value_{line} = {chance.getrandbits(32)}\n" for line in range(50)))
    (root / ".gitignore").write_text("*.log\nbuild/\n")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        git(root, *command)
    time.sleep(1.1)  # Git rereads files written in the same second as its index.
    git(root, "status")
    return files


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def cost(action):
    wall, cpu = time.perf_counter(), cpu_seconds()
    action()
    return time.perf_counter() - wall, cpu_seconds() - cpu


def measure(root, count, per_folder):
    files = build(root, count, per_folder)
    costs = {"git status": [], "round: take and changes": [], "take, nothing changed": []}
    costs["first take ever"] = [cost(partial(Snapshots(root).take, "first"))]
    costs["first take of a later run"] = [cost(partial(Snapshots(root).take, f"run{n}")) for n in range(3)]
    snapshots, store = Snapshots(root), Store(root)
    start = snapshots.take("run")
    for number in range(ROUNDS):
        for file in random.Random(number).sample(files, 3):
            file.write_text(f"round = {number}\n")
        file.with_name(f"new_{number}.py").write_text("new = True\n")
        costs["git status"].append(cost(partial(git, root, "status", "--porcelain")))
        costs["round: take and changes"].append(cost(lambda: store.diff(start, snapshots.take("run"))))
        costs["take, nothing changed"].append(cost(partial(snapshots.take, "run")))
    medians = {name: list(map(statistics.median, zip(*rows, strict=True))) for name, rows in costs.items()}
    base_wall, base_cpu = medians["git status"]
    print(f"{count:,} files of 1 kB, {per_folder:,} a folder; medians, and multiples of git status")
    for name, (wall, cpu) in medians.items():
        print(
            f"  {name:26} {wall * 1000:7.1f} ms ({wall / base_wall:5.1f}x)"
            f"   CPU {cpu * 1000:7.1f} ms ({cpu / base_cpu:5.1f}x)"
        )


def report(name, rows):
    wall, cpu = map(statistics.median, zip(*rows, strict=True))
    print(f"  {name:26} {wall * 1000:7.1f} ms   CPU {cpu * 1000:7.1f} ms")


def measure_copies(root):
    theirs, ours = [], []
    for number in range(3):
        tree = root.with_name(f"worktree{number}")
        theirs.append(cost(partial(git, root, "worktree", "add", "-q", "--detach", tree)))
        git(root, "worktree", "remove", "--force", tree)
        with ExitStack() as stack:
            ours.append(cost(partial(stack.enter_context, private_copy(root))))
    report("git worktree add", theirs)
    report("private copy", ours)


def run_one_command(root, label):
    workspace = Workspace(Files(root, Store(root), label), Ledger(), lambda: None)
    workspace.start()
    workspace.begin_tool(frozenset(), (), runs_programs=True)
    workspace.end_tool(background=False)


def measure_ignored(root):
    build(root, 10, 5)
    (root / ".gitignore").write_text("data/\n")
    bare = [cost(partial(run_one_command, root, f"bare{n}")) for n in range(3)]
    (root / "data").mkdir()
    for number in range(2000):
        (root / f"data/{number}.bin").write_bytes(os.urandom(500_000))
    time.sleep(0.1)  # A file that has just been written is read again.
    print("A run's first snapshot and one command, with 1 GB in 2,000 ignored files")
    report("without those files", bare)
    report("first run ever", [cost(partial(run_one_command, root, "first"))])
    report("a later run", [cost(partial(run_one_command, root, f"run{n}")) for n in range(3)])


def main(count=50_000, per_folder=20):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, XDG_STATE_HOME=f"{scratch}/state")
        measure(Path(scratch, "tiny"), 10, 5)
        measure(Path(scratch, "large"), count, per_folder)
        measure_copies(Path(scratch, "large").resolve())
        measure_ignored(Path(scratch, "ignored").resolve())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
