import os
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.opencode import relay
from tests.e2e.project import eventually


@pytest.fixture
def start(tmp_path):
    def starting(command):
        argv = [
            sys.executable,
            relay.__file__,
            "sessions",
            "saved/out",
            "2000",
            "50",
            "/bin/sh",
            "-c",
            command,
        ]
        return subprocess.Popen(argv, cwd=tmp_path, stdout=subprocess.PIPE, text=True, start_new_session=True)

    return starting


def test_both_streams_and_the_exit_code_pass_through(start):
    with start("echo out; echo err >&2; yes | head -1; exit 3") as shell:
        assert (shell.stdout.read(), shell.wait()) == ("out\nerr\ny\n", 3)


@pytest.mark.parametrize("trap", ["", "trap '' TERM;"])
def test_a_timeout_keeps_the_output_so_far(start, tmp_path, trap):
    with start(f"{trap} seq 1000; sleep 600") as shell:
        eventually(lambda: any(file.read_text().endswith("\n1000\n") for file in tmp_path.glob("saved/*")))
        os.killpg(shell.pid, signal.SIGTERM)
        assert "\n990\n" in shell.stdout.read()


def test_a_background_process_may_go_on_printing(start, tmp_path):
    with start(
        "(until [ -e go ]; do echo tick; sleep 0.05; done; echo tock; touch done) & echo started"
    ) as shell:
        assert "started" in shell.stdout.read()
    (tmp_path / "go").touch()
    eventually((tmp_path / "done").exists)


@given(st.lists(st.text("ab \n", max_size=60).map(str.encode), max_size=6))
def test_output_is_shown_whole_or_saved_whole(tmp_path_factory, chunks):
    file = tmp_path_factory.mktemp("relay") / "out"
    output = relay.Output(str(file), 100, 10)
    for chunk in chunks:
        output.add(chunk)
    whole = b"".join(chunks)
    assert (file.read_bytes() if file.exists() else output.shown()) == whole
    if file.exists():
        tail = output.shown().partition(os.fsencode(file) + b"\n\n")[2]
        assert whole.endswith(tail) and len(tail) <= 100 and tail.count(b"\n") <= 10
