import os
import py_compile
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ambu.checks.staleness import drop_stale_bytecode, prune_setuptools_builds
from tests.checks.projects import OFFLINE, PACKAGE, checker, tool, write


@pytest.mark.slow
@pytest.mark.parametrize("prefix", [False, True])
def test_an_edit_of_the_same_size_and_second_is_seen(tmp_path, home, monkeypatch, prefix):
    if prefix:
        monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(home))
    source = write(tmp_path, {"calc.py": "VALUE = 1\n", "probe.py": PACKAGE["probe.py"]}) / "calc.py"
    by_hand = [sys.executable, "probe.py"]
    subprocess.run(by_hand, cwd=tmp_path, capture_output=True)
    before = source.stat()
    source.write_text("VALUE = 2\n")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert subprocess.run(by_hand, cwd=tmp_path, capture_output=True).returncode == 1
    assert checker(tmp_path, "python probe.py").run().passed


def test_bytecode_of_an_untouched_module_stays(tmp_path):
    compiled = Path(py_compile.compile(write(tmp_path, {"a/b.py": ""}) / "a/b.py"))
    os.utime(compiled, (time.time() + 10,) * 2)
    drop_stale_bytecode(tmp_path, ["a/b.py", "gone.py"], {}, everything=False)
    assert compiled.exists()
    drop_stale_bytecode(tmp_path, ["a/b.py"], {}, everything=True)
    assert not compiled.exists()


def test_only_outdated_copies_by_setuptools_are_pruned(tmp_path):
    built = {f"build/lib/{name}": "old" for name in ("same.py", "edited.py", "gone/a.py", "_version.py")}
    write(tmp_path, {**built, "src/same.py": "old", "src/edited.py": "new", "build/libs/own.py": ""})
    seen = {"setup.py", "src/same.py", "src/edited.py", "src/gone/a.py"}
    prune_setuptools_builds(tmp_path, seen)
    assert all((tmp_path / name).exists() for name in built)
    (tmp_path / "build/bdist.any").mkdir()
    prune_setuptools_builds(tmp_path, seen)
    assert sorted(os.listdir(tmp_path / "build/lib")) == ["_version.py", "same.py"]  # noqa: PTH208
    assert (tmp_path / "build/libs/own.py").exists()


@pytest.mark.slow
def test_a_shell_check_sees_past_a_non_editable_install(tmp_path):
    write(tmp_path, PACKAGE)
    assert tool("uv", "venv", "--python", sys.executable, cwd=tmp_path).returncode == 0
    assert tool("uv", "pip", "install", "-p", ".venv", *OFFLINE, ".", cwd=tmp_path).returncode == 0
    check = checker(tmp_path, ".venv/bin/python probe.py")
    assert "AssertionError: 1" in check.run().log
    write(tmp_path, {"src/calc/__init__.py": "VALUE = 2\n"})
    assert check.run().passed
