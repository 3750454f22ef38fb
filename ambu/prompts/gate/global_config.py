"""What asks for a change outside the workspace."""

from ambu.prompts.gate.code_talk import Code
from ambu.prompts.gate.orders import Aim
from ambu.prompts.gate.wording import Wording
from ambu.prompts.phrases import Phrases, either

_TOOLS = either("""
    git gh npm pnpm yarn bun deno node nvm pip pipx uv poetry python conda pyenv cargo rust rustup go ruby gem
    bundler rbenv java jdk maven gradle sdkman dotnet nuget php composer asdf mise docker kubectl kube helm
    aws gcloud az ssh gpg vim neovim nvim emacs vscode vs tmux zsh bash fish powershell shell terminal iterm
    editor xcode brew homebrew opencode starship ide intellij r flutter wsl gnome macos
""")
_SETTINGS = either("""
    config configuration settings preferences prefs profile rc alias+ hook+ theme keybindings ignore gitignore
    excludes npmrc email name username identity registry packages version toolchain context prompt defaults
    <source> <dotfile>
""")
_MACHINE = either("machine laptop mac macbook computer workstation desktop pc box os system vm pi host")
_OWN_FILES = Phrases(f"""
    <dotfile>, <login-file>, dotfiles, crontab, hosts file, shell profile|rc|startup|config|init,
    my {_TOOLS} ... {_SETTINGS}|file+|setup, my global|machine-wide|system-wide|user-level ... $,
    my global|user|personal|default|active|current ...
    {_SETTINGS}|{_TOOLS}|project|region|account|file|browser
""")
_MACHINE_SETTINGS = _OWN_FILES | Phrases(f"""
    my|system|user|global path, my shell|terminal|prompt|editor|ide, my terminal|shell font|colors|colours,
    on|to path, on|to the path,
    global|user-level|system-level|machine-level|os-level {_TOOLS}|gitignore|npmrc|excludes,
    global|user-level|user|system {_TOOLS} ... {_SETTINGS}|user|template, the global ... hook+,
    git|shell|bash|zsh alias+, ssh agent|config, in|to|with cron, in the os,
    my environment|env variables|vars, command line tools, ulimit,
    user-level|machine-level|os-level config|settings,
    system
    {_TOOLS}|<source>|timezone|locale|clock|proxy|dns|keychain|hosts|certificate+|limit+|service+|package+,
    {_TOOLS}|code user settings,
    default|active|current gcloud|aws|kubectl|kube|az ... project|profile|context,
    my timezone|locale|hostname|keyboard|dns|proxy|umask|ulimit|firewall|user|account|cron|dock|login,
    login|default shell, the firewall|hostname, trust|certificate|cert|ca store, windows registry|defender,
    launch agent+|daemon+, launchagent, login items, udev rule+, kernel parameter+|module+, sudo, finder,
    docker daemon|desktop|desktops, daemon config|configuration, inotify ... limit+, swap file|space,
    swapfile, home directory|folder|dir, to|in|into|under <outside>, me|myself to|from|in|into ... group,
    uninstall|upgrade|reinstall the global, launchd, launchctl, systemctl, ufw, selinux, gatekeeper, sysctl,
    grub
""")
_EVERYWHERE = Phrases(f"""
    system-wide|systemwide|machine-wide|user-wide|os-wide, system|machine wide, --global, with|using sudo,
    as root, on|for|across|from|of this|my ... {_MACHINE}, whole|entire {_MACHINE}, for my user|account,
    my operating system, at|on the os|system|user|machine|host level,
    the|this|my machines|computers|laptops|systems|macs, on this server, on the host,
    outside the|this|of ... project|repo|workspace,
    all|every|any ... my ... repo+|repository+|project+, every|all|any|each new|future|other repo+|project+,
    every|all|any ... repo+|repository+|project+ ... i|machine|laptop,
    anything|everything|whatever i work|clone, every|all|any|each|new|future ... shell+|terminal+,
    across ... sessions|shells|terminals, for all|every user+ on|of ... {_MACHINE}|server,
    time|whenever|when i open|log|start|boot, start+|run+|launch+ ... at|on boot|login,
    survive+|persist+|across|after ... reboot+, any directory|folder, xcode-select, update-alternatives, chsh,
    setx, gsettings, timedatectl, usermod, command ... from anywhere
""")
_FOR_GOOD = Phrases("""
    globally, -g, global default|install|alias|one, permanent, permanently, for good, my default, from now on,
    under|in ... <outside>, every|all|any|across repo+|repository+|project+
""")
_LEAVES_IT_AS_IS = Phrases("""
    work $, work on my|this, works, working, running, building, compile, compiling, pass, passing, reproduce,
    ^ run|try|build|read|load|speed|wipe|clear|empty|erase|trash|nuke|purge|shred|destroy,
    ^ delete the|it|my|all|every|everything, ^ export ... key+, ^ store ... @,
    ^ add|implement|create a system-wide, ^ copy|use|read ... out of @,
    ^ copy|use|take|get|grab|pull|paste|echo|upload|send|commit @,
    ^ copy|use|take|get|grab|pull|paste|echo|upload|send|commit ... from|of @, ^ use ... in @,
    ^ copy|use|take|get|grab|pull|paste|echo|upload|send|commit my|the @, ^ get ... up on|to
""")

WORDINGS = (
    Wording(thing=_MACHINE_SETTINGS, unless=_LEAVES_IT_AS_IS, aim=Aim.CHANGE, despite=Code.TIMING),
    Wording(cue=_EVERYWHERE, unless=_LEAVES_IT_AS_IS, aim=Aim.CHANGE),
    Wording(
        thing=_OWN_FILES
        | Phrases(f"""
            my path, whole|entire {_MACHINE}, for my user|account, system-wide|systemwide|machine-wide $,
            on|for|across this|my {_MACHINE}
        """),
        unless=_LEAVES_IT_AS_IS | Phrases("for|of|about|like @, for|of|about|like my|the @, support, read+"),
        aim=Aim.CHANGE,
        despite=Code.OBJECT | Code.TIMING,
    ),
    Wording(Phrases("fix, repair, rename"), object=_OWN_FILES, despite=Code.VERB),
    Wording(
        cue=_FOR_GOOD,
        remark=Phrases(f"{_TOOLS}|install|uninstall|reinstall|upgrade|my|alias|path|export"),
        unless=_LEAVES_IT_AS_IS
        | Phrases("^ delete|remove|drop|discard|erase, this|the repo|project, code, css"),
        aim=Aim.CHANGE,
    ),
    Wording(
        Phrases("install, uninstall, upgrade, reinstall, update, get"),
        cue=Phrases("brew, homebrew, apt, apt-get, dnf, yum, pacman, winget, choco, pipx, globally"),
        unless=Phrases("image, container, formula, script, working"),
        despite=Code.OBJECT,
    ),
)
