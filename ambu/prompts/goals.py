"""What a goal asks of the run itself: only a green check, or work in git."""

from collections.abc import Sequence

from ambu.prompts import grammar
from ambu.prompts.answers import object_of, read_prompt
from ambu.prompts.clauses import Clause, read_clauses
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import PASTE, is_literal
from ambu.prompts.verbs import Act
from ambu.text import compiled

_TESTS = Phrases("test+, spec+, suite+")
_CHECKS = _TESTS | Phrases("""
    check+, doctest+, unittest+, ci, build+, pipeline, lint, linter+, linting,
    typecheck, type-check, typechecker, type checker|checking|error+, typing error+, compile|compiler error+,
    compilation, pytest, nox, tox, mypy, pyright, ruff, flake8, pylint, eslint, tsc, clippy, jest, vitest,
    mocha, rspec, pre-commit, test case+, red main
""")
_MENDING = Phrases("""
    make, get, turn, ensure, sure, clear, clean, silence, eliminate, rid, run, rerun|re-run, keep, go, going,
    look, see, find, figure, out, investigate, debug, diagnose, iterate, need+, want, try, help
""")
_RED_OR_GREEN = Phrases("""
    pass, passes, passing, green, happy, succeed+, work+, working, compile+, fail+, failing, failed, failure+,
    broken, broke, breaks, red, error+, warning+, violation+, complains, satisfy, appease
""")
_STATES = _RED_OR_GREEN | Phrases("""
    flaky, issue+, problem+, complaint+, cause+, code, source, project, repo, wrong, reported, reports, finds,
    remaining, current, currently, again, still, until, whats, thanks, there, i, me, we, you, be, go away,
    root, ones, main, master, two, three
""")
_SMALL_WORDS = grammar.DETERMINERS | grammar.PREPOSITIONS | grammar.SUBORDINATORS
_SAYS_NOTHING_MORE = _CHECKS | _MENDING | _STATES | _SMALL_WORDS | grammar.AUXILIARIES | grammar.FILLERS
_MAY_BE_A_BUG = Phrases("error+, issue+, problem+")
_NOT_A_NAME = _SMALL_WORDS | grammar.FINITE_VERBS
_LONGEST_NAME = 3

_GIT_VERBS = {
    "commit": Phrases("commit, amend, squash, stage, unstage, reword, tag, check in, git add|reset|rm|mv"),
    "branch": Phrases("branch, checkout, check out, git switch"),
    "merge": Phrases("merge, rebase, cherry-pick|cherrypick, cherry pick, revert, pull"),
    "stash": Phrases("stash, unstash"),
}
# After these verbs the object says which work it is: "create a *branch*", "pop the *stash*".
_HANDLING = Phrases("""
    create, make, start, open, cut, switch, use, work, put, move, do, delete, rename, undo, split, pop, apply,
    drop, restore, finish, complete, continue, abort
""")
_GIT_OBJECTS = {
    "commit": Phrases("commit+"),
    "branch": Phrases("branch+, switch to main|master|develop"),
    "merge": Phrases("merge, rebase, cherry-pick"),
    "stash": Phrases("stash+"),
}
_MENDS_A_MERGE = Phrases("""
    resolve|fix|solve|sort ... merge|rebase|git conflict+, resolve|fix|solve conflicts,
    resolve|fix|solve the|all|any|these conflicts, fix the merge|rebase $,
    update|sync ... branch with|from main|master|develop|origin|upstream
""")
_NEW_BRANCH = Phrases("new|separate|own branch")
_WHERE_THE_FAULT_IS = grammar.SUBORDINATORS | Phrases("on|in|from|of this|the|my|our")
_REVISIONS = Phrases("""
    commit+, branch+, main, master, develop, trunk, head, origin, upstream, remote, pr, merge, latest, history
""")
_REVISION = r"`?(?:(?=.*\d)[0-9a-f]{7,40}\b|(?:origin|upstream|feature|feat|fix)/|head[~^])"
_VERBS_OF_CODE_TOO = Phrases("merge, revert, pull, squash, reword, tag, amend, check, branch")
_PARTS_OF_CODE = Phrases("""
    function+, method+, parser, handler, loop, if, else, case+, none, null, transaction+, database, db,
    table+, row+, dict+, class, name+, route+, test+, logic
""")


