"""Commands that show secret variables."""

from ambu.guard.rules.programs import HTTP_CLIENTS, SEARCHERS
from ambu.guard.secret_values import compiled, is_secret_name
from ambu.shell.arguments import split_arguments
from ambu.shell.invocation import UNKNOWN_VALUE, Invocation

LOCAL_HOST = r"localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]"
_PRINTERS = {"echo", "printf", "cat", "tee", "base64", "xxd"}
_CONNECTION = r"(?:DATABASE|DB|POSTGRES|MONGO|MONGODB|REDIS)_UR[LI]$"
_SECRET_SEARCH = r"""(?xi)
    key|token|secret|pass|cred|auth|api|aws|azure|gcp|google|openai|anthropic|github|gitlab|stripe|slack|twilio
  | database|db_|^\W*$
"""


def shows_secret_variables(call: Invocation) -> bool:
    given = split_arguments(call.args)
    if _lists_variables(call):
        return not _is_narrowed(call.piped_to)
    if call.program == "printenv" or (call.program in {"declare", "typeset"} and given.has("-p")):
        return any(map(_holds_secret, given.operands)) and "/dev/null" not in call.overwrites
    text = " ".join(call.args)
    if call.program in _PRINTERS:
        is_shown = call.piped_to is None or call.piped_to.program != "wc"
        return is_shown and any(map(_holds_secret, UNKNOWN_VALUE.findall(f"{text} {call.stdin}")))
    is_sent = call.program in HTTP_CLIENTS and not compiled(LOCAL_HOST).search(text)
    return is_sent and any(map(is_secret_name, UNKNOWN_VALUE.findall(text)))


def _holds_secret(name: str) -> bool:
    return name.isupper() and (is_secret_name(name) or bool(compiled(_CONNECTION).search(name)))


def _lists_variables(call: Invocation) -> bool:
    if call.program in {"env", "printenv", "export", "declare", "typeset"}:
        given = split_arguments(call.args)
        return not given.operands and not given.has("-f -F -i")
    return call.program == "set" and not call.args


def _is_narrowed(reader: Invocation | None) -> bool:
    """Whether the rest of the pipeline keeps only names, a count, or variables of a harmless kind."""
    while reader is not None:
        given = split_arguments(reader.args, "-f -d -F" if reader.program in {"cut", "awk"} else "")
        if reader.program == "wc" or (reader.program == "cut" and given.values("-f") == ["1"]):
            return True
        if reader.program in SEARCHERS and not given.has("-v"):
            if given.has("-c -q") or not any(map(compiled(_SECRET_SEARCH).search, given.operands)):
                return True
        elif reader.program in {"awk", "sed"} and compiled(r"print \$1\b|s/=\.\*/").search(
            " ".join(reader.args)
        ):
            return True
        reader = reader.piped_to
    return False
