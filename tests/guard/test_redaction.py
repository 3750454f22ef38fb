import json
import random
import string
import subprocess
import sys
from urllib.parse import quote

import pytest

from ambu.guard.redaction import MARK, Redactor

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


def test_no_spelling_of_a_known_secret_survives():
    rng = random.Random(6)
    for _ in range(200):
        secret = "Z" + "".join(rng.choices(string.ascii_letters + "\"'\\/+%@é$.*(", k=rng.randint(8, 30)))
        redact = Redactor().including([secret[:7], secret])
        for shown in (secret, json.dumps(secret)[1:-1], repr(secret)[1:-1], quote(secret, safe="")):
            assert redact(f"<{shown}>") == f"<{MARK}>" == redact(f"<{MARK}>")


@pytest.mark.slow
def test_does_not_load_the_shell_parser():
    code = "import sys, ambu.guard.redaction; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
