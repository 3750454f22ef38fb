import sys

import pytest
import regex

from ambu import events
from ambu.cli.progress import progress, status_line


@pytest.mark.parametrize(
    ("width", "middle"), [(80, " · 1,050 tokens · $0.0037"), (40, " · $0.0037"), (30, "")]
)
def test_a_narrow_terminal_still_shows_the_tool(width, middle):
    line = status_line(["round 1", "0:06"], ["1,050 tokens", "$0.0037"], "bash pytest", width=width)
    assert line == f"round 1 · 0:06{middle} · bash pytest"


def test_the_live_line_leaves_room_for_the_echo_of_ctrl_c(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "40")
    with progress(as_json_lines=False) as listen:
        listen(events.DispatchStarted(1, "fixer", "a/b"))
        listen(events.ToolStarted(tool="bash", subject="x" * 80))
    live_lines = regex.findall(r"round 1 [^\x1b\n]*", capsys.readouterr().err)
    assert max(map(len, live_lines)) == 37
