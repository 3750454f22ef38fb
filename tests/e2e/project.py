"""A small real project with a failing test, and a scripted model to work on it."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psutil

from ambu.scripted import call, say

CHECK = "pytest -q -p no:cacheprovider"
BUGGY = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
TEST = "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
TASKS = f"""import ambu.tasks
from invoke import task


@task
def test(c):
    c.run("{CHECK}")


ns = ambu.tasks.collection(__name__)
"""
NOXFILE = f"""import ambu.nox
import nox


@nox.session(venv_backend="none")
def tests(session):
    session.run(*"{CHECK}".split())


ambu.nox.register("tests")
"""
FRONT_ENDS = {
    "agentctl": ["agentctl", "do", "Fix the failing test", "--check", CHECK],
    "inv": ["inv", "ambu.repair"],
    "nox": ["nox", "-s", "ambu_fix", "--"],
}
WAIT_SECONDS = 300


def write(path, content):
    return call("write", filePath=path, content=content)


def bash(command):
    return call("bash", command=command)


def returning(expression, answer="Done."):
    """A conversation in which the agent rewrites `add`."""
    return [write("calc.py", f"def add(a, b):\n    return {expression}\n"), say(answer)]


def waiting_for_the_user(then="true"):
    """A long command of the agent's, during which `Project.meanwhile` acts."""
    return bash(f'python -c "{_WAITING}"; {then}')


_WAITING = (
    "import os, time; h = os.environ['HOME']; os.mkdir(h + '/waiting'); [time.sleep(.05) for _ in "
    "iter(lambda: os.path.exists(h + '/go'), True)]"
)
FIX = returning("a + b", "It subtracted; now it adds.")


def eventually(condition):
    deadline = time.monotonic() + WAIT_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


@dataclass
class Finished:
    code: int
    stdout: str
    stderr: str

    @cached_property
    def json(self):
        return json.loads(self.stdout)

    @property
    def ending(self):
        return self.json["status"], self.json.get("halt_reason")

    @property
    def refusal(self):
        """The one line of a run that would not start."""
        assert self.code == 2, self
        assert "Traceback" not in self.stderr
        (line,) = (line for line in self.stderr.splitlines() if line.startswith("ambu: "))
        return line


class Project:
    def __init__(self, root, model):
        self.root, self.model = root, model
        self.put({"calc.py": BUGGY, "test_calc.py": TEST, "tasks.py": TASKS, "noxfile.py": NOXFILE})
        self.git("init", "-q")
        self.commit()

    def put(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def read(self, name):
        return (self.root / name).read_text()

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True)

    def commit(self):
        self.put({".gitignore": "__pycache__/\n.env\n"})
        self.git("add", "-A")
        self.git("commit", "-qm", "Save")

    def configure_opencode(self, **extra):
        file = Path.home() / ".config/opencode/opencode.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(self.model.opencode_config() | extra))
        return file

    def start(self, *argv):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(argv, cwd=self.root, text=True, **pipes)

    def finish(self, process, stdin=None):
        try:
            stdout, stderr = process.communicate(stdin, timeout=WAIT_SECONDS)
        finally:
            process.kill()
        return Finished(process.returncode, stdout, stderr)

    def run(self, *argv, stdin=None):
        return self.finish(self.start(*argv), stdin)

    def agentctl(self, *arguments):
        return self.run("agentctl", *arguments, "--json")

    def repair(self, *conversations, flags=(), via="agentctl"):
        self.model.play(*conversations)
        return self.run(*FRONT_ENDS[via], *flags, "--json")

    def meanwhile(self, act, *conversations, flags=()):
        """A repair, during whose `waiting_for_the_user` command the user acts."""
        self.model.play(*conversations)
        process = self.start(*FRONT_ENDS["agentctl"], *flags, "--json")
        eventually((Path.home() / "waiting").exists)
        act()
        (Path.home() / "go").touch()
        return self.finish(process)

    def carry_on(self, *conversations, flags=()):
        self.model.play(*conversations)
        return self.agentctl("resume", *flags)

    def dispatch(self, station, *steps, flags=()):
        self.model.play([*steps, say("Done.")])
        return self.agentctl("run", station, "Carry on with the task", *flags)

    def briefings(self):
        firsts = (request["messages"] for request in self.model.requests if len(request["messages"]) == 2)
        return [str(messages[1]["content"]) for messages in firsts]

    def tool_results(self):
        return [each["content"] for each in self.model.requests[-1]["messages"] if each["role"] == "tool"]

    def tools_offered(self):
        return {tool["function"]["name"] for tool in self.model.requests[0].get("tools", ())}

    def processes(self):
        """What is running in the project, whoever its parent has become."""
        found = psutil.process_iter(["cwd", "cmdline"])
        return [
            each.info["cmdline"]
            for each in found
            if each.info["cwd"] == str(self.root) and each.pid != os.getpid()
        ]
