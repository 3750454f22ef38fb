"""Tell a missing name that an edit can mend (the project's own, misspelt, dropped) from one to install."""

# ruff: noqa: SIM905 (a list would take a line for each name)

import sys
from collections.abc import Iterable
from itertools import takewhile

from ambu.failures.gaps.command_line import PROGRAMS, in_command
from ambu.failures.gaps.origin import unless_raised_here
from ambu.failures.gaps.signs import CODE_BUG, NO_MATCH, FailedCheck, Overruling
from ambu.failures.lines import pattern
from ambu.failures.model import Failure

_PACKAGES = frozenset(
    """aiofiles aiohttp alembic anthropic anyio arrow asyncpg attr attrs babel bcrypt boto boto3 botocore bs4
    cachetools celery certifi chardet click colorama coverage cryptography cv2 dateutil django docker docutils
    dotenv faker fastapi filelock flask freezegun grpc gunicorn httpx hypothesis jinja2 jsonschema jwt keras
    loguru lxml markdown markupsafe marshmallow matplotlib mock msgpack networkx nltk numpy openai openpyxl
    orjson packaging pandas paramiko pendulum PIL platformdirs plotly polars psutil psycopg psycopg2 pyarrow
    pydantic pygame pygments pymongo pymysql pytest pytz redis regex requests responses rich scipy seaborn
    selenium setuptools simplejson six sklearn sphinx sqlalchemy starlette structlog sympy tabulate tenacity
    tensorflow toml tomli tomlkit torch tornado tqdm transformers typer typing_extensions ujson urllib3
    uvicorn websocket websockets werkzeug yaml""".split()
)
_NODE_PACKAGES = frozenset(
    """assert axios chai chalk child_process commander crypto dayjs dotenv eslint events express fastify http
    https jest jsonwebtoken lodash mocha moment mongoose path preact react react-dom readline rxjs semver
    sinon stream supertest typescript util uuid vitest webpack yargs""".split()
)
_C_HEADERS = frozenset(
    """algorithm assert ctype errno fstream functional iostream limits math memory pthread signal sstream
    stdarg stdbool stddef stdint stdio stdlib string time unistd unordered_map vector""".split()
)
# Removed from the language or its library, as `imp` was from Python 3.12. The code has to change.
_DROPPED = frozenset(
    """BaseHTTPServer ConfigParser Cookie HTMLParser Queue SimpleHTTPServer SocketServer StringIO Tkinter
    UserDict __builtin__ aifc asynchat asyncore audioop binhex cPickle cStringIO cgi cgitb chunk commands
    cookielib crypt distutils dummy_threading formatter httplib imghdr imp lib2to3 mailcap md5 nntplib nose
    parser pipes pkg_resources sets smtpd sndhdr sunau symbol telnetlib thread urllib2 urlparse uu xdrlib
    xmlrpclib javax.activation javax.annotation javax.xml.bind sun.misc sun.reflect conio.h io.h iostream.h
    longintrepr.h malloc.h stropts.h sys/cdefs.h sys/sysctl.h termio.h windows.h xlocale.h""".split()
)
# Parts of Python's own library that a build or a distribution may leave out.
_OPTIONAL_STDLIB = frozenset("bz2 ctypes curses ensurepip lzma sqlite3 ssl tkinter venv zlib".split())
_OPTIONAL_VARIABLE = (
    r"(?:PYTHON|LC_|XDG_|CONDA_|PYTEST_|TRAVIS|GITHUB_(?!TOKEN)|LD_|DYLD_|SUDO_|SSH_(?:TTY|C)|BASH_|ZSH_)\w*"
    r"|(?:PROMPT|TERM)_\w*"
    r"|\w*(?:FLAGS|_OPTS|_OPTIONS|_ARGS|_PROXY|DEBUG|VERBOSE|LOG_?LEVEL|COLOR|_VISIBLE_DEVICES|_NUM_THREADS)"
    r"|(?:NODE|PKG_CONFIG|LIBRARY)_PATH|(?:VIRTUAL|NODE|RACK|RAILS)_ENV"
    r"|(?!\w*(?:KEY|TOKEN|SECRET|PASSWORD|HOST|URL|DISPLAY))[A-Z0-9]+"  # One plain word: CI, TERM, CLASSPATH.
)
# Nobody installs a package by one of these names; the project's own was moved, or is not on the path.
_PLAIN_NAMES = frozenset(
    "api app base common config conftest core helpers lib main models settings src tests util utils".split()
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
    **{f"--{word}": f"pytest-{word}" for word in "asyncio benchmark cov html mypy randomly timeout".split()},
    **dict.fromkeys(("-n", "--numprocesses", "--dist"), "pytest-xdist"),
    **dict.fromkeys(("--ds", "django_db"), "pytest-django"),
    "--no-cov": "pytest-cov",
    "--reruns": "pytest-rerunfailures",
    "benchmark": "pytest-benchmark",
    "httpx_mock": "pytest-httpx",
    "mocker": "pytest-mock",
    "requests_mock": "requests-mock",
}
_ADD_ONS = frozenset("audit clippy compose deny fmt hack insta lfs llvm-cov miri nextest tarpaulin".split())
_BASH_ONLY = ("source", "[[", "pushd", "popd", "shopt", "declare", "function")
_UNVERSIONED = ("python", "python2", "pip")
_NAMESPACES = ("google", "azure", "zope", "ruamel", "opentelemetry", "backports", "jaraco")
NO_SUCH_PATH: Overruling = ("check_rubric", "Correct the check: `{name}` does not exist.")
_SCRIPTS = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".vue", ".svelte")


