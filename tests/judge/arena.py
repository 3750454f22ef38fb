"""A real project, check and judge. The test plays the agent and the user by editing files."""

import subprocess
from dataclasses import dataclass

from ambu.checks.runner import Checker
from ambu.checks.targets import parse_target
from ambu.judge.baseline import first_check
from ambu.judge.judging import judge, undo_tampering
from ambu.judge.terms import Terms
from ambu.judge.verdict import Verdict
from ambu.workspace.files import Files
from ambu.workspace.ledger import Ledger
from ambu.workspace.store import Store
from ambu.workspace.workspace import Workspace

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
    whole = chosen = 0

    def run(self, **options):
        self.whole += 1
        return super().run(**options)

    def run_tests(self, ids, **options):
        self.chosen += 1
        return super().run_tests(ids, **options)


@dataclass
class Played:
    verdict: Verdict
    log: str
    whole: int
    chosen: int

    @property
    def undone(self):
        return sorted(self.verdict.undone)

    @property
    def passed(self):
        return self.verdict.accepted and not self.verdict.review


class Arena:
    def __init__(self, root, check, files, *, artifacts=(), expected=(), **terms):
        self.root = root = root.resolve()
        write(root, files)
        if ".gitignore" in files:
            subprocess.run(["git", "init", "-q"], cwd=root, check=True)
        self.workspace = Workspace(Files(root, Store(root), "test"), Ledger(), lambda: None)
        self.workspace.start(artifacts)
        targets = [parse_target(check)] if check else []

        def checker(folder, environment=None):
            options = {
                "timeout": 120,
                "redact": str,
                "files": self.workspace.listing,
                "environment": environment,
            }
            return CountingChecker(folder, targets, artifacts, **options)

        self.checker = checker(root)
        self.terms = Terms(self.checker, lambda copy: checker(copy.root, copy.environment), print, **terms)
        self.baseline, self.first = first_check(
            self.terms.trials(self.workspace), self.workspace, self.terms, expected
        )
        self.verdict = self.first

    def command(self, files, *, named=True):
        """A command of the agent's changes the files, whether or not it names them."""
        self.workspace.begin_dispatch()
        self.workspace.begin_tool(frozenset(files if named else ()), (), runs_programs=True)
        write(self.root, files)
        self.workspace.end_tool(background=False)

    def edit(self, files):
        self.command(files)
        return undo_tampering(self.workspace, self.baseline, self.terms, self.verdict)

    def play(self, files, *, named=True):
        if files:
            self.command(files, named=named)
        self.workspace.look()
        self.checker.whole = self.checker.chosen = 0
        trials = self.terms.trials(self.workspace)
        self.verdict = judge(self.workspace, self.baseline, self.terms, self.verdict, trials)
        return Played(self.verdict, "\n".join(trials.logs), self.checker.whole, self.checker.chosen)

    def text(self, name):
        return (self.root / name).read_text()
