"""How each kind of target is run, and what shows that it cannot pass."""

import json
import shlex
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import regex

from ambu.checks.launcher import Launcher
from ambu.checks.output import Job, Obstacle, Output
from ambu.checks.probe import dropped_exports
from ambu.checks.reinstall import Installation
from ambu.checks.staleness import outdate_uv_builds
from ambu.checks.targets import Target

# What a command printed, and why it cannot pass if that is so.
Finish = tuple[Output, Obstacle | None]

_PIPED_TO = regex.compile(r"(?<!\|)\|(?!\|)&?\s*(\S*)")
_SETS_PYTHON_PATH = regex.compile(r"^(?:\w+=[\w./:-]* +)*PYTHONPATH=[\w./:-]+\K(?= +[\w./])")
_PAGERS = frozenset({"tee", "tail", "head", "cat"})
_BUILDS_COPIES = regex.compile(r"\b[nt]ox\b|--no-editable")
_NOX_SKIPPED = regex.compile(r"^nox > Session (.+?) skipped(?:: (.*))?\.$", regex.MULTILINE)
_NOX_SUCCEEDED = regex.compile(r"^nox > Session .+ was successful", regex.MULTILINE)
_INV_USAGE = regex.compile(
    r"^(?:No idea what .+ is!|Can't find any collection named .+!"
    r"|'.+' did not receive required positional arguments: .+"
    r"|Flag .+ needed value and was not given one!)\s*\Z",
    regex.MULTILINE,
)
_NOX_USAGE = regex.compile(
    r"^nox > (?:Error while collecting sessions|Failed to load Noxfile|No sessions (?:found|selected)"
    r"|\w+(?: version)? selection caused no sessions)|^nox: error: ",
    regex.MULTILINE,
)
_NO_INTERPRETER = regex.compile(
    r"(?<=^nox > Session (?P<session>.+) failed: )Python interpreter (?P<python>.+) not found",
    regex.MULTILINE,
)
_NOX_STARTED = regex.compile(r"^nox > Running session (.+)", regex.MULTILINE)


class Check(Protocol):
    target: Target

    def run(self, job: Job, files: Sequence[str], *, fresh: bool) -> Finish: ...


def check_for(target: Target, root: Path) -> Check:
    if target.kind == "shell":
        return ShellCheck(target)
    launcher = Launcher(target.kind, root)
    return NoxCheck(target, launcher) if target.kind == "nox" else InvokeCheck(target, launcher)


class ShellCheck:
    def __init__(self, target: Target) -> None:
        self.target = target

    def run(self, job: Job, files: Sequence[str], *, fresh: bool) -> Finish:
        bash = shutil.which("bash")
        # `pytest | tee log` would always pass. Other pipes, such as `| grep -q`, mean their last command.
        stages = set(_PIPED_TO.findall(self.target.text))
        pipefail = ["-o", "pipefail"] if bash and stages and stages <= _PAGERS else []
        if _BUILDS_COPIES.search(self.target.text):
            outdate_uv_builds(job.cwd, files)
        script = self.target.text
        if job.request:  # No shim is in front of `.venv/bin/pytest`. The probe is the last on the path.
            script = _SETS_PYTHON_PATH.sub(r':"${PYTHONPATH##*:}"', script)
        script = dropped_exports(job.env) * (sys.platform == "darwin") + script
        return _unless_all_skipped(
            job.run([bash or "/bin/sh", *pipefail, "-c", "--", script], self.target.text)
        )


class InvokeCheck:
    def __init__(self, target: Target, launcher: Launcher) -> None:
        self.target = target
        self._launcher = launcher

    def run(self, job: Job, files: Sequence[str], *, fresh: bool) -> Finish:
        # A dry invoke reports success for commands that it never ran.
        job = replace(job, env={**job.env, "INVOKE_RUN_DRY": "0"})
        output = self._launcher.run([self.target.name, *self.target.arguments], job, self.target.text)
        if not output.passed and _INV_USAGE.search(output.stderr):
            cure = "Pick a task from `inv --list` for --check inv:TASK, with the arguments that it needs."
            return output, Obstacle("check_rubric", output.last_error, cure)
        return _unless_all_skipped(output)


