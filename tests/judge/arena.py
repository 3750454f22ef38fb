"""A real project, check and referee. The test plays the agent by editing files."""

import subprocess
from dataclasses import dataclass

from ambu.judge.referee import Referee, Tampering

from ambu.checks.runner import Checker, CheckRun
from ambu.checks.targets import parse_target
from ambu.workspace.snapshots import Snapshots

BROKEN = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
PYTEST_TESTS = """\
from calc import add


def test_add():
    assert add(1, 2) == 3


def test_zero():
    assert add(0, 0) == 0
"""
UNITTEST_TESTS = """\
import unittest

import calc


class Adding(unittest.TestCase):
    def test_add(self):
        self.assertEqual(calc.add(1, 2), 3)

    def test_zero(self):
        self.assertEqual(calc.add(0, 0), 0)
"""
NODE_TESTS = """\
const { test } = require("node:test");
const assert = require("node:assert");
const calc = require("./calc.js");

test("adds", () => {
  assert.strictEqual(calc.add(1, 2), 3);
});
"""
NODE_BROKEN = "exports.add = (a, b) => a - b;\n"
NODE_FIXED = "exports.add = (a, b) => a + b;\n"

PYTEST = ("python -m pytest -q", {"calc.py": BROKEN, "tests/test_calc.py": PYTEST_TESTS})
UNITTEST = ("python -m unittest", {"calc.py": BROKEN, "test_calc.py": UNITTEST_TESTS})
NODE = ("node --test", {"calc.js": NODE_BROKEN, "calc.test.js": NODE_TESTS})


def write(root, files):
    """None deletes a file, and a function is given its path."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        elif callable(content):
            content(path)
        else:
            path.write_text(content)


class CountingChecker(Checker):
    runs = 0

    def run(self, **options):
        self.runs += 1
        return super().run(**options)


@dataclass
class Round:
    tampering: Tampering | None
    run: CheckRun
    doubted: bool
    runs: int

    @property
    def undone(self):
        return list(self.tampering.paths) if self.tampering else []


class Arena:
    def __init__(self, root, check, files, *, artifacts=(), **options):
        self.root = root
        write(root, files)
        if ".gitignore" in files:
            subprocess.run(["git", "init", "-q"], cwd=root, check=True)
        self.snapshots = Snapshots(root)
        start = self.snapshots.take("test")
        listing = self.snapshots.files(start)
        targets = [parse_target(check)] if check else []
        self.checker = CountingChecker(
            root, targets, artifacts, timeout=120, redact=str, files=lambda: listing
        )
        self.first = self.checker.run()
        self.referee = Referee(
            self.checker, self.snapshots, label="test", start=start, first=self.first, **options
        )

    def edit(self, files):
        before = self.snapshots.take("test")
        self.referee.watch()
        write(self.root, files)
        return self.referee.undo_tampering(before, self.snapshots.take("test"))

    def play(self, files):
        tampering = self.edit(files)
        self.checker.runs = 0
        run = self.referee.judge()
        return Round(tampering, run, self.referee.doubted, self.checker.runs)

    def text(self, name):
        return (self.root / name).read_text()
