import pytest

from ambu.runs.commit_message import in_the_style_of

CONVENTIONAL = ["fix(etag): weak tags", "chore!: drop node 18", "Version packages"]


@pytest.mark.parametrize(
    ("recent", "subject", "is_repair", "written"),
    [
        (CONVENTIONAL, "Fix test_add", True, "fix: test_add"),
        (CONVENTIONAL, "Add CSV export", False, "feat: add CSV export"),
        (CONVENTIONAL, "docs: explain tags", False, "docs: explain tags"),
        (["Add a test", "fix: once"], "Fix test_add", True, "Fix test_add"),
        ([], "Fix test_add", True, "Fix test_add"),
    ],
)
def test_the_subject_follows_the_projects_convention(recent, subject, is_repair, written):
    assert in_the_style_of(recent, subject, is_repair=is_repair) == written
