import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.configuration import load_settings
from ambu.errors import AmbuError


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_layer_beats_the_ones_below(tmp_path, home, monkeypatch):
    assert load_settings({}).max_rounds == 5
    (home / ".config/ambu").mkdir(parents=True)
    (home / ".config/ambu/config.toml").write_text("max_rounds = 1\nmax-steps = 9")
    assert load_settings({}).max_rounds == 1
    (tmp_path / "pyproject.toml").write_text("[tool.ambu]\nmax-rounds = 2")
    assert load_settings({}).max_rounds == 2
    (tmp_path / "ambu.toml").write_text("max-rounds = 3")
    assert load_settings({}).max_rounds == 3
    assert load_settings({}, {"max_rounds": 4}).max_rounds == 4
    monkeypatch.setenv("AMBU_MAX_ROUNDS", "6")
    assert load_settings({}, {"max_rounds": 4}).max_rounds == 6
    settings = load_settings({"max_rounds": "7"})
    assert (settings.max_rounds, settings.max_steps) == (7, 9)


def test_variables_are_typed_and_strangers_are_left_alone(monkeypatch):
    for name, value in {"AMBU_FORCE": "false", "AMBU_CHECK": "pytest -k a,b", "AMBU_SOURCE": "x"}.items():
        monkeypatch.setenv(name, value)
    settings = load_settings({})
    assert (settings.force, settings.check) == (False, ("pytest -k a,b",))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"max-round = 3", "Did you mean 'max_rounds'?"),
        (b"[stations.fixer]\nmodle = 'a/b'", "Did you mean 'model'?"),
        (b"max-rounds = 0", "greater than or equal to 1"),
        (b"max-rounds = true", "not a switch"),
        (b"timeout = nan", "timeout"),
        (b"keep = 'worst'", "'best' or 'last'"),
        (b"approve = ['deploy']", "pass --approve"),
        (b"stations = 3", "stations"),
        (b"check = ", "line 1|end of document"),
        ("check = 'é'".encode("utf-16"), "UTF-8"),
        pytest.param(b"#" * 2_000_000, "1 MB", id="huge"),
    ],
)
def test_a_bad_file_is_one_line(tmp_path, content, words):
    (tmp_path / "ambu.toml").write_bytes(content)
    with pytest.raises(AmbuError, match=words) as error:
        load_settings({})
    assert "ambu.toml" in str(error.value) and "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("name", "words"), [("AMBU_APPROVE", "pass --approve"), ("AMBU_MAX_ROUND", "AMBU_MAX_ROUNDS")]
)
def test_a_bad_variable(monkeypatch, name, words):
    monkeypatch.setenv(name, "deploy")
    with pytest.raises(AmbuError, match=words):
        load_settings({})


def test_approvals():
    assert load_settings({"approve": ["git-push, deploy", "secrets"]}).approve == (
        "git_push",
        "deploy",
        "secrets",
    )
    with pytest.raises(AmbuError, match="Did you mean 'git_push'"):
        load_settings({"approve": ["push"]})


def test_a_broken_pyproject_that_says_nothing_to_ambu_can_be_repaired(tmp_path):
    (tmp_path / "pyproject.toml").write_text("dev = ['ambu']\n[project")
    assert load_settings({}).check == ()


@pytest.mark.parametrize("text", ["[tool]\nambu = {check = 'x'}", "[tool]\nambu.check = 'x'"])
def test_pyprojects_table_is_found_however_toml_spells_it(tmp_path, text):
    (tmp_path / "pyproject.toml").write_text(text)
    assert load_settings({}).check == ("x",)


def test_a_pyproject_in_utf16_is_not_passed_over(tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.ambu]\nmax-cost = 1", "utf-16")
    with pytest.raises(AmbuError, match="UTF-8"):
        load_settings({})


@given(
    gap=st.text(" \t", max_size=2),
    end=st.sampled_from(["\n", "\r\n", "\n\n", " # é\n"]),
    key=st.sampled_from(["max-rounds", "max_rounds"]),
    name=st.sampled_from(["ambu.toml", "pyproject.toml"]),
    bom=st.sampled_from(["", "\ufeff"]),
)
def test_a_file_reads_the_same_however_it_is_saved(tmp_path, gap, end, key, name, bom):
    header = [f"[{gap}tool{gap}.{gap}ambu{gap}]"] if name == "pyproject.toml" else []
    lines = [*header, f"{gap}check{gap}={gap}'pytest -k größe'", f"{key}{gap}={gap}3"]
    (tmp_path / name).write_bytes((bom + end.join(lines)).encode())
    settings = load_settings({})
    (tmp_path / name).unlink()
    assert (settings.check, settings.max_rounds) == (("pytest -k größe",), 3)
