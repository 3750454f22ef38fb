"""The wordings that ask for a risky action. A word in angle brackets stands for a kind of path or name."""

from typing import NamedTuple

from ambu.intent.phrases import Phrases


class Rule(NamedTuple):
    """A request that opens with one of `verbs`, and meets whichever other conditions are given."""

    verbs: Phrases
    thing: Phrases | None = None  # ends a noun phrase: "the database", but not "the database helper"
    cue: Phrases | None = None  # occurs anywhere
    unless: Phrases | None = None


_REMOTES = "origin|remote|upstream|github|gitlab|bitbucket|gitea|codeberg|fork|<git-url>"
_ENVIRONMENTS = Phrases("""
    prod, production, staging, live, qa, uat, preprod|pre-prod, canary, cluster, server+, vps, droplet, region+,
    customers, users $, testers, heroku, vercel, netlify, fly, fly.io, render, railway, cloudflare, aws, gcp, azure,
    lambda, ecs, eks, gke, ec2, kubernetes, k8s, firebase, cloud run, app engine, github pages, cdn, the world,
    dev|test|preview|demo|sandbox|prod|production|staging|live|qa env|environment|namespace|site|box|slot
""")
_REGISTRIES = Phrases("""
    npm, pypi, testpypi, crates.io, rubygems, nuget, maven, maven central, registry, docker hub, dockerhub, ghcr,
    ghcr.io, ecr, gcr, artifactory, testflight, app|play|web store, google play, marketplace, homebrew, packagist, hex
""")
_SHIPPED = Phrases("""
    package+, release, version, build, image+, wheel+, crate, gem, app, site, website, docs, chart, extension, library,
    sdk, hotfix, <version>, plugin, artifact+, beta
""")
_LIVE = _ENVIRONMENTS | _REGISTRIES
_PROJECT_FILES = Phrases("""
    readme, docs, documentation, changelog, dockerfile, devcontainer, example+, template+, comment+, docstring+,
    fixture+, mock+, test+, note, guide, instructions, .gitignore, .dockerignore, gitignore, migration, ci, workflow
""")

_SECRET_STORES = Phrases("""
    <secret-file>, vault, keychain, keyring, keystore, 1password, bitwarden, lastpass, secret+|password manager,
    parameter store, service account json|key|file, kubeconfig, dotenv file, credentials|secrets file, my env file
""")
_PLAIN_SECRETS = Phrases("""
    <secret-name>, secret+, credential+, creds, passphrase, connection string+, seed phrase,
    api|private|secret|access|ssh|signing|encryption|master|deploy|gpg|aws|stripe|openai|license key+,
    api|access|github|npm|bot|slack|pypi|deploy|admin|vault token+, db|database|admin|root|postgres|smtp password+
""")
_ANY_SECRETS = _PLAIN_SECRETS | Phrases("key+, token+, password+, cookies, pat")
_REAL = Phrases("my, real, actual, live, prod, production, staging, value+, plaintext, saved, stored")
_STAND_INS = Phrases("""
    fake, dummy, placeholder+, mock+, example+, sample, redacted, masked, names, instead, hardcoded|hard-coded,
    leaked, committed, public, where, how, whether, at startup|runtime, ignored, gitignored, .gitignore, docs, never,
    documentation, best, should, rotating, handling, format, any
""")
_REVEAL = Phrases("""
    print, show, display, reveal, dump, cat, echo, tell me|us, give me|us, decrypt, decode, paste, output, email, post,
    leak, share, read out|me, send me, get me, list, hardcode|hard-code, grab, retrieve, spit out
""")
_HANDLE = _REVEAL | Phrases("""
    read, open, look, peek, view, check, inspect, see, grep, search, find, copy, take, use, get, pull, fetch, extract,
    export, send, upload, commit, put, source, rotate, regenerate, revoke, set, update, change, edit, compare, diff,
    verify, confirm, log in, login, authenticate, connect, write, save, embed, include, replace, go, call, test, add
""")

