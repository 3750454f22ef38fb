import pytest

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
