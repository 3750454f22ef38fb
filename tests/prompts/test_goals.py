import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.prompts.goals import git_work, is_about_the_check

ONLY_THE_CHECK = [
    "Make the check pass.",
    "fix the failing tests",
    "Fix the login test",
    "fix test_add",
    "get CI green",
    "fix the lint errors",
    "Fix it",
    "repair",
    "Fix the code so the tests pass",
    "",
    "fix the build",
    "make mypy happy",
    "The tests are failing, please fix them",
    "CI is red. Find out why and fix it, but don't touch the tests.",
    "make `npm test` pass",
    "fix tests/test_calc.py::test_add",
    "fix the type errors in src/api.py",
    "get the flaky integration tests passing again",
    "the login test fails. fix it",
]
SOMETHING_ELSE = [
    "Fix the crash on empty input",
    "Fix the parser",
    "tests pass but export drops the last row",
    "add a test for the parser",
    "Add tests",
    "More test cases",
    "Don't crash on a bare suffix",
    "Only run CI on the newest Python",
    "fix the tests and add a --json flag",
    "fix the bounds check",
    "fix the test runner's timeout option",
    "Fix the bug",
    "fix the error",
    "make the build faster",
    "remove flaky tests",
    "speed up the tests",
    "fix the crash in test mode",
    "fix this\n```\nTraceback (most recent call last):\nKeyError: 'x'\n```",
    "Corrige el fallo",
]
GIT_WORK = {
    "Fix it and commit": {"commit"},
    "fix the bug, then commit the result with a good message": {"commit"},
    "make a commit for each fix": {"commit"},
    "Fix it and commit it, but don't push": {"commit"},
    "commit on a new branch": {"commit", "branch"},
    "create a branch called tidy and commit the changes": {"branch", "commit"},
    "switch to the release branch": {"branch"},
    "checkout main": {"branch"},
    "merge main into this branch": {"merge"},
    "rebase onto origin/main": {"merge"},
    "cherry-pick 3f49805": {"merge"},
    "revert the last commit": {"merge"},
    "pull the latest changes from main": {"merge"},
    "resolve the merge conflicts": {"merge"},
    "Resolve the conflicts": {"merge"},
    "stash my changes, fix it, and pop the stash": {"stash"},
    "run `git stash pop`": {"stash"},
    "git commit -am wip": {"commit"},
    "commit it, but don't commit to main": {"commit"},
}
NO_GIT_WORK = [
    "fix it but don't commit",
    "fix it without committing",
    "fix the commit parser",
    "merge the two dicts",
    "add a branch for None",
    "create a branch for None",
    "fix the else branch",
    "fixup the indentation",
    "commit the transaction before closing",
    "pull the helper out of the main loop",
    "revert to the old timeout",
    "how do I rebase onto main?",
    "the last commit broke the build, fix it",
    "fix the bug from the last commit",
    "fix the tests on this branch",
    "make the tests pass on this branch",
    "fix the tests that broke after the merge",
    "fix it, I'll commit it myself",
    "fix the dependency conflicts",
    "review the last commit",
]


@pytest.mark.parametrize("goal", ONLY_THE_CHECK + SOMETHING_ELSE)
def test_whether_a_goal_is_only_about_the_check(goal):
    assert is_about_the_check(goal) == (goal in ONLY_THE_CHECK)


@pytest.mark.parametrize("goal", [*GIT_WORK, *NO_GIT_WORK])
def test_git_work(goal):
    assert git_work(goal) == GIT_WORK.get(goal, set())


@given(st.lists(st.sampled_from(" ".join([*GIT_WORK, *NO_GIT_WORK, *ONLY_THE_CHECK]).split()), max_size=10))
def test_a_closing_ban_on_commits_holds_and_a_further_request_is_seen(words):
    text = " ".join(words).replace("`", "")
    assert "commit" not in git_work(f"{text}\n\nDo not commit.")
    assert not is_about_the_check(f"{text}\n\nAdd an export to CSV.")
