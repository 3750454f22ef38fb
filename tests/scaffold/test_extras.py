import json
from dataclasses import fields

import pytest
import regex

from ambu.cli.commands import COMMANDS
from ambu.events import Event
from ambu.loop.decide import BLOCKING
from ambu.result import Result
from ambu.scaffold import install_source, skill_file, workflow_file
from tests.checks.projects import write

GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc"}}


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "https://me:token@example.com/a/ambu", **GIT}, "git+https://example.com/a/ambu@abc"),
        (
            {"url": "ssh://git@example.com:22/a.git", "subdirectory": "b", **GIT},
            "git+https://example.com/a.git@abc#subdirectory=b",
        ),
        ({"url": "https://example.com/${{ secrets.A }}", **GIT}, None),
        ({"url": "file:///home/me/ambu", **GIT}, None),
        ({"url": "https://example.com/ambu.whl", "archive_info": {}}, None),
        (None, None),
    ],
)
def test_the_install_source_works_elsewhere_and_holds_no_credentials(origin, source):
    assert install_source(origin and json.dumps(origin)) == source


def test_the_workflow_goes_to_the_top_of_the_repository(tmp_path):
    write(tmp_path, {".git/HEAD": "", "lib/a b/x": ""})
    [(file, text)] = workflow_file(tmp_path / "lib/a b").items()
    assert file == tmp_path / ".github/workflows/ambu.yml"
    assert 'working-directory: "lib/a b"' in text
    write(tmp_path, {file: "edited"})
    assert workflow_file(tmp_path / "lib/a b") == {}


@pytest.mark.parametrize(("has_sessions", "steps"), [(True, 6), (False, 4)])
def test_the_workflow_cannot_write_and_expands_nothing_into_a_script(tmp_path, has_sessions, steps):
    [text] = workflow_file(tmp_path, has_sessions=has_sessions).values()
    assert "head.repo.full_name == github.repository" in text.partition("steps:")[0]
    assert regex.findall(r"permissions:\s+(.*)\n\n", text) == ["contents: read"]
    scripts = [found[0] for found in regex.finditer(r"(?m)^ {8}run: .*\n(?: {10}.*\n)*", text)]
    assert len(scripts) == steps
    assert "--max-rounds" in next(script for script in scripts if "run: >-" in script)
    assert not any("${{" in script for script in scripts)
    assert text.count("secrets.") == text.partition("name: Repair\n")[2].partition("- name")[0].count(
        "secrets."
    )


def test_the_skill_uses_only_names_that_exist(tmp_path):
    [text] = skill_file(tmp_path).values()
    assert set(regex.findall(r"--[a-z][a-z-]+", text)) <= {flag.option for flag in COMMANDS["resume"].flags}
    events = Event.__subclasses__()
    known = {field.name for kind in (*events, Result) for field in fields(kind)} | {
        kind.event for kind in events
    }
    names = set(regex.findall(r"`([a-z]+_[a-z_]+)`", text))
    assert names - known - BLOCKING == {
        "approval_required",
        "unapproved_capabilities",
        "already_passing",
        "passed_without_changes",
    }
    assert "Never call `agentctl accept` unless" in text
