import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.guard.guard import Effects
from tests.guard.project import guard, refused, write

DIFF = "--- a/src/app.py\n+++ b/src/app.py\n@@ -0,0 +1 @@\n+x\n--- /dev/null\n+++ b/src/new.py\n"


@pytest.fixture(autouse=True)
def files(root):
    write(root, {"src/b.py": "", "src/[id].ts": "", "tests/test_a.py": "", "fix.diff": DIFF, "ruff.toml": ""})
    write(root, {"package.json": json.dumps({"scripts": {"stamp": "date > stamp.txt"}})})
    write(root, {"edit.sh": "cd src\nsed -i s/a/b/ b.py", "gen.py": "open(NAMES['src/b.py'], 'w')"})
    (root / "link.py").symlink_to("src/app.py")


# A `!` marks a file that is also replaced.
@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pytest tests/test_a.py > /tmp/log 2>/dev/null; cat src/app.py", ""),
        ("echo x > a.txt; echo x >> b.txt; echo x | tee -a c.txt", "!a.txt b.txt c.txt"),
        ("cd src && sed -i.bak s/a/b/ *.py", "src/app.py src/b.py"),
        ("sed -i '' s/a/b/ src/b.py", "src/b.py"),
        ("perl -pi -e s/a/b/ link.py 'src/[id].ts'", "src/app.py src/[id].ts"),
        ("find . -name 'test_*.py' -exec sed -i s/a/b/ {} +", "tests/test_a.py"),
        ("rm link.py; rm -r tests; touch x; truncate -s0 src/b.py", "link.py tests/ x src/b.py"),
        ("cp src/b.py tests; cp -n src/b.py c.py", "!tests/b.py c.py"),
        ("touch version; cp help src", "version !src/help"),
        ("mkdir old && mv src/b.py old", "src/b.py !old/b.py"),
        ("mv tests checks; cp -r src lib", "tests/ checks/ lib/"),
        ("cp -r tests/. src", "!src/test_a.py"),
        ("git mv src/b.py src/c.py", "src/b.py !src/c.py"),
        ("git apply fix.diff", "src/app.py src/new.py"),
        ("patch -p1 < fix.diff", "src/app.py src/new.py"),
        (f"patch -p1 <<'E'\n{DIFF}E", "src/app.py src/new.py"),
        ("git apply --check fix.diff; patch --dry-run -p1 < fix.diff", ""),
        ("uv run ruff check --fix --config ruff.toml src/b.py tests", "src/b.py"),
        ("ruff check src/b.py; black --check src/b.py; black src; npx prettier -w .", ""),
        ("cd src && npm install left-pad", "package.json src/package-lock.json"),
        ("uv add httpx", "pyproject.toml uv.lock"),
        ("sh edit.sh; npm run stamp", "src/b.py !stamp.txt"),
        ("python -c \"print(open('src/b.py').read())\"; python gen.py", ""),
        ("python - <<E\np = Path('src/b.py')\np.write_text(p.read_text().replace('a', 'b'))\nE", "src/b.py"),
        ("node -e \"const f = 'src/new.js'; fs.writeFileSync(f, 'a b')\"", "src/new.js"),
    ],
)
def test_what_a_command_names(root, command, expected):
    effects = guard(root).effects("bash", {"command": command})
    assert effects.named == {word.lstrip("!") for word in expected.split()}
    assert effects.replaced == {word[1:] for word in expected.split() if word[0] == "!"}
    assert effects.runs_programs


WORDS = (
    "git cp mv rm patch apply python -c sed -i -R -p -- . .. / * ** [ '' $X | > ; kill init checkout make -C"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=7).map(" ".join))
def test_any_command_gets_an_answer_that_stays_in_the_workspace(root, command):
    effects = guard(root).effects("bash", {"command": command})
    assert effects.replaced <= effects.named
    assert not any(path.startswith(("/", "../", "./")) for path in effects.named)


def test_what_file_tools_name(root):
    effects = guard(root).effects
    patch = "*** Add File: a\n+x\n*** Update File: src/b.py\n*** Move to: c\n*** Delete File: link.py\n"
    assert effects("apply_patch", {"patchText": patch}) == Effects(
        {"a", "src/b.py", "c", "link.py"}, {"a", "c"}
    )
    assert effects("write", {"filePath": str(root / "link.py")}) == Effects({"src/app.py"}, {"src/app.py"})
    assert effects("edit", {"filePath": "src/b.py", "oldString": "a"}) == Effects({"src/b.py"})
    assert effects("read", {"filePath": "src/b.py"}) == Effects()
    assert effects("browser_click", {"path": "src/b.py"}) == Effects(runs_programs=True)


def test_a_script_that_the_agent_wrote_names_its_strings(root):
    watching, run = guard(root), {"command": "python change.py --all"}
    assert refused(watching, "write", filePath="change.py") is None
    for target in ("src/b.py", "src/app.py"):
        write(root, {"change.py": f"name = '{target}'\nwith open(name, 'w') as file: pass"})
        assert watching.review("bash", run) is None
        assert watching.effects("bash", run).named == {target}


def test_what_no_snapshot_covers_is_not_changed(root):
    write(root, {"out/big.csv": ""})
    big = {"out/", "out/big.csv"}.__contains__
    for command in ("rm -rf out", "rm out/*.csv", "sed -i 1d out/big.csv", ": > out/big.csv", "mv out old"):
        assert refused(guard(root), command=command) is None
        assert refused(guard(root, uncovered=big), command=command) == "destructive_delete"
        assert refused(guard(root, "destructive_delete", uncovered=big), command=command) is None
    assert refused(guard(root, uncovered=big), "write", filePath="out/big.csv") == "destructive_delete"
    for command in ("head out/big.csv > out/small.csv", "cp src/b.py out"):
        assert refused(guard(root, uncovered=big), command=command) is None


@pytest.mark.parametrize(
    ("code", "arguments", "is_refused"),
    [
        ("db = sqlite3.connect('out/big.csv')\ndb.execute('delete from rows')", "", True),
        ("folder = 'out'\nshutil.rmtree(folder)", "--yes", True),
        ("open(sys.argv[1], 'w')", "out/big.csv", True),
        ("print(len(open('out/big.csv').read()))", "", False),
        ("open('out/small.csv', 'w')", "", False),
    ],
)
def test_a_script_that_writes_may_not_name_what_no_snapshot_covers(root, code, arguments, is_refused):
    write(root, {"out/big.csv": "", "tidy.py": code})
    watching = guard(root, uncovered={"out/", "out/big.csv"}.__contains__)
    assert bool(refused(watching, command=f"python tidy.py {arguments}")) == is_refused
