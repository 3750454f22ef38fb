import os
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

ODD_NAMES = [
    "sp ace",
    'q"uo\\te',
    "new\nline",
    "ta\tb",
    "-dash",
    ":(glob)*",
    "[a]",
    "a-gabcd^{}",
    "git~1",
    "猫",
]
if sys.platform == "linux":  # macOS refuses names that are not UTF-8.
    ODD_NAMES.append(os.fsdecode(b"caf\xe9"))


def git(folder, *args, stdin=None):
    return subprocess.run(["git", *args], cwd=folder, input=stdin, check=True, stdout=subprocess.PIPE).stdout


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def repository(root, files):
    write(root, files)
    git(root, "init", "-q", "--template=")
    git(root, "add", "--force", ".")
    git(root, "commit", "-qm", "Start")


def state(root, *, skip=".git"):
    """Every path under root, with its mode and content, read without the code under test."""
    found = {}
    for path in root.iterdir():
        mode = path.lstat().st_mode
        if path.name == skip:
            continue
        if stat.S_ISDIR(mode):
            found[path.name] = mode, None
            found |= {f"{path.name}/{name}": entry for name, entry in state(path, skip=skip).items()}
        else:
            found[path.name] = mode, os.readlink(path) if path.is_symlink() else path.read_bytes()  # noqa: PTH115
    return found


def kinds(snapshots, before, after):
    return {change.path: change.kind for change in snapshots.changes(before, after)}


@contextmanager
def python(code, *args):
    """Another process, killed on the way out."""
    with subprocess.Popen([sys.executable, "-c", code, *args], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def size_of(folder: Path):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
