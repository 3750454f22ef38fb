"""One file's change, and who made it. A run's edits, in order, are its whole history of the tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

# "unknown": it changed while a command of the agent's ran, so the user may have saved it.
# What is surely the user's is no edit. It shows as a gap between one edit's `new` and the next one's `old`.
Author = Literal["agent", "check", "ambu", "unknown"]


class Entry(NamedTuple):
    """One version of a file or symlink, as the store holds it."""

    mode: int
    blob: str


@dataclass(frozen=True)
class Edit:
    path: str
    old: Entry | None
    new: Entry | None
    by: Author = "agent"
    ignored: bool = False  # By git. Such a file may hold secrets, and stays out of diffs.


def own(edits: Iterable[Edit]) -> list[Edit]:
    """Those that the run is known to have made."""
    return [edit for edit in edits if edit.by != "unknown"]


def backwards(edits: Sequence[Edit]) -> list[Edit]:
    return [replace(edit, old=edit.new, new=edit.old) for edit in reversed(edits)]


def by_path(edits: Iterable[Edit]) -> dict[str, list[Edit]]:
    """Each file's edits, joined into one unless somebody else's change lies between them."""
    chains: dict[str, list[Edit]] = {}
    for edit in edits:
        chain = chains.setdefault(edit.path, [])
        if chain and chain[-1].new == edit.old:
            edit = replace(chain.pop(), new=edit.new)
        if edit.old != edit.new:
            chain.append(edit)
    return {path: chains[path] for path in sorted(chains) if chains[path]}


def joined(edits: Iterable[Edit]) -> list[Edit]:
    return [edit for chain in by_path(edits).values() for edit in chain]


def paths_of(edits: Iterable[Edit]) -> list[str]:
    """The files that these edits leave changed."""
    return list(by_path(edits))
