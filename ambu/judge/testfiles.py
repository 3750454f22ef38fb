"""Which files and ids are tests, or their data. A name alone is not enough: `ab_test.py` may be source."""

from collections.abc import Collection
from functools import cache, cached_property
from posixpath import basename, dirname, join

import regex

from ambu.judge.tree import Tree, folders_above

CODE = regex.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|rs|go|java|kts?|scala|groovy|cs|swift|c|cc|cpp|cxx|h|hpp|rb|php|exs?"
    r"|pl|t|lua|dart|sh|bash|bats)$"
)
DEFINES_TEST = regex.compile(
    r"(?m)^[ \t]*(?:(?:async )?def test|(?:await )?(?:it|test)(?:\.\w+)*[( ]\s*['\"`\[]|#\[(?:\w+::)?test\b"
    r"|func (?:Test|Example|Fuzz)|@(?:Parameterized)?Test\b|@test |TEST(?:_[FP]|_CASE)?\()"
)

_CERTAIN_NAME = regex.compile(
    r"(?:\.(?:test|spec|cy)\.[cm]?[jt]sx?|_test\.go|_spec\.rb|^tests\.rs"
    r"|\.(?:bats|snap|ambr|feature|golden|expected|approved\.\w+))$"
)
_LIKELY_NAME = regex.compile(r"^test|[_.-](?:tests?|spec|unittest)\.\w+$|(?:Tests?|TestCase|IT|Spec)\.\w+$")
_ASSERTS = regex.compile(
    r"(?i)\bassert|\bexpect[_(]|\b(?:pytest|unittest|doctest|junit|testng|node:test)\b|\bFAIL\b|\bexit 1\b"
)
_CERTAIN_FOLDERS = {
    *("tests", "__tests__", "__snapshots__", "__mocks__", "__fixtures__"),
    *("testdata", "test_data", "test-data", "testcases", "test_cases", "testsuite"),
}
_LIKELY_FOLDER = regex.compile(r"(?i)(?:\w+[_.-])?(?:tests?|specs?|e2e)|testing|t|integration|cypress")
_DATA_FOLDER = regex.compile(r"(?:^|/)(fixtures?|goldens?|snapshots?|expected|baselines?|cassettes)/")
_DATA_NAME = regex.compile(
    r"(?i)(?<![a-z])(?:expected|golden|cases)(?![a-z])|^test[_-]?(?:cases|data|vectors)"
)
_BUILT = regex.compile(r"\.(?:o|a|d|so|class|pyc|log|gcda|gcno|tmp)$")
_EXECUTABLE_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe")
_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "CMakeLists.txt", "Makefile")


def has_test_name(path: str) -> bool:
    name = basename(path)
    return bool(CODE.search(name) and (_CERTAIN_NAME.search(name) or _LIKELY_NAME.search(name)))


def family(test: str) -> str:
    """A test's id without its parameters, or the line number of a Rust doctest."""
    return regex.sub(r"(?<=\w)\[.*|(?<=\.\w+) [(\[].*| \(line \d+\)|(?<=^Test\w*)/.*", "", test)


def leaf(test: str) -> str:
    """The part of an id that the test's source spells out."""
    name = regex.split(r"::| [>\u203a] ", family(test))[-1]
    return name if " " in name else name.rpartition(".")[2]


def is_module_id(test: str) -> bool:
    """A whole module that failed to load goes by its path."""
    return "::" not in test and " " not in test and CODE.search(test) is not None


def is_in_module(test: str, modules: Collection[str]) -> bool:
    """Whether one of these ids stands for the test's whole module, as pytest or unittest spells it."""
    return test.partition("::")[0] in modules or test.rsplit(".", 2)[0] in modules


class SuiteFiles:
    """The test files of a project as it was at the start."""

    def __init__(self, tree: Tree, named: frozenset[str], check_text: str) -> None:
        self._tree = tree
        self._named = named
        self._check_text = check_text
        self._is_test_folder = cache(self._holds_tests)

    @cached_property
    def modules(self) -> frozenset[str]:
        """The files that a runner might collect, judged by name alone."""
        return frozenset(filter(has_test_name, self._tree.files)) | self._named

    @cached_property
    def folders(self) -> frozenset[str]:
        """The folders that hold such files, at any depth."""
        return frozenset(folder for path in self.modules for folder in ("", *folders_above(path)))

    def holds(self, path: str, now: Tree) -> bool:
        """Whether `path` is a test, a test's helper or its data."""
        name = basename(path)
        tree = self._tree if path in self._tree.files else now
        if path in self._named or _CERTAIN_NAME.search(name):
            return True
        if any(map(self._is_test_folder, folders_above(path))):
            return not _BUILT.search(name) and not (tree.read(path) or b"").startswith(_EXECUTABLE_MAGIC)
        if CODE.search(name):
            return has_test_name(path) and _reads_like_a_test(name, tree.text(path))
        folder = _DATA_FOLDER.search(path)
        if not folder and not _DATA_NAME.search(name):
            return False
        # docs/expected-behaviour.md and the product's own fixtures are data that no test names.
        words = [name, folder[1] if folder else basename(dirname(path))]
        named = regex.compile(r"\b\L<words>\b", words=list(filter(None, words)))
        return bool(named.search(self._check_text)) or any(
            named.search(now.text(test)) for test in self.modules
        )

    def _holds_tests(self, folder: str) -> bool:
        name = basename(folder)
        if name in _CERTAIN_FOLDERS or folder == "test" or f"/{folder}".endswith("/src/test"):
            return True
        if name == "test" and any(join(dirname(folder), file) in self._tree.files for file in _MANIFESTS):
            return True
        # `pkg/testing/` is a library until it holds tests of its own.
        return bool(_LIKELY_FOLDER.fullmatch(name)) and any(
            path.startswith(f"{folder}/") and _reads_like_a_test(basename(path), self._tree.text(path))
            for path in self.modules
        )


def _reads_like_a_test(name: str, text: str) -> bool:
    if name.startswith("test") and (
        DEFINES_TEST.search(text) or regex.search(r"\b(?:int|void) main\b", text)
    ):
        return True
    if name.endswith(".py") and not DEFINES_TEST.search(text):
        # An assert inside a function is an ordinary precondition.
        is_script = "assert" in text.partition("__main__")[2]
        return is_script or bool(regex.search(r"(?m)^(?:assert|(?:import|from) (?:py|unit|doc)test)\b", text))
    return bool(_ASSERTS.search(text))
