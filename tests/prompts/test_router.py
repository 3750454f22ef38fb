import random

import pytest

from ambu.prompts.autonomy import AUTONOMY
from ambu.prompts.router import route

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
        "pls fxi teh login",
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
    assert (chosen.station, chosen.intent, chosen.unsure) == ("oracle", "fallback", True)
    assert "--agent fixer" in chosen.reason
    assert not route("Why is login broken?").unsure


@pytest.mark.parametrize(("prompt", "station"), EXAMPLES)
def test_how_a_prompt_is_saved_does_not_matter(prompt, station):
    saved = "\ufeff" + prompt.replace("\n", "\r\n").replace("'", "\u2019") + "  \r\n"
    assert route(saved).station == station


def test_no_pasted_block_grants_writes():
    rng = random.Random(3)
    for _ in range(50):
        block = "\n".join(rng.sample(STATIONS["fixer"] + STATIONS["coder"], 4))
        assert route(f"what does this mean?\n```\n{block}\n```").autonomy == "read_only"


def test_a_closing_ban_holds_whatever_came_before():
    rng = random.Random(4)
    words = " ".join(prompt for prompt, _ in EXAMPLES).split()
    for _ in range(300):
        salad = " ".join(rng.choices(words, k=rng.randrange(12)))
        assert route(f"{salad}\n\nDo not change anything.").autonomy == "read_only", salad
