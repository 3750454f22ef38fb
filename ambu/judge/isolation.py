"""Prove that a check judges a private copy, and not the tree that the copy was made from."""

from itertools import islice
from posixpath import basename, dirname, splitext

import regex

from ambu.errors import AmbuError
from ambu.judge.survey import survey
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
    changes = survey(terms, workspace, baseline)
    protection, now = changes.protection, changes.now
    if not protection.check_contents.runs_tests:
        return
    failing = {test.partition("::")[0] for test in baseline.failed_tests} & now.files
    judges = [
        *failing,
        *protection.check_contents.judge_scripts,
        *sorted(protection.suite.modules)[:MOST_READ],
    ]
    named = set(regex.findall(r"[\w-]+", "\n".join([protection.check_text, *map(now.text, judges)])))

    def name_of(path: str) -> str:
        stem = splitext(basename(path))[0]
        return basename(dirname(path)) if stem in ("__init__", "index", "lib", "mod") else stem

    code = [path for path in sorted(now.files, key=len) if CODE.search(path)]
    own = (path for path in code if not protection.is_judge(path, now))
    used = (path for path in code if name_of(path) in named and not protection.is_judge(path, now))
    # The tests of one package of a monorepo may lie outside it, and then name nothing here.
    source = list(islice(used, MOST_SPOILT)) or list(islice(own, MOST_SPOILT))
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
