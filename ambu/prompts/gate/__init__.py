"""The preflight gate: which risky actions a prompt asks for, before anything runs."""

from collections.abc import Iterator

from ambu.prompts.answers import framed
from ambu.prompts.clauses import read_clauses
from ambu.prompts.gate import deploy, destructive_delete, git_push, global_config, secrets
from ambu.prompts.gate.command_lines import capabilities_of_command_at
from ambu.prompts.gate.context import Place
from ambu.prompts.gate.orders import asks_at

WORDINGS = {
    "git_push": git_push.WORDINGS,
    "deploy": deploy.WORDINGS,
    "secrets": secrets.WORDINGS,
    "global_config": global_config.WORDINGS,
    "destructive_delete": destructive_delete.WORDINGS,
}
_LONGEST_QUOTE = 120


def prompt_capabilities(prompt: str) -> frozenset[str]:
    """The capabilities that the prompt asks the agent to use."""
    return frozenset(prompt_requests(prompt))


def prompt_requests(prompt: str) -> dict[str, str]:
    """Each capability asked for, with the first words of the prompt that ask for it."""
    requests: dict[str, str] = {}
    for place in Place.each(framed(read_clauses(prompt))):
        for capability in _asked_at(place):
            quote = " ".join("".join(c if c.isprintable() else " " for c in place.clause.text).split())
            requests.setdefault(capability, quote[:_LONGEST_QUOTE])
    return requests


def _asked_at(place: Place) -> Iterator[str]:
    yield from sorted(capabilities_of_command_at(place))
    for ask in asks_at(place):
        yield from (name for name, wordings in WORDINGS.items() if any(w.matches(ask) for w in wordings))
