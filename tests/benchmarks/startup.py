"""What Ambu costs when it has next to nothing to do."""

import sys
from functools import partial

from tests.benchmarks.bench import medians, scratch_project, seconds
from tests.e2e.project import CHECK

PAIRS = 21
BASELINE = "import pydantic, regex\n\nclass Model(pydantic.BaseModel):\n    value: int\n\nModel(value=1)"


def main():
    with scratch_project() as project:

        def timer(*argv):
            return partial(seconds, argv, project.root)

        dry_run = timer("agentctl", "do", "Fix the broken login logic", "--check", CHECK, "--dry-run")
        ambu, baseline = medians(dry_run, timer(sys.executable, "-c", BASELINE), PAIRS)
        print(f"--dry-run {ambu:.3f} s / pydantic and regex {baseline:.3f} s = {ambu / baseline:.2f}x")
        for file in ("tasks.py", "noxfile.py"):
            lines = project.read(file).splitlines(keepends=True)
            project.put({f"bare/{file}": "".join(line for line in lines if "ambu" not in line)})
        for tool in ("inv", "nox"):
            bare = partial(seconds, [tool, "--list"], project.root / "bare")
            wired, without = medians(timer(tool, "--list"), bare, PAIRS)
            print(f"{tool} --list: {wired - without:+.3f} s on {without:.3f} s = {wired / without:.2f}x")


if __name__ == "__main__":
    main()
