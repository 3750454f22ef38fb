"""Tell a total ban on writing ("change nothing") from a scoped one ("don't touch the tests")."""

from collections.abc import Sequence

from ambu.prompts import grammar
from ambu.prompts.clauses import Clause
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
from ambu.prompts.verbs import Act

_ANY_EDIT = Phrases("""
    change+, edit+, modify, modification+, touch, alter, write+, implement, apply, make, do, save, code,
    perform, carry, act, proceed
""")
_EDITS = _ANY_EDIT | Phrases("fix+, patch+, repair, update, rewrite, add, create, refactor")
_EVERYTHING = Phrases("""
    anything, nothing, thing, file+, change+, edit+, modification+, repo, repository, project, codebase,
    workspace, disk, tree, anywhere
""")
_CARRYING_OUT = Phrases("apply, implement, save, do, perform, carry, act, proceed")
_CODE = Phrases("code, source, line+")
_PADDING = Phrases("""
    it, this, that, them, any, a, an, the, my, our, single, of, to, in, on, or, nor, yet, now, for, at, all,
    please, just, right, here, actual, actually, yourself, whatsoever, today, point, stage, time, needed,
    required, working, necessary, allowed, wanted, though, thanks, either, itself, out, these, those
""")
_STANDING_BANS = Phrases("""
    read-only|readonly $, read only $, read-only|readonly please|mode|review|task|pass,
    stay|keep|remain ... read-only, this is ... read-only, youre in read-only, youre in read only,
    analysis|review|explanation|advice|diagnosis|discussion|report|answer|plan|planning|research|look only $,
    hands off $, hands off the repo|code|codebase|files, change|edit|modify|touch|write nothing $,
    make no|zero changes|edits|modifications $, zero changes|edits $,
    nothing should|must|is ... modified|changed $, no files should|must ... modified|changed|touched|edited $,
    in your reply|answer|response, in the chat, in chat,
    leave|keep everything|files ... alone|untouched|unchanged $, leave the files|repo alone|untouched|as,
    hypothetically, in theory, treat this|it|everything ... as read-only|readonly,
    treat the repo|repository|codebase|project as read-only|readonly, in the reply|answer $,
    feedback|suggestions|ideas|estimate|outline|findings|recommendations|proposal|words only $,
    analysis|diagnosis|plan|review|research only for now, on paper, dry run only $, dry-run only $, in words,
    as suggestions $, plan|estimate|outline|proposal|advice|suggestions for now $,
    suggestions|ideas|advice is|are enough, stop at the plan, wait for my go-ahead|approval|ok
""")
_ONLY_WORDS = Phrases("""
    just|only advice|suggestions|ideas|thoughts|feedback|asking|curious|brainstorming|planning $,
    just|only a|an|the plan|estimate|outline|proposal|question, dont start|begin yet, do not start|begin yet,
    ill do|make|apply the edit+|change+ $, ill do|fix|implement it myself, ill do it $,
    no need to put|save|write it in|to a file, not in code $, reply with the result|code|diff|patch
""")
_WHERE_TO_ANSWER = Phrases("""
    in your reply|answer|response, in the reply|answer $, in theory, hypothetically, in ... chat only,
    in chat, here in the chat, on paper, it in words $, in words only
""")
_BANS_BEHAVIOUR = Phrases("dont, do not, never, no longer, avoid")
_AGENTS_OWN = Phrases("""
    change, edit, modify, touch, alter, implement, fix, do, delete, remove, rewrite, refactor, know,
    understand, think, see, get, want, need, have, like, worry, bother, never mind, care, remember, really,
    seen, tell, run, make any
""")
_BESIDE_THE_CODE = Phrases("""
    readme, docs, documentation, changelog, comment+, docstring+, test+, config, guide, notes, spec+, typo+,
    ci, workflow, dependency+, lockfile, version, translation+, folder+, directory+, structure, skeleton+,
    scaffold, scaffolding, stub+, placeholder+, empty, blank, signature+, interface+, license|licence, asset+
""")


def describes_behaviour(clause: Clause) -> bool:
    """Whether a ban is on the program and not on the agent: "don't crash on empty input"."""
    words = clause.words
    on_the_agent = clause.act is Act.OPERATE or _AGENTS_OWN.at(words) or _EVERYTHING.find(words[1:3])
    is_vague = len(words) < 2 or words[1] in grammar.PRONOUNS or "yet" in words
    return bool(_BANS_BEHAVIOUR.at(clause.said)) and not on_the_agent and not is_vague


def bans_writing(clauses: Sequence[Clause], work: Sequence[Clause]) -> bool:
    """Whether any clause forbids all writing, given the clauses that ask for some."""
    beside_the_code = any(_BESIDE_THE_CODE.find(c.words) or ".md" in c.text for c in work)
    acts = {clause.act for clause in work}
    return any(_bans(clause, acts, beside_the_code) for clause in clauses)


def _bans(clause: Clause, asked: set[Act | None], beside_the_code: bool) -> bool:
    words = clause.words
    if _ONLY_WORDS.at(clause.said):
        return True
    if _STANDING_BANS.find(words):
        # Further into a request it may be the change asked for: "make the field read-only".
        return bool(_STANDING_BANS.at(words)) or not asked or bool(_WHERE_TO_ANSWER.find(words))
    if clause.mood is not Mood.PROHIBITION or not (words[0] in _EDITS or words[0] in _EVERYTHING):
        return False
    if not asked:
        return True
    if not all(word in _EDITS or word in _EVERYTHING or word in _CODE or word in _PADDING for word in words):
        return False
    if not _ANY_EDIT.find(words):
        # "Write a failing test but don't fix anything" still asks for the test.
        return asked == {Act.FIX} and clause.act is Act.FIX
    if _CODE.find(words) or words[0] == "implement":
        return not beside_the_code  # "Create the folders, but write no code yet."
    return bool(_EVERYTHING.find(words)) or words[0] in _CARRYING_OUT
