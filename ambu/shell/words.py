"""Expanding shell words as far as can be done without running anything."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice, product

import regex
from tree_sitter import Node

from ambu.shell.invocation import UNKNOWN, Place, unknown
from ambu.shell.syntax import text_of

_MOST_ALTERNATIVES = 64
_QUOTED = {"string", "raw_string", "ansi_c_string", "translated_string"}
_EXPANSIONS = {"simple_expansion", "expansion", "command_substitution"}
_ALL_ARGUMENTS = regex.compile(r'"\$(?:@|\{@\}|\{(\w+)\[@\]\})"')
_PARAMETER = regex.compile(r"(?s)\$\{?(\w+|[@*])(?:\[[@*0]\])?(?:(:?[-=+?]|%)(.*))?\}?(?<!^\$\{.*[^}])")
_BRACES = regex.compile(r"\{([^{},]*+(?:,[^{},]*+)+)\}")
_IN_HEREDOC = regex.compile(r"(?s)\\[$`\\]|\$(\((?:[^()]++|(?1))*+\))|`([^`]*+)`|\$\w+|\$\{[^{}]*+\}")
_ESCAPE = regex.compile(r"\\(x[\da-fA-F]{1,2}|u[\da-fA-F]{4}|[0-7]{1,3}|[nt\\'\"])")
_ESCAPED_UNQUOTED = regex.compile(r"\\(?:\n|(.))")
_ESCAPED_IN_QUOTES = regex.compile(r'\\(?:\n|([$`"\\]))')


@dataclass
class Scope:
    """The state of one shell."""

    cwd: str
    variables: dict[str, str]
    argv: tuple[str, ...] = ()
    functions: dict[str, Node] = field(default_factory=dict)
    folder_stack: tuple[str, ...] = ()
    place: Place = "here"
    script: str = ""

    def fork(self) -> "Scope":
        return replace(self, variables=dict(self.variables), functions=dict(self.functions))

    def lookup(self, name: str) -> str | None:
        if name == "PWD":
            return self.cwd
        if name in {"@", "*"}:
            return " ".join(self.argv[1:])
        if self.argv and (name == "BASH_SOURCE" or (name.isdecimal() and len(name) < 3)):
            position = int(name) if name.isdecimal() else 0
            return self.argv[position] if position < len(self.argv) else ""
        return self.variables.get(name)


def decode_escapes(text: str) -> str:
    """Backslash escapes, as `printf` and `$'...'` read them."""

    def decode(match: regex.Match[str]) -> str:
        code = match[1]
        if code[0] in "xu":
            return chr(int(code[1:], 16))
        return chr(int(code, 8)) if code.isdigit() else {"n": "\n", "t": "\t"}.get(code, code)

    return _ESCAPE.sub(decode, text)


@dataclass
class Expander:
    scope: Scope
    substitute: Callable[[Node | str], str]
    """Walks the commands of a substitution and returns what they print."""
    spend: Callable[[int], None]
    """Told of all text that is made, since a few assignments can double a value without end."""

    def words(self, node: Node) -> list[str]:
        """The arguments that one word becomes."""
        if node.type == "command_name":
            node = node.children[0]
        if node.type == "string" and (spread := _ALL_ARGUMENTS.fullmatch(text_of(node))):
            return self._variable(spread[1]).split() if spread[1] else list(self.scope.argv[1:])
        text = self.text(node)
        parts = node.children if node.type == "concatenation" else [node]
        kinds = {part.type for part in parts}
        pieces = text.split() if kinds & _EXPANSIONS and not kinds & _QUOTED else [text]
        if any(part.type == "word" and part.text == b"{" for part in parts):
            return [word for piece in pieces for word in _expand_braces(piece)]
        return pieces

    def text(self, node: Node) -> str:
        """One word's value, unsplit."""
        return self._counted(self._text(node))

    def _counted(self, value: str) -> str:
        self.spend(len(value))
        return value

    def _text(self, node: Node) -> str:
        raw = text_of(node)
        match node.type:
            case "raw_string":
                return raw[1:-1]
            case "ansi_c_string":
                return decode_escapes(raw[2:-1])
            case "string":
                return self._string(node)
            case "concatenation" | "translated_string":
                return "".join(self.text(part) for part in node.children)
            case "array":
                return " ".join(word for part in node.named_children for word in self.words(part))
            case "simple_expansion" | "expansion":
                for part in node.named_children:
                    self.text(part)  # A default value may run commands.
                return self._parameter(raw.strip())
            case "command_substitution":
                nested = raw.startswith("`") and "\\`" in raw
                return self.substitute(raw[1:-1].replace("\\`", "`") if nested else node)
            case "process_substitution":
                return self.substitute(node)
        for part in node.named_children:
            self.text(part)
        starts_word = raw.startswith("~") and not _continues_word(node)
        return _ESCAPED_UNQUOTED.sub(r"\1", self._tilde(raw) if starts_word else raw)

    def heredoc(self, body: str) -> str:
        """The grammar misses some substitutions in a here-document, so they are found in its text."""

        def expand(match: regex.Match[str]) -> str:
            if match[0].startswith("\\"):
                return match[0][1]
            if match[0].startswith("$(("):
                return unknown()
            if match[0].startswith(("$(", "`")):
                return self.substitute(match[0].removeprefix("$")[1:-1])
            return self._parameter(match[0])

        return _IN_HEREDOC.sub(expand, body)

    def _string(self, node: Node) -> str:
        source, position, pieces = node.text or b"", 1, []
        for part in node.named_children:
            if part.type != "string_content":
                # The grammar counts the blanks before an expansion as part of it.
                start = part.end_byte - len((part.text or b"").lstrip()) - node.start_byte
                pieces += [_unquote(source[position:start]), self.text(part)]
                position = part.end_byte - node.start_byte
        return "".join(pieces) + _unquote(source[position:-1])

    def _parameter(self, raw: str) -> str:
        match = _PARAMETER.fullmatch(raw)
        if not match:
            return unknown()
        name, operator, operand = match[1], (match[2] or "").lstrip(":"), (match[3] or "").removesuffix("}")
        value = self._variable(name)
        if operator == "+":
            return operand
        if operator == "%":
            return posixpath.dirname(value) or value if operand == "/*" else value.removesuffix(operand)
        if operator in {"-", "="} and operand and not self.scope.lookup(name):
            return _IN_HEREDOC.sub(lambda inner: self._parameter(inner[0]), operand.strip("\"'"))
        return value

    def _variable(self, name: str) -> str:
        value = self.scope.lookup(name)
        return unknown(name) if value is None or value == unknown() else self._counted(value)

    def _tilde(self, word: str) -> str:
        user, slash, rest = word[1:].partition("/")
        home = self._variable("HOME")
        return (posixpath.join(posixpath.dirname(home), user) if user else home) + slash + rest


def is_known(word: str) -> bool:
    return UNKNOWN not in word


def _continues_word(node: Node) -> bool:
    return bool(node.parent and node.parent.type == "concatenation" and node.prev_sibling)


def _unquote(source: bytes) -> str:
    return _ESCAPED_IN_QUOTES.sub(r"\1", source.decode(errors="replace"))


def _expand_braces(word: str) -> list[str]:
    choices = [part.split(",") if index % 2 else [part] for index, part in enumerate(_BRACES.split(word))]
    return ["".join(parts) for parts in islice(product(*choices), _MOST_ALTERNATIVES)]
