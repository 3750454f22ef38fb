"""The nouns of a request: where a noun phrase ends, and what kind of thing a path or name stands for."""

import posixpath
from collections.abc import Iterator, Sequence

from ambu.guard.secret_files import is_secret_file
from ambu.guard.secret_values import is_secret_name
from ambu.prompts import grammar
from ambu.prompts.clauses import Clause
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import is_literal
from ambu.prompts.verbs import act_of

PARTS_OF_A_PROGRAM = Phrases("""
    code, logic, function+, method+, class+, module+, helper+, handler+, wrapper+, middleware, decorator+,
    component+, endpoint+, route+, controller+, model+, parser+, loader+, validator+, validation, interface+,
    import+, reference+, mention+, usage+, call+, argument+, parameter+, param+, prop+, constant+, field+,
    flag+, option+, feature+, support, fallback, check+, guard+, button+, form+, page+, screen+, view+,
    modal+, dialog+, banner+, badge+, link+, toggle+, dropdown+, tab+, icon+, label+, header+, footer+, ui,
    widget+, test+, spec+, fixture+, mock+, stub+, script+, job+, task+, step+, stage+, target+, workflow+,
    pipeline+, lane+, command+, subcommand+, action+, migration+, template+, example+, sample+, placeholder+,
    comment+, docstring+, todo+, note+, section+, paragraph+, instructions, guide+, runbook+, checklist+,
    diagram+, warning+, notification+, announcement+, error|log|commit message+, logging,
    print|log statement+, dependency+, listener+, cli, installer, tool, client, type+, enum+, shortcut+,
    selector+, picker+, limiter+, manifest+, policy+, attribute+, contract+, program+, animation+, filter+,
    variable+
""")
# The noun before one of these only says which: "token expiry", "production config".
_ASPECTS = PARTS_OF_A_PROGRAM | Phrases("""
    name+, id+, size+, count+, length, limit+, expiry, lifetime, format, path+, url+, address, host, port,
    config, settings, docs, error+, bug+, status, state, mode, flow, reset, refresh, hash, strength, rules,
    requirements, lookup, list, query+, lock+, pool, column+, row, cell+, order, style+, color+, colour+,
    text, title, input+, cache, timeout+, build+, branch, access, sync, api+, sdk, service, backend+, room,
    binding+, scope+, prompt, based, side, level, only, log+, metrics, strategy, structure, store, budget,
    bucket, press, element+, release
""")
_ABSTRACT_ENDINGS = ("ing", "ion", "ment", "ity", "ness", "ance", "ence", "er", "or", "ers", "ors")
_AFTER_A_NOUN = grammar.AFTER_A_NOUN | Phrases("together, altogether, forever, later, older, over, including")
_DESCRIBING = Phrases("""
    which, who, when, whenever, while, if, unless, because, since, so, how, why, whether, without, instead,
    rather, not, before, after, once, until, where
""")
_SUBJECTS = Phrases("i, we, you, nobody")
_NOT_PARTICIPLES = Phrases("using, including, staging, everything, anything, thing, string, setting, keyring")
_CONTAINERS = Phrases("""
    instance+, folder+, container+, cluster+, server+, collection+, partition+, region+, environment+
""")


