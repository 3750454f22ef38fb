import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from ambu.records.github import publish
from ambu.result import Denial, Result

PIECES = ["`", "```", "````", "~~~", "\n", "\r", " ", "|", "<img src=x>", "[a](b)", "# ", "*", "\\", "\udce9"]
PIECES += ["status=completed", "\u2028", "<<EOF", "@someone"]
PIECE_LISTS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
LISTS = ["changed_files", "failing_tests", "known_failures", "flaky_tests", "proved_by", "changed_tests"]
LISTS += ["undone", "left_alone", "notes"]


@pytest.fixture
def published(tmp_path, monkeypatch):
    files = {name: tmp_path / name for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}

    def run(**fields):
        for name, file in files.items():
            file.write_text("earlier=1")
            monkeypatch.setenv(name, str(file))
        publish(Result(**{"status": "blocked", "agent": "fixer", "model": "a/b", "task_id": "id"} | fields))
        summary, outputs = (file.read_text() for file in files.values())
        return summary, [tuple(line.split("=", 1)) for line in outputs.splitlines() if line]

    return run


def test_a_summary_and_outputs_are_appended(published):
    summary, outputs = published(rounds=1, max_rounds=5, rounds_prevented=4, changed_files=["a b.py"])
    assert summary.startswith("earlier=1\n## Ambu: blocked")
    assert "1 of 5, 4 prevented" in summary
    assert dict(outputs) == {
        "earlier": "1",
        "status": "blocked",
        "halt_reason": "",
        "task_id": "id",
        "rounds": "1",
        "changed_files": '["a b.py"]',
    }


@settings(max_examples=50)
@given(PIECE_LISTS, PIECE_LISTS)
def test_untrusted_text_adds_neither_markup_nor_outputs(published, before, after):
    def rendered(text):
        words = dict.fromkeys(("answer", "detail", "check", "model", "next_step"), text)
        lists = {name: [text] for name in LISTS}
        summary, outputs = published(denied=[Denial("deploy", text)], **words, **lists)
        assert json.loads(dict(outputs)["changed_files"]) == [text]
        tokens = [each for block in MarkdownIt().parse(summary) for each in block.children or [block]]
        markup = [(each.type, each.content if each.type == "text" else "") for each in tokens]
        return markup, [name for name, _ in outputs]

    assert rendered(f"{before}x{after}") == rendered("x")


def test_an_unwritable_file_costs_only_a_warning(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path))
    monkeypatch.setenv("GITHUB_OUTPUT", str(tmp_path / "outputs"))
    publish(Result(status="completed", agent="fixer", model=None))
    assert "Cannot write to $GITHUB_STEP_SUMMARY" in capsys.readouterr().err
    assert "status=completed" in (tmp_path / "outputs").read_text()
