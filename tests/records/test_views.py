"""`show`, `logs` and `report`."""

from html.parser import HTMLParser
from pathlib import Path

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from ambu.failures.model import Failure
from ambu.judge.verdict import Verdict
from ambu.loop.history import Attempt, Round
from ambu.opencode.reports import Cut
from ambu.records.github import publish
from ambu.records.report import file_diffs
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
    named = {name: [HOSTILE] for name in (*lists, "undone", "left_alone", "notes")}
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


def migration(history):
    """177 failures, then 133, then 134 in a round that was not kept."""
    tests = tuple(f"tests/test_models.py::test_field[{number},x]" for number in range(177))
    verdicts = [
        Verdict(failure=failure("TypeError"), failing=tests, known=("test_offline",)),
        Verdict(failure=failure("KeyError"), failing=tests[44:], fixed=tests[:44], flaky=("test_clock",)),
        Verdict(
            failure=failure("OSError"), failing=tests[43:], fixed=tests[:43], changed_tests=("test_new",)
        ),
    ]
    attempts = [None, Attempt(model="a/b"), Attempt(model="a/b", base=1, undone={"conftest.py": "a judge"})]
    return history.add(
        record={"rounds": [Round(number, attempts[number], verdicts[number]) for number in range(3)]},
        status="failed",
        detail="Failures went from 177 to 133.",
        kept_round=1,
        resumed_from="20270101-000000-aaaaaa",
        failing_tests=list(tests[44:]),
        known_failures=["test_offline"],
        flaky_tests=["test_clock"],
        proved_by=["test_proof"],
        changed_tests=["test_new"],
        undone=["conftest.py"],
        left_alone=["notes.md"],
        notes=["Left alone: notes.md. `agentctl diff --all` shows how."],
    )


@pytest.mark.parametrize("view", ["show", "report"])
def test_each_round_is_compared_with_the_one_that_it_went_on_from(history, agentctl, view):
    migration(history)
    text = agentctl("show").stdout if view == "show" else Page(agentctl("report", "--json")).text
    _, _, first, second = regex.split(r"(?m)^\[?Round \d\]?(?: \(not kept\))?(?: Initial check)?$", text)
    assert regex.search(r"Fixed:? ?44, such as", first)
    assert ("177 to 133" in first, "133 to 134" in second, "Fixed" in second) == (True, True, False)
    assert regex.search(r"Newly broken:? ?tests/test_models.py::test_field\[43,x\]", second)


@pytest.mark.parametrize("view", ["show", "report", "job summary"])
def test_every_outcome_is_shown_under_its_heading(history, agentctl, monkeypatch, tmp_path, view):
    folder = migration(history)
    if view == "job summary":
        monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
        publish(folder.read_summary())
        text = (tmp_path / "summary").read_text()
    else:
        text = (
            agentctl("show", "--summary").stdout
            if view == "show"
            else Page(agentctl("report", "--json")).text
        )
    for heading, item in {
        "Resumed from": "aaaaaa",
        "Failed the last check": "[44,x]",
        "Known failures": "test_offline",
        "Flaky": "test_clock",
        "Proved by": "test_proof",
        "Changed tests": "test_new",
        "Undone": "conftest.py",
        "Left alone": "notes.md",
        "Failures went": "177 to 133",
    }.items():
        assert any(heading in line and item in line for line in text.splitlines()), heading


def test_a_pass_with_known_failures_is_called_neither_failed_nor_unverified(history, agentctl, monkeypatch):
    rounds = [Round(0, None, Verdict(known=("test_offline",)))]
    known = {"check": "pytest", "final_check_passed": False, "known_failures": ["test_offline"]}
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary")
    publish(history.add(record={"rounds": rounds}, **known).read_summary())
    for text in (
        agentctl("show").stdout,
        Page(agentctl("report", "--json")).text,
        Path("summary").read_text(),
    ):
        assert ", but for 1 known failure" in text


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