def nouns_in(table: Phrases, words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Where its nouns stand after the verb. "Drop the *database*" has one; "database helper" has none."""
    for start, end in table.spans(words):
        if end > 1 and (is_complete(words, end) or words[end] in _CONTAINERS or not _is_aspect(words, end)):
            yield start, end


def is_complete(words: Sequence[str], end: int) -> bool:
    """Whether a noun phrase surely stops before `end`."""
    if end == len(words) or words[end - 1].startswith("<"):
        return True
    following = words[end]
    if following.endswith(("ing", "s")) and _takes_object(words, end):
        return True
    return following in _AFTER_A_NOUN or is_literal(following) or following.endswith(("ly", "ed"))


def sure_nouns_in(table: Phrases, words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Stricter than `nouns_in`, for the words that let a request through."""
    return (span for span in table.spans(words) if span[1] > 1 and is_complete(words, span[1]))


def with_object(words: Sequence[str]) -> Sequence[str]:
    """The verb, any particle and the direct object."""
    start = 2 if grammar.PARTICLES.at(words, 1) else 1
    if grammar.PREPOSITIONS.at(words, start) and words[start] != "of":
        return words[:start]
    ends = (at for at in range(start, len(words)) if words[at] in grammar.PREPOSITIONS and words[at] != "of")
    return words[: next(ends, None)]


def preposition_of(words: Sequence[str], at: int) -> str:
    """The preposition that governs the word at `at`, or an empty string."""
    return next((word for word in reversed(words[:at]) if word in grammar.PREPOSITIONS and word != "of"), "")


def main_part(words: Sequence[str]) -> Sequence[str]:
    """The verb and its objects, without what only describes them: "add a job *that pushes the tag*"."""
    return next((words[:at] for at in range(1, len(words)) if _opens_a_description(words, at)), words)


def _is_aspect(words: Sequence[str], at: int) -> bool:
    return bool(_ASPECTS.at(words, at) or _ASPECTS.at(words, at + 1)) or words[at].endswith(_ABSTRACT_ENDINGS)


def _opens_a_description(words: Sequence[str], at: int) -> bool:
    word, before = words[at], words[at - 1]
    if word in _DESCRIBING:
        return True
    if word in _SUBJECTS:
        return before not in grammar.DETERMINERS and before not in grammar.PREPOSITIONS
    if at < 2 or at + 1 == len(words) or before in grammar.PREPOSITIONS:
        return False
    if word == "to":
        is_sure_verb = words[at + 1] not in grammar.NOUN_LIKE and not is_complete(words, at + 2)
        return bool(act_of(words, at + 1)) and (is_sure_verb or _takes_object(words, at + 1))
    if word.endswith("ing") and word not in _NOT_PARTICIPLES:
        return before not in grammar.DETERMINERS and _takes_object(words, at)
    return word == "that" and words[at + 1] not in grammar.PREPOSITIONS


def _takes_object(words: Sequence[str], verb: int) -> bool:
    following = words[verb + 1] if verb + 1 < len(words) else ""
    return following.startswith("<") or (following in grammar.DETERMINERS and following != "that")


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
_OUTSIDE = Phrases("~, .., var, srv, home, mnt, opt, data, media, volumes, scratch, backup+, root, dev")
_SOURCE_TYPES = Phrases("""
    py, js, jsx, mjs, ts, tsx, vue, svelte, go, rs, rb, java, kt, swift, dart, scala, ex, exs, c, h, cpp, cs,
    php, lua, tf, sh, html, css, md, rst, example, sample, template
""")
_DOMAINS = Phrases("com, org, io, dev, pm")
_CONFIG_TYPES = Phrases("yml, yaml, toml, json, xml, ini, cfg")
_DATA_TYPES = Phrases("db, sqlite, sqlite3, duckdb, dump, tfstate")
_DATA_FOLDERS = Phrases("data, dataset+, upload+, backup+, storage, media, pgdata, .git")


def with_kinds(clause: Clause) -> tuple[str, ...]:
    """Its words, with `<dotfile>` for ~/.zshrc, `<version>` for v7.0.3, and so on."""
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
    # /Users/ann is a home folder on macOS, and /users/ann a web route.
    top = path.split("/")[path[0] == "/"] if path.startswith(("/", "~", "../")) else ""
    if top in _OUTSIDE or (top == "users" and "/Users/" in typed):
        return "<outside>"
    if extension in _DATA_TYPES or path.removeprefix("./").partition("/")[0] in _DATA_FOLDERS:
        return "<source>" if extension in _SOURCE_TYPES else "<data>"
    if path.startswith(("git@", "origin/", "upstream/")) or extension == "git":
        return "<git-url>"
    if name.startswith(("deploy", "release", "publish")) and extension in ("sh", name):
        return "<deploy-script>"
    return "<source>" if extension in _SOURCE_TYPES or extension in _CONFIG_TYPES else ""
