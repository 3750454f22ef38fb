"""What a run's verdict adds in words: what else happened, and the command that helps next."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

import regex

from ambu.loop.decide import GAP_REASONS, STUCK, Ending
from ambu.loop.history import History
from ambu.loop.plan import Plan
from ambu.paths import project_folders_up
from ambu.text import counted, listed, short_id

MOST_NAMED = 8
_RAISED = {"--max-steps": "max_steps", "--max-tokens": "max_tokens", "--max-cost": "max_cost"}
_RAISED |= {"--timeout": "timeout", "--inactivity-timeout": "inactivity_timeout", "--max-wait": "max_wait"}
_HINT = "--hint 'Look for another cause than the one that was tried'"


def remarks(plan: Plan, history: History, ending: Ending) -> Iterator[str]:
    first = history.rounds[0].verdict
    kept = history.verdict_on(ending.keep or 0)
    if not (first and kept):
        return
    if kept.failing_count and first.failing_count > kept.failing_count:
        yield f"Failures went from {first.failing_count:,} to {kept.failing_count:,}."
    if mended := [test for test in kept.fixed if test in first.known]:
        yield f"No longer failing, so --known-failure can go: {listed(mended, 5)}."
    if ending.status == "completed" and plan.station.writes and kept.is_changed:
        if not history.attempts:
            yield "No model was needed." + ("" if first.fixed else " The check mended files itself.")
        elif first.accepted and not kept.proved_by:
            yield "No test shows the change: the check passed without it too."


def next_step(plan: Plan, history: History, ending: Ending, task_id: str, *, has_changes: bool) -> str | None:
    """Each one holds a command that can be pasted."""
    run, latest = short_id(task_id), history.rounds[-1]
    resume, verdict, cut = f"agentctl resume {run}", latest.verdict, latest.attempt and latest.attempt.cut
    if ending.status == "completed":
        if ending.reason == "passed_without_changes":
            return f"Look for the cause of the flake in `agentctl logs {run} --round 0`."
        if plan.settings.worktree and has_changes:
            return f"Read it with `agentctl diff {run}`; `agentctl accept {run}` puts it in your tree."
        return (
            f"Review it with `agentctl diff {run}`; `agentctl undo {run}` takes it back."
            if has_changes
            else None
        )
    if wider := _wider_workspace(plan, history):
        return wider
    if ending.reason in GAP_REASONS.values() and verdict and verdict.failure and not cut:
        flag = _raised(plan, verdict.failure.next_step)
        step = (
            f"{verdict.failure.next_step} Then `{resume}{flag}`, or add --force to dispatch anyway.".strip()
        )
        if verdict.old and verdict.is_complete and not history.rules.needs_only_a_pass:
            step += f" If what fails now may stay red: `{resume} --known-failure '*'`."
        return step
    kept = history.verdict_on(ending.keep or 0)
    if (
        kept
        and kept.old
        and kept.failing == kept.old
        and kept.is_complete
        and kept.is_changed
        and ending.keep
    ):
        globs = [*plan.settings.known_failure, *kept.old] if len(kept.old) <= MOST_NAMED else ["*"]
        flags = " ".join(f"--known-failure {shlex.quote(glob)}" for glob in globs)
        already = f"What still fails ({counted(len(kept.old), 'test')}) failed before the run too."
        # A repair that has mended some of the failures was most likely meant to mend the rest.
        if not (history.rules.needs_only_a_pass or (history.rules.repairs and kept.fixed)):
            return f"{already} If that may stay so: `{resume} {flags}`. To go on with it: `{resume}`."
        if ending.reason in STUCK:
            return f"{_when_stuck(run)} If the rest may stay red: `{resume} {flags}`."
    if cut and ending.reason == cut.reason:
        return f"{cut.next_step} {_after_cut(plan, ending, resume)}".strip()
    match ending.reason:
        case "needs_review":
            keep = f"Read `agentctl diff {run}`. If it is right, `agentctl accept {run}`"
            return f"{keep}." if plan.settings.worktree else f"{keep}; if not, `agentctl undo {run}`."
        case "workspace_changed":
            return (
                f"`agentctl diff {run} --all` prints the agent's work, and `{resume}` goes on from it here."
            )
        case "check_tampered":
            # An idle round repeats the refusal of the one before, but has no diff to read.
            doubted = [r for r in history.rounds if r.undone or (r.verdict and r.verdict.refusal)]
            number = max(
                doubted, key=lambda r: (bool(r.undone or (r.attempt and r.attempt.changed)), r.number)
            ).number
            undone = sorted({path for each in history.rounds for path in each.undone})
            flags = " ".join(f"--allow-edit {shlex.quote(path)}" for path in undone)
            allow = f", or let it go on: `{resume} {flags}`" if flags else ""
            return (
                f"If the agent was right (`agentctl diff {run} --round {number} --all`), overrule this with "
                f"`agentctl accept {run} --round {number}`{allow}. If not, "
                f"`{resume} --hint 'Mend the cause in the source, for every input'`."
            )
        case "read_only":
            return f"To have it repaired: `{resume} --agent fixer`."
        case "max_rounds":
            return f"For more rounds, from where it got furthest: `{resume}`."
        case "budget":
            return _after_cut(plan, ending, resume)
        case "no_changes":
            return (
                f"Read its answer, then say more exactly what should change: `{resume} --hint "
                "'Change the code'`."
            )
        case "agent_gave_up":
            return f"Remove the obstacle that the agent names, then `{resume}`; add --hint to answer it."
        case reason if reason in STUCK:
            return _when_stuck(run)
    return f"`{resume}` goes on from where it stopped."


def _when_stuck(run: str) -> str:
    return (
        f"Read `agentctl show {run}`, then give it a hint of your own, or a stronger "
        f"--model: `agentctl resume {run} {_HINT}`."
    )


def _after_cut(plan: Plan, ending: Ending, resume: str) -> str:
    if flag := _raised(plan, ending.detail):
        return f"To go on with a higher limit: `{resume}{flag}`."
    if ending.reason == "agent_error":
        return f"`agentctl doctor` checks the model and its login. Then `{resume}`, with --model for another."
    return (
        f"When the provider is back: `{resume}`."
        if ending.reason == "transient"
        else f"To go on: `{resume}`."
    )


def _raised(plan: Plan, text: str) -> str:
    """The limit that the text names, made generous."""
    for flag, name in (_RAISED | {"--check-timeout": "check_timeout"}).items():
        if regex.search(rf"(?<![\w-]){flag}\b", text) and (value := getattr(plan.settings, name)):
            return f" {flag} {value * (10 if name == 'check_timeout' else 2):.10g}"
    return ""


def _wider_workspace(plan: Plan, history: History) -> str | None:
    """When the agent was kept from a sibling package of a monorepo."""
    root = plan.settings.root
    top = project_folders_up(root)[-1]
    refused = (d.command for made in history.attempts for d in made.denied if d.capability == "global_config")
    words = (word for command in refused for word in (*command.split(), command.partition(" ")[2]))
    places = (Path(os.path.normpath(root / word.strip("'\""))) for word in words)
    if not any(place.is_relative_to(top) and not place.is_relative_to(root) for place in places):
        return None
    folder = shlex.quote(str(root.relative_to(top)))
    checks = [word for target in plan.targets for word in ("--check", f"cd {folder} && {target.command}")]
    command = shlex.join(["agentctl", "do", "--agent", plan.station.name, "--workspace", str(top), *checks])
    return (
        f"The agent wanted to edit a file outside the workspace. To let it: `{command} -- "
        f"{shlex.quote(plan.goal[:2000])}`."
    )
