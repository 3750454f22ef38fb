"""How long `agentctl status` takes over many runs, against the same command over one.

Usage: python tests/benchmarks/history.py [RUNS]
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ambu.records.folder import FORMAT, RunFolder, runs_folder

RECORD = Path(__file__).parents[1] / "records" / "format-1"
REPEATS = 7


def measure(root, *flags):
    """Median wall and CPU seconds of the whole process."""
    walls, cpus = [], []
    for _ in range(REPEATS):
        began, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "ambu", "status", *flags]
        subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        walls.append(time.perf_counter() - began)
        cpus.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return statistics.median(walls), statistics.median(cpus)


def workspace(root, runs):
    """Half of them in each record format."""
    root.mkdir()
    old = RunFolder(RECORD).result_file.read_text()
    new = json.dumps(RunFolder(RECORD).read_summary().as_json() | {"format": FORMAT})
    for number in range(runs):
        folder = RunFolder(runs_folder(root) / f"20270101-000000-{number:06x}")
        folder.write(folder.result_file, new if number >= runs // 2 else old)
    return root


def main(runs=10_000):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        os.environ["XDG_STATE_HOME"] = str(scratch / "state")
        one, many = workspace(scratch / "one", 1), workspace(scratch / "many", runs)
        for flags in ([], ["--json"]):
            (_, least), (wall, cpu) = measure(one, *flags), measure(many, *flags)
            title = " ".join(["status", *flags])
            print(f"{title:<14} {runs:,} runs: {wall:.2f} s, {cpu:.2f} s CPU, {cpu / least:.1f}x one run")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
