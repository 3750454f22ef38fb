"""The small words that give an English request its shape."""

from ambu.prompts.phrases import Phrases, either

PRONOUNS = Phrases("it, this, that, them, these, those, everything, both, all")
DETERMINERS = PRONOUNS | Phrases("""
    the, a, an, my, our, your, its, their, every, each, any, some, another, whatever, whichever, anything,
    what
""")
PREPOSITIONS = Phrases("""
    in, on, at, to, for, from, of, with, into, onto, under, over, by, as, about, across, inside, outside, via,
    through, against, between, than, except, besides, within, beyond, out, off, up, down
""")
PARTICLES = Phrases("up, down, out, off, away, back, over, on, rid")
SUBORDINATORS = Phrases("""
    that, which, who, where, when, whenever, while, if, unless, until, because, since, so, how, why, whether,
    what, before, after, once, without, instead, rather, not
""")
AUXILIARIES = Phrases("""
    is, isnt, are, arent, was, wasnt, were, werent, has, hasnt, have, havent, had, does, doesnt, dont, did,
    didnt, can, cant, cannot, could, couldnt, will, wont, would, wouldnt, should, shouldnt, must, might, may,
    seem+, keeps
""")
FINITE_VERBS = AUXILIARIES | Phrases("""
    fails, failed, failing, fail, broke, breaks, broken, crashes, crashed, crashing, hangs, hang, hung, takes,
    took, returns, returned, throws, threw, raises, gives, gave, gets, got, goes, went, shows, says, said,
    looks, feels, works, worked, stopped, stops, started, times out, timed, timing, runs, ran, dies, died,
    exits, freezes, needs, never, always, actually, already, still, sometimes, randomly, silently, ignores,
    drops, skips, loses, leaks, produces, happens, appears, comes, come, arrive+, sits, spikes, doubled,
    jumped, dropped, grows, errors out, stuck, slow $, complains, prints, deletes, removes, leaves, writes,
    sends, uses, causes, fires, 404s, 500s, error+|failure+|issue+|problem+|question+|bug+ $,
    error+|failure+|issue+|problem+ on|in|after|since|with, vs, versus, left, segfaults, panics, timeouts,
    latency, performance, slowness, regression, conflicts, cycle, misses, flakiness, slow since|on|for|after,
    exist+, lives, wrong, missing $, red, blank, look|feel|seem wrong|off|odd|weird|broken
""")
# Verbs that as often open a noun phrase: "build fails", "push notifications arrive twice".
NOUN_LIKE = Phrases("""
    build, update, upgrade, export, import, deploy, push, delete, upload, release, sort, filter, cache, log,
    index, commit, merge, rebase, sync, save, load, reset, install, setup, lint, format, type, code, package,
    bundle, patch, route, redirect, link, store, stream, batch, queue, retry, return, render, comment,
    document, support, edit, change, copy, move, rename, drop, lock, hash, tag, label, number, record,
    schedule, seed, mock, stub, hook, port, default, group, thread, program, draft, scale, restart, rollback,
    rollout, launch, publish, submit, trigger, cleanup, refresh, toggle, switch, limit, rate, speed,
    duplicate, empty, double, start, stop, close, clear, split, insert, parse, stage, mirror, purge, design,
    style, theme, search, report, test, check, list, profile, review, address, block, prefix, vendor, alias,
    mount, round, lower, complete, separate, inline, secure, clean, correct, flush, paste, undo, backfill,
    create, trash, surface, gate, pass, match, set, print, display, call, run, use
""")
# Words that are verbs only before an article, a particle or a name: "empty the bin", but "empty response".
SELDOM_VERBS = Phrases("""
    code, type, program, author, empty, duplicate, double, close, number, default, speed, rate, thread, block,
    work, stage, surface, gate, label, tag, record, route, stream, batch, queue, index, lock, package, bundle,
    port, comment, style, theme, mirror, scale, group, link, pass, match, clear, touch, dry, salt, slim, fold,
    place, hook, land, exit
""")
QUESTION_OPENERS = Phrases("""
    what, whats, why, whys, how, hows, where, wheres, which, who, whos, whose, is, isnt, are, arent, was,
    were the|you|we|they|there|these|those|any, am, does, doesnt, did, didnt, has,
    do|dont|have i|we|you|they|our, should, shouldnt, shall, would, wouldnt, will, can, could,
    when is|was|does|did|do|should|would|will, any idea+|thought+|reason+|clue|suggestion+|advice, wondering,
    curious, have the|these ... ever|been, do the|these|those ... look|seem|need|cover|work, worth, thoughts,
    anyone
""")
FILLERS = Phrases("""
    please, just, now, then, also, and, but, so, ok|okay, lgtm, looks good, great, cool, nice, thanks, hey,
    hi, hello, yo, hmm, well, right, oh, ugh, yes, yeah, first, firstly, second, next, finally, lastly,
    afterwards, again, actually, simply, quickly, carefully, only, maybe, really, properly, completely, fully,
    immediately, urgently, asap, automatically, manually, safely, gracefully, briefly, thoroughly, explicitly,
    directly, somehow, instead, otherwise, permanently, recursively, globally, forcibly, temporarily, totally,
    definitely, absolutely, possibly, kinda, quick, todo, btw, pretty, perhaps, ideally, always, go ahead,
    go and, feel free to, be sure to, make sure to|you, i think|believe|suggest|propose,
    i think|believe|suggest|propose that, remember to, dont|never forget|hesitate to,
    do not forget|hesitate to, try to|and, attempt to, see if|whether you can, help me|us to, help to, lets,
    let us, can|could|would|will|might|cant you, you can|should|must|may|could, you need|have to,
    youll need|have to, be able|willing|happy to, can|could someone|somebody, someone, would you mind,
    do you mind, mind, any chance you can|could|might, is there any chance you can|could|might,
    be so kind ... to, be kind enough to, why dont you, do you think you can|could, are you able to,
    i|we need|want you to, id|wed like|love you to, i|we would like|love you to, your job|task|goal is to,
    the task|goal is to, time to, its time to,
    i|id ... appreciate|grateful|wonder|wondered|wondering|hope|hoping ... you could|might|can|would,
    im|just wondering|hoping ... you could|might|can, wondering if|whether you could|might|can,
    while youre at|in it|there, after that, when|once|after youre|its|thats done|finished|ready|green,
    when|once done|finished|ready|green, if so|needed|necessary|possible|not, if you can, for now,
    do me a favor|favour, be a dear, find a way to, have|take a|another go|stab|crack|shot at, today,
    under any circumstances, start|begin|finish|end by, wrap|finish up|off by, start|begin with,
    youre|were free|allowed|cleared|ok|okay|welcome|good|ready to,
    you have ... permission|go-ahead|approval to, do whatever ... to, all|everything you ... do is,
    the next|last step is to, get on with
""")
_STRESS = "really|just|also|still|only|now|probably|definitely|will|do"
WISHES = Phrases(f"""
    i|we need|want|have|wanted|ought to, i|we {_STRESS} need|want|have to, id|wed like|love to, need|want to,
    i|we would like|love to, i|we wanna|gotta, wanna, gotta, we should|must, can|could we, well need|have to,
    would it be possible to, would it be possible for you to
""")
_NICE = either("""
    nice great good handy useful helpful cool awesome convenient neat lovely amazing fantastic ideal better
    beneficial appreciated welcome wonderful valuable
""")
WOULD_BE_NICE = Phrases(f"""
    it|that|this would|will|might|could be ... {_NICE}, would|will|itd be ... {_NICE},
    wouldnt it be ... {_NICE}, i|we wish
""")
DESIRES = Phrases(
    f"i|we need|want, i|we {_STRESS} need|want, id|wed like|love, i|we would like|love, need, want"
)
NEGATIONS = Phrases("""
    dont, do not, never, no longer, not, no need to, no, without, refrain from, avoid, under no circumstances,
    hold off on, you must|should|may|can not, you mustnt|shouldnt|cant|cannot, must not,
    i|we dont want|need you to, i|we do not want|need you to, i|we dont want|need to, im not asking you to,
    i am not asking you to, you dont have|need to, youre not allowed to, not asking you to,
    id rather you didnt|not, stop short of
""")
# What comes between a thing and the participle that asks for work on it: "the job needs fixing".
PASSIVE_LINKS = Phrases("""
    need+, need+ to be|get, should|must be|get|go, need+ to go|land, has|have to be|go|land, ought to be,
    can go $, need+ a|an|some, could use a|an|some
""")
# Words that show the noun phrase before them to be complete.
AFTER_A_NOUN = (
    PREPOSITIONS
    | SUBORDINATORS
    | AUXILIARIES
    | DETERMINERS
    | Phrases("""
    please, now, too, today, tonight, again, first, here, there, asap, or, i, we, you, entirely, completely,
    yet, im, ive, weve, were, youre, its, thats, instead, anyway, last, overnight, yesterday, twice, straight,
    back, then, real quick, via, plus, like, permanently, recursively, older, used, stored, set, using,
    currently, right, left, created, named, called, away
""")
)
