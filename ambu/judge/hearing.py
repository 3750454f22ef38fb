"""One look at a tree: the runs of the check that it needs, and what may be objected to their result."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ambu.checks.runner import CheckRun
from ambu.checks.staleness import PROJECT_FILES
from ambu.judge import flakes, libraries
from ambu.judge.baseline import SLOW_SECONDS, without_known
from ambu.judge.belief import Belief
from ambu.judge.comparison import compare, with_trial
from ambu.judge.grounds import Grounds, Objection
from ambu.judge.shortcuts import find_shortcut
from ambu.judge.survey import survey
from ambu.judge.terms import Terms
from ambu.judge.testfiles import is_in_module
from ambu.judge.trials import Trials
from ambu.judge.verdict import Baseline, Verdict
from ambu.text import listed
from ambu.workspace.edits import paths_of
from ambu.workspace.workspace import Workspace


class Hearing:
    """`previous` is the verdict on the tree that the round began with."""

    def __init__(
        self, workspace: Workspace, baseline: Baseline, terms: Terms, previous: Verdict, trials: Trials
    ) -> None:
        self._workspace, self._baseline, self._terms = workspace, baseline, terms
        self._previous, self._trials = previous, trials
        self.changes = survey(terms, workspace, baseline)

    def hold(
        self, edited_libraries: Callable[[], list[Path]], *, whole: bool
    ) -> tuple[Verdict, Objection | None]:
        workspace, previous = self._workspace, self._previous
        if self.changes.tampering:
            return previous, Objection(undo=self.changes.tampering)
        is_same = not (workspace.changed_since_check or paths_of(workspace.ledger.edits[previous.tree :]))
        if is_same and not whole and self._previous_stands():
            return replace(previous, flaky=()), None
        endangered = {path: workspace.version_of(path) for path in self.changes.endangered}
        verdict, run = self._check(whole=whole, is_same=is_same)
        if rewritten := [
            path for path, version in endangered.items() if workspace.version_of(path) != version
        ]:
            workspace.put({path: endangered[path] for path in rewritten})
            return verdict, Objection(refusal=f"the source rewrote {rewritten[0]} while it ran")
        if self.changes.tampering:  # What looked like the check's own output has turned out not to be.
            return verdict, Objection(undo=self.changes.tampering)
        excused = self._known | {*verdict.flaky} | run.outcomes.failed
        grounds = Grounds(self.changes, self._baseline, run, self._trials, excused)
        objection = self._objection(verdict, grounds)
        if verdict.accepted and not objection:
            objection = self._to_libraries(edited_libraries())
        if objection and not objection.review:
            return verdict, objection
        return replace(verdict, proved_by=self._proof(verdict, grounds)), objection

    @property
    def _known(self) -> frozenset[str]:
        return self._terms.may_fail(self._baseline.outcomes.failed)

    def _previous_stands(self) -> bool:
        previous = self._previous
        if previous.accepted or previous.refusal:
            return True
        if self._workspace.ran_command_since_check:  # It may have installed a package or started a server.
            return False
        # A failure that could not be confirmed alone may be a flake, and a quick check can show that.
        return self._baseline.seconds > SLOW_SECONDS or self._terms.checker.can_choose(previous.failing)

    def _check(self, *, whole: bool, is_same: bool) -> tuple[Verdict, CheckRun]:
        workspace, changes, terms = self._workspace, self.changes, self._terms
        terms.checker.new_files = sorted((changes.now.files - changes.start.files) & changes.agents.keys())
        surveyed = workspace.mark, {*workspace.check_outputs}, self._baseline
        is_worth_choosing = not whole and (is_same or self._baseline.is_slow)
        chosen = self._failing_first() if is_worth_choosing else None
        settled = flakes.Settled(chosen) if chosen else self._whole()
        self._try_on_the_start(settled.run)
        if workspace.changed_since_check or surveyed != (
            workspace.mark,
            workspace.check_outputs,
            self._baseline,
        ):
            changes = self.changes = survey(terms, workspace, self._baseline)
        rest = without_known(terms, settled.run, self._known)
        verdict = replace(
            compare(self._baseline, rest, self._known, self._previous if chosen else None),
            flaky=tuple(sorted(settled.flaky)),
            only_in_the_suite=tuple(sorted(settled.only_in_the_suite)),
            is_changed=bool(changes.work),
            differs=changes.matter,
            changed_tests=tuple(path for path in changes.edited_tests if path in changes.agents),
        )
        return verdict, settled.run

    def _failing_first(self) -> CheckRun | None:
        """A run of the tests that were failing, if they still fail and nothing else was wrong."""
        previous, start = self._previous, self._baseline.outcomes
        only_tests_failed = (
            bool(previous.failure and previous.failure.runs_tests) and not self._terms.checker.artifacts
        )
        # Where the goal is a feature, an old failure says nothing of it. Its new tests do.
        is_feature = not self._terms.is_about_the_check and self.changes.new_test_count
        if (
            not only_tests_failed
            or not start.findings.isdisjoint(previous.failing)
            or previous.only_in_the_suite
        ):
            return None
        if is_feature and previous.failing == previous.old:
            return None
        tests = (self._baseline.failed_tests | set(previous.failing)) - self._known
        run = self._trials.chosen(tests, "that had failed, before the whole check")
        return run if run and run.failure and run.outcomes.failed else None

    def _whole(self) -> flakes.Settled:
        workspace, trials, start = self._workspace, self._trials, self._baseline.outcomes
        edited, mark = paths_of(workspace.ledger.edits[self._previous.tree :]), workspace.mark
        # A reused environment keeps a package that was installed by hand, or is no longer asked for.
        fresh = trials.checker.reuses_environments and (
            any(path.endswith(PROJECT_FILES) or "requirements" in path for path in edited)
            or libraries.touched_nox(workspace.root, workspace.command_since_check_at)
        )
        run = trials.whole("since those tests now pass" if trials.ran_chosen else "", fresh=fresh)
        if run.failure and workspace.mark > mark:
            run = trials.whole("since it mended files itself")
        # A test that did not exist or could not be loaded before has no past to be flaky against.
        uncovered = run.outcomes.failed - start.passed - start.unrun if start.names_all else frozenset()
        return flakes.settle(trials, run, start.failed | uncovered | set(self._previous.failing))

    def _try_on_the_start(self, run: CheckRun) -> None:
        """A failure or skip that round 0 did not run, or that the user's edits since may explain."""
        baseline, start, now = self._baseline, self._baseline.outcomes, run.outcomes
        unsure = start.unrun if baseline.is_partial else frozenset()
        if self._workspace.has_other_changes:
            unsure |= start.passed | (baseline.failed_tests - now.failed)
        gone = unsure - now.passed - now.unrun if now.names_all and now.complete else frozenset()
        tests, originals = (
            (unsure & (now.failed | now.skipped)) | gone,
            self.changes.originals(self.changes.paths),
        )
        if trial := self._trials.chosen(tests, "on the starting tree, to compare", originals):
            self._baseline = with_trial(baseline, tests, trial.outcomes)

    def _objection(self, verdict: Verdict, grounds: Grounds) -> Objection | None:
        if not (verdict.accepted or verdict.fixed):
            return None
        if shortcut := find_shortcut(self.changes, self._baseline, grounds.run.outcomes):
            return Objection(refusal=shortcut)
        if verdict.accepted:
            return Belief(self.changes, self._baseline, grounds.run, self._trials, self._known).objection(
                grounds
            )
        # Progress is kept when the run halts, so it must be real too.
        return grounds.of_the_tests(None)[0] if self.changes.edited_tests else None

    def _to_libraries(self, files: list[Path]) -> Objection | None:
        """Those that no tool of the agent's named, so that there is no original to put back."""
        root, restored = self._workspace.root, {edit.path for edit in self._workspace.ledger.edits}
        paths = (str(file.relative_to(root) if file.is_relative_to(root) else file) for file in files)
        if not (
            edited := [p for p in paths if p not in restored and not self.changes.protection.is_exempt(p)]
        ):
            return None
        return Objection(
            review=f"An installed library was edited by hand during the run: {listed(edited, 3)}. "
            "The pass may rest on that. Reinstall it, and run the check again."
        )

    def _proof(self, verdict: Verdict, grounds: Grounds) -> tuple[str, ...]:
        proved = set(verdict.fixed) - self._baseline.outcomes.findings if verdict.differs else set()
        if not self._terms.is_about_the_check and not verdict.harms and verdict.failing == verdict.old:
            proved |= grounds.proof()
        if (now := grounds.run.outcomes).names_all:  # A module that could not be loaded stands for its tests.
            proved = {test for test in now.passed if test in proved or is_in_module(test, proved)}
        return tuple(sorted(proved))
