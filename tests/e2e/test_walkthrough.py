"""docs/walkthrough.md, command by command, prints what the page shows."""

import shutil
from pathlib import Path

import regex

from ambu.scripted import call, say
from tests.e2e.test_readme import assert_shows

PAGE = (Path(__file__).parents[2] / "docs/walkthrough.md").read_text()


def edit(old, new, answer):
    return [call("edit", filePath="cart.py", oldString=old, newString=new), say(answer)]


CONVERSATIONS = (
    edit(
        "{cents / 100}", "{cents / 100:.2f}", "label() dropped a trailing zero. It now prints two decimals."
    ),
    edit("sum(prices) - discount", "round(sum(prices) - discount)", "I rounded the total."),
    edit(
        "sum(prices) - discount",
        "sum(prices) * (100 - discount) // 100",
        "total() subtracted the discount as cents. It now takes it as a percentage.",
    ),
)


def test_the_walkthrough(project):
    shutil.rmtree(project.root)
    project.put(dict(regex.findall(r"(?s)```python\n# (\S+)\n(.*?)```", PAGE)))
    project.git("init", "-q")
    project.commit()
    project.model.play(*CONVERSATIONS)
    sessions = "".join(regex.findall(r"(?s)```console\n(.*?)```", PAGE))
    steps = regex.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", sessions)
    assert {"init", "repair", "resume"} <= {command.split()[1] for command, _ in steps}
    for command, shown in steps:
        printed = project.run("env", "PYTHONUNBUFFERED=1", "sh", "-c", f"{command} 2>&1").stdout
        assert_shows(shown, printed)
