"""Tables in the notation of the rules that stand for no capability."""

# Commands that move HEAD or a branch, or touch the stash or the index, under the git work that they are.
GIT_WORK = {
    "commit": """
git commit
git add|stage|rm|mv|update-index|read-tree !-n !--refresh
git apply --index|--cached|-3|--3way !--check
git restore --staged|-S
git reset
npm|pnpm version * !--no-git-tag-version !--git-tag-version=false
""",
    "branch": """
git switch|checkout
git branch * !-l !--list !--*contains !--*merged !--points-at !--format !--sort
git tag * !-l !--list !--*contains !--*merged !--points-at !--format !--sort !-n !-v
git bisect !log !view !visualize !terms
git worktree add !-d !--detach
git update-ref
git symbolic-ref * * !--short
git fetch * *:* !*:refs/remotes/*
gh|glab pr|mr checkout
""",
    "merge": """
git merge|rebase|cherry-pick|revert|pull|am|mergetool !--show-current-patch
git checkout|restore --ours|--theirs
""",
    "stash": """
git stash !list !show !create
git stash push|save
""",
}
DISCARDS_WORK = """
git restore !--staged !-S
git restore --worktree|-W
git apply -R|--reverse !--check
git checkout-index -f|--force
git sparse-checkout set|init|add|reapply
"""

# They rewrite the files that they are given.
FORMATTERS = """
black|isort|rustfmt|pyupgrade|swiftformat|stylua !--check !--check-only !--diff !--lint
ruff|mix|dart|dotnet|sqlfluff|taplo format !--check !--diff
deno|dprint|terraform|tofu|go|cargo|zig|taplo fmt !--check !-check
php-cs-fixer|sqlfluff fix
ruff|eslint|oxlint|stylelint|standard|markdownlint*|biome|swiftlint --fix|--fix-only !--diff
prettier|biome|gofmt|gofumpt|goimports|shfmt|codespell -w|--write|--write-changes
autopep8|autoflake|yapf|docformatter|clang-format|google-java-format -i|--in-place|--replace
rubocop|standardrb -a|-A|--autocorrect*|--auto-correct*|--fix
ktlint -F|--format
"""

_NODE_CHANGES = "install|i|add|uninstall|remove|rm|un|update|up|upgrade"
# The commands that rewrite a manifest or a lock file.
MANIFESTS = {
    "package.json": f"npm|pnpm|yarn|bun {_NODE_CHANGES} * !-g !--global !--no-save\nnpm|pnpm pkg set|delete",
    "package-lock.json": f"npm {_NODE_CHANGES}|dedupe !-g !--global !--no-save\nnpm audit fix",
    "pnpm-lock.yaml": f"pnpm {_NODE_CHANGES}|dedupe !-g !--global !--frozen-lockfile",
    "yarn.lock": f"yarn {_NODE_CHANGES}|dedupe !--frozen-lockfile !--immutable",
    "bun.lock": f"bun {_NODE_CHANGES} !-g !--global !--frozen-lockfile",
    "pyproject.toml": "uv|poetry|pdm|rye add|remove",
    "uv.lock": "uv add|remove|lock|sync !--frozen !--locked !--check",
    "poetry.lock": "poetry add|remove|lock|update",
    "pdm.lock": "pdm add|remove|lock|update",
    "Pipfile": "pipenv install|uninstall *",
    "Pipfile.lock": "pipenv install|uninstall|lock|update",
    "Cargo.toml": "cargo add|remove|rm",
    "Cargo.lock": "cargo add|remove|rm|update|generate-lockfile",
    "go.mod": "go get\ngo mod tidy|edit",
    "go.sum": "go get\ngo mod tidy|download",
    "Gemfile": "bundle add|remove",
    "Gemfile.lock": "bundle add|remove|install|update|lock",
    "composer.json": "composer require|remove",
    "composer.lock": "composer require|remove|update",
}

# They pick processes by name, port or owner. `kill` is judged by the ids that it is given.
KILLS_BY_NAME = """
pkill|killall|killall5|skill|fkill|kill-port|killport|taskkill !-0 !-l !--help !--version !-V
fuser -k|--kill
tmux kill-server
pm2 kill
pm2 stop|delete all
"""

# They start an agent that this guard would not see, or overrule the run from inside it.
_USERS_OWN = "accept|undo|resume|prune|cancel"
_USERS_OWN_TASKS = "|".join(f"*ambu.{verb}" for verb in _USERS_OWN.split("|"))
ESCAPES_GUARD = f"""
opencode run|serve
agentctl|ambu|ambu.* {_USERS_OWN} !--help
python */agentctl|*ambu/__main__.py {_USERS_OWN}
inv|invoke ... {_USERS_OWN_TASKS} !--help
agentctl|ambu|ambu.*|inv|invoke|nox --approve
"""
