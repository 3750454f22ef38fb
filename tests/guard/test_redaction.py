import json
import string
import subprocess
import sys
import time
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambu.guard.redaction import MARK, Redactor
from tests.guard.project import write

TOKEN = "Ua2Vb5Wc8Xd1Ye4Zf7Ag0Bh3Ci6DGm8H"
ORDINARY = """\
DEBUG=true
PORT=8080
HOST=db-01.eu-west-1.example.com
UPSTREAM=cache1.internal:6379
UPLOADS=/var/lib/app/uploads
API_URL=https://api.example.com/v1
MODEL=claude-sonnet-4-20250514
DJANGO_SETTINGS_MODULE=shop.settings.development
GREETING="Welcome to the shop"
POSTGRES_PASSWORD=postgres
SECRET_KEY=changeme
TOKEN_TTL=86400000
PRIVATE_KEY_PATH=keys/app.pem
"""
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"


def test_ordinary_values_are_left_alone(tmp_path):
    (tmp_path / ".env").write_text(ORDINARY)
    text = ORDINARY + "task-queue-with-a-long-name-2 sk-learn-compatible-estimators http://localhost:80/@me"
    assert Redactor.for_workspace(tmp_path, {"PWD": "/srv/shop", "USE_AUTH": "true"})(text) == text


def test_secrets_come_from_variables_env_files_and_logins(tmp_path, home):
    (tmp_path / "api").mkdir()
    (tmp_path / "api/.env.local").write_text(
        "DB=mysql://app:p%40ssw0rd@db/x\nODD=zK8x2Qw9Lm\nA_KEY=shipped-value"
    )
    (tmp_path / ".env.example").write_text("A_KEY=shipped-value")
    (home / ".local/share/opencode").mkdir(parents=True)
    (home / ".local/share/opencode/auth.json").write_text('{"acme": {"type": "api", "key": "login-key"}}')
    redact = Redactor.for_workspace(tmp_path, {"HOME": str(home), "CI_TOKEN": "plain words here"})
    text = "p@ssw0rd, zK8x2Qw9Lm, login-key, plain words here, from-config, shipped-value"
    assert redact.including(["from-config", ""])(text) == f"{MARK}, " * 5 + "shipped-value"
    assert "login-key" not in repr(redact)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbfA_PASS=hunter2\r\n",
        b"export  A_PASS = 'hunter2' # caf\xe9",
        b'odd line\nA_PASS="hunter2"',
    ],
)
def test_env_files_are_read_as_people_save_them(tmp_path, saved, caplog):
    (tmp_path / ".env").write_bytes(saved)
    assert Redactor.for_workspace(tmp_path, {})("is hunter2.") == f"is {MARK}."
    assert not caplog.records


@pytest.mark.parametrize(
    "template",
    ["key={}\n", '"a\\n{}"', "\x1b[31m{}\x1b[0m", "{}"],
    ids=["plain", "escaped", "coloured", "alone"],
)
def test_well_known_shapes(template):
    tail = "a1B2c3D4" * 5
    for token in (
        f"sk-{tail}",
        f"sk-ant-{tail}",
        f"ghp_{tail}",
        "AKIA" + "A1" * 8,
        f"eyJ{tail}.eyJ{tail}.{tail}",
    ):
        assert Redactor()(template.format(token)) == template.format(MARK)


def test_a_key_that_the_user_saves_during_the_run_is_hidden_too(tmp_path):
    write(tmp_path, {"api/secrets.toml": "password = 'first-password'"})
    redact = Redactor.for_workspace(tmp_path, {})
    write(tmp_path, {"api/secrets.toml": "password = 'second-password'", ".env": f"NEW_KEY={TOKEN}"})
    time.sleep(0.02)
    assert redact.in_source(TOKEN) == MARK
    assert redact("first-password second-password") == f"{MARK} {MARK}"


def test_source_keeps_weak_values_but_a_copied_env_line_does_not():
    redact = Redactor().including(["hunter2", "dev-key-change-me"])
    source = 'KEY = os.getenv("KEY", "dev-key-change-me")\nlogin(password="hunter2")\n'
    assert redact.in_source(f"{source}PASS=hunter2\n") == f"{source}PASS={MARK}\n"


def test_passwords_in_urls_and_headers():
    text = "redis://:a@b9c@host/0 Authorization: Bearer abcdef0123456789xyz"
    assert Redactor()(text) == f"redis://:{MARK}@host/0 Authorization: Bearer {MARK}"


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\\n", "\nE       ", "\n12: "])
def test_private_keys_go_whole_even_when_cut_off(gap):
    lines = ["-----BEGIN RSA PRIVATE KEY-----", KEY_LINE, KEY_LINE, "Ab1==", "-----END RSA PRIVATE KEY-----"]
    assert Redactor()(f"a {gap.join(lines)} b") == f"a {MARK} b"
    assert Redactor()(gap.join(lines[:3])) == MARK


