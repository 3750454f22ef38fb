"""Plain calls in Python, JavaScript, Ruby, Perl and PHP code, restated as shell commands.

`shutil.rmtree("src")` becomes `rm -r src`, which the rules for commands then judge.
Only a call whose first argument is written out counts. Nothing is followed through variables.
"""

import shlex
from collections.abc import Iterator

from ambu.guard.rules.programs import INTERPRETERS
from ambu.shell.arguments import split_arguments
from ambu.shell.invocation import Invocation, Script
from ambu.shell.words import decode_escapes
from ambu.text import compiled

_STRING = r"""(?s:'{3}.*?'{3}|"{3}.*?"{3})|'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|`[^`]*+`"""
# Code that only mentions a call, in a string or a comment, makes none.
_SKIP_TEXT = rf"(?:{_STRING}|(?:\#|//)\ .*)(*SKIP)(*FAIL)"
_CALL = rf"""(?x){_SKIP_TEXT}
  | \b(?P<name>\w++)(?=
        [ (]\s*+ (?:[\w.]{{0,20}}(?:expanduser|Path|resolve)\(|str\(){{0,4}}+
        (?: (?P<here>[\w.]{{0,20}}(?:cwd|pwd)\(\)(?=[,)]))
          | (?P<home>[\w.()'"]{{0,40}}(?:home(?:dir)?(?:\(\))?|env\.HOME)[\s,/+]*+)?
            (?:\[?\s*+(?:mode=|[rf])?(?P<word>{_STRING})(?:[\s,]|\)(?=,))*+){{0,40}}+ )
        (?:\)\.(?P<method>\w+))? )
"""
_PRINT = rf"(?x){_SKIP_TEXT} | \b(?:p?print|log|puts|pp?|echo|print_r|var_dump)[ (](?P<shown>[^;\n]{{0,300}})"
_WHOLE_ENVIRONMENT = (
    r"(?:os\.environ|process\.env|\bENV\b|\$_ENV)(?!\s*[\[{]|\.(?!items|copy|values|to_h|insp))"
)
_ENVIRONMENT_ENTRY = r"""(?:environ(?:\.get)?|getenv|process\.env|ENV(?:\.fetch)?)[\[({.]['"]?(\w+)"""
# `print("KEY" in os.environ)` shows no value.
_ONLY_TESTS_IT = r"\b(?:bool|len|is|Boolean|in(?! (?:sorted\()?os\.environ\.items))\b|!!"
_WRITING_CALL = r"""(?x)
    \bopen\b.{0,200}['"](?:[wax][bt+]*|r[bt]?\+b?|>.*)['"] | \binplace\s*=
  | (?i:\b(?:delete\s+from|drop\s+table|insert\s+into|update\s+\w+\s+set)\b)
  | (?<!std(?:out|err)\.)\b(?:
        write\w* | append[Ff]ile\w* | copy(?:[2_]|[Ff]ile|tree)\w* | (?:shutil|FileUtils)\.(?:copy|move|cp|mv)
      | unlink\w* | rename\w* | rm(?:Sync|tree|_r?f)? | os\.(?:remove|replace) | truncate\w* | touch
      | dump | save\w* | to_(?:csv|parquet|json) | file_put_contents
    )\s*\(
"""
_CALLS_LIKE = {
    "sh -c": "system popen run call check_call check_output Popen getoutput exec execSync execFile "
    "execFileSync spawn spawnSync shell_exec passthru",
    "rm -r": "rmtree rm_rf rm_r rmSync rmdirSync removeSync remove_tree",
    "rm": "unlink unlinkSync remove",
    "cat": "open read read_text read_bytes readFile readFileSync file_get_contents dotenv_values readlines",
    "touch": "write_text write_bytes writeFile writeFileSync appendFileSync file_put_contents",
}
_COMMAND_FOR = {name: command for command, names in _CALLS_LIKE.items() for name in names.split()}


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
    writes = code and compiled(_WRITING_CALL).search(code)
    return list(map(_unquoted, compiled(_STRING).findall(code))) if writes else []


def as_shell(code: str, name: str = "") -> list[Script]:
    lines = [*_printed_variables(code), *_calls(code)] if code else []
    return [Script(line, name=name, is_guess=True) for line in lines]


def _printed_variables(code: str) -> Iterator[str]:
    if compiled(r"os\.environ\.items\(\)\)?:\s*print").search(code):
        yield "printenv"
    for shown in compiled(_PRINT).findall(code):
        if not compiled(_ONLY_TESTS_IT).search(shown):
            yield from ("printenv" for _ in compiled(_WHOLE_ENVIRONMENT).findall(shown))
            yield from (f"printenv {name}" for name in compiled(_ENVIRONMENT_ENTRY).findall(shown))


def _calls(code: str) -> Iterator[str]:
    for call in compiled(_CALL).finditer(code):
        command = _COMMAND_FOR.get(call["name"]) or _COMMAND_FOR.get(call["method"])
        words = list(map(_unquoted, call.captures("word")))
        if call["name"] == "open" and any(map(compiled(r"[wax][bt+]*").fullmatch, words[1:])):
            command = "touch"
        if command == "sh -c":
            yield words[0] if words and " " in words[0] else shlex.join(words)
        elif command and (words or call["here"] or call["home"]):
            path = words[0] if words else "."
            if call["home"] or path.startswith("~"):
                yield f"{command} ~/{shlex.quote(path.lstrip('~/'))}"
            else:
                yield f"{command} {shlex.quote(path)}"


def _unquoted(literal: str) -> str:
    return decode_escapes(literal.strip(literal[0]))
