import json
import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from ambu.text import one_line, plain, show_json


def test_ordinary_text_is_unchanged():
    text = "tests/a.py::test_größe\n\tstd::vector<int> 日本語"
    assert plain(text) == text


PIECES = ["\x1b", "[", "2J", "]0;", "\x07", "\r", "\n", "\x9b", ":", "::", " ", "#", "##[", "error", "\0"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), min_size=4, max_size=12))
def test_nothing_is_left_that_a_terminal_or_a_workflow_would_obey(pieces):
    text = plain("".join(pieces))
    assert not any(unicodedata.category(character) == "Cc" for character in text.replace("\n", ""))
    assert "##[" not in text and not any(line.lstrip().startswith("::") for line in text.splitlines())


def test_one_line_is_bounded():
    assert one_line("a\n b" * 100, 10) == "a ba ba..."


def test_json_keeps_its_value(capsys):
    show_json("##[error] \x1b \udcff")
    output = capsys.readouterr().out
    assert "##[" not in output and json.loads(output) == "##[error] \x1b \udcff"
