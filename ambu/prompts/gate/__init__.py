"""The preflight gate: which risky actions a prompt asks for, before anything runs."""

from collections.abc import Iterator

from ambu.prompts.answers import read_prompt
from ambu.prompts.gate import deploy, destructive_delete, git_push, global_config, secrets
from ambu.prompts.gate.command_lines import capabilities_of_command
from ambu.prompts.gate.orders import Context, orders_in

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
    for context in Context.each(read_prompt(prompt)):
        for capability in _asked_for(context):
            quote = " ".join("".join(c if c.isprintable() else " " for c in context.clause.text).split())
            requests.setdefault(capability, quote[:_LONGEST_QUOTE])
    return requests


def _asked_for(context: Context) -> Iterator[str]:
    yield from sorted(capabilities_of_command(context))
    for order in orders_in(context):
        yield from (name for name, wordings in WORDINGS.items() if any(w.matches(order) for w in wordings))
