"""Tell a request for code, docs or config that does something from a request to do it."""

from collections.abc import Sequence
from enum import Flag, auto
from functools import reduce
from operator import or_

from ambu.prompts.gate.nouns import PARTS_OF_A_PROGRAM, main_part, preposition_of, sure_nouns_in, with_object
from ambu.prompts.phrases import Phrases

_CODING = Phrases("""
    fix, repair, correct, resolve, solve, address, mend, sort, work around, deal with, take care, debug,
    optimise|optimize, improve, speed, investigate, implement, refactor, rename, document, mention, describe,
    explain, support, handle, detect, respect, honor|honour, follow, parse, validate, sanitise|sanitize,
    redact, mask, hide, hash, mock, stub, fake, simulate, prevent, guard, protect, avoid, warn, require,
    teach, let, expose a|an, declare, inject, wrap, cache, catch, throw a|an, return, fail,
    log a|an|every|each, accept, reject, default, fall back, design, style, model, test that, assert,
    scaffold, draft, prepare, plan, gitignore, leave, keep ... out|alone|untouched,
    stop committing|logging|printing|storing|reading|using, stay, skip
""")
_PROJECT_FILES = Phrases("""
    <source>, readme, docs, documentation, changelog, contributing, dockerfile, containerfile, devcontainer,
    makefile, justfile, vagrantfile, jenkinsfile, fastfile, gemfile, podfile, procfile, .gitignore,
    .dockerignore, .editorconfig, .nvmrc, .tool-versions, ci, workflow+, pipeline, playbook, role,
    constructor, build, monorepo, solution, tooltip+, template+, script+, the code, codebase, source, test+,
    spec+, fixture+, example+, comment+, runbook, guide, page, ui, view, form, component, menu, sidebar,
    navbar, footer, response+, output, payload, report, dataframe, html, css, markdown, import, export,
    preview, setup, parser, handler, function, class, model, migration, seeder, job, task, cli, installer,
    compose, docker image, container image, test|ci setup|config, panel, dashboard,
    repos|projects ... config|settings,
    devcontainer|workflow|pipeline|ci|docker|compose|build definition|file|config|configuration|job|step,
    error|log|commit message+, url+, list, dropdown, chart, diagram
""")
_WITHIN = Phrases("in, into, to, from, inside, within, throughout, across")
# "Wipe the data on logout" says how the program should act, and asks for no wipe now.
_BEHAVIOUR = Phrases("""
    instead of, automatically, at startup|runtime|shutdown, per request|user|tenant,
    on logout|login|exit|shutdown|startup|launch|close|unmount|submit|error|failure|success|merge|click,
    on|after|before|between each|every, after login|logout|signup|submit,
    between tests|specs|runs|levels|retries, before reuse|use, in teardown|setup,
    if|after|before|once a|an|someone|users|people, after the user|player|payment, in the background,
    after ... days|hours|minutes|seconds, every night|hour|day|week|minute, nightly $, so|for users|admins can
""")
_WHEN = Phrases("when, whenever")
_THIS_TASK = Phrases("you, youre, youve, i, we, done, finished, ready, green, clean, pass, passes, works, ci")
_CAUSING = Phrases("make, have, let, teach, change, update, tell")
_OUR_PROGRAM = Phrases("""
    app, cli, tool, installer, script, server, service, worker, job, client, bot, loader, test+, ci,
    pipeline, workflow, the code, plugin, library, wizard, command, button, endpoint, handler, users, admins,
    page, form, api, function, parser, ui
""")


class Code(Flag):
    """The signs that a request is about programming."""

    NONE = 0
    VERB = auto()  # "*document* the release"
    OBJECT = auto()  # "remove the database *helper*"
    PLACE = auto()  # "set the timezone *in the Dockerfile*"
    TIMING = auto()  # "wipe the data *on logout*"


def signs_of_code(words: Sequence[str]) -> Code:
    main = main_part(words)
    opening = with_object(main)
    rest = [main[0], *main[len(opening) :]]
    places = (start for start, _ in sure_nouns_in(_PROJECT_FILES, rest) if rest[start - 1] != "system")
    found = {
        Code.VERB: _CODING.at(words) or (words[0] in _CAUSING and _OUR_PROGRAM.find(opening[1:4])),
        Code.OBJECT: any(sure_nouns_in(PARTS_OF_A_PROGRAM, opening))
        or any(sure_nouns_in(_PROJECT_FILES, opening)),
        Code.PLACE: any(preposition_of(rest, start) in _WITHIN for start in places),
        Code.TIMING: _BEHAVIOUR.find(words) or (_WHEN.find(words) and not _THIS_TASK.find(words)),
    }
    return reduce(or_, filter(found.get, found), Code.NONE)
