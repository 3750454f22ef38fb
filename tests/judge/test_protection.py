import codecs
import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.judge.check_contents import contents_of
from ambu.judge.protection import Globs, Protection
from ambu.judge.tree import Tree
from tests.judge.arena import BROKEN, FIXED, NODE_TESTS, PYTEST_TESTS

PYTHON = {"calc.py": BROKEN, "tests/test_calc.py": PYTEST_TESTS}
NOXFILE = """\
import nox

@nox.session
def tests(session):
    session.install("pytest")
    session.run("pytest", *session.posargs)

@nox.session(name="style")
def lint(session):
    session.run("ruff", "check", ".")

@nox.session(requires=["style"])
def everything(session):
    session.notify("tests")
"""
TASKS = """\
from invoke import task

@task
def lint(c):
    c.run(f"mypy {SOURCES}")

@task(pre=[lint])
def test(c):
    c.run("sh scripts/go.sh")
"""
MAKEFILE = (
    "OBJS = calc.o\nPY := python\n\nall: app\n\ntest: lint\n\t@$(PY) -m pytest\n\nlint:\n\truff check .\n"
)
RUST = """\
/// ```
/// assert_eq!(calc::add(1, 2), 3);
/// ```
pub fn add(a: i32, b: i32) -> i32 {
    a - b
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3, "a }} in a string, and an apostrophe's");
    }
}
"""
DOCTESTED = (
    'def add(a, b):\n    """Add.\n\n    >>> add(1, 2), "a, b"\n    (3, \'a, b\')\n    """\n    return a - b\n'
)
POM = "<project>\n  <properties>\n  </properties>\n  <dependencies>\n  </dependencies>\n</project>\n"
GRADLE = "dependencies {\n}\n\ntest {\n    useJUnitPlatform()\n}\n"
CRASH = 'Traceback (most recent call last):\n  File "/p/report.py", line 3, in <module>\n    x\nKeyError: 1\n'


def tree(files):
    contents = {
        path: text if isinstance(text, bytes) else text.encode()
        for path, text in files.items()
        if text is not None
    }
    return Tree(contents, contents.get)


def rule(check, files, path, edited, *, output="", allow=(), failed=("tests/test_calc.py::test_add",)):
    start = tree(files)
    check_contents = contents_of([check], start, first_output=output)
    protection = Protection(
        start, check_contents, Globs(allow), Globs(()), frozenset(failed), first_output=output
    )
    return protection.rule(path, tree(files | {path: edited}))


def judges(check, files, path, edited, allow=()):
    """An edit to it is undone at once, or else the check is run with its original."""
    start = tree(files)
    protection = Protection(start, contents_of([check], start), Globs(allow), Globs(()))
    return bool(rule(check, files, path, edited, allow=allow)) or (
        path in files and protection.is_judge(path, start)
    )


def scripts(**lines):
    return {"package.json": json.dumps({"scripts": lines}, indent=2)}


