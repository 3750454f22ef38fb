"""Ambu: a bounded, check-driven repair loop around OpenCode."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ambu.api import accept, repair, resume
    from ambu.errors import AmbuError
    from ambu.failures.analysis import analyze
    from ambu.failures.model import Failure
    from ambu.guard.commands import command_capabilities
    from ambu.prompts.gate import prompt_capabilities
    from ambu.prompts.router import Route, route
    from ambu.result import Result

__version__ = "0.2.0"
__all__ = [
    "AmbuError",
    "Failure",
    "Result",
    "Route",
    "accept",
    "analyze",
    "command_capabilities",
    "prompt_capabilities",
    "repair",
    "resume",
    "route",
]

# Loaded on first use: every `inv --list` in a user's project imports this package.
_HOMES = {
    "AmbuError": "errors",
    "Failure": "failures.model",
    "Result": "result",
    "Route": "prompts.router",
    "analyze": "failures.analysis",
    "command_capabilities": "guard.commands",
    "prompt_capabilities": "prompts.gate",
    "accept": "api",
    "repair": "api",
    "resume": "api",
    "route": "prompts.router",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ambu' has no attribute {name!r}")
    return getattr(import_module(f"ambu.{_HOMES[name]}"), name)
