"""One simple command, with all that the shell around it has settled."""

import posixpath
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import regex

# A value that only running the command would tell, as `$BUILD`, is kept as its name between two private-use
# characters.
UNKNOWN = "\ue000"
UNKNOWN_VALUE = regex.compile("\ue000([^\ue000\ue001]*)\ue001")
_VERSION_SUFFIX = regex.compile(r"(?<=.)@.*|==.*|(?<=^(?:python|pip|pypy|ruby|php|perl))[\d.]+$")

Place = Literal["here", "container", "remote"]


def unknown(name: str = "_") -> str:
    return f"\ue000{name}\ue001"


def join_path(folder: str, path: str) -> str:
    """Not normalised: `link/..` can be settled only on disk."""
    return path if path.startswith(UNKNOWN) else posixpath.join(folder, path)


@dataclass
class Invocation:
    argv: tuple[str, ...]
    """Empty for a bare redirect or assignment."""
    cwd: str
    environment: Mapping[str, str | None] = field(default_factory=dict)
    """The variables that it sets or unsets (`None`). The name `*` stands for all of them."""
    reads: tuple[str, ...] = ()
    overwrites: tuple[str, ...] = ()
    appends: tuple[str, ...] = ()
    stdin: str = ""
    place: Place = "here"
    elevated: bool = False
    script: str = ""
    """The script or task that holds it, when it is not on the command line itself."""
    piped_to: "Invocation | None" = None

    @cached_property
    def program(self) -> str:
        """The name that rules know it by: no folder, no version."""
        name = self.argv[0].rpartition("/")[2] if self.argv else ""
        return _VERSION_SUFFIX.sub("", name)

    @property
    def args(self) -> tuple[str, ...]:
        return self.argv[1:]


@dataclass(frozen=True)
class Script:
    """Shell code that a command goes on to run."""

    text: str
    argv: tuple[str, ...] = ()
    cwd: str = "."
    name: str = ""
    place: Place | None = None
    shares_shell: bool = False
    is_guess: bool = False
    """Pieced together from something that is not shell code, so it need not parse."""
