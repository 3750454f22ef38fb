"""Plain calls in Python, JavaScript, Ruby, Perl and PHP code, restated as shell commands."""

import shlex
from collections.abc import Iterator

import regex

from ambu.guard.rules.programs import INTERPRETERS
from ambu.guard.secret_values import compiled
from ambu.shell.arguments import split_arguments
from ambu.shell.invocation import Invocation, Script
from ambu.shell.words import decode_escapes

_STRING = r"""(?s:'{3}.*?'{3}|"{3}.*?"{3})|'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`"""
# Parentheses nested to a fixed depth and length, so that unbalanced code costs no more than sound code.
_GROUP = r"\([^()]{0,200}+\)"
for _ in range(3):
    _GROUP = rf"\((?>{_STRING}|[^()'\"`]++|{_GROUP}){{0,40}}+\)"
# Strings and comments are passed over: code that only mentions a call makes none.
_CALL = (
    rf"(?:{_STRING}|(?:#|//) .*)(*SKIP)(*FAIL)"
    rf"|\b(?P<name>\w++)(?= ?(?P<group>{_GROUP})(?:\.(?P<method>\w+))?| (?P<bare>{_STRING}))"
)
_WRITING_CALL = r"""(?x)
    \bopen\b.{0,200}['"](?:[wax][bt+]*|r[bt]?\+b?|>.*)['"] | \binplace\s*=
  | (?<!std(?:out|err)\.)\b(?:
        write\w* | append[Ff]ile\w* | copy(?:[2_]|[Ff]ile|tree)\w* | (?:shutil|FileUtils)\.(?:copy|move|cp|mv)
      | unlink\w* | rename\w* | rm(?:Sync|tree|_r?f)? | os\.(?:remove|replace) | truncate\w* | touch
      | dump | save\w* | to_(?:csv|parquet|json) | file_put_contents
    )\s*\(
"""
_HERE = r"^\([\w.]*(?:getcwd|cwd|pwd)\(\)[,)]"
_PRINTING_LOOP = r"in (?:sorted\()?os\.environ\.items\(\)(?<=print.{0,60})"
_PRINTING_LOOP += r"|os\.environ\.items\(\)\)?:\s*print"
_BARE_PRINT = r"(?m)(?:^|;)\s*(?:puts|pp?|print|echo) ([^;\n]*)"
_HOME = r"Path\.home\(\)|homedir\(\)|Dir\.home|env\.HOME"
_WHOLE_ENVIRONMENT = (
    r"(?:os\.environ|process\.env|\bENV\b|\$_ENV)(?!\s*[\[{]|\.(?!items|copy|values|to_h|inspect))"
)
_ENVIRONMENT_ENTRY = r"""(?:environ(?:\.get)?|getenv|process\.env|ENV(?:\.fetch)?)[\[({.]['"]?(\w+)"""

_RUNS = "system popen run call check_call check_output Popen getoutput exec execSync execFile execFileSync "
_RUNS += "spawn spawnSync shell_exec passthru"
_PRINTS = {"print", "pprint", "log", "puts", "p", "pp", "print_r", "var_dump", "dumps", "stringify"}
_EQUIVALENTS = {
    **dict.fromkeys(["rmtree", "rm_rf", "rm_r", "rmSync", "rmdirSync", "removeSync", "remove_tree"], "rm -r"),
    **dict.fromkeys(["unlink", "unlinkSync", "remove"], "rm"),
    **dict.fromkeys(["open", "read", "read_text", "read_bytes", "readFile", "readFileSync"], "cat"),
    **dict.fromkeys(["file_get_contents", "dotenv_values", "readlines"], "cat"),
    **dict.fromkeys(["write_text", "write_bytes", "writeFile", "writeFileSync", "appendFileSync"], "touch"),
    "file_put_contents": "touch",
}


def inline_code(call: Invocation) -> str:
    """The code that an interpreter is given on its command line or its input."""
    options = INTERPRETERS.get(call.program)
    if options is None:
        return ""
    given = split_arguments(call.args, options)
    if printed := list(filter(None, given.values("-p --print"))):
        return f"print({printed[0]})"
    return "\n".join(given.values(options)) or (call.stdin if given.operands[:1] in {(), ("-",)} else "")


def strings_if_it_writes(code: str) -> list[str]:
    return _strings(code) if code and compiled(_WRITING_CALL).search(code) else []


def as_shell(code: str, name: str = "") -> list[Script]:
    return [Script(line, name=name, is_guess=True) for line in _shell_lines(code)] if code else []


def _shell_lines(code: str) -> Iterator[str]:
    if compiled(_PRINTING_LOOP).search(code):
        yield "printenv"
    for printed in compiled(_BARE_PRINT).findall(code):
        yield from _printed_variables(printed)
    for call in compiled(_CALL).finditer(code):
        name, inside = call["name"], call["group"] or call["bare"]
        if name in _PRINTS:
            yield from _printed_variables(inside)
        elif name in _RUNS.split() and (words := _strings(inside)):
            yield words[0] if " " in words[0] else shlex.join(words)
        elif command := _EQUIVALENTS.get(name) or _EQUIVALENTS.get(call["method"]):
            yield from _file_command(command, inside, is_open=name == "open")


def _printed_variables(inside: str) -> Iterator[str]:
    if compiled(_WHOLE_ENVIRONMENT).search(inside) and not regex.search(r"\b(?:in|len)\b", inside):
        yield "printenv"
    if not regex.search(r"\b(?:bool|len|is|Boolean)\b|!!", inside):
        yield from (f"printenv {name}" for name in compiled(_ENVIRONMENT_ENTRY).findall(inside))


def _file_command(command: str, inside: str, *, is_open: bool) -> Iterator[str]:
    words = _strings(inside)
    if is_open and any(regex.fullmatch(r"[wax][bt+]*", word) for word in words[1:]):
        command = "touch"
    if compiled(_HERE).match(inside):
        yield f"{command} ."
    elif compiled(_HOME).search(inside):
        yield f"{command} ~/{shlex.quote(words[0].lstrip('/')) if words else ''}"
    elif words and regex.match(r"""(?:\(|[\w.]*(?:expanduser|Path|resolve)\()*r?['"`]""", inside):
        yield f"{command} {'~' * words[0].startswith('~')}{shlex.quote(words[0].removeprefix('~') or '/')}"


def _strings(code: str) -> list[str]:
    return [decode_escapes(literal.strip(literal[0])) for literal in compiled(_STRING).findall(code)]
