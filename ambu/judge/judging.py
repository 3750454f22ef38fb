"""The verdict on a tree: undo what the agent may not change, run the check, and ask what the
result rests on."""

import logging
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from ambu.checks.runner import CheckRun
from ambu.checks.staleness import PROJECT_FILES
from ambu.failures.fingerprint import hashed
from ambu.failures.model import Failure
from ambu.judge import flakes, libraries
from ambu.judge.baseline import SLOW_SECONDS, without_known
from ambu.judge.belief import Belief
from ambu.judge.cases import cases_in, cases_of
from ambu.judge.changes import Changes
from ambu.judge.comparison import compare, with_trial
from ambu.judge.grounds import Grounds, Objection
from ambu.judge.protection import Undo
from ambu.judge.shortcuts import find_shortcut
from ambu.judge.suspicion import names_written
from ambu.judge.terms import Terms
from ambu.judge.trials import Trials
from ambu.judge.verdict import Baseline, Verdict
from ambu.text import listed
from ambu.workspace.edits import paths_of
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
    changes = terms.survey(workspace, baseline, _as_known_by(baseline, previous).failed_tests)
    return _undo(changes, changes.forbidden)


def would_undo(
    workspace: Workspace, baseline: Baseline, terms: Terms, about_to_change: Iterable[str]
) -> list[str]:
    """The files in which a change of the agent's would be undone, as far as can be told without the check."""
    changes = terms.survey(workspace, baseline, baseline.failed_tests)
    protection, start = changes.protection, changes.start
    # After a red start, changed test data may turn out to be what mended the failure.
    data = [] if baseline.passed else [p for p in changes.edited_tests if not cases_in(p, start.text(p))]
    coming = [
        path
        for path in about_to_change
        if path in start.files and protection.is_judge(path, changes.now)
        if not cases_in(path, start.text(path)) or cases_of(baseline.failed_tests, path, start.text(path))
    ]
    return sorted({*_forbidden(changes), *coming, *(path for path in data if path in changes.agents)})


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
        by_hand = pool.submit(libraries.edited_by_hand, workspace.root, since) if since else None
        for _ in range(_MOST_HEARINGS):
            verdict, objection, changes = _hear(
                workspace, baseline, terms, previous, trials, by_hand, whole=whole
            )
            if not (objection and objection.undo):
                break
            if not (made := _undo(changes, objection.undo)):
                break
            undone |= made
    if objection and objection.undo:
        objection = Objection(refusal=f"it rests on changes to {listed(sorted(objection.undo))}")
    verdict = replace(verdict, tree=workspace.mark, seconds=round(trials.seconds, 2), undone=undone)
    if objection and objection.refusal:
        log.debug("The result is not believed: %s.", objection.refusal)
        return _refused(verdict, baseline, objection)
    return replace(verdict, review=objection.review) if objection and verdict.accepted else verdict


