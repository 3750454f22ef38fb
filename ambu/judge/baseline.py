"""Round 0: what the check says of the starting tree."""

from collections.abc import Collection
from dataclasses import replace

from ambu.checks.runner import CheckRun
from ambu.judge import flakes
from ambu.judge.comparison import compare, shortened
from ambu.judge.evidence import reporting_targets
from ambu.judge.terms import Terms
from ambu.judge.trials import Trials
from ambu.judge.verdict import Baseline, Verdict
from ambu.workspace.edits import paths_of
from ambu.workspace.workspace import Workspace

MOST_OUTPUT = 200_000
SLOW_SECONDS = 2
_UNFINISHED = (
    "Only known failures were reported, but the check did not run to its end.",
    "Take `-x` or the like out of the check, and give each command of a chain as a --check of its own.",
)


def first_check(
    trials: Trials, workspace: Workspace | None, terms: Terms, expected: Collection[str] = ()
) -> tuple[Baseline, Verdict]:
    """`expected` are the tests that failed last time. If they still do, the rest of the suite is not run."""
    mark = workspace.mark if workspace else 0
    run = trials.chosen(
        expected, "that failed last time", collect_all=True, trace=len(expected) <= flakes.MOST_RERUN
    )
    is_partial = bool(run and run.failure and run.failure.gap == "execution" and run.outcomes.names_all)
    if not (run and is_partial):
        run = trials.whole("since those tests no longer fail" if run else "")
    if run.failure and workspace and workspace.mark > mark:
        run, is_partial = trials.whole("since it mended files itself"), False
    known = terms.may_fail(run.outcomes.failed)
    # What failed last time and fails again needs no confirming.
    confirmed = known.union(expected) if is_partial else known
    settled = flakes.settle(trials, run, confirmed, at_start=True) if workspace else flakes.Settled(run)
    run, is_partial = settled.run, is_partial and settled.run is run
    alone = settled.rerun.seconds if settled.rerun else SLOW_SECONDS
    output = "\n".join(stream for each in run.outputs for stream in (each.stdout, each.stderr))
    baseline = Baseline(
        passed=run.passed,
        failure=shortened(run.failure),
        outcomes=run.outcomes,
        output=output[:MOST_OUTPUT] + output[MOST_OUTPUT:][-MOST_OUTPUT:],
        reporting_targets=reporting_targets(run),
        is_partial=is_partial,
        is_slow=bool(run.outcomes.unrun) if is_partial else run.seconds > alone + min(alone, 1),
        seconds=run.seconds,
    )
    has_mended = bool(workspace and paths_of(workspace.ledger.edits[mark:]))
    verdict = replace(
        compare(baseline, without_known(terms, run, known, at_start=True), known, None),
        tree=workspace.mark if workspace else 0,
        seconds=round(trials.seconds, 2),
        flaky=tuple(sorted(settled.flaky)),
        only_in_the_suite=tuple(sorted(settled.only_in_the_suite)),
        is_changed=has_mended,
        differs=has_mended,
    )
    return baseline, verdict


def without_known(terms: Terms, run: CheckRun, known: frozenset[str], *, at_start: bool = False) -> CheckRun:
    if known.isdisjoint(run.outcomes.failed):
        return run
    rest = terms.checker.without(run, known)
    if at_start and rest.failure and known >= run.outcomes.failed and not terms.checker.artifacts:
        evidence, cure = _UNFINISHED
        failure = replace(
            rest.failure, gap="check_rubric", evidence=evidence, headline=evidence, next_step=cure
        )
        return replace(rest, failure=failure)
    return rest
