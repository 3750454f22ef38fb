"""Source code as syntax: trees for Python, JavaScript and TypeScript, and comments in the others."""

from collections.abc import Iterator
from functools import cache, lru_cache

import regex
from tree_sitter import Language, Node, Parser

JAVASCRIPT = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")
PYTHON = (".py", ".pyi")
_HASH_COMMENTS = (".sh", ".bash", ".bats", ".rb", ".pl", ".t", ".ex", ".exs", ".toml", ".yml", ".yaml", ".mk")
_SLASH_COMMENTS = regex.compile(r"\.(?:rs|go|java|kts?|scala|groovy|cs|swift|c|cc|cpp|cxx|h|hpp|php|dart)$")
_STRING = r""""(?:[^"\\]++|\\.)*+"|`[^`]*+`|'(?:[^'\\\n]|\\[^'\n]*+)'"""
_SLASH_COMMENT = regex.compile(rf"(?s)(?:{_STRING})(*SKIP)(*FAIL)|//[^\n]*|/\*.*?\*/")
_HASH_COMMENT = regex.compile(r"""(?:"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+')(*SKIP)(*FAIL)|(?<!\S)#(?!!)[^\n]*""")
_PUNCTUATION = {",", ";", "(", ")", "comment", "line_continuation"}


@cache
def _parser(grammar: str) -> Parser:
    if grammar == "python":
        import tree_sitter_python

        return Parser(Language(tree_sitter_python.language()))
    import tree_sitter_typescript

    # `<T>value` is a cast in TypeScript, and markup everywhere else.
    is_typescript = grammar == "typescript"
    load = (
        tree_sitter_typescript.language_typescript if is_typescript else tree_sitter_typescript.language_tsx
    )
    return Parser(Language(load()))


@lru_cache(maxsize=64)
def parse(path: str, text: str) -> Node | None:
    """None for another language. Broken code gives a tree with errors in it."""
    if not path.endswith(PYTHON + JAVASCRIPT):
        return None
    grammar = "python" if path.endswith(PYTHON) else "typescript" if path.endswith("ts") else "tsx"
    return _parser(grammar).parse(text.encode(errors="replace")).root_node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def walk(node: Node, *types: str) -> Iterator[Node]:
    """The node and all below it, in the order of the text; with `types`, only those."""
    pending = [node]
    while pending:
        node = pending.pop()
        if not types or node.type in types:
            yield node
        pending += reversed(node.children)


def around(root: Node, pattern: str) -> Iterator[Node]:
    """The parent of the token at each match. Many times quicker than walking the tree."""
    for found in regex.finditer(pattern.encode(), root.text or b""):
        token = root.descendant_for_byte_range(root.start_byte + found.start(), root.start_byte + found.end())
        if token and token.parent:
            yield token.parent


def parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


@lru_cache(maxsize=64)
def without_comments(path: str, text: str) -> str:
    """Every line keeps its number."""
    if (root := parse(path, text)) is None:
        pattern = _SLASH_COMMENT if _SLASH_COMMENTS.search(path) else _HASH_COMMENT
        known = pattern is _SLASH_COMMENT or path.endswith(_HASH_COMMENTS) or text.startswith("#!")
        return pattern.sub(lambda comment: "\n" * comment[0].count("\n"), text) if known else text
    source, kept, position = text.encode(errors="replace"), [], 0
    # Asking at each mark is many times quicker than walking the tree.
    for mark in regex.finditer(rb"#" if path.endswith(PYTHON) else rb"/[/*]", source):
        node = root.descendant_for_byte_range(mark.start(), mark.end()) if mark.start() >= position else None
        if node and node.type == "comment":
            kept += [source[position : node.start_byte], b"\n" * text_of(node).count("\n")]
            position = node.end_byte
    return b"".join([*kept, source[position:]]).decode()


def meaning(node: Node) -> tuple[str, ...]:
    """Equal for two pieces of code that differ only in layout, quotes and comments."""
    words: list[str] = []
    pending: list[Node | None] = [node]
    while pending:
        if (current := pending.pop()) is None:
            words.append("end")
        elif current.type in ("string_start", "string_end", '"', "'"):
            words.append(text_of(current).rstrip("\"'").lower())
        elif current.type == "parenthesized_expression":
            pending += reversed(current.children)
        elif current.child_count and current.type != "string_content":
            words.append(current.type)
            pending += [None, *reversed(current.children)]
        elif current.type not in _PUNCTUATION:
            words.append(text_of(current))
    return tuple(words)


def means_the_same(path: str, original: str, edited: str) -> bool:
    """Whether an edit changed nothing but layout and comments."""
    old, new = parse(path, original), parse(path, edited)
    if old and new:
        return original == edited or (not (old.has_error or new.has_error) and meaning(old) == meaning(new))
    before, after = (without_comments(path, text) for text in (original, edited))
    if _SLASH_COMMENTS.search(path):
        return regex.findall(rf"{_STRING}|\w+|[^\s,]", before) == regex.findall(
            rf"{_STRING}|\w+|[^\s,]", after
        )
    return _filled_lines(before) == _filled_lines(after)


def _filled_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]