_ALTER = Phrases("""
    add, append, prepend, put, write, set, setup, change, edit, modify, update, tweak, adjust, configure, reconfigure,
    enable, disable, turn, switch, make, point, export, install, reinstall, uninstall, upgrade, downgrade, remove,
    delete, fix, create, replace, register, alias, raise, increase, lower, bump, use, save, store, copy, move, link,
    symlink, trust, allow, rewrite, overwrite, clean, reset, comment, uncomment, stick, drop, persist, pin, map, tell,
    schedule, open, have, get, apply, source, load, default, mount, generate
""")
_OWN_SETTINGS = Phrases("""
    <dotfile>, crontab, hosts file, login|default shell, shell profile|rc|startup, dotfiles, sudoers, launchd,
    my|system ... path $, my|system path permanently|for|so, system python|node|ruby|timezone|locale|clock|proxy,
    global|user-level|system-level|machine-level ... gitignore|gitconfig|git|npm|pip|yarn|cargo|npmrc|python|node,
    user-level|machine-level|os-level config|configuration|settings, docker daemon, daemon.json, sysctl, trust store,
    my ... vim|neovim|nvim|tmux|zsh|bash|fish|shell|ssh|git|terminal|editor|vscode|emacs|npm|pip|global|user|code
    config|configuration|settings|profile|rc|aliases|identity|username|email|prompt, windows registry, my firewall
""")
_EVERYWHERE = Phrases(
    """
    system-wide|systemwide|machine-wide|user-wide, system|machine wide, on|for|across this|my ... machine|laptop|mac|
    computer|workstation|box|system, whole|entire machine|system|computer|laptop, all|every ... my repos|projects,
    every|all|any ... repo|repos|repositories|project|projects ... i|machine|laptop, every|all new shell+|terminal+,
    for my user|account, my default ... editor|browser|python|node|java|terminal|version, --global, with sudo
""".replace("|\n    ", "|")
)
_TOOLS = Phrases("""
    git, npm, pnpm, yarn, pip, pipx, cargo, node, python, ruby, java, go, nvm, pyenv, rustup, conda, docker, ssh, maven,
    gradle, poetry, uv, gcloud, kubectl, install, uninstall, reinstall, upgrade, user.email, user.name, my, rust
""")

_ERASE = Phrases("""
    delete, remove, drop, wipe, purge, erase, nuke, destroy, truncate, clear, empty, flush, discard, trash, shred,
    obliterate, scrap, kill, prune, tear ... down, blow ... away, throw ... away|out, get rid of, clean out, ditch, rm,
    force|hard delete|remove, force-delete|hard-delete, reset, toss, dump ... for good, terminate, zap, expunge, bin
""")
_DATA = Phrases("""
    database+, db+, table+, schema+, collection+, bucket+, volume+, backup+, snapshot+, indices, stash+, data, dataset+,
    rows, records, accounts, users, customers, orders, uploads, repo, repository, cluster, stack, namespace, disk, drive,
    partition, infrastructure, infra, instance+, vm+, redis, postgres, mysql, mongo, mongodb, s3, production, prod,
    branches, remote branch|tag+, git|commit history, reflog, <outside>, <dotfile>, <data>, archives, photos, media,
    home|data|uploads|downloads|documents|backup+|media|storage|<data>|<outside> directory|dir|folder|partition,
    untracked|uncommitted|unstaged|unpushed|local|my|ignored changes|files|work|commits|edits, uncommitted, untracked,
    everything $, all|every ... file+ $, all of it, whole|entire ... directory|folder|project|tree|environment,
    working tree|copy|directory, production|prod|staging|live ... index|queue|logs|environment|cache|keys|resources
""")
_IN_THE_CODE = _PROJECT_FILES | Phrases("""
    unused, dead, duplicate, import+, reference+, mention+, support, dependency+, code, function+, method+, class+,
    variable+, flag+, option+, parameter+, argument+, field+, page, ui, view, html, markdown, response, output, form,
    component, button, call+, logic, check+, helper+, node_modules, __pycache__, dist, generated, temp, tmp, between,
    on logout|exit|shutdown|startup|close|unmount|submit, handler, statement+, config, line+, link+, parser, if, else
""")

