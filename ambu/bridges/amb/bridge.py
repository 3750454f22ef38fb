"""One run's use of the memory. Whatever the server does, the run goes on."""

import shlex
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from ambu.bridges.amb import notes
from ambu.bridges.amb.connection import Connection, Pipes, Refused, Unavailable, json_object
from ambu.bridges.amb.project import Project, identify
from ambu.bridges.amb.relevance import Terms
from ambu.bridges.amb.server import Server

START_SECONDS = 8.0
"""Counted from entry, so that a slow first check uses it up."""
CALL_SECONDS = 3.0
HITS_PER_SEARCH = 40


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
            terms = Terms.of(notes.one_line(words, self._redact, notes.MAX_READ_CHARACTERS))
            same_failure = self._search(tags_any=[notes.fingerprint_tag(fingerprint)]) if fingerprint else []
            by_words = self._search(query=terms.query) if terms.query else []
            if same_failure or by_words:
                reader = notes.Reader(terms, self._project.identities, self._redact, self._shared)
                return notes.choose(reader.notes(same_failure), reader.notes(by_words), budget)
        return []

    def remember(self, lesson: notes.Lesson) -> None:
        if self._connection:
            with self._contained():
                self._call("store", notes.record(lesson, self._project.identities, self._redact))

    @cached_property
    def _project(self) -> Project:
        return identify(self._root)

    def _start(self, *arguments: str, talk: bool) -> Pipes:
        argv = [*self._server.command, *arguments]
        return self._processes.enter_context(
            Pipes.open(argv, self._root, self._server.environment, talk=talk)
        )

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
            what = (
                str(error) if isinstance(error, Refused | Unavailable) else f"could not be used ({error!r})"
            )
            self.problem = self.problem or (
                f"Agent Memory Bridge {notes.one_line(what, self._redact, 200)}. "
                f"Try `{notes.one_line(shlex.join(self._server.command), self._redact, 300)}` "
                f"(from {self._server.source}) by hand, or pass --no-memory."
            )
            if not isinstance(error, Refused):
                self.__exit__()
