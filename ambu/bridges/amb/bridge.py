"""One run's use of the memory, under its project's name. Whatever the server does, the run goes on."""

import hashlib
import os
import shlex
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import regex

from ambu.bridges.amb import Server, notes
from ambu.bridges.amb.connection import Connection, Pipes, Refused, Unavailable, json_object
from ambu.bridges.amb.relevance import SearchTerms
from ambu.workspace.git import ask_line

START_SECONDS = 8.0
"""Counted from the server's start. After a slow first check, none of it is left to wait for."""
CALL_SECONDS = 3.0
HITS_PER_SEARCH = 40

MAX_SLUG_CHARACTERS = 63


class MemoryBridge:
    """A context manager: entry starts the server without waiting for it, and exit kills it."""

    def __init__(self, server: Server, root: Path, *, namespace: str | None, redact: notes.Redact) -> None:
        self.problem: str | None = None
        """Why memory was unavailable, in one line."""
        self.namespace = namespace
        """When none is given, it is known once the server has answered."""
        self._server, self._root, self._redact = server, root, redact
        self._shared = bool(namespace)
        self._processes = ExitStack()
        self._connection: Connection | None = None
        self._binding: Pipes | None = None
        self._ready = False

    def __enter__(self) -> Self:
        self._ready_by = time.monotonic() + START_SECONDS
        with self._contained():
            self._connection = Connection(self._start(talk=True))
            if not self.namespace and self._server.takes_subcommands:
                self._binding = self._start("project", "resolve", str(self._root.absolute()), talk=False)
        return self

    def __exit__(self, *_: object) -> None:
        self._connection = None
        self._processes.close()

    def recall(self, *, fingerprint: str | None, words: str, budget: int) -> list[str]:
        """One-line notes, on this very failure and then on related ones, in `budget` characters at most."""
        with self._contained():
            terms = SearchTerms.of(notes.redacted_line(words, self._redact, notes.MAX_READ_CHARACTERS))
            same_failure = self._search(tags_any=[notes.fingerprint_tag(fingerprint)]) if fingerprint else []
            by_words = self._search(query=terms.query) if terms.query else []
            if same_failure or by_words:
                reader = notes.NoteReader(terms, self._project.identities, self._redact, self._shared)
                return notes.choose(reader.notes(same_failure), reader.notes(by_words), budget)
        return []

    def remember(self, lesson: notes.Lesson) -> None:
        if self._connection:
            with self._contained():
                self._call("store", notes.record(lesson, self._project.identities, self._redact))

    @cached_property
    def _project(self) -> "Project":
        return identify(self._root)

    def _start(self, *arguments: str, talk: bool) -> Pipes:
        argv = [*self._server.command, *arguments]
        pipes = Pipes.open(argv, self._root, self._server.environment, talk=talk)
        return self._processes.enter_context(pipes)

    def _search(self, **filters: Any) -> Any:
        return self._call("recall", {"kind": "memory", "limit": HITS_PER_SEARCH, **filters}).get("items")

    def _call(self, tool: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        if self._connection:
            with self._contained():
                if not self._ready:
                    self._get_ready(self._connection)
                deadline = time.monotonic() + CALL_SECONDS
                return self._connection.call(tool, {"namespace": self.namespace, **arguments}, deadline)
        return {}

    def _get_ready(self, connection: Connection) -> None:
        deadline = max(self._ready_by, time.monotonic() + CALL_SECONDS)
        connection.shake_hands(deadline)
        if self._binding:
            match json_object(b"".join(self._binding.chunks(deadline))):
                case {"status": "bound", "namespace": str(bound)}:
                    self.namespace = bound
        self.namespace = self.namespace or self._project.namespace
        self._ready = True

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """Turn any failure into `problem`. After one that is not a mere refusal, calls return at once."""
        try:
            yield
        except Exception as error:
            is_expected = isinstance(error, Refused | Unavailable)
            what = str(error) if is_expected else f"could not be used ({error!r})"
            self.problem = self.problem or (
                f"Agent Memory Bridge {notes.redacted_line(what, self._redact, 200)}. "
                f"Try `{notes.redacted_line(shlex.join(self._server.command), self._redact, 300)}` "
                f"(from {self._server.source}) by hand, or pass --no-memory."
            )
            if not isinstance(error, Refused):
                self.__exit__()


@dataclass(frozen=True)
class Project:
    namespace: str
    """The one that Agent Memory Bridge itself proposes, so that notes from its other clients are found."""
    identities: tuple[str, ...]
    """Digests of the origin, if any, and of the main checkout. Clones and worktrees share at least one."""


def identify(root: Path) -> Project:
    checkout = root.resolve()
    found = (ask_line(root, "rev-parse", "--show-toplevel", "--git-common-dir") or "").splitlines()
    if len(found) == 2:
        git_folder = (root / found[1]).resolve()
        checkout = git_folder.parent if git_folder.name == ".git" else Path(found[0])
    origin = ask_line(root, "config", "--get", "remote.origin.url")
    places = [canonical_origin(origin, checkout)] if origin else []
    digests = (hashlib.sha256(os.fsencode(place)).hexdigest()[:12] for place in [*places, str(checkout)])
    return Project(proposed_namespace(checkout.name), tuple(digests))


def proposed_namespace(folder_name: str) -> str:
    slug = regex.sub(r"[^a-z0-9]+", "-", folder_name.casefold()).strip("-") or "project"
    slug = f"repo-{slug}" if slug[0].isdigit() else slug
    return f"project:{slug[:MAX_SLUG_CHARACTERS].rstrip('-')}"


def canonical_origin(url: str, checkout: Path) -> str:
    """One spelling for a repository's HTTPS and SSH addresses, without the login."""
    url = url.removeprefix("file://").rstrip("/")
    remote = regex.fullmatch(r"[\w+]+://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.*)|(?:[^/:]*@)?([^/:]+):/?(.*)", url)
    if not remote:
        return str((checkout / url.removesuffix("/.git")).resolve())
    return "/".join(filter(None, remote.groups())).removesuffix(".git").lower()
