"""Ambu's own tooling, which uses Ambu: `inv ambu.repair` works until `inv test` passes."""

from invoke import task

import ambu.tasks

BENCHMARKS = ("loop", "slow_suite", "leads", "startup", "guard", "analysis", "snapshots", "history", "checks")


@task(help={"unit": "Leave out the slow tests"})
def test(c, unit=False):
    """Run the tests."""
    c.run("pytest -q --numprocesses=auto --dist=worksteal" + (" -m 'not slow'" if unit else ""))


@task
def lint(c):
    """Check style, types and the direction of imports."""
    for command in ("ruff check", "ruff format --check", "mypy", "lint-imports"):
        c.run(command)


@task(help={"only": f"One of {', '.join(BENCHMARKS)}, or soak"})
def bench(c, only=""):
    """Time Ambu beside a plain loop, and each part beside its baseline."""
    for name in [only] if only else BENCHMARKS:
        c.run(f"python -u -m tests.benchmarks.{name}")


ns = ambu.tasks.collection(__name__, check_timeout=1200)
