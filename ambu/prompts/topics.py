"""What a request is about: the nouns and adjectives that settle a station when its verb does not."""

from ambu.prompts.phrases import Phrases

FAULTS = Phrases("""
    bug+, crash+, crashing, broken, broke, breaks, failing, fails, failed, failure+, regression, flaky,
    flakiness, leak+, leaking, deadlock+, race, hang+, segfault+, panic+, errors, warnings, typo+, wrong,
    incorrect, off-by-one, pass $, passing, green, compile+, compiling, work|working|building|build again,
    working $, work $, is|are|went red, doesnt, isnt, wont, cant, arent, throws, exception, traceback,
    issue, problem, vulnerability+, stop+, 500+, <paste>, go away
""")
REMEDIES = Phrases("""
    get, make, remove, eliminate, kill, silence, clear, clean, handle, guard, close, ensure, apply, do,
    revert, keep, release, catch, avoid, return, add ... check|guard
""")
A_FIX = Phrases("a|the|your ... fix|patch|hotfix|workaround|bugfix")
ARTEFACTS = Phrases("""
    flag+, option+, endpoint+, route+, script+, test+, command+, subcommand+, function+, method+, class+,
    module+, helper+, feature+, migration+, hook+, page+, form+, button+, field+, column+, setting+, job+,
    handler+, wrapper, component+, middleware, support, dockerfile, makefile, workflow+, cli, api, parser,
    tool, validation, logging, pagination, caching, retry+, way, ability, fixture+, decorator, client,
    service, adapter, docstring+, readme, feed, export, importer, exporter, filter+, toggle, webhook+, cache,
    queue, worker, cron, table, index, model, view, screen, integration, plugin, mode, limit, limiting,
    specs, timeout+, login, auth, notification+, search, types, linter, bar, target, dashboard,
    entry, config, template, benchmark, metric+, alert+
""")
SPECIFIED = Phrases("a|an ... that|which, a|an new")
STYLING = Phrases("""
    layout+, responsive, styling, restyling, typography, type scale|ramp, moodboard, font+, typeface+, color+,
    colour+, color|colour scheme, palette, contrast, spacing, padding, margin+, alignment, gradient+, shadow+,
    border+, rounded, corners, visual, visual identity, visually, wireframe+, mockup+, look and feel,
    facelift, the look|feel|appearance of, better|new|fresh|cleaner look, nicer, rest of the ui, sleek,
    cramped, cluttered, clutter, prominent, bolder, on mobile|phones|tablets|desktop, on a phone|tablet,
    for phones|tablets, small|narrow|wide screens, above the fold, stand out, breathing room, line height,
    tap|touch targets, more|less space between|around, few pixels, flexbox, css grid, with css,
    button|text|heading styles, feel+ more|less, warmer, look+ more|less|better|good, more whitespace, serif,
    divider+, focus ring, it pop, the|our brand, off-white, the look|feel|appearance $, on the eye+, zebra
""")
LOOKS = STYLING | Phrases("""
    css, scss, tailwind, flex, ui, ux, styles, stylesheet+, style guide, illustration+,
    colorblind|colourblind, aligned, animation+, hover, icon+, iconography, visuals, dark|light mode|theme,
    theme, prettier $, pretty $, nicely, modern, polished, dated, ugly, breakpoints, mobile-friendly,
    empty|loading state+, hero, usability, aesthetic+, branding, sticky, design system|tokens|language,
    redesign
""")
PLACEMENT = Phrases("""
    to|at|on the top|bottom|left|right|middle|centre|center, viewport, above, below, evenly, side by side,
    while|when scrolling, line up, same height|width|size, a bit|little, emphasise|emphasize, tighten,
    shrink, widen, modernise|modernize, blue, teal, grey|gray, purple, orange, left|right sidebar
""")
BUILDING = Phrases("add, build, create, implement, write, generate, support, develop, introduce, draft")
BEHAVIOUR = Phrases("""
    store, save, persist, load, cache, parse, validate, rename, extract, import, export, upgrade, install,
    migrate, document, refactor, test, let, allow, compute, calculate, expose, return, pass, read, field+,
    column, component+, file+, toggle, picker, option+, flag, preference+, if, unless, hardcoded|hard-coded,
    constant+, enum, commit, deploy, publish, library, enable, disable, skip, strip, preload, old, newest
""")
SCREEN_PARTS = Phrases("""
    navbar, nav, navigation, sidebar, header, footer, button+, card+, modal+, dialog+, toast+, banner, menu+,
    dropdown+, tooltip+, popup+, popover+, drawer+, page+, screen+, portal, dashboard, form+, widget+, tab+,
    gallery, logo, heading+, landing, homepage, onboarding, panel+, badge+, avatar+, spinner, carousel, grid,
    site, text, link+, table, chart+, box, inputs, toolbar, chip+, tile+, hud, viewer, blocks
""")
APPEARANCE = PLACEMENT | Phrases("""
    look+, feel+, red, blue, green, grey|gray, black, white, bigger, smaller, larger, wider, narrower, taller,
    bold, darker, lighter, cleaner, stack, align, centered|centred, sit, arrange, arranged, pop, fit,
    whitespace, design, polish, accessible, intuitive, friendlier, attractive, appealing, inviting,
    consistent, readable, scan, style, busy, easier to read|use|scan, personality, premium, legible
""")
MACHINERY = Phrases("""
    parser, minifier, converter, compiler, loader, config, function, test+, api, endpoint, schema, database,
    cli, log+, terminal, build, bundle, dependency+, package, memory, struct, directory, folder, module+,
    class, variable+, code, query, script, unused, prop+, setting+, configurable, algorithm, architecture,
    src, project, repo, exception+, service, backend, bug+, lint, output, byte+, calculation+, shadow dom,
    gradient clipping|accumulation
""")
RESTYLING = Phrases("""
    make, give, improve, polish, tweak, adjust, change, increase, decrease, reduce, tighten, loosen, align,
    clean, tidy, modernise|modernize, revamp, refresh, rework, overhaul, redo, use, round, soften, widen,
    shrink, rearrange, create ... wireframe+|mockup+|palette|design,
    add ... padding|margin|spacing|shadow+|whitespace|hover|room
""")
SKETCHING = Phrases("design, wireframe, mock up, mockup|mock-up, sketch, rethink, reimagine")
SOURCES = Phrases("""
    docs, doc $, doc for|on|page, documentation, documented, reference, references for|on, manual, man page,
    datasheet+, whitepaper, handbook, wiki, errata, rfc+, pep, spec, specification, standard say+|that,
    cppreference, hexdocs, release notes, changelog, tutorial+, guide+, guidance, article+, blog, paper+, mdn,
    stack overflow, stackoverflow, official, online, the web, internet,
    upstream ... guide|issue|repo|example+, advisory+, cve+, latest|newest|current ... version|release|lts,
    whats new, a|any|good|which|what|best|maintained|some ... library+|crate+|gem+|lib+,
    a|good|maintained|npm ... package+ for|that|to, prior art, alternatives to, resources on|for|about,
    best practice+, example+ of ... using|use|usage, find ... example+|sample+ of|for|on, cheat sheet,
    deprecated in, breaking changes in|between, links to, reading
""")
LOOKING_UP = Phrases("""
    look up, look it|this|that up, lookup, research, google, read up, search online, link me
""")
JUDGING = Phrases("""
    review, audit, critique, proofread, assess, evaluate, inspect, analyse|analyze, examine, debug, diagnose,
    investigate, trace, why
""")
OURS = Phrases("our|my docs|documentation|changelog|spec|guide, in this|our|the repo|codebase|code")
