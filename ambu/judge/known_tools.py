"""The programs that checks run, and where each one reads its configuration."""

from dataclasses import dataclass
from typing import Literal

import regex


@dataclass(frozen=True)
class Tool:
    """Each field but `kind` is a space-separated list."""

    kind: Literal["tests", "lint", "build", "tasks"]
    # Globs for the end of a path. The whole file is configuration.
    files: str = ""
    # Dotted keys in pyproject.toml, package.json, Cargo.toml and the like.
    keys: str = ""
    # Globs for sections of setup.cfg and tox.ini.
    sections: str = ""
    # Its own Python modules or npm packages, which a look-alike could replace.
    packages: str = ""
    # Tools whose configuration it reads too.
    uses: str = ""


_GRADLE = Tool("tests", "gradlew gradle-wrapper.* init.gradle*", uses="junit")
_MAVEN = Tool("tests", "mvnw .mvn/*", uses="junit")
_PACKAGE_MANAGER = Tool("tasks", ".npmrc .yarnrc* bunfig.toml", "config")

TOOLS: dict[str, Tool] = {
    "ambu": Tool("tasks", "ambu.toml", "tool.ambu"),
    "pytest": Tool(
        "tests",
        "pytest.ini .pytest.ini pytest.toml .pytest.toml conftest.py",
        "tool.pytest tool.pytest_env project.entry-points.pytest11 tool.poetry.plugins.pytest11",
        "pytest tool:pytest",
        "pytest _pytest pluggy iniconfig xdist pytest_cov",
        "coverage unittest",
    ),
    "unittest": Tool("tests", packages="unittest"),
    "doctest": Tool("tests", packages="doctest"),
    "coverage": Tool("build", ".coveragerc", "tool.coverage", "coverage:*", "coverage"),
    "jest": Tool(
        "tests",
        "jest.config.* jest.setup.* jest-setup.* setupTests.*",
        "jest babel",
        packages="jest jest-cli jest-circus jest-runner expect @jest/core",
        uses="babel",
    ),
    "vitest": Tool("tests", "vitest.*.* vite.config.*", packages="vitest @vitest/expect @vitest/runner"),
    "mocha": Tool("tests", ".mocharc* mocha.opts", "mocha", packages="mocha chai"),
    "ava": Tool("tests", "ava.config.*", "ava", packages="ava"),
    "jasmine": Tool("tests", "jasmine.json jasmine.?js", packages="jasmine jasmine-core"),
    "karma": Tool("tests", "karma.conf.*"),
    "playwright": Tool("tests", "playwright.config.*"),
    "cypress": Tool("tests", "cypress.config.*"),
    "node:test": Tool("tests", "node.config.json"),
    "c8": Tool("build", ".c8rc* .nycrc* nyc.config.*", "c8 nyc"),
    "nyc": Tool("build", uses="c8"),
    "babel": Tool("build", ".babelrc* babel.config.*"),
    "cargo test": Tool(
        "tests",
        ".config/nextest.toml",
        "test lib.test lib.doctest lib.harness package.autotests profile.test"
        " workspace.default-members workspace.exclude",
        uses="cargo",
    ),
    "go test": Tool("tests", "go.work go.env"),
    "junit": Tool("tests", "junit-platform.properties testng.xml META-INF/services/org.junit.*"),
    "mvn": _MAVEN,
    "mvnw": _MAVEN,
    "gradle": _GRADLE,
    "gradlew": _GRADLE,
    "ctest": Tool("tests", "CTestConfig.cmake CTestCustom.cmake CMakePresets.json"),
    "rspec": Tool("tests", ".rspec .rspec-local"),
    "phpunit": Tool("tests", "phpunit.xml phpunit.xml.dist"),
    "bats": Tool("tests"),
    "ruff": Tool("lint", "ruff.toml .ruff.toml", "tool.ruff", packages="ruff"),
    "flake8": Tool("lint", ".flake8", "tool.flake8", "flake8*", "flake8 pyflakes", "pycodestyle"),
    "pycodestyle": Tool("lint", ".pycodestyle", sections="pycodestyle pep8", packages="pycodestyle"),
    "pyflakes": Tool("lint", packages="pyflakes"),
    "pydocstyle": Tool("lint", ".pydocstyle*", "tool.pydocstyle", "pydocstyle"),
    "pylint": Tool("lint", "pylintrc* .pylintrc*", "tool.pylint", "pylint*", "pylint"),
    "mypy": Tool("lint", "mypy.ini .mypy.ini", "tool.mypy", "mypy*", "mypy"),
    "pyright": Tool("lint", "pyrightconfig.json", "tool.pyright tool.basedpyright"),
    "basedpyright": Tool("lint", uses="pyright"),
    "ty": Tool("lint", "ty.toml", "tool.ty"),
    "black": Tool("lint", keys="tool.black", packages="black"),
    "isort": Tool("lint", ".isort.cfg .editorconfig", "tool.isort", "isort tool:isort", "isort"),
    "bandit": Tool("lint", ".bandit", "tool.bandit", "bandit"),
    "codespell": Tool("lint", ".codespellrc", "tool.codespell", "codespell"),
    "eslint": Tool(
        "lint",
        ".eslintrc* eslint.config.* .eslintignore eslint-suppressions.json",
        "eslintConfig eslintIgnore",
        packages="eslint",
    ),
    "prettier": Tool("lint", ".prettierrc* prettier.config.* .prettierignore .editorconfig", "prettier"),
    "biome": Tool("lint", "biome.json biome.jsonc"),
    "oxlint": Tool("lint", ".oxlintrc* .eslintignore"),
    "stylelint": Tool("lint", ".stylelintrc* stylelint.config.* .stylelintignore", "stylelint"),
    "tsc": Tool("lint", "tsconfig*.json jsconfig.json"),
    "vue-tsc": Tool("lint", uses="tsc"),
    "cargo clippy": Tool("lint", "clippy.toml .clippy.toml", "lints workspace.lints", uses="cargo"),
    "cargo fmt": Tool("lint", "rustfmt.toml .rustfmt.toml", uses="cargo"),
    "rustfmt": Tool("lint", uses="cargo fmt"),
    "go vet": Tool("lint", "go.work"),
    "gofmt": Tool("lint"),
    "golangci-lint": Tool("lint", ".golangci.*"),
    "staticcheck": Tool("lint", "staticcheck.conf"),
    "shellcheck": Tool("lint", ".shellcheckrc shellcheckrc"),
    "clang-tidy": Tool("lint", ".clang-tidy"),
    "clang-format": Tool("lint", ".clang-format .clang-format-ignore"),
    "rubocop": Tool("lint", ".rubocop*.yml"),
    "yamllint": Tool("lint", ".yamllint*"),
    "markdownlint": Tool("lint", ".markdownlint*"),
    "cargo": Tool("build", ".cargo/config .cargo/config.toml"),
    **dict.fromkeys(
        ("go", "cc", "gcc", "g++", "c++", "clang", "clang++", "javac", "rustc", "py_compile", "compileall"),
        Tool("build"),
    ),
    "make": Tool("tasks", "Makefile makefile GNUmakefile *.mk"),
    "nox": Tool("tasks", "noxfile.py", "tool.nox", packages="nox"),
    "invoke": Tool("tasks", "invoke.yaml invoke.yml invoke.json", packages="invoke"),
    "tox": Tool("tasks", "tox.ini tox.toml", "tool.tox", "tox:* testenv*", "tox"),
    "hatch": Tool("tasks", "hatch.toml", "tool.hatch.envs"),
    "pdm": Tool("tasks", keys="tool.pdm.scripts"),
    "poe": Tool("tasks", "poe_tasks.*", "tool.poe"),
    "just": Tool("tasks", "justfile Justfile .justfile *.just"),
    "task": Tool("tasks", "[Tt]askfile*.y*ml", "tool.taskipy"),
    "rake": Tool("tasks", "Rakefile *.rake"),
    "pre-commit": Tool("tasks", ".pre-commit-config.yaml"),
    "turbo": Tool("tasks", "turbo.json"),
    "deno": Tool("tasks", keys="tasks test lint fmt exclude"),
    "composer": Tool("tasks", keys="scripts"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), _PACKAGE_MANAGER),
}
PACKAGE_MANAGERS = frozenset(name for name, tool in TOOLS.items() if tool is _PACKAGE_MANAGER)

_ALIASES = {"py.test": "pytest", "inv": "invoke", "gmake": "make", "cargo nextest": "cargo test"}
_JUDGES = [name for name, tool in TOOLS.items() if tool.kind in ("tests", "lint")]
_MENTION = regex.compile(r"(?<![\w-])\L<names>(?![\w-])", names=_JUDGES)


def tool_of(program: str, arguments: tuple[str, ...]) -> str | None:
    """The name in `TOOLS` of what a command runs."""
    if program == "node" and "--test" in arguments:
        return "node:test"
    subcommand = next((word for word in arguments if not word.startswith(("-", "+"))), "")
    names = (_ALIASES.get(name, name) for name in (f"{program} {subcommand}", program))
    return next((name for name in names if name in TOOLS), None)


def tools_mentioned(text: str) -> set[str]:
    """The test runners and linters that a file names, for files whose commands cannot be followed."""
    return set(_MENTION.findall(text))


def with_companions(names: set[str]) -> set[str]:
    used = {other for name in names for other in _used_by(name)} - names
    return with_companions(names | used) if used else names


def _used_by(name: str) -> list[str]:
    uses = TOOLS[name].uses
    return [uses] if uses in TOOLS else uses.split()
