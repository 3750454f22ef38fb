import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.checks.recursion import refuse_recursion
from ambu.checks.targets import MAX_BYTES, parse_target
from ambu.errors import AmbuError


@pytest.mark.parametrize(
    ("text", "kind", "command"),
    [
        ("pytest tests/a.py::test_b", "shell", "pytest tests/a.py::test_b"),
        ("npm run test:unit", "shell", "npm run test:unit"),
        ("nox -s tests", "shell", "nox -s tests"),
        ("make\r\nmake test\r\n", "shell", "make\nmake test"),
        ("  NOX: tests ", "nox", "nox -s tests"),
        ("nox:tests-3.11 -k 'a or b'", "nox", "nox -s tests-3.11 -- -k 'a or b'"),
        ("nox:tests -- -x", "nox", "nox -s tests -- -x"),
        ("nox:tests -db uv -- -x", "nox", "nox -s tests -db uv -- -x"),
        ("invoke:docs.build --clean", "inv", "inv docs.build --clean"),
    ],
)
def test_reads_each_kind(text, kind, command):
    target = parse_target(text)
    assert (target.kind, target.command) == (kind, command)


@pytest.mark.parametrize("name", ["tests(dj='4.2')", "tests-3.11(a=(1, 2), b='x) y')", "tests(my id)"])
def test_a_parametrized_session_is_written_as_nox_lists_it(name):
    target = parse_target(f"nox:{name} -x")
    assert (target.name, target.arguments) == (name, ("-x",))


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "nox:",
        "inv: --list",
        "nox:''",
        "inv:a 'b",
        "nox:a(b",
        "a\0b",
        "inv:a && b",
        "x" * (MAX_BYTES + 1),
    ],
    ids=lambda text: repr(text[:12]),
)
def test_a_malformed_target_is_one_line_of_error(text):
    with pytest.raises(AmbuError, match=r"\A.*\.\Z"):
        parse_target(text)


@given(st.sampled_from(["nox", "inv"]), st.lists(st.text("a '\"$()\\é-").map("x{}".format), min_size=1))
def test_quoted_words_come_back_unchanged(tool, words):
    target = parse_target(f"{tool}:{shlex.join(words)}")
    assert [target.name, *target.arguments] == words


@pytest.mark.parametrize(
    "text",
    [
        "nox:ambu_fix",
        "nox:tests -s ambu_fix --",
        "inv:ambu.repair",
        "inv:lint ambu.do fix",
        "pytest || agentctl repair",
        "cd a && .venv/bin/agentctl do 'fix it'",
        "uv run nox -rs tests ambu_fix",
        "python -m invoke ambu.repair",
        "python3 -m ambu iterate goal",
        "sh -c 'X=1 inv ambu.repair'",
    ],
)
def test_a_check_that_starts_ambu_is_refused(text):
    with pytest.raises(AmbuError, match="start Ambu again"):
        refuse_recursion([parse_target("pytest"), parse_target(text)])


def test_a_check_that_only_mentions_ambu_is_allowed():
    texts = [
        "mypy ambu",
        "agentctl doctor",
        "inv:ambu.doctor",
        "nox:tests -k ambu_fix",
        "grep -q 'agentctl do' README.md",
        "echo agentctl do",
        "python -m pytest --cov ambu tests",
    ]
    assert refuse_recursion(map(parse_target, texts)) is None
