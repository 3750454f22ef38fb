import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ambu.bridges.slim import allowed_servers, default_agent, load_slim, skill_permissions
from ambu.bridges.slim.files import MAX_FILE_BYTES
from tests.bridges.slim_cases import CASES, lay_out

USER = "~/.config/opencode/oh-my-opencode-slim.json"
PROJECT = "./.opencode/oh-my-opencode-slim.json"
FIXER = {"agents": {"fixer": {"model": "a/fixer"}}}


@pytest.fixture
def load(home, tmp_path):
    def load(files, env=(), opencode=()):
        return load_slim(tmp_path, lay_out(files, dict(env), home, tmp_path), dict(opencode))

    return load


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_agents_are_those_of_the_published_plugin(load, case):
    agents = load(case["files"], case["env"]).agents
    if not case["files"]:
        assert agents == {}
        agents = {name: default_agent(name) for name in case["expect"]}
    assert set(agents) == {name for name, expected in case["expect"].items() if expected}
    for name, agent in agents.items():
        expected = case["expect"][name]
        assert (agent.model, agent.variant) == (expected["model"], expected["variant"])
        assert list(agent.fallback_models) == expected["fallback_models"]
        assert list(agent.skills.items()) == list(expected["skills"].items())


def test_without_a_file_no_parser_is_imported(tmp_path):
    program = (
        "import os, pathlib, sys; from ambu.bridges.slim import load_slim;"
        "load_slim(pathlib.Path.cwd(), os.environ);"
        "print([name for name in ('jsonc', 'pydantic_core', 'regex') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "[]\n"


def test_each_value_names_its_source(load, home, tmp_path):
    presets = {
        "base": {"librarian": {"model": ["a/one", "a/two"], "variant": "low"}},
        "day": {"extends": "base", "librarian": {"skills": ["docs"]}},
    }
    project = {"agents": {"librarian": {"variant": "high", "mcps": ["*"]}}}
    agents = load({USER: {"preset": "day", "presets": presets}, PROJECT: project}).agents
    user_file, project_file = home / USER[2:], str(tmp_path / PROJECT)
    assert agents["librarian"].sources == {
        "model": f"{user_file}, preset base",
        "variant": project_file,
        "fallback_models": f"{user_file}, preset base",
        "skills": f"{user_file}, preset day",
        "mcps": project_file,
    }
    assert agents["librarian"].source == f"{user_file}, preset base"
    assert agents["fixer"].source == f"{user_file}, preset base (librarian's)"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"agents": {"oracle": {"model": "a/b" "variant": "x"}}}', "after the key 'model'"),
        ("{'agents': {}}", "not valid JSON"),
        ('{"note": NaN}', "not valid JSON"),
        ("", "not valid JSON"),
        pytest.param("[" * 50_000, "not valid JSON", id="deep"),
        pytest.param(" " * MAX_FILE_BYTES + "{}", "at most 1,000,000 bytes", id="huge"),
        ("[]", "the top level should be"),
        ('{"fallback": {"chains": {}}}', "no setting 'fallback.chains'"),
        ('{"presets": {"p": {"oracle": {"effort": 1}}}}', "no setting 'presets.p.oracle.effort'"),
        ('{"agents": {"oracle": {"model": []}}}', "'agents.oracle.model' should be \"provider/id\""),
        ('{"agents": {"oracle": {"model": null}}}', "'agents.oracle.model'"),
        ('{"agents": {"oracle": {"temperature": "1"}}}', "'agents.oracle.temperature'"),
        ('{"agents": {"orchestrator": {"orchestratorPrompt": "x"}}}', "orchestratorPrompt"),
        ('{"presets": {"p": {"agents": {}}}}', "'presets.p' should not have an empty"),
        ('{"disabled_agents": [1]}', "'disabled_agents.0'"),
    ],
)
def test_a_file_that_slim_drops_gets_one_warning_and_the_other_still_counts(load, tmp_path, text, reason):
    slim = load({USER: FIXER | {"preset": "p"}, PROJECT: text})
    [warning] = slim.warnings
    assert str(tmp_path / PROJECT) in warning and reason in warning and "\n" not in warning
    assert slim.agents["fixer"].model == "a/fixer"


@pytest.mark.parametrize(
    "extra",
    [
        {"$schema": "x", "tmux": 1},
        {"multiplexer": {"type": "screen"}},
        {"disabled_skills": 7},
        {"fallback": {"timeoutMs": "soon", "maxRetries": 2.0}},
        {"council": {"master": 1, "presets": {"p": {"master": {}, "councillors": {"a": {"model": "a/b"}}}}}},
    ],
)
def test_what_slim_forgives_is_forgiven(load, extra):
    slim = load({USER: FIXER | extra})
    assert (slim.warnings, slim.agents["fixer"].model) == ((), "a/fixer")


def test_a_folder_in_place_of_the_file_is_a_warning(load):
    [warning] = load({f"{USER}/inside": ""}).warnings
    assert "not a regular file" in warning


def test_a_warning_does_not_quote_a_variable(load):
    [warning] = load({USER: '{"preset": "{env:TOKEN}"}'}, {"TOKEN": 'hunter2" hunter2'}).warnings
    assert "hunter2" not in warning


def test_variables_are_text_and_do_nothing_in_comments(load):
    text = '// {env:LINES}\n{"agents": {"fixer": {"model": "{env:MODEL}", "temperature": {env:HEAT}}}}'
    slim = load({USER: text}, {"LINES": "one\ntwo", "MODEL": "a//b", "HEAT": "1"})
    assert slim.agents["fixer"].model == "a//b"


