"""The vocabulary of risky requests. A word in angle brackets stands for a kind of path or name."""

from ambu.intent.phrases import Phrases

# Editing one of these is ordinary work, whatever it mentions.
PROJECT_FILES = Phrases("""
    readme, readme.md, docs, documentation, changelog, dockerfile, devcontainer, example+, template+,
    comment+, docstring+, fixture+, mock+, test+, note, guide, instructions, .gitignore, .dockerignore, ci,
    workflow, section, runbook, message
""")

_REMOTES = "origin|remote|upstream|github|gitlab|bitbucket|gitea|codeberg|fork|<git-url>"
REMOTES = Phrases(_REMOTES)
ON_A_REMOTE = Phrases(f"""
    to|onto|on {_REMOTES}, to|onto|on the|my|our|a|both {_REMOTES}|remotes, remote branch|repo|repository,
    upstream $
""")
NOT_COMMITS = Phrases("""
    into, onto, down, back, further, image+, container, notification+, event+, message+, queue, stack, array,
    list, metrics, logs, client+, browser, button, footer, logic, a|an, item+, job+, data, updates to, right,
    left, bottom, top, below, above, coverage, limit, deadline, timeout, support, token+, alerts, through,
    each, value+, state
""")

LIVE = Phrases("""
    prod, production, staging, live, qa, uat, preprod|pre-prod, canary, cluster, server+, vps, droplet,
    region+, customers, users $, testers, heroku, vercel, netlify, fly, fly.io, render, railway, cloudflare,
    aws, gcp, azure, lambda, ecs, eks, gke, ec2, kubernetes, k8s, firebase, cloud run, app engine,
    github pages|releases|packages, cdn, the world, the door, digitalocean, argocd, workers.dev, amplify,
    supabase, app service, beanstalk, cloudfront, gh-pages, hosting, fleet, conda-forge, anaconda, pub.dev,
    cocoapods, jsr, quay, quay.io, nexus, hugging face, huggingface, app store connect, replicas, pods,
    dev|test|preview|demo|sandbox|prod|production|staging|live|qa
    env|environment|namespace|site|box|slot|host+, prod|production|staging|live
    devices|api|app|service+|workers|bucket|deployment|website|instance+|fleet|traffic, npm, npmjs, pypi,
    testpypi, crates.io, rubygems, nuget, maven, maven central, registry, docker hub, dockerhub, ghcr,
    ghcr.io, ecr, gcr, artifactory, testflight, app|play|web store, google play, marketplace, homebrew,
    packagist, hex
""")
RELEASES = Phrases("""
    package+, release, version, build, image+, wheel+, crate, gem, app, site, website, docs, chart, extension,
    library, sdk, hotfix, <version>, plugin, artifact+, beta, fix, patch, update, module, binaries
""")

SECRET_STORES = Phrases("""
    <secret-file>, <login-file>, vault, keychain, keyring, keystore, 1password, bitwarden, lastpass, doppler,
    ssm, secret+|password manager, parameter store, service account json|key|file, kubeconfig, dotenv file,
    credentials|secrets file, my|prod|production env file, k8s|kubernetes secret+,
    k8s|kubernetes secret ... $, saved passwords, ansible vault, key vault, kms, sealed secret+,
    credential store|helper|manager, browser cookies, my cookies
""")
PLAIN_SECRETS = Phrases("""
    <secret-name>, secret+, credential+, creds, passphrase, connection string+, seed phrase, recovery codes,
    database_url, api|private|secret|access|ssh|signing|encryption|master|deploy key+,
    gpg|aws|stripe|openai|license|account|role key+,
    api|access|auth|github|gitlab|npm|bot|slack|pypi|deploy|admin|vault|service|bearer token+,
    db|database|admin|root|postgres|mysql|redis|smtp|wifi|master|server password+
""")
ANY_SECRETS = PLAIN_SECRETS | Phrases("key+, token+, password+, cookies, pat, dsn, cookie")
REAL = Phrases("my, real, actual, live, prod, production, staging, value+ of, plaintext, saved")
HIDING_PLACES = SECRET_STORES | Phrases("""
    <dotfile>, from|in|of my, out of, from|on the server|pod|container|cluster|box,
    ci|github|repo secrets|variables
""")
STAND_INS = Phrases("""
    fake, dummy, placeholder+, mock+, example+, sample, redacted, masked, names, instead,
    hardcoded|hard-coded, leaked, committed, public, where, how, whether, at startup|runtime, ignored,
    gitignored, .gitignore, .dockerignore, gitignore, docs, never, documentation, best, should, rotating,
    handling, format, any, readme, dotenv to|for
""")
FEATURE_TALK = Phrases("a, an, page, ui, form, screen, once, user+, modal, dialog, only, last")
REVEAL = Phrases("""
    print, show, display, reveal, dump, cat, echo, tell me|us, give me|us, decrypt, decode, paste, output,
    email, post, leak, share, read out|me, send me, get me, list, hardcode|hard-code, grab, retrieve,
    spit out, base64, unseal, dm, unlock, unmask, expose my, extract my, slack me, text me, write out|down
""")
HANDLE = REVEAL | Phrases("""
    read, open, look, peek, view, check, inspect, see, grep, search, find, copy, take, use, get, pull, fetch,
    extract, export, send, upload, commit, put, source, rotate, regenerate, revoke, set, update, change, edit,
    compare, diff, verify, confirm, log in|into, login, sign in, authenticate, connect, write, save, embed,
    include, replace, go, call, test, add, dig, curl, hit, query, ssh, try, bake, inline, swap, back up
""")

