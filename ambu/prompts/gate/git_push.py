"""What asks for a push to a remote."""

from ambu.prompts.gate.code_talk import Code
from ambu.prompts.gate.orders import Aim
from ambu.prompts.gate.wording import ON_A_REMOTE, REGISTRIES, REMOTES, STAGES, Wording
from ambu.prompts.phrases import Phrases

_PUSH = Phrases("push, repush|re-push, force-push, force push")
_HISTORY = Phrases("""
    branch+, commit+, tag+, main, master, develop, trunk, history, rebase, pr, mr, wip, fixup+
""")
_NOT_COMMITS = REGISTRIES | Phrases(f"""
    into, onto, down, back, further, image+, container, notification+, event+, message+, queue, stack, array,
    list, metrics, logs, client+, browser, logic, ^ push a|an, item+, job+, data, updates to, right, left,
    bottom, top, below, above, limit, deadline, timeout, token+, alerts, through, each, value+, state, ota,
    firmware, devices, {STAGES}, package, gem, chart, schema, component, parent, caller, layer, constants
""")
_BRINGS_IT_HERE = Phrases("""
    ^
    pull|fetch|rebase|reset|checkout|switch|track|base|clone|cherry-pick|point|link|add|set|change|use|enable,
    ^ update|sync|bring|make|get ... local|my ... with|to|match, ^ merge ... into, from|with|match|back @,
    back to @, from the|my @, ^ hard|reset|git ... @, identical|equal @, ^ update|sync ... with upstream
""")
_NOT_ABOUT_GIT = Phrases("""
    release, pass+, passing, green, works, working, run+, running, building, url, cors, issue+
""")

WORDINGS = (
    Wording(_PUSH, unless=_NOT_COMMITS, despite=Code.OBJECT | Code.TIMING),
    Wording(_PUSH, thing=_HISTORY | ON_A_REMOTE | Phrases("-f, --force"), despite=Code.OBJECT | Code.PLACE),
    Wording(
        Phrases("do, retry, redo, repeat, try, finish, attempt, rerun|re-run"),
        object=Phrases("push, force-push"),
    ),
    Wording(thing=ON_A_REMOTE, unless=_BRINGS_IT_HERE | _NOT_ABOUT_GIT, aim=Aim.CHANGE),
    Wording(
        Phrases("delete, remove, drop, prune, rename, move"),
        object=_HISTORY,
        cue=Phrases(f"from|on|off ... {REMOTES}"),
        despite=Code.VERB,
    ),
    Wording(
        Phrases("update, sync, overwrite, refresh, bring, make, force, get, fast-forward, catch, rewrite"),
        object=Phrases(f"{REMOTES}, pr, mr, pull|merge request"),
        unless=_NOT_ABOUT_GIT
        | Phrases("description, title, allowed, ready, smaller, from, action+, diff, docs"),
    ),
    Wording(Phrases("publish, upload, share, mirror, upstream, unpublish, ship, send"), object=_HISTORY),
    Wording(
        Phrases("open, raise, create, submit, file, put up, send, make, merge, land"),
        object=Phrases("pr, mr, pull|merge request"),
        unless=Phrases("locally"),
    ),
)
