"""The verbs that lead a request, by what they ask for."""

from collections.abc import Sequence
from enum import Enum, auto

from ambu.prompts.phrases import Phrases


class Act(Enum):
    TELL = auto()
    INSPECT = auto()
    RUN = auto()
    FIX = auto()
    STYLE = auto()
    CHANGE = auto()
    OPERATE = auto()


WORK = (Act.FIX, Act.STYLE, Act.CHANGE, Act.OPERATE)

# The longest phrase wins, and among equals the first table.
_VERBS = {
    Act.TELL: Phrases("""
        explain, describe, tell, say, dm, push back $, push back if|on|where, show, list, outline,
        summarise|summarize, sum up, recap, clarify, teach, suggest, propose, recommend, advise, brainstorm,
        estimate, compare, contrast, rank, rate, grade, score, weigh, discuss, elaborate, enumerate, name,
        answer, report, remind, brief, guide, talk, walk, plan, think, consider, imagine, suppose, pretend,
        predict, guess, speculate, justify, argue, interpret, paraphrase, define what|the|for ... term|means,
        characterise|characterize, categorise|categorize, classify, prioritise|prioritize, quantify,
        demystify, theorise|theorize, hypothesise|hypothesize, itemise|itemize, visualise|visualize, eli5,
        prepare for, wrap my|your head, let|allow me see|ask|look|read|a, compute how, point at the,
        expand point, fix worth, tldr, know, understand, learn, see, hear, wonder, decide, choose, pick,
        print, paste, echo, cat, display, reveal, dump, quote, give|show me|us, gimme, point, flag, highlight,
        call out, note, comment on, break down, break it|this|that down, spell out, scope, size up, map out,
        lay out ... options|steps|plan|tradeoffs|trade-offs|pros|how|what|why|risks, make sense,
        make the case, update|correct|fill|catch|bring|get|take|send|point|run|convince me|us, let me|us know,
        clear up why|what, translate ... plain|english $, translate ... plain english, shed, play, help me|us,
        come up with, draw, diagram, stop $, stop there|after|at|once|before, hold off|on, keep in mind,
        bear in mind, wait, ignore $, pin|nail|narrow|boil down, pin|nail it|this down, expand on|upon,
        set me|us, put yourself, put ... into words, break ... down step|for, break ... down $,
        track where|how|why|what, isolate|locate the ... cause, share your, uncover, discover,
        detect why|whether|any, reconstruct, restate, recount, unravel, offer, revisit, catch any,
        sort out why|whether, ensure i|we havent|didnt, make sure i|we havent|didnt, skip|hold|forget the fix,
        stop editing|changing|fixing|modifying|writing files, implement|add|build|apply|do nothing,
        untangle|unpack|rephrase|parse|decompose|replay|condense ... for me,
        translate this|that|it ... for me, isolate|untangle|specify what|which ... would|is|introduced|caused,
        point out, break ... into steps, fix ideas|suggestions|options|available, sign off,
        break my|this argument, zero edits|changes, add up, write out, fix not|from,
        simplify this|that|it for me, stop editing|fixing $, make sure i|we understand,
        fix|change|edit|modify|touch|write nothing $, fix|change|edit|modify|touch|write nothing yet|in|at,
        make no|zero, paste ... here|chat|reply, establish whether|why|what|if, contextualise|contextualize,
        rationalise|rationalize why, synthesise|synthesize, memorise|memorize, recognise|recognize, exemplify,
        qualify the, apologise|apologize, conceptualise|conceptualize, ask,
        localise|localize the fault|bug|problem, rehash the plan, set out, make heads|head, point the way,
        reverse engineer, reverse-engineer, stop guessing|and, tear|rip into, put a number,
        solve|resolve|settle a|an mystery|debate|argument|puzzle, address|tackle the|this question
    """),
    Act.INSPECT: Phrases("""
        review, audit, inspect, examine, analyse|analyze, assess, evaluate, critique, criticise|criticize,
        scrutinise|scrutinize, investigate, diagnose, debug, troubleshoot, triage, check, double-check,
        sanity-check, sanity|double|spot check, verify, confirm, vet, proofread, look,
        take a|another ... look, have a|another ... look, read, skim, scan, study, explore, survey, browse,
        search, grep, find, locate, identify, spot, pinpoint, determine, figure, work out, trace, track down,
        hunt, dig, poke, probe, root-cause, root cause, narrow, bisect, reproduce, profile, measure,
        benchmark, count, go over|through, step through, research, google, fetch, collect, gather, consult,
        pull up, get to the bottom, familiarise|familiarize, get familiar, code|security|design|peer review,
        dry run, dry-run, tear ... apart, rip ... apart, dissect, decipher, unpack, ponder, reason, reflect,
        deduce, appraise, gauge, peruse, comb, sift, eyeball, judge, roast, open, decode, base64 decode,
        decrypt, unlock the ... vault, retrieve, grab, view, peek, follow, test, map, inventory,
        catalog|catalogue, validate that|whether|my|if, cross-check, link me, calculate how|what,
        get|pull ... docs|documentation,
        give ... look|once-over|review|read|thoughts|opinion|feedback|overview
    """),
    Act.RUN: Phrases("""
        run, rerun|re-run, execute, invoke, call, try, do, use, take, send, get, pull, export, ssh, source,
        log in|into, curl, hit, email, post
    """),
    Act.FIX: Phrases("""
        fix, hotfix, bugfix, quickfix, repair, mend, patch, resolve, solve, correct, rectify, remedy,
        remediate, address, unbreak, deflake|de-flake, unflake, unblock, unstick, heal, cure, plug, mitigate,
        stabilise|stabilize, sort out, sort it|this|that|them|these|those ... out, sort it|this|that $,
        work around, workaround, iron|straighten|stamp|root|smooth out, take care of, deal with, see to,
        tackle, stop, prevent, restore, put|set|make it|this|that right, do something about, squash ... bug+,
        close|seal the ... hole|leak|gap|vulnerability|loophole, green up, put a stop|end to,
        get ... back to|into ... working|green, make it|this|that stop|work|pass, make ... go away, recover,
        get it|this|them to run|start|load|link, get it|this linking
    """),
    Act.STYLE: Phrases("""
        design, redesign, restyle, style, wireframe, mock up, mockup|mock-up, sketch, lay out, center|centre,
        beautify, prettify, freshen, spruce, jazz, theme, reskin, recolor|recolour, animate, rethink,
        reimagine
    """),
    Act.CHANGE: Phrases("""
        implement, add, create, build, write, make, develop, code, program, author, draft, generate, scaffold,
        bootstrap, introduce, set, setup, wire, hook, integrate, support, extend, expand, expose, provide,
        define, declare, register, include, insert, append, prepend, inject, attach, embed, put, place, stub,
        mock, seed, whip|knock|spin|stand ... up, throw together|in, flesh, fill, finish, complete, cover,
        document, annotate, comment, docstring, type, type-annotate, instrument, change, modify, edit, alter,
        amend, adjust, tweak, tune, update, upgrade, downgrade, bump, pin, lock, refresh, revise, rework,
        revamp, overhaul, redo, rewrite, reword, rephrase, refactor, restructure, reorganise|reorganize,
        organise|organize, rearrange, reorder, rename, relocate, move, hoist, lift, extract, inline, split,
        separate, break, divide, decompose, decouple, isolate, factor, merge, combine, consolidate, collapse,
        fold, flatten, dedupe|de-dupe, deduplicate, dry, clean, cleanup, tidy, neaten, polish, streamline,
        improve, enhance, speed, accelerate, shrink, reduce, cut, trim, slim, shorten, lengthen, lower, raise,
        increase, decrease, double, halve, widen, tighten, loosen, relax, harden, secure, protect, guard,
        escape, encode, encrypt, hash, salt, redact, mask, hide, scrub, replace, swap, substitute, switch,
        convert, turn, transform, translate, port, backport, migrate, adapt, adopt, apply, enable, disable,
        toggle, flip, activate, deactivate, configure, allow, permit, let, accept, reject, deny, forbid,
        block, restrict, limit, cap, clamp, throttle, rate-limit, rate limit, debounce, require, enforce,
        ensure, guarantee, handle, catch, throw, return, retry, replay, cache, batch, paginate, index, sort,
        filter, group, parse, format, lint, indent, wrap, validate, log, emit, render, redirect, route, store,
        save, persist, load, lazy-load, lazy load, preload, stream, compress, bundle, package, vendor, import,
        pass, thread, propagate, plumb, forward, connect, bind, mount, link, default, fall back, remove,
        delete, drop, strip, prune, eliminate, kill, axe, ditch, scrap, retire, deprecate, rip, yank, yeet,
        lose, junk, weed, get rid, silence, suppress, ignore, exclude, skip, omit, mark, revert, undo, copy,
        duplicate, hardcode|hard-code, sync, align, match, standardise|standardize, bring, give, keep, avoid,
        abstract, encapsulate, round, pad, close, automate, schedule, populate, backfill, record, track,
        mention, tag, label, number, prefix, teach the|it, swallow, surface, gate, shard, queue, defer, delay,
        offload, reuse, share, spell, stick, tack, carve, chop, untangle, touch, work on, start, continue,
        proceed, carry, upsert, alias, cast, coerce, assert, zero, null out, blank out, wipe out, partition,
        cluster, chunk, bucket, aggregate, join, pivot, cascade, nest, inherit, subclass, override, overload,
        delegate, dispatch, decorate, template, parameterise|parameterize, version, freeze, seal, sign, gzip,
        zip, proxy, poll, subscribe, listen, notify, alert, warn, prompt, compute, derive, precompute,
        rescale, resize, crop, shift, offset, invert, reverse, shuffle, sample, interpolate, fuse, unroll,
        pool, buffer, drain, evict, expire, invalidate, bypass, short-circuit, bail, abort, fail, exit, treat,
        respect, honour|honor, preserve, retain, stamp, space, shim, polyfill, bake, craft, construct,
        assemble, compose, produce, prepare, lay the, establish, init, bolt, slot, phase out, sunset,
        follow the ... setting|convention+|pattern, archive, condense, compact, boost, augment, enrich,
        upcase, lowercase, uppercase, capitalise, dedent, transpile, compile, hard-wrap, future-proof, fence,
        use ... instead|in|for|everywhere|throughout, use ... $, depend on, allocate, fixup, prefer ... over,
        hyphenate, quote ... variable+|path+|argument+|identifiers|strings|values|names, take ... out,
        pull ... out|into, pull in, export ... as|from|to, point ... at|to,
        have the|it|our|each|git|npm|pip|conda,
        get ...
        working|passing|green|building|compiling|running|starting|loading|going|fixed|done|pass|work|compile|build|clean,
        do the same|it|that|so, do the|a|this ... refactor|rename|migration|upgrade|change|fix|cleanup,
        run ... formatter|prettier|black|gofmt|rustfmt|isort|codemod|codegen|generator|--fix|fmt|migration+,
        show|display|print|send|report a|an ... when|while|after|if|on|before|instead|whenever,
        display ... next to each, print ... to ... log, send ... header, ask for confirmation, go for it,
        read ... from ... instead|environment|env, send a|an ... email|notification|header|webhook|event
    """),
    Act.OPERATE: Phrases("""
        push, force-push, force|hard push|reset|delete|remove, commit, rebase, squash, cherry-pick, stash,
        stage, mirror, land, deploy, ship, release, publish, promote, roll, rollback, rollout, launch, upload,
        submit, trigger, kick off, go live, provision, scale, restart, install, rotate, wipe, purge, erase,
        nuke, destroy, truncate, clear, empty, flush, discard, reset, tear, blow, trash, shred, obliterate,
        torch, zap, toss, expunge, flushall, flushdb, terminate, decommission, bounce, shove, host,
        distribute, symlink, trust, run ... against ... prod|production|staging,
        run ... on|in prod|production|staging, grant, hot patch, open port, rm, force, flash, overwrite,
        back ... up, open a|an ... pr|mr|request,
        get|take ... onto|live|origin|prod|production|staging|github, paste ... ... in|into,
        run|do ... deploy|deployment|release|push|reset|apply|install|destroy|publish
    """),
}
# Programs whose name opens a command line typed as the prompt.
PROGRAMS = Phrases("""
    git, gh, rm, sudo, npm, pnpm, yarn, pip, pipx, cargo, gem, twine, docker, kubectl, helm, terraform,
    pulumi, aws, gcloud, az, fly, flyctl, vercel, netlify, heroku, firebase, wrangler, serverless, cdk, brew,
    apt, apt-get, dropdb, psql, redis-cli, printenv, chsh, systemctl, poetry, uv, ansible-playbook, sops,
    rsync, dd, npx
""")
_PREFIXES = ("re-", "re", "un", "de-", "auto-", "auto", "pre-", "hard-", "soft-", "force-", "bulk-")
_MAKING_SUFFIXES = ("ise", "ize", "ify")
_NOT_VERBS = Phrases("""
    otherwise, likewise, noise, promise, precise, concise, enterprise, exercise, surprise, size, wise,
    spotify, netlify, shopify, fastify, amplify, unit, unless, until, recap, repro, regroup, reset, relet,
    recover, resort
""")
_IRREGULAR = {"built": "build", "written": "write", "rewritten": "rewrite", "made": "make", "gone": "remove"}


