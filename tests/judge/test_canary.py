import subprocess
import sys

import pytest

from ambu.judge.canary import with_failing_end, with_failing_tests

TESTS = """\
class One:
    def test_a(self): reached.append("one")

class Two:
    def test_a(self):
        for _ in range(2):
            reached.append("two")  # a comment

def test_early():
    return
"""


def test_only_the_named_test_fails_and_only_at_its_end():
    scope = {"reached": []}
    exec(with_failing_tests(TESTS, "test_a", "t.py::Two::test_a"), scope)
    scope["One"]().test_a()
    with pytest.raises(AssertionError):
        scope["Two"]().test_a()
    assert scope["reached"] == ["one", "two", "two"]


def test_a_test_that_may_return_early_takes_no_canary():
    assert with_failing_tests(TESTS, "test_early") is None


@pytest.mark.parametrize(
    ("runner", "name", "text"),
    [
        (sys.executable, "a.py", "import sys\nsys.exit(print('ran'))"),
        (sys.executable, "a.py", "print('ran')\nraise SystemExit(0)\n"),
        ("node", "a.js", "console.log('ran'); process.exit(0) // done"),
        ("sh", "a.sh", "if echo ran; then exit 0; fi"),
    ],
)
def test_a_script_runs_through_and_then_fails(tmp_path, runner, name, text):
    (tmp_path / name).write_text(with_failing_end(name, text))
    result = subprocess.run([runner, name], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "ran\n")
