"""Walking a shell command line to list every simple command that it may run."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from tree_sitter import Node

from ambu.shell.invocation import UNKNOWN_VALUE, Invocation, Script, join_path, unknown
from ambu.shell.outputs import output_of
from ambu.shell.syntax import is_herestring_start, is_sound, parse, text_of
from ambu.shell.words import Expander, Scope, is_known
from ambu.shell.wrappers import run_by_find, unwrap

LONGEST_COMMAND = 256_000
_MOST_STEPS = 20_000
_MOST_CHARACTERS = 8 * LONGEST_COMMAND
_DEEPEST_NESTING = 12
_MOST_LOOP_VALUES = 32
_REDIRECTS = {"file_redirect", "heredoc_redirect", "herestring_redirect"}

Follow = Callable[[Invocation], Iterable[Script]]


@dataclass
class Calls:
    calls: list[Invocation] = field(default_factory=list)
    problem: str = ""
    """Why the list may be incomplete."""


def trace(command: str, *, root: str, cwd: str, follow: Follow = lambda _: ()) -> Calls:
    """`follow` gives the further code that a command runs, such as the text of a script."""
    if len(command) > LONGEST_COMMAND:
        return Calls(problem=f"it is longer than {LONGEST_COMMAND:,} characters")
    home = os.environ.get("HOME", "/home/user")
    variables = {"HOME": home, "TMPDIR": os.environ.get("TMPDIR", "/tmp"), "IFS": " "}
    variables |= {"XDG_CONFIG_HOME": f"{home}/.config", "XDG_DATA_HOME": f"{home}/.local/share"}
    walker = _Walker(root, follow)
    try:
        walker.code(command, Scope(cwd, variables))
    except (_TooInvolved, RecursionError):
        walker.trace.problem = "it is too involved to follow"
    return walker.trace


def simple_commands(command: str) -> list[tuple[str, ...]]:
    """The unwrapped argv of everything that a command line runs. Unknown values read `$NAME`."""
    calls = trace(command, root=".", cwd=".").calls
    return [tuple(UNKNOWN_VALUE.sub(r"$\1", word) for word in call.argv) for call in calls if call.argv]


class _TooInvolved(Exception):
    pass


class _Walker:
    """Takes every branch, unless a script's first argument rules it out, as in `./do.sh test`.

    Its methods return what the node would print, so that `echo "git push" | sh` can be followed.
    """

    def __init__(self, root: str, follow: Follow) -> None:
        self.trace = Calls()
        self._root = root
        self._follow = follow
        self._steps = 0
        self._characters = 0
        self._open: list[object] = []  # The scripts and functions that it is in. One may call itself.

    def code(self, text: str, scope: Scope, stdin: str = "", *, is_guess: bool = False) -> str:
        self._count_characters(len(text))
        tree = parse(text)
        # A project's script may use syntax that the grammar lacks; what can be read of it is still judged.
        if not (scope.script or is_guess or is_sound(tree)):
            self.trace.problem = "it could not be parsed"
        return self._nested((text, scope.argv), tree, scope, stdin)

    def _nested(self, identity: object, node: Node, scope: Scope, stdin: str) -> str:
        if identity in self._open:
            return unknown()
        if len(self._open) > _DEEPEST_NESTING:
            raise _TooInvolved
        self._open.append(identity)
        output = self._visit(node, scope, stdin)
        self._open.pop()
        return output

    def _visit(self, node: Node, scope: Scope, stdin: str = "", redirects: Sequence[Node] = ()) -> str:
        self._count_step()
        children = node.named_children
        match node.type:
            case "redirected_statement":
                own = [child for child in children if child.type in _REDIRECTS]
                body = node.child_by_field_name("body")
                if body is None:
                    return self._command([], scope, stdin, [*own, *redirects])
                return self._visit(body, scope, stdin, [*own, *redirects])
            case "command":
                return self._command(children, scope, stdin, redirects)
            case "list" | "negated_command" if children:
                # The grammar hangs the last command's redirects on the whole list.
                for child in children[:-1]:
                    self._visit(child, scope, stdin)
                return self._visit(children[-1], scope, stdin, redirects)
            case "pipeline":
                return self._pipeline(children, scope, stdin, redirects)
            case _ if redirects:
                return self._command([], scope, stdin, redirects, body=node)
            case "file_redirect":
                self._command([], scope, stdin, [node])
            case "variable_assignment" | "declaration_command" | "unset_command":
                self._declaration(node, scope)
            case "function_definition" if body := node.child_by_field_name("body"):
                scope.functions[text_of(children[0])] = body
            case "for_statement":
                self._for(node, scope, stdin)
            case "case_statement" if children:
                self._case(children, scope, stdin)
            case "if_statement" if children and self._is_false(children[0], scope):
                for child in children:
                    if child.type in {"elif_clause", "else_clause"}:
                        self._visit(child, scope, stdin)
            case kind:
                inner = scope.fork() if kind in {"subshell", "command_substitution"} else scope
                return "\n".join(filter(None, [self._visit(child, inner, stdin) for child in children]))
        return ""

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise _TooInvolved

    def _count_characters(self, characters: int) -> None:
        self._characters += characters
        if self._characters > _MOST_CHARACTERS:
            raise _TooInvolved

    def _expander(self, scope: Scope) -> Expander:
        def substitute(code: Node | str) -> str:
            output = self.code(code, scope.fork()) if isinstance(code, str) else self._visit(code, scope)
            return output.strip() or unknown()

        return Expander(scope, substitute, self._count_characters)

    def _pipeline(self, stages: list[Node], scope: Scope, stdin: str, redirects: Sequence[Node] = ()) -> str:
        calls = self.trace.calls
        for stage in stages:
            start = len(calls)
            is_last = stage is stages[-1]
            # The grammar may nest the rest of an `&&` list in the last stage, and that runs in this shell.
            inner = scope if stage.type == "list" else scope.fork()
            stdin = self._visit(stage, inner, stdin, redirects if is_last else ())
            if stage is not stages[0] and 0 < start < len(calls):
                calls[start - 1].piped_to = calls[start]
        return stdin

    def _for(self, node: Node, scope: Scope, stdin: str) -> None:
        expander = self._expander(scope)
        values = [word for value in node.children_by_field_name("value") for word in expander.words(value)]
        for value in values[:_MOST_LOOP_VALUES] or [unknown()]:
            scope.variables[text_of(node.named_children[0])] = value
            self._visit(node.named_children[-1], scope, stdin)

    def _case(self, children: list[Node], scope: Scope, stdin: str) -> None:
        expander = self._expander(scope)
        subject = expander.text(children[0])
        decided = _is_argument(children[0], scope) and is_known(subject)
        for item in children[1:]:
            patterns = [expander.text(pattern) for pattern in item.children_by_field_name("value")]
            if not decided or any(fnmatchcase(subject, p) for text in patterns for p in text.split("|")):
                self._visit(item, scope, stdin)

    def _is_false(self, condition: Node, scope: Scope) -> bool:
        """Whether it is a lone `[ "$1" = word ]` that the script's arguments do not meet."""
        if condition.type != "test_command" or not condition.named_children:
            return False
        parts, after = condition.named_children[0].children, condition.next_sibling
        if len(parts) != 3 or parts[1].type not in {"=", "=="} or not _is_argument(parts[0], scope):
            return False
        left, right = (self._expander(scope).text(part) for part in parts[::2])
        is_alone = after is not None and "then" in (after.type, getattr(after.next_sibling, "type", ""))
        return is_alone and is_known(left + right) and not fnmatchcase(left, right)

    def _declaration(self, node: Node, scope: Scope) -> None:
        expander = self._expander(scope)
        is_bare = node.type == "variable_assignment"
        changes: dict[str, str | None] = {}
        words = [] if is_bare else [node.children[0].type]
        for part in [node] if is_bare else node.named_children:
            if part.type == "variable_assignment":
                name, value = _read_assignment(part, expander)
                changes[name] = value
                words.append(f"{name}={value}")
            else:
                words += expander.words(part)
        if node.type == "unset_command" or words[:2] == ["export", "-n"]:
            changes = dict.fromkeys(words[1:])
        scope.variables |= {name: value or "" for name, value in changes.items()}
        argv = () if is_bare else tuple(words)
        self.trace.calls.append(Invocation(argv, scope.cwd, changes, place=scope.place, script=scope.script))

    def _command(
        self, parts: list[Node], scope: Scope, stdin: str, redirects: Sequence[Node], body: Node | None = None
    ) -> str:
        expander = self._expander(scope)
        call = Invocation((), scope.cwd, stdin=stdin, place=scope.place, script=scope.script)
        words: list[str] = []
        environment: dict[str, str | None] = {}
        following: list[Node] = []
        for part in (*parts, *redirects):
            if part.type == "variable_assignment":
                environment.update([_read_assignment(part, expander)])
            elif part.type in _REDIRECTS:
                words += _read_redirect(part, call, expander, following)
            elif part.type == "subshell":  # As in `time (make)`.
                self._visit(part, scope)
            elif part.type != "comment":
                words += expander.words(part)
        call.argv, call.environment = tuple(words), environment
        output = self._run(call, scope)
        if body is not None:
            output = self._visit(body, scope, call.stdin)
        for node in following:
            output = self._visit(node, scope, output if node.type == "pipeline" else "")
        return output

    def _run(self, call: Invocation, scope: Scope) -> str:
        self._count_step()
        self._count_characters(len(call.argv) + len(call.cwd))
        function = scope.functions.get(call.argv[0]) if call.argv else None
        inner = None if function else unwrap(call)
        if function is None and inner is None:
            self.trace.calls.append(call)
            _apply_builtin(call, scope)
            further: list[Invocation | Script] = [*run_by_find(call), *self._follow(call)]
            for each in further:
                self._enter(each, call, scope)
            return output_of(call, self._root)
        # Of `env A=1 make > log`, this keeps the redirect. `make` is listed on its own.
        self.trace.calls.append(replace(call, argv=()))
        if function is None:
            return "\n".join([self._enter(further, call, scope) for further in inner or ()])
        outer, scope.argv = scope.argv, (*(scope.argv[:1] or ["sh"]), *call.args)
        output = self._nested(function.id, function, scope, call.stdin)
        scope.argv = outer
        return output

    def _enter(self, further: Invocation | Script, outer: Invocation, scope: Scope) -> str:
        if isinstance(further, Invocation):
            return self._run(further, scope)
        inner = scope if further.shares_shell else scope.fork()
        saved = inner.argv, inner.script, inner.place
        inner.variables |= {name: value or "" for name, value in outer.environment.items()}
        inner.argv = further.argv or inner.argv
        inner.script = further.name or inner.script
        inner.place = further.place or outer.place
        inner.cwd = "/remote" if further.place == "remote" else join_path(outer.cwd, further.cwd)
        stdin = "" if further.text == outer.stdin else outer.stdin
        output = self.code(further.text, inner, stdin, is_guess=further.is_guess)
        inner.argv, inner.script, inner.place = saved
        return output


