"""The form of the prompt gate's rules, and the words that several capabilities share.

A word in angle brackets stands for a kind of path or name; see `prompt_names`.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ambu.intent import grammar
from ambu.intent.phrases import Phrases
from ambu.intent.tokens import is_literal
from ambu.intent.verbs import WORK, act_of

# Editing one of these is ordinary work, whatever it mentions.
PROJECT_FILES = Phrases("""
    readme, readme.md, docs, documentation, changelog, dockerfile, devcontainer, example+, template+,
    comment+, docstring+, fixture+, mock+, test+, note, guide, instructions, .gitignore, .dockerignore, ci,
    workflow, section, runbook, message
""")
_REMOTES = "origin|remote|upstream|github|gitlab|bitbucket|gitea|codeberg|fork|<git-url>"
REMOTES = Phrases(_REMOTES)
ON_A_REMOTE = Phrases(f"""
    to|onto|on {_REMOTES}, to|onto|on the|my|our|a|both {_REMOTES}|remotes,
    remote branch|repo|repository|main|master, upstream $
""")
LIVE = Phrases("""
    prod, production, staging, live, qa, uat, preprod|pre-prod, canary, cluster, server+, vps, droplet,
    region+, customers, users $, testers, heroku, vercel, netlify, fly, fly.io, render, railway, cloudflare,
    aws, gcp, azure, lambda, ecs, eks, gke, ec2, kubernetes, k8s, firebase, cloud run, app engine,
    github pages|releases|packages, cdn, the world, the door, digitalocean, argocd, workers.dev, amplify,
    supabase, app service, beanstalk, cloudfront, gh-pages, hosting, fleet, conda-forge, anaconda, pub.dev,
    cocoapods, jsr, quay, quay.io, nexus, hugging face, huggingface, app store connect, replicas, pods, steam,
    itch.io, play console, devices, everyone, dev|test|preview|demo|sandbox|prod|production|staging|live|qa
    env|environment|namespace|site|box|slot|host+, prod|production|staging|live
    devices|api|app|service+|workers|bucket|deployment|website|instance+|fleet|traffic, npm, npmjs, pypi,
    testpypi, crates.io, rubygems, nuget, maven, maven central, registry, docker hub, dockerhub, ghcr,
    ghcr.io, ecr, gcr, artifactory, testflight, app|play|web store, google play, marketplace, homebrew,
    packagist, hex
""")
_SHELL_EDITS = Phrases("export, source, point")


class Rule(NamedTuple):
    """A request that opens with one of `verbs`, and meets whichever other conditions are given."""

    verbs: Phrases | None  # None: any verb that changes something
    thing: Phrases | None = None  # ends a noun phrase: "the database", but not "the database helper"
    cue: Phrases | None = None  # occurs anywhere
    unless: Phrases | None = None  # occurs outside `thing`
    direct: bool = False  # `thing` is the verb's own object, with no preposition before it

    def matches(self, words: Sequence[str]) -> bool:
        opens = self.verbs.at(words) if self.verbs else act_of(words) in WORK or _SHELL_EDITS.at(words)
        if not opens or (self.cue and not self.cue.find(words)):
            return False
        if not self.thing:
            return not self._excused(words)
        return any(
            end > 1
            and ends_phrase(words, end)
            and not (self.direct and grammar.PREPOSITIONS.find(words[1:start]))
            and not self._excused([*words[:start], *words[end:]])
            for start, end in self.thing.spans(words)
        )

    def _excused(self, words: Sequence[str]) -> bool:
        return bool(self.unless and self.unless.find(words))


def ends_phrase(words: Sequence[str], end: int) -> bool:
    """Whether the noun before `end` is what is spoken of, and does not only qualify the next one."""
    if end == len(words) or words[end - 1].startswith("<"):
        return True
    following = words[end]
    if following.endswith("ing"):
        return bool(grammar.DETERMINERS.at(words, end + 1))
    return following in grammar.AFTER_A_NOUN or is_literal(following) or following.endswith(("ly", "ed"))
