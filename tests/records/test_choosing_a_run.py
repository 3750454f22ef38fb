"""Which run `diff` and `accept` mean when no ID is given."""

import pytest

import ambu
from ambu.text import short_id


def in_a_copy(history, goal):
    folder = history.add(record={"goal": goal}, changed_files=["a.py"])
    folder.write(folder.ledger_file, '{"in_copy": true}')
    return folder.path.name


@pytest.mark.parametrize("command", ["diff", "accept"])
def test_several_waiting_copies_are_named_and_none_is_taken(history, agentctl, command):
    first, second = in_a_copy(history, "Add CSV"), in_a_copy(history, "Add PDF")
    history.add(autonomy="read_only")
    refusal = agentctl(command).refusal
    assert f"{short_id(second)} (Add PDF), {short_id(first)} (Add CSV)" in refusal
    assert f"`agentctl {command} {short_id(second)}`" in refusal
    assert (history.files(), len(agentctl("status", "--json").json)) == ({}, 3)
    assert agentctl(command, first, *["--dry-run"] * (command == "accept")).code == 0


def test_accepting_one_does_not_make_the_other_the_default(history, agentctl):
    first, second = in_a_copy(history, "Add CSV"), in_a_copy(history, "Add PDF")
    history.add(resumed_from=second)
    with pytest.raises(ambu.AmbuError, match=rf"accepted: {short_id(first)} \(Add CSV\)\. "):
        ambu.accept()
    history.add(resumed_from=first)
    assert agentctl("diff").code == 0


def test_a_copy_from_before_a_run_in_the_tree_no_longer_waits(history, agentctl):
    in_a_copy(history, "Add CSV")
    history.add()
    latest = in_a_copy(history, "Add PDF")
    assert agentctl("diff", "--json").json["task_id"] == latest


def test_python_takes_the_workspace_from_the_variable_and_no_negative_round(history, monkeypatch):
    name = history.add().path.name
    monkeypatch.chdir(history.root.parent)
    monkeypatch.setenv("AMBU_WORKSPACE", str(history.root))
    with pytest.raises(ambu.AmbuError, match=f"Run {name} has no round -1"):
        ambu.accept(round=-1)
