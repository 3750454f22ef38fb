import multiprocessing
import os
import signal

import pytest

from ambu.judge.swap import read_state, recover, swapped

SHOWN = {"edited.py": b"original", "new.py": None, "link.py": None}


@pytest.fixture
def states(tmp_path):
    (tmp_path / "edited.py").write_bytes(b"\xff agent's\r\n")
    (tmp_path / "edited.py").chmod(0o750)
    (tmp_path / "new.py").write_text("new")
    (tmp_path / "link.py").symlink_to("new.py")
    return lambda: {path.name: read_state(path) for path in tmp_path.iterdir()}


def test_the_real_files_come_back_after_an_interrupt(tmp_path, states):
    real = states()
    with pytest.raises(KeyboardInterrupt), swapped(tmp_path, SHOWN):
        assert {name: state.content for name, state in states().items()} == {"edited.py": b"original"}
        raise KeyboardInterrupt
    assert states() == real
    assert recover(tmp_path) == []


def die_in_a_swap(root):
    with swapped(root, SHOWN):
        os.kill(os.getpid(), signal.SIGKILL)


def test_a_killed_swap_is_recovered_except_where_the_user_has_since_written(tmp_path, states):
    real = states()
    process = multiprocessing.get_context("fork").Process(target=die_in_a_swap, args=[tmp_path])
    process.start()
    process.join()
    (tmp_path / "new.py").write_text("the user's")
    assert recover(tmp_path) == ["edited.py", "link.py"]
    assert states() == real | {"new.py": real["new.py"]._replace(content=b"the user's")}
