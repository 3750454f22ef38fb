import shlex
import tomllib
from dataclasses import fields
from pathlib import Path

import regex

from ambu.cli.commands import COMMANDS
from ambu.cli.parser import parse
from ambu.events import Event
from ambu.loop.decide import BLOCKING
from ambu.result import Result
from ambu.settings import FLAGS

ROOT = Path(__file__).parents[1]


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for name, anchor in regex.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / (name or page.name)
            assert target.exists(), (page.name, name)
            if anchor:
                headings = regex.findall(r"(?m)^#+ (.*)", target.read_text())
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings], (
                    page.name,
                    anchor,
                )


def test_every_flag_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text()
    assert [flag.option for flag in FLAGS if f"`{flag.option}" not in manual] == []


def test_every_command_ending_and_key_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text()
    keys = Result(status="completed", agent="fixer", model=None).as_json()
    assert [name for name in (*COMMANDS, *BLOCKING, *keys) if not regex.search(rf"`{name}[ `]", manual)] == []


def test_every_command_line_parses():
    pages = "".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    lines = regex.findall(r"(?m)^(?:\$ )?agentctl ([^|\n]*)", pages)
    assert len(lines) > 30
    for line in lines:
        assert parse(shlex.split(line, comments=True))[0] in COMMANDS


def test_every_milestone_is_in_the_manual_with_its_keys():
    rows = dict(regex.findall(r"(?m)^\| `(\w+)` \| (.*)", (ROOT / "docs/ci.md").read_text()))
    for kind in Event.__subclasses__():
        if kind.milestone:
            assert set(regex.findall(r"`(\w+)`", rows[kind.event])) == {key.name for key in fields(kind)}


def test_the_layers_are_those_that_lint_enforces():
    [contract] = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    table = (ROOT / "docs/architecture.md").read_text().partition("## Layers")[2].partition("\n## ")[0]
    rows = [set(regex.findall(r"`(\w+)", cell)) for cell in regex.findall(r"(?m)^\| (`[^|]*)", table)]
    assert rows == [set(layer.split(" | ")) for layer in contract["layers"]]
