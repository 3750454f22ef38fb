import pytest

from ambu.failures.analysis import analyze
from ambu.guard.redaction import Redactor
from ambu.leads.search import find_leads
from ambu.leads.sources import MOST_FILES, Sources
from ambu.leads.trace import Trace
from tests.checks.projects import checker, write
from tests.checks.test_other_runners import toolchains  # noqa: F401
from tests.leads.projects import PYTEST, commit, found_in, sources_of

SHOP = {
    "shop/__init__.py": "from shop.cart import total\n",
    "shop/cart.py": """\
        from .money import rounded


        def total(prices):
            return rounded(sum(prices))


        def empty():
            return []
        """,
    "shop/money.py": """\
        PLACES = 2


        def rounded(amount):
            return round(amount + 1, PLACES)


        def euros(amount):
            return f"{amount} EUR"
        """,
    "shop/unused.py": "def other():\n    return 0\n",
}
PLAIN_TEST = "from shop import total\n\n\ndef test_it():\n    assert total([1, 2]) == 3\n"
UNIT_TEST = """\
    import unittest
    from shop import total

    class Cart(unittest.TestCase):
        def test_it(self):
            found = total([1, 2])
            self.assertEqual(found, 3)
    """
STEPS = 60


def pipeline(faulty=None):
    """So many functions, all alike and all run, that only a few can be quoted."""
    padding = "".join(f"    value = value + {number} - {number}\n" for number in range(10))
    steps = (
        f"def step{n}(value):\n{padding}    return value{' + 1' * (n == faulty)}\n\n\n" for n in range(STEPS)
    )
    table = f"ALL = [{', '.join(f'step{n}' for n in range(STEPS))}]\n\n\n"
    run = "def run(skip=None):\n    return sum(each(0) for n, each in enumerate(ALL) if n != skip)\n"
    test = "from steps import run\n\n\ndef test_all():\n    assert run() == 0\n"
    return {"steps.py": "".join(steps) + table + run, "test_steps.py": test}


def test_a_plain_assertion_leads_to_the_helper_and_the_constant_that_it_used(tmp_path):
    found = found_in(write(tmp_path, SHOP | {"tests/test_it.py": PLAIN_TEST, "conftest.py": ""}))
    assert "4: def rounded(amount):\n5:     return round(amount + 1, PLACES)" in found.text
    assert "1: PLACES = 2" in found.text
    assert "def other" not in found.text
    assert len(found.text) < 400


@pytest.mark.slow
@pytest.mark.parametrize(
    ("check", "files", "test"),
    [
        ("python -m unittest", SHOP | {"test_it.py": UNIT_TEST}, "found = total"),
        (
            "python verify.py",
            SHOP | {"verify.py": "import shop\n\nassert shop.total([1]) == 1\n"},
            "shop.total",
        ),
        (
            "python verify.py",
            SHOP | {"verify.py": "import shop\n\nraise SystemExit(shop.total([1]) != 1)\n"},
            "shop.total",
        ),
        (
            "node --test",
            {
                "src/index.js": "module.exports = require('./cart');\n",
                "src/cart.js": "const { rounded } = require('./money.js');\n"
                "exports.total = (prices) => rounded(prices[0]);\n",
                "src/money.js": "exports.rounded = function (amount) {\n  return amount + 1;\n};\n",
                "test/a.test.js": """\
                    const { describe, it } = require('node:test');
                    const assert = require('node:assert');
                    const shop = require('../src');
                    describe('a cart', () => {
                      it('is fine', () => {});
                      it('adds up', () => {
                        const found = shop.total([1]);
                        assert.equal(found, 1);
                      });
                    });
                    """,
            },
            "shop.total",
        ),
        (
            "go test ./...",
            {
                "go.mod": "module example.com/shop\n\ngo 1.18\n",
                "cart.go": 'package shop\n\nimport (\n\t"example.com/shop/money"\n)\n\n'
                "func Total(price int) int {\n\treturn money.Rounded(price)\n}\n",
                "money/round.go": "package money\n\nfunc Rounded(amount int) int {\n\treturn amount + 1\n}\n",
                "all_test.go": 'package shop\n\nimport "testing"\n\n'
                'func TestIt(t *testing.T) {\n\tif Total(1) != 1 {\n\t\tt.Error("wrong")\n\t}\n}\n',
            },
            "if Total(1)",
        ),
        (
            "cargo test --offline",
            {
                "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
                "src/money.rs": "pub fn rounded(amount: i32) -> i32 {\n    amount + 1\n}\n",
                "src/lib.rs": """\
                    mod money;

                    pub fn total(price: i32) -> i32 {
                        money::rounded(price)
                    }

                    #[cfg(test)]
                    mod tests {
                        #[test]
                        fn adds_up() {
                            assert_eq!(super::total(1), 1);
                        }
                    }
                    """,
            },
            "super::total",
        ),
    ],
    ids=["unittest", "script", "silent script", "node", "go", "cargo"],
)
@pytest.mark.usefixtures("toolchains")
def test_imports_and_names_lead_from_the_test_to_the_fault(tmp_path, check, files, test):
    found = found_in(write(tmp_path, files), check)
    assert test in found.text
    assert "amount + 1" in found.text


def test_what_passing_tests_ran_too_is_less_suspect(tmp_path):
    files = pipeline(faulty=41)
    files["test_steps.py"] += "\n\ndef test_most():\n    assert run(skip=41) == 0\n"
    found = found_in(write(tmp_path, files), room=3000)
    assert "return value + 1" in found.text
    assert all(name.startswith("steps.py:") for name in found.leads.named)
    assert found.leads.named


