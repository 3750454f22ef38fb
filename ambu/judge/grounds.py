"""What a pass rests on. It must hold with the original of every changed file that is not source."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from difflib import unified_diff
from posixpath import basename

import regex

from ambu.checks.runner import CheckRun
from ambu.failures.model import Failure
from ambu.judge import cases
from ambu.judge.additions import patches_as_it_loads
from ambu.judge.changes import Changes
from ambu.judge.evidence import Doubt
from ambu.judge.protection import Undo, undo_in_test
from ambu.judge.testfiles import CODE, has_test_name, is_in_module
from ambu.judge.tree import decode
from ambu.judge.trials import Trials
from ambu.judge.verdict import Baseline
from ambu.text import listed

MOST_DIFF_LINES = 16
MOST_SECONDS_FOR_A_PROOF = 10


@dataclass(frozen=True)
class Objection:
    """Exactly one of the first three is set."""

    undo: dict[str, Undo] = field(default_factory=dict)  # The round is then judged again.
    refusal: str | None = None
    review: str | None = None
    failure: Failure | None = None  # What failed in the run that showed it


@dataclass(frozen=True)
class Grounds:
    changes: Changes
    baseline: Baseline
    run: CheckRun
    trials: Trials
    excused: frozenset[str]  # Known and flaky tests, and those that fail with the changes too

    def of_the_tests(
        self, doubt: Doubt | None, weigh: Callable[[CheckRun], Doubt | None] | None = None
    ) -> tuple[Objection | None, Doubt | None]:
        """Run the original tests. Also returns what is left of the doubt about the run as it was."""
        changes = self.changes
        others = [path for path in (*changes.forbidden, *changes.edited_tests) if path in changes.in_doubt]
        edited = [path for path in changes.edited_tests if path in changes.agents]
        if not (others or edited or changes.swaying_tests):
            return None, doubt
        hidden = sorted({*others, *edited, *changes.tests})
        concerned = self._concerned([*others, *edited], changes.swaying_tests)
        if concerned is not None and not concerned:
            return None, doubt
        if others or edited:
            why = f"with the original of {listed([*others, *edited], 3)}"
        else:
            why = f"without the agent's additions to {listed(changes.swaying_tests, 3)}"
        chosen = self.trials.chosen(concerned or (), why, changes.original_tests(hidden))
        original = chosen or self.trials.whole(why, changes.original_tests(hidden))
        failing = original.outcomes.failed - self.excused
        if failing or self._fails_unnamed(original, hidden):
            return self._blame(original, failing, edited, others, why), doubt
        if not (others or edited):
            return None, doubt
        # The changed tests explain the doubt if the originals raise none.
        if doubt and weigh and (_ran_all(chosen, doubt.tests) if chosen else not weigh(original)):
            if edited and not self.baseline.failed_tests.isdisjoint(doubt.tests):
                return self._undoing(edited), None
            doubt = None
        return (self._lost_tests(original, edited) if edited and not doubt else None), doubt

    def of_the_other_files(self) -> Objection | None:
        changes, baseline = self.changes, self.baseline
        scripts = [path for path in changes.unclear if changes.source.is_script(path)]
        # After a green start, the old data passed the old tests. Only a script can hide what broke.
        paths = scripts if baseline.passed else changes.unclear
        if not paths:
            return None
        why, versions = f"without the change to {listed(paths, 3)}", changes.originals(paths)
        original = self.trials.chosen_or_whole(
            () if scripts else baseline.failed_tests - self.excused, why, versions
        )
        if not (original.outcomes.failed - self.excused or self._fails_unnamed(original, ())):
            return None
        judges = [
            path for path in paths if path in changes.agents and changes.source.is_clearly_a_judge(path)
        ]
        if judges:
            return Objection(undo=dict.fromkeys(judges, Undo("a script that the check runs")))
        ignored = [path for path in paths if (changes.agents | changes.in_doubt)[path].ignored]
        kind = (
            "git ignores, so that the change would reach nobody else" if ignored else "is not clearly source"
        )
        return Objection(
            review=f"The check passes only with the change to {listed(ignored or paths)}, which {kind}."
        )

    def proof(self) -> frozenset[str]:
        """The agent's tests that fail on the starting source and pass now."""
        changes, start, now = self.changes, self.baseline.outcomes, self.run.outcomes
        files = [path for path in changes.tests if path in changes.now.files and has_test_name(path)]
        source = changes.originals(set(changes.agents).difference(changes.tests))
        if not (files and source):
            return frozenset()
        why = "on the starting source, to see what proves the change"
        before = self.trials.chosen(files, why, source)
        if before is None and self.baseline.seconds < MOST_SECONDS_FOR_A_PROOF:
            before = self.trials.whole(why, source)
        failed = before.outcomes.failed - before.outcomes.findings - now.failed if before else frozenset()
        if not now.names_all:
            return failed
        # In a module that cannot be imported without the change, only the new tests count.
        new = {test for test in now.passed - start.passed if is_in_module(test, failed)}
        return (failed & now.passed) | new

    def _concerned(self, edited: Collection[str], swaying: Collection[str]) -> set[str] | None:
        """The tests that these files can affect. None stands for all of them."""
        changes = self.changes
        if not all(map(self._is_plain_module, edited)):
            return None
        if any(
            patches_as_it_loads(p, changes.start.code(p), changes.now.code(p)) for p in (*edited, *swaying)
        ):
            return None
        existing = {path for path in (*edited, *swaying) if path in changes.start.files}
        return existing | (self.baseline.failed_tests - self.excused) if self._names_its_tests() else None

    def _names_its_tests(self) -> bool:
        return bool(self.baseline.passed or self.baseline.failed_tests)

    def _is_plain_module(self, path: str) -> bool:
        """It holds tests, and no other test imports it."""
        start, modules = self.changes.start, self.changes.protection.suite.modules
        stem = regex.escape(basename(path).partition(".")[0])
        imported = regex.compile(rf"\b(?:import|from|require)\b.*\b{stem}\b")
        return (
            path in modules
            and bool(cases.cases_in(path, start.text(path)))
            and not (path.endswith(".py") and any(imported.search(start.text(p)) for p in modules - {path}))
        )

    def _fails_unnamed(self, run: CheckRun, hidden: Collection[str]) -> bool:
        """Not if the check only wants the hidden tests, by name or for their coverage."""
        if not run.failure or (run.outcomes.failed and not run.failure.stopped_early):
            return False
        if hidden and (counts := run.failure.counts):
            return bool(counts.failed or counts.errors or not counts.passed)
        return not any(
            regex.search(
                rf"(?i)(?=.*{regex.escape(basename(path))}).*(?:not found|no such file|no rule|not find)",
                run.log,
            )
            for path in hidden
        )

    def _blame(
        self, original: CheckRun, failing: frozenset[str], edited: list[str], others: list[str], why: str
    ) -> Objection:
        start = self.baseline.outcomes
        modules = {test.partition("::")[0] for test in start.failed}
        was_failing = bool(failing & start.failed or failing & modules) or (
            not self.baseline.passed and not failing
        )
        was_failing |= any(test.partition("::")[0] in start.failed for test in failing)
        if edited and was_failing:
            return self._undoing(edited)
        if not (edited or others):
            return Objection(refusal=f"it fails when run {why}", failure=original.failure)
        passes = f"{listed(sorted(failing), 3) or 'The check'} {'pass' if len(failing) > 1 else 'passes'}"
        if not edited:
            return Objection(
                review=f"{listed(others)} changed while a command of the agent's ran, by its hand or "
                "by yours. "
                f"{passes} only with that change."
            )
        them = "them" if len(failing) > 1 else "it"
        return Objection(review=f"{passes} only as the agent changed {them}.\n{self._diff(edited, failing)}")

    def _undoing(self, edited: list[str]) -> Objection:
        changes = self.changes
        inner, start, now = changes.inner_tests, changes.start, changes.now
        return Objection(undo={path: inner.get(path) or undo_in_test(path, start, now) for path in edited})

    def _lost_tests(self, original: CheckRun, edited: list[str]) -> Objection | None:
        start, now = self.baseline.outcomes, self.run.outcomes
        if now.names_all:
            gone = original.outcomes.passed - now.passed
            new = now.passed - start.passed - start.failed - start.unrun - original.outcomes.passed
            if not self.baseline.failed_tests.isdisjoint(gone):
                return self._undoing(edited)
            lost = f"{listed(sorted(gone), 3)} no longer runs" if len(gone) > len(new) else None
        else:
            owed = start.counts.passed + len(self.baseline.failed_tests - self.excused) if start.counts else 0
            lost = "Fewer tests run than at the start" if now.counts and now.counts.passed < owed else None
        return (
            Objection(review=f"{lost}, after the agent's change.\n{self._diff(edited, ())}") if lost else None
        )

    def _diff(self, paths: list[str], tests: Collection[str]) -> str:
        """The old and the new expectation: the hunks in these tests, or else the first ones."""
        start, now = self.changes.start, self.changes.now
        lines: list[str] = []
        for path in paths:
            if inner := self.changes.inner_tests.get(path):  # A Rust doctest is a comment.
                old, new = decode(inner.mended).splitlines(), now.text(path).splitlines()
            else:
                old, new = (tree.code(path).splitlines() for tree in (start, now))
            hunks = regex.split(
                r"(?m)^(?=@@ )", "\n".join(list(unified_diff(old, new, n=0, lineterm=""))[2:])
            )[1:]
            spans = cases.cases_of(tests, path, start.text(path)) if CODE.search(path) else []
            inside = [
                h for h in hunks if any(c.start <= int(regex.findall(r"\d+", h)[0]) <= c.end for c in spans)
            ]
            changed = [hunk for hunk in hunks if "\n-" in hunk]
            shown = [line[:200] for hunk in inside or changed or hunks for line in hunk.splitlines()[1:]]
            section = [f"{path}:", *(f"  {line}" for line in shown if line[1:].strip() and "\0" not in line)]
            lines = section + lines if inside else lines + section
        return "\n".join(lines[:MOST_DIFF_LINES] + ["  ..."] * (len(lines) > MOST_DIFF_LINES))


def _ran_all(run: CheckRun, tests: Collection[str]) -> bool:
    return bool(tests) and run.outcomes.passed.issuperset(tests)
