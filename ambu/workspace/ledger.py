"""What a run has done to its workspace. It is stored at every change, so that a kill loses none of it."""

from dataclasses import dataclass, field
from typing import Literal

from ambu.workspace.edits import Edit, Entry

# What a command can do to files that it does not name: "reads" is a test run, "mends" a formatter
# on a folder.
Reach = Literal["reads", "mends", "any"]


@dataclass(frozen=True)
class Running:
    """How things stood when a tool began that may still be writing."""

    named: list[str]  # The files and folders that it names as its targets
    saved: dict[str, Entry | None]  # Files saved one by one, which the snapshots may not hold as they are
    snapshot: str | None = None  # Only a command needs these two.
    ignored_snapshot: str | None = None
    reach: Reach = "any"


@dataclass
class Ledger:
    start: str | None = None  # The first snapshot
    end: str | None = None  # The last
    branch: str | None = None
    in_copy: bool = False  # The edits were made in a private copy, and are not in the user's tree.
    # What earlier runs, which this one resumes, had left in the tree.
    inherited: list[Edit] = field(default_factory=list)
    # A mark is a length of this list, and so names the tree as it was at that moment.
    edits: list[Edit] = field(default_factory=list)
    running: Running | None = None
    # Files that stand in for the real ones during one run of the check.
    stand_ins: list[Edit] = field(default_factory=list)
    # What the run left, file by file. None until it has ended or been settled.
    left: list[Edit] | None = None
    # Those of them in which the user's lines and the agent's cannot be told apart.
    entangled: list[str] = field(default_factory=list)
    # What `agentctl undo` did, while it holds.
    undo: list[Edit] = field(default_factory=list)
    # The user's later edits, where `undo --all` or a killed command leaves no other trace of a version
    also_shown: list[Edit] = field(default_factory=list)
    # The installed packages before the agent's first command; at the end, what it changed among them.
    packages: dict[str, dict[str, str]] | None = None
    package_changes: list[str] = field(default_factory=list)
