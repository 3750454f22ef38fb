"""The wordings that ask for a deletion that cannot be undone."""

from ambu.intent.phrases import Phrases
from ambu.policy.prompt_rules import LIVE, PROJECT_FILES, Rule

_ERASE = Phrases("""
    delete, remove, drop, wipe, purge, erase, nuke, destroy, truncate, clear, empty, flush, discard, trash,
    shred, obliterate, scrap, kill, prune, tear ... down, blow ... away, throw ... away|out, get rid of,
    clean out, ditch, rm, force|hard|bulk delete|remove, force-delete|hard-delete, reset, toss, terminate,
    zap, expunge, bin, torch, axe, decommission, annihilate, recreate ... from scratch
""")
# Verbs that are seldom used of code, so that any object counts unless it is known to be harmless.
_ERADICATE = Phrases("""
    wipe, purge, erase, destroy, nuke, obliterate, shred, tear ... down, blow ... away, annihilate
""")
_REPLACEABLE = Phrases("""
    cache+, venv|.venv, virtualenv, target, lockfile, stale, expired, old ... api|client|adapter, legacy,
    deprecated, state, session+, buffer+, canvas, screen, timer+, listener+, socket+, connection+, css,
    styles, memory, pyc, module+, object, widget, modal, input+, cookie+, localstorage, player, subscription+,
    a, an
""")
_DATA_SERVICES = Phrases("""
    kafka, rabbitmq, sqs, dynamodb, bigquery, snowflake, redshift, warehouse, elasticsearch, opensearch,
    clickhouse, cassandra, influxdb, firestore, gcs, minio, rds, nas, ftp, drive, dropbox, mailbox, sentry,
    grafana, mlflow, pvc+
""")
_STORED = Phrases("""
    topic+, queue+, index, log+, message+, email+, image+, container+, release+, tag+, run+, experiment+,
    checkpoint+, file+, folder+, directory+, project+, issue+, entry+, document+, event+, history, object+,
    video+, attachment+
""")
_WHOLESALE = Phrases("""
    all its|their|of, all my|our, older than, from github|gitlab, everything, from disk, entirely, last year,
    the lot
""")
_DATA = Phrases("""
    database+, db+, table+, schema+, collection+, bucket+, volume+, backup+, snapshot+, indices, stash+, data,
    dataset+, rows, records, accounts, users, customers, orders, uploads, repo, repository, cluster, stack,
    namespace, disk, drive, partition, infrastructure, infra, instance+, vm+, redis, postgres, mysql, mongo,
    mongodb, s3, production, prod, staging, branches, remote branch|tag+, unmerged ... branch,
    git|commit history, reflog, archives, photos, media, <outside>, <dotfile>, <login-file>, <data>, dumps,
    recordings, keyspace, the trash, terraform state, checkpoints, recycle bin, sd card, dead letter queue,
    tfstate, project folder|directory, s3|bucket|db|database|production|prod|user|customer|data
    objects|files|contents|entries|documents|exports,
    firebase|gcp|cloud|supabase|vercel|heroku|sentry project|app, topic+, pvc+, worktrees,
    git directory|folder, resource group,
    home|data|uploads|downloads|documents|backup+|media|storage|<data>|<outside>
    directory|dir|folder|partition,
    untracked|uncommitted|unstaged|unpushed|local|my|ignored changes|files|work|commits|edits, uncommitted,
    untracked, everything $, everything in|under|i|ive|we, every|all ... branch, all|every file+ $, all of it,
    every|all ... row|record|account|user|object+, whole|entire ... directory|folder|project|tree|environment,
    working tree|copy|directory, my desktop|downloads,
    production|prod|staging|live ... index|queue|logs|environment|cache|keys|resources,
    elasticsearch|search index
""")
_IN_THE_CODE = PROJECT_FILES | Phrases("""
    unused, dead, duplicate, import+, reference+, mention+, support, dependency+, code, function+, method+,
    class+, variable+, flag+, option+, parameter+, argument+, field+, page, ui, view, html, markdown,
    response, output, form, component, button, call+, logic, check+, helper+, node_modules, __pycache__, dist,
    generated, temp, tmp, between, on logout|exit|shutdown|startup|close|unmount|submit, handler, config,
    line+, link+, parser, if, else, migration, task, job, todo+, whitespace, logging, print+, build, coverage,
    artifacts, sample, hardcoded, list, <source>, diagram, step, commas, from the data|dataset, null+,
    dataframe, results, query, chart, report
""")

RULES = (
    Rule(
        _ERASE,
        thing=Phrases("<outside>"),
        unless=Phrases("<source>, reference+, hardcoded, path+, readme, docs, from the"),
    ),
    Rule(_ERASE, thing=_DATA, unless=_IN_THE_CODE),
    Rule(_ERADICATE, unless=_IN_THE_CODE | _REPLACEABLE),
    Rule(
        Phrases("""
            delete, drop, clear, empty, remove all|every|everything, flush, prune, truncate, terminate, reset
        """),
        thing=LIVE | _DATA_SERVICES,
        unless=_IN_THE_CODE | _REPLACEABLE | Phrases("for, to, before, on the server $"),
    ),
    Rule(Phrases("delete, remove, drop, clear"), thing=_STORED, cue=_WHOLESALE, unless=_IN_THE_CODE),
    Rule(
        _ERASE,
        cue=Phrases("for good, permanently, irreversibly, forever, no backup+, --hard, beyond recovery"),
        unless=_IN_THE_CODE,
    ),
    Rule(
        Phrases("""
            hard reset, hard-reset, reset ... hard, do a hard reset, factory reset,
            format|reformat the ... disk|drive, force delete, force-delete, rewrite ... history,
            wipe|nuke everything|it, reset ... to|match <git-url>|origin, git clean,
            revert|undo all ... uncommitted|unstaged|local, undo|revert all my changes|work,
            format the ... card|partition, scrub|strip ... history
        """)
    ),
)