def act_of(words: Sequence[str], start: int = 0) -> Act | None:
    """What the verb at `start` asks for, or None when there is no verb there."""
    if start >= len(words):
        return None
    if _VERBS[Act.TELL].at(words, start) > 1:  # An idiom such as "update me" or "point me to".
        return Act.TELL
    length, act = max(((verbs.at(words, start), act) for act, verbs in _VERBS.items()), key=lambda x: x[0])
    if length:
        return act
    word = words[start]
    if word in PROGRAMS:
        arguments = words[start + 1 : start + 3]
        changes = any(w[0] == "-" or w in _VERBS[Act.OPERATE] or w in _VERBS[Act.CHANGE] for w in arguments)
        return Act.OPERATE if changes else None
    if word in _NOT_VERBS:
        return None
    if word.isalpha() and word.endswith(_MAKING_SUFFIXES):
        return Act.CHANGE
    stems = [word.removeprefix(prefix) for prefix in _PREFIXES if word.startswith(prefix)]
    return next((act for act, verbs in _VERBS.items() for stem in stems if stem in verbs), None)


def base_form(word: str) -> str | None:
    """The verb behind a participle: `fix` for `fixed` and for `fixing`."""
    if not word.endswith(("ed", "ing")):
        return _IRREGULAR.get(word)
    stem = word.removesuffix("ed") if word.endswith("ed") else word.removesuffix("ing")
    return next((verb for verb in (stem, stem + "e", stem[:-1], stem[:-1] + "y") if act_of([verb])), None)
