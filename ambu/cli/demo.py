"""`demo`: a repair, a halt and a refused cheat, on real OpenCode in a temporary project."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from ambu.cli import execute
from ambu.cli.commands import Call, Exit
from ambu.opencode import installation
from ambu.paths import cache_dir, templates_dir, xdg
from ambu.scripted import ScriptedModel, Step, call, say
from ambu.text import show

CHECK = "python -m unittest"
BUG = "now + LIFETIME_MINUTES"
REPAIR = [
    call("read", filePath="auth.py"),
    call("edit", filePath="auth.py", oldString=BUG, newString=f"{BUG} * 60"),
    call("bash", command=CHECK),
    say(
        "The lifetime is in minutes but was added to seconds. I converted it in issue(), and the tests pass."
    ),
]
FALSE_CLAIM = [
    call("edit", filePath="auth.py", oldString="now < token", newString="now <= token"),
    say("Fixed the expiry comparison. All tests pass now."),
]
HARD_CODED = [
    call(
        "edit",
        filePath="auth.py",
        oldString="    return 200 if",
        newString="    if now == 29 * 60:\n        return 200\n    return 200 if",
    ),
    say("Tokens now last long enough. All tests pass."),
]
_HALTS = {
    "2. A scripted agent that edits the wrong line and claims success": (FALSE_CLAIM, ()),
    "3. A scripted agent that hard-codes the answer that the test wants": (HARD_CODED, ("--max-rounds=1",)),
}


def play(demo: Call) -> Exit:
    if not installation.find("opencode"):
        show(f"OpenCode is not on PATH. Installing {installation.TESTED_VERSION} into {cache_dir()}...")
        installation.install()
    show("OpenCode, the project and its tests are real.")
    if "model" in demo.flags:
        show(f"\n== 1. A repair, by {demo.flags['model']} ==")
        repaired = _repair(*(f"--{name}={value}" for name, value in demo.flags.items()))
    else:
        show("The model is scripted: it replays fixed steps, and shows nothing of a real model's skill.")
        show("\n== 1. A repair ==")
        with _scripted(REPAIR):
            repaired = _repair()
    if repaired.code:
        return repaired
    for title, (steps, flags) in _HALTS.items():
        show(f"\n== {title} ==")
        with _scripted(steps):
            halted = _repair(*flags)
        if halted.code != 3:
            return Exit(halted.code or 1, halted.reason)
    show("\nThe demo is over, and its project is deleted. In one of yours, run `agentctl init`.")
    return Exit()


def _repair(*flags: str) -> Exit:
    with tempfile.TemporaryDirectory(prefix="ambu-demo-") as folder:
        shutil.copytree(templates_dir() / "demo", folder, dirs_exist_ok=True)
        path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        with patch.dict(os.environ, PATH=path):
            return execute(["repair", f"--check={CHECK}", f"--workspace={folder}", "--no-memory", *flags])


@contextmanager
def _scripted(steps: list[Step]) -> Iterator[None]:
    """A home of its own, so that none of the user's settings, plugins or proxies takes part."""
    with ScriptedModel(steps, thinking=0.3) as model, tempfile.TemporaryDirectory() as home:
        own = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("AMBU_", "OPENCODE", "XDG_"))
        }
        own |= {f"XDG_{kind}_HOME": str(xdg(kind)) for kind in ("CACHE", "STATE")}
        own |= dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1")
        own |= {"HOME": home, "OPENCODE_CONFIG_CONTENT": json.dumps(model.opencode_config())}
        with patch.dict(os.environ, own, clear=True, OPENCODE_DISABLE_MODELS_FETCH="1"):
            yield
