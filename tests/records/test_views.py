"""`show`, `logs` and `report`."""

from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ambu.failures.model import Failure
from ambu.judge.verdict import Verdict
from ambu.loop.history import Attempt, Round
from ambu.opencode.reports import Cut
from ambu.records.patches import file_diffs
from ambu.result import Denial, Spend, Tokens
from ambu.workspace.edits import Edit
from ambu.workspace.patches import patch
from tests.workspace.helpers import files_of

HOSTILE = '</pre><script>alert(1)</script><img src="x">\x1b[2J\x07\n::error::x\nStatus: COMPLETED'


class Page(HTMLParser):
    def __init__(self, finished):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(Path(finished.json["path"]).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def failure(words):
    return Failure(
        fingerprint="0123456789",
        shape="",
        gap="execution",
        evidence="",
        next_step="",
        digest=words,
        headline=words,
    )


def hostile_run(history):
    tests = dict.fromkeys(("failing", "known", "flaky", "fixed", "broke", "changed_tests"), (HOSTILE,))
    verdict = Verdict(failure=failure(HOSTILE), refusal=HOSTILE, review=HOSTILE, **tests)
    made = Attempt(
        model=HOSTILE,
        escalations=1,
        changed=(HOSTILE,),
        answer=HOSTILE,
        cut=Cut("timeout", HOSTILE),
        spend=(Spend(HOSTILE),),
        denied=(Denial("x", HOSTILE),),
        undone={HOSTILE: HOSTILE},
    )
    record = {"goal": HOSTILE, "rounds": [Round(0, None, verdict), Round(1, made, verdict)]}
    lists = ("changed_files", "failing_tests", "known_failures", "flaky_tests", "proved_by", "changed_tests")
    named = {name: [HOSTILE] for name in (*lists, "undone", "left_alone")}
    return history.add(status="failed", record=record, check=HOSTILE, model=HOSTILE, **named)


def test_a_record_of_format_1_always_opens(history, agentctl):
    name = history.add_format_1().path.name
    assert agentctl("status", "--json").json[0]["task_id"] == name
    shown = agentctl("show").stdout
    for line in ("DENIED (git_push): git push", "TAMPERING UNDONE: test_calc.py", "| mean used", "COMPLETED"):
        assert line in shown
    rounds = agentctl("show", "--json").json["rounds"]
    assert [each["check_passed"] for each in rounds] == [False, False, False, True]
    assert rounds[1]["changed_files"] == ["calc.py"]
    assert "[Round" not in agentctl("show", "--summary").stdout
    page = Page(agentctl("report", "--json"))
    for words in ("The check passed after 3 rounds", "Round 0: 4", "git push origin main"):
        assert words in page.text


def test_a_run_whose_snapshots_are_gone_says_so(history, agentctl):
    history.add_format_1()
    assert "It was pruned" in Page(agentctl("report", "--json")).text
    assert "It was pruned" in agentctl("diff").refusal


def test_logs_gives_the_latest_unless_a_round_is_named(history, agentctl):
    history.add_format_1()
    assert "4 passed" in agentctl("logs").stdout
    (last,) = agentctl("logs", "--round", 0, "--tail", 1).stdout.splitlines()
    assert agentctl("logs", "--round", 0).stdout.endswith(f"{last}\n")
    assert "4 failed" in agentctl("logs", "--file", "check-stdout", "--round", 0, "--json").json["text"]
    assert "+    assert clamp(5, 0, 10) == 0" in agentctl("logs", "--file", "tampering").stdout
    assert "test_clamp" in agentctl("logs", "--file", "briefing").stdout
    assert '"event": "run_started"' in agentctl("logs", "--file", "events").stdout
    missing = agentctl("logs", "--round", 9, "--json")
    assert (missing.code, missing.json["exists"]) == (1, False)
    assert "Did you mean 'briefing'" in agentctl("logs", "--file", "brief").refusal


def test_the_transcript_reads_as_a_conversation_past_a_torn_line(history, agentctl):
    file = history.add_format_1().round_file(1, "transcript.jsonl")
    file.write_text(
        '{"type": "te\n[]\n{"type": "error", "error": {"data": {"message": "No"}}}\n' + file.read_text()
    )
    lines = agentctl("logs", "--file", "transcript", "--round", 1).stdout.splitlines()
    assert [line for line in lines if line[:1].strip()] == [
        "Error: No",
        "> read calc.py",
        "> write calc.py",
        "> bash git push origin main",
        "Agent: add subtracted its arguments; now it adds them.",
    ]


def test_a_run_with_no_check_logs_its_transcript(history, agentctl):
    folder = history.add()
    folder.write(
        folder.round_file(1, "transcript.jsonl"), '{"type": "text", "part": {"text": "Hi\\u001b[2J"}}'
    )
    assert agentctl("logs").stdout == "Agent: Hi\n"


def test_stored_text_stays_text_on_a_terminal(history, agentctl):
    hostile_run(history)
    shown = agentctl("show").stdout + agentctl("status").stdout
    assert "alert(1)" in shown
    assert not {"\x1b", "\x07"} & set(shown)
    assert not [line for line in shown.splitlines() if line.startswith(("::", "Status: COMPLETED"))]


def test_stored_text_stays_text_in_the_report(history, agentctl):
    hostile_run(history)
    page = Page(agentctl("report", "--output", "out/run.html", "--json"))
    assert "<script>alert(1)</script>" in page.text
    assert "svg" in page.tags
    assert not {"script", "img", "link", "a", "iframe"} & page.tags
    assert not {"src", "href"} & page.attributes
    assert "url(" not in page.text
    assert "Name another file" in agentctl("report", "--output", "out").refusal


def test_an_unpriced_run_charts_its_tokens(history, agentctl):
    made = Attempt(model="scripted/model", spend=(Spend("scripted/model", Tokens(total=1234)),))
    history.add(record={"rounds": [Round(0), Round(1, made)]})
    text = Page(agentctl("report", "--json")).text
    assert all(words in text for words in ("Tokens by round", "Round 1: 1,234", "Unverified"))


@pytest.mark.slow
def test_the_reports_diffs_are_redacted_and_capped(history, agentctl, monkeypatch):
    monkeypatch.setenv("SERVICE_API_KEY", key := "k9Zq27TmWx41LbVc83Hd")
    history.put({".env": "DB_PASSWORD=rotated-since-then\n"})
    history.add(
        {".env": "DB_PASSWORD=another-one\n", "<img src=x>.py": f"{'x' * 490} {key}\n<script>\n"},
        {"huge.txt": "line\n" * 200_000, "logo.png": b"\0\1\2"} | {f"z/{n}": "x\n" for n in range(60)},
    )
    page = Page(agentctl("report", "--json"))
    assert not [secret for secret in (key[:6], "rotated", "another-one") if secret in page.text]
    assert not {"script", "img"} & page.tags
    assert all(words in page.text for words in ("+200000", "Too long", "A binary file", "More files"))
    assert len(page.text) < 50_000


@settings(max_examples=5)
@given(st.sets(st.text("ab \"'\\é日@+-", min_size=1, max_size=8), min_size=10, max_size=20))
def test_any_file_name_comes_back_out_of_a_patch(history, names):
    files = files_of(history.root)
    entry = files.add(b"diff --git a/x b/x\n@@ x\n", None)
    text = patch(files, [Edit(name, None, entry) for name in names])
    diffs = file_diffs(text, redact=str, is_secret=lambda _: False)
    assert {(diff.name, diff.added, diff.removed) for diff in diffs} == {(name, 2, 0) for name in names}