def typo_of(name: str, known: Iterable[str]) -> str | None:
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


def _mistyped(name: str) -> Overruling | None:
    right = None if name in PROGRAMS else typo_of(name, PROGRAMS)
    return ("check_rubric", f"Correct `{{name}}` in the check: did you mean `{right}`?") if right else None


def python_module(name: str, check: FailedCheck) -> Overruling | None:
    top = name.partition(".")[0]
    own = check.project.names(".py", ".pyi", ".pyx")
    by_the_code = check.problem and check.project.frames(check.problem)
    if not by_the_code and in_command(f"{name}.py", check):
        return NO_SUCH_PATH
    if not by_the_code and in_command(name, check):
        if top in own or "unittest" in check.command or "lint" in check.command:
            return "check_rubric", "Correct the check: it names the module `{name}`, which does not exist."
        return _mistyped(name)
    in_a_path = f"{top}/" in check.context.replace(f"site-packages/{top}/", "")
    if top in _DROPPED or top in _PLAIN_NAMES or top in own or (not own and in_a_path):
        return CODE_BUG
    # Python names the first part that is missing, so the package itself is installed and the import is wrong.
    if top != name and top not in _NAMESPACES and "No module named" in check.context:
        return CODE_BUG
    if top in sys.stdlib_module_names:  # `tomllib` on Python 3.10 needs a fallback.
        return None if top in _OPTIONAL_STDLIB or top[0] == "_" else CODE_BUG
    if top in _DISTRIBUTIONS:
        return "environment", f"Install `{_DISTRIBUTIONS[top]}` (for `import {{name}}`) where the check runs."
    if top in _PACKAGES:
        return None
    installed = pattern(r"-packages/(\w++)").findall(check.context)
    known = {*own, *sys.stdlib_module_names, *_PACKAGES, *_DISTRIBUTIONS.values(), *installed} - {top}
    is_to_be_written = f"test_{top}" in own or f"{top}_test" in own
    return CODE_BUG if is_to_be_written or _is_misspelt(top, known) else None


def _is_misspelt(name: str, known: Iterable[str]) -> bool:
    """As in `import reqeusts` or `import Numpy`."""
    lowered = {right.lower() for right in known}
    return name.lower() in lowered or bool(typo_of(name.lower(), lowered))


def _spellings(missing: str) -> set[str]:
    """What a person may call the thing: `PyYAML` for `yaml`, `pcap` for `pcap.h`, `uuid` for its Go path."""
    top = missing.partition(".")[0]
    last = missing.rpartition("/")[2].partition(".")[0]
    return {missing, top, last, missing.partition("/")[0], _DISTRIBUTIONS.get(top, top)} - {""}


