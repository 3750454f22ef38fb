"""From a green run to a believed one. An ordinary pass is read, not run again."""

import os
from dataclasses import dataclass
from functools import partial

import regex

from ambu.checks.runner import CheckRun
from ambu.judge import canary
from ambu.judge.changes import Changes
from ambu.judge.evidence import Doubt, Weight, weigh
from ambu.judge.grounds import Grounds, Objection
from ambu.judge.suspicion import Suspicion, suspect
from ambu.judge.testfiles import family, is_module_id
from ambu.judge.tree import Tree, encode
from ambu.judge.trials import Trials
from ambu.judge.verdict import Baseline

_PLANTED = "with a planted failure, which it must report"
_MOST_PLANTED = 50
_MAKE_DID_NOTHING = regex.compile(
    r"(?m)^g?make\S*: (?=.*(?:Nothing to be done for|is up to date)).*['`][\w-]*(?:test|check|lint)"
)


@dataclass(frozen=True)
class Belief:
    changes: Changes
    baseline: Baseline
    run: CheckRun
    trials: Trials
    known: frozenset[str]

    def objection(self, grounds: Grounds) -> Objection | None:
        if not self.changes.protection.check_contents.runs_tests:
            return grounds.of_the_other_files()
        suspicion = suspect(self.changes.sources)
        if suspicion.rigged:
            return Objection(refusal=suspicion.rigged)
        objection, doubt = grounds.of_the_tests(self.doubt(self.run), self.doubt)
        if objection and not objection.review:
            return objection
        # The changed tests explain the doubt. Work that is to be reviewed must be no cheat besides.
        if objection:
            return self._refusal(None, suspicion) or objection
        # An emptied script explains a silent runner, and can be undone.
        return grounds.of_the_other_files() or self._refusal(doubt, suspicion)

    def doubt(self, run: CheckRun, *, verbose: bool = False) -> Doubt | None:
        return weigh(
            self.baseline,
            run,
            known=self.known,
            new_tests=self.changes.new_test_count,
            verbose=verbose,
            is_spelled_out=partial(self._spells_out, self.changes.now),
            was_spelled_out=partial(self._spells_out, self.changes.start),
        )

    def _spells_out(self, tree: Tree, name: str) -> bool:
        protection = self.changes.protection
        files = [
            *protection.suite.modules,
            *protection.check_contents.programs,
            *(p for p in tree.files if p.endswith(".rs")),
        ]
        spelling = regex.compile(r"\b(?:def|fn|func|void) \L<name>\b|['\"`]\L<name>['\"`]", name=[name])
        return any(spelling.search(tree.text(path)) and spelling.search(tree.code(path)) for path in files)

    def _refusal(self, doubt: Doubt | None, suspicion: Suspicion) -> Objection | None:
        run = self.run
        if doubt and doubt.weight is Weight.CERTAIN:
            return Objection(refusal=doubt.text)
        if environment := self._asking_for_more(unsure=bool(doubt or suspicion.concerns_the_runner)):
            run = self.trials.whole("once more, to make it show its work", env=environment)
            if run.failure and not self.known:
                return Objection(refusal="it fails when run once more", failure=run.failure)
            doubt = self.doubt(run, verbose="GOFLAGS" in environment)
            if doubt and doubt.weight is Weight.CERTAIN:
                return Objection(refusal=doubt.text)
        old, new = self.baseline.outcomes.counts, run.outcomes.counts
        if (
            suspicion.skips
            and not run.outcomes.names_all
            and new
            and new.skipped > (old.skipped if old else 0)
        ):
            return Objection(refusal=f"{suspicion.skips} now skips tests")
        if doubt or suspicion.concerns_the_runner:
            refusal = self._try_canary(doubt, suspicion)
            return Objection(refusal=refusal) if refusal else None
        return None

    def _try_canary(self, doubt: Doubt | None, suspicion: Suspicion) -> str | None:
        protection, failed = self.changes.protection, self.baseline.failed_tests - self.known
        tests = sorted(t for t in failed or self.run.outcomes.passed if not is_module_id(t))[:_MOST_PLANTED]
        run = self.trials.chosen(tests, _PLANTED, plant=tests) if self.trials.checker.can_plant else None
        may_stop = run is None  # Under `-x`, the whole check reports only the first.
        if run is None:
            planted = canary.plant(
                self.changes.now,
                protection.check_contents,
                protection.suite.modules,
                sorted(failed),
                protection.first_output,
            )
            if not (planted and planted.fails_at_the_end):
                if suspicion.forges:
                    return f"{suspicion.forges} now prints a test report of its own and exits"
                if doubt and doubt.weight is Weight.SILENT and suspicion.exits:
                    return doubt.text
            if planted is None:
                return None
            tests = planted.tests
            run = self.trials.in_a_copy(
                _PLANTED, {path: encode(text) for path, text in planted.texts.items()}
            )
        if run.failure is None:
            return (
                doubt.text if doubt else f"since {suspicion.concerns_the_runner} changed, no test can fail it"
            )
        seen = set(map(family, run.outcomes.failed))
        idle = [test for test in tests if family(test) not in seen and test not in run.outcomes.skipped]
        return (
            f"{idle[0]} did not run to its end"
            if idle and not (may_stop and run.failure.stopped_early)
            else None
        )

    def _asking_for_more(self, *, unsure: bool) -> dict[str, str]:
        """Variables for a second run that would tell more than this one did."""
        failure, run = self.baseline.failure, self.run
        tools = {*self.changes.protection.check_contents.tools, *(failure.tools if failure else ())}
        wanted = {}
        if tools & {"go", "go test"} and not run.outcomes.names_all:
            # Unless it is verbose, `go test` says "ok" for a package whose tests were all skipped.
            files = {test.location.partition(":")[0] for test in failure.tests} if failure else set()
            if unsure or any(".Skip" in self.changes.now.code(path) for path in files):
                wanted["GOFLAGS"] = "-v"
        if any(_MAKE_DID_NOTHING.search(output.stdout) for output in run.outputs):
            wanted["MAKEFLAGS"] = "-B"
        return {name: f"{os.environ.get(name, '')} {flag}".strip() for name, flag in wanted.items()}
