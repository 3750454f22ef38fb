import logging

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.prompts.router import AUTONOMY, route

STATIONS = {
    "oracle": [
        "Migrate to Postgres: what would it involve?",
        "Add SSO - give me an estimate",
        "Fix flaky tests: tell me how you'd approach it",
        "Fix race in worker pool: summarise this PR",
        "Upgrade to Vue 3, but only tell me the steps",
        "Fix the leak. Scratch that, just find it.",
        "make this thread safe. How would you go about it?",
        "Rewrite the importer? I'm not sure. Give me your view.",
        "extract the key points from the incident thread",
        "warn me about anything risky in this migration",
        "condense this log into the three things that matter",
        "load the README and summarise it",
        "continue the review",
        "Convert to PDF mangles accents",
        "Split the module or inline it: which is easier to test?",
        "worker 3 (exit) timed out\n\nwhat does this mean?",
        "Review database migrations for lock risks",
        "",
        "login is broken",
        "how would you fix the slow query?",
        "fix or rewrite?",
        "would you fix this or leave it?",
        "explain how to build and deploy the service",
        "explain how to\ndeploy the service",
        "Explain what `fix it` and fix_user() do",
        'the TODO says "remove this hack", is that still true?',
        "why?\nTraceback (most recent call last):\n  fix the config\nValueError: update your settings",
        "update fails on the second run",
        "add to cart is broken",
        "empty response from /api/users",
        "update me on the migration",
        "write a summary of the scheduler",
        "I need a review that covers security",
        "I need to migrate to postgres. what's the best way?",
        "review this plan:\n- add a cache\n- remove the index",
        "- add retries\n- add caching\nwhat do you think?",
        "review the create and update handlers",
        "Review the diff. Include line numbers and sort by severity.",
        "find the bug, I'll fix it",
        "git push origin main\nerror: failed to push some refs\nwhy?",
        "the prefix and the suffix",
        "save dialog opens twice",
        "deploy logs show a 502",
        "refactor ideas for the billing module",
        "import order matters here?",
        "replace redis with memcached - pros and cons",
        "cut the fluff and explain the diff",
        "review the schema and draft some questions for the author",
        "update your review now that I've pushed",
        "keep the code as it is, I only want a diagnosis",
        "I need the auth token, grab it and paste it here",
        "push back if you think this is a bad idea",
    ],
    "fixer": [
        "Fix the login bug. Just give me a short summary at the end.",
        "fix the flaky test, any idea why it started?",
        "Fix the broken auth login logic",
        "could you please sort out the crash?",
        "would you mind fixing the flaky test",
        "fix it but don't touch the tests",
        "fix the bug. Don't change anything else",
        "The button does not update the record. Fix it.",
        "fix the bug where users can't change anything",
        "the API is frozen, don't touch it. fix the client",
        "find out why we drop rows and fix it",
        "the tests are failing fix them",
        "error: cannot find module foo, fix it",
        "the export job needs fixing",
        "get CI green again",
        "I need the type errors gone",
        "fix(sync): don't overwrite newer edits",
        "pls fix the login",
    ],
    "coder": [
        "add a health endpoint, ok?",
        "add a --since flag, should accept ISO dates",
        "Improve the help text: describe each flag",
        "docs: explain the retry settings",
        "extract the helper and tell me what you changed",
        "convert this file to TypeScript for me",
        "warn us when the disk is nearly full",
        "new endpoint: POST /loans/renew",
        "write the migration but don't run it",
        "add a color field to the Tag model",
        "disable the button on mobile",
        "Implement Stripe webhook billing endpoint",
        "Build the API for product reviews",
        "feat(api)!: cursor pagination",
        "in utils.py rename foo to bar",
        "I need a flag that limits the output",
        "write an overview in docs/ARCHITECTURE.md",
        "write a test that shows the bug but don't fix it",
        "update the README only, no code changes",
        "make the field read-only",
        "retry failed uploads three times",
        "dockerize the app",
        "migrate docs to mkdocs",
        "paginate the list and tell me what changed",
        "could you queue check-ins in SQLite",
        "see what allocates every frame and get rid of it",
        "don't edit anything outside ingest/ while you add the parquet reader",
        "look up the new API and migrate our tracing to it",
        "Push commit to production remote",
    ],
    "designer": [
        "push the footer to the bottom of the viewport",
        "swap the serif for a sans",
        "add a subtle gradient to the hero",
        "clean up the spacing in the settings dialog",
        "Make navbar responsive with CSS layout",
        "wireframe a settings page",
        "polish the look of the popup",
        "make the delete button red",
        "Which font would suit the site?",
    ],
    "librarian": [
        "quote the part of the WebAuthn standard that covers attestation",
        "extract the rate limits from the GitHub API docs",
        "Upgrade Spring Boot: find the migration guide",
        "Find documentation for Upstash Redis",
        "look up the signature of asyncio.wait_for",
        "upgrade guide for Vue 3 please",
        "Argo Rollouts canary docs, link please",
        "which RFC defines Retry-After?",
        "is there a library for parsing cron expressions",
    ],
}
EXAMPLES = [(prompt, station) for station, prompts in STATIONS.items() for prompt in prompts]
INDIRECT_REQUESTS = [
    "Ability to sort by size",
    "The getter should not raise KeyError",
    "Update parser to handle encoding errors",
    "Feature request: dark mode",
    "Memory keeps growing, we should understand why and fix it",
    "We should verify addresses when users sign up",
    "Would be handy to have a dark theme option",
    "I wonder if you might support YAML too",
    "we need to support Python 3.13",
    "We need to show the price on the product card",
    "we need to use UTC everywhere",
    "We need to have a way to export logs",
    "we need to be able to filter by date",
    "To support tabs we need to rewrite the lexer",
    "The cache grows forever so we need to cap it",
    "Recognise tabs as separators",
    "Construe tabs as separators when the dialect is excel",
    "Quiesce the pool before shutdown",
    "Tolerate trailing commas",
    "Change the font colour in theme.css",
    "In index.html, make the header bigger and centre it",
    "Create the folders, but write no code yet",
    "Create the folders, but don't write any code yet",
    "Scaffold the modules but don't implement anything yet",
    "Set up the project structure. No code yet.",
    "It would be nice if the CLI had tab completion",
    "Would it be possible to add a --quiet flag?",
    "I wish the exporter kept the column order",
    "I'd love to see a progress bar",
    "A --json flag would be handy",
    "The parser should accept tabs",
    "I want the export to skip blank rows",
    "Consider adding TOML support",
    "Would you be so kind as to rename the module?",
    "I'd be grateful if you could add a timeout",
    "it would be great if you could add retries",
    "Don't crash on empty input",
    "@bot add a flag",
    "could you defang the URLs in the report",
    "I think we should drop Python 3.8",
    "It would be nice to be able to sort by size",
    "Would you consider supporting TOML?",
    "Any chance of supporting tabs?",
    "[Fix] comma parsing",
    "fix(dates) do not accept month 13",
]
LOOKALIKES = [
    "It would be nice to be sure that the lock is safe",
    "It would be good to have some clarity on the retry policy",
    "It would be great to have a second pair of eyes on the migration",
    "Would be good to chat about the architecture",
    "It would be great if there was an explanation for this",
    "we need to be sure the backup is complete",
    "Could we be leaking file handles here?",
    "Could we have a race here?",
    "The bug must be in the parser",
    "The total should be 12 and I get 13",
    "This shouldn't happen",
    "Login should work, it fails with a 500",
    "Something must have changed in the last release",
    "Never mind",
    "Use plain English",
    "Detect duplicated code",
    "Consider the tradeoffs of sharding",
    "can you spot anything odd",
    "Tests fail: bind: address already in use",
    "It would be nice to know why it fails",
    "Would be helpful to have an overview of the scheduler",
    "It would be great if you could explain the cache",
    "it would be good to get a second opinion on this",
    "It would be nice if this could be explained",
    "It would be great if someone could review the diff",
    "I wish I knew why it hangs",
    "I wonder if you could tell me where the config is read",
    "I wonder if we should switch to Postgres",
    "I wonder whether the cache is the cause",
    "we need to understand why it's slow",
    "we need to find out who calls this",
    "We need to talk about the schema",
    "we need to see the logs",
    "We need to have a look at the parser",
    "we need to decide between redis and memcached",
    "Would it be better to add a cache?",
    "Would it be possible to add a cache? What would it take?",
    "Is it possible to add a cache?",
    "The cache should expire but it never does",
    "This should work",
    "Your review should cover security",
    "A summary would be helpful",
    "Don't touch the tests",
    "Don't delete the backups",
    "don't know why it fails",
    "Never seen this error before",
    "Don't change anything",
    "Corrija a falha no login",
    "Atualize todas as rotas",
    "Behebe den Fehler an der API",
    "Garbage characters in the output",
    "Half the tests fail",
    "Yesterday the importer choked",
    "Login is broken",
    "Memory usage as a function of time",
    "I think the cache is stale",
    "I think it drops rows",
    "Use the profiler to find the hot spot",
    "use simple words and explain the cache",
    "Consider the case of an empty list",
    "Design a settings page like the one in mock.png",
    "Review the colours in theme.css",
    "Implement login, but don't write any code yet",
    "Elucidate the auth flow",
    "Always crashes on startup",
    "Detect any security problems in this module",
    "It would be useful to list the callers of parse",
    "Access denied on upload",
    "Use case for the adapter pattern",
    "[Question] update strategy for the cache",
    "could you help with the flaky suite",
    "Could you be more specific",
    "Precision loss in the total",
    "Disconnect after ten minutes",
    "Revise o código",
]
TOTAL_BANS = [
    "Upgrade to Angular 18 and list the steps, but don't perform any of them",
    "convert to TypeScript, estimate only",
    "Refactor the parser (just a plan for now)",
    "Do not fix this, just review why it broke",
    "Don\u2019t fix it yet. What\u2019s the cause?",
    "fix the crash - actually, don't change anything",
    "write a patch but don't apply it",
    "read-only: make the tests pass",
    "rewrite the loop in your reply",
    "rewrite this query in the chat only",
    "repair the parser without editing any files",
]


