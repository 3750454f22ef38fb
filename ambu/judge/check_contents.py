"""What a check is made of, found by following its commands through the project's files."""

import fnmatch
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from posixpath import basename, dirname, join, normpath, relpath

import regex

from ambu.judge import scripts
from ambu.judge.known_tools import PACKAGE_MANAGERS, TOOLS, tool_of, tools_mentioned, with_companions
from ambu.judge.testfiles import CODE, has_test_name
from ambu.judge.tree import Tree
from ambu.shell.commands import simple_commands
from ambu.shell.invocation import UNKNOWN, UNKNOWN_VALUE
from ambu.shell.makefiles import read_make
from ambu.shell.task_files import package_scripts, python_commands

Words = tuple[str, ...]

_INTERPRETER = regex.compile(
    r"(?:python|pypy)[\d.]*|node|tsx|ts-node|ruby|perl|php|lua|java|(?:ba|da|z|k)?sh"
)
_NEUTRAL = {
    *("cd", "pushd", "popd", "echo", "printf", "true", ":", "set", "export", "exit", "mkdir", "rm"),
    "dirname",
    *("grep", "test", "[", "[["),
    *("pwd", "find", "xargs", "git", "tee", "cat", "head", "tail", "sleep", "pip", "pip3", "uv", "poetry"),
}
_CONFIG_FLAGS = {
    *("-c", "--config", "--config-file", "--rcfile", "--settings-path", "--ignore-path", "--append-config"),
    *("-p", "--project", "--cov-config", "-r", "--require", "--import", "--loader", "--test-reporter"),
    *("-f", "--file", "--makefile", "--noxfile", "--justfile"),
}
_FOLDER_FLAGS = {"cd", "pushd", "-C", "--directory", "--prefix", "--cwd", "--dir"}
_SCRIPT_RUNNERS = {*PACKAGE_MANAGERS, "npm-run-all", "run-s", "run-p"}
_PYTEST_SETTINGS = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
# Assumed when the check runs something that cannot be followed.
_USUAL_RUNNERS = {"pytest", "jest", "mocha", "junit", "cargo test", "go test"}
_EXPECTATION = regex.compile(r"(?i)want|expect|gold|baseline|answer|correct|\bref")


@dataclass
class CheckContents:
    tools: set[str] = field(default_factory=set)
    # Files that define the check, or that it compares with.
    definitions: set[str] = field(default_factory=set)
    # Those definitions that are run, outermost first.
    judge_scripts: list[str] = field(default_factory=list)
    # Files that the check names as tests, or in which tests failed.
    named_tests: set[str] = field(default_factory=set)
    # Source that the check runs directly. Only the tests inside it judge.
    programs: set[str] = field(default_factory=set)
    # Executables that the check starts by their path, having built them.
    built: set[str] = field(default_factory=set)
    package_scripts: set[str] = field(default_factory=set)
    # Every command line that was followed.
    lines: list[str] = field(default_factory=list)
    # Every program that is started by name.
    commands: set[str] = field(default_factory=set)
    # The check runs something that is not a known tool, and so may run any test.
    opaque: bool = False

    @property
    def has_runner(self) -> bool:
        return any(TOOLS[name].kind == "tests" for name in self.tools)

    @property
    def runs_tests(self) -> bool:
        return self.opaque or self.has_runner

    @property
    def lints(self) -> bool:
        return any(TOOLS[name].kind == "lint" for name in self.tools)

    def configured_tools(self) -> set[str]:
        return with_companions({"ambu", *self.tools, *(_USUAL_RUNNERS if self.opaque else ())})

    def listed(self, attribute: str) -> set[str]:
        """The `files`, `keys`, `sections` or `packages` of all the tools that judge."""
        return {item for name in self.configured_tools() for item in getattr(TOOLS[name], attribute).split()}


def contents_of(
    commands: Iterable[str], tree: Tree, *, first_output: str = "", failed_tests: Iterable[str] = ()
) -> CheckContents:
    tracer = _Tracer(tree, first_output)
    for command in commands:
        tracer.follow(command)
    for test in failed_tests:
        tracer.name_test(test)
    return tracer.found


