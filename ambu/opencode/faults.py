"""Why a dispatch ended before the agent had finished."""

from textwrap import shorten
from typing import Any

import regex

from ambu.errors import AmbuError
from ambu.opencode.installation import INSTALL_COMMAND
from ambu.opencode.reports import Cut
from ambu.text import plain

MAX_MESSAGE = 400
NO_CREDIT = r"(?i)\b(?:insufficient_)?(?:quota|credits?|balance|funds)\b"
WORTH_WAITING = r"(?i)try again|retry|rate.?limit|per.?(?:min|sec)|resource.{0,12}exhausted"


def from_provider(words: str, *, retryable: bool, names_a_wait: bool = False) -> Cut:
    # An empty account answers 429 too, and waiting does not fill it.
    empty = regex.search(NO_CREDIT, words) and not (names_a_wait or regex.search(WORTH_WAITING, words))
    passing = retryable and not empty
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
        names_a_wait = any(name.startswith("retry-after") for name in data.get("responseHeaders", ()))
        return from_provider(words, retryable=bool(data.get("isRetryable")), names_a_wait=names_a_wait)
    if error.get("name") == "ContentFilterError":
        return Cut("agent_error", f"{_line(words)}.", next_step="Reword the goal, or try another --model.")
    if error.get("name") == "ContextOverflowError":
        overflow = f"The conversation does not fit the model's context: {_line(words)}"
        return Cut(
            "agent_error", overflow, next_step="Narrow the goal, or use a --model with a longer context."
        )
    if "timed out" in words:
        return from_provider(words, retryable=True)
    if "ref" in data or "Model not found" in words:
        return Cut("agent_error", last_words(log), provider=True)
    return Cut("agent_error", f"OpenCode failed: {_line(words)}")


def from_output_limit(request: dict[str, Any]) -> Cut:
    """OpenCode asks for the model's `limit.output`, up to a ceiling of its own."""
    model, asked, most = request["model"], request.get("outputTokens"), request.get("outputLimit")
    provider, _, name = model.partition("/")
    where = f'`provider.{provider}.models."{name}".limit.output` in opencode.json'
    if asked and asked != most:
        where = "OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX"
    size = f" of {asked:,} tokens" if asked else ""
    return Cut(
        "agent_error",
        f"The reply of {model} was cut off at its output limit{size}, which is set by {where}.",
        next_step=f"Raise {where}, or use a --variant that thinks less.",
    )


def last_words(log: str) -> str:
    """The cause, from OpenCode's stderr. Only its first line: a config error goes on to quote the config."""
    log = plain(log)
    causes = regex.findall(r'\b\w*Error: ((?:[^"\\\n]|\\")+)', log) or log.strip().splitlines()[-1:]
    return f"OpenCode failed: {_line(causes[0])}" if causes else "OpenCode ended without an answer."


def unguarded(symptom: str) -> AmbuError:
    return AmbuError(f"Ambu cannot confirm its guard on this OpenCode: {symptom}. Run `{INSTALL_COMMAND}`.")


def _line(text: str) -> str:
    """Cut between words, since half of a key would escape redaction."""
    line = shorten(text[: 10 * MAX_MESSAGE], MAX_MESSAGE, break_on_hyphens=False, break_long_words=False)
    return line.replace("OPENCODE_CONFIG_CONTENT", "the project's opencode.json or OPENCODE_CONFIG_CONTENT")
