"""Is a missing name the project's own, a slip of the keyboard, or something to install?"""

# ruff: noqa: SIM905 (a list would take a line for each name)

import sys
from collections.abc import Iterable
from itertools import takewhile

from ambu.failures.gaps.command import PROGRAMS, in_command
from ambu.failures.gaps.origin import unless_raised_here
from ambu.failures.gaps.rule import NO_MATCH, THE_CODE, Scene, Verdict
from ambu.failures.text import pattern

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
# By fixture, or by the first word of an option.
_PLUGINS = {
    **{f"--{word}": f"pytest-{word}" for word in "asyncio benchmark cov html randomly timeout".split()},
    **dict.fromkeys(("-n", "--numprocesses", "--dist"), "pytest-xdist"),
    **dict.fromkeys(("--ds", "django_db"), "pytest-django"),
    "--reruns": "pytest-rerunfailures",
    "benchmark": "pytest-benchmark",
    "httpx_mock": "pytest-httpx",
    "mocker": "pytest-mock",
    "requests_mock": "requests-mock",
}
_ADD_ONS = frozenset("audit clippy compose deny fmt hack insta lfs llvm-cov miri nextest tarpaulin".split())
_BASH_ONLY = ("source", "[[", "pushd", "shopt")
_NAMESPACES = ("google", "azure", "zope", "ruamel", "opentelemetry", "backports", "jaraco")
NO_SUCH_PATH: Verdict = ("check_rubric", "Correct the check: `{name}` does not exist.")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte")


def slip_of(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one is a typo of: letters swapped or, in a longer name, one edit away."""
    for right in sorted(known):
        same = len(list(takewhile(bool, map(str.__eq__, name, right))))
        ours, theirs = name[same:], right[same:]
        swapped = len(ours) > 1 and ours[1] + ours[0] + ours[2:] == theirs
        edited = ours[1:] == theirs or ours == theirs[1:] or ours[1:] == theirs[1:]
        is_long = len(right) > 4 or (len(right) == 4 and len(name) == 3)
        if name != right and (swapped or (edited and is_long and not ours[:1].isdigit())):
            return right
    return None


def _mistyped(name: str) -> Verdict | None:
    right = None if name in PROGRAMS else slip_of(name, PROGRAMS)
    return ("check_rubric", f"Correct `{{name}}` in the check: did you mean `{right}`?") if right else None


def python_module(name: str, scene: Scene) -> Verdict | None:
    top = name.partition(".")[0]
    own = scene.project.names(".py", ".pyi", ".pyx")
    by_the_code = scene.problem and scene.project.frames(scene.problem)
    if not by_the_code and in_command(f"{name}.py", scene):
        return NO_SUCH_PATH
    if not by_the_code and in_command(name, scene):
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
    for name in pattern(r"(?<!\S)(?:-++[a-z]++|\w++)").findall(words):
        if name in _PLUGINS and (scene.in_test or "pytest" in scene.rest):
            return "environment", f"Install `{_PLUGINS[name]}`, which provides `{name}`."
    return NO_MATCH


def add_on(name: str, scene: Scene) -> Verdict | None:
    """Likewise an unknown subcommand of cargo, git or docker."""
    return None if name in _ADD_ONS else NO_MATCH


def node_module(name: str, scene: Scene) -> Verdict | None:
    if "node_modules/" in name:
        return None
    if name.startswith("/") and in_command(name, scene):
        return NO_SUCH_PATH
    is_path = name.startswith((".", "/", "@/", "~", "#", "$", "node:"))
    return THE_CODE if is_path or name.partition("/")[0] in scene.project.names(*_SCRIPTS) else None


def go_package(name: str, scene: Scene) -> Verdict | None:
    """The project's own import paths start with that of a package that go was building."""
    building = pattern(r"^(?:# |FAIL\t|package )([\w.-]++/[\w.-]++)").findall(scene.rest)
    return THE_CODE if any(name.startswith(f"{root}/") for root in building) else None


def own_source(name: str, scene: Scene) -> Verdict | None:
    """For Perl, Ruby and Java, whose module names are paths under another spelling."""
    if name.endswith(".rb") and in_command(name, scene):
        return NO_SUCH_PATH
    own = scene.project.names(".pm", ".rb", ".java", ".kt") - {"com", "org", "net", "io", "java", "test"}
    parts = pattern(r"[./]").split(name)
    is_local = name.startswith(("/", ".")) or (name[0].isupper() and len(parts) == 1)
    return THE_CODE if is_local or own.intersection(parts[:2]) else None


def header(name: str, scene: Scene) -> Verdict | None:
    if in_command(name, scene):
        return NO_SUCH_PATH
    folder = name.rpartition("/")[0]
    is_local = f'"{name}"' in scene.context and (not folder or scene.project.has_folder(folder))
    return THE_CODE if is_local or scene.project.has(name) else None


def program(name: str, scene: Scene) -> Verdict | None:
    if name.endswith("zsh") or name.isdigit():  # zsh puts the name last.
        return NO_MATCH
    if unless_raised_here(name, scene):
        return THE_CODE
    if "/" in name:
        if name.startswith("/") or pattern(r"env/|node_modules/|vendor/").search(name):
            return None
        return NO_SUCH_PATH if in_command(name, scene) else THE_CODE
    if in_command(name, scene):
        if name in _BASH_ONLY:
            return "check_rubric", "Correct the check: its shell has no `{name}`, which is bash's own."
        if scene.project.has(name) or name.endswith((".sh", ".py", ".mk")):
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
    """A name in capitals may be any key or constant, unless the environment is in sight."""
    reads = r"\b(?:environ|[Gg]etenv|process\.env|ENV\[)|<frozen os>|/os\.py"
    # A test that removes the variable wants the code to do without it.
    return None if pattern(reads).search(scene.context) and "delenv(" not in scene.context else THE_CODE


def setting(name: str, scene: Scene) -> Verdict | None:
    """In a sentence, a name that ends as secrets and addresses do is enough."""
    endings = ("_TOKEN", "_KEY", "_SECRET", "_PASSWORD", "_URL", "_URI", "_DSN", "_HOST", "_HOME")
    return None if name.endswith(endings) or not variable(name, scene) else NO_MATCH
