from pathlib import Path

import regex

from ambu.settings import FLAGS

ROOT = Path(__file__).parents[1]


def test_every_link_leads_to_a_file_and_a_heading():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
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