def pytest_plugin(words: str, check: FailedCheck) -> Overruling | None:
    """An unknown fixture or option is a missing plugin only if a well-known plugin provides it."""
    by_pytest = pattern(r"py\.?test|\[file_or_dir\]|inifile:").search(f"{check.command} {check.rest}")
    for name in pattern(r"(?<!\S)(?:--no-cov|-++[a-z]++|\w++)").findall(words):
        if name in _PLUGINS and (check.in_test or by_pytest):
            return "environment", f"Install `{_PLUGINS[name]}`, which provides `{name}`."
    return NO_MATCH


def add_on(name: str, check: FailedCheck) -> Overruling | None:
    """`cargo nextest` is something to install, and `cargo tset` a mistake in the check."""
    return None if name in _ADD_ONS else NO_MATCH


def node_module(name: str, check: FailedCheck) -> Overruling | None:
    if "node_modules/" in name:  # Node names a file when the package is there and has dropped it.
        return CODE_BUG if f"{name}' imported from" in check.context else None
    if name.startswith("/") and in_command(name, check):
        return NO_SUCH_PATH
    is_path = name.startswith((".", "/", "@/", "~", "#", "$", "node:"))
    package, _, inside = name.removeprefix("@").partition("/")
    own = check.project.names(*_SCRIPTS)
    if name[0] == "@":  # "@acme/billing" may be packages/billing.
        return (
            CODE_BUG if is_path or check.project.has_folder(f"packages/{inside.partition('/')[0]}") else None
        )
    is_wrong = inside or (package not in _NODE_PACKAGES and _is_misspelt(package, _NODE_PACKAGES | own))
    return CODE_BUG if is_path or package in own or is_wrong else None


def go_package(name: str, check: FailedCheck) -> Overruling | None:
    """The project's own import paths start with that of a package that go was building."""
    building = pattern(r"^(?:# |FAIL\t|package )([\w.-]++/[\w.-]++)").findall(check.rest)
    return CODE_BUG if any(name.startswith(f"{root}/") for root in building) else None


def own_source(name: str, check: FailedCheck) -> Overruling | None:
    """For Perl, Ruby and Java, whose module names are paths under another spelling."""
    if name.endswith(".rb") and in_command(name, check):
        return NO_SUCH_PATH
    own = check.project.names(".pm", ".rb", ".java", ".kt") - {"com", "org", "net", "io", "java", "test"}
    parts = pattern(r"[./]").split(name)
    is_local = name.startswith(("/", ".")) or (name[0].isupper() and len(parts) == 1)
    is_dropped = any(".".join(parts[:length]) in _DROPPED for length in (2, 3))
    return CODE_BUG if is_local or is_dropped or own.intersection(parts[:2]) else None


def header(name: str, check: FailedCheck) -> Overruling | None:
    if in_command(name, check):
        return NO_SUCH_PATH
    own = {part.lower() for part in check.project.names(".h", ".hh", ".hpp", ".c", ".cc", ".cpp", ".cxx")}
    top, is_nested, _ = name.lower().partition("/")
    stem = top.partition(".")[0]
    shown = check.context + check.rest[-20_000:]
    is_quoted, is_system = f'"{name}"' in shown, f"<{name}>" in shown
    if is_nested:
        is_own = top in own or top in ("", ".", "..") or top.endswith(":")
    else:  # <pcap.h> is the library's even beside the project's own pcap.c.
        is_own = is_quoted or (not is_system and stem in own)
    is_wrong = name in _DROPPED or (
        not is_nested and stem not in _C_HEADERS and typo_of(stem, _C_HEADERS | own)
    )
    return CODE_BUG if is_own or is_wrong or check.project.has(name) else None


def program(name: str, check: FailedCheck) -> Overruling | None:
    if name.endswith("zsh") or name.isdigit():  # zsh puts the name last.
        return NO_MATCH
    if unless_raised_here(name, check) or has_a_carriage_return(name, check):
        return CODE_BUG
    if "/" in name:
        if name.startswith("/") or pattern(r"env/|node_modules/|vendor/").search(name):
            return None
        return NO_SUCH_PATH if in_command(name, check) else CODE_BUG
    if in_command(name, check):
        if name in _BASH_ONLY:
            return "check_rubric", "Correct the check: its shell has no `{name}`, which is bash's own."
        if check.project.has(name) or name.endswith((".sh", ".py", ".mk")):
            return "check_rubric", "Correct the check: give `{name}` with its path, such as `./{name}`."
        return _mistyped(name)
    # The project can use plain sh, call `python3`, or give its own program a path.
    is_own = check.project.has(name) or name in check.project.names(".c", ".cc", ".cpp")
    if name in _BASH_ONLY or name in _UNVERSIONED or is_own:
        return CODE_BUG
    # In a script of the project, a typo or a call of a function not yet written is a bug like any other.
    if pattern(r"\.(?:sh|bash|bats): (?:line )?\d").search(check.context):
        function = "_" in name and not name.startswith(("pg_", "x86_", "ssh_"))
        return CODE_BUG if function or _mistyped(name) or name in check.project.names(".sh") else None
    return _mistyped(name)


