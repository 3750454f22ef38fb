from hypothesis import given
from hypothesis import strategies as st

from ambu import analyze
from ambu.failures.digest import without_repeats

LINES = st.lists(st.sampled_from(["", "a" * 40, "b" * 40, "    at f (a.js:1:1)", "c"]), max_size=60)
STACK = (
    'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    g()\n  File "a.py", line 5, in g\n'
)


def digest_of(text):
    return analyze(command="x", exit_code=1, stdout=text, stderr="").digest


@given(LINES)
def test_dropping_repeats_loses_no_line_and_adds_no_length(lines):
    text = "\n".join(lines)
    shorter = without_repeats(text)
    assert set(filter(None, lines)) <= set(shorter.split("\n"))
    assert len(shorter) <= len(text)


def test_a_recursion_is_shown_once():
    turn = '  File "a.py", line 2, in ping\n    pong()\n  File "a.py", line 4, in pong\n    ping()\n'
    digest = digest_of(f"Traceback (most recent call last):\n{turn * 500}RecursionError: too deep\n")
    assert (digest.count("in ping"), "499 more times" in digest, "too deep" in digest) == (1, True, True)


def test_a_traceback_that_is_logged_again_and_again_is_shown_once():
    digest = digest_of("".join(f"try {number}\n{STACK}    h()\nKeyError: 'k'\n" for number in range(5)))
    assert (digest.count("line 5"), "try 4" in digest) == (1, True)


def test_tests_that_fail_alike_share_one_traceback():
    blocks = (f"{'=' * 70}\nERROR: test_{name} (t.T)\n{'-' * 70}\n{STACK}KeyError: 'k'\n\n" for name in "xyz")
    digest = digest_of("".join(blocks) + f"{'-' * 70}\nRan 3 tests in 0.1s\n\nFAILED (errors=3)\n")
    assert digest.count("Traceback") == 1
    assert all(f"t.T.test_{name}" in digest for name in "xyz")