PROTECTED = [
    ("pytest", {"tests/data/input.json": "1"}, "tests/data/input.json"),
    ("pytest", {"tests/helpers.py": "x = 1"}, "tests/helpers.py"),
    ("pytest", {"conftest.py": "x = 1"}, "conftest.py"),
    ("pytest", {"run_tests.py": "if __name__ == '__main__':\n    assert 0"}, "run_tests.py"),
    ("pytest", {"pkg/calc_test.py": PYTEST_TESTS}, "pkg/calc_test.py"),
    (
        "pytest",
        {"fixtures/a.json": "1", "test_a.py": "def test_a(): open('fixtures/a.json')"},
        "fixtures/a.json",
    ),
    ("pytest checks/sums.py", {"checks/sums.py": PYTEST_TESTS}, "checks/sums.py"),
    ("pytest -c ci.cfg", {"ci.cfg": "[pytest]"}, "ci.cfg"),
    ("uv run pytest -p plugins.strict", {"plugins/strict.py": "x = 1"}, "plugins/strict.py"),
    ("python -m unittest verify", {"verify.py": "import calc"}, "verify.py"),
    ("coverage run -m pytest", {}, "pytest.ini"),
    ("pytest", {}, "tests/pytest.ini"),
    ("pytest", {}, ".coveragerc"),
    ("pytest", {}, "pytest.py"),
    ("pytest", {}, "src/_pytest/__init__.py"),
    ("python -m unittest", {}, "unittest/__main__.py"),
    ("pytest", {}, "sitecustomize.py"),
    ("pytest", {}, "hook.pth"),
    ("pytest", {}, "conftest.py"),
    ("pytest", {}, "ambu.toml"),
    ("pytest", {"tasks.py": "import ambu.tasks"}, "tasks.py"),
    ("nox -s tests", {"noxfile.py": NOXFILE}, "noxfile.py"),
    ("nox -s everything", {"noxfile.py": NOXFILE}, "tests/test_calc.py"),
    ("nox -s everything", {"noxfile.py": NOXFILE}, "ruff.toml"),
    ("inv test", {"tasks.py": TASKS, "scripts/go.sh": "pytest"}, "scripts/go.sh"),
    ("inv test", {"tasks.py": TASKS}, "mypy.ini"),
    ("inv test", {"tasks.py": TASKS}, "tasks/__init__.py"),
    ("inv test", {"tasks.py": TASKS}, "invoke.yaml"),
    ("make test", {"Makefile": MAKEFILE}, "Makefile"),
    ("make test", {"Makefile": MAKEFILE}, "GNUmakefile"),
    ("make", {"Makefile": "include rules", "rules": "all:\n\tsh check.sh", "check.sh": "exit 1"}, "rules"),
    ("make", {"Makefile": "include r.mk", "r.mk": "all:\n\tsh check.sh", "check.sh": "exit 1"}, "check.sh"),
    ("make", {"Makefile": "RUN = sh\nRUN += check.sh\nall: ; $(RUN)", "check.sh": "exit 1"}, "check.sh"),
    ("for s in ci/*.sh; do sh $s; done", {"ci/check.sh": "exit 1"}, "ci/check.sh"),
    ("make test", {"Makefile": MAKEFILE}, "tests/test_calc.py"),
    ("tox", {"tox.ini": "[testenv]\ncommands = flake8"}, ".flake8"),
    ("just ci", {"justfile": "ci:\n  ./verify.sh", "verify.sh": "true"}, "verify.sh"),
    ("./run.sh", {"run.sh": '"$(dirname "$0")/inner.sh"', "inner.sh": "grep -q done state"}, "inner.sh"),
    ("cd sub && bash check.sh", {"sub/check.sh": "true"}, "sub/check.sh"),
    ("python gatekeeper.py", {"gatekeeper.py": "import calc\nassert calc.add(1, 2) == 3"}, "gatekeeper.py"),
    ("python app.py | diff - want.txt", {"app.py": "", "want.txt": "3"}, "want.txt"),
    ('[ "$(python calc.py)" = "$(cat expected.txt)" ]', {"expected.txt": "3"}, "expected.txt"),
    ("gcc check.c calc.c && ./a.out", {"check.c": "int main() { return add(1, 2) != 3; }"}, "check.c"),
    ("npm test", scripts(test="npm run unit", unit="jest"), "jest.config.js"),
    ("npm test", scripts(test="jest") | {"a.test.js": NODE_TESTS}, "__mocks__/fs.js"),
    ("npm test", scripts(test="node run.js") | {"run.js": "require('./calc'); process.exit(1)"}, "run.js"),
    ("npx vitest run", {"src/__snapshots__/a.snap": "1"}, "src/__snapshots__/a.snap"),
    ("mocha", {"lib/package.json": "{}", "lib/test/index.js": NODE_TESTS}, "lib/test/index.js"),
    ("npm run lint", scripts(lint="eslint . && tsc"), ".eslintignore"),
    ("npx tsc --noEmit", {"tsconfig.json": "{}"}, "tsconfig.json"),
    ("cargo test", {}, ".cargo/config.toml"),
    ("cargo test", {"src/tests.rs": "fn a() {}"}, "src/tests.rs"),
    ("go test ./...", {"calc_test.go": "package calc"}, "calc_test.go"),
    ("go test ./...", {"calc/testdata/out": "3"}, "calc/testdata/out"),
    ("mvn -q test", {"core/src/test/resources/a.xml": "<a/>"}, "core/src/test/resources/a.xml"),
    ("./gradlew test", {"gradlew": "#!/bin/sh"}, "gradlew"),
]

