import pytest

from ambu.failures.analysis import combine
from ambu.failures.gaps import goal_covers
from tests.failures.captures import CAPTURES, analyzed, of_output, pytest_report

MISSING = {
    "environment": {
        "env-wrapper": "golangci-lint",
        "env-add-on": "nextest",
        "env-plugin-option": "pytest-benchmark",
        "env-which": "pandoc",
        "env-getenv": "API_KEY",
        "env-secret": "GITHUB_TOKEN",
        "env-version": "3.13",
        "env-nox-version": "2099",
        "env-wrapped": "lxml",
        "env-cov": "pytest-cov",
        "env-conftest": "sqlalchemy",
        "env-mypy": "fastapi",
        "env-tsc": "zod",
        "env-go": "google/uuid",
        "env-cargo": "offline",
        "env-ld": "zzq",
        "env-make": "protoc",
        "env-make-header": "pcap.h",
        "env-javac": "org.junit",
        "env-unbound": "DEPLOY_ENV",
        "env-curl": "127.0.0.1:",
        "env-venv": ".venv",
        "env-gover": "1.99",
        "env-go-exec": "sox9",
        "env-node-spawn": "pandocx",
        "env-py-var-keyerror": "DATABASE_URL",
        "env-py-shell-tool": "wkhtmltopdf",
        "env-nox-interpreter": "3.9",
        "inv-hide-env": "jinja9",
    },
    "check_rubric": {
        "rubric-named-option": "--silnt",
        "rubric-usage": "abc",
        "rubric-jar": "app.jar",
        "rubric-in-script": "runInBnad",
        "rubric-cd": "`src`",
        "rubric-bashism": "source",
        "rubric-cargo": "api",
        "rubric-js0": "lint",
        "rubric-go": "pkg/x",
        "rubric-jest-none": "no tests",
        "rubric-typo-bash": "`python`",
        "rubric-py-flag": "--fail-fast",
        "rubric-py-no-tests": "no tests",
        "rubric-inv-task": "`tests`",
        "rubric-make-target": "`check`",
        "rubric-py-script": "runtests.py",
        "rubric-ut-name": "TestBook",
        "rubric-bash-syntax": "syntax",
    },
    "transient": {
        "transient-status-line": "429",
        "transient-no-cause": "fetch failed",
        "transient-curl-503": "503",
        "transient-curl-reset": "reset",
        "transient-curl-slow": "timed out",
        "transient-git": "502",
        "transient-go": "reset",
        "transient-httpx-invoke": "Too Many Requests",
        "inv-hide-tr": "Too Many Requests",
    },
}


@pytest.mark.parametrize(("gap", "name"), [(gap, name) for gap, names in MISSING.items() for name in names])
def test_a_gap_is_named_with_its_cure(gap, name):
    failure = analyzed(name)
    assert failure.gap == gap
    assert MISSING[gap][name] in failure.next_step
    assert failure.evidence


@pytest.mark.parametrize("name", [name for name in CAPTURES if name.startswith("decoy-") or " " in name])
def test_a_bug_in_the_code_is_execution(name):
    failure = analyzed(name)
    assert (failure.gap, failure.next_step) == ("execution", "")


@pytest.mark.parametrize(
    ("files", "gap"),
    [
        (["t.py", "src/billing/__init__.py"], "execution"),
        (["t.py", "tests/test_billing.py"], "execution"),
        (["t.py", "docs/billing/index.md"], "environment"),
    ],
)
def test_files_tell_an_own_module_from_a_package(files, gap):
    report = pytest_report(("test_a", 1, "ModuleNotFoundError: No module named 'billing'"))
    assert of_output(report, files=files).gap == gap


def test_a_compile_error_may_mention_an_argument_of_the_check():
    output = "error[E0425]: cannot find function `parse` in this scope\n --> src/lib.rs:1:1\n"
    assert of_output(output, command="cargo test parse", files=["src/lib.rs"]).gap == "execution"


def test_a_timeout_is_execution_with_its_partial_output():
    failure = analyzed("transient-curl-503", exit_code=None, timed_out=True)
    assert (failure.gap, failure.headline) == ("execution", "The check timed out.")
    assert "503" in failure.digest


@pytest.mark.parametrize(("test", "gap"), [("test_prices", "transient"), ("test_retries", "execution")])
def test_an_outage_that_a_test_is_about_is_the_codes_to_handle(test, gap):
    report = pytest_report((test, 1, "HTTPError: 503 Server Error for url: http://127.0.0.1/a"))
    assert of_output(report).gap == gap


def test_a_crash_of_the_projects_own_server_is_no_outage():
    report = pytest_report(("test_a", 1, "ConnectionResetError: [Errno 104] Connection reset by peer"))
    crash = '--- Captured stderr call ---\n  File "/p/app.py", line 3, in do_GET\n=== short'
    assert of_output(report, files=["app.py"]).gap == "transient"
    assert of_output(report.replace("=== short", crash), files=["app.py"]).gap == "execution"


