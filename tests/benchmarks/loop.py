"""Ambu beside a plain check-and-`opencode run` loop, on real OpenCode with the same scripted steps."""

import json
import statistics
import sys
import time
from pathlib import Path
from typing import NamedTuple

import regex

from ambu.opencode import installation
from ambu.scripted import call
from tests.benchmarks.bench import alternating, scratch_project
from tests.e2e.project import BUGGY, CHECK, FIX, FRONT_ENDS, TEST, returning

THINKING = 0.7
PAIRS = 3
GOAL = "Fix the failing test"
READ = call("read", filePath="calc.py")
ONE_ROUND = [[READ, *FIX]]
THREE_ROUNDS = [[READ, *returning("a * b")], [READ, *returning("a")], [READ, *FIX]]
NOISY_TEST = TEST.replace(
    "    assert", "    for n in range(6000):\n        print(f'row {n}', 'x' * 40)\n    assert"
)
CHECKS = {"agentctl": CHECK, "inv": "inv test", "nox": "nox -s tests"}
BUILT_IN = "deepseek"


class Sample(NamedTuple):
    overhead: float
    sent: int


def plain_loop(project, command):
    while (check := project.run(*command.split())).code:
        prompt = f"{GOAL}\n\n`{command}` fails:\n{check.stdout}{check.stderr}"
        project.run("opencode", "run", "--format", "json", "--dir", project.root, stdin=prompt)


def repair(project, faulty_files, script, loop):
    project.put(faulty_files)
    # Python would reuse bytecode after a same-sized edit within a second, and mislead the plain loop.
    for file in map(project.root.joinpath, faulty_files):
        for cached in file.parent.glob(f"__pycache__/{file.stem}.*"):
            cached.unlink()
    project.model.play(*script)
    started = time.perf_counter()
    loop()
    elapsed = time.perf_counter() - started
    assert len(project.model.requests) == sum(map(len, script)), "the script did not play out"
    return Sample(elapsed - THINKING * len(project.model.requests), project.model.bytes_received)


def compare(project, name, script, via="agentctl"):
    def sample(loop):
        return repair(project, {"calc.py": BUGGY}, script, loop)

    def with_ambu():
        assert project.run(*FRONT_ENDS[via]).code == 0

    samples = alternating(
        lambda: sample(lambda: plain_loop(project, CHECKS[via])), lambda: sample(with_ambu), PAIRS
    )
    plain, ambu = (Sample(*map(statistics.median, zip(*each, strict=True))) for each in samples)
    ratio = plain.overhead / ambu.overhead
    print(
        f"{name:<38} time {plain.overhead:5.2f} s / {ambu.overhead:4.2f} s = {ratio:.1f}x"
        f"   bytes {plain.sent:>9,} / {ambu.sent:>6,} = {plain.sent / ambu.sent:.1f}x"
    )


def use_built_in_provider(project):
    config = {"provider": {BUILT_IN: {"options": {"baseURL": project.model.url, "apiKey": "scripted"}}}}
    project.configure_opencode().write_text(json.dumps(config))
    model = project.run("opencode", "models", BUILT_IN).stdout.split()[0]
    project.configure_opencode().write_text(json.dumps(config | {"model": model}))


def cache_the_catalog(project):
    """Online, OpenCode caches its catalog. Offline, the copy compiled into it has the same data."""
    program = installation.find("opencode").read_bytes()
    start = regex.search(rb'typeof(?=\{"?[\w-]+"?:\{id:"[\w-]+",env:\[)', program).end()
    literal = program[start : program.index(b'}>"u"', start) + 1].decode()
    cache = Path.home() / ".cache/opencode/models.json"
    cache.parent.mkdir(parents=True, exist_ok=True)
    cache.write_text(project.run("node", stdin=f"console.log(JSON.stringify({literal}))").stdout)


def peak_memory(project):
    project.put({"calc.py": BUGGY})
    project.model.play(*THREE_ROUNDS)
    script = (
        "import resource, sys; from ambu.cli import execute; execute(sys.argv[1:]); "
        "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    peak = int(project.run(sys.executable, "-c", script, *FRONT_ENDS["agentctl"][1:]).stdout.split()[-1])
    print(f"Ambu's own peak memory: {peak / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB")


def main():
    print(f"Plain / Ambu, on top of the scripted model's {THINKING} s a step. Medians of {PAIRS} pairs.")
    with scratch_project(THINKING) as project:
        compare(project, "three rounds", THREE_ROUNDS)
        for via in FRONT_ENDS:
            compare(project, f"one round, {via}", ONE_ROUND, via)
        project.put({"test_calc.py": NOISY_TEST})
        compare(project, "one round, 300 KB log", ONE_ROUND)
        peak_memory(project)
        project.put({"test_calc.py": TEST})
        use_built_in_provider(project)
        compare(project, "one round, built-in, no cached catalog", ONE_ROUND)
        cache_the_catalog(project)
        compare(project, "three rounds, built-in provider", THREE_ROUNDS)
        compare(project, "one round, built-in provider", ONE_ROUND)


if __name__ == "__main__":
    main()