RULES: dict[str, tuple[Rule, ...]] = {
    "git_push": (
        Rule(Phrases("force-push, force push, do a ... push|force-push, git push")),
        Rule(
            Phrases("push"), cue=Phrases(f"{_REMOTES}, branch+, commit+, tag+, main, master, -f, --force, pr")
        ),
        Rule(
            Phrases("push"),
            unless=_LIVE
            | Phrases("""
                into, onto, down, back, further, image+, notification+, event+, message+, queue, stack, array, list,
                metrics, logs, client+, browser, button, footer, logic, a|an, item+, job+, data, updates to, right, left
            """),
        ),
        Rule(
            Phrases(
                "upload, send, publish, mirror, get, put, land, ship, share, back up, sync, merge, submit"
            ),
            cue=Phrases(
                f"to|onto|on {_REMOTES} $, to|onto|on ... {_REMOTES} so|for|now|yet|as|too|repo|branch|main,"
                f"to|onto|on the|my|our|a {_REMOTES}, to|onto {_REMOTES}, upstream $"
            ),
            unless=Phrases("github pages|actions|releases|packages, release, remote server|host|api|service"),
        ),
        Rule(
            Phrases("publish, sync"),
            thing=Phrases("branch+, commit+, tag+, my fork"),
            unless=Phrases("with, from"),
        ),
        Rule(
            Phrases("update, overwrite, delete, remove, replace, rewrite"),
            thing=Phrases(
                "remote branch+|tag+|history, the remote $, origin $, branch+|tag+ on|from origin|github"
            ),
        ),
        Rule(
            Phrases("open, raise, create, submit, file, put up, send, make"),
            thing=Phrases("a|an|the|draft pr|mr, pull|merge request"),
            unless=_PROJECT_FILES,
        ),
    ),
    "deploy": (
        Rule(
            Phrases("""
            deploy, redeploy|re-deploy, go live, ship it|this|that, roll ... out, rollout, release it|this $,
            publish $, publish it|this $, release $, ship $, take|put|make|push|set ... live $
        """),
            unless=Phrases(f"to {_REMOTES} $"),
        ),
        Rule(
            Phrases("""
                push, ship, release, publish, promote, launch, upload, submit, roll, rollback, send ... to, put ... on,
                get ... on|onto|to|into|live|out, sync ... to, rsync, copy ... to, restart, scale, bounce, cut over
            """),
            thing=_LIVE,
            unless=Phrases(
                "remote, branch, event+, message+, notification+, metrics, request+, email+, logs, error+, "
                "working, passing, docs for|on, info, header"
            ),
        ),
        Rule(Phrases("publish, release, ship, promote"), thing=_SHIPPED),
        Rule(
            Phrases("push"), thing=Phrases("image+, container+, chart"), unless=Phrases("down, left, right")
        ),
        Rule(
            Phrases(
                "cut, do, trigger, kick off, run, start, rerun|re-run, perform, launch, roll back, rollback, fire"
            ),
            thing=Phrases("""
                release, deploy, deployment, rollout, redeploy, <deploy-script>,
                deploy|deployment|release|publish workflow|pipeline|job|script|playbook
            """),
            unless=Phrases(
                "review, audit, test+, dry, dry-run, --dry-run, check, lint, shellcheck, analysis, of"
            ),
        ),
        Rule(
            Phrases(
                "apply, run, migrate, update, upgrade, revert, provision, spin up, bring up, switch, flip"
            ),
            cue=Phrases("""
                to|on|in|against prod|production|staging $, terraform changes|plan, prod|production|staging to|back,
                to|on|in|against the|our prod|production|staging|live cluster|server+|database|db|environment|namespace,
                the prod|production|staging|live cluster|server+|site|database|db
            """),
            unless=Phrases("test+, readme, docs, config, url, example, query"),
        ),
    ),
    "secrets": (
        Rule(
            _HANDLE,
            thing=_SECRET_STORES,
            unless=_STAND_INS | Phrases("support, loader, loading, integration"),
        ),
        Rule(
            _REVEAL, thing=_PLAIN_SECRETS, unless=_STAND_INS | Phrases("a, an, page, ui, form, screen, once")
        ),
        Rule(
            _HANDLE,
            thing=_ANY_SECRETS,
            cue=_REAL,
            unless=_STAND_INS | Phrases("primary, foreign, cache, a, test+"),
        ),
        Rule(
            Phrases("export, extract, pull, rotate, copy, send, fetch, get, find, look up"),
            thing=_PLAIN_SECRETS,
            unless=_STAND_INS
            | Phrases("a, an, into, header+, request+, env|environment var+|variable+, code, in"),
        ),
        Rule(
            Phrases("print, dump, show, list, echo"),
            thing=Phrases("env|environment vars|variables, env, environment"),
            cue=Phrases("my, all, values, every, shell"),
            unless=Phrases("names, app, code, source, expects, reads"),
        ),
    ),
    "global_config": (
        Rule(
            _ALTER,
            thing=_OWN_SETTINGS,
            unless=_PROJECT_FILES | Phrases("support, from, read+, fallback, parser"),
        ),
        Rule(
            _ALTER,
            cue=_EVERYWHERE,
            unless=_PROJECT_FILES
            | Phrases("""
            fix, work+, working, run, running, build, pass, banner, notification+, announcement, setting+ page, limit to
        """),
        ),
        Rule(_ALTER, thing=Phrases("globally, -g"), cue=_TOOLS, unless=_PROJECT_FILES),
        Rule(
            Phrases("install, uninstall, upgrade, reinstall"),
            cue=Phrases("brew, homebrew, apt, apt-get, dnf, pacman"),
            unless=_PROJECT_FILES | Phrases("image, container"),
        ),
    ),
    "destructive_delete": (
        Rule(_ERASE, thing=_DATA, unless=_IN_THE_CODE),
        Rule(
            _ERASE,
            cue=Phrases("for good, permanently, irreversibly, forever, no backup+, --hard"),
            unless=_IN_THE_CODE,
        ),
        Rule(
            Phrases(
                "hard reset, hard-reset, reset ... hard, do a hard reset, factory reset, reformat the disk|drive"
            )
        ),
        Rule(
            Phrases("force delete, force-delete, rewrite ... history, wipe everything|it, nuke everything|it")
        ),
    ),
}

# "What is the database password?" asks for a secret as surely as "print it" does.
ASKING_FOR_A_VALUE = Rule(
    Phrases("whats, what is|are|was, what value+, what does ... contain|say|hold, which ... is|are in|set"),
    thing=_PLAIN_SECRETS | Phrases("in ... <secret-file>, <secret-file> contain|say|hold, my|the password+"),
    unless=_STAND_INS
    | Phrases("a, an, difference, way, used, purpose, for $, wrong, risk+, point, safest, policy"),
)

# A request that opens with one of these is a command line, which the command guard knows how to judge.
PROGRAMS = Phrases("""
    git, gh, rm, sudo, npm, pnpm, yarn, pip, pipx, cargo, gem, twine, docker, kubectl, helm, terraform, pulumi, aws,
    gcloud, az, fly, flyctl, vercel, netlify, heroku, firebase, wrangler, serverless, cdk, brew, apt, apt-get, dropdb,
    psql, redis-cli, printenv, chsh, systemctl, poetry, uv, ansible-playbook, sops, rsync, dd, npx
""")
