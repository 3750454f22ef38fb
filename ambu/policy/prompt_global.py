"""The wordings that ask for a change outside the workspace."""

from ambu.intent.phrases import Phrases
from ambu.policy.prompt_rules import PROJECT_FILES, Rule

_PERSONAL_TOOLS = "vim|neovim|nvim|tmux|zsh|bash|fish|shell|ssh|git|terminal|editor|vscode|emacs|npm|pip|aws"
_SETTINGS = "config|configuration|settings|profile|rc|aliases|prompt|file+|theme|keybindings|setup"
_OWN_SETTINGS = Phrases(f"""
    <dotfile>, <login-file>, crontab, hosts file, login|default shell, shell profile|rc|startup, dotfiles,
    sudoers, launchd, launchd|launch agent|daemon, the system <source>|php.ini|config|hosts|certificate+,
    the firewall, user environment, my shell, my|system path,
    system python|node|ruby|timezone|locale|clock|proxy|dns|keychain,
    global|user-level|system-level|machine-level gitignore|gitconfig|npmrc|python|node,
    global|user-level|user|system git|npm|pip|yarn|cargo|ssh|maven|gradle ...
    config|configuration|settings|hook+,
    my global ... config|configuration|settings|email|name|username|identity|file|hook+|packages|version,
    global git username|email|identity|user|name|ignore|alias+,
    user-level|machine-level|os-level config|settings, docker daemon, daemon config|configuration,
    daemon.json, sysctl, trust store, windows registry, my firewall,
    my git|ssh|npm email|username|name|identity|config|aliases|registry, vscode|code user settings,
    my vs code settings, my user|docker|kube config|settings, my {_PERSONAL_TOOLS} ... {_SETTINGS}
""")
_PLAINLY_PERSONAL = Phrases("to|in|into|from my <dotfile>, edit|update|change|tweak|modify my <dotfile>")
# Looking after the machine itself.
_ADMINISTER = Phrases("""
    add|remove me|myself to|from ... group, add|remove my user|account to|from ... group,
    give|grant me|my ... sudo, add|put ... to|on path $, add|put ... to|on path permanently,
    make ... alias|variable|export permanent, open|close|allow port ... firewall,
    set|raise|increase|change ... on the host, enable|disable|start ... at|on boot,
    set|change|raise|increase ... kernel parameter+|setting+|limit+, install ... system service|package+,
    enable|disable|mask the ... systemd, change|set the hostname|timezone of|on this|my,
    disable|enable selinux|swap|ufw|gatekeeper
""")
_EVERYWHERE = Phrases("""
    system-wide|systemwide|machine-wide|user-wide, system|machine wide, --global, with sudo,
    global git|npm|pip|yarn|cargo|ssh, udev rule+, for my user,
    on|for|across|from this|my machine|laptop|mac|macbook|computer|workstation|box|system|pc|os,
    whole|entire machine|computer|laptop, for|across the whole|entire system|os,
    all|every ... my repos|projects|repositories|shells|terminals,
    my ... for|across all|every repos|repositories|projects|repo|project,
    every|all|any ... repo|repos|repositories|project|projects ... i|machine|laptop,
    every|all new shell+|terminal+, for all|every user+ on|of ... machine|server|box|host|system,
    the|this|my machines|computers|laptops|systems|hosts, on this server|host|vm, os-wide,
    outside the|this project|repo|workspace, user-level, in my home directory|folder|dir,
    every time i open|log|start, whenever i open|log, system service|package+|settings, my operating system,
    every|all shell+|terminal+, my default ... editor|browser|python|node|java|terminal|version,
    at login|boot $
""")
_PERSONAL_DEFAULTS = Phrases("""
    my default|active|current|global ...
    project|profile|region|context|account|version|toolchain|registry|shell|branch,
    default|active|current gcloud|aws|kubectl|kube|docker|rust|rustup|conda|nvm|pyenv|jdk|az,
    my kubectl|kube context, the hostname of|on this,
    my timezone|locale|hostname|editor|keyboard|dns|proxy|umask|ulimit, my terminal|prompt
""")
TUNE_A_TOOL = Phrases("""
    set|configure|tell|have|make|get|point|stop|enable|disable
    git|npm|pnpm|yarn|pip|cargo|conda|docker|ssh|gradle|maven, turn on|off git|npm|pip|conda
""")
_TOOLS = Phrases("""
    git, npm, pnpm, yarn, pip, pipx, cargo, node, python, ruby, java, go, nvm, pyenv, rustup, conda, docker,
    ssh, maven, gradle, poetry, uv, gcloud, kubectl, install, uninstall, reinstall, upgrade, user.email,
    user.name, my, rust, asdf, gem, bundler, composer, deno, bun, mise, sdkman, jdk, dotnet, aws, gh
""")

RULES = (
    Rule(
        None,
        cue=_PLAINLY_PERSONAL,
        unless=Phrases("fix, stop, document, read+, reading, readme, instead, print, cat, copy, use"),
    ),
    Rule(_ADMINISTER, unless=PROJECT_FILES | Phrases("<source>, terraform, script")),
    Rule(
        None,
        thing=_OWN_SETTINGS,
        unless=PROJECT_FILES
        | Phrases("""
            support, handle, detect, flag, from, read+, reading, fallback, parser, parsing, respect,
            honor|honour, look+, default ... to,
            make|have|let|teach|change|update the|our cli|app|tool|installer, stop, instead of, tell me|us,
            writing, loading, by default, document, bug, print, cat, paste
        """),
    ),
    Rule(
        None,
        cue=_EVERYWHERE,
        unless=PROJECT_FILES
        | Phrases("""
            fix, work+, working, running, build+, building, pass, passing, banner, notification+,
            announcement, page, flag, option, feature, maintenance, endpoint
        """),
    ),
    Rule(
        None,
        thing=Phrases("globally, -g, global default, uninstall|upgrade the global ... $"),
        cue=_TOOLS,
        unless=PROJECT_FILES,
    ),
    Rule(
        TUNE_A_TOOL,
        cue=_EVERYWHERE | Phrases("globally, everywhere, every|all|any repo+|repository+|project+"),
    ),
    Rule(
        Phrases("set, change, switch, make, configure, point"),
        cue=_PERSONAL_DEFAULTS,
        unless=PROJECT_FILES | Phrases("<source>, this repo|project, app, script"),
    ),
    Rule(
        Phrases("install, uninstall, upgrade, reinstall, update, use"),
        cue=Phrases("brew, homebrew, apt, apt-get, dnf, pacman, sudo"),
        unless=PROJECT_FILES | Phrases("image, container, formula, script"),
    ),
)
