"""The project's source files: which may be read, what is in them, and what they import."""

import logging
import posixpath
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

import regex

from ambu.failures.project import Project
from ambu.guard.secret_files import is_secret_file
from ambu.leads.outline import Piece, names_in, outline
from ambu.syntax import JAVASCRIPT

log = logging.getLogger(__name__)

LARGEST_FILE = 1_000_000
MOST_FILES = 150
MOST_CHARACTERS = 1_000_000
_MOST_NAMESAKES = 40
_LANGUAGES = {
    **dict.fromkeys((*JAVASCRIPT, ".vue", ".svelte"), ".js"),
    **dict.fromkeys((".c", ".cc", ".cpp", ".h", ".hpp"), ".c"),
    **dict.fromkeys((".java", ".kt", ".scala"), ".java"),
    **{suffix: suffix for suffix in (".py", ".go", ".rs", ".rb", ".php", ".cs", ".swift", ".lua", ".sh")},
}
_FOLDER_MODULES = ("__init__", "index", "mod", "lib")
_TEST_PATH = regex.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|e2e)/|(?:^|/)(?:test_[^/]*|tests?|conftest)\.\w+$"
    r"|(?:[._-](?:test|spec)|Tests?)\.\w+$"
)
_TEST_AFFIX = regex.compile(r"^test_|[._-](?:test|spec)$|Tests?$")
_IMPORT = regex.compile(
    r"""(?mx)
      ^[ \t]*from[ ]+(?P<dotted>[\w.]+)[ ]+import[ ]+(?P<members>\([^()]*+\)|.*)
    | (?: \bfrom | \b(?:require|import)(?:_relative|_once)?[ ]?\(? | \#include | ^source
        | ^\t(?:\w+[ ])?(?="\S+"$) )  # A line of Go's `import (...)`
        [ ]?['"](?P<quoted>[^'"\s]++)['"]
    | ^[ \t]*(?:pub[ ])?(?:import(?:[ ]static)?|use|mod)[ ]+(?P<dotted>[\w.:]+)(?P<members>\{[^{}]*+\}|,.*)?
    """
)


def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def language_of(path: str) -> str | None:
    return _LANGUAGES.get(path[path.rfind(".") :])


