"""What Ambu adds to a check. Run: python -m tests.benchmarks.checks"""

import os
import resource
import tempfile
import time
from pathlib import Path
from statistics import median

from ambu.checks.staleness import drop_stale_bytecode
from tests.checks.projects import OFFLINE, PACKAGE, checker, tool, write


def cpu_seconds(action, *arguments, **keywords):
    def spent():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    before = spent()
    action(*arguments, **keywords)
    return spent() - before


def skipped_install(root):
    steps = f"s.install('-e', '.', *{OFFLINE}); s.run('python', 'probe.py')"
    write(root, {**PACKAGE, "noxfile.py": f"import nox\n@nox.session\ndef tests(s): {steps}\n"})
    checker(root, "nox:tests").run()
    checks = [checker(root, "nox:tests") for _ in range(3)]
    pairs = [(cpu_seconds(check.run), cpu_seconds(check.run)) for check in checks]
    full, skipped = (median(times) for times in zip(*pairs, strict=True))
    print(f"nox re-check: {full:.2f} s with its install, {skipped:.2f} s without ({full / skipped:.1f}x)")


def large_project(root):
    files = [f"package{number // 20}/module{number}.py" for number in range(20_000)]
    write(root, dict.fromkeys(files, ""))
    compiling = cpu_seconds(tool, "compileall", "-q", ".", cwd=root)
    for compiled in root.rglob("*.pyc"):
        os.utime(compiled, (time.time() + 60,) * 2)
    sweep = cpu_seconds(drop_stale_bytecode, root, files, {}, everything=False)
    print(
        f"20,000 empty modules: {sweep:.2f} s to find stale bytecode, {compiling:.2f} s to compile it again"
    )


if __name__ == "__main__":
    print("CPU time, medians.")
    for benchmark in (skipped_install, large_project):
        with tempfile.TemporaryDirectory() as folder:
            benchmark(Path(folder))
