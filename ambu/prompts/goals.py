"""What a goal asks of the run itself: only a green check, or work in git."""

from collections.abc import Iterator, Sequence

from ambu.prompts import grammar
from ambu.prompts.clauses import Clause, read_clauses
from ambu.prompts.framing import framed
from ambu.prompts.moods import Mood
from ambu.prompts.phrases import Phrases
from ambu.prompts.tokens import PASTE, is_literal
from ambu.prompts.verbs import Act, base_form

_CHECKS = Phrases("""
    check+, test+, spec+, suite+, doctest+, unittest+, ci, build+, pipeline, lint, linter+, linting,
    typecheck, type-check, typechecker, type checker|checking|error+, typing error+, compile|compiler error+,
    compilation, pytest, nox, tox, mypy, pyright, ruff, flake8, pylint, eslint, tsc, clippy, jest, vitest,
    mocha, rspec, pre-commit, test case+, red main
""")
_MENDING = Phrases("""
    make, get, turn, ensure, sure, clear, clean, silence, eliminate, rid, run, rerun|re-run, keep, go, going,
    look, see, find, figure, out, investigate, debug, diagnose, iterate, need+, want, try, help
""")
_STATES = Phrases("""
    pass, passes, passing, green, happy, succeed+, work+, working, compile+, fail+, failing, failed, failure+,
    broken, broke, breaks, red, flaky, error+, warning+, violation+, issue+, problem+, complaint+, cause+,
    wrong, reported, reports, finds, complains, remaining, current, currently, again, still, until, why,
    whats, thanks, there, i, me, we, you, be, to, go away, root, ones, main, master, one, two, three
""")
_SAYS_NOTHING_MORE = (
    _CHECKS | _MENDING | _STATES | grammar.DETERMINERS | grammar.PREPOSITIONS | grammar.SUBORDINATORS
) | (grammar.AUXILIARIES | grammar.FILLERS)
_NOT_A_NAME = grammar.DETERMINERS | grammar.PREPOSITIONS | grammar.SUBORDINATORS | grammar.FINITE_VERBS
_LONGEST_NAME = 3

_GIT_VERBS = {
    "commit": Phrases("commit, amend, squash, stage, unstage, reword, fixup, tag, check in"),
    "branch": Phrases("branch, checkout, check out"),
    "merge": Phrases("merge, rebase, cherry-pick|cherrypick, cherry pick, revert, pull, backport"),
    "stash": Phrases("stash, unstash"),
}
_GIT_COMMANDS = {
    **dict.fromkeys(["commit", "add", "reset", "tag", "rm", "mv"], "commit"),
    **dict.fromkeys(["branch", "checkout", "switch"], "branch"),
    **dict.fromkeys(["merge", "rebase", "cherry-pick", "revert", "pull"], "merge"),
    "stash": "stash",
}
# With these verbs the object says which work it is: "create a *branch*", "pop the *stash*".
_HANDLING = Phrases("""
    create, make, start, open, cut, switch, use, work, put, move, do, delete, rename, pop, apply, drop,
    restore, resolve, fix, solve, finish, complete, continue, abort, undo, split, save, sort, update, sync
""")
_GIT_OBJECTS = {
    "commit": Phrases("commit+"),
    "branch": Phrases("branch+, switch to main|master|develop"),
    "merge": Phrases("""
        merge, rebase, cherry-pick, merge|rebase|git conflict+, resolve|fix|solve conflicts,
        resolve|fix|solve the|all|any|these conflicts, branch with|from main|master|develop|origin|upstream
    """),
    "stash": Phrases("stash+"),
}
_WHERE_THE_FAULT_IS = grammar.SUBORDINATORS | Phrases("on|in|from|of this|the|my|our")
_REVISIONS = Phrases("""
    commit+, branch+, main, master, develop, trunk, head, origin, upstream, remote, pr, merge, latest,
    stash, history
""")
_WORK_DONE = _REVISIONS | Phrases("""
    it, them, this, that, these, everything, all, change+, work, fix+, result+, edit+, file+, each, both
""")
_VERBS_OF_CODE_TOO = Phrases("merge, revert, pull, backport, squash, reword, tag, amend, check, branch")
_PARTS_OF_CODE = Phrases("""
    function+, method+, parser, handler, loop, statement, if, else, case+, none, null, transaction+, database,
    db, table+, row+, dict+, class, module, dependency+, version+, name+, route+, test+, logic, code
""")


def is_about_the_check(goal: str) -> bool:
    """Whether the goal asks for nothing but a green check. A ban or pasted output adds nothing to it."""
    said = [c for c in read_clauses(goal) if c.mood is not Mood.PROHIBITION]
    spoken = [clause for clause in said if clause.words != (PASTE,)]
    words = [word for clause in spoken for word in clause.said]
    if any(_CHECKS.at(words, at) or _is_a_test(word) for at, word in enumerate(words)):
        return all(map(_names_only_checks, spoken))
    # "Fix it" means the check, but "fix this" above a traceback, or "fix the error", may mean a bug.
    vague = not Phrases("error+, issue+, problem+").find(words)
    return vague and len(spoken) == len(said) and all(map(_names_only_checks, spoken))


