"""Replace the paths and names in a clause with their kind, so that one rule covers them all."""

import posixpath

from ambu.intent.clauses import Clause
from ambu.intent.phrases import Phrases
from ambu.intent.tokens import is_literal
from ambu.policy.secret_files import is_secret_file
from ambu.policy.secret_values import is_secret_name

# The gate touches no disk, so it judges paths against a made-up layout.
_HOME = "/home/user"
WORKSPACE = f"{_HOME}/workspace"

_LONGEST_NAME = 200
_DOTFILES = ("bashrc", "zshrc", "zprofile", "zshenv", "bash_profile", "bash_aliases", "gitconfig", "vimrc")
_SETTINGS_FOLDERS = ("~/.", "~/library/", "/etc/", "/usr/", "/library/")
_OUTSIDE = (
    "~",
    "../",
    "/var/",
    "/srv/",
    "/home/",
    "/users/",
    "/mnt/",
    "/opt/",
    "/data/",
    "/media/",
    "s3://",
    "gs://",
)
_SOURCE_TYPES = Phrases(
    "py, js, jsx, ts, tsx, go, rs, rb, java, kt, c, h, cpp, cs, php, sh, html, css, yml, yaml, toml"
)
_DATA_FOLDERS = ("data/", "uploads/", "backup/", "backups/", "storage/", ".git/")


def tagged(clause: Clause) -> list[str]:
    words = (word.strip("`\"'") or word for word in clause.words)
    return [_kind(word.replace("$home", "~"), clause.text) or word for word in words]


def _kind(word: str, typed: str) -> str:
    if word.removeprefix(".") in _DOTFILES or word == ".profile":
        return "<dotfile>"
    if not is_literal(word) or len(word) > _LONGEST_NAME or " " in word:
        return ""
    if word.lstrip("v").replace(".", "").isdigit():
        return "<version>" if not word.isdigit() else ""
    if "." not in word and "/" not in word and not word.startswith("id_"):
        return "<secret-name>" if word.upper() in typed and is_secret_name(word.strip("${}")) else ""
    if is_secret_file(posixpath.join(WORKSPACE, word.replace("~", _HOME)), root=WORKSPACE, home=_HOME):
        return "<login-file>" if word.startswith("~") else "<secret-file>"
    if f"{word}/".startswith(_SETTINGS_FOLDERS):
        return "<dotfile>"
    if word.startswith(_OUTSIDE):
        return "<outside>"
    if f"{word.removeprefix('./').rstrip('/')}/" in _DATA_FOLDERS or word.endswith(
        (".db", ".sqlite", ".sqlite3")
    ):
        return "<data>"
    if word.startswith(("git@", "origin/", "upstream/")) or word.endswith(".git"):
        return "<git-url>"
    name = posixpath.basename(word)
    if name.startswith(("deploy", "release", "publish")) and name.endswith(".sh"):
        return "<deploy-script>"
    return "<source>" if name.rpartition(".")[2] in _SOURCE_TYPES else ""
