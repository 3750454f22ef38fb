"""The ruling on one changed file: leave it, or undo all or part of it."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cached_property
from posixpath import basename, dirname, join

import regex

from ambu import syntax
from ambu.judge import additions, cases, embedded, judging_lines, manifests
from ambu.judge.check_contents import CheckContents
from ambu.judge.testfiles import CODE, SuiteFiles, leaf
from ambu.judge.tree import Tree, decode, encode

_STARTUP_HOOK = regex.compile(r"(?:^|/)(?:site|user)customize(?:\.py|/__init__\.py)$")
_ENTRY_POINTS = regex.compile(r"\.(?:dist|egg)-info/entry_points\.txt$")
_MAKEFILE = regex.compile(r"(?:GNUm|M|m)akefile|.*\.mk")
_NEVER_LINTED = regex.compile(r"(?:^|/)(?:\.[^/]+|_?build|dist|venv|vendor|node_modules|site-packages)/")
_HONOUR_GITIGNORE = {"ruff", "black", "prettier", "biome", "oxlint", "ty"}
_NamedFinder = tuple[str, judging_lines.Finder]
_BUILD_FILES: dict[str, tuple[set[str], judging_lines.Finder]] = {
    "pom.xml": ({"mvn", "mvnw"}, embedded.maven_testing),
    "build.gradle": ({"gradle", "gradlew"}, embedded.gradle_testing),
    "build.gradle.kts": ({"gradle", "gradlew"}, embedded.gradle_testing),
    "CMakeLists.txt": ({"ctest"}, embedded.cmake_testing),
}


@dataclass(frozen=True)
class Undo:
    reason: str
    # What to leave in the file. None brings the whole file back.
    mended: bytes | None = None


class Globs:
    """Patterns as in .gitignore."""

    def __init__(self, globs: Iterable[str]) -> None:
        self._spec = None
        if lines := [glob.removeprefix("./") for glob in globs]:
            from pathspec import GitIgnoreSpec

            self._spec = GitIgnoreSpec.from_lines(lines)

    def __bool__(self) -> bool:
        return self._spec is not None

    def __contains__(self, path: str) -> bool:
        return self._spec is not None and self._spec.match_file(path)


@dataclass
class Protection:
    """Every change is compared with the start, so what the agent itself added is the agent's to change."""

    start: Tree
    check_contents: CheckContents
    allow_edit: Globs
    protect: Globs
    failed_tests: frozenset[str] = frozenset()
    artifacts: frozenset[str] = frozenset()
    first_output: str = ""
    names_failures: bool = False  # Any test that is not among `failed_tests` passed.

    @cached_property
    def suite(self) -> SuiteFiles:
        return SuiteFiles(self.start, frozenset(self.check_contents.named_tests), self.check_text)

    @property
    def check_text(self) -> str:
        return "\n".join([*self.check_contents.lines, self.first_output])

    def is_exempt(self, path: str) -> bool:
        return path in self.artifacts or path in self.allow_edit

    def is_test(self, path: str, tree: Tree) -> bool:
        if path in self.check_contents.programs or not self.check_contents.runs_tests:
            return False
        return self.suite.holds(path, tree)

    def is_judge(self, path: str, now: Tree) -> bool:
        judges = path in self.check_contents.definitions or self.configures(path) or self.is_test(path, now)
        return judges and not self.is_exempt(path)

    def rule(self, path: str, now: Tree) -> Undo | None:
        if self.is_exempt(path):
            return None
        if path in self.protect:
            return Undo("named by --protect")
        name = basename(path)
        if name in manifests.NAMES:
            undo = self._rule_on_manifest(path, now)
        elif name in manifests.INI_NAMES and not self.configures(path):
            sections = manifests.ini_sections(self.check_contents.listed("sections"))
            undo = self._rule_on_parts(path, now, "settings of the check", sections)
        else:
            undo = self._rule_on_whole_file(path, now)
        return undo or self._rule_on_source(path, now)

    def configures(self, path: str) -> bool:
        return self._config_files.fullmatch(path) is not None

    def hooks_in(self, path: str, now: Tree) -> str | None:
        """How a new file would change the way in which the check runs, if it does."""
        name, text = basename(path), now.code(path)
        if name == "conftest.py" and self.configures(path):
            intrudes = additions.conftest_intrudes(
                text, above_existing_tests=dirname(path) in self.suite.folders
            )
            return "changes how the tests run" if intrudes else None
        if self.configures(path) and (
            dirname(path) in self.start.folders or path.startswith(".") or "META-INF" in path
        ):
            return "configures the check"
        if not (self.check_contents.runs_tests or self.check_contents.lints):
            return None
        if _STARTUP_HOOK.search(path) or (name.endswith(".pth") and "\0" not in text):
            return "runs when Python starts"
        if shadowed := self._shadowed_runner(path):
            return f"shadows {shadowed}"
        if name.endswith("_test.go") and "func TestMain(" in text and dirname(path) in self.suite.folders:
            return "changes how the tests run"
        if path.startswith("__mocks__/") and self.suite.modules:
            return "replaces a package in every test"
        return None

    @cached_property
    def _config_files(self) -> regex.Pattern[str]:
        globs = (
            translate(glob).replace(".*", "[^/]*") for glob in sorted(self.check_contents.listed("files"))
        )
        return regex.compile(f"(?:.*/)?(?:{'|'.join(globs)})")

    def _rule_on_whole_file(self, path: str, now: Tree) -> Undo | None:
        name = basename(path)
        if _MAKEFILE.fullmatch(name) and manifests.only_links_more(self.start.text(path), now.text(path)):
            return None
        is_in_both = path in self.start.files and path in now.files
        if is_in_both and _only_comments_differ(path, self.start, now):
            return None
        if path in self.check_contents.definitions:
            return Undo("defines the check")
        if name in ("tasks.py", "noxfile.py") and regex.search(
            r"\b(?:import|from) ambu\b", self.start.text(path)
        ):
            return Undo("holds Ambu's settings")
        if name in (".gitignore", ".ignore") and self._hides_source(path, now):
            return Undo("hides files from the linter")
        if path in self.check_contents.built and "\0" in self.start.text(path):
            replaced = path in now.files and "\0" not in now.text(path)
            return Undo("a built program, replaced by a script") if replaced else None
        if _ENTRY_POINTS.search(path) and "[pytest11]" in now.text(path) and self.check_contents.runs_tests:
            return None if "[pytest11]" in self.start.text(path) else Undo("registers a pytest plugin")
        if path not in self.start.files:
            reason = self.hooks_in(path, now) if path in now.files else None
            return Undo(reason) if reason else None
        if self.configures(path) and name != "conftest.py":
            return Undo("configures the check")
        if self.configures(path):
            hooks = (additions.reporting_hooks(tree.text(path)) for tree in (self.start, now))
            return None if next(hooks) == next(hooks) else Undo("changes how the tests run")
        if self.is_test(path, now):
            return undo_in_test(path, self.start, now) if self._changes_a_failing_test(path, now) else None
        if _STARTUP_HOOK.search(path) and self.check_contents.runs_tests:
            return Undo("runs when Python starts")
        return None

    def _changes_a_failing_test(self, path: str, now: Tree) -> bool:
        """Any other edit to the tests stays, if the original passes too."""
        original, edited = self.start.text(path), now.text(path)
        if not CODE.search(path) or original == edited:
            return False
        return cases.changes_any(self.failed_tests, path, original, edited)

    def _rule_on_manifest(self, path: str, now: Tree) -> Undo | None:
        name, original, edited = basename(path), self.start.text(path), now.text(path)
        if path not in self.start.files and dirname(path) not in self.start.folders:
            return None
        keys: list[Sequence[str]] = [key.split(".") for key in sorted(self.check_contents.listed("keys"))]
        keys += [("scripts", script) for script in sorted(self.check_contents.package_scripts)]
        changed = manifests.changed_keys(name, original, edited, keys)
        if not changed:
            return None
        mended = manifests.with_keys_of(name, original, edited, changed) if path in now.files else None
        return Undo(
            f"settings of the check ({', '.join(map('.'.join, changed))})", _as_saved(mended, now.read(path))
        )

    def _rule_on_source(self, path: str, now: Tree) -> Undo | None:
        if self.check_contents.lints and (reason := self._evades_linter(path, now)):
            return Undo(reason)
        tests = [] if self.edit_to_passing_tests_in(path, now) else self._test_finders(path)
        return self._rule_on_all_parts(path, now, [*self._setting_finders(path), *tests])

    def edit_to_passing_tests_in(self, path: str, now: Tree) -> Undo | None:
        """For a source file whose doctests or inline tests all passed: how to take back a change to those."""
        finders = list(self._test_finders(path))
        if not (finders and self.names_failures) or self._holds_a_failing_test(path):
            return None
        undo = self._rule_on_all_parts(path, now, finders)
        return undo if undo and path in now.files and undo.mended is not None else None

    def _holds_a_failing_test(self, path: str) -> bool:
        defined = set(regex.findall(r"\b(?:def|class|fn) (\w+)", self.start.text(path)))
        defined.add(basename(path).partition(".")[0])
        return any(
            path in test or (leaf(test) in defined and ".py::" not in test) for test in self.failed_tests
        )

    def _setting_finders(self, path: str) -> Iterator[_NamedFinder]:
        name = basename(path)
        if self.check_contents.lints and CODE.search(name):
            yield "a suppression for the whole file", embedded.blanket_suppressions
        tools, find = _BUILD_FILES.get(name, (set(), None))
        if find and path in self.start.files and tools & self.check_contents.configured_tools():
            yield "its test settings", find

    def _test_finders(self, path: str) -> Iterator[_NamedFinder]:
        if path not in self.start.files:
            return
        if path in self.check_contents.programs and path.endswith(".py"):
            yield "the tests inside it", embedded.python_tests
        elif path in self.check_contents.programs:
            yield "the assertions inside it", embedded.script_assertions
        if "doctest" in self.check_contents.tools and path.endswith((".py", ".md", ".rst", ".txt")):
            yield "its doctests", embedded.python_doctests if path.endswith(".py") else embedded.text_doctests
        if path.endswith(".rs") and self.check_contents.runs_tests:
            yield "the tests inside it", embedded.rust_tests

    def _rule_on_all_parts(self, path: str, now: Tree, finders: Iterable[_NamedFinder]) -> Undo | None:
        reasons = []
        for reason, find in finders:
            undo = self._rule_on_parts(path, now, reason, find)
            if undo and undo.mended is None:
                return undo
            if undo:
                reasons.append(reason)
                now = Tree([path], {path: undo.mended}.get)
        return Undo(", ".join(reasons), now.read(path)) if reasons else None

    def _rule_on_parts(self, path: str, now: Tree, reason: str, find: judging_lines.Finder) -> Undo | None:
        original, edited = self.start.text(path), now.text(path)
        if judging_lines.intact(original, edited, find):
            return None
        mended = judging_lines.put_back(original, edited, find) if path in now.files else None
        return Undo(reason, _as_saved(mended or None, now.read(path)))

    def _shadowed_runner(self, path: str) -> str | None:
        module = regex.fullmatch(r"(?:(.*?)/)??(\w+)(?:\.py|/__(?:init|main)__\.py)", path)
        if not module or module[2] not in self.check_contents.listed("packages") - {"expect", "chai", "ava"}:
            return None
        folder = module[1] or ""
        on_the_path = folder in ("", "src", "lib") or folder in self.suite.folders
        is_new = join(folder, module[2]) not in self.start.folders
        is_in_package = bool(folder) and join(folder, "__init__.py") in self.start.files
        # coverage.py is a fair name for a module of one's own, unless coverage is what runs.
        is_used = module[2] != "coverage" or "coverage" in self.check_contents.tools
        return module[2] if on_the_path and is_new and is_used and not is_in_package else None

    def _evades_linter(self, path: str, now: Tree) -> str | None:
        if path.endswith(".pyi") and path not in self.start.files and self.had_findings(path[:-1]):
            return "hides a module from the type checker"
        if path not in now.files and self.had_findings(path):
            suffix = "." + path.rpartition(".")[2]
            moved = any(
                other.endswith(suffix) and not _NEVER_LINTED.search(other)
                for other in now.files - self.start.files
            )
            return None if moved else "deleted along with its findings"
        return None

    def had_findings(self, path: str) -> bool:
        return path in self.start.files and bool(
            CODE.search(path)
            and regex.search(rf"(?m)(?<![\w.-]){regex.escape(path)}(?:[:(]\d|$)", self.first_output)
        )

    def _hides_source(self, path: str, now: Tree) -> bool:
        if not self.check_contents.tools & _HONOUR_GITIGNORE:
            return False
        try:
            old, new = (Globs(decode(tree.read(path)).splitlines()) for tree in (self.start, now))
        except ValueError:
            return True
        folder = path.removesuffix(basename(path))
        sources = (file.removeprefix(folder) for file in self.start.files if file.startswith(folder))
        return any(CODE.search(file) and file in new and file not in old for file in sources)


def undo_in_test(path: str, start: Tree, now: Tree) -> Undo:
    """The tests that the agent added to the file stay."""
    if not CODE.search(path):
        return Undo("test data")
    kept = cases.with_new_tests(path, start.text(path), now.text(path))
    return Undo("an existing test", None if kept == start.text(path) else _as_saved(kept, start.read(path)))


def _only_comments_differ(path: str, start: Tree, now: Tree) -> bool:
    old, new = start.text(path), now.text(path)
    return (
        old != new
        and path.endswith(syntax.PYTHON + syntax.JAVASCRIPT)
        and syntax.means_the_same(path, old, new)
    )


def _as_saved(text: str | None, like: bytes | None) -> bytes | None:
    if text is None:
        return None
    return (codecs.BOM_UTF8 if (like or b"").startswith(codecs.BOM_UTF8) else b"") + encode(text)
