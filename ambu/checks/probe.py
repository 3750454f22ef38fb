"""Lend a check the probe in templates/probe, and read what the test runners report through it."""

import json
import os
import shlex
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import regex

from ambu.failures.model import Site
from ambu.paths import templates_dir

NAME = "ambu_probe"
_ENTRY_POINTS = f"[pytest11]\n{NAME} = {NAME}\n[tox]\n{NAME} = {NAME}\n"
_FRAME = regex.compile(r'^  File "(.+)", line (\d+) in ', regex.MULTILINE)


@dataclass(frozen=True)
class ProbeRequest:
    """What the probe is to do besides reporting."""

    chosen: Collection[str] | None = None
    plant: Collection[str] = ()
    collect_all: bool = False
    trace: bool = False
    last: Collection[str] = ()
    """Those of `chosen` that run after the others, and so cannot sway them."""
    runs_in_a_row: int = 1
    """Of so many runs of chosen tests, all but the last may exit 0."""
    by_name: bool = False
    """Name the plugin to pytest, because the check turns its search for plugins off."""
    for_unittest: bool = False
    shims: Mapping[str, str] = field(default_factory=dict)
    """Programs to put first on PATH, each as the body of a shell script."""


@dataclass
class RunnerReport:
    """One run of a test runner."""

    runner: str = ""
    collected: set[str] = field(default_factory=set)
    total: int | None = None
    passed: set[str] = field(default_factory=set)
    skipped: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)
    """With the runner's account of each."""
    slow: set[str] = field(default_factory=set)
    executed: dict[str, list[Site]] = field(default_factory=dict)
    running: str | None = None
    stack: tuple[Site, ...] = ()
    """Where `running` stood when it was ended, innermost first."""
    exit_code: int | None = None
    whole: bool = False
    """It ran to its end, and nothing but `failed` made it red."""
    names_all: bool = False
    environment: str = ""
    """A report of tox is about one environment: its commands, and the numbers of those that failed."""
    commands: list[str] = field(default_factory=list)
    failed_commands: list[int] = field(default_factory=list)

    @property
    def is_test_run(self) -> bool:
        return self.runner != "tox"

    @property
    def done(self) -> int:
        return len(self.passed) + len(self.skipped) + len(self.failed)

    def take(self, event: list[Any]) -> None:
        match event:
            case ["running", test]:
                self.running = test
            case ["passed", test]:
                self.passed.add(test)
                self.running = None
            case ["skipped", test]:
                self.skipped.add(test)
                self.running = None
            case ["failed", test, account]:
                self.failed[test] = account
                self.running = None
            case ["slow", test]:
                self.slow.add(test)
            case ["runner", runner]:
                self.runner = runner
            case ["collected", tests]:
                self.collected.update(tests)
            case ["total", total]:
                self.total = total
            case ["lines", test, lines]:
                self.executed[test] = [(file, line) for file, line in lines]
            case ["ended", exit_code, whole, names_all]:
                self.exit_code, self.whole, self.names_all = exit_code, whole, names_all
            case ["commands", environment, commands, failed]:
                self.environment, self.commands, self.failed_commands = environment, commands, failed


class Probe:
    """For one command, in an empty folder."""

    def __init__(self, folder: Path, root: Path, request: ProbeRequest) -> None:
        self._folder = folder
        self._request = request
        self._reports: dict[str, RunnerReport] = {}
        self._read: dict[str, int] = {}
        files = {f"{NAME}.py": True, "sitecustomize.py": request.for_unittest, "ambu_shim.py": request.shims}
        for name in filter(files.get, files):
            shutil.copy(templates_dir() / "probe" / name, folder)
        # An entry point is simply absent where PYTHONPATH is lost. A plugin given by name is an error.
        metadata = folder / f"{NAME}-1.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {NAME}\nVersion: 1\n")
        (metadata / "entry_points.txt").write_text(_ENTRY_POINTS)
        wishes = json.dumps({**vars(request), "root": str(root)}, default=list)
        (folder / "request.json").write_text(wishes)

    def added_to(self, env: Mapping[str, str]) -> dict[str, str]:
        lent = {
            **env,
            "PYTHONPATH": os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(self._folder)])),
        }
        if self._request.shims:
            (self._folder / "bin").mkdir()
            lent["PATH"] = os.pathsep.join([str(self._folder / "bin"), env.get("PATH", os.defpath)])
        for name, body in self._request.shims.items():
            (self._folder / "bin" / name).write_text(f"#!/bin/sh\n{dropped_exports(env)}{body}\n")
            (self._folder / "bin" / name).chmod(0o700)
        if self._request.by_name:
            lent["PYTEST_PLUGINS"] = ",".join(filter(None, [env.get("PYTEST_PLUGINS"), NAME]))
        return lent

    def progress(self) -> tuple[int, int | None]:
        """The tests done so far, and of how many."""
        self._catch_up()
        runs = self._merged()
        totals = [report.total for report in runs if report.total is not None]
        done = sum(report.done for report in runs)
        return done, max(sum(totals), done) if totals else None

    def reports(self) -> tuple[RunnerReport, ...]:
        """In the order in which the runs began."""
        self._catch_up()
        for name, report in self._reports.items():
            with suppress(OSError):
                report.stack = _stack_in((self._folder / name).with_suffix(".stack"))
        return tuple(self._merged())

    def _catch_up(self) -> None:
        for file in self._folder.glob("*.events"):
            report = self._reports.setdefault(file.name, RunnerReport())
            with suppress(OSError, ValueError), file.open("rb") as events:
                events.seek(self._read.setdefault(file.name, 0))
                lines, newline, _ = events.read().rpartition(b"\n")
                self._read[file.name] += len(lines + newline)
                for event in json.loads(b"[%s]" % lines.replace(b"\n", b",")):
                    report.take(event)

    def _merged(self) -> list[RunnerReport]:
        """With what xdist's workers know added to the run that started them."""
        runs: list[RunnerReport] = []
        for _, report in sorted(self._reports.items()):
            if report.runner != "worker":
                runs.append(report)
            elif run := next((run for run in reversed(runs) if run.runner == "pytest"), None):
                run.collected, run.total = run.collected or report.collected, run.total or report.total
                run.executed |= report.executed
                run.slow |= report.slow
                if report.running and report.stack:
                    run.running, run.stack = report.running, report.stack
        return runs


def dropped_exports(env: Mapping[str, str]) -> str:
    """Shell code that sets the variables which macOS takes from /bin/bash and /bin/sh as they start."""
    dropped = (name for name in env if regex.fullmatch(r"DYLD_\w+|LD_LIBRARY_PATH", name))
    return "".join(f"export {name}={shlex.quote(env[name])}; " for name in dropped)


def _stack_in(dump: Path) -> tuple[Site, ...]:
    """faulthandler lists the main thread last."""
    main_thread = dump.read_text(errors="replace").rpartition("(most recent call first):")[2]
    return tuple((path, int(line)) for path, line in _FRAME.findall(main_thread) if NAME not in path)
