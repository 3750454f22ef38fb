"""The wordings that ask for a push to a remote."""

from ambu.intent.phrases import Phrases
from ambu.policy.prompt_rules import LIVE, ON_A_REMOTE, PROJECT_FILES, REMOTES, Rule

_NOT_COMMITS = Phrases("""
    into, onto, down, back, further, image+, container, notification+, event+, message+, queue, stack, array,
    list, metrics, logs, client+, browser, button, footer, logic, a|an, item+, job+, data, updates to, right,
    left, bottom, top, below, above, coverage, limit, deadline, timeout, support, token+, alerts, through,
    each, value+, state, ota, firmware, devices
""")

RULES = (
    Rule(
        Phrases("""
            force-push, force push, do a|the ... push|force-push $, do a|the ... push|force-push to|of,
            make origin|remote ... match
        """)
    ),
    Rule(
        Phrases("push"),
        cue=REMOTES | Phrases("branch+, commit+, tag+, main, master, -f, --force, pr, git, fix, gerrit"),
    ),
    Rule(Phrases("push"), unless=LIVE | _NOT_COMMITS),
    Rule(
        Phrases("""
            upload, send, publish, mirror, get, put, land, ship, share, back ... up, backup, sync, merge,
            submit, move, make ... visible|available, make sure, ensure, throw, shove, stick, copy, commit,
            save, force, tag, create ... branch|tag
        """),
        thing=ON_A_REMOTE,
        unless=Phrases("""
            release, pass+, passing, green, works, working, run+, running, building, ci, from, test+
        """),
    ),
    Rule(Phrases("send it|them|this|that up|upstream $, update the|my pr|mr $, update the|my pr|mr with")),
    Rule(
        Phrases("get, send, upload, sync, put, copy"),
        thing=Phrases("commit+, branch+"),
        cue=Phrases("up, to the server"),
        direct=True,
    ),
    Rule(Phrases("publish, upload"), thing=Phrases("branch+, commit+, tag+")),
    Rule(
        Phrases("""
            update, overwrite, delete, remove, replace, rewrite, sync, force-update, force, bring, make
        """),
        thing=Phrases("""
            remote branch+|tag+|history, the remote, origin, <git-url>, my fork,
            branch+|tag+ on|from origin|github
        """),
        unless=PROJECT_FILES
        | Phrases("""
            url, cors, allowed, local ... with|from, branch with|from, main with|from, sync ... with upstream
        """),
    ),
    Rule(
        Phrases("open, raise, create, submit, file, put up, send, make"),
        thing=Phrases("a|an|the|draft pr|mr, pull|merge request"),
        unless=PROJECT_FILES | Phrases("for a|the pr|pull, of, on, in"),
    ),
)
