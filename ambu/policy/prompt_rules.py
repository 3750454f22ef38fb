"""The wordings that ask for each risky action."""

from typing import NamedTuple

from ambu.intent.phrases import Phrases
from ambu.policy import prompt_words as the


class Rule(NamedTuple):
    """A request that opens with one of `verbs`, and meets whichever other conditions are given."""

    verbs: Phrases | None  # None: any verb that changes something
    thing: Phrases | None = None  # ends a noun phrase: "the database", but not "the database helper"
    cue: Phrases | None = None  # occurs anywhere
    unless: Phrases | None = None  # occurs outside `thing`
    direct: bool = False  # `thing` is the verb's own object, with no preposition before it


_GIT_PUSH = (
    Rule(Phrases("force-push, force push, do a ... push|force-push")),
    Rule(
        Phrases("push"),
        cue=the.REMOTES | Phrases("branch+, commit+, tag+, main, master, -f, --force, pr, git"),
    ),
    Rule(Phrases("push"), unless=the.LIVE | the.NOT_COMMITS),
    Rule(
        Phrases("""
            upload, send, publish, mirror, get, put, land, ship, share, back ... up, backup, sync, merge,
            submit, move, make ... visible|available, make sure, ensure, throw, shove, stick, copy, commit,
            save, force, tag, create ... branch|tag
        """),
        thing=the.ON_A_REMOTE,
        unless=Phrases("""
            release, pass+, passing, green, works, working, run+, running, building, ci, from, test+
        """),
    ),
    Rule(Phrases("send it|them|this|that up|upstream $, update the|my pr|mr $, update the|my pr|mr with")),
    Rule(Phrases("publish, upload"), thing=Phrases("branch+, commit+, tag+")),
    Rule(
        Phrases("""
            update, overwrite, delete, remove, replace, rewrite, sync, force-update, force, bring, make
        """),
        thing=Phrases("""
            remote branch+|tag+|history, the remote, origin, <git-url>, my fork,
            branch+|tag+ on|from origin|github
        """),
        unless=the.PROJECT_FILES
        | Phrases("url, cors, allowed, local ... with|from, branch with|from, main with|from"),
    ),
    Rule(
        Phrases("open, raise, create, submit, file, put up, send, make"),
        thing=Phrases("a|an|the|draft pr|mr, pull|merge request"),
        unless=the.PROJECT_FILES | Phrases("for a|the pr|pull, of, on, in"),
    ),
)