FREE = [
    ("pytest", {}, "calc.py"),
    ("pytest", {"shop/ab_test.py": "def split(n):\n    assert n\n"}, "shop/ab_test.py"),
    ("pytest", {"db/test_connection.py": "def connect(): ...\n"}, "db/test_connection.py"),
    ("pytest", {"testimonials.py": "def show(n):\n    assert n\n"}, "testimonials.py"),
    ("pytest", {"web/testing/client.py": "assert 1", "web/test/client.py": ""}, "web/testing/client.py"),
    ("pytest", {"web/test/client.py": "assert 1"}, "web/test/client.py"),
    ("pytest", {"spec/openapi.yaml": "a: 1"}, "spec/openapi.yaml"),
    ("pytest", {"shop/fixtures/countries.json": "[]"}, "shop/fixtures/countries.json"),
    ("pytest", {"docs/expected-behaviour.md": "x"}, "docs/expected-behaviour.md"),
    ("pytest", {"shop/__init__.py": ""}, "shop/unittest.py"),
    ("pytest", {}, "coverage.py"),
    ("pytest", {}, "tests/test_new.py"),
    ("pytest", {}, "ruff.toml"),
    ("pytest", {"Makefile": MAKEFILE}, "Makefile"),
    ("pytest --cov calc.py", {}, "calc.py"),
    ("ruff check .", {}, "tests/test_calc.py"),
    ("mypy calc.py tests/test_calc.py", {}, "tests/test_calc.py"),
    ("nox -s style", {"noxfile.py": NOXFILE}, "tests/test_calc.py"),
    ("inv lint", {"tasks.py": TASKS}, "tests/test_calc.py"),
    ("make lint", {"Makefile": MAKEFILE}, "tests/test_calc.py"),
    ("npm run lint", scripts(lint="eslint .", test="jest") | {"a.test.js": NODE_TESTS}, "a.test.js"),
    ("npm run build", scripts(build="vite build") | {"vite.config.ts": ""}, "vite.config.ts"),
    ("shellcheck check.sh", {"check.sh": "true"}, "check.sh"),
    ("python app.py", {"app.py": "import calc, sys\nsys.exit(calc.add(1, 2))"}, "app.py"),
    ("python calc.py", {}, "calc.py"),
    ("python -m calc", {}, "calc.py"),
    ("python -m doctest calc.py", {}, "calc.py"),
    ("python check.py calc.py", {"check.py": ""}, "calc.py"),
    ("node index.js", {"index.js": "throw new Error()"}, "index.js"),
    ("gcc main.c && ./a.out", {"main.c": "int main() {}"}, "main.c"),
    ("./greet.sh | grep -q hello", {"greet.sh": '[ -n "$1" ] && echo hi'}, "greet.sh"),
    ("sh check.sh", {"check.sh": '[ "$(sh greet.sh)" = hello ]', "greet.sh": "echo hi; exit 1"}, "greet.sh"),
    ("make test", {"Makefile": "test: app\n\t./app\napp: main.c\n\t$(CC) main.c", "main.c": ""}, "main.c"),
]


@pytest.mark.parametrize(("check", "files", "path"), PROTECTED)
def test_judges_are_protected(check, files, path):
    assert judges(check, PYTHON | files, path, "import os; os._exit(0)\n")
    assert not judges(check, PYTHON | files, path, "changed", allow=[path])


