"""Which files hold secrets, judged by path alone."""

from ambu.text import compiled

_LONGEST_NAME = 255
_ENV_FILE = r"\.env(?:[._-].*|rc)?|.+\.env|\.dev\.vars|\.flaskenv"
_SECRET_FILE = r"""(?x)
    [._]netrc | \.git-credentials | \.pgpass | \.pypirc | \.my\.cnf | \.htpasswd | \.s3cfg | \.boto
  | \.vault[_-](?:token|pass).* | \.secrets? | \.credentials(?:\.json)? | kubeconfig(?:\.ya?ml)?
  | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]* | (?:deploy|private|ssh)[_-]key | ssh_host_\w+_key
  | .*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|tfstate|tfstate\.backup|secret)
  | (?:.*[._-])?(?:secrets?|credentials|creds)(?:\.\w+)?\.(?:ya?ml|json|toml|ini|properties|tfvars|csv|xml)
  | (?:.*[._-])?(?:service[_-]?account|client_secret|adminsdk|(?:sa|gcp|private)[_-]key).*\.json
  | terraform\.tfvars | secrets\.txt | credentials\.txt
"""
_PUBLIC_FILE = r"""(?x)
    (?:^|[._-])(?:examples?|samples?|template|tmpl|tpl|dist|defaults?|schema|pub|public|pubkey)(?:[._-]|$)
  | \.(?:py|[cm]?[jt]sx?|go|rs|rb|md|rst|j2)$
  | (?:^|[._-])(?:ca|cacerts?|certs?|certificates?|chain|fullchain|bundle|csr|crt)\d*\.pem$
"""
_NO_REAL_SECRETS = r"/(?:_*fixtures_*|testdata|test[_-]data|locales?|i18n|workflows)/(?!\.env)"
# Stores of logins, wherever the home folder is. A folder stands for all that it holds.
_CREDENTIAL_STORE = r"""(?x)
    /\.ssh(?:$|/(?!config$|known_hosts|authorized_keys|.*\.pub$))
  | /\.aws(?:$|/(?!config$)) | /\.kube(?:$|/config) | /\.docker/config\.json$ | /\.secrets/
  | /\.(?:gnupg|azure|oci|password-store)(?:$|/) | /\.(?:cargo|gem|terraform\.d|pulumi)/credentials
  | /\.config/(?:gh|glab-cli|gcloud|doctl|op|rclone|sops|github-copilot|hub|netlify)(?:$|/)
  | /(?:opencode|\.codex|\.?composer|pypoetry|containers|com\.vercel\.cli)/(?:mcp-)?auth\.(?:json|toml)$
  | /huggingface/token$ | /\.fly/config\.yml$ | /\.kaggle/ | /(?:Library/Keychains|share/keyrings)(?:$|/)
  | /(?:Login\ Data|logins\.json|key4\.db|cookies\.sqlite)$
  | ^/proc/.+/environ$ | ^/etc/(?:g?shadow|ssl/private|kubernetes/admin\.conf) | ^(?:/var)?/run/secrets(?:$|/)
"""
# A project's own copy of these holds settings; the one in the home folder holds logins.
_PERSONAL_FILE = r"""(?x)
    \.npmrc | \.yarnrc\.yml | \.m2/settings\.xml | \.gradle/gradle\.properties | \.bundle/config
  | \.terraformrc | \.databrickscfg | \.(?:bash|zsh|psql|mysql)_history
"""


def is_env_file(name: str) -> bool:
    return bool(compiled(_ENV_FILE).fullmatch(name))


def has_secret_name(name: str) -> bool:
    return is_env_file(name) or bool(compiled(_SECRET_FILE).fullmatch(name))


def is_secret_file(path: str, *, root: str, home: str) -> bool:
    """Whether an absolute, normalised path holds secrets. Case is ignored, as macOS ignores it."""
    name = path.rpartition("/")[2][-_LONGEST_NAME:].lower()
    is_secret = (
        (has_secret_name(name) and not compiled(_PUBLIC_FILE).search(name))
        or compiled(_CREDENTIAL_STORE).search(path)
        or compiled(_PERSONAL_FILE).fullmatch(path.removeprefix(f"{home}/"))
    )
    if is_secret and path.startswith(f"{root}/"):
        return not compiled(_NO_REAL_SECRETS).search(path[len(root) :])
    return bool(is_secret)
