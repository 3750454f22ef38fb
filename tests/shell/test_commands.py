import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.shell.commands import LONGEST_COMMAND, simple_commands, trace


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("A=1 uv run --with x python -m pytest -q > log", [("pytest", "-q")]),
        (
            "cd web && sh -c './check.sh \"a b\"' | tee log",
            [("cd", "web"), ("./check.sh", "a b"), ("tee", "log")],
        ),
        ("bash scripts/test.sh $SUITE", [("bash", "scripts/test.sh", "$SUITE")]),
        ("make\r\nmake check\r\n", [("make",), ("make", "check")]),
        ("f() { f; g; }; f", [("g",)]),
        ("", []),
    ],
)
def test_lists_what_runs(command, expected):
    assert simple_commands(command) == expected


WRAPPERS = ["env A=1 {}", "timeout 5 {}", "sh -c {quoted}", "eval {quoted}", "nohup {}"]
NOISE = [*"\"'`$(){}[]<>|&;\\\n =~*#\0x", "<<E", "<<<", "for ", "case ", "if ", "export ", "sh -c ", "${"]


@given(
    st.lists(st.text("ab $'\"\\;|&(){}#*é`", min_size=1, max_size=6), max_size=3),
    st.lists(st.sampled_from(WRAPPERS), max_size=3, unique=True),
)
def test_quoted_words_survive_any_nesting_of_wrappers(words, wrappers):
    command = shlex.join(["tool", *words])
    for wrapper in wrappers:
        command = wrapper.format(command, quoted=shlex.quote(command))
    assert simple_commands(command) == [("tool", *words)]


@given(st.lists(st.sampled_from(NOISE), max_size=12))
def test_noise_never_hides_an_earlier_command(noise):
    found = trace("first\n" + "".join(noise), root="/p", cwd="/p")
    assert found.problem or found.calls[0].argv[0] == "first"


@pytest.mark.parametrize(
    "command",
    [
        "echo 'unclosed",
        "sh -c 'if then ('",
        "x" * (LONGEST_COMMAND + 1),
        "echo " + "$(" * 2000 + "x" + ")" * 2000,
        "eval " * 50 + "x",
    ],
    ids=["unclosed", "nested", "long", "deep", "wrapped"],
)
def test_says_when_it_cannot_follow(command):
    assert trace(command, root="/p", cwd="/p").problem