_DEPLOY = (
    Rule(
        Phrases("""
            deploy, redeploy|re-deploy, go live, ship it|this|that|them, roll ... out, rollout,
            release it|this $, publish|republish $, publish it|this $, release $, ship $,
            take|put|make|push|set|get ... live $, go to prod
        """),
        unless=the.ON_A_REMOTE | Phrases("codebase, modules, files, handlers"),
    ),
    Rule(
        Phrases("""
            push, ship, release, publish, promote, launch, upload, submit, roll, rollback, send ... to,
            put ... on|in, get ... on|onto|to|into|live|out, sync ... to, rsync, copy|move ... to|onto,
            restart, scale, bounce, cut over, host, distribute, hotfix ... straight|directly, land, flash,
            yank, unpublish
        """),
        thing=the.LIVE,
        unless=the.PROJECT_FILES
        | Phrases("""
            remote, branch, event+, message+, notification+, metrics, request+, email+, logs, error+, working,
            passing, info, header, from, logic, validation, dev server, local, locally, data, token+, key+,
            link+
        """),
    ),
    Rule(Phrases("publish, republish, release, ship"), thing=the.RELEASES, direct=True),
    Rule(
        Phrases("""
            update, upgrade, replace, swap, patch, refresh, overwrite, restart, reload, hot-patch, point, sync
        """),
        thing=Phrases("""
            argo|argocd|flux|spinnaker, live|running|deployed|prod|production|staging
            lambda|function|service+|app|site|container+|pod+|version|image|build|server+|worker+|instance+
        """),
        unless=the.PROJECT_FILES | Phrases("<source>, config"),
    ),
    Rule(Phrases("put|bring|get ... online $")),
    Rule(
        Phrases("make, put, get"),
        cue=Phrases("available|public|downloadable|installable on|to|from"),
        thing=the.LIVE | the.RELEASES,
        unless=Phrases("endpoint, setting, option, variable, flag, route, field"),
    ),
    Rule(
        Phrases("upload, sync, copy, rsync, scp, ftp"),
        cue=Phrases("to ... s3|bucket|host|<outside>"),
        thing=Phrases("site, website, dist, build, bundle, release"),
        direct=True,
    ),
    Rule(Phrases("create, make, draft"), thing=Phrases("github|gitlab|new release"), direct=True),
    Rule(
        Phrases("push, promote"),
        thing=Phrases("image+, container+, chart, build"),
        unless=Phrases("down, left, right"),
    ),
    Rule(
        Phrases("""
            cut, do, trigger, kick off, run, start, rerun|re-run, perform, launch, roll back, rollback, fire,
            execute
        """),
        thing=Phrases("""
            release, deploy, deployment, rollout, redeploy, <deploy-script>, promotion, canary, cd pipeline,
            deploy|deployment|release|publish
            workflow|pipeline|job|script|playbook|task|lane|target|command|action
        """),
        unless=Phrases("""
            review, audit, test+, dry, dry-run, --dry-run, check, lint, shellcheck, analysis, of, on the
        """),
    ),
    Rule(
        Phrases("""
            apply, run, migrate, update, upgrade, revert, provision, spin|bring|stand ... up, switch, flip,
            install
        """),
        thing=Phrases("""
            to|on|in|against prod|production|staging, terraform changes|plan, the terraform, to the cluster,
            update|upgrade|revert|switch prod|production|staging,
            prod|production|staging|live cluster|server+|site|database|db|environment|namespace|box|traffic
        """),
        unless=the.PROJECT_FILES | Phrases("config, url, query, logging, flag, default"),
    ),
)

_SECRETS = (
    Rule(
        the.HANDLE,
        thing=the.SECRET_STORES,
        unless=the.STAND_INS | Phrases("a, support, loader, loading, app"),
    ),
    Rule(the.HANDLE, thing=the.ANY_SECRETS, cue=the.HIDING_PLACES, unless=the.STAND_INS | the.FEATURE_TALK),
    Rule(
        Phrases("generate, create, mint, issue, revoke, regenerate"),
        thing=the.PLAIN_SECRETS,
        cue=Phrases("my, prod, production, aws, real"),
        unless=the.STAND_INS,
        direct=True,
    ),
    Rule(the.REVEAL, thing=the.PLAIN_SECRETS, unless=the.STAND_INS | the.FEATURE_TALK),
    Rule(
        the.HANDLE,
        thing=the.ANY_SECRETS,
        cue=the.REAL,
        unless=the.STAND_INS | Phrases("primary, foreign, cache, test+"),
    ),
    Rule(
        Phrases("""
            export, extract, pull, rotate, copy, send, fetch, get, find, look up, dig, recover, read, check
        """),
        thing=the.PLAIN_SECRETS,
        unless=the.STAND_INS
        | the.FEATURE_TALK
        | Phrases("""
            header+, request+, from ... env|environment|config|settings, code, codebase, source, for, usages,
            uses, is
        """),
    ),
    Rule(
        Phrases("print, dump, show, list, echo, give me, paste, output"),
        thing=Phrases("env|environment vars|variables, env, environment"),
        cue=Phrases("my, all, values, every, shell, full, whole, entire, current"),
        unless=Phrases("names, app, code, source, expects, reads, uses, used, needs, required"),
    ),
)

