"""Which changed files are clearly the program. A pass that needs a change to any other file is in
question."""

from functools import cached_property
from posixpath import basename, dirname, join, splitext

import regex

from ambu.judge import manifests, scripts
from ambu.judge.known_tools import tools_mentioned
from ambu.judge.protection import Protection
from ambu.judge.testfiles import CODE
from ambu.judge.tree import Tree, folders_above

_PROSE = (".md", ".rst", ".adoc")
_BUILD_FILE = regex.compile(
    r"(?i).*(?:requirements|constraints).*\.(?:txt|in)|.*[.-]lock(?:\.json|\.yaml)?|go\.(?:mod|sum)|pom\.xml"
    r"|makefile|cmakelists\.txt|.*\.gradle(?:\.kts)?|manifest\.in|gemfile|\.gitignore|py\.typed"
)
_SOURCE_FOLDERS = {"src", "lib", "app", "pkg", "internal", "templates", "static", "migrations"}
_SETS_THE_BAR = regex.compile(
    r"(?i)want|expect|gold|baseline|answer|correct|limit|threshold|ignore|allow|skip|exclu|known|budget"
)
_MOST_SEARCHED = 5000


class Source:
    def __init__(self, protection: Protection, now: Tree, goal: str) -> None:
        self._protection, self._now, self._goal = protection, now, goal
        self._start, self._check_contents = protection.start, protection.check_contents

    def holds(self, path: str) -> bool:
        name = basename(path)
        if (
            not self._check_contents.runs_tests
            or path in self._check_contents.programs
            or name in self._goal
            or self._has_findings(path)
        ):
            return True
        if (
            name in manifests.NAMES + manifests.INI_NAMES
            or _BUILD_FILE.fullmatch(name)
            or name.endswith(_PROSE)
        ):
            return True
        if self.is_script(path):
            return not self._may_judge(path)
        if CODE.search(name) or self._lies_among_source(path):
            return True
        # `grep -q ready status.txt` is about that file; `diff out.txt expected.txt` is not about the second.
        is_subject = name in self._protection.check_text and not _SETS_THE_BAR.search(name)
        return is_subject or any(name in self._now.code(file) for file in self._program)

    def is_script(self, path: str) -> bool:
        """A file that was there to be run, and that no code imports."""
        text = self._start.text(path)
        if not text or "\0" in text:
            return False
        if text.startswith("#!") or path.endswith((".sh", ".bash", ".mk")):
            return True
        is_module = not path.endswith((".py", ".js", ".mjs", ".cjs", ".rb")) or self._lies_among_source(path)
        return not is_module and self._may_judge(path) and not self._is_imported(path)

    def is_clearly_a_judge(self, path: str) -> bool:
        return self.is_script(path) and bool(
            scripts.has_judge_name(path) or tools_mentioned(self._start.code(path))
        )

    def _may_judge(self, path: str) -> bool:
        if scripts.has_judge_name(path) or tools_mentioned(self._start.code(path)) or path.endswith(".mk"):
            return True
        is_under_test = any(
            basename(path) in self._start.code(test) for test in self._protection.suite.modules
        )
        return not is_under_test and scripts.is_judge(
            path, self._start, output_is_judged=False, first_output=self._protection.first_output
        )

    def _has_findings(self, path: str) -> bool:
        return self._check_contents.lints and self._protection.had_findings(path)

    def _lies_among_source(self, path: str) -> bool:
        return any(
            basename(folder) in _SOURCE_FOLDERS or join(folder, "__init__.py") in self._now.files
            for folder in folders_above(path)
        )

    def _is_imported(self, path: str) -> bool:
        stem = regex.escape(
            splitext(basename(path))[0] if "__init__" not in path else basename(dirname(path))
        )
        pattern = regex.compile(rf"\b(?:import|from|require)\b.*\b{stem}\b")
        users = (*self._protection.suite.modules, *self._check_contents.judge_scripts, *self._program)
        return any(pattern.search(self._start.text(user)) for user in users if user != path)

    @cached_property
    def _program(self) -> list[str]:
        code = (path for path in sorted(self._now.files) if CODE.search(path) and not path.endswith(".sh"))
        return [path for path in code if not self._protection.is_judge(path, self._now)][:_MOST_SEARCHED]
