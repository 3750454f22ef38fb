"""Leave the right files in the workspace, commit if asked, and say what happened."""

import shlex
from contextlib import suppress
from dataclasses import replace

from ambu.errors import AmbuError
from ambu.loop.advice import next_step, remarks
from ambu.loop.briefing import tried
from ambu.loop.decide import Ending
from ambu.loop.outcome import result_of
from ambu.loop.plan import Plan
from ambu.loop.rounds import Loop
from ambu.records.recorder import Recorder
from ambu.result import Result
from ambu.runs.commit_message import commit_message
from ambu.text import listed, short_id
from ambu.workspace import git
from ambu.workspace.committing import NotCommitted, commit
from ambu.workspace.edits import backwards, paths_of
from ambu.workspace.head import WorkspaceChanged, branch_of
from ambu.workspace.workspace import Workspace


def conclude(
    plan: Plan,
    loop: Loop,
    recorder: Recorder,
    notes: list[str],
    ending: Ending,
    *,
    exit_code: int | None = None,
) -> Result:
    workspace, task_id, notes = loop.workspace, recorder.folder.path.name, list(notes)
    shared: list[str] = []
    if workspace:
        try:
            loop.undo_tampering()
            if ending.keep != loop.history.rounds[-1].number or loop.history.rounds[-1].verdict:
                shared = workspace.go_back(
                    0 if ending.keep is None else loop.history.rounds[ending.keep].tree
                )
            if ending.status != "completed":
                workspace.note_the_end()
        except (AmbuError, WorkspaceChanged) as error:
            ending = replace(ending, keep=loop.history.rounds[-1].number)
            notes += [] if ending.reason == "workspace_changed" else [f"The last round's edits stay. {error}"]
    result = result_of(plan, loop.history, ending)
    if told := " ".join(remarks(plan, loop.history, ending)):
        result.detail = f"{result.detail}{chr(10) if chr(10) in result.detail else ' '}{told}".strip()
    if workspace:
        # A resumed run that finishes the work answers for all of it, as its commit would.
        is_finished = ending.status == "completed" or ending.reason == "needs_review"
        is_whole = is_finished and not workspace.ledger.in_copy
        result = with_workspace(result, workspace, shared, with_inherited=is_whole)
    has_changes = bool(result.changed_files or (workspace and workspace.ledger.inherited))
    result.notes = [*notes, *result.notes]
    result.next_step = next_step(plan, loop.history, ending, task_id, has_changes=has_changes)
    result.exit_code = result.exit_code if exit_code is None else exit_code
    if workspace and plan.settings.commit and not plan.settings.worktree:
        result = committed(result, plan, loop)
    return recorder.close(result)


def with_workspace(
    result: Result, workspace: Workspace, shared: list[str], *, with_inherited: bool = False
) -> Result:
    """`shared` are the files that were not put back because the user edited them too."""
    with suppress(AmbuError):
        workspace.close(with_inherited=with_inherited)
    ledger, run = workspace.ledger, short_id(workspace.files.label)
    doubtful = [] if ledger.in_copy else workspace.in_doubt()
    notes = [*workspace.head_moves, *ledger.package_changes]
    if shared:
        notes.append(
            f"Not put back, because you edited them during the run: {listed(shared)}. "
            f"`agentctl undo {run}` takes out the agent's lines and keeps yours."
        )
    if doubtful:
        notes.append(
            f"Left alone: {listed(doubtful)}, changed while a command of the agent's ran, by its hand or by "
            f"yours. `agentctl diff {run} --all` shows how, and `agentctl undo {run} --all` undoes it."
        )
    if unnamed := workspace.put_back_unnamed():
        notes.append(
            f"Put back with the agent's edits: what changed in {listed(unnamed)} while its commands ran. "
            f"If you saved there, `agentctl diff {run} --all --ignored` has your lines."
        )
    if not ledger.in_copy and (bulky := workspace.changed_without_a_copy()):
        notes.append(f"Changed during the run, and too large for Ambu to have a copy: {listed(bulky)}")
    changed = paths_of(ledger.left or ())
    return replace(result, changed_files=changed, left_alone=sorted({*shared, *doubtful}), notes=notes)


def committed(result: Result, plan: Plan, loop: Loop) -> Result:
    """The check passed whether or not the commit can be made, so the exit code stays."""
    workspace = loop.workspace
    assert workspace
    if result.status != "completed" or result.halt_reason in ("already_passing", "passed_without_changes"):
        return result
    try:
        planned, entangled = workspace.work()
        if entangled:
            raise NotCommitted(f"in {listed(entangled)}, the run's lines cannot be told from yours.")
        _require_a_pass_without_the_doubtful(workspace, loop, result)
        attempts = (
            each.round.attempt for each in tried(loop.history, result.kept_round or 0, "") if each.is_in_place
        )
        cause = " ".join(dict.fromkeys(each.answer for each in attempts if each)) or result.answer
        message = plan.redactor()(commit_message(result, plan, [edit.path for edit in planned], cause))
        made = commit(workspace.files, backwards(planned), message)
    except (NotCommitted, WorkspaceChanged) as reason:
        return replace(result, detail=f"{result.detail} Nothing was committed: {reason}".strip())
    step = f"Committed as {made[:8]}. Review it with `git show {made[:8]}`"
    branch, remotes = branch_of(workspace.root), (git.ask_line(workspace.root, "remote") or "").split()
    push = ["git", "push"]
    if branch and remotes and not git.ask_line(workspace.root, "rev-parse", "-q", "--verify", "@{upstream}"):
        push += ["-u", "origin" if "origin" in remotes else remotes[0], branch]
    return replace(
        result, commit=made, next_step=f"{step}, then `{shlex.join(push)}`." if remotes else f"{step}."
    )


def _require_a_pass_without_the_doubtful(workspace: Workspace, loop: Loop, result: Result) -> None:
    """A generator that the agent ran names no target, so its output would be missing from the commit."""
    edits = workspace.work(with_doubt=True).edits
    doubtful = {e.path: e.new for e in edits if e.path in result.left_alone and not e.ignored}
    if doubtful:
        why = f"without {listed(sorted(doubtful), 3)}, which the commit would leave out"
        run = loop.terms.trials(workspace).chosen_or_whole(result.proved_by, why, doubtful)
        if run.failure and not (run.outcomes.failed and run.outcomes.failed <= set(result.known_failures)):
            raise NotCommitted(
                f"the pass also needs {listed(sorted(doubtful))}, which may hold edits of yours."
            )
