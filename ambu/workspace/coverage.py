"""Which paths snapshots cover: ignore rules read once, so that later edits to them change nothing.

Paths are relative to the workspace. A folder's ends in "/", and the workspace itself is "".
"""

import json
import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from ambu.paths import xdg
from ambu.workspace import git

DRAFT_NAME = ".ambu-restoring"
CACHES = frozenset(
    {
        ".DS_Store",
        ".coverage",
        ".direnv",
        ".eggs",
        ".gradle",
        ".hg",
        ".hypothesis",
        ".ipynb_checkpoints",
        ".jj",
        ".mypy_cache",
        ".nox",
        ".pixi",
        ".pytest_cache",
        ".ruff_cache",
        ".svn",
        ".terraform",
        ".tox",
        ".venv",
        "__pycache__",
        "__pypackages__",
        "node_modules",
    }
)


def parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def parents(path: str) -> Iterator[str]:
    """The folders around a path, innermost first, without the workspace itself."""
    while path := parent(path):
        yield path


@dataclass
class Coverage:
    """Git judges paths against a replica of the rules, where each repository has its own top folder."""

    # Repository -> its place in the replica
    places: dict[str, str] = field(default_factory=lambda: {"": "plain/"})
    rules: dict[str, str] = field(default_factory=dict)  # Folder of the replica -> its .gitignore
    tracked: set[str] = field(default_factory=set)  # Covered whatever the rules say
    left_out: set[str] = field(default_factory=set)  # Too large, unreadable, or a virtual environment

    def dump(self) -> bytes:
        return json.dumps(vars(self), default=sorted, sort_keys=True).encode()

    @classmethod
    def load(cls, dumped: bytes) -> Self:
        saved = json.loads(dumped)
        return cls(saved["places"], saved["rules"], set(saved["tracked"]), set(saved["left_out"]))

    def learn(self, root: Path, folder: str, children: Collection[str]) -> None:
        """Read the rules that begin at this folder. Its parents must have been learnt."""
        if not folder or f"{folder}.git" in children or f"{folder}.git/" in children:
            self._learn_repository(root / folder, folder)
        if f"{folder}.gitignore" in children:
            self._add_rules(self._place(folder), root / folder / ".gitignore")

    def select(self, paths: Collection[str]) -> list[str]:
        """Those of the paths that no rule leaves out, given that their folders are covered."""
        places = {folder: self._place(folder) for folder in set(map(parent, paths))}
        candidates = {
            places[folder := parent(path)] + path[len(folder) :]: path
            for path in paths
            if not self.bars(path)
        }
        ignored = self._ignored(candidates)
        return [path for place, path in candidates.items() if place not in ignored]

    def uncovered(self, files: Collection[str]) -> set[str]:
        """Those of the files that are left out, themselves or with a folder around them."""
        reachable = [file for file in files if not any(map(self.bars, parents(file)))]
        return set(files).difference(self.select(reachable), self.tracked)

    def bars(self, path: str) -> bool:
        """Whether it is left out whatever the ignore rules say."""
        name = path.removesuffix("/").rpartition("/")[2]
        return name in CACHES or name.lower() in (".git", DRAFT_NAME) or path in self.left_out

    def _place(self, folder: str) -> str:
        top = next((outer for outer in (folder, *parents(folder)) if outer in self.places), "")
        return self.places[top] + folder[len(top) :]

    def _learn_repository(self, location: Path, folder: str) -> None:
        answer = git.ask_line(location, "rev-parse", "--git-path", "info/exclude", "--show-prefix")
        if answer is None:
            return
        exclude_file, _, prefix = answer.partition("\n")
        if folder and prefix:  # A stray `.git` that is no repository: git answered for the one around it.
            return
        self.tracked.update(
            folder + path for path in git.split_paths(git.ask_repository(location, "ls-files", "-z") or b"")
        )
        top = f"{len(self.places) if folder else 0}/"
        top_location = location.joinpath(*[".."] * prefix.count("/"))
        personal_file = git.ask_line(location, "config", "--path", "core.excludesFile")
        self._add_rules(top, top_location / (personal_file or xdg("CONFIG") / "git" / "ignore"))
        self._add_rules(top, location / exclude_file)
        if prefix:
            for outer in ("", *parents(prefix)):
                self._add_rules(top + outer, top_location / outer / ".gitignore")
            # Under a home folder that is kept in git and ignores `*`, nothing would be covered.
            if self._ignored([top + prefix]):
                return
        self.places[folder] = top + prefix

    def _add_rules(self, place: str, file: Path) -> None:
        try:
            text = os.fsdecode(file.read_bytes()).removeprefix("\ufeff") if file.is_file() else ""
        except OSError:
            return
        if text:
            self.rules[place] = f"{self.rules.get(place, '')}{text}\n"

    def _ignored(self, places: Collection[str]) -> set[str]:
        folders = {outer for folder in set(map(parent, places)) for outer in (folder, *parents(folder))}
        ruled = folders & self.rules.keys()
        if not ruled:
            return set()
        with TemporaryDirectory(prefix="ambu-") as scratch:
            replica = Path(scratch)
            git.create_git_dir(replica)
            for folder in ruled:
                if _make_folder(replica, folder):
                    (replica / folder / ".gitignore").write_bytes(os.fsencode(self.rules[folder]))
            # Git knows a folder only by finding one, and making thousands takes seconds. But all that is in
            # an ignored folder is ignored, so only those where a made-up file is ignored need making.
            ignored = _check_ignore(replica, {place: place + "_" * place.endswith("/") for place in places})
            suspects = {place: place.removesuffix("/") for place in ignored if place.endswith("/")}
            for folder in suspects:
                _make_folder(replica, folder)
            return ignored.difference(suspects) | _check_ignore(replica, suspects)


def _make_folder(replica: Path, folder: str) -> bool:
    if "/.gitignore/" in folder.lower():  # A folder of that name would stand where the rules go.
        return False
    (replica / folder).mkdir(parents=True, exist_ok=True)
    return True


def _check_ignore(replica: Path, questions: Mapping[str, str]) -> set[str]:
    """The keys of those paths that git ignores."""
    if not questions:
        return set()
    answer = git.run(
        replica,
        *("--work-tree=.", "check-ignore", "--no-index", "--stdin", "-z"),
        stdin=os.fsencode("\0".join(questions.values()) + "\0"),
        also_fine=1,
    )
    ignored = set(git.split_paths(answer))
    return {place for place, path in questions.items() if path in ignored}
