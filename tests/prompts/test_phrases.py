import random

import pytest

from ambu.prompts import clauses, grammar, moods, nouns, restraint, segments, tokens, topics, verbs
from ambu.prompts.gate import asks, code_talk, command_lines, context, names, orders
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


def test_a_phrase_is_found_wherever_it_is_planted():
    rng = random.Random(1)
    for _ in range(200):
        words = rng.choices("abc", k=rng.randrange(8))
        at = rng.randint(0, len(words))
        words[at:at] = ["x", *rng.choices("abc", k=rng.randrange(6)), "y"]
        assert list(Phrases("x ... y").spans(words)) == [(at, words.index("y") + 1)]


@pytest.mark.parametrize(
    "module",
    [
        *(clauses, grammar, moods, nouns, restraint, segments, tokens, topics, verbs),
        *(asks, code_talk, command_lines, context, names, orders),
    ],
)
def test_every_table_is_well_formed(module):
    tables = [value for value in vars(module).values() if isinstance(value, Phrases)]
    assert tables
    assert not any("" in table for table in tables)
