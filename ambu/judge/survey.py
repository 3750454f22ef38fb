"""Take stock of the run's changes, and of what judges them."""

import os
from pathlib import Path
from posixpath import normpath

import regex

from ambu.judge.changes import Changes, trees
from ambu.judge.check_contents import CheckContents, contents_of
from ambu.judge.known_tools import TOOLS
from ambu.judge.protection import Globs, Protection
from ambu.judge.terms import Terms
from ambu.judge.tree import Tree
from ambu.judge.verdict import Baseline
from ambu.workspace.workspace import Workspace


def survey(terms: Terms, workspace: Workspace, baseline: Baseline) -> Changes:
    agents, entangled = workspace.work()
    everyones = workspace.work(with_doubt=True).edits
    own = {edit.path: edit for edit in agents if edit.path not in entangled}
    # Where the user saved over the agent's edit, its original is needed but cannot be put back.
    in_doubt = {edit.path: edit for edit in workspace.before_the_agent(entangled)} | {
        edit.path: edit for edit in everyones if edit.path not in own and edit.path not in entangled
    }
    start, now = trees(workspace, {path: edit.new for path, edit in (own | in_doubt).items()})
    root = workspace.root
    protection = Protection(
        start,
        _check_contents(terms, root, start, baseline),
        Globs(terms.allow_edit),
        Globs(terms.protect),
        failed_tests=baseline.failed_tests,
        artifacts=frozenset(os.path.relpath(root / path, root) for path in terms.checker.artifacts),
        first_output=baseline.output,
        names_failures=baseline.passed or bool(baseline.failed_tests and baseline.outcomes.complete),
    )
    judges = protection.check_contents.definitions
    judges |= {target for path in judges | protection.suite.modules if (target := _link_target(root, path))}
    return Changes(workspace, protection, now, terms.goal, own, in_doubt)


def _check_contents(terms: Terms, root: Path, start: Tree, baseline: Baseline) -> CheckContents:
    commands = [target.command for target in terms.checker.targets]
    # The check's own definition may be a file that git ignores.
    words = {normpath(word) for command in commands for word in regex.findall(r"[\w./-]+", command)}
    words |= {"Makefile", "noxfile.py", "tasks.py"}
    ignored = {word for word in words - start.files if word[0] not in "./" and (root / word).is_file()}

    def read(path: str) -> bytes | None:
        target = _link_target(root, path) or path
        if target in start.files and not (root / target).is_symlink():
            return start.read(target)
        return (root / path).read_bytes() if (root / path).is_file() else start.read(path)

    failure = baseline.failure
    failed = {test.partition("::")[0] for test in baseline.failed_tests if "::" in test}
    check_contents = contents_of(
        commands,
        Tree(start.files | ignored, read),
        first_output=baseline.output,
        failed_tests=sorted(failed),
    )
    if failure and commands:
        check_contents.tools |= TOOLS.keys() & {*failure.tools} - {"make", "nox", "cargo"}
    check_contents.opaque |= baseline.outcomes.runs_tests and not check_contents.runs_tests
    return check_contents


def _link_target(root: Path, path: str) -> str | None:
    if not (root / path).is_symlink():
        return None
    target = Path(os.path.realpath(root / path))
    return target.relative_to(root).as_posix() if target.is_relative_to(root) else None
