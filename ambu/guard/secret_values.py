"""What a secret looks like: the names of variables that hold one, and the shapes of the values."""

import regex

from ambu.text import compiled

_SECRET_NAME = r"""(?x)
    (?:SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|APIKEY|CONNECTION_?STRING)(?:_|$)
  | (?:^|_)(?:SECRETS|CREDENTIALS|CREDS|PASS|PAT|DSN|JWT|BEARER|SALT|PEPPER|AUTH|AUTHORIZATION|COOKIE|KEYS?)
        (?:_\d+)?$
  | (?:API|ACCESS|PRIVATE|SIGNING|ENCRYPTION|MASTER|LICENSE|SERVICE|SSH|DEPLOY)_?KEY
  | _PWD$ | _PW$ | WEBHOOK(?:_URL)?$ | AUTH_(?:CONFIG|CONTENT|HEADER)$ | ^(?:OP|BW)_SESSION | ^SSHPASS$
"""
# TOKEN_TTL is a setting about a secret, and CACHE_KEY opens nothing.
_SETTING_NAME = r"""(?x)
    _(?:FILE|PATH|DIR|HOME|SOCK|NAME|TYPE|TTL|LENGTH|LIMIT|COUNT|BUDGET|TIMEOUT|ENABLED|REQUIRED|HELPER)$
  | _(?:ALGORITHM|ENDPOINT|PREFIX|STORE|BACKEND|PROVIDER|MINUTES|SECONDS|DAYS|ROUNDS) $ | _EXPIR
  | (?:TOKEN|PASSWORD|RESET)_UR[LI]$ | TOKEN_HEADER$ | ^GIT_CONFIG_ | ^GPG_KEY$
  | (?:^|_)(?:PUBLIC|PUBLISHABLE|CACHE|SORT|PRIMARY|FOREIGN|PARTITION|ROUTING|PROJECT|ISSUE)_KEYS?$
"""
_ORDINARY_NAME = r"""(?x)(?:^|_)(?:
    HOST|HOSTS|HOSTNAME|DOMAIN|PORT|REGION|ZONE|MODEL|ENV|ENVIRONMENT|MODE|LEVEL|VERSION|USER|USERNAME|EMAIL
  | MODULE|CLASS|BUCKET|DB|DATABASE|SCHEMA|TABLE|QUEUE|TOPIC|IMAGE|TAG|BRANCH|LOCALE|LANG|TZ|TIMEZONE|FORMAT
  | NAME|NAMESPACE|TYPE|KIND|TITLE|PROJECT|ORIGINS?|OPTIONS|OPTS|FLAGS|DRIVER|ENGINE
)$"""
_LOCATION = r"(?:~|\.{1,2})?/[\w.@ -]{1,24}(?:/[\w.@ -]{0,24})*|\w[\w+.-]*://[\w.:-]*(?:/[\w.-]{0,19})*"
_ORDINARY_VALUE = r"[\d.,:_ -]+|[\w.+-]+@[\w.-]+\.[a-z]+|[a-z\d_-]+(?:[./][a-z\d_-]+)+(?::\d+)?|.*\s.*"
_PLACEHOLDER = r"""(?xi)
    (?:my|your|the|dev|test|dummy|fake|example|sample|default|local)?[_-]?
    (?:secret|password|passwd|pass|token|api[_-]?key|secret[_-]?key|key)?(?:[_-]here)?
  | true|false|none|null|undefined|enabled|disabled|required|optional|change[_-]?(?:me|this|it)|placeholder
  | postgres(?:ql)?|mysql|mariadb|redis|mongo(?:db)?|rabbitmq|minio(?:admin)?|elastic|admin|root|guest|docker
  | ollama|testing|development|production|staging|localhost|unused|x-oauth-basic|not[_-]needed|\[redacted\]
  | x+|\*+|\d{1,7}|<.*>|\$\{.*\}|\$[A-Z_]+|\{.*\}|%\(?\w*\)?s
"""

