"""Against the published plugin, loaded by real OpenCode."""

import json
import os
import subprocess

import pytest

from ambu.bridges.slim import load_slim
from tests.bridges.real_slim import OFFLINE_SETTINGS, opencode_config
from tests.bridges.slim_cases import lay_out


@pytest.mark.slow
def test_ambu_and_the_plugin_agree(opencode, home, tmp_path):
    presets = {
        "base": {"librarian": {"model": [{"id": "a/one", "variant": "low"}, "a/two"], "skills": ["*", "!x"]}},
        "day": {"extends": "base", "agents": {"explore": {"inheritModelFrom": "orchestrator"}}},
    }
    agents = {"oracle": {"skills_add": ["audit"], "variant": "high"}, "coder": {"model": "a/coder"}}
    own_agents = {"designer": {"model": "b/own", "permission": {"skill": {"*": "allow"}}}}
    own_agents |= {"orchestrator": {"model": "b/lead"}, "explorer": {"model": "b/unused"}}
    files = {
        "~/.config/opencode/opencode.json": opencode_config() | {"agent": own_agents},
        "~/.config/opencode/oh-my-opencode-slim.jsonc": OFFLINE_SETTINGS | {"presets": presets},
        "./.opencode/oh-my-opencode-slim.json": {"preset": "day", "agents": agents, "disabled_skills": "y"},
        "./.opencode/oh-my-opencode-slim/day/coder.md": "You build.",
        "./.opencode/oh-my-opencode-slim/coder_append.md": "Briefly.",
    }
    environ = os.environ | lay_out(files, {"PWD": "./", "OPENCODE_DISABLE_AUTOUPDATE": "1"}, home, tmp_path)
    # To a file, since OpenCode cuts long output on a pipe.
    with (home / "resolved.json").open("w") as output:
        command = [opencode, "debug", "config"]
        subprocess.run(command, cwd=tmp_path, env=environ, stdout=output, check=True, timeout=120)
    resolved = json.loads((home / "resolved.json").read_text())

    ours = load_slim(tmp_path, environ, own_agents).agents
    assert len(ours) == 6
    for name, agent in ours.items():
        theirs = resolved["agent"][name]
        assert (agent.model, agent.variant) == (theirs.get("model"), theirs.get("variant"))
        # An entry in OpenCode's config that says nothing of skills loses slim's list there; Ambu keeps it.
        skills = {"*": "deny", "y": "deny"} if name == "explorer" else theirs["permission"]["skill"]
        assert list(agent.skills.items()) == list(skills.items())
    assert ours["coder"].prompt == resolved["agent"]["coder"]["prompt"]
    assert not resolved.get("mcp")
