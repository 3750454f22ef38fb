"""One way of asking for a risky action, and the words that several capabilities share.

A word in angle brackets, such as `<dotfile>`, stands for a kind of path or name; see `nouns.with_kinds`.
"""

from typing import NamedTuple

from ambu.prompts.gate.code_talk import Code
from ambu.prompts.gate.nouns import nouns_in, with_object
from ambu.prompts.gate.orders import Aim, Order
from ambu.prompts.phrases import Phrases, either

_FORGES = either("remote+ github gh gitlab bitbucket gitea forgejo codeberg gerrit fork <git-url>")
REMOTES = f"origin|upstream|{_FORGES}"
ON_A_REMOTE = Phrases(f"""
    to|onto|on|over {REMOTES}, to|onto|on|over the|my|our|a|both|all|her|his ... {_FORGES},
    remote ... branch+|tag+|repo|repository|main|master|history|copy|one+, upstream repo|repository|branch,
    upstream $, the remote, <git-url>, azure devops|repos, git server|host, sourcehut, sr.ht
""")
STAGES = either("prod production staging live qa uat preprod pre-prod canary")
REGISTRIES = Phrases("""
    npm, npmjs, pypi, testpypi, crates, rubygems, nuget, maven, central, sonatype, packagist, hex, hackage,
    cran, cpan, pub, cocoapods, jsr, conda-forge, anaconda, homebrew, aur, ppa, flathub, f-droid, registry,
    hub, dockerhub, ghcr, ecr, gcr, acr, quay, harbor, artifactory, nexus, hugging face, huggingface,
    testflight, github releases|packages, app|play|web|snap|microsoft|asset store, the store+, google play,
    play console, marketplace, steam, itch, wordpress, app review|distribution, package index|feed,
    plugin directory, beta|internal|stable|alpha track|channel, open vsx, zenodo
""")


class Wording(NamedTuple):
    """Matches a request that meets every condition given and shows no sign of being about code."""

    verbs: Phrases | None = None  # opens the request
    object: Phrases | None = None  # is the verb's own object
    thing: Phrases | None = None  # is that or any other: "the database", but not "the database helper"
    cue: Phrases | None = None  # occurs in the clause
    remark: Phrases | None = None  # occurs in the clause or a statement near it
    unless: Phrases | None = None  # occurs, where `^` is the start and `@` is `thing`
    unless_object: Phrases | None = None  # the same, within the verb and its own object
    aim: Aim = Aim.CHANGE | Aim.READ
    despite: Code = Code.NONE  # the signs of code that do not excuse it

    def matches(self, order: Order) -> bool:
        if order.aim not in self.aim or order.code not in self.despite:
            return False
        words = order.clause if Aim.QUESTION in self.aim else order.words
        if (
            (self.verbs and not self.verbs.at(order.clause))
            or (self.object and not any(nouns_in(self.object, with_object(words))))
            or (self.cue and not self.cue.find(order.clause))
            or (self.remark and not self.remark.find(order.remarks))
            or (self.unless_object and self.unless_object.find(["^", *with_object(words)]))
        ):
            return False
        if not self.thing:
            return not self._excuses(["^", *words])
        return any(
            not self._excuses(["^", *words[:i], "@", *words[j:]]) for i, j in nouns_in(self.thing, words)
        )

    def _excuses(self, words: list[str]) -> bool:
        return bool(self.unless and self.unless.find(words))
