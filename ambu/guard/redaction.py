"""Taking secrets out of text before a model, a terminal or a record sees it."""

import io
import json
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from urllib.parse import quote, unquote

import regex

from ambu.guard.secret_files import is_env_file, is_public_file
from ambu.guard.secret_values import (
    URL_PASSWORD,
    compiled,
    is_placeholder,
    looks_random,
    secrets_of,
    token_patterns,
)
from ambu.paths import project_folders_up, xdg

MARK = "[redacted]"
_SHORTEST_SECRET = 6
_SHORTEST_UNMISTAKABLE = 12
# The search for `.env` files goes breadth first and stops here, so a large tree costs no more.
_MOST_FOLDERS = 200
_MOST_ENTRIES_IN_A_FOLDER = 1000
_LARGEST_ENV_FILE = 1_000_000
_FOREIGN_FOLDERS = {"node_modules", "venv", "vendor", "target", "__pycache__", "fixtures", "testdata"}
_DEVELOPMENT_DEFAULT = r"(?i)dev|test|local|change|insecure|example"
_LOGIN_FIELDS = ("key", "access", "refresh", "token")

# The gaps allow for line numbers, log prefixes and escaped newlines; the end may have been cut off.
_PRIVATE_KEY = r"""(?xs)
    -----BEGIN[ A-Z\d]{0,20}\ PRIVATE\ KEY(?:\ BLOCK)?-----
    .{0,160}? [A-Za-z\d+/]{32,}+ (?: [^-]{1,40}? [A-Za-z\d+/]{40,}+ )*+
    (?: .{0,160}? -----END[ A-Z\d]{1,40}----- )?
"""
_AUTHORIZATION = r"""uthorization["']?[:=] ?["']?(?:Bearer|Basic|[Tt]oken) \K[\w.~+/=-]{16,}"""


@dataclass(frozen=True)
class Redactor:
    """Replaces known secret values, and anything shaped like a secret, with `MARK`."""

    values: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def for_workspace(cls, root: Path, environ: Mapping[str, str]) -> "Redactor":
        variables = [secret for name, value in environ.items() for secret in secrets_of(name, value)]
        return cls().including([*variables, *_env_file_secrets(root), *_opencode_logins(environ)])

    def including(self, values: Iterable[str]) -> "Redactor":
        spellings = {
            spelling
            for value in values
            for spelling in _spellings(value.strip())
            if len(spelling) >= _SHORTEST_SECRET and not is_placeholder(spelling)
        }
        # Longest first, so that a secret which holds another goes whole.
        return Redactor(tuple(sorted({*self.values, *spellings}, key=lambda value: (-len(value), value))))

    def __call__(self, text: str) -> str:
        text = _without(text, self.values)
        for pattern in token_patterns(text):
            text = pattern.sub(MARK, text)
        for pattern in (compiled(URL_PASSWORD), compiled(_AUTHORIZATION)):
            text = pattern.sub(_mark_unless_placeholder, text)
        return text

    def in_source(self, text: str) -> str:
        """Hide only what is surely secret. Code must be quoted exactly to be edited, fake tokens and all."""
        text = _without(text, filter(_is_unmistakable, self.values))
        for value in self.values:
            text = text.replace(f"={value}\n", f"={MARK}\n")  # A copied `.env` line is not code.
        return text


def _is_unmistakable(value: str) -> bool:
    is_long = len(value) >= _SHORTEST_UNMISTAKABLE
    return looks_random(value) or (is_long and not compiled(_DEVELOPMENT_DEFAULT).search(value))


def _without(text: str, values: Iterable[str]) -> str:
    if "PRIVATE KEY" in text:
        text = compiled(_PRIVATE_KEY).sub(MARK, text)
    for value in values:
        text = text.replace(value, MARK)
    return text


def _mark_unless_placeholder(match: regex.Match[str]) -> str:
    return match[0] if is_placeholder(match[0]) else MARK


def _spellings(value: str) -> set[str]:
    """A value as logs show it: plain, in JSON, in a repr, in a URL, and line by line."""
    lines = [line for line in value.splitlines() if looks_random(line)]
    in_url = quote(value, safe="", errors="replace")
    return {value, json.dumps(value)[1:-1], repr(value)[1:-1], in_url, unquote(value), *lines}


def _env_file_secrets(root: Path) -> set[str]:
    secrets: set[str] = set()
    published: set[str] = set()
    for path in _env_files(root):
        for name, value in _entries(path):
            if not is_public_file(path.name):
                secrets.update(secrets_of(name, value, private=True))
            else:
                published.add(value)  # A value left as in `.env.example` is in the repository for all to see.
    return secrets - published


def _entries(path: Path) -> list[tuple[str, str]]:
    from dotenv.parser import parse_stream  # Unlike `dotenv_values`, it logs nothing about odd lines.

    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_LARGEST_ENV_FILE)
    except OSError:
        return []
    return [
        (entry.key, entry.value) for entry in parse_stream(io.StringIO(text)) if entry.key and entry.value
    ]


def _env_files(root: Path) -> Iterator[Path]:
    for above in project_folders_up(root)[1:]:  # A check in a subfolder may load the repository's file.
        yield from (file for file in above.glob("*.env*") if is_env_file(file.name))
    folders = deque([str(root)])
    for opened in range(_MOST_FOLDERS):
        if not folders:
            return
        with suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in islice(entries, _MOST_ENTRIES_IN_A_FOLDER if opened else None):
                if entry.is_dir(follow_symlinks=False):
                    if not entry.name.startswith(".") and entry.name not in _FOREIGN_FOLDERS:
                        folders.append(entry.path)
                elif is_env_file(entry.name) and entry.is_file():
                    yield Path(entry.path)


def _opencode_logins(environ: Mapping[str, str]) -> list[str]:
    data = xdg("DATA")
    if home := environ.get("HOME"):
        data = Path(environ.get("XDG_DATA_HOME") or Path(home, ".local/share"))
    try:
        logins = json.loads((data / "opencode" / "auth.json").read_bytes()).values()
        return [str(login[name]) for login in logins for name in _LOGIN_FIELDS if name in login]
    except (OSError, ValueError, AttributeError, TypeError):  # OpenCode cannot use such a file either.
        return []
