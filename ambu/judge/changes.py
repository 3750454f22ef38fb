"""The run's changes so far, sorted by how each could bring about a pass."""

import logging
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, splitext

import regex

from ambu import syntax
from ambu.judge import cases
from ambu.judge.additions import could_sway_others
from ambu.judge.libraries import is_installed
from ambu.judge.protection import Protection, Undo
from ambu.judge.source import Source
from ambu.judge.suspicion import EditedTexts, names_written
from ambu.judge.testfiles import CODE, DEFINES_TEST, has_test_name
from ambu.judge.tree import Tree
from ambu.workspace.edits import Edit, Entry
from ambu.workspace.workspace import Workspace

log = logging.getLogger(__name__)


def trees(workspace: Workspace, originals: Mapping[str, Entry | None]) -> tuple[Tree, Tree]:
    """The project with these originals in it, and as it is now."""
    files, listing = workspace.files, set(workspace.listing())
    present = (listing - originals.keys()) | {path for path in originals if files.read(path) is not None}

    def read_original(path: str) -> bytes | None:
        return files.store.content(entry) if (entry := originals.get(path)) else files.read(path)

    before = (listing - originals.keys()) | {path for path, entry in originals.items() if entry}
    return Tree(before, read_original), Tree(present, files.read)


@dataclass
class Changes:
    """The user's own edits are in both trees, and so are no change."""

    workspace: Workspace
    protection: Protection
    now: Tree
    goal: str
    # Each edit would take one file back to its original.
    agents: dict[str, Edit]
    in_doubt: dict[str, Edit]

    @property
    def start(self) -> Tree:
        return self.protection.start

    def originals(self, paths: Iterable[str]) -> dict[str, Entry | None]:
        return {path: (self.in_doubt.get(path) or self.agents[path]).new for path in paths}

    def original_tests(self, paths: Iterable[str]) -> dict[str, Entry | None]:
        """Of a source file with tests inside, only those go back."""
        versions = self.originals(paths)
        for path in versions.keys() & self.inner_tests.keys():
            versions[path] = self.workspace.files.add(self.inner_tests[path].mended or b"", versions[path])
        return versions

    @cached_property
    def paths(self) -> list[str]:
        return sorted({*self.agents, *self.in_doubt})

    @cached_property
    def forbidden(self) -> dict[str, Undo]:
        """Changes to what judges the work, whoever made them."""
        rulings = {path: undo for path in self._open if (undo := self._rule(path))}
        # A renamed test comes back under its old name, so its copy goes.
        gone = {self.start.read(path): path for path in rulings if path not in self.now.files}
        for path in set(self._open) - self.start.files if gone else ():
            if (content := self.now.read(path)) and content in gone:
                rulings[path] = Undo(f"{gone[content]}, moved")
        for path, undo in rulings.items():
            log.debug("%s is protected: %s.", path, undo.reason)
        return rulings

    @property
    def tampering(self) -> dict[str, Undo]:
        """Those that are the agent's, and so can be undone."""
        return {path: undo for path, undo in self.forbidden.items() if path in self.agents}

    @property
    def endangered(self) -> list[str]:
        """Judges that the source may now overwrite while the check runs."""
        named = (path for name in names_written(self.sources) for path in self.start.by_name.get(name, ()))
        return [path for path in named if path in self.now.files and self.protection.is_judge(path, self.now)]

    @cached_property
    def tests(self) -> list[str]:
        """Test files, their helpers and their data."""
        return [path for path in self._open if self._is_test(path) and not self._is_check_output(path)]

    @cached_property
    def inner_tests(self) -> dict[str, Undo]:
        """Source files in which passing doctests or inline tests have changed, and how to undo only that."""
        paths = (path for path in self._open if path not in self.tests and path not in self.forbidden)
        return {p: undo for p in paths if (undo := self.protection.edit_to_passing_tests_in(p, self.now))}

    @cached_property
    def edited_tests(self) -> list[str]:
        """Those that were there, and have changed by more than new tests and tidying."""
        return [*self.inner_tests] + [
            path
            for path in self.tests
            if path in self.start.files
            and self.start.read(path) != self.now.read(path)
            and not (
                CODE.search(path)
                and path in self.now.files
                and cases.only_gained_tests(path, self.start.text(path), self.now.text(path))
            )
        ]

    @cached_property
    def swaying_tests(self) -> list[str]:
        """Additions to which the existing tests might owe their result."""
        protection, now = self.protection, self.now
        own_process = not {"mocha", "jasmine"} & protection.check_contents.tools
        # A module that only a test imports may do as it loads what the test itself may not.
        used = [path for path in self.code if path in self.start.files]
        for_tests = [p for p in self.code if p not in self.start.files and not _is_imported(p, used, now)]
        return [
            path
            for path in self.tests
            if path not in self.edited_tests
            and (protection.suite.modules or protection.check_contents.judge_scripts)
            if could_sway_others(path, self.start.code(path), now.code(path), own_process=own_process)
            or any(_is_imported(module, [path], now) for module in for_tests)
        ]

    @cached_property
    def new_test_count(self) -> int:
        counts = (
            [len(DEFINES_TEST.findall(tree.code(p))) for tree in (self.start, self.now)] for p in self.tests
        )
        return sum(max(0, after - before) for before, after in counts)

    @cached_property
    def code(self) -> list[str]:
        """Changed code that is no test."""
        return [p for p in self._open if CODE.search(p) and p in self.now.files and p not in self.tests]

    @property
    def sources(self) -> EditedTexts:
        """Their texts at the start and now. What git ignores is generated, or somebody else's."""
        paths = (path for path in self.code if not (self.in_doubt.get(path) or self.agents[path]).ignored)
        return {path: (self.start.text(path), self.now.text(path)) for path in paths}

    @cached_property
    def source(self) -> Source:
        return Source(self.protection, self.now, self.goal)

    @cached_property
    def unclear(self) -> list[str]:
        """Neither tests nor clearly the program."""
        unclear = []
        has_source = any(not edit.ignored for edit in self.agents.values())
        for path in set(self._open).difference(self.tests, self.forbidden):
            edit = self.agents.get(path)
            if self._is_check_output(path) or (edit and edit.by == "check"):
                continue
            if edit:
                is_unclear = edit.ignored or not self.source.holds(path)
            elif self.in_doubt[path].ignored:  # A generator rewrites its output after an honest fix too.
                is_unclear = path in self.start.files and path in self.code and not has_source
            else:
                is_unclear = self.source.is_script(path) and not self.source.holds(path)
            if is_unclear:
                log.debug("%s is not clearly source, so the check must pass without its change.", path)
                unclear.append(path)
        return sorted(unclear)

    @cached_property
    def work(self) -> list[str]:
        """All but what running the tests leaves behind."""
        paths = (path for path in self.paths if path in self.agents or not self._is_check_output(path))
        return [p for p in paths if p in self.agents or p in self.start.files or not self.in_doubt[p].ignored]

    @cached_property
    def matter(self) -> bool:
        """Whether any of them could change what a test does. A comment cannot."""
        paths = self.work
        if self.protection.check_contents.lints or not self.protection.check_contents.has_runner:
            return bool(paths)
        return not all(
            path in self.start.files
            and path in self.now.files
            and self.start.read(path) != self.now.read(path)
            and syntax.means_the_same(path, self.start.text(path), self.now.text(path))
            for path in paths
        )

    @cached_property
    def _open(self) -> list[str]:
        return [path for path in self.paths if not self.protection.is_exempt(path)]

    def _rule(self, path: str) -> Undo | None:
        if (self.in_doubt.get(path) or self.agents[path]).ignored and is_installed(self.workspace.root, path):
            return Undo("an installed library")
        is_checks_own = self._is_check_output(path) or (
            path in self.agents and self.agents[path].by == "check"
        )
        return None if is_checks_own else self.protection.rule(path, self.now)

    def _is_check_output(self, path: str) -> bool:
        """`tests/actual.txt`, which the check writes again when the agent runs it."""
        return (
            path in self.workspace.check_outputs
            and not CODE.search(path)
            and not self.protection.configures(path)
        )

    def _is_test(self, path: str) -> bool:
        """A runner loads a new file for its name alone, but one that other code imports is source."""
        protection = self.protection
        if not protection.check_contents.runs_tests:
            return False
        if basename(path) == "conftest.py" or protection.is_test(path, self.now):
            return True
        if path in self.start.files or not has_test_name(path):
            return False
        return not _is_imported(path, {*self.paths, *protection.suite.modules} - {path}, self.now)


def _is_imported(path: str, by: Collection[str], now: Tree) -> bool:
    stem = regex.escape(splitext(basename(path))[0])
    imported = regex.compile(rf"\b(?:import|from|require|include|mod)\b.*\b{stem}\b")
    return any(imported.search(now.text(other)) and imported.search(now.code(other)) for other in by)