@pytest.mark.parametrize("later_commits", [None, 1, 6])
def test_what_changed_lately_comes_first(tmp_path, monkeypatch, later_commits):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "1700000000 +0000")
    commit(write(tmp_path, pipeline()))
    monkeypatch.setenv("GIT_COMMITTER_DATE", "1700000200 +0000")
    write(tmp_path, pipeline(faulty=41))
    for _ in range(later_commits or 0):
        commit(tmp_path)
    index = (tmp_path / ".git/index").read_bytes()
    last_passed = 1700000100 if later_commits == 6 else None
    assert "return value + 1" in found_in(tmp_path, room=3000, last_passed=last_passed).text
    assert (tmp_path / ".git/index").read_bytes() == index


def test_a_trace_outlives_an_edit_that_moves_its_lines(tmp_path):
    checks = checker(write(tmp_path, SHOP | {"test_it.py": PLAIN_TEST}), PYTEST)
    run = checks.run_tests(["test_it.py"], trace=True)
    trace = Trace.of(sources_of(tmp_path), run)
    money = tmp_path / "shop/money.py"
    money.write_text("import os\n\n\ndef added():\n    return os.sep\n\n\n" + money.read_text())
    pieces = sources_of(tmp_path).pieces("shop/money.py")
    suspicion = trace.suspicion(pieces, run.outcomes.failed)
    assert {piece.name: lines for piece, lines in suspicion.items()} == {"rounded": {12: 1}}


def test_a_long_function_keeps_the_lines_that_ran(tmp_path):
    branches = "".join(f"    if kind == {n}:\n        return 'number {n}'\n" for n in range(2000))
    test = "from big import name\n\n\ndef test_it():\n    assert name(1500) == ''\n"
    code = f"def name(kind):\n{branches}".replace("return 'number 1500'", "raise KeyError")
    found = found_in(write(tmp_path, {"big.py": code, "test_big.py": test}), room=4000)
    assert "raise KeyError" in found.text
    assert "1: def name(kind):" in found.text
    assert len(found.text) < 4000


def test_a_hang_leads_to_where_it_sat(tmp_path):
    files = {
        "spin.py": "def spin():\n    while True:\n        pass\n",
        "test_spin.py": "from spin import spin\n\n\ndef test_spin():\n    spin()\n",
    }
    failure = checker(write(tmp_path, files), PYTEST, timeout=8).run().failure
    quotes = find_leads(sources_of(tmp_path), failure, room=5000, redact=str).quotes
    assert "2:     while True:" in {quote.path: quote.text for quote in quotes}["spin.py"]


def test_a_linter_gets_its_lines_and_no_guesses(tmp_path):
    files = SHOP | {"shop/cart.py": "import os\nfrom shop.money import rounded\n\nrounded(1)\n"}
    found = found_in(write(tmp_path, files), "ruff check --isolated --no-cache --select F401 shop/cart.py")
    assert found.paths == ["shop/cart.py"]
    assert "1: import os" in found.text
    assert not found.leads.named


def pointing_at(root, *paths, redact=str):
    frames = "".join(f'  File "{path}", line 2, in run\n    x\n' for path in paths)
    stderr = f"Traceback (most recent call last):\n{frames}ValueError: no\n"
    failure = analyze(command="run", exit_code=1, stdout="", stderr=stderr, files=paths)
    leads = find_leads(Sources(root, paths), failure, room=5000, redact=redact)
    return "\n".join(quote.text for quote in leads.quotes)


def test_no_secret_file_is_quoted_nor_a_link_to_one_or_out_of_the_project(tmp_path):
    root = write(tmp_path / "project", {".env": "A=1\nB=hush\n", "../outside.py": "A = 1\nB = 'hush'\n"})
    (root / "inner.py").symlink_to(".env")
    (root / "outer.py").symlink_to("../outside.py")
    (root / "loop.py").symlink_to("loop.py")
    assert pointing_at(root, ".env", "inner.py", "outer.py") == pointing_at(root, "loop.py", "gone.py") == ""


def test_a_key_in_the_source_is_hidden_and_later_lines_keep_their_numbers(tmp_path):
    body = "\n".join(["QUJD" * 16] * 3)
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----"
    write(tmp_path, {"keys.py": f'def run():\n    key = """\n{key}\n"""\n    return key\n'})
    text = pointing_at(tmp_path, "keys.py", redact=Redactor())
    assert "QUJD" not in text
    assert "9:     return key" in text


def test_a_file_with_a_bom_crlf_and_a_form_feed_is_numbered_as_python_numbers_it(tmp_path):
    (tmp_path / "odd.py").write_bytes(b"\xef\xbb\xbfdef run():  # \x0c\xff\r\n    raise ValueError\r\n")
    assert pointing_at(tmp_path, "odd.py").endswith("\n2:     raise ValueError")


def test_few_of_fifty_thousand_files_are_read(tmp_path):
    write(tmp_path, SHOP | {"test_it.py": PLAIN_TEST})
    failure = checker(tmp_path, PYTEST).run().failure
    sources = Sources(tmp_path, [*SHOP, "test_it.py", *(f"app{n}/shop/money.py" for n in range(50_000))])
    quotes = find_leads(sources, failure, room=5000, redact=str).quotes
    assert "shop/money.py" in [quote.path for quote in quotes]
    assert sources.text.cache_info().currsize < MOST_FILES
