"""Tells the project's own files from everything else, by their names alone."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache

from ambu.failures.model import Problem, Site

_LIBRARIES = (
    *("site-packages/", "dist-packages/", "node_modules/", "/lib/python", "/lib/ruby/", "/gems/", "/rustc/"),
    *("/.cargo/", "/pkg/mod/", "/src/runtime/", "/src/testing/", "/usr/include/", "/usr/lib/", "node:", "<"),
)


@lru_cache(maxsize=1024)
def is_library(path: str) -> bool:
    return any(part in path for part in _LIBRARIES)


class Project:
    def __init__(self, files: Iterable[str]) -> None:
        self.files = [str(file) for file in files]
        self.find = cache(self._find)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for file in self.files:
            paths[file.rpartition("/")[2]].append(file)
        return paths

    def _find(self, printed: str) -> str | None:
        """The project file that a tool means by this absolute, relative or bare name."""
        path = printed.removeprefix("file://").removeprefix("./")
        if is_library(path):
            return None
        if not self.files:
            return None if path.startswith(("/", "../")) else path
        namesakes = self._by_name.get(path.rpartition("/")[2], [])
        if enclosed := [file for file in namesakes if f"/{path}".endswith(f"/{file}")]:
            return max(enclosed, key=len)
        longer = [file for file in namesakes if file.endswith(f"/{path}")]
        return longer[0] if len(longer) == 1 else None

    def has(self, name: str) -> bool:
        return name.rpartition("/")[2] in self._by_name

    def has_folder(self, name: str) -> bool:
        return any(file.startswith(f"{name.removeprefix('./')}/") for file in self.files)

    def sites(self, problem: Problem) -> list[Site]:
        return [(file, line) for path, line in problem.frames if (file := self.find(path))]

    def frames(self, problem: Problem) -> list[Site]:
        """The problem's sites or, when none can be placed in the project, its frames outside libraries."""
        return self.sites(problem) or [frame for frame in problem.frames if not is_library(frame[0])]

    def location(self, problem: Problem) -> str:
        frames = self.frames(problem)
        return f"{frames[0][0]}:{frames[0][1]}" if frames else ""

    def names(self, *suffixes: str) -> set[str]:
        """Every folder and stem on the way to a file with one of these suffixes."""
        stems = (file.rpartition(".")[0] for file in self.files if file.endswith(suffixes))
        return {part for stem in stems for part in stem.split("/")}
