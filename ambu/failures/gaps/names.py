"""Is a missing name the project's own, a slip of the keyboard, or something to install?"""

# ruff: noqa: SIM905 (a list would take a line for each name)

import sys
from collections.abc import Iterable
from itertools import takewhile

from ambu.failures.gaps.origin import unless_raised_here
from ambu.failures.gaps.rule import NO_MATCH, THE_CODE, Scene, Verdict
from ambu.failures.text import pattern

PROGRAMS = frozenset(
    """agentctl ava bandit bash bats bazel biome black bmake bun bundle cargo clang cmake composer
    coverage cpython ctest curl cython dash deno docker dotnet echo egrep eslint flake8 g++ gawk gcc git
    gmake go gofmt gradle grep hatch inv invoke ipython isort jasmine java javac jekyll jest just jython
    make mawk meson mix mocha mvn mypy ncurl ninja nmake node nose nose2 nox npm npx pdm perl pgrep php
    phpunit pip pip3 pipenv pipx playwright pnpm pnpx poetry pre-commit prettier prove ptest py.test
    pylint pypy pyright pytest python python2 python3 pytype qmake rake rspec rtest rubocop ruby ruff
    rust rustc rustup shellcheck swift tox tsc tsx unittest uv uvx vite vitest yarn yarnpkg
    zest""".split()
)
_PACKAGES = frozenset(
    """aiohttp anyio arrow attr attrs boto3 bs4 celery click cryptography cv2 dateutil django docker
    dotenv fastapi flask freezegun grpc httpx hypothesis jinja2 jsonschema jwt lxml markdown matplotlib
    mock msgpack numpy openai openpyxl orjson pandas PIL polars psutil psycopg psycopg2 pyarrow pydantic
    pymongo pytest pytz redis regex requests responses rich scipy simplejson six sklearn sqlalchemy
    tensorflow toml tomli tomlkit torch tqdm typer ujson urllib3 yaml""".split()
)
_DISTRIBUTIONS = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "jwt": "PyJWT",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}
_PLUGINS = {
    "--asyncio-mode": "pytest-asyncio",
    "--cov": "pytest-cov",
    "--cov-report": "pytest-cov",
    "--numprocesses": "pytest-xdist",
    "--reruns": "pytest-rerunfailures",
    "--timeout": "pytest-timeout",
    "-n": "pytest-xdist",
    "benchmark": "pytest-benchmark",
    "httpx_mock": "pytest-httpx",
    "mocker": "pytest-mock",
    "requests_mock": "requests-mock",
}
_NAMESPACES = ("google", "azure", "zope", "ruamel", "opentelemetry", "backports", "jaraco")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte")


