import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ambu.failures.lines import joined, tidied
from ambu.failures.model import Counts
from ambu.failures.outcomes import Outcomes
from ambu.failures.readers import read
from tests.failures.captures import CAPTURES, analyzed, of_output


@pytest.mark.parametrize(
    ("name", "tool", "test", "location", "error"),
    [
        ("subj-port", "pytest", "tests/test_core.py::test_it", "tests/test_core.py:4", "localhost:50052"),
        ("inv-hide", "pytest", "tests/test_core.py::test_it", "tests/test_core.py:5", "assert 0 == 1"),
        ("py-line-only", "pytest", "tests/test_queue.py::test_drain", "jobs/queue.py:3", "IndexError"),
        ("ut-sub", "unittest", "tests.test_core.T.test_a (i=1)", "tests/test_core.py:7", "AssertionError"),
        ("doctest", "doctest", "core.f", "app/core.py:3", "Expected: 1 Got: 2"),
        ("jest", "jest", "a.test.js \u203a cart \u203a sum \u203a adds", "a.test.js:1", "deepStrictEqual"),
        ("vitest", "vitest", "a.test.js > cart > adds", "a.test.js:1", "expected { n: 1 }"),
        ("mocha2", "mocha", "cart one", "test/a.js:1", "1 == 2"),
        ("node-spec", "node", "adds", "a.test.js:1", "strictly deep-equal"),
        ("node-tap", "tap", "adds", "a.test.js:1", "strictly deep-equal"),
        ("tape", "tap", "adds", "t.js:1", "expected: 3, actual: 1"),
        ("jasmine", "jasmine", "c adds", "a.js:1", "Expected 1 to be 3."),
        ("go", "go", "TestA/x_y", "m_test.go:3", "got 1, want 3"),
        ("go-panic", "go", "TestA", "m.go:3", "nil pointer"),
        ("cargo", "cargo", "a", "src/lib.rs:1", "left: 1 right: 3"),
        ("rspec", "rspec", "c adds", "spec/a_spec.rb:2", "got: 1"),
        ("minitest", "minitest", "T#test_a", "t.rb:3", "Expected: 3 Actual: 1"),
        ("phpunit", "phpunit", "ATest::testA", "ATest.php:1", "1 is identical to 3"),
        ("gtest", "googletest", "S.A", "t.cc:2", "Expected equality"),
        ("prove", "prove", "adds", "t/a.t:2", "got: '1'"),
    ],
)
def test_runners(name, tool, test, location, error):
    failure = analyzed(name)
    assert failure.tools == (tool,)
    assert failure.runs_tests
    assert (failure.tests[0].id, failure.tests[0].location) == (test, location)
    assert error in failure.tests[0].error


@pytest.mark.parametrize(
    ("name", "tool", "site", "error"),
    [
        ("lint-ruff", "ruff", ("m.py", 1), "I001"),
        ("lint-mypy", "mypy", ("m.py", 2), '"z" is not defined'),
        ("lint-pyright", "pyright", ("m.py", 2), '"z" is not defined'),
        ("lint-pylint", "lint", ("m.py", 1), "C0114"),
        ("tsc-pretty", "tsc", ("a.ts", 1), "TS2322"),
        ("eslint-lines", "eslint", ("src/util.js", 1), "eqeqeq"),
        ("shellcheck", "shellcheck", ("check.sh", 2), "SC2086"),
        ("make-compile", "gcc", ("ring.c", 8), "expected"),
        ("cargo-build", "rustc", ("src/lib.rs", 2), "E0308"),
        ("javac", "javac", ("A.java", 1), "cannot find symbol"),
    ],
)
def test_linters_and_compilers(name, tool, site, error):
    failure = analyzed(name)
    assert (failure.tools, failure.runs_tests, failure.sites[0]) == ((tool,), False, site)
    assert error in failure.tests[0].error


def test_a_diagnostic_keeps_its_id_when_lines_shift():
    before, after = analyzed("lint-mypy"), analyzed("lint-mypy changed")
    assert [test.id for test in before.tests] == [test.id for test in after.tests]
    assert before.sites != after.sites


def test_the_same_diagnostic_twice_has_two_ids():
    failure = of_output("a.py:1: error: Bad  [x]\na.py:9: error: Bad  [x]\n")
    assert len({test.id for test in failure.tests}) == 2


