"""`show`, `logs` and `report`."""

import random
from html.parser import HTMLParser
from pathlib import Path

import pytest

from ambu.records.model import CheckEntry, RoundEntry
from ambu.records.patches import file_diffs
from ambu.result import Denial, Spend, Tokens
from ambu.workspace.snapshots import Snapshots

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


def hostile_run(history):
    check = CheckEntry(passed=False, seconds=1, headline=HOSTILE, digest=HOSTILE, tests=[HOSTILE], gap="x")
    said = {"answer": HOSTILE, "cut_short": HOSTILE, "tampered": {HOSTILE: HOSTILE}}
    entry = RoundEntry(number=1, check=check, denied=[Denial("x", HOSTILE)], spend=[Spend(HOSTILE)], **said)
    record = {"goal": HOSTILE, "rounds": [RoundEntry(number=0, check=check), entry]}
    return history.add(status="failed", record=record, check=HOSTILE, model=HOSTILE, changed_files=[HOSTILE])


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
    for words in ("The check passed after 3 rounds", "Round 0: 4", "git push origin main", "It was pruned"):
        assert words in page.text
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
    entry = RoundEntry(number=1, spend=[Spend("scripted/model", Tokens(total=1234))])
    history.add(record={"rounds": [RoundEntry(number=0), entry]})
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


def test_any_file_name_comes_back_out_of_a_patch(history):
    chance, snapshots = random.Random(0), Snapshots(history.root)
    before = snapshots.take("test")
    names = {"".join(chance.choices("ab \"'\\é日@+-", k=chance.randint(1, 8))) for _ in range(40)}
    history.put(dict.fromkeys(names, "diff --git a/x b/x\n@@ x\n"))
    diffs = list(
        file_diffs(snapshots.patch(before, snapshots.take("test")), redact=str, is_secret=lambda _: False)
    )
    assert {(diff.name, diff.added, diff.removed) for diff in diffs} == {(name, 2, 0) for name in names}
