"""What a request is about: the nouns and adjectives that settle a station when its verb does not."""

from ambu.intent.phrases import Phrases

FAULTS = Phrases("""
    bug+, crash+, crashing, broken, broke, breaks, failing, fails, failed, failure+, regression, flaky,
    flakiness, leak+, leaking, deadlock+, race, hang+, segfault+, panic+, errors, warnings, typo+, wrong,
    incorrect, off-by-one, pass $, passing, green, compile+, compiling, work|working|building|build again,
    working $, work $, is|are|went red, doesnt, isnt, wont, cant, arent, throws, exception, leaks, traceback,
    issue, problem, vulnerability+, stop+, 500+, <paste>, go away
""")
REMEDIES = Phrases("""
    get, make, remove, eliminate, kill, silence, clear, clean, handle, guard, close, ensure, apply, do,
    revert, keep, release, catch, avoid, return, add ... check|guard
""")
A_FIX = Phrases("a|the|your ... fix|patch|hotfix|workaround|bugfix")
# Things that are delivered in the answer, not in the workspace.
ANSWERS = Phrases("""
    judgement|judgment, verdict, ranking, primer, recap, briefing, hint+, summary, overview, explanation,
    list, plan, proposal, review, analysis, assessment, audit, critique, opinion+, feedback, advice, thoughts,
    idea+, suggestion+, recommendation+, option+ for, estimate, comparison, breakdown, rundown, walkthrough,
    tour, diagnosis, report, write-up|writeup, answer+, understanding, insight+, guess, case, strategy,
    approach, roadmap, outline, description, pros, example+, sense, picture, inventory, checklist, help, eyes,
    take, hypothesis, theory, reply, timeline, postmortem, tldr, look, check, diagram, findings, message
""")
PARTS_OF_AN_ANSWER = ANSWERS | Phrases("""
    question+, note+, link+, source+, reference+, citation+, snippet+, point+, highlights, errors, numbers,
    score+, rating+, severity, caveats, risks, results, steps
""")
# Whatever the verb, these leave the workspace as it is.
LEAVES_NO_TRACE = Phrases("""
    paste|drop|put|post|write|dump|copy ... here $,
    put|turn|convert ... in|into plain|simple english|words|terms|language,
    my understanding|confusion|thinking|reasoning|mental, put ... on how|why|whether, youd change|fix|do,
    sort|group|order the|your findings, keep|leave ... as it|they|is,
    keep|leave ... unchanged|untouched|intact|alone, in principle,
    your attention|judgement|judgment|mind|eyes|head|review|answer|explanation|estimate|analysis|findings,
    shorten|simplify|expand|continue|redo|finish that|the answer|explanation|analysis $, yourself to,
    break ... down line|step|for, line by line $, mentally, in pseudocode,
    link to ... docs|documentation|spec $
""")
# Beside a question these say how to answer it: "review the diff, and keep it short".
MANNER = Phrases("""
    keep, skip, ignore, include, exclude, omit, avoid, stick to, start, cover, mention, group, sort, order,
    mark, label, number, format ... as, put ... table|list|first|order, limit, restrict, use, go, work,
    return, provide, give, break, make it|this short|brief|quick|simple|concise, finish with,
    add ... line numbers, write it|them up, stop, wrap up, make sure ... mention|cover|include|explain,
    separate, prioritise|prioritize, simplify it $, continue, be, spell
""")
FIGURATIVE = Phrases("cut, kill, bring, set aside, put, save, filter, tear, lay, throw, take, lose, leave")
COMPOSING = Phrases("""
    produce, prepare, compile, compose, assemble, craft, write, create, make, build, generate, draft,
    put together, provide, give, develop, do, start, show, get, print
""")
HANDING_OVER = COMPOSING | Phrases("add, attach, pull, drop, put, throw, extract")
DOCUMENTS = Phrases("readme, changelog, docs, file, wiki, markdown, repo")
ARTEFACTS = Phrases("""
    flag+, option+, endpoint+, route+, script+, test+, command+, subcommand+, function+, method+, class+,
    module+, helper+, feature+, migration+, hook+, page+, form+, button+, field+, column+, setting+, job+,
    handler+, wrapper, component+, middleware, support, dockerfile, makefile, workflow+, cli, api, parser,
    tool, validation, logging, pagination, caching, retry+, way, ability, fixture+, decorator, client,
    service, adapter, docstring+, readme, feed, export, importer, exporter, filter+, toggle, webhook+, cache,
    queue, worker, cron, table, index, model, view, screen, integration, plugin, mode, limit, limiting,
    specs, timeout+, login, auth, notification+, search, types, linter
""")
COUNSEL = Phrases("""
    your, help understanding|deciding|figuring|debugging|choosing, mental model, judgement|judgment call
""")
SPECIFIED = Phrases("a|an ... that|which, a|an new")
LOOKS = Phrases("""
    css, scss, tailwind, flexbox, flex, layout+, responsive, ui, ux, styling, styles, stylesheet+, restyling,
    typography, type scale|ramp, style guide, moodboard, illustration+, font+, typeface+, color+, colour+,
    colorblind|colourblind, palette, contrast, spacing, padding, margin+, alignment, aligned, gradient+,
    shadow+, border+, rounded, corners, animation+, hover, icon+, iconography, visual, visually, visuals,
    wireframe+, mockup+, dark|light mode|theme, theme, look and feel, the look|feel|appearance of,
    better|new|fresh|cleaner look, prettier $, pretty $, nicer, nicely, modern, sleek, polished, dated, ugly,
    cramped, cluttered, prominent, bolder, breakpoints, on mobile|phones|tablets, mobile-friendly,
    small|narrow screens, empty|loading state+, hero, usability, aesthetic+, branding, sticky,
    design system|tokens|language, above the fold, stand out, breathing room, redesign
""")
ASKS_FOR_TASTE = Phrases("how should|could|would, suggest, propose, what should|would")
SCREEN_PARTS = Phrases("""
    navbar, nav, navigation, sidebar, header, footer, button+, card+, modal+, dialog+, toast+, banner, menu+,
    dropdown+, tooltip+, popup+, popover+, drawer+, page+, screen+, portal, dashboard, form+, widget+, tab+,
    gallery, logo, heading+, landing, homepage, onboarding, panel+, badge+, avatar+, spinner, carousel, grid,
    site, text, link+, table, chart+, box, inputs
""")
APPEARANCE = Phrases("""
    look+, feel+, red, blue, green, grey|gray, black, white, bigger, smaller, larger, wider, narrower, taller,
    bold, darker, lighter, cleaner, stack, align, centered|centred, sit, arrange, arranged, pop, fit,
    whitespace, design, polish, accessible, intuitive, friendlier, attractive, appealing, inviting,
    consistent, readable, scan, style
""")
MACHINERY = Phrases("""
    parser, minifier, converter, compiler, loader, config, function, test+, api, endpoint, schema, database,
    cli, log+, terminal, build, bundle, dependency+, package, memory, struct, directory, folder, module+,
    class, variable+, code, query, script, unused, prop+, setting+, configurable, algorithm, architecture,
    service, backend, bug+, lint, output
""")
RESTYLING = Phrases("""
    make, give, improve, polish, tweak, adjust, change, increase, decrease, reduce, tighten, loosen, align,
    clean, tidy, modernise|modernize, revamp, refresh, rework, overhaul, redo, use, round, soften, widen,
    shrink, rearrange, create ... wireframe+|mockup+|palette|design,
    add ... padding|margin|spacing|shadow+|whitespace|hover|room
""")
SOURCES = Phrases("""
    docs, doc, documentation, documented, reference, manual, man page, datasheet+, whitepaper, handbook, wiki,
    errata, rfc+, pep, spec, specification, standard say+, release notes, changelog, tutorial+, guide+,
    guidance, article+, blog, paper+, mdn, stack overflow, stackoverflow, official, online, the web, internet,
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
    investigate, why
""")
OURS = Phrases("our|my docs|documentation|changelog|spec|guide, in this|our|the repo|codebase|code")
