"""How often the briefing shows a planted fault, and what a whole repair then sends, beside the plain loop.

The agent is scripted. It edits at once if it has been shown the faulty line, reads the file first if it has
only been told its name, and otherwise searches once and reads once.
"""

import json
import random
import shutil
import statistics
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import regex

from ambu.leads.outline import outline
from ambu.scripted import call, say
from tests.benchmarks.bench import commit_afresh, scratch_project, use_release
from tests.benchmarks.loop import GOAL, THINKING, plain_loop

# Each release, with the folder of its package and its tests.
PROJECTS = {
    "cachetools==5.5.2": ("src/cachetools", "tests"),
    "semver==3.0.4": ("src/semver", "tests"),
    "sqlparse==0.5.3": ("sqlparse", "tests"),
}
CHECK = "python -m pytest -q -p no:cacheprovider -o addopts= -o pythonpath={folder} {tests}"
FAULTS_EACH = 4
SWAPS = {" == ": " != ", " + 1": " - 1", " and ": " or ", " is not ": " is ", " < ": " >= ", "if not ": "if "}

# `agentctl`, which also prints the share of its time that went on leads.
TIMED = """
import sys, time
started, spent = time.perf_counter(), []
from ambu.cli import execute
from ambu.loop import briefing, rounds

def timed(function):
    def call(*args, **kwargs):
        before = time.perf_counter()
        result = function(*args, **kwargs)
        spent.append(time.perf_counter() - before)
        return result
    return call

rounds.Trace.of, briefing.find_leads = timed(rounds.Trace.of), timed(briefing.find_leads)
code = execute(sys.argv[1:]).code
print(sum(spent) / (time.perf_counter() - started - sum(spent)))
sys.exit(code)
"""


class Fault(NamedTuple):
    path: str
    number: int
    function: str
    right: str
    """The whole file."""
    wrong: str

    def around(self, text):
        lines = text.split("\n")
        return "\n".join(lines[max(0, self.number - 3) : self.number + 2])


class Repair(NamedTuple):
    named: bool
    quoted: bool
    briefing: int
    requests: int
    sent: int


def possible_faults(root, package):
    for file in sorted((root / package).rglob("*.py")):
        path, text = str(file.relative_to(root)), file.read_text()
        lines = text.split("\n")
        for piece in filter(lambda piece: piece.is_function, outline(path, text)):
            for number, line in piece.lines.items():
                for old in filter(line.__contains__, SWAPS):
                    wrong = [*lines[: number - 1], line.replace(old, SWAPS[old], 1), *lines[number:]]
                    yield Fault(path, number, piece.name, text, "\n".join(wrong))


def plant(project, fault):
    for cached in list(project.root.rglob("__pycache__")):
        shutil.rmtree(cached)
    commit_afresh(project, {fault.path: fault.wrong})


@contextmanager
def agent_for(model, fault, seen):
    """It chooses its steps when it has read its prompt. `seen` takes that first request."""
    edit = call(
        "edit", filePath=fault.path, oldString=fault.around(fault.wrong), newString=fault.around(fault.right)
    )
    next_step = model.next_step

    def choosing(session, body):
        request = json.loads(body)
        if not seen and request.get("tools"):
            prompt = "\n".join(regex.split(r"\\n", json.dumps(request["messages"][-1]["content"])))
            line = json.dumps(fault.wrong.split("\n")[fault.number - 1].strip())[1:-1]
            named = fault.path in prompt
            quoted = named and bool(
                regex.search(rf"(?m)^(?:{fault.number}:|>|) +{regex.escape(line)}$", prompt)
            )
            search = [] if named else [call("grep", pattern=fault.function)]
            read = [] if quoted else [call("read", filePath=fault.path)]
            model.conversations = [[*search, *read, edit, say("Done.")]]
            seen.update(request=request, named=named, quoted=quoted)
        return next_step(session, body)

    model.play([say("Done.")])
    model.next_step = choosing
    try:
        yield
    finally:
        del model.next_step


def repair(project, fault, loop):
    plant(project, fault)
    seen, model = {}, project.model
    with agent_for(model, fault, seen):
        loop()
    assert project.read(fault.path) == fault.right, f"{fault.path}:{fault.number} was not mended"
    size = len(str(seen["request"]["messages"][-1]["content"]))
    return Repair(seen["named"], seen["quoted"], size, len(model.requests), model.bytes_received), seen[
        "request"
    ]


def compare(project, release, count, added):
    package, tests = PROJECTS[release]
    use_release(project, release)
    check = CHECK.format(folder=Path(package).parent, tests=tests)
    assert project.run(*check.split()).code == 0, f"{release} is red without a fault"
    faults = list(possible_faults(project.root, package))
    random.Random(release).shuffle(faults)

    def with_ambu():
        finished = project.run(sys.executable, "-P", "-c", TIMED, "do", GOAL, "--check", check, "--no-memory")
        assert finished.code == 0, finished
        added.append(float(finished.stdout.split()[-1]))

    for fault in faults:
        plant(project, fault)
        if project.run("timeout", "60", *check.split(), "-x").code == 1:
            plain, _ = repair(project, fault, lambda: plain_loop(project, check))
            yield plain, *repair(project, fault, with_ambu)
            count -= 1
        project.put({fault.path: fault.right})
        if not count:
            return


def report(name, repairs):
    named, quoted, sizes, requests, sent = zip(*repairs, strict=True)
    print(
        f"{name:<6} file named {sum(named)}, line shown {sum(quoted)} of {len(repairs)}; prompt: median "
        f"{statistics.median(sizes):,.0f}, longest {max(sizes):,}; "
        f"{sum(requests)} requests, {sum(sent):,} bytes"
    )


def main(count=FAULTS_EACH):
    added = []
    with scratch_project(THINKING) as project:
        results = [result for release in PROJECTS for result in compare(project, release, count, added)]
    plain, ambu, requests = zip(*results, strict=True)
    report("Plain", plain)
    report("Ambu", ambu)
    ratios = [each.sent / ours.sent for each, ours in zip(plain, ambu, strict=True)]
    in_all = sum(each.sent for each in plain) / sum(each.sent for each in ambu)
    print(f"Fewer bytes: {in_all:.1f}x in all, median {statistics.median(ratios):.1f}x")
    print(f"Leads add to a run: median {statistics.median(added):.1%}, at most {max(added):.1%}")
    tools, system = (len(json.dumps(part)) for part in (requests[0]["tools"], requests[0]["messages"][0]))
    print(f"Each of Ambu's requests also holds {tools:,} bytes of tools and {system:,} of system prompt.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
