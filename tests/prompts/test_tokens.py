import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.prompts.tokens import PASTE, PUNCTUATION, tokenize


def words(prompt):
    return [token.word for token in tokenize(prompt) if token.word not in PUNCTUATION]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Don\u2019t FIX it.", ["dont", "fix", "it"]),
        ("pls push & deploy", ["please", "push", "and", "deploy"]),
        ("[Fix] commas", ["fix", "commas"]),
        ("@bot [docs] ABC-12: add it", ["add", "it"]),
        ("see src/fix.py, ~/.zshrc and push()", ["see", "src/fix.py", "~/.zshrc", "and", "push()"]),
        ("why `git push, then rm`?", ["why", "`git push, then rm`"]),
        ("it says \u201cfix it. now\u201d", ["it", "says", '"fix it. now"']),
        ('"fix it"', ["fix", "it"]),
        ("\ufefffix\u00a0it\r\n", ["fix", "it"]),
        ("1. fix it\n- [ ] test it", ["fix", "it", "test", "it"]),
        ("why\n```\ndelete it\n```\nso", ["why", PASTE, "so"]),
        ("why:\n    delete it\nso", ["why", PASTE, "so"]),
        ("    review it\n\n    fix it", ["review", "it", "fix", "it"]),
        ("why\nhint: update it\nValueError: remove it\n> push it", ["why", PASTE, PASTE, PASTE]),
    ],
)
def test_words(prompt, expected):
    assert words(prompt) == expected


@given(st.lists(st.sampled_from([*"ab `'\"\n\r\t.,:()-*\u2019\u0130\0", "```", "1. ", "Error: ", "[fix]"])))
def test_tokens_point_into_the_prompt_in_order(pieces):
    prompt = "".join(pieces)
    position = 0
    for token in tokenize(prompt):
        assert token.word
        assert position <= token.start <= token.end <= len(prompt)
        position = token.end
