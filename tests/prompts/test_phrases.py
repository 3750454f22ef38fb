import gc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.prompts import gate, goals, router  # noqa: F401 (their tables are checked below)
from ambu.prompts.phrases import Phrases, either


@pytest.mark.parametrize(
    ("table", "text", "found"),
    [
        ("key", "the keyboard", ""),
        ("key+", "rotate the keys", "keys"),
        ("library+|branch+", "two libraries", "libraries"),
        ("library+|branch+", "two branches", "branches"),
        ("roll, roll out|back", "roll back now", "roll back"),
        ("tear ... down", "tear the old stack down now", "tear the old stack down"),
        ("tear ... down", "tear a b c d e f down", ""),
        ("ship it $", "ship it", "ship it"),
        ("ship it $", "ship it later", ""),
    ],
)
def test_find(table, text, found):
    assert Phrases(table).find(text.split()) == found


def test_a_word_is_in_a_table_only_as_a_whole_phrase():
    table = Phrases("fix, sort out") | Phrases("mend")
    assert [word in table for word in ("fix", "mend", "sort")] == [True, True, False]


def test_either_makes_one_slot_of_many_lines():
    assert Phrases(f"my {either(' zsh  fish+ ')} config").find(["my", "fishes", "config"])


def test_before_stops_at_the_first_phrase():
    assert Phrases("so that, if").before(["a", "so", "b", "so", "that", "if"]) == ["a", "so", "b"]


FILLER = st.lists(st.sampled_from("abc"), max_size=5)


@given(FILLER, FILLER, FILLER)
def test_a_phrase_is_found_wherever_it_is_planted(before, gap, after):
    words = [*before, "x", *gap, "y", *after]
    assert list(Phrases("x ... y").spans(words)) == [(len(before), words.index("y") + 1)]


def test_every_table_is_well_formed():
    """Tables are parsed on first use, so a stray comma would otherwise crash only some prompts."""
    # The command line freezes the heap, which hides it from get_objects in a worker that ran it.
    gc.unfreeze()
    tables = [value for value in gc.get_objects() if type(value) is Phrases]
    assert len(tables) > 100
    assert not any("" in table for table in tables)
