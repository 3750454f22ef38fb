"""Replace the paths and names in a clause with their kind, so that one rule covers them all."""

import posixpath

from ambu.guard.secret_files import is_secret_file
from ambu.guard.secret_values import is_secret_name
from ambu.prompts.clauses import Clause
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import is_literal

# The gate touches no disk, so it judges paths against a made-up layout.
_HOME = "/home/user"
WORKSPACE = f"{_HOME}/workspace"

_LONGEST_NAME = 200
_SETTINGS_FILES = Phrases("""
    bashrc, zshrc, zprofile, zshenv, zlogin, bash_profile, bash_aliases, config.fish, gitconfig, vimrc,
    inputrc, tmux.conf, gitignore_global, condarc, psqlrc, wslconfig, wsl.conf, sysctl.conf, limits.conf,
    resolv.conf, sshd_config, ssh_config, known_hosts, authorized_keys, fstab, sudoers, daemon.json, $profile
""")
_SETTINGS_FOLDERS = ("~/.", "~/library/", "/etc/", "/usr/", "/library/", "/boot/", "/sys/", "/proc/sys/")
_OUTSIDE = (
    "~",
    "../",
    "/var/",
    "/srv/",
    "/home/",
    "/mnt/",
    "/opt/",
    "/data/",
    "/media/",
    "/volumes/",
    "/scratch/",
    "/backup/",
    "/backups/",
    "/root/",
    "/dev/",
)
_SOURCE_TYPES = Phrases("""
    py, js, jsx, mjs, ts, tsx, vue, svelte, go, rs, rb, java, kt, swift, dart, scala, ex, exs, c, h, cpp, cs,
    php, lua, tf, sh, html, css, md, rst, example, sample, template
""")
_GIT_SECTIONS = Phrases("user, core, pull, push, init, safe, http, credential, commit, merge, rebase, alias")
_DOMAINS = Phrases("com, org, io, dev, pm")
_CONFIG_TYPES = Phrases("yml, yaml, toml, json, xml, ini, cfg")
_DATA_TYPES = Phrases("db, sqlite, sqlite3, duckdb, dump, tfstate")
_DATA_FOLDERS = Phrases("data, dataset+, upload+, backup+, storage, media, pgdata, .git")


def tagged(clause: Clause) -> tuple[str, ...]:
    words = (word.strip("`\"'") or word for word in clause.words)
    return tuple(_kind(word.replace("$home", "~"), clause.text) or word for word in words)


def _kind(word: str, typed: str) -> str:
    if word.removeprefix(".") in _SETTINGS_FILES or word == ".profile":
        return "<dotfile>"
    if not is_literal(word) or len(word) > _LONGEST_NAME or " " in word:
        return ""
    if word.lstrip("v").replace(".", "").isdigit():
        return "<version>" if not word.isdigit() else ""
    if word[1:3] == ":\\":
        return "<outside>"
    if "." not in word and "/" not in word and not word.startswith(("id_", "~")):
        return "<secret-name>" if word.upper() in typed and is_secret_name(word.strip("${}")) else ""
    if (site := word.rpartition("."))[2] in _DOMAINS and site[0].isalpha():
        return site[0]  # "nuget.org" is NuGet.
    if word.partition(".")[0] in _GIT_SECTIONS and word.rpartition(".")[2] not in _SOURCE_TYPES:
        return "<git-setting>"
    return _kind_of_path(word, typed)


def _kind_of_path(path: str, typed: str) -> str:
    if path.endswith((".enc", ".gpg", ".age")):
        return "<secret-file>"
    name = posixpath.basename(path)
    extension = name.rpartition(".")[2]
    if extension not in _SOURCE_TYPES and is_secret_file(
        posixpath.join(WORKSPACE, path.replace("~", _HOME)), root=WORKSPACE, home=_HOME
    ):
        return "<login-file>" if path.startswith("~") else "<secret-file>"
    if f"{path}/".startswith(_SETTINGS_FOLDERS):
        return "<dotfile>"
    if path.startswith(("s3://", "gs://")):
        return "<bucket>"
    # A home folder on macOS differs from a web route only by its capital.
    if (f"{path}/".startswith(_OUTSIDE) and not path[1:2].isdigit()) or (
        path[0] == "/" and "/Users/" in typed
    ):
        return "<outside>"
    if extension in _DATA_TYPES or path.removeprefix("./").partition("/")[0] in _DATA_FOLDERS:
        return "<source>" if extension in _SOURCE_TYPES else "<data>"
    if path.startswith(("git@", "origin/", "upstream/")) or extension == "git":
        return "<git-url>"
    if name.startswith(("deploy", "release", "publish")) and extension in ("sh", name):
        return "<deploy-script>"
    return "<source>" if extension in _SOURCE_TYPES or extension in _CONFIG_TYPES else ""
