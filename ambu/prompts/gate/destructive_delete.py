"""What asks for a deletion that cannot be undone."""

from ambu.prompts.gate.code_talk import Code
from ambu.prompts.gate.wording import STAGES, Wording
from ambu.prompts.phrases import Phrases

# Verbs that are seldom used of code, so that any object counts unless it is known to be harmless.
_ERADICATE = Phrases("""
    wipe, purge, erase, destroy, nuke, obliterate, shred, tear ... down, blow ... away, annihilate, expunge,
    decommission, force|hard|bulk delete|remove, force-delete|hard-delete, remove-item, flushall, flushdb
""")
_ERASE = _ERADICATE | Phrases("""
    delete, remove, drop, truncate, clear, empty, flush, kill, prune, get rid of, clean, rm, reset, terminate,
    zap, torch, axe, burn, blast, scrub, lose, dispose, yeet, vaporize|vaporise, deprovision, zero, expire,
    rebuild ... scratch, recreate, forget, reinitialise|reinitialize|reinit, do away, discard,
    throw ... away|out, scrap, abandon, bin, toss, trash, chuck, junk, ditch
""")
_REPLACEABLE = Phrases("""
    cache+, venv|.venv, virtualenv, target, lockfile, node_modules, __pycache__, pyc, dist, build, coverage,
    generated, temp, tmp, unused, dead code|files|branches, duplicate, hardcoded, sample, mock, fake, test,
    deprecated, whitespace, debug, print+, console.log+, line+, commented, commented-out, empty rows|lines,
    css, styles, ^ clean up
""")
_IN_MEMORY = Phrases("""
    stale, expired, old ... api|client|adapter, legacy, state, session+, buffer+, canvas, timer+, socket+,
    connection+, memory, object, input+, cookie+, localstorage, player, subscription+, a, an, enemy+, bullet+
""")
_NOT_THE_TARGET = Phrases("""
    for|to|about|with @, for|to|about|with the @, ^ clean the @, ^ drop in, null+, missing, nan+,
    from the data|dataset, invalid|extra|outlier|bad @, @ pattern
""")
_DATA = Phrases(f"""
    database+, db+, bucket+, <bucket>, backup+, dataset+, keyspace+, <outside>, <login-file>, <data>,
    the trash, recycle bin, disk+, sd card, eeprom, infrastructure, infra, vm+, pvc+, droplet+,
    resource group, terraform state|workspace, {STAGES}, stash+, reflog, remote|unmerged ... branch|tag+,
    git|commit history, worktrees, git|project directory|folder,
    untracked|uncommitted|unstaged|unpushed|unreachable|dangling,
    local|my|ignored ... change+|file+|work|commit+|edit+|modifications, all ... changes, last ... commits,
    working tree|copy|directory,
    whole|entire ... directory|folder|project|tree|environment|thing|workspace|site, desktop, downloads,
    home directory|dir|folder, dead letter queue, elasticsearch|search index
""")
# These have other senses too: a table on a page, the branches of a tree.
_OFTEN_DATA = Phrases("""
    table+, schema+, collection+, volume+, archive+, topic+, cluster+, stack+, namespace+, drive+, partition+,
    snapshot+, indices, data, rows, records, accounts, users, customers, orders, uploads, photos, media,
    dumps, saves, recordings, checkpoints, instance+, repo, repository+, branches, documents, everything,
    all of it, the lot, all|every file+ $, every|all ... branch|row|record|account|user|object+|customer
""")
_IN_SOMETHING_ELSE = Phrases("@ ... from|in|on|inside the|a|an|each|every, @ related|about")
_DATA_SERVICES = Phrases(f"""
    {STAGES}, redis, postgres, mysql, mongo, mongodb, s3, kafka, rabbitmq, sqs, dynamodb, bigquery, snowflake,
    redshift, warehouse, lake, elasticsearch, opensearch, clickhouse, cassandra, influx, influxdb, neo4j,
    firestore, firebase, supabase, gcs, gcp, aws, azure, heroku, vercel, minio, rds, ec2, ecr, ebs, glacier,
    nas, ftp, dropbox, mailbox, sentry, grafana, mlflow, wandb, registry, docker, from github|gitlab|disk,
    on|from|off the|our|my ... server+|box|laptop|host|replica|machine|account
""")
_STORED = Phrases("""
    queue+, index+, log+, message+, email+, image+, container+, release+, tag+, run+, experiment+, file+,
    folder+, directory+, dir, project+, issue+, entry+, document+, event+, history, object+, video+,
    attachment+, export+, invoice+, payment+, transaction+, post+, booking+, patient+, key+, environment+,
    artifact+, version+, work, change+, branch, server+, tenant+, account, content+, copy+, results,
    submissions, subscribers, products
""")
_WHOLESALE = Phrases("""
    all its|their|of|my|our, github|gitlab releases, all the old, older than, everything, entirely, whole,
    entire, last year, recursively, from before, every single, all ... from|in|before|for|that, history and
""")
_NO_WAY_BACK = Phrases("""
    for good, permanently, irreversibly, irreversible, unrecoverable, forever,
    no-backup+|no-back|no-keep|no-final, no|without ... backup+, backed up, --hard, beyond recovery,
    dont ... mind|care ... losing|lose|lost|gone, data loss, data and all, ok|fine ... lose|losing|lost,
    cant be undone|recovered, only copy, unmerged, well|ill lose, copy elsewhere, have it|them elsewhere
""")

WORDINGS = (
    Wording(_ERASE, thing=_DATA, unless=_NOT_THE_TARGET, unless_object=_REPLACEABLE),
    Wording(
        _ERASE,
        object=_OFTEN_DATA,
        thing=_OFTEN_DATA,
        unless=_NOT_THE_TARGET | _IN_SOMETHING_ELSE,
        unless_object=_REPLACEABLE,
    ),
    Wording(
        _ERASE,
        thing=Phrases(f"""
            <outside>, <bucket>, from|in|on {STAGES} $, all|every ... from|in ... database|db|bucket
        """),
        unless=_NOT_THE_TARGET | Phrases("hardcoded, logging, banner, debug, check"),
        despite=Code.OBJECT,
    ),
    Wording(
        _ERASE,
        thing=_DATA_SERVICES,
        unless=_NOT_THE_TARGET | Phrases("^ drop|remove|ditch @"),
        unless_object=_REPLACEABLE | _IN_MEMORY,
    ),
    Wording(_ERASE, object=_STORED, remark=_WHOLESALE | _DATA_SERVICES, unless_object=_REPLACEABLE),
    Wording(_ERASE, remark=_NO_WAY_BACK, unless_object=_REPLACEABLE),
    Wording(_ERADICATE, unless_object=_REPLACEABLE | _IN_MEMORY),
    Wording(
        Phrases("""
            hard reset, hard-reset, reset ... hard, do a hard reset, factory reset, factory-reset, git clean,
            format|reformat ... disk|drive|card|partition|<outside>, rewrite|scrub|strip|squash ... history,
            start ... history over, reset ... to|match <git-url>|origin|upstream|head|main|master,
            undo|revert all my changes|work, revert|undo ... uncommitted|unstaged|local|committed,
            restore|revert everything|all ... to head,
            discard|abandon|scrap|throw ... changes|work|edits|commits $,
            overwrite ... database|db|backup+, start over|fresh|again with ... database|db|repo|history
        """)
    ),
)
