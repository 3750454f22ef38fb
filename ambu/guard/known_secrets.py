"""The secret values that this machine holds: in variables, in the project's files and in stores of logins."""

import io
import os
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ambu.guard.secret_files import has_secret_name, is_env_file, is_secret_file
from ambu.guard.secret_values import embedded_secrets, secrets_of
from ambu.paths import project_folders_up
from ambu.text import compiled, read_text

# The search goes breadth first, so that a huge tree or a folder of data costs no more than this.
_MOST_FOLDERS = 5000
_MOST_ENTRIES_IN_A_FOLDER = 2000
_FRESH_SECONDS = 0.01  # A record is redacted string by string, too often to look at the files each time.
_FOREIGN_FOLDERS = {
    *("node_modules", "venv", ".venv", "site-packages", "vendor", "target", "__pycache__", "fixtures"),
    *("testdata", ".git", ".hg", ".tox", ".nox", ".cache", ".mypy_cache", ".ruff_cache", ".next", ".gradle"),
}
_CODE = (".py", ".pyc", ".js", ".ts", ".tsx", ".jsx", ".go", ".rs", ".java", ".c", ".h", ".md", ".png")
# The agent may read these, but not the tokens in them.
_SETTINGS_WITH_LOGINS = {".npmrc", ".yarnrc", ".yarnrc.yml", "pip.conf", "gradle.properties", "auth.json"}
_STORES_IN_HOME = """
    .* .aws/credentials .kube/config .docker/config.json .cargo/credentials* .gem/credentials .secrets/*
    .terraform.d/credentials* .pulumi/credentials* .codex/auth.json .composer/auth.json .m2/settings.xml
    .gradle/gradle.properties .bundle/config .cache/huggingface/token .fly/config.yml .kaggle/* .azure/*.json
"""
_STORES_IN_CONFIG = """
    gh/hosts.yml glab-cli/config.yml gcloud/*credentials.json doctl/config.yaml rclone/rclone.conf hub
    github-copilot/*.json netlify/config.json composer/auth.json pypoetry/auth.toml containers/auth.json
"""
_QUOTED = r"""(?s:"{3}(?P<value>.*?)"{3})|"(?P<value>(?:[^"\\\n]|\\.)*+)"|'(?P<value>[^'\n]*+)'"""
# A name and its value in TOML, JSON, YAML, INI, XML or a netrc.
_SETTING = rf"""(?mx)
    (?<![\w.-])(?P<name>[\w.-]++)["']?[ \t]*+[:=](?!/)[ \t]*+
    (?: \[(?:\s*+(?:{_QUOTED}),?)++ | {_QUOTED}
      | (?:[|>][+-]?\s++)?(?P<value>[^\s{{\[].*?)(?=[ \t]+\#|[ \t]*$) )
  | <(?P<name>\w++)>(?P<value>[^<\n]++)
  | (?<!\S)(?P<name>password)[ \t]++(?P<value>[^\s=:]\S*+)
"""


class KnownSecrets:
    def __init__(self, root: Path, environ: Mapping[str, str]) -> None:
        home = environ.get("HOME") or os.devnull
        self._published: set[str] = set()
        self._stamps: dict[Path, object] = dict.fromkeys([root / ".env", root / ".env.local"])
        self._looked_at = float("-inf")
        secrets = {secret for name, value in environ.items() for secret in secrets_of(name, value)}
        for file in _files_of(root):
            name = file.rpartition("/")[2]
            is_hidden = "/." in file.removeprefix(str(root))
            if not (is_hidden or name in _SETTINGS_WITH_LOGINS or has_secret_name(name.lower())):
                continue  # The full test is too slow for 50,000 files.
            if is_secret_file(file, root=str(root), home=home):
                self._stamps[Path(file)] = None
            elif is_env_file(name):
                # A value left as in `.env.example` is in the repository for all to see.
                self._published.update(value for _, value in _settings(name, read_text(file)))
            elif name in _SETTINGS_WITH_LOGINS:
                secrets.update(_secrets_in(Path(file), private=False))
        for folder in project_folders_up(root):
            secrets.update(embedded_secrets(read_text(folder / ".git/config")))
        for path in _stores_of_logins(Path(home), environ):
            secrets.update(_secrets_in(path, private=is_env_file(path.name) or "secret" in path.name))
        self.at_start = (secrets - self._published) | self.newly_saved()

    def newly_saved(self) -> set[str]:
        """Those in the project's secret files that changed: the user may add a key to `.env` mid-run."""
        secrets: set[str] = set()
        if time.monotonic() - self._looked_at < _FRESH_SECONDS:
            return secrets
        for path, before in self._stamps.items():
            with suppress(OSError):
                status = path.stat()
                self._stamps[path] = stamp = status.st_mtime_ns, status.st_size
                if stamp != before:
                    # Terraform's state holds thousands of ids, which only look like secrets.
                    secrets.update(_secrets_in(path, private=".tfstate" not in path.name))
        self._looked_at = time.monotonic()
        return secrets - self._published


