import json

import pytest
from filelock import FileLock

from ambu.records.folder import FORMAT
from ambu.result import Tokens
from tests.records.stored import History


def ids(finished):
    return [result["task_id"] for result in finished.json]


def test_no_runs_is_an_empty_list_and_writes_nothing(history, agentctl, home):
    assert agentctl("status", "--json").json == []
    assert "No runs" in agentctl("status").stdout
    assert "There are no runs" in agentctl("show").refusal
    assert not any(home.iterdir())


def test_the_table_shows_the_latest_and_totals_them_all(history, agentctl):
    spend = {"total_tokens": Tokens(total=1000), "cost": 0.01, "rounds_prevented": 2}
    names = [history.add(status="blocked", **spend).path.name for _ in range(22)]
    names.append(history.add(total_tokens=Tokens(total=5)).path.name)
    table = agentctl("status").stdout
    assert [name for name in names if name in table] == names[-20:]
    assert "23 runs: 22 blocked, 1 completed" in table
    assert "22,005 tokens, $0.2200 (and 1 run with no price), 44 rounds prevented" in table
    assert ids(agentctl("status", "--json")) == names
    assert ids(agentctl("status", "--json", "--limit", 2)) == names[-2:]


@pytest.mark.parametrize("width", [40, 60, 80, 120])
def test_the_table_fits_the_terminal(history, agentctl, monkeypatch, width):
    name = history.add(status="blocked", halt_reason="repeated_identical_failure", model="m/" * 90).path.name
    monkeypatch.setenv("COLUMNS", str(width))
    table = agentctl("status", "--all").stdout
    assert max(map(len, table.splitlines())) <= width
    assert f"{name}  blocked" in table


def test_the_default_is_this_workspace_even_from_a_subfolder(history, agentctl, monkeypatch):
    elsewhere = History(history.root.parent / "other")
    here, there = history.add().path.name, elsewhere.add(task_id="20270202-000000-123456").path.name
    history.put({"src/a.py": "", "vendored/.git/HEAD": ""})
    monkeypatch.chdir("src")
    assert ids(agentctl("status", "--json")) == [here]
    assert agentctl("show", "--json").json["task_id"] == here
    assert ids(agentctl("status", "--json", "--all")) == [here, there]
    assert ids(agentctl("status", "--json", "--workspace", "../vendored")) == []
    elsewhere.root.rmdir()
    assert ids(agentctl("status", "--json", "--workspace", elsewhere.root)) == [there]
    assert "not a folder" in agentctl("status", "--workspace", "typo").refusal


def test_an_id_is_a_prefix_or_the_suffix_in_any_workspace(history, agentctl):
    history.add(task_id="20270101-000000-aaaaaa")
    History(history.root.parent / "other").add(task_id="20270102-000000-bbbbbb")
    for typed in ("20270102", "bbbbbb", "20270102-000000-bbbbbb"):
        assert agentctl("show", typed, "--json").json["task_id"] == "20270102-000000-bbbbbb"
    assert "ambiguous" in agentctl("show", "202701").refusal
    for typed in ("", "..", "*", "bbb", "2028"):
        assert "No run has the ID" in agentctl("undo", typed).refusal


def test_a_run_is_running_only_while_its_lock_is_held(history, agentctl):
    folder = history.add(status="running")
    with FileLock(folder.lock_file):
        assert agentctl("status", "--json").json[0]["status"] == "running"
        assert "still running" in agentctl("undo").refusal
    assert agentctl("status", "--json").json[0]["status"] == "interrupted"
    assert "Status: INTERRUPTED" in agentctl("show").stdout


def test_a_damaged_record_hides_no_others(history, agentctl):
    sound, broken = history.add(), history.add()
    (sound.path.parent / ".DS_Store").touch()
    (sound.path.parent / "20270303-000000-000000").mkdir()
    original = broken.result_file.read_bytes()
    damage = [b"", b"[]", b"null", b"\xff\xfe", b"[" * 100_000, original.replace(b"completed", b"odd")]
    damage += [original[:end] for end in range(1, len(original), len(original) // 10)]
    for key in ("status", "rounds", "total_tokens", "cost", "started_at", "format", "denied"):
        damage.append(json.dumps(json.loads(original) | {key: [1]}).encode())
    for content in damage:
        broken.result_file.write_bytes(content)
        listing = agentctl("status", "--json")
        assert (listing.code, ids(listing)) == (0, [sound.path.name])
        (warning,) = listing.stderr.splitlines()
        assert broken.path.name in warning
    broken.result_file.unlink()
    assert "damaged" in agentctl("status").stderr
    assert "damaged" in agentctl("undo").refusal


def test_a_long_result_is_listed_whole(history, agentctl):
    tests = [f"test_many.py::test_{number}" for number in range(5000)]
    history.add(failing_tests=tests)
    assert agentctl("status", "--json").json[0]["failing_tests"] == tests


def test_a_newer_format_asks_for_an_upgrade(history, agentctl):
    history.add().result_file.write_text(json.dumps({"format": FORMAT + 1}))
    assert "Upgrade Ambu" in agentctl("status").stderr
    assert "Upgrade Ambu" in agentctl("show").refusal


def test_a_file_name_that_is_not_utf8_is_no_damage(history, agentctl):
    history.add(changed_files=["caf\udce9.py"], answer="##[error]")
    listing = agentctl("status", "--json")
    assert (listing.json[0]["changed_files"], listing.stderr) == (["caf\udce9.py"], "")
    assert "##[" not in listing.stdout
    assert "Changed: caf?.py" in agentctl("show").stdout


@pytest.mark.parametrize(
    "line",
    ["status --limit 0", "logs --tail x", "diff --round 1.5", "prune --keep=-1", "prune --older-than nan"],
)
def test_a_bad_number_is_refused(history, agentctl, line):
    history.add()
    assert "Bad value" in agentctl(*line.split()).refusal