def _is_argument(node: Node, scope: Scope) -> bool:
    """Only a script's first argument settles a branch: a variable may have been set in another branch."""
    return bool(scope.argv) and text_of(node).strip('"').startswith(("$1", "${1"))


def _read_assignment(node: Node, expander: Expander) -> tuple[str, str]:
    name, value = text_of(node.children[0]), node.child_by_field_name("value")
    before = expander.scope.variables.get(name, "") if node.children[1].type == "+=" else ""
    gap = " " if before and value and value.type == "array" else ""
    return name, before + gap + (expander.text(value) if value else "")


def _read_redirect(node: Node, call: Invocation, expander: Expander, following: list[Node]) -> list[str]:
    """Notes it on the call, and returns words that the grammar put in it, as `push` in `git >log push`.

    Commands that it put there, as in `cat <<E | sh`, go to `following`.
    """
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
            elif part.type in _REDIRECTS:
                words += _read_redirect(part, call, expander, following)
            elif node.field_name_for_child(index) == "argument":
                words += expander.words(part)
            elif part.is_named and part.type != "heredoc_end":
                following.append(part)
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


def _apply_builtin(call: Invocation, scope: Scope) -> None:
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
            scope.variables |= dict.fromkeys(operands, call.stdin.partition("\n")[0] or unknown())
        case "alias":
            for name, _, code in (word.partition("=") for word in operands):
                scope.functions[name] = parse(f'{code} "$@"')
