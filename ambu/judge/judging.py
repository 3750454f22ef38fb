"""The verdict on a tree: undo what the agent may not change, run the check, and ask what the
result rests on."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ambu.failures.fingerprint import hashed
from ambu.failures.model import Failure
from ambu.judge import libraries
from ambu.judge.cases import cases_in, cases_of
from ambu.judge.changes import Changes
from ambu.judge.grounds import Objection
from ambu.judge.hearing import Hearing
from ambu.judge.protection import Undo
from ambu.judge.survey import survey
from ambu.judge.terms import Terms
from ambu.judge.trials import Trials
from ambu.judge.verdict import Baseline, Verdict
from ambu.text import listed
from ambu.workspace.workspace import Workspace

log = logging.getLogger(__name__)

_MOST_HEARINGS = 4
_ADVICE = (
    "A pass counts only when the existing tests run to their end and pass as they are, and the code is right "
    "for inputs that they do not try. Take that change back and fix the code that they test."
)


def undo_tampering(
    workspace: Workspace, baseline: Baseline, terms: Terms, previous: Verdict
) -> dict[str, str]:
    """Undo the agent's changes to what judges it, without running anything. Returns each file, and why."""
    if not (workspace.ledger.edits or workspace.ledger.inherited):
        return {}
    changes = survey(terms, workspace, _as_known_by(baseline, previous))
    return _undo(changes, changes.tampering)


def would_undo(
    workspace: Workspace, baseline: Baseline, terms: Terms, about_to_change: Iterable[str]
) -> list[str]:
    """The files in which a change of the agent's would be undone, as far as can be told without the check."""
    changes = survey(terms, workspace, baseline)
    protection, start = changes.protection, changes.start
    # After a red start, changed test data may turn out to be what mended the failure.
    data = [] if baseline.passed else [p for p in changes.edited_tests if not cases_in(p, start.text(p))]
    coming = [
        path
        for path in about_to_change
        if path in start.files and protection.is_judge(path, changes.now)
        if not cases_in(path, start.text(path)) or cases_of(baseline.failed_tests, path, start.text(path))
    ]
    return sorted({*changes.tampering, *coming, *(path for path in data if path in changes.agents)})


def judge(
    workspace: Workspace,
    baseline: Baseline,
    terms: Terms,
    previous: Verdict,
    trials: Trials,
    *,
    whole: bool = False,
) -> Verdict:
    """`previous` is the verdict on the tree that the round began with.
    `whole` rules out a run of chosen tests."""
    baseline = _as_known_by(baseline, previous)
    undone: dict[str, str] = {}
    with ThreadPoolExecutor(1) as pool:
        # Walking node_modules takes a second, which the check hides.
        since = workspace.first_command_at
        edited_libraries = (
            pool.submit(libraries.edited_by_hand, workspace.root, since).result if since else list
        )
        for _ in range(_MOST_HEARINGS):
            hearing = Hearing(workspace, baseline, terms, previous, trials)
            verdict, objection = hearing.hold(edited_libraries, whole=whole)
            made = _undo(hearing.changes, objection.undo) if objection else {}
            undone |= made
            # A save over a stand-in may have taken the fix out of the tree that was just judged.
            if not (workspace.lost_to_the_user() or made):
                break
    if objection and objection.undo:
        objection = Objection(refusal=f"it rests on changes to {listed(sorted(objection.undo))}")
    verdict = replace(verdict, tree=workspace.mark, seconds=round(trials.seconds, 2), undone=undone)
    if objection and objection.refusal:
        log.debug("The result is not believed: %s.", objection.refusal)
        return _refused(verdict, baseline, objection)
    return replace(verdict, review=objection.review) if objection and verdict.accepted else verdict


def _as_known_by(baseline: Baseline, previous: Verdict) -> Baseline:
    """With what earlier rounds found out about the starting tree."""
    start, failed, passed = baseline.outcomes, {*previous.old, *previous.fixed}, set(previous.broke)
    outcomes = replace(
        start,
        failed=start.failed | failed,
        passed=(start.passed | passed) - failed,
        unrun=start.unrun - failed - passed,
    )
    return replace(baseline, outcomes=outcomes)


def _undo(changes: Changes, rulings: dict[str, Undo]) -> dict[str, str]:
    workspace = changes.workspace
    versions = {
        path: workspace.files.add(undo.mended, edit.old) if undo.mended is not None else edit.new
        for path, undo in rulings.items()
        if (edit := changes.agents.get(path))
    }
    made = workspace.put(versions) if versions else []
    return {edit.path: rulings[edit.path].reason for edit in made}


def _refused(verdict: Verdict, baseline: Baseline, objection: Objection) -> Verdict:
    """What failed at the start still stands, so that such a round never ranks as progress."""
    assert objection.refusal
    lead = "The check exited 0, but" if verdict.accepted else "Fewer tests fail, but"
    sentence, shown = f"{lead} {objection.refusal}.", objection.failure or verdict.failure
    fingerprint = hashed(["refused", objection.refusal.partition(":")[0], shown.fingerprint if shown else ""])
    behind = shown or baseline.failure
    failure = Failure(
        fingerprint=fingerprint,
        shape=fingerprint,
        gap="execution",
        evidence=sentence,
        next_step="",
        digest="\n\n".join([f"{sentence} {_ADVICE}", *([behind.digest] if behind else [])]),
        headline=f"pass not accepted: {objection.refusal}",
        tests=behind.tests if behind else (),
        tools=behind.tools if behind else (),
        runs_tests=not baseline.outcomes.findings,
        stopped_early=True,
        sites=behind.sites if behind else (),
    )
    old = {*verdict.old, *verdict.fixed}
    failing = tuple(sorted({*verdict.failing, *old}))
    return replace(
        verdict,
        failure=failure,
        failing=failing,
        old=tuple(sorted(old)),
        fixed=(),
        gain=0,
        harms=True,
        refusal=objection.refusal,
    )