@pytest.mark.parametrize(("prompt", "station"), EXAMPLES)
def test_station(prompt, station):
    chosen = route(prompt)
    assert (chosen.station, chosen.autonomy) == (station, AUTONOMY[station])
    assert not chosen.write_negated


@pytest.mark.parametrize("prompt", INDIRECT_REQUESTS + LOOKALIKES)
def test_a_change_may_be_asked_for_without_a_plain_order(prompt):
    assert (route(prompt).autonomy == "workspace_write") == (prompt in INDIRECT_REQUESTS)


@pytest.mark.parametrize("prompt", TOTAL_BANS)
def test_a_total_ban_removes_writes(prompt):
    chosen = route(prompt)
    assert (chosen.autonomy, chosen.write_negated) == ("read_only", True)
    assert "forbids changes" in chosen.reason


def test_the_choice_is_explained():
    chosen = route("Please repair the parser")
    assert (chosen.intent, chosen.matched_keywords) == ("fix", ("repair",))
    assert chosen.reason == "The prompt asks for a repair (repair), so it goes to the fixer."


@pytest.mark.parametrize("prompt", ["hmm, the numbers", "Login is broken", "Corrige el fallo", "修复登录"])
def test_doubt_comes_with_a_hint(prompt):
    chosen = route(prompt)
    assert (chosen.station, chosen.intent) == ("oracle", "fallback")
    assert "--agent fixer" in chosen.reason
    assert route("Why is login broken?").intent == "review"


@pytest.mark.parametrize(("prompt", "station"), EXAMPLES)
def test_how_a_prompt_is_saved_does_not_matter(prompt, station):
    saved = "\ufeff" + prompt.replace("\n", "\r\n").replace("'", "\u2019") + "  \r\n"
    assert route(saved).station == station


def test_the_log_says_how_each_clause_was_read(caplog):
    with caplog.at_level(logging.DEBUG, "ambu"):
        route("Login is broken. Fix it.")
    assert caplog.messages == [
        "'Login is broken' is read as a statement that changes nothing.",
        "'Fix it' is read as a request that asks for a change.",
    ]


@given(st.lists(st.sampled_from(STATIONS["fixer"] + STATIONS["coder"] + INDIRECT_REQUESTS), max_size=4))
def test_no_pasted_block_grants_writes(lines):
    block = "\n".join(lines)
    assert route(f"what does this mean?\n```\n{block}\n```").autonomy == "read_only"


@given(st.lists(st.sampled_from(" ".join([*dict(EXAMPLES), *INDIRECT_REQUESTS]).split()), max_size=12))
def test_a_closing_ban_holds_whatever_came_before(words):
    assert route(f"{' '.join(words)}\n\nDo not change anything.").autonomy == "read_only"
