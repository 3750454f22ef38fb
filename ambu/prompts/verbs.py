"""The verbs that lead a request, by what they ask for, and how to tell them from the same words as nouns."""

from collections.abc import Sequence
from enum import Enum, auto

from ambu.prompts import grammar
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import is_literal
from ambu.prompts.topics import ARTEFACTS


class Act(Enum):
    TELL = auto()  # "explain"
    INSPECT = auto()  # "review"
    RUN = auto()  # "run"
    FIX = auto()  # "repair"
    STYLE = auto()  # "redesign"
    CHANGE = auto()  # "add"
    OPERATE = auto()  # "push", "deploy": it changes something other than the code


WORK = (Act.FIX, Act.STYLE, Act.CHANGE, Act.OPERATE)

# The longest phrase wins, and among equals the first table.
_VERBS = {
    Act.TELL: Phrases("""
        use case+|plain|simple, prepare for my|our|a|an, stress-test, explain, describe, tell, say, dm,
        push back $, push back if|on|where, show, list, outline, summarise|summarize, sum up, recap, clarify,
        teach, suggest, propose, recommend, advise, brainstorm, estimate, compare, contrast, rank, rate,
        grade, score, weigh, discuss, elaborate, enumerate, name, answer, report, remind, brief, guide, talk,
        walk, plan, think, consider, imagine, suppose, pretend, predict, guess, speculate, justify, argue,
        interpret, paraphrase, define what|the|for ... term|means, characterise|characterize,
        categorise|categorize, classify, prioritise|prioritize, quantify, elucidate, indicate, illustrate,
        demonstrate, detail, articulate, delineate, deconstruct, expound, narrate, cite, challenge, question,
        defend, debunk, refute, interrogate, contemplate, quiz, tally, chart, contest, demystify,
        theorise|theorize, hypothesise|hypothesize, itemise|itemize, visualise|visualize, eli5,
        wrap my|your head, let|allow me see|ask|look|read|a, compute how, point at the, expand point,
        fix worth, tldr, know, understand, learn, see, hear, wonder, decide, choose, pick, print, paste, echo,
        cat, display, reveal, dump, quote, give|show me|us, gimme, point, flag, highlight, call out, note,
        comment on, break down, break it|this|that down, spell out, scope, size up, map out,
        lay out ... options|steps|plan|tradeoffs|trade-offs|pros|how|what|why|risks, make sense,
        make the case, update|correct|fill|catch|bring|get|take|send|point|run|convince me|us, let me|us know,
        clear up why|what, translate ... plain|english $, translate ... plain english, shed, play, help me|us,
        come up with, draw, diagram, stop $, stop there|after|at|once|before, hold off|on, keep in mind,
        bear in mind, wait, ignore $, pin|nail|narrow|boil down, pin|nail it|this down, expand on|upon,
        set me|us, put yourself, put ... into words, break ... down step|for, break ... down $,
        track where|how|why|what, isolate|locate the ... cause, share your, uncover, discover,
        detect why|whether|any, infer what|why|how|whether, reconstruct, restate, recount, unravel, offer,
        revisit, catch any, sort out why|whether, ensure i|we havent|didnt, make sure i|we havent|didnt,
        skip|hold|forget the fix, stop editing|changing|fixing|modifying|writing files,
        implement|add|build|apply|do nothing,
        untangle|unpack|rephrase|parse|decompose|replay|condense ... for me,
        translate this|that|it ... for me, isolate|untangle|specify what|which ... would|is|introduced|caused,
        point out, break ... into steps, fix ideas|suggestions|options|available, sign off,
        break my|this argument, zero edits|changes, add up, write out, fix from,
        fix not needed|required|working, simplify this|that|it for me, stop editing|fixing $,
        make sure i|we understand, fix|change|edit|modify|touch|write nothing $,
        fix|change|edit|modify|touch|write nothing yet|in|at, make no|zero, paste ... here|chat|reply,
        establish whether|why|what|if, contextualise|contextualize, rationalise|rationalize why,
        synthesise|synthesize, memorise|memorize, recognise|recognize what|why|this, exemplify, qualify the,
        apologise|apologize, conceptualise|conceptualize, ask, localise|localize the fault|bug|problem,
        rehash the plan, set out, make heads|head, point the way, reverse engineer, reverse-engineer,
        stop guessing|and, tear|rip into, put a number,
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
        run, rerun|re-run, execute, invoke, call, try, do, take, send, get, pull, export, ssh, source,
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
        use, depend on, rely, allocate, fixup, prefer, employ, satisfy, adhere, conform,
        detect|infer|indicate ... when|instead|automatically, tolerate, prep, recurse, iterate, descend,
        consume, obey, disallow, predefine, comply, leverage, represent, increment, decrement, acknowledge,
        re-order, maintain, assign, emulate, mimic, appease, disambiguate, defend against,
        issue a|an|warning+, clarify|note ... docs|documentation|readme|docstring+|wording, error out,
        short circuit, hyphenate, quote ... variable+|path+|argument+|identifiers|strings|values|names,
        take ... out, pull ... out|into, pull in, export ... as|from|to, point ... at|to,
        have the|it|our|each|git|npm|pip|conda,
        get ... working|passing|green|building|compiling|running|starting|loading|going|fixed|done,
        get ... pass|work|compile|build|clean, do the same|it|that|so,
        do the|a|this ... refactor|rename|migration|upgrade|change|fix|cleanup,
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
# These only look like verbs, by a prefix or a suffix above.
_NOT_VERBS = Phrases("""
    otherwise, likewise, noise, promise, precise, concise, enterprise, exercise, surprise, size, wise,
    spotify, netlify, shopify, fastify, amplify, unit, unless, until, repro, regroup, relet, resort
""")
_OPENS_AN_OBJECT = Phrases("the, all, every, each, any, our, its")
_ONLY_ENGLISH = _OPENS_AN_OBJECT | Phrases("you, to, of, for, with, when, from, into")
_NO_THING = grammar.PREPOSITIONS | grammar.SUBORDINATORS | Phrases("me, us")
_ONLY_TALK = Phrases(
    "help, be, have, remember, recall, believe, notice, feel, love, half, almost, even, sorry, overall"
)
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
    if (parts := word.partition("-"))[2] in ("up", "around", "out"):  # "split-up", "work-around"
        return act_of([parts[0], parts[2]])
    return next((act for act, verbs in _VERBS.items() for stem in stems if stem in verbs), None)


def may_be_a_verb(words: Sequence[str]) -> bool:
    """Whether the first of several words could be an order's verb, going by its form alone."""
    if len(words) < 2 or is_literal(words[0]) or words[0] in grammar.AFTER_A_NOUN:
        return False
    return words[0].endswith("ss") or not words[0].endswith(("s", "ed", "ing", "ly"))


def takes_an_object(words: Sequence[str]) -> bool:
    """Whether an unknown verb acts on something: "*defang* the URLs", but not "*glance* at the diff"."""
    return len(words) > 1 and words[0] not in _ONLY_TALK and words[1] not in _NO_THING


def opens_with_an_unknown_verb(words: Sequence[str], said: Sequence[str]) -> bool:
    """Only a verb stands bare before an object: "*quiesce* the pool", "*construe* tabs as spaces"."""
    main = grammar.SUBORDINATORS.before(words)
    is_talk = not takes_an_object(main) or grammar.FINITE_VERBS.find(main)
    if not may_be_a_verb(main) or act_of(main) or is_talk or opens_with_a_noun(main):
        return False
    if main[1] in ("a", "an"):  # "Corrija a falha" has the same shape, in Portuguese.
        return bool(_ONLY_ENGLISH.find(said))
    gives_a_role = "as" in main[2:-1] and "a" not in main  # but not "memory usage as a function of time"
    return "you" in said[: -len(words)] or gives_a_role or "into" in main[2:] or main[1] in _OPENS_AN_OBJECT


def base_form(word: str) -> str | None:
    """The verb behind a participle: `fix` for `fixed` and for `fixing`."""
    if not word.endswith(("ed", "ing")):
        return _IRREGULAR.get(word)
    stem = word.removesuffix("ed") if word.endswith("ed") else word.removesuffix("ing")
    return next((verb for verb in (stem, stem + "e", stem[:-1], stem[:-1] + "y") if act_of([verb])), None)


_SYMPTOM_SETTING = Phrases("on, from, in, of, at, everywhere, again, during")
_DESCRIBES_AN_OBJECT = Phrases("failed, failing, broken, stuck, dropped, crashed, hung, wrong, blank, red")
_INFINITIVE = Phrases("to always|never|handle|fix|avoid|prevent|allow|remove|catch|ignore")
_NAMES_A_CONTROL = Phrases("add to, add|remove button|link|endpoint throws|crashes|fails|returns|hangs|broke")
_PREDICATE = Phrases("""
    broke, fails, caused, took, went, looks, looked, sounds, sounded, needs, passed, worked,
    command|step|script|job|task|button fails|hangs|crashes|segfaults|throws|exits
""")
_MISBEHAVES = Phrases("""
    isnt, doesnt, wont, gives, takes, makes, misses, stopped, keeps, fails, throws, stalls, eats, puts, hides,
    mangles, loses, hangs $, crashes on|when|with, greyed|grayed out, is blank|empty|broken|slow|missing
""")
_ADVERBS = Phrases("twice, itself, nothing, too, forever, only, no, every, randomly")
# With a verb before them these name a kind of writing: "upgrade guide", "refactor ideas".
_WRITINGS = Phrases("""
    guide+, notes, instructions, stats, blockers, docs, documentation, reference, tutorial+, idea+,
    suggestion+, option+, strategy+, plan, path, advice, tips, question+, review, proposal, estimate,
    best practice+, pros, risks, thoughts, history, semantics, walkthrough, behaviour|behavior, overview,
    candidates, opportunities
""")
_AUTHORING = Phrases("""
    add, write, create, generate, draft, update, fix, remove, delete, improve, rewrite, edit, implement, make,
    build, move, rename, translate, publish, deploy, document, support, expose, validate, sort, parse, change,
    set, split, correct, use
""")
# "Change of plan", "create no files", and other languages: "revise o código" asks for a review.
_NO_OBJECT = Phrases("""
    of, no, nothing, o, el, la, los, las, le, les, este, esta, esse, essa, ce, um, uma, une, todas
""")


def opens_with_a_noun(words: Sequence[str]) -> bool:
    """Whether a first word that could be a verb is not one, as in "build fails on main"."""
    first = words[0]
    if grammar.AUXILIARIES.at(words, 2) and words[1] in grammar.NOUN_LIKE:  # "dry run was fine"
        return True
    if _NO_OBJECT.at(words, 1) and first not in ("dispose", "make", "replace"):
        return True
    if len(words) == 1 or words[1] == "please":  # "link please"
        return first in grammar.NOUN_LIKE and act_of(words) is Act.CHANGE and first not in _AUTHORING
    subject = grammar.SUBORDINATORS.before(grammar.DETERMINERS.before(_INFINITIVE.before(words[1:])))
    if _names_a_writing(words, subject) or _reports_a_symptom(words, subject):
        return True
    if first in grammar.SELDOM_VERBS and _SYMPTOM_SETTING.find(subject[1:]):
        return not (words[1] in grammar.PREPOSITIONS or is_literal(words[1]))
    if first in grammar.NOUN_LIKE or first in PROGRAMS:
        if len(subject) > 1 and subject[0] in _DESCRIBES_AN_OBJECT and subject[1] not in grammar.AFTER_A_NOUN:
            subject = subject[1:]  # "retry failed uploads"
        compound = range(2, len(grammar.PREPOSITIONS.before(subject)) + 1)
        return bool(grammar.FINITE_VERBS.find(subject)) or any(_is_finite(words, at) for at in compound)
    if first in ("add", "remove") and (grammar.AUXILIARIES.find(subject) or _NAMES_A_CONTROL.at(words)):
        return True
    return bool(grammar.AUXILIARIES.at(subject) or (first != "fix" and _PREDICATE.at(subject)))


def _reports_a_symptom(words: Sequence[str], subject: Sequence[str]) -> bool:
    """A feature may be named after any verb: "convert to PDF *mangles* accents"."""
    return (
        act_of(words) is not Act.FIX
        and words[0] not in ("make", "ensure")
        and bool(_MISBEHAVES.find(subject))
    )


def _names_a_writing(words: Sequence[str], subject: Sequence[str]) -> bool:
    is_a_noun_too = (
        words[0] in grammar.NOUN_LIKE or words[0] in PROGRAMS or words[0] in ("refactor", "migrate")
    )
    if not is_a_noun_too or act_of(words) not in WORK or words[0] in _AUTHORING or not subject:
        return False
    compound = grammar.PREPOSITIONS.before(subject)
    if _WRITINGS.at(compound[-1:]):
        return not any(word in ("to", "into", "with") for word in words[len(compound) + 1 :][:1])
    return words[0] in grammar.NOUN_LIKE and words[-1] == "docs" and "in" not in words


def _is_finite(words: Sequence[str], at: int) -> bool:
    """Whether a word agrees with the noun before it as only a verb does: "save dialog *opens* twice"."""
    word, plural_subject = words[at], words[at - 1].endswith("s")
    following = words[at + 1] if at + 1 < len(words) else ""
    has_object = following in ("a", "an", "the", "my", "our") or following in _ADVERBS
    if plural_subject:
        return has_object and bool(act_of([word]))
    if word.endswith("ed"):
        return following in ("", "on", "after", "again", "since") and word != "needed"
    stem = word.removesuffix("s")
    is_only_a_verb = bool(act_of([stem])) and stem not in grammar.NOUN_LIKE and stem not in ARTEFACTS
    goes_on = bool(following) and following not in grammar.AFTER_A_NOUN
    return stem != word and (has_object or (is_only_a_verb and goes_on))