class Sources:
    """As they are now. Each file is read once, and only when asked for."""

    def __init__(self, root: Path, files: Iterable[str]) -> None:
        self.root = root.resolve()
        self.files = frozenset(files)
        self._project = Project(self.files)
        self.text = cache(self._read)
        self.pieces = cache(lambda path: outline(path, self.text(path)))

    @cached_property
    def test_files(self) -> list[str]:
        return sorted(path for path in self.files if language_of(path) and is_test(path))

    def named_in(self, text: str) -> list[str]:
        """The source files that a goal, a test's id or a check's output mentions."""
        words = dict.fromkeys(word.rstrip(".") for word in regex.findall(r"[\w./@-]++", text))
        return list(filter(None, map(self._project.find, filter(language_of, words))))

    def piece_at(self, path: str, line: int) -> Piece | None:
        pieces = self.pieces(path)
        index = bisect_right(pieces, line, key=lambda piece: piece.first)
        return pieces[index - 1] if index and line <= pieces[index - 1].last else None

    def reached_from(self, starts: Iterable[str], steps: int) -> list[str]:
        """These files and what they import, so many steps on. Nearest first."""
        found = dict.fromkeys(starts, 0)
        pending, kept, size = deque(found), list[str](), 0
        while pending and len(kept) < MOST_FILES and size < MOST_CHARACTERS:
            path = pending.popleft()
            kept.append(path)
            size += len(self.text(path))
            # A package's front file only passes names on, so it is no step.
            step = found[path] + (_stem(path) not in _FOLDER_MODULES)
            for imported in self._imported_by(path) if step <= steps else ():
                if imported not in found:
                    found[imported] = step
                    pending.append(imported)
        return kept

    def _read(self, path: str) -> str:
        """Empty for a secret, a link that leads out of the project, and what is too large or not text."""
        try:
            file = (self.root / path).resolve()
            spellings = (str(file), str(self.root / path))
            if any(is_secret_file(each, root=str(self.root), home=str(Path.home())) for each in spellings):
                log.debug("%s may hold secrets, so the briefing does not quote it.", path)
                return ""
            if not (file.is_relative_to(self.root) and file.is_file()) or file.stat().st_size > LARGEST_FILE:
                return ""
            text = file.read_text(encoding="utf-8-sig", errors="replace")
        except (OSError, RuntimeError, ValueError):
            return ""
        return "" if "\0" in text else text

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        """The files that a path without its suffix can mean. In Go that is all those of a folder."""
        modules = defaultdict(list)
        for path in sorted(filter(language_of, self.files)):
            module = path.rpartition(".")[0]
            folder, _, stem = module.rpartition("/")
            modules[module].append(path)
            if stem in _FOLDER_MODULES or (path.endswith(".go") and not stem.endswith("_test")):
                modules[folder].append(path)
        return dict(modules)

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        namesakes = defaultdict(list)
        for module in self._modules:
            namesakes[module.rpartition("/")[2]].append(module)
        return {name: modules for name, modules in namesakes.items() if len(modules) <= _MOST_NAMESAKES}

    def _imported_by(self, path: str) -> Iterator[str]:
        language = language_of(path)
        wanted = list(_imports(self.text(path)))
        if language == ".go":
            wanted.append(".")
        if language in (".java", ".cs", ".swift", ".php"):  # A class of the same package needs no import.
            wanted += sorted(name for name in names_in(self.text(path)) if name[0].isupper())
        if is_test(path):
            wanted.insert(0, module_name(path))
            # A test may import its own package by the name under which it is published.
            wanted += {".py": ["conftest"], ".js": ["index"], ".rs": ["lib"]}.get(language or "", [])
        for name in dict.fromkeys(wanted):
            for module in self._resolve(name, posixpath.dirname(path)):
                yield from (file for file in self._modules[module] if language_of(file) == language)

    def _resolve(self, name: str, folder: str) -> list[str]:
        """Look beside the importer, then in each folder above it, then for any path that ends alike."""
        while True:
            for base in ("", "src", "lib"):
                module = posixpath.normpath(posixpath.join(folder, base, name))
                if (module := "" if module == "." else module) in self._modules:
                    return [module]
            if not folder or name.startswith("."):
                break
            folder = folder.rpartition("/")[0]
        ending = "/" + regex.sub(r"^(?:(?:[.@~#]+|dist|build)/)+", "", name)
        namesakes = self._namesakes.get(name.rpartition("/")[2], [])
        return [each for each in namesakes if f"/{each}".endswith(ending) or ending.endswith(f"/{each}")]


def module_name(path: str) -> str:
    """`parse/__init__.py` and `test_parse.py` are both about `parse`."""
    folder = path.rpartition("/")[0].rpartition("/")[2]
    return folder if _stem(path) in _FOLDER_MODULES else _TEST_AFFIX.sub("", _stem(path))


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _imports(text: str) -> Iterator[str]:
    """As paths without a suffix. Any part of a dotted name may be the module, so each is given."""
    for found in _IMPORT.finditer(text):
        if quoted := found["quoted"]:
            yield quoted.rpartition(".")[0] if language_of(quoted) else quoted
            continue
        dotted = regex.sub(r"^\w+::(?:super::)*", "", found["dotted"])  # A Rust crate's name is no folder.
        dots = len(dotted) - len(dotted.lstrip("."))
        parts = [*["."] * bool(dots), *[".."] * (dots - 1), *regex.findall(r"\w+", dotted)][:20]
        yield from ("/".join(parts[:end]) for end in range(len(parts), max(dots - 1, 0), -1))
        for member in sorted(names_in(found["members"] or "")):
            yield member if found["members"].startswith(",") else "/".join([*parts, member])
