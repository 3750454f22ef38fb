"""Go on from the round in which an earlier run got furthest."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from ambu import events
from ambu.configuration import load_settings
from ambu.errors import AmbuError
from ambu.guard.redaction import MARK
from ambu.judge.verdict import Verdict
from ambu.loop.briefing import Tried, tried
from ambu.loop.decide import furthest_round
from ambu.loop.history import Round
from ambu.loop.plan import Plan, make_plan
from ambu.loop.rounds import Loop
from ambu.records.changes import StoredWork
from ambu.records.reading import Run, read_baseline, read_run
from ambu.settings import Settings
from ambu.text import short_id
from ambu.workspace.copies import Copy
from ambu.workspace.edits import Edit, backwards, joined, own, paths_of
from ambu.workspace.files import Files, name_some
from ambu.workspace.store import Store
from ambu.workspace.workspace import Workspace

# These belong to one command line, and an approval to one prompt.
_NOT_INHERITED = {"approve", "json", "events", "dry_run", "memory_preview", "verbose", "workspace"}


def plan_from(run: Run, flags: Mapping[str, object], hint: str = "") -> Plan:
    """The run's goal, check and settings, under the flags."""
    if run.summary.status == "running":
        raise AmbuError(
            f"Run {run.id} is still running. Wait for it, or `agentctl cancel {short_id(run.id)}`."
        )
    inherited = {setting.name for setting in fields(Settings)} - _NOT_INHERITED
    stored = {key: value for key, value in run.record.settings.items() if key in inherited}
    stored["agent"] = run.summary.agent
    if run.record.format == 1 and stored.get("check_timeout") == 300:  # Its default, not the user's choice
        del stored["check_timeout"]
    if not (run.summary.check or run.summary.eval_artifacts):  # `agentctl run` ignored those in ambu.toml.
        stored |= {"check": (), "eval_artifact": ()}
    if hidden := [key for key, value in stored.items() if MARK in str(value) and key not in flags]:
        if "check" in hidden:
            raise AmbuError(
                f"The check of run {run.id} holds a secret, which was not stored. Pass --check again."
            )
        stored = {key: value for key, value in stored.items() if key not in hidden}
    settings = load_settings({**flags, "workspace": run.root}, resumed=stored)
    plan = make_plan("do", [run.record.goal], settings, hint=hint)
    reason = f"Resuming {run.id} with the {plan.station.name}."
    return replace(plan, resumed_from=run.id, routing=replace(plan.routing, reason=reason))


def plan_to_resume(run: Run, flags: Mapping[str, object], hint: str) -> Plan:
    summary = run.summary
    # After an oracle's answer, `--agent fixer` has it carried out.
    if summary.status == "completed" and not (summary.autonomy == "read_only" and "agent" in flags):
        raise AmbuError(
            f"Run {run.id} completed, so there is nothing to resume. Start a new run with `agentctl do`."
        )
    return plan_from(run, flags, hint)


class Handover(NamedTuple):
    in_tree: list[Edit]  # The run's work that the tree holds now
    wanted: list[Edit]  # What takes the tree from there to how it was at the mark


def handover(run: Run, mark: int, files: Files) -> Handover:
    ledger = StoredWork(run).ledger
    in_tree = joined([*ledger.inherited, *(() if ledger.in_copy else (*own(ledger.edits), *ledger.undo))])
    # A `git stash`, or the undoing of an `accept`, leaves no trace in this run's ledger.
    planned, collisions = files.replay(in_tree)
    if in_tree and not collisions and paths_of(planned) == paths_of(in_tree):
        return Handover([], joined([*ledger.inherited, *own(ledger.edits[:mark])]))
    if ledger.in_copy and ledger.left is None:  # Killed before it recorded what it left.
        return Handover(in_tree, joined(own(ledger.edits[:mark])))
    return Handover(in_tree, joined(backwards([*own(ledger.edits[mark:]), *ledger.undo])))


def inherit(workspace: Workspace, run: Run, mark: int) -> None:
    """Bring the run's work into this workspace, as work that is still to be judged."""
    workspace.ledger.inherited, wanted = handover(run, mark, workspace.files)
    # The old run may be pruned first.
    blobs = {entry.blob for e in (*workspace.ledger.inherited, *wanted) for entry in (e.old, e.new) if entry}
    with workspace.files.store.writing() as writer:
        writer.hold(workspace.files.label, blobs)
    refuse_collisions(run, workspace.bring(wanted))