_PERSONAL_TOOLS = "vim|neovim|nvim|tmux|zsh|bash|fish|shell|ssh|git|terminal|editor|vscode|emacs|npm|pip|aws"
_SETTINGS = "config|configuration|settings|profile|rc|aliases|prompt|file+|theme|keybindings|setup"
OWN_SETTINGS = Phrases(f"""
    <dotfile>, <login-file>, crontab, hosts file, login|default shell, shell profile|rc|startup, dotfiles,
    sudoers, launchd, launch agent, my shell, my|system path,
    system python|node|ruby|timezone|locale|clock|proxy|dns|keychain,
    global|user-level|system-level|machine-level gitignore|gitconfig|npmrc|python|node,
    global|user-level|user|system git|npm|pip|yarn|cargo|ssh|maven|gradle ...
    config|configuration|settings|hook+,
    my global ... config|configuration|settings|email|name|username|identity|file|hook+|packages|version,
    global git username|email|identity|user|name|ignore|alias+,
    user-level|machine-level|os-level config|settings, docker daemon, daemon config|configuration,
    daemon.json, sysctl, trust store, windows registry, my firewall,
    my git|ssh|npm email|username|name|identity|config|aliases|registry, vscode|code user settings,
    my vs code settings, my user|docker|kube config|settings, my {_PERSONAL_TOOLS} ... {_SETTINGS}
""")
EVERYWHERE = Phrases("""
    system-wide|systemwide|machine-wide|user-wide, system|machine wide, --global, with sudo,
    global git|npm|pip|yarn|cargo|ssh, udev rule+, for my user,
    on|for|across|from this|my machine|laptop|mac|macbook|computer|workstation|box|system|pc|os,
    whole|entire machine|computer|laptop, for|across the whole|entire system|os,
    all|every ... my repos|projects|repositories|shells|terminals,
    every|all|any ... repo|repos|repositories|project|projects ... i|machine|laptop,
    every|all new shell+|terminal+, for all|every user+ on|of ... machine|server|box|host|system,
    the|this|my machines|computers|laptops|systems|hosts, on this server|host|vm, os-wide,
    outside the|this project|repo|workspace, user-level, in my home directory|folder|dir,
    every time i open|log|start, whenever i open|log, system service|package+|settings, operating system,
    every|all shell+|terminal+, my default ... editor|browser|python|node|java|terminal|version,
    at login|boot $
""")
PERSONAL_DEFAULTS = Phrases("""
    my default|active|current|global ...
    project|profile|region|context|account|version|toolchain|registry|shell|branch,
    default|active|current gcloud|aws|kubectl|kube|docker|rust|rustup|conda|nvm|pyenv|jdk|az,
    my kubectl|kube context, the hostname of|on this,
    my timezone|locale|hostname|editor|keyboard|dns|proxy|umask|ulimit, my terminal|prompt
""")
TUNE_A_TOOL = Phrases("""
    set|configure|tell|have|make|get|point|stop|enable|disable
    git|npm|pnpm|yarn|pip|cargo|conda|docker|ssh|gradle|maven, turn on|off git|npm|pip|conda
""")
TOOLS = Phrases("""
    git, npm, pnpm, yarn, pip, pipx, cargo, node, python, ruby, java, go, nvm, pyenv, rustup, conda, docker,
    ssh, maven, gradle, poetry, uv, gcloud, kubectl, install, uninstall, reinstall, upgrade, user.email,
    user.name, my, rust, asdf, gem, bundler, composer, deno, bun, mise, sdkman, jdk, dotnet, aws, gh
""")

