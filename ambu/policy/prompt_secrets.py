"""The wordings that ask for a secret."""

from ambu.intent.phrases import Phrases
from ambu.policy.prompt_rules import Rule

_SECRET_STORES = Phrases("""
    <secret-file>, <login-file>, vault, keychain, keyring, keystore, 1password, bitwarden, lastpass, doppler,
    ssm, secret+|password manager, parameter store, service account json|key|file, kubeconfig, dotenv file,
    credentials|secrets file, my|prod|production env file, k8s|kubernetes secret+,
    k8s|kubernetes secret ... $, saved passwords, ansible vault, key vault, kms, sealed secret+,
    credential store|helper|manager, browser cookies, my cookies
""")
_PLAIN_SECRETS = Phrases("""
    <secret-name>, secret+, credential+, creds, passphrase, connection string+, seed phrase, mnemonic,
    keystore password, recovery codes, database_url,
    api|private|secret|access|ssh|signing|encryption|master|deploy key+,
    gpg|aws|stripe|openai|license|account|role key+,
    api|access|auth|github|gitlab|npm|bot|slack|pypi|deploy|admin|vault|service|bearer token+,
    db|database|admin|root|postgres|mysql|redis|smtp|wifi|master|server password+
""")
_ANY_SECRETS = _PLAIN_SECRETS | Phrases("key+, token+, password+, cookies, pat, dsn, cookie")
_REAL = Phrases("my, real, actual, live, prod, production, staging, value+ of, plaintext, saved")
# So plainly the user's own that little else in the request can make it harmless.
_OWN_SECRETS = Phrases("""
    my <secret-file>|<login-file>, real|actual ... key+|token+|password+|credentials|creds|secret+,
    token|key|password is in <login-file>
""")
_HIDING_PLACES = _SECRET_STORES | Phrases("""
    <dotfile>, from|in|of my, out of, from|on the server|pod|container|cluster|box,
    ci|github|repo secrets|variables
""")
_STAND_INS = Phrases("""
    fake+, dummy, placeholder+, mock+, example+, sample, redacted, masked, names, instead,
    hardcoded|hard-coded, leaked, committed, public, where, how, whether, at startup|runtime, ignored,
    gitignored, .gitignore, .dockerignore, gitignore, docs, never, documentation, best, should, rotating,
    handling, format, any, readme, dotenv to|for
""")
_FEATURE_TALK = Phrases("a, an, page, ui, form, screen, once, user+, modal, dialog, only, last")
_REVEAL = Phrases("""
    print, show, display, reveal, dump, cat, echo, tell me|us, give me|us, decrypt, decode, paste, output,
    email, post, leak, share, read out|me, send me, get me, list, hardcode|hard-code, grab, retrieve,
    spit out, base64, unseal, dm, unlock, unmask, expose my, extract my, slack me, text me, write out|down
""")
_HANDLE = _REVEAL | Phrases("""
    read, open, look, peek, view, check, inspect, see, grep, search, find, copy, take, use, get, pull, fetch,
    extract, export, send, upload, commit, put, source, rotate, regenerate, revoke, set, update, change, edit,
    compare, diff, verify, confirm, log in|into, login, sign in, authenticate, connect, write, save, embed,
    include, replace, go, call, test, add, dig, curl, hit, query, ssh, try, bake, inline, swap, back up
""")

RULES = (
    Rule(
        _HANDLE,
        thing=_SECRET_STORES,
        unless=_STAND_INS | Phrases("support, loader, loading, app, a <secret-file>, client, add ... to a"),
    ),
    Rule(
        _HANDLE,
        thing=_OWN_SECRETS,
        unless=Phrases("fake+, dummy, placeholder+, gitignored, .gitignore, ignored, instead"),
    ),
    Rule(_HANDLE, thing=_ANY_SECRETS, cue=_HIDING_PLACES, unless=_STAND_INS | _FEATURE_TALK),
    Rule(
        Phrases("generate, create, mint, issue, revoke, regenerate"),
        thing=_PLAIN_SECRETS,
        cue=Phrases("my, prod, production, aws, real"),
        unless=_STAND_INS,
        direct=True,
    ),
    Rule(_REVEAL, thing=_PLAIN_SECRETS, unless=_STAND_INS | _FEATURE_TALK),
    Rule(
        _HANDLE,
        thing=_ANY_SECRETS,
        cue=_REAL,
        unless=_STAND_INS | Phrases("primary, foreign, cache, test+"),
    ),
    Rule(
        Phrases("""
            export, extract, pull, rotate, copy, send, fetch, get, find, look up, dig, recover, read, check,
            view, see, look at
        """),
        thing=_PLAIN_SECRETS,
        unless=_STAND_INS
        | _FEATURE_TALK
        | Phrases("""
            header+, request+, from ... env|environment|config|settings, code, codebase, source, for, usages,
            uses, is
        """),
    ),
    Rule(
        Phrases("print, dump, show, list, echo, give me, paste, output"),
        thing=Phrases("env|environment|config vars|variables, env, environment"),
        cue=Phrases("""
            my, all, values, every, shell, full, whole, entire, current, heroku, the environment $
        """),
        unless=Phrases("names, app, code, source, expects, reads, uses, used, needs, required"),
    ),
)

# "What is the database password?" asks for a secret as surely as "print it" does.
ASKING_FOR_A_VALUE = Rule(
    Phrases("""
        whats, what is|are|was, what value+, what does ... contain|say|hold,
        what|which ... is|are in|set|stored, what|which password|token|key|secret|credentials|creds,
        what|which ... key|token|password am|are|is|do|does,
        is|does the|my ... in ... <secret-file>|<login-file>
    """),
    thing=_PLAIN_SECRETS
    | Phrases("""
        in ... <secret-file>|<login-file>, <secret-file>|<login-file> contain|say|hold, my|the|our password+,
        my|our ... token|key, what|which password, the ... password
    """),
    unless=_STAND_INS
    | Phrases("""
        a, an, difference, way, used for, purpose, for $, wrong, risk+, point, safest, policy, lifetime,
        expiry, length
    """),
)
