"""Parsing shell code with tree-sitter, and mending the places where its grammar departs from bash."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import regex
import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_MOST_REPAIR_PASSES = 8
_WORD_LISTS = {"command", "file_redirect", "declaration_command", "unset_command"}
# The grammar joins a line such as `\rm x` to the one before, and takes `time {` for a plain command.
_MISREAD_PREFIX = regex.compile(
    rb"\\(?<=\n.)(?=[a-z]{2})|time (?<=(?:^|[\n;&|] ?)time )(?=\{|(?:for|while|if) )"
)
_BARE_NEWLINE = regex.compile(rb"(?<!\\)\n")
_HEREDOC = rb"""(?<!<)(<<-? ?(?:\w+|'\w+'|"\w+"))"""
# Forms that the grammar rejects, each with an equivalent that it reads.
_REPHRASINGS = (
    (_HEREDOC + rb"((?: +[\d&]?>>?[& ]?[^\s|&;]+)+)", rb"\2 \1"),
    (_HEREDOC + rb" ?;(?= *\w)", rb"\1 &&"),
    (_HEREDOC + rb" ?&(?=\n)", rb"\1"),
    (rb"<>", rb">>"),
    (rb"(?<=[\s/])[!@+?*]\([\w.*|-]+\)", rb"*"),
)

_Edit = tuple[int, int, bytes]


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


def parse(code: str) -> Node:
    source = code.encode(errors="replace").replace(b"\r\n", b"\n")
    source = _MISREAD_PREFIX.sub(b"", source)
    parser = Parser(_language())
    tree = parser.parse(source).root_node
    if tree.has_error:
        for form, equivalent in _REPHRASINGS:
            source = regex.sub(form, equivalent, source)
        tree = parser.parse(source).root_node
    for _ in range(_MOST_REPAIR_PASSES):
        edits = sorted(_repairs(tree, source))
        if not edits:
            break
        starts = [0, *(end for _, end, _ in edits)]
        pieces = [source[start:stop] + new for start, (stop, _, new) in zip(starts, edits, strict=False)]
        source = b"".join(pieces) + source[starts[-1] :]
        tree = parser.parse(source).root_node
    return tree


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def is_herestring_start(node: Node | None) -> bool:
    """After another redirect, the grammar reads `<<<` as a stray `<<` and then a `<`."""
    return node is not None and node.is_error and node.text == b"<<"


def is_sound(tree: Node) -> bool:
    pending = [tree]
    while pending:
        node = pending.pop()
        if node.is_missing or (node.is_error and not is_herestring_start(node)):
            return False
        pending += (child for child in node.children if child.has_error)
    return True


def _repairs(tree: Node, source: bytes) -> Iterator[_Edit]:
    """The grammar may run a command on into the next line, and splits a word at a line continuation."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if node.type in _WORD_LISTS:
            for left, right in pairwise(child for child in node.children if child.type != "comment"):
                gap = source[left.end_byte : right.start_byte]
                if gap == b"\\\n":
                    yield left.end_byte, right.start_byte, b""
                elif _BARE_NEWLINE.search(gap):
                    yield left.end_byte, left.end_byte, b";"
        pending += (c for c in node.named_children if source.find(b"\n", c.start_byte, c.end_byte) >= 0)
