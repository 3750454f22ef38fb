"""Did a red check get to its last step, or did a failure keep later ones from running?"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ambu.checks.output import Output
from ambu.checks.probe import RunnerReport
from ambu.checks.reinstall import commands_in
from ambu.checks.steps import Step, StepReader, leaves
from ambu.failures.lines import pattern, tidied
from ambu.failures.model import Reading
from ambu.shell.task_files import python_commands


@dataclass(frozen=True)
class Extent:
    """What a run left to show how far it got."""

    root: Path
    output: Output
    reading: Reading
    reports: Sequence[RunnerReport]
    silent_runners: set[str]

    @property
    def test_runs(self) -> int:
        if reported := sum(report.is_test_run for report in self.reports):
            return reported + len(self.silent_runners)
        # cargo prints a summary for each binary, and go none at all.
        summaries = 0 if "cargo" in self.silent_runners else len(self.reading.summaries)
        return max(summaries, len(self.silent_runners))

    @property
    def log(self) -> str:
        return f"{tidied(self.output.stdout)}\n{tidied(self.output.stderr)}"

    def stopped_at_a_failure(self, steps: Sequence[Step]) -> bool:
        """By an option that the runner's text does not mention, or by cargo's default."""
        lines = "\n".join(step.line for step in leaves(steps) if step.kind == "test")
        by_default = "cargo" in self.silent_runners and "--no-fail-fast" not in lines
        return by_default or bool(
            pattern(r" (?:--bail(?![= ]0)|--?fail-?fast)|^(?:jest|mocha) .*-b\b").search(lines)
        )

    def reached_the_end(self, steps: Sequence[Step]) -> bool:
        if not steps or steps[-1].kind == "other":
            return False
        *earlier, last = steps
        if last.kind == "test":
            # nox and tox run the tests any number of times.
            sessions = any(step.kind == "sessions" for step in earlier)
            return not sessions and self.test_runs >= sum(step.kind == "test" for step in steps)
        if last.kind == "lint":
            return self._was_heard(last) and not any(map(self._was_heard, leaves(earlier)))
        sessions_ran = self._nox_sessions(last.noxfile) if last.line == "nox" else self._tox_environments()
        failed = [commands for commands, passed in sessions_ran if not passed]
        ran = [step for commands, _ in sessions_ran for step in (*earlier, *commands)]
        return (
            bool(failed)
            and all(
                commands and (commands[-1].kind == "test" or self._was_heard(commands[-1]))
                for commands in failed
            )
            and self.test_runs >= sum(step.kind == "test" for step in ran)
        )

    def reached_every_test(self, steps: Sequence[Step]) -> bool:
        """Whether nothing but lint can have been left out."""
        last = max((index for index, step in enumerate(steps) if step.kind != "lint"), default=-1)
        return last < 0 or self.reached_the_end(steps[: last + 1])

    def _was_heard(self, step: Step) -> bool:
        return any(reader in self.reading.tools for reader in step.readers)

    def _steps(self, lines: Sequence[str]) -> list[Step]:
        return [step for line in lines for step in StepReader(self.root).steps(line)]

    def _nox_sessions(self, noxfile: str) -> list[tuple[list[Step], bool]]:
        """What each ran, and whether it passed. One that stopped short counts as having run nothing."""
        _, *parts = pattern(r"^nox > Running session (.+)").split(self.log)
        logs = dict(zip(parts[::2], parts[1::2], strict=True))
        ran = {name: self._steps(commands_in(log)) for name, log in logs.items()}
        sessions = []
        for name, log in logs.items():
            passed = f"nox > Session {name} was successful" in log
            # Those that it requires or notifies run as sessions of their own.
            others = [step for other in ran if _function(other) != _function(name) for step in ran[other]]
            left_out = _tools(self._steps(python_commands(noxfile, [name]))) - _tools([*ran[name], *others])
            whole = passed or (not left_out and "nox > Command " in log)
            sessions.append((ran[name] if whole else [], passed))
        return sessions

    def _tox_environments(self) -> list[tuple[list[Step], bool]]:
        environments = []
        for report in (report for report in self.reports if report.commands):
            listed = self._steps(report.commands)
            whole = report.failed_commands in ([], [len(report.commands) - 1])
            environments.append((listed if whole else [], not report.failed_commands))
        # One that fails as it is installed runs no command.
        red = len(pattern(r"^  \S+: FAIL code").findall(self.log))
        return environments if red == sum(not passed for _, passed in environments) else []


def _function(session: str) -> str:
    return pattern(r"(?:-(?:pypy)?\d[\d.]*t?)?(?:\(.*)?$").sub("", session)


def _tools(steps: Sequence[Step]) -> Counter[str]:
    return Counter(step.runner or step.line.partition(" ")[0] for step in steps)
