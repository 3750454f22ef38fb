import os
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from ambu.workspace.edits import Edit
from ambu.workspace.files import Files
from ambu.workspace.store import EMPTY, Store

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
    """None deletes a file."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (root / name).unlink()
        else:
            (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def fresh(folder):
    """A new folder in this one. Hypothesis runs all its examples under one set of fixtures."""
    return Path(mkdtemp(dir=folder)).resolve()


def repository(root, files, *options):
    write(root, files)
    git(root, "init", "-q", "--template=", "-b", "main", *options)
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


def files_of(root):
    return Files(root, Store(root), "run")


def edits(root, before, after):
    """What takes the tree from one snapshot to the other."""
    return [Edit(path, *pair) for path, pair in sorted(Store(root).diff(before, after).items())]


def kinds(root, before, after):
    return {
        edit.path: "modified" if edit.old and edit.new else "added" if edit.new else "deleted"
        for edit in edits(root, before, after)
    }


def names(root, snapshot):
    return sorted(Store(root).diff(EMPTY, snapshot))


def content(root, snapshot, path):
    return Store(root).read(snapshot, f"files/{path}")


def put_back(root, before, after):
    """Returns the paths that were written."""
    files = files_of(root)
    return sorted(
        edit.path for edit in files.replace(edits(root, after, before), files.store.folders(before))
    )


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
