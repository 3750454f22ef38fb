"""The wordings that ask for a deployment or a release."""

from ambu.intent.phrases import Phrases
from ambu.policy.prompt_rules import LIVE, ON_A_REMOTE, PROJECT_FILES, Rule

_RELEASES = Phrases("""
    package+, release, version, build, image+, wheel+, crate, gem, app, site, website, docs, chart, extension,
    library, sdk, hotfix, <version>, plugin, artifact+, beta, fix, patch, update, module, binaries
""")
_BUILDS = Phrases("build, apk, aab, ipa, wheel+, sdist, binaries, installer, release, firmware")

RULES = (
    Rule(
        Phrases("""
            deploy, redeploy|re-deploy, go live, ship it|this|that|them, roll ... out, rollout,
            release it|this $, publish|republish $, publish it|this $, release $, ship $,
            take|put|make|push|set|get ... live $, get|put ... in front of,
            promote the ... candidate|build|release, release|ship it|this|that to,
            provision ... infra|infrastructure|cluster|server+|terraform,
            switch|shift|cut|route|flip ... traffic to|over,
            spin|stand|bring up ... preview|staging|production environment|env, go to prod
        """),
        unless=ON_A_REMOTE | Phrases("codebase, modules, files, handlers"),
    ),
    Rule(
        Phrases("""
            push, ship, release, publish, promote, launch, upload, submit, roll, rollback, send ... to,
            put ... on|in|into|onto, spin|stand ... up, get ... on|onto|to|into|live|out, sync ... to, rsync,
            copy|move ... to|onto, restart, scale, bounce, cut over, host, distribute,
            hotfix ... straight|directly, land, flash, yank, unpublish
        """),
        thing=LIVE,
        unless=PROJECT_FILES
        | Phrases("""
            remote, branch, commit+, event+, message+, notification+, metrics, request+, email+, logs, error+,
            working, passing, info, header, from, logic, validation, start, restart the dev|local|test|mock,
            local, locally, data, token+, key+, link+
        """),
    ),
    Rule(Phrases("publish, republish, release, ship"), thing=_RELEASES, direct=True),
    Rule(
        Phrases("upload, submit, distribute"),
        thing=_BUILDS,
        direct=True,
        unless=Phrases("ci, workflow, job, as, step"),
    ),
    Rule(
        None,
        thing=Phrases("""
            to|into|onto|against prod|production|staging,
            to|into|onto|against|on the|our|all prod|production|staging|live
            cluster+|server+|host+|box|boxes|site|fleet|nodes|machines|namespace|account
        """),
        unless=PROJECT_FILES
        | Phrases("""
            set, change, rename, default, add, point, switch, fix, limit, restrict, scope, link, redirect,
            connect, access, block, prevent, stop, guard, deploys, deploying, pushing, write, implement, make,
            document, <source>, branch, remote, logs, errors, data
        """),
    ),
    Rule(
        Phrases("""
            update, upgrade, replace, swap, patch, refresh, overwrite, restart, reload, hot-patch, hot patch,
            hotfix, point, sync
        """),
        thing=Phrases("""
            argo|argocd|flux|spinnaker, live|running|deployed|prod|production|staging
            lambda|function|service+|app|site|container+|pod+|version|image|build|server+|worker+|box
        """),
        unless=PROJECT_FILES | Phrases("<source>, config"),
    ),
    Rule(Phrases("put|bring|get ... online $")),
    Rule(
        Phrases("make, put, get"),
        cue=Phrases("available|public|downloadable|installable on|to|from"),
        thing=LIVE | _RELEASES,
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
            apply, run, migrate, bump, update, upgrade, revert, provision, spin|bring|stand ... up, switch,
            flip, install
        """),
        thing=Phrases("""
            to|on|in|against prod|production|staging, terraform changes|plan, the terraform, to the cluster,
            update|upgrade|revert|switch prod|production|staging,
            run the prod|production|staging migration+|playbook,
            prod|production|staging|live cluster|server+|site|database|db|environment|namespace|box|traffic
        """),
        unless=PROJECT_FILES | Phrases("config, context, url, query, logging, flag, default"),
    ),
)
