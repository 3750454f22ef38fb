"""Why a dispatch ended before the agent had finished."""

from textwrap import shorten
from typing import Any

import regex

from ambu.errors import AmbuError
from ambu.opencode.installation import INSTALL_COMMAND
from ambu.opencode.reports import Cut

MAX_MESSAGE = 400
NO_CREDIT = r"(?i)\b(?:insufficient_)?(?:quota|credits?|balance|funds)\b"
WORTH_WAITING = r"(?i)try again|retry|rate.?limit|per.?(?:min|sec)"


def from_provider(words: str, *, retryable: bool) -> Cut:
    # An empty account answers 429 too, and waiting does not fill it.
    passing = retryable and bool(regex.search(WORTH_WAITING, words) or not regex.search(NO_CREDIT, words))
    return Cut(
        "transient" if passing else "agent_error",
        f"The provider said: {_line(words)}",
        provider=True,
        another_model_may_help=passing,
    )


def from_error(error: dict[str, Any], log: str) -> Cut:
    data = error.get("data", {})
    words = str(data.get("message", error.get("name")))
    if error.get("name") in ("APIError", "ProviderAuthError"):
        return from_provider(words, retryable=bool(data.get("isRetryable")))
    if "timed out" in words:
        return from_provider(words, retryable=True)
    if "ref" in data or "Model not found" in words:
        return Cut("agent_error", last_words(log), provider=True)
    return Cut("agent_error", f"OpenCode failed: {_line(words)}")


def last_words(log: str) -> str:
    """The cause, from OpenCode's stderr. Only its first line: a config error goes on to quote the config."""
    plain = regex.sub(r"\x1b\[[0-9;]*m", "", log)
    causes = regex.findall(r'\b\w*Error: ((?:[^"\\\n]|\\")+)', plain) or plain.strip().splitlines()[-1:]
    return f"OpenCode failed: {_line(causes[0])}" if causes else "OpenCode ended without an answer."


def unguarded(symptom: str) -> AmbuError:
    return AmbuError(f"Ambu cannot confirm its guard on this OpenCode: {symptom}. Run `{INSTALL_COMMAND}`.")


def _line(text: str) -> str:
    """Cut between words, since half of a key would escape redaction."""
    line = shorten(text[: 10 * MAX_MESSAGE], MAX_MESSAGE, break_on_hyphens=False, break_long_words=False)
    return line.replace("OPENCODE_CONFIG_CONTENT", "the project's opencode.json or OPENCODE_CONFIG_CONTENT")
