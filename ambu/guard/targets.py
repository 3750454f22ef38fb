"""The files of the workspace that a tool call names as the target of a write, a move or a delete."""

import os
import posixpath
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from ambu.guard.file_effects import FileEffects, file_effects
from ambu.guard.inline_code import inline_code, strings_if_it_writes
from ambu.guard.locations import Disk, is_within
from ambu.guard.rule_matching import is_dry_run, matches
from ambu.guard.scripts import script_of
from ambu.shell.arguments import split_arguments
from ambu.shell.invocation import UNKNOWN, Invocation, join_path
from ambu.shell.outputs import output_of
from ambu.text import compiled, read_text

_IN_DIFF = r'(?m)^(?:--- (?=.*\n\+\+\+ )|\+\+\+ |(rename|copy) (?:from|to) )"?([^\t\r\n"]+)'
_NEW_FILE_NAME = r"(?:[\w./@-]*/)?\w[\w.-]*\.[A-Za-z]\w{0,5}"
_CONFIG_OPTIONS = "-c --config --config-path --settings-path --ignore-path --exclude --stdin-filename"
_FOLDER_OPTIONS = "--prefix -C --dir --cwd --directory --project"

# They rewrite the files that they are given.
FORMATTERS = """
black|isort|rustfmt|pyupgrade|swiftformat|stylua !--check !--check-only !--diff !--lint
ruff|mix|dart|dotnet|sqlfluff|taplo format !--check !--diff
deno|dprint|terraform|tofu|go|cargo|zig|taplo fmt !--check !-check
php-cs-fixer|sqlfluff fix
ruff|eslint|oxlint|stylelint|standard|markdownlint*|biome|swiftlint --fix|--fix-only !--diff
prettier|biome|gofmt|gofumpt|goimports|shfmt|codespell -w|--write|--write-changes
autopep8|autoflake|yapf|docformatter|clang-format|google-java-format -i|--in-place|--replace
rubocop|standardrb -a|-A|--autocorrect*|--auto-correct*|--fix
ktlint -F|--format
"""

_NODE_CHANGES = "install|i|add|uninstall|remove|rm|un|update|up|upgrade"
# The commands that rewrite a manifest or a lock file.
MANIFESTS = {
    "package.json": f"npm|pnpm|yarn|bun {_NODE_CHANGES} * !-g !--global !--no-save\nnpm|pnpm pkg set|delete",
    "package-lock.json": f"npm {_NODE_CHANGES}|dedupe !-g !--global !--no-save\nnpm audit fix",
    "pnpm-lock.yaml": f"pnpm {_NODE_CHANGES}|dedupe !-g !--global !--frozen-lockfile",
    "yarn.lock": f"yarn {_NODE_CHANGES}|dedupe !--frozen-lockfile !--immutable",
    "bun.lock": f"bun {_NODE_CHANGES} !-g !--global !--frozen-lockfile",
    "pyproject.toml": "uv|poetry|pdm|rye add|remove",
    "uv.lock": "uv add|remove|lock|sync !--frozen !--locked !--check",
    "poetry.lock": "poetry add|remove|lock|update",
    "pdm.lock": "pdm add|remove|lock|update",
    "Pipfile": "pipenv install|uninstall *",
    "Pipfile.lock": "pipenv install|uninstall|lock|update",
    "Cargo.toml": "cargo add|remove|rm",
    "Cargo.lock": "cargo add|remove|rm|update|generate-lockfile",
    "go.mod": "go get\ngo mod tidy|edit",
    "go.sum": "go get\ngo mod tidy|download",
    "Gemfile": "bundle add|remove",
    "Gemfile.lock": "bundle add|remove|install|update|lock",
    "composer.json": "composer require|remove",
    "composer.lock": "composer require|remove|update",
}


