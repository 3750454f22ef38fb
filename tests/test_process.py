import os
import subprocess
import sys

import psutil
import pytest

from ambu import process
from ambu.opencode import relay

DETACH = (
    f"{sys.executable} -c 'import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(600)'"
)
TWO_LOOKS = "for _ in 1 2; do rm -f looked; until [ -e looked ]; do sleep 0.05; done; done"


def run(command, cwd, until=None):
    """Cut off as soon as it has printed `until`."""
    output = bytearray()
    sinks = {"stdout": output.extend, "stderr": output.extend}
    code = process.run(
        ["sh", "-c", command], cwd=cwd, env=os.environ, timeout=120, give_up=lambda: output == until, **sinks
    )
    return code, output.decode()


def test_output_exit_code_and_closed_stdin(tmp_path):
    assert run("cat; echo out; exit 3", tmp_path) == (3, "out\n")
    assert run("kill -9 $$", tmp_path) == (137, "")


def test_a_timeout_cuts_the_command_off(tmp_path):
    assert (
        process.run(["sleep", "600"], cwd=tmp_path, env=os.environ, timeout=0.1, stdout=id, stderr=id) is None
    )


@pytest.mark.slow
def test_a_command_that_ignores_sigterm_is_killed_and_its_output_kept(tmp_path):
    command = "trap '' TERM; echo partial; while :; do sleep 1; done"
    assert run(command, tmp_path, until=b"partial\n") == (None, "partial\n")


@pytest.mark.slow
@pytest.mark.parametrize("adopts", [True, False])
def test_a_detached_process_ends_with_its_command(tmp_path, monkeypatch, adopts):
    if not adopts:
        without_adoption(monkeypatch)
    code, output = run(f"{DETACH} > pid & until [ -s pid ]; do sleep 0.05; done; cat pid", tmp_path)
    assert code == 0
    assert not is_running(int(output))


@pytest.mark.slow
def test_the_tree_ends_when_ambu_is_killed(tmp_path):
    script = (
        "import os, sys; from ambu import process; "
        f"process.run(['sh', '-c', {DETACH + ' & wait'!r}], cwd='.', env=os.environ, timeout=600, "
        "stdout=lambda chunk: os.write(1, chunk), stderr=print)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as ambu:
        detached = psutil.Process(int(ambu.stdout.readline()))
        ambu.kill()
    detached.wait(30)
    assert not is_running(detached.pid)


def is_running(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        "env -i sleep 600 >/dev/null 2>&1 & echo $! > pid",
        f"env -i {DETACH} > pid 2>&1 & until [ -s pid ]; do sleep 0.05; done; {TWO_LOOKS}",
        f'{sys.executable} -c "import subprocess, sys; subprocess.run(sys.argv[1:], start_new_session=True)" '
        f"env -i {sys.executable} {relay.__file__} sessions out 9000 90 "
        "/bin/sh -c 'sleep 600 >/dev/null 2>&1 & echo $! > pid'",
    ],
    ids=["in the session", "in a session of its own", "left by the agent's shell"],
)
def test_a_process_with_a_hidden_environment_ends_too(tmp_path, monkeypatch, command):
    without_adoption(monkeypatch)
    (tmp_path / "sessions").touch()
    monkeypatch.setenv(process.SESSIONS_FILE, str(tmp_path / "sessions"))
    assert run(command, tmp_path)[0] == 0
    assert not is_running(int((tmp_path / "pid").read_text()))


def without_adoption(monkeypatch):
    """As on macOS, which hands the keeper no orphans."""
    kept = process.kept
    script = (
        "from ambu import keeper; keeper.adopt_orphans = lambda: False; look = keeper.Sessions.look; "
        "keeper.Sessions.look = lambda *args: (look(*args), open('looked', 'w').close())[0]; keeper.main()"
    )
    monkeypatch.setattr(process, "kept", lambda argv: [sys.executable, "-c", script, *kept(argv)[4:]])