def test_several_tools_in_one_output():
    assert analyzed("nox-silent").tools == ("pytest", "ruff")


@pytest.mark.parametrize("name", ["decoy-own-module", "decoy-jest-own-module", "go-compile", "cargo-build"])
def test_errors_that_keep_tests_from_running(name):
    assert analyzed(name).stopped_early


def test_a_full_run_did_not_stop_early():
    assert not analyzed("cargo").stopped_early


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("ut", Counts(passed=2, skipped=1)),
        ("py-v", Counts(passed=2, skipped=2, deselected=1)),
        ("py-x", Counts(passed=2, skipped=2)),
        ("cargo", Counts(passed=3, skipped=1)),
        ("go", Counts(passed=3, skipped=1)),
        *((name, Counts(passed=2, skipped=1)) for name in ("mocha", "jest", "vitest", "node-tap", "rspec")),
        *((name, Counts(passed=2)) for name in ("junit", "maven", "phpunit", "gtest", "bats")),
    ],
)
def test_counts_of_a_passing_run(name, counts):
    assert outcomes_of(f"pass-{name}").counts == counts


@pytest.mark.parametrize("name", ["jest", "vitest", "node-spec", "node-tap", "go", "cargo", "gtest", "bats"])
def test_a_mended_test_passes_under_the_id_that_it_failed_under(name):
    assert analyzed(name).tests[0].id in outcomes_of(f"pass-{name}").passed


@pytest.mark.parametrize("name", ["py-v", "py-ra", "py-x"])
def test_pytest_names_its_outcomes(name):
    outcomes = outcomes_of(f"pass-{name}")
    assert outcomes.passed == {"tests/test_core.py::test_a", "tests/test_core.py::test_p[a b]"}
    assert "tests/test_core.py::test_x" in outcomes.skipped


@pytest.mark.parametrize(
    "report",
    [
        "✔ a # skip b (1.2ms)\n✔ c # d (1ms) # later\n\u2139 tests 2\n\u2139 pass 1\n",
        "TAP version 13\nok 1 - a \\# skip b\nok 2 - c \\# d # TODO later\n",
    ],
)
def test_a_hash_in_the_name_of_a_node_test_is_no_directive(report):
    outcomes = read_outcomes(report, "")
    assert (outcomes.passed, outcomes.skipped) == ({"a # skip b"}, {"c # d"})


def test_summaries_add_up():
    assert read_outcomes("2 passed in 0.1s\n", "1 passed, 1 xfailed in 0.2s\n").counts == Counts(3, skipped=1)


def test_a_very_quiet_pytest_is_counted_from_its_dots():
    assert read_outcomes("..s.   [100%]\n", "").counts == Counts(passed=3, skipped=1)


def test_no_runner_no_counts():
    assert read_outcomes("All good: 3 files passed\n", "") == Outcomes()
    assert read_outcomes("ok  \texample.com/m\t0.01s\n", "") == Outcomes(runs_tests=True)


LINES = {name: (row["stdout"] + row["stderr"]).split("\n") for name, row in CAPTURES.items()}


@pytest.mark.slow
@settings(max_examples=200)
@given(st.sampled_from(sorted(LINES)), st.sampled_from(sorted(LINES)), st.data())
def test_mangled_output_never_raises(name, other, data):
    lines = list(LINES[name])
    for at in data.draw(st.lists(st.integers(0, len(lines) - 1), min_size=1, max_size=5, unique=True)):
        cut = lines[at][: data.draw(st.integers(0, 40))]
        lines[at] = data.draw(st.sampled_from([cut, lines[at] * 50]) | st.sampled_from(LINES[other]))
    failure = analyzed(name, stdout="\n".join(lines), stderr="")
    assert len(failure.fingerprint) == 16
    assert 0 < len(failure.digest) <= 6000


def outcomes_of(name):
    return read_outcomes(CAPTURES[name]["stdout"], CAPTURES[name]["stderr"])


def read_outcomes(stdout, stderr):
    reading = read(joined(tidied(stdout), tidied(stderr)))
    return Outcomes(reading.counts, frozenset(reading.passed), frozenset(reading.skipped), reading.has_report)