class _Tracer:
    def __init__(self, tree: Tree, first_output: str) -> None:
        self.found = CheckContents()
        self._tree = tree
        self._first_output = first_output
        self._folders = [""]
        self._seen: set[tuple[str, int]] = set()

    def follow(self, line: str) -> None:
        if (line, len(self._folders)) in self._seen:
            return
        self._seen.add((line, len(self._folders)))
        self.found.lines.append(line)
        commands = [words for words in simple_commands(line) if words]
        if "doctest" in line:
            self.found.tools.add("doctest")
        for words in commands:
            split = tuple(
                part for word in words for part in (word.split("=", 1) if word[:2] == "--" else [word])
            )
            self._enter(value for flag, value in pairwise(split) if flag in _FOLDER_FLAGS)
            self._command(split[0], split[1:], line)

    def name_test(self, word: str) -> None:
        for path in self._resolve(word.partition("::")[0]):
            is_source = CODE.search(path) and not has_test_name(path) and not self._only_tests(path)
            (self.found.programs if is_source else self.found.named_tests).add(path)

    def _only_tests(self, path: str) -> bool:
        if path.endswith(".rs") or ">>>" in self._tree.text(path):
            return False
        return scripts.has_judge_name(path) or scripts.uses_other_files(path, self._tree)

    def _command(self, word: str, arguments: Words, line: str) -> None:
        program = basename(word)
        self.found.commands.add(program)
        if program in _SCRIPT_RUNNERS or (program == "node" and "--run" in arguments):
            self._package_scripts(program, arguments)
        elif tool := tool_of(program, arguments):
            self._tool(tool, arguments, line)
        elif _INTERPRETER.fullmatch(program):
            self._interpreter(arguments, line)
        elif program in ("source", "."):
            self._scripts(arguments[:1], line, sourced=True)
        elif program in ("diff", "cmp"):
            operands = [word for word in arguments if not word.startswith("-")]
            expected = operands if len(operands) == 1 else filter(_EXPECTATION.search, operands)
            self.found.definitions.update(path for word in expected for path in self._resolve(word))
        elif program not in _NEUTRAL:
            self._scripts([word], line)
            if regex.fullmatch(r"(?:\./)?\w[\w.-]*(?:/\w[\w.-]*)*", word) and "/" in word:
                self.found.built.add(normpath(word))
            self.found.tools |= tools_mentioned(" ".join(arguments))

    def _interpreter(self, arguments: Words, line: str) -> None:
        if "-m" in arguments[:-1]:
            module, *rest = arguments[arguments.index("-m") + 1 :]
            if module in TOOLS or module in _NEUTRAL:
                return self._command(module, tuple(rest), line)
            return self._scripts([_module_file(module), _module_file(f"{module}.__main__")], line)
        if "--check" in arguments or arguments[:1] == ("-n",):
            return None
        if arguments[:2] == ("manage.py", "test"):
            self.found.tools.add("unittest")
        self._configs(arguments)
        files = (word for flag, word in pairwise(("", *arguments)) if flag not in _CONFIG_FLAGS)
        return self._scripts([word for word in files if self._resolve(word)][:1], line)

    def _scripts(self, words: Iterable[str], line: str, *, sourced: bool = False) -> None:
        paths = [path for word in words for path in self._resolve(word)]
        self.found.opaque |= not paths
        for path in paths:
            text = self._tree.text(path)
            if path in self.found.judge_scripts or "\0" in text:
                self.found.opaque |= "\0" in text
                continue
            judges = scripts.is_judge(
                path,
                self._tree,
                output_is_judged=sourced or scripts.is_captured(path, line),
                first_output=self._first_output,
            )
            if judges:
                self.found.judge_scripts.append(path)
            (self.found.definitions if judges else self.found.programs).add(path)
            if judges and scripts.is_shell(path, text):
                self._enter([dirname(path)])
                self.follow(text)
            else:
                self.found.opaque = True
                self.found.tools |= tools_mentioned(text) & ({*TOOLS} if judges else {"doctest", "unittest"})

    def _tool(self, tool: str, arguments: Words, line: str) -> None:
        self.found.tools.add(tool)
        operands = [word for flag, word in pairwise(("", *arguments)) if _is_operand(flag, word)]
        kind = TOOLS[tool].kind
        configs = self._configs(arguments) if kind != "build" else []
        if tool == "make":
            self._make(arguments)
        elif tool in ("nox", "invoke"):
            self._python_tasks(tool, configs, operands)
        elif kind == "tasks":
            self.found.opaque |= tool != "pre-commit"
            for path in self._resolve(*TOOLS[tool].files.split()) or self._resolve("pyproject.toml"):
                self._mentions(self._tree.text(path))
        elif kind == "tests":
            for word in operands:
                self.name_test(word if tool != "unittest" or "/" in word else _module_file(word))
        elif tool == "coverage" and operands[:1] == ["run"]:
            self._interpreter(arguments, line)
        elif tool in ("c8", "nyc") and operands:
            self._command(operands[0], arguments[arguments.index(operands[0]) + 1 :], line)
        elif tool in ("cargo", "go") and operands[:1] == ["run"]:
            self.found.opaque = True
        elif kind == "build":
            self.found.named_tests.update(
                path for path in self._resolve(*operands) if _is_test_program(path, self._tree)
            )
        if tool == "pytest" and any(
            "--doctest" in self._tree.text(path) for path in self._resolve(*_PYTEST_SETTINGS)
        ):
            self.found.tools.add("doctest")

    def _make(self, arguments: Words) -> None:
        runs = {base: self._make_from(base, arguments) for base in self._folders}
        self.found.opaque |= not any(runs.values())
        self._follow_all(line for lines in runs.values() for line in lines)

    def _make_from(self, base: str, arguments: Words) -> list[str]:
        def text(path: str) -> str:
            return self._tree.text(normpath(join(base, path)))

        def glob(pattern: str) -> list[str]:
            return [relpath(path, base or ".") for path in self._glob(normpath(join(base, pattern)))]

        run = read_make(arguments, text, glob, os.environ)
        if not any(map(text, run.makefiles)):
            return []
        paths = (normpath(join(base, path)) for path in run.makefiles)
        # A compiler writes the `.d` files, and a missing `-include` is a judge as soon as it is made.
        self.found.definitions.update(path for path in paths if not regex.search(r"^/|^\.\./|\.d$|\*", path))
        return [line for _, line in run.commands]

    def _python_tasks(self, tool: str, configs: list[str], names: list[str]) -> None:
        files = configs or self._resolve("noxfile.py" if tool == "nox" else "tasks.py")
        if tool == "invoke":
            # A package wins over a module of the same name, so both are the definition.
            self.found.definitions.update(("tasks.py", "tasks/__init__.py"))
            if "tasks/__init__.py" in self._tree.files:
                files = sorted(path for path in self._tree.files if regex.fullmatch(r"tasks/.*\.py", path))
        self.found.definitions.update(files)
        source = "\n".join(map(self._tree.text, files))
        commands = python_commands(source, names)
        if any(command.lstrip("'").startswith(UNKNOWN) for command in commands):
            self._mentions(source)
        self._follow_all(commands)

    def _package_scripts(self, program: str, arguments: Words) -> None:
        self.found.tools.add(program if program in TOOLS else "npm")
        operands = [word for flag, word in pairwise(("", *arguments)) if _is_operand(flag, word)]
        names = {"test" if word in ("t", "tst") else word for word in operands} - {"run", "run-script"}
        self.found.package_scripts |= {prefix + name for name in names for prefix in ("pre", "", "post")}
        manifests = self._tree.by_name.get("package.json", [])
        if not {"--workspaces", "-ws", "--workspace", "-w", "-r", "--recursive", "--filter"} & set(arguments):
            manifests = self._resolve("package.json")
        lines: list[str] = []
        for manifest in manifests:
            self._enter([dirname(manifest)])
            found = package_scripts(self._tree.text(manifest), names)
            self.found.package_scripts.update(found)
            lines.extend(found.values())
        if not lines and not names & {"ci", "install"}:
            self.found.opaque = True
            self.found.tools |= tools_mentioned(" ".join(operands))
        self._follow_all(lines)

    def _follow_all(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.follow(UNKNOWN_VALUE.sub("$UNKNOWN", line))

    def _mentions(self, text: str) -> None:
        """For a definition that cannot be followed: the tools and the judging scripts that it names."""
        self.found.tools |= tools_mentioned(text)
        named = self._resolve(*regex.findall(r"[\w./-]+\.(?:sh|py|[cm]?js)\b", text))
        self.found.definitions.update(filter(scripts.has_judge_name, named))

    def _configs(self, arguments: Words) -> list[str]:
        values = [value for flag, value in pairwise(arguments) if flag in _CONFIG_FLAGS]
        paths = self._resolve(*values, *map(_module_file, values))
        self.found.definitions.update(paths)
        return paths

    def _enter(self, folders: Iterable[str]) -> None:
        for folder in folders:
            reached = {normpath(join(base, folder)) for base in self._folders}
            self._folders.extend(sorted((reached & self._tree.folders) - set(self._folders)))

    def _resolve(self, *words: str) -> list[str]:
        """The project's files that the words may name, from any folder that the check enters."""
        paths = []
        for word in words:
            tail = regex.sub(r"^.*(?:\$\w+|[)}])/", "", word)
            if tail.startswith("/"):
                paths += [
                    path for path in self._tree.by_name.get(basename(tail), ()) if tail.endswith(f"/{path}")
                ]
            else:
                paths += [normpath(join(base, tail)) for base in self._folders]
        found = (path for pattern in paths for path in self._glob(pattern))
        return [path for path in dict.fromkeys(found) if path in self._tree.files]

    def _glob(self, pattern: str) -> list[str]:
        if pattern in self._tree.files or pattern in self._tree.folders:
            return [pattern]
        if not regex.search(r"[*?\[]", pattern):
            return []
        matching = fnmatch.filter([*self._tree.files, *self._tree.folders - {""}], pattern)
        return sorted(path for path in matching if path.count("/") == pattern.count("/"))


def _is_test_program(path: str, tree: Tree) -> bool:
    return scripts.has_judge_name(basename(path)) and bool(
        regex.search(r"\b(?:int|void) main\b", tree.text(path))
    )


def _is_operand(previous: str, word: str) -> bool:
    takes_value = previous in _CONFIG_FLAGS | _FOLDER_FLAGS | {"--ignore", "--deselect", "--cov", "-o"}
    return not takes_value and not word.startswith("-") and not regex.match(r"\w+=|\d+$", word)


def _module_file(module: str) -> str:
    return module if module.endswith(".py") else module.replace(".", "/") + ".py"