def slip_of(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one is a typo of: letters swapped or, in a longer name, one edit away."""
    for right in sorted(known):
        same = len(list(takewhile(bool, map(str.__eq__, name, right))))
        ours, theirs = name[same:], right[same:]
        swapped = len(ours) > 1 and ours[1] + ours[0] + ours[2:] == theirs
        edited = ours[1:] == theirs or ours == theirs[1:] or ours[1:] == theirs[1:]
        if name != right and (swapped or (edited and len(right) > 4 and not ours[:1].isdigit())):
            return right
    return None


def in_command(name: str, scene: Scene) -> bool:
    """Whether the check names it. A tool may print it as an absolute path."""
    words = (
        word.strip("'\"").removeprefix("./").removesuffix("...").rstrip("/")
        for word in pattern(r"[\s;&|()=]++").split(scene.command)
    )
    return any(word and f"/{name.rstrip('/')}".endswith(f"/{word}") for word in words)


def _mistyped(name: str) -> Verdict | None:
    right = None if name in PROGRAMS else slip_of(name, PROGRAMS)
    return ("check_rubric", f"Correct `{{name}}` in the check: did you mean `{right}`?") if right else None


def python_module(name: str, scene: Scene) -> Verdict | None:
    top = name.partition(".")[0]
    own = scene.project.names(".py", ".pyi", ".pyx")
    if in_command(name, scene) and not (
        scene.problem and scene.problem.frames and "_FailedTest" not in scene.context
    ):
        if top in own or "unittest" in scene.command or "lint" in scene.command:
            return "check_rubric", "Correct the check: it names the module `{name}`, which does not exist."
        return _mistyped(name)
    if top in own or (not own and f"{top}/" in scene.context.replace(f"site-packages/{top}/", "")):
        return THE_CODE
    # Python names the first part that is missing, so the package itself is installed and the import is wrong.
    if top != name and top not in _NAMESPACES and "No module named" in scene.context:
        return THE_CODE
    if top in _DISTRIBUTIONS:
        return "environment", f"Install `{_DISTRIBUTIONS[top]}` (for `import {{name}}`) where the check runs."
    if top in _PACKAGES or top in sys.stdlib_module_names:
        return None
    awaited = f"test_{top}" in own or f"{top}_test" in own
    return THE_CODE if awaited or slip_of(top, own | sys.stdlib_module_names | _PACKAGES) else None


def pytest_plugin(words: str, scene: Scene) -> Verdict | None:
    """An unknown fixture or option is a missing plugin only if a well-known plugin provides it."""
    known = (word.partition("=")[0].rstrip("0123456789") for word in words.split())
    if (name := next(filter(_PLUGINS.__contains__, known), None)) and (
        scene.in_test or "pytest" in scene.rest
    ):
        return "environment", f"Install `{_PLUGINS[name]}`, which provides `{name}`."
    return NO_MATCH


def node_module(name: str, scene: Scene) -> Verdict | None:
    if "node_modules/" in name:
        return None
    if name.startswith("/") and in_command(name, scene):
        return "check_rubric", "Correct the check: `{name}` does not exist."
    is_path = name.startswith((".", "/", "@/", "~", "#", "$", "node:"))
    return THE_CODE if is_path or name.partition("/")[0] in scene.project.names(*_SCRIPTS) else None


def go_package(name: str, scene: Scene) -> Verdict | None:
    """The project's own import paths start with that of a package that go was building."""
    building = pattern(r"^(?:# |FAIL\t|package )([\w.-]++/[\w.-]++)").findall(scene.rest)
    return THE_CODE if any(name.startswith(f"{root}/") for root in building) else None


def own_source(name: str, scene: Scene) -> Verdict | None:
    """For Perl, Ruby and Java, whose module names are paths under another spelling."""
    own = scene.project.names(".pm", ".rb", ".java", ".kt") - {"com", "org", "net", "io", "java", "test"}
    parts = pattern(r"[./]").split(name)
    is_local = name.startswith(("/", ".")) or (name[0].isupper() and len(parts) == 1)
    return THE_CODE if is_local or own.intersection(parts[:2]) else None


def header(name: str, scene: Scene) -> Verdict | None:
    folder = name.rpartition("/")[0]
    quoted = f'"{name}"' in scene.context
    return (
        THE_CODE
        if scene.project.has(name) or (quoted and (not folder or scene.project.has_folder(folder)))
        else None
    )


def program(name: str, scene: Scene) -> Verdict | None:
    if name.endswith("zsh") or name.isdigit():  # zsh puts the name last.
        return NO_MATCH
    if unless_raised_here(name, scene):
        return THE_CODE
    if "/" in name:
        if name.startswith("/") or pattern(r"env/|node_modules/|vendor/").search(name):
            return None
        return (
            ("check_rubric", "Correct the check: `{name}` does not exist.")
            if in_command(name, scene)
            else THE_CODE
        )
    if in_command(name, scene):
        if scene.project.has(name) or name.endswith((".sh", ".py")):
            return "check_rubric", "Correct the check: give `{name}` with its path, such as `./{name}`."
        return _mistyped(name)
    # In a script of the project, a typo or a call of a function not yet written is a bug like any other.
    if pattern(r"\.(?:sh|bash|bats): (?:line )?\d").search(scene.context):
        function = "_" in name and not name.startswith(("pg_", "x86_", "ssh_"))
        return THE_CODE if function or _mistyped(name) or name in scene.project.names(".sh") else None
    return _mistyped(name)


def spawned_program(name: str, scene: Scene) -> Verdict | None:
    """The same error stands for a missing data file, unless it comes from starting a process."""
    spawned = scene.problem and any(path.endswith("subprocess.py") for path, _ in scene.problem.frames[:1])
    return program(name, scene) if spawned else NO_MATCH


def variable(name: str, scene: Scene) -> Verdict | None:
    return None if pattern(r"\benviron\b|<frozen os>|/os\.py").search(scene.context) else THE_CODE