def has_a_carriage_return(name: str, check: FailedCheck) -> Overruling | None:
    """A script saved with CRLF asks for a program such as `bash\\r`."""
    return CODE_BUG if "\\r" in name or name.endswith("^M") else None


def forbidden_path(name: str, check: FailedCheck) -> Overruling | None:
    """A test that writes under /usr or /etc needs another path, not more rights."""
    is_the_systems = check.in_test and name.startswith(("/usr/", "/etc/", "/opt/"))
    return CODE_BUG if is_the_systems else unless_raised_here(name, check)


def spawned_program(name: str, check: FailedCheck) -> Overruling | None:
    """FileNotFoundError is about a data file, unless `subprocess` raised it."""
    spawned = check.problem and any(path.endswith("subprocess.py") for path, _ in check.problem.frames[:1])
    return program(name, check) if spawned else NO_MATCH


def required_variable(name: str, check: FailedCheck) -> Overruling | None:
    """Code must do without a variable that a working machine may lack, such as PYTHONPATH."""
    return CODE_BUG if pattern(_OPTIONAL_VARIABLE).fullmatch(name) else None


def variable(name: str, check: FailedCheck) -> Overruling | None:
    """`KeyError: 'TOKEN'` is about a variable only if the failing code reads the environment."""
    reads = r"\b(?:environ|[Gg]etenv|process\.env|ENV\[)|<frozen os>|/os\.py"
    # A test that removes the variable wants the code to do without it.
    is_read = pattern(reads).search(check.context) and "delenv(" not in check.context
    return required_variable(name, check) if is_read else CODE_BUG


def setting(name: str, check: FailedCheck) -> Overruling | None:
    """In "API_TOKEN is missing", the name's ending is enough to make it a variable."""
    endings = ("_TOKEN", "_KEY", "_SECRET", "_PASSWORD", "_URL", "_URI", "_DSN", "_HOST", "_HOME")
    return None if name.endswith(endings) or not variable(name, check) else NO_MATCH


_DOING_WITHOUT = (
    r"\b(?:replac|remov|drop|optional|instead|without|switch|migrat|port|swap|vendor|laz[yi]|fall ?back"
    r"|rid of|no longer|stop|avoid|eliminat|ditch|away|off\b|reimplement|rewrite|mock|stub|skip|guard|default"
    r"|missing|absent|unavailable)|(?:n't|\bnot?) (?:be )?(?:need|requir|depend|import|us|install|avail|set)"
)
_KEEPS_IT = r"(?:n't|\bnot|\bnever|\bwithout) (?:remov|drop|replac|mock|skip|stub)[^.,;\n]*+"
# In "replace json with orjson" it is json that goes, and no edit supplies a missing orjson.
_THE_REPLACEMENT = (
    r"\b(?:(?:replac|swap)[^.;\n]{0,80}? (?:with|by|for)|(?:switch|migrat|port|mov)[^.;\n]{0,80}? to) \K\S++"
    r"|\buse \K\S++(?= instead| rather)"
)


def goal_covers(goal: str, failure: Failure) -> bool:
    """Whether the goal speaks of replacing what the machine lacks, or of making it optional."""
    if failure.gap != "environment":
        return False
    text = pattern(_KEEPS_IT).sub("", goal.lower().replace("\u2019", "'").replace("_", "-"))
    words = {
        word.rstrip(".-") for word in pattern(r"[\w@/.-]++").findall(pattern(_THE_REPLACEMENT).sub("", text))
    }
    names = {spelling.lower().replace("_", "-") for name in failure.missing for spelling in _spellings(name)}
    return bool(words & names and pattern(_DOING_WITHOUT).search(text))
