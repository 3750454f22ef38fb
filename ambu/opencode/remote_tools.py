"""Which MCP tools a read-only station may call. OpenCode does not pass on what a server says of them."""

import regex

READING_WORDS = """
    browse count describe docs explain fetch find get grep inspect list look lookup ping query read
    recall resolve search show stat stats status view
"""
WRITING_WORDS = """
    add append apply clear close comment commit copy create delete deploy drop edit exec execute fix forget
    format insert install kill merge mkdir modify move patch post publish push put remove rename replace
    reset restart run save send set sql start stop store sync touch update upload upsert write
"""


def only_reads(name: str) -> bool:
    """By the words of its name. One that says neither is taken to write."""
    words = {word.lower() for word in regex.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}
    return not words.isdisjoint(READING_WORDS.split()) and words.isdisjoint(WRITING_WORDS.split())
