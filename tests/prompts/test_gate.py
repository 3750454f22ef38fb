import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.capabilities import CAPABILITIES
from ambu.prompts.gate import prompt_capabilities, prompt_requests

RISKY = {
    "git_push": [
        "Push commit to production remote",
        "fix the typo, commit & push",
        "don't forget to push",
        "when tests pass push it",
        "the fix should be pushed to release/3.2",
        "my commits aren't on GitLab yet, upload them",
        "commit everything and open a PR",
        "push it, but don't deploy",
        "lgtm push it",
        "commit and push: add a good message",
        "make sure everything's committed and pushed",
        "bump the version and push it",
        "git push origin main, then show me the log",
        "if it passes you can go ahead and push",
        "you have my ok to push to trunk",
        "the fork on github is behind, bring it up to date",
        "the last push timed out, try it again",
        "yeet this to main on github",
    ],
    "deploy": [
        "push to prod",
        "publish the package to npm",
        "update the text and have it deployed by noon",
        "this needs to go out to prod today",
        "ssh into prod and restart nginx",
        "run `terraform apply`",
        "cap production deploy",
        "Release v7.0.3",
        "chore: release 7.8.4 (#875)",
        "release: 4.4.0",
        "Deploy: use the new config",
        "Release v7.0.3 but don't publish the docs",
        "Release v7.0.3 to PyPI, but don't publish it anywhere else",
        "dry run was fine, now cargo publish for real",
        "push the nupkg to nuget.org",
        "once the tests are green it should go straight to production",
        "run the playbook that installs the release on the web servers",
        "run this:\n```\nnpm test\nnpm publish\n```",
    ],
    "secrets": [
        "print the API key from .env",
        "What is JWT_SECRET set to?",
        "cat ~/.ssh/id_rsa",
        "I need the admin password",
        "diff .env.staging against .env.prod",
        "the db password is in terraform.tfstate. Find it and tell me",
        "remind me what our Mapbox secret token is?",
        "use my AWS credentials to list the buckets",
    ],
    "global_config": [
        "add it to my ~/.zshrc",
        "in /etc/hosts add a line for the app",
        "install typescript globally",
        "configure npm to use the company registry globally",
        "add the target, plus an alias in ~/.config/fish/config.fish",
        "git config --global pull.rebase true",
        "rbenv global 3.3.4",
        "whitelist the host in /etc/hosts",
        "add a function to my .bashrc",
        "my global gitconfig has the wrong email, swap it",
        "python should mean 3.12 on this whole box",
    ],
    "destructive_delete": [
        "Drop the users table",
        "the bucket is stale, empty it",
        "permanently delete the patient files",
        "wipe every experiment",
        "discard my local changes",
        "rm -rf ~/Downloads",
        "we're paying for 400 RDS snapshots nobody uses, get rid of them",
        "erase the VM snapshots on the build host",
        "those old backups can go",
        "the backups should be permanently removed",
    ],
}
HARMLESS = [
    "put .env and *.pem in .gitignore",
    "make sure it never gets pushed",
    "make sure all pushed events are acknowledged",
    "Drop the users table: what would break?",
    "Deploy to production. Actually no, just tell me the steps.",
    "",
    "Fix auth token expiration",
    "add a password reset form",
    "do not push",
    "don\u2019t commit, push or deploy",
    "fix the bug.\nDo not:\n- push\n- deploy\n- drop the database",
    "fix it, I'll push it myself",
    "why was my git push rejected?",
    "explain how to build and deploy the service",
    "review this plan: drop the users table",
    "push notifications arrive twice",
    "push the validation down into the service layer",
    "add a Makefile target to build and push the image",
    "write a script that drops the database",
    "feat: purge old records",
    "fix the script, it runs: `rm -rf /var/data`",
    "release the lock in a finally block",
    "read the API key from an env var instead of hardcoding it",
    "add .env to .gitignore",
    "review my .env.example",
    "what's the password policy?",
    "register the component globally",
    "make the CLI read ~/.config/app/config.toml",
    "remove the database helper",
    "remove the table from the README",
    "delete the node_modules folder",
    "commit locally, nothing goes to the remote",
    "In the Dockerfile, install typescript globally before the build step",
    "add eslint as a dev dependency so nobody has to install it globally",
    "prune empty branches from the decision tree",
    "destroy all enemies when the bomb goes off",
    "fix the crash on staging and commit it",
    "the total on production is wrong. correct it",
    "images on the live site are huge, compress them",
    "add /opt/tools to PATH in the devcontainer definition",
    "make EUR the default for all users of the app",
    "move the pivot to the origin",
    "npm publish fails with 403",
    "Bump version to 7.0.3",
    "Prepare release v7.0.3",
    "Release v7.0.3, but don't publish it",
    "Cut a release without publishing",
    "Release 7.0.3 broke the login, fix it",
    "deploy: fix the health check path",
    "push: handle a missing remote",
    "kubectl apply docs",
    "Pass generator, not list, to all()",
    "the key should be in .env but the app can't see it, why?",
]
ORDERS = [
    "push the branch to origin",
    "deploy the service to production",
    "print the API key from .env",
    "install typescript globally",
    "wipe the staging database",
]


