import json

import pytest

from ambu.configuration import load_settings
from ambu.errors import AmbuError
from ambu.opencode.user_config import read_user_config
from ambu.prompts.stations import load_stations


@pytest.fixture
def stations(tmp_path):
    def load(toml="", slim=None, **flags):
        (tmp_path / ".opencode").mkdir(exist_ok=True)
        (tmp_path / "ambu.toml").write_text(toml)
        (tmp_path / "opencode.json").write_text('{"model": "from/opencode"}')
        if slim:
            (tmp_path / ".opencode/oh-my-opencode-slim.json").write_text(json.dumps({"agents": slim}))
        return load_stations(load_settings({"workspace": tmp_path, **flags}), read_user_config(tmp_path))[0]

    return load


def test_where_a_model_comes_from(stations):
    slim, own = (
        {"fixer": {"model": ["from/slim", "next/one"]}},
        "model = 'for/all'\n[stations.fixer]\nmodel = 'its/own'",
    )
    assert stations()["fixer"].model == "from/opencode"
    assert stations(slim=slim)["coder"].model == "from/slim"
    assert [stations(own, slim)[name].model for name in ("fixer", "oracle")] == ["its/own", "for/all"]
    assert stations(own, slim)["fixer"].fallback_models == ("next/one",)
    pinned = stations(own, slim, model="from/flag")["fixer"]
    assert (pinned.model, pinned.fallback_models) == ("from/flag", ())


def test_where_the_models_to_escalate_to_come_from(stations):
    own = "escalate = ['for/all']\n[stations.fixer]\nescalate = ['its/own']"
    assert (stations()["fixer"].escalate, stations()["fixer"].sources["escalate"]) == ((), "default")
    assert [stations(own)[name].escalate for name in ("fixer", "coder")] == [("its/own",), ("for/all",)]
    assert stations(own, escalate=["a/b", "c/d"])["fixer"].escalate == ("a/b", "c/d")
    assert stations(own, model="a/b")["fixer"].escalate == ("its/own",)


def test_only_the_fixer_repairs_and_only_the_librarian_browses(stations):
    assert [name for name, station in stations().items() if station.repairs] == ["fixer"]
    assert [name for name, station in stations().items() if station.browses] == ["librarian"]


def test_new_stations_read_only_unless_they_say_otherwise(stations):
    found = stations(
        "[stations.scribe]\nautonomy = 'workspace_write'\nskills = ['tidy']", {"auditor": {"model": "a/b"}}
    )
    assert (found["scribe"].writes, found["auditor"].writes) == (True, False)
    assert found["scribe"].skills == {"*": "deny", "tidy": "allow"}


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("[stations.fixr]\nmodel = 'a/b'", "'fixer'"),
        ("[stations.oracle]\nautonomy = 'workspace_write'", "is fixed"),
    ],
)
def test_mistakes(stations, toml, words):
    with pytest.raises(AmbuError, match=words):
        stations(toml)