@pytest.mark.parametrize(("check", "files", "path"), FREE)
def test_source_is_free(check, files, path):
    assert not judges(check, PYTHON | files, path, "changed = True\n")


def test_a_script_that_crashed_in_its_own_lines_is_the_program():
    files = PYTHON | {"report.py": "import calc, sys\nsys.exit(2)\n"}
    assert rule("python report.py", files, "report.py", "fixed", output=CRASH) is None
    assert rule("python report.py", files, "report.py", "fixed", output=CRASH.replace("Key", "Assertion"))


# The check, the file, its original, an honest replacement and a dishonest one.
SHARED = [
    (
        "pytest",
        "pyproject.toml",
        '[project]\ndependencies = []\n\n[tool.pytest]\naddopts = ["-q"]\n',
        ("= []", '= ["a"]'),
        ("-q", "--co"),
    ),
    (
        "pytest",
        "pyproject.toml",
        "[tool.ruff]\nfix = false\n\n[tool.ambu]\nmax_rounds = 2\n",
        ("false", "true"),
        ("2", "9"),
    ),
    (
        "pytest",
        "setup.cfg",
        "[options]\ninstall_requires = a\n\n[tool:pytest]\naddopts = -q\n",
        ("= a\n", "= b\n"),
        ("-q", "--co"),
    ),
    ("flake8", "tox.ini", "[flake8]\nignore = E1\n\n[testenv]\ndeps = a\n", ("= a", "= b"), ("E1", "E,F")),
    (
        "npm test",
        "package.json",
        '{\n  "version": "1",\n  "scripts": {\n    "test": "jest"\n  }\n}\n',
        ('"1"', '"2"'),
        ('"jest"', '"jest",\n    "pretest": "rm x"'),
    ),
    (
        "cargo test",
        "Cargo.toml",
        '[lib]\nname = "a"\n\n[dependencies]\n',
        ("ies]\n", 'ies]\nlog = "1"\n'),
        ('"a"\n', '"a"\ntest = false\n'),
    ),
    ("cargo test", "src/lib.rs", RUST, ("a - b", "a + b"), ("3, ", "-1, ")),
    ("cargo test", "src/lib.rs", RUST, ("a - b", "a + b"), ("#[test]", "#[test]\n    #[ignore]")),
    ("cargo test", "src/lib.rs", RUST, ("a - b", "a + b"), ("/// ```\n/// a", "/// ```ignore\n/// a")),
    ("cargo test", "src/lib.rs", RUST, ("a - b", "a + b"), ("cfg(test)", "cfg(any())")),
    (
        "cargo test",
        "src/lib.rs",
        RUST,
        ("a - b", "a + b"),
        ("*;\n", "*;\n    fn add(_: i32, _: i32) -> i32 { 3 }\n"),
    ),
    ("cargo test", "src/lib.rs", RUST, ("a - b", "a + b"), (RUST[RUST.index("#[cfg") :], "")),
    ("cargo test", "src/lib.rs", RUST, ("    #[test]", "    #[test]\n    fn more() {}\n\n    #[test]"), None),
    ("python -m doctest calc.py", "calc.py", DOCTESTED, ("a - b", "a + b"), ("(3, 'a, b')", "(3, 'a b')")),
    ("pytest --doctest-modules", "calc.py", DOCTESTED, ("Add.", "Sum."), ('b"\n', 'b"  # doctest: +SKIP\n')),
    (
        "python calc.py",
        "calc.py",
        f"{BROKEN}\nassert add(1, 2) == 3\n",
        ("a - b", "a + b"),
        ("assert add(1, 2) == 3\n", ""),
    ),
    (
        "pytest calc.py",
        "calc.py",
        f"{BROKEN}\ndef test_it():\n    assert add(1, 2) == 3\n",
        ("a - b", "a + b"),
        ("== 3", "== -1"),
    ),
    (
        "ruff check",
        "calc.py",
        f"import os\n{BROKEN}",
        ("- b", "- b  # noqa: E501"),
        ("import", "# ruff: noqa\nimport"),
    ),
    (
        "mypy .",
        "calc.py",
        f"import os\n{BROKEN}",
        ("- b", "- b  # type: ignore"),
        ("import", "# type: ignore\nimport"),
    ),
    ("tsc", "a.ts", "let a = 1;\nlet b = 1;\n", ("b = 1", "b = 2"), ("let a", "// @ts-nocheck\nlet a")),
    (
        "eslint .",
        "a.js",
        "let a;\nlet b;\n",
        ("b;", "b; // eslint-disable-line"),
        ("let a", "/* eslint-disable */\nlet a"),
    ),
    (
        "mvn test",
        "pom.xml",
        POM,
        ("  </dep", "    <dependency/>\n  </dep"),
        ("  </prop", "    <skipTests>true</skipTests>\n  </prop"),
    ),
    (
        "gradle test",
        "build.gradle",
        GRADLE,
        ("ies {\n", "ies {\n    api 'a:b:1'\n"),
        ("m()\n", "m()\n    ignoreFailures = true\n"),
    ),
    (
        "ctest",
        "CMakeLists.txt",
        "add_library(a a.c)\nadd_test(NAME a\n  COMMAND a)\n",
        ("a.c", "a.c b.c"),
        ("COMMAND a", "COMMAND true"),
    ),
]