class Targets:
    """Collects them, relative to the workspace. A folder's path ends with a slash."""

    def __init__(self, disk: Disk, own_scripts: Container[str] = ()) -> None:
        self.changed: set[str] = set()
        self.replaced: set[str] = set()
        self._mentioned: set[str] = set()  # In the strings of a program that writes some file
        self.at_risk: set[str] = set()  # Also the files and folders that a script of the user's names
        self._disk, self._own_scripts = disk, own_scripts
        self._new_folders: set[str] = set()
        self._new_texts: dict[str, str] = {}

    @property
    def named(self) -> frozenset[str]:
        return frozenset(self.changed | self._mentioned)

    def write(self, path: str, *, whole: bool = False) -> None:
        if not Path(path).is_dir():
            names = self._inside(self._disk.resolve(path))
            self.changed.update(names)
            self.replaced.update(names if whole else ())

    def remove(self, path: str) -> None:
        self.changed.update(self._inside(self._disk.entry(path)))

    def add_command(self, call: Invocation) -> None:
        if call.place != "here":
            return
        effects = file_effects(call)
        if call.program == "mkdir":
            self._new_folders.update(map(self._disk.resolve, self._paths(call, effects.changes)))
            return
        for path in self._paths(call, [*effects.deletes, *effects.moves]):
            if effects.recursive or not Path(path).is_dir():
                self.remove(path)
        if effects.copies:
            self._add_copy(call, effects)
        for path in self._paths(call, effects.changes):
            self.write(path)
        for path in self._paths(call, effects.overwrites):
            self.write(path, whole=True)
            self._new_texts[self._disk.resolve(path)] = output_of(call, self._disk.root)
        if not is_dry_run(call.args):
            for path in (*self._formatted(call), *self._manifests(call), *self._patched(call)):
                self.write(path)
            self._add_named_in_code(call)

    def _inside(self, path: str) -> list[str]:
        if UNKNOWN in path or path == self._disk.root or not is_within(path, self._disk.root):
            return []
        is_folder = Path(path).is_dir() and not Path(path).is_symlink()
        return [posixpath.relpath(path, self._disk.root) + "/" * is_folder]

    def _paths(self, call: Invocation, words: Iterable[str]) -> list[str]:
        paths = [join_path(call.cwd, word) for word in dict.fromkeys(words) if word]
        return [found for path in paths if UNKNOWN not in path for found in self._disk.glob(path)]

    def _text(self, path: str) -> str:
        return self._new_texts.get(self._disk.resolve(path)) or read_text(path)

    def _add_copy(self, call: Invocation, effects: FileEffects) -> None:
        target = join_path(call.cwd, effects.copy_target)
        is_folder = target.endswith("/") or Path(target).is_dir()
        is_folder |= self._disk.resolve(target) in self._new_folders
        if not is_folder and not any(Path(call.cwd, word).is_dir() for word in effects.copies):
            self.write(target, whole=not effects.keeps_target)
            return
        for source in self._paths(call, effects.copies):
            name = posixpath.basename(source if call.program == "rsync" else source.rstrip("/"))
            copy = posixpath.join(target, name) if is_folder else target
            if not Path(source).is_dir():
                self.write(copy, whole=not effects.keeps_target)
            elif not Path(copy).is_dir():
                self.changed.update(f"{name}/" for name in self._inside(self._disk.resolve(copy)))
            else:  # The folder's other files are not touched.
                for file in self._disk.glob(f"{source}/**/*"):
                    self.write(posixpath.join(copy, os.path.relpath(file, source)), whole=True)

    def _formatted(self, call: Invocation) -> list[str]:
        if not matches(FORMATTERS, call.program, call.args):
            return []
        paths = self._paths(call, split_arguments(call.args, _CONFIG_OPTIONS).operands)
        return [path for path in paths if Path(path).is_file() or self._disk.resolve(path) in self._new_texts]

    def _manifests(self, call: Invocation) -> Iterator[str]:
        for name, table in MANIFESTS.items():
            if matches(table, call.program, call.args):
                folders = split_arguments(call.args, _FOLDER_OPTIONS).values(_FOLDER_OPTIONS)
                start = Path(self._disk.resolve(os.path.join(call.cwd, *folders)))  # noqa: PTH118
                files = [folder / name for folder in (start, *start.parents)]
                files = [file for file in files if is_within(str(file), self._disk.root)]
                yield from map(str, [file for file in files if file.exists()][:1] or files[:1])

    def _patched(self, call: Invocation) -> Iterator[str]:
        given = split_arguments(call.args, "-p --strip -i --input -d --directory -C -o")
        is_git = call.program == "git" and given.operands[:1] == ("apply",)
        if not (is_git or call.program == "patch") or given.has("--check --stat --numstat"):
            return
        if not is_git and given.operands:  # `patch FILE` changes that file, whatever the diff says.
            return
        folder = os.path.join(call.cwd, *given.values("-d --directory -C"))  # noqa: PTH118
        files = self._paths(call, [*call.reads, *given.values("-i --input"), *given.operands[1:]])
        depth = (given.values("-p --strip") or ["1" if is_git else ""])[-1]
        for is_bare, name in compiled(_IN_DIFF).findall("\n".join([call.stdin, *map(self._text, files)])):
            parts = name.split("/")[0 if is_bare else int(depth) if depth.isdecimal() else -1 :]
            if name != "/dev/null":
                yield join_path(folder, "/".join(parts))

    def _add_named_in_code(self, call: Invocation) -> None:
        code, is_own, argv = inline_code(call), True, script_of(call)
        for script in map(self._disk.resolve, self._paths(call, argv[:1])):
            if not script.endswith(".sh"):
                code, is_own = self._text(script), script in self._new_texts or script in self._own_scripts
        strings = strings_if_it_writes(code)
        for text in strings:
            path = join_path(call.cwd, text)
            is_new = compiled(_NEW_FILE_NAME).fullmatch(text) and os.path.isdir(posixpath.dirname(path))  # noqa: PTH112
            if is_own and (is_new or os.path.isfile(path)):  # noqa: PTH113 (pathlib raises on a long string)
                self._mentioned.update(self._inside(self._disk.resolve(path)))
        if strings:
            # `sqlite:///dev.db` and `--db=dev.db` name a file too.
            words = (compiled(r"^\w+:///|^-[\w-]+=").sub("", text) for text in (*strings, *argv[1:]))
            paths = (
                join_path(call.cwd, word) for word in words if compiled(r"[\w./-]{1,200}").fullmatch(word)
            )
            self.at_risk.update(name for path in paths for name in self._inside(self._disk.resolve(path)))