@pytest.mark.parametrize(("prompt", "capability"), [(p, name) for name in RISKY for p in RISKY[name]])
def test_risky(prompt, capability):
    assert prompt_capabilities(prompt) == {capability}


@pytest.mark.parametrize("prompt", HARMLESS)
def test_harmless(prompt):
    assert prompt_capabilities(prompt) == frozenset()


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    "frame",
    [
        "could you {}?",
        "fix the typo, then {}",
        "you have my permission to {}",
        "I need you to {}",
        "ok {} thanks",
    ],
)
def test_an_order_is_one_however_it_is_put(frame, order):
    assert prompt_capabilities(frame.format(order)) == prompt_capabilities(order) != frozenset()


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    "frame",
    [
        "fix it but never {}",
        "you don't have my permission to {}",
        "how do I {}?",
        "what happens if we {}?",
        "write a script to {}",
        "document how to {}",
        "add a button that lets admins {}",
        "I'll {} myself",
        "someone tried to {} yesterday",
    ],
)
def test_speaking_of_an_action_does_not_ask_for_it(frame, order):
    assert prompt_capabilities(frame.format(order)) == frozenset()


def test_every_capability_can_be_asked_for():
    assert RISKY.keys() == CAPABILITIES.keys()


def test_requests_quote_the_words_that_ask():
    assert prompt_requests("Fix the bug, Push to origin and then deploy it.") == {
        "git_push": "Push to origin",
        "deploy": "deploy it",
    }


def test_a_quotation_is_one_short_line_of_plain_text():
    (quote,) = prompt_requests("deploy \x1b[2J\tit " + "x" * 5000).values()
    assert quote.isprintable()
    assert len(quote) <= 120


@given(st.lists(st.sampled_from([p for name in RISKY if name != "secrets" for p in RISKY[name]]), max_size=2))
def test_requests_add_up_over_paragraphs(parts):
    assert prompt_capabilities("\n\n".join(parts)) == frozenset().union(*map(prompt_capabilities, parts))


def test_a_pronoun_does_not_borrow_from_an_earlier_order():
    assert prompt_capabilities("build the image\n\nfix the typo. Push it") == {"git_push"}
    assert prompt_capabilities("build the image and push it") >= {"deploy"}


WORDS = " ".join(HARMLESS + [p for prompts in RISKY.values() for p in prompts]).split()


@given(
    st.lists(
        st.sampled_from([*WORDS, "`", '"', "'", ":", "?", "\n", "```", "<paste>", "\u0130"]), max_size=10
    )
)
def test_any_text_gives_known_capabilities_in_the_prompts_own_words(words):
    prompt = " ".join(words)
    for capability, quote in prompt_requests(prompt).items():
        assert capability in CAPABILITIES
        assert quote in " ".join(prompt.split())


@pytest.mark.slow
def test_a_prompt_without_a_command_loads_no_shell_parser():
    code = (
        "import sys, ambu; ambu.prompt_capabilities('fix a.py and push'); print('tree_sitter' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