def is_about_the_check(goal: str) -> bool:
    """Whether the goal asks for nothing but a green check. A ban or pasted output adds nothing to it."""
    said = [c for c in read_clauses(goal) if c.mood is not Mood.PROHIBITION]
    spoken = [clause for clause in said if clause.words != (PASTE,)]
    words = [word for clause in spoken for word in clause.said]
    if not (any(clause.act is Act.FIX for clause in spoken) or _RED_OR_GREEN.find(words)):
        return not goal.strip()
    # "Fix it" means the check, but "fix this" above a traceback, or "fix the error", may mean a bug.
    is_vague = _MAY_BE_A_BUG.find(words) or len(spoken) < len(said)
    names_a_check = _CHECKS.find(words) or any(map(_is_a_test, words))
    return bool(names_a_check or not is_vague) and all(map(_names_only_checks, spoken))


def _names_only_checks(clause: Clause) -> bool:
    words = clause.words
    known = {0} if clause.act is Act.FIX else set()
    for start, end in _SAYS_NOTHING_MORE.spans(words):
        known.update(range(start, end))
    for start, end in _CHECKS.spans(words):
        if not _is_complete(words, end) and not _STATES.at(words, end) and not _CHECKS.at(words, end):
            continue
        if words[start] in _TESTS:  # "the *login* test", but "the bounds check"
            first = 1 if clause.act else 0
            name = _NOT_A_NAME.before(words[max(first, start - _LONGEST_NAME) : start][::-1])
            known.update(range(start - len(name), start))
        place = next((at for at in range(end, len(words)) if words[at] in ("in", "for", "under", "on")), 0)
        if place and len(words) - place <= _LONGEST_NAME + 1 and not grammar.FINITE_VERBS.find(words[place:]):
            known.update(range(place, len(words)))  # "the tests *in billing/*"
    return all(at in known or _is_a_test(word) or word.isdigit() for at, word in enumerate(words))


def _is_a_test(word: str) -> bool:
    """A test's name or path, or a check's command line in backticks."""
    names = _CHECKS if word[0] == "`" else _TESTS
    return is_literal(word) and bool(names.find(compiled(r"[\W_]+").split(word)))


def git_work(goal: str) -> frozenset[str]:
    """Which of "commit", "branch", "merge" and "stash" the goal orders. A rebase is a merge too."""
    ordered: set[str] = set()
    banned: set[str] = set()
    for clause in read_prompt(goal):
        words = clause.words
        is_a_command = words[0] in ("git", "checkout", "branch") and not grammar.FINITE_VERBS.find(words)
        if clause.mood is Mood.PROHIBITION and len(words) < 3:  # "Don't commit to main" bans only one place.
            banned.update(_git_work_in(words))
        elif clause.mood in (Mood.REQUEST, Mood.DESIRE) or (clause.mood is Mood.STATEMENT and is_a_command):
            ordered.update(_git_work_in(words))
    return frozenset(ordered - banned)


def _git_work_in(words: Sequence[str]) -> set[str]:
    command = " ".join(words[words[0] in ("run", "do", "use") :]).replace("`", "").split()
    if command[:1] == ["git"]:
        return {work for work, verbs in _GIT_VERBS.items() if verbs.at(command) or verbs.at(command, 1)}
    for work, verbs in _GIT_VERBS.items():
        if (length := verbs.at(words)) and _is_done_in_git(words[0], words[length:]):
            return {work, "branch"} if _NEW_BRANCH.find(words) else {work}
    if _MENDS_A_MERGE.at(words):
        return {"merge"}
    aim = _WHERE_THE_FAULT_IS.before(words) if _HANDLING.at(words) and not _PARTS_OF_CODE.find(words) else ()
    return {work for work, things in _GIT_OBJECTS.items() if _is_a_head(things, aim)}


def _is_done_in_git(verb: str, rest: Sequence[str]) -> bool:
    """Tell "merge main" from "merge the two dicts", and "commit the fix" from "commit the transaction"."""
    rest = grammar.SUBORDINATORS.before(rest)
    names_a_revision = _is_a_head(_REVISIONS, rest) or any(map(compiled(_REVISION).match, rest))
    if not rest or rest[0] == "first" or names_a_revision:
        return True
    thing = object_of(rest)
    return verb not in _VERBS_OF_CODE_TOO and (not _PARTS_OF_CODE.find(thing) or thing[-1].startswith("test"))


def _is_a_head(things: Phrases, words: Sequence[str]) -> bool:
    """Whether one of the things ends its noun phrase: "the *commit*", but not "the commit parser"."""
    return any(_is_complete(words, end) or is_literal(words[end]) for _, end in things.spans(words))


def _is_complete(words: Sequence[str], end: int) -> bool:
    return end == len(words) or words[end] in grammar.AFTER_A_NOUN or words[end] in ("per", "each")
