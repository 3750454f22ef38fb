"""Prove that a check judges a private copy, and not the tree that the copy was made from."""

from posixpath import basename, dirname, splitext

import regex

from ambu.errors import AmbuError
from ambu.judge.terms import Terms
from ambu.judge.testfiles import CODE
from ambu.judge.verdict import Baseline
from ambu.workspace.workspace import Workspace

MOST_SPOILT = 300
MOST_READ = 200
# No language reads past this, and a shell stops with an error.
SPOILT = b'") spoilt by Ambu for one run of the check ("\n'


def prove_copy_is_judged(workspace: Workspace, baseline: Baseline, terms: Terms) -> None:
    """With the copy's source made unreadable, the check must say something else. It then fails at once."""
    changes = terms.survey(workspace, baseline)
    protection, now = changes.protection, changes.now
    if not protection.anatomy.runs_tests:
        return
    failing = {test.partition("::")[0] for test in baseline.failed_tests} & now.files
    judges = [*failing, *protection.anatomy.judge_scripts, *sorted(protection.suite.modules)[:MOST_READ]]
    named = set(regex.findall(r"[\w-]+", "\n".join([protection.check_text, *map(now.text, judges)])))

    def name_of(path: str) -> str:
        stem = splitext(basename(path))[0]
        return basename(dirname(path)) if stem in ("__init__", "index", "lib", "mod") else stem

    used = (path for path in sorted(now.files, key=len) if CODE.search(path) and name_of(path) in named)
    source = [path for path in used if not protection.is_judge(path, now)][:MOST_SPOILT]
    if not source:
        return
    versions = {path: workspace.files.add(SPOILT, workspace.version_of(path)) for path in source}
    run = terms.trials(workspace).whole(
        "with the copy's source spoilt, to prove that it judges the copy", versions
    )
    fingerprints = {each.failure and each.failure.fingerprint for each in (baseline, run)}
    # After a partial round 0 the failure may differ anyway; then it tells if all the other tests pass.
    before, after = baseline.outcomes, run.outcomes
    if (
        run.passed
        or len(fingerprints) == 1
        or (baseline.is_partial and before.unrun and before.unrun <= after.passed)
    ):
        raise AmbuError(
            "The check does not judge the private copy: it gives the same result when the "
            "copy's source is spoilt. "
            "Take any path to the original tree out of it and its settings, or leave out --worktree."
        )