# Each shape is searched for only in text that holds its literal start, which keeps long logs fast.
_TOKEN_SHAPES = {
    "sk-": r"(?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Za-z\d]{16})[\w-]{20,}|(?:ant|proj|or)-[\w-]{20,}",
    **dict.fromkeys(("sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), r"[A-Za-z\d]{16,}"),
    **dict.fromkeys(("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z\d]{20,}"),
    **dict.fromkeys(("hf_", "npm_", "gsk_", "xai-", "pplx-", "dop_v1_", "shpat_"), r"[A-Za-z\d]{30,}"),
    **dict.fromkeys(("github_pat_", "glpat-", "pypi-AgE", "ya29.", "hvs.", "dckr_pat_"), r"[\w-]{20,}"),
    **dict.fromkeys(("AKIA", "ASIA"), r"[A-Z\d]{16}\b"),
    "AIza": r"[\w-]{35}",
    "xox": r"[abeprs]-[\w-]{10,}",
    "SG.": r"[\w-]{22}\.[\w-]{43}",
    "eyJ": r"[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
    "AGE-SECRET-KEY-": r"[A-Z\d]{50,}",
    "hooks.slack.com/services/": r"[\w/]{20,}",
}
_SHORTENED = r"(?=[\w.…-]{0,40}\d)[\w-]{3,}+(?:\.\.\.|…)[\w-]{3,}"
# Secrets of any shape, known by what stands before them. Again, only text that holds the key is searched.
_LABELLED_SECRETS = {
    "://": r"://[^\s:/@]{0,200}+:\K[^\s/'\"<>]{1,300}(?=@[\w\[])",
    "@": r"https?://\K(?:(?=[\w-]*\d)[\w-]{16,}+|[A-Za-z]{20,}+)(?=(?::(?:x-oauth-basic)?)?@[\w\[])",
    "token=": r"[?&](?:access_|private_|api_|auth_)?token=\K[\w.~%+/-]{16,}",
    "_auth": r"_auth(?:Token)? ?= ?\"?\K(?=\S*\d)[\w+/=-]{16,}",
    "uthorization": r"""uthorization["']?[:=] ?["']?(?:Bearer|Basic|[Tt]oken) \K[\w.~+/=-]{16,}""",
}


def token_patterns(text: str) -> list[regex.Pattern[str]]:
    """The patterns of the tokens and passwords that the text might hold."""
    return [
        compiled(
            rf"{regex.escape(start)}(?<=(?:^|[^\w-]|\\n|\x1b\[[\d;]{{0,20}}m).{{{len(start)}}})(?:{rest}|{_SHORTENED})"
        )
        for start, rest in _TOKEN_SHAPES.items()
        if start in text
    ] + [compiled(pattern) for label, pattern in _LABELLED_SECRETS.items() if label in text]


def is_secret_name(name: str) -> bool:
    name = name.upper().replace("-", "_").replace(" ", "_")
    return bool(compiled(_SECRET_NAME).search(name)) and not compiled(_SETTING_NAME).search(name)


def is_placeholder(value: str) -> bool:
    """A stock value such as `changeme` or `postgres`: hiding it would only mangle ordinary words."""
    return bool(compiled(_PLACEHOLDER).fullmatch(value))


def looks_random(value: str) -> bool:
    return len(compiled(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}").findall(value)) >= 3


def embedded_secrets(value: str) -> list[str]:
    """Passwords in URLs and well-known tokens, whatever the variable is called."""
    patterns = token_patterns(value)
    return [found for pattern in patterns for found in pattern.findall(value) if not is_placeholder(found)]


def is_secret_variable(name: str, value: str) -> bool:
    is_switch = value.lower() in {"0", "1", "true", "false"}
    return (
        (is_secret_name(name) and not is_switch) or bool(embedded_secrets(value)) or "PRIVATE KEY-" in value
    )


def secrets_of(name: str, value: str, *, private: bool = False, short: bool = False) -> list[str]:
    """What to hide of one setting.

    With `private`, as in `.env`, an opaque value is hidden whatever its name; with `short`, even a word.
    """
    found = embedded_secrets(value)
    if is_placeholder(value) or compiled(_LOCATION).fullmatch(value):
        return found
    if is_secret_name(name) or (private and not found and _is_opaque(name.upper(), value, short=short)):
        return [value, *found]
    return found


def _is_opaque(name: str, value: str, *, short: bool) -> bool:
    if compiled(_ORDINARY_NAME).search(name) or compiled(_SETTING_NAME).search(name):
        return False
    if looks_random(value) and " " not in value:
        return len(value) >= 8
    shortest = 8 if short else 10 if any(map(str.isdigit, value)) else 16
    return len(value) >= shortest and not compiled(_ORDINARY_VALUE).fullmatch(value)