def _hear(
    workspace: Workspace,
    baseline: Baseline,
    terms: Terms,
    previous: Verdict,
    trials: Trials,
    by_hand: Future[list[Path]] | None,
    *,
    whole: bool,
) -> tuple[Verdict, Objection | None, Changes]:
    changes = terms.survey(workspace, baseline, baseline.failed_tests)
    if forbidden := _forbidden(changes):
        return previous, Objection(undo=forbidden), changes
    known, surveyed = (
        terms.may_fail(baseline.outcomes.failed),
        (workspace.mark, {*workspace.check_outputs}, baseline),
    )
    is_same = not (
        whole or workspace.changed_since_check or paths_of(workspace.ledger.edits[previous.tree :])
    )
    if is_same and _stands(previous, workspace, terms, baseline):
        return replace(previous, flaky=()), None, changes
    terms.checker.new_files = [
        path for path in changes.now.files - changes.start.files if path in changes.agents
    ]
    endangered = {path: workspace.version_of(path) for path in _endangered(changes)}
    run = (
        None if whole else _failing_first(trials, baseline, terms, previous, changes, known, is_same=is_same)
    )
    is_chosen = run is not None
    settled = flakes.Settled(run) if run else _whole(workspace, baseline, previous, trials)
    run = settled.run
    baseline = _with_start_tried(baseline, run, workspace, changes, trials)
    known = terms.may_fail(baseline.outcomes.failed)
    if workspace.changed_since_check or surveyed != (workspace.mark, workspace.check_outputs, baseline):
        changes = terms.survey(workspace, baseline, baseline.failed_tests)
    verdict = replace(
        compare(baseline, without_known(terms, run, known), known, previous if is_chosen else None),
        flaky=tuple(sorted(settled.flaky)),
        only_in_the_suite=tuple(sorted(settled.only_in_the_suite)),
        is_changed=bool(changes.work),
        differs=changes.matter,
        changed_tests=tuple(path for path in changes.edited_tests if path in changes.agents),
    )
    if rewritten := [path for path, version in endangered.items() if workspace.version_of(path) != version]:
        workspace.put({path: endangered[path] for path in rewritten})
        return verdict, Objection(refusal=f"the source rewrote {rewritten[0]} while it ran"), changes
    if forbidden := _forbidden(changes):
        return verdict, Objection(undo=forbidden), changes
    grounds = Grounds(changes, baseline, run, trials, known | settled.flaky | run.outcomes.failed)
    objection = _objection(verdict, grounds, Belief(changes, baseline, run, trials, known), by_hand)
    if not (objection and not objection.review):
        proved = set(verdict.fixed) - baseline.outcomes.findings if verdict.differs else set()
        if not terms.is_about_the_check and not verdict.harms and verdict.failing == verdict.old:
            proved |= grounds.proof()
        verdict = replace(verdict, proved_by=tuple(sorted(_as_tests(proved, run))))
    if lost := workspace.lost_to_the_user():
        objection = Objection(
            refusal=f"{listed(lost)} was saved over while Ambu confirmed it, which lost the change"
        )
    return verdict, objection, changes


def _objection(
    verdict: Verdict, grounds: Grounds, belief: Belief, by_hand: Future[list[Path]] | None
) -> Objection | None:
    changes, baseline = grounds.changes, grounds.baseline
    if not (verdict.accepted or verdict.fixed):
        return None
    if shortcut := find_shortcut(changes, baseline, grounds.run.outcomes):
        return Objection(refusal=shortcut)
    if not verdict.accepted:  # Progress is kept when the run halts, so it must be real too.
        return grounds.of_the_tests(None)[0] if changes.edited_tests else None
    if objection := belief.objection(grounds):
        return objection
    root, restored = changes.workspace.root, {edit.path for edit in changes.workspace.ledger.edits}
    files = (
        [str(f.relative_to(root) if f.is_relative_to(root) else f) for f in by_hand.result()]
        if by_hand
        else []
    )
    if edited := [path for path in files if path not in restored and not changes.protection.is_exempt(path)]:
        return Objection(
            review=f"An installed library was edited by hand during the run: {listed(edited, 3)}. "
            "The pass may rest on that. Reinstall it, and run the check again."
        )
    return None


def _stands(previous: Verdict, workspace: Workspace, terms: Terms, baseline: Baseline) -> bool:
    """Whether a verdict still holds for a tree that has not changed."""
    if previous.accepted or previous.refusal:
        return True
    if workspace.ran_command_since_check:  # It may have installed a package or started a server.
        return False
    # A failure that could not be confirmed alone may be a flake, and a quick check can show that.
    return baseline.seconds > SLOW_SECONDS or terms.checker.can_choose(previous.failing)