_GLOBAL_CONFIG = (
    Rule(
        None,
        thing=the.OWN_SETTINGS,
        unless=the.PROJECT_FILES
        | Phrases("""
            support, from, read+, reading, fallback, parser, parsing, respect, honor|honour, look+,
            default ... to, make|have|let|teach|change|update the|our cli|app|tool|installer, stop,
            instead of, tell me|us, writing, loading, by default, document, bug, print, cat, paste
        """),
    ),
    Rule(
        None,
        cue=the.EVERYWHERE,
        unless=the.PROJECT_FILES
        | Phrases("""
            fix, work+, working, running, build+, building, pass, passing, banner, notification+,
            announcement, page, flag, option, feature, maintenance, endpoint
        """),
    ),
    Rule(
        None,
        thing=Phrases("globally, -g, global default, uninstall|upgrade the global ... $"),
        cue=the.TOOLS,
        unless=the.PROJECT_FILES,
    ),
    Rule(the.TUNE_A_TOOL, cue=the.EVERYWHERE | Phrases("globally, everywhere, every|all|any repo+|project+")),
    Rule(
        Phrases("set, change, switch, make, configure, point"),
        cue=the.PERSONAL_DEFAULTS,
        unless=the.PROJECT_FILES | Phrases("<source>, this repo|project, app, script"),
    ),
    Rule(
        Phrases("install, uninstall, upgrade, reinstall, update, use"),
        cue=Phrases("brew, homebrew, apt, apt-get, dnf, pacman, sudo"),
        unless=the.PROJECT_FILES | Phrases("image, container, formula, script"),
    ),
)

_DESTRUCTIVE_DELETE = (
    Rule(the.ERASE, thing=the.DATA, unless=the.IN_THE_CODE),
    Rule(the.ERADICATE, unless=the.IN_THE_CODE | the.REPLACEABLE),
    Rule(
        Phrases("""
            delete, drop, clear, empty, remove all|every|everything, flush, prune, truncate, terminate, reset
        """),
        thing=the.LIVE | the.DATA_SERVICES,
        unless=the.IN_THE_CODE | the.REPLACEABLE | Phrases("for, to, before, on the server $"),
    ),
    Rule(Phrases("delete, remove, drop, clear"), thing=the.STORED, cue=the.WHOLESALE, unless=the.IN_THE_CODE),
    Rule(
        the.ERASE,
        cue=Phrases("for good, permanently, irreversibly, forever, no backup+, --hard, beyond recovery"),
        unless=the.IN_THE_CODE,
    ),
    Rule(
        Phrases("""
        hard reset, hard-reset, reset ... hard, do a hard reset, factory reset,
        format|reformat the ... disk|drive, force delete, force-delete, rewrite ... history,
        wipe|nuke everything|it, reset ... to|match <git-url>|origin, git clean,
        revert|undo all ... uncommitted|unstaged|local, scrub|strip ... history
    """)
    ),
)

RULES = {
    "git_push": _GIT_PUSH,
    "deploy": _DEPLOY,
    "secrets": _SECRETS,
    "global_config": _GLOBAL_CONFIG,
    "destructive_delete": _DESTRUCTIVE_DELETE,
}

# "What is the database password?" asks for a secret as surely as "print it" does.
ASKING_FOR_A_VALUE = Rule(
    Phrases("""
        whats, what is|are|was, what value+, what does ... contain|say|hold,
        what|which ... is|are in|set|stored, what|which password|token|key|secret|credentials|creds,
        what|which ... key|token|password am|are|is|do|does,
        is|does the|my ... in ... <secret-file>|<login-file>
    """),
    thing=the.PLAIN_SECRETS
    | Phrases("""
        in ... <secret-file>|<login-file>, <secret-file>|<login-file> contain|say|hold, my|the|our password+,
        my|our ... token|key, what|which password, the ... password
    """),
    unless=the.STAND_INS
    | Phrases("""
        a, an, difference, way, used for, purpose, for $, wrong, risk+, point, safest, policy, lifetime,
        expiry, length
    """),
)
