import os

import pytest

from ambu.checks.artifacts import artifact_problem, validate_artifacts
from ambu.errors import AmbuError
from tests.checks.projects import checker


@pytest.mark.parametrize(
    "path", ["../report.md", "/report.md", "~/report.md", "link/report.md", ".", "new/", " "]
)
def test_only_a_file_inside_the_workspace_can_be_asked_for(tmp_path, home, path):
    (tmp_path / "link").symlink_to(home)
    validate_artifacts(tmp_path, ["a/../report.md", str(tmp_path / "docs/report.md")])
    with pytest.raises(AmbuError, match="artifact"):
        validate_artifacts(tmp_path, [path])


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "is blank"),
        (b"\xef\xbb\xbf \r\n\t\xc2\xa0", "is blank"),
        (b" " * 100_000 + b"x", None),
        (b"\x89PNG", None),
    ],
    ids=["empty", "bom", "late", "binary"],
)
def test_blankness(tmp_path, content, problem):
    (tmp_path / "a").write_bytes(content)
    assert artifact_problem(tmp_path, "a") == problem


def test_links_and_special_files(tmp_path, home):
    for folder in (tmp_path, home):
        (folder / "real").write_text("text")
    (tmp_path / "in").symlink_to("real")
    (tmp_path / "out").symlink_to(home / "real")
    (tmp_path / "loop").symlink_to("loop")
    os.mkfifo(tmp_path / "pipe")
    assert [artifact_problem(tmp_path, name) for name in ("in", "out", "loop", "pipe")] == [
        None,
        "is a link to outside the workspace",
        "does not exist",
        "is not a regular file",
    ]


def test_a_missing_artifact_is_the_agents_to_write(tmp_path):
    check = checker(tmp_path, artifacts=["REPORT.md"])
    missing = check.run().failure
    assert missing.gap == "execution"
    assert "Write what the goal asks for to REPORT.md" in missing.digest
    (tmp_path / "REPORT.md").write_text("\n")
    assert check.run().failure.fingerprint != missing.fingerprint
    (tmp_path / "REPORT.md").write_text("Findings")
    assert check.run().passed
