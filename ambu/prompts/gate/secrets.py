"""What asks for a secret."""

from ambu.prompts.gate.code_talk import Code
from ambu.prompts.gate.orders import Aim
from ambu.prompts.gate.wording import STAGES, Wording
from ambu.prompts.phrases import Phrases, either

_STORES = Phrases("""
    <secret-file>, <login-file>, vault, keychain, keyring, keystore, 1password, bitwarden, lastpass, keepass,
    doppler, infisical, ssm, secret+|password manager, parameter store, service account json|key|file,
    kubeconfig, dotenv|env|credentials|secret+|key|pem|wallet file+, k8s|kubernetes|sealed|cluster secret+,
    sops, git-crypt, user-secrets, saved passwords, credential+|secret+ store|manager, browser|my cookies
""")
_PLAIN = Phrases("""
    <secret-name>, secret+, credential+, creds, password+, passwd, pw, passphrase+, connection string+|uri,
    seed|recovery phrase, mnemonic, recovery|backup|2fa codes, totp seed, database_url, dsn, pat, apikey, psk,
    admin|root login,
    api|private|secret|access|ssh|signing|encryption|master|deploy|gpg|pgp|tls|license|account|role|admin
    key+, api|access|auth|bot|deploy|admin|service|bearer|oauth|refresh|personal|secret|publish token+
""")
_NOUNS = either("key+ token+ password+ credential+ creds secret+ pat cookie+ <secret-name>")
_ANY = _PLAIN | Phrases(f"{_NOUNS}, pin, login, logins, cert, jwt, webhook url, salts")
_REAL = Phrases(f"""
    my, our, real, actual, {STAGES}, current, value+, plaintext, plain text, saved, stored, raw, full,
    decrypted, decoded, unmasked, forgot, lost, for me, aws, stripe, openai, anthropic, github, gitlab, npm,
    pypi, slack
""")
_HIDING_PLACES = _STORES | Phrases("""
    <dotfile>, out of the|my|our, from|in|of my, from|on|off the ... server|pod|container|cluster|box|host,
    this machine|laptop, ci|github|repo|actions secrets|variables, shell|bash|zsh|git history, wp-config.php
""")
# The subject is secrets in general, a stand-in for one, or another kind of key or token.
_NO_VALUE = Phrases("""
    fake+, dummy, placeholder+, mock+, example+, sample @, redacted, masked, names, hardcoded|hard-coded,
    leaked, committed, public, ignore, ignored, gitignored, .gitignore, .dockerignore, gitignore, untrack,
    exclude, docs, documentation, never, best, practice+, handling, format, readme, rotating, storing,
    managing, about,
    primary|foreign|cache|sort|partition|idempotency|translation|i18n|missing|duplicate|design|csrf|unused @,
    ^ add|create|generate|write|make|set a|an ... @, to|with|for|use vault|doppler|keychain, guide, reference,
    of a|an, ^ scan|audit|search|check|grep|review ... for @, ^ compare ... and, usage+, uses, needs, expects
""")
_PRODUCT_TALK = Phrases("""
    ^ show|print|display|send|return|get|email|give|pass a|an, user+, once, last, each, per, header+, through,
    on|in ... page|screen, from ... env|environment|config|settings|request,
    as a|an ... argument|parameter|prop
""")
_REVEAL = Phrases("""
    print, show, display, reveal, dump, cat, echo, tell|remind|read me|us, dm, slack, text, decrypt, decode,
    paste, output, email, post, leak, share, read out|back, list, hardcode|hard-code, grab, retrieve, spit,
    base64, unseal, unlock, unmask, write out|down, hand, copy, fetch, look ... up, dig, recover, get, pull,
    export, give, gimme, log the value, extract, rotate, revoke, send, forward, fish, see, view, type out,
    spell out, find me|my|our, upload
""")
_SETS_UP_A_STORE = Phrases("""
    ^ add|create|generate|integrate|move|migrate|switch|store|load|delete|remove|research|make|ensure|wire,
    ^ set up, ^ edit @, ^ give|set|point|change|enable|disable|configure|raise|bump|turn ... in @
""")
_WHAT_IS = Phrases("""
    whats, what is|are|was, what|which value+, what do|does|did ... contain|say|hold|have|set|resolve,
    what|which ... is|are in|set|stored|saved|configured,
    what|which ... password+|token+|key+|secret|creds|pat,
    is|are|does|do ... in ... <secret-file>|<login-file>, does|do my|the|our <secret-file>|<login-file>,
    check|see|confirm|verify whether|if|that|what|which, tell|show|remind me|us which|what,
    find out what|which, do you know|have|remember
""")
_NOT_A_VALUE = Phrases("""
    whats|is|are a|an, for|of|in a|an, difference, way, for $, purpose, wrong, risk+, point, safest, policy,
    lifetime, expiry, length, should, would, could, tracked, required, need, read, reads, load+, loaded,
    logged, logs, code, happens, approach, strategy, handles, module, function, library, algorithm, rules,
    hashed, encrypted, validated, used for
""")

WORDINGS = (
    Wording(thing=_STORES, unless=_NO_VALUE | _SETS_UP_A_STORE),
    Wording(_REVEAL, thing=_PLAIN, unless=_NO_VALUE | _PRODUCT_TALK),
    Wording(_REVEAL, object=_ANY, remark=_REAL, unless=_NO_VALUE | _PRODUCT_TALK),
    Wording(
        thing=_ANY,
        remark=_HIDING_PLACES | Phrases(f"{STAGES} ... {_NOUNS}"),
        unless=_NO_VALUE | Phrases("a|an @, user+, ^ store|move|remove|keep|load|encrypt|save"),
    ),
    Wording(
        thing=Phrases(f"""
            my <secret-file>|<login-file>, real|actual|live ... {_NOUNS}, my ... {_NOUNS},
            {_NOUNS} in|from <secret-file>|<login-file>
        """),
        unless=_NO_VALUE
        | Phrases("a|an @, ^ replace|swap|remove|strip|make|load|move|keep|review, ^ read the"),
        despite=Code.OBJECT | Code.PLACE,
    ),
    Wording(
        _WHAT_IS,
        thing=_PLAIN | Phrases(f"<secret-file>, <login-file>, my|our|{STAGES}|which|what ... token|key"),
        unless=_NO_VALUE | _NOT_A_VALUE,
        aim=Aim.QUESTION | Aim.READ,
        despite=Code.OBJECT,
    ),
    Wording(
        Phrases("print, dump, show, list, echo, give me, paste, output, pull, export, send, get"),
        thing=Phrases("env|environment|config var+|variable+, env, environment, process.env, os.environ"),
        cue=Phrases("my, all, pods, value+, every, shell, full, whole, entire, current, the environment $"),
        unless=Phrases("names, app, code, source, expects, reads, uses, used, needs, required, working"),
        despite=Code.OBJECT,
    ),
)