@pytest.mark.parametrize(
    ("presets", "hint"),
    [({"dya": {}}, "Did you mean 'dya'?"), ({"day": {"extends": "day"}}, "extends itself")],
)
def test_a_preset_that_cannot_apply_is_a_warning(load, presets, hint):
    slim = load({USER: FIXER | {"preset": "day", "presets": presets}})
    assert hint in slim.warnings[0]
    assert slim.agents["fixer"].model == "a/fixer"


@pytest.mark.parametrize(
    "agents",
    [
        {"oracle": {"displayName": "Wise One"}},
        {"oracle": {"displayName": "fixer"}},
        {"../x": {"model": "a/b"}},
    ],
)
def test_a_name_that_stops_the_plugin_leaves_no_agents(load, agents):
    slim = load({USER: {"agents": agents}})
    assert slim.agents == {} and "slim cannot load" in slim.warnings[0]


def test_opencodes_own_config_is_strongest(load):
    chain = {"model": ["a/one", "a/two"], "variant": "low", "skills": ["tdd"]}
    config = {"agents": {"fixer": chain, "oracle": chain, "explorer": {"inheritModelFrom": "orchestrator"}}}
    opencode = {
        "fixer": {"model": "b/own"},
        "oracle": {"variant": "max", "permission": {"skill": "allow"}},
        "orchestrator": {"model": "b/lead"},
        "explorer": {"model": "b/unused"},
        "designer": {"disable": True},
        "librarian": "nonsense",
    }
    agents = load({USER: config}, opencode=opencode).agents
    assert agents["fixer"][:4] == ("b/own", "low", (), {"*": "deny", "tdd": "allow"})
    assert agents["fixer"].source == "OpenCode's config, agent.fixer"
    assert agents["oracle"][:4] == ("a/one", "max", ("a/two",), {"*": "allow"})
    assert agents["explorer"].model == "b/lead"
    assert set(agents) == {"fixer", "oracle", "explorer", "librarian"}


def test_custom_agents_take_their_prompt_from_the_nearest_file(load):
    agents = {"auditor": {"model": "a/b"}, "inline": {"model": "a/b", "prompt": "Inline."}, "idle": {}}
    found = load(
        {
            USER: {"preset": "day", "presets": {"day": agents}},
            "./.opencode/oh-my-opencode-slim/auditor.md": "\ufeffProject.",
            "./.opencode/oh-my-opencode-slim/inline.md": "Unused.",
            "~/.config/opencode/oh-my-opencode-slim/day/auditor.md": "Unused.",
            "~/.config/opencode/oh-my-opencode-slim/day/auditor_append.md": "Preset.",
            "~/.config/opencode/oh-my-opencode-slim/auditor_append.md": "Unused.",
        }
    ).agents
    prompts = {name: agent.prompt for name, agent in found.items() if agent.custom}
    assert prompts == {"auditor": "Project.\n\nPreset.", "inline": "Inline."}


def test_local_skills_are_read_as_people_save_them_and_links_are_not_followed(load, tmp_path, home):
    files = {
        USER: {"agents": {"fixer": {"skills_include_local": True}}},
        "./.opencode/skills/a/deep/SKILL.md": "\ufeff---\r\nname: 'Zed' \r\n---\r\n",
        "./.opencode/skills/b/SKILL.md": "---\nname: db\n---\nname: body",
        "./.opencode/skills/c/SKILL.md": "name: no-front-matter",
        "~/outside/SKILL.md": "---\nname: outside\n---\n",
    }
    load(files)
    (tmp_path / ".opencode/skills/link").symlink_to(home / "outside")
    assert list(load(files).agents["fixer"].skills) == ["*", "db", "Zed"]


def test_only_the_librarian_has_servers_by_default(load):
    agents = load({USER: FIXER}).agents
    assert {name: agent.mcps for name, agent in agents.items() if agent.mcps} == {
        "librarian": ("context7", "gh_grep")
    }


@pytest.mark.parametrize(
    ("mcps", "allowed"),
    [([], []), (["*"], ["a", "b"]), (["!a", "*", "a"], ["b"]), (["b", "c"], ["b"]), (["a", "!*"], [])],
)
def test_allowed_servers(mcps, allowed):
    assert allowed_servers(mcps, ["a", "b"]) == allowed


def test_a_star_stays_first_so_that_exclusions_hold():
    assert list(skill_permissions(["!x", "*", "y"]).items()) == [
        ("*", "allow"),
        ("x", "deny"),
        ("y", "allow"),
    ]


GAPS = ["", " ", "\t", "\r\n", '// "x": 1,\r\n', '/* ,} " \n */', "// {env:HOME}\n"]
SCRAPS = ["", '"', "null", "{", "[]", "/*", "\0", "\\ud800", "1e999"]
TEXTS = [text for case in CASES for name, text in case["files"].items() if "slim.json" in name]


@settings(max_examples=40)
@given(st.data())
def test_layout_and_comments_change_nothing(load, data):
    agents = {"fixer": {"model": ["a/b//c", {"id": "d/*e*/"}], "skills": ["x,]", '"']}}
    text = data.draw(st.sampled_from(["", "\ufeff"]))
    for piece in json.dumps({"agents": agents}, indent=0).split("\n"):
        trailing_comma = piece[0] in "]}" and data.draw(st.booleans())
        text += "," * trailing_comma + data.draw(st.sampled_from(GAPS)) + piece
    assert load({USER: text}) == load({USER: {"agents": agents}})


@given(st.sampled_from(TEXTS), st.sampled_from(SCRAPS), st.floats(0, 1), st.integers(0, 8))
def test_a_damaged_file_gets_one_line_at_most(load, text, scrap, place, lost):
    at = int(place * len(text))
    slim = load({USER: text[:at] + scrap + text[at + lost :]})
    assert len(slim.warnings) <= 1 and "\n" not in "".join(slim.warnings)