def refuse_collisions(run: Run, paths: list[str]) -> None:
    if paths:
        raise AmbuError(
            f"Nothing was changed: your edits to {name_some(paths)} collide with the work of run {run.id}. "
            f"Set them aside, or merge by hand from `agentctl diff {short_id(run.id)} --all`."
        )


@dataclass(frozen=True)
class Resumption:
    run: Run
    number: int  # The round to go on from
    mark: int

    @property
    def tried(self) -> list[Tried]:
        return tried(self.run.record.history, self.number, "The earlier run's round")

    @property
    def is_finished(self) -> bool:
        """Whether the agent had called its work done, and only the check stood in the way."""
        each = self.run.round(self.number)
        made, verdict = each.attempt, each.verdict
        return bool(made and verdict and verdict.is_changed and not (made.cut or made.reason_for_giving_up))

    def begin(self, loop: Loop, plan: Plan) -> None:
        """Bring the work back, and give the loop its round 0."""
        run, workspace = self.run, loop.workspace
        if workspace:
            inherit(workspace, run, self.mark)
        if not loop.check:
            return
        baseline, verdict = read_baseline(run.folder), run.record.history.verdict_on(self.number)
        # A missing package may have been installed since, and no snapshot would show that.
        failed_in_the_code = all(
            not each.failure or each.failure.gap == "execution" for each in (baseline, verdict) if each
        )
        if not workspace:
            loop.check_the_start()
        elif not (
            baseline and verdict and failed_in_the_code and self._has_same(plan, "check", "eval_artifact")
        ):
            self._judge_afresh(loop, workspace)
        elif self._still_holds(verdict, plan, workspace):
            loop.adopt(baseline)
            loop.listener.emit(events.Notice("The tree is as it was left, so round 0 is not checked again."))
            loop.store(Round(0, None, replace(verdict, tree=workspace.mark, undone={}, flaky=(), seconds=0)))
        elif paths_of([*workspace.ledger.inherited, *workspace.ledger.edits]):
            loop.adopt(baseline)
            workspace.has_other_changes = not self._is_as_left(workspace)
            loop.check_resumed(verdict)
        else:
            loop.check_the_start()

    def _still_holds(self, verdict: Verdict, plan: Plan, workspace: Workspace) -> bool:
        """Whether the old verdict can be round 0. Never one that would end the run as a pass unchecked."""
        each = self.run.round(self.number)
        was_judged = each.verdict or (each.attempt and self.mark == each.attempt.start)
        has_same_terms = self._has_same(plan, "known_failure", "allow_edit", "protect")
        is_open = verdict.failure or not verdict.is_changed
        return bool(was_judged and is_open and has_same_terms and self._is_as_left(workspace))

    def _is_as_left(self, workspace: Workspace) -> bool:
        end, start = self.run.ledger.end, workspace.ledger.start
        return bool(end and start and not self.run.ledger.undo and not workspace.files.store.diff(end, start))

    def _has_same(self, plan: Plan, *names: str) -> bool:
        stored, redact = self.run.record.settings, plan.redactor()
        return all(
            list(stored.get(name, ())) == list(map(redact, getattr(plan.settings, name))) for name in names
        )

    def _judge_afresh(self, loop: Loop, workspace: Workspace) -> None:
        """With no baseline to go by, the check first runs on the tree without the work."""
        originals = {edit.path: edit.new for edit in workspace.work().edits}
        loop.check_the_start(originals=originals)
        if originals and (first := loop.history.rounds[0].verdict):
            loop.check_resumed(first)


def prepare(run: Run, copy: Copy | None) -> Resumption:
    """Refuses, before there is a record, if the user's edits collide with the run's."""
    run = read_run(run.folder)  # It may just have been settled.
    number = furthest_round(run.record.history)
    changes = StoredWork(run)
    mark = changes.end_of(number)
    files = Files(copy.root if copy else run.root, Store(run.root), run.id)
    refuse_collisions(run, files.replay(handover(run, mark, files).wanted).collisions)
    return Resumption(run, number, mark)
