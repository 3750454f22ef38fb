"""The parts of a command that the shell itself acts on: assignments, redirects and builtins."""

from tree_sitter import Node

from ambu.shell.invocation import Invocation, join_path, unknown
from ambu.shell.syntax import is_herestring_start, parse, text_of
from ambu.shell.words import Expander, Scope

REDIRECTS = {"file_redirect", "heredoc_redirect", "herestring_redirect"}


def read_assignment(node: Node, expander: Expander) -> tuple[str, str]:
    name, value = text_of(node.children[0]), node.child_by_field_name("value")
    before = expander.scope.variables.get(name, "") if node.children[1].type == "+=" else ""
    gap = " " if before and value and value.type == "array" else ""
    return name, before + gap + (expander.text(value) if value else "")


def read_redirect(node: Node, call: Invocation, expander: Expander, sequels: list[Node]) -> list[str]:
    """Note a redirect on the call. The grammar hangs later arguments and commands on it: hand those back."""
    if node.type == "herestring_redirect":
        call.stdin = expander.text(node.named_children[-1])
        return []
    if node.type == "heredoc_redirect":
        words, is_literal = [], False
        for index, part in enumerate(node.children):
            if part.type == "heredoc_start":
                is_literal = not text_of(part).replace("-", "_").isidentifier()
            elif part.type == "heredoc_body":
                call.stdin = text_of(part) if is_literal else expander.heredoc(text_of(part))
            elif part.type in REDIRECTS:
                words += read_redirect(part, call, expander, sequels)
            elif node.field_name_for_child(index) == "argument":
                words += expander.words(part)
            elif part.is_named and part.type != "heredoc_end":
                sequels.append(part)
        return words
    operator = next((part.type for part in node.children if not part.is_named), "")
    targets = node.children_by_field_name("destination")
    words = [word for target in targets for word in expander.words(target)]
    if not words or targets[0].type == "process_substitution":
        return words[1:]
    if is_herestring_start(node.prev_sibling):
        call.stdin = words[0]
    elif operator == "<":
        call.reads += (words[0],)
    elif operator.endswith(">>"):
        call.appends += (words[0],)
    elif not (operator.endswith("&") and words[0].strip("-0123456789") == ""):
        call.overwrites += (words[0],)
    return words[1:]


def apply_builtin(call: Invocation, scope: Scope) -> None:
    operands = [word for word in call.args if word == "-" or not word.startswith("-")]
    match call.program:
        case "cd" | "pushd":
            target = operands[0] if operands else scope.variables["HOME"]
            target = scope.variables.get("OLDPWD", ".") if target == "-" else target
            scope.folder_stack += (scope.cwd,) * (call.program == "pushd")
            scope.variables["OLDPWD"], scope.cwd = scope.cwd, join_path(scope.cwd, target)
        case "popd" if scope.folder_stack:
            scope.cwd, scope.folder_stack = scope.folder_stack[-1], scope.folder_stack[:-1]
        case "shift":
            scope.argv = (*scope.argv[:1], *scope.argv[2:])
        case "set" if call.args[:1] == ("--",):
            scope.argv = (*(scope.argv[:1] or ["sh"]), *call.args[1:])
        case "read" if operands:
            scope.variables[operands[-1]] = call.stdin.partition("\n")[0] or unknown()
        case "alias":
            for name, _, code in (word.partition("=") for word in operands):
                scope.functions[name] = parse(f'{code} "$@"')
