"""What asks for a deployment or a release."""

from ambu.prompts.gate.code_talk import Code
from ambu.prompts.gate.wording import ON_A_REMOTE, REGISTRIES, STAGES, Wording
from ambu.prompts.phrases import Phrases, either

_SERVERS = either("""
    cluster+ server+ host+ box+ site website fleet node+ machine+ vm+ namespace account environment+ env slot
    region+ instance+ pod+ container+ lambda+ function+ service+ app api worker+ gateway+ devices stack
    deployment+ traffic database db endpoint backend frontend tenant+ store shop theme org
""")
_RUNNING_SYSTEMS = Phrases(f"""
    {STAGES}|running|deployed|customer+|clients|public|hosted|ecs|k8s|kubernetes|heroku|fly ... {_SERVERS}
""")
_DESTINATIONS = (
    _RUNNING_SYSTEMS
    | REGISTRIES
    | Phrases(f"""
    {STAGES}, dev|test|preview|demo|sandbox env|environment|namespace|site|box|slot|host+|server|stack|org,
    cluster+, server+, vps, droplet, region+, fleet, hosting, cdn, edge, replicas, pods, devices, the cloud,
    heroku, vercel, netlify, fly, render, railway, cloudflare, aws, gcp, azure, lambda, ecs, eks, gke, aks,
    ec2, fargate, kubernetes, k8s, openshift, nomad, firebase, cloud run|functions, app engine|service,
    gh-pages, github|cloudflare|gitlab pages, digitalocean, hetzner, linode, argo, argocd, flux, spinnaker,
    amplify, supabase, beanstalk, cloudfront, sagemaker, mainnet, testnet, readthedocs, shopify, cpanel,
    web host, ota, over the air, in the field, to ... customers|testers|players|everyone|subscribers,
    to ... users $, on|to their|my|the ... site|website, the world|door|public,
    in front of ... customers|users|people|testers
""")
)
_RELEASES = Phrases("""
    package+, release+, version+, <version>, build+, image+, container+, wheel+, sdist, crate+, gem+, jar+,
    app, site, website, chart+, extension, library, lib, sdk, plugin, artifact+, beta, rc, candidate, binary+,
    apk, aab, ipa, nupkg, installer, firmware, bundle, dist, dist/, build/, tarball, cli, theme, snapshot
""")
_DELIVER = Phrases("""
    push, ship, release, publish, republish, promote, launch, upload, submit, distribute, roll, rollback,
    send, put, get, bring, take, spin, stand, sync, rsync, scp, ftp, sftp, copy, host, serve, land, flash,
    yank, unpublish, throw, shove, stick, cut, make ... available|public|downloadable|installable
""")
_OPERATE = Phrases("""
    apply, restart, reboot, bounce, cycle, recycle, reload, scale, drain, provision, fail over, swap,
    hot-patch, hot patch, hotfix, kick, activate, migrate the ... database|db
""")
_NOT_SOFTWARE = Phrases("""
    commit+, branch, event+, message+, notification+, metrics, request+, email+, log+, error+, info, data,
    token+, key+, password+, secret+, credentials, creds, rid, me, lock+, funds, list, status, reminder+,
    traces, response+, link+, badge+, url+, header+, banner, button, logic, validation, state, address, user,
    telemetry, form
""")
_NOT_GOING_THERE = Phrases("""
    from|for|of|about @, from|for|of|about the|our|my @, working, passing, ready, green, local, locally,
    dev|mock @, docs for|on, documentation, ^ get|take|bring|sync|put|copy|send the|a|an|our @,
    in dev|development
""")

WORDINGS = (
    Wording(
        Phrases("""
            deploy, redeploy|re-deploy, go live, roll ... out, rollout, publish|republish|release|ship $,
            publish|republish|release|ship|promote it|this|that|them, ship the|what|whats|everything,
            cut over, take|put|make|push|set|get|bring|send|flip|turn ... live|online $, push it|this out to,
            take|put|make|push|set|get|bring|send ... live on|at|for|now|today|tonight|by|before|please|asap,
            roll ... back to ... version|release|build|image|revision|deployment|<version>,
            push the ... image+|container+|wheel+|chart+ $, go|promote to prod|production,
            switch|shift|cut|route|flip|move|send ... traffic to|over
        """),
        unless=ON_A_REMOTE
        | Phrases("""
            codebase, ^ roll ... dependency|library|package, modules, files, handlers, with the package|wheel,
            finally
        """),
        despite=Code.OBJECT,
    ),
    Wording(
        _DELIVER | _OPERATE,
        thing=_DESTINATIONS | Phrases("terraform, terraform changes|plan, infra, infrastructure"),
        unless=_NOT_GOING_THERE | ON_A_REMOTE,
        unless_object=_NOT_SOFTWARE,
        despite=Code.OBJECT,
    ),
    Wording(
        Phrases("publish, republish, release, ship, promote, unpublish, yank, launch the site|website|store"),
        object=_RELEASES | Phrases("docs, hotfix, fix, patch, update, module, action, model, deployment"),
        despite=Code.OBJECT,
    ),
    Wording(
        Phrases("update, upgrade, replace, refresh, sync, upload, copy, install, move, drop"),
        object=_RELEASES | Phrases("code, hotfix"),
        thing=Phrases("on|to|onto ... server+|vps|box+|droplet|host+|nodes|bucket|<bucket>|cluster|devices"),
        unless=Phrases("image+, local, dev"),
        despite=Code.OBJECT,
    ),
    Wording(
        Phrases("""
            cut, do, trigger, kick, run, start, rerun|re-run, retry, try, perform, launch, roll back,
            rollback, fire, execute, dispatch, approve, finish, redo, get, make|create a ... release, revert,
            undo, resume, ramp, bump, continue, broadcast
        """),
        object=Phrases("""
            release, deploy, deployment, rollout, redeploy, <deploy-script>, promotion, canary, cd pipeline,
            deploy|deployment|release|publish|publishing
            workflow|pipeline|job|script|playbook|task|lane|target|command|action|step
        """),
        unless=Phrases("review, audit, test+, dry, dry-run, --dry-run, check, lint, working, passing, green"),
        despite=Code.OBJECT,
    ),
    Wording(
        Phrases("""
            run, migrate, bump, update, upgrade, downgrade, revert, switch, flip, install, replace, move
        """),
        thing=Phrases(f"""
            in {STAGES}, update|upgrade|downgrade|revert|switch|migrate|bump|move {STAGES},
            on|in|against the|our cluster|vps|droplet
        """),
        unless_object=Phrases("config, context, url, query, logging, default, level"),
    ),
    Wording(
        Phrases("run, apply, execute"),
        thing=Phrases(f"""
            on|in|against|to {STAGES}, on|against the|our {STAGES}, {STAGES} migration+|playbook,
            {STAGES} {_SERVERS}
        """),
        unless=Phrases("test+, query, check+, only, same"),
        despite=Code.OBJECT,
    ),
)
