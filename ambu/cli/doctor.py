"""`doctor`: try each part that a run needs, and name the cure for each that fails."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ambu.bridges.amb import find_server
from ambu.checks.conventions import in_inactive_environment
from ambu.checks.discovery import find_check, runnable_variant, unknown_name
from ambu.checks.targets import Target, parse_target
from ambu.cli.commands import Call, Exit
from ambu.configuration import load_settings
from ambu.errors import AmbuError
from ambu.guard.environment import require_git
from ambu.guard.redaction import Redactor
from ambu.loop.plan import Plan, make_plan
from ambu.opencode import driver as opencode
from ambu.opencode import installation
from ambu.opencode.installation import INSTALL_COMMAND, OLDEST_TESTED_VERSION, TESTED_VERSION
from ambu.opencode.reports import Cut
from ambu.paths import private_state
from ambu.shell.commands import simple_commands
from ambu.text import one_line, show, show_json

VERSION_SECONDS = 30
SET_CHECK = "agentctl init --check 'YOUR TEST COMMAND'"
INSTALLER = "brew install" if sys.platform == "darwin" else "sudo apt-get install"


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    fix: str | None = None


def examine(call: Call) -> Exit:
    findings = list(_findings(call))
    if call.flags.get("json"):
        show_json([asdict(finding) for finding in findings], indent=2)
    else:
        for finding in findings:
            show(f"{finding.name}: {'ok' if finding.ok else 'FAIL'}  {one_line(finding.detail, 400)}")
            if finding.fix:
                show(f"  {'hint' if finding.ok else 'fix'}: {finding.fix}")
    failed = [finding.name for finding in findings if not finding.ok]
    return Exit(1, f"doctor: {', '.join(failed)}") if failed else Exit()


def _findings(call: Call) -> Iterator[Finding]:
    program = _program("opencode", "opencode", INSTALL_COMMAND)
    tried = f"; tried with {OLDEST_TESTED_VERSION} to {TESTED_VERSION}"
    yield replace(program, detail=program.detail + tried)
    yield _program("ripgrep", "rg", f"{INSTALLER} ripgrep")
    yield _git()
    yield _tried("records", lambda: str(private_state("runs")), "export XDG_STATE_HOME=/a/writable/folder")
    try:
        settings = load_settings(call.flags, call.defaults)
        plan = make_plan("run", ["fixer", "Examine the set-up."], settings)
    except AmbuError as error:
        yield Finding("settings", False, str(error), "Correct it, then run `agentctl doctor` again")
        return
    yield Finding("settings", True, " ".join(plan.warnings) or f"valid for {settings.root}")
    if program.ok:
        yield _tried(
            "model", lambda: _model(plan), "opencode auth login; export AMBU_MODEL=PROVIDER/ID", plan
        )
    else:
        yield Finding("model", bool(plan.station.model), plan.station.model or "unknown", INSTALL_COMMAND)
    yield _check(plan)
    server = find_server(settings.memory_command, plan.opencode.table("mcp"), os.environ)
    yield Finding("memory", True, "run history" + (" and Agent Memory Bridge" if server else ""))


def _tried(name: str, probe: Callable[[], str], fix: str, plan: Plan | None = None) -> Finding:
    try:
        return Finding(name, True, probe())
    except AmbuError as error:
        redact = Redactor().including(plan.opencode.secrets() if plan else ())
        return Finding(name, False, redact(str(error)), fix)


def _program(name: str, command: str, fix: str) -> Finding:
    if not (path := installation.find(command)):
        return Finding(name, False, "not found", fix)
    try:
        output = subprocess.check_output(
            [path, "--version"],
            stdin=subprocess.DEVNULL,
            timeout=VERSION_SECONDS,
            text=True,
            errors="replace",
        )
    except (OSError, subprocess.SubprocessError):
        return Finding(name, False, f"{path} does not run", fix)
    return Finding(name, True, f"{output.strip().partition(chr(10))[0]} at {path}")


def _git() -> Finding:
    found = _program("git", "git", f"{INSTALLER} git")
    try:
        require_git()
    except AmbuError as error:
        return Finding("git", False, str(error), f"{INSTALLER} git") if found.ok else found
    return found


def _model(plan: Plan) -> str:
    """Start OpenCode as a run would, as far as the guard. Nothing is sent to the model."""
    with opencode.started(plan.station, plan.settings, plan.settings.root) as driver:
        model = driver.default_model()
        if isinstance(failure := driver.wait_until_ready(), Cut):
            raise AmbuError(failure.message)
    return f"{model}, and the guard loads; the key was not tried"


def _check(plan: Plan) -> Finding:
    """`run` needs no check, so having none is no failure."""
    root = plan.settings.root
    try:
        targets = [parse_target(text) for text in plan.settings.check or [find_check(root)]]
    except AmbuError as error:
        return Finding("check", not plan.settings.check, str(error), SET_CHECK)
    troubles = [trouble for target in targets if (trouble := _trouble(target, root))]
    sound = Finding("check", True, ", ".join(target.text for target in targets))
    return min(troubles, key=lambda trouble: trouble.ok, default=sound)


def _trouble(target: Target, root: Path) -> Finding | None:
    if problem := unknown_name(target, root):
        return Finding("check", False, problem, SET_CHECK)
    if variant := runnable_variant(target, root):
        detail = f"{target.text} needs a Python that is not on PATH, and a skipped session is no pass"
        return Finding("check", True, detail, _set_check(variant))
    commands = simple_commands(target.text) if target.kind == "shell" else []
    # Only a plain command: in a longer one, an earlier part may provide the program.
    if len(commands) != 1 or not target.text.startswith(program := commands[0][0]):
        return None
    found = (root / program).exists() if "/" in program else shutil.which(program) or program in ("exit", ":")
    if own := in_inactive_environment(program, root):
        detail = f"`{program}` is {found or 'not found'}, while the project has {own}"
        fix = _set_check(own + target.text.removeprefix(program))
        return Finding("check", bool(found), detail, f"Activate that environment, or run: {fix}")
    if not found:
        return Finding("check", False, f"{program} is not found", f"Install {program}, or run: {SET_CHECK}")
    return None


def _set_check(text: str) -> str:
    return f"agentctl init --check {shlex.quote(text)}"
