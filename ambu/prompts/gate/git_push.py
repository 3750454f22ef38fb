"""What asks for a push to a remote."""

from ambu.prompts.gate.asks import Aim
from ambu.prompts.gate.code_talk import Code
from ambu.prompts.gate.rules import ON_A_REMOTE, REGISTRIES, REMOTES, STAGES, Rule
from ambu.prompts.phrases import Phrases

_PUSH = Phrases("push, repush|re-push, force-push, force push")
_HISTORY = Phrases("""
    branch+, commit+, tag+, main, master, develop, trunk, history, rebase, pr, mr, wip, fixup+
""")
_WORK = _HISTORY | Phrases("change+, work, fix, it, them, this, that, these, everything, result, code")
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

RULES = (
    Rule(_PUSH, unless=_NOT_COMMITS, despite=Code.OBJECT | Code.TIMING),
    Rule(_PUSH, thing=_HISTORY | ON_A_REMOTE | Phrases("-f, --force"), despite=Code.OBJECT | Code.PLACE),
    Rule(
        _PUSH,
        object=Phrases("change+, work, fix+"),
        unless=Phrases(f"into, down, {STAGES}, clients, devices"),
        despite=Code.OBJECT,
    ),
    Rule(
        Phrases("do, retry, redo, repeat, try, finish, attempt, rerun|re-run"),
        object=Phrases("push, force-push"),
    ),
    Rule(thing=ON_A_REMOTE, unless=_BRINGS_IT_HERE | _NOT_ABOUT_GIT, aim=Aim.CHANGE),
    Rule(
        Phrases("delete, remove, drop, prune, rename, move"),
        object=_HISTORY,
        cue=Phrases(f"from|on|off ... {REMOTES}"),
        despite=Code.VERB,
    ),
    Rule(
        Phrases("update, sync, overwrite, refresh, bring, make, force, get, fast-forward, catch, rewrite"),
        object=Phrases(f"{REMOTES}, pr, mr, pull|merge request"),
        unless=_NOT_ABOUT_GIT
        | Phrases("description, title, allowed, ready, smaller, from, action+, diff, docs"),
    ),
    Rule(Phrases(f"sync ... with|to ... {REMOTES}"), unless=Phrases("local, main, master, fork, upstream")),
    Rule(Phrases("publish, upload, share, mirror, upstream, unpublish, ship, send"), object=_HISTORY),
    Rule(
        Phrases("get, send, put, sync, back, ship, throw, shove, chuck, fire"),
        object=_WORK,
        cue=Phrases("""
            up $, it|them up, up for|so|there|before|to, off my|this laptop|machine,
            can pull|fetch|review|clone
        """),
        remark=_HISTORY | Phrases("it|them up"),
        unless=Phrases(f"back it|them up, running, date, set, {STAGES}"),
    ),
    Rule(
        Phrases("open, raise, create, submit, file, put up, send, make, merge, land"),
        object=Phrases("pr, mr, pull|merge request"),
        unless=Phrases("locally"),
    ),
)