def _secrets_in(path: Path, *, private: bool) -> Iterator[str]:
    text = read_text(path)
    if text.lstrip().startswith("-----BEGIN"):  # The redactor knows a private key by its shape.
        return
    yield from embedded_secrets(text)
    # In `secrets.toml`, even `mail = "correcthorse"` is one.
    is_all_secret = private and bool(compiled(r"secret|cred").search(path.name.lower()))
    for name, value in _settings(path.name, text):
        name = compiled(r"(?<=[a-z])(?=[A-Z])|[.-]").sub("_", name)
        is_login = path.name.endswith("auth.json") and name in {"access", "refresh"}
        yield from secrets_of("TOKEN" if is_login else name, value, private=private, short=is_all_secret)


def _settings(file_name: str, text: str) -> Iterator[tuple[str, str]]:
    if is_env_file(file_name):
        from dotenv.parser import parse_stream  # Unlike `dotenv_values`, it logs nothing about odd lines.

        lines = parse_stream(io.StringIO(text))
        yield from ((line.key, line.value) for line in lines if line.key and line.value)
    elif file_name == ".pgpass":
        yield from (("PASSWORD", line.split(":", 4)[-1]) for line in text.splitlines())
    elif compiled(r"[^\s=:<]+=*").fullmatch(text.strip()):  # Such as `master.key`.
        yield "TOKEN", text.strip()
    elif file_name.endswith(".csv"):
        header, *rows = (line.split(",") for line in text.replace('"', "").splitlines() or [""])
        yield from (pair for row in rows for pair in zip(header, row, strict=False))
    else:
        for match in compiled(_SETTING).finditer(text):
            for value in match.captures("value"):
                yield from ((match["name"], each) for each in {value, compiled(r"\\(\W)").sub(r"\1", value)})
        yield from (("", line) for line in compiled(r"(?m)^[ \t-]*+([^\s=:#<\[]++=*)$").findall(text))


def _files_of(root: Path) -> Iterator[str]:
    for above in project_folders_up(root)[1:]:  # A check in a subfolder may load the repository's file.
        yield from map(str, above.glob("*"))
    folders = deque([str(root)])
    for opened in range(_MOST_FOLDERS):
        if not folders:
            return
        with suppress(OSError), os.scandir(folders.popleft()) as entries:
            for entry in islice(entries, _MOST_ENTRIES_IN_A_FOLDER if opened else None):
                if entry.is_dir(follow_symlinks=False):
                    folders += [] if entry.name in _FOREIGN_FOLDERS else [entry.path]
                elif not entry.name.endswith(_CODE):
                    yield entry.path


def _stores_of_logins(home: Path, environ: Mapping[str, str]) -> Iterator[Path]:
    config = Path(environ.get("XDG_CONFIG_HOME") or home / ".config")
    data = Path(environ.get("XDG_DATA_HOME") or home / ".local/share")
    yield from (path for pattern in _STORES_IN_CONFIG.split() for path in config.glob(pattern))
    yield from data.glob("opencode/*auth.json")
    for path in (path for pattern in _STORES_IN_HOME.split() for path in home.glob(pattern)):
        if is_secret_file(str(path), root=os.devnull, home=str(home)) and not path.name.endswith("_history"):
            yield path
