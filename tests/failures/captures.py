"""Real output of real tools. "NAME again" repeats a failure, and "NAME changed" is another one."""

import json
from pathlib import Path

from ambu.failures.analysis import analyze

with Path(__file__).with_suffix(".jsonl").open(encoding="utf-8") as lines:
    CAPTURES = {row.pop("name"): row for row in map(json.loads, lines)}


def analyzed(name, **changes):
    return analyze(**CAPTURES[name] | changes)


def of_output(stdout, **changes):
    return analyze(**{"command": "check", "exit_code": 1, "stdout": stdout, "stderr": ""} | changes)


def pytest_report(*failures):
    """What pytest prints for (name, line, error) failures."""
    blocks = (
        f"___ {name} ___\n\n>   check()\nE   {error}\n\nt.py:{line}: Error\n"
        for name, line, error in failures
    )
    listed = (f"FAILED t.py::{name} - {error[:30]}\n" for name, _, error in failures)
    return (
        "".join(["=== FAILURES ===\n", *blocks, "=== short test summary info ===\n", *listed])
        + f"{len(failures)} failed in 0.12s\n"
    )
