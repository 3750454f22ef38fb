from pathlib import Path

import pytest

from ambu.guard.commands import command_capabilities
from ambu.guard.git_commands import DISCARDS_WORK, GIT_WORK
from ambu.guard.rule_matching import TABLES, matches, rules_of
from ambu.guard.targets import FORMATTERS, MANIFESTS

ROOT = Path("/home/dev/project")


def examples():
    groups = {}
    for line in Path(__file__).with_name("command_examples.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("[") and line.endswith("]"):
            group = groups[line[1:-1]] = []
        elif line and not line.startswith("#"):
            group.append(line.replace("⏎", "\n"))
    return groups


@pytest.mark.parametrize(("label", "commands"), examples().items(), ids=list(examples()))
def test_commands_need_exactly_their_capabilities(label, commands, monkeypatch):
    monkeypatch.setenv("HOME", str(ROOT.parent))
    monkeypatch.delenv("TMPDIR", raising=False)
    found = {command: " ".join(sorted(command_capabilities(command, root=ROOT))) for command in commands}
    assert {command: got for command, got in found.items() if got != label} == {}


def test_the_root_may_be_a_relative_string():
    assert command_capabilities("rm -rf src; echo > a", root=".") == {"destructive_delete"}


def test_the_disk_is_not_consulted(tmp_path):
    (tmp_path / "run.sh").write_text("git push")
    assert command_capabilities("sh run.sh", root=tmp_path) == frozenset()


def test_every_rule_can_match():
    def sample(pattern):
        return pattern.split("|")[0].replace("*", "x")

    for table in (*TABLES.values(), *GIT_WORK.values(), *MANIFESTS.values(), DISCARDS_WORK, FORMATTERS):
        for rule in rules_of(table):
            args = [sample(word) for word in (*rule.subcommands, *rule.required) if word not in {"...", "$"}]
            assert matches(table, sample(rule.programs), args), rule
