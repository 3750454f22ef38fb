"""Outcomes and chosen tests on the real unittest, node, jest, vitest, go and cargo."""

import json
import os
import re

import pytest

from tests.checks.projects import checker, write
from tests.checks.real_runners import node_modules
from tests.tools import REAL_ENVIRONMENT, TOOLS

pytestmark = pytest.mark.slow

UNITTEST = """
    import unittest

    class Calc(unittest.TestCase):
        def test_add(self):
            for n in (1, 2):
                with self.subTest(n=n):
                    self.assertEqual(n, 5)
        def test_old(self):
            raise OSError("an old failure")
        def test_fine(self):
            pass
        @unittest.skip("later")
        def test_later(self):
            pass
"""
JAVASCRIPT = """
    describe("calc", () => {
      it("add (2+3)", () => assert.equal(-1, 5));
      it("old", () => { throw new Error("an old failure"); });
      it("fine", () => {});
      it.skip("later", () => {});
    });
"""
IMPORTS = '    import assert from "node:assert";\n    import {{ describe, it }} from "{}";'
GO = """
    package calc
    import "testing"
    func TestAdd(t *testing.T) { t.Run("two", func(t *testing.T) { t.Error("got -1, want 5") }) }
    func TestOld(t *testing.T) { t.Error("an old failure") }
    func TestFine(t *testing.T) {}
    func TestLater(t *testing.T) { t.Skip() }
"""
RUST = """
    #[test] fn add() { assert_eq!(-1, 5); }
    #[test] fn old() { panic!("an old failure"); }
    #[test] #[ignore] fn later() {}
"""
TITLES = ("add (2+3)", "old", "fine", "later")
PROJECTS = {
    "python -m unittest": (
        {"test_calc.py": UNITTEST},
        [f"test_calc.Calc.test_{name}" for name in ("add", "old", "fine", "later")],
    ),
    "node --test": ({"calc.test.mjs": IMPORTS.format("node:test") + JAVASCRIPT}, TITLES),
    "jest": (
        {"calc.test.js": '    const assert = require("assert");' + JAVASCRIPT},
        [f"calc.test.js \u203a calc \u203a {title}" for title in TITLES],
    ),
    "vitest run": (
        {"calc.test.mjs": IMPORTS.format("vitest") + JAVASCRIPT},
        [f"calc.test.mjs > calc > {title}" for title in TITLES],
    ),
    "go test ./...": (
        {"go.mod": "module calc\ngo 1.19\n", "calc_test.go": GO},
        ["TestAdd/two", "TestOld", "TestFine", "TestLater"],
    ),
    "cargo test": (
        {
            "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\n',
            "src/lib.rs": RUST,
            "tests/more.rs": "#[test] fn fine() {}",
        },
        ["add", "old", "fine", "later"],
    ),
}


@pytest.fixture(autouse=True)
def toolchains(monkeypatch):
    monkeypatch.setenv("GOCACHE", str(TOOLS / "go-build"))
    monkeypatch.setenv(
        "RUSTUP_HOME", REAL_ENVIRONMENT.get("RUSTUP_HOME", f"{REAL_ENVIRONMENT['HOME']}/.rustup")
    )


@pytest.mark.parametrize("command", PROJECTS)
def test_outcomes_and_chosen_tests_behind_a_wrapper(tmp_path, command):
    files, (add, old, fine, later) = PROJECTS[command]
    write(tmp_path, {**files, "Makefile": f"test:\n\t{command}\n"})
    write(tmp_path, {"package.json": json.dumps({"scripts": {"test": command}})})
    in_javascript = "js" in "".join(files)
    if in_javascript:
        os.symlink(node_modules(), tmp_path / "node_modules")  # noqa: PTH211
    check = checker(tmp_path, "npm test" if in_javascript else "make test")

    whole = check.run()
    outcomes = whole.outcomes
    assert outcomes.failed == {test.id for test in whole.failure.tests} == {add, old}
    assert (outcomes.passed - {"calc"}, outcomes.skipped) == ({fine}, {later})
    assert (outcomes.complete, outcomes.names_all) == (True, True)

    chosen = check.run_tests([add])
    assert (chosen.outcomes.failed, chosen.outcomes.passed, chosen.outcomes.skipped) == ({add}, set(), set())
    assert chosen.failure.fingerprint == check.without(whole, [old]).failure.fingerprint
    assert not re.search("(?m)an old failure$", chosen.log)
    green = check.run_tests([fine])
    assert (green.passed, green.outcomes.passed) == (True, {fine})


def test_unittest_keeps_later_steps_for_the_whole_check_and_names_a_module_that_does_not_load(tmp_path):
    write(tmp_path, {"test_calc.py": UNITTEST, "test_new.py": "import absent"})
    check = checker(tmp_path, "python -m unittest -f && touch deployed")
    assert check.run_tests(["test_calc.Calc.test_fine"]).passed
    assert not (tmp_path / "deployed").exists()
    outcomes = check.run_tests(["test_calc.py"], collect_all=True).outcomes
    assert outcomes.failed == {"test_calc.Calc.test_add", "test_calc.Calc.test_old", "test_new"}
    assert not outcomes.names_all


def test_a_runner_that_is_given_names_gets_none_that_the_check_has_not_shown(tmp_path):
    check = checker(write(tmp_path, PROJECTS["go test ./..."][0]), "go test -run Fine ./...")
    assert check.run_tests(["TestOld"]) is None
    assert check.run().outcomes.passed == {"TestFine"}
    assert check.run_tests(["TestOld"]) is None


def test_a_chosen_test_that_no_longer_compiles_fails(tmp_path):
    check = checker(write(tmp_path, PROJECTS["go test ./..."][0]), "go test ./...")
    check.run()
    write(tmp_path, {"calc.go": "package calc\nvar a int = missing\n"})
    assert "undefined: missing" in check.run_tests(["TestFine"]).failure.digest