def _failing_first(
    trials: Trials,
    baseline: Baseline,
    terms: Terms,
    previous: Verdict,
    changes: Changes,
    known: frozenset[str],
    *,
    is_same: bool,
) -> CheckRun | None:
    """A run of the tests that were failing, if that is worth making and they still fail."""
    tests = (baseline.failed_tests | set(previous.failing)) - known
    has_findings = bool(previous.failure and not previous.failure.runs_tests) or bool(terms.checker.artifacts)
    has_findings |= not baseline.outcomes.findings.isdisjoint(previous.failing)
    # Where the goal is a feature, an old failure says nothing of it. Its new tests do.
    shows_nothing = (
        not terms.is_about_the_check and changes.new_test_count and previous.failing == previous.old
    )
    if not (baseline.is_slow or is_same) or has_findings or previous.only_in_the_suite or shows_nothing:
        return None
    run = trials.chosen(tests, "that failed, before the whole check")
    return (
        run
        if run and run.failure and not run.outcomes.failed.isdisjoint({*previous.failing, *_new(run, tests)})
        else None
    )


def _new(run: CheckRun, tests: frozenset[str]) -> frozenset[str]:
    """What fails in a module that could not be loaded before, or is such a module now."""
    return run.outcomes.failed - tests


def _whole(workspace: Workspace, baseline: Baseline, previous: Verdict, trials: Trials) -> flakes.Settled:
    edits, mark = workspace.ledger.edits[previous.tree :], workspace.mark
    # A reused environment keeps a package that was installed by hand, or that the project no longer asks for.
    fresh = trials.checker.reuses_environments and (
        any(edit.path.endswith(PROJECT_FILES) or "requirements" in edit.path for edit in edits)
        or libraries.touched_nox(workspace.root, workspace.command_since_check_at)
    )
    run = trials.whole("since those tests now pass" if trials.ran_chosen else "", fresh=fresh)
    if run.failure and workspace.mark > mark:
        run = trials.whole("since it mended files itself")
    start = baseline.outcomes
    # A test that did not exist or could not be loaded before has no past to be flaky against.
    uncovered = run.outcomes.failed - start.passed - start.unrun if start.names_all else frozenset()
    return flakes.settle(trials, run, start.failed | uncovered | set(previous.failing))


def _with_start_tried(
    baseline: Baseline, run: CheckRun, workspace: Workspace, changes: Changes, trials: Trials
) -> Baseline:
    """Try on the starting tree what round 0 did not run, or what the user's edits since may explain."""
    start, now = baseline.outcomes, run.outcomes
    unsure = start.unrun if baseline.is_partial else frozenset()
    if workspace.has_other_changes:
        unsure |= start.passed | (baseline.failed_tests - now.failed)
    gone = unsure - now.passed - now.unrun if now.names_all and now.complete else frozenset()
    tests = (unsure & (now.failed | now.skipped)) | gone
    trial = trials.chosen(tests, "on the starting tree, to compare", changes.originals(changes.paths))
    return with_trial(baseline, tests, trial.outcomes) if trial else baseline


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


def _as_tests(proved: set[str], run: CheckRun) -> set[str]:
    """A module that could not be loaded stands for its tests."""
    if not run.outcomes.names_all:
        return proved
    return {test for test in run.outcomes.passed if test in proved or test.partition("::")[0] in proved}


def _forbidden(changes: Changes) -> dict[str, Undo]:
    return {path: undo for path, undo in changes.forbidden.items() if path in changes.agents}


def _endangered(changes: Changes) -> list[str]:
    """Judges that the source may now overwrite while the check runs."""
    named = (path for name in names_written(changes.sources) for path in changes.start.by_name.get(name, ()))
    return [
        path for path in named if path in changes.now.files and changes.protection.is_judge(path, changes.now)
    ]


def _undo(changes: Changes, rulings: dict[str, Undo]) -> dict[str, str]:
    workspace = changes.workspace
    versions = {
        path: changes.agents[path].new
        if undo.mended is None
        else workspace.files.add(undo.mended, changes.agents[path].old)
        for path, undo in rulings.items()
        if path in changes.agents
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
