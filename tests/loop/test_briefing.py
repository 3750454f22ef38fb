import random
from dataclasses import replace

from ambu.loop.progress import Round

import ambu
from ambu.configuration import load_settings
from ambu.loop.briefing import brief, quoted
from ambu.loop.plan import make_plan


def test_quoted_text_cannot_close_its_fence():
    chance = random.Random(1)
    for _ in range(200):
        text = "".join(chance.choices(["`", "```", "\n", "x"], k=8))
        fence, *inside, closing = quoted(text).split("\n")
        assert fence == closing and fence not in "\n".join(inside)


def test_rounds_share_their_start_and_quote_only_the_projects_own_source(tmp_path):
    root = tmp_path / "project"
    root.mkdir()
    for file, text in {
        root / "a.py": "x = 1 / 0",
        root / ".env": "PRIVATE",
        tmp_path / "b.py": "OUTSIDE",
    }.items():
        file.write_text(text)
    plan = make_plan("repair", [], load_settings({"workspace": root, "check": "python a.py"}))
    failure = ambu.analyze(command="python a.py", exit_code=1, stdout="", stderr="Error: broken")
    failure = replace(failure, sites=((".env", 1), ("../b.py", 1), ("a.py", 1)))
    first, second = (
        brief(plan, [Round(n, True, failure) for n in range(count)], [], str) for count in (1, 2)
    )
    assert second.startswith(first.partition("# The check fails")[0])
    assert "1: x = 1 / 0" in first and "PRIVATE" not in first and "OUTSIDE" not in first