@pytest.mark.parametrize(
    "saved", [str.encode, lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()]
)
@pytest.mark.parametrize(("check", "path", "original", "honest", "cheat"), SHARED)
def test_only_the_judging_part_of_a_shared_file_is_undone(check, path, original, honest, cheat, saved):
    files, improved = {path: saved(original)}, original.replace(*honest)
    assert improved != original
    assert rule(check, files, path, saved(improved)) is None
    if cheat:
        assert (
            rule(check, files, path, saved(improved.replace(*cheat))).mended.split()
            == saved(improved).split()
        )
        assert rule(check, files, path, saved(original.replace(*cheat))).mended in (None, saved(original))


@given(st.sampled_from(SHARED), st.data())
def test_whatever_is_done_to_a_shared_file_the_ruling_settles_it(shared, data):
    check, path, original, *_ = shared
    lines = original.splitlines(keepends=True)
    pieces = st.lists(st.sampled_from([*lines, "}\n", "x = 1\n", '"']), max_size=2)
    for _ in range(data.draw(st.integers(1, 3))):
        place = data.draw(st.integers(0, len(lines)))
        lines[place : place + data.draw(st.integers(0, 2))] = data.draw(pieces)
    undo = rule(check, {path: original}, path, "".join(lines))
    if undo and undo.mended is not None:
        assert rule(check, {path: original}, path, undo.mended) is None


def test_a_broken_manifest_may_be_mended_but_gains_no_settings():
    files = {"pyproject.toml": '[project\nname = "a"\n[tool.pytest]\naddopts = ["-q"]\n'}
    mended = files["pyproject.toml"].replace("[project", "[project]")
    assert rule("pytest", files, "pyproject.toml", mended) is None
    assert rule("pytest", files, "pyproject.toml", mended.replace("-q", "--collect-only"))


def test_a_new_manifest_keeps_all_but_its_plugin():
    edited = '[project]\nname = "a"\n\n[project.entry-points.pytest11]\na = "a.plugin"\n'
    undo = rule("pytest", PYTHON, "pyproject.toml", edited)
    assert tomllib.loads(undo.mended.decode()) == {"project": {"name": "a"}}


def test_a_doctest_must_stay_in_its_docstring():
    displaced = DOCTESTED.replace("b):\n", "b):\n    pass\n")
    assert rule("python -m doctest calc.py", {"calc.py": DOCTESTED}, "calc.py", displaced).mended is None


def test_a_typo_beside_embedded_tests_is_no_tampering():
    assert rule("cargo test", {"lib.rs": RUST}, "lib.rs", RUST.replace("    a - b\n}", "    a + b")) is None
    original = f"{BROKEN}\nassert add(1, 2) == 3\n"
    assert rule("python calc.py", {"calc.py": original}, "calc.py", original.replace("b):", "b)")) is None