class NoxCheck:
    def __init__(self, target: Target, launcher: Launcher) -> None:
        self.target = target
        self._launcher = launcher
        self._installation: Installation | None = None
        self._installed_in_part = False
        self._worth_skipping = not target.options  # They may move the noxfile or the environments.

    def run(self, job: Job, files: Sequence[str], *, fresh: bool) -> Finish:
        noxfile, installed = self._launcher.file, self._installation
        # A chosen run never gets to an install that follows the tests.
        may_skip = not fresh and (job.is_partial or not self._installed_in_part)
        if (
            may_skip
            and installed
            and noxfile
            and noxfile.is_file()
            and installed.holds(job.cwd, files, noxfile)
        ):
            output, obstacle = self._nox(job, "-R")
            if output.timed_out or installed.ran_as_before(output.stderr, in_part=job.is_partial):
                return output, obstacle
            self._worth_skipping = False
        outdate_uv_builds(job.cwd, files)
        output, obstacle = self._nox(job, "--reuse-venv=never" if fresh else "--reuse-venv=yes")
        self._installation, self._installed_in_part = None, job.is_partial
        if noxfile and self._worth_skipping and not output.timed_out:
            self._installation = Installation.observe(job.cwd, files, noxfile, output.stderr)
        return output, obstacle

    def _nox(self, job: Job, reuse: str) -> Finish:
        target = self.target
        env = {"NOX_DOWNLOAD_PYTHON": "never", **job.env}
        env.pop("NOXPYTHON", None)  # It would narrow the session that the check names, or empty it.
        with tempfile.TemporaryDirectory(prefix="ambu-") as folder:
            report = Path(folder, "report.json")
            options = [reuse, "--error-on-missing-interpreters", "--non-interactive", "--no-color"]
            arguments = ["-s", target.name, *options, *target.options, "--report", str(report)]
            output = self._launcher.run(
                [*arguments, "--", *target.arguments], replace(job, env=env), target.text
            )
            try:
                sessions = json.loads(report.read_bytes())["sessions"]
            except (OSError, ValueError):
                sessions = []
        obstacle = _nox_obstacle(output, sessions)
        return replace(output, exit_code=output.exit_code or 1) if obstacle else output, obstacle


def _nox_obstacle(output: Output, sessions: list[dict[str, Any]]) -> Obstacle | None:
    """Nox exits 0 for a session that it skipped, so only its report can show a pass."""
    if not sessions and (output.passed or _NOX_USAGE.search(output.stderr)):
        evidence = "Nox ran no session." if output.passed else output.last_error.removeprefix("nox > ")
        return Obstacle("check_rubric", evidence, "Pick a session from `nox --list` for --check nox:SESSION.")
    if not output.passed and (missing := _NO_INTERPRETER.search(output.stderr)):
        idle = {found["session"] for found in _NO_INTERPRETER.finditer(output.stderr)}
        ran = [name for name in _NOX_STARTED.findall(output.stderr) if name not in idle]
        variant = shlex.quote(f"nox:{ran[-1] if ran else 'SESSION-VERSION'}")
        cure = f"Install Python {missing['python']}, or name a variant that can run: --check {variant}."
        return Obstacle("environment", missing[0], cure)
    for session in sessions:
        if session["result"] == "skipped":
            return _skipped((session["signatures"] or [session["name"]])[0], session.get("reason"))
    return None


def _unless_all_skipped(output: Output) -> Finish:
    """A command or task may start nox itself. With no report to read, its log has to do."""
    log = f"{output.stdout}\n{output.stderr}"
    if output.passed and (skipped := _NOX_SKIPPED.search(log)) and not _NOX_SUCCEEDED.search(log):
        return replace(output, exit_code=1), _skipped(skipped[1], skipped[2])
    return output, None


def _skipped(name: str, reason: str | None) -> Obstacle:
    return Obstacle(
        "environment",
        f"Nox skipped {name}, which is no pass: {reason or 'no reason given'}",
        f"Provide what {name} needs, or name only sessions that run here: --check nox:SESSION.",
    )