@given(st.text(string.ascii_letters + "\"'\\/+%@é$.*(", min_size=8, max_size=30).map("Z".__add__))
def test_no_spelling_of_a_known_secret_survives(secret):
    redact = Redactor().including([secret[:7], secret])
    for shown in (secret, json.dumps(secret)[1:-1], repr(secret)[1:-1], quote(secret, safe="")):
        assert redact(f"<{shown}>") == f"<{MARK}>" == redact(f"<{MARK}>")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            ".streamlit/secrets.toml",
            '\ufeff[mail]\r\nhost = "smtp.example.com"\r\nlogin = "VALUE" # ours\r\n',
        ),
        ("secrets.toml", "keys = [\n  'other-one',\n  'VALUE',\n]"),
        ("deploy/secrets.yaml", "kind: Secret\ndata:\n  dbPassword: VALUE  # rotate"),
        ("credentials.json", '{"web": {"host": "smtp.example.com", "clientSecret": "VALUE"}}'),
        ("credentials.csv", "User name,Secret access key\nci,VALUE"),
        ("secrets.txt", "# Ours\nVALUE\nanother"),
        ("config/master.key", "VALUE\n"),
        ("terraform.tfvars", 'db_password = "VALUE"'),
        ("web/.npmrc", "registry=https://smtp.example.com\n//smtp.example.com/:_authToken=VALUE"),
        (".git/config", '[remote "origin"]\n\turl = https://me:VALUE@smtp.example.com/a.git'),
        ("a/b/c/d/e/.env", "A_PASS=VALUE"),
        ("~/.netrc", "machine smtp.example.com login me password VALUE"),
        ("~/.pgpass", "smtp.example.com:5432:*:me:VALUE"),
        ("~/.aws/credentials", "[default]\naws_secret_access_key = VALUE"),
        ("~/.config/gh/hosts.yml", "smtp.example.com:\n    oauth_token: VALUE"),
        ("~/.m2/settings.xml", "<server><password>VALUE</password></server>"),
    ],
)
def test_the_values_in_every_kind_of_secret_file_are_known(tmp_path, home, name, text):
    write(
        home if name[0] == "~" else tmp_path, {name.removeprefix("~/"): text.replace("VALUE", "correcthorse")}
    )
    for number in range(250):
        (tmp_path / f"package{number}").mkdir()
    redact = Redactor.for_workspace(tmp_path, {"HOME": str(home)})
    assert redact("Secret correcthorse smtp.example.com") == f"Secret {MARK} smtp.example.com"


@given(st.text(string.ascii_letters + string.digits + "\"'\\/+%@$.*(#=: ", min_size=6).map("Z{}Z".format))
def test_a_password_is_found_however_its_file_escapes_it(tmp_path, secret):
    quoted = json.dumps(secret)
    forms = {
        "toml": f"password = {quoted}",
        "yml": f"a:\n  password: {quoted}",
        "json": f'{{"password":{quoted}}}',
    }
    for suffix, text in forms.items():
        write(tmp_path, {f"{suffix}/secrets.{suffix}": text})
        assert Redactor.for_workspace(tmp_path / suffix, {})(secret) == MARK


@given(st.integers(4, 20), st.integers(4, 11), st.sampled_from(["...", "…", "[12 chars]"]))
def test_a_shortened_secret_goes_too(head, tail, cut):
    redact = Redactor().including([TOKEN])
    for shown in (TOKEN[:head] + cut + TOKEN[-tail:], TOKEN[:head] + cut, cut + TOKEN[-tail:]):
        assert redact(f"assert 'key={shown}' == 1") == f"assert 'key={MARK}' == 1"


def test_other_parts_of_secrets_go_and_ordinary_words_stay():
    redact = Redactor().including([TOKEN, "Loading-a1b2c3d4e5"])
    assert redact(f"- {TOKEN[9:]} 'ghp_a1B2c...D4e5'") == f"- {MARK} '{MARK}'"
    text = "Loading... test_a ... ok ....F... 'abcdef...uvwxyz'"
    assert redact(text) == text


def test_tokens_in_urls_and_npm_settings():
    for template in ("https://{}@host/a.git", "https://{}:x-oauth-basic@host", "//host/:_authToken={}"):
        assert Redactor()(template.format(TOKEN)) == template.format(MARK)
    text = "ssh://git@host https://first.last@host //host/:_authToken=${NPM_TOKEN}"
    assert Redactor()(text) == text


@pytest.mark.slow
def test_does_not_load_the_shell_parser():
    code = "import sys, ambu.guard.redaction; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
