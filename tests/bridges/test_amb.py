import subprocess
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.bridges.amb import find_server, notes
from ambu.bridges.amb.bridge import canonical_origin, identify, proposed_namespace
from ambu.bridges.amb.notes import Lesson
from ambu.bridges.amb.relevance import SearchTerms

ENTRY = {"type": "local", "command": ["/env/python", "-m", "agent_mem_bridge"], "environment": {"A": "own"}}
LESSON = Lesson("sha256:1", "pytest", "test_login fails", "Added the key.", ["b.py", "a.py"], True, "fixer")


def redact(text):
    return text.replace("hunter\n2", "***")


def read(items, words="", identities=("here",), shared=False):
    return notes.NoteReader(SearchTerms.of(words), identities, redact, shared).notes(items)


def test_the_setting_beats_opencodes_entry_which_beats_the_path(tmp_path):
    script = tmp_path / "agent-memory-bridge"
    script.touch(mode=0o755)
    environ = {"PATH": str(tmp_path), "A": "inherited", "B": "kept"}
    assert find_server(["./mine"], {"m": ENTRY}, environ).command == ("./mine",)
    from_entry = find_server([], {"m": ENTRY}, environ)
    assert from_entry.command == tuple(ENTRY["command"])
    assert (from_entry.environment["A"], from_entry.environment["B"]) == ("own", "kept")
    assert "kept" not in repr(from_entry)
    assert find_server([], {}, environ).command == (str(script),)


def test_entries_that_do_not_start_the_bridge_are_passed_over(tmp_path):
    (tmp_path / "agent-memory-bridge").mkdir()
    entries = [
        ENTRY | {"enabled": False},
        {"type": "remote", "url": "http://localhost/agent-memory-bridge"},
        {"type": "local", "command": ["serve-files", str(tmp_path / "agent-memory-bridge")]},
        {"type": "local", "command": ["agent-memory-bridge", 1]},
        {"enabled": True},
        None,
    ]
    assert find_server([], dict(enumerate(entries)), {"PATH": str(tmp_path)}) is None


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("python -m agent_mem_bridge", True),
        ("uvx agent-memory-bridge==0.36.0", True),
        ("/env/bin/agent-memory-bridge", True),
        ("docker run -i agent-memory-bridge", False),
        ("/opt/agent-memory-bridge/start.sh", False),
    ],
)
def test_only_the_bridge_itself_is_asked_for_the_namespace(command, expected):
    assert find_server(command.split(), {}, {}).takes_subcommands is expected


@pytest.mark.parametrize(
    ("folder", "slug"),
    [("My_App.v2", "my-app-v2"), ("3d", "repo-3d"), ("项目", "project"), ("a" * 62 + " b", "a" * 62)],
)
def test_the_namespace_is_the_one_that_the_server_proposes(folder, slug):
    assert proposed_namespace(folder) == f"project:{slug}"


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Team/app.git",
        "https://me:pw@example.com/team/app/",
        "ssh://git@example.com:22/team/app",
    ],
)
def test_an_origin_has_one_spelling(url, tmp_path):
    assert canonical_origin(url, tmp_path) == "example.com/team/app"


def test_clones_and_subfolders_are_one_project_and_namesakes_are_not(tmp_path):
    for arguments in ("init -q one/app", "init -q two/app", "clone -q one/app three/app"):
        subprocess.run(["git", *arguments.split()], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "one/app/sub").mkdir()
    one, two, clone = (identify(tmp_path / parent / "app") for parent in ("one", "two", "three"))
    assert identify(tmp_path / "one/app/sub") == one
    assert set(one.identities) & set(clone.identities)
    assert not set(one.identities) & set(two.identities)


@pytest.mark.parametrize(
    ("words", "text", "relevant"),
    [
        ("fix the failing tests", "fix: the tests were failing", False),
        ("fixture", "Fixtures are in conftest.", True),
        ("test_token_expiration AssertionError 401", "Tokens expire after an hour.", True),
        ("test_cart_total AssertionError 401", "test_token_expiration AssertionError 401", False),
        ("test_cart_total KeyError price", "ModuleNotFoundError and KeyError in the mailer", False),
        ("NameError in load_config while parsing flags", "Call load_config first.", True),
        ("RateLimiter drops bursts", "The rate limiter is per host.", True),
        ("rename the billing address column", "The column order of the report is fixed.", False),
    ],
)
def test_relevance(words, text, relevant):
    assert bool(SearchTerms.of(words).score(text)) is relevant


def test_a_long_note_shows_the_part_that_matters():
    content = "Nothing to see. " * 400 + "Webhooks retry twice. " + "Nothing to see. " * 400
    [note] = read([{"content": content, "title": "Handbook"}], "webhook retries")
    assert note.relevance and note.text.startswith("Note: Handbook | …") and "Webhooks retry" in note.text


def test_the_station_and_the_order_of_files_do_not_make_a_new_record():
    again = replace(LESSON, station="coder", files=["a.py", "b.py"])
    assert len({notes.record(lesson, ["here"], redact)["content"] for lesson in (LESSON, again)}) == 1


def test_another_repositorys_record_shows_only_in_a_chosen_namespace_and_says_so():
    item = notes.record(LESSON, ["elsewhere"], redact)
    assert read([item]) == []
    assert read([item], shared=True)[0].text.startswith("Verified fix (from another repository): ")


@pytest.mark.parametrize("worked", [True, False])
def test_a_lesson_without_an_explanation_keeps_its_outcome(worked):
    [note] = read([notes.record(replace(LESSON, attempt="", worked=worked), ["here"], redact)])
    assert note.text.startswith("Verified fix: " if worked else "DEAD END") and "a.py, b.py" in note.text


def test_dead_ends_do_not_crowd_out_the_fix():
    lessons = [*(replace(LESSON, attempt=f"Try {n}.", worked=False) for n in range(20)), LESSON]
    found = read([notes.record(lesson, ["here"], redact) for lesson in lessons], "test_login")
    chosen = notes.choose(found, found, 5000)
    assert len(set(chosen)) == len(chosen) == notes.MAX_NOTES
    assert chosen[0].startswith("Verified fix: Added") and "Try 0." in chosen[1]


SCRAPS = ["\n", "\r", "\x85", "\u2028", "\x1c", "\0", "\udcff", "\x1b[31m", "status: 500", "fix: x", " "]
TEXTS = st.lists(st.sampled_from([*SCRAPS, "hunter\n2", "é", "word " * 30])).map(
    lambda scraps: "x" + "".join(scraps)
)


@given(TEXTS, TEXTS, TEXTS, st.integers(-5, 1500))
def test_any_text_stays_in_its_field_redacted_and_within_the_budget(check, symptom, attempt, budget):
    lesson = replace(LESSON, check=check, symptom=symptom, attempt=attempt, worked=False)
    item = notes.record(lesson, ["here"], redact)
    names = [line.partition(":")[0] for line in item["content"].splitlines()]
    assert names[:6] == ["record_type", "claim", "trigger", "symptom", "dead_end", "files"]
    assert b"hunter" not in (item["content"] + item["title"]).encode()
    chosen = notes.choose(read([item, {"content": attempt}]), [], budget)
    assert sum(map(len, chosen)) <= max(budget, 0)
    assert all(text.isprintable() and "hunter" not in text for text in chosen)
    assert budget < notes.MIN_CUT_NOTE_CHARACTERS or chosen[0].startswith("DEAD END")