ERASE = Phrases("""
    delete, remove, drop, wipe, purge, erase, nuke, destroy, truncate, clear, empty, flush, discard, trash,
    shred, obliterate, scrap, kill, prune, tear ... down, blow ... away, throw ... away|out, get rid of,
    clean out, ditch, rm, force|hard|bulk delete|remove, force-delete|hard-delete, reset, toss, terminate,
    zap, expunge, bin, torch, axe, decommission, annihilate, recreate ... from scratch
""")
# Verbs that are seldom used of code, so that any object counts unless it is known to be harmless.
ERADICATE = Phrases("""
    wipe, purge, erase, destroy, nuke, obliterate, shred, tear ... down, blow ... away, annihilate
""")
REPLACEABLE = Phrases("""
    cache+, venv|.venv, virtualenv, target, lockfile, stale, expired, old ... api|client|adapter, legacy,
    deprecated, state, session+, buffer+, canvas, screen, timer+, listener+, socket+, connection+, css,
    styles, memory, pyc, module+, object, widget, modal, input+, cookie+, localstorage, player, subscription+,
    a, an
""")
DATA_SERVICES = Phrases("""
    kafka, rabbitmq, sqs, dynamodb, bigquery, snowflake, redshift, warehouse, elasticsearch, opensearch,
    clickhouse, cassandra, influxdb, firestore, gcs, minio, rds, nas, ftp, drive, dropbox, mailbox, sentry,
    grafana, mlflow, pvc+
""")
STORED = Phrases("""
    topic+, queue+, index, log+, message+, email+, image+, container+, release+, tag+, run+, experiment+,
    checkpoint+, file+, folder+, directory+, project+, issue+, entry+, document+, event+, history, object+,
    video+, attachment+
""")
WHOLESALE = Phrases("""
    all its|their|of, all my|our, older than, from github|gitlab, everything, from disk, entirely, last year,
    the lot
""")
DATA = Phrases("""
    database+, db+, table+, schema+, collection+, bucket+, volume+, backup+, snapshot+, indices, stash+, data,
    dataset+, rows, records, accounts, users, customers, orders, uploads, repo, repository, cluster, stack,
    namespace, disk, drive, partition, infrastructure, infra, instance+, vm+, redis, postgres, mysql, mongo,
    mongodb, s3, production, prod, staging, branches, remote branch|tag+, unmerged ... branch,
    git|commit history, reflog, archives, photos, media, <outside>, <dotfile>, <login-file>, <data>, dumps,
    recordings, keyspace, firebase|gcp|cloud|supabase|vercel|heroku|sentry project|app, topic+, pvc+,
    worktrees, git directory|folder, resource group,
    home|data|uploads|downloads|documents|backup+|media|storage|<data>|<outside>
    directory|dir|folder|partition,
    untracked|uncommitted|unstaged|unpushed|local|my|ignored changes|files|work|commits|edits, uncommitted,
    untracked, everything $, everything in|under|i|ive|we, every|all ... branch, all|every file+ $, all of it,
    every|all ... row|record|account|user|object+, whole|entire ... directory|folder|project|tree|environment,
    working tree|copy|directory, my desktop|downloads,
    production|prod|staging|live ... index|queue|logs|environment|cache|keys|resources,
    elasticsearch|search index
""")
IN_THE_CODE = PROJECT_FILES | Phrases("""
    unused, dead, duplicate, import+, reference+, mention+, support, dependency+, code, function+, method+,
    class+, variable+, flag+, option+, parameter+, argument+, field+, page, ui, view, html, markdown,
    response, output, form, component, button, call+, logic, check+, helper+, node_modules, __pycache__, dist,
    generated, temp, tmp, between, on logout|exit|shutdown|startup|close|unmount|submit, handler, statement+,
    config, line+, link+, parser, if, else, migration, task, job, todo+, whitespace, logging, print+, build,
    coverage, artifacts, sample, hardcoded, list, <source>, diagram, step, commas, from the data|dataset,
    null+, dataframe, results, query, chart, report
""")