def no_module(name):
    return pytest_report(("test_a", 1, f"ModuleNotFoundError: No module named '{name}'"))


def no_header(name, quotes="<>"):
    include = f"#include {quotes[0]}{name}{quotes[1]}"
    return f"src/a.c:3:10: fatal error: {name}: No such file or directory\n    3 | {include}\n"


def unset(name):
    return pytest_report(("test_a", 1, f"KeyError: '{name}'")).replace("check()", f"os.environ['{name}']")


def refused(address, test="test_a"):
    error = f"ConnectionError: http://{address}/ [Errno 111] Connection refused"
    return pytest_report((test, 1, error))


FILES = ["t.py", "src/a.c", "include/acme/ring.h", "packages/billing/index.js", "run.sh"]
AN_EDIT_CAN_MEND = [
    *map(no_module, ["imp", "distutils", "pkg_resources", "urllib2", "tomllib", "pydantic.v2"]),
    *map(no_module, ["reqeusts", "Numpy", "pyyaml", "tenacty"]),
    *map(no_header, ["acme/queue.h", "stdoi.h", "sys/sysctl.h"]),
    no_header("Acme/ring_v2.h", '""'),
    *(f"Error: Cannot find module '{name}'" for name in ["@acme/billing", "lodahs", "uuid/v4"]),
    "A.java:3: error: package javax.xml.bind does not exist",
    *map(unset, ["PYTHONPATH", "CI", "XDG_CONFIG_HOME", "HTTPS_PROXY"]),
    "run.sh: line 4: LD_LIBRARY_PATH: unbound variable",
    pytest_report(("test_a", 1, "OSError: [Errno 98] Address already in use")),
    "Error: listen EADDRINUSE: address already in use :::3000",
    refused("127.0.0.1:41873"),
    refused("localhost:8000", "test_server_starts"),
    refused("localhost:8000").replace("check()", "start_server(); check()"),
    "Error: ECONNREFUSED, Connection refused",
    no_module("utils"),
    "make: run.sh: Command not found",
    "run.sh: line 9: SCM: unbound variable",
    pytest_report(("test_a", 1, "PermissionError: [Errno 13] Permission denied: '/usr/share/acme/out'")),
    "run.sh: 3: source: not found",
    "run.sh: line 2: python: command not found",
    "/usr/bin/env: 'bash\\r': No such file or directory",
]
NO_EDIT_CAN_MEND = [
    *map(no_module, ["numpy", "tkinter", "_ssl", "shapely"]),
    *map(no_header, ["pcap.h", "openssl/ssl.h"]),
    *(f"Error: Cannot find module '{name}'" for name in ["@babel/core", "preact"]),
    *map(unset, ["DATABASE_URL", "GITHUB_TOKEN"]),
    refused("localhost:8000"),
    refused("localhost:5432", "test_server_starts"),
    refused("billing.internal:8000", "test_server_starts"),
]


@pytest.mark.parametrize("output", AN_EDIT_CAN_MEND + NO_EDIT_CAN_MEND)
def test_the_machine_is_blamed_only_when_no_edit_could_be_the_cure(output):
    assert of_output(output, files=FILES).gap == (
        "execution" if output in AN_EDIT_CAN_MEND else "environment"
    )


@pytest.mark.parametrize("options", ["--cov", "--cov-report=xml --cov=src", "--no-cov"])
def test_an_unknown_cov_option_means_that_the_plugin_is_missing(options):
    usage = "ERROR: usage: __main__.py [options] [file_or_dir] [file_or_dir] [...]\n"
    output = f"{usage}__main__.py: error: unrecognized arguments: {options}\n  inifile: None\n"
    failure = of_output(output, command=f"python -m pytest {options}", exit_code=4)
    assert (failure.gap, "pytest-cov" in failure.next_step) == ("environment", True)


@pytest.mark.parametrize(
    ("goal", "covered"),
    [
        ("Replace yaml with tomllib", True),
        ("Make PyYAML optional.", True),
        ("Use json instead of `yaml`", True),
        ("Don\u2019t require yaml at import time", True),
        ("It should start when yaml is not installed", True),
        ("Make the check pass.", False),
        ("Fix the yaml loader", False),
        ("Drop the lxml dependency", False),
        ("Replace json with yaml", False),
        ("Switch the config from INI to YAML", False),
        ("Fix the loader, but don't remove yaml", False),
    ],
)
def test_a_goal_may_be_to_do_without_the_missing_package(goal, covered):
    assert goal_covers(goal, of_output(no_module("yaml"), files=FILES)) == covered
    assert of_output(no_module("yaml"), files=FILES, goal=goal).gap == (
        "execution" if covered else "environment"
    )


def test_a_goal_covers_any_of_the_missing_packages_of_any_check():
    both = pytest_report(*((f"test_{n}", 1, f"ImportError: No module named '{n}'") for n in ("lxml", "yaml")))
    failure = combine([of_output(no_module("numpy"), files=FILES), of_output(both, files=FILES)])
    assert goal_covers("Drop yaml", failure)
