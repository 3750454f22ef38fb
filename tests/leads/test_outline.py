from itertools import pairwise
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.leads.outline import LONG_BLOCK, outline
from ambu.leads.sources import Sources
from tests.checks.projects import write

PYTHON = '''\
    TEXT = """
    def not_code():
    """

    class Cart:
        size = 0

        # Why it is cached.
        @cache(
            1,
        )
        async def total(self):
            def inner(): ...

    if FAST:
        def add(): ...
    else:
        def add(): ...
    '''
TYPESCRIPT = """\
    export const round = (n: number) => {
      return n;
    };
    export default class Cart {
      private total<T>(all: T[]): number {
        return 0;
      }
    }
    describe('a cart', () => {
      it("adds up", () => {});
    });
    """
RUST = """\
    impl<T> Display for Cart<T> {
        /// Shows it.
        pub fn fmt(&self) -> Result
        where
            T: Copy,
        {
            Ok(())
        }
    }
    """
GO = "var rates = []int{\n\t1,\n}\n\nfunc (c *Cart) Total() int {\n\treturn 0\n}\n"
JAVA = "public class Cart {\n  @Override\n  public List<String> names() {\n    return null;\n  }\n}\n"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        (
            "a.py",
            PYTHON,
            ["TEXT 1-3", "Cart 5-5", "Cart.size 6-6", "Cart.total 8-13", "add 16-16", "add 18-18"],
        ),
        (
            "a.ts",
            TYPESCRIPT,
            ["round 1-3", "Cart 4-4", "Cart.total 5-7", "a cart 9-9", "a cart.adds up 10-10"],
        ),
        ("a.rs", RUST, ["Cart 1-1", "Cart.fmt 2-8"]),
        ("a.go", GO, ["rates 1-3", "Total 5-7"]),
        ("A.java", JAVA, ["Cart 1-1", "Cart.names 2-5"]),
    ],
    ids=["python", "typescript", "rust", "go", "java"],
)
def test_pieces_have_their_names_and_lines(path, text, expected):
    pieces = outline(path, dedent(text))
    assert [f"{piece.title} {piece.first}-{piece.last}" for piece in pieces if piece.name] == expected


def test_a_wrapper_around_a_whole_library_is_opened():
    inner = "".join(f"  function f{n}() {{\n    return 1;\n  }}\n" for n in range(LONG_BLOCK))
    assert "f7" in [piece.name for piece in outline("a.js", f"(function () {{\n{inner}}})();\n")]


def test_a_long_docstring_keeps_its_start():
    prose = "".join(f"    Line {n}.\n" for n in range(30))
    (piece,) = outline("a.py", f'def f():\n    """Says why.\n{prose}    """\n    return 1\n')
    assert list(piece.lines) == [1, 2, 3, 4, 5, 33, 34]


LINES = [line for text in (PYTHON, TYPESCRIPT, RUST, GO, JAVA) for line in dedent(text).split("\n")]
TEXTS = st.lists(st.sampled_from(LINES) | st.text(max_size=20), max_size=30).map("\n".join)


@given(st.sampled_from(["a.py", "a.ts", "a.jsx", "a.go", "a.rs", "a.txt"]), TEXTS)
def test_pieces_of_any_text_are_in_order_and_apart(path, text):
    pieces = outline(path, text)
    assert all(1 <= each.first <= each.heading <= each.last <= text.count("\n") + 1 for each in pieces)
    assert all(earlier.last < later.first for earlier, later in pairwise(pieces))


@pytest.mark.parametrize(
    ("importer", "line", "module"),
    [
        ("tests/test_a.py", "from shop import (\n    cart,\n)", "src/shop/cart.py"),
        ("tests/test_a.py", "import os, cart", "cart.py"),
        ("shop/sub/a.py", "from ..money import rounded", "shop/money.py"),
        ("shop/a.py", "from . import money", "shop/money.py"),
        ("test/a.test.ts", "import {\n  a,\n} from '../src/cart.js';", "src/cart.ts"),
        ("test/a.test.ts", 'import a from "@/shop/cart"', "app/shop/cart/index.tsx"),
        ("test/a.test.js", "const shop = require('..')", "index.js"),
        ("tests/a.rs", "use shop::cart::{total, Cart};", "src/cart/mod.rs"),
        ("src/test/java/shop/ATest.java", "new Cart();", "src/main/java/shop/Cart.java"),
        ("spec/a_spec.rb", "require 'shop/cart'", "lib/shop/cart.rb"),
    ],
)
def test_an_import_leads_to_its_file(tmp_path, importer, line, module):
    files = {importer: line, module: "", "elsewhere/money.py": ""}
    assert Sources(write(tmp_path, files), files).reached_from([importer], 1) == [importer, module]


@given(st.text("from import use.:/'\"(){},\n ab", max_size=60))
def test_any_imports_lead_only_to_the_projects_files(text):
    sources = Sources(Path("/nowhere"), ["a.py", "a/b.py", "b/__init__.py"])
    sources.text = lambda _: text
    assert set(sources.reached_from(["a.py"], 3)) <= sources.files
