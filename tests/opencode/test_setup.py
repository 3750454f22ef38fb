import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.errors import AmbuError
from ambu.opencode.catalog import small_catalog
from ambu.opencode.faults import from_provider
from ambu.opencode.permissions import only_reads, permissions
from ambu.opencode.user_config import UserConfig, read_user_config
from ambu.prompts.stations import UNSET, Station

FIXER = Station("fixer", "workspace_write", **UNSET, sources={})


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def test_the_project_beats_the_user_and_only_the_project_is_carried(tmp_path, home):
    put(home / ".config/opencode/opencode.json", {"model": "user/model", "plugin": ["one"], "share": "auto"})
    put(tmp_path / "opencode.jsonc", {"model": "project/model", "plugin": ["./two.js"]})
    config = read_user_config(tmp_path)
    assert config.default_model == "project/model"
    assert config.merged["plugin"] == ["one", (tmp_path / "two.js").as_uri()]
    assert "share" not in config.carried


def test_a_recent_model_counts_unless_it_is_the_anonymous_one(tmp_path, home):
    recent = [{"providerID": "opencode", "modelID": "big-pickle"}, {"providerID": "a", "modelID": "b"}]
    put(home / ".local/state/opencode/model.json", {"recent": recent})
    assert read_user_config(tmp_path).default_model is None
    put(home / ".local/share/opencode/auth.json", {"a": {"type": "api", "key": "key"}})
    assert read_user_config(tmp_path).default_model == "a/b"
    put(tmp_path / "opencode.json", {"model": "c/d", "agent": {"build": {"model": "e/f"}}})
    assert read_user_config(tmp_path).default_model == "e/f"


def test_secrets_are_found_wherever_the_config_holds_them():
    options = {"apiKey": "ollama", "baseURL": "http://host/v1", "headers": {"Authorization": "Bearer h34der"}}
    config = {"provider": {"a": {"options": options}}, "mcp": {"b": {"environment": {"MY_TOKEN": "t0ken"}}}}
    assert set(UserConfig(config, {}).secrets()) == {"h34der", "t0ken"}


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("Rate limit reached. Try again in 1s, or upgrade in your billing settings", "transient"),
        ("Quota exceeded for requests per minute", "transient"),
        ("Resource has been exhausted (e.g. check quota).", "transient"),
        ("You exceeded your current quota", "agent_error"),
        ("Your credit balance is too low", "agent_error"),
    ],
)
def test_an_empty_account_is_told_from_a_rate_limit(words, reason):
    assert from_provider(words, retryable=True).reason == reason


@given(st.lists(st.sampled_from(['"', "\\", "\n", "{env:HOME}", "//", "é", "/*", ",}"])).map("".join))
def test_any_value_survives_expansion(tmp_path, monkeypatch, value):
    (tmp_path / "opencode.json").write_bytes(
        b'\xef\xbb\xbf{\r\n// {file:absent}\r\n"username": "{env:VALUE}",}'
    )
    monkeypatch.setenv("VALUE", value)
    assert read_user_config(tmp_path).merged["username"] == value


@pytest.mark.parametrize(
    "text", ["{", "[]", '{"a": "{file:absent}"}', '{"provider": {"a": 1}}', '{"instructions": 1}']
)
def test_a_broken_config_names_its_file(tmp_path, text):
    (tmp_path / "opencode.json").write_text(text)
    with pytest.raises(AmbuError, match=r"opencode\.json"):
        read_user_config(tmp_path)


@pytest.mark.parametrize(
    ("theirs", "bash"),
    [
        ({"permission": "allow"}, {"*": "allow"}),
        ({"permission": {"bash": "ask"}}, {"*": "allow"}),
        (
            {"permission": {"bash": {"rm *": "ask", "curl *": "deny"}}},
            {"*": "allow", "rm *": "deny", "curl *": "deny"},
        ),
        ({"permission": {"*": "deny", "bash": {"pytest*": "allow"}}}, {"*": "deny", "pytest*": "allow"}),
        ({"tools": {"bash": False}}, {"*": "deny"}),
    ],
)
def test_the_users_denies_are_kept_and_their_allows_add_no_tool(theirs, bash):
    rules = permissions(FIXER, UserConfig(theirs, {}), [])
    assert list(rules["bash"].items()) == list(bash.items())
    assert next(iter(rules.items())) == ("*", "deny") and "task" not in rules


def test_the_catalog_is_trimmed_only_when_that_is_sure_to_keep_the_model(home):
    own = UserConfig({"provider": {name: {"models": {"m": {}}} for name in ("mine", "openai")}}, {})
    assert (small_catalog("mine/m", own), small_catalog("openai/m", own)) == ({}, None)
    entry = {"models": {"known": {"cost": {"input": 1}}}}
    put(home / ".cache/opencode/models.json", {"openai": entry, "other": entry})
    assert small_catalog("openai/known", own) == {"openai": entry}
    assert [small_catalog(model, own) for model in ("openai/newer", "mine/m", None)] == [None, {}, None]


def test_a_plugin_finds_every_provider_that_is_set_up_in_the_catalog(home, monkeypatch):
    entries = {
        name: {"env": [f"{name}_KEY"], "models": {"m": {}}} for name in ("used", "login", "keyed", "other")
    }
    put(home / ".cache/opencode/models.json", entries)
    monkeypatch.setenv("keyed_KEY", "key")
    config = UserConfig({"plugin": ["any"]}, {}, logins={"login": "oauth"})
    assert set(small_catalog("used/m", config)) == {"used", "login", "keyed"}
    assert small_catalog("used/m", UserConfig({}, {}, logins={"https://example.com": "wellknown"})) is None


def test_mcp_tools_by_name():
    assert all(map(only_reads, ["resolve-library-id", "query-docs", "searchGitHub", "get_issue"]))
    assert not any(map(only_reads, ["write_file", "findAndReplace", "frobnicate", "execute_query"]))


def test_opencode_can_start_before_the_guard_and_the_bridges_are_loaded():
    late = ("tree_sitter", "psutil", "ambu.guard.rules", "ambu.bridges.slim.files", "ambu.bridges.amb")
    code = f"import sys, ambu.opencode.driver; print([name for name in {late} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
