"""Run one command of a check and keep what it printed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from ambu import process
from ambu.failures.capture import Capture

TIMED_OUT = 124  # As timeout(1) reports it.


@dataclass(frozen=True)
class Output:
    command: str
    exit_code: int
    stdout: str
    stderr: str
    timed_out: bool = False

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def last_error(self) -> str:
        return self.stderr.strip().rpartition("\n")[2][:200]


class Obstacle(NamedTuple):
    """Why a check cannot pass, whatever is done to the code."""

    gap: Literal["environment", "check_rubric"]
    evidence: str
    next_step: str


@dataclass(frozen=True)
class Job:
    """Where and within what bounds a command runs."""

    cwd: Path
    env: Mapping[str, str]
    timeout: float

    def run(self, argv: Sequence[str], label: str) -> Output:
        stdout, stderr = Capture(), Capture()
        code = process.run(
            argv, cwd=self.cwd, env=self.env, timeout=self.timeout, stdout=stdout.write, stderr=stderr.write
        )
        return Output(label, TIMED_OUT if code is None else code, stdout.text(), stderr.text(), code is None)