def _names_only_checks(clause: Clause) -> bool:
    words = clause.words
    known = {0} if clause.act is Act.FIX else set()
    for start, end in _SAYS_NOTHING_MORE.spans(words):
        known.update(range(start, end))
    for start, end in _CHECKS.spans(words):
        if not _is_complete(words, end) and not _STATES.at(words, end) and not _CHECKS.at(words, end):
            continue
        if words[start].startswith(("test", "spec", "suite")):  # "the *login* test", but "the bounds check"
            first = 1 if clause.act else 0
            name = _NOT_A_NAME.before(words[max(first, start - _LONGEST_NAME) : start][::-1])
            known.update(range(start - len(name), start))
        place = next((at for at in range(end, len(words)) if words[at] in ("in", "for", "under", "on")), 0)
        if place and len(words) - place <= _LONGEST_NAME + 1 and not grammar.FINITE_VERBS.find(words[place:]):
            known.update(range(place, len(words)))  # "the tests *in billing/*"
    return all(at in known or _is_a_test(word) or word.isdigit() for at, word in enumerate(words))


def _is_a_test(word: str) -> bool:
    """A test's name or path, or a check's command line in backticks."""
    parts = "".join(letter if letter.isalnum() else " " for letter in word).split()
    return is_literal(word) and bool(
        _CHECKS.find(parts) if word[0] == "`" else {"test", "tests", "spec"} & {*parts}
    )


def git_work(goal: str) -> frozenset[str]:
    """Which of "commit", "branch", "merge" and "stash" the goal orders. A rebase is a merge too."""
    ordered: set[str] = set()
    banned: set[str] = set()
    for clause in framed(read_clauses(goal)):
        if (
            clause.mood is Mood.PROHIBITION
            and len(clause.words) < 3
            and not _REVISIONS.find(clause.words[1:])
        ):
            banned.update(_git_work_in(clause.words))
        elif clause.mood in (Mood.REQUEST, Mood.DESIRE) or _is_a_git_command(clause):
            ordered.update(_git_work_in(clause.words))
    return frozenset(ordered - banned)


def _is_a_git_command(clause: Clause) -> bool:
    opens = clause.words[0] in ("git", "checkout", "branch") and clause.mood is Mood.STATEMENT
    return opens and not grammar.FINITE_VERBS.find(clause.words)


def _git_work_in(words: Sequence[str]) -> Iterator[str]:
    command = " ".join(words[1:] if words[0] in ("run", "do", "use") else words).replace("`", "").split()
    if command[:1] == ["git"]:
        yield from (_GIT_COMMANDS[word] for word in command[1:2] if word in _GIT_COMMANDS)
        return
    for work, verbs in _GIT_VERBS.items():
        if (length := verbs.at([base_form(words[0]) or words[0], *words[1:]])) and _is_done_in_git(
            words, length
        ):
            yield work
            if any(_has_head(words[1:], Phrases("new|separate|own branch"))):
                yield "branch"
            return
    if _HANDLING.at(words) and not _PARTS_OF_CODE.find(words):
        # "Fix the bug from the last commit" and "make it pass on this branch" only say where the fault is.
        mends = words[0] in ("fix", "solve", "resolve", "sort")
        aim = _WHERE_THE_FAULT_IS.before(grammar.PREPOSITIONS.before(words) if mends else words)
        for work, things in _GIT_OBJECTS.items():
            if any(_has_head(aim, things)) and (
                work == "merge" or not (mends or words[0] in ("update", "sync"))
            ):
                yield work


def _is_done_in_git(words: Sequence[str], verb_length: int) -> bool:
    """Tell "merge main" from "merge the two dicts", and "commit the fix" from "commit the transaction"."""
    rest = words[verb_length:]
    if not rest or any(_has_head(rest, _REVISIONS)) or any(map(_is_a_revision, rest)):
        return True
    if words[0] in _VERBS_OF_CODE_TOO:
        return words[0] == "pull" and rest[0] == "first"
    thing = grammar.PREPOSITIONS.before(grammar.SUBORDINATORS.before(rest))
    return bool(
        not thing or _WORK_DONE.find(thing) or is_literal(thing[-1]) or not _PARTS_OF_CODE.find(thing)
    )


def _is_a_revision(word: str) -> bool:
    name = word.strip("`")
    is_a_hash = len(name) >= 7 and not name.isalpha() and set(name) <= set("0123456789abcdef")
    return is_a_hash or name.startswith(
        ("origin/", "upstream/", "feature/", "feat/", "fix/", "head~", "head^")
    )


def _has_head(words: Sequence[str], things: Phrases) -> Iterator[bool]:
    """Matches that end their noun phrase: "the *commit*", but not "the commit parser"."""
    for _, end in things.spans(words):
        yield _is_complete(words, end) or is_literal(words[end])


def _is_complete(words: Sequence[str], end: int) -> bool:
    return end == len(words) or words[end] in grammar.AFTER_A_NOUN or words[end] in ("per", "each")