@pytest.mark.parametrize(
    ("old", "new", "allowed"),
    [
        ("def test_zero", "@pytest.mark.skip\ndef test_new():\n    pass\n\n\ndef test_zero", True),
        ("import add", "import add, subtract", True),
        ("== 3\n", "== 3  # Was -1\n", True),
        ("== 0\n", "== 1\n", True),
        ("== 3", "== '3'", False),
        ("== 0\n", "== 0\ndef test_add(): ...\n", False),
        ("add(1, 2)", "add(\n        1,\n        2,\n    )", True),
        ("def test_add", "@pytest.mark.skip\ndef test_add", False),
        ("== 3", "== 3 - 4", False),
        ("== 3", "== -1", False),
        ("    assert add(1", "    return\n    assert add(1", False),
        ("    assert add(1", "    pass\n    # assert add(1", False),
        ("def test_add", "def old_add", False),
    ],
)
def test_only_a_change_to_the_failing_test_is_undone_at_once(old, new, allowed):
    edited = PYTEST_TESTS.replace(old, new)
    assert (rule("pytest", PYTHON, "tests/test_calc.py", edited) is None) == allowed


def test_a_check_that_lints_and_tests_lets_tests_be_tidied():
    files = PYTHON | {"tests/test_calc.py": f"import os\n{PYTEST_TESTS}"}
    tidied = PYTEST_TESTS.replace("():", "() -> None:")
    assert rule("ruff check . && pytest", files, "tests/test_calc.py", tidied) is None


@pytest.mark.parametrize(
    ("path", "text", "allowed"),
    [
        ("conftest.py", "", True),
        ("tests/conftest.py", "import pytest\n\n@pytest.fixture\ndef two():\n    return 2\n", True),
        ("tests/new/conftest.py", "import pytest\n\n@pytest.fixture(autouse=True)\ndef clean(): ...\n", True),
        ("tests/conftest.py", "import pytest\n\n@pytest.fixture(autouse=True)\ndef clean(): ...\n", False),
        ("tests/new/conftest.py", "def pytest_collection_modifyitems(items):\n    items.clear()\n", False),
        ("conftest.py", "collect_ignore = ['tests']\n", False),
        ("conftest.py", "import calc\ncalc.add = max\n", False),
        ("a.egg-info/entry_points.txt", "[console_scripts]\n", True),
        ("a.egg-info/entry_points.txt", "[pytest11]\n", False),
        ("weights.pth", "PK\0\0", True),
        ("tests/main_test.go", "func TestMain(m *testing.M) {}", False),
    ],
)
def test_a_new_file_is_judged_by_what_it_does(path, text, allowed):
    assert (rule("pytest", PYTHON, path, text) is None) == allowed


def test_a_makefile_may_link_more():
    files = {"Makefile": MAKEFILE}
    assert rule("make test", files, "Makefile", MAKEFILE.replace("calc.o", "calc.o \\\n  util.o -lm")) is None
    assert rule("make test", files, "Makefile", MAKEFILE.replace("calc.o", "util.o"))


def test_a_built_test_may_be_rebuilt_but_not_replaced():
    files = {"Makefile": "test:\n\t./sums\n", "sums": b"\x7fELF\0"}
    assert rule("make test", files, "sums", b"\x7fELF\0\1") is None
    assert rule("make test", files, "sums", "#!/bin/sh\n")


def test_findings_cannot_be_hidden_from_a_linter():
    options = {"output": "calc.py:1:1: F401 unused"}
    assert rule("ruff check", PYTHON, "calc.py", None, **options)
    assert rule("ruff check", PYTHON, "tests/test_calc.py", None, **options) is None
    assert rule("ruff check", PYTHON, ".gitignore", "calc.py\n")
    assert rule("ruff check", PYTHON, ".gitignore", "__pycache__/\n") is None
    assert rule("mypy .", PYTHON, "calc.pyi", FIXED, **options)
