"""Run one command of a check and keep what it printed."""

import logging
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

import regex

from ambu import process
from ambu.checks.limits import Clock, Cutoff, OnProgress
from ambu.checks.probe import NAME, Probe, ProbeRequest, RunnerReport
from ambu.failures.capture import CAP, Capture
from ambu.failures.outcomes import Outcomes

TIMED_OUT = 124  # As timeout(1) reports it.
_MOST_UNCUT = 6 * CAP
_BLAMES_PROBE = regex.compile(rf"(?<!^plugins: .*){NAME.replace('_', '[_-]')}", regex.MULTILINE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Output:
    command: str
    exit_code: int
    stdout: str
    stderr: str
    cutoff: Cutoff | None = None
    outcomes: Outcomes = field(default_factory=Outcomes)
    reports: tuple[RunnerReport, ...] = field(default=(), repr=False, compare=False)
    """Unredacted, so `Checker` reads them into `outcomes` and hands none on."""
    uncut: bytes | None = field(default=None, repr=False, compare=False)
    """Both streams whole, when they are too long to keep but short enough to read. Not handed on either."""

    @property
    def test_runs(self) -> list[RunnerReport]:
        return [report for report in self.reports if report.is_test_run]

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def timed_out(self) -> bool:
        return self.cutoff is not None

    @property
    def last_error(self) -> str:
        return self.stderr.strip().rpartition("\n")[2][:200]


class Obstacle(NamedTuple):
    """Why a check cannot pass, whatever is done to the code."""

    gap: Literal["environment", "check_rubric"]
    evidence: str
    next_step: str


def no_progress(done: int, total: int | None) -> None:
    pass


@dataclass(frozen=True)
class Job:
    """Where and within what bounds a command runs."""

    cwd: Path
    env: Mapping[str, str]
    timeout: float | None
    request: ProbeRequest | None = None
    """None runs the command without the probe."""
    on_progress: OnProgress = no_progress
    may_watch: bool = False
    """It starts something in the background, which may well wait for changes."""

    @property
    def is_partial(self) -> bool:
        return self.request is not None and self.request.chosen is not None

    def run(self, argv: Sequence[str], label: str) -> Output:
        if self.request is None:
            return self._run(argv, label, self.env, Clock(self.timeout, lambda: (0, None), self.on_progress))
        with tempfile.TemporaryDirectory(prefix="ambu-", ignore_cleanup_errors=True) as folder:
            probe = Probe(Path(folder).resolve(), self.cwd, self.request)
            clock = Clock(self.timeout, probe.progress, self.on_progress)
            output = replace(self._run(argv, label, probe.added_to(self.env), clock), reports=probe.reports())
        if not (output.passed or output.timed_out or self.is_partial) and _blames_probe(output):
            log.debug("The check failed and named Ambu's pytest plugin, so it runs again without it.")
            return replace(self, request=None).run(argv, label)
        return output

    def _run(self, argv: Sequence[str], label: str, env: Mapping[str, str], clock: Clock) -> Output:
        log.debug("Running %s.", shlex.join(argv))
        stdout, stderr, uncut = Capture(), Capture(), bytearray()

        def into(capture: Capture) -> process.Sink:
            def write(chunk: bytes) -> None:
                capture.write(chunk)
                clock.saw(chunk, may_watch=self.may_watch)
                uncut.extend(chunk[: _MOST_UNCUT - len(uncut)])

            return write

        code = process.run(
            argv,
            cwd=self.cwd,
            env=env,
            timeout=clock.timeout,
            stdout=into(stdout),
            stderr=into(stderr),
            give_up=clock.has_stalled,
        )
        if code is None:
            return Output(label, TIMED_OUT, stdout.text(), stderr.text(), clock.cutoff())
        whole = bytes(uncut) if CAP < len(uncut) < _MOST_UNCUT else None
        return Output(label, code, stdout.text(), stderr.text(), uncut=whole)


def _blames_probe(output: Output) -> bool:
    """As when pytest cannot import it under `python -I`, or an audit of the packages stumbles on it."""
    tests_failed = any(report.failed for report in output.reports)
    return not tests_failed and bool(_BLAMES_PROBE.search(f"{output.stdout}\n{output.stderr}"))
