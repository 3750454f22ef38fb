"""Kinds of program, for the rules that look at what a command is given rather than at its subcommand."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SEARCHERS = _names("grep egrep fgrep zgrep rg ag ack")
PACKAGE_MANAGERS = _names("npm pnpm yarn bun npm-run-all run-s run-p")
# Their first operand is a pattern, not a file. Each has its options that take a value, and then those that
# give the pattern instead, as `-e` does in `grep -e KEY .env`.
PATTERN_FIRST = {
    **dict.fromkeys(
        SEARCHERS,
        ("-A -B -C -m -g -t --glob --type --include --exclude --exclude-dir", "-e --regexp -f --file"),
    ),
    **dict.fromkeys(_names("sed gsed"), ("", "-e --expression -f --file")),
    **dict.fromkeys(_names("awk gawk mawk"), ("-F -v", "-f")),
    **dict.fromkeys(_names("jq yq gojq"), ("--indent", "-f --from-file")),
    **dict.fromkeys(_names("perl ruby"), ("-I -M", "-e -E")),
}
# They show files more or less as they are.
VIEWERS = _names("cat tac nl head tail less more bat batcat view sed cut sort uniq diff") | SEARCHERS
EDITORS = _names("vi vim nvim nano emacs ed code sudoedit")
# They show, load or pack the content of the files that they are given.
READERS = {*VIEWERS, *EDITORS, *PATTERN_FIRST} | _names(
    "source . strings xxd od hexdump hd base64 base32 rev paste column fold fmt pr expand comm join sdiff "
    "colordiff zcat iconv tar zip 7z gzip json.tool dasel plutil sqlite3 open split"
)
COPIERS = _names("cp mv install ln rsync scp ditto")
REMOVERS = _names("rm unlink shred srm rimraf del-cli trash trash-put")
# They change every file that they are given, with the options that take a value.
MODIFIERS = {
    **dict.fromkeys(_names("tee sponge rmdir chmod chown chgrp chattr setfacl dos2unix") | EDITORS, ""),
    "touch": "-r -d -t",
    "mkdir": "-m",
    "patch": "-i -p",
    "venv": "--prompt",
    "virtualenv": "-p --python",
    "truncate": "-s -r",
}
# The options that name where a program writes.
OUTPUT_OPTIONS = {
    "curl": "-o --output --output-dir",
    "wget": "-O -P --output-document --directory-prefix",
    "sort": "-o --output",
    "unzip": "-d",
    "openssl": "-out -keyout",
    "gpg": "-o --output",
    "ssh-keygen": "-f",
    "pip": "-t --target --prefix",
    "git": "--output",
}
HTTP_CLIENTS = _names("curl wget http https xh")
DATABASE_CLIENTS = _names(
    "psql pgcli mysql mariadb mycli sqlite3 duckdb sqlcmd sqlplus cqlsh clickhouse clickhouse-client mongo "
    "mongosh cockroach redis-cli valkey-cli cypher-shell snowsql bq influx usql wrangler turso"
)
# With the options that give them code to run.
INTERPRETERS = {
    **dict.fromkeys(_names("python pypy py ipython"), "-c"),
    **dict.fromkeys(_names("node nodejs bun tsx ts-node"), "-e --eval -p --print"),
    **dict.fromkeys(_names("ruby perl lua Rscript"), "-e -E"),
    "php": "-r",
}
# They run a project's named tasks, with the options that take a value.
TASK_RUNNERS = {
    **dict.fromkeys(_names("make gmake"), "-C --directory -f --file -I -o -W"),
    **dict.fromkeys(PACKAGE_MANAGERS, "--prefix -C --dir --cwd -w --workspace --filter -F"),
    **dict.fromkeys(_names("just task rake inv invoke mage poe gulp grunt turbo nx composer"), "-f -d -c"),
    **dict.fromkeys(_names("nox tox pdm hatch mise deno lerna bazel bazelisk moon"), ""),
}
# On another machine, these only look.
ONLY_LOOK = VIEWERS | _names(
    "ls cd pwd echo printf df du free uptime uname hostname whoami id date ps top pgrep ss netstat lsof stat "
    "wc which test true exit find awk jq journalctl dmesg env printenv curl nproc lscpu nvidia-smi"
)
LOOKING_SUBCOMMANDS = _names(
    "status ps logs log list ls show get describe inspect diff version is-active images"
)
# Their operands are names or text, so `deploy` after one of them is no subcommand.
PLAIN_WORDS = {*READERS, *COPIERS, *REMOVERS, *MODIFIERS, *ONLY_LOOK, *INTERPRETERS, *TASK_RUNNERS} | _names(
    "git go cargo pushd tree fd file man help info tldr type whereis command hash alias unset export local "
    "declare read basename dirname realpath readlink pkill killall groups getent su passwd adduser useradd "
    "usermod sh bash zsh pytest py.test unittest jest vitest mocha rspec phpunit ruff mypy pyright pylint "
    "flake8 black isort bandit eslint prettier biome shellcheck shfmt yamllint hadolint tflint ansible-lint "
    "rubocop gofmt cloc tokei compileall pydoc gradle gradlew sbt act kubeconform kubeval checkov tfsec "
    "codespell log redis-cli mosquitto_pub mosquitto_sub nats ros2 dotnet createdb dropdb psql docker "
    "kubectl helm gh aws gcloud az"
)
