import random
import shlex

import pytest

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


def test_quoted_words_survive_any_nesting_of_wrappers():
    rng = random.Random(4)
    wrappers = ["env A=1 {}", "timeout 5 {}", "sh -c {quoted}", "eval {quoted}", "nohup {}"]
    for _ in range(150):
        words = (
            "tool",
            *("".join(rng.choices("ab $'\"\\;|&(){}#*é`", k=rng.randint(1, 6))) for _ in range(3)),
        )
        command = shlex.join(words)
        for wrapper in rng.sample(wrappers, rng.randint(0, 3)):
            command = wrapper.format(command, quoted=shlex.quote(command))
        assert simple_commands(command) == [words], command


def test_noise_never_hides_an_earlier_command():
    rng = random.Random(5)
    pieces = [
        *"\"'`$(){}[]<>|&;\\\n =~*#\0",
        "<<E",
        "<<<",
        "for ",
        "case ",
        "if ",
        "export ",
        "x",
        "sh -c ",
        "${",
    ]
    for _ in range(400):
        found = trace("first\n" + "".join(rng.choices(pieces, k=rng.randint(1, 12))), root="/p", cwd="/p")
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
